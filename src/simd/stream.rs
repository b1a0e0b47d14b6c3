//! Writing past the caches.

use std::marker::PhantomData;

/// Copies words to memory that will not be read again soon. An ordinary write first waits for the
/// cache line that it is about to replace; this one does not. It holds on to what it has written
/// until it is dropped, which is when the writes are sure to be seen.
#[derive(Default)]
pub(crate) struct Stream<'a>(PhantomData<&'a mut [u32]>);

impl<'a> Stream<'a> {
    /// Fills `to` from the front of `from`.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn copy(&mut self, to: &'a mut [u32], from: &[u32]) {
        use std::arch::x86_64::{__m128i, _mm_stream_si128};

        use super::{LANES, Lanes};

        let from = &from[..to.len()];
        let (head, lines, tail) = bytemuck::pod_align_to_mut::<u32, Lanes<i32>>(to);
        let (first, rest) = from.split_at(head.len());
        let (middle, last) = rest.split_at(lines.len() * LANES);
        if !(head.is_empty() && tail.is_empty()) {
            head.copy_from_slice(first);
            tail.copy_from_slice(last);
        }
        let (to, from) = (bytemuck::cast_slice_mut::<_, __m128i>(lines), middle.as_chunks::<4>().0);
        for quad in 0..to.len() {
            // SAFETY: SSE2 is part of x86-64, the place is a reference, and nothing can touch it
            // before the fence in `drop`.
            unsafe { _mm_stream_si128(&mut to[quad], bytemuck::must_cast(from[quad])) };
        }
    }

    /// Arm's caches notice writes of whole lines by themselves.
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    pub fn copy(&mut self, to: &'a mut [u32], from: &[u32]) {
        to.copy_from_slice(&from[..to.len()]);
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: SSE is part of x86-64.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_part_of_a_buffer_gets_its_words_and_no_other_does() {
        let from: Vec<u32> = (1..=70).collect();
        for (start, len) in (0..17).flat_map(|start| (0..70).map(move |len| (start, len))) {
            let (mut found, mut expected) = ([0; 90], [0; 90]);
            Stream::default().copy(&mut found[start..][..len], &from);
            expected[start..][..len].copy_from_slice(&from[..len]);
            assert_eq!(found, expected);
        }
    }
}
