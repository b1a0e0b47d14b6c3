//! Vectors whose components are sixteen lanes wide.

use crate::simd::{F32, Mask, Simd, Widen};

macro_rules! componentwise {
    ($name:ident { $($field:ident)+ } $op:ident $method:ident $assign:ident $assign_method:ident) => {
        impl<S: Simd, T: Widen<$name<S>>> std::ops::$op<T> for $name<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other = other.widen();
                Self { $($field: std::ops::$op::$method(self.$field, other.$field)),+ }
            }
        }

        impl<S: Simd> std::ops::$op<$name<S>> for f32 {
            type Output = $name<S>;
            #[inline(always)]
            fn $method(self, other: $name<S>) -> $name<S> {
                std::ops::$op::$method($name::splat(self), other)
            }
        }

        impl<S: Simd, T: Widen<$name<S>>> std::ops::$assign<T> for $name<S> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) {
                *self = std::ops::$op::$method(*self, other);
            }
        }
    };
}

macro_rules! widen {
    ($from:ty => $name:ident, |$value:ident| $wide:expr) => {
        impl<S: Simd> Widen<$name<S>> for $from {
            #[inline(always)]
            fn widen(self) -> $name<S> {
                let $value = self;
                $wide
            }
        }
    };
}

macro_rules! vector {
    ($name:ident, $make:ident, $first:ident $($rest:ident)+) => {
        vector!(@all $name, $make, $first $($rest)+);

        impl<S: Simd> $name<S> {
            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: impl Widen<Self>) -> F32<S> {
                let other = other.widen();
                let sum = self.$first * other.$first;
                $(let sum = self.$rest.mul_add(other.$rest, sum);)+
                sum
            }

            /// The largest component.
            #[inline(always)]
            pub fn max_element(self) -> F32<S> {
                self.$first$(.max(self.$rest))+
            }

            /// The smallest component.
            #[inline(always)]
            pub fn min_element(self) -> F32<S> {
                self.$first$(.min(self.$rest))+
            }
        }
    };
    (@all $name:ident, $make:ident, $($field:ident)+) => {
        #[doc = concat!("Sixteen `glam::", stringify!($name), "`s, stored component by component.")]
        #[derive(Clone, Copy)]
        pub struct $name<S: Simd> {
            $(#[doc = concat!("The ", stringify!($field), " of every lane.")] pub $field: F32<S>,)+
        }

        #[doc = concat!("Makes a [`", stringify!($name), "`] from wide or plain numbers.")]
        #[inline(always)]
        pub fn $make<S: Simd>($($field: impl Widen<F32<S>>),+) -> $name<S> {
            $name { $($field: $field.widen()),+ }
        }

        widen!($name<S> => $name, |vector| vector);
        widen!(glam::$name => $name, |vector| $make($(vector.$field),+));
        widen!(F32<S> => $name, |number| $name { $($field: number),+ });
        widen!(f32 => $name, |number| $name { $($field: F32::splat(number)),+ });
        componentwise!($name { $($field)+ } Add add AddAssign add_assign);
        componentwise!($name { $($field)+ } Sub sub SubAssign sub_assign);
        componentwise!($name { $($field)+ } Mul mul MulAssign mul_assign);
        componentwise!($name { $($field)+ } Div div DivAssign div_assign);

        impl<S: Simd> std::ops::Neg for $name<S> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),+ }
            }
        }

        impl<S: Simd> std::fmt::Debug for $name<S> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name))$(.field(&self.$field))+.finish()
            }
        }

        impl<S: Simd> $name<S> {
            /// Repeats a `glam` vector in every lane, or a number in every component.
            #[inline(always)]
            pub fn splat(value: impl Widen<Self>) -> Self {
                value.widen()
            }

            /// The value of the first lane.
            #[inline(always)]
            pub fn first(self) -> glam::$name {
                glam::$name::new($(self.$field.first()),+)
            }

            /// `self * factor + addend`, each component rounded once.
            #[inline(always)]
            pub fn mul_add(self, factor: impl Widen<Self>, addend: impl Widen<Self>) -> Self {
                let (factor, addend) = (factor.widen(), addend.widen());
                Self { $($field: self.$field.mul_add(factor.$field, addend.$field)),+ }
            }

            /// This value at `amount` 0, and `other` at 1.
            #[inline(always)]
            pub fn mix(self, other: impl Widen<Self>, amount: impl Widen<Self>) -> Self {
                (other.widen() - self).mul_add(amount, self)
            }

            /// The smaller of each pair of components.
            #[inline(always)]
            pub fn min(self, other: impl Widen<Self>) -> Self {
                let other = other.widen();
                Self { $($field: self.$field.min(other.$field)),+ }
            }

            /// The larger of each pair of components.
            #[inline(always)]
            pub fn max(self, other: impl Widen<Self>) -> Self {
                let other = other.widen();
                Self { $($field: self.$field.max(other.$field)),+ }
            }

            /// Each component clamped to `0..=1`; NaN becomes 0.
            #[inline(always)]
            pub fn saturate(self) -> Self {
                self.max(0.0).min(1.0)
            }

            /// The absolute value of each component.
            #[inline(always)]
            pub fn abs(self) -> Self {
                Self { $($field: self.$field.abs()),+ }
            }

            /// Each component rounded down.
            #[inline(always)]
            pub fn floor(self) -> Self {
                Self { $($field: self.$field.floor()),+ }
            }

            /// The square root of each component.
            #[inline(always)]
            pub fn sqrt(self) -> Self {
                Self { $($field: self.$field.sqrt()),+ }
            }

            /// Two to the power of each component.
            #[inline(always)]
            pub fn exp2(self) -> Self {
                Self { $($field: self.$field.exp2()),+ }
            }

            /// The length.
            #[inline(always)]
            pub fn length(self) -> F32<S> {
                self.dot(self).sqrt()
            }

            /// The same direction at length 1. A zero vector stays zero.
            #[inline(always)]
            pub fn normalize(self) -> Self {
                self * self.dot(self).inverse_sqrt()
            }

            /// This value where `mask` is set, and `other` elsewhere.
            #[inline(always)]
            pub fn if_else(self, mask: Mask<S>, other: impl Widen<Self>) -> Self {
                let other = other.widen();
                Self { $($field: self.$field.if_else(mask, other.$field)),+ }
            }
        }
    };
}

vector!(Vec2, vec2, x y);
vector!(Vec3, vec3, x y z);
vector!(Vec4, vec4, x y z w);

impl<S: Simd> Vec2<S> {
    /// Appends a third component.
    #[inline(always)]
    pub fn extend(self, z: impl Widen<F32<S>>) -> Vec3<S> {
        vec3(self.x, self.y, z)
    }
}

impl<S: Simd> Vec3<S> {
    #[inline(always)]
    pub(crate) fn from_lanes(lanes: [glam::Vec3; crate::simd::LANES]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| lanes.map(|lane| lane[axis]));
        Self { x: F32::load(&x), y: F32::load(&y), z: F32::load(&z) }
    }

    #[inline(always)]
    pub(crate) fn to_lanes(self) -> [glam::Vec3; crate::simd::LANES] {
        let [x, y, z] = [self.x.to_array(), self.y.to_array(), self.z.to_array()];
        std::array::from_fn(|lane| glam::vec3(x[lane], y[lane], z[lane]))
    }

    /// Appends a fourth component.
    #[inline(always)]
    pub fn extend(self, w: impl Widen<F32<S>>) -> Vec4<S> {
        vec4(self.x, self.y, self.z, w)
    }

    /// The first two components.
    #[inline(always)]
    pub fn xy(self) -> Vec2<S> {
        vec2(self.x, self.y)
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: impl Widen<Self>) -> Self {
        let other = other.widen();
        vec3(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    /// The direction of this ray after it bounces off a surface with the unit `normal`.
    #[inline(always)]
    pub fn reflect(self, normal: Self) -> Self {
        normal.mul_add(self.dot(normal) * -2.0, self)
    }

    /// The direction of this unit ray after it enters a surface with the unit `normal`, where `eta`
    /// is the outer index of refraction over the inner. Zero on total internal reflection.
    #[inline(always)]
    pub fn refract(self, normal: Self, eta: impl Widen<F32<S>>) -> Self {
        let (eta, cosine) = (eta.widen(), self.dot(normal));
        let inner_cosine_squared = (eta * eta).mul_add(cosine.mul_add(cosine, -1.0), 1.0);
        let bend = eta.mul_add(cosine, inner_cosine_squared.sqrt());
        self.mul_add(eta, -(normal * bend)).if_else(inner_cosine_squared.ge(0.0), 0.0)
    }
}

impl<S: Simd> Vec4<S> {
    /// The components in order.
    #[inline(always)]
    pub fn to_array(self) -> [F32<S>; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// The first two components.
    #[inline(always)]
    pub fn xy(self) -> Vec2<S> {
        vec2(self.x, self.y)
    }

    /// The first three components.
    #[inline(always)]
    pub fn xyz(self) -> Vec3<S> {
        vec3(self.x, self.y, self.z)
    }
}
