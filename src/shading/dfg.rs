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

/// For each cell its four corners, so that a lookup is one gather. A word is two 16-bit fractions.
pub type Table = [[u32; 4]; SIDE * SIDE];

/// The factors on the reflectances at normal and at grazing incidence, for GGX.
#[inline(always)]
pub fn ggx_albedo<S: Simd>(n_v: F32<S>, roughness: F32<S>) -> Vec2<S> {
    TableCell::of(n_v, roughness).read(ggx_table())
}

pub fn ggx_table() -> &'static Table {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| dispatch!(Level::best(), |simd| tabulate(simd, false)));
    &TABLE
}

/// The share of light that a white sheen reflects.
#[inline(always)]
pub fn sheen_albedo<S: Simd>(n_v: F32<S>, roughness: F32<S>) -> F32<S> {
    static TABLE: LazyLock<Table> =
        LazyLock::new(|| dispatch!(Level::best(), |simd| tabulate(simd, true)));
    TableCell::of(n_v, roughness).read(&TABLE).x
}

/// A place in a table.
pub struct TableCell<S: Simd> {
    offset: I32<S>,
    fraction: Vec2<S>,
}

impl<S: Simd> TableCell<S> {
    #[inline(always)]
    pub fn of(n_v: F32<S>, roughness: F32<S>) -> Self {
        let position =
            vec2(n_v * n_v.rough_inverse_sqrt(), roughness).saturate() * (SIDE - 1) as f32;
        let offset = (position.y.to_i32() * SIDE as i32 + position.x.to_i32()) * 4;
        Self { offset, fraction: position - position.floor() }
    }

    #[inline(always)]
    pub fn read(&self, table: &Table) -> Vec2<S> {
        let ([a, b, c, d], Vec2 { x, y }) =
            (self.offset.gather(table.as_flattened()), self.fraction);
        halves(a).mix(halves(b), x).mix(halves(c).mix(halves(d), x), y) * (1.0 / 65535.0)
    }
}

#[inline(always)]
fn halves<S: Simd>(word: I32<S>) -> Vec2<S> {
    vec2((word & 0xffff).to_f32(), word.shr_unsigned(16).to_f32())
}

#[inline(always)]
fn tabulate<S: Simd>(_: S, sheen: bool) -> Table {
    let mut table = [0u32; SIDE * (SIDE + 2)];
    let points: [glam::Vec2; SAMPLES] = std::array::from_fn(|index| hammersley(index, SAMPLES));
    let rows = bytemuck::cast_slice_mut(&mut table[..SIDE * SIDE]).as_chunks_mut().0;
    for (group, words) in rows.iter_mut().enumerate() {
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
        let mean = (sum / SAMPLES as f32).saturate() * 65535.0;
        (mean.x.round_to_i32() | mean.y.round_to_i32() << 16).store(words);
    }
    std::array::from_fn(|cell| [0, 1, SIDE, SIDE + 1].map(|corner| table[cell + corner]))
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
