//! Resolves texture references, and lists the images that they need.

use std::collections::HashMap;

use glam::{Affine2, Vec2};

use super::File;
use super::buffers::{decode_data_uri, find_uri};
use super::json::Link;
use super::material_json::{self as json, TextureInfo};
use crate::load::images::ImageSource;
use crate::scene::{Material, TextureRef, finite};
use crate::texture::{Filter, Sampler, Wrap};
use crate::{Error, Result};

pub struct Textures<'a> {
    file: &'a File<'a>,
    /// Off for a material that nothing draws, whose images need not be decoded.
    pub enabled: bool,
    /// The file's index of each image that is needed.
    needed: Vec<usize>,
    /// Position in `needed`. Exporters list one file under many images.
    known: HashMap<(Option<&'a str>, Link), usize>,
}

impl<'a> Textures<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        Self { file, enabled: true, needed: Vec::new(), known: HashMap::new() }
    }

    /// The result's `uv_set` is still the file's: see [`assign_uv_sets`].
    pub fn get(&mut self, info: &Option<TextureInfo>) -> Result<Option<TextureRef<usize>>> {
        let document = self.file.document;
        let Some(info) = info.as_ref().filter(|_| self.enabled) else { return Ok(None) };
        let Some((index, texture)) = info.index.follow(&document.textures, "texture")? else {
            return Ok(None);
        };
        let extensions = &texture.extensions;
        let source =
            Link(extensions.webp.source.0.or(extensions.basisu.source.0).or(texture.source.0));
        let Some((source, image)) = source.follow(&document.images, "image")? else {
            self.file.context.warn(format_args!(
                "texture {index} is left out: it has no image that can be read"
            ));
            return Ok(None);
        };
        let image =
            *self.known.entry((image.uri.as_deref(), image.buffer_view)).or_insert_with(|| {
                self.needed.push(source);
                self.needed.len() - 1
            });
        let sampler = texture.sampler.follow(&document.samplers, "sampler")?;
        let uv = &info.extensions.transform;
        Ok(Some(TextureRef {
            uv_set: uv.tex_coord.0.unwrap_or(info.tex_coord.0),
            // The angle turns counter-clockwise as seen, and v points down.
            transform: Affine2::from_scale_angle_translation(
                uv.scale.map_or(Vec2::ONE, |scale| scale.map(finite).into()),
                -finite(uv.rotation),
                uv.offset.map(finite).into(),
            ),
            sampler: sampler.map(|(_, sampler)| read_sampler(sampler)).unwrap_or_default(),
            has_stated_filter: sampler.is_some_and(|(_, it)| it.mag_filter.0.is_some()),
            ..TextureRef::new(image)
        }))
    }

    /// Where each needed image is, in the order that `TextureRef::image` counts them.
    pub fn sources(&self) -> Vec<ImageSource<'a>> {
        let file = self.file;
        file.context.pool.map(&self.needed, |&index| {
            let (image, name) = (&file.document.images[index], format!("image {index}"));
            let bytes = match (image.buffer_view.follow(file.views, "buffer view"), &image.uri) {
                (Ok(Some((_, view))), _) => Ok(view[..].into()),
                (Ok(None), Some(uri)) => match decode_data_uri(uri) {
                    Some(bytes) => bytes.map(Into::into),
                    None => return find_uri(uri, file.context).into(),
                },
                (Ok(None), None) => Err(Error::malformed("it has neither a URI nor a buffer view")),
                (Err(error), _) => Err(error),
            };
            match bytes {
                Ok(bytes) => ImageSource::Embedded { name, bytes },
                Err(error) => ImageSource::Missing(error.at(name)),
            }
        })
    }
}

/// The codes are OpenGL's.
fn read_sampler(json: &json::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let wrap = |code: Link| match code.0 {
        Some(33071) => Wrap::Edge,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let (minify, mip) = match json.min_filter.0 {
        Some(9728) => (Nearest, None),
        Some(9729) => (Linear, None),
        Some(9984) => (Nearest, Some(Nearest)),
        Some(9985) => (Linear, Some(Nearest)),
        Some(9986) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if json.mag_filter.0 == Some(9728) { Nearest } else { Linear };
    // NEAREST_MIPMAP_LINEAR is OpenGL's default, which exporters write without meaning it.
    let minify = if mip.is_some() && magnify == Linear { Linear } else { minify };
    let filters = Sampler::TRILINEAR.filters(magnify, minify).mipmaps(mip);
    filters.wrap(wrap(json.wrap_s), wrap(json.wrap_t))
}

/// Picks the file's sets of texture coordinates that `material` needs most, at least two and at
/// `most` four, and renumbers its textures to match.
pub fn assign_uv_sets(material: &mut Material<usize>, most: usize, file: &File) -> Vec<usize> {
    let mut sets = Vec::new();
    for texture in material.textures.values() {
        if sets.len() < most && !sets.contains(&texture.uv_set) {
            sets.push(texture.uv_set);
        }
    }
    for usual in [0, 1] {
        if sets.len() < 2 && !sets.contains(&usual) {
            sets.push(usual);
        }
    }
    sets[..2].sort_unstable();
    for texture in material.textures.values_mut() {
        texture.uv_set = sets.iter().position(|&set| set == texture.uv_set).unwrap_or_else(|| {
            file.context.warn(
                "a material uses over four sets of texture coordinates, or over two beside vertex \
                 colours; the first stands in",
            );
            0
        });
    }
    sets
}
