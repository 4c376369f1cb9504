//! Finds where a string ends. An interpolation may hold strings of its own, so the two searches call each other.

/// Strings within interpolations within strings.
const NESTING_LIMIT: u32 = 8;
/// The `$`s and `@`s before a quote.
const MOST_PREFIXES: usize = 4;

/// The parts of `{value,width:format}`, in bytes from just after the `{`.
pub struct Hole {
    /// The colon, or with no format the `}`.
    pub code_end: usize,
    pub close: usize,
}

/// Whether `bytes` starts with a double quote, after any `$` and `@`.
pub fn starts_string(bytes: &[u8]) -> bool {
    bytes.iter().take(MOST_PREFIXES + 1).find(|byte| !matches!(byte, b'$' | b'@')) == Some(&b'"')
}

/// How many quotes open a raw string at `opening`, if one starts there.
pub fn raw_quotes(bytes: &[u8], opening: usize) -> Option<usize> {
    let count = bytes[opening..].iter().take_while(|byte| **byte == b'"').count();
    if count >= 3 && !bytes[..opening].contains(&b'@') { Some(count) } else { None }
}

/// The length of the string or character that `bytes` starts with, if it is closed.
pub fn string_length(bytes: &[u8], depth: u32) -> Option<usize> {
    let opening = bytes.iter().position(|byte| matches!(byte, b'"' | b'\''))?;
    if let Some(quotes) = raw_quotes(bytes, opening) {
        let inside = &bytes[opening + quotes..];
        let length = inside.windows(quotes).position(|window| window.iter().all(|byte| *byte == b'"'))?;
        return Some(opening + quotes + length + quotes);
    }
    let quote = bytes[opening];
    let is_verbatim = bytes[..opening].contains(&b'@');
    let is_interpolated = bytes[..opening].contains(&b'$');

    let mut at = opening + 1;
    loop {
        at += match *bytes.get(at..)? {
            [] => return None,
            [b'\n' | b'\r', ..] if !is_verbatim => return None,
            [b'\\', ..] if !is_verbatim => 2,
            [b'"', b'"', ..] if is_verbatim => 2,
            [first, ..] if first == quote => return Some(at + 1),
            [b'{', b'{', ..] => 2,
            [b'{', ..] if is_interpolated => 2 + hole(&bytes[at + 1..], depth)?.close,
            _ => 1,
        };
    }
}

/// The interpolation that `bytes` is the inside of, if it is closed.
pub fn hole(bytes: &[u8], depth: u32) -> Option<Hole> {
    if depth >= NESTING_LIMIT {
        return None;
    }
    let mut at = 0;
    let mut open_brackets = 0_u32;
    // A colon starts the format only once each `?` has had its own.
    let mut open_conditionals = 0_u32;
    loop {
        let is_outermost = open_brackets == 0;
        match *bytes.get(at)? {
            b'(' | b'[' | b'{' => open_brackets += 1,
            b'}' if is_outermost => return Some(Hole { code_end: at, close: at }),
            b')' | b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
            b'?' if is_outermost && bytes.get(at + 1) == Some(&b'?') => at += 1,
            b'?' if is_outermost
                && matches!(bytes.get(at + 1..), Some([b'.', b'A'..=b'z', ..] | [b'[', ..])) => {}
            b'?' if is_outermost => open_conditionals += 1,
            b':' if is_outermost && open_conditionals > 0 => open_conditionals -= 1,
            b':' if is_outermost => return with_format(bytes, at),
            b';' if is_outermost => return None,
            first if first == b'\'' || starts_string(&bytes[at..]) => {
                at += string_length(&bytes[at..], depth + 1)? - 1;
            }
            _ => {}
        }
        at += 1;
    }
}

fn with_format(bytes: &[u8], colon: usize) -> Option<Hole> {
    let close = colon + bytes[colon..].iter().position(|byte| matches!(byte, b'}' | b'"' | b'\n' | b'\r'))?;
    if bytes[close] == b'}' { Some(Hole { code_end: colon, close }) } else { None }
}
