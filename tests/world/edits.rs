//! Handles, the hierarchy, and pictures that do not depend on a world's history.

use rastile::glam::vec4;
use rastile::scene::Material;
use rastile::world::{Light, ObjectHandle};

use super::*;

/// What an object should be, kept apart from the world.
struct Record {
    handle: ObjectHandle,
    solid: Solid,
    material: Option<Material>,
    pose: DAffine3,
    parent: Option<ObjectHandle>,
    visible: bool,
    id: u32,
}

fn hangs_from(records: &[Record], object: ObjectHandle, top: ObjectHandle) -> bool {
    let parent = records.iter().find(|record| record.handle == object).unwrap().parent;
    object == top || parent.is_some_and(|parent| hangs_from(records, parent, top))
}

fn edit_object(world: &mut World, records: &mut Vec<Record>, rng: &mut Rng) {
    if records.is_empty() || rng.u8(..4) == 0 {
        let (solid, pose) = (Solid::random(rng), DAffine3::IDENTITY);
        let handle = world.add(solid.model());
        let id = world.id(handle).unwrap();
        return records.push(Record {
            handle,
            solid,
            material: None,
            pose,
            parent: None,
            visible: true,
            id,
        });
    }
    let [this, other] = [(); 2].map(|()| rng.usize(..records.len()));
    let (handle, other) = (records[this].handle, records[other].handle);
    let would_loop = hangs_from(records, other, handle);
    let record = &mut records[this];
    match rng.u8(..10) {
        0 => {
            let doomed =
                Vec::from_iter(records.iter().map(|r| hangs_from(records, r.handle, handle)));
            let mut doomed = doomed.into_iter();
            records.retain(|_| !doomed.next().unwrap());
            world.remove(handle)
        }
        1 if would_loop => return assert_says(world.set_parent(handle, Some(other)), "ancestor"),
        1 | 2 => {
            record.parent = Some(other).filter(|_| !would_loop);
            world.set_parent(handle, record.parent)
        }
        3 => {
            record.visible = rng.u8(..3) > 0;
            world.set_visible(handle, record.visible)
        }
        4 => {
            record.id = rng.u32(..);
            world.set_id(handle, record.id)
        }
        5 => {
            let color = vec4(rng.f32(), rng.f32(), 0.5, if rng.bool() { 1.0 } else { 0.5 });
            record.material = (rng.u8(..4) > 0).then(|| Material::plastic(color));
            world.model_mut(handle).unwrap().set_material(record.material.as_ref(), &POOL)
        }
        6 => {
            record.solid.positions.iter_mut().for_each(|p| *p += random_vector(rng) * 0.2);
            world.model_mut(handle).unwrap().set_positions(&record.solid.positions, &POOL)
        }
        _ => {
            record.pose = random_pose(rng);
            world.set_pose(handle, record.pose)
        }
    }
    .unwrap();
}

fn built_afresh(records: &[Record], lights: impl Iterator<Item = Light>) -> World {
    let mut world = World::new();
    let handles = Vec::from_iter(records.iter().map(|record| {
        let mesh = record.material.iter().cloned().fold(record.solid.mesh(), Mesh::material);
        world.add(model(mesh))
    }));
    for (record, &handle) in records.iter().zip(&handles) {
        let parent = records.iter().position(|parent| Some(parent.handle) == record.parent);
        world.set_parent(handle, parent.map(|parent| handles[parent])).unwrap();
        world.set_pose(handle, record.pose).unwrap();
        world.set_visible(handle, record.visible).unwrap();
        world.set_id(handle, record.id).unwrap();
    }
    lights.for_each(|light| _ = world.add_light(light));
    world
}

#[test]
fn any_edits_give_the_bits_of_a_world_built_afresh() {
    for seed in 0..4 {
        let (rng, mut settings) = (&mut Rng::with_seed(seed), Settings::default());
        (settings.shadows, settings.floor, settings.ambient_occlusion) = (true, true, seed == 0);
        let (mut world, mut records, mut lights) = (World::new(), Vec::new(), Vec::new());
        let (used, camera) = (&mut Renderer::new(POOL.clone()), looking_from(dvec3(2.0, 3.0, 6.0)));
        for _ in 0..12 {
            (0..rng.usize(1..8)).for_each(|_| edit_object(&mut world, &mut records, rng));
            let light = Light::point(random_vector(rng) * 9.0, Vec3::splat(40.0));
            match (rng.u8(..4), &mut lights[..]) {
                (0, [] | [_]) => lights.push((world.add_light(light), light)),
                (1, [_, ..]) => world.remove_light(lights.remove(0).0).unwrap(),
                (2, [(handle, old), ..]) => {
                    *old = world.set_light(*handle, light).map(|()| light).unwrap()
                }
                _ => {}
            }
            let fresh = built_afresh(&records, lights.iter().map(|&(_, light)| light));
            let edited = draw_with(used, Request::new(&world, &settings), &camera, OutputKind::ALL);
            let expected = draw(Request::new(&fresh, &settings), &camera, OutputKind::ALL);
            assert_same(&edited, &expected, OutputKind::ALL);
        }
    }
}

#[test]
fn a_stale_or_foreign_handle_is_an_error_and_never_another_object() {
    let (mut world, mut other) = (World::new(), World::new());
    let (parent, child, foreign) =
        (world.add_group(), world.add(model(square())), other.add_group());
    let lamp = world.add_light(Light::point(DVec3::Z, Vec3::ONE));
    world.set_parent(child, Some(parent)).unwrap();
    let snapshot = world.clone();
    world.remove(parent).unwrap();
    world.remove_light(lamp).unwrap();
    let new = [(); 3].map(|()| world.add(model(square())));
    world.add_light(Light::point(DVec3::Z, Vec3::ONE));

    for handle in [parent, child, foreign] {
        assert_says(world.set_pose(handle, DAffine3::IDENTITY), "removed");
        assert_says(world.set_parent(new[0], Some(handle)), "removed");
        assert_says(world.remove(handle), "removed");
    }
    assert_says(world.light(lamp), "removed");
    assert_says(world.set_pose(new[0], DAffine3::NAN), "finite");
    assert!(world.objects().eq(new) && snapshot.objects().eq([parent, child]));
}

#[test]
fn a_still_object_keeps_its_pixels_whatever_moves_elsewhere() {
    let rng = &mut Rng::with_seed(5);
    let mut world = world_of(Solid::random(rng).model());
    world.add_light(Light::point(dvec3(1.0, 2.0, 3.0), Vec3::splat(9.0)));
    let camera = looking_from(dvec3(1.1, 0.7, 3.3));
    let alone = draw_all(&world, &camera);
    let wanderer = world.add(Solid::random(rng).model());
    for distance in [7.0, 90.0, 12_345.0] {
        world.set_pose(wanderer, DAffine3::from_translation(DVec3::Z * distance)).unwrap();
        assert_same(&draw_all(&world, &camera), &alone, OutputKind::ALL);
    }
}

#[test]
fn tiny_huge_and_far_off_worlds_look_like_ordinary_ones() {
    let solid = Solid::random(&mut Rng::with_seed(6));
    let picture = |scale: f64, place: DVec3, distance: f64| {
        let mut world = World::new();
        let object = world.add(model(solid.mesh().smooth(false)));
        let pose = DAffine3::from_translation(place) * DAffine3::from_scale(DVec3::splat(scale));
        world.set_pose(object, pose).unwrap();
        let lamp = pose.transform_point3(dvec3(1.0, 1.0, 2.0));
        world.add_light(Light::point(lamp, Vec3::splat((9.0 * scale * scale) as f32)));
        let eye = pose.transform_point3(dvec3(1.0, 2.0, 3.0) * distance);
        draw_all(
            &world,
            &Camera::look_at(eye, place, Lens::Orthographic { height: 2.0 * scale }).unwrap(),
        )
    };
    let expected = picture(1.0, DVec3::ZERO, 1.0);
    for (scale, place, distance) in
        [(1e-12, 0.0, 1.0), (1e12, 0.0, 1.0), (1.0, 1e9, 1.0), (1.0, 0.0, 1e8)]
    {
        let found = picture(scale, DVec3::splat(place), distance);
        let pairs = found.get::<u8>(OutputKind::Color).iter().zip(expected.get(OutputKind::Color));
        assert!(
            pairs.filter(|(a, b)| a.abs_diff(**b) > 1).count() < 10,
            "{scale} {place} {distance}"
        );
    }
}

#[test]
fn thousands_of_objects_are_listed_alike_on_any_number_of_threads() {
    let (rng, mut world) = (&mut Rng::with_seed(7), World::new());
    let tile = model(square());
    for index in 0..3000 {
        // All lie in one plane, so only the order of the list decides which shows.
        let (object, place) = (world.add(tile.clone()), random_vector(rng).with_z(0.0) * 2.5);
        let pose = DAffine3::from_translation(place) * DAffine3::from_scale(DVec3::splat(0.0625));
        world.set_pose(object, pose).unwrap();
        world.set_visible(object, index % 7 > 0).unwrap();
    }
    let [one, many] = [1, 5].map(|threads| {
        let renderer = &mut Renderer::new(Pool::new(threads).unwrap().into());
        draw_with(renderer, Request::new(&world, &aliased()), &plan_view(), OutputKind::ALL)
    });
    assert_same(&one, &many, OutputKind::ALL);
    let ids = many.get::<u32>(OutputKind::Ids);
    assert!(ids == many.get::<u32>(OutputKind::NodeIds) && ids.iter().all(|id| id % 7 != 1));
    assert!(ids.iter().any(|&id| id > 2900) && ids.iter().any(|id| (1..100).contains(id)));
}
