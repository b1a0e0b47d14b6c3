//! Faces that lie in one plane.

use rastile::glam::{DVec3, Vec3, vec3};
use rastile::renderer::{Antialiasing, Model};
use serde_json::Value;

use crate::scenes::{Gltf, Shape, blended, unlit};
use crate::{Studio, flat_view, perspective_view};

/// A green patch on a red base that is slanted every way, `lift` above it.
fn inlay(lift: f32, finish: impl Fn(Value) -> Value) -> Model {
    let (right, up) = (vec3(1.0, 0.3, 0.2), vec3(-0.2, 0.9, 0.4));
    let base = Shape::panel(Vec3::ZERO, right, up);
    let middle = right * 0.13 + right.cross(up).normalize() * lift;
    let patch = Shape::panel(middle, right * 0.5 + up * 0.1, up * 0.4);
    let material = |color| {
        let mut material = finish(unlit(color));
        material["doubleSided"] = true.into();
        material
    };
    Gltf::new().with(base, material([1.0, 0.0, 0.0])).with(patch, material([0.0, 1.0, 0.0])).model()
}

/// How green a model is from all around, with each lens and each kind of depth and of sampling.
fn greens(model: &Model) -> Vec<f32> {
    let mut studio = Studio::new();
    let green = |number: u32| {
        let turn = f64::from(number) * 0.7;
        let side = DVec3::new(turn.sin(), (turn * 0.37).cos() * 0.8, turn.cos()).normalize();
        studio.camera =
            if number & 1 == 0 { flat_view(side) } else { perspective_view(side * 4.0) };
        studio.settings.reverse_z = number & 2 == 0;
        studio.settings.antialiasing =
            if number & 4 == 0 { Antialiasing::None } else { Antialiasing::Msaa4 };
        studio.draw(model).pixels.iter().map(|pixel| pixel.y * pixel.w).sum()
    };
    (0..48).map(green).collect()
}

#[test]
fn the_later_face_wins_from_every_side() {
    for alpha in [None, Some(0.5)] {
        let finish = |material| match alpha {
            Some(alpha) => blended(material, alpha),
            None => material,
        };
        // Of a patch just above and one just below, one is in front.
        let [above, within, below] = [4e-3, 0.0, -4e-3].map(|lift| greens(&inlay(lift, finish)));
        for ((above, within), below) in above.into_iter().zip(within).zip(below) {
            let expected = above.max(below);
            assert!((within - expected).abs() <= 2.0 + 0.05 * expected, "{within}, {expected}");
            // And the tolerance does not lift the other.
            assert!(above.min(below) <= 0.6 * expected + 2.0, "{above}, {below}");
        }
    }
}
