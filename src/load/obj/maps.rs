//! MTL's textures, and what their pixels say about how they are meant.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use image::{DynamicImage, GenericImageView, Rgb, RgbImage};

use super::library::Found;
use super::mtl::{Dialect, Map, Maps};
use crate::Result;
use crate::load::context::Context;
use crate::load::images::{Content, ImageSource};
use crate::scene::{AlphaMode, Scene, TextureRef};
use crate::texture::{Sampler, Wrap};

/// The channel that stands for a grey image, and the one that holds alpha.
pub(super) const GREY: usize = 1;
pub(super) const ALPHA: usize = 3;

/// From black to white in a bump map, as a share of the image's width.
const BUMP_HEIGHT: f32 = 1.0 / 256.0;

/// A texture whose image was decoded.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub reference: TextureRef<usize>,
    pub bump_scale: f32,
}

pub(super) struct Images<'a> {
    context: &'a Context<'a>,
    images: Vec<Option<DynamicImage>>,
    /// By the library that names a file, and the name it uses.
    named: HashMap<(&'a Path, String), usize>,
    /// The normal map that was made of each height map.
    normal_maps: HashMap<usize, usize>,
    /// By image and channel.
    alpha_modes: HashMap<(usize, usize), AlphaMode>,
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
        let images = context.decode_maps(&sources, content)?;
        let (normal_maps, alpha_modes) = Default::default();
        Ok(Self { context, images, named, normal_maps, alpha_modes })
    }

    pub fn textures(&self, (definition, library): &'a Found) -> Maps<Option<Texture>> {
        definition.maps.map(|map| {
            let &Map { ref file, transform, clamp, bump_scale } = map.as_ref()?;
            let image = *self.named.get(&(library.as_path(), file.clone()))?;
            let wrap = if clamp { Wrap::Edge } else { Wrap::Repeat };
            let sampler = Sampler::TRILINEAR.wrap(wrap, wrap);
            let reference = TextureRef { transform, sampler, ..TextureRef::new(image) };
            self.images[image].is_some().then_some(Texture { reference, bump_scale })
        })
    }

    /// What one channel of a texture asks for, if it is read as opacity.
    pub fn alpha_mode(&mut self, Texture { reference, .. }: Texture, channel: usize) -> AlphaMode {
        let image = self.images[reference.image].as_ref();
        let of_pixels = || image.map_or(AlphaMode::Opaque, |image| alpha_mode(image, channel));
        *self.alpha_modes.entry((reference.image, channel)).or_insert_with(of_pixels)
    }

    /// Exporters put normal maps and height maps under the same keyword, so the pixels decide.
    pub fn normals(&mut self, Texture { reference, .. }: Texture) -> Result<TextureRef<usize>> {
        let heights = self.images[reference.image].as_ref().filter(|image| !is_normal_map(image));
        let Some(heights) = heights else { return Ok(reference) };
        if !self.normal_maps.contains_key(&reference.image) {
            let size @ (width, height) = heights.dimensions();
            self.context.admit_image(size, 3)?;
            let normal = |x, y| slope_normal(|x, y| heights.get_pixel(x, y)[1], size, x, y);
            let normals = RgbImage::from_fn(width, height, normal);
            self.normal_maps.insert(reference.image, self.images.len());
            self.images.push(Some(normals.into()));
        }
        Ok(reference.with_image(self.normal_maps[&reference.image]))
    }

    /// Hands over the images that the scene's materials use.
    pub fn give_to(mut self, scene: &mut Scene) {
        let mut used = vec![None; self.images.len()];
        for material in &scene.materials {
            for TextureRef { image, .. } in material.textures.values() {
                used[*image] = used[*image].take().or(self.images[*image].take());
            }
        }
        scene.set_images(used);
    }
}

/// The normal of a repeating height map at one pixel, with green pointing up the image.
fn slope_normal(height: impl Fn(u32, u32) -> u8, size: (u32, u32), x: u32, y: u32) -> Rgb<u8> {
    let (width, rows) = size;
    let at = |x: u32, y: u32| f32::from(height(x % width, y % rows)) / 255.0;
    let fall = Vec2::new(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + rows - 1));
    let normal = (fall * (0.5 * BUMP_HEIGHT * width as f32)).extend(1.0).normalize();
    Rgb((normal * 127.5 + 128.0).to_array().map(|channel| channel as u8))
}

/// A normal map averages to the lilac of a flat surface.
fn is_normal_map(image: &DynamicImage) -> bool {
    const GRID: u32 = 32;
    let along = |step: u32, side: u32| (u64::from(step) * u64::from(side) / u64::from(GRID)) as u32;
    let sample = |x, y| image.get_pixel(along(x, image.width()), along(y, image.height())).0;
    let samples = (0..GRID * GRID).map(|i| sample(i % GRID, i / GRID));
    let sum: Vec3 = samples.map(|[r, g, b, _]| Vec3::from([r, g, b].map(f32::from))).sum();
    sum.z > 1.25 * sum.x.max(sum.y)
}

/// A cut-out if alpha is nearly everywhere at one of its ends.
fn alpha_mode(image: &DynamicImage, channel: usize) -> AlphaMode {
    let (kind, stride) = (image.color(), usize::from(image.color().channel_count()));
    let place = match channel {
        ALPHA if !kind.has_alpha() => return AlphaMode::Opaque,
        ALPHA => stride - 1,
        _ if kind.has_color() => channel,
        _ => 0,
    };
    let pixels = image.as_bytes().chunks_exact(stride);
    let (mut clear, mut partial, total) = (0, 0, pixels.len());
    for alpha in pixels.map(|pixel| &pixel[place]) {
        clear += usize::from(*alpha < 16);
        partial += usize::from((16..240).contains(alpha));
    }
    // An alpha channel of nothing but zeros was never filled in.
    if clear + partial == 0 || clear == total {
        AlphaMode::Opaque
    } else if partial < clear && partial <= total / 5 {
        AlphaMode::Mask(0.5)
    } else {
        AlphaMode::Blend
    }
}
