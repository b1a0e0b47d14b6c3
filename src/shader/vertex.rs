//! What a vertex shader is given, and how it reads its arrays.

use crate::math::{F32, I32, Simd, Vec2, Vec3, Vec4, vec2, vec3, vec4};

/// Sixteen vertices to be shaded.
#[derive(Clone, Copy, Debug)]
pub struct Vertex<S: Simd> {
    pub(super) index: I32<S>,
    pub(super) instance: I32<S>,
}

impl<S: Simd> Vertex<S> {
    /// Each lane's vertex number.
    #[inline(always)]
    pub fn index(&self) -> I32<S> {
        self.index
    }

    /// Each lane's instance number.
    #[inline(always)]
    pub fn instance(&self) -> I32<S> {
        self.instance
    }

    /// Each vertex's element of an array.
    #[inline(always)]
    pub fn read<A: Attribute>(&self, values: &[A]) -> A::Wide<S> {
        A::gather(values, self.index)
    }

    /// Each instance's element of an array.
    #[inline(always)]
    pub fn read_instance<A: Attribute>(&self, values: &[A]) -> A::Wide<S> {
        A::gather(values, self.instance)
    }
}

/// An element type that can be read sixteen at a time.
pub trait Attribute: Sized {
    /// Sixteen of them.
    type Wide<S: Simd>;

    /// `values[index]` in each lane. An index just past the end gives zero, and none can panic.
    fn gather<S: Simd>(values: &[Self], index: I32<S>) -> Self::Wide<S>;
}

macro_rules! attributes {
    ($($($element:ty),+ => $wide:ident, |$words:pat_param| $value:expr;)*) => {$($(
        impl Attribute for $element {
            type Wide<S: Simd> = $wide<S>;

            #[inline(always)]
            fn gather<S: Simd>(values: &[Self], index: I32<S>) -> $wide<S> {
                let offset = index * (size_of::<Self>() / 4) as i32;
                let $words = offset.gather(bytemuck::cast_slice(values));
                $value
            }
        }
    )+)*};
}

attributes! {
    i32, u32 => I32, |[x, ..]| x;
    f32 => F32, |[x, ..]| x.as_f32_bits();
    glam::Vec2, [f32; 2] => Vec2, |[x, y, ..]| vec2(x.as_f32_bits(), y.as_f32_bits());
    glam::Vec3, [f32; 3] => Vec3, |[x, y, z, _]| vec3(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits());
    glam::Vec4, [f32; 4] => Vec4, |[x, y, z, w]| {
        vec4(x.as_f32_bits(), y.as_f32_bits(), z.as_f32_bits(), w.as_f32_bits())
    };
}
