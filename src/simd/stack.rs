//! A short list of wide values.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// Up to `N` values in place. Unlike a general crate's list, every method is sure to be inlined. A
/// call would pass each wide value through memory, and copy it without the level's instructions.
pub(crate) struct Stack<T: Copy, const N: usize> {
    items: [MaybeUninit<T>; N],
    len: usize,
}

impl<T: Copy, const N: usize> Stack<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: [MaybeUninit::uninit(); N], len: 0 }
    }

    /// Replaces the contents with `item` of each index below `len`, for which there must be room.
    /// The compiler knows the length of the result, and drops the checks on indices into it.
    #[inline(always)]
    pub fn fill(&mut self, len: usize, mut item: impl FnMut(usize) -> T) -> &mut [T] {
        let items = &mut self.items[..len];
        for index in 0..len {
            items[index].write(item(index));
        }
        self.len = len;
        // SAFETY: all of them have just been written.
        unsafe { items.assume_init_mut() }
    }

    /// There must be room.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items[self.len].write(item);
        self.len += 1;
    }
}

impl<T: Copy, const N: usize> Deref for Stack<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `push` has written the first `len` items.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.len) }
    }
}

impl<T: Copy, const N: usize> DerefMut for Stack<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.len) }
    }
}

impl<'a, T: Copy, const N: usize> IntoIterator for &'a Stack<T, N> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
