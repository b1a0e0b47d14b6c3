//! The memory that outputs go into: the caller's, or a [`Framebuffer`]'s own.

use arrayvec::ArrayVec;
use glam::UVec2;
use image::RgbaImage;

use super::OutputKind;
use crate::pipeline::{Attachment, PixelData};
use crate::simd::Buffer;
use crate::target::{Format, Target, checked_area};
use crate::{Error, Result};

/// The most outputs at once.
pub(super) const MAX_OUTPUTS: usize = OutputKind::ALL.len();

/// Memory of your own for the outputs that you want, which are the only ones computed.
///
/// Each slice holds one picture for each camera, one after the other, row by row from the top left.
#[must_use]
pub struct Buffers<'a> {
    pub(super) size: UVec2,
    /// The outputs that were asked for, in the order of [`OutputKind::ALL`].
    pub(super) planes: ArrayVec<Plane<'a>, MAX_OUTPUTS>,
    /// The depth buffer of a [`Target`] that keeps it, or else empty.
    pub(super) target_depths: &'a mut [u32],
}

pub(super) struct Plane<'a> {
    pub output: OutputKind,
    pub format: Format,
    pub words: &'a mut [u32],
}

impl<'a> Buffers<'a> {
    /// No outputs yet, for pictures of this size.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn new(width: u32, height: u32) -> Result<Self> {
        checked_area(width, height)?;
        let size = UVec2::new(width, height);
        Ok(Self { size, planes: ArrayVec::new(), target_depths: &mut [] })
    }

    /// Asks for an output, in its own [format](OutputKind::format).
    ///
    /// # Errors
    /// If it was asked for already, or `pixels` does not start at a multiple of four bytes.
    pub fn with(self, output: OutputKind, pixels: &'a mut [impl PixelData]) -> Result<Self> {
        self.with_plane(output, output.format(), pixels)
    }

    /// Asks for the colour as four floats a pixel, in linear light.
    ///
    /// # Errors
    /// As for [`with`](Self::with).
    pub fn with_float_color(self, pixels: &'a mut [impl PixelData]) -> Result<Self> {
        self.with_plane(OutputKind::Color, Format::Float, pixels)
    }

    fn with_plane(
        mut self,
        output: OutputKind,
        format: Format,
        pixels: &'a mut [impl PixelData],
    ) -> Result<Self> {
        let refuse = |cause| Error::misuse(format!("the output `{}` {cause}", output.name()));
        let Err(place) = self.planes.binary_search_by_key(&output, |plane| plane.output) else {
            return Err(refuse("is asked for twice"));
        };
        let words = match pixels {
            [] => &mut [],
            _ => bytemuck::try_cast_slice_mut(pixels)
                .map_err(|_| refuse("must start and end at a multiple of four bytes"))?,
        };
        self.planes.insert(place, Plane { output, format, words });
        Ok(self)
    }

    /// Refuses slices that do not hold this many pictures.
    pub(super) fn check(&self, pictures: usize) -> Result<()> {
        for Plane { output, format, words } in &self.planes {
            let needed = (self.area() * format.color_words()).saturating_mul(pictures);
            if words.len() != needed {
                let (name, UVec2 { x, y }) = (output.name(), self.size);
                let (needed, given) = (needed.saturating_mul(4), 4 * words.len());
                return Err(Error::misuse(format!(
                    "{pictures} pictures of `{name}` at {x}×{y} take {needed} bytes, not {given}"
                )));
            }
        }
        Ok(())
    }

    /// Splits off the first picture of each output.
    pub(super) fn take_picture(&mut self) -> Self {
        let area = self.area();
        let take = |Plane { output, format, words }: &mut Plane<'a>| {
            let words = words.split_off_mut(..area * format.color_words()).unwrap_or_default();
            Plane { output: *output, format: *format, words }
        };
        let planes = self.planes.iter_mut().map(take).collect();
        Self { size: self.size, planes, target_depths: std::mem::take(&mut self.target_depths) }
    }

    pub(super) fn has(&self, output: OutputKind) -> bool {
        self.planes.iter().any(|plane| plane.output == output)
    }

    fn area(&self) -> usize {
        self.size.x as usize * self.size.y as usize
    }
}

impl<'a> From<&'a mut Target> for Buffers<'a> {
    /// The colour of one picture, in the target's format.
    fn from(target: &'a mut Target) -> Self {
        let (size, format) = (UVec2::new(target.width(), target.height()), target.format());
        let color = Plane { output: OutputKind::Color, format, words: &mut target.color };
        Self { size, planes: [color].into_iter().collect(), target_depths: &mut target.depth }
    }
}

impl Plane<'_> {
    pub fn attachment(&mut self, UVec2 { x: width, y: height }: UVec2) -> Result<Attachment<'_>> {
        // Depths are drawn as a depth buffer, which needs no shading, and converted afterwards.
        let format = if self.output == OutputKind::Depth { Format::Depth } else { self.format };
        let attachment = Attachment::new(self.words, width, height, format)?;
        Ok(if self.output == OutputKind::Faces { attachment.clear_integer(-1) } else { attachment })
    }
}

impl std::fmt::Debug for Buffers<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let outputs = Vec::from_iter(self.planes.iter().map(|plane| plane.output));
        f.debug_struct("Buffers").field("size", &self.size).field("outputs", &outputs).finish()
    }
}

/// Some outputs of one picture, in memory of its own. Keep it to draw into it again.
#[derive(Clone)]
pub struct Framebuffer {
    size: UVec2,
    planes: Vec<(OutputKind, Buffer)>,
}

impl Framebuffer {
    /// Room for these outputs, filled with zeros.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIZE`](crate::MAX_SIZE).
    pub fn new(width: u32, height: u32, outputs: &[OutputKind]) -> Result<Self> {
        let area = checked_area(width, height)?;
        let wanted = OutputKind::ALL.iter().filter(|output| outputs.contains(output));
        let plane =
            |&output: &OutputKind| (output, Buffer::zeroed(area * output.format().color_words()));
        Ok(Self { size: UVec2::new(width, height), planes: wanted.map(plane).collect() })
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size.x
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size.y
    }

    /// One output, row by row from the top left: as its [elements](OutputKind::element), or as
    /// whole pixels such as `Vec3`. It is empty if it was not asked for, or `T` does not divide it.
    pub fn get<T: PixelData>(&self, output: OutputKind) -> &[T] {
        let plane = self.planes.iter().find(|(held, _)| *held == output);
        plane.and_then(|(_, words)| bytemuck::try_cast_slice(words).ok()).unwrap_or_default()
    }

    /// A copy of the colour. It is empty if that was not asked for.
    pub fn to_image(&self) -> RgbaImage {
        let bytes = self.get(OutputKind::Color).to_vec();
        RgbaImage::from_raw(self.size.x, self.size.y, bytes).unwrap_or_default()
    }
}

impl<'a> From<&'a mut Framebuffer> for Buffers<'a> {
    fn from(frame: &'a mut Framebuffer) -> Self {
        let plane = |(output, words): &'a mut (OutputKind, Buffer)| Plane {
            output: *output,
            format: output.format(),
            words,
        };
        let planes = frame.planes.iter_mut().map(plane).collect();
        Self { size: frame.size, planes, target_depths: &mut [] }
    }
}

impl std::fmt::Debug for Framebuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let outputs = Vec::from_iter(self.planes.iter().map(|(output, _)| output));
        f.debug_struct("Framebuffer").field("size", &self.size).field("outputs", &outputs).finish()
    }
}
