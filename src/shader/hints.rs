//! What the built-in materials tell the pipeline beside their results, to spare it work.

/// This type has no public name, so other shaders keep the default.
#[derive(Clone, Copy, Debug)]
pub struct Hints<'a> {
    /// How many of the varyings' floats, from the first on, any fragment may read.
    pub(crate) varyings: usize,
    /// Arrays that the vertex shader reads, which are worth asking the memory for early.
    pub(crate) arrays: [&'a [glam::Vec3]; 2],
}

impl Hints<'_> {
    pub(super) const NONE: Self = Self { varyings: usize::MAX, arrays: [&[]; 2] };
}
