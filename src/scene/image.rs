//! The pixels of a texture, shared by everything that uses them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

use image::{ColorType, DynamicImage};

use crate::Result;
use crate::pool::unpoisoned;
use crate::target::checked_area;
use crate::texture::TextureStack;

/// Pixels for a material's maps, at eight bits a channel. Clones share them, and share the mipmaps
/// that are made of them.
#[derive(Clone)]
pub struct Image(Arc<Shared>);

struct Shared {
    pixels: DynamicImage,
    /// Identifies the pixels in caches. Unlike an address, it is never used twice.
    serial: u64,
    flat_channels: OnceLock<[Option<u8>; 4]>,
    /// The stacks in use whose first part is of this image.
    stacks: Mutex<HashMap<(StackContents, MipRule), Weak<TextureStack>>>,
}

/// What a map reads of its image. A grey image has the same value in red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channels {
    /// Red, green and blue, in sRGB.
    Color,
    /// Red, green and blue, as they are.
    Vector,
    /// Red and green of a unit vector, whose blue follows from them.
    Pair,
    /// One of red (0), green, blue and alpha (3), as it is.
    One(usize),
}

impl Channels {
    pub const fn count(self) -> usize {
        match self {
            Self::Color | Self::Vector => 3,
            Self::Pair => 2,
            Self::One(_) => 1,
        }
    }
}

/// Identifies a stack: for each of its parts, an image's serial number and what is read of it.
pub(crate) type StackContents = Vec<(u64, Channels)>;

/// What else shapes a stack's mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MipRule {
    Plain,
    /// The bits of the cut-off, and the channel that is tested against it.
    CutOut(u32, usize),
    /// A hash of the geometry that decides which texels are used.
    Atlas(u64),
}

impl Image {
    /// Takes a decoded image, or pixels in memory such as an [`image::RgbaImage`].
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn new(pixels: impl Into<DynamicImage>) -> Result<Self> {
        let pixels = pixels.into();
        checked_area(pixels.width(), pixels.height())?;
        Ok(Self::of_any_size(pixels))
    }

    /// A model with an image that is too large to draw can still be inspected.
    pub(crate) fn of_any_size(pixels: DynamicImage) -> Self {
        Self(Arc::new(Shared {
            pixels: eight_bit(pixels),
            serial: super::next_serial(),
            flat_channels: OnceLock::new(),
            stacks: Mutex::default(),
        }))
    }

    /// The pixels, with as many channels as they came with.
    pub fn pixels(&self) -> &DynamicImage {
        &self.0.pixels
    }

    pub(crate) fn size(&self) -> (u32, u32) {
        (self.pixels().width(), self.pixels().height())
    }

    pub(crate) fn serial(&self) -> u64 {
        self.0.serial
    }

    /// The values of those of red, green, blue and alpha that are the same in every pixel.
    pub(crate) fn flat_channels(&self) -> [Option<u8>; 4] {
        *self.0.flat_channels.get_or_init(|| {
            [0, 1, 2, 3].map(|channel| {
                let Some(mut values) = self.channel(channel) else { return Some(255) };
                values.next().filter(|&first| values.all(|value| value == first))
            })
        })
    }

    /// Whether it is tiny, and has few colours with hard steps between them. Such texels are meant
    /// to be seen as squares, unlike those of a ramp or a small photograph.
    pub(crate) fn is_pixel_art(&self) -> bool {
        const SIDES: std::ops::RangeInclusive<u32> = 2..=64;
        const MOST_COLORS: usize = 256;
        const HARD_STEP: u8 = 24;
        let (width, height) = self.size();
        if !(SIDES.contains(&width) && SIDES.contains(&height)) {
            return false;
        }
        let pixels = self.pixels().to_rgba8();
        let has_step = |distance: usize| {
            let pairs = pixels.iter().zip(&pixels.as_raw()[4 * distance..]).enumerate();
            // The end of one row is no neighbour of the start of the next.
            let mut pairs =
                pairs.filter(|(at, _)| distance > 1 || (at / 4 + 1) % width as usize != 0);
            pairs.any(|(_, (one, next))| one.abs_diff(*next) >= HARD_STEP)
        };
        (has_step(1) || has_step(width as usize))
            && HashSet::<_>::from_iter(pixels.pixels()).len() <= MOST_COLORS
    }

    /// The values of red (0), green, blue or alpha (3), unless the image has no such channel.
    pub(crate) fn channel(&self, channel: usize) -> Option<impl Iterator<Item = u8>> {
        channel_values(self.pixels(), channel)
    }

    /// The stack with these contents and mip levels that some material already uses, or else a new one.
    pub(crate) fn stack(
        &self,
        contents: &(StackContents, MipRule),
        build: impl FnOnce() -> Result<TextureStack>,
    ) -> Result<Arc<TextureStack>> {
        if let Some(stack) = self.stacks().get(contents).and_then(Weak::upgrade) {
            return Ok(stack);
        }
        // Building runs on the pool, so the lock is not held meanwhile.
        let stack = Arc::new(build()?);
        let mut stacks = self.stacks();
        stacks.retain(|_, stack| stack.strong_count() > 0);
        stacks.insert(contents.clone(), Arc::downgrade(&stack));
        Ok(stack)
    }

    fn stacks(&self) -> MutexGuard<'_, HashMap<(StackContents, MipRule), Weak<TextureStack>>> {
        unpoisoned(self.0.stacks.lock())
    }
}

/// Images are equal if they share their pixels.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}×{})", self.pixels().width(), self.pixels().height())
    }
}

pub(crate) fn eight_bit(image: DynamicImage) -> DynamicImage {
    match image.color() {
        ColorType::L8 | ColorType::La8 | ColorType::Rgb8 | ColorType::Rgba8 => image,
        ColorType::L16 => image.into_luma8().into(),
        ColorType::La16 => image.into_luma_alpha8().into(),
        color if color.has_alpha() => image.into_rgba8().into(),
        _ => image.into_rgb8().into(),
    }
}

/// The values of one channel of an 8-bit image. Grey serves as red, green and blue alike.
pub(crate) fn channel_values(
    image: &DynamicImage,
    channel: usize,
) -> Option<impl Iterator<Item = u8>> {
    let color = image.color();
    let stride = usize::from(color.channel_count());
    let place = match channel {
        3 => color.has_alpha().then_some(stride - 1)?,
        _ if color.has_color() => channel,
        _ => 0,
    };
    Some(image.as_bytes().iter().copied().skip(place).step_by(stride))
}
