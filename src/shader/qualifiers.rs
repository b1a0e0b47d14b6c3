//! Varyings that are not interpolated in the usual way: with perspective, at the centroid.

use super::Varyings;
use super::varyings::Interpolator;
use crate::math::{F32, I32, Simd, Vec2, Vec3, Vec4};

/// A wide float, vector or `I32` that keeps the value of the primitive's first vertex. In a fan, that is
/// the first after the hub. Its derivatives are 0.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Flat<V>(pub V);

/// Varyings that are linear on the screen, with no perspective: GLSL's `noperspective`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Linear<V>(pub V);

/// Varyings that are evaluated at the pixel's centre, even if the primitive covers only samples
/// beside it. Unlike the usual ones, taken at the centroid, they can leave the corners' range.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Center<V>(pub V);

macro_rules! reweighted {
    ($($name:ident: $weights:ident),*) => {$(
        impl<S: Simd, V: Varyings<S>> Varyings<S> for $name<V> {
            const COUNT: usize = V::COUNT;

            #[inline(always)]
            fn assemble(first: usize, from: &impl Interpolator<S>) -> Self {
                Self(V::assemble(first, &from.$weights()))
            }

            #[inline(always)]
            fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
                self.0.take_apart(first, store);
            }
        }
    )*};
}
reweighted!(Linear: linear, Center: at_center);

impl<S: Simd> Varyings<S> for Flat<F32<S>> {
    const COUNT: usize = 1;

    #[inline(always)]
    fn assemble(first: usize, from: &impl Interpolator<S>) -> Self {
        Self(from.flat(first))
    }

    #[inline(always)]
    fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
        store(first, true, self.0);
    }
}

/// Implements flat values that are made of flat floats.
macro_rules! flat {
    ($($wide:ident: $count:literal, |$floats:pat_param| $join:expr, |$value:ident| $split:expr;)*) => {$(
        impl<S: Simd> Varyings<S> for Flat<$wide<S>> {
            const COUNT: usize = $count;

            #[inline(always)]
            fn assemble(first: usize, from: &impl Interpolator<S>) -> Self {
                let $floats = <[Flat<F32<S>>; $count]>::assemble(first, from);
                Self($join)
            }

            #[inline(always)]
            fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
                let $value = self.0;
                for (index, float) in $split.into_iter().enumerate() {
                    store(first + index, true, float);
                }
            }
        }
    )*};
}

flat! {
    I32: 1, |[Flat(bits)]| bits.to_bits(), |value| [value.as_f32_bits()];
    Vec2: 2, |[Flat(x), Flat(y)]| Vec2 { x, y }, |value| [value.x, value.y];
    Vec3: 3, |[Flat(x), Flat(y), Flat(z)]| Vec3 { x, y, z }, |value| [value.x, value.y, value.z];
    Vec4: 4, |[Flat(x), Flat(y), Flat(z), Flat(w)]| Vec4 { x, y, z, w }, |value| value.to_array();
}
