//! The sky as a few distant lights, for casting its shadows: a sun if it has one, and patches.
//!
//! The patch that would cast the most wrong shadow is cut in two until there are enough (after
//! Viriyothai and Debevec, "Variance Minimization Light Probe Sampling", 2009).

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec3;

use super::Environment;
use super::sphere_map::unfold;
use crate::color::LUMINANCE;
use crate::math::{I32, Simd, vec2};
use crate::simd::{Level, dispatch};

/// The sky is first summed into this many cells on a side, each of eight by eight samples.
const CELLS: i32 = 64;
/// A sun is at least this share of the sky's light, within the angle of this cosine.
const SUN_SHARE: f32 = 0.2;
const SUN_COSINE: f32 = 0.996;
/// The sky is divided into each of these numbers of patches.
const PATCH_COUNTS: [usize; 3] = [32, 64, 128];

/// A part of the sky, as a distant light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SkyPatch {
    pub toward: Vec3,
    pub solid_angle: f32,
    /// Radiance times solid angle.
    pub power: Vec3,
    /// The standard deviation of its directions along any one axis, in radians.
    pub spread: f32,
}

#[derive(Clone)]
pub(crate) struct SkyPatches {
    pub sun: Option<SkyPatch>,
    /// The [spread](SkyPatch::spread) of the sky's bright part.
    pub bright_spread: f32,
    /// The mean radiance without the sun.
    pub mean: Vec3,
    /// Each covers the whole sky, but holds none of the sun's light.
    divisions: [Vec<SkyPatch>; PATCH_COUNTS.len()],
}

impl SkyPatches {
    pub(super) fn new(sky: &Environment, level: Level) -> Self {
        Self::of_cells(dispatch!(level, |simd| sum_cells(simd, sky)))
    }

    /// The patches of a sky with no light.
    pub fn dark() -> &'static Self {
        static DARK: LazyLock<SkyPatches> = LazyLock::new(|| {
            const GOLDEN_ANGLE: f32 = 2.399_963;
            let count = CELLS * CELLS;
            let spiral = (0..count).map(|index| {
                let y = 1.0 - (2 * index + 1) as f32 / count as f32;
                let around = glam::Vec2::from_angle(GOLDEN_ANGLE * index as f32);
                let toward = (around * (1.0 - y * y).sqrt()).extend(y);
                SkyPatch { toward, solid_angle: 4.0 * PI / count as f32, ..SkyPatch::default() }
            });
            SkyPatches::of_cells(spiral.collect())
        });
        &DARK
    }

    /// The finest division that has at most `count` patches, or else the coarsest.
    pub fn at_most(&self, count: usize) -> &[SkyPatch] {
        &self.divisions[PATCH_COUNTS.iter().rposition(|&it| it <= count).unwrap_or(0)]
    }

    fn of_cells(mut cells: Vec<SkyPatch>) -> Self {
        let brightness = |cell: &SkyPatch| luminance(cell) / cell.solid_angle;
        let bright = |cell: &SkyPatch| luminance(cell) * brightness(cell) * cell.toward.y.max(0.0);
        let bright_spread = merge(&cells, bright).spread;
        let sun = take_sun(&mut cells);
        let power: Vec3 = cells.iter().map(|cell| cell.power).sum();
        // Even the darkest part needs patches: it is all that some surfaces face.
        let total = power.dot(LUMINANCE).max(f32::MIN_POSITIVE);
        let importance = |cell: &SkyPatch| luminance(cell) / total + cell.solid_angle / (8.0 * PI);

        let mut parts = vec![Part::new(&cells, 0..cells.len(), importance)];
        let divisions = PATCH_COUNTS.map(|count| {
            while parts.len() < count {
                parts.sort_by(|a, b| a.error.total_cmp(&b.error));
                let Some(worst) = parts.pop() else { break };
                let halves = worst.cut(&mut cells, importance);
                parts.extend(halves.map(|half| Part::new(&cells, half, importance)));
            }
            // Neighbours among the cells are neighbours in the sky.
            parts.sort_by_key(|part| part.cells.start);
            parts.iter().map(|part| part.patch).collect()
        });
        Self { sun, bright_spread, mean: power / (4.0 * PI), divisions }
    }
}

/// A run of cells that make a patch.
struct Part {
    cells: Range<usize>,
    patch: SkyPatch,
    /// How much light comes from the wrong place, times how far off that place is.
    error: f32,
}

impl Part {
    fn new(all: &[SkyPatch], cells: Range<usize>, weight: impl Fn(&SkyPatch) -> f32) -> Self {
        let patch = merge(&all[cells.clone()], &weight);
        let error = all[cells.clone()].iter().map(weight).sum::<f32>() * patch.spread;
        Self { error: if cells.len() > 1 { error.max(0.0) } else { -1.0 }, cells, patch }
    }

    /// Sorts its cells along the axis on which they spread most, and parts them at their mean.
    fn cut(&self, all: &mut [SkyPatch], weight: impl Fn(&SkyPatch) -> f32) -> [Range<usize>; 2] {
        let cells = &mut all[self.cells.clone()];
        let mean = cells.iter().map(|cell| cell.toward * weight(cell)).sum::<Vec3>()
            / cells.iter().map(&weight).sum::<f32>();
        let variance = |cell: &SkyPatch| (cell.toward - mean) * (cell.toward - mean) * weight(cell);
        let axis = cells.iter().map(variance).sum::<Vec3>().max_position();
        cells.sort_by(|a, b| a.toward[axis].total_cmp(&b.toward[axis]));
        let below = cells.partition_point(|cell| cell.toward[axis] < mean[axis]);
        let middle = self.cells.start + below.clamp(1, cells.len() - 1);
        [self.cells.start..middle, middle..self.cells.end]
    }
}

fn luminance(patch: &SkyPatch) -> f32 {
    patch.power.dot(LUMINANCE)
}

/// One patch for several. `weight` decides its direction and its spread.
fn merge<'a>(
    patches: impl IntoIterator<Item = &'a SkyPatch> + Copy,
    weight: impl Fn(&SkyPatch) -> f32,
) -> SkyPatch {
    let weight = |patch| f64::from(weight(patch).min(f32::MAX)) + 1e-60;
    let all = || patches.into_iter();
    let total: f64 = all().map(weight).sum();
    let mean = all().map(|it| it.toward.as_dvec3() * weight(it)).sum::<glam::DVec3>() / total;
    let variance = all().map(|it| {
        let between = it.toward.as_dvec3().distance_squared(mean) / 2.0;
        (between + f64::from(it.spread * it.spread)) * weight(it)
    });
    SkyPatch {
        toward: mean.as_vec3().normalize_or(Vec3::Y),
        solid_angle: all().map(|it| it.solid_angle).sum(),
        power: all().map(|it| it.power).sum(),
        spread: (variance.sum::<f64>() / total).sqrt() as f32,
    }
}

/// Takes the light around the brightest cell out of the sky, if there is enough of it.
fn take_sun(cells: &mut [SkyPatch]) -> Option<SkyPatch> {
    let brightest = cells.iter().max_by(|a, b| luminance(a).total_cmp(&luminance(b)))?.toward;
    let is_near = |cell: &SkyPatch| cell.toward.dot(brightest) > SUN_COSINE;
    let sun = merge(&Vec::from_iter(cells.iter().copied().filter(is_near)), luminance);
    (luminance(&sun) > SUN_SHARE * cells.iter().map(luminance).sum::<f32>()).then(|| {
        cells.iter_mut().filter(|cell| is_near(cell)).for_each(|cell| cell.power = Vec3::ZERO);
        sun
    })
}

#[inline(always)]
fn sum_cells<S: Simd>(_: S, sky: &Environment) -> Vec<SkyPatch> {
    let (step, lane) = (2.0 / (8 * CELLS) as f32, I32::<S>::lane_index());
    let (mut cells, mut samples) = (Vec::new(), [SkyPatch::default(); 64]);
    for cell in 0..CELLS * CELLS {
        for (rows, samples) in (0..).zip(samples.as_chunks_mut::<16>().0) {
            let (x, y) = ((lane & 7) + cell % CELLS * 8, (lane >> 3) + 2 * rows + cell / CELLS * 8);
            let point = unfold((vec2(x.to_f32(), y.to_f32()) + 0.5).mul_add(step, -1.0));
            let scale = point.dot(point).inverse_sqrt();
            let (toward, angle) = (point * scale, scale * scale * scale * (step * step));
            let power = sky.radiance(point, 0.0) * angle;
            let [x, y, z] = [toward.x.to_array(), toward.y.to_array(), toward.z.to_array()];
            let [r, g, b] = [power.x.to_array(), power.y.to_array(), power.z.to_array()];
            for (at, solid_angle) in angle.to_array().into_iter().enumerate() {
                let (toward, power) = ([x[at], y[at], z[at]].into(), [r[at], g[at], b[at]].into());
                samples[at] = SkyPatch { toward, solid_angle, power, spread: 0.0 };
            }
        }
        cells.push(merge(&samples, luminance));
    }
    cells
}
