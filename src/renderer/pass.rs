//! One pass over a world: which of its instances are drawn, and with what shader and state.

use glam::{DAffine3, DMat3, DMat4, Vec3};

use super::Settings;
use super::order::Extent;
use super::overlays::{Overlay, Overlays};
use super::summary::{Part, Summary};
use super::view::{View, is_outside};
use crate::pipeline::{self, Blend, ColorTarget, Compare, Cull, Draw, PolygonMode, Rect, Winding};
use crate::pool::Pool;
use crate::raster::{PlacedProxy, Proxy};
use crate::scene::{AlphaMode, Bounds, Instance, Map, Material, Primitive, Topology};
use crate::shading::{
    Channel, Labels, Look, MaterialShader, Mesh, OutputKind, Placement, PreparedMaterial,
    SOLID_ALPHA, Uniforms,
};
use crate::world::{Placed, World};

/// The width of the axes' lines, in pixels.
const AXIS_WIDTH: f32 = 2.0;
/// The largest side of a point in pixels, unless the settings give a size.
pub(super) const MAX_POINT_SIZE: f64 = 6.0;
/// Where nothing is blended, a see-through surface counts wherever it shows at all.
const VISIBLE_ALPHA: f32 = 0.02;
/// A see-through surface blocks all light from this alpha on, and as much as glass from the next.
const BLOCKING_ALPHA: f32 = 0.5;
const DIMMING_ALPHA: f32 = 0.1;

/// Faces that are this near in depth, in units in the last place, lie in one plane. Reversed, that
/// is a few millionths of their distance. Other depths crowd near 1, and can spare far fewer.
const COPLANAR_ULPS: u8 = 32;
const COPLANAR_ULPS_UNREVERSED: u8 = 4;

/// Which of a world's instances a pass draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selection {
    All,
    /// What can be seen through transmissive surfaces.
    NotTransmissive,
    Transmissive,
    /// What blocks all light, what lets most of it through, and both.
    ShadowCasters,
    ClearCasters,
    AllCasters,
    /// Surfaces, by their shape alone.
    Outlined,
}

/// The render queues, in the order in which they are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Queue {
    /// The backs of one-sided surfaces, which a cut lays open. Any front in their plane hides them.
    Inside,
    Opaque,
    /// Alpha-tested surfaces. They follow the opaque ones, which spares them most of their tests.
    CutOut,
    Overlay,
    Blended,
}

/// A shader with its uniforms, and the rest of the state that makes it a [`Draw`].
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub shader: MaterialShader<'a>,
    polygon_mode: PolygonMode,
    /// The width of its lines or points, in pixels.
    width: f32,
    proxy: Option<&'a Proxy>,
    /// Half the size of its box in stage space.
    reach: Vec3,
}

impl Item<'_> {
    pub fn triangle_count(&self) -> usize {
        self.shader.mesh.indices.len() / 3
    }
}

/// Everything that a pass draws, and how.
#[derive(Clone, Copy)]
pub(super) struct WorldPass<'a> {
    pub world: &'a World,
    pub summary: &'a Summary,
    pub view: &'a View,
    pub uniforms: &'a Uniforms<'a>,
    pub settings: &'a Settings,
    pub selection: Selection,
    /// Draws this object alone.
    pub only: Option<Placed<'a>>,
    /// Gives each object, for its id, one more than its place in the world.
    pub ids_are_places: bool,
    pub overlays: Option<&'a Overlays>,
    pub own_draws: &'a [Draw<'a>],
    /// Comes after everything else.
    pub last_draw: Option<&'a Draw<'a>>,
    /// The world and the view of the previous picture.
    pub previous: Option<(&'a World, &'a View)>,
    /// Where the view lies in the target, if not over all of it.
    pub viewport: Option<Rect>,
    /// The slope factor of [`Draw::depth_bias`].
    pub slope_bias: f32,
}

impl<'a> WorldPass<'a> {
    /// All the objects of a world, and nothing else.
    pub fn new(
        (world, summary): (&'a World, &'a Summary),
        view: &'a View,
        uniforms: &'a Uniforms,
        settings: &'a Settings,
    ) -> Self {
        Self {
            world,
            summary,
            view,
            uniforms,
            settings,
            selection: Selection::All,
            only: None,
            ids_are_places: false,
            overlays: None,
            own_draws: &[],
            last_draw: None,
            previous: None,
            viewport: None,
            slope_bias: 0.0,
        }
    }

    /// Gives `add` the items of those instances that may be in view.
    pub fn list(&self, part: &Part<'a>, pool: &Pool, add: &mut impl FnMut(Queue, Item<'a>)) {
        for number in part.instances.clone() {
            let Some(item) = self.instance_item(part, number, pool) else { continue };
            let queue = match item.shader.alpha_mode {
                AlphaMode::Opaque => Queue::Opaque,
                AlphaMode::Mask(_) => Queue::CutOut,
                AlphaMode::Blend => Queue::Blended,
            };
            add(queue, item);
            let is_open = self.settings.clip.is_some() && self.selection != Selection::Transmissive;
            if is_open && queue != Queue::Blended && self.is_one_sided(&item) {
                add(Queue::Inside, item);
            }
            // The solid parts of a blended surface are also drawn as cut-outs, so that what is
            // behind them is never shaded.
            if queue == Queue::Blended && item.shader.material.has_solid_parts {
                let alpha_mode = AlphaMode::Mask(SOLID_ALPHA);
                add(
                    Queue::CutOut,
                    Item { shader: MaterialShader { alpha_mode, ..item.shader }, ..item },
                );
            }
        }
    }

    pub fn overlay_items(&self) -> impl Iterator<Item = Item<'a>> {
        self.overlays.into_iter().flat_map(Overlays::shown).map(|overlay| {
            let Overlay { primitive, material, to_world, .. } = overlay;
            let to_stage = self.view.stage.hold(to_world);
            let mesh = mesh(primitive, &Bounds::EMPTY, &to_stage, &self.clip_matrix(&to_stage));
            let shader = self.shader(mesh, material, overlay.look.unwrap_or(self.uniforms.look));
            let shader = MaterialShader { is_floor: overlay.look != Some(Look::Unlit), ..shader };
            Item {
                shader,
                polygon_mode: PolygonMode::Fill,
                width: AXIS_WIDTH,
                proxy: None,
                reach: Vec3::ZERO,
            }
        })
    }

    pub fn draw<'b>(&self, queue: Queue, item: &'b Item) -> Draw<'b> {
        /// Enough for any set of outputs.
        static REPLACE_ALL: [ColorTarget; OutputKind::ALL.len()] = [ColorTarget::REPLACE; _];
        let (shader, mesh, settings) = (&item.shader, &item.shader.mesh, self.settings);
        let is_mirrored = mesh.mirrored != self.view.mirrored;
        let cull = match queue {
            Queue::Inside => Cull::Front,
            _ if self.is_one_sided(item) => Cull::Back,
            _ => Cull::None,
        };
        let width = (item.width * settings.pixel_ratio).min(Draw::MAX_WIDTH);
        let draw = Draw::new(shader, mesh.positions.len())
            .indices(mesh.indices)
            .proxy(item.proxy.map(|proxy| PlacedProxy { proxy, to_clip: &mesh.to_clip }))
            .topology(pipeline_topology(mesh.topology))
            .polygon_mode(item.polygon_mode)
            .line_width(width)
            .point_size(width)
            .front_face(if is_mirrored { Winding::Clockwise } else { Winding::CounterClockwise })
            .cull(cull)
            .depth_test(if settings.depth_test { self.view.depth_test() } else { Compare::Always })
            .depth_tolerance(if self.view.reverse_z {
                COPLANAR_ULPS
            } else {
                COPLANAR_ULPS_UNREVERSED
            })
            .depth_bias(0.0, self.slope_bias);
        let draw = self.viewport.map_or(draw, |viewport| draw.viewport(viewport));
        if shader.look == Look::Channel(Channel::Overdraw) {
            return draw.blend(Blend::ADD).depth_test(Compare::Always).depth_write(false);
        }
        match (shader.blends(), self.uniforms.outputs.len()) {
            (true, _) => draw
                .blend(Blend::PREMULTIPLIED)
                .depth_write(false)
                .sort_by_depth(queue == Queue::Blended),
            (false, 0 | 1) => draw,
            (false, outputs) => draw.targets(&REPLACE_ALL[..outputs]),
        }
    }

    fn is_one_sided(&self, item: &Item) -> bool {
        let material = &item.shader.material.factors;
        // A volume's front already stands for the whole way through it.
        let is_volume = self.selection == Selection::Transmissive && material.thickness > 0.0;
        is_volume || self.settings.culling && !material.double_sided
    }

    /// Whether it is a camera's pass in which the order of opaque surfaces shows only in ties.
    pub fn may_reorder(&self) -> bool {
        let is_for_camera = !self.uniforms.outputs.is_empty();
        is_for_camera && self.settings.depth_test && self.view.reverse_z && !self.settings.wireframe
    }

    /// The box within which an item can tie with another: its own, and what rounding adds.
    pub fn extent(&self, item: &Item) -> Extent {
        /// The depth test forgives at most 1/256 of a depth, and each of two boxes takes half.
        const FORGIVEN: f64 = 1.01 / 512.0;
        let (mesh, view, back) = (&item.shader.mesh, self.view, self.view.axes.z_axis.as_vec3());
        let (along, half_depth) = (-back.dot(mesh.middle), back.abs().dot(item.reach));
        let furthest = (mesh.middle - back * half_depth).as_dvec3();
        // How long a stretch of a ray a whole depth stands for.
        let stretch = if view.eye.w == 0.0 {
            1.0 / view.stage_to_clip.row(2).truncate().length()
        } else {
            view.eye.truncate().distance(mesh.middle.into()) + f64::from(item.reach.length())
        };
        let pixels = match mesh.topology {
            Topology::Triangles => 1.0 / 64.0,
            _ => f64::from(item.width * self.settings.pixel_ratio),
        };
        let reach =
            item.reach + (stretch * FORGIVEN + pixels / view.pixels_per_unit(furthest)) as f32;
        Extent { min: mesh.middle - reach, max: mesh.middle + reach, distance: along - half_depth }
    }

    fn instance_item(&self, part: &Part<'a>, number: usize, pool: &Pool) -> Option<Item<'a>> {
        let (object, scene) = (&part.object, part.object.model.scene());
        let instance = &object.model.unmeasured_pose().instances[number];
        let primitive = &scene.primitives[instance.primitive];
        let material = object.model.material(primitive);
        let is_surface = primitive.topology == Topology::Triangles;
        let is_outlined = self.selection == Selection::Outlined;
        let is_truth = self.uniforms.look == Look::None && self.selection == Selection::All;
        let is_clay = self.settings.clay && !is_truth;
        let is_clay = is_surface && (is_clay || is_outlined);
        let material = if is_clay { material.in_clay() } else { material };
        let selected = match self.selection {
            Selection::All => true,
            Selection::Outlined => is_surface,
            Selection::NotTransmissive => material.factors.transmission == 0.0,
            Selection::Transmissive => material.factors.transmission > 0.0,
            Selection::ShadowCasters => is_surface && !is_glass(&material.factors),
            Selection::ClearCasters => {
                let is_blended = material.factors.alpha_mode == AlphaMode::Blend;
                is_surface && (is_blended || is_glass(&material.factors))
            }
            Selection::AllCasters => is_surface,
        };
        if !selected || instance.bounds.is_empty() {
            return None;
        }
        let to_stage = to_stage(self.view, object, instance);
        let to_clip = self.clip_matrix(&to_stage);
        // Lines and points are wider than their bounds.
        if is_surface && is_outside(&instance.bounds, &to_clip) {
            return None;
        }
        let mesh = Mesh {
            positions: instance.positions(scene),
            normals: instance.normals(scene),
            // Without them no normal map applies, and shadows follow the geometry alone.
            tangents: if self.selection == Selection::ShadowCasters {
                &[]
            } else {
                instance.tangents(scene)
            },
            uvs: std::array::from_fn(|set| instance.uvs(scene, set)),
            colors: if is_clay { &[] } else { instance.colors(scene) },
            ..mesh(primitive, &instance.bounds, &to_stage, &to_clip)
        };
        let look = match self.uniforms.look {
            Look::Pbr | Look::Phong if material.factors.unlit => Look::Unlit,
            Look::Pbr | Look::Phong if !is_surface && mesh.normals.is_empty() => Look::Glowing,
            look => look,
        };
        let labels = Labels {
            object: if self.ids_are_places { object.place + 1 } else { object.id },
            node: part.nodes_before.wrapping_add(instance.object as u32 + 1),
            faces: &primitive.faces,
            first_face: primitive.first_face,
            previous: self.previous_placement(object, number).unwrap_or_default(),
        };
        let polygon_mode = if self.settings.wireframe && !is_outlined {
            PolygonMode::Line
        } else {
            PolygonMode::Fill
        };
        let width = match primitive.topology {
            Topology::Points => self.point_size(primitive, &instance.bounds, &to_stage),
            _ => 1.0,
        };
        let shader = MaterialShader { labels, ..self.shader(mesh, material, look) };
        let is_rigid = is_surface && instance.deformed.is_none() && !self.settings.wireframe;
        let proxy = is_rigid.then(|| primitive.proxy.get(mesh.positions, mesh.indices, pool));
        let reach = (to_stage.matrix3.abs() * instance.bounds.size() / 2.0).as_vec3();
        Some(Item { shader, polygon_mode, width, proxy: proxy.flatten(), reach })
    }

    fn previous_placement(&self, object: &Placed<'a>, number: usize) -> Option<Placement<'a>> {
        let (world, view) = self.previous?;
        let placement = |object: &Placed<'a>| {
            let scene = object.model.scene();
            let instance = object.model.unmeasured_pose().instances.get(number)?;
            Some(Placement {
                positions: instance.positions(scene),
                indices: &scene.primitives[instance.primitive].indices,
                to_clip: (view.stage_to_clip * to_stage(view, object, instance)).as_mat4(),
            })
        };
        let unmoved = placement(object)?;
        let before = world.find_placed(object.handle).and_then(|before| placement(&before));
        before.filter(|before| before.indices.len() == unmoved.indices.len()).or(Some(unmoved))
    }

    fn clip_matrix(&self, to_stage: &DAffine3) -> DMat4 {
        self.view.stage_to_clip * *to_stage
    }

    fn point_size(&self, points: &Primitive, bounds: &Bounds, to_stage: &DAffine3) -> f32 {
        self.settings.point_size.unwrap_or_else(|| {
            // As if the points were spread over the sphere around them, half of it in view.
            let bounds = bounds.transformed(to_stage);
            let diameter = bounds.size().length() * self.view.pixels_per_unit(bounds.center());
            let diameter = diameter / f64::from(self.settings.pixel_ratio);
            let spacing = diameter / (points.indices.len() as f64).sqrt();
            if spacing.is_nan() { 2.0 } else { spacing.clamp(2.0, MAX_POINT_SIZE).round() as f32 }
        })
    }

    fn shader(
        &self,
        mesh: Mesh<'a>,
        material: &'a PreparedMaterial,
        look: Look,
    ) -> MaterialShader<'a> {
        let alpha_mode = match (material.factors.alpha_mode, self.selection, look) {
            (AlphaMode::Blend, Selection::ShadowCasters, _) => AlphaMode::Mask(BLOCKING_ALPHA),
            (AlphaMode::Blend, Selection::ClearCasters | Selection::AllCasters, _) => {
                AlphaMode::Mask(DIMMING_ALPHA)
            }
            (AlphaMode::Blend, _, Look::Normals | Look::Channel(_) | Look::None) => {
                AlphaMode::Mask(VISIBLE_ALPHA)
            }
            (alpha_mode, ..) => alpha_mode,
        };
        let (frame, labels) = (self.uniforms, Labels::default());
        MaterialShader { mesh, material, frame, look, alpha_mode, labels, is_floor: false }
            .without_unread_arrays()
    }
}

fn to_stage(view: &View, object: &Placed, instance: &Instance) -> DAffine3 {
    view.stage.hold(&(*object.to_world * instance.transform))
}

/// A primitive at rest, whose vertices lie in `bounds`.
fn mesh<'a>(
    primitive: &'a Primitive,
    bounds: &Bounds,
    to_stage: &DAffine3,
    to_clip: &DMat4,
) -> Mesh<'a> {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_stage.matrix3;
    // Cofactors, unlike the inverse, exist for a mesh that is squashed flat.
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.abs().to_cols_array().into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let mirrored = x.dot(cofactors.x_axis) < 0.0;
    let to_middle = to_stage.matrix3 * bounds.center();
    Mesh {
        topology: primitive.topology,
        indices: &primitive.indices,
        positions: &primitive.positions,
        normals: &primitive.normals,
        tangents: &primitive.tangents,
        uvs: [&primitive.uvs[0], &primitive.uvs[1]],
        more_uvs: &primitive.more_uvs,
        colors: &primitive.colors,
        to_clip: to_clip.as_mat4(),
        to_offset: glam::Affine3::from_mat3_translation(
            to_stage.matrix3.as_mat3(),
            -to_middle.as_vec3(),
        ),
        middle: (to_stage.translation + to_middle).as_vec3(),
        normals_to_stage: (cofactors / if mirrored { -largest } else { largest }).as_mat3(),
        mirrored,
    }
}

fn pipeline_topology(topology: Topology) -> pipeline::Topology {
    match topology {
        Topology::Triangles => pipeline::Topology::Triangles,
        Topology::Lines => pipeline::Topology::Lines,
        Topology::Points => pipeline::Topology::Points,
    }
}

fn is_glass(material: &Material) -> bool {
    material.transmission > 0.5 && material.texture(Map::Transmission).is_none()
}

impl View {
    /// Of two surfaces at one depth, the later wins.
    pub fn depth_test(&self) -> Compare {
        if self.reverse_z { Compare::GreaterEqual } else { Compare::LessEqual }
    }
}
