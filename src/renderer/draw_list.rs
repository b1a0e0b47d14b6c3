//! From a posed model to the draws of one pass, culled and in order.

use glam::{DAffine3, DMat4, DVec3};

use super::props::{Prop, Props};
use super::stage::{Stage, View};
use super::{Model, Settings};
use crate::Result;
use crate::pipeline::{Blend, Compare, Cull, Draw, Pass, Pipeline, PolygonMode, Topology, Winding};
use crate::scene::{self, AlphaMode, Instance, Primitive};
use crate::shading::{Frame, Look, MaterialShader, Mesh, PreparedMaterial};
use crate::target::Target;

const MARKER_SIZE: f32 = 12.0;

/// Which of a model's primitives a pass draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selection {
    All,
    /// What can be seen through transmissive surfaces.
    NotTransmissive,
    /// The triangles that block light.
    Solid,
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
    /// As for [`Draw::depth_bias`].
    pub slope_bias: f32,
}

struct Item<'a> {
    shader: MaterialShader<'a>,
    primitive: &'a Primitive,
    /// Opaque, cut out, the floor, then blended from far to near; ties keep the file's order.
    order: (u8, f64, usize),
    /// Of its lines or points.
    width: f32,
}

/// The memory of the lists, kept from frame to frame while they are empty.
#[derive(Default)]
pub(super) struct DrawList {
    items: Vec<Item<'static>>,
    draws: Vec<Draw<'static>>,
}

/// Empties a list, so that its memory can serve items that borrow from something else.
fn recycled<Old, New>(mut list: Vec<Old>) -> Vec<New> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

impl DrawList {
    pub fn render(
        &mut self,
        content: &Content,
        pass: Pass,
        pipeline: &mut Pipeline,
        target: &mut Target,
    ) -> Result<()> {
        let mut items = recycled(std::mem::take(&mut self.items));
        let instances = content.model.pose().instances().iter().enumerate();
        items.extend(
            instances.filter_map(|(index, instance)| content.instance_item(index, instance)),
        );
        if let Some(Props { floor, axes, markers }) = content.props {
            let props = [(floor, 0.0), (axes, 2.0), (markers, MARKER_SIZE)];
            items.extend(
                props
                    .into_iter()
                    .filter(|(prop, _)| prop.shown)
                    .map(|(prop, width)| content.prop_item(prop, width)),
            );
        }
        items.sort_unstable_by(|a: &Item, b: &Item| {
            a.order
                .0
                .cmp(&b.order.0)
                .then(b.order.1.total_cmp(&a.order.1))
                .then(a.order.2.cmp(&b.order.2))
        });

        let mut draws = recycled(std::mem::take(&mut self.draws));
        items.iter().for_each(|item| content.add_draws(item, &mut draws));
        let pass = pass.clear_depth(if content.view.reverse_z { 0.0 } else { 1.0 });
        let result = pipeline.render(target, &pass, &draws);
        self.draws = recycled(draws);
        self.items = recycled(items);
        result
    }
}

impl<'a> Content<'a> {
    fn instance_item(&self, index: usize, instance: &'a Instance) -> Option<Item<'a>> {
        let (scene, material) = (self.model.scene(), self.model.material(instance.primitive));
        let primitive = &scene.primitives[instance.primitive];
        let selected = match self.selection {
            Selection::All => true,
            Selection::NotTransmissive => material.factors.transmission.is_none(),
            Selection::Solid => {
                primitive.topology == scene::Topology::Triangles && blocks_light(material)
            }
        };
        let (centre, half_size) = (
            self.stage.place(instance.bounds.center()),
            instance.bounds.size() / (2.0 * self.stage.radius),
        );
        let is_thin = primitive.topology != scene::Topology::Triangles;
        if !selected
            || instance.bounds.is_empty()
            || (!is_thin && self.is_outside(centre, half_size))
        {
            return None;
        }
        let mesh = Mesh {
            positions: instance.positions(scene),
            normals: instance.normals(scene),
            tangents: instance.tangents(scene),
            ..self.mesh(primitive, &self.stage.hold(&instance.transform))
        };
        let shader = MaterialShader {
            id: (instance.object + 1) as f32,
            ..self.shader(mesh, primitive, material)
        };
        let order = match material.factors.alpha_mode {
            _ if shader.blends() => (3, self.view.distance.dot(centre.extend(1.0)), index),
            AlphaMode::Opaque => (0, 0.0, index),
            _ => (1, 0.0, index),
        };
        let width = match primitive.topology {
            scene::Topology::Points => self.settings.point_size.unwrap_or_else(|| {
                // As if the points were spread over the sphere around them, half of it in view.
                let radius = half_size.length() * self.view.pixels_per_unit(centre);
                (2.0 * radius / (primitive.indices.len() as f64).sqrt()).clamp(1.5, 6.0).round()
                    as f32
            }),
            _ => 1.0,
        };
        Some(Item { shader, primitive, order, width: if width.is_nan() { 2.0 } else { width } })
    }

    fn prop_item(&self, prop: &'a Prop, width: f32) -> Item<'a> {
        let shader = self.shader(
            self.mesh(&prop.primitive, &prop.to_stage),
            &prop.primitive,
            &prop.material,
        );
        Item { shader, primitive: &prop.primitive, order: (2, f64::from(width), 0), width }
    }

    /// Whether a box is wholly beyond one side of the view, or behind the eye.
    fn is_outside(&self, centre: DVec3, half_size: DVec3) -> bool {
        let [x, y, w] = [0, 1, 3].map(|row| self.view.stage_to_clip.row(row));
        let reach = |plane: glam::DVec4| {
            plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half_size)
        };
        [w + x, w - x, w + y, w - y, w].into_iter().any(|plane| reach(plane) < 0.0)
    }

    fn mesh(&self, primitive: &'a Primitive, to_stage: &DAffine3) -> Mesh<'a> {
        let glam::DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_stage.matrix3;
        // Cofactors, unlike the inverse, exist for a mesh that is squashed flat.
        let cofactors = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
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
        primitive: &Primitive,
        material: &'a PreparedMaterial,
    ) -> MaterialShader<'a> {
        let has_normals =
            primitive.topology == scene::Topology::Triangles || !mesh.normals.is_empty();
        let look = match self.frame.look {
            Look::Pbr | Look::Phong if material.factors.unlit || !has_normals => Look::Unlit,
            look => look,
        };
        MaterialShader { mesh, material, frame: self.frame, look, id: 0.0 }
    }

    fn add_draws<'i>(&self, item: &'i Item, draws: &mut Vec<Draw<'i>>) {
        let (Item { shader, primitive, width, .. }, settings) = (item, self.settings);
        let nearer = if self.view.reverse_z { Compare::GreaterEqual } else { Compare::LessEqual };
        let is_floor = *width == 0.0 && primitive.topology == scene::Topology::Triangles;
        let draw = Draw::new(shader, shader.mesh.positions.len())
            .indices(&primitive.indices)
            .topology(match primitive.topology {
                scene::Topology::Triangles => Topology::Triangles,
                scene::Topology::Lines => Topology::Lines,
                scene::Topology::Points => Topology::Points,
            })
            .polygon_mode(if settings.wireframe && !is_floor {
                PolygonMode::Line
            } else {
                PolygonMode::Fill
            })
            .line_width(*width)
            .point_size(*width)
            .front_face(if shader.mesh.mirrored {
                Winding::Clockwise
            } else {
                Winding::CounterClockwise
            })
            .depth_test(if settings.depth_test { nearer } else { Compare::Always })
            .depth_bias(0.0, self.slope_bias);
        let one_sided = settings.culling && !shader.material.factors.double_sided;
        if !shader.blends() {
            return draws.push(draw.cull(if one_sided { Cull::Back } else { Cull::None }));
        }
        let draw = draw.blend(Blend::PREMULTIPLIED).depth_write(false);
        // The far side of a closed shape goes under its near side.
        if !one_sided && primitive.topology == scene::Topology::Triangles {
            draws.push(draw.cull(Cull::Front));
        }
        draws.push(draw.cull(Cull::Back));
    }
}

fn blocks_light(material: &PreparedMaterial) -> bool {
    let factors = &material.factors;
    let is_glass = factors
        .transmission
        .as_ref()
        .is_some_and(|layer| layer.factor > 0.5 && layer.texture.is_none());
    !is_glass && (factors.alpha_mode != AlphaMode::Blend || factors.base_color.w > 0.5)
}
