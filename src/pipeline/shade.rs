//! Packing the pixels of spans into full batches for a shader, and dealing the results back.

use std::ops::Range;

use super::assemble::assemble_list;
use super::call::Call;
use super::multisample::{CENTRE, Pattern};
use super::resolve::{Colors, encode_columns};
use super::spans::{Span, Spans};
use super::visibility::{Plane, Visibility};
use super::{ColorTarget, ThreadStats};
use crate::math::{I32, Mask, Simd};
use crate::raster::{BLOCK, TILE_BLOCKS};
use crate::shader::{BATCH, BatchData, Column, PRIMITIVES, PackedFragment, Stage};
use crate::simd::{LANES, first_bits, outlined, set_bits};
use crate::target::Format;

/// The most spans that share one run of the vertex shader.
const SPANS: usize = 512;

pub(super) struct Shading {
    pub batch: Box<BatchData>,
    /// The spans at hand, each owned by a place in `primitives`. Both are written past their end.
    spans: Box<[Span; SPANS + 1]>,
    primitives: Box<[i32; PRIMITIVES + LANES]>,
    /// The spans that are in the batch, and those that wait for a later one.
    packed: Range<usize>,
    waiting: Range<usize>,
}

impl Shading {
    pub fn new() -> Self {
        Self {
            batch: BatchData::new(),
            spans: Box::new([Span::default(); _]),
            primitives: Box::new([0; _]),
            packed: 0..0,
            waiting: 0..0,
        }
    }

    /// Shades what still shows of one draw's spans.
    #[inline(always)]
    pub fn shade<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        (visibility, mut spans): (&Visibility, &[Span]),
        colors: &mut [Colors],
        stats: &mut ThreadStats,
    ) {
        outlined!(S, {
            let (primitives, owners) =
                (&visibility.primitives[..], Some(&visibility.samples.owners));
            for span in spans {
                stats.passed += u64::from(span.pixels::<SAMPLES>().count_ones());
            }
            while !spans.is_empty() {
                spans = &spans[self.take::<S, SAMPLES>(call, (spans, primitives), owners)..];
                while !self.waiting.is_empty() {
                    self.pack::<S, SAMPLES>(call.pattern);
                    call.draw.program.shade(call.level, Stage::Color, &mut self.batch);
                    let groups = self.batch.fragment_count.div_ceil(LANES);
                    for index in set_bits(call.plan.written) {
                        self.batch.output.complete(index, first_bits(groups));
                        if call.plan.combined >> index & 1 == 0 {
                            self.replace::<S, SAMPLES>(index, &mut colors[index]);
                        } else {
                            let target = &call.draw.color_targets()[index];
                            self.combine::<S, SAMPLES>(index, target, &mut colors[index]);
                        }
                    }
                    stats.shaded += self.batch.fragment_count as u64;
                    stats.lanes += self.batch.fragment_count.next_multiple_of(LANES) as u64;
                }
            }
        });
    }

    /// Lets the shader have its say on spans that await their tests, none of them empty: it may
    /// discard pixels, thin out their samples by its alpha, and replace their depths.
    #[inline(always)]
    pub fn amend<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        spans: &mut Spans,
        primitives: &[i32],
    ) {
        outlined!(S, {
            let stages = [
                (Stage::Keep, call.plan.discards),
                (Stage::Depth, call.plan.writes_depth),
                (Stage::Color, call.draw.alpha_to_coverage),
            ];
            let mut done = 0;
            while done < spans.len {
                self.take::<S, SAMPLES>(call, (&spans.items[done..spans.len], primitives), None);
                while !self.waiting.is_empty() {
                    self.pack::<S, SAMPLES>(call.pattern);
                    for (stage, _) in stages.into_iter().filter(|&(_, runs)| runs) {
                        call.draw.program.shade(call.level, stage, &mut self.batch);
                    }
                    self.amend_packed::<S, SAMPLES>(call, spans, done);
                    done += self.packed.len();
                }
            }
        });
    }

    /// Applies the batch's results to the spans from `first` on, which it was packed from.
    #[inline(always)]
    fn amend_packed<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        spans: &mut Spans,
        first: usize,
    ) {
        let (output, mut next) = (&mut self.batch.output, 0);
        if call.draw.alpha_to_coverage {
            output.complete(0, first_bits(self.batch.fragment_count.div_ceil(LANES)));
        }
        for (index, span) in (first..).zip(&mut spans.items[first..][..self.packed.len()]) {
            let pixels = span.pixels::<SAMPLES>();
            if call.plan.discards {
                let kept = deal::<S>(&output.kept, next, pixels).lt(0).to_bits();
                span.samples &= u64::from(kept) * 0x0001_0001_0001_0001;
            }
            if call.plan.writes_depth {
                for stored in &mut spans.depths[index * SAMPLES..][..SAMPLES] {
                    deal::<S>(&output.depths, next, pixels).store(stored);
                }
            }
            if SAMPLES > 1 && call.draw.alpha_to_coverage {
                let alpha = deal::<S>(&output.values[0][3], next, pixels).as_f32_bits();
                for sample in 0..SAMPLES {
                    let dropped = !alpha.ge(call.pattern.threshold(sample)).to_bits();
                    span.samples &= !(u64::from(dropped) << (16 * sample));
                }
            }
            next += pixels.count_ones() as usize;
        }
    }

    /// Takes the first spans in hand, less any samples that `owners` show to be hidden, and runs
    /// the vertex shader on their primitives. Returns how many spans that took.
    #[inline(always)]
    fn take<S: Simd, const SAMPLES: usize>(
        &mut self,
        call: &Call,
        (spans, primitives): (&[Span], &[i32]),
        owners: Option<&Plane>,
    ) -> usize {
        let (mut span_count, mut primitive_count) = (0, 0);
        let (mut taken, mut last_owner) = (0, -1);
        for &(mut span) in spans {
            if span_count >= SPANS || primitive_count >= PRIMITIVES {
                break;
            }
            if let Some(owners) = owners {
                for sample in 0..SAMPLES {
                    let owners =
                        I32::<S>::load(&owners[usize::from(span.block) * SAMPLES + sample]);
                    span.samples &= !(u64::from(owners.gt(span.owner).to_bits()) << (16 * sample));
                }
            }
            // An empty span is written too, and then overwritten.
            let shows = span.samples != 0;
            self.primitives[primitive_count] = primitives[span.owner as usize];
            primitive_count += usize::from(shows & (span.owner != last_owner));
            last_owner = std::hint::select_unpredictable(shows, span.owner, last_owner);
            self.spans[span_count] = Span { owner: primitive_count as i32 - 1, ..span };
            span_count += usize::from(shows);
            taken += 1;
        }
        self.waiting = 0..span_count;
        if span_count == 0 {
            return taken;
        }

        let list = (&self.primitives[..], primitive_count);
        assemble_list::<S>((call.draw, call.plan), list, &mut self.batch.corners);
        self.batch.primitive_count = primitive_count;
        self.batch.projection = call.projection();
        call.draw.program.prepare(call.level, &mut self.batch);
        taken
    }

    /// Fills the batch from the first waiting spans.
    #[inline(always)]
    fn pack<S: Simd, const SAMPLES: usize>(&mut self, pattern: &Pattern) {
        const STEPS: i32 = PackedFragment::STEPS;
        let lane = I32::<S>::lane_index();
        let corners = (lane & 3) * PackedFragment::pack(STEPS, 0, 0)
            + (lane >> 2) * PackedFragment::pack(0, STEPS, 0);
        let fragments: &mut [i32] = bytemuck::cast_slice_mut(&mut self.batch.fragments);
        let (mut count, mut end) = (0, self.waiting.start);
        for span in &self.spans[self.waiting.clone()] {
            let (block, pixels) = (usize::from(span.block), span.pixels::<SAMPLES>());
            if count + pixels.count_ones() as usize > BATCH {
                break;
            }
            let (x, y) = ((block % TILE_BLOCKS) as i32, (block / TILE_BLOCKS) as i32);
            let first = PackedFragment::pack(x * BLOCK * STEPS, y * BLOCK * STEPS, span.owner);
            (corners + first + centroids::<S, SAMPLES>(span, pattern))
                .compress(pixels, &mut fragments[count..]);
            count += pixels.count_ones() as usize;
            end += 1;
        }
        I32::<S>::splat(fragments[count.max(1) - 1]).store_front(&mut fragments[count..]);
        (self.packed, self.waiting.start) = (self.waiting.start..end, end);

        let (first, last) = (self.spans[self.packed.start].owner, self.spans[end - 1].owner);
        self.batch.sole_primitive = (first == last).then_some(first as u8);
        self.batch.fragment_count = count;
        self.batch.set_weights::<S>();
    }

    /// Writes the batch's values for one attachment over their samples.
    #[inline(always)]
    fn replace<S: Simd, const SAMPLES: usize>(&mut self, index: usize, colors: &mut Colors) {
        let columns = &mut self.batch.output.values[index];
        encode_columns::<S>(colors.format, columns, self.batch.fragment_count.div_ceil(LANES));
        for (column, plane) in columns.iter().zip(colors.planes_mut()) {
            let (words, mut next): (&[i32], usize) = (bytemuck::cast_slice(column), 0);
            for span in &self.spans[self.packed.clone()] {
                let pixels = span.pixels::<SAMPLES>();
                let new = I32::<S>::expand(&words[next..], pixels);
                next += pixels.count_ones() as usize;
                for sample in 0..SAMPLES {
                    let old = &mut plane[usize::from(span.block) * SAMPLES + sample];
                    new.store_where(Mask::from_bits(span.sample(sample)), old);
                }
            }
        }
    }

    /// Blends them into their samples, span by span, which keeps their order.
    #[inline(always)]
    fn combine<S: Simd, const SAMPLES: usize>(
        &self,
        index: usize,
        target: &ColorTarget,
        colors: &mut Colors,
    ) {
        let mut next = 0;
        for span in &self.spans[self.packed.clone()] {
            let pixels = span.pixels::<SAMPLES>();
            let mut channels = [I32::<S>::splat(0); 4];
            for channel in 0..4 {
                channels[channel] = deal(&self.batch.output.values[index][channel], next, pixels);
            }
            next += pixels.count_ones() as usize;
            let source = Format::Float.decode(channels);
            let source = if colors.format.is_bytes() { source.saturate() } else { source };

            let (block, mut new) = (usize::from(span.block), channels);
            let uniform = colors.is_uniform::<S, SAMPLES>(block);
            for sample in 0..SAMPLES {
                let at = block * SAMPLES + sample;
                if sample == 0 || !uniform {
                    let old = colors.format.decode(colors.get(at));
                    new = colors.format.encode(target.apply(source, old));
                }
                colors.set(at, new, Mask::from_bits(span.sample(sample)));
            }
        }
    }
}

/// A column's values from `first` on, dealt out to the `pixels` of a span.
#[inline(always)]
fn deal<S: Simd>(column: &Column, first: usize, pixels: u16) -> I32<S> {
    I32::expand(&bytemuck::cast_slice(column)[first..], pixels)
}

/// Where in each pixel of a span to shade.
#[inline(always)]
fn centroids<S: Simd, const SAMPLES: usize>(span: &Span, pattern: &Pattern) -> I32<S> {
    if SAMPLES == 1 {
        return I32::splat(CENTRE);
    }
    let mut covered = I32::splat(0);
    for sample in 0..SAMPLES {
        covered |= I32::splat(1 << sample).if_else(Mask::from_bits(span.sample(sample)), 0);
    }
    covered.lookup(&pattern.centroids)
}
