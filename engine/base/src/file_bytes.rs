//! The contents of a data file.
//!
//! The page copies, compares, hashes and sends its project at every keystroke, and a capture's data has hundreds of
//! megabytes. So the bytes are shared and hashed once, and a message can leave them [`aside`].

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// It can be serialised only within [`aside`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileBytes(Arc<Hashed>);

/// The hash comes first, since it tells most files apart at once.
#[derive(Debug, PartialEq, Eq)]
struct Hashed {
    hash: u64,
    bytes: Vec<u8>,
}

thread_local! {
    /// Serde passes no context to what it serialises.
    static ASIDE: RefCell<Option<Vec<FileBytes>>> = const { RefCell::new(None) };
}

/// Within `work`, contents are serialised as their place in `files`, to which they are added, and deserialised from
/// there.
pub fn aside<T>(files: &mut Vec<FileBytes>, work: impl FnOnce() -> T) -> T {
    let outer = ASIDE.replace(Some(std::mem::take(files)));
    let result = work();
    files.extend(ASIDE.replace(outer).into_iter().flatten());
    result
}

impl Serialize for FileBytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let place = ASIDE.with_borrow_mut(|files| {
            let files = files.as_mut()?;
            files.push(self.clone());
            Some(files.len() - 1)
        });
        place.ok_or_else(|| ser::Error::custom("a data file has no place to go"))?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FileBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let place = usize::deserialize(deserializer)?;
        let file = ASIDE.with_borrow(|files| files.as_ref()?.get(place).cloned());
        file.ok_or_else(|| de::Error::custom("a data file is missing"))
    }
}

impl From<Vec<u8>> for FileBytes {
    fn from(bytes: Vec<u8>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        Self(Arc::new(Hashed { hash: hasher.finish(), bytes }))
    }
}

impl From<&[u8]> for FileBytes {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl From<&str> for FileBytes {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl Hash for FileBytes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}
