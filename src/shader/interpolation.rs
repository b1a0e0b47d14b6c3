//! The working memory of one batch of fragments, and the planes that interpolate across it.
//!
//! Weights come from the unclipped corners in homogeneous coordinates (Olano and Greer, "Triangle
//! Scan Conversion using 2D Homogeneous Coordinates", 1997), so clipping never touches varyings.
//! Fragments arrive sorted by primitive, which lets lanes read their planes with a permutation.

use bytemuck::Zeroable;

use super::outputs::OutputColumns;
use super::program::Corners;
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec3, Vec4, vec2, vec3};
use crate::simd::{LANES, Lanes, SPREAD_LEN, SpreadTable, outlined};

/// The most fragments in a batch.
pub const BATCH: usize = 256;
/// The most primitives whose planes are at hand, which serve one batch or many.
pub const PRIMITIVES: usize = 128;

/// One value per fragment, with room to load sixteen at the last.
pub type Column = [Lanes<i32>; SPREAD_LEN / LANES];
/// A value at the first corner, and how the second and the third differ from it.
pub type Interpolant = [SpreadTable; 3];

/// A fragment in one word: where it is in its tile, and which prepared primitive it is of.
pub struct PackedFragment;

impl PackedFragment {
    /// Positions count in this many steps per pixel.
    pub const STEPS: i32 = 64;

    #[inline]
    pub const fn pack(x: i32, y: i32, primitive: i32) -> i32 {
        x | y << 12 | primitive << 24
    }

    #[inline(always)]
    pub fn unpack<S: Simd>(word: I32<S>) -> (Vec2<S>, I32<S>) {
        let steps = vec2((word & 0xfff).to_f32(), (word >> 12 & 0xfff).to_f32());
        (steps * (1.0 / Self::STEPS as f32), word.shr_unsigned(24))
    }
}

/// Which primitive each lane is of.
pub(super) trait Owners<S: Simd>: Copy {
    /// Each lane's entry of a table.
    fn pick(self, table: &SpreadTable) -> F32<S>;

    #[inline(always)]
    fn pick_three(self, [a, b, c]: &[SpreadTable; 3]) -> Vec3<S> {
        vec3(self.pick(a), self.pick(b), self.pick(c))
    }
}

impl<S: Simd> Owners<S> for I32<S> {
    #[inline(always)]
    fn pick(self, table: &SpreadTable) -> F32<S> {
        table.spread(self)
    }
}

/// A large triangle fills whole batches, which then need no permutations.
impl<S: Simd> Owners<S> for u8 {
    #[inline(always)]
    fn pick(self, table: &SpreadTable) -> F32<S> {
        table.splat(self)
    }
}

/// How the primitives of a batch lie over its tile.
#[derive(Clone, Copy, Default)]
pub struct Projection {
    /// From normalised device coordinates to pixels from the tile's corner.
    pub scale: glam::Vec2,
    pub offset: glam::Vec2,
    /// The tile's corner in the target, and its side.
    pub tile_origin: glam::Vec2,
    pub tile_size: f32,
    /// 1 for points, 2 for lines and 3 for triangles.
    pub corners: usize,
    /// Whether the triangles are a strip, of which every other has its first two corners swapped.
    pub strip: bool,
    /// Whether they are a fan, whose first corner is the hub.
    pub fan: bool,
    /// The side of points, unless the shader has its own.
    pub point_size: f32,
    /// 1 if front faces are clockwise, else -1.
    pub front_winding: f32,
}

pub struct BatchData {
    pub projection: Projection,
    pub corners: [Corners; PRIMITIVES / LANES],
    pub primitive_count: usize,
    pub fragments: Column,
    pub fragment_count: usize,
    /// The primitive of all the fragments, if they are of one.
    pub sole_primitive: Option<u8>,
    /// Whether the picture alone decides which pixels share the batch. In a tile that is shaded in
    /// several parts, culling moves the cuts between them.
    pub is_reproducible: bool,
    pub output: OutputColumns,
    pub(super) planes: Planes,
    pub(super) weights: [StoredWeights; BATCH / LANES],
    pub(super) varyings: Vec<Interpolant>,
}

/// Per primitive, `a·x + b·y + c` over the tile for two corners' weights and for the sum of all.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Planes {
    second: [SpreadTable; 3],
    third: [SpreadTable; 3],
    sum: [SpreadTable; 3],
    pub clip_z: Interpolant,
    pub clip_w: Interpolant,
    /// Positive for a front face.
    pub facing: SpreadTable,
    /// The bits of the primitive's number in its instance.
    pub index: SpreadTable,
}

/// The perspective-correct weights of the second and third corners, and their screen derivatives.
#[derive(Clone, Copy)]
pub(super) struct Weights<S: Simd> {
    pub value: Vec2<S>,
    pub ddx: Vec2<S>,
    pub ddy: Vec2<S>,
}

pub(super) type StoredWeights = [[Lanes<f32>; 2]; 3];

impl<S: Simd> Weights<S> {
    #[inline(always)]
    pub fn load([value, ddx, ddy]: &StoredWeights) -> Self {
        Self {
            value: vec2(F32::load(&value[0]), F32::load(&value[1])),
            ddx: vec2(F32::load(&ddx[0]), F32::load(&ddx[1])),
            ddy: vec2(F32::load(&ddy[0]), F32::load(&ddy[1])),
        }
    }

    #[inline(always)]
    pub fn interpolate(&self, owners: impl Owners<S>, tables: &Interpolant) -> F32<S> {
        let corners = owners.pick_three(tables);
        corners.z.mul_add(self.value.y, corners.y.mul_add(self.value.x, corners.x))
    }

    /// The weights on the screen, given the [`Interpolant`] of w. Perspective divided each by its
    /// corner's w and scaled them to sum to 1, so this multiplies by that w and scales again.
    #[inline(always)]
    pub fn without_perspective(&self, w: Vec3<S>) -> Self {
        let differences = vec2(w.y, w.z);
        let (corners, scale) = (differences + w.x, 1.0 / (differences.dot(self.value) + w.x));
        let value = self.value * corners * scale;
        Self {
            value,
            ddx: (self.ddx * corners - value * differences.dot(self.ddx)) * scale,
            ddy: (self.ddy * corners - value * differences.dot(self.ddy)) * scale,
        }
    }
}

impl BatchData {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            projection: Projection::default(),
            corners: Zeroable::zeroed(),
            primitive_count: 0,
            fragments: Zeroable::zeroed(),
            fragment_count: 0,
            sole_primitive: None,
            is_reproducible: false,
            output: Zeroable::zeroed(),
            planes: Zeroable::zeroed(),
            weights: Zeroable::zeroed(),
            varyings: Vec::new(),
        })
    }

    /// Evaluates the planes at every fragment.
    #[inline(always)]
    pub fn set_weights<S: Simd>(&mut self) {
        outlined!(S, {
            let groups = self
                .fragments
                .iter()
                .zip(&mut self.weights)
                .take(self.fragment_count.div_ceil(LANES));
            for (words, stored) in groups {
                let (position, primitive) = PackedFragment::unpack(I32::<S>::load(words));
                let Weights { value, ddx, ddy } = match self.sole_primitive {
                    Some(sole) => self.planes.weights::<S, true>(position, sole),
                    None => self.planes.weights::<S, true>(position, primitive),
                };
                store_pair(value, &mut stored[0]);
                store_pair(ddx, &mut stored[1]);
                store_pair(ddy, &mut stored[2]);
            }
        });
    }

    /// The primitives of a group whose flat varyings come from the second corner.
    #[inline(always)]
    pub(super) fn second_provokes<S: Simd>(&self, group: usize) -> Mask<S> {
        let odd = (I32::<S>::load(&self.corners[group].primitive) & 1).eq(1);
        (odd & self.projection.strip) | self.projection.fan
    }

    /// Sets the planes of sixteen primitives from their corners in clip space. Points need their
    /// `sizes` too.
    #[inline(always)]
    pub(super) fn set_planes<S: Simd>(
        &mut self,
        group: usize,
        clip: &[Vec4<S>; 3],
        sizes: &Lanes<f32>,
    ) {
        outlined!(S, {
            let Projection { scale, offset, tile_size, corners, front_winding, .. } =
                self.projection;
            // Working near the primitive keeps the cross products of a small one precise.
            let anchor =
                (clip[0].xy() / clip[0].w).mul_add(scale, offset).floor().max(0.0).min(tile_size);
            let shift = -anchor + offset;
            let a = clip[0].xy().mul_add(scale, shift * clip[0].w).extend(clip[0].w);
            let b = clip[1].xy().mul_add(scale, shift * clip[1].w).extend(clip[1].w);
            let c = clip[2].xy().mul_add(scale, shift * clip[2].w).extend(clip[2].w);
            let zero = Vec3::splat(0.0);
            let (first, second, third) = match corners {
                3 => (b.cross(c), c.cross(a), a.cross(b)),
                2 => {
                    // A corner at infinity, square to the line, makes weights constant across it.
                    let across = a.cross(b).xy().extend(0.0);
                    (b.cross(across), across.cross(a), zero)
                }
                _ => {
                    // A point's corners are all one, so the weights are free to be its coordinates.
                    let step = 1.0 / F32::load(sizes);
                    let start = (a.xy() / a.z).mul_add(-step, 0.5);
                    (zero, vec3(step, 0.0, start.x), vec3(0.0, step, start.y))
                }
            };
            let sum = if corners == 1 { vec3(0.0, 0.0, 1.0) } else { first + second + third };
            let facing = if corners == 3 { first.dot(a) * front_winding } else { F32::splat(1.0) };

            let planes = &mut self.planes;
            store_plane(&mut planes.second, group, second, anchor);
            store_plane(&mut planes.third, group, third, anchor);
            store_plane(&mut planes.sum, group, sum, anchor);
            facing.store(&mut planes.facing.0[group]);
            planes.index.0[group] = bytemuck::must_cast(self.corners[group].primitive);
            for (corner, position) in clip.iter().enumerate() {
                store_corner(&mut planes.clip_z, group, corner, position.z);
                store_corner(&mut planes.clip_w, group, corner, position.w);
            }
        });
    }
}

#[inline(always)]
fn store_pair<S: Simd>(pair: Vec2<S>, [x, y]: &mut [Lanes<f32>; 2]) {
    pair.x.store(x);
    pair.y.store(y);
}

#[inline(always)]
fn store_plane<S: Simd>(
    tables: &mut [SpreadTable; 3],
    group: usize,
    plane: Vec3<S>,
    anchor: Vec2<S>,
) {
    plane.x.store(&mut tables[0].0[group]);
    plane.y.store(&mut tables[1].0[group]);
    (plane.z - plane.xy().dot(anchor)).store(&mut tables[2].0[group]);
}

/// Stores one corner's values. The first corner must come first.
#[inline(always)]
pub(super) fn store_corner<S: Simd>(
    tables: &mut Interpolant,
    group: usize,
    corner: usize,
    value: F32<S>,
) {
    let stored = if corner == 0 { value } else { value - F32::load(&tables[0].0[group]) };
    stored.store(&mut tables[corner].0[group]);
}

/// Stores one corner's value of a flat varying, if that corner is the one that counts.
#[inline(always)]
pub(super) fn store_flat<S: Simd>(
    tables: &mut Interpolant,
    (group, corner): (usize, usize),
    second_provokes: Mask<S>,
    value: F32<S>,
) {
    if corner > 0 {
        F32::<S>::splat(0.0).store(&mut tables[corner].0[group]);
    }
    let kept = &mut tables[0].0[group];
    match corner {
        0 => value.store(kept),
        1 => value.if_else(second_provokes, F32::load(kept)).store(kept),
        _ => {}
    }
}

impl Planes {
    #[inline(always)]
    pub fn weights<S: Simd, const CLAMPED: bool>(
        &self,
        position: Vec2<S>,
        owners: impl Owners<S>,
    ) -> Weights<S> {
        let (second, third) = (owners.pick_three(&self.second), owners.pick_three(&self.third));
        let sum = owners.pick_three(&self.sum);
        let scale = 1.0 / evaluate(sum, position);
        // Snapping can put a covered sample just outside the true triangle, and far outside a sliver.
        let value = vec2(evaluate(second, position), evaluate(third, position)) * scale;
        let value = if CLAMPED { value.saturate() } else { value };
        Weights {
            value,
            ddx: value.mul_add(-sum.x, vec2(second.x, third.x)) * scale,
            ddy: value.mul_add(-sum.y, vec2(second.y, third.y)) * scale,
        }
    }
}

#[inline(always)]
fn evaluate<S: Simd>(plane: Vec3<S>, position: Vec2<S>) -> F32<S> {
    plane.x.mul_add(position.x, plane.y.mul_add(position.y, plane.z))
}
