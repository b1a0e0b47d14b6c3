//! What skinning and morphing a quarter of a million vertices add to a frame of 1080p.
#![allow(missing_docs)]

use std::sync::Arc;
use std::time::Instant;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::glam::{Vec3, vec3};
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Model, Renderer, Settings};
use rastile::scene::Moment;
use rastile::{Target, assets};
use serde_json::json;

const SIDE: u32 = 500;

/// A tube that an animation bends with a skin, or swells with a morph target.
fn tube(skinned: bool) -> (serde_json::Value, Vec<u8>) {
    let vertices =
        || (0..SIDE * SIDE).map(|n| [n % SIDE, n / SIDE].map(|n| n as f32 / (SIDE - 1) as f32));
    let normals =
        Vec::from_iter(vertices().map(|[u, _]| vec3((u * 6.3).sin(), 0.0, (u * 6.3).cos())));
    let positions =
        Vec::from_iter(vertices().zip(&normals).map(|([_, v], n)| n * 0.3 + Vec3::Y * v));
    let weights = Vec::from_iter(vertices().map(|[_, v]| [1.0 - v, v, 0.0, 0.0]));
    let corners = (0..SIDE * (SIDE - 1)).filter(|n| n % SIDE < SIDE - 1);
    let indices =
        Vec::from_iter(corners.flat_map(|n| [n, n + 1, n + SIDE, n + 1, n + SIDE + 1, n + SIDE]));

    let (mut bytes, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |data: &[u8], kind: &str, component: u32, size: usize| {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len()}));
        let (view, count) = (views.len() - 1, data.len() / size);
        accessors.push(
            json!({"bufferView": view, "type": kind, "componentType": component, "count": count}),
        );
        bytes.extend_from_slice(data);
        view
    };
    let position = add(bytemuck::cast_slice(&positions), "VEC3", 5126, 12);
    let normal = add(bytemuck::cast_slice(&normals), "VEC3", 5126, 12);
    let weight = add(bytemuck::cast_slice(&weights), "VEC4", 5126, 16);
    let joint = add(&[0, 1, 0, 0].repeat(positions.len()), "VEC4", 5121, 4);
    let index = add(bytemuck::cast_slice(&indices), "SCALAR", 5125, 4);
    let ramp = add(bytemuck::cast_slice(&[0f32, 1.0]), "SCALAR", 5126, 4);
    let slide = add(bytemuck::cast_slice(&[Vec3::ZERO, Vec3::X * 0.2]), "VEC3", 5126, 12);

    let mut attributes = json!({"POSITION": position, "NORMAL": normal});
    let mut mesh_node = json!({"mesh": 0});
    let (mut output, mut target) = (ramp, json!({"node": 0, "path": "weights"}));
    if skinned {
        (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joint.into(), weight.into());
        mesh_node["skin"] = 0.into();
        (output, target) = (slide, json!({"node": 2, "path": "translation"}));
    }
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": bytes.len(), "uri": "tube.bin"}],
        "bufferViews": views,
        "accessors": accessors,
        "meshes": [{"primitives": [{"attributes": attributes, "indices": index, "targets": [{"POSITION": position}]}]}],
        "nodes": [mesh_node, {}, {}],
        "skins": [{"joints": [1, 2]}],
        "scenes": [{"nodes": [0, 1, 2]}],
        "animations": [{"samplers": [{"input": ramp, "output": output}], "channels": [{"sampler": 0, "target": target}]}],
    });
    (document, bytes)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (pool, folder) = (Arc::new(Pool::default()), tempfile::tempdir()?);
    let loader = Loader::new(&pool);
    let sky = Environment::new(&assets::studio(&loader)?, &pool);
    let (mut renderer, mut target) = (Renderer::new(pool.clone()), Target::new(1920, 1080)?);
    for (name, skinned) in [("skinned", true), ("morphed", false)] {
        let (document, bytes) = tube(skinned);
        std::fs::write(folder.path().join("tube.bin"), bytes)?;
        std::fs::write(folder.path().join("tube.gltf"), document.to_string())?;
        let mut model = Model::new(loader.model(folder.path().join("tube.gltf"))?, &pool)?;
        let camera = Framing::new(1920, 1080).fit(model.scene(), model.pose()).camera();
        let (mut posing, mut drawing) = (f64::MAX, f64::MAX);
        for frame in 1..=40 {
            let start = Instant::now();
            model.set_time(Some(Moment::new(0, f64::from(frame) / 400.0)), &pool)?;
            let posed = Instant::now();
            renderer.render(&model, &sky, &camera, &Settings::default(), &mut target)?;
            posing = posing.min(1e3 * (posed - start).as_secs_f64());
            drawing = drawing.min(1e3 * posed.elapsed().as_secs_f64());
        }
        println!("{name}: {posing:.1} ms to pose, {drawing:.1} ms to draw");
    }
    Ok(())
}
