//! NumPy's `.npz` files, which are archives of named arrays.

use std::io::{Cursor, Read};

use crate::elements::{Elements, Numbers};
use crate::names::Names;
use crate::{Error, MAX_BYTES, npy, too_large};

/// The array that is named as the variable that it fills, or else the only one.
pub fn read(bytes: &[u8], variable: &str, elements: &Elements) -> Result<Numbers, Error> {
    let unreadable =
        |error: &dyn std::error::Error| Error::new(format!("this is not a readable .npz file: {error}"));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(&error))?;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| unreadable(&error))?;
        names.push(String::from_utf8_lossy(entry.name_raw()).trim_end_matches(".npy").to_owned());
    }

    let all_but = |chosen: Option<usize>| {
        let others = names.iter().enumerate().filter(|(index, _)| Some(*index) != chosen);
        others.map(|(_, name)| format!("`{name}`")).collect::<Names>().list()
    };
    let chosen = match names.iter().position(|name| name == variable) {
        Some(index) => index,
        None if names.len() == 1 => 0,
        None if names.is_empty() => return Err(Error::new("the file holds no arrays")),
        None => {
            let cure = format!("name one of them `{variable}`, or save it alone");
            return Err(Error::new(format!("the file holds the arrays {}: {cure}", all_but(None))));
        }
    };

    let entry = archive.by_index(chosen).map_err(|error| unreadable(&error))?;
    let mut array = Vec::new();
    entry.take(MAX_BYTES as u64 + 1).read_to_end(&mut array).map_err(|error| unreadable(&error))?;
    if array.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut numbers = npy::read(&array, elements)?;
    if names.len() > 1 {
        numbers.notes.push(format!("took the array `{variable}`, and left out {}", all_but(Some(chosen))));
    }
    Ok(numbers)
}
