//! Finds where an answer's output first differs from the model's.

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::words::count;

pub(super) struct Mismatch {
    /// From the output's name to the value, such as `[3].mass`.
    pub path: String,
    /// In bytes from the output's start, for the debugger to find the store.
    pub offset: u32,
    pub complaint: String,
}

impl Mismatch {
    fn here(complaint: String) -> Self {
        Self { path: String::new(), offset: 0, complaint }
    }
}

/// `ty` is `None` for a value with no layout in GPU memory, such as a string.
pub(super) fn first_mismatch(
    wanted: &Json,
    actual: &Json,
    ty: Option<&Type>,
    tolerance: f64,
) -> Option<Mismatch> {
    let in_part = |index: usize, step: String, wanted: &Json, actual: &Json| {
        let (part_offset, part_type) = ty.and_then(|ty| ty.part(index as u32)).unzip();
        let inner = first_mismatch(wanted, actual, part_type.as_ref(), tolerance)?;
        let offset = part_offset.unwrap_or(0) + inner.offset;
        Some(Mismatch { path: step + &inner.path, offset, ..inner })
    };
    match (wanted, actual) {
        (Json::Array(wanted), Json::Array(actual)) if wanted.len() != actual.len() => {
            let length = count(actual.len() as u64, "element");
            Some(Mismatch::here(format!("has {length}, and should have {}", wanted.len())))
        }
        (Json::Array(wanted), Json::Array(actual)) => (0..wanted.len())
            .find_map(|index| in_part(index, format!("[{index}]"), &wanted[index], &actual[index])),
        (Json::Object(wanted), Json::Object(_)) => {
            let mut members = wanted.iter().enumerate();
            members.find_map(|(index, (key, member))| in_part(index, format!(".{key}"), member, &actual[key]))
        }
        _ if is_right(wanted, actual, tolerance) => None,
        _ => {
            let complaint =
                format!("is {}, and should be {}", json::describe(actual), json::describe(wanted));
            Some(Mismatch::here(complaint))
        }
    }
}

/// The tolerance is relative to the expected value alone, as exercises define it, and integers have none.
fn is_right(wanted: &Json, actual: &Json, tolerance: f64) -> bool {
    if wanted == actual {
        return true;
    }
    let (Some(wanted_number), Some(actual_number)) = (wanted.as_f64(), actual.as_f64()) else {
        return false;
    };
    let allowed = if wanted.is_f64() { tolerance * wanted_number.abs().max(1.0) } else { 0.0 };
    (wanted_number - actual_number).abs() <= allowed
}
