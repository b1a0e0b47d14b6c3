//! How much memory there is, and estimates of how much a model takes.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use crate::scene::{Primitive, Scene};
use crate::{Error, Result};

/// One primitive in one place: in a pose, in the renderer's list of draws, and in its bins.
const INSTANCE_BYTES: u64 = 1024;
/// A triangle's share of the entries in the bins.
const ELEMENT_BYTES: u64 = 2;
/// A pixel as it was decoded, and as a texel with its mipmaps.
const TEXEL_BYTES: u64 = 10;
/// A skinned or morphed vertex, in the pose that is drawn and in the one that replaces it.
const DEFORMED_BYTES: u64 = 80;

/// The cause of an error that more memory would mend.
#[derive(Debug)]
pub(crate) struct Shortage {
    needed: u64,
    limit: u64,
}

impl Shortage {
    /// Refuses an estimate that is over `limit`.
    pub fn check(needed: u64, limit: u64) -> Result<()> {
        if needed > limit { Err(Error::limit(Self { needed, limit })) } else { Ok(()) }
    }

    /// For a parser that only tells that `limit` was not enough.
    #[cfg(feature = "fbx")]
    pub fn past(limit: u64) -> Error {
        Error::limit(Self { needed: limit.saturating_add(1), limit })
    }

    pub fn is_cause_of(error: &Error) -> bool {
        std::error::Error::source(error).is_some_and(|cause| cause.is::<Self>())
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (needed, limit) = (self.needed.div_ceil(1 << 20), self.limit >> 20);
        write!(
            f,
            "it needs an estimated {needed} MiB of memory or more, and {limit} MiB may be used"
        )
    }
}

impl std::error::Error for Shortage {}

/// What the renderer takes for these counts, which are over all instances.
pub(super) fn for_draws(elements: u64, instances: u64) -> u64 {
    elements.saturating_mul(ELEMENT_BYTES).saturating_add(instances.saturating_mul(INSTANCE_BYTES))
}

/// What a scene takes while it is drawn, apart from the pictures.
pub(crate) fn footprint(scene: &Scene) -> u64 {
    let stored = |mesh: &Primitive| {
        size_of_val(mesh.indices())
            + size_of_val(mesh.positions())
            + size_of_val(mesh.normals())
            + size_of_val(mesh.tangents())
            + size_of_val(mesh.colors())
            + size_of_val(mesh.uvs(0))
            + size_of_val(mesh.uvs(1))
    };
    let deformed = |mesh: &Primitive| {
        let is_rigid = mesh.influences.is_empty() && mesh.morph_targets.is_empty();
        if is_rigid { 0 } else { mesh.positions().len() as u64 }
    };
    let meshes = scene.nodes.iter().flat_map(|node| &scene.primitives()[node.mesh.clone()]);
    let texels = scene.texture_sizes().iter().map(|&(w, h)| u64::from(w) * u64::from(h));
    let parts = [
        scene.primitives().iter().map(stored).sum::<usize>() as u64,
        meshes.map(deformed).sum::<u64>().saturating_mul(DEFORMED_BYTES),
        texels.sum::<u64>() * TEXEL_BYTES,
        for_draws(scene.count_drawn(Primitive::face_count), scene.count_drawn(|_| 1)),
    ];
    parts.into_iter().fold(0, u64::saturating_add)
}

/// The least of the machine's memory, the limits of the process's control groups, and what its
/// resource limits leave. It is found once. Only Linux tells, so elsewhere there is no bound.
pub(super) fn available() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| least_limit(|path| std::fs::read_to_string(path).unwrap_or_default()))
}

fn least_limit(read: impl Fn(&Path) -> String) -> u64 {
    let [machine, limits, status, groups] =
        ["meminfo", "self/limits", "self/status", "self/cgroup"]
            .map(|name| read(&Path::new("/proc").join(name)));
    let kibibytes = |text: &str, key: &str| Some(number_after(text, key)? << 10);
    let memory = kibibytes(&machine, "MemTotal:")
        .map(|memory| memory + kibibytes(&machine, "SwapTotal:").unwrap_or(0));
    let left =
        [("Max address space", "VmSize:"), ("Max data size", "VmData:")].map(|(limit, used)| {
            Some(
                number_after(&limits, limit)?.saturating_sub(kibibytes(&status, used).unwrap_or(0)),
            )
        });
    // Each line is `id:controllers:path`, and version 2 names no controller. Any ancestor of the
    // group may hold the limit; in a container, only the root may be there to read.
    let of_group = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group| number_after(&read(&Path::new(root).join(group).join(file)), "");
        Path::new(group).ancestors().filter_map(limit).min()
    };
    let bounds = groups.lines().map(of_group).chain(left).chain([memory]);
    bounds.flatten().min().unwrap_or(u64::MAX)
}

/// `None` for a word such as `max` or `unlimited`.
fn number_after(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_with(files: &[(&str, &str)]) -> u64 {
        let machine = [("/proc/meminfo", "MemTotal:  9000 kB\nSwapTotal: 1000 kB\n")];
        least_limit(|path| {
            let file = files.iter().chain(&machine).find(|(name, _)| path == Path::new(name));
            file.map_or_else(String::new, |&(_, text)| text.into())
        })
    }

    #[test]
    fn the_least_of_all_limits_counts() {
        assert_eq!(least_limit(|_| String::new()), u64::MAX);
        assert_eq!(limit_with(&[]), 10_000 * 1024);
        let nested = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "5000\n"),
        ];
        assert_eq!(limit_with(&nested), 5000);
        let container = [
            ("/proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n"),
        ];
        assert_eq!(limit_with(&container), 6000);
        let capped = [
            (
                "/proc/self/limits",
                "Max data size unlimited 1 bytes\nMax address space 4096 8192 bytes",
            ),
            ("/proc/self/status", "VmSize:\t 1 kB\n"),
        ];
        assert_eq!(limit_with(&capped), 3072);
    }
}
