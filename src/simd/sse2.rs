//! SSE2, which every x86-64 CPU has: sixteen lanes in four registers.
//!
//! What has no instruction, and would be long in every shader, is a call. The rest needs no target
//! feature, so its inlining is not forced: the compiler then simplifies each operation once, and not
//! again at every use.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::backend::{Backend, Words, enter};
use super::{Portable, SPREAD_LEN, Simd};

#[derive(Clone, Copy)]
pub struct Sse2;

impl Simd for Sse2 {}

type Quads = [__m128i; 4];

macro_rules! lanewise {
    ($($name:ident($($arg:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name($($arg: Quads),*) -> Quads {
            // SAFETY: the CPU has SSE2, and any bits are valid as floats and as integers.
            unsafe {
                [
                    transmute($intrinsic($(transmute($arg[0])),*)),
                    transmute($intrinsic($(transmute($arg[1])),*)),
                    transmute($intrinsic($(transmute($arg[2])),*)),
                    transmute($intrinsic($(transmute($arg[3])),*)),
                ]
            }
        }
    )*};
}

/// SSE2 shifts all lanes by one count. Counts are mostly constants, and the test then folds away.
macro_rules! shifts {
    ($($name:ident = $intrinsic:ident;)*) => {$(
        #[inline(always)]
        fn $name(a: Quads, counts: Quads) -> Quads {
            lanewise! { by(a, count) = $intrinsic; }
            #[inline(never)]
            fn by_each(a: Quads, counts: Quads) -> Quads {
                Sse2::load(&Portable::$name(Sse2::words(a), Sse2::words(counts)))
            }
            let first = Self::words(counts)[0];
            if Self::flags_to_bits(Self::int_eq(counts, Self::splat(first))) == u16::MAX {
                by(a, [bytemuck::must_cast([first, 0, 0, 0]); 4])
            } else {
                by_each(a, counts)
            }
        }
    )*};
}

lanewise! {
    and_not(flags, a) = _mm_andnot_si128;
    multiply(a, b) = multiply_quad;
}

impl Backend for Sse2 {
    type Reg = Quads;
    type Flags = Quads;

    enter!();

    lanewise! {
        float_add(a, b) = _mm_add_ps;
        float_sub(a, b) = _mm_sub_ps;
        float_mul(a, b) = _mm_mul_ps;
        float_div(a, b) = _mm_div_ps;
        float_min(a, b) = _mm_min_ps;
        float_max(a, b) = _mm_max_ps;
        sqrt(a) = _mm_sqrt_ps;
        truncate_to_int(a) = _mm_cvttps_epi32;
        round_to_int(a) = _mm_cvtps_epi32;
        int_to_float(a) = _mm_cvtepi32_ps;
        float_lt(a, b) = _mm_cmplt_ps;
        float_le(a, b) = _mm_cmple_ps;
        float_eq(a, b) = _mm_cmpeq_ps;
        int_add(a, b) = _mm_add_epi32;
        int_sub(a, b) = _mm_sub_epi32;
        and(a, b) = _mm_and_si128;
        or(a, b) = _mm_or_si128;
        xor(a, b) = _mm_xor_si128;
        int_eq(a, b) = _mm_cmpeq_epi32;
        int_lt(a, b) = _mm_cmplt_epi32;
        flags_and(a, b) = _mm_and_si128;
        flags_or(a, b) = _mm_or_si128;
        flags_xor(a, b) = _mm_xor_si128;
    }

    shifts! {
        shift_left = _mm_sll_epi32;
        shift_right = _mm_srl_epi32;
        shift_right_signed = _mm_sra_epi32;
    }

    #[inline]
    fn splat(word: u32) -> Quads {
        [bytemuck::must_cast([word; 4]); 4]
    }

    #[inline]
    fn load(words: &Words) -> Quads {
        bytemuck::must_cast(*words)
    }

    #[inline]
    fn words(a: Quads) -> Words {
        bytemuck::must_cast(a)
    }

    #[inline]
    fn mul_add(a: Quads, b: Quads, c: Quads) -> Quads {
        mul_add(&a, &b, &c)
    }

    #[inline(never)]
    fn floor(a: Quads) -> Quads {
        let (sign, whole) = (Self::and(a, Self::splat(1 << 31)), Self::truncate_to_int(a));
        let too_high = Self::float_lt(a, Self::int_to_float(whole));
        let floor = Self::or(Self::int_to_float(Self::int_add(whole, too_high)), sign);
        // From 2²³ on every float is whole.
        let is_small = Self::float_lt(Self::xor(a, sign), Self::splat(8_388_608f32.to_bits()));
        Self::select(is_small, floor, a)
    }

    #[inline]
    fn int_mul(a: Quads, b: Quads) -> Quads {
        multiply(a, b)
    }

    #[inline]
    fn int_min(a: Quads, b: Quads) -> Quads {
        Self::select(Self::int_lt(a, b), a, b)
    }

    #[inline]
    fn int_max(a: Quads, b: Quads) -> Quads {
        Self::select(Self::int_lt(a, b), b, a)
    }

    #[inline]
    fn unsigned_le(a: Quads, b: Quads) -> Quads {
        let sign = Self::splat(1 << 31);
        Self::xor(Self::int_lt(Self::xor(b, sign), Self::xor(a, sign)), Self::splat(u32::MAX))
    }

    #[inline]
    fn flags_from_bits(bits: u16) -> Quads {
        let own_bit = Self::load(&[
            1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768,
        ]);
        Self::int_eq(Self::and(Self::splat(bits.into()), own_bit), own_bit)
    }

    #[inline]
    fn flags_to_bits([a, b, c, d]: Quads) -> u16 {
        // SAFETY: the CPU has SSE2.
        unsafe {
            _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d))) as u16
        }
    }

    #[inline]
    fn select(flags: Quads, yes: Quads, no: Quads) -> Quads {
        Self::or(Self::and(flags, yes), and_not(flags, no))
    }

    #[inline]
    fn lookup(table: &Words, index: Quads) -> Quads {
        look_up::<16>(table, &index)
    }

    #[inline]
    fn spread(table: &[u32; SPREAD_LEN], index: Quads) -> Quads {
        look_up::<256>(table, &index)
    }

    #[inline]
    fn compress(a: Quads, bits: u16, out: &mut Words) {
        match bits {
            u16::MAX => *out = Self::words(a),
            _ => Portable::compress(Self::words(a), bits, out),
        }
    }

    #[inline]
    fn expand(words: &Words, bits: u16) -> Quads {
        Self::load(&if bits == u16::MAX { *words } else { Portable::expand(words, bits) })
    }

    #[inline(never)]
    unsafe fn gather(base: *const u32, offsets: &Words) -> [Quads; 4] {
        let mut words = [Self::splat(0); 4];
        for (quad, offsets) in offsets.as_chunks::<4>().0.iter().enumerate() {
            // SAFETY: the CPU has SSE2, and the caller vouches for four words at each offset.
            unsafe {
                let at = |lane: usize| _mm_loadu_si128(base.add(offsets[lane] as usize).cast());
                let (a, b, c, d) = (at(0), at(1), at(2), at(3));
                let ab = [_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)];
                let cd = [_mm_unpacklo_epi32(c, d), _mm_unpackhi_epi32(c, d)];
                for half in 0..2 {
                    words[2 * half][quad] = _mm_unpacklo_epi64(ab[half], cd[half]);
                    words[2 * half + 1][quad] = _mm_unpackhi_epi64(ab[half], cd[half]);
                }
            }
        }
        words
    }
}

/// `table[index % N]` in each lane.
#[inline(never)]
fn look_up<const N: usize>(table: &[u32], index: &Quads) -> Quads {
    let (table, lanes): (_, &[[u32; 4]; 4]) = (&table[..N], bytemuck::must_cast_ref(index));
    let mut found = *index;
    for quad in 0..4 {
        let [a, b, c, d] = lanes[quad];
        let (a, b, c, d) = (a as usize % N, b as usize % N, c as usize % N, d as usize % N);
        found[quad] = bytemuck::must_cast([table[a], table[b], table[c], table[d]]);
    }
    found
}

/// SSE2 multiplies only the even lanes.
#[inline]
#[target_feature(enable = "sse2")]
fn multiply_quad(a: __m128i, b: __m128i) -> __m128i {
    let odd = _mm_mul_epu32(_mm_srli_epi64::<32>(a), _mm_srli_epi64::<32>(b));
    let even = _mm_shuffle_epi32::<0b10_00>(_mm_mul_epu32(a, b));
    _mm_unpacklo_epi32(even, _mm_shuffle_epi32::<0b10_00>(odd))
}

/// A fused multiply-add, through `f64`, in which the product is exact.
///
/// The sum is rounded twice: to `f64` and then to `f32`. That differs from rounding once only if the
/// first lands just halfway between two `f32`s, which the 29 bits that the second drops tell; or
/// among the subnormal `f32`s, which drop more. Those rare cases are done again with care.
#[inline(never)]
fn mul_add(a: &Quads, b: &Quads, c: &Quads) -> Quads {
    // SAFETY: the CPU has SSE2.
    unsafe {
        // Both tests ask for the least of the lanes' upper halves, which catches a few cases more.
        let (mut sums, [mut least_dropped, mut least_size]) = (*c, [_mm_setzero_si128(); 2]);
        for quad in 0..4 {
            let sum = |half| {
                let pair = 2 * quad + half;
                _mm_add_pd(_mm_mul_pd(widened(a, pair), widened(b, pair)), widened(c, pair))
            };
            let (low, high) = (sum(0), sum(1));
            sums[quad] = narrowed(low, high);
            let dropped = _mm_shuffle_ps::<0b10_00_10_00>(_mm_castpd_ps(low), _mm_castpd_ps(high));
            let dropped = _mm_slli_epi32::<3>(_mm_castps_si128(dropped));
            // Twice the bits is the magnitude. Zero wraps around to the greatest integer.
            let size =
                _mm_add_epi32(_mm_add_epi32(sums[quad], sums[quad]), _mm_set1_epi32(i32::MAX));
            (least_dropped, least_size) = match quad {
                0 => (dropped, size),
                _ => (_mm_min_epi16(least_dropped, dropped), _mm_min_epi16(least_size, size)),
            };
        }
        let is_halfway = _mm_cmplt_epi32(least_dropped, _mm_set1_epi32(i32::MIN + (1 << 16)));
        let is_tiny = _mm_cmplt_epi32(least_size, _mm_set1_epi32(i32::MIN + (1 << 24)));
        let doubts = _mm_or_si128(is_halfway, is_tiny);
        if _mm_movemask_epi8(doubts) == 0 { sums } else { careful_mul_add(a, b, c) }
    }
}

/// Rounds the sum to the odd `f64` beside it, unless it is exact. That is never halfway, so the
/// second rounding is right (Boldo and Melquiond, "Emulation of a FMA and Correctly-Rounded Sums:
/// Proved Algorithms Using Rounding to Odd", 2008).
#[inline(never)]
#[target_feature(enable = "sse2")]
fn careful_mul_add(a: &Quads, b: &Quads, c: &Quads) -> Quads {
    let mut sums = [_mm_setzero_pd(); 8];
    for pair in 0..8 {
        let (a, b, c) = (widened(a, pair), widened(b, pair), widened(c, pair));
        let product = _mm_mul_pd(a, b);
        let sum = _mm_add_pd(product, c);
        // Knuth's two-sum finds exactly what the addition lost.
        let from_c = _mm_sub_pd(sum, product);
        let lost = _mm_add_pd(_mm_sub_pd(product, _mm_sub_pd(sum, from_c)), _mm_sub_pd(c, from_c));
        let (outward, zero) = (_mm_mul_pd(lost, sum), _mm_setzero_pd());
        let [short, over] = [_mm_cmpgt_pd(outward, zero), _mm_cmplt_pd(outward, zero)];
        let toward_zero = _mm_add_epi64(_mm_castpd_si128(sum), _mm_castpd_si128(over));
        let is_inexact = _mm_srli_epi64::<63>(_mm_castpd_si128(_mm_or_pd(short, over)));
        sums[pair] = _mm_castsi128_pd(_mm_or_si128(toward_zero, is_inexact));
    }
    let [a, b, c, d, e, f, g, h] = sums;
    [narrowed(a, b), narrowed(c, d), narrowed(e, f), narrowed(g, h)]
}

/// One of the eight pairs of lanes, as `f64`s.
#[inline]
#[target_feature(enable = "sse2")]
fn widened(lanes: &Quads, pair: usize) -> __m128d {
    let pairs: &[f64; 8] = bytemuck::must_cast_ref(lanes);
    _mm_cvtps_pd(_mm_castpd_ps(_mm_set_sd(pairs[pair])))
}

#[inline]
#[target_feature(enable = "sse2")]
fn narrowed(low: __m128d, high: __m128d) -> __m128i {
    _mm_castps_si128(_mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high)))
}
