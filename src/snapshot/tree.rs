//! One folder as git stores it.

use git2::Oid;
use gix_object::{
    TreeRefIter,
    tree::{EntryKind, EntryMode, name_order},
};
use std::{cmp::Ordering, ops::Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    Submodule,
}

impl Kind {
    /// From a mode as git prints it; `None` for the mode of an absent file.
    pub fn of(mode: &[u8]) -> Option<Self> {
        match mode {
            b"000000" => None,
            b"120000" => Some(Self::Link),
            b"160000" => Some(Self::Submodule),
            b"040000" => Some(Self::Folder),
            _ => Some(Self::File),
        }
    }
}

impl From<EntryMode> for Kind {
    fn from(mode: EntryMode) -> Self {
        match mode.kind() {
            EntryKind::Blob | EntryKind::BlobExecutable => Self::File,
            EntryKind::Link => Self::Link,
            EntryKind::Tree => Self::Folder,
            EntryKind::Commit => Self::Submodule,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: Kind,
    pub id: Oid,
}

#[derive(Default)]
pub struct Tree {
    bytes: Vec<u8>,
    id_length: usize,
    /// In git's order.
    slots: Vec<Slot>,
}

struct Slot {
    kind: Kind,
    /// A zero byte and the id follow it.
    name: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Entry<'a> {
    id: &'a [u8],
    pub kind: Kind,
    pub name: &'a [u8],
}

impl Tree {
    /// `None` if an entry is malformed, or one that no checkout could write.
    pub fn parse(bytes: Vec<u8>, hash: gix_hash::Kind) -> Option<Self> {
        let id_length = hash.len_in_bytes();
        let mut slots = Vec::with_capacity(bytes.len() / 32);
        let mut entries = TreeRefIter::from_bytes(&bytes, hash);
        while let Some(entry) = entries.next() {
            let entry = entry.ok()?;
            let name: &[u8] = entry.filename;
            if matches!(name, b"" | b"." | b"..") || name.contains(&b'/') {
                return None;
            }
            let end = entries.offset_to_next_entry(&bytes) - id_length - 1;
            slots.push(Slot {
                kind: entry.mode.into(),
                name: end - name.len()..end,
            });
        }
        let mut tree = Self {
            bytes,
            id_length,
            slots: Vec::new(),
        };
        let order = |one: &Slot, other: &Slot| tree.entry(one).order(&tree.entry(other));
        let is_in_order = |slots: &[Slot]| slots.is_sorted_by(|one, next| order(one, next).is_lt());
        // Some old tools wrote entries out of order, and git still checks those out.
        if !is_in_order(&slots) {
            slots.sort_by(order);
            if !is_in_order(&slots) {
                return None;
            }
        }
        tree.slots = slots;
        Some(tree)
    }

    pub fn bytes_held(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.slots.capacity() * size_of::<Slot>()
    }

    fn entry(&self, slot: &Slot) -> Entry<'_> {
        Entry {
            id: &self.bytes[slot.name.end + 1..][..self.id_length],
            kind: slot.kind,
            name: &self.bytes[slot.name.clone()],
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.slots.iter().map(|slot| self.entry(slot))
    }

    pub fn find(&self, name: &[u8]) -> Option<Item> {
        [Kind::Folder, Kind::File].into_iter().find_map(|kind| {
            let sought = Entry {
                id: &[],
                kind,
                name,
            };
            let at = self
                .slots
                .binary_search_by(|slot| self.entry(slot).order(&sought));
            at.ok().map(|at| self.entry(&self.slots[at]).item())
        })
    }
}

impl Entry<'_> {
    pub fn item(&self) -> Item {
        Item {
            kind: self.kind,
            id: Oid::from_bytes(self.id).expect("the parser took an id of the hash's length"),
        }
    }

    /// Git's order, in which a folder's name ends in `/`.
    pub fn order(&self, other: &Self) -> Ordering {
        let is_folder = |entry: &Self| entry.kind == Kind::Folder;
        name_order(self.name, is_folder(self), other.name, is_folder(other))
    }
}
