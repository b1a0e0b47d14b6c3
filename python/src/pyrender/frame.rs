//! One picture: the order of its draws, their state, and its passes.
//!
//! Everything is drawn upside down, as OpenGL's rows lie in memory. Samples and the rule for shared
//! edges then fall where they do there. Depth is reversed, with near at 1, where floats are finest.

use std::sync::{Arc, Mutex};

use rastile::glam::{DMat4, DVec3, Vec3, dvec3};
use rastile::pipeline::{
    Antialiasing, Blend, BlendEquation, BlendFactor, Cull, Draw, Pass, Pipeline, PolygonMode,
};
use rastile::{Format, Result, Target};

use super::job::{Node, Options, Primitive, flags};
use super::light::{self, Lamp};
use super::shader::Lit;
use super::solid::{FROM_OPENGL, as_in_opengl, draw_solid};
use super::{read_back, shadow};
use crate::threads::{lock, pool};

/// Where the first of a pixel's four samples lies from its centre. pyrender's depths are taken there.
const FIRST_SAMPLE: [f64; 2] = [-0.125, -0.375];

/// pyrender weighs alpha as it weighs colour.
const OVER: Blend =
    Blend::new(BlendFactor::SourceAlpha, BlendEquation::Add, BlendFactor::OneMinusSourceAlpha);

/// Working memory. It belongs to the process, since programs make a renderer for each picture.
struct Scratch {
    pipeline: Pipeline,
    picture: Target,
    depths: Target,
    shadow_maps: Vec<Target>,
}

static SPARE: Mutex<Vec<Scratch>> = Mutex::new(Vec::new());

/// The colour bytes, unless the flags leave them out, and the depths.
pub fn draw(options: &Options, mut nodes: Vec<Node>) -> Result<(Option<Vec<u8>>, Vec<f32>)> {
    let eye = options.camera_pose.0.w_axis.truncate();
    // The bits of a positive float are in its order, so this puts the farthest first.
    nodes.sort_by_cached_key(|node| {
        (node.is_drawn_late(), !node.pose.w_axis.truncate().distance(eye).to_bits())
    });

    let mut scratch = Scratch::take(options.threads)?;
    let result = scratch.draw(options, &nodes, eye);
    lock(&SPARE).push(scratch);
    result
}

impl Scratch {
    fn take(threads: usize) -> Result<Self> {
        let pool = pool(threads)?;
        let mut spare = lock(&SPARE);
        if let Some(at) = spare.iter().position(|it| Arc::ptr_eq(it.pipeline.pool(), &pool)) {
            return Ok(spare.swap_remove(at));
        }
        Ok(Self {
            pipeline: Pipeline::new(pool),
            picture: Target::with_format(1, 1, Format::Rgba8)?.with_depth(),
            depths: Target::with_format(1, 1, Format::Depth)?,
            shadow_maps: Vec::new(),
        })
    }

    fn draw(
        &mut self,
        options: &Options,
        nodes: &[Node],
        eye: DVec3,
    ) -> Result<(Option<Vec<u8>>, Vec<f32>)> {
        let (pipeline, (width, height)) = (&mut self.pipeline, options.size);
        let depth_only = options.has(flags::DEPTH_ONLY);
        let target = if depth_only { &mut self.depths } else { &mut self.picture };
        target.resize(width, height)?;
        let projection = FROM_OPENGL * options.projection.0;
        let to_clip = projection * options.camera_pose.0.inverse();

        if options.has(flags::SEG) {
            draw_solid(pipeline, target, nodes, to_clip, options.point_size)?;
        } else if depth_only {
            // One sample is enough, if the picture is moved to put it where the first would be.
            let [x, y] = FIRST_SAMPLE;
            let shift = dvec3(-2.0 * x / f64::from(width), 2.0 * y / f64::from(height), 0.0);
            let to_clip = DMat4::from_translation(shift) * to_clip;
            draw_solid(pipeline, target, nodes, to_clip, options.point_size)?;
        } else {
            let shadows = shadow::draw(pipeline, &mut self.shadow_maps, options, nodes, eye)?;
            let lamps = options.lights.iter().zip(shadows);
            let lamps = Vec::from_iter(lamps.map(|(light, shadow)| light.lamp(eye, shadow)));
            draw_lit(pipeline, target, (options, nodes, &lamps), to_clip, eye)?;
        }

        let pool = pipeline.pool();
        let color = (!depth_only).then(|| read_back::color(target, options.channels(), pool));
        Ok((color, read_back::depth(target, options, projection, pool)))
    }
}

fn draw_lit(
    pipeline: &mut Pipeline,
    target: &mut Target,
    (options, nodes, lamps): (&Options, &[Node], &[Lamp]),
    to_clip: DMat4,
    eye: DVec3,
) -> Result<()> {
    let origin = |node: &Node| (node.pose.w_axis.truncate() - eye).as_vec3();
    let lamps = Vec::from_iter(nodes.iter().map(|node| light::nearest(lamps, origin(node))));
    let ambient = (!options.has(flags::FLAT)).then_some(Vec3::from(options.ambient));
    let shaders = Vec::from_iter(nodes.iter().zip(&lamps).flat_map(|(node, lamps)| {
        node.instances().map(move |(primitive, pose)| {
            let from_eye = DMat4::from_translation(-eye) * pose;
            Lit::new(primitive, to_clip * pose, from_eye, ambient.map(|light| (light, &**lamps)))
        })
    }));
    let draws = Vec::from_iter(shaders.iter().map(|shader| {
        let draw = shader.primitive.draw(shader, options.point_size);
        with_material(as_in_opengl(draw), shader.primitive, options)
    }));
    let pass = Pass::new().clear_depth(0.0).clear_color(options.background.into());
    pipeline.render(target, &pass.antialiasing(Antialiasing::Msaa4), &draws)
}

fn with_material<'a>(mut draw: Draw<'a>, primitive: &Primitive, options: &Options) -> Draw<'a> {
    let material = primitive.material;
    if !(material.double_sided || options.has(flags::SKIP_CULL_FACES)) {
        draw = draw.cull(Cull::Back);
    }
    let wireframe = material.wireframe != options.has(flags::FLIP_WIREFRAME);
    if options.has(flags::ALL_WIREFRAME) || (wireframe && !options.has(flags::ALL_SOLID)) {
        draw = draw.polygon_mode(PolygonMode::Line);
    }
    if primitive.blends() { draw.blend(OVER) } else { draw }
}
