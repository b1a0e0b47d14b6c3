//! One draw: a shader, its vertices and its state.

use glam::{I16Vec2, IVec2};

use super::{Blend, ColorTarget, Compare, Stencil};
use crate::raster::{PixelRect, PlacedProxy};
use crate::shader::{MAX_WIDTH, Program, Shader};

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
    corner: IVec2,
    size: glam::UVec2,
}

impl Rect {
    /// The rectangle with this top left corner and size. It may reach outside the target.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { corner: IVec2::new(x, y), size: glam::UVec2::new(width, height) }
    }
}

/// A [`Rect`] in half the memory. Its sides are cut off far outside any target.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ShortRect {
    corner: I16Vec2,
    last: I16Vec2,
}

impl ShortRect {
    fn new(Rect { corner, size }: Rect) -> Self {
        let short =
            |point: IVec2| point.clamp(I16Vec2::MIN.into(), I16Vec2::MAX.into()).as_i16vec2();
        // The last pixel of the furthest viewport fits sixteen bits, and the one after it does not.
        let last = corner.saturating_add_unsigned(size).saturating_sub(IVec2::ONE);
        Self { corner: short(corner), last: short(last) }
    }

    pub fn pixels(self) -> PixelRect {
        PixelRect { min: self.corner.into(), max: self.last.into() }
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
    pub(super) vertex_count: u32,
    pub(super) indices: Option<&'a [u32]>,
    pub(super) instances: u32,
    pub(super) topology: Topology,
    pub(super) polygon_mode: PolygonMode,
    pub(super) line_width: f32,
    pub(super) point_size: f32,
    pub(super) cull: Cull,
    pub(super) front_face: Winding,
    pub(super) viewport: Option<ShortRect>,
    pub(super) scissor: Option<ShortRect>,
    /// For the first attachment, unless there are `targets`.
    pub(super) color: ColorTarget,
    pub(super) targets: Option<&'a [ColorTarget]>,
    pub(super) depth_test: Compare,
    pub(super) depth_write: bool,
    pub(super) depth_bias: [f32; 2],
    pub(super) depth_tolerance: u8,
    pub(super) stencil: Option<Stencil>,
    pub(super) alpha_to_coverage: bool,
    pub(super) sorted: bool,
    pub(super) proxy: Option<PlacedProxy<'a>>,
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
    pub const MAX_WIDTH: f32 = MAX_WIDTH;

    /// Draws the vertices numbered below `vertex_count`, in order.
    pub fn new(shader: &'a impl Shader, vertex_count: usize) -> Self {
        Self {
            program: shader,
            vertex_count: vertex_count.try_into().unwrap_or(u32::MAX),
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
            color: ColorTarget::REPLACE,
            targets: None,
            depth_test: Compare::Less,
            depth_write: true,
            depth_bias: [0.0; 2],
            depth_tolerance: 0,
            stencil: None,
            alpha_to_coverage: false,
            sorted: false,
            proxy: None,
        }
    }

    /// Takes the vertices in this order. An index that is not below the vertex count is an error.
    pub fn indices(self, indices: &'a [u32]) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Draws everything this many times, with [`Vertex::instance`](crate::shader::Vertex::instance)
    /// counting up.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances: instances.try_into().unwrap_or(u32::MAX), ..self }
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

    /// Sets the side of points in pixels, up to [`MAX_WIDTH`](Self::MAX_WIDTH). A shader can give
    /// each [its own](Shader::point_size).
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
        Self { viewport: Some(ShortRect::new(viewport)), ..self }
    }

    /// Leaves the pixels outside this rectangle alone.
    pub fn scissor(self, scissor: Rect) -> Self {
        Self { scissor: Some(ShortRect::new(scissor)), ..self }
    }

    /// Sets which of red, green, blue and alpha are written. With none, no colour is computed.
    pub fn color_mask(self, color_mask: [bool; 4]) -> Self {
        Self { color: self.color.write_mask(color_mask), ..self }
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

    /// Unless `ulps` is 0, a fragment also passes if it is behind by no more than rounding explains:
    /// that of the corners to subpixels, and this many units in the last place. So of two faces in
    /// one plane the later wins everywhere. The depth that is written stays exact.
    pub(crate) fn depth_tolerance(self, ulps: u8) -> Self {
        Self { depth_tolerance: ulps, ..self }
    }

    /// Lets triangles be culled and binned without their vertices. The draw must be one instance of a list of
    /// filled triangles, with no stencil and a shader that writes no depth.
    pub(crate) fn proxy(self, proxy: Option<PlacedProxy<'a>>) -> Self {
        Self { proxy, ..self }
    }

    /// Combines fragments with what is already there, in the order of submission.
    pub fn blend(self, blend: Blend) -> Self {
        Self { color: ColorTarget { blend: Some(blend), ..self.color }, ..self }
    }

    /// Says what is done to each attachment, in their order; those past the end are left as they
    /// are. Without this only the first is written, as [`blend`](Self::blend) and
    /// [`color_mask`](Self::color_mask) say. To use either of them as well is an error.
    pub fn targets(self, targets: &'a [ColorTarget]) -> Self {
        Self { targets: Some(targets), ..self }
    }

    /// Sets whether each sample gets its fragments from far to near, and not in the order of
    /// submission: transparency that needs no sorting beforehand.
    ///
    /// Such draws come after all others of the pass, wherever they stand in the list, and are
    /// ordered together. Ties keep the order of submission. They test against the depths and
    /// stencil values that the others left, and write neither.
    pub fn sort_by_depth(self, sorted: bool) -> Self {
        Self { sorted, ..self }
    }

    /// Tests each sample's stencil value before its depth, and updates it.
    pub fn stencil(self, stencil: Stencil) -> Self {
        Self { stencil: Some(stencil), ..self }
    }

    /// Sets whether a fragment keeps only the share of its pixel's samples that is nearest to the
    /// alpha of its colour. The pass must be multisampled.
    pub fn alpha_to_coverage(self, alpha_to_coverage: bool) -> Self {
        Self { alpha_to_coverage, ..self }
    }

    pub(super) fn color_targets(&self) -> &[ColorTarget] {
        self.targets.unwrap_or(std::slice::from_ref(&self.color))
    }
}
