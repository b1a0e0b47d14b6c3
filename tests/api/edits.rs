//! `world` and `scene`: reading and changing nodes, objects and lights.

use rastile::glam::{DAffine3, DVec3, Vec3, Vec4};
use rastile::scene::{Material, Topology};
use rastile::world::{Light, LightHandle, Mesh, Model, ObjectHandle, Per, World};
use rastile::{Result, pool::Pool};

use crate::square;

#[test]
fn a_models_nodes_are_found_posed_and_hidden() -> Result<()> {
    let pool = Pool::new(1)?;
    let mut model = Model::new(square(&pool)?, &pool)?;
    let (scene, node) = (model.scene(), model.scene().find_node("square")?);
    assert_eq!((scene.node_names().len(), scene.node_parent(node)?), (2, None));
    assert_eq!(scene.node_rest_pose(node)?, DAffine3::IDENTITY);
    assert_eq!(scene.morph_target_count(node)?, 0);

    let moved = DAffine3::from_translation(DVec3::Y);
    model.set_node_poses([(node, Some(moved))], &pool)?;
    model.set_morph_weights(node, Some(&[]), &pool)?;
    assert_eq!(model.pose().node_transform(node), Some(moved));
    model.set_hidden_nodes([node], &pool)?;
    assert!(model.pose().bounds().is_empty());
    Ok(())
}

#[test]
fn meshes_are_made_of_lines_and_points_too() -> Result<()> {
    let pool = Pool::new(1)?;
    let lines = Mesh::lines(&Vec3::AXES, &[[0, 1], [1, 2]]).colors(Per::Face, &[Vec4::ONE; 2]);
    let points = Mesh::points(&[[0f64; 3]; 3]).positions(&DVec3::AXES);
    let points = points.normals(Per::Vertex, &Vec3::AXES).material(Material::default());
    for (mesh, topology) in [(lines, Topology::Lines), (points, Topology::Points)] {
        assert_eq!(Model::from_mesh(&mesh, &pool)?.scene().primitives()[0].topology(), topology);
    }
    Ok(())
}

#[test]
fn objects_and_lights_come_and_go() -> Result<()> {
    let (pool, mut world) = (Pool::new(1)?, World::default());
    let object: ObjectHandle = world.add(Model::new(square(&pool)?, &pool)?);
    assert!(world.objects().eq([object]) && world.model(object)?.scene().triangle_count() == 2);
    assert_eq!((world.pose(object)?, world.parent(object)?), (DAffine3::IDENTITY, None));
    assert_eq!(world.bounds().size(), DVec3::new(2.0, 2.0, 0.0));
    world.set_visible(object, false)?;
    assert!(!world.is_visible(object)?);
    world.remove(object)?;

    let light = Light::point(DVec3::Z, Vec3::ONE).with_range(5.0);
    let handle: LightHandle = world.add_light(light);
    assert!(world.lights().eq([(handle, light)]) && light.range() == 5.0);
    world.remove_light(handle)?;
    assert_eq!(world.objects().count() + world.lights().count(), 0);
    Ok(())
}
