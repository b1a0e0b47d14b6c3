//! A pass from start to end: plan the draws, bin their primitives, draw the tiles.

use std::sync::Arc;

use crossbeam_utils::CachePadded;
use glam::UVec2;

use super::fxaa::Fxaa;
use super::geometry::{Binner, index_error};
use super::plan::Plan;
use super::stats::Stopwatch;
use super::tile::{Destination, Painter};
use super::{Antialiasing, Draw, Pass, Stats};
use crate::pool::{Grid, Ledger, Pool};
use crate::raster::{TILE, TileGrid};
use crate::simd::Level;
use crate::target::{Format, Target};
use crate::{Error, Result};

/// Draws passes on a pool. It owns the working memory, so a steady frame allocates nothing.
pub struct Pipeline {
    pool: Arc<Pool>,
    level: Level,
    plans: Vec<Plan>,
    binners: Vec<CachePadded<Binner>>,
    painters: Vec<CachePadded<Painter>>,
    ledgers: [Ledger; 2],
    /// The picture before FXAA.
    jagged: Option<Target>,
    stats: Stats,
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
pub(super) struct Work<'a> {
    pub level: Level,
    pub pass: &'a Pass<'a>,
    pub draws: &'a [Draw<'a>],
    pub plans: &'a [Plan],
    pub grid: TileGrid,
    pub format: Format,
}

impl Pipeline {
    /// A pipeline that uses every thread of `pool`, and the best SIMD level.
    pub fn new(pool: Arc<Pool>) -> Self {
        let threads = pool.threads();
        Self {
            pool,
            level: Level::best(),
            plans: Vec::new(),
            binners: (0..threads).map(|_| Binner::new().into()).collect(),
            painters: (0..threads).map(|_| Painter::new().into()).collect(),
            ledgers: Default::default(),
            jagged: None,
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

    /// Starts the measurements anew.
    pub fn clear_stats(&mut self) {
        self.stats.clear();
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
        if pass.antialiasing != Antialiasing::Fxaa || target.format() == Format::Depth {
            return self.run(target, pass, draws);
        }
        let (width, height, format) = (target.width(), target.height(), target.format());
        let mut jagged = match self.jagged.take().filter(|jagged| jagged.format() == format) {
            Some(jagged) => jagged,
            None => Target::with_format(1, 1, format)?,
        };
        jagged.resize(width, height)?;
        self.run(target, &pass.straight_alpha(false), draws)?;
        std::mem::swap(&mut jagged.color, &mut target.color);

        let filter = Fxaa(&jagged);
        let smoothing = Pass::new().backdrop(&filter).straight_alpha(pass.straight_alpha);
        let smoothing = if target.depths().is_some() { smoothing.keep_depth() } else { smoothing };
        self.run(target, &smoothing, &[])?;
        self.jagged = Some(jagged);
        Ok(())
    }

    fn run(&mut self, target: &mut Target, pass: &Pass, draws: &[Draw]) -> Result<()> {
        self.plan(target, pass, draws)?;
        let Self { pool, binners, painters, stats, .. } = self;
        let (width, format) = (target.width() as usize, target.format());
        let grid = TileGrid::new(UVec2::new(target.width(), target.height()));
        let work = Work { level: self.level, pass, draws, plans: &self.plans, grid, format };

        binners.iter_mut().for_each(|binner| binner.begin_pass());
        let groups = work.plans.last().map_or(0, Plan::end_group);
        let per_task = (groups / (8 * pool.threads() as u32)).clamp(8, 128);
        let mut stopwatch = Stopwatch::start();
        pool.for_each_with(binners, groups.div_ceil(per_task) as usize, |binner, task| {
            let (first, mut stopwatch) = (task as u32 * per_task, Stopwatch::start());
            binner.bin(&work, first..groups.min(first + per_task));
            binner.stats.geometry += stopwatch.lap();
        });
        stats.parallel_time += stopwatch.lap();
        if let Some(number) = binners.iter().filter_map(|binner| binner.bad_draw).min() {
            return Err(index_error(&draws[number]).at(format_args!("draw {number}")));
        }

        let ([color_ledger, depth_ledger], words, side) =
            (&mut self.ledgers, format.color_words(), TILE as usize);
        let color = Grid::new(&mut target.color, width * words, [side * words, side], color_ledger);
        let depth = Grid::new(&mut target.depth, width, [side, side], depth_ledger);
        painters.iter_mut().for_each(|painter| painter.begin_pass(grid));
        stopwatch.lap();
        pool.for_each_with(painters, grid.len(), |painter, tile| {
            let destination = Destination { color: color.take(tile), depth: depth.take(tile) };
            painter.draw_tile(&work, binners, tile, destination);
        });
        stats.parallel_time += stopwatch.lap();

        self.gather_stats();
        Ok(())
    }

    fn plan(&mut self, target: &Target, pass: &Pass, draws: &[Draw]) -> Result<()> {
        if pass.clear_depth.is_none() && target.depths().is_none() {
            return Err(Error::misuse("the pass keeps depths, but the target has none"));
        }
        self.plans.clear();
        for (number, draw) in draws.iter().enumerate() {
            let plan = Plan::new(draw, pass, target, self.plans.last().map_or(0, Plan::end_group));
            self.plans.push(plan.map_err(|error| error.at(format_args!("draw {number}")))?);
        }
        Ok(())
    }

    fn gather_stats(&mut self) {
        let stats = &mut self.stats;
        stats.primitives += self.plans.iter().map(|plan| u64::from(plan.primitives)).sum::<u64>();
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
