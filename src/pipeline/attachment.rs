//! The memory that a pass draws into.

use arrayvec::ArrayVec;
use glam::{DVec4, UVec2};

use super::pass::{Antialiasing, Background, Pass};
use crate::math::Vec4;
use crate::shader::{MAX_ATTACHMENTS, ScreenProgram};
use crate::simd::Portable;
use crate::target::{Format, Target, checked_area};
use crate::{Error, Result};

/// One picture that [`Pipeline::render_to`](super::Pipeline::render_to) draws into: a [`Target`],
/// or memory of your own.
///
/// Unless it says otherwise, the first attachment starts as the [`Pass`] says. The others start
/// from zero, or are kept if the pass [keeps colours](Pass::keep_color).
#[must_use]
pub struct Attachment<'a> {
    pub(super) size: UVec2,
    pub(super) format: Format,
    pub(super) color: &'a mut [u32],
    /// Empty unless depths are kept.
    pub(super) depth: &'a mut [u32],
    pub(super) stencil: &'a mut [u32],
    /// As in a [`Target`].
    pub(super) sample_count: usize,
    pub(super) samples: [&'a mut [u32]; 3],
    pub(super) background: Option<Background<'static>>,
}

/// A type that pixels can be held in: `u8`, `u32`, `i32`, `f32`, a `glam` vector of floats, or an
/// array of those. The trait is sealed.
pub trait PixelData: sealed::Plain {}

mod sealed {
    pub trait Plain: bytemuck::Pod {}
}

macro_rules! pixels {
    ($($pixel:ty),*) => {$(
        impl sealed::Plain for $pixel {}
        impl PixelData for $pixel {}
    )*};
}
pixels!(u8, u32, i32, f32, glam::Vec2, glam::Vec3, glam::Vec4);
impl<T: PixelData, const N: usize> sealed::Plain for [T; N] {}
impl<T: PixelData, const N: usize> PixelData for [T; N] {}

impl<'a> Attachment<'a> {
    /// The most attachments of a pass.
    pub const MAX: usize = MAX_ATTACHMENTS;

    /// Draws into `pixels`, row by row from the top left, with no padding. With [`Format::Depth`]
    /// they are the pass's depths.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE), or `pixels` is not of the size that
    /// the format needs, or does not start at a multiple of four bytes.
    pub fn new<T: PixelData>(
        pixels: &'a mut [T],
        width: u32,
        height: u32,
        format: Format,
    ) -> Result<Self> {
        let needed = 4 * checked_area(width, height)? * format.color_words().max(1);
        if size_of_val(pixels) != needed {
            return Err(Error::misuse(format!(
                "{width}×{height} pixels of {format:?} take {needed} bytes, not {}",
                size_of_val(pixels)
            )));
        }
        let words: &mut [u32] = bytemuck::try_cast_slice_mut(pixels)
            .map_err(|_| Error::misuse("the pixels do not start at a multiple of four bytes"))?;
        let (color, depth) =
            words.split_at_mut(if format == Format::Depth { 0 } else { needed / 4 });
        let (size, (stencil, samples)) = (UVec2::new(width, height), Default::default());
        Ok(Self { size, format, color, depth, stencil, sample_count: 0, samples, background: None })
    }

    /// Starts from this linear colour, or from as many of its channels as the format has.
    pub fn clear(self, color: glam::Vec4) -> Self {
        Self { background: Some(Background::Clear(color.as_dvec4())), ..self }
    }

    /// Starts from this integer. An integer format takes its low 32 bits.
    pub fn clear_integer(self, value: impl Into<i64>) -> Self {
        let color = DVec4::new(value.into() as f64, 0.0, 0.0, 1.0);
        Self { background: Some(Background::Clear(color)), ..self }
    }

    /// Starts from what it holds.
    pub fn keep(self) -> Self {
        Self { background: Some(Background::Keep), ..self }
    }

    pub(super) fn reborrow(&mut self) -> Attachment<'_> {
        let samples = self.samples.each_mut().map(|samples| &mut **samples);
        Attachment { color: self.color, depth: self.depth, stencil: self.stencil, samples, ..*self }
    }
}

impl<'a> From<&'a mut Target> for Attachment<'a> {
    /// The target's colours, and whatever else it keeps.
    fn from(target: &'a mut Target) -> Self {
        let (size, format) = (UVec2::new(target.width(), target.height()), target.format());
        let Target { color, depth, stencil, sample_count, samples, .. } = target;
        let (sample_count, samples) =
            (*sample_count, samples.each_mut().map(|buffer| &mut **buffer));
        Self { size, format, color, depth, stencil, sample_count, samples, background: None }
    }
}

impl std::fmt::Debug for Attachment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Attachment({}×{}, {:?})", self.size.x, self.size.y, self.format)
    }
}

/// What an attachment's samples hold before the first draw.
#[derive(Clone, Copy)]
pub(super) enum Load<'a> {
    /// The words of one pixel.
    Clear([i32; 4]),
    Keep,
    Backdrop(&'a dyn ScreenProgram),
}

/// An attachment without its memory.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub format: Format,
    pub load: Load<'a>,
    pub straight_alpha: bool,
}

/// The attachments of a pass, checked against it and against each other.
pub(super) struct Framebuffer<'a> {
    pub size: UVec2,
    pub samples: usize,
    pub slots: ArrayVec<Slot<'a>, MAX_ATTACHMENTS>,
    /// A bit for each attachment that holds colours or integers, and for each that holds integers.
    pub colors: u16,
    pub integers: u16,
}

impl<'a> Framebuffer<'a> {
    pub fn new(attachments: &[Attachment], pass: &Pass<'a>) -> Result<Self> {
        let Some(first) = attachments.first() else {
            return Err(Error::misuse("a pass needs an attachment"));
        };
        if attachments.len() > MAX_ATTACHMENTS {
            return Err(Error::limit(format!("more than {MAX_ATTACHMENTS} attachments")));
        }
        let holders = |holds: fn(&&Attachment) -> bool| attachments.iter().filter(holds).count();
        for (what, holders, kept) in [
            ("depths", holders(|it| !it.depth.is_empty()), pass.clear_depth.is_none()),
            ("stencil values", holders(|it| !it.stencil.is_empty()), pass.clear_stencil.is_none()),
        ] {
            if holders > 1 {
                return Err(Error::misuse(format!("more than one attachment holds {what}")));
            } else if holders == 0 && kept {
                return Err(Error::misuse(format!(
                    "the pass keeps {what}, but the target has none"
                )));
            }
        }
        let mut all = Self {
            size: first.size,
            samples: pass.samples(),
            slots: ArrayVec::new(),
            colors: 0,
            integers: 0,
        };
        for (index, attachment) in attachments.iter().enumerate() {
            if attachment.size != first.size {
                return Err(Error::misuse(format!(
                    "{attachment:?} is not of the size of {first:?}"
                )));
            }
            let slot = Slot::new(attachment, index == 0, pass);
            all.slots.push(slot.map_err(|error| error.at(format_args!("attachment {index}")))?);
            all.colors |= u16::from(attachment.format != Format::Depth) << index;
            all.integers |= u16::from(attachment.format.is_integer()) << index;
        }
        Ok(all)
    }
}

impl<'a> Slot<'a> {
    fn new(attachment: &Attachment, is_first: bool, pass: &Pass<'a>) -> Result<Self> {
        let format = attachment.format;
        if format == Format::Depth && attachment.background.is_some() {
            return Err(Error::misuse(
                "depths are cleared or kept by the pass, not the attachment",
            ));
        }
        if ![0, pass.samples()].contains(&attachment.sample_count) {
            let (kept, drawn) = (attachment.sample_count, pass.samples());
            return Err(Error::misuse(format!(
                "it keeps {kept} samples, but the pass has {drawn}"
            )));
        }
        if is_first && format.is_integer() && pass.antialiasing == Antialiasing::Fxaa {
            return Err(Error::misuse(format!("FXAA cannot smooth {format:?}")));
        }
        let load = match (attachment.background, pass.background) {
            (Some(own), _) => Load::new(own, format),
            (None, background) if is_first => Load::new(background, format),
            (None, Background::Keep) => Load::Keep,
            (None, _) => Load::Clear([0; 4]),
        };
        let has_alpha = format.is_bytes() || format == Format::Float;
        Ok(Self { format, load, straight_alpha: pass.straight_alpha && is_first && has_alpha })
    }
}

impl<'a> Load<'a> {
    fn new(background: Background<'a>, format: Format) -> Self {
        match background {
            Background::Clear(color) if format.is_integer() => {
                Self::Clear([color.x as i64 as i32; 4])
            }
            Background::Clear(color) => {
                let words = format.encode(Vec4::<Portable>::splat(color.as_vec4()));
                Self::Clear(words.map(|word| word.to_array()[0]))
            }
            Background::Keep => Self::Keep,
            Background::Backdrop(shader) => Self::Backdrop(shader),
        }
    }
}
