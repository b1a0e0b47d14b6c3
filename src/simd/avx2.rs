//! AVX2 with FMA: sixteen lanes in two registers.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx512::quad;
use super::backend::{Backend, PACKING_ORDERS, Words, enter, operations};
use super::{SPREAD_LEN, Simd};

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

impl Simd for Avx2 {}

type Pair = [__m256i; 2];

macro_rules! lanewise {
    ($($name:ident($($arg:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name($($arg: Pair),*) -> Pair {
            // The compiler simplifies this once, and not again at every use.
            #[inline]
            #[target_feature(enable = "avx2,fma")]
            fn both($($arg: Pair),*) -> Pair {
                // SAFETY: any bits are valid as floats and as integers.
                unsafe {
                    [
                        transmute($intrinsic($(transmute($arg[0])),*)),
                        transmute($intrinsic($(transmute($arg[1])),*)),
                    ]
                }
            }
            // SAFETY: the CPU has AVX2.
            unsafe { both($($arg),*) }
        }
    )*};
}

lanewise! {
    unsigned_min(a, b) = _mm256_min_epu32;
    greater(a, b) = _mm256_cmpgt_epi32;
    blend(no, yes, flags) = _mm256_blendv_ps;
    permute(table, index) = _mm256_permutevar8x32_epi32;
}

operations! {
    fn load_half(words: &[u32]) -> __m256i { _mm256_loadu_si256(words[..8].as_ptr().cast()) }
    fn store_half(half: __m256i, words: &mut [u32]) {
        _mm256_storeu_si256(words[..8].as_mut_ptr().cast(), half);
    }
    fn packing_order(orders: &[[u8; 8]; 256], bits: u16) -> Pair {
        [
            _mm256_cvtepu8_epi32(_mm_loadl_epi64(orders[bits as usize % 256].as_ptr().cast())),
            _mm256_cvtepu8_epi32(_mm_loadl_epi64(orders[bits as usize / 256].as_ptr().cast())),
        ]
    }
}

impl Backend for Avx2 {
    type Reg = Pair;
    type Flags = Pair;

    enter!("avx2,fma,bmi1,bmi2,lzcnt,popcnt");

    lanewise! {
        float_add(a, b) = _mm256_add_ps;
        float_sub(a, b) = _mm256_sub_ps;
        float_mul(a, b) = _mm256_mul_ps;
        float_div(a, b) = _mm256_div_ps;
        float_min(a, b) = _mm256_min_ps;
        float_max(a, b) = _mm256_max_ps;
        mul_add(a, b, c) = _mm256_fmadd_ps;
        sqrt(a) = _mm256_sqrt_ps;
        floor(a) = _mm256_floor_ps;
        truncate_to_int(a) = _mm256_cvttps_epi32;
        round_to_int(a) = _mm256_cvtps_epi32;
        int_to_float(a) = _mm256_cvtepi32_ps;
        float_lt(a, b) = _mm256_cmp_ps::<_CMP_LT_OQ>;
        float_le(a, b) = _mm256_cmp_ps::<_CMP_LE_OQ>;
        float_eq(a, b) = _mm256_cmp_ps::<_CMP_EQ_OQ>;
        int_add(a, b) = _mm256_add_epi32;
        int_sub(a, b) = _mm256_sub_epi32;
        int_mul(a, b) = _mm256_mullo_epi32;
        int_min(a, b) = _mm256_min_epi32;
        int_max(a, b) = _mm256_max_epi32;
        and(a, b) = _mm256_and_si256;
        or(a, b) = _mm256_or_si256;
        xor(a, b) = _mm256_xor_si256;
        shift_left(a, count) = _mm256_sllv_epi32;
        shift_right(a, count) = _mm256_srlv_epi32;
        shift_right_signed(a, count) = _mm256_srav_epi32;
        int_eq(a, b) = _mm256_cmpeq_epi32;
        flags_and(a, b) = _mm256_and_si256;
        flags_or(a, b) = _mm256_or_si256;
        flags_xor(a, b) = _mm256_xor_si256;
    }

    operations! {
        fn splat(word: u32) -> Pair { [_mm256_set1_epi32(word as i32); 2] }
        fn load(words: &Words) -> Pair { [load_half(words), load_half(&words[8..])] }
        fn words(a: Pair) -> Words { transmute::<Pair, Words>(a) }
        fn int_lt(a: Pair, b: Pair) -> Pair { greater(b, a) }
        fn unsigned_le(a: Pair, b: Pair) -> Pair { Self::int_eq(unsigned_min(a, b), a) }

        fn flags_from_bits(bits: u16) -> Pair {
            let own_bit = [
                _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128),
                _mm256_setr_epi32(256, 512, 1024, 2048, 4096, 8192, 16384, 32768),
            ];
            Self::int_eq(Self::and(Self::splat(bits.into()), own_bit), own_bit)
        }
        fn flags_to_bits(flags: Pair) -> u16 {
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(flags[0]));
            let high = _mm256_movemask_ps(_mm256_castsi256_ps(flags[1]));
            (low | high << 8) as u16
        }
        fn select(flags: Pair, yes: Pair, no: Pair) -> Pair { blend(no, yes, flags) }

        fn lookup(table: &Words, index: Pair) -> Pair {
            let [low, high] = Self::load(table);
            let in_high = Self::shift_left(index, Self::splat(28));
            blend(permute([low; 2], index), permute([high; 2], index), in_high)
        }
        fn spread(table: &[u32; SPREAD_LEN], index: Pair) -> Pair {
            let (low, high) = (Self::words(index)[0] % 256, Self::words(index)[8] % 256);
            let windows = [load_half(&table[low as usize..]), load_half(&table[high as usize..])];
            permute(windows, Self::int_sub(index, [Self::splat(low)[0], Self::splat(high)[0]]))
        }
        fn compress(a: Pair, bits: u16, out: &mut Words) {
            let [low, high] = permute(a, packing_order(&PACKING_ORDERS[0], bits));
            store_half(low, out);
            store_half(high, &mut out[(bits as u8).count_ones() as usize..]);
        }
        fn expand(words: &Words, bits: u16) -> Pair {
            let high = load_half(&words[(bits as u8).count_ones() as usize..]);
            permute([load_half(words), high], packing_order(&PACKING_ORDERS[1], bits))
        }
    }

    /// Hides where the copy is from. The compiler would otherwise choose a masked store, which AMD
    /// before Zen 4 runs from microcode.
    #[inline(always)]
    fn reload([low, high]: &Pair) -> Pair {
        // SAFETY: both are references.
        unsafe { [std::ptr::read_volatile(low), std::ptr::read_volatile(high)] }
    }

    #[inline(always)]
    unsafe fn gather(base: *const u32, offsets: &Words) -> [Pair; 4] {
        // SAFETY: the CPU has AVX2, and the caller vouches for four words at each offset.
        unsafe {
            macro_rules! every_fourth {
                ($first:expr) => {
                    _mm256_set_m128i(quad(base, offsets, $first + 4), quad(base, offsets, $first))
                };
            }
            macro_rules! eight_lanes {
                ($first:literal) => {{
                    let (a, b) = (every_fourth!($first), every_fourth!($first + 1));
                    let (c, d) = (every_fourth!($first + 2), every_fourth!($first + 3));
                    let ab = [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)];
                    let cd = [_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d)];
                    [
                        _mm256_unpacklo_epi64(ab[0], cd[0]),
                        _mm256_unpackhi_epi64(ab[0], cd[0]),
                        _mm256_unpacklo_epi64(ab[1], cd[1]),
                        _mm256_unpackhi_epi64(ab[1], cd[1]),
                    ]
                }};
            }
            let (low, high) = (eight_lanes!(0), eight_lanes!(8));
            [[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]]
        }
    }
}
