//! How the memory of a run is shared out.

use super::{Batch, Sky};
use crate::export::{Format, Spool};
use crate::load::Loader;
use crate::renderer::{OutputKind, edge_bytes};
use crate::scene::{Scene, image_size};

/// The program, an embedded sky, and the renderer's tiles.
const PROGRAM_BYTES: u64 = 24 << 20;
/// The maps of shadows and of ambient occlusion.
const SHADOW_BYTES: u64 = 64 << 20;
/// The most for the frames of one round, unless one alone is larger.
const ROUND_BYTES: u64 = 128 << 20;

/// The memory that is left for models and their pictures.
pub(super) fn for_models(batch: &Batch, loader: &Loader) -> u64 {
    /// A pixel of a sky as it was decoded, and as it is sampled.
    const SKY_BYTES: u64 = 16;
    let files = if let Sky::Path(path) = &batch.sky { Loader::sky_files(path) } else { Vec::new() };
    let sizes = files.iter().filter(|file| file.is_file()).flat_map(|file| image_size(file));
    let sky = sizes.map(|size| area(size).saturating_mul(SKY_BYTES)).fold(0, u64::saturating_add);
    loader.current_limits().memory().saturating_sub(sky.saturating_add(PROGRAM_BYTES))
}

/// One model's share of the memory, and how its pictures are drawn within that.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub bytes: u64,
    /// How many views are drawn before they are encoded, side by side.
    pub round: usize,
    /// Whether a round is drawn while the one before it is encoded.
    pub overlaps: bool,
    /// The estimate for all that does not depend on the model.
    pub pictures: u64,
    /// The pixels of the largest colour picture, with any supersampling.
    samples: u64,
}

impl Share {
    pub fn new(batch: &Batch, bytes: u64, threads: usize) -> Self {
        let pixels = batch.views.sizes().into_iter().map(area).max().unwrap_or(1);
        let held = |output| 4 * batch.outputs.pixel_format(output).color_words() as u64;
        let frame = batch.outputs.images().map(|(output, files)| {
            // These two encoders take a whole picture, and copy it.
            let copies = if matches!(files.format, Format::WebP | Format::Gif) { 4 } else { 1 };
            let bytes = pixels * held(output);
            copies * bytes + bytes.min(Spool::MEMORY as u64)
        });
        let frame = frame.sum::<u64>().max(1);
        let for_round = ROUND_BYTES.min(bytes / 8);
        let (round, overlaps) =
            ((for_round / frame).clamp(1, threads as u64), frame <= 2 * for_round);
        let frames =
            (round << u8::from(overlaps)).min(batch.views.count().unwrap_or(usize::MAX) as u64);

        let mut pictures = frames * frame;
        let mut samples = 0;
        if batch.outputs.picture.is_some() {
            samples = pixels * u64::from(batch.supersample).pow(2);
            pictures += if batch.supersample > 1 { samples * held(OutputKind::Color) } else { 0 };
            let has_maps = batch.settings.shadows || batch.settings.ambient_occlusion;
            pictures += if has_maps { SHADOW_BYTES } else { 0 };
            pictures += if batch.settings.edges { edge_bytes(samples) } else { 0 };
        }
        Self { bytes, round: round as usize, overlaps, pictures, samples }
    }

    /// The estimate for drawing these scenes.
    pub fn needed_for(&self, scenes: &[Scene]) -> u64 {
        /// A pixel of the picture that is seen through glass, with its mipmaps.
        const BEHIND_GLASS_BYTES: u64 = 24;
        let mut materials = scenes.iter().flat_map(|scene| &scene.materials);
        let has_glass = materials.any(|material| material.transmission > 0.0);
        let pictures = self.pictures + u64::from(has_glass) * self.samples * BEHIND_GLASS_BYTES;
        scenes.iter().map(crate::load::memory::footprint).fold(pictures, u64::saturating_add)
    }
}

fn area((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}
