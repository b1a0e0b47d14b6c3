//! Values that are interpolated across a primitive.

use std::marker::PhantomData;

use crate::math::{F32, Simd, Vec2, Vec3, Vec4};

/// A value made of wide floats. Implement it only through [`varyings!`](crate::varyings): its items
/// are not part of the API.
pub trait Varyings<S: Simd>: Copy {
    /// How many floats it has.
    #[doc(hidden)]
    const COUNT: usize;

    /// Builds the value from its floats, which are numbered from `first`.
    #[doc(hidden)]
    fn assemble(first: usize, from: &impl Interpolator<S>) -> Self;

    /// Hands each float to `store`, with its number and whether it is flat.
    #[doc(hidden)]
    fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>));
}

/// Gives the floats of some varyings, or their derivatives, by number.
#[doc(hidden)]
pub trait Interpolator<S: Simd>: Sized {
    fn float(&self, index: usize) -> F32<S>;
    /// One that is not interpolated, with its very bits.
    fn flat(&self, index: usize) -> F32<S>;
    fn linear(&self) -> Self;
    fn at_center(&self) -> Self;
}

/// Fills an array before its elements are known.
struct Zeros;

impl<S: Simd> Interpolator<S> for Zeros {
    #[inline(always)]
    fn float(&self, _: usize) -> F32<S> {
        F32::splat(0.0)
    }

    #[inline(always)]
    fn flat(&self, _: usize) -> F32<S> {
        F32::splat(0.0)
    }

    #[inline(always)]
    fn linear(&self) -> Self {
        Self
    }

    #[inline(always)]
    fn at_center(&self) -> Self {
        Self
    }
}

/// Names a field of type `V` in the varyings `All`, for [`Fragment::field`](super::Fragment::field).
#[derive(Clone, Copy)]
pub struct Field<All, V> {
    pub(super) first: usize,
    types: PhantomData<(All, V)>,
}

impl<All, V> std::fmt::Debug for Field<All, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Field").field("first", &self.first).finish_non_exhaustive()
    }
}

impl<All, V> Field<All, V> {
    /// The field that starts at this float.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn new(first: usize) -> Self {
        Self { first, types: PhantomData }
    }

    /// The field of the same type that starts this many floats later.
    #[inline(always)]
    pub(crate) const fn shifted(self, floats: usize) -> Self {
        Self::new(self.first + floats)
    }
}

/// Declares a struct of varyings. Its fields are wide types over the one type parameter, and each
/// gets a constant [`Field`](crate::shader::Field) of its own name, such as `Surface::uv`.
///
/// ```
/// use rastile::math::{Vec2, Vec3};
///
/// rastile::varyings! {
///     struct Surface<S> {
///         normal: Vec3<S>,
///         uv: Vec2<S>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! varyings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident<$simd:ident> {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name<$simd: $crate::simd::Simd> {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        #[allow(non_upper_case_globals, dead_code)]
        impl<$simd: $crate::simd::Simd> $name<$simd> {$(
            #[doc = concat!("Names `", stringify!($field), "` to a fragment.")]
            $field_visibility const $field: $crate::shader::Field<Self, $type> = $crate::shader::Field::new(
                ::std::mem::offset_of!(Self, $field) / size_of::<$crate::simd::F32<$simd>>(),
            );
        )*}

        $crate::varyings!(@implement $name<$simd> { $($field: $type),* });
    };
    (@implement $name:ident<$simd:ident> { $($field:ident: $field_type:ty),* }) => {
        #[allow(unused)]
        impl<$simd: $crate::simd::Simd> $crate::shader::Varyings<$simd> for $name<$simd> {
            const COUNT: usize = 0 $(+ <$field_type as $crate::shader::Varyings<$simd>>::COUNT)*;

            #[inline(always)]
            fn assemble(mut next: usize, from: &impl $crate::shader::Interpolator<$simd>) -> Self {
                Self { $($field: {
                    let first = next;
                    next += <$field_type as $crate::shader::Varyings<$simd>>::COUNT;
                    $crate::shader::Varyings::assemble(first, from)
                }),* }
            }

            #[inline(always)]
            fn take_apart(self, mut next: usize, store: &mut impl FnMut(usize, bool, $crate::simd::F32<$simd>)) {
                $(
                    $crate::shader::Varyings::take_apart(self.$field, next, store);
                    next += <$field_type as $crate::shader::Varyings<$simd>>::COUNT;
                )*
            }
        }
    };
}

impl<S: Simd> Varyings<S> for F32<S> {
    const COUNT: usize = 1;

    #[inline(always)]
    fn assemble(first: usize, from: &impl Interpolator<S>) -> Self {
        from.float(first)
    }

    #[inline(always)]
    fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
        store(first, false, self);
    }
}

varyings!(@implement Vec2<S> { x: F32<S>, y: F32<S> });
varyings!(@implement Vec3<S> { x: F32<S>, y: F32<S>, z: F32<S> });
varyings!(@implement Vec4<S> { x: F32<S>, y: F32<S>, z: F32<S>, w: F32<S> });

macro_rules! tuples {
    ($(($($part:ident $field:tt),*))*) => {$(
        #[allow(unused, clippy::unused_unit)]
        impl<S: Simd, $($part: Varyings<S>),*> Varyings<S> for ($($part,)*) {
            const COUNT: usize = 0 $(+ $part::COUNT)*;

            #[inline(always)]
            fn assemble(mut next: usize, from: &impl Interpolator<S>) -> Self {
                ($({
                    next += $part::COUNT;
                    $part::assemble(next - $part::COUNT, from)
                },)*)
            }

            #[inline(always)]
            fn take_apart(self, mut next: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
                $(
                    self.$field.take_apart(next, store);
                    next += $part::COUNT;
                )*
            }
        }
    )*};
}

tuples!(() (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

impl<S: Simd, V: Varyings<S>, const N: usize> Varyings<S> for [V; N] {
    const COUNT: usize = N * V::COUNT;

    #[inline(always)]
    fn assemble(first: usize, from: &impl Interpolator<S>) -> Self {
        let mut parts = [V::assemble(0, &Zeros); N];
        for (index, part) in parts.iter_mut().enumerate() {
            *part = V::assemble(first + index * V::COUNT, from);
        }
        parts
    }

    #[inline(always)]
    fn take_apart(self, first: usize, store: &mut impl FnMut(usize, bool, F32<S>)) {
        for (index, part) in self.iter().enumerate() {
            part.take_apart(first + index * V::COUNT, store);
        }
    }
}
