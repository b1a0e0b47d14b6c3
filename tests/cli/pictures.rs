//! Formats, and the flags that change how a picture looks.

use rastile::image::{self, ImageFormat};

use crate::fixtures::{Folder, extent};

#[test]
fn the_extension_chooses_the_format() {
    let folder = Folder::new();
    for (name, format) in [
        ("a/b.png", ImageFormat::Png),
        ("b.JPG", ImageFormat::Jpeg),
        ("b.webp", ImageFormat::WebP),
        ("b.gif", ImageFormat::Gif),
    ] {
        folder.run(&format!("render box.obj --size 64x48 -o {name}"));
        assert_eq!(image::guess_format(&folder.read(name)).unwrap(), format);
        let (saved, exact) = (folder.picture(name), folder.draw("box.obj"));
        let error = saved.iter().zip(exact.iter()).map(|(a, b)| usize::from(a.abs_diff(*b)));
        assert!(error.sum::<usize>() < 2 * exact.len(), "{name}");
    }
    let piped = folder.run("render box.obj --size 64x48 --format jpg -o -");
    assert_eq!(piped, folder.read("b.JPG"));
}

#[test]
fn exr_is_linear_and_not_clipped() {
    let folder = Folder::new();
    let middle = |exposure: u32| {
        folder.run(&format!("render box.obj --size 9 --exposure {exposure} -o a.exr"));
        image::load_from_memory(&folder.read("a.exr")).unwrap().into_rgba32f()[(4, 4)][1]
    };
    assert!((middle(64) / middle(1) - 64.0).abs() < 0.01 && middle(64) > 1.0);
}

#[test]
fn a_background_colour_comes_out_as_typed() {
    for flags in ["", "--supersample 3", "--tonemap aces --exposure 3"] {
        let picture = Folder::new().draw(&format!("box.obj --background #10c0fe {flags}"));
        assert_eq!(picture[(0, 0)].0, [0x10, 0xc0, 0xfe, 255], "{flags}");
    }
}

#[test]
fn supersampling_measures_coverage() {
    // The box's right edge falls a quarter of the way into a pixel.
    let flags = "box.obj --view front --ortho-height 2 --target -0.03125,0,0 --size 32x16";
    let picture =
        Folder::new().draw(&format!("{flags} --background transparent --aa none --supersample 4"));
    assert_eq!([23, 24, 25].map(|x| picture[(x, 8)][3]), [255, 64, 0]);
}

#[test]
fn the_largest_side_works() {
    assert_eq!(Folder::new().draw("box.obj --eye 0,0,1 --size 16384x2").dimensions(), (16384, 2));
}

#[test]
fn every_look_flag_changes_the_picture() {
    let folder = Folder::new();
    let plain = folder.draw("box.obj --floor");
    for flag in [
        "--skybox outdoors",
        "--sky-rotation -90",
        "--sky-blur 1 --background skybox",
        "--shading phong",
        "--shading unlit",
        "--shading normals",
        "--tonemap aces",
        "--aa none",
        "--aa fxaa",
        "--shadows",
        "--wireframe",
        "--axes",
        "--no-sky-light",
        "--no-depth-test",
        "--ambient 0.5:#f00",
        "--directional-light -1,-1,-1:3",
        "--point-light 0,1,1:3",
        "--spot-light 0,0,2:0,0,0:20:9",
    ] {
        assert!(folder.draw(&format!("box.obj --floor {flag}")) != plain, "{flag}");
    }
}

#[test]
fn a_variant_is_chosen_by_name_or_index() {
    let folder = Folder::new();
    let flags = "slide.gltf --camera plan --shading unlit --tonemap none --background transparent";
    assert_eq!(folder.draw(flags)[(30, 22)].0, [255, 0, 0, 255]);
    for variant in ["green", "0"] {
        assert_eq!(
            folder.draw(&format!("{flags} --variant {variant}"))[(30, 22)].0,
            [0, 255, 0, 255]
        );
    }
    assert_eq!(extent(&folder.draw(flags)), [20, 9, 32, 24]);
}

#[test]
fn an_empty_picture_says_why() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("box.obj --eye 0,0,5 --target 0,0,9", "behind the camera"),
        ("box.obj --eye 9,0,5 --target 9,0,0", "outside"),
        ("box.obj --eye 9,0,5 --target 9,0,0 --shadows --depth d.npy", "outside"),
        ("box.obj --eye 0,0,1e5", "a pixel"),
        ("slide.gltf --view front", "face away"),
    ] {
        let message = folder.message(0, &format!("render {arguments} --size 32 -o a.png"));
        assert!(message.contains("empty") && message.contains(cause), "{arguments}: {message}");
    }
}
