use super::*;
use crate::simd::Portable;

type Wide = F32<Portable>;

fn assert_close(
    range: std::ops::Range<f64>,
    ours: impl Fn(Wide) -> Wide,
    exact: impl Fn(f64) -> f64,
) {
    for step in 0..=2000 {
        let x = (range.start + (range.end - range.start) * f64::from(step) / 2000.0) as f32;
        let (got, wanted) = (f64::from(ours(Wide::splat(x)).first()), exact(x.into()));
        assert!(
            (got - wanted).abs() <= 3e-6 * wanted.abs().max(1.0),
            "at {x}: {got}, not {wanted}"
        );
    }
}

#[test]
fn elementary_functions_match_the_standard_library() {
    assert_close(-30.0..30.0, F32::exp2, f64::exp2);
    assert_close(1e-6..4.0, F32::log2, f64::log2);
    assert_close(1.0..1e30, F32::log2, f64::log2);
    assert_close(0.0..2.0, |x| x.pow(2.4), |x| x.powf(2.4));
    for range in [1e-30..1e-28, 1.0..4.0, 1e20..1e30] {
        assert_close(range.clone(), |x| x.inverse_sqrt() * x.sqrt(), |_| 1.0);
        assert_close(
            range,
            |x| (x.rough_inverse_sqrt() * x.sqrt() - 1.0).abs().max(7e-4),
            |_| 7e-4,
        );
    }
    assert_close(-10.0..10.0, F32::sin, f64::sin);
    assert_close(-10.0..10.0, F32::cos, f64::cos);
    for x in [-2.0, -0.1, 0.0, 0.7] {
        assert_close(-3.0..3.0, |y| y.atan2(Wide::splat(x)), |y| y.atan2(x.into()));
    }
}

#[test]
fn vectors_and_matrices_match_glam() {
    let (a, b) = (glam::vec3(0.3, -0.8, 0.5).normalize(), glam::vec3(-0.2, 0.9, 0.4).normalize());
    let (wide_a, wide_b) = (Vec3::<Portable>::splat(a), Vec3::splat(b));
    let matrix = glam::Mat4::from_cols_array(&std::array::from_fn(|i| (i * i % 7) as f32));
    for (ours, glams) in [
        (wide_a.cross(b), a.cross(b)),
        (wide_a.reflect(wide_b), a.reflect(b)),
        (wide_a.refract(wide_b, 0.7), a.refract(b, 0.7)),
        (wide_a.refract(wide_b, 1.9), glam::Vec3::ZERO),
        ((wide_a * 5.0 + b).normalize(), (a * 5.0 + b).normalize()),
        ((wide_a * 0.0).normalize(), glam::Vec3::ZERO),
        (matrix.apply(wide_a).xyz(), (matrix * a.extend(1.0)).truncate()),
        ((matrix * wide_a.extend(2.0)).xyz(), (matrix * a.extend(2.0)).truncate()),
    ] {
        assert!(ours.first().abs_diff_eq(glams, 1e-5), "{ours:?} is not {glams}");
    }
}
