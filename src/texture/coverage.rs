//! Keeping a cut-out's coverage in its mip levels.
//!
//! A wire that is thinner than a texel averages to an alpha under the cut-off, and vanishes. So
//! each level's alpha is scaled until as much of it passes the test as does of the largest level
//! (Castaño, "Computing Alpha Mipmaps", 2010). A regular pattern averages to the same alpha all
//! over, of which any scale passes all or nothing, so a little noise is added first.

use glam::{UVec2, Vec2};

use super::Usage;
use super::mipmap::Mipmap;
use crate::pool::Pool;

/// Coverage is measured with no more lookups than this.
const LOOKUPS: usize = 8192;
/// A level is left as it is if its coverage is this near, as a ratio, or as near as can be told.
const TOLERANCE: f32 = 0.03;
/// The noise changes an alpha by up to this share.
const NOISE: f32 = 0.1;
/// The scale is sought from 2 to the minus this to 2 to the this.
const MOST_STOPS: f32 = 8.0;

/// The channel of a stack that is tested, and the value from which it passes.
#[derive(Clone, Copy)]
pub(crate) struct AlphaTest {
    pub channel: usize,
    pub cutoff: f32,
}

/// The four texels of a bilinear lookup: the alpha, the noise and the weight of each.
type Lookup = [(u8, f32, f32); 4];

impl AlphaTest {
    /// The texels of the largest level that pass.
    pub(super) fn usage(self, mipmap: &Mipmap, pool: &Pool) -> Usage {
        let (size, least) = (mipmap.layout.size, (255.0 * self.cutoff).ceil() as u8);
        let mut shares = vec![0; size.element_product() as usize];
        pool.for_each_chunk(&mut shares, size.x as usize, |y, row| {
            for (x, share) in row.iter_mut().enumerate() {
                *share = if self.alpha(mipmap, 0, [x, y]) >= least { u8::MAX } else { 0 };
            }
        });
        Usage { size, shares }
    }

    #[inline]
    fn alpha(self, mipmap: &Mipmap, level: usize, [x, y]: [usize; 2]) -> u8 {
        let word = mipmap.words[mipmap.layout.offset(level, x, y) + self.channel / 4];
        (word >> (8 * (self.channel % 4))) as u8
    }

    pub(super) fn keep_coverage(self, mipmap: &mut Mipmap, pool: &Pool) {
        let wanted = self.coverage(&self.lookups(mipmap, 0), |alpha, _| alpha);
        for level in 1..mipmap.layout.levels {
            let lookups = self.lookups(mipmap, level);
            let slack = TOLERANCE * wanted.min(1.0 - wanted) + 1.0 / LOOKUPS as f32;
            if (self.coverage(&lookups, |alpha, _| alpha) - wanted).abs() <= slack {
                continue;
            }
            // Of the two scales that end up on either side, the larger lets nothing vanish.
            let (mut low, mut high) = (-MOST_STOPS, MOST_STOPS);
            for _ in 0..12 {
                let (middle, scale) = (low.midpoint(high), libm::exp2f(low.midpoint(high)));
                let found = self.coverage(&lookups, |alpha, noise| scaled(alpha, noise * scale));
                *(if found < wanted { &mut low } else { &mut high }) = middle;
            }
            let (scale, word, byte) = (libm::exp2f(high), self.channel / 4, self.channel % 4);
            mipmap.edit_word((level, word), pool, |texel, bits| {
                let mut bytes = bits.to_le_bytes();
                bytes[byte] = scaled(bytes[byte], noise(texel) * scale);
                u32::from_le_bytes(bytes)
            });
        }
    }

    /// The share of the lookups that pass once each alpha is changed.
    fn coverage(self, lookups: &[Lookup], change: impl Fn(u8, f32) -> u8) -> f32 {
        let part =
            |&(alpha, noise, weight): &(u8, f32, f32)| f32::from(change(alpha, noise)) * weight;
        let passes =
            |taps: &&Lookup| taps.iter().map(part).sum::<f32>() + 2e-4 >= 255.0 * self.cutoff;
        lookups.iter().filter(passes).count() as f32 / lookups.len() as f32
    }

    /// Spread evenly over a level, in a sequence that no regular pattern falls in step with.
    fn lookups(self, mipmap: &Mipmap, level: usize) -> Vec<Lookup> {
        let size = mipmap.layout.level_size(level);
        let lookup = |number: u32| {
            let uv = UVec2::new(0xc13f_a9a9, 0x91e1_0da5).wrapping_mul(UVec2::splat(number));
            let place = uv.as_vec2() / 4_294_967_296.0 * size.as_vec2();
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| {
                let texel = (place.as_uvec2() + corner) % size;
                let alpha = self.alpha(mipmap, level, [texel.x as usize, texel.y as usize]);
                let nearness = Vec2::ONE - (place - place.floor() - corner.as_vec2()).abs();
                (alpha, noise(texel), nearness.element_product())
            })
        };
        (0..(8 * size.element_product()).clamp(256, LOOKUPS as u32)).map(lookup).collect()
    }
}

fn scaled(alpha: u8, factor: f32) -> u8 {
    (f32::from(alpha) * factor + 0.5) as u8
}

/// A factor near 1 that differs much between neighbours.
fn noise(texel: UVec2) -> f32 {
    let bits = texel.x.wrapping_mul(0xc13f_a9a9).wrapping_add(texel.y.wrapping_mul(0x91e1_0da5));
    1.0 + NOISE * (bits as f32 / 2_147_483_648.0 - 1.0)
}
