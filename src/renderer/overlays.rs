//! Things that are drawn beside the objects: the floor, the axes and the markers of lights.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::floor::FLOOR_REACH;
use super::summary::Summary;
use super::view::{Stage, View};
use super::{Request, Shading};
use crate::scene::{AlphaMode, Material, Primitive, Topology};
use crate::shading::{Look, PreparedMaterial};

/// The radius of the dot at a light, in pixels.
const MARKER_RADIUS: f64 = 6.0;
const MARKER_CORNERS: u32 = 16;

pub(super) struct Overlay {
    pub primitive: Primitive,
    pub material: PreparedMaterial,
    pub to_world: DAffine3,
    /// How it is shaded. `None` takes the look of the pass.
    pub look: Option<Look>,
    shown: bool,
}

pub(super) struct Overlays {
    floor: Overlay,
    shadow_catcher: Overlay,
    axes: Overlay,
    markers: Overlay,
}

impl Overlays {
    pub fn new() -> Self {
        let overlay = |primitive, factors, look| Overlay {
            primitive,
            material: PreparedMaterial::new(factors, Vec::new()),
            to_world: DAffine3::IDENTITY,
            look,
            shown: false,
        };
        let unlit = Material { unlit: true, ..Material::default() };
        let matte = Material {
            base_color: Vec4::new(0.5, 0.5, 0.5, 1.0),
            metallic: 0.0,
            alpha_mode: AlphaMode::Blend,
            ..Material::default()
        };
        Self {
            floor: overlay(fading_disc(1.2, 3.0), matte.clone(), None),
            shadow_catcher: overlay(
                fading_disc(2.0, FLOOR_REACH as f32),
                matte,
                Some(Look::Shadow),
            ),
            axes: overlay(axes(), unlit.clone(), Some(Look::Unlit)),
            markers: overlay(Primitive::default(), unlit, Some(Look::Unlit)),
        }
    }

    /// In the order of drawing. The floor would cover any of the others that lie below it.
    pub fn shown(&self) -> impl Iterator<Item = &Overlay> {
        [&self.floor, &self.shadow_catcher, &self.axes, &self.markers]
            .into_iter()
            .filter(|overlay| overlay.shown)
    }

    /// `ground` is the middle of the floor, with the radius of the objects.
    pub fn arrange(
        &mut self,
        request: &Request,
        summary: &Summary,
        view: &View,
        ground: Option<Stage>,
    ) {
        let (Request { world, settings, .. }, Self { floor, shadow_catcher, axes, markers }) =
            (request, self);
        let (stage, bounds) = (view.stage, summary.sums.rest_bounds);
        let sphere = Stage::around(bounds);
        let is_lit = matches!(settings.shading, Shading::Pbr | Shading::Phong);
        floor.shown = ground.is_some() && !settings.shadow_catcher;
        shadow_catcher.shown = ground.is_some() && settings.shadow_catcher && is_lit;
        floor.to_world = ground.unwrap_or(sphere).to_world();
        shadow_catcher.to_world = floor.to_world;

        axes.shown = settings.axes;
        axes.to_world = Stage { centre: DVec3::ZERO, ..sphere }.to_world();

        let Primitive { positions, colors, indices, .. } = &mut markers.primitive;
        positions.clear();
        colors.clear();
        indices.clear();
        markers.to_world = stage.to_world();
        let lights = settings.lights.iter().copied().chain(world.lights().map(|(_, light)| light));
        for light in lights.filter(|_| settings.light_markers) {
            let Some(position) = light.position() else { continue };
            let (centre, first) = (stage.place(position), positions.len() as u32);
            let radius =
                MARKER_RADIUS * f64::from(settings.pixel_ratio) / view.pixels_per_unit(centre);
            let color = light.intensity() / light.intensity().max_element().max(1e-30);
            for corner in 0..MARKER_CORNERS {
                let around = Vec2::from_angle(TAU * corner as f32 / MARKER_CORNERS as f32);
                positions
                    .push((centre + view.axes * around.extend(0.0).as_dvec3() * radius).as_vec3());
                colors.push(color.extend(1.0).into());
            }
            indices.extend(
                (first + 2..first + MARKER_CORNERS).flat_map(|last| [first, last - 1, last]),
            );
        }
        markers.shown = !indices.is_empty();
    }
}

/// A disc that faces up, solid up to one radius and fading out toward its rim.
fn fading_disc(solid: f32, rim: f32) -> Primitive {
    const SEGMENTS: u32 = 64;
    const RINGS: u32 = 12;
    let mut disc = Primitive::default();
    for ring in 0..=RINGS {
        let fade = ring.saturating_sub(1) as f32 / (RINGS - 1) as f32;
        let radius = if ring == 0 { 0.0 } else { solid + fade * (rim - solid) };
        for segment in 0..SEGMENTS {
            let Vec2 { x, y } = Vec2::from_angle(TAU * segment as f32 / SEGMENTS as f32) * radius;
            disc.positions.push(Vec3::new(x, 0.0, -y));
            disc.normals.push(Vec3::Y);
            disc.colors.push([1.0, 1.0, 1.0, (1.0 - fade) * (1.0 - fade) * (1.0 + 2.0 * fade)]);
            if ring < RINGS {
                let (here, next) =
                    (ring * SEGMENTS + segment, ring * SEGMENTS + (segment + 1) % SEGMENTS);
                disc.indices.extend([
                    here,
                    here + SEGMENTS,
                    next + SEGMENTS,
                    here,
                    next + SEGMENTS,
                    next,
                ]);
            }
        }
    }
    disc
}

fn axes() -> Primitive {
    let color = |axis: Vec3| (axis * 0.85 + 0.05).extend(1.0).to_array();
    Primitive {
        topology: Topology::Lines,
        indices: (0..6).collect(),
        positions: Vec3::AXES.into_iter().flat_map(|axis| [Vec3::ZERO, axis * 1.5]).collect(),
        colors: Vec3::AXES.into_iter().flat_map(|axis| [color(axis); 2]).collect(),
        ..Primitive::default()
    }
}
