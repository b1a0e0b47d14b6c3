//! The stencil test, and what it does to the eight bits that each sample has for it.

use super::Compare;
use super::depth::DepthTest;
use crate::math::{I32, Mask, Simd};
use crate::simd::Lanes;

/// What becomes of a sample's stencil value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StencilOperation {
    /// It stays.
    #[default]
    Keep,
    /// It becomes 0.
    Zero,
    /// It becomes the reference.
    Replace,
    /// Its bits are flipped.
    Invert,
    /// It grows by 1, up to 255.
    IncrementClamp,
    /// It shrinks by 1, down to 0.
    DecrementClamp,
    /// It grows by 1, and from 255 to 0.
    IncrementWrap,
    /// It shrinks by 1, and from 0 to 255.
    DecrementWrap,
}

/// The stencil test and operations for front faces or for back faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct StencilFace {
    compare: Compare,
    fail: StencilOperation,
    depth_fail: StencilOperation,
    pass: StencilOperation,
}

impl StencilFace {
    /// Passes the samples for which the reference compares so with their value, and changes none.
    pub const fn new(compare: Compare) -> Self {
        let keep = StencilOperation::Keep;
        Self { compare, fail: keep, depth_fail: keep, pass: keep }
    }

    /// Sets the operation for samples that fail the stencil test.
    pub const fn fail_op(self, fail: StencilOperation) -> Self {
        Self { fail, ..self }
    }

    /// Sets the operation for samples that pass the stencil test and fail the depth test.
    pub const fn depth_fail_op(self, depth_fail: StencilOperation) -> Self {
        Self { depth_fail, ..self }
    }

    /// Sets the operation for samples that pass both tests.
    pub const fn pass_op(self, pass: StencilOperation) -> Self {
        Self { pass, ..self }
    }
}

/// A draw's stencil state. Points and lines count as front faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Stencil {
    front: StencilFace,
    back: StencilFace,
    reference: u8,
    read_mask: u8,
    write_mask: u8,
}

impl Stencil {
    /// Treats both faces alike, and reads and writes all eight bits.
    pub const fn new(face: StencilFace, reference: u8) -> Self {
        Self { front: face, back: face, reference, read_mask: u8::MAX, write_mask: u8::MAX }
    }

    /// Gives back faces a test and operations of their own.
    pub const fn back(self, back: StencilFace) -> Self {
        Self { back, ..self }
    }

    /// Sets the bits, of the reference and of the stored value, that the test compares.
    pub const fn read_mask(self, read_mask: u8) -> Self {
        Self { read_mask, ..self }
    }

    /// Sets the bits that operations may change.
    pub const fn write_mask(self, write_mask: u8) -> Self {
        Self { write_mask, ..self }
    }

    /// Whether a sample that fails a test can still change its value.
    pub(super) fn writes_on_failure(&self) -> bool {
        self.writes_by([
            self.front.fail,
            self.front.depth_fail,
            self.back.fail,
            self.back.depth_fail,
        ])
    }

    pub(super) fn writes(&self) -> bool {
        self.writes_on_failure() || self.writes_by([self.front.pass, self.back.pass])
    }

    fn writes_by<const N: usize>(&self, operations: [StencilOperation; N]) -> bool {
        self.write_mask != 0 && operations != [StencilOperation::Keep; N]
    }

    /// Tests and updates the `covered` samples, of which those that are `near` pass the depth
    /// test. Returns those that pass the stencil test.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        front: bool,
        (covered, near): (Mask<S>, Mask<S>),
        values: &mut Lanes<i32>,
    ) -> Mask<S> {
        let (face, old) = (if front { &self.front } else { &self.back }, I32::<S>::load(values));
        let reference = I32::splat((self.reference & self.read_mask).into());
        let passed =
            DepthTest::new(face.compare).passes(reference, old & i32::from(self.read_mask));
        let outcomes =
            [(face.fail, !passed), (face.depth_fail, passed & !near), (face.pass, passed & near)];
        for (operation, chosen) in outcomes {
            let new = match operation {
                StencilOperation::Keep => continue,
                StencilOperation::Zero => I32::splat(0),
                StencilOperation::Replace => I32::splat(self.reference.into()),
                StencilOperation::Invert => old ^ 255,
                StencilOperation::IncrementClamp => (old + 1).min(255),
                StencilOperation::DecrementClamp => (old - 1).max(0),
                StencilOperation::IncrementWrap => old + 1,
                StencilOperation::DecrementWrap => old - 1,
            };
            let changed = (old ^ new) & i32::from(self.write_mask);
            (old ^ changed).store_where(covered & chosen, values);
        }
        covered & passed
    }
}
