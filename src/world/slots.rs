//! A list whose items keep their order and their keys while others come and go.

use crate::scene::next_serial;

/// No key is ever used twice, in this list or another, so a stale one finds nothing. Items stay in
/// the order of their adding, so that what is drawn does not depend on what was removed before.
#[derive(Clone)]
pub(super) struct Slots<T> {
    /// The key of each of `items`, in rising order.
    keys: Vec<u64>,
    /// A removed item leaves a gap, until half are gaps.
    items: Vec<Option<T>>,
    gaps: usize,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { keys: Vec::new(), items: Vec::new(), gaps: 0 }
    }
}

impl<T> Slots<T> {
    pub fn add(&mut self, item: T) -> u64 {
        let key = next_serial();
        self.keys.push(key);
        self.items.push(Some(item));
        key
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        self.items[self.place(key)?].as_ref()
    }

    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        self.place(key).and_then(|place| self.items[place].as_mut())
    }

    pub fn remove(&mut self, key: u64) -> Option<T> {
        let item = self.place(key).and_then(|place| self.items[place].take())?;
        self.gaps += 1;
        if 2 * self.gaps > self.items.len() {
            let mut is_live = self.items.iter().map(Option::is_some);
            self.keys.retain(|_| is_live.next() == Some(true));
            self.items.retain(Option::is_some);
            self.gaps = 0;
        }
        Some(item)
    }

    /// The number of places, gaps included.
    pub fn places(&self) -> usize {
        self.items.len()
    }

    /// The items in `count` places from one on, with their places and keys.
    pub fn within(
        &self,
        first: usize,
        count: usize,
    ) -> impl Iterator<Item = (usize, u64, &T)> + Clone {
        let places = self.keys.iter().zip(&self.items).enumerate().skip(first).take(count);
        places.filter_map(|(place, (&key, item))| Some((place, key, item.as_ref()?)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> + Clone {
        self.within(0, usize::MAX).map(|(_, key, item)| (key, item))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().flatten()
    }

    /// Like `clone_from`, with the memory that it has.
    pub fn copy_from(&mut self, other: &Self)
    where
        T: Clone,
    {
        self.keys.clone_from(&other.keys);
        self.items.clone_from(&other.items);
        self.gaps = other.gaps;
    }

    pub fn place(&self, key: u64) -> Option<usize> {
        self.keys.binary_search(&key).ok()
    }
}
