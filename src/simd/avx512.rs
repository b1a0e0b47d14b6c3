//! AVX-512: sixteen lanes in one register.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::backend::{Backend, Words, enter, operations};
use super::{SPREAD_LEN, Simd};

#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = super::avx2::Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        present.then_some(Self(()))
    }
}

impl Simd for Avx512 {}

macro_rules! lanewise {
    ($result:ty: $($name:ident($($arg:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name($($arg: __m512i),*) -> $result {
            // SAFETY: the CPU has AVX-512, and any bits are valid as floats and as integers.
            unsafe { transmute($intrinsic($(transmute($arg)),*)) }
        }
    )*};
}

impl Backend for Avx512 {
    type Reg = __m512i;
    type Flags = __mmask16;

    enter!("avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt");

    lanewise! { __m512i:
        float_add(a, b) = _mm512_add_ps;
        float_sub(a, b) = _mm512_sub_ps;
        float_mul(a, b) = _mm512_mul_ps;
        float_div(a, b) = _mm512_div_ps;
        float_min(a, b) = _mm512_min_ps;
        float_max(a, b) = _mm512_max_ps;
        mul_add(a, b, c) = _mm512_fmadd_ps;
        sqrt(a) = _mm512_sqrt_ps;
        floor(a) = _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>;
        truncate_to_int(a) = _mm512_cvttps_epi32;
        round_to_int(a) = _mm512_cvtps_epi32;
        int_to_float(a) = _mm512_cvtepi32_ps;
        int_add(a, b) = _mm512_add_epi32;
        int_sub(a, b) = _mm512_sub_epi32;
        int_mul(a, b) = _mm512_mullo_epi32;
        int_min(a, b) = _mm512_min_epi32;
        int_max(a, b) = _mm512_max_epi32;
        and(a, b) = _mm512_and_epi32;
        or(a, b) = _mm512_or_epi32;
        xor(a, b) = _mm512_xor_epi32;
        shift_left(a, count) = _mm512_sllv_epi32;
        shift_right(a, count) = _mm512_srlv_epi32;
        shift_right_signed(a, count) = _mm512_srav_epi32;
    }

    lanewise! { __mmask16:
        float_lt(a, b) = _mm512_cmp_ps_mask::<_CMP_LT_OQ>;
        float_le(a, b) = _mm512_cmp_ps_mask::<_CMP_LE_OQ>;
        float_eq(a, b) = _mm512_cmp_ps_mask::<_CMP_EQ_OQ>;
        int_eq(a, b) = _mm512_cmpeq_epi32_mask;
        int_lt(a, b) = _mm512_cmplt_epi32_mask;
        unsigned_le(a, b) = _mm512_cmple_epu32_mask;
    }

    operations! {
        fn splat(word: u32) -> __m512i { _mm512_set1_epi32(word as i32) }
        fn load(words: &Words) -> __m512i { _mm512_loadu_si512(words.as_ptr().cast()) }
        fn words(a: __m512i) -> Words { transmute::<__m512i, Words>(a) }

        fn flags_and(a: u16, b: u16) -> u16 { a & b }
        fn flags_or(a: u16, b: u16) -> u16 { a | b }
        fn flags_xor(a: u16, b: u16) -> u16 { a ^ b }
        fn flags_from_bits(bits: u16) -> u16 { bits }
        fn flags_to_bits(flags: u16) -> u16 { flags }
        fn select(flags: u16, yes: __m512i, no: __m512i) -> __m512i {
            _mm512_mask_blend_epi32(flags, no, yes)
        }

        fn lookup(table: &Words, index: __m512i) -> __m512i {
            _mm512_permutexvar_epi32(index, Self::load(table))
        }
        fn spread(table: &[u32; SPREAD_LEN], index: __m512i) -> __m512i {
            let first = Self::words(index)[0] % 256;
            let window = _mm512_loadu_si512(table[first as usize..].as_ptr().cast());
            _mm512_permutexvar_epi32(Self::int_sub(index, Self::splat(first)), window)
        }
        // The merging forms: AMD's zeroing and memory forms are far slower.
        fn compress(a: __m512i, bits: u16, out: &mut Words) {
            *out = Self::words(_mm512_mask_compress_epi32(a, bits, a));
        }
        fn expand(words: &Words, bits: u16) -> __m512i {
            let packed = Self::load(words);
            _mm512_mask_expand_epi32(packed, bits, packed)
        }
    }

    #[inline(always)]
    unsafe fn gather(base: *const u32, offsets: &Words) -> [__m512i; 4] {
        // SAFETY: the caller's promise.
        unsafe { Self::gather_each([base], offsets)[0] }
    }

    /// Four lanes at a time serve all bases, since sixteen offsets would not fit the registers.
    #[inline(always)]
    unsafe fn gather_each<const N: usize>(
        bases: [*const u32; N],
        offsets: &Words,
    ) -> [[__m512i; 4]; N] {
        let mut found = [[Self::splat(0); 4]; N];
        // SAFETY: the CPU has AVX-512, and the caller vouches for four words at each offset.
        unsafe {
            macro_rules! every_fourth {
                ($($first:literal)*) => {$(
                    for base in 0..N {
                        let from = bases[base];
                        let row = _mm512_castsi128_si512(quad(from, offsets, $first));
                        let row = _mm512_inserti32x4::<1>(row, quad(from, offsets, $first + 4));
                        let row = _mm512_inserti32x4::<2>(row, quad(from, offsets, $first + 8));
                        found[base][$first] =
                            _mm512_inserti32x4::<3>(row, quad(from, offsets, $first + 12));
                    }
                )*};
            }
            every_fourth!(0 1 2 3);
            for base in 0..N {
                let [a, b, c, d] = found[base];
                let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
                let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
                found[base] = [
                    _mm512_unpacklo_epi64(ab_low, cd_low),
                    _mm512_unpackhi_epi64(ab_low, cd_low),
                    _mm512_unpacklo_epi64(ab_high, cd_high),
                    _mm512_unpackhi_epi64(ab_high, cd_high),
                ];
            }
        }
        found
    }
}

/// # Safety
/// Four words must be readable at the lane's offset.
#[inline(always)]
pub(super) unsafe fn quad(base: *const u32, offsets: &Words, lane: usize) -> __m128i {
    // SAFETY: the caller's promise.
    unsafe { _mm_loadu_si128(base.add(offsets[lane] as usize).cast()) }
}
