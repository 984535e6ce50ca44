//! Numbers that stand for records, and that stop working when the record is gone.

use std::ops::{Index, IndexMut};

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

/// Records are made and dropped in place: a slab would copy each on its way in and out.
pub(crate) struct Handles<T> {
    slots: Vec<(Key, Option<T>)>,
    vacant: Vec<u32>,
    generation: u32,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new(), generation: 0 }
    }
}

impl<T> Handles<T> {
    pub fn insert(&mut self, value: T) -> Key {
        self.insert_with(|| value)
    }

    #[inline(always)]
    pub fn insert_with(&mut self, make: impl FnOnce() -> T) -> Key {
        self.generation = if self.generation == LAST_GENERATION { 1 } else { self.generation + 1 };
        let slot = self.vacant.pop().map_or_else(|| self.add_slot(), |slot| slot as usize);
        let (key, value) = &mut self.slots[slot];
        *key = Key::new(self.generation, slot);
        value.get_or_insert_with(make);
        *key
    }

    #[cold]
    fn add_slot(&mut self) -> usize {
        self.slots.push((Key(0), None));
        self.slots.len() - 1
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.slots.get(key.slot()).filter(|entry| entry.0 == key)?.1.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slots.get_mut(key.slot()).filter(|entry| entry.0 == key)?.1.as_mut()
    }

    #[inline]
    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.vacate(key)?.take()
    }

    /// Like [`Self::remove`], for a record that is of no more use.
    #[inline(always)]
    pub fn delete(&mut self, key: Key) {
        if let Some(value) = self.vacate(key) {
            *value = None;
        }
    }

    #[inline(always)]
    fn vacate(&mut self, key: Key) -> Option<&mut Option<T>> {
        self.get(key)?;
        self.vacant.push(key.slot() as u32);
        Some(&mut self.slots[key.slot()].1)
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.vacant.clear();
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.slots.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?)))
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
