//! Light that bounces between surfaces, found once for all cameras.
//!
//! Each [surfel](super::surfels) is lit by the sky and the lights, and casts rays to learn which
//! others it sees. The light is then passed along those rays a few times. Surfels are coarse, so
//! they decide only how bright a pixel's surroundings are; how much sky those hide is left to the
//! occlusion maps.

use std::array::from_fn;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};

use super::scatter::GOLDEN_STEP;
use super::surfels::{Surfel, Surfels};
use super::view::Stage;
use crate::math::{self, Simd};
use crate::pipeline::Pipeline;
use crate::shading::{BounceGrid, PatchMaps, Uniforms};
use crate::simd::{LANES, dispatch};

/// From each surfel.
const RAYS: usize = 64;
const BOUNCES: usize = 4;
/// How often the result is blurred along the surfaces, which takes out the noise of the rays.
const BLURS: usize = 2;
/// A surfel that loses less of the sky than this casts no rays.
const UNBLOCKED: f32 = 0.004;
/// How many surfels one task takes.
const TASK: usize = 4 * LANES;

/// A surfel's part in the exchange of light.
#[derive(Clone)]
struct Node {
    /// As in [`FirstLight`](crate::shading::FirstLight), until `bounced` is traced.
    direct: Vec3,
    blocked: f32,
    bounced: Vec3,
    /// The surfels that its rays have hit.
    hits: arrayvec::ArrayVec<u32, RAYS>,
    /// As a [`Bounce`](crate::shading::Bounce), with the cover in w.
    found: Vec4,
}

/// Fills `grid`. The light of `uniforms` is on the stage of `surfels`; `maps` are in `sphere`.
pub(super) fn solve(
    surfels: &Surfels,
    (uniforms, maps, sphere): (&Uniforms, &PatchMaps, &Stage),
    pipeline: &Pipeline,
    grid: &mut BounceGrid,
) {
    let (pool, all) = (pipeline.pool(), &surfels.all);
    let (dark, hits) = (Vec3::ZERO, Default::default());
    let node = Node { direct: dark, blocked: 0.0, bounced: dark, hits, found: Vec4::ZERO };
    let (mut nodes, rays) = (vec![node; all.len()], rays());
    pool.for_each_chunk(&mut nodes, TASK, |task, nodes| {
        let own = &all[task * TASK..][..nodes.len()];
        dispatch!(pipeline.simd(), |simd| light_up(simd, (uniforms, maps), own, nodes));
        for (node, surfel) in nodes.iter_mut().zip(own).filter(|it| it.0.blocked > UNBLOCKED) {
            let (origin, axes) = (surfel.position + 0.05 * surfel.normal, axes_of(surfel));
            node.hits.extend(rays.iter().filter_map(|&ray| surfels.cast(origin, axes * ray)));
        }
    });
    for _ in 0..BOUNCES {
        let lights = Vec::from_iter(all.iter().zip(&nodes).map(|(surfel, node)| {
            surfel.emission + surfel.albedo * (node.direct + node.bounced * node.blocked)
        }));
        pool.for_each_chunk(&mut nodes, TASK, |task, nodes| {
            for (node, own) in nodes.iter_mut().zip(&lights[task * TASK..]) {
                let sum: Vec3 = node.hits.iter().map(|&hit| lights[hit as usize]).sum();
                node.found = sum.extend(node.hits.len() as f32) / RAYS as f32;
                // What hides the sky but is too small for the rays is taken to be like the surfel.
                let unseen = (node.blocked - node.found.w).max(1e-6);
                node.bounced = (node.found.truncate() + *own * unseen) / (node.found.w + unseen);
            }
        });
    }
    // A surfel that is buried in another object should not darken those beside it.
    let weights = all.iter().zip(&nodes).map(|(it, node)| it.weight * (1.05 - node.blocked));
    let weights = Vec::from_iter(weights);
    let mut found = Vec::from_iter(nodes.iter().map(|node| node.found));
    for _ in 0..BLURS {
        found = pool.map(all, |surfel| {
            let (mut sum, mut total) = (Vec4::ZERO, 0.0);
            for (number, step) in surfels.neighbours(surfel) {
                let weight = weights[number] / (1 << step.length_squared()) as f32;
                (sum, total) = (sum + found[number] * weight, total + weight);
            }
            sum / total
        });
    }
    let places = all.iter().map(|surfel| surfel.place);
    grid.fill((surfels.size, sphere.to(&surfels.stage)), places.zip(found));
}

#[inline(always)]
fn light_up<S: Simd>(
    _: S,
    (uniforms, maps): (&Uniforms, &PatchMaps),
    surfels: &[Surfel],
    nodes: &mut [Node],
) {
    for (surfels, nodes) in surfels.chunks(LANES).zip(nodes.chunks_mut(LANES)) {
        let lanes: [_; LANES] = from_fn(|lane| &surfels[lane % surfels.len()]);
        let patches = [
            math::Vec3::<S>::from_lanes(lanes.map(|surfel| surfel.position)),
            math::Vec3::from_lanes(lanes.map(|surfel| surfel.normal)),
            math::Vec3::from_lanes(lanes.map(|surfel| surfel.albedo)),
        ];
        let light = uniforms.first_light(maps, patches);
        let (direct, bounced) = (light.direct.to_lanes(), light.bounced.to_lanes());
        for (lane, (node, blocked)) in nodes.iter_mut().zip(light.blocked.to_array()).enumerate() {
            (node.direct, node.blocked, node.bounced) = (direct[lane], blocked, bounced[lane]);
        }
    }
}

/// Directions around +Z, as dense as their cosine: a sunflower's spiral, lifted from the unit disc.
fn rays() -> [Vec3; RAYS] {
    from_fn(|ray| {
        let (area, turns) = ((ray as f32 + 0.5) / RAYS as f32, (ray as f64 * GOLDEN_STEP).fract());
        (Vec2::from_angle(TAU * turns as f32) * area.sqrt()).extend((1.0 - area).sqrt())
    })
}

/// Z is along the normal. Neighbours are turned far apart about it, so their errors cancel in a blur.
fn axes_of(surfel: &Surfel) -> glam::Mat3 {
    let turns = surfel.position.floor().dot(Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5));
    let (turn, normal) = (Vec2::from_angle(TAU * turns.fract()), surfel.normal);
    let (right, up) = normal.any_orthonormal_pair();
    glam::Mat3::from_cols(right * turn.x + up * turn.y, up * turn.x - right * turn.y, normal)
}
