//! Where the maps of shadows and occlusion lie, and drawing their depths.
//!
//! A map is a window on the plane that a light projects the world on. Its texels are a power of two
//! wide and lie on a grid that is fixed in that plane. When other objects or the camera move, a
//! window gains and loses texels, but a still object keeps the ones that it has.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2, Vec4Swizzles, dvec3};

use super::draw_list::DrawList;
use super::pass::{Selection, WorldPass};
use super::summary::Summary;
use super::view::{Stage, View};
use super::{Request, Settings};
use crate::Result;
use crate::pipeline::{Attachment, Pass};
use crate::scene::Bounds;
use crate::shading::Uniforms;
use crate::target::Format;

/// How much of the range of depths a radius of the objects takes, under a distant light.
const DEPTH_PER_RADIUS: f64 = 0.49;
/// A lamp sees nothing that is nearer to it than this many radii.
const NEAR: f64 = 1.0 / 4096.0;

/// A light's projection.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LightView {
    /// The sphere around the objects.
    pub sphere: Stage,
    /// From there to x and y on the plane and a reversed depth, before the division by w.
    to_plane: DMat4,
    pub is_distant: bool,
}

/// A rectangle on a light's plane.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: DVec2,
    pub max: DVec2,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub view: LightView,
    /// The side of a texel on the plane.
    pub texel: f64,
    /// Its least corner, in texels.
    pub origin: DVec2,
    pub size: UVec2,
}

impl Extent {
    pub const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    pub fn at(place: DVec2) -> Self {
        Self { min: place, max: place }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Negative if it is empty.
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }
}

impl LightView {
    /// The plane is in the world's units.
    pub fn distant(toward: DVec3, sphere: Stage) -> Self {
        let (right, up) = toward.any_orthonormal_pair();
        let across = |axis: DVec3| (axis * sphere.radius).extend(axis.dot(sphere.centre));
        let depth = (toward * DEPTH_PER_RADIUS).extend(0.5);
        let to_plane = DMat4::from_cols(across(right), across(up), depth, DVec4::W).transpose();
        Self { sphere, to_plane, is_distant: true }
    }

    /// The view along `forward` from a place in the world. The plane is at a distance of 1.
    pub fn from_lamp(lamp: DVec3, forward: DVec3, sphere: Stage) -> Self {
        let (right, up) = forward.any_orthonormal_pair();
        let [x, y, w] = [right, up, forward].map(|it| it.extend(-it.dot(sphere.place(lamp))));
        let to_plane = DMat4::from_cols(x, y, DVec4::W * NEAR, w).transpose();
        Self { sphere, to_plane, is_distant: false }
    }

    /// Where a point of the world is on the plane, and how long a unit of the plane is in the
    /// world at that point. The length is not positive behind a lamp.
    pub fn project(&self, point: DVec3) -> (DVec2, f64) {
        let projected = self.to_plane * self.sphere.place(point).extend(1.0);
        let unit = if self.is_distant { 1.0 } else { projected.w * self.sphere.radius };
        (projected.xy() / projected.w, unit)
    }

    /// Around the picture of a box. It has no end if some of the box is behind a lamp.
    pub fn extent(&self, bounds: &Bounds) -> Extent {
        let corners = bounds.corners().map(|corner| self.project(corner));
        match corners.iter().filter(|(_, unit)| *unit > 0.0).count() {
            0 => Extent::EMPTY,
            8 => {
                corners.iter().fold(Extent::EMPTY, |all, &(place, _)| all.union(Extent::at(place)))
            }
            _ => Extent { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY },
        }
    }

    /// A step of a unit of the plane toward the light adds this to the depth, and this times the depth.
    pub fn depth_step(&self) -> [f64; 2] {
        if self.is_distant { [DEPTH_PER_RADIUS / self.sphere.radius, 0.0] } else { [0.0, 1.0] }
    }

    /// The radius of a penumbra on the plane for each unit of depth. `size` is the tangent of a
    /// distant light's angular radius, or a lamp's radius.
    pub fn softness(&self, size: f64) -> f64 {
        let radius = self.sphere.radius;
        if self.is_distant { size * radius / DEPTH_PER_RADIUS } else { size / (NEAR * radius) }
    }

    /// The window that holds an extent and `margin` texels more, with its corners on multiples of
    /// `step` texels.
    pub fn window(self, extent: Extent, texel: f64, (margin, step): (f64, f64)) -> Window {
        let origin = ((extent.min / texel - margin) / step).floor() * step;
        let end = ((extent.max / texel + margin) / step).ceil() * step;
        // Far from the origin, the ends may have been rounded to anything.
        let steps =
            ((end - origin) / step).as_uvec2().clamp(UVec2::ONE, UVec2::splat(4096 / step as u32));
        Window { view: self, texel, origin, size: steps * step as u32 }
    }
}

impl Window {
    /// From a stage to texels, whose corners are at whole x and y after the division by w.
    pub fn texels_from(&self, stage: &Stage) -> DMat4 {
        let to_texel = DMat4::from_translation(-self.origin.extend(0.0))
            * DMat4::from_scale(dvec3(1.0 / self.texel, 1.0 / self.texel, 1.0));
        to_texel * self.view.to_plane * self.view.sphere.hold(&stage.to_world())
    }

    /// Replaces `depths` with those of the objects that `selection` takes. `slope_bias` is as for
    /// [`Draw::depth_bias`](crate::Draw::depth_bias).
    pub fn draw(
        &self,
        (request, summary): (&Request, &Summary),
        (selection, slope_bias): (Selection, f32),
        list: &mut DrawList,
        depths: &mut Vec<f32>,
    ) -> Result<()> {
        let (size, stage) = (self.size, self.view.sphere);
        let texel_to_clip = DMat4::from_translation(dvec3(-1.0, 1.0, 0.0))
            * DMat4::from_scale((glam::dvec2(2.0, -2.0) / size.as_dvec2()).extend(1.0));
        let view = View::of(stage, texel_to_clip * self.texels_from(&stage), size)?;

        let settings = Settings { culling: false, ..Settings::default() };
        let what = WorldPass::new((request.world, summary), &view, &Uniforms::DARK, &settings);
        depths.resize(size.element_product() as usize, 0.0);
        let depths = Attachment::new(depths, size.x, size.y, Format::Depth)?;
        list.draw(&WorldPass { selection, slope_bias, ..what }, Pass::new(), &mut [depths])
    }
}
