//! The animated properties of materials, lights and cameras at one moment.

use super::{Edit, EditTarget, Material, Moment, Scene};

impl Scene {
    /// Each edit of a moment's animation, with its value then.
    pub(super) fn edits(&self, moment: Option<Moment>) -> Vec<(EditTarget, Vec<f32>)> {
        let Some(Moment { animation, seconds }) = moment else { return Vec::new() };
        let edits = self.animations.get(animation).into_iter().flat_map(|one| &one.edits);
        let value = |edit: &Edit| edit.curve.sample(seconds).iter().map(|&x| x as f32).collect();
        edits.map(|edit| (edit.target, value(edit))).collect()
    }

    /// The materials that differ from their rest at a moment, with their numbers.
    pub(crate) fn animated_materials(&self, moment: Option<Moment>) -> Vec<(usize, Material)> {
        let edits = self.edits(moment);
        let mut edits_of = std::collections::HashMap::<_, Vec<_>>::new();
        for edit in &edits {
            if let EditTarget::Material(id, _) | EditTarget::TextureTransform(id, ..) = edit.0 {
                edits_of.entry(id).or_default().push(edit);
            }
        }
        let edited = |(number, material): (usize, &Material<usize>)| {
            let (edits, mut material) = (edits_of.get(&material.animated?)?, material.clone());
            for (target, value) in edits {
                match *target {
                    EditTarget::Material(_, set) => set(&mut material, value),
                    EditTarget::TextureTransform(_, map, set) => {
                        material.textures.entry(map).and_modify(|it| set(&mut it.transform, value));
                    }
                    EditTarget::Light(..) | EditTarget::Camera(..) => {}
                }
            }
            Some((number, material.repaired(|&image| self.images.get(image).cloned())))
        };
        self.materials.iter().enumerate().filter_map(edited).collect()
    }
}
