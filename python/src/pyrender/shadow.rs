//! Shadow maps with pyrender's texels, bias and filter.
//!
//! pyrender's maps are far wider than the scene. Only the part that the scene covers is drawn.

use rastile::glam::{BVec3, DMat4, DVec2, DVec3, Mat4, Vec3Swizzles, dvec3};
use rastile::math::{F32, Simd, Transform, Vec3, Vec4, vec4};
use rastile::pipeline::Pipeline;
use rastile::{Format, Result, Target};

use super::job::{Node, Options};
use super::solid::{FROM_OPENGL, draw_solid};

/// The texels on a side of a whole map.
const SIZE: f64 = 2048.0;
/// How far the filter reaches, in texels.
const REACH: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct ShadowMap<'a> {
    depths: &'a Target,
    /// From the lights' space to texels and depth.
    to_map: Mat4,
}

/// For each light its map, if it casts shadows. They are drawn into `targets`.
pub fn draw<'a>(
    pipeline: &mut Pipeline,
    targets: &'a mut Vec<Target>,
    options: &Options,
    nodes: &[Node],
    eye: DVec3,
) -> Result<Vec<Option<ShadowMap<'a>>>> {
    let count = options.lights.iter().filter(|light| light.shadow_view.is_some()).count();
    while targets.len() < count {
        targets.push(Target::with_format(1, 1, Format::Depth)?);
    }
    let corners = if count > 0 { corners(nodes) } else { Vec::new() };
    let (mut targets, mut maps) = (targets.iter_mut(), Vec::new());
    for light in &options.lights {
        let Some((view, depths)) = light.shadow_view.and_then(|view| Some((view, targets.next()?)))
        else {
            maps.push(None);
            continue;
        };
        let whole = to_texels(DVec2::splat(SIZE)) * FROM_OPENGL * view.0;
        let (first, size) = covered(whole, &corners);
        let to_map = DMat4::from_translation(-first.extend(0.0)) * whole;
        depths.resize(size.x as u32, size.y as u32)?;
        let to_clip = to_texels(size).inverse() * to_map;
        draw_solid(pipeline, depths, nodes, to_clip, options.point_size)?;
        let to_map = (to_map * DMat4::from_translation(eye)).as_mat4();
        maps.push(Some(ShadowMap { depths, to_map }));
    }
    Ok(maps)
}

/// From clip space to the texels of a map of this size.
fn to_texels(size: DVec2) -> DMat4 {
    let half = size / 2.0;
    DMat4::from_translation(half.extend(0.0)) * DMat4::from_scale(dvec3(half.x, -half.y, 1.0))
}

/// The corners of a box around each thing that is drawn.
fn corners(nodes: &[Node]) -> Vec<DVec3> {
    let (mut boxes, mut corners) = (std::collections::HashMap::new(), Vec::new());
    for (primitive, pose) in nodes.iter().flat_map(Node::instances) {
        let Some(&first) = primitive.positions.first() else { continue };
        let (low, high) = *boxes.entry(std::ptr::from_ref(primitive)).or_insert_with(|| {
            let points = primitive.positions.iter();
            points.fold((first, first), |(low, high), &point| (point.min(low), point.max(high)))
        });
        corners.extend((0..8).map(|bits| {
            let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            pose.transform_point3(DVec3::select(is_high, high.as_dvec3(), low.as_dvec3()))
        }));
    }
    corners
}

/// The first texel and the size of the part of a map in which the corners, and lookups, can fall.
fn covered(to_map: DMat4, corners: &[DVec3]) -> (DVec2, DVec2) {
    let (mut low, mut high) = (DVec2::splat(SIZE), DVec2::ZERO);
    for corner in corners {
        let point = to_map * corner.extend(1.0);
        if !(point.is_finite() && point.w > 0.0) {
            return (DVec2::ZERO, DVec2::splat(SIZE));
        }
        let texel = point.truncate().xy() / point.w;
        (low, high) = (low.min(texel), high.max(texel));
    }
    let first = (low - REACH).floor().clamp(DVec2::ZERO, DVec2::splat(SIZE - REACH));
    (first, (high + REACH).ceil().clamp(first + REACH, DVec2::splat(SIZE)) - first)
}

impl ShadowMap<'_> {
    /// The share of the light that reaches a point, whose normal has this cosine with the light.
    ///
    /// pyrender averages 3×3 bilinear comparisons, which is one sum over 4×4 texels in which only
    /// the outermost have partial weights.
    #[inline(always)]
    pub fn lit<S: Simd>(&self, point: Vec3<S>, cosine: F32<S>) -> F32<S> {
        let projected = self.to_map.apply(point);
        let inverse_w = 1.0 / projected.w;
        let (place, depth) = (projected.xy() * inverse_w - 0.5, projected.z * inverse_w);
        let biased = ((1.0 - cosine) * 0.001).max(0.0001).mul_add(inverse_w, depth);
        let first = place.floor();
        let (x, y, part) = (first.x.to_i32(), first.y.to_i32(), place - first);

        let mut columns = Vec4::splat(0.0);
        let rows = vec4(1.0 - part.y, 1.0, 1.0, part.y).to_array();
        for row in 0..4 {
            let (stored, weight) = (self.depths.fetch_depths(x, y + row as i32), rows[row]);
            columns += vec4(
                weight.if_else(biased.ge(stored.x), 0.0),
                weight.if_else(biased.ge(stored.y), 0.0),
                weight.if_else(biased.ge(stored.z), 0.0),
                weight.if_else(biased.ge(stored.w), 0.0),
            );
        }
        let sum = columns.x.mix(columns.w, part.x) + columns.y + columns.z;
        (sum * (1.0 / 9.0)).if_else(depth.ge(0.0), 1.0)
    }
}
