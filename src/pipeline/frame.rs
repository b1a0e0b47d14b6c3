//! A pass from start to end: plan the draws, bin their primitives, draw the tiles.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrayvec::ArrayVec;
use crossbeam_utils::CachePadded;

use super::attachment::{Framebuffer, Load};
use super::fxaa::Fxaa;
use super::geometry::{Binner, index_error};
use super::multisample::Pattern;
use super::plan::{Plan, Plans, Summary};
use super::stats::Stopwatch;
use super::tile::Painter;
use super::transfer::{Ledgers, Surfaces};
use super::{Antialiasing, Attachment, Draw, Pass, Stats};
use crate::Result;
use crate::pool::{Pool, Progress};
use crate::raster::{Rules, TileGrid};
use crate::shader::MAX_ATTACHMENTS;
use crate::simd::Level;
use crate::target::{Format, Target};

/// Draws passes on a pool. It owns the working memory, so a steady frame allocates nothing.
pub struct Pipeline {
    pool: Arc<Pool>,
    level: Level,
    plans: Plans,
    binners: Vec<CachePadded<Binner>>,
    painters: Vec<CachePadded<Painter>>,
    ledgers: Ledgers,
    /// The picture before FXAA.
    jagged: Option<Target>,
    /// For each draw of the last pass, if it counted them.
    samples_passed: Vec<AtomicU64>,
    stats: Stats,
    progress: Option<Progress>,
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pipeline")
            .field("pool", &self.pool)
            .field("level", &self.level)
            .finish_non_exhaustive()
    }
}

/// What every task of a pass reads.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub level: Level,
    pub pass: &'a Pass<'a>,
    pub draws: &'a [Draw<'a>],
    pub plans: &'a [Plan],
    pub grid: TileGrid,
    pub framebuffer: &'a Framebuffer<'a>,
    /// Those of a draw that sets nothing.
    pub rules: Rules,
    /// The samples that are being drawn.
    pub pattern: &'static Pattern,
    pub summary: Summary,
    /// Empty unless the pass counts them.
    pub samples_passed: &'a [AtomicU64],
}

impl Pipeline {
    /// A pipeline that uses every thread of `pool`, and the best SIMD level.
    pub fn new(pool: Arc<Pool>) -> Self {
        let threads = pool.threads();
        Self {
            pool,
            level: Level::default(),
            plans: Plans::default(),
            binners: (0..threads).map(|_| Binner::new().into()).collect(),
            painters: (0..threads).map(|_| Painter::new().into()).collect(),
            ledgers: Ledgers::default(),
            jagged: None,
            progress: None,
            samples_passed: Vec::new(),
            stats: Stats { threads: vec![Default::default(); threads], ..Stats::default() },
        }
    }

    /// Uses another SIMD level. The pixels stay the same.
    #[must_use]
    pub fn with_simd(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The pool that it draws on.
    pub fn pool(&self) -> &Arc<Pool> {
        &self.pool
    }

    /// The SIMD level that it draws with.
    pub fn simd(&self) -> Level {
        self.level
    }

    /// Measurements of the passes since [`clear_stats`](Self::clear_stats).
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    pub(crate) fn stats_mut(&mut self) -> &mut Stats {
        &mut self.stats
    }

    /// Makes later passes stop early, with an error, once `progress` is cancelled.
    pub(crate) fn watch(&mut self, progress: Option<&Progress>) {
        self.progress = progress.cloned();
    }

    pub(crate) fn watched(&self) -> Option<&Progress> {
        self.progress.as_ref()
    }

    /// Starts the measurements anew.
    pub fn clear_stats(&mut self) {
        self.stats.clear();
    }

    /// How many samples of the draw with this index passed all tests when their turn came, as an
    /// occlusion query tells. It is `None` unless the last pass had such a draw and
    /// [counted](Pass::count_samples).
    pub fn samples_passed(&self, draw: usize) -> Option<u64> {
        self.samples_passed.get(draw).map(|count| count.load(Ordering::Relaxed))
    }

    /// Draws into `target`. The pixels do not depend on the thread count or the SIMD level.
    ///
    /// # Errors
    /// If an index is out of range, or a setting is outside its stated limits. The target is then
    /// unchanged.
    ///
    /// # Panics
    /// If a shader does. The pipeline remains usable.
    pub fn render(&mut self, target: &mut Target, pass: &Pass, draws: &[Draw]) -> Result<()> {
        self.render_to(&mut [target.into()], pass, draws)
    }

    /// Draws into several attachments of one size at once. At most one may hold depths.
    ///
    /// # Errors
    /// As [`render`](Self::render), and if the attachments, the pass and the draws do not fit
    /// together. The attachments are then unchanged.
    ///
    /// # Panics
    /// If a shader does. The pipeline remains usable.
    pub fn render_to(
        &mut self,
        attachments: &mut [Attachment],
        pass: &Pass,
        draws: &[Draw],
    ) -> Result<()> {
        self.samples_passed.clear();
        self.samples_passed
            .resize_with(if pass.count_samples { draws.len() } else { 0 }, Default::default);
        let result = self.run_and_filter(attachments, pass, draws);
        result.inspect_err(|_| self.samples_passed.clear())
    }

    fn run_and_filter(
        &mut self,
        attachments: &mut [Attachment],
        pass: &Pass,
        draws: &[Draw],
    ) -> Result<()> {
        let mut framebuffer = Framebuffer::new(attachments, pass)?;
        let (size, first) = (framebuffer.size, framebuffer.slots[0]);
        if pass.antialiasing != Antialiasing::Fxaa || first.format == Format::Depth {
            return self.run((attachments, &framebuffer), pass, draws);
        }
        let mut jagged = match self.jagged.take().filter(|jagged| jagged.format() == first.format) {
            Some(jagged) => jagged,
            None => Target::with_format(1, 1, first.format)?,
        };
        jagged.resize(size.x, size.y)?;
        if matches!(first.load, Load::Keep) {
            jagged.color.copy_from_slice(attachments[0].color);
        }
        let mut redirected: ArrayVec<_, MAX_ATTACHMENTS> =
            attachments.iter_mut().map(Attachment::reborrow).collect();
        redirected[0].color = &mut jagged.color;
        framebuffer.slots[0].straight_alpha = false;
        self.run((&mut redirected, &framebuffer), pass, draws)?;
        drop(redirected);

        let filter = Fxaa(&jagged);
        let smoothing = Pass::new().backdrop(&filter).straight_alpha(first.straight_alpha);
        let smooth = Attachment::new(attachments[0].color, size.x, size.y, first.format)?;
        self.run_and_filter(&mut [smooth], &smoothing, &[])?;
        self.jagged = Some(jagged);
        Ok(())
    }

    fn run(
        &mut self,
        (attachments, framebuffer): (&mut [Attachment], &Framebuffer),
        pass: &Pass,
        draws: &[Draw],
    ) -> Result<()> {
        let Self { pool, binners, painters, stats, .. } = self;
        let mut stopwatch = Stopwatch::start();
        let (plans, summary) = self.plans.make(draws, framebuffer, pool)?;
        let (grid, pattern) = (TileGrid::new(framebuffer.size), &pass.antialiasing.patterns()[0]);
        let work = Work {
            level: self.level,
            pass,
            draws,
            plans,
            grid,
            framebuffer,
            rules: Rules::new(framebuffer.size, &pattern.offsets, pattern.spread),
            pattern,
            summary,
            samples_passed: &self.samples_passed,
        };

        let go_on = || self.progress.as_ref().is_none_or(|progress| !progress.is_cancelled());
        binners.iter_mut().for_each(|binner| binner.begin_pass());
        let groups = plans.last().map_or(0, Plan::end_group);
        let per_task = (groups / (8 * pool.threads() as u32)).clamp(8, 128);
        pool.for_each_with(binners, groups.div_ceil(per_task) as usize, |binner, task| {
            let (first, mut stopwatch) = (task as u32 * per_task, Stopwatch::start());
            if go_on() {
                binner.bin(&work, first..groups.min(first + per_task));
            }
            binner.stats.geometry += stopwatch.lap();
        });
        stats.parallel_time += stopwatch.lap();
        if let Some(number) = binners.iter().filter_map(|binner| binner.bad_draw).min() {
            return Err(index_error(&draws[number]).at(format_args!("draw {number}")));
        }

        let surfaces = Surfaces::new(attachments, &mut self.ledgers);
        painters.iter_mut().for_each(|painter| painter.begin_pass(grid));
        stopwatch.lap();
        pool.for_each_with(painters, grid.len(), |painter, tile| {
            if go_on() {
                painter.draw_tile(&work, binners, tile, surfaces.take(tile));
            }
        });
        stats.parallel_time += stopwatch.lap();
        stats.primitives += summary.primitives;
        drop(surfaces);

        self.gather_stats();
        self.progress.as_ref().map_or(Ok(()), Progress::check)
    }

    fn gather_stats(&mut self) {
        let stats = &mut self.stats;
        stats.tiles.clear();
        for (thread, (binner, painter)) in self.binners.iter().zip(&self.painters).enumerate() {
            stats.threads[thread] += binner.stats;
            stats.threads[thread] += painter.stats;
            stats
                .tiles
                .extend(painter.tiles.iter().map(|&tile| super::TileStats { thread, ..tile }));
        }
    }
}
