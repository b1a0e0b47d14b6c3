//! Render to a texture, then sample it in a second pass that makes it glow: `post_effect.png`.

use std::f32::consts::TAU;
use std::sync::Arc;

use rastile::color::ToneMap;
use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline, Topology};
use rastile::pool::Pool;
use rastile::shader::{Fragment, ScreenShader, Shader, Vertex};
use rastile::texture::{Coords, Sampler, Texture, Wrap};
use rastile::{Format, Target, export, glam};

const WIDTH: u32 = 1024;
const HEIGHT: u32 = 768;
const RINGS: usize = 28;
const SEGMENTS: usize = 200;

/// Neon rings around a torus, one to an instance, with no vertex buffers at all.
struct Neon {
    world_to_clip: glam::Mat4,
}

impl Shader for Neon {
    type Varyings<S: Simd> = Vec3<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Vec3<S>) {
        let ring = vertex.instance().to_f32() * (TAU / RINGS as f32);
        let along = vertex.index().to_f32() * (TAU / SEGMENTS as f32);
        let (radius, turn) = (2.0 + along.cos() * 0.8, ring + along);
        let position = vec3(radius * turn.cos(), along.sin() * 0.8, radius * turn.sin());
        let color = vec3(0.05, 0.6, 2.0).mix(vec3(2.5, 0.1, 0.5), ring.cos() * 0.5 + 0.5);
        (self.world_to_clip.apply(position), color * (position.z * 0.5).exp2())
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().extend(1.0)
    }
}

/// Adds blurred copies of a picture to it. Its smaller mip levels are those copies.
struct Glow<'a>(&'a Texture);

impl ScreenShader for Glow<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        let sampler = Sampler::TRILINEAR.wrap(Wrap::Border, Wrap::Border);
        let size = self.0.size().as_vec2();
        let mut light = self.0.sample(&sampler, Coords::at_level(pixel / size, 0.0));
        for level in 1..7 {
            for [x, y] in [[-0.75, -0.25], [0.25, -0.75], [0.75, 0.25], [-0.25, 0.75]] {
                let uv = (pixel + glam::vec2(x, y) * (1 << level) as f32) / size;
                light += self.0.sample(&sampler, Coords::at_level(uv, level as f32)) * 0.05;
            }
        }
        ToneMap::Aces.apply(light.xyz()).extend(1.0)
    }
}

fn main() -> rastile::Result<()> {
    let pool = Arc::new(Pool::default());
    let mut pipeline = Pipeline::new(pool.clone());

    let (eye, centre) = (glam::vec3(0.0, 5.0, 6.5), glam::vec3(0.0, -0.4, 0.0));
    let view =
        glam::camera::rh::view::look_at_mat4(eye, centre, glam::vec3(0.25, 1.0, 0.0).normalize());
    let aspect = WIDTH as f32 / HEIGHT as f32;
    let projection = glam::camera::rh::proj::directx::perspective(0.65, aspect, 1.0, 30.0);
    let neon = Neon { world_to_clip: projection * view };
    let rings = Draw::new(&neon, SEGMENTS + 1).topology(Topology::LineStrip).instances(RINGS);

    // A float target keeps the light that is brighter than white.
    let mut scene = Target::with_format(WIDTH, HEIGHT, Format::Float)?;
    let pass = Pass::new().antialiasing(Antialiasing::Msaa4);
    pipeline.render(&mut scene, &pass, &[rings.line_width(2.0)])?;
    let texture = Texture::from_target(&scene, &pool)?;

    let mut screen = Target::new(WIDTH, HEIGHT)?;
    pipeline.render(&mut screen, &Pass::new().backdrop(&Glow(&texture)), &[])?;
    export::save(&screen.to_image(), "post_effect.png")
}
