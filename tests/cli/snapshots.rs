//! Small pictures of the embedded model, which show when a look changes.
//!
//! They say nothing of whether it is right; the renderer's tests do. Pixels are the same on every
//! machine, so they are compared exactly.

use std::path::Path;

use crate::fixtures::{Folder, decode};

const LOOKS: [(&str, &str); 6] = [
    ("plain", ""),
    ("outdoors", "--skybox outdoors --shadows --floor --tonemap aces --aa fxaa"),
    ("lamp", "--no-sky-light --point-light 3,4,3:2 --shadows --exposure auto --background 000"),
    ("product", "--preset product"),
    ("cad", "--preset cad --clip z"),
    ("clay", "--preset clay --background transparent"),
];

#[test]
fn the_looks_are_as_they_were() {
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/snapshots");
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots");
    let renews = std::env::var_os("RENEW_SNAPSHOTS").is_some();
    let mut changed = Vec::new();
    for (name, flags) in LOOKS {
        let png = Folder::new().run(&format!("render --embedded --size 112 {flags} -o -"));
        let file = format!("{name}.png");
        if !std::fs::read(kept.join(&file)).is_ok_and(|old| decode(&old) == decode(&png)) {
            rastile::export::write(if renews { &kept } else { &fresh }.join(file), &png).unwrap();
            changed.push(name);
        }
    }
    assert!(
        renews || changed.is_empty(),
        "{changed:?} changed. Compare {} with {}, and if that is meant, run \
         `RENEW_SNAPSHOTS=1 cargo test --test cli snapshots`",
        fresh.display(),
        kept.display()
    );
}
