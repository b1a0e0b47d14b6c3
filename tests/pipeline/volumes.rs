//! Array and 3D textures, and comparison in arrays and cubes.

use fastrand::Rng;
use rastile::glam::{DVec4, UVec2, UVec3, Vec3, Vec4, Vec4Swizzles, uvec2, uvec3, vec4};
use rastile::image::{DynamicImage, Rgba32FImage};
use rastile::pipeline::Compare;
use rastile::pool::Pool;
use rastile::texture::{
    CubeFace, CubeTexture, Filter, Sampler, Texture, Texture3d, TextureArray, Wrap,
};
use rastile::{ErrorKind, Format, MAX_SIZE, Target};

use crate::sampling::{Lookup, Mode, Source};
use crate::shaders::Picture;
use crate::textures::{WRAPS, every_mode, places};
use crate::{any_color, assert_near, pick};

fn image(picture: &Picture) -> DynamicImage {
    let floats = bytemuck::cast_slice(&picture.pixels).to_vec();
    Rgba32FImage::from_raw(picture.size.x, picture.size.y, floats).unwrap().into()
}

/// A target with the given depths.
fn depths(size: UVec2, depths: &[f32]) -> Target {
    let corner = |(centre, &depth)| crate::at(size, centre, f64::from(depth));
    let positions: Vec<_> = crate::centres(size).zip(depths).map(corner).collect();
    let probe = crate::shaders::Probe::plain(positions, Vec4::ONE);
    let draw = probe.draw().topology(rastile::pipeline::Topology::Points);
    crate::render(size, &Default::default(), &[draw])
}

#[test]
fn each_layer_of_an_array_samples_as_a_texture_of_its_own() {
    let (rng, pool) = (&mut Rng::with_seed(1), &Pool::default());
    let images = [(); 3].map(|()| image(&Picture::noise(rng, uvec2(19, 6))));
    for format in [Format::Srgba8, Format::Rgba8, Format::Rg32Float, Format::Float] {
        let array = TextureArray::from_images(&images, format, pool).unwrap();
        let alone =
            images.each_ref().map(|image| Texture::from_image(image, format, pool).unwrap());
        for mode in every_mode().step_by(7) {
            let places: Vec<_> =
                places(rng).iter().map(|it| it.with_z(rng.i8(-1..5).into())).collect();
            let expected = alone.each_ref().map(|it| mode.lookup(Source::Flat(it)).at(&places));
            for (index, found) in
                mode.lookup(Source::Array(&array)).at(&places).into_iter().enumerate()
            {
                assert_eq!(found, expected[(places[index].z as usize).min(2)][index], "{mode:?}");
            }
        }
    }
}

#[test]
fn a_volume_filters_between_its_slices_in_every_wrap_mode() {
    let (rng, pool) = (&mut Rng::with_seed(2), &Pool::default());
    let slices = [(); 5].map(|()| Picture::noise(rng, uvec2(11, 3)));
    let volume =
        Texture3d::from_images(&slices.each_ref().map(image), Format::Float, pool).unwrap();
    for mode in every_mode().filter(|mode| mode.mipmaps.is_none()) {
        let wrap_w = pick(rng, &WRAPS);
        let places: Vec<_> =
            places(rng).iter().zip(places(rng)).map(|(a, b)| a.with_z(b.x)).collect();
        let lookup = mode.lookup(Source::Volume(&volume));
        let found = Lookup { sampler: lookup.sampler.wrap_w(wrap_w), ..lookup }.at(&places);
        for (found, place) in found.into_iter().zip(places.iter().map(|it| it.as_dvec4())) {
            // Filtering is separable: across each slice, then along the row of the results.
            let across =
                |slice| mode.sample(std::slice::from_ref(slice), place.xy(), place.w).as_vec4();
            let row = Picture { size: uvec2(5, 1), pixels: slices.iter().map(across).collect() };
            let through = Mode { wrap: [wrap_w, Wrap::Edge], ..mode };
            assert_near(found, through.sample(&[row], place.zz(), place.w), 1e-4, (mode, wrap_w));
        }
    }
}

#[test]
fn a_volumes_levels_are_the_means_of_boxes() {
    let (rng, pool) = (&mut Rng::with_seed(3), &Pool::default());
    let sampler = Sampler::NEAREST.mipmaps(Some(Filter::Nearest));
    for size in [uvec3(16, 4, 8), uvec3(2, 1, 32), uvec3(4, 4, 1), uvec3(2, 2, 3)] {
        let noise: Vec<Vec4> = (0..size.element_product()).map(|_| any_color(rng)).collect();
        let texel = |at: UVec3| noise[((at.z * size.y + at.y) * size.x + at.x) as usize];
        let volume = Texture3d::from_fn(size, Format::Float, pool, texel).unwrap();
        let cells = |size: UVec3| {
            (0..size.element_product())
                .map(move |n| uvec3(n, n / size.x, n / size.x / size.y) % size)
        };
        for level in 0..=size.max_element().ilog2() {
            let here = (size >> level).max(UVec3::ONE);
            let place =
                |cell: UVec3| ((cell.as_vec3() + 0.5) / here.as_vec3()).extend(level as f32);
            let places: Vec<_> = cells(here).map(place).collect();
            let lookup = Lookup::new(Source::Volume(&volume), sampler);
            let step = Vec3::Z * (1 << level) as f32 / size.z as f32;
            let by_gradient = Lookup { gradients: Some([Vec3::ZERO, step]), ..lookup };
            assert_eq!(by_gradient.at(&places), lookup.at(&places));
            for (cell, found) in cells(here).zip(lookup.at(&places)) {
                let side = size / here;
                let sum: Vec4 = cells(side).map(|within| texel(cell * side + within)).sum();
                assert_near(
                    found,
                    sum.as_dvec4() / f64::from(side.element_product()),
                    1e-5,
                    (size, level),
                );
            }
        }
    }
}

#[test]
fn comparing_is_filtering_the_outcomes() {
    let (rng, pool, size) = (&mut Rng::with_seed(4), &Pool::default(), UVec2::splat(5));
    let mut cube = CubeTexture::new(5, Format::Depth).unwrap();
    let mut array = TextureArray::new(5, 5, 6, Format::Depth).unwrap();
    let outcomes = CubeFace::ALL.map(|face| {
        let stored: Vec<f32> = (0..25).map(|_| pick(rng, &[0.1, 0.4, 0.6, 0.9])).collect();
        cube.copy_from(&depths(size, &stored), face, 0, pool).unwrap();
        array.copy_from(&depths(size, &stored), face as u32, 0, pool).unwrap();
        let pixels = stored.iter().map(|&depth| Vec4::splat(f32::from(0.5 < depth))).collect();
        image(&Picture { size, pixels })
    });
    let plain_cube = CubeTexture::from_images(&outcomes, Format::Float, pool).unwrap();
    let plain_array = TextureArray::from_images(&outcomes, Format::Float, pool).unwrap();
    let directions: Vec<_> = (0..300).map(|_| (any_color(rng) - 0.5).with_w(0.5)).collect();
    let in_layers: Vec<_> = (0..300).map(|_| any_color(rng) * vec4(1.0, 1.0, 6.0, 0.0)).collect();
    for sampler in [Sampler::NEAREST, Sampler::LINEAR].map(|it| it.compare(Compare::Less)) {
        for (compared, plain, places) in [
            (Source::CubeShadow(&cube), Source::Cube(&plain_cube), &directions),
            (Source::ArrayShadow(&array), Source::Array(&plain_array), &in_layers),
        ] {
            let [found, expected] = [compared, plain].map(|it| Lookup::new(it, sampler).at(places));
            found.into_iter().zip(expected).for_each(|(a, b)| assert_near(a, b, 1e-5, sampler));
        }
    }
    let of_colors = Lookup::new(Source::CubeShadow(&plain_cube), Sampler::LINEAR);
    assert_eq!(of_colors.at(&[Vec4::X]), [DVec4::ZERO]);
}

#[test]
fn wrong_sizes_and_formats_are_errors() {
    let pool = &Pool::default();
    let array =
        |side, layers, format| TextureArray::new(side, side, layers, format).unwrap_err().kind();
    assert_eq!(array(4, 0, Format::Rgba8), ErrorKind::Misuse);
    assert_eq!(array(4, 2, Format::R32Uint), ErrorKind::Misuse);
    assert_eq!(array(4, MAX_SIZE + 1, Format::Rgba8), ErrorKind::Limit);
    assert_eq!(array(MAX_SIZE, MAX_SIZE, Format::Float), ErrorKind::Limit);
    let huge = Texture3d::from_fn(UVec3::splat(MAX_SIZE), Format::Float, pool, |_| Vec4::ONE);
    assert_eq!(huge.unwrap_err().kind(), ErrorKind::Limit);

    let images = [DynamicImage::new_rgb8(2, 2), DynamicImage::new_rgb8(2, 3)];
    let error = Texture3d::from_images(&images, Format::Rgba8, pool).unwrap_err();
    assert!(error.to_string().contains("image 1"), "{error}");
    assert!(TextureArray::from_images(&[], Format::Rgba8, pool).is_err());
    let mut array = TextureArray::new(2, 2, 3, Format::Rgba8).unwrap();
    let error = array.copy_from(&Target::new(2, 2).unwrap(), 3, 0, pool).unwrap_err();
    assert!(error.to_string().contains("no layer 3"), "{error}");
}
