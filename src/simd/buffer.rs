//! Large buffers that suit wide loads and scattered reads.

use std::ops::{Deref, DerefMut};

const WORDS_PER_LINE: usize = 16;

/// Words that start on a cache line, in huge pages where the system gives them on request. Those
/// spare a texture lookup most of its TLB misses, and are far quicker to fault in.
#[derive(Default)]
pub(crate) struct Buffer {
    memory: Vec<u32>,
    start: usize,
    len: usize,
}

impl Buffer {
    pub fn zeroed(len: usize) -> Self {
        let memory = vec![0; len + WORDS_PER_LINE];
        ask_for_huge_pages(&memory);
        Self {
            start: memory.as_ptr().align_offset(4 * WORDS_PER_LINE) % WORDS_PER_LINE,
            memory,
            len,
        }
    }

    /// Changes the length. The contents are then unspecified.
    pub fn resize(&mut self, len: usize) {
        if self.start + len > self.memory.len() {
            *self = Self::zeroed(len);
        }
        self.len = len;
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(memory: &[u32]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let len = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        let start = memory.as_ptr().wrapping_byte_add(skipped).cast_mut().cast();
        // SAFETY: the range lies inside `memory`, and this advice changes no contents.
        unsafe { libc::madvise(start, len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &[u32]) {}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len);
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Buffer {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.memory[self.start..][..self.len]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.memory[self.start..][..self.len]
    }
}
