//! The model as a light sees it.

use crate::Result;
use crate::target::{Format, Target};

/// Depths are reversed: nearer is greater, and 0 is nothing.
pub struct DepthMap {
    pub depths: Target,
    /// After the division by w, texel centres are at whole x and y, and z is the depth.
    pub stage_to_texel: glam::Mat4,
}

impl DepthMap {
    pub fn empty() -> Result<Self> {
        let depths = Target::with_format(1, 1, Format::Depth)?;
        Ok(Self { depths, stage_to_texel: glam::Mat4::ZERO })
    }

    #[inline]
    pub(super) fn size(&self) -> glam::Vec2 {
        glam::uvec2(self.depths.width(), self.depths.height()).as_vec2()
    }
}
