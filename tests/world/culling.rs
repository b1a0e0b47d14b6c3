//! Culling changes no pixel. A mesh gets its proxy only once it has been drawn a few times, so its
//! first picture is the answer for the later ones.

use super::*;

/// A crumpled ball of 9,600 triangles around `centre`, many of them slivers.
fn crumpled(rng: &mut Rng, centre: DVec3) -> Mesh {
    const RINGS: u32 = 60;
    const AROUND: u32 = 80;
    let mut vertex = |number: u32| {
        let (ring, step) = (f64::from(number / AROUND), f64::from(number % AROUND) + rng.f64());
        let turn = DQuat::from_rotation_y(step / f64::from(AROUND) * std::f64::consts::TAU)
            * DQuat::from_rotation_z(ring / f64::from(RINGS) * std::f64::consts::PI);
        centre + turn * DVec3::Y * (1.0 - 0.3 * rng.f64().powi(8))
    };
    let positions = Vec::from_iter((0..(RINGS + 1) * AROUND).map(&mut vertex));
    let quad = |a: u32| {
        let b = a - a % AROUND + (a + 1) % AROUND;
        [[a, a + AROUND, b], [b, a + AROUND, b + AROUND]]
    };
    let faces = Vec::from_iter((0..RINGS * AROUND).flat_map(quad));
    let mut material = rastile::scene::Material::default();
    material.double_sided = false;
    Mesh::triangles(&positions, &faces).material(material)
}

#[test]
fn a_mesh_looks_the_same_once_it_has_a_proxy() {
    let mut rng = Rng::with_seed(1);
    for case in 0..120 {
        let centre = DVec3::X * [0.0, 3.0, 5000.0][case % 3];
        let mut world = World::new();
        let object = world.add(model(crumpled(&mut rng, centre)));
        world
            .set_pose(object, random_pose(&mut rng) * DAffine3::from_translation(-centre))
            .unwrap();
        // From inside the ball to where it spans a few pixels.
        let distance = 0.5 * 100f64.powf(rng.f64());
        let lens = match case % 5 {
            0 => Lens::Orthographic { height: distance },
            _ => Lens::Perspective { vertical_angle: 0.2 + 2.0 * rng.f64().powi(2) },
        };
        let eye = random_vector(&mut rng).normalize() * distance;
        let camera = Camera::look_at(eye, random_vector(&mut rng), lens).unwrap();
        let (mut settings, mut outputs) = (aliased(), &[OutputKind::Depth, OutputKind::Faces][..]);
        if case % 4 == 0 {
            (settings.antialiasing, outputs) = (Antialiasing::Msaa4, &[OutputKind::Color]);
        }
        let frames = [(); 4].map(|()| draw(Request::new(&world, &settings), &camera, outputs));
        assert_same(&frames[0], &frames[3], outputs);
    }
}

/// Coarse shadows depend on which pixels share a batch, and culling must not change that.
#[test]
fn shadows_are_the_same_once_meshes_have_proxies() {
    const COLOR: &[OutputKind] = &[OutputKind::Color];
    let (mut rng, mut settings) = (Rng::with_seed(4), aliased());
    settings.shadows = true;
    let mut world = World::new();
    let wall = world.add(model(square()));
    world.set_pose(wall, DAffine3::from_scale(DVec3::splat(5.0))).unwrap();
    for _ in 0..14 {
        let centre = random_vector(&mut rng) + DVec3::Z * 3.0;
        world.add(model(crumpled(&mut rng, centre)));
    }
    let [first, _, later] = [(); 3].map(|()| {
        let (mut renderer, camera) = (Renderer::new(POOL.clone()), dvec3(6.0, 2.0, 20.0));
        let (request, mut frame) =
            (Request::new(&world, &settings), Framebuffer::new(512, 512, COLOR).unwrap());
        renderer.render_world(&request.sky(&SKY), &looking_from(camera), &mut frame).unwrap();
        (frame, renderer.stats().threads.iter().map(|it| it.binned).sum::<u64>())
    });
    assert!(first.1 != later.1, "the first picture had proxies already");
    assert_same(&first.0, &later.0, COLOR);
}

#[test]
fn a_crowd_shows_the_nearest_of_its_members() {
    const OUTPUTS: &[OutputKind] = &[OutputKind::Depth, OutputKind::Faces];
    let mut rng = Rng::with_seed(2);
    let mesh = crumpled(&mut rng, DVec3::ZERO);
    let place = |n: u32| dvec3(f64::from(n % 3) - 1.0, 0.0, f64::from(n / 3) - 3.0) * 2.1;
    let (shared, mut crowd) = (model(mesh.clone()), World::new());
    let members = Vec::from_iter((0..21).map(|n| {
        let member = crowd.add(shared.clone());
        crowd.set_pose(member, DAffine3::from_translation(place(n))).unwrap();
        member
    }));
    for eye in [dvec3(0.3, 1.2, 11.0), dvec3(-4.0, 0.5, -9.0)] {
        let camera = looking_from(eye);
        let whole = draw(Request::new(&crowd, &aliased()), &camera, OUTPUTS);
        let mut nearest = vec![(0.0, None); (WIDTH * HEIGHT) as usize];
        for n in 0..members.len() as u32 {
            let mut alone = World::new();
            let member = alone.add(model(mesh.clone()));
            alone.set_pose(member, DAffine3::from_translation(place(n))).unwrap();
            let frame = draw(Request::new(&alone, &aliased()), &camera, OUTPUTS);
            let seen =
                frame.get::<f32>(OutputKind::Depth).iter().zip(frame.get::<u32>(OutputKind::Faces));
            for (nearest, (&depth, &face)) in nearest.iter_mut().zip(seen) {
                if depth > 0.0 && (nearest.1.is_none() || depth < nearest.0) {
                    *nearest = (depth, Some(face));
                }
            }
        }
        let seen =
            whole.get::<f32>(OutputKind::Depth).iter().zip(whole.get::<u32>(OutputKind::Faces));
        for (&expected, (&depth, &face)) in nearest.iter().zip(seen) {
            assert_eq!((depth > 0.0).then_some(face), expected.1);
            assert!((depth - expected.0).abs() < 1e-4);
        }
    }
}

/// The depth test forgives most in a face that is seen edge on, and sorting must allow for that.
#[test]
fn a_grazing_face_stays_behind_when_its_world_is_sorted() {
    let grazing = [[-2.0, -0.013, 0.0], [2.0, 0.017, 0.0], [0.0, 0.012, -8.0]];
    let mut settings = aliased();
    settings.culling = false;
    let mut world = world_of(model(Mesh::triangles(&grazing, &[[0, 1, 2]])));
    let wall = world.add(model(square()));
    let pose =
        DAffine3::from_translation(DVec3::Z * 0.008) * DAffine3::from_scale(dvec3(2.5, 1.0, 1.0));
    world.set_pose(wall, pose).unwrap();
    let wall_id = world.id(wall).unwrap();
    let filler = model(crumpled(&mut Rng::with_seed(3), DVec3::Y * 3.0));
    (0..11).for_each(|_| _ = world.add(filler.clone()));
    for step in 0..64 {
        let mut frame = Framebuffer::new(512, 512, &[OutputKind::Ids]).unwrap();
        let camera = looking_from(dvec3(0.0, f64::from(step) * 1e-3, 10.0));
        let request = Request::new(&world, &settings);
        Renderer::new(POOL.clone()).render_world(&request, &camera, &mut frame).unwrap();
        let middle = &frame.get::<u32>(OutputKind::Ids)[250 * 512..262 * 512];
        assert!(middle.iter().all(|&id| id == 0 || id == wall_id), "{step}");
    }
}
