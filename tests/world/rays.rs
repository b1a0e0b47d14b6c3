//! Ground truth, boxes and motion against a ray caster.

use rastile::glam::{DMat3, DVec2, Vec2};

use super::*;

struct Hit {
    object: usize,
    face: usize,
    weights: DVec3,
    depth: f64,
    normal: DVec3,
}

/// Solids, and where they are in the world.
#[derive(Clone)]
struct Layout(Vec<(Solid, DAffine3)>);

impl Layout {
    fn corners(&self, object: usize, face: usize) -> DMat3 {
        let (solid, pose) = &self.0[object];
        let [a, b, c] =
            solid.faces[face].map(|i| pose.transform_point3(solid.positions[i as usize]));
        DMat3::from_cols(a, b, c)
    }

    fn cast(&self, camera: &Camera, pixel: DVec2, only: Option<usize>) -> Option<Hit> {
        let [start, ahead] = [0.0, 1.0].map(|z| camera.unproject(pixel.extend(z), WIDTH, HEIGHT));
        let objects = (0..self.0.len()).filter(|&object| only.is_none_or(|only| only == object));
        let hits = objects.flat_map(|object| (0..8).map(move |face| (object, face)));
        let hits = hits.filter_map(|(object, face)| {
            let DMat3 { x_axis: a, y_axis: b, z_axis: c } = self.corners(object, face);
            let solved = DMat3::from_cols(b - a, c - a, start - ahead).inverse() * (start - a);
            let weights = dvec3(1.0 - solved.x - solved.y, solved.x, solved.y);
            let normal = (b - a).cross(c - a).normalize();
            let normal = normal * normal.dot(start - ahead).signum();
            (weights.min_element() >= 0.0 && solved.z > 0.0).then_some(Hit {
                object,
                face,
                weights,
                depth: solved.z,
                normal,
            })
        });
        hits.min_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// What a pixel's centre hits, unless an edge passes so near that snapping decides.
    fn sure_hit(&self, camera: &Camera, index: usize, only: Option<usize>) -> Option<Option<Hit>> {
        let centre =
            DVec2::new((index % WIDTH as usize) as f64, (index / WIDTH as usize) as f64) + 0.5;
        let named = |step| self.cast(camera, centre + step, only).map(|hit| (hit.object, hit.face));
        let steps = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|step| step * 0.02);
        let is_sure = steps.into_iter().all(|step| named(step) == named(DVec2::ZERO));
        is_sure.then(|| self.cast(camera, centre, only))
    }
}

/// Each object but the first hangs from the one before.
fn arrange(rng: &mut Rng) -> (World, Layout) {
    let (mut world, mut layout, mut parent) = (World::new(), Vec::new(), None);
    let mut above = DAffine3::IDENTITY;
    for _ in 0..4 {
        let (solid, pose) = (Solid::random(rng), random_pose(rng));
        let object = world.add(model(solid.mesh().smooth(false)));
        world.set_pose(object, above.inverse() * pose).unwrap();
        world.set_parent(object, parent.replace(object)).unwrap();
        layout.push((solid, pose));
        above = pose;
    }
    (world, Layout(layout))
}

fn cameras(rng: &mut Rng) -> [Camera; 3] {
    let near = looking_from(random_vector(rng).normalize() * 5.0);
    let mut skewed = rastile::glam::dcamera::rh::proj::opengl::perspective(0.7, 1.2, 0.5, 50.0);
    (skewed.y_axis.x, skewed.y_axis.y, skewed.z_axis.x) = (0.4, -skewed.y_axis.y, 0.1);
    let with = |lens| Camera::new(near.pose(), lens).unwrap();
    [near, with(Lens::Orthographic { height: 4.0 }), with(Lens::Projection(skewed))]
}

#[test]
fn each_output_is_what_the_ray_through_the_pixels_centre_meets() {
    let rng = &mut Rng::with_seed(1);
    for settings in [aliased(), Settings::default(), aliased()] {
        let (world, layout) = arrange(rng);
        for camera in cameras(rng) {
            let (frame, mut hits) =
                (draw(Request::new(&world, &settings), &camera, OutputKind::ALL), 0);
            for pixel in 0..(WIDTH * HEIGHT) as usize {
                let Some(hit) = layout.sure_hit(&camera, pixel, None) else { continue };
                let [id, node] =
                    [OutputKind::Ids, OutputKind::NodeIds].map(|ids| frame.get::<u32>(ids)[pixel]);
                let face = frame.get::<i32>(OutputKind::Faces)[pixel];
                let depth = f64::from(frame.get::<f32>(OutputKind::Depth)[pixel]);
                let vector = |output| frame.get::<Vec3>(output)[pixel];
                let Some(hit) = hit else {
                    assert_eq!((id, node, face, depth), (0, 0, -1, 0.0));
                    assert_eq!(
                        [OutputKind::Barycentrics, OutputKind::Normals].map(vector),
                        [Vec3::ZERO; 2]
                    );
                    continue;
                };
                hits += 1;
                assert_eq!([id, node], [hit.object as u32 + 1; 2]);
                assert_eq!(face, hit.face as i32);
                // Depth comes from the snapped corners, which shows on a steep face.
                let slope = 1.0 / hit.normal.dot(camera.forward()).abs().max(0.02);
                assert!((depth - hit.depth).abs() < 1e-3 * slope, "{depth} is not {}", hit.depth);
                assert_near(vector(OutputKind::Barycentrics), hit.weights.as_vec3(), 1e-3);
                assert_near(vector(OutputKind::Normals), hit.normal.as_vec3(), 1e-3);
                let turned = camera.world_to_camera().transform_vector3(hit.normal);
                assert_near(vector(OutputKind::CameraNormals), turned.as_vec3(), 1e-3);
            }
            assert!(hits > 500);
        }
    }
}

#[test]
fn motion_leads_back_to_where_the_same_point_was() {
    let rng = &mut Rng::with_seed(2);
    let (before, was) = arrange(rng);
    let (mut world, mut layout) = (before.clone(), was.clone());
    let objects = Vec::from_iter(world.objects());
    let step = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.2), DVec3::X * 0.3);
    world.set_pose(objects[2], world.pose(objects[2]).unwrap() * step).unwrap();
    layout.0[1].0.positions.iter_mut().for_each(|position| position.y *= 1.3);
    let bent = world.model_mut(objects[1]).unwrap();
    bent.set_positions(&layout.0[1].0.positions, &POOL).unwrap();
    for ((_, pose), &object) in layout.0.iter_mut().zip(&objects) {
        *pose = world.world_pose(object).unwrap();
    }

    let (settings, camera) = (Settings::default(), looking_from(dvec3(1.0, 2.0, 5.0)));
    for earlier in [camera, looking_from(dvec3(1.5, 2.0, 4.5))] {
        let request = Request::new(&world, &settings).previous_world(&before);
        let frame = draw(request.previous_cameras(&[earlier]), &camera, &[OutputKind::Motion]);
        let mut moving = 0;
        for (pixel, &motion) in frame.get::<Vec2>(OutputKind::Motion).iter().enumerate() {
            let Some(hit) = layout.sure_hit(&camera, pixel, None) else { continue };
            let Some(Hit { object, face, weights, .. }) = hit else {
                assert_eq!(motion, Vec2::ZERO);
                continue;
            };
            let now = camera.project(layout.corners(object, face) * weights, WIDTH, HEIGHT);
            let then = earlier.project(was.corners(object, face) * weights, WIDTH, HEIGHT);
            assert_near(motion.extend(0.0), (now - then).as_vec3().with_z(0.0), 5e-3);
            assert!(object > 0 || earlier != camera || motion == Vec2::ZERO);
            moving += usize::from(motion.length() > 1.0);
        }
        assert!(moving > 100);
    }
}

#[test]
fn masks_and_boxes_are_where_rays_meet_each_object_among_the_others_and_alone() {
    let rng = &mut Rng::with_seed(3);
    let (mut world, layout) = arrange(rng);
    Vec::from_iter(world.objects()).into_iter().for_each(|object| world.set_id(object, 7).unwrap());
    let inside = looking_from(dvec3(0.3, 0.2, 2.2));
    for camera in cameras(rng).into_iter().chain([inside]) {
        let settings = Settings::default();
        let request = Request::new(&world, &settings);
        let all = Renderer::new(POOL.clone()).masks(&request, &camera, (WIDTH, HEIGHT)).unwrap();
        assert!(all.iter().map(|masks| masks.object).eq(world.objects()));
        assert!(all.iter().any(|masks| (0.05..0.95).contains(&masks.visible_share())));
        for (object, masks) in all.iter().enumerate() {
            for (mask, only) in [(&masks.visible, None), (&masks.amodal, Some(object))] {
                let pixels = (0..WIDTH * HEIGHT).map(|index| (index % WIDTH, index / WIDTH));
                for (index, (x, y)) in pixels.clone().enumerate() {
                    let Some(hit) = layout.sure_hit(&camera, index, only) else { continue };
                    assert_eq!(mask.contains(x, y), hit.is_some_and(|hit| hit.object == object));
                }
                let (xs, ys): (Vec<_>, Vec<_>) =
                    pixels.filter(|&(x, y)| mask.contains(x, y)).unzip();
                let span = |all: &[u32]| Some(*all.iter().min()?..all.iter().max()? + 1);
                let bounds = mask.bounds().map(|b| (b.x..b.x + b.width, b.y..b.y + b.height));
                assert_eq!((bounds, mask.count()), (span(&xs).zip(span(&ys)), xs.len() as u64));
            }
        }
    }
}
