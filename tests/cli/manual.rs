//! The commands that the manual and the thumbnailer entry give.

use std::path::Path;
use std::process::Command;

use crate::fixtures::{BOX, Folder, has_margin};

const PROGRAM: &str = env!("CARGO_BIN_EXE_rastile");

/// Runs each `sh` block in order. Those that need ffmpeg or GNU parallel run where these exist.
#[test]
fn the_recipes_run() {
    let folder = Folder::new();
    for name in ["models/bolt.obj", "models/tools/wrench.obj"] {
        folder.write(name, BOX);
    }
    folder.write("rocket.glb", include_bytes!("../../assets/rocket.glb"));
    folder.write("walker.gltf", folder.read("slide.gltf"));
    let shell = |script: &str| {
        let mut shell = Command::new("bash");
        let script = format!("PATH=\"$0:$PATH\"\n{script}");
        shell
            .args(["-e", "-o", "pipefail", "-c", &script])
            .arg(Path::new(PROGRAM).parent().unwrap());
        shell.current_dir(folder.path("")).env("HOME", folder.path("")).output().unwrap()
    };
    let blocks = include_str!("../../docs/recipes.md").split("```sh\n").skip(1);
    for script in blocks.map(|rest| rest.split_once("```").unwrap().0) {
        let lacks =
            |tool| script.contains(tool) && !shell(&format!("type {tool}")).status.success();
        if lacks("ffmpeg") || lacks("parallel") {
            eprintln!("not run, for lack of a tool:\n{script}");
            continue;
        }
        let output = shell(script);
        assert!(output.status.success(), "{script}{}", String::from_utf8_lossy(&output.stderr));
    }
    assert_eq!(folder.picture("thumbs/tools/wrench.png").dimensions(), (256, 256));
}

#[test]
fn the_thumbnailer_entry_writes_a_png_under_any_name() {
    let entry = include_str!("../../packaging/rastile.thumbnailer");
    let command = entry.lines().find_map(|line| line.strip_prefix("Exec=rastile ")).unwrap();
    let folder = Folder::new();
    folder.run(&command.replace("%s", "128").replace("%i", "box.obj").replace("%o", "thumb.X1y"));
    let thumbnail = folder.picture("thumb.X1y");
    assert!(thumbnail.dimensions() == (128, 128) && has_margin(&thumbnail));
}

#[test]
fn the_reference_names_every_flag() {
    let reference = include_str!("../../docs/command-line.md");
    for command in ["render", "bench", "info"] {
        let help = String::from_utf8(Folder::new().run(&format!("{command} --help"))).unwrap();
        let words = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(reference.contains(flag), "{flag}");
        }
    }
}
