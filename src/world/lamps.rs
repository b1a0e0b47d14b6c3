//! How far a model's own lamps must be dimmed, so as not to burn it white.
//!
//! Blender exports its lamps in physical units, for a viewer that exposes as a camera does. Its
//! default lamp gives some hundred times the light that fills a display.

use std::f64::consts::PI;

use glam::{DVec3, Vec2};
use image::GenericImageView;

use crate::color::linear_from_srgb8;
use crate::scene::{Light, LightKind, Map, Material, Pose, Scene};
use crate::shading::PreparedMaterial;

/// About this many triangles are looked at, at the most.
const TRIANGLES: u64 = 1024;
/// So many places are looked at in all, if the triangles are fewer.
const PLACES: usize = 512;
/// The model is burnt if this share of its area gives off more than this light.
const BURNT: (f64, f64) = (0.15, 4.0);
/// Once they are dimmed, the lamps alone make this share of it white.
const WHITE_SHARE: f64 = 0.02;

/// The factor on the lamps: 1 if they do no harm. Shadows are not counted.
pub(super) fn gain(scene: &Scene, pose: &Pose, materials: &[PreparedMaterial]) -> f32 {
    if pose.lights.is_empty() {
        return 1.0;
    }
    let step = (scene.triangle_count() / TRIANGLES) as usize | 1;
    let places = PLACES.div_ceil(scene.triangle_count().max(1) as usize);
    let (mut samples, mut skip) = (Vec::new(), 0);
    for instance in &pose.instances {
        let primitive = &scene.primitives[instance.primitive];
        let (material, count) =
            (&materials[primitive.material].factors, primitive.triangle_count());
        for triangle in
            primitive.indices.as_chunks::<3>().0[..count].iter().skip(skip).step_by(step)
        {
            let position = |vertex: u32| instance.positions(scene)[vertex as usize].as_dvec3();
            let [a, b, c] = triangle.map(|at| instance.transform.transform_point3(position(at)));
            let uvs =
                material.texture(Map::BaseColor).map_or(&[][..], |it| primitive.uvs(it.uv_set));
            let [ta, tb, tc] = triangle.map(|at| uvs.get(at as usize).copied().unwrap_or_default());
            let area = (b - a).cross(c - a);
            for Vec2 { x, y } in (0..places).map(spread_over_triangle) {
                let place = a + (b - a) * f64::from(x) + (c - a) * f64::from(y);
                let albedo = albedo(material, ta + (tb - ta) * x + (tc - ta) * y);
                let lux: f64 = pose.lights.iter().map(|l| lux(l, place, area.normalize())).sum();
                samples.push((f64::from(albedo) * lux / PI, area.length()));
            }
        }
        skip = (skip + step - count % step) % step;
    }
    samples.retain(|(light, area)| light.is_finite() && area.is_finite());
    samples.sort_by(|a, b| b.0.total_cmp(&a.0));
    let whole: f64 = samples.iter().map(|(_, area)| area).sum();
    let exceeded_on = |share: f64| {
        let mut left = share * whole;
        let last = samples.iter().find(|(_, area)| {
            left -= area;
            left <= 0.0
        });
        last.map_or(0.0, |&(light, _)| light)
    };
    if exceeded_on(BURNT.0) > BURNT.1 { (1.0 / exceeded_on(WHITE_SHARE)) as f32 } else { 1.0 }
}

/// The weights of the second and third corners at one of many evenly spread places.
fn spread_over_triangle(number: usize) -> Vec2 {
    let in_square = (Vec2::new(0.754_877_7, 0.569_840_3) * number as f32 + 1.0 / 3.0).fract();
    if in_square.element_sum() > 1.0 { 1.0 - in_square } else { in_square }
}

/// The brightest channel of the base colour at `uv`.
fn albedo(material: &Material, uv: Vec2) -> f32 {
    let texel = material.texture(Map::BaseColor).map_or(glam::Vec3::ONE, |texture| {
        let size = glam::UVec2::from(texture.image.size());
        let at = texture.transform.transform_point2(uv).fract_gl() * size.as_vec2();
        let at = at.as_uvec2().min(size - 1);
        let [red, green, blue, _] = texture.image.pixels().get_pixel(at.x, at.y).0;
        linear_from_srgb8([red, green, blue])
    });
    if material.unlit { 0.0 } else { (texel * material.base_color.truncate()).max_element() }
}

/// The illuminance at a place, on whichever side of the surface faces the light.
fn lux(light: &Light, place: DVec3, normal: DVec3) -> f64 {
    let (power, ray) = (f64::from(light.intensity.max_element()), place - light.position);
    let (distance, along) = (ray.length(), ray.normalize());
    let within_cone = match light.kind {
        LightKind::Directional => return power * light.direction.dot(normal).abs(),
        LightKind::Point => true,
        LightKind::Spot { outer, .. } => along.dot(light.direction) > libm::cos(outer.into()),
    };
    let reach = distance / f64::from(light.range);
    let fade = if within_cone { (1.0 - reach * reach * reach * reach).max(0.0) } else { 0.0 };
    power * fade * along.dot(normal).abs() / (distance * distance)
}
