//! One draw: a shader, its vertices and its state.

use super::{Blend, Compare};
use crate::shader::{Program, Shader};

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each vertex is a square point.
    Points,
    /// Each two vertices are a line.
    Lines,
    /// Each vertex is joined to the one before.
    LineStrip,
    /// Each three vertices are a triangle.
    #[default]
    Triangles,
    /// Each vertex makes a triangle with the two before, all wound like the first.
    TriangleStrip,
    /// Each vertex makes a triangle with the first and the one before.
    TriangleFan,
}

/// What is drawn of a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PolygonMode {
    /// Its inside.
    #[default]
    Fill,
    /// Its edges.
    Line,
    /// Its corners.
    Point,
}

/// Which triangles are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// None of them.
    #[default]
    None,
    /// Those that show their front.
    Front,
    /// Those that show their back.
    Back,
}

/// The order of a triangle's corners as seen in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Winding {
    /// Against the hands of a clock.
    #[default]
    CounterClockwise,
    /// With the hands of a clock.
    Clockwise,
}

/// A rectangle of pixels, measured from the target's top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub(super) corner: glam::IVec2,
    pub(super) size: glam::UVec2,
}

impl Rect {
    /// The rectangle with this top left corner and size. It may reach outside the target.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { corner: glam::IVec2::new(x, y), size: glam::UVec2::new(width, height) }
    }
}

/// A shader, the vertices to run it on, and the state to draw with.
///
/// By default it draws filled triangles over the whole target, culls none, tests depth with
/// [`Compare::Less`], writes depth and colour, and does not blend.
#[derive(Clone, Copy)]
#[must_use]
pub struct Draw<'a> {
    pub(super) program: &'a dyn Program,
    pub(super) vertex_count: usize,
    pub(super) indices: Option<&'a [u32]>,
    pub(super) instances: usize,
    pub(super) topology: Topology,
    pub(super) polygon_mode: PolygonMode,
    pub(super) line_width: f32,
    pub(super) point_size: f32,
    pub(super) cull: Cull,
    pub(super) front_face: Winding,
    pub(super) viewport: Option<Rect>,
    pub(super) scissor: Option<Rect>,
    pub(super) color_mask: [bool; 4],
    pub(super) depth_test: Compare,
    pub(super) depth_write: bool,
    pub(super) depth_bias: [f32; 2],
    pub(super) blend: Option<Blend>,
}

impl std::fmt::Debug for Draw<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Draw")
            .field("topology", &self.topology)
            .field("vertex_count", &self.vertex_count)
            .finish_non_exhaustive()
    }
}

impl<'a> Draw<'a> {
    /// The widest line or point, in pixels.
    pub const MAX_WIDTH: f32 = 512.0;

    /// Draws the vertices numbered below `vertex_count`, in order.
    pub fn new(shader: &'a impl Shader, vertex_count: usize) -> Self {
        Self {
            program: shader,
            vertex_count,
            indices: None,
            instances: 1,
            topology: Topology::default(),
            polygon_mode: PolygonMode::default(),
            line_width: 1.0,
            point_size: 1.0,
            cull: Cull::default(),
            front_face: Winding::default(),
            viewport: None,
            scissor: None,
            color_mask: [true; 4],
            depth_test: Compare::Less,
            depth_write: true,
            depth_bias: [0.0; 2],
            blend: None,
        }
    }

    /// Takes the vertices in this order. An index that is not below the vertex count is an error.
    pub fn indices(self, indices: &'a [u32]) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Draws everything this many times, with [`Vertex::instance`](crate::shader::Vertex::instance)
    /// counting up.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Sets how vertices make primitives.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Sets what is drawn of each triangle.
    pub fn polygon_mode(self, polygon_mode: PolygonMode) -> Self {
        Self { polygon_mode, ..self }
    }

    /// Sets the width of lines in pixels, up to [`MAX_WIDTH`](Self::MAX_WIDTH).
    pub fn line_width(self, line_width: f32) -> Self {
        Self { line_width, ..self }
    }

    /// Sets the side of points in pixels, up to [`MAX_WIDTH`](Self::MAX_WIDTH).
    pub fn point_size(self, point_size: f32) -> Self {
        Self { point_size, ..self }
    }

    /// Sets which triangles are left out.
    pub fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Sets the winding of a triangle's front.
    pub fn front_face(self, front_face: Winding) -> Self {
        Self { front_face, ..self }
    }

    /// Maps the view onto this rectangle. Neither its corner's coordinates nor its sides may
    /// exceed [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn viewport(self, viewport: Rect) -> Self {
        Self { viewport: Some(viewport), ..self }
    }

    /// Leaves the pixels outside this rectangle alone.
    pub fn scissor(self, scissor: Rect) -> Self {
        Self { scissor: Some(scissor), ..self }
    }

    /// Sets which of red, green, blue and alpha are written. With none, no colour is computed.
    pub fn color_mask(self, color_mask: [bool; 4]) -> Self {
        Self { color_mask, ..self }
    }

    /// Sets the test of a fragment's depth against the stored one.
    ///
    /// For reverse-Z, use [`Compare::Greater`], [clear](super::Pass::clear_depth) the depth to 0,
    /// and project near to 1 and far to 0.
    pub fn depth_test(self, depth_test: Compare) -> Self {
        Self { depth_test, ..self }
    }

    /// Sets whether fragments that pass store their depth.
    pub fn depth_write(self, depth_write: bool) -> Self {
        Self { depth_write, ..self }
    }

    /// Adds to each depth a `constant`, and `slope` times its steepest change per pixel.
    pub fn depth_bias(self, constant: f32, slope: f32) -> Self {
        Self { depth_bias: [constant, slope], ..self }
    }

    /// Combines fragments with what is already there, in the order of submission.
    pub fn blend(self, blend: Blend) -> Self {
        Self { blend: Some(blend), ..self }
    }
}
