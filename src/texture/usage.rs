//! Keeping texels that are never seen out of the mip levels: the background of an atlas, and the
//! holes of a cut-out.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};

use super::mipmap::{BAND_WIDTH, Layout};
use crate::pool::Pool;

/// How much of each texel of one level is seen, from 0 to 255, row by row.
pub(crate) struct Usage {
    pub(super) size: UVec2,
    pub(super) shares: Vec<u8>,
}

impl Usage {
    /// The texels whose centres lie in these triangles, and one for each triangle however small.
    /// Their corners are in `0..=1`. It gives up if they cover the texture many times over.
    pub fn of_triangles(size: UVec2, triangles: impl Iterator<Item = [Vec2; 3]>) -> Option<Self> {
        let (width, mut shares) = (size.x as usize, vec![0; size.element_product() as usize]);
        let mut budget = 8 * shares.len();
        for triangle in triangles {
            let mut corners = triangle.map(|corner| corner * size.as_vec2());
            corners.sort_by(|a, b| a.y.total_cmp(&b.y));
            let [top, middle, bottom] = corners;
            let centre = ((top + middle + bottom) / 3.0).as_uvec2().min(size - 1);
            shares[centre.y as usize * width + centre.x as usize] = u8::MAX;
            for row in centres(top.y, bottom.y, size.y) {
                let y = row as f32 + 0.5;
                let x_on = |a: Vec2, b: Vec2| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
                let short = if y < middle.y { x_on(top, middle) } else { x_on(middle, bottom) };
                let long = x_on(top, bottom);
                let span = centres(long.min(short), long.max(short), size.x);
                budget = budget.checked_sub(span.len() + 1)?;
                shares[row * width..][span].fill(u8::MAX);
            }
        }
        Some(Self { size, shares })
    }

    /// That of the next level, which has this size. What is seen at all never rounds to nothing.
    pub(super) fn shrunk(&self, size: UVec2, pool: &Pool) -> Self {
        let mut shares = vec![0; size.element_product() as usize];
        pool.for_each_chunk(&mut shares, size.x as usize, |y, shares| {
            let rows = under(y..y + 1, size.y, self.size.y);
            if self.size == size * 2 {
                let [upper, lower] =
                    [0, 1].map(|row| self.row(rows.start + row).as_chunks::<2>().0);
                for ((share, &[a, b]), &[c, d]) in shares.iter_mut().zip(upper).zip(lower) {
                    *share = [a, b, c, d].map(u16::from).iter().sum::<u16>().div_ceil(4) as u8;
                }
                return;
            }
            for (x, share) in shares.iter_mut().enumerate() {
                let columns = under(x..x + 1, size.x, self.size.x);
                let all = rows.clone().flat_map(|row| &self.row(row)[columns.clone()]);
                let sum: usize = all.map(|&share| usize::from(share)).sum();
                *share = sum.div_ceil(rows.len() * columns.len()) as u8;
            }
        });
        Self { size, shares }
    }

    fn row(&self, y: usize) -> &[u8] {
        &self.shares[y * self.size.x as usize..][..self.size.x as usize]
    }
}

/// The texels, of `count`, whose centres lie from `from` to just before `to`.
fn centres(from: f32, to: f32, count: u32) -> Range<usize> {
    let first_after = |place: f32| ((place - 0.5).ceil() as usize).min(count as usize);
    first_after(from)..first_after(to).max(first_after(from))
}

/// The texels of a side of `larger` that some of a side of `smaller` are made from.
fn under(texels: Range<usize>, smaller: u32, larger: u32) -> Range<usize> {
    let (smaller, larger) = (smaller as usize, larger as usize);
    texels.start * larger / smaller..(texels.end * larger).div_ceil(smaller)
}

/// Corrects a level that is being made of plain means.
pub(super) struct SeenMeans<'a> {
    pub layout: &'a Layout,
    pub level: usize,
    /// The words of the levels before it.
    pub larger: &'a [u32],
    /// Of the level before, and of this one.
    pub usages: [&'a Usage; 2],
    /// A channel that keeps its plain mean, since it is what tells the holes.
    pub alpha: Option<usize>,
}

impl SeenMeans<'_> {
    /// A texel that is partly seen becomes the mean of what is seen of it. One that is not, but
    /// that filtering reaches from a neighbour, becomes the mean of what is seen of its neighbours.
    pub fn amend(&self, (columns, y): (Range<usize>, usize), row: &mut [[u32; BAND_WIDTH]; 4]) {
        let usage = self.usages[1];
        let around = |at: usize, count: u32| at.saturating_sub(1)..(at + 2).min(count as usize);
        let (shares, near_rows) = (usage.row(y), around(y, usage.size.y));
        let near = [near_rows.start, y, near_rows.end - 1].map(|row| usage.row(row));
        for (place, x) in columns.enumerate() {
            let near_columns = around(x, usage.size.x);
            let is_seen = |x: usize| near[0][x] | near[1][x] | near[2][x] != 0;
            let window = match shares[x] {
                u8::MAX => continue,
                0 if near_columns.clone().any(is_seen) => (near_columns, near_rows.clone()),
                0 => continue,
                _ => (x..x + 1, y..y + 1),
            };
            for (word, mean) in self.means(window).into_iter().enumerate() {
                let Some(encoding) = self.layout.encodings.get(word) else { break };
                let alpha = self.alpha.filter(|alpha| alpha / 4 == word);
                let kept = alpha.map_or(0, |alpha| 0xff << (8 * (alpha % 4)));
                row[word][place] = row[word][place] & kept | encoding.word(mean) & !kept;
            }
        }
    }

    fn means(&self, (columns, rows): (Range<usize>, Range<usize>)) -> [Vec4; 4] {
        let ([above, here], encodings) = (self.usages, &self.layout.encodings);
        let columns = under(columns, here.size.x, above.size.x);
        let (mut sums, mut total) = ([Vec4::ZERO; 4], 0.0);
        for y in under(rows, here.size.y, above.size.y) {
            let shares = columns.clone().zip(&above.row(y)[columns.clone()]);
            for (x, &share) in shares.filter(|&(_, &share)| share > 0) {
                let words = &self.larger[self.layout.offset(self.level - 1, x, y)..];
                for ((sum, encoding), &word) in sums.iter_mut().zip(encodings).zip(words) {
                    *sum += encoding.channels(word) * f32::from(share);
                }
                total += f32::from(share);
            }
        }
        sums.map(|sum| sum / total)
    }
}
