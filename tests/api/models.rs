//! `load`, `assets`, `scene`, `camera`, `environment` and `renderer`.

use std::sync::Arc;

use rastile::camera::{self, Camera, Convention, Direction, Framing, Intrinsics, Lens, Orbit};
use rastile::environment::Environment;
use rastile::glam::{DVec3, Vec3, dvec3};
use rastile::load::{Limits, Loader, Up};
use rastile::pool::{Pool, Progress};
use rastile::renderer::{
    Antialiasing, Background, Light, Model, Renderer, Settings, Shading, ToneMap,
};
use rastile::scene::{Moment, Topology};
use rastile::{ErrorKind, Result, Target, assets, simd::Level};

use crate::{SQUARE, square};

#[test]
fn a_loader_turns_and_limits_models() -> Result<()> {
    let pool = Pool::new(1)?;
    let loader = Loader::new(&pool).confine(true).folder(".").progress(Progress::default());
    let lying = loader.clone().up(Up::Z).model_from_bytes(SQUARE, "square.gltf")?;
    assert_eq!(lying.bounds().size(), dvec3(2.0, 0.0, 2.0));
    assert!(
        Loader::is_model_path("a.obj") && assets::studio(&loader)? != assets::outdoors(&loader)?
    );

    let mut limits = Limits::default();
    limits.triangles = 1;
    assert_eq!(assets::model(&loader.limits(limits)).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_scene_shows_its_contents() -> Result<()> {
    let pool = Pool::new(1)?;
    let scene = square(&pool)?;
    assert_eq!((scene.format(), scene.triangle_count(), scene.vertex_count()), ("glTF", 2, 4));
    assert!(scene.object_names().eq(["square"]) && scene.camera_names().eq(["plan"]));
    assert!(scene.material_names().eq(["red", "green"]) && scene.variants() == ["green"]);
    assert!(scene.warnings().is_empty() && scene.files().is_empty() && scene.light_count() == 0);
    assert!(scene.texture_sizes().is_empty() && scene.extensions().len() == 1);
    assert_eq!((scene.animations()[0].name(), scene.animations()[0].duration()), ("slide", 2.0));

    let pose = scene.pose(Some(Moment::new(0, 1.0)), &pool)?;
    let instance = &pose.instances()[0];
    let primitive = &scene.primitives()[instance.primitive()];
    assert_eq!((primitive.topology(), primitive.indices().len()), (Topology::Triangles, 6));
    assert_eq!(instance.positions(&scene), primitive.positions());
    assert_eq!(instance.transform().translation, dvec3(2.0, 0.0, 0.0));
    assert_eq!((pose.bounds().max, pose.cameras()[0].name()), (dvec3(3.0, 1.0, 0.0), "plan"));
    Ok(())
}

#[test]
fn cameras_are_placed_fitted_and_saved() -> Result<()> {
    let pool = Pool::new(1)?;
    let scene = square(&pool)?;
    let framing = Framing::new(8, 8).direction(Direction::FRONT).sweep(camera::Sweep::Still);
    let fitted = framing.fit(&scene, &scene.pose(None, &pool)?).camera();
    assert!((7.0..8.0).contains(&fitted.project(dvec3(1.0, 1.0, 0.0), 8, 8).x));

    let mut orbit = Orbit::new(DVec3::ZERO, Direction::FRONT, 4.0);
    orbit.zoom(2.0);
    orbit.turn(90f64.to_radians(), 0.0);
    assert!(orbit.camera().eye().abs_diff_eq(dvec3(2.0, 0.0, 0.0), 1e-9));

    let lens =
        Lens::Pinhole(Intrinsics { fx: 4.0, fy: 4.0, cx: 4.0, cy: 4.0, width: 8, height: 8 });
    let pinhole = Camera::look_at(DVec3::Z, DVec3::ZERO, lens)?;
    assert_eq!(pinhole.window(8, 8).right, 1.0);
    assert_eq!(pinhole.unproject(dvec3(8.0, 0.0, 1.0), 8, 8), dvec3(1.0, 1.0, 0.0));
    let json = camera::encode(&[camera::Shot::new(pinhole, (8, 8))], Convention::OpenCv)?;
    assert_eq!(camera::decode(json.as_bytes(), (1, 1))?[0].camera, pinhole);
    Ok(())
}

#[test]
fn a_renderer_draws_pictures_and_ground_truth() -> Result<()> {
    let pool = Arc::new(Pool::new(2)?);
    let mut model = Model::new(square(&pool)?, &pool)?;
    model.set_variant(Some(0))?;
    model.set_time(Some(Moment::new(0, 0.5)), &pool)?;
    let camera = Camera::from_viewpoint(&model.pose().cameras()[0])?;
    let sky = Environment::uniform(Vec3::ONE, &pool);

    let mut settings = Settings::default();
    (settings.shading, settings.background) = (Shading::Unlit, Background::Color([0, 0, 255]));
    (settings.tone_map, settings.antialiasing) = (ToneMap::None, Antialiasing::None);
    settings.lights.push(Light::point(DVec3::Z, Vec3::ONE));
    let mut renderer = Renderer::new(pool).with_simd(Level::best());
    let mut target = Target::new(8, 8)?;
    renderer.render(&model, &sky, &camera, &settings, &mut target)?;
    let picture = target.to_image();
    assert_eq!((picture[(6, 3)].0, picture[(2, 3)].0), ([0, 255, 0, 255], [0, 0, 255, 255]));
    assert!(renderer.stats().total().shaded >= 16);

    let truth = renderer.ground_truth(&model, &camera, &settings, (8, 8))?;
    let inside = 3 * truth.width() as usize + 6;
    assert_eq!((truth.ids()[inside], truth.ids()[0]), (1, 0));
    assert!((truth.depths()[inside] - 5.0).abs() < 1e-3 && truth.normals()[inside].z > 0.99);
    let array = rastile::export::encode_ids(&truth, rastile::export::Format::Npy)?;
    assert!(array.starts_with(b"\x93NUMPY"));
    Ok(())
}

#[test]
fn cameras_are_read_from_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("transforms.json");
    let camera =
        Framing::new(8, 4).keep_outliers(true).fit_points(DVec3::AXES.into_iter()).camera();
    for convention in [Convention::NerfSynthetic, Convention::InstantNgp] {
        std::fs::write(&path, camera::encode(&[camera::Shot::new(camera, (8, 4))], convention)?)?;
        let shots = camera::Shot::read_all(&path, (1, 1))?;
        assert!(shots[0].size == (8, 4) && shots[0].camera.eye().abs_diff_eq(camera.eye(), 1e-9));
    }
    Ok(())
}
