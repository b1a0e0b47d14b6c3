//! Draws the flock: one instanced draw of paper birds, against an evening sky.

use std::f32::consts::TAU;

use rastile::glam::{self, Mat4};
use rastile::math::{F32, I32, Simd, Transform, Vec2, Vec3, Vec4, vec3};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline};
use rastile::shader::{Attribute, Fragment, ScreenShader, Shader, Vertex};
use rastile::{Result, Target};

use crate::simulation::{Boid, Flock};

/// The camera looks along -Z from this far away.
const DISTANCE: f32 = 52.0;
/// Half the height of the view at that distance.
const HALF_HEIGHT: f32 = 20.0;

/// Two wings and a keel, as right, up and forward. The last number is how much the corner flaps.
const BIRD: [[f32; 4]; 5] = [
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, -0.4, 0.0],
    [-1.0, 0.0, -0.6, 0.7],
    [1.0, 0.0, -0.6, 0.7],
    [0.0, -0.3, -0.7, 0.0],
];
const FACES: [u32; 9] = [0, 1, 2, 0, 3, 1, 0, 4, 1];

const HAZE: glam::Vec3 = glam::vec3(0.42, 0.2, 0.26);

/// The point at the flock's usual depth that shows at `pixel`.
pub fn point_at(pixel: glam::Vec2, target: &Target) -> glam::Vec3 {
    let size = size_of(target);
    ((2.0 * pixel - size) / size.y * glam::vec2(HALF_HEIGHT, -HALF_HEIGHT)).extend(0.0)
}

pub fn draw(flock: &Flock, pipeline: &mut Pipeline, target: &mut Target) -> Result<()> {
    let size = size_of(target);
    let zoom = DISTANCE / HALF_HEIGHT;
    // A perspective view with the near plane at 1, and no far plane.
    let world_to_clip = Mat4::from_cols_array_2d(&[
        [zoom * size.y / size.x, 0.0, 0.0, 0.0],
        [0.0, zoom, 0.0, 0.0],
        [0.0, 0.0, -1.0, -1.0],
        [0.0, 0.0, DISTANCE - 1.0, DISTANCE],
    ]);
    let colors = [glam::vec3(0.004, 0.006, 0.03), glam::vec3(0.03, 0.05, 0.16)];
    let followers = Birds { boids: &flock.boids, world_to_clip, size: 0.26, colors };
    let gold = [glam::vec3(1.0, 0.75, 0.25); 2];
    let leader = Birds { boids: &[flock.leader], world_to_clip, size: 0.9, colors: gold };

    let sky = Sky { size };
    let pass = Pass::new().backdrop(&sky).antialiasing(Antialiasing::Msaa4);
    pipeline.render(target, &pass, &[followers.draw(), leader.draw()])
}

fn size_of(target: &Target) -> glam::Vec2 {
    glam::uvec2(target.width(), target.height()).as_vec2()
}

impl Attribute for Boid {
    /// Position and character, then velocity and beat.
    type Wide<S: Simd> = (Vec4<S>, Vec4<S>);

    #[inline(always)]
    fn gather<S: Simd>(boids: &[Self], index: I32<S>) -> Self::Wide<S> {
        let halves: &[[f32; 4]] = bytemuck::cast_slice(boids);
        (Attribute::gather(halves, index * 2), Attribute::gather(halves, index * 2 + 1))
    }
}

struct Birds<'a> {
    boids: &'a [Boid],
    world_to_clip: Mat4,
    size: f32,
    /// The colours of the two extremes of character.
    colors: [glam::Vec3; 2],
}

impl Birds<'_> {
    fn draw(&self) -> Draw<'_> {
        Draw::new(self, BIRD.len()).indices(&FACES).instances(self.boids.len())
    }
}

impl Shader for Birds<'_> {
    type Varyings<S: Simd> = Vec3<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Vec3<S>) {
        let (place, motion) = vertex.read_instance(self.boids);
        let (corner, flap) = (vertex.read(&BIRD), (motion.w * TAU).sin());
        let forward = motion.xyz().normalize();
        let right = forward.cross(glam::Vec3::Y).normalize();
        let up = right.cross(forward);
        let offset = right * corner.x + up * (corner.y + corner.w * flap) + forward * corner.z;
        let position = place.xyz() + offset * self.size;

        let plumage = Vec3::splat(self.colors[0]).mix(self.colors[1], place.w);
        // Raised wing tips catch the sun.
        let glint = Vec3::splat(glam::vec3(0.9, 0.36, 0.1)) * (corner.w * flap).max(0.0);
        let haze = (-position.z).smoothstep(-6.0, 50.0);
        (self.world_to_clip.apply(position), (plumage + glint).mix(HAZE, haze))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().extend(1.0)
    }
}

struct Sky {
    size: glam::Vec2,
}

impl ScreenShader for Sky {
    #[inline(always)]
    fn color<S: Simd>(&self, pixel: Vec2<S>) -> Vec4<S> {
        let down: F32<S> = pixel.y * self.size.y.recip();
        let high = vec3(0.06, 0.11, 0.33).mix(HAZE, down.smoothstep(-0.1, 0.75));
        let dusk = high.mix(glam::vec3(0.95, 0.42, 0.16), down.smoothstep(0.45, 1.1));
        let from_sun = (pixel - self.size * glam::vec2(0.7, 0.97)) * self.size.y.recip();
        let glow = 0.012 / (from_sun.dot(from_sun) + 0.012);
        (dusk + vec3(0.9, 0.6, 0.3) * glow).extend(1.0)
    }
}
