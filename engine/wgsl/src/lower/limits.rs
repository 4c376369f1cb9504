//! How deep and how large a kernel may grow as its calls are inlined.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::words;

use crate::lower::{Lowerer, Result};

const MOST_DEPTH: usize = 1000;
/// Of a kernel with its calls inlined, in about twice its instructions.
const MOST_SIZE: usize = 3_000_000;
/// Of a value, or of a function or private variable. WGSL promises 8 KiB.
const MOST_VALUE_BYTES: u32 = 256 << 10;

impl Lowerer<'_> {
    pub(super) fn check_limits(&self) -> Result {
        let (message, help) = if self.depth > MOST_DEPTH {
            (
                format!("blocks, calls and expressions are nested more than {MOST_DEPTH} deep"),
                "flatten the innermost calls",
            )
        } else if self.code.size > MOST_SIZE {
            (
                "with its calls inlined, this kernel has over a million instructions".into(),
                "call large functions from fewer places, for example from a loop",
            )
        } else {
            return Ok(());
        };
        Err(Finding::new(Kind::Limit, self.nearest_span(), message).with_help(help))
    }

    pub(super) fn check_size(&self, ty: &Type) -> Result {
        if ty.size() <= MOST_VALUE_BYTES {
            return Ok(());
        }
        let most = words::bytes(MOST_VALUE_BYTES.into());
        let message =
            format!("a thread's own `{ty}` takes {}; the most is {most}", words::bytes(ty.size().into()));
        Err(Finding::new(Kind::Limit, self.nearest_span(), message).with_help("keep it in a storage buffer"))
    }
}
