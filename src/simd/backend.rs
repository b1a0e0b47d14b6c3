//! The operations that an instruction set must supply. `portable` defines what each one means.
//!
//! The implementing types are private and reach other code only through `Level`, after the CPU
//! was asked. That is why these functions can be safe, and need no token.

use super::{LANES, SPREAD_LEN};

pub type Words = [u32; LANES];

pub trait Backend: Copy + Send + Sync + 'static {
    /// Sixteen 32-bit lanes, read as floats or integers by each operation.
    type Reg: Copy;
    /// Sixteen booleans.
    type Flags: Copy;

    /// Calls `work` from a function of its own that is compiled for this instruction set.
    fn enter<R>(work: impl FnOnce() -> R) -> R;

    fn splat(word: u32) -> Self::Reg;
    fn load(words: &Words) -> Self::Reg;
    fn words(a: Self::Reg) -> Words;

    fn float_add(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn float_sub(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn float_mul(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn float_div(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn float_min(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn float_max(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn mul_add(a: Self::Reg, b: Self::Reg, c: Self::Reg) -> Self::Reg;
    fn sqrt(a: Self::Reg) -> Self::Reg;
    fn floor(a: Self::Reg) -> Self::Reg;
    fn truncate_to_int(a: Self::Reg) -> Self::Reg;
    fn round_to_int(a: Self::Reg) -> Self::Reg;
    fn int_to_float(a: Self::Reg) -> Self::Reg;
    fn float_lt(a: Self::Reg, b: Self::Reg) -> Self::Flags;
    fn float_le(a: Self::Reg, b: Self::Reg) -> Self::Flags;
    fn float_eq(a: Self::Reg, b: Self::Reg) -> Self::Flags;

    fn int_add(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn int_sub(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn int_mul(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn int_min(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn int_max(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn and(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn or(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    fn xor(a: Self::Reg, b: Self::Reg) -> Self::Reg;
    /// Counts are below 32 in all three shifts.
    fn shift_left(a: Self::Reg, count: Self::Reg) -> Self::Reg;
    fn shift_right(a: Self::Reg, count: Self::Reg) -> Self::Reg;
    fn shift_right_signed(a: Self::Reg, count: Self::Reg) -> Self::Reg;
    fn int_eq(a: Self::Reg, b: Self::Reg) -> Self::Flags;
    fn int_lt(a: Self::Reg, b: Self::Reg) -> Self::Flags;
    fn unsigned_le(a: Self::Reg, b: Self::Reg) -> Self::Flags;

    fn flags_and(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    fn flags_or(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    fn flags_xor(a: Self::Flags, b: Self::Flags) -> Self::Flags;
    fn flags_from_bits(bits: u16) -> Self::Flags;
    fn flags_to_bits(flags: Self::Flags) -> u16;
    fn select(flags: Self::Flags, yes: Self::Reg, no: Self::Reg) -> Self::Reg;

    /// A copy that is about to be overwritten in some lanes.
    #[inline(always)]
    fn reload(register: &Self::Reg) -> Self::Reg {
        *register
    }

    fn lookup(table: &Words, index: Self::Reg) -> Self::Reg;
    /// A lookup whose indices are below 256 and rise by 0 or 1 from lane to lane.
    fn spread(table: &[u32; SPREAD_LEN], index: Self::Reg) -> Self::Reg;
    /// Writes the chosen lanes to the front of `out`, and anything to the rest.
    fn compress(a: Self::Reg, bits: u16, out: &mut Words);
    /// Deals the front of `words` out to the chosen lanes, and anything to the rest.
    fn expand(words: &Words, bits: u16) -> Self::Reg;

    /// Reads four words at each offset and transposes them. This beats gather instructions.
    ///
    /// # Safety
    /// Four words must be readable at `base + offset` for every lane.
    unsafe fn gather(base: *const u32, offsets: &Words) -> [Self::Reg; 4];

    /// A [`gather`](Self::gather) from each base.
    ///
    /// # Safety
    /// As for each of them.
    #[inline(always)]
    unsafe fn gather_each<const N: usize>(
        bases: [*const u32; N],
        offsets: &Words,
    ) -> [[Self::Reg; 4]; N] {
        let mut found = [[Self::splat(0); 4]; N];
        for base in 0..N {
            // SAFETY: the caller's promise.
            found[base] = unsafe { Self::gather(bases[base], offsets) };
        }
        found
    }
}

/// Defines functions that are made of one backend's intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! operations {
    ($(fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name($($arg: $type),*) $(-> $result)? {
            // SAFETY: the CPU has the backend's features, and each access is to a slice or a
            // reference of at least its size.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use operations;

/// Defines [`Backend::enter`], for the features that the backend's `detect` asks for.
///
/// The function that it calls is a method of the closure. The compiler files a method with its
/// type, so each kernel is compiled with the module that holds it, and modules in parallel.
macro_rules! enter {
    ($($features:literal)?) => {
        #[inline(always)]
        fn enter<R>(work: impl FnOnce() -> R) -> R {
            trait Work<R>: FnOnce() -> R + Sized {
                #[inline(never)]
                $(#[target_feature(enable = $features)])?
                unsafe fn kernel(self) -> R {
                    self()
                }
            }
            impl<R, F: FnOnce() -> R> Work<R> for F {}
            // SAFETY: a backend is only ever used once the CPU is known to have its features.
            unsafe { work.kernel() }
        }
    };
}
pub(super) use enter;

/// The lanes of a register, read from memory two at a time. That is cheaper than the extraction
/// that the compiler would choose, above all if the register was stored a while ago.
#[inline(always)]
pub fn read_lanes<B: Backend>(register: &B::Reg) -> Words {
    const { assert!(size_of::<B::Reg>() == size_of::<Words>()) };
    if align_of::<B::Reg>() < align_of::<u64>() || cfg!(target_endian = "big") {
        return B::words(*register);
    }
    let pairs = std::ptr::from_ref(register).cast::<u64>();
    macro_rules! pairs {
        ($($pair:literal)*) => {
            // SAFETY: the register is eight aligned `u64`s, as was just checked.
            [$(unsafe { pairs.add($pair).read_volatile() }),*]
        };
    }
    bytemuck::must_cast(pairs!(0 1 2 3 4 5 6 7))
}

/// For each mask of eight lanes, the lane order that compresses, and the one that expands.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub static PACKING_ORDERS: [[[u8; 8]; 256]; 2] = {
    let mut orders = [[[0; 8]; 256]; 2];
    let mut bits = 0;
    while bits < 256 {
        let (mut lane, mut packed) = (0, 0);
        while lane < 8 {
            if bits >> lane & 1 == 1 {
                orders[0][bits][packed] = lane as u8;
                orders[1][bits][lane] = packed as u8;
                packed += 1;
            }
            lane += 1;
        }
        bits += 1;
    }
    orders
};
