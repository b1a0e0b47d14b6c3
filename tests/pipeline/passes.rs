//! What a pass starts from, what it does at its end, and how targets are read.

use fastrand::Rng;
use rastile::glam::{DVec2, DVec4, UVec2, Vec4, dvec2, uvec2, vec4};
use rastile::pipeline::{Antialiasing, Blend, Pass};
use rastile::{Format, Target};

use crate::order::mixture;
use crate::shaders::{Picture, Probe};
use crate::{
    COLOR_FORMATS, SAMPLINGS, assert_near, at, centres, colors, pipeline, render, same_bits,
    target, to_srgb,
};

const SIZE: UVec2 = uvec2(131, 70);

#[test]
fn each_format_stores_the_nearest_value() {
    let picture = Picture::noise(&mut Rng::with_seed(1), SIZE);
    let wide =
        Picture { pixels: picture.pixels.iter().map(|p| p * 1.2 - 0.1).collect(), size: SIZE };
    assert_eq!(
        wide.to_target(Format::Float).as_bytes(),
        bytemuck::cast_slice::<_, u8>(&wide.pixels)
    );
    for format in COLOR_FORMATS {
        let (target, mut words) = (wide.to_target(format), Vec::new());
        target.copy_to_0rgb(&mut words);
        assert_eq!(words.len(), wide.pixels.len());
        for ((color, bytes), word) in wide.pixels.iter().zip(target.to_image().pixels()).zip(words)
        {
            let mut exact = color.as_dvec4().clamp(DVec4::ZERO, DVec4::ONE);
            if format == Format::Srgba8 {
                exact = exact.map(to_srgb).with_w(exact.w);
            }
            assert_near(bytes.0.map(f64::from).into(), exact * 255.0, 0.6, format);
            assert_eq!(word.to_be_bytes(), [0, bytes[0], bytes[1], bytes[2]]);
        }
    }
}

#[test]
fn a_clear_reaches_every_pixel_after_any_resize() {
    let (pipeline, color) = (&mut pipeline(2), vec4(1.0, 0.0, 1.0, 0.0));
    for format in COLOR_FORMATS {
        let mut target = target(UVec2::ONE, format);
        for (width, height) in [(1, 1), (200, 3), (3, 200), (64, 128), (2, 2)] {
            target.resize(width, height).unwrap();
            pipeline
                .render(&mut target, &Pass::new().clear_color(color).clear_depth(0.25), &[])
                .unwrap();
            let pixels = (width * height) as usize;
            assert_eq!(colors(&target), vec![color.as_dvec4(); pixels]);
            assert_eq!(target.depths().unwrap(), vec![0.25; pixels]);
        }
    }
}

#[test]
fn a_pass_can_be_split_in_two_by_keeping_colour_and_depth() {
    let (rng, pipeline) = (&mut Rng::with_seed(2), &mut pipeline(2));
    for format in COLOR_FORMATS.repeat(4) {
        let (frame, mut split) =
            (mixture(rng, SIZE, Antialiasing::None), target(SIZE, format).with_stencil());
        frame.with_draws(|draws| {
            let (first, second) = draws.split_at(draws.len() / 2);
            pipeline.render(&mut split, &frame.pass(), first).unwrap();
            let keeping = Pass::new().keep_color().keep_depth().keep_stencil();
            pipeline.render(&mut split, &keeping, second).unwrap();
        });
        assert!(same_bits(&split, &frame.render(pipeline, format)), "{format:?}");
    }
}

#[test]
fn a_multisampled_pass_starts_every_sample_from_what_is_kept() {
    let (rng, pipeline) = (&mut Rng::with_seed(3), &mut pipeline(2));
    for format in COLOR_FORMATS {
        let (frame, mut kept) =
            (mixture(rng, SIZE, Antialiasing::Msaa4), target(SIZE, format).with_stencil());
        pipeline.render(&mut kept, &frame.pass(), &[]).unwrap();
        let pass = frame.pass().keep_color().keep_depth();
        frame.with_draws(|draws| pipeline.render(&mut kept, &pass, draws)).unwrap();
        assert!(same_bits(&kept, &frame.render(pipeline, format)), "{format:?}");
    }
}

#[test]
fn a_byte_target_clamps_the_source_before_blending_and_a_float_target_does_not() {
    let probe = Probe::everywhere(0.5, vec4(3.0, -1.0, 0.0, 0.2));
    let pass = Pass::new().clear_color(Vec4::ZERO.with_y(1.0));
    for (format, red, green) in [(Format::Rgba8, 0.2, 0.8), (Format::Float, 0.6, 0.6)] {
        let mut target = target(UVec2::ONE, format);
        pipeline(1).render(&mut target, &pass, &[probe.draw().blend(Blend::ALPHA)]).unwrap();
        assert_near(colors(&target)[0], DVec4::new(red, green, 0.0, 0.2), 1e-6, format);
    }
}

/// Everything below a shallow line across the target.
fn slope(color: Vec4) -> Probe<'static> {
    let corners = [dvec2(-200.0, 10.0), dvec2(400.0, 70.0), dvec2(60.0, 900.0)];
    Probe::plain(corners.map(|place| at(SIZE, place, 0.5)), color)
}

#[test]
fn straight_alpha_keeps_the_colour_of_translucent_and_smoothed_pixels() {
    let color = vec4(0.9, 0.4, 0.2, 0.8);
    let probe = slope(color);
    for antialiasing in [Antialiasing::None, Antialiasing::Msaa4, Antialiasing::Fxaa] {
        for format in COLOR_FORMATS {
            let pass = Pass::new().antialiasing(antialiasing).straight_alpha(true);
            let mut target = target(SIZE, format);
            pipeline(2).render(&mut target, &pass, &[probe.draw().blend(Blend::ALPHA)]).unwrap();
            let mut found = colors(&target);
            found.retain(|found| found.w > 0.15);
            let smoothed = found.iter().any(|found| found.w < 0.7);
            assert_eq!(smoothed, antialiasing != Antialiasing::None);
            for found in found {
                assert_near(found, color.as_dvec4().with_w(found.w), 0.025, (format, antialiasing));
            }
        }
    }
}

#[test]
fn antialiasing_brings_an_edge_closer_to_its_true_coverage() {
    let probe = slope(Vec4::ONE);
    let error = |antialiasing| {
        let found = colors(&render(SIZE, &Pass::new().antialiasing(antialiasing), &[probe.draw()]));
        let exact = |place: DVec2| (place.y - (30.0 + place.x / 10.0) + 0.5).clamp(0.0, 1.0);
        centres(SIZE).zip(found).map(|(place, found)| (found.x - exact(place)).powi(2)).sum::<f64>()
    };
    let ([jagged, multisampled], filtered) = (SAMPLINGS.map(error), error(Antialiasing::Fxaa));
    assert!(
        multisampled < jagged / 8.0 && filtered < jagged / 4.0,
        "{jagged} {multisampled} {filtered}"
    );
}

#[test]
fn fxaa_leaves_gentle_gradients_alone_at_any_size() {
    let pipeline = &mut pipeline(2);
    for format in COLOR_FORMATS {
        for size in [SIZE, UVec2::ONE, uvec2(3, 90)] {
            let ramp = |place: DVec2| Vec4::splat(0.3 + place.element_sum() as f32 / 400.0);
            let picture = Picture::from_fn(size, ramp);
            let mut target = Target::with_format(size.x, size.y, format).unwrap();
            let pass = Pass::new().backdrop(&picture).antialiasing(Antialiasing::Fxaa);
            pipeline.render(&mut target, &pass, &[]).unwrap();
            assert!(target.as_bytes() == picture.to_target(format).as_bytes(), "{format:?} {size}");
        }
    }
}
