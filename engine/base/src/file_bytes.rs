//! The contents of a data file.
//!
//! The page copies, compares and hashes its project at every keystroke, and a capture's data has hundreds of
//! megabytes. So the bytes are shared, and hashed once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileBytes(Arc<Hashed>);

/// The hash comes first, since it tells most files apart at once. It travels to the worker, and is never stored.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Hashed {
    hash: u64,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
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
