//! Moving lanes to and from memory in other than their own order.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use super::backend::read_lanes;
use super::{F32, I32, LANES, Mask, Simd};

/// A [`SpreadTable`] has 256 entries, and room to load a whole register at the last.
pub(crate) const SPREAD_LEN: usize = 256 + LANES;

/// A wide value at rest: one cache line, whatever the instruction set.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Lanes<T>(pub [T; LANES]);

macro_rules! plain_lanes {
    ($($lane:ty),*) => {$(
        // SAFETY: sixteen 4-byte numbers fill the 64 bytes, and any bits are valid.
        unsafe impl Zeroable for Lanes<$lane> {}
        // SAFETY: as above.
        unsafe impl Pod for Lanes<$lane> {}
    )*};
}
plain_lanes!(f32, i32);

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        &mut self.0
    }
}

/// One float for each of up to 256 things, from which neighbouring lanes read neighbouring entries.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct SpreadTable(pub [Lanes<f32>; SPREAD_LEN / LANES]);

impl SpreadTable {
    /// One entry in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, index: u8) -> F32<S> {
        F32::splat(bytemuck::must_cast_ref::<_, [f32; SPREAD_LEN]>(&self.0)[usize::from(index)])
    }

    /// Each lane's entry. Indices must rise by 0 or 1 from lane to lane, which turns the gather
    /// into one load and one permutation.
    #[inline(always)]
    pub fn spread<S: Simd>(&self, index: I32<S>) -> F32<S> {
        F32(S::spread(bytemuck::must_cast_ref(&self.0), index.0))
    }
}

impl<S: Simd> I32<S> {
    /// `table[self % 16]` in each lane.
    #[inline(always)]
    pub(crate) fn lookup(self, table: &[i32; LANES]) -> Self {
        Self(S::lookup(bytemuck::must_cast_ref(table), self.0))
    }

    /// `table[self % 8]` in each lane, which AVX2 does in a quarter of the time of sixteen.
    #[inline(always)]
    pub(crate) fn lookup_short(self, table: [i32; 8]) -> Self {
        self.lookup(&bytemuck::must_cast([table; 2]))
    }

    /// Writes the lanes chosen by `bits` to the front of `out`, which must hold sixteen. The rest
    /// of those sixteen is overwritten with anything.
    #[inline(always)]
    pub(crate) fn compress(self, bits: u16, out: &mut [i32]) {
        S::compress(self.0, bits, bytemuck::must_cast_mut(first_lanes_mut(out)));
    }

    /// Deals the front of `packed`, which must hold sixteen, out to the lanes chosen by `bits`.
    /// The other lanes hold anything.
    #[inline(always)]
    pub(crate) fn expand(packed: &[i32], bits: u16) -> Self {
        Self(S::expand(bytemuck::must_cast_ref(first_lanes(packed)), bits))
    }

    /// Whether all lanes are the same, so that one read serves them.
    #[inline(always)]
    pub(crate) fn is_uniform(self) -> bool {
        self.eq(self.to_array()[0]).all()
    }

    /// The first sixteen of `values`.
    #[inline(always)]
    pub(crate) fn load_front(values: &[i32]) -> Self {
        Self::load(first_lanes(values))
    }

    /// Overwrites the first sixteen of `values`.
    #[inline(always)]
    pub(crate) fn store_front(self, values: &mut [i32]) {
        self.store(first_lanes_mut(values));
    }

    /// Overwrites the chosen lanes of `values`.
    #[inline(always)]
    pub(crate) fn store_where(self, mask: Mask<S>, values: &mut Lanes<i32>) {
        const { assert!(size_of::<S::Reg>() == 64 && align_of::<S::Reg>() <= 64) };
        // SAFETY: the size and the alignment suit a register, in which any bits are valid.
        let old = S::reload(unsafe { &*std::ptr::from_ref(values).cast() });
        self.if_else(mask, Self(old)).store(values);
    }

    /// Asks for the cache lines of `words[self + step]`. Neighbouring lanes mostly share lines, so
    /// each takes one of the steps, in turn.
    #[inline(always)]
    pub(crate) fn prefetch<const N: usize>(&self, words: &[u32], steps: [usize; N]) {
        let offsets = read_lanes::<S>(&self.0);
        for lane in 0..LANES {
            prefetch(words, offsets[lane] as usize + steps[lane % N]);
        }
    }

    /// The four words from `words[self]` on, in each lane. Words past the end read as zero.
    #[inline(always)]
    pub(crate) fn gather(&self, words: &[u32]) -> [Self; 4] {
        self.gather_at(words, [0])[0]
    }

    /// A [`gather`](Self::gather) at each of some steps past the offsets, for less than separate ones.
    #[inline(always)]
    pub(crate) fn gather_at<const N: usize>(
        &self,
        words: &[u32],
        steps: [usize; N],
    ) -> [[Self; 4]; N] {
        let mut found = [[Self::splat(0); 4]; N];
        let mut reach = 4;
        for step in 0..N {
            reach = steps[step].saturating_add(4).max(reach);
        }
        let last = words.len().wrapping_sub(reach).min(i32::MAX as usize);
        if words.len() >= reach && self.le_unsigned(last as i32).all() {
            let mut bases = [words.as_ptr(); N];
            for step in 0..N {
                bases[step] = bases[step].wrapping_add(steps[step]);
            }
            // SAFETY: every offset was just found to leave room for any step and four words.
            let read = unsafe { S::gather_each(bases, &read_lanes::<S>(&self.0)) };
            for step in 0..N {
                let [a, b, c, d] = read[step];
                found[step] = [Self(a), Self(b), Self(c), Self(d)];
            }
        } else {
            let read = gather_near_end(words, self.to_array(), steps);
            for step in 0..N {
                let [a, b, c, d] = &read[step];
                found[step] = [Self::load(a), Self::load(b), Self::load(c), Self::load(d)];
            }
        }
        found
    }
}

#[cold]
#[inline(never)]
fn gather_near_end<const N: usize>(
    words: &[u32],
    offsets: [i32; LANES],
    steps: [usize; N],
) -> [[[i32; LANES]; 4]; N] {
    let read = |offset: i32, word| words.get((offset as u32 as usize).checked_add(word)?);
    let lanes = |word| offsets.map(|offset| read(offset, word).map_or(0, |&word| word as i32));
    steps.map(|step| std::array::from_fn(|word| lanes(step.saturating_add(word))))
}

#[inline(always)]
fn first_lanes(values: &[i32]) -> &[i32; LANES] {
    &values[..LANES].as_chunks().0[0]
}

#[inline(always)]
fn first_lanes_mut(values: &mut [i32]) -> &mut [i32; LANES] {
    &mut values[..LANES].as_chunks_mut().0[0]
}

/// Asks for the cache line of `values[index]`, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    let _address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
