//! A first triangle, written to `triangle.png`.

use std::sync::Arc;

use rastile::math::{Simd, Vec3, Vec4};
use rastile::pipeline::{Antialiasing, Draw, Pass, Pipeline};
use rastile::pool::Pool;
use rastile::shader::{Fragment, Shader, Vertex};
use rastile::{Target, export, glam};

/// A shader's fields are its vertex buffers and its uniforms.
struct Triangle {
    positions: [[f32; 2]; 3],
    colors: [[f32; 3]; 3],
}

impl Shader for Triangle {
    type Varyings<S: Simd> = Vec3<S>;

    #[inline(always)]
    fn vertex<S: Simd>(&self, vertex: Vertex<S>) -> (Vec4<S>, Vec3<S>) {
        (vertex.read(&self.positions).extend(0.0).extend(1.0), vertex.read(&self.colors))
    }

    #[inline(always)]
    fn fragment<S: Simd>(&self, fragment: &Fragment<S, Self>) -> Vec4<S> {
        fragment.varyings().extend(1.0)
    }
}

fn main() -> rastile::Result<()> {
    let triangle = Triangle {
        positions: [[-0.65, -0.75], [0.65, -0.75], [0.0, 0.75]],
        colors: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    };
    let night = glam::vec4(0.01, 0.012, 0.02, 1.0);
    let pass = Pass::new().clear_color(night).antialiasing(Antialiasing::Msaa4);

    let mut target = Target::new(800, 600)?;
    let mut pipeline = Pipeline::new(Arc::new(Pool::default()));
    pipeline.render(&mut target, &pass, &[Draw::new(&triangle, 3)])?;
    export::save(&target.to_image(), "triangle.png")
}
