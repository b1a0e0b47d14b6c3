//! From coordinates to weighted texels: wrapping, and filtering within and between levels.

use arrayvec::ArrayVec;

use super::encoding::Encoding;
use super::mipmap::{Layout, WideLevel};
use super::{Coords, Filter, Sampler, Wrap};
use crate::math::{F32, I32, Mask, Simd, Vec2, Vec4};
use crate::simd::outlined;

/// The channels of each word of a texel, summed over the taps so far.
pub(super) type Sums<S> = [Vec4<S>; 4];

/// Four texels and their weights.
#[derive(Clone, Copy)]
pub(super) struct Taps<S: Simd> {
    pub offsets: [I32<S>; 4],
    pub weights: [F32<S>; 4],
}

/// The two texels around a coordinate along one axis.
struct Pair<S: Simd> {
    texels: [I32<S>; 2],
    weights: [F32<S>; 2],
}

impl<S: Simd> Pair<S> {
    #[inline(always)]
    fn around(coordinate: F32<S>, size: I32<S>, wrap: Wrap, linear: Mask<S>) -> Self {
        // Each arm also turns NaN into a number, so that every offset stays inside the level.
        let wrapped = match wrap {
            Wrap::Repeat => coordinate.fract().max(0.0),
            Wrap::Mirror => (1.0 - (coordinate * 0.5).fract().mul_add(2.0, -1.0).abs()).max(0.0),
            Wrap::Edge | Wrap::Border => coordinate.clamp(-1.0, 2.0),
        };
        let position = wrapped.mul_add(size.to_f32(), F32::splat(-0.5).if_else(linear, 0.0));
        let (first, last) = (position.floor().to_i32(), size - 1);
        let (second, fraction) = (first + 1, position.fract().if_else(linear, 0.0));
        let mut weights = [1.0 - fraction, fraction];
        if wrap == Wrap::Border {
            weights[0] = weights[0].if_else(first.le_unsigned(last), 0.0);
            weights[1] = weights[1].if_else(second.le_unsigned(last), 0.0);
        }
        let texels = if wrap == Wrap::Repeat {
            [first.if_else(first.le_unsigned(last), last), second.if_else(second.lt(size), 0)]
        } else {
            [first.clamp(0, last), second.clamp(0, last)]
        };
        Self { texels, weights }
    }
}

impl<S: Simd> Taps<S> {
    /// The texels around `uv`, whose weights add up to `weight` less the border's share.
    #[inline(always)]
    pub fn bilinear(
        sampler: &Sampler,
        level: &WideLevel<S>,
        uv: Vec2<S>,
        linear: Mask<S>,
        weight: F32<S>,
    ) -> Self {
        let x = Pair::around(uv.x, level.width, sampler.wrap[0], linear);
        let y = Pair::around(uv.y, level.height, sampler.wrap[1], linear);
        let (left, right) = (level.column(x.texels[0]), level.column(x.texels[1]));
        let (top, bottom) = (level.row(y.texels[0]), level.row(y.texels[1]));
        let (upper, lower) = (y.weights[0] * weight, y.weights[1] * weight);
        let [near, far] = x.weights;
        Self {
            offsets: [top + left, top + right, bottom + left, bottom + right],
            weights: [upper * near, upper * far, lower * near, lower * far],
        }
    }

    /// Reads the texels, and adds the weighted channels of their first words to `sums`.
    #[inline(always)]
    pub fn add_to(&self, sums: &mut Sums<S>, words: &[u32], encodings: &[Encoding]) {
        let (a, b) = (self.offsets[0].gather(words), self.offsets[1].gather(words));
        let (c, d) = (self.offsets[2].gather(words), self.offsets[3].gather(words));
        // Unrolled by hand so that the sixteen words stay in registers.
        macro_rules! add_words {
            ($($word:literal)*) => {$(
                let Some(encoding) = encodings.get($word) else { return };
                sums[$word] += encoding.blend([a[$word], b[$word], c[$word], d[$word]], self.weights);
            )*};
        }
        add_words!(0 1 2 3);
    }

    /// Neighbouring pixels share most cache lines, so asking for some of the taps is enough.
    #[inline(always)]
    fn prefetch(&self, words: &[u32]) {
        self.offsets[0].prefetch(words, 0);
        self.offsets[3].prefetch(words, 1);
    }

    #[inline(always)]
    pub fn total_weight(&self) -> F32<S> {
        (self.weights[0] + self.weights[1]) + (self.weights[2] + self.weights[3])
    }
}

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
    /// Filters one lookup. Returns the weight that fell on texels, and not on the border.
    #[inline(always)]
    pub fn filter<S: Simd>(
        self,
        sampler: &Sampler,
        coords: &Coords<S>,
        sums: &mut Sums<S>,
    ) -> F32<S> {
        outlined!(S, {
            let mut inside = F32::splat(0.0);
            *sums = [Vec4::splat(0.0); 4];
            for_each_taps(
                self.layout,
                sampler,
                coords,
                #[inline(always)]
                |taps| {
                    taps.add_to(sums, self.words, self.encodings);
                    inside += taps.total_weight();
                },
            );
            inside
        })
    }

    /// Filters many lookups, with the same results. All addresses are found first, so that texels
    /// can be on their way from memory while earlier ones are blended.
    #[inline(always)]
    pub fn filter_many<S: Simd>(
        self,
        sampler: &Sampler,
        coords: &[Coords<S>],
        mut deliver: impl FnMut(usize, &Sums<S>),
    ) {
        const LOOKUPS: usize = 16;
        const AHEAD: usize = 4;
        if sampler.anisotropy > 1 || coords.len() > LOOKUPS {
            for (index, coords) in coords.iter().enumerate() {
                let mut sums = [Vec4::splat(0.0); 4];
                self.filter(sampler, coords, &mut sums);
                deliver(index, &sums);
            }
            return;
        }
        let sampler = Sampler { anisotropy: 1, ..*sampler };
        let mut choices = ArrayVec::<_, LOOKUPS>::new();
        for coords in coords {
            let level = coords.footprint(self.layout.size.as_vec2(), 1).level;
            choices.push(LevelChoice::new(&sampler, self.layout, level));
        }
        let (mut all_taps, mut ends) = (ArrayVec::<Taps<S>, { 2 * LOOKUPS }>::new(), [0; LOOKUPS]);
        for ((coords, choice), end) in coords.iter().zip(&choices).zip(&mut ends) {
            choice.for_each(
                self.layout,
                #[inline(always)]
                |level, weight| {
                    all_taps.push(Taps::bilinear(
                        &sampler,
                        level,
                        coords.in_level(level),
                        choice.linear,
                        weight,
                    ));
                    if all_taps.len() <= AHEAD {
                        all_taps[all_taps.len() - 1].prefetch(self.words);
                    }
                },
            );
            *end = all_taps.len();
        }
        let mut next = 0;
        for (index, &end) in ends[..coords.len()].iter().enumerate() {
            let mut sums = [Vec4::splat(0.0); 4];
            while next < end {
                if let Some(later) = all_taps.get(next + AHEAD) {
                    later.prefetch(self.words);
                }
                all_taps[next].add_to(&mut sums, self.words, self.encodings);
                next += 1;
            }
            deliver(index, &sums);
        }
    }
}
