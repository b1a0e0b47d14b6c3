//! Loaded models as objects.

use rastile::scene::Moment;

use super::*;

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    Model::new(Loader::new(&POOL).model_from_bytes(bytes.as_ref(), name).unwrap(), &POOL).unwrap()
}

/// A square of side 2 that slides 4 units along +X in 2 seconds.
fn sliding() -> Model {
    load("square.gltf", include_bytes!("../api/square.gltf"))
}

#[test]
fn a_copy_of_a_models_scene_draws_like_the_original() {
    let original = Model::new(rastile::assets::model(&Loader::new(&POOL)).unwrap(), &POOL).unwrap();
    let copy = Model::new(original.scene().clone(), &POOL).unwrap();
    let camera = looking_from(original.scene().bounds().size() * 1.2);
    let [original, copy] = [original, copy].map(|model| draw_all(&world_of(model), &camera));
    assert_same(&original, &copy, OutputKind::ALL);
}

#[test]
fn each_object_has_its_own_time_and_a_posed_node_wins_over_it() {
    let mut world = World::new();
    let (shared, left) = (sliding(), DAffine3::from_translation(DVec3::NEG_X * 3.0));
    let (still, moving) = (world.add(shared.clone()), world.add(shared));
    let ends = |world: &World| [world.bounds().min.x, world.bounds().max.x];
    world.model_mut(moving).unwrap().set_time(Some(Moment::new(0, 1.0)), &POOL).unwrap();
    assert_eq!(ends(&world), [-1.0, 3.0]);

    let node = world.model(still).unwrap().scene().find_node("square").unwrap();
    world.model_mut(moving).unwrap().set_node_poses([(node, Some(left))], &POOL).unwrap();
    assert_eq!(ends(&world), [-4.0, 1.0]);
    assert_eq!(world.model(moving).unwrap().pose().node_transform(node), Some(left));

    let model = world.model_mut(moving).unwrap();
    assert_says(model.set_node_poses([(node, None), (99, None)], &POOL), "no node 99");
    assert_says(model.scene().find_node("elbow"), "elbow");
    assert_says(model.set_positions(&Vec3::AXES, &POOL), "from a mesh");
    assert_eq!(model.pose().bounds().min.x, -4.0);
    model.set_node_poses([(node, None)], &POOL).unwrap();
    assert_eq!(ends(&world), [-1.0, 3.0]);
}

#[test]
fn morph_weights_are_set_and_given_back() {
    // The triangle of the three axes, which is also its own morph target.
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:;base64,AACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/"}],
    });
    let mut model = load("triangle.gltf", gltf.to_string());
    model.set_morph_weights(0, Some(&[0.5]), &POOL).unwrap();
    assert_says(model.set_morph_weights(0, Some(&[1.0, 1.0]), &POOL), "takes 1");
    assert_eq!(model.pose().bounds().max, DVec3::splat(1.5));
    model.set_morph_weights(0, None, &POOL).unwrap();
    assert_eq!(model.pose().bounds().max, DVec3::ONE);
}

#[test]
fn faces_are_numbered_as_in_the_file_and_nodes_through_the_objects() {
    let vertices = (0..8).map(|i| format!("v {} {} 0\n", f64::from(i / 2) - 1.5, i % 2));
    let faces = "o a\nusemtl x\nf 1 3 4 2\nusemtl y\nf 3 5 6\nusemtl x\nf 3 6 4\no b\nf 5 7 8 6\n";
    let mut world = World::new();
    let hidden = world.add(sliding());
    world.set_visible(hidden, false).unwrap();
    world.add(load("strip.obj", vertices.collect::<String>() + faces));
    let frame = draw_all(&world, &plan_view());
    let pixels = [(-1.3, 0.8), (-0.7, 0.2), (0.3, 0.2), (-0.3, 0.8), (0.7, 0.8), (1.3, 0.2)];
    let pixels = pixels.map(|(x, y)| at(x, y));
    assert_eq!(pixels.map(|pixel| frame.get::<i32>(OutputKind::Faces)[pixel]), [0, 0, 1, 2, 3, 3]);
    assert_eq!(
        pixels.map(|pixel| frame.get::<u32>(OutputKind::NodeIds)[pixel]),
        [2, 2, 2, 2, 3, 3]
    );
}
