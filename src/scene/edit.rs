//! Animation of materials, lights and cameras.

use glam::Affine2;

use super::animation::Curve;
use super::{Light, Map, Material, Moment, Scene, Viewpoint};

/// Writes a curve's value into one property of a `T`.
pub(crate) type Setter<T> = fn(&mut T, &[f32]);

/// A curve and what it changes. An animation's edits apply in order.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub target: EditTarget,
    pub curve: Curve,
}

/// Materials go by their `Material::animated`, and lights and cameras by their node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EditTarget {
    Material(usize, Setter<Material<usize>>),
    TextureTransform(usize, Map, Setter<Affine2>),
    Light(usize, Setter<Light>),
    Camera(usize, Setter<Viewpoint>),
}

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
