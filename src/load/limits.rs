//! How much a file may ask for.

/// Ceilings on what loading may use. Past one, loading fails with
/// [`ErrorKind::Limit`](crate::ErrorKind::Limit). The defaults are well above real use; lower them
/// for files from strangers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in any one file. Default: 16 GiB.
    pub file_bytes: u64,
    /// Triangles, lines and points drawn, counting every instance. Default: 500 million.
    pub triangles: u64,
    /// Primitives drawn, counting every instance. Default: 10 million.
    pub instances: u64,
    /// Pixels in any one image. Default: 16384 × 16384.
    pub texture_pixels: u64,
    /// Levels in the node hierarchy. Default: 10,000.
    pub node_depth: u64,
    /// Bytes of images and geometry that one model may unpack to. Default: 8 GiB.
    pub decompressed_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 16 << 30,
            triangles: 500_000_000,
            instances: 10_000_000,
            texture_pixels: 16384 * 16384,
            node_depth: 10_000,
            decompressed_bytes: 8 << 30,
        }
    }
}

/// Refuses a `count` of `things` that is over `limit`.
pub(super) fn check_limit(count: u64, limit: u64, things: &str) -> crate::Result<()> {
    if count > limit {
        return Err(crate::Error::limit(format!("{count} {things} exceed the limit of {limit}")));
    }
    Ok(())
}

/// Refuses a model that draws too much. Both counts are over all instances.
pub(super) fn check_drawn(elements: u64, instances: u64, limits: &Limits) -> crate::Result<()> {
    check_limit(elements, limits.triangles, "triangles, lines and points")?;
    check_limit(instances, limits.instances, "instances")
}
