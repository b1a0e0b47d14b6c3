//! The default model: a tin rocket on a desk stand.

use std::f32::consts::{FRAC_PI_2, TAU};

use rastile::glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use serde_json::{Value, json};

use crate::glb::Glb;
use crate::mesh::{Mesh, bezier, circle, rounded};
use crate::{Result, paint};

/// Where the portholes are along the hull, from 0 at the tail to 1 at the nose, and their radii.
pub const PORTHOLES: [(f32, f32); 2] = [(0.645, 0.15), (0.46, 0.105)];

/// The hull's radius and height.
pub fn hull_profile(v: f32) -> Vec2 {
    bezier([[0.25, 0.0], [0.6, 0.65], [0.56, 1.6], [0.0, 2.15]], v)
}

/// The meshes, one for each material.
#[derive(Default)]
struct Parts {
    hull: Mesh,
    enamel: Mesh,
    brass: Mesh,
    chrome: Mesh,
    glass: Mesh,
    glow: Mesh,
    wood: Mesh,
}

pub fn glb() -> Result<Vec<u8>> {
    let flight = Affine3A::from_rotation_y(0.3)
        * Affine3A::from_translation(vec3(-0.72, 0.98, 0.0))
        * Affine3A::from_rotation_z(-0.98);
    let mut parts = Parts::default();
    parts.add_body(flight);
    for fin in 0..3 {
        parts.add_fin(flight * Affine3A::from_rotation_y(TAU * (0.5 + fin as f32 / 3.0)));
    }
    for side in [0.0, 0.5] {
        for (v, radius) in PORTHOLES {
            parts.add_porthole(flight * Affine3A::from_rotation_y(TAU * side) * on_hull(v), radius);
        }
    }
    parts.add_stand(Affine3A::from_rotation_y(0.3));
    parts.write()
}

/// Stands +Y on the front of the hull.
fn on_hull(v: f32) -> Affine3A {
    let (point, slope) = (hull_profile(v), hull_profile(v + 0.01) - hull_profile(v - 0.01));
    let tilt = Quat::from_rotation_x(FRAC_PI_2 + libm::atan2f(slope.x, slope.y));
    Affine3A::from_rotation_translation(tilt, vec3(0.0, point.y, point.x))
}

fn shift(x: f32, y: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, y, 0.0))
}

impl Parts {
    fn add_body(&mut self, place: Affine3A) {
        #[rustfmt::skip]
        const NOZZLE: [[f32; 2]; 9] = [
            [0.0, -0.1], [0.14, -0.1], [0.2, -0.24], [0.225, -0.29], [0.26, -0.27], [0.23, -0.19],
            [0.15, -0.08], [0.17, -0.02], [0.25, 0.0],
        ];
        const SPIKE: [[f32; 2]; 6] =
            [[0.105, 2.04], [0.08, 2.1], [0.025, 2.16], [0.015, 2.24], [0.009, 2.34], [0.008, 2.4]];
        self.hull.add(&Mesh::lathe([72, 44], hull_profile), place);
        self.chrome.add(&Mesh::lathe([48, 28], |v| rounded(&NOZZLE, v)), place);
        self.glow.add(&Mesh::ball(8, 0.16, 0.07), place * shift(0.0, -0.16));
        self.brass.add(&Mesh::torus([48, 10], 0.25, 0.028), place);
        self.chrome.add(&Mesh::lathe([32, 16], |v| rounded(&SPIKE, v)), place);
        self.brass.add(&Mesh::ball(10, 0.032, 0.032), place * shift(0.0, 2.41));
    }

    fn add_fin(&mut self, place: Affine3A) {
        let fin = Mesh::surface([28, 20], |u, v| {
            let leading = bezier([[0.38, 0.92], [0.76, 0.62], [0.78, 0.05]], v);
            let trailing = bezier([[0.24, 0.14], [0.62, 0.2], [0.74, -0.2]], v);
            let section = circle(u);
            trailing.lerp(leading, 0.5 + 0.5 * section.x).extend(section.y * (0.06 - 0.035 * v))
        });
        self.enamel.add(&fin, place);
        let pod = place * shift(0.76, -0.1);
        self.enamel.add(&Mesh::ball(14, 0.068, 0.27), pod);
        self.brass.add(&Mesh::ball(8, 0.04, 0.05), pod * shift(0.0, -0.26));
    }

    fn add_porthole(&mut self, place: Affine3A, radius: f32) {
        let rim = [[0.034, -0.07], [0.036, 0.0], [0.034, 0.022], [-0.008, 0.024], [-0.012, 0.0]];
        self.brass.add(&Mesh::lathe([40, 12], |v| rounded(&rim, v) + vec2(radius, 0.0)), place);
        self.glass.add(&Mesh::ball(16, radius, 0.6 * radius), place);
        for bolt in 0..8 {
            let around = Affine3A::from_rotation_y(TAU * bolt as f32 / 8.0);
            let bolt = Mesh::ball(4, 0.01, 0.008);
            self.chrome.add(&bolt, place * around * shift(radius + 0.014, 0.021));
        }
    }

    fn add_stand(&mut self, place: Affine3A) {
        #[rustfmt::skip]
        const BASE: [[f32; 2]; 11] = [
            [0.0, 0.0], [0.6, 0.0], [0.66, 0.0], [0.66, 0.04], [0.66, 0.08], [0.61, 0.085],
            [0.58, 0.1], [0.57, 0.15], [0.52, 0.15], [0.3, 0.155], [0.0, 0.155],
        ];
        const FOOT: [[f32; 2]; 6] =
            [[0.2, 0.15], [0.2, 0.18], [0.16, 0.185], [0.08, 0.2], [0.06, 0.26], [0.04, 0.3]];
        let mut base = Mesh::lathe([64, 36], |v| rounded(&BASE, v));
        let planar = |point: &Vec3| vec2(point.x, point.z + 0.5 * point.y) * 0.65 + 0.5;
        base.uvs = base.positions.iter().map(planar).collect();
        self.wood.add(&base, place);
        self.brass.add(&Mesh::torus([64, 8], 0.6, 0.014), place * shift(0.0, 0.094));
        self.brass.add(&Mesh::lathe([40, 16], |v| rounded(&FOOT, v)), place);
        let spine = |v| bezier([[0.0, 0.2], [-0.02, 0.6], [0.42, 0.75], [0.3, 1.3]], v);
        let arm = Mesh::surface([16, 24], |u, v| {
            let across = -(spine(v + 0.01) - spine(v - 0.01)).normalize().perp();
            let section = circle(u) * (0.042 - 0.012 * v);
            (spine(v) + across * section.x).extend(-section.y)
        });
        self.chrome.add(&arm, place);
    }

    fn write(&self) -> Result<Vec<u8>> {
        let mut glb = Glb::new();
        let maps = paint::hull();
        let surface = glb.png(&maps.surface)?;
        let hull = json!({
            "name": "hull",
            "pbrMetallicRoughness": {
                "baseColorTexture": glb.png(&maps.colour)?,
                "metallicRoughnessTexture": surface,
            },
            "occlusionTexture": surface,
            "normalTexture": glb.png(&maps.normal)?,
        });
        glb.part(&self.hull, hull);
        let mut wood = plain("walnut", Vec3::ONE, 0.0, 0.3);
        wood["pbrMetallicRoughness"]["baseColorTexture"] = glb.jpeg(&paint::walnut())?;
        glb.part(&self.wood, wood);
        glb.part(&self.enamel, plain("fins", paint::RED, 0.0, 0.18));
        glb.part(&self.brass, plain("brass", vec3(0.92, 0.66, 0.26), 1.0, 0.22));
        glb.part(&self.chrome, plain("chrome", vec3(0.78, 0.79, 0.82), 1.0, 0.1));
        glb.part(&self.glass, plain("portholes", vec3(0.03, 0.22, 0.36), 0.9, 0.05));
        let mut glow = plain("exhaust", Vec3::ZERO, 0.0, 1.0);
        glow["emissiveFactor"] = json!([1.0, 0.35, 0.04]);
        glb.part(&self.glow, glow);
        Ok(glb.finish())
    }
}

fn plain(name: &str, colour: Vec3, metallic: f32, roughness: f32) -> Value {
    json!({
        "name": name,
        "pbrMetallicRoughness": {
            "baseColorFactor": colour.extend(1.0).to_array(),
            "metallicFactor": metallic,
            "roughnessFactor": roughness,
        },
    })
}
