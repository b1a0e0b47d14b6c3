//! Sixteen-lane numbers that give the same bits on every instruction set.
//!
//! Code is written once, generic over [`Simd`], and a [`Level`] picks the instruction set at run
//! time. Mark every such generic function `#[inline(always)]`: only code that is inlined into the
//! dispatch may use the level's instructions directly. Without the attribute the result is the
//! same, but many times slower.
//!
//! ```
//! use rastile::simd::{F32, Kernel, LANES, Level, Simd};
//!
//! struct Halve<'a>(&'a mut [f32; LANES]);
//!
//! impl Kernel for Halve<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<S: Simd>(self) {
//!         (F32::<S>::load(self.0) * 0.5).store(self.0);
//!     }
//! }
//!
//! let mut values = [3.0; LANES];
//! Level::best().run(Halve(&mut values));
//! assert_eq!(values, [1.5; LANES]);
//! ```

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
mod buffer;
mod float;
mod int;
mod level;
mod mask;
mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod sse2;
mod stack;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use buffer::Buffer;
pub use float::F32;
pub use int::I32;
pub(crate) use level::{Choice, dispatch, enter, outlined};
pub use level::{Kernel, Level};
pub use mask::Mask;
pub(crate) use memory::{Lanes, SPREAD_LEN, SpreadTable, prefetch};
pub(crate) use portable::Portable;
pub(crate) use stack::Stack;
pub(crate) use stream::Stream;

/// How many values every wide type holds, whatever the instruction set.
pub const LANES: usize = 16;

/// An instruction set. Only a [`Level`] can supply one, so the CPU is known to have it.
///
/// The trait is sealed, and the items of its supertrait are not part of the API.
pub trait Simd: backend::Backend {}

/// A value that can stand for the wide type `T`, by being repeated in every lane if need be.
pub trait Widen<T>: Copy {
    /// The value as a `T`.
    fn widen(self) -> T;
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        (bits != 0).then(|| {
            bits &= bits - 1;
            lowest % LANES
        })
    })
}

/// The bits of the first `count` lanes, or of all.
#[inline(always)]
pub(crate) fn first_bits(count: usize) -> u16 {
    ((1u32 << count.min(LANES)) - 1) as u16
}

/// Implements operators, and their assigning forms, from backend operations.
macro_rules! operators {
    ($wide:ident, $scalar:ty: $($op:ident $method:ident $assign:ident $assign_method:ident = $function:ident;)*) => {$(
        impl<S: Simd, T: Widen<$wide<S>>> std::ops::$op<T> for $wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(S::$function(self.0, other.widen().0))
            }
        }

        impl<S: Simd> std::ops::$op<$wide<S>> for $scalar {
            type Output = $wide<S>;
            #[inline(always)]
            fn $method(self, other: $wide<S>) -> $wide<S> {
                $wide(S::$function($wide::<S>::splat(self).0, other.0))
            }
        }

        impl<S: Simd, T: Widen<$wide<S>>> std::ops::$assign<T> for $wide<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                self.0 = S::$function(self.0, other.widen().0);
            }
        }
    )*

        impl<S: Simd> Widen<$wide<S>> for $wide<S> {
            #[inline(always)]
            fn widen(self) -> Self {
                self
            }
        }

        impl<S: Simd> Widen<$wide<S>> for $scalar {
            #[inline(always)]
            fn widen(self) -> $wide<S> {
                $wide::splat(self)
            }
        }
    };
}
use operators;
