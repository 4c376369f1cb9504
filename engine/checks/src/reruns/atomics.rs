//! What one lane's atomic does, beside what its event says.

use warpscope_base::observer::{Access, AccessKind};
use warpscope_base::source::{Sources, Span};

// Machines do not announce which built-in a statement calls, so that is read from the source. This is how the names of
// atomics start, in every language.
const PREFIXES: [&str; 3] = ["atomic", "textureAtomic", "Interlocked."];
/// How many bytes before an access the name of its atomic is looked for.
const SEARCH_BYTES: usize = 200;

/// The atomic that makes an access, in lower case and without its prefix: `add`, `exchange`. The access's place
/// is the whole call, or its first argument. Empty where the source names none.
pub fn operation_name(span: Span, sources: &Sources) -> String {
    let called_at = |text: &str| {
        let rest = PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix))?;
        let (name, _) = rest.split_once('(')?;
        let name = name.trim().to_lowercase();
        if name.chars().all(char::is_alphabetic) { Some(name) } else { None }
    };
    let text = &sources.file(span.file).text;
    let mut starts = (0..=span.start as usize).rev().take(SEARCH_BYTES);
    starts.find_map(|start| called_at(text.get(start..)?)).unwrap_or_default()
}

/// What an atomic does to its element.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Load,
    /// A store or an exchange.
    Overwrite,
    CompareExchange,
    /// An update of an integer whose part in the result is the difference that it made.
    Accumulate,
    /// A minimum or a maximum.
    Extreme,
    Other,
}

impl Operation {
    pub fn of(access: &Access, is_float: bool, sources: &Sources) -> Self {
        match &*operation_name(access.span, sources) {
            _ if !access.kind.writes() => Self::Load,
            "store" | "exchange" => Self::Overwrite,
            "compareexchange" | "compareexchangeweak" => Self::CompareExchange,
            "add" | "sub" | "increment" | "decrement" | "or" | "and" if !is_float => Self::Accumulate,
            "min" | "max" => Self::Extreme,
            _ => Self::Other,
        }
    }
}

/// Whether the program looks at what an atomic of this kind finds.
pub fn reads(kind: AccessKind) -> bool {
    matches!(kind, AccessKind::AtomicRead | AccessKind::AtomicUpdate { result_used: true })
}

/// What a lane's atomic read, or left.
pub fn bits_in_lane(access: &Access, lane: usize) -> u64 {
    let high = if access.size == 8 { access.values[access.addresses.len() + lane] } else { 0 };
    u64::from(access.values[lane]) | u64::from(high) << 32
}
