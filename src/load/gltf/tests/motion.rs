use std::f32::consts::FRAC_1_SQRT_2;

use glam::Mat4;

use super::*;
use crate::ErrorKind;

impl Builder {
    /// Animates the last node between keys at 1 and 3 seconds.
    pub fn animate(&mut self, path: &str, interpolation: &str, values: &[f32]) -> &mut Self {
        let shape = match path {
            "weights" => "SCALAR",
            "rotation" => "VEC4",
            _ => "VEC3",
        };
        let (input, output) = (self.accessor("SCALAR", &[1f32, 3.]), self.accessor(shape, values));
        let node = self.json["nodes"].as_array().unwrap().len() - 1;
        self.push(
            "animations",
            json!({
                "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
                "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            }),
        );
        self
    }

    /// Two joints, the second at x = 1. The vertices follow the first, the second, and both.
    pub fn skinned(&mut self) -> &mut Self {
        let binds = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::X)];
        let binds = self.accessor::<f32>("MAT4", bytemuck::cast_slice(&binds));
        self.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
        self.push("nodes", json!({"children": [2]}));
        self.push("nodes", json!({"translation": [1, 0, 0]}));
        self.attribute("JOINTS_0", "VEC4", &[0u8, 1, 0, 0].repeat(3));
        self.attribute("WEIGHTS_0", "VEC4", &[255u8, 0, 0, 0, 0, 255, 0, 0, 100, 100, 0, 0]);
        self.set("/nodes/0", json!({"skin": 0}))
    }

    /// Two targets, which move every vertex along z and along x.
    pub fn morphed(&mut self, vertices: usize) -> &mut Self {
        let targets = [[0f32, 0., 1.], [1., 0., 0.]]
            .map(|offset| json!({"POSITION": self.accessor("VEC3", &offset.repeat(vertices))}));
        self.set(PRIMITIVE, json!({"targets": targets}))
    }
}

fn origin_x(scene: &Scene, seconds: f64) -> f64 {
    vertices(scene, Some(seconds))[0].x
}

#[test]
fn step_and_linear_keys_hold_still_outside_their_range() {
    let times = [0.0, 1.0, 1.5, 3.0, 9.0];
    for (kind, expected) in
        [("STEP", [2.0, 2.0, 2.0, 6.0, 6.0]), ("LINEAR", [2.0, 2.0, 3.0, 6.0, 6.0])]
    {
        let scene =
            Builder::triangle().animate("translation", kind, &[2., 0., 0., 6., 0., 0.]).load();
        assert_eq!(times.map(|seconds| origin_x(&scene, seconds)), expected);
        assert_eq!((scene.animations[0].duration(), scene.bounds.min.x), (3.0, 0.0));
    }
}

#[test]
fn cubic_keys_reproduce_a_cubic() {
    // x = t³, whose slope is 3t². The outer tangents must not matter.
    let keys = [99f32, 1., 3., 27., 27., 99.].map(|x| [x, 0.0, 0.0]);
    let scene =
        Builder::triangle().animate("translation", "CUBICSPLINE", keys.as_flattened()).load();
    for seconds in [1.0, 1.25, 2.0, 2.9, 3.0] {
        assert!((origin_x(&scene, seconds) - f64::powi(seconds, 3)).abs() < 1e-9);
    }
}

#[test]
fn rotation_takes_the_short_way_at_a_steady_rate() {
    let quarter_turn_negated = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
    let scene = Builder::triangle().animate("rotation", "LINEAR", &quarter_turn_negated).load();
    let (sin, cos) = 22.5f64.to_radians().sin_cos();
    assert_near(vertices(&scene, Some(1.5))[1], [cos, sin, 0.0]);
}

#[test]
fn an_animated_node_keeps_the_rest_of_its_matrix() {
    let mut file = Builder::triangle();
    file.set("/nodes/0", json!({"matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 9, 9, 9, 1]}));
    let scene = file.animate("translation", "STEP", &[1.0; 6]).load();
    assert_near(vertices(&scene, Some(0.0))[1], [3.0, 1.0, 1.0]);
}

#[test]
fn morph_weights_come_from_the_animation_or_the_node_or_the_mesh() {
    let mut file = Builder::triangle();
    file.morphed(3).set("/meshes/0", json!({"weights": [0.5, 0]}));
    assert_near(file.load().bounds.min, [0.0, 0.0, 0.5]);
    assert_near(
        file.set("/nodes/0", json!({"weights": [0, -2]})).load().bounds.min,
        [-2.0, 0.0, 0.0],
    );
    let scene = file.animate("weights", "LINEAR", &[0.0, 0.0, 2.0, 4.0]).load();
    assert_near(
        scene.pose(Some(Moment::new(0, 2.0)), &POOL).unwrap().bounds().min,
        [2.0, 0.0, 1.0],
    );
}

#[test]
fn a_mesh_of_many_tasks_is_morphed_in_order() {
    let count = 40_000;
    let ramp: Vec<_> = (0..count).flat_map(|index| [0.0, index as f32, 0.0]).collect();
    let mut file = Builder::with_positions(&ramp);
    let targets = json!([{"POSITION": 0}]);
    file.set(PRIMITIVE, json!({"mode": 0, "targets": targets}))
        .set("/meshes/0", json!({"weights": [1]}));
    let scene = file.load();
    assert!(
        vertices(&scene, None)
            .iter()
            .zip(0..)
            .all(|(vertex, index)| vertex.y == f64::from(2 * index))
    );
    assert_eq!(scene.bounds.max.y, f64::from(2 * (count - 1)));
}

#[test]
fn skinning_follows_the_joints_and_ignores_the_mesh_node() {
    let mut file = Builder::triangle();
    file.skinned().attribute("NORMAL", "VEC3", &[1f32, 0., 0.].repeat(3));
    file.set("/nodes/0", json!({"translation": [7, 7, 7]}))
        .set("/nodes/1", json!({"translation": [0, 0, 4e7 + 0.25]}));
    let scene = file.animate("rotation", "STEP", &[0f32, 0., 1., 1.].repeat(2)).load();
    let posed = vertices(&scene, Some(0.0));
    assert_near(posed[0], [0.0, 0.0, 4e7 + 0.25]);
    assert_near(posed[1], [1.0, 0.0, 4e7 + 0.25]);
    // Halfway between (0, 1) and that point turned about (1, 0), which is (0, -1).
    assert_near(posed[2], [0.0, 0.0, 4e7 + 0.25]);
    let pose = scene.pose(Some(Moment::new(0, 0.0)), &POOL).unwrap();
    assert_near(pose.instances[0].normals(&scene)[1].as_dvec3(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_mirrored_skeleton_keeps_front_faces_and_normals_together() {
    let mut file = Builder::triangle();
    file.skinned().attribute("NORMAL", "VEC3", &[0f32, 0., 1.].repeat(3));
    let scene = file.set("/nodes/1", json!({"scale": [-1, 1, 1]})).load();
    let pose = scene.pose(None, &POOL).unwrap();
    let instance = &pose.instances[0];
    assert_near(vertices(&scene, None)[1], [-1.0, 0.0, 0.0]);
    assert_near(pose.facing(&scene), [0.0, 0.0, 1.0]);
    assert_near(
        instance.transform.matrix3 * instance.normals(&scene)[0].as_dvec3(),
        [0.0, 0.0, 1.0],
    );
}

#[test]
fn a_moment_must_exist() {
    let scene = Builder::triangle().animate("scale", "STEP", &[1.0; 6]).load();
    for moment in [Moment::new(1, 0.0), Moment::new(0, f64::NAN)] {
        assert_eq!(scene.pose(Some(moment), &POOL).unwrap_err().kind(), ErrorKind::Misuse);
    }
}
