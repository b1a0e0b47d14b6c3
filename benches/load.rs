//! Time and memory to load 1 to 10 million triangles, and OBJ beside the tobj crate.
//!
//! `cargo bench --bench load -- [FILTER]` runs the files whose name holds FILTER. Each load has a
//! process of its own, so that the peak memory is its alone; only Linux reports that.

#[path = "../tests/meshes/samples.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod samples;
#[path = "../tests/formats/writers.rs"]
mod writers;

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use rastile::load::Loader;
use rastile::pool::Pool;
use samples::Mesh;
use writers::Writer;

const MILLIONS: [u32; 3] = [1, 3, 10];
const RUNS: usize = 3;

const FILES: [(&str, Writer); 7] = [
    ("plain.obj", |mesh| obj(mesh, false)),
    ("textured.obj", |mesh| obj(mesh, true)),
    ("binary.stl", Mesh::stl_binary),
    ("text.stl", |mesh| mesh.stl_text().into_bytes()),
    ("binary.ply", |mesh| mesh.ply_binary("little", u32::to_le_bytes)),
    ("text.ply", |mesh| mesh.ply_text().into_bytes()),
    ("plain.3mf", Mesh::three_mf),
];

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [reader, path] => load(reader, Path::new(path)),
        filter => compare(filter.first().map_or("", String::as_str)),
    }
}

fn compare(filter: &str) {
    let folder = tempfile::tempdir().unwrap();
    println!("file          reader   triangles  file MB  seconds  ns each  peak bytes each");
    for &(name, write) in
        FILES.iter().chain(writers::FILES).filter(|(name, _)| name.contains(filter))
    {
        for millions in MILLIONS {
            let mesh = samples::terrain((millions * 500_000).isqrt());
            let (path, count) = (folder.path().join(name), mesh.faces.len());
            fs::write(&path, write(&mesh)).unwrap();
            let megabytes = path.metadata().unwrap().len() / 1_000_000;
            for reader in ["rastile"].into_iter().chain(name.ends_with(".obj").then_some("tobj")) {
                let runs = (0..RUNS).map(|_| measure(reader, &path, count));
                let [seconds, peak] = runs.min_by(|a, b| a[0].total_cmp(&b[0])).unwrap();
                let [time, memory] = [seconds * 1e9, peak].map(|total| total / count as f64);
                println!(
                    "{name:13} {reader:7} {count:10} {megabytes:8} {seconds:8.3} {time:8.0} {memory:16.0}"
                );
            }
            fs::remove_file(path).unwrap();
        }
    }
}

/// Seconds and peak bytes.
fn measure(reader: &str, path: &Path, triangles: usize) -> [f64; 2] {
    let output = Command::new(env::current_exe().unwrap()).arg(reader).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (count, seconds, peak): (usize, f64, Option<f64>) =
        serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(count, triangles);
    [seconds, peak.unwrap_or(f64::NAN)]
}

/// Both readers end with triangles and one index for each corner, ready to draw.
fn load(reader: &str, path: &Path) {
    let pool = Pool::default();
    let start = Instant::now();
    let (count, seconds) = if reader == "tobj" {
        let (models, _) = tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).unwrap();
        (models.iter().map(|model| model.mesh.indices.len() as u64 / 3).sum(), start.elapsed())
    } else {
        let scene = Loader::new(&pool).model(path).unwrap();
        (scene.triangle_count(), start.elapsed())
    };
    println!("{}", serde_json::json!([count, seconds.as_secs_f64(), peak_bytes()]));
}

fn peak_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? * 1024)
}

/// With six decimals, as exporters write it. Without `textured`, rastile computes the normals.
fn obj(mesh: &Mesh, textured: bool) -> Vec<u8> {
    let mut text = String::new();
    for p in &mesh.points {
        text += &format!("v {:.6} {:.6} {:.6}\n", p.x, p.y, p.z);
        if textured {
            let (uv, n) = (p / 300.0, p.normalize_or_zero());
            text += &format!("vt {:.6} {:.6}\nvn {:.4} {:.4} {:.4}\n", uv.x, uv.z, n.x, n.y, n.z);
        }
    }
    for face in &mesh.faces {
        let corner = |i: u32| if textured { format!(" {i}/{i}/{i}") } else { format!(" {i}") };
        text += &format!("f{}\n", face.map(|index| corner(index + 1)).concat());
    }
    text.into_bytes()
}
