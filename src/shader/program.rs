//! Shaders with their types erased. The pipeline makes one virtual call per batch.

use bytemuck::Zeroable;

use super::interpolation::{BatchData, store_corner, store_flat};
use super::{Batch, Hints, ScreenBatch, ScreenShader, Shader, Varyings, Vertex};
use crate::math::{F32, I32, Simd, Vec4, vec4};
use crate::simd::{LANES, Lanes, Level, dispatch};

/// The widest line or point, in pixels.
pub const MAX_WIDTH: f32 = 512.0;

/// The vertex numbers at the corners of sixteen primitives. A line or a point repeats its last.
#[derive(Clone, Copy, Zeroable)]
pub struct Corners {
    pub vertices: [Lanes<i32>; 3],
    pub instance: Lanes<i32>,
    /// Each primitive's number in its instance.
    pub primitive: Lanes<i32>,
}

/// The clip-space positions at the corners of sixteen primitives.
#[derive(Clone, Copy, Zeroable)]
pub struct ClipCorners([[Lanes<f32>; 4]; 3]);

impl Corners {
    #[inline(always)]
    fn vertex<S: Simd>(&self, corner: usize) -> Vertex<S> {
        Vertex { index: I32::load(&self.vertices[corner]), instance: I32::load(&self.instance) }
    }
}

impl ClipCorners {
    #[inline(always)]
    pub fn wide<S: Simd>(&self) -> [Vec4<S>; 3] {
        [load_vector(&self.0[0]), load_vector(&self.0[1]), load_vector(&self.0[2])]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [glam::Vec4; 3] {
        self.0.each_ref().map(|[x, y, z, w]| glam::vec4(x[lane], y[lane], z[lane], w[lane]))
    }
}

#[inline(always)]
fn load_vector<S: Simd>([x, y, z, w]: &[Lanes<f32>; 4]) -> Vec4<S> {
    vec4(F32::load(x), F32::load(y), F32::load(z), F32::load(w))
}

#[inline(always)]
fn store_vector<S: Simd>(vector: Vec4<S>, [x, y, z, w]: &mut [Lanes<f32>; 4]) {
    vector.x.store(x);
    vector.y.store(y);
    vector.z.store(z);
    vector.w.store(w);
}

/// Which of a shader's methods to run on a batch.
#[derive(Clone, Copy)]
pub enum Stage {
    Keep,
    Depth,
    Color,
}

pub trait Program: Sync {
    fn has_keep_stage(&self) -> bool;
    fn has_depth_stage(&self) -> bool;
    fn hints(&self) -> Hints<'_>;
    fn place(&self, level: Level, corners: &[Corners], positions: &mut [ClipCorners]);
    fn size_points(
        &self,
        level: Level,
        corners: &[Corners],
        default: f32,
        sizes: &mut [Lanes<f32>],
    );
    /// Runs the whole vertex shader on the primitives in `data`, now that they are known to show.
    fn prepare(&self, level: Level, data: &mut BatchData);
    fn shade(&self, level: Level, stage: Stage, data: &mut BatchData);
}

impl<P: Shader> Program for P {
    fn has_keep_stage(&self) -> bool {
        self.discards()
    }

    fn has_depth_stage(&self) -> bool {
        self.writes_depth()
    }

    fn hints(&self) -> Hints<'_> {
        self.pipeline_hints()
    }

    fn size_points(
        &self,
        level: Level,
        corners: &[Corners],
        default: f32,
        sizes: &mut [Lanes<f32>],
    ) {
        dispatch!(level, |simd| {
            for (corners, sizes) in corners.iter().zip(sizes) {
                size_points(simd, self, corners, default).store(sizes);
            }
        });
    }

    fn place(&self, level: Level, corners: &[Corners], positions: &mut [ClipCorners]) {
        dispatch!(level, |simd| place(simd, self, corners, positions));
    }

    fn prepare(&self, level: Level, data: &mut BatchData) {
        dispatch!(level, |simd| prepare(simd, self, data));
    }

    fn shade(&self, level: Level, stage: Stage, data: &mut BatchData) {
        match stage {
            Stage::Keep => dispatch!(level, |simd| keep(simd, self, data)),
            Stage::Depth => dispatch!(level, |simd| depth(simd, self, data)),
            Stage::Color => dispatch!(level, |simd| color(simd, self, data)),
        }
    }
}

#[inline(always)]
fn place<S: Simd>(_: S, shader: &impl Shader, corners: &[Corners], positions: &mut [ClipCorners]) {
    for (corners, positions) in corners.iter().zip(positions) {
        for (corner, position) in positions.0.iter_mut().enumerate() {
            store_vector(shader.position::<S>(corners.vertex(corner)), position);
        }
    }
}

#[inline(always)]
fn size_points<S: Simd>(_: S, shader: &impl Shader, corners: &Corners, default: f32) -> F32<S> {
    match shader.point_size::<S>(corners.vertex(0)) {
        Some(sizes) => sizes.clamp(0.0, MAX_WIDTH),
        None => F32::splat(default),
    }
}

#[inline(always)]
fn prepare<S: Simd, P: Shader>(simd: S, shader: &P, data: &mut BatchData) {
    let (count, read) = (<P::Varyings<S>>::COUNT, shader.pipeline_hints().varyings);
    if data.varyings.len() < count {
        data.varyings.resize(count, Zeroable::zeroed());
    }
    for group in 0..data.primitive_count.div_ceil(LANES).min(data.corners.len()) {
        let mut clip = [Vec4::splat(0.0); 3];
        let second_provokes = data.second_provokes::<S>(group);
        let tables = &mut data.varyings[..count];
        for (corner, clip) in clip.iter_mut().enumerate() {
            let (position, varyings) = shader.vertex::<S>(data.corners[group].vertex(corner));
            *clip = position;
            // Only an argument can carry the attribute, hence `identity`.
            let mut store = std::convert::identity(
                #[inline(always)]
                |index: usize, flat: bool, value| {
                    if index >= read {
                        return;
                    }
                    if flat {
                        store_flat(&mut tables[index], (group, corner), second_provokes, value);
                    } else {
                        store_corner(&mut tables[index], group, corner, value);
                    }
                },
            );
            varyings.take_apart(0, &mut store);
        }
        let mut sizes = Lanes::default();
        if data.projection.corners == 1 {
            let default = data.projection.point_size;
            size_points(simd, shader, &data.corners[group], default).store(&mut sizes);
        }
        data.set_planes(group, &clip, &sizes);
    }
}

#[inline(always)]
fn keep<S: Simd, P: Shader>(_: S, shader: &P, data: &mut BatchData) {
    let mut batch = Batch::<S, P>::new(data);
    for index in 0..batch.len() {
        batch.set_kept(index, shader.keep(&batch.fragment(index)));
    }
}

#[inline(always)]
fn depth<S: Simd, P: Shader>(_: S, shader: &P, data: &mut BatchData) {
    let mut batch = Batch::<S, P>::new(data);
    for index in 0..batch.len() {
        batch.set_depth(index, shader.depth(&batch.fragment(index)));
    }
}

#[inline(always)]
fn color<S: Simd, P: Shader>(_: S, shader: &P, data: &mut BatchData) {
    data.output.begin_batch();
    shader.batch(&mut Batch::<S, P>::new(data));
}

pub trait ScreenProgram: Sync {
    /// Colours 4×4 blocks, given their top left pixels and the step from lane to lane, as the bits of each channel.
    fn paint(&self, level: Level, blocks: (&[glam::Vec2], i32), data: &mut BatchData);
}

impl<P: ScreenShader> ScreenProgram for P {
    fn paint(&self, level: Level, blocks: (&[glam::Vec2], i32), data: &mut BatchData) {
        dispatch!(level, |simd| paint(simd, self, blocks, data));
    }
}

#[inline(always)]
fn paint<S: Simd>(
    _: S,
    shader: &impl ScreenShader,
    blocks: (&[glam::Vec2], i32),
    data: &mut BatchData,
) {
    data.output.begin_batch();
    shader.batch(&mut ScreenBatch::<S>::new(blocks, &mut data.output));
}
