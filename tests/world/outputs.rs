//! Choosing outputs, many cameras, and the memory that they go into.

use rastile::image::{Rgb, RgbImage};
use rastile::pool::Progress;
use rastile::renderer::Buffers;
use rastile::scene::Image;
use rastile::simd::Level;

use super::*;

const AREA: usize = (WIDTH * HEIGHT) as usize;

fn rocket() -> (World, Camera) {
    let rocket = Model::new(rastile::assets::model(&Loader::new(&POOL)).unwrap(), &POOL).unwrap();
    let world = world_of(rocket);
    let framing = rastile::camera::Framing::new(WIDTH, HEIGHT);
    let camera = framing.fit_points(world.vertices()).camera();
    (world, camera)
}

#[test]
fn an_output_is_the_same_alone_among_all_beside_msaa_and_on_every_level() {
    let ((world, camera), aliased, smooth) = (rocket(), aliased(), Settings::default());
    let earlier = [looking_from(camera.eye() * 1.1)];
    let request = |settings| Request::new(&world, settings).previous_cameras(&earlier);
    let all = draw(request(&aliased), &camera, OutputKind::ALL);
    for &output in OutputKind::ALL {
        assert_same(&draw(request(&aliased), &camera, &[output]), &all, &[output]);
        assert!(all.get::<u32>(output).iter().any(|&word| word != all.get::<u32>(output)[0]));
        assert_eq!(output.name().parse::<OutputKind>().unwrap(), output);
    }
    assert_same(&draw(request(&smooth), &camera, OutputKind::ALL), &all, &OutputKind::ALL[1..]);
    for level in Level::available() {
        let renderer = &mut Renderer::new(Pool::new(3).unwrap().into()).with_simd(level);
        assert_same(
            &draw_with(renderer, request(&aliased), &camera, OutputKind::ALL),
            &all,
            OutputKind::ALL,
        );
    }
}

#[test]
fn depth_alone_shades_nothing_and_needs_no_sky() {
    let (world, settings) = (world_of(model(square())), Settings::default());
    let (request, mut renderer) = (Request::new(&world, &settings), Renderer::new(POOL.clone()));
    let frame = |output| Framebuffer::new(WIDTH, HEIGHT, &[output]).unwrap();
    let mut depth = frame(OutputKind::Depth);
    renderer.render_world(&request, &plan_view(), &mut depth).unwrap();
    assert!((depth.get::<f32>(OutputKind::Depth)[at(0.0, 0.0)] - 5.0).abs() < 1e-5);
    assert_eq!(renderer.stats().total().shaded, 0);
    assert_says(
        renderer.render_world(&request, &plan_view(), &mut frame(OutputKind::Color)),
        "sky",
    );
}

#[test]
fn many_cameras_give_what_each_gives_alone() {
    let ((world, camera), mut settings) = (rocket(), Settings::default());
    (settings.shadows, settings.floor) = (true, true);
    let cameras = Vec::from_iter(camera.turntable(world.bounds().center(), 5));
    let (mut colors, mut depths) = (vec![1u32; 5 * AREA], vec![1f32; 5 * AREA]);
    let (request, mut renderer) =
        (Request::new(&world, &settings).sky(&SKY), Renderer::new(POOL.clone()));
    let mut render = |cameras: &[Camera]| {
        let buffers = Buffers::new(WIDTH, HEIGHT)?.with(OutputKind::Depth, &mut depths)?;
        renderer.render_many(&request, cameras, buffers.with(OutputKind::Color, &mut colors)?)
    };
    assert_says(render(&cameras[..4]), "4 pictures of `color`");
    render(&cameras).unwrap();
    for (index, camera) in cameras.iter().enumerate() {
        let alone = draw(request, camera, &[OutputKind::Color, OutputKind::Depth]);
        assert!(colors[index * AREA..][..AREA] == *alone.get::<u32>(OutputKind::Color));
        assert!(depths[index * AREA..][..AREA] == *alone.get::<f32>(OutputKind::Depth));
    }
}

#[test]
fn a_cancelled_request_is_an_error_and_leaves_the_renderer_sound() {
    let ((world, camera), mut settings, progress) =
        (rocket(), Settings::default(), Progress::default());
    settings.shadows = true;
    let (request, renderer) =
        (Request::new(&world, &settings).sky(&SKY), &mut Renderer::new(POOL.clone()));
    progress.cancel();
    let frame = &mut Framebuffer::new(WIDTH, HEIGHT, OutputKind::ALL).unwrap();
    let error = renderer.render_world(&request.progress(&progress), &camera, frame).unwrap_err();
    assert_eq!(error.kind(), rastile::ErrorKind::Cancelled);
    let after = draw_with(renderer, request, &camera, OutputKind::ALL);
    assert_same(&after, &draw(request, &camera, OutputKind::ALL), OutputKind::ALL);
}

#[test]
fn a_photograph_comes_out_untouched_around_the_objects() {
    let photo =
        RgbImage::from_fn(WIDTH, HEIGHT, |x, y| Rgb([x as u8, (x * y) as u8, 255 - y as u8]));
    let (world, mut settings) = (world_of(model(square())), Settings::default());
    (settings.background_image, settings.exposure) = (Image::new(photo.clone()).ok(), 3.0);
    let frame =
        draw(Request::new(&world, &settings), &plan_view(), &[OutputKind::Color, OutputKind::Ids]);
    let pixels = frame.get::<[u8; 4]>(OutputKind::Color).iter().zip(photo.pixels());
    for ((found, Rgb([r, g, b])), &id) in pixels.zip(frame.get::<u32>(OutputKind::Ids)) {
        assert_eq!(*found == [*r, *g, *b, 255], id == 0);
    }
}
