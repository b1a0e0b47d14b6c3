//! The JSON files that go with a model's images.

use std::path::Path;

use serde_json::json;

use super::report::path_text;
use super::{Output, Outputs, Source, View};
use crate::Result;
use crate::camera::{self, Shot};
use crate::renderer::OutputKind;
use crate::scene::Scene;

/// What each of the `ids` stands for: a node with its model, or a whole model.
pub(super) fn names(ids: OutputKind, sources: &[Source], scenes: &[Scene]) -> String {
    let mut objects = Vec::new();
    for (source, scene) in sources.iter().zip(scenes) {
        let (model, whole) = (path_text(source.path()), path_text(source.fields().name.as_ref()));
        let is_by_node = ids == OutputKind::NodeIds;
        let names = if is_by_node { Vec::from_iter(scene.object_names()) } else { vec![&*whole] };
        for name in names {
            let mut object = json!({"id": objects.len() + 1, "name": name});
            if sources.len() > 1 {
                object["model"] = model.as_str().into();
            }
            objects.push(object);
        }
    }
    format!("{:#}\n", json!({"version": 1, "objects": objects}))
}

/// The camera file at `path`, which names the images relative to itself.
pub(super) fn cameras(
    path: &Path,
    outputs: &Outputs,
    source: &Source,
    views: &[View],
) -> Result<String> {
    let file = std::path::absolute(path)?;
    let relative = |output: &Option<Output>, frame| {
        let image = output.as_ref()?.destination(source, frame);
        pathdiff::diff_paths(std::path::absolute(image.file()?).ok()?, file.parent()?)
    };
    let shot = |(frame, view): (usize, &View)| Shot {
        picture: relative(&outputs.picture, frame),
        depth: relative(&outputs.depth, frame),
        ..Shot::new(view.camera, view.size)
    };
    camera::encode(&Vec::from_iter(views.iter().enumerate().map(shot)), outputs.convention)
}
