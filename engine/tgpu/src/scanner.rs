//! Splits assembly into lines of labels and words. It accepts any text.

use warpscope_base::source::{FileId, Span};

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Line<'a> {
    /// Without their colons.
    pub labels: Vec<Word<'a>>,
    /// The instruction's name, then its operands.
    pub words: Vec<Word<'a>>,
}

pub fn separates(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | '\u{feff}' | '\u{200b}')
}

/// The lines that hold something.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let word = move |piece| Word { text: piece, span: span_within(text, piece) };
    let scan = move |line| {
        let mut rest = str::split(line, ';').next().unwrap_or(line);
        let mut labels = Vec::new();
        while let Some((before, after)) = rest.split_once(':') {
            let name = before.trim_matches(separates);
            if name.is_empty() || name.contains(separates) {
                break;
            }
            labels.push(word(name));
            rest = after;
        }
        Line { labels, words: rest.split(separates).filter(|piece| !piece.is_empty()).map(word).collect() }
    };
    text.split(['\n', '\r']).map(scan).filter(|line| !line.labels.is_empty() || !line.words.is_empty())
}

/// `piece` is a slice of `text`, so its address gives its offset.
fn span_within(text: &str, piece: &str) -> Span {
    let start = piece.as_ptr().addr() - text.as_ptr().addr();
    Span::new(FileId::MAIN, start..start + piece.len())
}

impl Word<'_> {
    /// The number in `R12`, saturated.
    pub fn register(&self) -> Option<u32> {
        let digits = self.text.strip_prefix(['R', 'r'])?;
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { Some(digits.parse().unwrap_or(u32::MAX)) } else { None }
    }

    /// The text, cut to a length that suits a message.
    pub fn quoted(&self) -> String {
        match self.text.char_indices().nth(40) {
            Some((end, _)) => format!("`{}…`", &self.text[..end]),
            None => format!("`{}`", self.text),
        }
    }
}
