//! Programmable shading: the [`Shader`] trait, and what its methods are given.
//!
//! A shader is a struct whose fields are its uniforms. Its methods work on sixteen vertices or
//! fragments at once, through the types in [`math`](crate::math), and are compiled for every
//! instruction set. Mark each `#[inline(always)]`; see [`simd`](crate::simd) for why.
//!
//! ```
//! use rastile::glam;
//! use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4};
//! use rastile::shader::{Fragment, Shader, Vertex};
//! use rastile::texture::{Sampler, Texture};
//!
//! struct Lambert<'a> {
//!     positions: &'a [glam::Vec3],
//!     normals: &'a [glam::Vec3],
//!     uvs: &'a [glam::Vec2],
//!     model_to_clip: glam::Mat4,
//!     to_light: glam::Vec3,
//!     texture: &'a Texture,
//! }
//!
//! impl Shader for Lambert<'_> {
//!     type Varyings<S: Simd> = (Vec3<S>, Vec2<S>);
//!
//!     #[inline(always)]
//!     fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
//!         let position = self.model_to_clip.apply(vertex.read(self.positions));
//!         (position, (vertex.read(self.normals), vertex.read(self.uvs)))
//!     }
//!
//!     #[inline(always)]
//!     fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
//!         let (normal, _) = fragment.varyings();
//!         let paint = self.texture.sample(&Sampler::TRILINEAR, fragment.coords(|(_, uv)| uv));
//!         (paint.xyz() * normal.normalize().dot(self.to_light).max(0.1)).extend(1.0)
//!     }
//! }
//! ```

mod fragment;
mod hints;
mod interpolation;
mod outputs;
mod program;
mod qualifiers;
mod varyings;
mod vertex;

pub use fragment::{Batch, Fragment, ScreenBatch};
pub(crate) use hints::Hints;
pub(crate) use interpolation::{BATCH, BatchData, Column, PRIMITIVES, PackedFragment, Projection};
pub(crate) use outputs::MAX_ATTACHMENTS;
pub use outputs::{FragmentOutputs, OutputValue};
pub(crate) use program::{ClipCorners, Corners, MAX_WIDTH, Program, ScreenProgram, Stage};
pub use qualifiers::{Center, Flat, Linear};
#[doc(hidden)]
pub use varyings::Interpolator;
pub use varyings::{Field, Varyings};
pub use vertex::{Attribute, Vertex};

use crate::math::{F32, Mask, Simd, Vec2, Vec4};

/// What a draw does with vertices and fragments.
///
/// The pipeline calls the methods on any thread, in any order and more than once for the same
/// input, so they must be pure. Lanes that a batch does not need repeat a real vertex or fragment.
pub trait Shader: Sync + Sized {
    /// What is interpolated from vertices to fragments: wide numbers and vectors, tuples or arrays
    /// of them, or a struct declared with [`varyings!`](crate::varyings). [`Flat`], [`Linear`] and
    /// [`Center`] change how.
    type Varyings<S: Simd>: Varyings<S>;

    /// The position in clip space, and the varyings. What is visible has x and y in `-w..=w`, with
    /// y up, and z in `0..=w`.
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>);

    /// The position that [`vertex`](Self::vertex) gives, which is all that culling and depth tests
    /// need. Override it, with the very same arithmetic, if the varyings read many arrays.
    #[inline(always)]
    fn position<S: Simd>(&self, vertex: Vertex<S>) -> Vec4<S> {
        self.vertex(vertex).0
    }

    /// The side in pixels of each of a draw's [points](crate::pipeline::Topology::Points), in place
    /// of the draw's. It is clamped to [`Draw::MAX_WIDTH`](crate::pipeline::Draw::MAX_WIDTH).
    #[inline(always)]
    fn point_size<S: Simd>(&self, _vertex: Vertex<S>) -> Option<F32<S>> {
        None
    }

    /// The linear colour, for the first attachment. It runs after all depth tests, and only for
    /// fragments that show.
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S>;

    /// The values for further attachments, which [`Draw::targets`](crate::pipeline::Draw::targets)
    /// lets through. It may also replace the first, as with an integer.
    #[inline(always)]
    fn outputs<S: Simd>(&self, _fragment: &Fragment<S, Self>, _outputs: &mut FragmentOutputs) {}

    /// Whether to call [`keep`](Self::keep).
    fn discards(&self) -> bool {
        false
    }

    /// Which fragments exist; the others write neither colour nor depth. It is called only if
    /// [`discards`](Self::discards) returns true.
    #[inline(always)]
    fn keep<S: Simd>(&self, _fragment: &Fragment<S, Self>) -> Mask<S> {
        Mask::splat(true)
    }

    /// Whether to call [`depth`](Self::depth). Such a draw gives up the early depth test: `keep`
    /// and `depth` run for all that it covers. Its colours are still computed only where they show.
    fn writes_depth(&self) -> bool {
        false
    }

    /// The depth to test and to store, as `gl_FragDepth`. It is clamped to `0..=1`, serves all
    /// samples of the pixel, and gets no depth bias. It is called only if
    /// [`writes_depth`](Self::writes_depth) returns true.
    #[inline(always)]
    fn depth<S: Simd>(&self, _fragment: &Fragment<S, Self>) -> F32<S> {
        F32::splat(0.0)
    }

    /// Shades a batch with [`fragment`](Self::fragment) and [`outputs`](Self::outputs). A long
    /// shader runs faster if it overrides this with several short loops over the batch.
    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut Batch<S, Self>) {
        for index in 0..batch.len() {
            let fragment = batch.fragment(index);
            batch.set_color(index, self.fragment(&fragment));
            self.outputs(&fragment, &mut batch.outputs(index));
        }
    }

    #[doc(hidden)]
    #[inline(always)]
    fn pipeline_hints(&self) -> Hints<'_> {
        Hints::NONE
    }
}

/// A colour for every pixel, with no geometry: a sky, or a post effect that reads an earlier
/// [`Target`](crate::Target). See [`Pass::backdrop`](crate::pipeline::Pass::backdrop).
pub trait ScreenShader: Sync {
    /// The linear colour at pixel centres, which run from (0.5, 0.5) at the top left.
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S>;

    /// Colours a batch with [`color`](Self::color). Override it as you would [`Shader::batch`].
    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut ScreenBatch<S>) {
        for index in 0..batch.len() {
            batch.set_color(index, self.color(batch.pixel(index)));
        }
    }
}
