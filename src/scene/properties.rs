//! The animated properties of materials, lights and cameras at one moment.

use super::{Material, Moment, PointerChannel, PointerTarget, Scene};

impl Scene {
    /// What each pointer channel of a moment's animation changes, and its value then.
    pub(super) fn pointers(&self, moment: Option<Moment>) -> Vec<(PointerTarget, Vec<f32>)> {
        let Some(Moment { animation, seconds }) = moment else { return Vec::new() };
        let pointers = self.animations.get(animation).into_iter().flat_map(|one| &one.pointers);
        let value = |pointer: &PointerChannel| {
            pointer.curve.sample(seconds).iter().map(|&x| x as f32).collect()
        };
        pointers.map(|pointer| (pointer.target, value(pointer))).collect()
    }

    /// The materials that differ from their rest at a moment, with their numbers.
    pub(crate) fn animated_materials(&self, moment: Option<Moment>) -> Vec<(usize, Material)> {
        let pointers = self.pointers(moment);
        let mut pointers_of = std::collections::HashMap::<_, Vec<_>>::new();
        for pointer in &pointers {
            if let PointerTarget::Material(id, _) | PointerTarget::TextureTransform(id, ..) =
                pointer.0
            {
                pointers_of.entry(id).or_default().push(pointer);
            }
        }
        let edited = |(number, material): (usize, &Material<usize>)| {
            let (pointers, mut material) =
                (pointers_of.get(&material.animated?)?, material.clone());
            for (target, value) in pointers {
                match *target {
                    PointerTarget::Material(_, set) => set(&mut material, value),
                    PointerTarget::TextureTransform(_, map, set) => {
                        material.textures.entry(map).and_modify(|it| set(&mut it.transform, value));
                    }
                    PointerTarget::Light(..) | PointerTarget::Camera(..) => {}
                }
            }
            Some((number, material.repaired(|&image| self.images.get(image).cloned())))
        };
        self.materials.iter().enumerate().filter_map(edited).collect()
    }
}
