//! A material's textures, interleaved. They are filtered as they are stored, and decoded after.

use pyo3::prelude::*;
use rastile::Result;
use rastile::image::DynamicImage;
use rastile::math::{F32, Simd};
use rastile::pool::Pool;
use rastile::texture::{Coords, Filter, Sampler, StackBuilder, TextureStack, Wrap};

use crate::arrays::Array;
use crate::material::to_image;
use crate::threads::{detached, pool};

/// Where each map's channels start among the [`Texels`].
pub const BASE_COLOR: usize = 0;
pub const NORMAL: usize = 4;
pub const ROUGHNESS_METALLIC: usize = 7;
pub const OCCLUSION: usize = 9;
pub const EMISSIVE: usize = 10;
const CHANNELS: usize = 13;
const STARTS: [usize; 6] = [BASE_COLOR, NORMAL, ROUGHNESS_METALLIC, OCCLUSION, EMISSIVE, CHANNELS];

/// Every map's channels at one point.
pub type Texels<S> = [F32<S>; CHANNELS];

/// Rows of pixels with one to four channels, and the numbers of a glTF sampler.
type Source<'py> = (Array<'py, u8>, (Option<u32>, Option<u32>, u32, u32));

#[pyclass(frozen, module = "rastile._core")]
pub struct PyrenderMaps {
    /// The value of each channel that never changes, and zero for those that are sampled.
    constants: [f32; CHANNELS],
    stacks: Vec<Stack>,
    pub has_normals: bool,
}

struct Stack {
    texture: TextureStack,
    sampler: Sampler,
    /// For each of the stack's channels, its slot among the [`Texels`].
    slots: [u8; 16],
}

/// A [`Stack`] in the making: channels of one size and sampler.
struct Group<'a> {
    builder: StackBuilder<'a>,
    sampler: Sampler,
    slots: [u8; 16],
}

#[pymethods]
impl PyrenderMaps {
    /// Takes the base colour, normal, metallic-roughness, occlusion and emissive maps.
    #[new]
    fn new(py: Python<'_>, sources: [Option<Source<'_>>; 5], threads: usize) -> PyResult<Self> {
        let mut maps = Vec::new();
        for source in &sources {
            maps.push(source.as_ref().map(read).transpose()?);
        }
        detached(py, || Self::prepare(&maps, &*pool(threads)?))
    }
}

impl PyrenderMaps {
    fn prepare<'a>(maps: &'a [Option<(DynamicImage, Sampler)>], pool: &Pool) -> Result<Self> {
        let mut constants = [1.0; CHANNELS];
        let mut groups = Vec::new();
        for (map, range) in maps.iter().zip(STARTS.windows(2)) {
            let Some((image, sampler)) = map else { continue };
            for (channel, slot) in (range[0]..range[1]).enumerate() {
                if let Some(value) = constant(image, channel) {
                    constants[slot] = value;
                    continue;
                }
                constants[slot] = 0.0;
                // The library takes the second of two channels for alpha.
                let channel =
                    if image.color().channel_count() == 2 { 3 * channel } else { channel };
                let add = |group: &mut Group<'a>| {
                    let number =
                        (group.sampler == *sampler).then(|| group.builder.data(image, channel));
                    number.flatten().map(|number| group.slots[number] = slot as u8).is_some()
                };
                if !groups.iter_mut().any(add) {
                    let mut group = Group {
                        builder: StackBuilder::default(),
                        sampler: *sampler,
                        slots: [u8::MAX; 16],
                    };
                    add(&mut group);
                    groups.push(group);
                }
            }
        }
        let stacks = groups.into_iter().map(|Group { builder, sampler, slots }| {
            Ok(Stack { texture: builder.build(pool)?, sampler, slots })
        });
        let stacks = stacks.collect::<Result<_>>()?;
        Ok(Self { constants, stacks, has_normals: maps[1].is_some() })
    }

    pub fn has_alpha(&self) -> bool {
        self.constants[BASE_COLOR + 3] < 1.0
    }

    /// The channels that never change, and zeros for [`sample`](Self::sample) to add to.
    #[inline(always)]
    pub fn before_sampling<S: Simd>(&self) -> Texels<S> {
        let mut texels = [F32::splat(0.0); CHANNELS];
        for channel in 0..CHANNELS {
            texels[channel] = F32::splat(self.constants[channel]);
        }
        texels
    }

    /// Adds to each element of `texels` what lies at the coordinates of its index.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        coords: impl Copy + Fn(usize) -> Coords<S>,
        texels: &mut [Texels<S>],
    ) {
        for stack in &self.stacks {
            stack.texture.add_samples(&stack.sampler, coords, &stack.slots, texels);
        }
    }
}

/// A channel's value if it is the same everywhere. A missing one reads as it does in OpenGL.
fn constant(image: &DynamicImage, channel: usize) -> Option<f32> {
    let (bytes, count) = (image.as_bytes(), usize::from(image.color().channel_count()));
    if channel >= count {
        return Some(if channel == 3 { 1.0 } else { 0.0 });
    }
    let first = *bytes.get(channel)?;
    bytes.chunks_exact(count).all(|pixel| pixel[channel] == first).then(|| f32::from(first) / 255.0)
}

fn read((pixels, (magnify, minify, wrap_s, wrap_t)): &Source) -> PyResult<(DynamicImage, Sampler)> {
    // OpenGL's constants are odd for a linear filter, and the mipmap filters come in pairs.
    let filter = |number: u32| if number % 2 == 1 { Filter::Linear } else { Filter::Nearest };
    let (magnify, minify) = (magnify.unwrap_or(9729), minify.unwrap_or(9987));
    let wrap = |number| match number {
        33071 => Wrap::Edge,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let sampler = Sampler::TRILINEAR
        .filters(filter(magnify), filter(minify))
        .mipmaps(minify.checked_sub(9984).map(|number| filter(number / 2)))
        .wrap(wrap(*wrap_s), wrap(*wrap_t));
    Ok((to_image(pixels)?, sampler))
}
