//! From a posed model to the items of one pass.

use glam::{DAffine3, DMat3, DMat4, DVec3};

use super::item::{Item, Phase};
use super::props::{Prop, Props};
use super::stage::{Stage, View};
use super::{Model, Settings};
use crate::pipeline::PolygonMode;
use crate::scene::{AlphaMode, Instance, Map, Material, Primitive, Topology};
use crate::shading::{
    Frame, Look, MaterialShader, Mesh, PreparedMaterial, SOLID_ALPHA, SkyLight, SkyShader,
};

/// In pixels.
const AXIS_WIDTH: f32 = 2.0;
/// Where nothing is blended, a see-through surface counts wherever it shows at all.
const VISIBLE_ALPHA: f32 = 0.02;
/// A see-through surface blocks all light from this alpha on, and none below it.
const BLOCKING_ALPHA: f32 = 0.5;

/// Which of a model's primitives a pass draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selection {
    All,
    /// What can be seen through transmissive surfaces.
    NotTransmissive,
    BlocksLight,
}

/// Everything that a pass draws, and how.
#[derive(Clone, Copy)]
pub(super) struct Content<'a> {
    pub model: &'a Model,
    pub props: Option<&'a Props>,
    pub selection: Selection,
    pub stage: Stage,
    pub view: &'a View,
    pub frame: &'a Frame<'a>,
    pub settings: &'a Settings,
    /// As for [`Draw::depth_bias`](crate::pipeline::Draw::depth_bias).
    pub slope_bias: f32,
}

impl<'a> Content<'a> {
    /// All of a model, with no props.
    pub fn new(model: &'a Model, view: &'a View, frame: &'a Frame, settings: &'a Settings) -> Self {
        let (selection, stage) = (Selection::All, model.stage());
        Self { model, props: None, selection, stage, view, frame, settings, slope_bias: 0.0 }
    }

    pub fn backdrop(&self, sky: &SkyLight<'a>) -> SkyShader<'a> {
        SkyShader::new(sky, self.view.rays(), self.settings.sky_blur, self.frame)
    }

    /// Adds what may be in view.
    pub fn list(&self, items: &mut Vec<Item<'a>>) {
        for (number, instance) in self.model.pose().instances().iter().enumerate() {
            let Some(item) = self.instance_item(number, instance) else { continue };
            items.push(item);
            // No order of triangles is right for every pixel, so the solid parts of a blended
            // surface are also drawn as cut-outs, which hide what is behind them.
            if item.phase == Phase::Blended && self.model.has_solid_parts(instance.primitive) {
                let shader =
                    MaterialShader { alpha_mode: AlphaMode::Mask(SOLID_ALPHA), ..item.shader };
                items.push(Item { shader, phase: Phase::CutOut, distance: 0.0, ..item });
            }
        }
        if let Some(Props { floor, axes, markers }) = self.props {
            let props = [(floor, Phase::Floor), (axes, Phase::Guides), (markers, Phase::Guides)];
            for (number, (prop, phase)) in props.into_iter().enumerate() {
                items.extend(prop.shown.then(|| Item { number, ..self.prop_item(prop, phase) }));
            }
        }
    }

    fn instance_item(&self, number: usize, instance: &'a Instance) -> Option<Item<'a>> {
        let (scene, material) = (self.model.scene(), self.model.material(instance.primitive));
        let primitive = &scene.primitives[instance.primitive];
        let is_surface = primitive.topology == Topology::Triangles;
        let selected = match self.selection {
            Selection::All => true,
            Selection::NotTransmissive => material.factors.transmission == 0.0,
            Selection::BlocksLight => is_surface && !is_glass(&material.factors),
        };
        let centre = self.stage.place(instance.bounds.center());
        let half_size = instance.bounds.size() / (2.0 * self.stage.radius);
        // Lines and points are wider than their bounds.
        if !selected
            || instance.bounds.is_empty()
            || (is_surface && self.view.misses(centre, half_size))
        {
            return None;
        }
        let mesh = Mesh {
            positions: instance.positions(scene),
            normals: instance.normals(scene),
            tangents: instance.tangents(scene),
            ..self.mesh(primitive, &self.stage.hold(&instance.transform))
        };
        let can_be_lit = !material.factors.unlit && (is_surface || !mesh.normals.is_empty());
        let look = match self.frame.look {
            Look::Pbr | Look::Phong if !can_be_lit => Look::Unlit,
            look => look,
        };
        let id = (instance.object + 1) as f32;
        let shader = MaterialShader { id, ..self.shader(mesh, material, look) };
        let (phase, distance) = match shader.alpha_mode {
            AlphaMode::Opaque => (Phase::Opaque, 0.0),
            AlphaMode::Mask(_) => (Phase::CutOut, 0.0),
            AlphaMode::Blend => (Phase::Blended, self.view.distance.dot(centre.extend(1.0))),
        };
        let polygon_mode =
            if self.settings.wireframe { PolygonMode::Line } else { PolygonMode::Fill };
        let width = match primitive.topology {
            Topology::Points => self.point_size(primitive, centre, half_size),
            _ => 1.0,
        };
        Some(Item { shader, primitive, phase, distance, number, polygon_mode, width })
    }

    fn point_size(&self, points: &Primitive, centre: DVec3, half_size: DVec3) -> f32 {
        self.settings.point_size.unwrap_or_else(|| {
            // As if the points were spread over the sphere around them, half of it in view.
            let radius = half_size.length() * self.view.pixels_per_unit(centre);
            let spacing = 2.0 * radius / (points.indices.len() as f64).sqrt();
            if spacing.is_nan() { 2.0 } else { spacing.clamp(2.0, 6.0).round() as f32 }
        })
    }

    fn prop_item(&self, prop: &'a Prop, phase: Phase) -> Item<'a> {
        let Prop { primitive, material, to_stage, .. } = prop;
        let look = if material.factors.unlit { Look::Unlit } else { self.frame.look };
        let shader = self.shader(self.mesh(primitive, to_stage), material, look);
        let (polygon_mode, width) = (PolygonMode::Fill, AXIS_WIDTH);
        Item { shader, primitive, phase, distance: 0.0, number: 0, polygon_mode, width }
    }

    fn mesh(&self, primitive: &'a Primitive, to_stage: &DAffine3) -> Mesh<'a> {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_stage.matrix3;
        // Cofactors, unlike the inverse, exist for a mesh that is squashed flat.
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let largest = cofactors.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
        let mirrored = x.dot(cofactors.x_axis) < 0.0;
        Mesh {
            positions: &primitive.positions,
            normals: &primitive.normals,
            tangents: &primitive.tangents,
            uvs: [&primitive.uvs[0], &primitive.uvs[1]],
            colors: &primitive.colors,
            to_clip: (self.view.stage_to_clip * DMat4::from(*to_stage)).as_mat4(),
            to_stage: glam::Affine3::from_mat3_translation(
                to_stage.matrix3.as_mat3(),
                to_stage.translation.as_vec3(),
            ),
            normals_to_stage: (cofactors / if mirrored { -largest } else { largest }).as_mat3(),
            mirrored,
        }
    }

    fn shader(
        &self,
        mesh: Mesh<'a>,
        material: &'a PreparedMaterial,
        look: Look,
    ) -> MaterialShader<'a> {
        let alpha_mode = match (material.factors.alpha_mode, self.selection, look) {
            (AlphaMode::Blend, Selection::BlocksLight, _) => AlphaMode::Mask(BLOCKING_ALPHA),
            (AlphaMode::Blend, _, Look::Normals | Look::Truth) => AlphaMode::Mask(VISIBLE_ALPHA),
            (alpha_mode, ..) => alpha_mode,
        };
        MaterialShader { mesh, material, frame: self.frame, look, alpha_mode, id: 0.0 }
    }
}

fn is_glass(material: &Material) -> bool {
    material.transmission > 0.5 && material.texture(Map::Transmission).is_none()
}
