//! MTL's textures, and combining them into the images that a glTF material takes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use image::{DynamicImage, GenericImageView, Rgb, RgbImage, Rgba, RgbaImage};

use super::library::Found;
use super::mtl::{Map, Maps};
use crate::Result;
use crate::load::context::Context;
use crate::load::images::ImageSource;
use crate::scene::{AlphaMode, Scene, TextureRef};
use crate::texture::{Sampler, Wrap};

/// From black to white in a bump map, as a share of the image's width.
const BUMP_HEIGHT: f32 = 1.0 / 256.0;

/// A texture whose image was decoded.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub reference: TextureRef<usize>,
    pub bump_scale: f32,
}

/// An image that is made from others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Opacity { color: Option<usize>, opacity: usize },
    Normals { heights: usize },
}

pub(super) struct Images<'a> {
    context: &'a Context<'a>,
    images: Vec<Option<DynamicImage>>,
    /// By the library that names a file, and the name it uses.
    named: HashMap<(&'a Path, String), usize>,
    made: HashMap<Recipe, usize>,
    alpha_modes: HashMap<usize, AlphaMode>,
}

impl<'a> Images<'a> {
    /// Decodes each file that `materials` name, once.
    pub fn decode(
        materials: impl Iterator<Item = &'a Found>,
        context: &'a Context<'a>,
    ) -> Result<Self> {
        let mut sources: Vec<ImageSource> = Vec::new();
        let mut by_path = HashMap::<PathBuf, usize>::new();
        let mut named = HashMap::new();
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
        }
        let images = context.decode_textures(&sources)?;
        Ok(Self { context, images, named, made: HashMap::new(), alpha_modes: HashMap::new() })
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

    /// The base colour texture, and what its alpha asks for.
    pub fn color_with_opacity(
        &mut self,
        color: Option<Texture>,
        opacity: Option<Texture>,
    ) -> Result<(Option<TextureRef<usize>>, AlphaMode)> {
        let Some(Texture { mut reference, .. }) = color.or(opacity) else {
            return Ok((None, AlphaMode::Opaque));
        };
        let (color, opacity) = (image_of(color), image_of(opacity));
        if let Some(opacity) = opacity.filter(|_| opacity != color) {
            reference.image = self.make(Recipe::Opacity { color, opacity })?;
        }
        let image = self.images[reference.image].as_ref();
        let mode = self.alpha_modes.entry(reference.image);
        let mode = *mode.or_insert_with(|| image.map_or(AlphaMode::Opaque, alpha_mode));
        // Without `map_d`, a soft alpha channel is as likely to hold gloss or height.
        let is_meant = opacity.is_some() || mode != AlphaMode::Blend;
        Ok((Some(reference), if is_meant { mode } else { AlphaMode::Opaque }))
    }

    /// Exporters put normal maps and height maps under the same keyword, so the pixels decide.
    pub fn normals(&mut self, Texture { reference, .. }: Texture) -> Result<TextureRef<usize>> {
        if self.get(Some(reference.image)).is_some_and(is_normal_map) {
            return Ok(reference);
        }
        Ok(TextureRef {
            image: self.make(Recipe::Normals { heights: reference.image })?,
            ..reference
        })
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

    fn get(&self, image: Option<usize>) -> Option<&DynamicImage> {
        self.images[image?].as_ref()
    }

    fn make(&mut self, recipe: Recipe) -> Result<usize> {
        if let Some(&image) = self.made.get(&recipe) {
            return Ok(image);
        }
        let inputs = match recipe {
            Recipe::Opacity { color, opacity } => [color, Some(opacity)],
            Recipe::Normals { heights } => [Some(heights), None],
        };
        let [first, second] = inputs.map(|image| self.get(image));
        let sizes = first.into_iter().chain(second).map(GenericImageView::dimensions);
        let size @ (width, height) = sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        self.context.admit_image(size, 4)?;
        let [a, b] = [first, second].map(|image| move |x, y| texel(image, size, x, y));
        let image: DynamicImage = match recipe {
            Recipe::Opacity { .. } => {
                let has_alpha = second.is_some_and(|mask| alpha_mode(mask) != AlphaMode::Opaque);
                let channel = if has_alpha { 3 } else { 1 };
                let pixel = |x, y| {
                    let [red, green, blue, _] = a(x, y);
                    Rgba([red, green, blue, b(x, y)[channel]])
                };
                RgbaImage::from_fn(width, height, pixel).into()
            }
            Recipe::Normals { .. } => {
                RgbImage::from_fn(width, height, |x, y| slope_normal(|x, y| a(x, y)[1], size, x, y))
                    .into()
            }
        };
        self.made.insert(recipe, self.images.len());
        self.images.push(Some(image));
        Ok(self.images.len() - 1)
    }
}

fn image_of(texture: Option<Texture>) -> Option<usize> {
    texture.map(|texture| texture.reference.image)
}

/// A pixel of `image` as if it had this `size`. No image is white.
fn texel(image: Option<&DynamicImage>, size: (u32, u32), x: u32, y: u32) -> [u8; 4] {
    let scale = |at: u32, to: u32, from: u32| {
        if to == from { at } else { (u64::from(at) * u64::from(to) / u64::from(from)) as u32 }
    };
    image.map_or([255; 4], |image| {
        image.get_pixel(scale(x, image.width(), size.0), scale(y, image.height(), size.1)).0
    })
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
    let samples = (0..GRID * GRID).map(|i| texel(Some(image), (GRID, GRID), i % GRID, i / GRID));
    let sum: Vec3 = samples.map(|[r, g, b, _]| Vec3::from([r, g, b].map(f32::from))).sum();
    sum.z > 1.25 * sum.x.max(sum.y)
}

/// A cut-out if alpha is nearly everywhere at one of its ends.
fn alpha_mode(image: &DynamicImage) -> AlphaMode {
    if !image.color().has_alpha() {
        return AlphaMode::Opaque;
    }
    let pixels = image.as_bytes().chunks_exact(image.color().channel_count().into());
    let (mut clear, mut partial, total) = (0, 0, pixels.len());
    for alpha in pixels.filter_map(<[u8]>::last) {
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
