//! The host's arrays and strings.
//!
//! Collection is conservative: any word that looks like a handle keeps its object. Handles are NaN patterns, which
//! data seldom holds.

use std::rc::Rc;

use warpscope_base::memory::BufferId;

use crate::array::{Array, SavedArray};

/// The first handle: the buffer of the fields that kernels write, kept as an array of one struct.
pub const FIELDS: u32 = warpscope_script::ir::FIRST_HANDLE;

/// What an object costs beside its contents.
const OBJECT_BYTES: u64 = 256;
const FIRST_COLLECTION_BYTES: u64 = 8 << 20;

enum Object {
    Free,
    Text(Rc<str>),
    Array(Box<Array>),
}

impl Object {
    fn bytes(&self) -> u64 {
        match self {
            Self::Free => 0,
            Self::Text(text) => OBJECT_BYTES / 4 + text.len() as u64,
            Self::Array(array) => OBJECT_BYTES + array.word_count() as u64 * 4,
        }
    }
}

#[derive(Clone, Default)]
struct Accounts {
    /// Places in the list of objects.
    free: Vec<u32>,
    bytes: u64,
    bytes_after_collection: u64,
    /// How many have been given out.
    buffer_ids: u64,
}

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    accounts: Accounts,
}

enum SavedObject {
    Free,
    Text(Rc<str>),
    Array(SavedArray),
}

pub struct SavedHeap {
    objects: Vec<SavedObject>,
    accounts: Accounts,
}

impl SavedHeap {
    /// Beside the pages, which checkpoints share.
    pub fn bytes(&self) -> usize {
        let overhead =
            |object: &SavedObject| if let SavedObject::Array(array) = object { array.overhead() } else { 0 };
        size_of_val(&self.objects[..]) + self.objects.iter().map(overhead).sum::<usize>()
    }
}

/// Null, and any other word that is no handle, gives an index past the end.
#[inline]
fn index(handle: u32) -> usize {
    handle.wrapping_sub(FIELDS) as usize
}

impl Heap {
    fn add(&mut self, object: Object) -> u32 {
        self.accounts.bytes += object.bytes();
        let at = self.accounts.free.pop().unwrap_or_else(|| {
            self.objects.push(Object::Free);
            self.objects.len() as u32 - 1
        });
        self.objects[at as usize] = object;
        FIELDS + at
    }

    pub fn add_text(&mut self, text: Rc<str>) -> u32 {
        self.add(Object::Text(text))
    }

    pub fn new_buffer_id(&mut self) -> BufferId {
        self.accounts.buffer_ids += 1;
        BufferId(self.accounts.buffer_ids - 1)
    }

    pub fn add_array(&mut self, mut array: Array) -> u32 {
        array.header.id = self.new_buffer_id();
        self.add(Object::Array(Box::new(array)))
    }

    /// Null is the empty string.
    pub fn text(&self, handle: u32) -> &str {
        if let Some(Object::Text(text)) = self.objects.get(index(handle)) { text } else { "" }
    }

    #[inline]
    pub fn array(&self, handle: u32) -> Option<&Array> {
        if let Object::Array(array) = self.objects.get(index(handle))? { Some(array) } else { None }
    }

    #[inline]
    pub fn array_mut(&mut self, handle: u32) -> Option<&mut Array> {
        if let Object::Array(array) = self.objects.get_mut(index(handle))? { Some(array) } else { None }
    }

    pub fn arrays(&mut self) -> impl Iterator<Item = &mut Array> {
        self.objects
            .iter_mut()
            .filter_map(|object| if let Object::Array(array) = object { Some(&mut **array) } else { None })
    }

    /// Of the arrays that pass a test.
    pub fn handles(&self, test: impl Fn(&Array) -> bool) -> Vec<u32> {
        let all = (FIELDS..).take(self.objects.len());
        all.filter(|handle| self.array(*handle).is_some_and(&test)).collect()
    }

    pub fn array_with_id(&self, id: BufferId) -> Option<&Array> {
        self.objects.iter().find_map(|object| match object {
            Object::Array(array) if array.header.id == id => Some(&**array),
            _ => None,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.accounts.bytes
    }

    pub fn has_grown(&self) -> bool {
        self.accounts.bytes > self.accounts.bytes_after_collection
    }

    /// The heap may grow by half between collections, so that their cost stays in proportion to what is made.
    pub fn is_due_for_collection(&self, more: u64) -> bool {
        self.accounts.bytes + more > FIRST_COLLECTION_BYTES + self.accounts.bytes_after_collection / 2 * 3
    }

    /// Drops what the roots do not lead to, and gives the buffers that went with it.
    pub fn collect(&mut self, roots: &[&[u32]]) -> Vec<BufferId> {
        let live = self.reachable(&[roots, &[&[FIELDS]]].concat());
        let mut buffers = Vec::new();
        for ((at, object), is_live) in (0..).zip(&mut self.objects).zip(live) {
            if is_live || matches!(object, Object::Free) {
                continue;
            }
            self.accounts.bytes -= object.bytes();
            self.accounts.free.push(at);
            if let Object::Array(array) = std::mem::replace(object, Object::Free) {
                buffers.extend(array.header.own_buffer());
            }
        }
        self.accounts.bytes_after_collection = self.accounts.bytes;
        buffers
    }

    /// For each object, whether the roots lead to it.
    fn reachable(&self, roots: &[&[u32]]) -> Vec<bool> {
        let mut live = vec![false; self.objects.len()];
        let mut pending = roots.to_vec();
        while let Some(words) = pending.pop() {
            for &word in words {
                let Some(is_live @ false) = live.get_mut(index(word)) else { continue };
                *is_live = true;
                if let Some(array) = self.array(word)
                    && array.header.holds_handles
                {
                    pending.push(array.local());
                }
            }
        }
        live
    }

    pub fn save(&mut self) -> SavedHeap {
        let save = |object: &mut Object| match object {
            Object::Free => SavedObject::Free,
            Object::Text(text) => SavedObject::Text(text.clone()),
            Object::Array(array) => SavedObject::Array(array.save()),
        };
        SavedHeap { objects: self.objects.iter_mut().map(save).collect(), accounts: self.accounts.clone() }
    }

    pub fn restore(&mut self, saved: &SavedHeap) {
        let mut old_objects = std::mem::take(&mut self.objects).into_iter();
        let restore = |object: &SavedObject| match (object, old_objects.next()) {
            (SavedObject::Free, _) => Object::Free,
            (SavedObject::Text(text), _) => Object::Text(text.clone()),
            (SavedObject::Array(array), Some(Object::Array(old))) => {
                Object::Array(Box::new(array.restore(Some(*old))))
            }
            (SavedObject::Array(array), _) => Object::Array(Box::new(array.restore(None))),
        };
        self.objects = saved.objects.iter().map(restore).collect();
        self.accounts = saved.accounts.clone();
    }
}
