//! How much a lobe reflects in all, by view angle and roughness: the second half of the split sum.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::brdf::{distribution_charlie, schlick_weight, visibility_charlie, visibility_smith_ggx};
use crate::environment::{ggx_half_vector, hammersley};
use crate::math::{F32, I32, Simd, Vec2, Vec3, vec2, vec3};
use crate::simd::{LANES, Level, dispatch};

/// Entries per axis. They run over the square root of `n_v`, to be dense at grazing angles.
const SIDE: usize = 32;
const SAMPLES: usize = 512;

/// For each cell, two planes that one gather reads: the height of each at the table's origin, and
/// then the two slopes of each as the upper halves of floats.
pub type Table = [[u32; 4]; SIDE * SIDE];

/// The factors on the reflectances at normal and at grazing incidence, for GGX.
#[inline(always)]
pub fn ggx_albedo<S: Simd>(n_v: F32<S>, roughness: F32<S>) -> Vec2<S> {
    TableCell::of(n_v, roughness).read(ggx_table())
}

pub fn ggx_table() -> &'static Table {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| dispatch!(Level::default(), |simd| tabulate(simd, false)));
    &TABLE
}

/// The share of light that a white sheen reflects.
#[inline(always)]
pub fn sheen_albedo<S: Simd>(n_v: F32<S>, roughness: F32<S>) -> F32<S> {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| dispatch!(Level::default(), |simd| tabulate(simd, true)));
    TableCell::of(n_v, roughness).read(&TABLE).x.max(0.0)
}

/// A place in a table.
#[derive(Clone, Copy)]
pub struct TableCell<S: Simd> {
    offset: I32<S>,
    position: Vec2<S>,
}

impl<S: Simd> TableCell<S> {
    #[inline(always)]
    pub fn of(n_v: F32<S>, roughness: F32<S>) -> Self {
        let position =
            vec2(n_v * n_v.rough_inverse_sqrt(), roughness).saturate() * (SIDE - 1) as f32;
        let offset = (position.y.to_i32() * SIDE as i32 + position.x.to_i32()) * 4;
        Self { offset, position }
    }

    #[inline(always)]
    pub fn read(&self, table: &Table) -> Vec2<S> {
        let [first, second, first_slopes, second_slopes] = if self.offset.is_uniform() {
            let cell = &table[self.offset.to_array()[0] as usize / 4 % table.len()];
            let [a, b, c, d]: [i32; 4] = bytemuck::must_cast(*cell);
            [I32::splat(a), I32::splat(b), I32::splat(c), I32::splat(d)]
        } else {
            self.offset.gather(bytemuck::must_cast_slice(table))
        };
        vec2(self.height(first, first_slopes), self.height(second, second_slopes))
    }

    #[inline(always)]
    fn height(&self, origin: I32<S>, slopes: I32<S>) -> F32<S> {
        let row = (slopes << 16).as_f32_bits().mul_add(self.position.y, origin.as_f32_bits());
        slopes.as_f32_bits().mul_add(self.position.x, row)
    }
}

/// The plane that best fits one cell of a grid of heights, as a [`Table`] holds it.
fn fit_plane(heights: &[f32], cell: usize) -> [u32; 2] {
    let (x, y) = ((cell % SIDE).min(SIDE - 2), (cell / SIDE).min(SIDE - 2));
    let [a, b, c, d] = [0, 1, SIDE, SIDE + 1].map(|corner| heights[y * SIDE + x + corner]);
    let (across, down) = ((b - a + d - c) / 2.0, (c - a + d - b) / 2.0);
    let slopes = across.to_bits() & 0xffff_0000 | down.to_bits() >> 16;
    let rise =
        f32::from_bits(slopes) * (x as f32 + 0.5) + f32::from_bits(slopes << 16) * (y as f32 + 0.5);
    [((a + b + c + d) / 4.0 - rise).to_bits(), slopes]
}

#[inline(always)]
fn tabulate<S: Simd>(_: S, sheen: bool) -> Table {
    let mut grids = [[[0.0; LANES]; SIDE * SIDE / LANES]; 2];
    let points: [glam::Vec2; SAMPLES] = std::array::from_fn(|index| hammersley(index, SAMPLES));
    for group in 0..SIDE * SIDE / LANES {
        let (x, y) = (I32::<S>::lane_index() + (group * LANES % SIDE) as i32, group * LANES / SIDE);
        let (root, roughness) = (x.to_f32() / (SIDE - 1) as f32, y as f32 / (SIDE - 1) as f32);
        let (n_v, alpha) = ((root * root).max(1e-3), (roughness * roughness).max(1e-3));
        let view = vec3((1.0 - n_v * n_v).sqrt(), 0.0, n_v);
        let mut sum = Vec2::splat(0.0);
        for point in points {
            sum += if sheen {
                sheen_sample(view, alpha, point)
            } else {
                ggx_sample(view, alpha, point)
            };
        }
        let mean = (sum / SAMPLES as f32).saturate();
        (grids[0][group], grids[1][group]) = (mean.x.to_array(), mean.y.to_array());
    }
    std::array::from_fn(|cell| {
        let [first, second] = grids.each_ref().map(|grid| fit_plane(grid.as_flattened(), cell));
        [first[0], second[0], first[1], second[1]]
    })
}

#[inline(always)]
fn ggx_sample<S: Simd>(view: Vec3<S>, alpha: f32, point: glam::Vec2) -> Vec2<S> {
    let half = ggx_half_vector(point, alpha);
    let v_h = view.dot(half).max(0.0);
    let n_l = v_h.mul_add(2.0 * half.z, -view.z).max(0.0);
    let weight = visibility_smith_ggx(n_l, view.z, F32::splat(alpha)) * n_l * v_h * (4.0 / half.z);
    vec2(1.0 - schlick_weight(v_h), schlick_weight(v_h)) * weight
}

/// Half vectors are taken evenly over the hemisphere.
#[inline(always)]
fn sheen_sample<S: Simd>(view: Vec3<S>, alpha: f32, point: glam::Vec2) -> Vec2<S> {
    let sine_squared = 1.0 - point.x * point.x;
    let half = (glam::Vec2::from_angle(TAU * point.y) * sine_squared.sqrt()).extend(point.x);
    let v_h = view.dot(half).max(0.0);
    let n_l = v_h.mul_add(2.0 * half.z, -view.z).max(0.0);
    let lobe = distribution_charlie(F32::splat(sine_squared), F32::splat(alpha))
        * visibility_charlie(n_l, view.z, F32::splat(alpha));
    vec2(lobe * n_l * v_h * (4.0 * TAU), 0.0)
}
