//! Numbers that stand for records, and that stop working when the record is gone.

use std::ops::{Index, IndexMut};

use slab::Slab;

/// Never zero, and below 2^61.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) u64);

const LAST_GENERATION: u32 = (1 << 29) - 1;

impl Key {
    fn new(generation: u32, slot: usize) -> Self {
        Self(u64::from(generation) << 32 | slot as u64)
    }

    fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

pub(crate) struct Handles<T> {
    slots: Slab<(Key, T)>,
    generation: u32,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { slots: Slab::new(), generation: 0 }
    }
}

impl<T> Handles<T> {
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Key {
        self.generation = if self.generation == LAST_GENERATION { 1 } else { self.generation + 1 };
        let slot = self.slots.vacant_entry();
        let key = Key::new(self.generation, slot.key());
        slot.insert((key, value));
        key
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.slots.get(key.slot()).filter(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slots.get_mut(key.slot()).filter(|entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    #[inline]
    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        Some(self.slots.remove(key.slot()).1)
    }

    /// Like [`Self::remove`], for a record that is of no more use.
    #[inline(always)]
    pub fn delete(&mut self, key: Key) {
        if self.get(key).is_some() {
            self.slots.remove(key.slot());
        }
    }

    pub fn clear(&mut self) {
        self.slots.clear();
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.slots.iter().map(|(_, (key, value))| (*key, value))
    }
}

impl<T> Index<Key> for Handles<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Key) -> &T {
        self.get(key).expect("the record outlives its key")
    }
}

impl<T> IndexMut<Key> for Handles<T> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut T {
        self.get_mut(key).expect("the record outlives its key")
    }
}
