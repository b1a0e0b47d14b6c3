//! A module imports only from the layers before its own, and `unsafe` stays in a few modules.

use std::path::{Path, PathBuf};

const LAYERS: &[&[&str]] = &[
    &["error"],
    &["simd", "pool"],
    &["math"],
    &["color"],
    &["target"],
    &["texture"],
    &["shader"],
    &["raster"],
    &["pipeline"],
    &["scene", "environment"],
    &["camera", "load"],
    &["assets", "shading"],
    &["world"],
    &["renderer"],
    &["export"],
    &["batch"],
    &["viewer"],
    &["cli"],
    &["bindings"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Each source file's path, its top-level module, and its code without comments and unit tests.
fn sources() -> Vec<(PathBuf, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let path_in_crate = path.strip_prefix(&root).unwrap().with_extension("");
        let module = path_in_crate.iter().next()?.to_str()?.to_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code =
            code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        let is_product = !path_in_crate.iter().any(|part| part == "tests")
            && module != "lib"
            && module != "main";
        is_product.then_some((path_in_crate, module, code))
    };
    files(&root)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .filter_map(read)
        .collect()
}

#[test]
fn imports_follow_the_layers() {
    for (path, module, code) in sources() {
        let own = layer(&module).unwrap_or_else(|| panic!("`{module}` has no layer"));
        for rest in code.split("crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            assert!(
                used == module || layer(used).is_none_or(|used| used < own),
                "{path:?} uses `{used}`"
            );
        }
    }
}

#[test]
fn only_simd_pool_and_x11_allow_unsafe_code() {
    for (path, _, code) in sources() {
        assert!(
            ["simd", "pool", "viewer/x11"].iter().any(|allowed| path.starts_with(allowed))
                || !code.contains("unsafe_code"),
            "{path:?}"
        );
    }
}
