//! Handing the cells of a two-dimensional buffer to different threads.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};

/// A row-major buffer cut into cells, each of which can be taken once, from any thread.
pub(crate) struct Grid<'a> {
    words: *mut u32,
    size: [usize; 2],
    cell: [usize; 2],
    taken: &'a [AtomicBool],
    buffer: PhantomData<&'a mut [u32]>,
}

// SAFETY: a grid stands for an exclusive borrow, and `take` never gives a cell out twice.
unsafe impl Sync for Grid<'_> {}

/// Reusable memory in which a [`Grid`] notes the cells that were taken.
#[derive(Default)]
pub(crate) struct Ledger(Vec<AtomicBool>);

impl<'a> Grid<'a> {
    /// Cuts rows of `width` words into cells of `cell[0]` words by `cell[1]` rows.
    pub fn new(
        words: &'a mut [u32],
        width: usize,
        cell: [usize; 2],
        ledger: &'a mut Ledger,
    ) -> Self {
        let size = [width, words.len().checked_div(width).unwrap_or(0)];
        let cells =
            if size[1] == 0 { 0 } else { width.div_ceil(cell[0]) * size[1].div_ceil(cell[1]) };
        ledger.0.clear();
        ledger.0.resize_with(cells, AtomicBool::default);
        Self { words: words.as_mut_ptr(), size, cell, taken: &ledger.0, buffer: PhantomData }
    }

    /// The cell with this number, counted row by row, unless it is missing or was taken.
    pub fn take(&self, index: usize) -> Option<Cell<'a>> {
        if self.taken.get(index)?.swap(true, Ordering::Relaxed) {
            return None;
        }
        let [width, height] = self.size;
        let columns = width.div_ceil(self.cell[0]);
        let (x, y) = (index % columns * self.cell[0], index / columns * self.cell[1]);
        Some(Cell {
            first: self.words.wrapping_add(y * width + x),
            size: [self.cell[0].min(width - x), self.cell[1].min(height - y)],
            stride: width,
            buffer: PhantomData,
        })
    }
}

/// A rectangle of a [`Grid`], owned by one thread.
pub(crate) struct Cell<'a> {
    first: *mut u32,
    size: [usize; 2],
    stride: usize,
    buffer: PhantomData<&'a mut [u32]>,
}

impl Cell<'_> {
    /// The cell's part of each row, from the top.
    #[inline(always)]
    pub fn rows(&mut self) -> impl Iterator<Item = &mut [u32]> {
        let Self { first, size: [width, height], stride, .. } = *self;
        // SAFETY: the cell lies inside the buffer and overlaps no other, and each row comes once.
        (0..height)
            .map(move |y| unsafe { std::slice::from_raw_parts_mut(first.add(y * stride), width) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_cover_the_buffer_once() {
        let (mut words, mut ledger) = (vec![0; 7 * 5], Ledger::default());
        let grid = Grid::new(&mut words, 7, [3, 2], &mut ledger);
        for index in 0..9 {
            grid.take(index).unwrap().rows().flatten().for_each(|word| *word += index as u32 + 1);
            assert!(grid.take(index).is_none());
        }
        assert!(grid.take(9).is_none());
        assert!((0..).zip(words).all(|(at, word)| word == at / 7 / 2 * 3 + at % 7 / 3 + 1));
    }
}
