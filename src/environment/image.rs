//! A decoded skybox, and where in it each direction lies.

use glam::{Vec2, Vec3};
use image::DynamicImage;

/// A decoded skybox: a panorama, or the six faces of a cube.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyImage(pub(crate) Projection);

/// How the sphere of directions is laid out.
///
/// No picture is empty. Each is `Rgb8` (sRGB) or `Rgb32F` (linear, finite and not negative).
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Projection {
    /// Longitude across and latitude down, with +X at the centre.
    Panorama(DynamicImage),
    /// Squares of one size and pixel type, in the order of [`FACES`], addressed by [`cube_uv`].
    Cube(Box<[DynamicImage; 6]>),
}

/// The directions of a cube face's centre and of its picture's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub forward: Vec3,
    pub right: Vec3,
    pub down: Vec3,
}

/// Right, left, top, bottom, front and back, which OpenGL calls +X, -X, +Y, -Y, +Z and -Z.
///
/// OpenGL's cube is left-handed, so Z is negated here or every face would be mirrored. That puts
/// the front at -Z, where an unrotated camera looks.
pub(crate) const FACES: [Face; 6] = [
    Face { forward: Vec3::X, right: Vec3::Z, down: Vec3::NEG_Y },
    Face { forward: Vec3::NEG_X, right: Vec3::NEG_Z, down: Vec3::NEG_Y },
    Face { forward: Vec3::Y, right: Vec3::X, down: Vec3::NEG_Z },
    Face { forward: Vec3::NEG_Y, right: Vec3::X, down: Vec3::Z },
    Face { forward: Vec3::NEG_Z, right: Vec3::X, down: Vec3::NEG_Y },
    Face { forward: Vec3::Z, right: Vec3::NEG_X, down: Vec3::NEG_Y },
];

impl Face {
    /// The direction, not normalised, through `uv`, which runs from 0 to 1 from the top left.
    pub(crate) fn direction(&self, uv: Vec2) -> Vec3 {
        self.forward + self.right * (2.0 * uv.x - 1.0) + self.down * (2.0 * uv.y - 1.0)
    }
}

/// The face that `direction` hits, and the place on it, from 0 to 1 from the top left.
pub(crate) fn cube_uv(direction: Vec3) -> (usize, Vec2) {
    let axis = direction.abs().max_position();
    let index = 2 * axis + usize::from(direction.dot(FACES[2 * axis].forward) < 0.0);
    let Face { forward, right, down } = FACES[index];
    let on_face = Vec2::new(direction.dot(right), direction.dot(down)) / direction.dot(forward);
    (index, on_face * 0.5 + 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_face_is_mirrored_from_inside() {
        for face in FACES {
            assert_eq!(face.forward.cross(-face.down), face.right);
        }
    }

    #[test]
    fn cube_uv_is_the_opengl_table_with_z_negated() {
        let (a, b) = (0.5, -0.25);
        // The direction in OpenGL's cube, then that table's `sc` and `tc`.
        let table = [
            ([1.0, a, b], [-b, -a]),
            ([-1.0, a, b], [b, -a]),
            ([a, 1.0, b], [a, b]),
            ([a, -1.0, b], [a, -b]),
            ([a, b, 1.0], [a, -b]),
            ([a, b, -1.0], [-a, -b]),
        ];
        for (index, ([x, y, z], place)) in table.into_iter().enumerate() {
            let (direction, uv) = (Vec3::new(x, y, -z), Vec2::from(place) * 0.5 + 0.5);
            assert_eq!(cube_uv(direction * 4.0), (index, uv));
            assert_eq!(FACES[index].direction(uv), direction);
        }
    }
}
