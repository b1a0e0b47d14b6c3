//! What a target holds before the draws, and what is done to it after them.

use crate::shader::{ScreenProgram, ScreenShader};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Antialiasing {
    /// One sample at each pixel's centre.
    #[default]
    None,
    /// Four samples of coverage and depth; shading once per pixel and primitive. The target gets
    /// their mean in linear light. They last for the pass, unless it is
    /// [`with_samples`](crate::Target::with_samples).
    Msaa4,
    /// A filter that finds edges in the finished picture and blends along them.
    Fxaa,
    /// As `Msaa4` with two samples, at the same cost.
    Msaa2,
    /// As `Msaa4` with eight samples. It shades each four of them apart, at twice the cost.
    Msaa8,
}

#[derive(Clone, Copy)]
pub(super) enum Background<'a> {
    /// In `f64`, which holds any 32-bit integer too.
    Clear(glam::DVec4),
    Keep,
    Backdrop(&'a dyn ScreenProgram),
}

/// The settings of one call of [`Pipeline::render`](super::Pipeline::render).
///
/// Among several [`Attachment`](super::Attachment)s, the clear colour, the backdrop, FXAA and
/// straight alpha are for the first.
#[derive(Clone, Copy)]
#[must_use]
pub struct Pass<'a> {
    pub(super) background: Background<'a>,
    /// `None` keeps the target's.
    pub(super) clear_depth: Option<f32>,
    pub(super) clear_stencil: Option<u8>,
    pub(super) count_samples: bool,
    pub(super) antialiasing: Antialiasing,
    pub(super) straight_alpha: bool,
    pub(super) coarse_backdrop: bool,
}

impl std::fmt::Debug for Pass<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pass").field("antialiasing", &self.antialiasing).finish_non_exhaustive()
    }
}

impl<'a> Pass<'a> {
    /// Clears the colour to transparent black, the depth to 1 and the stencil to 0, with no anti-aliasing.
    pub fn new() -> Self {
        Self {
            background: Background::Clear(glam::DVec4::ZERO),
            clear_depth: Some(1.0),
            clear_stencil: Some(0),
            count_samples: false,
            antialiasing: Antialiasing::None,
            straight_alpha: false,
            coarse_backdrop: false,
        }
    }

    /// Starts from this linear colour.
    pub fn clear_color(self, color: glam::Vec4) -> Self {
        Self { background: Background::Clear(color.as_dvec4()), ..self }
    }

    /// Starts from the colours that the target has.
    pub fn keep_color(self) -> Self {
        Self { background: Background::Keep, ..self }
    }

    /// Starts from a shader's colours, which are computed only where they can show. With no
    /// draws, this is a full-screen pass.
    pub fn backdrop(self, shader: &'a impl ScreenShader) -> Self {
        Self { background: Background::Backdrop(shader), ..self }
    }

    /// Says whether the backdrop has no detail finer than two pixels, and so may be shaded coarsely.
    pub(crate) fn coarse_backdrop(self, coarse_backdrop: bool) -> Self {
        Self { coarse_backdrop, ..self }
    }

    /// Starts from this depth, which is clamped to `0..=1`.
    pub fn clear_depth(self, depth: f32) -> Self {
        Self { clear_depth: Some(if depth > 0.0 { depth.min(1.0) } else { 0.0 }), ..self }
    }

    /// Starts from the depths that the target has. It must be one
    /// [`with_depth`](crate::Target::with_depth).
    pub fn keep_depth(self) -> Self {
        Self { clear_depth: None, ..self }
    }

    /// Starts from this stencil value.
    pub fn clear_stencil(self, value: u8) -> Self {
        Self { clear_stencil: Some(value), ..self }
    }

    /// Starts from the stencil values that the target has. It must be one
    /// [`with_stencil`](crate::Target::with_stencil).
    pub fn keep_stencil(self) -> Self {
        Self { clear_stencil: None, ..self }
    }

    /// Sets whether to count, for [`Pipeline::samples_passed`](super::Pipeline::samples_passed),
    /// the samples of each draw that pass all tests.
    pub fn count_samples(self, count_samples: bool) -> Self {
        Self { count_samples, ..self }
    }

    /// Sets how edges are smoothed.
    pub fn antialiasing(self, antialiasing: Antialiasing) -> Self {
        Self { antialiasing, ..self }
    }

    /// Divides colour by alpha at the end. Blending and anti-aliasing over a transparent background
    /// give premultiplied colours, and image files hold straight ones.
    pub fn straight_alpha(self, straight_alpha: bool) -> Self {
        Self { straight_alpha, ..self }
    }

    pub(super) fn samples(&self) -> usize {
        self.antialiasing.patterns()[0].count
    }
}

impl Default for Pass<'_> {
    fn default() -> Self {
        Self::new()
    }
}
