//! What a fragment shader writes: one value for each attachment of the pass.

use bytemuck::Zeroable;

use super::interpolation::{BATCH, Column};
use crate::math::{F32, I32, Simd, Vec2, Vec3, Vec4, vec4};
use crate::simd::{LANES, set_bits};

/// The most attachments of a pass.
pub const MAX_ATTACHMENTS: usize = 16;

/// The values of a batch's fragments, for every attachment.
#[derive(Zeroable)]
pub struct OutputColumns {
    /// The bits of red, green, blue and alpha; or in the first, an integer.
    pub values: [[Column; 4]; MAX_ATTACHMENTS],
    /// -1 for each fragment to keep, and 0 for each to discard.
    pub kept: Column,
    /// The bits of the depths that the shader wrote.
    pub depths: Column,
    /// A bit for each attachment that holds integers.
    pub integers: u16,
    /// For each attachment, a bit for each sixteen fragments that the shader gave a value.
    given: [u16; MAX_ATTACHMENTS],
}

impl OutputColumns {
    #[inline(always)]
    pub fn begin_batch(&mut self) {
        self.given = [0; MAX_ATTACHMENTS];
    }

    /// Makes zero of what the shader left out among the `wanted` groups of sixteen fragments.
    /// It would otherwise be whatever this thread shaded last.
    #[inline(always)]
    pub fn complete(&mut self, attachment: usize, wanted: u16) {
        for index in set_bits(wanted & !self.given[attachment]) {
            for column in &mut self.values[attachment] {
                column[index] = Zeroable::zeroed();
            }
        }
    }
}

/// Takes the values of sixteen fragments for the attachments of the pass.
pub struct FragmentOutputs<'a> {
    columns: &'a mut OutputColumns,
    index: usize,
}

impl std::fmt::Debug for FragmentOutputs<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FragmentOutputs").finish_non_exhaustive()
    }
}

impl<'a> FragmentOutputs<'a> {
    #[inline(always)]
    pub(super) fn new(columns: &'a mut OutputColumns, index: usize) -> Self {
        Self { columns, index: index % (BATCH / LANES) }
    }

    /// Gives the attachment with this index its value. Missing channels are 0, and alpha 1. Floats
    /// for an integer format are rounded toward zero, and integers for another become floats.
    ///
    /// A value for an attachment that the pass lacks, or the draw does not write, is dropped.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, attachment: usize, value: impl OutputValue<S>) {
        let Some([red, green, blue, alpha]) = self.columns.values.get_mut(attachment) else {
            return;
        };
        self.columns.given[attachment] |= 1 << self.index;
        if self.columns.integers >> attachment & 1 == 1 {
            value.integer().store(&mut red[self.index]);
        } else {
            let color = value.color();
            color.x.to_bits().store(&mut red[self.index]);
            color.y.to_bits().store(&mut green[self.index]);
            color.z.to_bits().store(&mut blue[self.index]);
            color.w.to_bits().store(&mut alpha[self.index]);
        }
    }
}

/// A value for [`FragmentOutputs::set`]: a wide float, vector or integer. Its items are
/// not part of the API.
pub trait OutputValue<S: Simd>: Copy {
    #[doc(hidden)]
    fn color(self) -> Vec4<S>;

    #[doc(hidden)]
    #[inline(always)]
    fn integer(self) -> I32<S> {
        self.color().x.to_i32()
    }
}

macro_rules! outputs {
    ($($wide:ident: |$value:ident| $color:expr;)*) => {$(
        impl<S: Simd> OutputValue<S> for $wide<S> {
            #[inline(always)]
            fn color(self) -> Vec4<S> {
                let $value = self;
                $color
            }
        }
    )*};
}

outputs! {
    F32: |value| vec4(value, 0.0, 0.0, 1.0);
    Vec2: |value| vec4(value.x, value.y, 0.0, 1.0);
    Vec3: |value| value.extend(1.0);
    Vec4: |value| value;
}

impl<S: Simd> OutputValue<S> for I32<S> {
    #[inline(always)]
    fn color(self) -> Vec4<S> {
        self.to_f32().color()
    }

    #[inline(always)]
    fn integer(self) -> Self {
        self
    }
}
