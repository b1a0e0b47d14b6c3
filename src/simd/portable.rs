//! Plain Rust for any CPU, and the definition that the other backends must match.

use std::array::from_fn;

use super::backend::{Backend, Words, enter};
use super::{SPREAD_LEN, Simd, set_bits};

#[derive(Clone, Copy)]
pub struct Portable;

impl Simd for Portable {}

// These stay out of line: sixteen scalar copies of every shader would take minutes to compile.
macro_rules! lanewise {
    ($lane:ty: $($name:ident($($arg:ident),*) = $body:expr;)*) => {$(
        #[inline(never)]
        fn $name($($arg: Words),*) -> Words {
            from_fn(|lane| {
                $(let $arg: $lane = bytemuck::cast($arg[lane]);)*
                bytemuck::cast($body)
            })
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident = $lane:ident $compare:tt;)*) => {$(
        #[inline(never)]
        fn $name(a: Words, b: Words) -> u16 {
            let (a, b): ([$lane; 16], [$lane; 16]) = (bytemuck::cast(a), bytemuck::cast(b));
            (0..16).fold(0, |bits, lane| bits | u16::from(a[lane] $compare b[lane]) << lane)
        }
    )*};
}

/// What does not fit becomes `i32::MIN`, as on x86.
fn to_int(value: f32) -> i32 {
    if value.abs() < 2_147_483_648.0 { value as i32 } else { i32::MIN }
}

impl Backend for Portable {
    type Reg = Words;
    type Flags = u16;

    enter!();

    #[inline(never)]
    fn splat(word: u32) -> Words {
        [word; 16]
    }

    fn load(words: &Words) -> Words {
        *words
    }

    fn words(a: Words) -> Words {
        a
    }

    lanewise! { f32:
        float_add(a, b) = a + b;
        float_sub(a, b) = a - b;
        float_mul(a, b) = a * b;
        float_div(a, b) = a / b;
        float_min(a, b) = if a < b { a } else { b };
        float_max(a, b) = if a > b { a } else { b };
        // `f32::mul_add` may call the C library's, which in MinGW rounds twice.
        mul_add(a, b, c) = libm::fmaf(a, b, c);
        sqrt(a) = a.sqrt();
        floor(a) = a.floor();
        truncate_to_int(a) = to_int(a);
        round_to_int(a) = to_int(a.round_ties_even());
    }

    lanewise! { i32:
        int_to_float(a) = a as f32;
        int_add(a, b) = a.wrapping_add(b);
        int_sub(a, b) = a.wrapping_sub(b);
        int_mul(a, b) = a.wrapping_mul(b);
        int_min(a, b) = a.min(b);
        int_max(a, b) = a.max(b);
        shift_right_signed(a, count) = a >> count;
    }

    lanewise! { u32:
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        shift_left(a, count) = a << count;
        shift_right(a, count) = a >> count;
    }

    comparisons! {
        float_lt = f32 <;
        float_le = f32 <=;
        float_eq = f32 ==;
        int_eq = i32 ==;
        int_lt = i32 <;
        unsigned_le = u32 <=;
    }

    fn flags_and(a: u16, b: u16) -> u16 {
        a & b
    }

    fn flags_or(a: u16, b: u16) -> u16 {
        a | b
    }

    fn flags_xor(a: u16, b: u16) -> u16 {
        a ^ b
    }

    fn flags_from_bits(bits: u16) -> u16 {
        bits
    }

    fn flags_to_bits(flags: u16) -> u16 {
        flags
    }

    #[inline(never)]
    fn select(flags: u16, yes: Words, no: Words) -> Words {
        from_fn(|lane| if flags >> lane & 1 == 1 { yes[lane] } else { no[lane] })
    }

    #[inline(never)]
    fn lookup(table: &Words, index: Words) -> Words {
        index.map(|index| table[index as usize % 16])
    }

    #[inline(never)]
    fn spread(table: &[u32; SPREAD_LEN], index: Words) -> Words {
        index.map(|index| table[index as usize % 256])
    }

    #[inline(never)]
    fn compress(a: Words, bits: u16, out: &mut Words) {
        set_bits(bits).zip(out).for_each(|(lane, out)| *out = a[lane]);
    }

    #[inline(never)]
    fn expand(words: &Words, bits: u16) -> Words {
        let mut out = [0; 16];
        set_bits(bits).zip(words).for_each(|(lane, &word)| out[lane] = word);
        out
    }

    #[inline(never)]
    unsafe fn gather(base: *const u32, offsets: &Words) -> [Words; 4] {
        // SAFETY: the caller vouches for four words at each offset.
        from_fn(|word| offsets.map(|offset| unsafe { *base.add(offset as usize + word) }))
    }
}
