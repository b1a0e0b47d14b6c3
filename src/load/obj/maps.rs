//! MTL's textures, and what their pixels say about how they are meant.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::library::Found;
use super::mtl::{Dialect, Map, Maps};
use crate::Result;
use crate::load::context::Context;
use crate::load::images::{Content, ImageSource};
use crate::load::pixels::{self, Reading};
use crate::scene::{AlphaMode, Scene, TextureRef};
use crate::texture::{Sampler, Wrap};

/// The channel that stands for a grey image, and the one that holds alpha.
pub(super) const GREY: usize = 1;
pub(super) const ALPHA: usize = 3;

/// A texture whose image was decoded.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub reference: TextureRef<usize>,
    pub bump_scale: f32,
}

pub(super) struct Images<'a> {
    pixels: pixels::Images<'a>,
    /// The number of each image, by the MTL file that names it and the name that it uses.
    named: HashMap<(&'a Path, String), usize>,
}

impl<'a> Images<'a> {
    /// Decodes each file that `materials` name, once.
    pub fn decode(
        materials: impl Iterator<Item = &'a Found>,
        context: &'a Context<'a>,
    ) -> Result<Self> {
        let mut sources: Vec<ImageSource> = Vec::new();
        let mut by_path = HashMap::<PathBuf, usize>::new();
        let (mut named, mut colors) = (HashMap::new(), HashSet::new());
        for (definition, library) in materials {
            definition.maps.map(|map| {
                let Some(Map { file, .. }) = map else { return };
                named.entry((library.as_path(), file.clone())).or_insert_with(|| {
                    let (found, next) = (context.find_beside(Some(library), file), sources.len());
                    let known =
                        found.as_ref().map(|path| *by_path.entry(path.clone()).or_insert(next));
                    let index = known.unwrap_or(next);
                    sources.extend((index == next).then(|| found.into()));
                    index
                });
            });
            let Maps { color, emissive, sheen, specular, .. } = &definition.maps;
            let tint = specular.as_ref().filter(|_| definition.dialect != Dialect::Blender);
            for Map { file, .. } in [color, emissive, sheen].into_iter().flatten().chain(tint) {
                colors.insert(named[&(library.as_path(), file.clone())]);
            }
        }
        let content =
            |image| if colors.contains(&image) { Content::Color } else { Content::Numbers };
        let pixels = pixels::Images::new(context.decode_maps(&sources, content)?, context);
        Ok(Self { pixels, named })
    }

    pub fn textures(&self, (definition, library): &'a Found) -> Maps<Option<Texture>> {
        definition.maps.map(|map| {
            let &Map { ref file, transform, clamp, bump_scale } = map.as_ref()?;
            let image = *self.named.get(&(library.as_path(), file.clone()))?;
            let wrap = if clamp { Wrap::Edge } else { Wrap::Repeat };
            let sampler = Sampler::TRILINEAR.wrap(wrap, wrap);
            let reference = TextureRef { transform, sampler, ..TextureRef::new(image) };
            self.pixels.has(image).then_some(Texture { reference, bump_scale })
        })
    }

    /// What one channel of a texture asks for, if it is read as opacity.
    pub fn alpha_mode(&mut self, Texture { reference, .. }: Texture, channel: usize) -> AlphaMode {
        self.pixels.alpha_mode(&TextureRef { channel: Some(channel), ..reference })
    }

    /// Exporters put normal maps and height maps under the same keyword, so the pixels decide.
    pub fn normals(&mut self, Texture { reference, .. }: Texture) -> Result<TextureRef<usize>> {
        Ok(self.pixels.read(reference, Reading::Bump)?.unwrap_or(reference))
    }

    /// Hands over the images that the scene's materials use.
    pub fn give_to(self, scene: &mut Scene) {
        self.pixels.give_to(scene);
    }
}
