//! Flat textures and stacks.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, IVec2, UVec2, Vec3, Vec4, Vec4Swizzles, uvec2, vec3, vec4};
use rastile::image::{DynamicImage, Rgba, RgbaImage};
use rastile::pipeline::{Compare, Pass, Topology};
use rastile::pool::Pool;
use rastile::texture::{Filter, Sampler, StackBuilder, Texture, Wrap};
use rastile::{ErrorKind, Format, Target};

use crate::sampling::{Lookup, Mode, Source};
use crate::shaders::{Picture, Probe, Show};
use crate::{
    COLOR_FORMATS, COMPARES, anywhere, assert_near, at, between, centres, colors, from_srgb,
    passes, pick, render,
};

const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];
pub const WRAPS: [Wrap; 4] = [Wrap::Repeat, Wrap::Mirror, Wrap::Edge, Wrap::Border];
/// An sRGB texture holds its colours to about this.
const COLOR_STEP: f64 = 1.5e-3;

/// A texture with unrelated noise drawn into each level, and those levels.
fn noisy(rng: &mut Rng, size: UVec2, format: Format) -> (Texture, Vec<Picture>) {
    let (mut texture, pool) = (Texture::new(size.x, size.y, format).unwrap(), Pool::default());
    assert_eq!((texture.size(), texture.levels()), (size, size.max_element().ilog2() + 1));
    let levels = (0..texture.levels()).map(|level| {
        let size = (size >> level).max(UVec2::ONE);
        let target = Picture::noise(rng, size).to_target(format);
        texture.copy_from(&target, level, &pool).unwrap();
        Picture { size, pixels: colors(&target).iter().map(|color| color.as_vec4()).collect() }
    });
    let levels = levels.collect();
    (texture, levels)
}

/// Places in and around a texture, with levels beyond both ends. They are odd multiples of 2⁻¹²,
/// so they lie on no border between texels and rounding cannot move them across one.
pub fn places(rng: &mut Rng) -> Vec<Vec4> {
    let place = |_| {
        let uv = ((anywhere(rng, UVec2::ONE, 1.5) * 2048.0).floor() + 0.5) / 2048.0;
        uv.extend(rng.f64()).extend(between(rng, -2.0, 7.0)).as_vec4()
    };
    (0..48).map(place).collect()
}

pub fn every_mode() -> impl Iterator<Item = Mode> {
    (0..2 * 2 * 3 * 4 * 4).map(|n| Mode {
        magnify: FILTERS[n % 2],
        minify: FILTERS[n / 2 % 2],
        mipmaps: FILTERS.get(n / 4 % 3).copied(),
        wrap: [WRAPS[n / 12 % 4], WRAPS[n / 48]],
        border: vec4(0.9, 0.1, 0.5, 0.7),
        offset: IVec2::ZERO,
    })
}

#[test]
fn every_sampler_mode_in_every_format_at_odd_sizes() {
    let rng = &mut Rng::with_seed(1);
    for format in COLOR_FORMATS {
        for size in [uvec2(1, 1), uvec2(2, 1), uvec2(3, 7), uvec2(16, 16), uvec2(133, 21)] {
            let (texture, levels) = noisy(rng, size, format);
            let tolerance = if format == Format::Srgba8 { COLOR_STEP } else { 1e-4 };
            for mut mode in every_mode() {
                mode.offset = pick(rng, &[IVec2::ZERO, IVec2::new(-3, 1), IVec2::new(7, -8)]);
                let places = places(rng);
                for (place, found) in
                    places.iter().zip(mode.lookup(Source::Flat(&texture)).at(&places))
                {
                    let expected = mode.sample(&levels, place.xy().as_dvec2(), place.w.into());
                    assert_near(found, expected, tolerance, (format, size, mode, place));
                }
            }
        }
    }
}

#[test]
fn gradients_and_bias_choose_the_level() {
    let (rng, size) = (&mut Rng::with_seed(2), uvec2(64, 24));
    let (texture, levels) = noisy(rng, size, Format::Float);
    for _ in 0..100 {
        let scale = between(rng, -12.0, 1.0).exp2() * pick(rng, &[0.0, 1.0, 1.0, 1.0]);
        let gradients = [(); 2].map(|()| anywhere(rng, UVec2::ZERO, scale));
        let [across, down] = gradients.map(|gradient| (gradient * size.as_dvec2()).length());
        let gradients = Some(gradients.map(|gradient| gradient.extend(0.0).as_vec3()));
        let lookup = Lookup { gradients, ..Mode::TRILINEAR.lookup(Source::Flat(&texture)) };
        let places = places(rng);
        for (place, found) in places.iter().zip(lookup.at(&places)) {
            let detail = (across.max(down).log2() + f64::from(place.w)).max(0.0);
            let expected = Mode::TRILINEAR.sample(&levels, place.xy().as_dvec2(), detail);
            assert_near(found, expected, 1e-3, (gradients, place));
        }
    }
}

#[test]
fn a_draw_samples_the_level_that_fits_its_pixels() {
    let (texture, levels) = noisy(&mut Rng::with_seed(3), uvec2(160, 96), Format::Float);
    for level in &levels[..4] {
        let uvs = [Vec4::ZERO, Vec4::X * 2.0, Vec4::Y * 2.0];
        let corners = uvs.map(|uv| at(UVec2::ONE, uv.xy().as_dvec2(), 0.5));
        let show = Show::Texture(&texture, Sampler::TRILINEAR);
        let found =
            render(level.size, &Pass::new(), &[Probe { show, ..Probe::new(corners, uvs) }.draw()]);
        for (found, expected) in colors(&found).into_iter().zip(&level.pixels) {
            assert_near(found, expected.as_dvec4(), 1e-3, level.size);
        }
    }
}

#[test]
fn anisotropic_filtering_is_close_to_the_mean_along_a_slanted_pixel() {
    let (rng, size) = (&mut Rng::with_seed(4), uvec2(64, 64));
    let picture = Picture::noise(rng, size);
    let texture =
        Texture::from_target(&picture.to_target(Format::Float), &Pool::default()).unwrap();
    let places: Vec<Vec4> = places(rng).iter().map(|place| place.with_w(0.0)).collect();
    let (long, short) = (vec3(6.0, 4.5, 0.0) / 64.0, vec3(-0.6, 0.8, 0.0) / 64.0);
    let levels = [picture];
    let error = |samples, gradients| {
        let lookup = Lookup::new(Source::Flat(&texture), Sampler::TRILINEAR.anisotropy(samples));
        let found = Lookup { gradients: Some(gradients), ..lookup }.at(&places);
        let errors = places.iter().zip(found).map(|(place, found)| {
            let along = (0..100).map(|step| place.xyz() + long * (step as f32 - 49.5) / 100.0);
            let sum =
                along.map(|uv| Mode::TRILINEAR.sample(&levels, uv.truncate().as_dvec2(), 0.0));
            found.distance(sum.sum::<DVec4>() / 100.0)
        });
        errors.sum::<f64>()
    };
    for gradients in [[long, short], [short, long]] {
        let errors = [16, 4, 1].map(|samples| error(samples, gradients));
        assert!(errors.is_sorted() && errors[0] < errors[2] / 8.0, "{errors:?}");
    }
}

#[test]
fn coordinates_that_are_not_finite_give_a_colour_of_the_texture() {
    let target = Picture::from_fn(uvec2(5, 3), |_| Vec4::ONE).to_target(Format::Float);
    let texture = Texture::from_target(&target, &Pool::default()).unwrap();
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e-30, 0.0, 1.0];
    let rng = &mut Rng::with_seed(5);
    for mode in every_mode() {
        let places = [(); 16].map(|()| Vec4::from([(); 4].map(|()| pick(rng, &wild))));
        let mut lookup = Mode { border: Vec4::ONE, ..mode }.lookup(Source::Flat(&texture));
        lookup.sampler = lookup.sampler.anisotropy(pick(rng, &[1, 16]));
        lookup.gradients = rng.bool().then(|| [(); 2].map(|()| Vec3::splat(pick(rng, &wild))));
        lookup.at(&places).into_iter().for_each(|found| assert_near(found, DVec4::ONE, 1e-5, mode));
    }
}

#[test]
fn comparison_filters_the_verdicts_and_not_the_depths() {
    let (rng, size) = (&mut Rng::with_seed(6), uvec2(9, 6));
    let depths = Picture::from_fn(size, |_| Vec4::splat(f32::from(rng.u8(..4)) / 4.0));
    let points = centres(size).zip(&depths.pixels).map(|(place, z)| at(size, place, z.x.into()));
    let points = Probe::plain(points.collect::<Vec<_>>(), Vec4::ONE);
    let mut target = Target::with_format(size.x, size.y, Format::Depth).unwrap();
    let draw = points.draw().topology(Topology::Points).depth_test(Compare::Always);
    crate::pipeline(1).render(&mut target, &Pass::new(), &[draw]).unwrap();
    let texture = Texture::from_target(&target, &Pool::default()).unwrap();

    for mode in every_mode().filter(|mode| mode.mipmaps.is_none()) {
        let places: Vec<Vec4> = places(rng).iter().map(|place| place.with_z(0.5)).collect();
        for compare in COMPARES {
            let verdict = |stored: &Vec4| Vec4::splat(passes(compare, 0.5, stored.x.into()).into());
            let verdicts = [Picture { size, pixels: depths.pixels.iter().map(verdict).collect() }];
            let (model, mut lookup) = (
                Mode { border: verdict(&mode.border), ..mode },
                mode.lookup(Source::Shadow(&texture)),
            );
            lookup.sampler = lookup.sampler.compare(compare);
            for (place, found) in places.iter().zip(lookup.at(&places)) {
                let expected = model.sample(&verdicts, place.xy().as_dvec2(), place.w.into());
                assert_near(found, expected, 1e-4, (compare, mode));
            }
        }
    }
    let greys = texels(Source::Flat(&texture), size, 0);
    assert!(greys.iter().zip(depths.pixels).all(|(grey, z)| *grey == z.with_w(1.0).as_dvec4()));
}

/// Every texel of one level of a source of this size.
fn texels(source: Source, size: UVec2, level: u32) -> Vec<DVec4> {
    let size = (size >> level).max(UVec2::ONE);
    let place =
        |centre: DVec2| (centre / size.as_dvec2()).extend(0.0).extend(level.into()).as_vec4();
    let sampler = Sampler::NEAREST.mipmaps(Some(Filter::Nearest));
    Lookup::new(source, sampler).at(&centres(size).map(place).collect::<Vec<_>>())
}

fn noise_image(rng: &mut Rng, size: UVec2) -> DynamicImage {
    RgbaImage::from_fn(size.x, size.y, |_, _| Rgba([(); 4].map(|()| rng.u8(..)))).into()
}

/// The mean linear value of the pixels under each texel of a level.
fn box_means(image: &DynamicImage, srgb: bool, level: u32) -> Vec<DVec4> {
    let (size, image) = (uvec2(image.width(), image.height()), image.to_rgba8());
    let linear = |place: DVec2| {
        let unit = DVec4::from(image[(place.x as u32, place.y as u32)].0.map(f64::from)) / 255.0;
        if srgb { unit.map(from_srgb).with_w(unit.w) } else { unit }
    };
    let small = (size >> level).max(UVec2::ONE);
    let block = size / small;
    let mean = |texel: DVec2| {
        let pixels = centres(block).map(|pixel| linear(texel.floor() * block.as_dvec2() + pixel));
        pixels.sum::<DVec4>() / f64::from(block.element_product())
    };
    centres(small).map(mean).collect()
}

#[test]
fn mipmaps_are_means_in_linear_light() {
    let (size, pool) = (uvec2(256, 16), Pool::default());
    let image = noise_image(&mut Rng::with_seed(7), size);
    for format in COLOR_FORMATS {
        let texture = Texture::from_image(&image, format, &pool).unwrap();
        for level in 0..texture.levels() {
            let expected = box_means(&image, format == Format::Srgba8, level);
            for (found, expected) in
                texels(Source::Flat(&texture), size, level).into_iter().zip(expected)
            {
                assert_near(
                    found,
                    expected,
                    COLOR_STEP + f64::from(level) / 510.0,
                    (format, level),
                );
            }
        }
    }
}

#[test]
fn mipmaps_of_odd_sizes_stay_in_place() {
    for size in [uvec2(3, 3), uvec2(131, 7), uvec2(1, 77), uvec2(255, 129)] {
        let ramp = |size: UVec2, centre: DVec2| (centre / size.as_dvec2()).extend(1.0).extend(1.0);
        let picture = Picture::from_fn(size, |centre| ramp(size, centre).as_vec4());
        let texture =
            Texture::from_target(&picture.to_target(Format::Float), &Pool::default()).unwrap();
        for level in 0..texture.levels() {
            let small = (size >> level).max(UVec2::ONE);
            for (centre, found) in centres(small).zip(texels(Source::Flat(&texture), size, level)) {
                assert_near(found, ramp(small, centre), 1e-3, (size, level));
            }
        }
    }
}

#[test]
fn a_stack_gives_each_of_its_maps_back_at_every_level() {
    let (rng, size) = (&mut Rng::with_seed(8), uvec2(128, 4));
    let noise = noise_image(rng, size);
    let images: [DynamicImage; 5] = [
        noise.to_luma8().into(),
        noise.to_luma_alpha8().into(),
        noise.to_rgb8().into(),
        noise.to_rgba16().into(),
        noise_image(rng, size),
    ];
    for image in &images {
        let mut builder = StackBuilder::default();
        let first = builder.data(image, 3).unwrap();
        let color = builder.color(image).unwrap();
        let mut maps = vec![(image, 3, first)];
        for _ in 0..11 {
            let (image, channel) = (&images[rng.usize(..5)], rng.usize(..4));
            maps.push((image, channel, builder.data(image, channel).unwrap()));
        }
        assert_eq!((builder.color(image), builder.data(image, 0)), (None, None), "it is full");
        let stack = builder.build(&Pool::default()).unwrap();
        for (level, (map, channel, number)) in (0..4).cycle().zip(maps) {
            let expected =
                box_means(image, true, level).into_iter().zip(box_means(map, false, level));
            let alone = texels(Source::StackData(&stack, number), size, level);
            let found = texels(Source::Stack(&stack, color, number), size, level);
            let batched = texels(Source::StackBatch(&stack, color, number), size, level);
            found.iter().zip(batched).for_each(|(&one, many)| assert_near(many, one, 1e-6, level));
            for ((found, alone), (color, data)) in found.into_iter().zip(alone).zip(expected) {
                let tolerance = COLOR_STEP + f64::from(level) / 510.0;
                assert_near(found, color.with_w(data[channel]), tolerance, (level, number));
                assert_eq!(alone.x, found.w);
            }
        }
    }
}

#[test]
fn what_does_not_fit_a_texture_or_a_stack_is_refused() {
    let (rng, pool) = (&mut Rng::with_seed(9), Pool::default());
    let target = Target::new(4, 2).unwrap();
    let mut texture = Texture::new(8, 4, Format::Srgba8).unwrap();
    assert!(texture.copy_from(&target, 1, &pool).is_ok());
    for level in [0, 2, 4, u32::MAX] {
        assert_eq!(texture.copy_from(&target, level, &pool).unwrap_err().kind(), ErrorKind::Misuse);
    }
    assert!(Texture::new(4, 2, Format::Depth).unwrap().copy_from(&target, 0, &pool).is_err());

    let (square, wide) = (noise_image(rng, uvec2(2, 2)), noise_image(rng, uvec2(3, 2)));
    let mut builder = StackBuilder::default();
    assert!(builder.build(&pool).is_err());
    assert!(builder.data(&square, 4).is_none() && builder.data(&square, 0).is_some());
    assert!(builder.color(&wide).is_none() && builder.data(&wide, 0).is_none());
}
