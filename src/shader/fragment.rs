//! What a fragment shader is given.

use std::marker::PhantomData;

use super::interpolation::{
    BATCH, BatchData, Column, Interpolant, Owners, PackedFragment, Planes, Projection,
    StoredWeights, Weights,
};
use super::outputs::OutputColumns;
use super::{Field, FragmentOutputs, Interpolator, Shader, Varyings};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec3, Vec4, vec2, vec3, vec4};
use crate::simd::LANES;
use crate::texture::Coords;

/// Sixteen fragments of one draw, packed from as many primitives as it takes.
///
/// Everything is computed on demand, so a shader pays only for what it uses. There are no 2×2
/// quads: derivatives are exact, and exist for varyings only.
pub struct Fragment<'a, S: Simd, P: Shader> {
    projection: &'a Projection,
    planes: &'a Planes,
    varyings: &'a [Interpolant],
    pixel: Vec2<S>,
    primitive: I32<S>,
    sole_primitive: Option<u8>,
    weights: Weights<S>,
    shader: PhantomData<&'a P>,
}

impl<S: Simd, P: Shader> std::fmt::Debug for Fragment<'_, S, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fragment").field("pixel", &self.pixel).finish_non_exhaustive()
    }
}

/// Evaluates an expression with the cheapest [`Owners`] that fit a fragment.
macro_rules! with_owners {
    ($fragment:ident, |$owners:ident| $value:expr) => {
        match ($fragment.sole_primitive, $fragment.primitive) {
            (Some($owners), _) => $value,
            (None, $owners) => $value,
        }
    };
}

impl<S: Simd, P: Shader> Fragment<'_, S, P> {
    /// The varyings, interpolated with perspective. With multisampling, a partly covered pixel is
    /// evaluated at the middle of its covered samples, the centroid, so values never leave their range.
    #[inline(always)]
    pub fn varyings(&self) -> P::Varyings<S> {
        self.field(Field::new(0))
    }

    /// How the varyings change per pixel to the right.
    #[inline(always)]
    pub fn ddx(&self) -> P::Varyings<S> {
        with_owners!(self, |owners| self.read::<_, DDX>(owners, 0))
    }

    /// How the varyings change per pixel downward.
    #[inline(always)]
    pub fn ddy(&self) -> P::Varyings<S> {
        with_owners!(self, |owners| self.read::<_, DDY>(owners, 0))
    }

    /// One field of the [`varyings`](Self::varyings). A shader with many compiles faster this way.
    #[inline(always)]
    pub fn field<V: Varyings<S>>(&self, field: Field<P::Varyings<S>, V>) -> V {
        with_owners!(self, |owners| self.read::<_, VALUE>(owners, field.first))
    }

    /// One field of [`ddx`](Self::ddx) and of [`ddy`](Self::ddy).
    #[inline(always)]
    pub fn gradients<V: Varyings<S>>(&self, field: Field<P::Varyings<S>, V>) -> [V; 2] {
        with_owners!(self, |owners| [
            self.read::<_, DDX>(owners, field.first),
            self.read::<_, DDY>(owners, field.first),
        ])
    }

    /// Texture coordinates with their derivatives, from the varying that `pick` selects.
    #[inline(always)]
    pub fn coords(&self, pick: impl Fn(P::Varyings<S>) -> Vec2<S>) -> Coords<S> {
        Coords::new(pick(self.varyings()), pick(self.ddx()), pick(self.ddy()))
    }

    /// As `gl_FragCoord`: x and y in pixels from the target's top left, the depth, and 1/w.
    #[inline(always)]
    pub fn position(&self) -> Vec4<S> {
        let inverse_w = 1.0 / self.weights.interpolate(self.primitive, &self.planes.clip_w);
        let depth = self.weights.interpolate(self.primitive, &self.planes.clip_z) * inverse_w;
        vec4(self.pixel.x, self.pixel.y, depth, inverse_w)
    }

    /// Whether the primitive shows its front. Points and lines always do.
    #[inline(always)]
    pub fn front_facing(&self) -> Mask<S> {
        with_owners!(self, |owners| Owners::<S>::pick(owners, &self.planes.facing).ge(0.0))
    }

    /// As `gl_PointCoord`: from (0, 0) at a point's top left to (1, 1) at its bottom right. It is
    /// (0.5, 0.5) unless the topology is [`Points`](crate::pipeline::Topology::Points).
    #[inline(always)]
    pub fn point_coord(&self) -> Vec2<S> {
        if self.projection.corners == 1 { self.weights.value } else { Vec2::splat(0.5) }
    }

    /// The primitive's number in its draw. As `gl_PrimitiveID`, it starts anew in each instance.
    #[inline(always)]
    pub fn primitive_index(&self) -> I32<S> {
        with_owners!(self, |owners| Owners::<S>::pick(owners, &self.planes.index).to_bits())
    }

    /// The perspective-correct weights of the primitive's vertices, in the order in which the draw
    /// lists them. They sum to 1. A line has no third, and a point has only the first.
    #[inline(always)]
    pub fn barycentrics(&self) -> Vec3<S> {
        if self.projection.corners == 1 {
            return vec3(1.0, 0.0, 0.0);
        }
        let Vec2 { x: second, y: third } = self.weights.value;
        let first = (1.0 - second - third).max(0.0);
        if !self.projection.strip {
            return vec3(first, second, third);
        }
        let even = (self.primitive_index() & 1).eq(0);
        vec3(first.if_else(even, second), second.if_else(even, first), third)
    }

    #[inline(always)]
    fn read<V: Varyings<S>, const WHAT: u8>(&self, owners: impl Owners<S>, first: usize) -> V {
        let weights = self.weights;
        V::assemble(
            first,
            &Reader::<_, _, _, WHAT> { fragment: self, owners, weights, linear: false },
        )
    }
}

const VALUE: u8 = 0;
const DDX: u8 = 1;
const DDY: u8 = 2;

/// Reads a fragment's varyings, or their derivatives, with one kind of weights.
struct Reader<'a, S: Simd, P: Shader, O, const WHAT: u8> {
    fragment: &'a Fragment<'a, S, P>,
    owners: O,
    weights: Weights<S>,
    linear: bool,
}

impl<S: Simd, P: Shader, O: Owners<S>, const WHAT: u8> Interpolator<S>
    for Reader<'_, S, P, O, WHAT>
{
    #[inline(always)]
    fn float(&self, index: usize) -> F32<S> {
        let tables = &self.fragment.varyings[index];
        if WHAT == VALUE {
            return self.weights.interpolate(self.owners, tables);
        }
        let weights = if WHAT == DDX { self.weights.ddx } else { self.weights.ddy };
        self.owners.pick(&tables[2]).mul_add(weights.y, self.owners.pick(&tables[1]) * weights.x)
    }

    #[inline(always)]
    fn flat(&self, index: usize) -> F32<S> {
        // The second table holds how the second corner differs, which for a flat value is 0.
        self.owners.pick(&self.fragment.varyings[index][usize::from(WHAT != VALUE)])
    }

    #[inline(always)]
    fn linear(&self) -> Self {
        let w = self.owners.pick_three(&self.fragment.planes.clip_w);
        let weights = if self.linear { self.weights } else { self.weights.without_perspective(w) };
        Self { weights, linear: true, ..*self }
    }

    #[inline(always)]
    fn at_center(&self) -> Self {
        let Fragment { pixel, planes, projection, .. } = self.fragment;
        let centre = (*pixel - projection.tile_origin).floor() + 0.5;
        let weights = planes.weights::<S, false>(centre, self.owners);
        let centred = Self { weights, linear: false, ..*self };
        if self.linear { centred.linear() } else { centred }
    }
}

/// Up to [`Batch::CAPACITY`] [`Fragment`]s, to be given their colours.
pub struct Batch<'a, S: Simd, P: Shader> {
    planes: &'a Planes,
    varyings: &'a [Interpolant],
    fragments: &'a Column,
    weights: &'a [StoredWeights; BATCH / LANES],
    output: &'a mut OutputColumns,
    projection: &'a Projection,
    sole_primitive: Option<u8>,
    is_reproducible: bool,
    len: usize,
    types: PhantomData<(S, &'a P)>,
}

impl<S: Simd, P: Shader> std::fmt::Debug for Batch<'_, S, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<'a, S: Simd, P: Shader> Batch<'a, S, P> {
    /// The greatest [`len`](Self::len).
    pub const CAPACITY: usize = BATCH / LANES;

    #[inline(always)]
    pub(super) fn new(data: &'a mut BatchData) -> Self {
        Self {
            planes: &data.planes,
            varyings: &data.varyings[..<P::Varyings<S>>::COUNT],
            fragments: &data.fragments,
            weights: &data.weights,
            output: &mut data.output,
            projection: &data.projection,
            sole_primitive: data.sole_primitive,
            is_reproducible: data.is_reproducible,
            len: data.fragment_count.div_ceil(LANES).min(Self::CAPACITY),
            types: PhantomData,
        }
    }

    /// How many sixteen-lane fragments there are; at least one.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether a pixel may take from others in the batch, and still be the same in every run.
    #[inline(always)]
    pub(crate) fn is_packed_reproducibly(&self) -> bool {
        self.is_reproducible
    }

    /// The fragment at an index below [`len`](Self::len).
    #[inline(always)]
    pub fn fragment(&self, index: usize) -> Fragment<'a, S, P> {
        let word = I32::load(&self.fragments[index % Self::CAPACITY]);
        let (position, primitive) = PackedFragment::unpack(word);
        Fragment {
            projection: self.projection,
            planes: self.planes,
            varyings: &self.varyings[..<P::Varyings<S>>::COUNT],
            pixel: position + self.projection.tile_origin,
            primitive,
            sole_primitive: self.sole_primitive,
            weights: Weights::load(&self.weights[index % Self::CAPACITY]),
            shader: PhantomData,
        }
    }

    /// Gives the fragment at an index its colour, for the first attachment.
    #[inline(always)]
    pub fn set_color(&mut self, index: usize, color: Vec4<S>) {
        self.outputs(index).set(0, color);
    }

    /// Takes the values of the fragment at an index, for any attachment.
    #[inline(always)]
    pub fn outputs(&mut self, index: usize) -> FragmentOutputs<'_> {
        FragmentOutputs::new(self.output, index)
    }

    #[inline(always)]
    pub(super) fn set_kept(&mut self, index: usize, kept: Mask<S>) {
        I32::splat(-1).if_else(kept, 0).store(&mut self.output.kept[index]);
    }

    #[inline(always)]
    pub(super) fn set_depth(&mut self, index: usize, depth: F32<S>) {
        depth.saturate().to_bits().store(&mut self.output.depths[index]);
    }
}

/// Up to sixteen blocks of 4×4 pixels, to be given their colours by a
/// [`ScreenShader`](super::ScreenShader).
pub struct ScreenBatch<'a, S: Simd> {
    corners: &'a [glam::Vec2],
    centres: Vec2<S>,
    output: &'a mut OutputColumns,
}

impl<S: Simd> std::fmt::Debug for ScreenBatch<'_, S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ScreenBatch").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<'a, S: Simd> ScreenBatch<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        (corners, step): (&'a [glam::Vec2], i32),
        output: &'a mut OutputColumns,
    ) -> Self {
        let lane = I32::<S>::lane_index();
        let centres = vec2((lane & 3).to_f32(), (lane >> 2).to_f32()) * step as f32 + 0.5;
        Self { corners, centres, output }
    }

    /// How many blocks there are; from 1 to 16.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.corners.len().min(BATCH / LANES)
    }

    /// The pixel centres of the block at an index below [`len`](Self::len).
    #[inline(always)]
    pub fn pixel(&self, index: usize) -> Vec2<S> {
        self.centres + self.corners.get(index).copied().unwrap_or_default()
    }

    /// Gives the block at an index its colours.
    #[inline(always)]
    pub fn set_color(&mut self, index: usize, color: Vec4<S>) {
        FragmentOutputs::new(self.output, index).set(0, color);
    }
}
