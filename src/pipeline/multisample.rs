//! Where the samples of a pixel lie.
//!
//! Tiles are compiled for one sample and for four, and no more, since each copy lengthens the
//! build. Two samples are drawn as four, each of them twice. Eight are drawn in two rounds of four.

use super::Antialiasing;
use crate::raster::{SUBPIXELS, SampleOffsets};
use crate::shader::PackedFragment;
use crate::simd::LANES;

/// Four samples that are drawn together.
pub(super) struct Pattern {
    pub offsets: SampleOffsets,
    /// The furthest that any of the pixel's samples lies from its centre, along either axis.
    pub spread: i32,
    /// How many rounds come before this one in the pixel's samples, and how many samples it has.
    pub round: usize,
    pub count: usize,
    /// For each set of covered samples, where in the pixel to shade: their middle.
    pub centroids: [i32; LANES],
}

/// The pixel's centre, for a [`PackedFragment`].
pub(super) const CENTRE: i32 =
    PackedFragment::pack(PackedFragment::STEPS / 2, PackedFragment::STEPS / 2, 0);

// The standard patterns of Vulkan and Direct3D, in sixteenths of a pixel.
static ONE: [Pattern; 1] = [Pattern::new([[0; 2]; 4], 0, 0, 1)];
static TWO: [Pattern; 1] = [Pattern::new([[4, 4], [-4, -4], [4, 4], [-4, -4]], 4, 0, 2)];
static FOUR: [Pattern; 1] = [Pattern::new([[-2, -6], [6, -2], [-6, 2], [2, 6]], 6, 0, 4)];
static EIGHT: [Pattern; 2] = [
    Pattern::new([[1, -3], [-1, 3], [5, 1], [-3, -5]], 7, 0, 8),
    Pattern::new([[-5, 5], [-7, -1], [3, 7], [7, -7]], 7, 1, 8),
];

impl Antialiasing {
    pub(super) fn patterns(self) -> &'static [Pattern] {
        match self {
            Self::None | Self::Fxaa => &ONE,
            Self::Msaa2 => &TWO,
            Self::Msaa4 => &FOUR,
            Self::Msaa8 => &EIGHT,
        }
    }
}

impl Pattern {
    const fn new(sixteenths: SampleOffsets, spread: i32, round: usize, count: usize) -> Self {
        const SIXTEENTH: i32 = SUBPIXELS / 16;
        let (mut offsets, mut sample) = (sixteenths, 0);
        while sample < 4 {
            offsets[sample] = [offsets[sample][0] * SIXTEENTH, offsets[sample][1] * SIXTEENTH];
            sample += 1;
        }
        // Each round surrounds the centre, so a primitive that covers all four covers that too.
        let (mut centroids, mut covered) = ([CENTRE; LANES], 1);
        while covered < LANES - 1 {
            centroids[covered] = centroid(&offsets, covered);
            covered += 1;
        }
        Self { offsets, spread: spread * SIXTEENTH, round, count, centroids }
    }

    /// The bits of a span that stand for samples of their own, and not for repeats.
    pub fn distinct(&self) -> u64 {
        u64::MAX >> (64 - LANES * self.count.min(4))
    }

    /// The alpha from which alpha to coverage keeps one of the four samples. A pixel then keeps
    /// the share of its samples that is nearest to its alpha.
    #[inline(always)]
    pub fn threshold(&self, sample: usize) -> f32 {
        (((4 * self.round + sample) & (self.count - 1)) as f32 + 0.5) / self.count as f32
    }
}

const fn centroid(offsets: &SampleOffsets, covered: usize) -> i32 {
    let (mut x, mut y, mut sample) = (0, 0, 0);
    while sample < 4 {
        if covered >> sample & 1 == 1 {
            x += SUBPIXELS / 2 + offsets[sample][0];
            y += SUBPIXELS / 2 + offsets[sample][1];
        }
        sample += 1;
    }
    let divisor = covered.count_ones() as i32 * SUBPIXELS / PackedFragment::STEPS;
    PackedFragment::pack(x / divisor, y / divisor, 0)
}
