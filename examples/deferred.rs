//! Deferred shading: a G-buffer, then 300 lamps that each shade only what they reach. It writes
//! `deferred.png`.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use rastile::color::ToneMap;
use rastile::math::{Simd, Transform, Vec2, Vec3, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Topology};
use rastile::pipeline::{Attachment, Blend, ColorTarget, Compare, Cull, Draw, Pass, Pipeline};
use rastile::shader::{Flat, Fragment, FragmentOutputs, ScreenShader, Shader, Vertex};
use rastile::{Format, Target, export, glam, pool::Pool};

const STEPS: usize = 32;
const REACH: f32 = 2.2;

/// Ellipsoids, one to an instance, each with a centre, radii and a colour.
struct Balls {
    world_to_clip: glam::Mat4,
    centres: Vec<glam::Vec3>,
    radii: Vec<glam::Vec3>,
    colors: Vec<glam::Vec3>,
}

impl Balls {
    fn new(world_to_clip: glam::Mat4, balls: impl Iterator<Item = [glam::Vec3; 3]>) -> Self {
        let (centres, radii, colors) = balls.map(<(_, _, _)>::from).collect();
        Self { world_to_clip, centres, radii, colors }
    }

    /// A vertex of one strip that winds from pole to pole, and the normal there.
    #[inline(always)]
    fn surface<S: Simd>(&self, vertex: Vertex<S>) -> (Vec3<S>, Vec3<S>) {
        let turns = (vertex.index() >> 1).to_f32() / STEPS as f32 - (vertex.index() & 1).to_f32();
        let (around, down) = (turns * -TAU, (turns * (2.0 / STEPS as f32)).saturate() * PI);
        let unit = vec3(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
        let radii = vertex.read_instance(&self.radii);
        (unit * radii + vertex.read_instance(&self.centres), (unit / radii).normalize())
    }

    fn draw<'a>(&self, shader: &'a impl Shader) -> Draw<'a> {
        let strip = Draw::new(shader, (STEPS + 2) * STEPS + 2).topology(Topology::TriangleStrip);
        strip.instances(self.centres.len())
    }
}

/// Fills the G-buffer: albedo, position and normal.
impl Shader for Balls {
    type Varyings<S: Simd> = (Flat<Vec3<S>>, Vec3<S>, Vec3<S>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let (position, normal) = self.surface(vertex);
        let albedo = Flat(vertex.read_instance(&self.colors));
        (self.world_to_clip.apply(position), (albedo, position, normal))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().0.0.extend(1.0)
    }

    #[inline(always)]
    fn outputs<S: Simd>(&self, fragment: &Fragment<S, Self>, outputs: &mut FragmentOutputs) {
        let (_, position, normal) = fragment.varyings();
        outputs.set(1, position);
        outputs.set(2, normal.normalize());
    }
}

/// Each lamp is drawn as the ball that it reaches, and lights what the G-buffer has behind it.
struct Lamps<'a> {
    balls: Balls,
    g_buffer: &'a [Target; 3],
}

impl Shader for Lamps<'_> {
    type Varyings<S: Simd> = (Flat<Vec3<S>>, Flat<Vec3<S>>);

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Self::Varyings<S>) {
        let Balls { world_to_clip, centres, colors, .. } = &self.balls;
        let lamp = (Flat(vertex.read_instance(centres)), Flat(vertex.read_instance(colors)));
        (world_to_clip.apply(self.balls.surface(vertex).0), lamp)
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        let (Flat(centre), Flat(color)) = fragment.varyings();
        let (x, y) = (fragment.position().x.to_i32(), fragment.position().y.to_i32());
        let [albedo, position, normal] = self.g_buffer;
        let to_lamp = centre - position.fetch(x, y).xyz();
        let fade = (1.0 - to_lamp.length() / (0.98 * REACH)).max(0.0);
        let facing = normal.fetch(x, y).xyz().dot(to_lamp.normalize()).max(0.0);
        (albedo.fetch(x, y).xyz() * color * (facing * fade * fade)).extend(1.0)
    }
}

struct ToDisplay<'a>(&'a Target);

impl ScreenShader for ToDisplay<'_> {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        ToneMap::Aces.apply(self.0.fetch(pixel.x.to_i32(), pixel.y.to_i32()).xyz()).extend(1.0)
    }
}

fn main() -> rastile::Result<()> {
    use glam::{Vec3, camera::rh, vec3};
    let view = rh::view::look_at_mat4(vec3(0.0, 9.0, 15.0), vec3(0.0, 0.0, 1.5), Vec3::Y);
    let world_to_clip = rh::proj::directx::perspective(0.65, 4.0 / 3.0, 1.0, 80.0) * view;
    // Sunflower seeds: evenly spread, and in no rows.
    let seed = |n: i32, spacing: f32, y: f32| {
        let place = glam::Vec2::from_angle(n as f32 * 2.39996) * (n as f32 + 0.5).sqrt() * spacing;
        vec3(place.x, y, place.y)
    };
    let floor = [Vec3::ZERO, vec3(40.0, 0.001, 40.0), Vec3::splat(0.5)];
    let pebbles = (0..150).map(|n| [seed(n, 1.05, 0.5), Vec3::splat(0.5), Vec3::splat(0.9)]);
    let scene = Balls::new(world_to_clip, pebbles.chain([floor]));
    let hue = |n: i32| vec3(0.0, 2.1, 4.2).map(|phase| (n as f32 + phase).cos().max(0.0).powi(2));
    let lamps = (0..300).map(|n| [seed(n, -0.75, 1.25), Vec3::splat(REACH), hue(n) * 4.0]);

    let mut pipeline = Pipeline::new(Arc::new(Pool::default()));
    let target = |format| Target::with_format(1024, 768, format);
    let mut g_buffer =
        [target(Format::Srgba8)?, target(Format::Rgb32Float)?, target(Format::Rgb32Float)?];
    let draw = scene.draw(&scene).targets(&[ColorTarget::REPLACE; 3]);
    pipeline.render_to(&mut g_buffer.each_mut().map(Attachment::from), &Pass::new(), &[draw])?;

    let lamps = Lamps { balls: Balls::new(world_to_clip, lamps), g_buffer: &g_buffer };
    let draw = lamps.balls.draw(&lamps).cull(Cull::Front).depth_test(Compare::Always);
    let mut light = target(Format::Rgb32Float)?;
    pipeline.render(&mut light, &Pass::new(), &[draw.blend(Blend::ADD)])?;

    let (mut screen, to_display) = (target(Format::Srgba8)?, ToDisplay(&light));
    let pass = Pass::new().backdrop(&to_display).antialiasing(Antialiasing::Fxaa);
    pipeline.render(&mut screen, &pass, &[])?;
    export::save(&screen.to_image(), "deferred.png")
}
