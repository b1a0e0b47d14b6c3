//! A small picture of the solid surfaces that a camera sees, for finding light only where it shows.

use arrayvec::ArrayVec;
use glam::{DMat4, DVec3, UVec2, dvec3};

use super::draw_list::DrawList;
use super::pass::{Selection, WorldPass};
use super::summary::Summary;
use super::view::View;
use super::{OutputKind, Request, Settings};
use crate::Result;
use crate::math::{I32, Simd, Transform, Vec3, vec3};
use crate::pipeline::{Attachment, Pass};
use crate::shading::{ProbeSites, Uniforms};
use crate::target::Format;

#[derive(Default)]
pub(super) struct Prepass {
    pub size: UVec2,
    /// After the division by w, the centres of pixels are at whole x and y, and z is the depth.
    pub stage_to_pixel: DMat4,
    pixel_to_stage: DMat4,
    /// As [`Uniforms::eye`].
    eye: glam::Vec4,
    depths: Vec<f32>,
    /// Those of the geometry, if they were asked for.
    normals: Vec<glam::Vec3>,
}

impl Prepass {
    /// Draws a view with reversed depths, shrunk by a whole factor to at most about `pixels`.
    /// `outputs` is empty, or asks for normals.
    pub fn draw(
        &mut self,
        (request, summary): (&Request, &Summary),
        view: &View,
        (pixels, outputs): (u32, &[OutputKind]),
        list: &mut DrawList,
    ) -> Result<()> {
        let factor = (view.size.as_dvec2().element_product() / f64::from(pixels)).sqrt().ceil();
        let size = view.size.map(|side| side.div_ceil(factor as u32));
        let half = size.as_dvec2() / 2.0;
        self.stage_to_pixel = DMat4::from_translation((half - 0.5).extend(0.0))
            * DMat4::from_scale(dvec3(half.x, -half.y, 1.0))
            * view.stage_to_clip;
        self.pixel_to_stage = self.stage_to_pixel.inverse();
        (self.size, self.eye) = (size, view.eye.as_vec4());

        self.depths.resize(size.element_product() as usize, 0.0);
        self.normals.resize(self.depths.len() * outputs.len(), glam::Vec3::ZERO);
        let mut attachments = ArrayVec::<_, 2>::new();
        if let [normals] = outputs {
            attachments.push(Attachment::new(&mut self.normals, size.x, size.y, normals.format())?);
        }
        attachments.push(Attachment::new(&mut self.depths, size.x, size.y, Format::Depth)?);

        let (view, handedness) = (View { size, ..*view }, if view.mirrored { -1.0 } else { 1.0 });
        let uniforms = Uniforms { outputs, eye: self.eye, handedness, ..Uniforms::DARK };
        let Settings { culling, clay, clip, .. } = *request.settings;
        let settings = Settings { culling, clay, clip, ..Settings::default() };
        let what = WorldPass::new((request.world, summary), &view, &uniforms, &settings);
        let what = WorldPass { selection: Selection::ShadowCasters, ..what };
        list.draw(&what, Pass::new(), &mut attachments)
    }

    /// In stage space, for each pixel that shows something.
    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        (0..).zip(&self.depths).filter(|(_, depth)| **depth > 0.0).map(
            |(index, &depth): (u32, _)| {
                let pixel = UVec2::new(index % self.size.x, index / self.size.x).as_dvec2();
                self.pixel_to_stage.project_point3(pixel.extend(depth.into()))
            },
        )
    }
}

impl ProbeSites for Prepass {
    #[inline(always)]
    fn shapes<S: Simd>(&self, x: I32<S>, y: usize) -> [Vec3<S>; 2] {
        let index = x + y as i32 * self.size.x as i32;
        let depth = index.gather(bytemuck::cast_slice(&self.depths))[0].as_f32_bits();
        let [a, b, c, _] = (index * 3).gather(bytemuck::cast_slice(&self.normals));
        let place = self.pixel_to_stage.as_mat4().apply(vec3(x.to_f32(), y as f32, depth));
        let normal = vec3(a.as_f32_bits(), b.as_f32_bits(), c.as_f32_bits());
        [place.xyz() / place.w, normal.if_else(depth.gt(0.0), 0.0)]
    }

    #[inline(always)]
    fn toward_eye<S: Simd>(&self, position: Vec3<S>) -> Vec3<S> {
        position.mul_add(-self.eye.w, self.eye.truncate()).normalize()
    }
}
