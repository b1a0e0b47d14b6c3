//! Lenses, and the part of space that each shows.

use std::f64::consts::PI;

use glam::{DMat2, DMat4, DVec2, DVec3, Vec4Swizzles};

use crate::{Error, Result};

/// How a camera maps space to a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// A centred perspective view with square pixels. A wider picture shows more at the sides.
    Perspective {
        /// The angle between the top and the bottom of the picture, in radians.
        vertical_angle: f64,
    },
    /// A calibrated camera. A picture of another size shows the same view, stretched to fit.
    Pinhole(Intrinsics),
    /// Parallel rays and square pixels. A wider picture shows more at the sides.
    Orthographic {
        /// The distance between the top and the bottom of the picture, in model units.
        height: f64,
    },
    /// Any matrix from the camera's space to OpenGL's clip space, where x, y and z all run from −w
    /// to w. It holds its own near and far planes.
    Projection(DMat4),
}

/// The parameters of a pinhole camera, in pixels.
///
/// The centre of the top left pixel is (0.5, 0.5). OpenCV puts it at (0, 0), so its principal point
/// is half a pixel less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The horizontal focal length.
    pub fx: f64,
    /// The vertical focal length.
    pub fy: f64,
    /// The principal point's distance from the left edge.
    pub cx: f64,
    /// The principal point's distance from the top edge.
    pub cy: f64,
    /// The width of the picture that the other values refer to.
    pub width: u32,
    /// The height of that picture.
    pub height: u32,
}

/// The rectangle that a picture shows, in the camera's own X and Y.
///
/// It lies at unit distance for a perspective view, and is in model units for an orthographic one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewWindow {
    /// X of the picture's left edge.
    pub left: f64,
    /// X of the picture's right edge.
    pub right: f64,
    /// Y of the picture's bottom edge.
    pub bottom: f64,
    /// Y of the picture's top edge.
    pub top: f64,
}

impl Default for Lens {
    /// A perspective view of 30°, narrow enough to keep an object's proportions.
    fn default() -> Self {
        Self::Perspective { vertical_angle: PI / 6.0 }
    }
}

impl Lens {
    /// The view window of a picture whose width is `aspect` times its height.
    pub(super) fn window(&self, aspect: f64) -> ViewWindow {
        let centred =
            |top: f64| ViewWindow { left: -top * aspect, right: top * aspect, bottom: -top, top };
        match *self {
            Self::Perspective { vertical_angle } => centred(libm::tan(vertical_angle / 2.0)),
            Self::Orthographic { height } => centred(height / 2.0),
            Self::Pinhole(Intrinsics { fx, fy, cx, cy, width, height }) => ViewWindow {
                left: -cx / fx,
                right: (f64::from(width) - cx) / fx,
                bottom: (cy - f64::from(height)) / fy,
                top: cy / fy,
            },
            Self::Projection(matrix) => {
                let at = |x, y| unproject(&matrix, DVec3::new(x, y, 1.0));
                let (left, right) = (at(-1.0, 0.0).x, at(1.0, 0.0).x);
                ViewWindow { left, right, bottom: at(0.0, -1.0).y, top: at(0.0, 1.0).y }
            }
        }
    }

    pub(super) fn is_orthographic(&self) -> bool {
        match self {
            Self::Projection(matrix) => matrix.row(3).xyz() == DVec3::ZERO,
            _ => matches!(self, Self::Orthographic { .. }),
        }
    }

    /// The same view as pinhole parameters. An orthographic focal length is in pixels per unit.
    pub(super) fn intrinsics(&self, (width, height): (u32, u32)) -> Intrinsics {
        let size = DVec2::new(width.into(), height.into());
        let (focal, centre) = match *self {
            Self::Pinhole(own) => {
                let scale = size / DVec2::new(own.width.into(), own.height.into());
                (DVec2::new(own.fx, own.fy) * scale, DVec2::new(own.cx, own.cy) * scale)
            }
            _ => (DVec2::splat(size.y / 2.0 / self.window(1.0).top), size / 2.0),
        };
        Intrinsics { fx: focal.x, fy: focal.y, cx: centre.x, cy: centre.y, width, height }
    }

    pub(super) fn check(&self) -> Result<()> {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        let (possible, rule) = match *self {
            Self::Perspective { vertical_angle } => (
                positive(vertical_angle) && vertical_angle < PI,
                "the field of view must be between 0 and 180 degrees",
            ),
            Self::Orthographic { height } => {
                (positive(height), "the height of an orthographic view must be positive")
            }
            Self::Pinhole(Intrinsics { fx, fy, cx, cy, width, height }) => (
                [fx, fy, width.into(), height.into()].into_iter().all(positive)
                    && (cx + cy).is_finite(),
                "focal lengths and the picture size must be positive, the principal point finite",
            ),
            Self::Projection(matrix) => (
                matrix.is_finite()
                    && matrix.determinant().is_normal()
                    && unproject(&matrix, DVec3::Z).is_finite(),
                "a projection matrix must be finite and invertible, and look along the Z axis",
            ),
        };
        if possible { Ok(()) } else { Err(Error::misuse(rule)) }
    }
}

/// The point in the camera's space, at the depth `place.z`, that `matrix` takes to `place.xy()`.
pub(super) fn unproject(matrix: &DMat4, place: DVec3) -> DVec3 {
    // It lies in the two planes x = place.x · w and y = place.y · w.
    let [a, b] = [0, 1].map(|row| matrix.row(row) - matrix.row(3) * place[row]);
    let known = DVec2::new(a.z, b.z) * place.z - DVec2::new(a.w, b.w);
    (DMat2::from_cols(a.xy(), b.xy()).transpose().inverse() * known).extend(-place.z)
}

impl ViewWindow {
    pub(super) fn top_left(&self) -> DVec2 {
        DVec2::new(self.left, self.top)
    }

    /// From the top left corner to the bottom right one.
    pub(super) fn diagonal(&self) -> DVec2 {
        DVec2::new(self.right - self.left, self.bottom - self.top)
    }
}
