//! Noticing that files have changed on disk, and waiting until they have stopped changing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::pool::Poster;

/// How long files must be left alone. An exporter writes several, in many pieces.
const QUIET: Duration = Duration::from_millis(150);

/// Watches files until it is dropped.
pub(super) struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Rings `on_change` after each burst of changes to `paths`, which may be files or folders.
    pub(super) fn new(paths: &[PathBuf], on_change: Alarm) -> notify::Result<Self> {
        let paths: BTreeSet<PathBuf> = paths.iter().flat_map(|path| spellings(path)).collect();
        // Editors replace files rather than write to them, which only the folder's watch survives.
        let parents = paths.iter().filter_map(|path| path.ancestors().skip(1).find(|a| a.is_dir()));
        let folders = paths.iter().map(PathBuf::as_path).filter(|path| path.is_dir());
        let folders: BTreeSet<PathBuf> = parents.chain(folders).map(Path::to_owned).collect();

        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else {
                    return;
                };
                let matters = |changed: &PathBuf| {
                    paths
                        .iter()
                        .any(|path| path.starts_with(changed) || changed.parent() == Some(path))
                };
                if event.need_rescan() || event.paths.iter().any(matters) {
                    on_change.ring();
                }
            })?;
        for folder in folders {
            watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        }
        Ok(Self { _watcher: watcher })
    }
}

/// The names under which changes to `path` are reported: its own and, for a link, its target's.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> {
    let own = std::path::absolute(path).ok().and_then(|path| {
        let resolve =
            |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
        path.ancestors().skip(1).find_map(resolve)
    });
    own.into_iter().chain(path.canonicalize())
}

/// Runs an action on the main thread once it has not been rung for a while.
#[derive(Clone)]
pub(super) struct Alarm(Arc<dyn Fn() + Send + Sync>);

impl Alarm {
    /// Alarms on one queue need different names.
    pub(super) fn new<S: 'static>(
        name: &'static str,
        poster: Poster<S>,
        action: fn(&mut S),
    ) -> Self {
        let debounce = Arc::new(Debounce { name, poster, action, rings: AtomicU64::new(0) });
        Self(Arc::new(move || debounce.restart()))
    }

    fn ring(&self) {
        (self.0)();
    }
}

struct Debounce<S> {
    name: &'static str,
    poster: Poster<S>,
    action: fn(&mut S),
    rings: AtomicU64,
}

impl<S: 'static> Debounce<S> {
    fn restart(self: &Arc<Self>) {
        let (this, rings) = (Arc::clone(self), self.rings.fetch_add(1, Ordering::Relaxed) + 1);
        self.poster.post_named(self.name, QUIET, move |state| {
            if this.rings.load(Ordering::Relaxed) == rings {
                (this.action)(state);
            } else {
                this.restart();
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::pool::MainQueue;

    fn counting_alarm(queue: &MainQueue<u32>) -> Alarm {
        Alarm::new("count", queue.poster(), |count| *count += 1)
    }

    /// How often the action runs before the queue falls silent.
    fn actions(queue: &mut MainQueue<u32>) -> u32 {
        let mut count = 0;
        while queue.wait_timeout(QUIET * if count == 0 { 200 } else { 2 }) {
            assert!(queue.run(&mut count).is_empty());
        }
        count
    }

    #[test]
    fn a_burst_of_rings_acts_once() {
        let mut queue = MainQueue::new();
        let alarm = counting_alarm(&queue);
        (0..20).for_each(|_| alarm.ring());
        assert_eq!(actions(&mut queue), 1);
    }

    #[test]
    fn replacing_a_file_counts_but_reading_it_or_writing_its_neighbour_does_not() {
        let (folder, mut queue) = (tempfile::tempdir().unwrap(), MainQueue::new());
        let (model, draft) = (folder.path().join("model.obj"), folder.path().join("draft"));
        fs::write(&model, "one").unwrap();
        let _watch = Watch::new(std::slice::from_ref(&model), counting_alarm(&queue)).unwrap();
        for _ in 0..2 {
            fs::write(&draft, fs::read(&model).unwrap()).unwrap();
            assert!(!queue.wait_timeout(QUIET * 2));
            fs::rename(&draft, &model).unwrap();
            assert!(actions(&mut queue) > 0);
        }
    }

    #[test]
    fn a_face_in_a_watched_folder_counts() {
        let (folder, mut queue) = (tempfile::tempdir().unwrap(), MainQueue::new());
        let _watch = Watch::new(&[folder.path().to_owned()], counting_alarm(&queue)).unwrap();
        fs::write(folder.path().join("top.png"), "new").unwrap();
        assert!(actions(&mut queue) > 0);
    }
}
