//! Many models: folders, lists, failures, resuming and shards.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::fixtures::{BOX, Folder};

/// Puts boxes of different depths into `models`.
fn with_models(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        folder.write(&format!("models/{index}.obj"), BOX.replace(".25", &format!("{index}.25")));
    }
    folder
}

/// Each model's status.
fn statuses(report: &[u8]) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().replace('\\', "/");
    let records =
        str::from_utf8(report).unwrap().lines().map(|line| line.parse::<Value>().unwrap());
    records.map(|record| (text(&record["model"]), text(&record["status"]))).collect()
}

#[test]
fn a_bad_model_does_not_stop_the_rest() {
    let folder = with_models(3);
    folder.write("models/1.obj", "f 1 2 3\n");
    folder.write("models/notes.txt", "not a model");
    folder.write("models/._2.obj", "what macOS leaves in archives");
    let message = folder.message(1, "render models --size 32 -o out/{name}.png --report r.jsonl");
    assert!(message.contains("1.obj") && message.contains("1 of 3"), "{message}");
    assert_eq!(Vec::from_iter(statuses(&folder.read("r.jsonl")).values()), ["ok", "failed", "ok"]);
    assert_eq!(Vec::from_iter(folder.contents("out").keys()), ["0.png", "2.png"]);
    assert!(folder.picture("out/2.png") == folder.draw("models/2.obj --size 32"));
}

#[test]
fn models_with_one_name_never_overwrite_each_other() {
    let folder = with_models(2);
    folder.write("models/more/1.obj", BOX);
    let message = folder.message(1, "render models --size 32 -o flat/{name}.png");
    assert!(message.contains("1.png is the output of"), "{message}");
    folder.run("render models models/0.obj --size 32 -o tree/{dir}/{name}.png");
    assert!(folder.read("flat/1.png") == folder.read("tree/1.png"));
    assert!(folder.read("tree/more/1.png") != folder.read("tree/1.png"));
}

#[test]
fn a_list_is_read_however_it_was_saved() {
    let list = "box.obj\r\n\r\nma {frame} boîte.obj\r\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes));
    for list in
        [list.into(), list.replace("\r\n", "\0").into(), format!("\u{feff}{list}").into(), utf16]
    {
        let folder = Folder::new();
        folder.write("ma {frame} boîte.obj", BOX);
        assert!(folder.with_input("render - --size 8 -o out/{name}.png", &list).status.success());
        assert_eq!(
            Vec::from_iter(folder.contents("out").keys()),
            ["box.png", "ma {frame} boîte.png"]
        );
    }
}

#[test]
fn resuming_writes_only_what_is_missing() {
    let folder = with_models(2);
    let render = "render models --size 16 --turntable 2 -o out/{name}-{frame:1}.png \
        --depth out/{name}-{frame:1}.npy --skip-existing --report -";
    folder.run(render);
    folder.write("out/1-1.png", "kept");
    let before = folder.contents("out");
    fs::remove_file(folder.path("out/1-1.npy")).unwrap();
    folder.write("models/0.obj", "would fail if it were read");
    assert_eq!(Vec::from_iter(statuses(&folder.run(render)).values()), ["skipped", "ok"]);
    assert!(folder.contents("out") == before);
}

#[test]
fn shards_share_out_models_or_a_lone_models_views() {
    for input in ["models", "box.obj --sphere 5"] {
        let folder = with_models(5);
        let render = |flags: &str| {
            folder.run(&format!("render {input} --size 16 {flags}/{{name}}{{frame}}.png"))
        };
        render("-o whole");
        for (shard, so_far) in [(1, 2), (2, 3), (3, 5)] {
            render(&format!("--shard {shard}/3 --threads {shard} -o parts"));
            assert_eq!(folder.contents("parts").len(), so_far);
        }
        assert!(folder.contents("parts") == folder.contents("whole"));
    }
}

#[test]
fn a_killed_batch_resumes_to_the_same_bytes() {
    let folder = with_models(6);
    let render = "render models --size 96 --turntable 8 --skip-existing -o";
    folder.run(&format!("{render} whole/{{name}}-{{frame}}.png"));
    let resumable = format!("{render} killed/{{name}}-{{frame}}.png");
    let mut child = folder.command(&resumable).spawn().unwrap();
    while folder.contents("killed").is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    folder.run(&resumable);
    assert!(folder.contents("killed") == folder.contents("whole"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_no_trace() {
    let folder = Folder::new();
    folder.write("out/a.png", "earlier");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" render box.obj --size 256 -o out/a.png";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_rastile")]).current_dir(folder.path(""));
    assert_eq!(shell.output().unwrap().status.code(), Some(1));
    assert_eq!(folder.read("out/a.png"), b"earlier");
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);
}
