//! NEON: sixteen lanes in four registers.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::backend::{Backend, PACKING_ORDERS, Words, enter, operations};
use super::{SPREAD_LEN, Simd};

#[derive(Clone, Copy)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl Simd for Neon {}

type Quarters = [uint32x4_t; 4];

macro_rules! lanewise {
    ($register:ty: $($name:ident($($arg:ident),*) = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name($($arg: Quarters),*) -> Quarters {
            #[inline(always)]
            fn quarter($($arg: uint32x4_t),*) -> uint32x4_t {
                // SAFETY: the CPU has NEON, and any bits are valid as floats and as integers.
                unsafe {
                    $(let $arg: $register = transmute($arg);)*
                    transmute($body)
                }
            }
            [quarter($($arg[0]),*), quarter($($arg[1]),*), quarter($($arg[2]),*), quarter($($arg[3]),*)]
        }
    )*};
}

const OWN_BIT: Words =
    [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

operations! {
    // NEON saturates what does not fit; the definition makes it `i32::MIN`.
    fn or_overflow(float: float32x4_t, int: int32x4_t) -> int32x4_t {
        vbslq_s32(vcaltq_f32(float, vdupq_n_f32(2_147_483_648.0)), int, vdupq_n_s32(i32::MIN))
    }
    fn lookup_quarter(table: uint8x16x4_t, index: uint32x4_t) -> uint32x4_t {
        let index = vandq_u32(index, vdupq_n_u32(15));
        let bytes = vmlaq_n_u32(vdupq_n_u32(0x0302_0100), index, 0x0404_0404);
        vreinterpretq_u32_u8(vqtbl4q_u8(table, vreinterpretq_u8_u32(bytes)))
    }
    fn lookup_window(words: &[u32], index: Quarters) -> Quarters {
        let table = vld1q_u8_x4(words[..16].as_ptr().cast());
        [
            lookup_quarter(table, index[0]),
            lookup_quarter(table, index[1]),
            lookup_quarter(table, index[2]),
            lookup_quarter(table, index[3]),
        ]
    }
    // The high half's indices are raised by `high_start`.
    fn packing_order(orders: &[[u8; 8]; 256], bits: u16, high_start: u8) -> Quarters {
        let low = vmovl_u8(vld1_u8(orders[bits as usize % 256].as_ptr()));
        let high = vaddl_u8(vld1_u8(orders[bits as usize / 256].as_ptr()), vdup_n_u8(high_start));
        [
            vmovl_u16(vget_low_u16(low)),
            vmovl_high_u16(low),
            vmovl_u16(vget_low_u16(high)),
            vmovl_high_u16(high),
        ]
    }
}

impl Backend for Neon {
    type Reg = Quarters;
    type Flags = Quarters;

    enter!();

    lanewise! { float32x4_t:
        float_add(a, b) = vaddq_f32(a, b);
        float_sub(a, b) = vsubq_f32(a, b);
        float_mul(a, b) = vmulq_f32(a, b);
        float_div(a, b) = vdivq_f32(a, b);
        float_min(a, b) = vbslq_f32(vcltq_f32(a, b), a, b);
        float_max(a, b) = vbslq_f32(vcgtq_f32(a, b), a, b);
        mul_add(a, b, c) = vfmaq_f32(c, a, b);
        sqrt(a) = vsqrtq_f32(a);
        floor(a) = vrndmq_f32(a);
        truncate_to_int(a) = or_overflow(a, vcvtq_s32_f32(a));
        round_to_int(a) = or_overflow(a, vcvtnq_s32_f32(a));
        float_lt(a, b) = vcltq_f32(a, b);
        float_le(a, b) = vcleq_f32(a, b);
        float_eq(a, b) = vceqq_f32(a, b);
    }

    lanewise! { int32x4_t:
        int_to_float(a) = vcvtq_f32_s32(a);
        int_add(a, b) = vaddq_s32(a, b);
        int_sub(a, b) = vsubq_s32(a, b);
        int_mul(a, b) = vmulq_s32(a, b);
        int_min(a, b) = vminq_s32(a, b);
        int_max(a, b) = vmaxq_s32(a, b);
        shift_left(a, count) = vshlq_s32(a, count);
        shift_right(a, count) = vshlq_u32(vreinterpretq_u32_s32(a), vnegq_s32(count));
        shift_right_signed(a, count) = vshlq_s32(a, vnegq_s32(count));
        int_lt(a, b) = vcltq_s32(a, b);
    }

    lanewise! { uint32x4_t:
        and(a, b) = vandq_u32(a, b);
        or(a, b) = vorrq_u32(a, b);
        xor(a, b) = veorq_u32(a, b);
        int_eq(a, b) = vceqq_u32(a, b);
        unsigned_le(a, b) = vcleq_u32(a, b);
        flags_and(a, b) = vandq_u32(a, b);
        flags_or(a, b) = vorrq_u32(a, b);
        flags_xor(a, b) = veorq_u32(a, b);
        select(flags, yes, no) = vbslq_u32(flags, yes, no);
    }

    operations! {
        fn splat(word: u32) -> Quarters { [vdupq_n_u32(word); 4] }
        fn load(words: &Words) -> Quarters { transmute::<Words, Quarters>(*words) }
        fn words(a: Quarters) -> Words { transmute::<Quarters, Words>(a) }

        fn flags_from_bits(bits: u16) -> Quarters {
            let own_bit = Self::load(&OWN_BIT);
            Self::int_eq(Self::and(Self::splat(bits.into()), own_bit), own_bit)
        }
        fn flags_to_bits(flags: Quarters) -> u16 {
            let [a, b, c, d] = Self::and(flags, Self::load(&OWN_BIT));
            vaddvq_u32(vorrq_u32(vorrq_u32(a, b), vorrq_u32(c, d))) as u16
        }

        fn lookup(table: &Words, index: Quarters) -> Quarters { lookup_window(table, index) }
        fn spread(table: &[u32; SPREAD_LEN], index: Quarters) -> Quarters {
            let first = Self::words(index)[0] % 256;
            lookup_window(&table[first as usize..], Self::int_sub(index, Self::splat(first)))
        }
        fn compress(a: Quarters, bits: u16, out: &mut Words) {
            let order = packing_order(&PACKING_ORDERS[0], bits, 8);
            let halves = Self::words(lookup_window(&Self::words(a), order));
            out[..8].copy_from_slice(&halves[..8]);
            out[(bits as u8).count_ones() as usize..][..8].copy_from_slice(&halves[8..]);
        }
        fn expand(words: &Words, bits: u16) -> Quarters {
            let high_start = (bits as u8).count_ones() as u8;
            lookup_window(words, packing_order(&PACKING_ORDERS[1], bits, high_start))
        }
    }

    #[inline(always)]
    unsafe fn gather(base: *const u32, offsets: &Words) -> [Quarters; 4] {
        let mut words = [Self::splat(0); 4];
        for quarter in 0..4 {
            // SAFETY: the CPU has NEON, and the caller vouches for four words at each offset.
            unsafe {
                let a = vld1q_u32(base.add(offsets[4 * quarter] as usize));
                let b = vld1q_u32(base.add(offsets[4 * quarter + 1] as usize));
                let c = vld1q_u32(base.add(offsets[4 * quarter + 2] as usize));
                let d = vld1q_u32(base.add(offsets[4 * quarter + 3] as usize));
                let (ac_low, ac_high) = (vzip1q_u32(a, c), vzip2q_u32(a, c));
                let (bd_low, bd_high) = (vzip1q_u32(b, d), vzip2q_u32(b, d));
                words[0][quarter] = vzip1q_u32(ac_low, bd_low);
                words[1][quarter] = vzip2q_u32(ac_low, bd_low);
                words[2][quarter] = vzip1q_u32(ac_high, bd_high);
                words[3][quarter] = vzip2q_u32(ac_high, bd_high);
            }
        }
        words
    }
}
