//! The sky as a backdrop.

use super::{Frame, SkyLight};
use crate::math::{Simd, Vec2, Vec3, Vec4};
use crate::shader::ScreenShader;

pub struct SkyShader<'a> {
    environment: &'a crate::environment::Environment,
    /// From a pixel, extended by 1, to a direction of the environment.
    rays: glam::Mat3,
    blur: f32,
    frame: &'a Frame<'a>,
}

impl<'a> SkyShader<'a> {
    /// `rays` takes a pixel, extended by 1, to a direction of the world. `blur` is a roughness.
    pub fn new(sky: &SkyLight<'a>, rays: glam::Mat3, blur: f32, frame: &'a Frame<'a>) -> Self {
        let glam::Vec2 { x: cos, y: sin } = sky.rotation;
        let turn = glam::Mat3::from_cols_array(&[cos, 0.0, sin, 0.0, 1.0, 0.0, -sin, 0.0, cos]);
        Self { environment: sky.environment, rays: turn * rays, blur, frame }
    }
}

impl ScreenShader for SkyShader<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        let ray = Vec3::splat(self.rays.y_axis).mul_add(pixel.y, self.rays.z_axis);
        let ray = Vec3::splat(self.rays.x_axis).mul_add(pixel.x, ray);
        let light = if self.blur > 0.0 {
            self.environment.radiance(ray, self.blur)
        } else {
            self.environment.sky(ray)
        };
        self.frame.develop(light).extend(1.0)
    }
}
