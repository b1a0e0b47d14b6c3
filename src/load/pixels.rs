//! What only a texture's pixels can tell, and images that are made from others.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use image::{DynamicImage, GenericImageView, Rgb, RgbImage};

use super::context::Context;
use crate::Result;
use crate::scene::{AlphaMode, Scene, TextureRef, channel_values};

/// How an image gives a map's values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    AsIs,
    /// Its alpha if that varies, and otherwise its grey.
    Opacity,
    /// Normals or heights, whichever it looks like.
    Bump,
    /// Each channel, from 0 to 1, times `scale` plus `bias`.
    Remapped {
        scale: Vec4,
        bias: Vec4,
    },
}

impl Reading {
    pub const INVERTED: Self = Self::Remapped { scale: Vec4::NEG_ONE, bias: Vec4::ONE };
}

/// Decoded images. One that is missing is `None`.
pub(super) struct Images<'a> {
    context: &'a Context<'a>,
    images: Vec<Option<DynamicImage>>,
    /// Images made from others, by their source and the bits of the remapping. With no remapping, it
    /// is a normal map made from heights.
    made: HashMap<(usize, Option<[u32; 8]>), usize>,
    /// What each image and channel that has been looked at asks for as alpha.
    alpha_modes: HashMap<(usize, usize), AlphaMode>,
}

impl<'a> Images<'a> {
    pub fn new(images: Vec<Option<DynamicImage>>, context: &'a Context<'a>) -> Self {
        Self { context, images, made: HashMap::new(), alpha_modes: HashMap::new() }
    }

    pub fn has(&self, image: usize) -> bool {
        self.images[image].is_some()
    }

    /// A texture that gives the values which `reading` means, unless the image is missing.
    pub fn read(
        &mut self,
        mut texture: TextureRef<usize>,
        reading: Reading,
    ) -> Result<Option<TextureRef<usize>>> {
        let Some(image) = &self.images[texture.image] else { return Ok(None) };
        match reading {
            Reading::AsIs => {}
            Reading::Opacity => {
                let has_alpha = self.alpha_mode(&texture) != AlphaMode::Opaque;
                texture.channel = Some(if has_alpha { 3 } else { 1 });
            }
            Reading::Bump if holds_normals(image) => {}
            Reading::Bump => texture.image = self.make(texture.image, None, normals_of_heights)?,
            Reading::Remapped { scale, bias } => {
                let bits = bytemuck::cast([scale.to_array(), bias.to_array()]);
                texture.image = self.make(texture.image, Some(bits), |i| remap(i, scale, bias))?;
            }
        }
        Ok(Some(texture))
    }

    /// What a texture asks for when it is taken as alpha.
    pub fn alpha_mode(&mut self, texture: &TextureRef<usize>) -> AlphaMode {
        let (image, channel) = (self.images[texture.image].as_ref(), texture.channel.unwrap_or(3));
        let known = self.alpha_modes.entry((texture.image, channel));
        *known.or_insert_with(|| image.map_or(AlphaMode::Opaque, |i| alpha_mode(i, channel)))
    }

    /// Hands over the images that the scene's materials use.
    pub fn give_to(mut self, scene: &mut Scene) {
        let mut used = vec![None; self.images.len()];
        for material in &scene.materials {
            for (_, texture) in material.textures.iter().filter(|(map, _)| material.uses(**map)) {
                if let Some(image) = self.images[texture.image].take() {
                    used[texture.image] = Some(image);
                }
            }
        }
        scene.set_images(used);
    }

    fn make(
        &mut self,
        source: usize,
        recipe: Option<[u32; 8]>,
        convert: impl FnOnce(&DynamicImage) -> DynamicImage,
    ) -> Result<usize> {
        if let Some(&made) = self.made.get(&(source, recipe)) {
            return Ok(made);
        }
        let Some(image) = &self.images[source] else { return Ok(source) };
        self.context.admit_image(image.dimensions(), 4)?;
        self.images.push(Some(convert(image)));
        self.made.insert((source, recipe), self.images.len() - 1);
        Ok(self.images.len() - 1)
    }
}

/// A cut-out if the channel is nearly everywhere at one of its ends.
fn alpha_mode(image: &DynamicImage, channel: usize) -> AlphaMode {
    let mut counts = [0_u64; 16];
    let Some(values) = channel_values(image, channel) else { return AlphaMode::Opaque };
    values.for_each(|value| counts[usize::from(value / 16)] += 1);
    let (clear, solid, total) = (counts[0], counts[15], counts.iter().sum::<u64>());
    match total - clear - solid {
        // A channel of nothing but zeros was never filled in.
        _ if solid == total || clear == total => AlphaMode::Opaque,
        partial if partial < clear && partial <= total / 5 => AlphaMode::Mask(0.5),
        _ => AlphaMode::Blend,
    }
}

/// A normal map averages to the lilac of a flat surface.
fn holds_normals(image: &DynamicImage) -> bool {
    let at = |step: u32, side: u32| (u64::from(step) * u64::from(side) / 32) as u32;
    let sample = |i| image.get_pixel(at(i % 32, image.width()), at(i / 32, image.height())).0;
    let sum: Vec3 = (0..32 * 32_u32).map(|i| Vec3::from_slice(&sample(i).map(f32::from))).sum();
    sum.z > 1.25 * sum.x.max(sum.y)
}

/// From black to white is taken as 1/256 of the image's width. Green points up the image.
fn normals_of_heights(image: &DynamicImage) -> DynamicImage {
    let (width, rows) = image.dimensions();
    let height = |x: u32, y: u32| f32::from(image.get_pixel(x % width, y % rows)[1]) / 255.0;
    let normal = |x, y| {
        let across = height(x + width - 1, y) - height(x + 1, y);
        let fall = Vec2::new(across, height(x, y + 1) - height(x, y + rows - 1));
        let normal = (fall * width as f32 / 512.0).extend(1.0).normalize();
        Rgb((normal * 127.5 + 128.0).to_array().map(|channel| channel as u8))
    };
    RgbImage::from_fn(width, rows, normal).into()
}

fn remap(image: &DynamicImage, scale: Vec4, bias: Vec4) -> DynamicImage {
    let mut pixels = image.to_rgba8();
    for pixel in pixels.pixels_mut() {
        let value = Vec4::from(pixel.0.map(f32::from)) * scale + bias * 255.0 + 0.5;
        pixel.0 = value.to_array().map(|channel| channel as u8);
    }
    pixels.into()
}
