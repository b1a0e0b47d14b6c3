//! How much a file may ask for.

pub(crate) mod memory;

use std::time::Duration;

/// Ceilings on what loading may use. Past one, loading fails with
/// [`ErrorKind::Limit`](crate::ErrorKind::Limit). The defaults are well above real use. For
/// files from strangers there is [`untrusted`](Self::untrusted).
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
    /// Bytes of memory, as estimated before they are allocated: for one model, and in a
    /// [batch](crate::batch) for all that are in memory at once and their pictures. By default,
    /// on Linux, it is what the machine, the container and the process's resource limits allow.
    pub memory_bytes: Option<u64>,
    /// The time to load one model, and in a [batch](crate::batch) to draw it too. Default: none.
    pub timeout: Option<Duration>,
}

impl Limits {
    /// Limits for a service that takes uploads. [`Loader::untrusted`](super::Loader::untrusted)
    /// confines the model too.
    ///
    /// | Limit | Value |
    /// |---|---|
    /// | One file | 256 MiB |
    /// | Triangles, lines and points | 10 million |
    /// | Instances | 100,000 |
    /// | Pixels in one image | 8192 × 8192 |
    /// | Levels of nodes | 256 |
    /// | Unpacked bytes | 1 GiB |
    /// | Memory | 2 GiB, or less if the process may not use as much |
    /// | Time | 30 seconds |
    pub fn untrusted() -> Self {
        Self {
            file_bytes: 256 << 20,
            triangles: 10_000_000,
            instances: 100_000,
            texture_pixels: 8192 * 8192,
            node_depth: 256,
            decompressed_bytes: 1 << 30,
            memory_bytes: Some(memory::available().min(2 << 30)),
            timeout: Some(Duration::from_secs(30)),
        }
    }

    /// [`memory_bytes`](Self::memory_bytes), or its default.
    pub(crate) fn memory(&self) -> u64 {
        self.memory_bytes.unwrap_or_else(memory::available)
    }

    pub(super) fn check_memory(&self, estimate: u64) -> crate::Result<()> {
        /// Any process has this much, so a small model need not ask the system.
        const SURELY_THERE: u64 = 16 << 20;
        if estimate < SURELY_THERE && self.memory_bytes.is_none() {
            return Ok(());
        }
        memory::Shortage::check(estimate, self.memory())
    }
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
            memory_bytes: None,
            timeout: None,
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
    check_limit(instances, limits.instances, "instances")?;
    limits.check_memory(memory::for_draws(elements, instances))
}
