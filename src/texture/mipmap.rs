//! The memory behind every kind of texture.
//!
//! A texel is up to four words. A level is cut into strips eight texels wide, each stored row by
//! row, so that nearby lookups share cache lines whichever way a surface is turned. A strip has an
//! apron: one more column and one more row, with the texels that come next if the image repeats.
//! The four texels of a bilinear lookup are then always the same steps apart.
//!
//! The faces of a cube and the layers of an array lie one after the other, each with all its levels.
//! A volume is one face whose levels have several slices.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{UVec2, UVec3};

use super::Sampler;
use super::encoding::{Encoding, Sums};
use super::filter::Source;
use super::sampler::Wrap;
use super::taps::Taps;
use super::usage::{SeenMeans, Usage};
use crate::math::{F32, I32, Mask, Simd, vec2};
use crate::pool::Pool;
use crate::simd::{Buffer, LANES, Level, dispatch};
use crate::target::{MAX_SIZE, checked_area};
use crate::{Error, Result};

const STRIP_WIDTH: usize = 8;
/// The texels in a row of a strip, with its apron.
pub(super) const STRIP_ROW: usize = STRIP_WIDTH + 1;
/// One task fills this many columns: enough to read whole cache lines of a row-major image.
pub(super) const BAND_WIDTH: usize = 64;

#[derive(Clone)]
pub(super) struct Mipmap {
    pub words: Buffer,
    pub layout: Layout,
}

#[derive(Clone)]
pub(super) struct Layout {
    pub encodings: Vec<Encoding>,
    pub size: UVec2,
    /// The slices of the largest level: 1, except in a volume.
    pub depth: u32,
    pub levels: usize,
    /// Where each level starts within a face. The entry after the last level is the face's length.
    starts: [i32; LANES],
}

/// A level that may differ from lane to lane.
#[derive(Clone, Copy)]
pub(super) struct WideLevel<S: Simd> {
    pub number: I32<S>,
    pub width: I32<S>,
    pub height: I32<S>,
    start: I32<S>,
    texel_len: i32,
}

impl<S: Simd> WideLevel<S> {
    /// Where a texel's first word is.
    #[inline(always)]
    pub fn offset(&self, x: I32<S>, y: I32<S>) -> I32<S> {
        let row = (x >> STRIP_WIDTH.ilog2() as i32) * (self.height + 1) + y;
        (row * STRIP_ROW as i32 + (x & (STRIP_WIDTH as i32 - 1))) * self.texel_len + self.start
    }

    /// The words from one slice to the next.
    #[inline(always)]
    pub fn slice_len(&self) -> I32<S> {
        let strips = (self.width + (STRIP_WIDTH as i32 - 1)) >> STRIP_WIDTH.ilog2() as i32;
        strips * (self.height + 1) * (STRIP_ROW as i32 * self.texel_len)
    }
}

impl Layout {
    pub fn level_size(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }

    pub fn face_len(&self) -> i32 {
        self.starts[self.levels]
    }

    /// Where a texel's first word is within a face.
    pub fn offset(&self, level: usize, x: usize, y: usize) -> usize {
        let within_strip = (y * STRIP_ROW + x % STRIP_WIDTH) * self.encodings.len();
        self.starts[level] as usize + x / STRIP_WIDTH * self.strip_len(level) + within_strip
    }

    fn strip_len(&self, level: usize) -> usize {
        (self.level_size(level).y as usize + 1) * STRIP_ROW * self.encodings.len()
    }

    fn level_depth(&self, level: usize) -> usize {
        (self.depth as usize >> level).max(1)
    }

    fn slice_len(&self, level: usize) -> usize {
        (self.level_size(level).x as usize).div_ceil(STRIP_WIDTH) * self.strip_len(level)
    }

    /// The words of one level of an image: a face, a layer, or a slice of a volume.
    fn range(&self, image: usize, level: usize) -> Range<usize> {
        let stride = if self.depth == 1 { self.face_len() as usize } else { self.slice_len(level) };
        let start = image * stride + self.starts[level] as usize;
        start..start + self.slice_len(level)
    }

    /// The slices of the level above that a slice spans, and the share of it that each makes up.
    fn slices_above(&self, level: usize, slice: usize) -> impl Iterator<Item = (usize, f32)> {
        // Both levels are measured in steps that divide their slices evenly.
        let (above, here) = (self.level_depth(level - 1), self.level_depth(level));
        let (start, end) = (slice * above, (slice + 1) * above);
        (start / here..end.div_ceil(here)).map(move |source| {
            let overlap = end.min((source + 1) * here) - start.max(source * here);
            (source, overlap as f32 / above as f32)
        })
    }

    #[inline(always)]
    pub fn wide_level<S: Simd>(&self, level: I32<S>) -> WideLevel<S> {
        WideLevel {
            number: level,
            width: (I32::splat(self.size.x as i32) >> level).max(1),
            height: (I32::splat(self.size.y as i32) >> level).max(1),
            start: level.lookup(&self.starts),
            texel_len: self.encodings.len() as i32,
        }
    }
}

/// Up to [`BAND_WIDTH`] columns of one level, being written.
pub(super) struct Band<'a> {
    pub columns: Range<usize>,
    pub height: usize,
    words: &'a mut [u32],
    strip_len: usize,
    texel_len: usize,
}

impl Band<'_> {
    /// Writes row `y` from one array per word of the texel. The last strip's apron is left wrong.
    #[inline(always)]
    pub fn write_row(&mut self, y: usize, row: &[[u32; BAND_WIDTH]; 4]) {
        match self.texel_len {
            1 => self.interleave::<1>(y, row),
            2 => self.interleave::<2>(y, row),
            3 => self.interleave::<3>(y, row),
            _ => self.interleave::<4>(y, row),
        }
    }

    #[inline(always)]
    fn interleave<const WORDS: usize>(&mut self, y: usize, row: &[[u32; BAND_WIDTH]; 4]) {
        let firsts = (0..BAND_WIDTH).step_by(STRIP_WIDTH);
        for (strip, first) in self.words.chunks_exact_mut(self.strip_len).zip(firsts) {
            let texels = &mut strip.as_chunks_mut::<WORDS>().0[y * STRIP_ROW..][..STRIP_ROW];
            for (x, texel) in texels.iter_mut().enumerate() {
                for word in 0..WORDS {
                    texel[word] = row[word][(first + x) % BAND_WIDTH];
                }
            }
        }
    }
}

impl Mipmap {
    /// Zeroed faces with every level down to 1×1.
    pub fn new(size: UVec2, encodings: Vec<Encoding>, faces: usize) -> Result<Self> {
        Self::with_depth(size.extend(1), encodings, faces)
    }

    /// The same with slices, of which a texture with several faces has just one.
    pub fn with_depth(size: UVec3, encodings: Vec<Encoding>, faces: usize) -> Result<Self> {
        checked_area(size.x, size.y)?;
        let images = faces.saturating_mul(size.z as usize);
        if images == 0 {
            return Err(Error::misuse("a texture needs at least one layer or slice"));
        } else if images > MAX_SIZE as usize {
            return Err(Error::limit(format!("more than {MAX_SIZE} layers or slices")));
        }
        let words = |len: u64| {
            i32::try_from(len).map_err(|_| Error::limit("the texture is over the limit of 8 GiB"))
        };
        let (levels, depth) = (size.max_element().ilog2() as usize + 1, size.z);
        let mut layout =
            Layout { encodings, size: size.truncate(), depth, levels, starts: [0; LANES] };
        for level in 0..levels {
            let len = layout.slice_len(level) as u64 * layout.level_depth(level) as u64;
            layout.starts[level + 1] = words(layout.starts[level] as u64 + len)?;
        }
        // Three spare words let a gather read four at the last texel.
        let len = words(layout.face_len() as u64 * faces as u64 + 3)?;
        Ok(Self { words: Buffer::zeroed(len as usize), layout })
    }

    #[inline(always)]
    pub fn source(&self) -> Source<'_> {
        Source { layout: &self.layout, words: &self.words, encodings: &self.layout.encodings }
    }

    /// Writes one level of one face, layer or slice, a band to a task.
    pub fn fill(
        &mut self,
        (face, level): (usize, usize),
        pool: &Pool,
        write: impl Fn(Band) + Sync,
    ) {
        let words = &mut self.words[self.layout.range(face, level)];
        for_each_band(words, (&self.layout, level), pool, write);
    }

    /// Makes every smaller level of a face from the one above it, in linear light.
    pub fn shrink_levels(&mut self, face: usize, pool: &Pool) {
        self.shrink_seen(face, None, None, pool);
    }

    /// The same, but of only those texels that `usage` says are seen, except in the channel `alpha`.
    pub fn shrink_seen(
        &mut self,
        face: usize,
        mut usage: Option<Usage>,
        alpha: Option<usize>,
        pool: &Pool,
    ) {
        let (layout, simd_level) = (&self.layout, Level::default());
        for level in 1..layout.levels {
            for slice in 0..layout.level_depth(level) {
                let range = layout.range(face + slice, level);
                let (larger, rest) = self.words.split_at_mut(range.start);
                let larger = &larger[layout.range(face, 0).start..];
                let next = usage.as_ref().map(|usage| usage.shrunk(layout.level_size(level), pool));
                let usages = usage.as_ref().zip(next.as_ref()).map(<[_; 2]>::from);
                let seen = usages.map(|usages| SeenMeans { layout, level, larger, usages, alpha });
                for_each_band(&mut rest[..range.len()], (layout, level), pool, |band| {
                    dispatch!(simd_level, |simd| shrink(
                        simd,
                        larger,
                        (layout, level, slice),
                        seen.as_ref(),
                        band
                    ));
                });
                usage = next;
            }
        }
    }

    /// Changes one word of each texel in a level of the first face, given the texel's place.
    pub fn edit_word(
        &mut self,
        (level, word): (usize, usize),
        pool: &Pool,
        edit: impl Fn(UVec2, u32) -> u32 + Sync,
    ) {
        let (size, texel_len) = (self.layout.level_size(level), self.layout.encodings.len());
        let words = &mut self.words[self.layout.range(0, level)];
        pool.for_each_chunk(words, self.layout.strip_len(level), |strip, words| {
            for (y, row) in (0..).zip(words.chunks_exact_mut(STRIP_ROW * texel_len)) {
                for (x, texel) in
                    ((strip * STRIP_WIDTH) as u32..).zip(row.chunks_exact_mut(texel_len))
                {
                    // An apron gets the place of the texel that it repeats.
                    let place = UVec2::new(x, y);
                    texel[word] =
                        edit(UVec2::select(place.cmplt(size), place, UVec2::ZERO), texel[word]);
                }
            }
        });
    }
}

fn for_each_band(
    words: &mut [u32],
    (layout, level): (&Layout, usize),
    pool: &Pool,
    write: impl Fn(Band) + Sync,
) {
    let (size, strip_len) = (layout.level_size(level), layout.strip_len(level));
    pool.for_each_chunk(words, strip_len * BAND_WIDTH / STRIP_WIDTH, |band, words| {
        let columns = band * BAND_WIDTH..((band + 1) * BAND_WIDTH).min(size.x as usize);
        let texel_len = layout.encodings.len();
        write(Band { columns, height: size.y as usize, words, strip_len, texel_len });
    });
    finish_aprons(words, layout, level);
}

/// Copies what no band has in hand: the column after its last, and the first row to below the last.
fn finish_aprons(words: &mut [u32], layout: &Layout, level: usize) {
    let (width, strip_len) = (layout.level_size(level).x as usize, layout.strip_len(level));
    let (texel_len, row_len) = (layout.encodings.len(), STRIP_ROW * layout.encodings.len());
    let column = |x: usize| x / STRIP_WIDTH * strip_len + x % STRIP_WIDTH * texel_len;
    for end in (BAND_WIDTH..width).step_by(BAND_WIDTH).chain([width]) {
        let (next, apron) = (column(end % width), column(end - 1) + texel_len);
        for row in (0..strip_len).step_by(row_len) {
            (row..row + texel_len).for_each(|word| words[apron + word] = words[next + word]);
        }
    }
    for strip in words.chunks_exact_mut(strip_len) {
        strip.copy_within(..row_len, strip_len - row_len);
    }
}

/// A bilinear lookup at a texel's centre is the mean of the four texels above it. If a side above
/// is odd, a texel spans more than two, and four lookups cover it.
#[inline(always)]
fn shrink<S: Simd>(
    _: S,
    larger: &[u32],
    (layout, level, slice): (&Layout, usize, usize),
    seen: Option<&SeenMeans>,
    mut band: Band,
) {
    let sampler = Sampler::LINEAR.wrap(Wrap::Edge, Wrap::Edge);
    let source = Source { layout, words: larger, encodings: &layout.encodings };
    let above = layout.wide_level(I32::<S>::splat(level as i32 - 1));
    let size = layout.level_size(level).as_vec2();
    let is_exact =
        layout.level_size(level - 1).to_array().iter().all(|&side| side % 2 == 0 || side == 1);
    let places: &[[f32; 2]] = if is_exact {
        &[[0.5; 2]]
    } else {
        &[[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]
    };
    // Where in the texel, how many words on in the level above, and with what weight.
    let mut lookups = ArrayVec::<(glam::Vec2, i32, f32), 12>::new();
    for (slice, share) in layout.slices_above(level, slice) {
        let (start, weight) =
            ((slice * layout.slice_len(level - 1)) as i32, share / places.len() as f32);
        lookups.extend(places.iter().map(|&place| (place.into(), start, weight)));
    }
    let mut row = [[0; BAND_WIDTH]; 4];
    for y in 0..band.height {
        for (group, x) in band.columns.clone().step_by(LANES).enumerate() {
            let corner = vec2((I32::lane_index() + x as i32).to_f32(), y as f32);
            let mut sums = Sums::zero();
            for &(place, start, weight) in &lookups {
                let (uv, weight) = ((corner + place) / size, F32::splat(weight));
                let taps = Taps::bilinear(&sampler, &above, uv, Mask::splat(true), weight);
                let taps = taps.moved(I32::splat(start));
                sums.add(&layout.encodings, &taps.read(&source), taps.weights);
            }
            for (word, (encoding, row)) in layout.encodings.iter().zip(&mut row).enumerate() {
                encoding
                    .encode(sums.word(word))
                    .store_front(bytemuck::cast_slice_mut(&mut row[group * LANES..]));
            }
        }
        if let Some(seen) = seen {
            seen.amend((band.columns.clone(), y), &mut row);
        }
        band.write_row(y, &row);
    }
}
