//! One matrix applied to sixteen vectors.

use std::ops::Mul;

use super::{Simd, Vec2, Vec3, Vec4};

/// A `glam` transform that can move wide points.
pub trait Transform<Point> {
    /// What a point becomes.
    type Output;

    /// Transforms a position, translation included.
    fn apply(&self, point: Point) -> Self::Output;
}

impl<S: Simd> Transform<Vec3<S>> for glam::Mat4 {
    type Output = Vec4<S>;

    #[inline(always)]
    fn apply(&self, point: Vec3<S>) -> Vec4<S> {
        let sum = Vec4::splat(self.x_axis).mul_add(point.x, self.w_axis);
        let sum = Vec4::splat(self.y_axis).mul_add(point.y, sum);
        Vec4::splat(self.z_axis).mul_add(point.z, sum)
    }
}

impl<S: Simd> Transform<Vec3<S>> for glam::Affine3 {
    type Output = Vec3<S>;

    #[inline(always)]
    fn apply(&self, point: Vec3<S>) -> Vec3<S> {
        let sum = Vec3::splat(self.matrix3.x_axis).mul_add(point.x, self.translation);
        let sum = Vec3::splat(self.matrix3.y_axis).mul_add(point.y, sum);
        Vec3::splat(self.matrix3.z_axis).mul_add(point.z, sum)
    }
}

impl<S: Simd> Transform<Vec2<S>> for glam::Affine2 {
    type Output = Vec2<S>;

    #[inline(always)]
    fn apply(&self, point: Vec2<S>) -> Vec2<S> {
        let sum = Vec2::splat(self.matrix2.x_axis).mul_add(point.x, self.translation);
        Vec2::splat(self.matrix2.y_axis).mul_add(point.y, sum)
    }
}

macro_rules! product {
    ($matrix:ident, $vector:ident, $first:ident $first_axis:ident $(, $field:ident $axis:ident)+) => {
        impl<S: Simd> Mul<$vector<S>> for glam::$matrix {
            type Output = $vector<S>;

            #[inline(always)]
            fn mul(self, vector: $vector<S>) -> $vector<S> {
                let sum = $vector::splat(self.$first_axis) * vector.$first;
                $(let sum = $vector::splat(self.$axis).mul_add(vector.$field, sum);)+
                sum
            }
        }
    };
}

product!(Mat2, Vec2, x x_axis, y y_axis);
product!(Mat3, Vec3, x x_axis, y y_axis, z z_axis);
product!(Mat4, Vec4, x x_axis, y y_axis, z z_axis, w w_axis);
