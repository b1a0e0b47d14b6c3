//! Silhouettes and creases as lines.
//!
//! They are found in a picture of depths and normals that is several times finer than the one
//! wanted. So whatever hides a surface hides its edges, and cut-outs, cuts and surfaces that run
//! through each other get lines too. Each break between two samples leaves a round dab of ink, and
//! the ink is laid over the colour pass by its last draw.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3};

use super::Settings;
use super::view::View;
use crate::color::linear_from_srgb8;
use crate::math::{Simd, Vec4};
use crate::pipeline::{Blend, Compare, Draw, Topology};
use crate::pool::Pool;
use crate::shader::{Attribute, Fragment, Shader, Vertex};

/// Small pictures get four samples a side for each pixel, and large ones fewer, to stay near this.
const USUAL_SAMPLES: f32 = 9e6;
const ROWS_PER_TASK: usize = 32;
/// A step in depth gets a line from this height on, in pixels.
const LEAST_STEP: f32 = 1.5;

/// The memory for one camera's edges.
#[derive(Default)]
pub(super) struct Edges {
    /// Distances along the view axis, or 0 where nothing is.
    pub depths: Vec<f32>,
    pub normals: Vec<Vec3>,
    /// How much of each pixel the lines cover.
    ink: Vec<f32>,
}

/// Where a surface breaks off or folds, among the samples.
struct Breaks<'a> {
    depths: &'a [f32],
    normals: &'a [Vec3],
    width: usize,
    crease_cosine: f32,
    /// The least step at the eye, and how much it grows with each unit of distance.
    least_step: [f32; 2],
}

/// The most samples a side for each pixel of a picture of so many.
fn affordable_factor(pixels: u64) -> u32 {
    let spare = USUAL_SAMPLES / pixels as f32;
    if spare < 1.0 { 1 } else { (spare.sqrt() as u32).clamp(2, 4) }
}

/// The most memory that the edges of a picture of so many pixels take.
pub(crate) fn edge_bytes(pixels: u64) -> u64 {
    pixels * (4 + 16 * u64::from(affordable_factor(pixels)).pow(2))
}

impl Edges {
    /// Makes room for the samples of a picture, and returns their number across and down.
    pub fn resize(&mut self, size: UVec2, settings: &Settings) -> UVec2 {
        let affordable = affordable_factor(size.element_product().into());
        let useful = (4.0 / settings.pixel_ratio).ceil().clamp(1.0, 4.0) as u32;
        let fine = size * affordable.min(useful).min(crate::MAX_SIZE / size.max_element());
        self.depths.resize(fine.element_product() as usize, 0.0);
        self.normals.resize(self.depths.len(), Vec3::ZERO);
        self.ink.resize(size.element_product() as usize, 0.0);
        fine
    }

    /// Turns the samples, which were drawn from the `fine` view, into ink for the picture's own.
    pub fn trace(&mut self, [view, fine]: [&View; 2], settings: &Settings, pool: &Pool) -> Ink<'_> {
        let pixel = (view.window.top - view.window.bottom).abs() / f64::from(view.size.y);
        let step = LEAST_STEP * settings.pixel_ratio * pixel as f32;
        let breaks = Breaks {
            depths: &self.depths,
            normals: &self.normals,
            width: fine.size.x as usize,
            crease_cosine: libm::cosf(settings.crease_degrees.to_radians()),
            least_step: if view.eye.w == 0.0 { [step, 0.0] } else { [0.0, step] },
        };
        let (width, factor) = (view.size.x as usize, (fine.size.x / view.size.x) as usize);
        let line_width = settings.edge_width * settings.pixel_ratio;
        let margin = (line_width / 2.0 + 0.5).ceil() as usize;
        pool.for_each_chunk(&mut self.ink, ROWS_PER_TASK * width, |task, ink| {
            ink.fill(0.0);
            let top = task * ROWS_PER_TASK;
            let end = (top + ROWS_PER_TASK + margin).min(view.size.y as usize);
            breaks.for_each(top.saturating_sub(margin) * factor..end * factor, |place| {
                dab(ink, width, place / factor as f32 - Vec2::Y * top as f32, line_width);
            });
        });
        Ink {
            coverage: &self.ink,
            width: width as i32,
            color: linear_from_srgb8(settings.edge_color).extend(1.0),
            depth: if settings.reverse_z { 1.0 } else { 0.0 },
        }
    }
}

impl Breaks<'_> {
    /// Visits the middle between a sample of these rows and its neighbour to the right or below,
    /// wherever there is a break.
    fn for_each(&self, rows: Range<usize>, mut visit: impl FnMut(Vec2)) {
        let (width, height) = (self.width, self.depths.len() / self.width);
        for y in rows {
            for x in 0..width {
                let at = y * width + x;
                if x + 1 < width && self.is_between(at, 1, [x > 0, x + 2 < width]) {
                    visit(Vec2::new(x as f32 + 1.0, y as f32 + 0.5));
                }
                if y + 1 < height && self.is_between(at, width, [y > 0, y + 2 < height]) {
                    visit(Vec2::new(x as f32 + 0.5, y as f32 + 1.0));
                }
            }
        }
    }

    /// Whether there is one between a sample and that a `stride` on. `has_more` says whether their
    /// row or column goes on before and after them.
    #[inline(always)]
    fn is_between(&self, at: usize, stride: usize, has_more: [bool; 2]) -> bool {
        let (here, next) = (self.depths[at], self.depths[at + stride]);
        if here == 0.0 || next == 0.0 {
            return here != next;
        }
        if self.normals[at].dot(self.normals[at + stride]) < self.crease_cosine - 1e-5 {
            return true;
        }
        let (rise, least) = (next - here, self.least_step[0] + self.least_step[1] * here.min(next));
        if rise.abs() <= least {
            return false;
        }
        // A surface that is seen edge-on rises fast too, but so it does beside the pair.
        let beside = |has_more: bool, at: usize| {
            self.depths.get(at).copied().filter(|&depth| has_more && depth > 0.0)
        };
        let before = beside(has_more[0], at.wrapping_sub(stride)).map_or(0.0, |depth| here - depth);
        let after = beside(has_more[1], at + 2 * stride).map_or(0.0, |depth| depth - next);
        let expected = rise.max(before.min(after)).min(before.max(after));
        (rise - expected).abs() > least + expected.abs() / 2.0
    }
}

/// Inks a disc. A pixel keeps the most that any disc covers of it, so their order is of no account.
fn dab(ink: &mut [f32], width: usize, centre: Vec2, diameter: f32) {
    let reach = diameter / 2.0 + 0.5;
    let (first, end) = ((centre - reach + 0.5).as_uvec2(), (centre + reach + 0.5).as_uvec2());
    let columns = first.x as usize..width.min(end.x as usize);
    for (y, row) in (first.y..end.y).zip(ink.chunks_mut(width).skip(first.y as usize)) {
        for x in columns.clone() {
            let distance = centre.distance(Vec2::new(x as f32, y as f32) + 0.5);
            row[x] = row[x].max((reach - distance).min(diameter).min(1.0));
        }
    }
}

/// The shader that lays the lines over a picture.
pub(super) struct Ink<'a> {
    coverage: &'a [f32],
    width: i32,
    color: glam::Vec4,
    /// The depth of the near plane, where the ink is drawn.
    depth: f32,
}

impl Ink<'_> {
    pub fn draw(&self) -> Draw<'_> {
        let draw = Draw::new(self, 4).topology(Topology::TriangleStrip).blend(Blend::PREMULTIPLIED);
        // As the nearest of the sorted draws, it comes after the see-through surfaces too.
        draw.depth_test(Compare::Always).sort_by_depth(true)
    }
}

impl Shader for Ink<'_> {
    type Varyings<S: Simd> = ();

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, ()) {
        const CORNERS: [Vec2; 4] =
            [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];
        (vertex.read(&CORNERS).extend(self.depth).extend(1.0), ())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let place = fragment.position();
        let pixel = place.y.to_i32() * self.width + place.x.to_i32();
        Vec4::splat(self.color) * f32::gather(self.coverage, pixel)
    }
}
