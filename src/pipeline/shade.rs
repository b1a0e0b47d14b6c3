//! Packing the pixels of spans into full batches for a shader, and dealing the results back.

use super::ThreadStats;
use super::assemble::assemble_list;
use super::plan::ColorEffect;
use super::resolve::Colors;
use super::visibility::{Call, Plane, Span, Visibility};
use crate::math::{I32, Mask, Simd, Vec4};
use crate::raster::{BLOCK, SUBPIXELS, TILE_BLOCKS, sample_offsets};
use crate::shader::{BATCH, BatchData, PackedFragment, Stage};
use crate::simd::{LANES, outlined};
use crate::target::Format;

/// For each set of covered samples, where in the pixel their middle is.
const CENTROIDS: [i32; LANES] = {
    let mut centroids = [0; LANES];
    let mut covered: usize = 1;
    while covered < LANES {
        let (mut x, mut y, mut sample) = (0, 0, 0);
        while sample < 4 {
            if covered >> sample & 1 == 1 {
                x += SUBPIXELS / 2 + sample_offsets(4)[sample][0];
                y += SUBPIXELS / 2 + sample_offsets(4)[sample][1];
            }
            sample += 1;
        }
        let divisor = covered.count_ones() as i32 * SUBPIXELS / PackedFragment::STEPS;
        centroids[covered] = PackedFragment::pack(x / divisor, y / divisor, 0);
        covered += 1;
    }
    centroids
};

pub(super) struct Shading {
    pub batch: Box<BatchData>,
    /// The spans in the batch, and their primitives. Both are written one past their end.
    spans: Box<[Span; BATCH + 1]>,
    span_count: usize,
    primitives: Box<[i32; BATCH + LANES]>,
}

impl Shading {
    pub fn new() -> Self {
        Self {
            batch: BatchData::new(),
            spans: Box::new([Span::default(); _]),
            span_count: 0,
            primitives: Box::new([0; _]),
        }
    }

    /// Shades what still shows of one draw's spans.
    #[inline(always)]
    pub fn shade<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        (visibility, mut spans): (&Visibility, &[Span]),
        colors: &mut Colors,
        stats: &mut ThreadStats,
    ) {
        outlined!(S, {
            let owners = Some(&visibility.samples.owners);
            stats.passed += spans
                .iter()
                .map(|span| u64::from(span.pixels::<SAMPLES>().count_ones()))
                .sum::<u64>();
            while !spans.is_empty() {
                spans = &spans[self.pack::<S, SAMPLES>(spans, visibility.primitives(), owners)..];
                if self.batch.fragment_count == 0 {
                    continue;
                }
                self.run::<S>(call, Stage::Color);
                match call.plan.color {
                    ColorEffect::Replace => self.replace::<S, SAMPLES>(colors),
                    _ => self.combine::<S, SAMPLES>(call, colors),
                }
                stats.shaded += self.batch.fragment_count as u64;
                stats.lanes += self.batch.fragment_count.next_multiple_of(LANES) as u64;
            }
        });
    }

    /// Takes out of the spans, none of them empty, the pixels that the shader does not keep.
    #[inline(always)]
    pub fn discard<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        mut spans: &mut [Span],
        primitives: &[i32],
    ) {
        outlined!(S, {
            while !spans.is_empty() {
                let taken = self.pack::<S, SAMPLES>(spans, primitives, None);
                self.run::<S>(call, Stage::Keep);
                let mut verdicts: &[i32] = bytemuck::cast_slice(&self.batch.output[0]);
                for span in spans.split_off_mut(..taken).unwrap_or_default() {
                    let pixels = span.pixels::<SAMPLES>();
                    let kept = I32::<S>::expand(verdicts, pixels).lt(0).to_bits();
                    span.samples &= u64::from(kept) * 0x0001_0001_0001_0001;
                    verdicts = &verdicts[pixels.count_ones() as usize..];
                }
            }
        });
    }

    /// Fills the batch from the first spans, less any samples that `owners` show to be hidden.
    /// Returns how many spans that took.
    #[inline(always)]
    fn pack<S: Simd, const SAMPLES: usize>(
        &mut self,
        spans: &[Span],
        primitives: &[i32],
        owners: Option<&Plane>,
    ) -> usize {
        const STEPS: i32 = PackedFragment::STEPS;
        let lane = I32::<S>::lane_index();
        let corners = (lane & 3) * PackedFragment::pack(STEPS, 0, 0)
            + (lane >> 2) * PackedFragment::pack(0, STEPS, 0);
        let fragments: &mut [i32] = bytemuck::cast_slice_mut(&mut self.batch.fragments);
        let (mut fragment_count, mut span_count, mut primitive_count) = (0, 0, 0);
        let (mut taken, mut last_owner) = (0, -1);
        for mut span in spans.iter().copied() {
            let block = usize::from(span.block);
            if let Some(owners) = owners {
                for sample in 0..SAMPLES {
                    let hidden = I32::<S>::load(&owners[block * SAMPLES + sample]).gt(span.owner);
                    span.samples &= !(u64::from(hidden.to_bits()) << (16 * sample));
                }
            }
            let pixels = span.pixels::<SAMPLES>();
            if fragment_count + pixels.count_ones() as usize > BATCH {
                break;
            }
            // An empty span is written too, and then overwritten.
            self.spans[span_count] = span;
            self.primitives[primitive_count] = primitives[span.owner as usize];
            span_count += usize::from(pixels != 0);
            primitive_count += usize::from((pixels != 0) & (span.owner != last_owner));
            last_owner = std::hint::select_unpredictable(pixels != 0, span.owner, last_owner);

            let (x, y) = ((block % TILE_BLOCKS) as i32, (block / TILE_BLOCKS) as i32);
            let first = PackedFragment::pack(
                x * BLOCK * STEPS,
                y * BLOCK * STEPS,
                primitive_count as i32 - 1,
            );
            (corners + first + centroids::<S, SAMPLES>(&span))
                .compress(pixels, &mut fragments[fragment_count..]);
            fragment_count += pixels.count_ones() as usize;
            taken += 1;
        }
        I32::<S>::splat(fragments[fragment_count.max(1) - 1])
            .store_front(&mut fragments[fragment_count..]);
        (self.batch.fragment_count, self.batch.primitive_count) = (fragment_count, primitive_count);
        self.span_count = span_count;
        taken
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, call: &Call, stage: Stage) {
        let list = (&self.primitives[..], self.batch.primitive_count);
        assemble_list::<S>((call.draw, call.plan), list, &mut self.batch.corners);
        self.batch.projection = call.plan.projection(call.draw, call.tile);
        call.draw.program.shade(call.level, stage, &mut self.batch);
    }

    /// Writes the batch's colours over their samples.
    #[inline(always)]
    fn replace<S: Simd, const SAMPLES: usize>(&mut self, colors: &mut Colors) {
        colors.encode::<S>(&mut self.batch.output, self.batch.fragment_count.div_ceil(LANES));
        for (column, plane) in self.batch.output.iter().zip(colors.planes_mut()) {
            let (words, mut next): (&[i32], usize) = (bytemuck::cast_slice(column), 0);
            for span in &self.spans[..self.span_count] {
                let pixels = span.pixels::<SAMPLES>();
                let new = I32::<S>::expand(&words[next..], pixels);
                next += pixels.count_ones() as usize;
                for sample in 0..SAMPLES {
                    let old = &mut plane[usize::from(span.block) * SAMPLES + sample];
                    new.if_else(Mask::from_bits(span.sample(sample)), I32::load(old)).store(old);
                }
            }
        }
    }

    /// Blends the batch's colours into their samples, span by span, which keeps their order.
    #[inline(always)]
    fn combine<S: Simd, const SAMPLES: usize>(&self, call: &Call, colors: &mut Colors) {
        let mut next = 0;
        for span in &self.spans[..self.span_count] {
            let pixels = span.pixels::<SAMPLES>();
            let mut channels = [I32::<S>::splat(0); 4];
            for (channel, column) in channels.iter_mut().zip(&self.batch.output) {
                *channel = I32::expand(&bytemuck::cast_slice(column)[next..], pixels);
            }
            next += pixels.count_ones() as usize;
            let source = Format::Float.decode(channels);
            let source = if colors.format == Format::Float { source } else { source.saturate() };

            let (block, mut new) = (usize::from(span.block), channels);
            let uniform = colors.is_uniform::<S, SAMPLES>(block);
            for sample in 0..SAMPLES {
                let at = block * SAMPLES + sample;
                if sample == 0 || !uniform {
                    let old = colors.format.decode(colors.get(at));
                    new = colors.format.encode(combined(call, source, old));
                }
                colors.set(at, new, Mask::from_bits(span.sample(sample)));
            }
        }
    }
}

#[inline(always)]
fn combined<S: Simd>(call: &Call, source: Vec4<S>, old: Vec4<S>) -> Vec4<S> {
    let new = match &call.draw.blend {
        Some(blend) => blend.apply(source, old),
        None => source,
    };
    let [red, green, blue, alpha] = call.draw.color_mask;
    Vec4 {
        x: if red { new.x } else { old.x },
        y: if green { new.y } else { old.y },
        z: if blue { new.z } else { old.z },
        w: if alpha { new.w } else { old.w },
    }
}

/// Where in each pixel of a span to shade.
#[inline(always)]
fn centroids<S: Simd, const SAMPLES: usize>(span: &Span) -> I32<S> {
    if SAMPLES == 1 {
        return I32::splat(CENTROIDS[LANES - 1]);
    }
    let mut covered = I32::splat(0);
    for sample in 0..SAMPLES {
        covered |= I32::splat(1 << sample).if_else(Mask::from_bits(span.sample(sample)), 0);
    }
    covered.lookup(&CENTROIDS)
}
