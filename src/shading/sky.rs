//! The sky as a backdrop.

use super::{SkyLight, Uniforms, stage};
use crate::environment::{Environment, fold};
use crate::math::{Simd, Vec2, Vec3, Vec4};
use crate::shader::{ScreenBatch, ScreenShader};

pub struct SkyShader<'a> {
    environment: &'a Environment,
    /// From a pixel, extended by 1, to a direction of the environment.
    rays: glam::Mat3,
    blur: f32,
    frame: &'a Uniforms<'a>,
}

impl<'a> SkyShader<'a> {
    /// `rays` takes a pixel, extended by 1, to a direction of the world. `blur` is a roughness.
    pub fn new(sky: &SkyLight<'a>, rays: glam::Mat3, blur: f32, frame: &'a Uniforms<'a>) -> Self {
        let glam::Vec2 { x: cos, y: sin } = sky.rotation;
        let turn = glam::Mat3::from_cols_array(&[cos, 0.0, sin, 0.0, 1.0, 0.0, -sin, 0.0, cos]);
        Self { environment: sky.environment, rays: turn * rays, blur, frame }
    }
}

impl SkyShader<'_> {
    /// Whether a texel of the sky spans two pixels or more.
    pub fn is_magnified(&self) -> bool {
        // A pixel spans the widest angle where the rays are shortest, and none is shorter than
        // the distance from the eye to their plane.
        let glam::Mat3 { x_axis: across, y_axis: down, z_axis: first } = self.rays;
        let distance = first.dot(across.cross(down).normalize()).abs();
        let pixel_angle = across.length().max(down.length()) / distance;
        2.0 * pixel_angle <= self.environment.sharp.texel_angle()
    }

    #[inline(always)]
    fn ray<S: Simd>(&self, pixel: Vec2<S>) -> Vec3<S> {
        let start_of_row = Vec3::splat(self.rays.y_axis).mul_add(pixel.y, self.rays.z_axis);
        Vec3::splat(self.rays.x_axis).mul_add(pixel.x, start_of_row)
    }
}

impl ScreenShader for SkyShader<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        self.frame.develop(self.environment.radiance(self.ray(pixel), self.blur)).extend(1.0)
    }

    #[inline(always)]
    fn batch<S: Simd>(&self, batch: &mut ScreenBatch<S>) {
        let (sharp, len) = (&self.environment.sharp, batch.len());
        if self.blur > 0.0 {
            for index in 0..len {
                batch.set_color(index, self.color(batch.pixel(index)));
            }
            return;
        }
        stage!(cells = for index in 0..len => sharp.locate(fold(self.ray(batch.pixel(index)))));
        stage!(lights = for index in 0..len => sharp.read(&cells[index]));
        for (index, &light) in lights.iter().enumerate() {
            batch.set_color(index, self.frame.develop(light).extend(1.0));
        }
    }
}
