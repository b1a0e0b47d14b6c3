//! Filtering a flat texture: between mip levels, along slanted pixels, and for many lookups at once.

use super::encoding::{Encoding, Places, add_channels};
use super::mipmap::{Layout, WideLevel};
use super::taps::Taps;
use super::{Coords, Filter, Sampler};
use crate::math::{F32, I32, Mask, Simd};
use crate::simd::{Stack, outlined};

/// The most lookups that are filtered together.
pub(super) const LOOKUPS: usize = 16;

/// The one or two mip levels to read for a level of detail.
pub(super) struct LevelChoice<S: Simd> {
    /// Whether to interpolate between texels.
    pub linear: Mask<S>,
    larger: I32<S>,
    /// The weight of the next smaller level.
    fraction: F32<S>,
}

impl<S: Simd> LevelChoice<S> {
    #[inline(always)]
    pub fn new(sampler: &Sampler, layout: &Layout, detail: F32<S>) -> Self {
        let magnified = detail.le(0.0);
        let linear = (magnified & (sampler.magnify == Filter::Linear))
            | (!magnified & (sampler.minify == Filter::Linear));
        let detail = detail.clamp(0.0, (layout.levels - 1) as f32);
        let level = match sampler.mipmaps {
            None => F32::splat(0.0),
            Some(Filter::Nearest) => -(0.5 - detail).floor(),
            Some(Filter::Linear) => detail,
        };
        Self { linear, larger: level.to_i32(), fraction: level.fract() }
    }

    /// Calls `visit` with each level and its weight.
    #[inline(always)]
    pub fn for_each(&self, layout: &Layout, mut visit: impl FnMut(&WideLevel<S>, F32<S>)) {
        let (mut level, mut weight) = (self.larger, 1.0 - self.fraction);
        for _ in 0..1 + usize::from(self.fraction.gt(0.0).any()) {
            visit(&layout.wide_level(level), weight);
            (level, weight) = ((level + 1).min(layout.levels as i32 - 1), self.fraction);
        }
    }
}

/// Calls `visit` with every set of taps that a flat texture's sample is made of.
#[inline(always)]
pub(super) fn for_each_taps<S: Simd>(
    layout: &Layout,
    sampler: &Sampler,
    coords: &Coords<S>,
    mut visit: impl FnMut(&Taps<S>),
) {
    let footprint = coords.footprint(layout.size.as_vec2(), sampler.anisotropy);
    let levels = LevelChoice::new(sampler, layout, footprint.level);
    let mut step = 0.0;
    loop {
        let (mut moved, mut share) = (*coords, F32::splat(1.0));
        if let Some((count, axis)) = footprint.line {
            moved.uv = axis.mul_add((step + 0.5) / count - 0.5, coords.uv);
            share = (1.0 / count).if_else(count.gt(step), 0.0);
        }
        levels.for_each(
            layout,
            #[inline(always)]
            |level, weight| {
                let uv = moved.in_level(level);
                visit(&Taps::bilinear(sampler, level, uv, levels.linear, weight * share));
            },
        );
        step += 1.0;
        match footprint.line {
            Some((count, _)) if count.gt(step).any() => {}
            _ => return,
        }
    }
}

/// Some of the words of each texel of a flat texture.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub layout: &'a Layout,
    pub words: &'a [u32],
    pub encodings: &'a [Encoding],
}

impl Source<'_> {
    /// Adds one lookup to `sums`. Returns the weight that fell on texels, and not on the border.
    #[inline(always)]
    pub fn filter<S: Simd>(
        self,
        (sampler, coords): (&Sampler, &Coords<S>),
        places: &Places,
        sums: &mut [F32<S>],
    ) -> F32<S> {
        outlined!(S, {
            let mut inside = F32::splat(0.0);
            for_each_taps(
                self.layout,
                sampler,
                coords,
                #[inline(always)]
                |taps| {
                    add_channels(self.encodings, (&taps.read(&self), taps.weights), places, sums);
                    inside += taps.total_weight();
                },
            );
            inside
        })
    }

    /// Adds each of up to [`LOOKUPS`] lookups to its own equal part of `sums`. They must be
    /// [`settled`](Coords::settled). All addresses are found first, so that the texels are all on
    /// their way from memory before any is needed.
    #[inline(always)]
    pub fn filter_many<S: Simd>(
        self,
        (sampler, lookups): (&Sampler, &[Coords<S>]),
        places: &Places,
        sums: &mut [F32<S>],
    ) {
        outlined!(S, {
            let stride = sums.len() / lookups.len().max(1);
            let mut all_taps = Stack::<Taps<S>, { 2 * LOOKUPS }>::new();
            let mut firsts = [0; 2 * LOOKUPS];
            for (index, coords) in lookups.iter().enumerate() {
                let levels = LevelChoice::new(sampler, self.layout, coords.bias);
                // Magnified twice or more, a batch reads only a few cache lines.
                let is_spread_out = coords.bias.gt(-1.0).any();
                levels.for_each(
                    self.layout,
                    #[inline(always)]
                    |level, weight| {
                        let (uv, number) = (coords.in_level(level), all_taps.len());
                        all_taps.push(Taps::bilinear(sampler, level, uv, levels.linear, weight));
                        firsts[number] = index * stride;
                        if is_spread_out {
                            all_taps[number].prefetch(&self);
                        }
                    },
                );
            }
            for number in 0..all_taps.len() {
                let (taps, sums) = (&all_taps[number], &mut sums[firsts[number]..][..stride]);
                add_channels(self.encodings, (&taps.read(&self), taps.weights), places, sums);
            }
        });
    }
}
