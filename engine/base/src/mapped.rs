//! Text that was put together from a user's files, with the way back from each byte to what the user wrote.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::source::{FileId, Span};

/// How many pieces back from a range's end are tried for one in the file that the range starts in.
const PIECES_SEARCHED: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MappedText {
    text: String,
    map: TextMap,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextMap {
    /// In order. None is empty, and together they cover the text.
    pieces: Vec<Piece>,
    /// What the user calls each declaration whose name had to change, by its name in the text.
    renamed: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Piece {
    bytes: Range<usize>,
    source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    /// These very bytes.
    Copied(Span),
    /// Every byte stands for the whole of this, such as the use of a macro.
    Expanded(Span),
    /// Warpscope's own text.
    Hidden,
}

/// Text to put in place of some bytes of a [`MappedText`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    bytes: Range<usize>,
    text: String,
    is_hidden: bool,
}

impl Edit {
    /// The new text stands for the whole of what it replaces. With an empty range, it stands for that point.
    pub fn replace(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes, text: text.into(), is_hidden: false }
    }

    /// The new text is Warpscope's own.
    pub fn hidden(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes, text: text.into(), is_hidden: true }
    }
}

impl MappedText {
    /// A whole file, as it is.
    pub fn of_file(file: FileId, text: &str) -> Self {
        let mut mapped = Self::default();
        mapped.push_copied(text, file, 0);
        mapped
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn map(&self) -> &TextMap {
        &self.map
    }

    pub fn into_parts(self) -> (String, TextMap) {
        (self.text, self.map)
    }

    /// Adds text that stands in `file` at the byte `start`.
    pub fn push_copied(&mut self, text: &str, file: FileId, start: usize) {
        self.push(text, Source::Copied(Span::new(file, start..start + text.len())));
    }

    /// Adds text that stands for the whole of `written`.
    pub fn push_expanded(&mut self, text: &str, written: Span) {
        self.push(text, Source::Expanded(written));
    }

    /// Adds text of Warpscope's own. It takes no step in the debugger, and no finding points into it.
    pub fn push_hidden(&mut self, text: &str) {
        self.push(text, Source::Hidden);
    }

    /// Adds a part of another text, with its places. Its renamings are not carried over.
    pub fn push_part(&mut self, other: &Self, bytes: Range<usize>) {
        let pieces = &other.map.pieces[other.map.piece_index(bytes.start)..];
        for piece in pieces.iter().take_while(|piece| piece.bytes.start < bytes.end) {
            let part = piece.clip(&bytes);
            let source = match (piece.source, piece.span(&part)) {
                (Source::Copied(_), Some(span)) => Source::Copied(span),
                _ => piece.source,
            };
            self.push(&other.text[part], source);
        }
    }

    /// Adds the whole of another text, with its places and its renamings.
    pub fn append(&mut self, other: &Self) {
        self.push_part(other, 0..other.text.len());
        self.map.renamed.extend(other.map.renamed.clone());
    }

    /// Records that the declaration called `name` in this text is `written` to the user.
    pub fn note_renaming(&mut self, name: &str, written: &str) {
        self.map.renamed.insert(name.into(), written.into());
    }

    /// This text with edits made, which may come in any order. Insertions at one point keep their order. An edit
    /// that starts inside what an earlier one replaces is dropped with the rest of those bytes.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| (edit.bytes.start, !edit.bytes.is_empty()));
        let mut edited = Self::default();
        edited.map.renamed = self.map.renamed.clone();
        let mut done = 0;
        for Edit { bytes, text, is_hidden } in edits {
            if bytes.start < done {
                continue;
            }
            edited.push_part(self, done..bytes.start);
            done = bytes.end;
            match self.map.span(bytes) {
                Some(written) if !is_hidden => edited.push_expanded(&text, written),
                _ => edited.push_hidden(&text),
            }
        }
        edited.push_part(self, done..self.text.len());
        edited
    }

    fn push(&mut self, text: &str, source: Source) {
        if text.is_empty() {
            return;
        }
        let start = self.text.len();
        self.text += text;
        if let Some(last) = self.map.pieces.last_mut()
            && let Some(joined) = last.source.followed_by(source)
        {
            *last = Piece { bytes: last.bytes.start..self.text.len(), source: joined };
        } else {
            self.map.pieces.push(Piece { bytes: start..self.text.len(), source });
        }
    }
}

impl TextMap {
    /// What the user wrote for some bytes of the text. `None` if they start in Warpscope's own text. Bytes that
    /// run on into another file get the part in the file that they start in.
    pub fn span(&self, bytes: Range<usize>) -> Option<Span> {
        if bytes.is_empty() {
            return self.point(bytes.start);
        }
        let first = self.piece_index(bytes.start);
        let start = self.pieces.get(first)?.span(&bytes)?;
        let last = self.piece_index(bytes.end - 1).min(self.pieces.len() - 1);
        let later = self.pieces[first + 1..=last].iter().rev().take(PIECES_SEARCHED);
        let end = later.filter_map(|piece| piece.span(&bytes)).find(|end| end.file == start.file);
        Some(end.map_or(start, |end| start.to(end)))
    }

    /// The place of bytes that stand in a file just as they do in the text, so that they can be edited there.
    pub fn copied_span(&self, bytes: Range<usize>) -> Option<Span> {
        let piece = self.pieces.get(self.piece_index(bytes.start))?;
        let is_copied = matches!(piece.source, Source::Copied(_)) && bytes.end <= piece.bytes.end;
        if is_copied { piece.span(&bytes) } else { None }
    }

    /// The first byte of the text that comes from this byte of a file, or else from the byte before it. `None` for
    /// what was left out. Takes time in proportion to the pieces.
    pub fn offset_of(&self, file: FileId, offset: u32) -> Option<usize> {
        let offset_in = |piece: &Piece, reach: u32| {
            let holds = |span: Span| span.file == file && span.start <= offset && offset < span.end + reach;
            match piece.source {
                Source::Copied(span) if holds(span) => {
                    Some(piece.bytes.start + (offset - span.start) as usize)
                }
                Source::Expanded(span) if holds(span) => Some(piece.bytes.start),
                _ => None,
            }
        };
        let search = |reach| self.pieces.iter().find_map(|piece| offset_in(piece, reach));
        search(0).or_else(|| search(1))
    }

    /// What the user calls the declaration that has this name in the text.
    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.renamed.get(name).map_or(name, String::as_str)
    }

    /// A message, or a type's spelling, with every changed name as the user wrote it.
    pub fn with_written_names(&self, text: &str) -> String {
        let is_boundary = |character: char| !character.is_alphanumeric() && character != '_';
        let mut written = String::with_capacity(text.len());
        for part in text.split_inclusive(is_boundary) {
            let word = part.trim_end_matches(is_boundary);
            written += self.written_name(word);
            written += &part[word.len()..];
        }
        written
    }

    /// The index of the piece that holds a byte, or the count of pieces past the end.
    fn piece_index(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.bytes.end <= offset)
    }

    /// A point between two bytes belongs to the text after it, or else to the text before it.
    fn point(&self, offset: usize) -> Option<Span> {
        if self.pieces.is_empty() {
            return Some(Span::default());
        }
        let span_in = |byte: usize| self.pieces.get(self.piece_index(byte))?.span(&(offset..offset));
        span_in(offset).or_else(|| span_in(offset.checked_sub(1)?))
    }
}

impl Piece {
    fn clip(&self, bytes: &Range<usize>) -> Range<usize> {
        let within = |offset: usize| offset.clamp(self.bytes.start, self.bytes.end);
        within(bytes.start)..within(bytes.end)
    }

    /// The place of this piece's share of some bytes.
    fn span(&self, bytes: &Range<usize>) -> Option<Span> {
        match self.source {
            Source::Copied(span) => {
                let part = self.clip(bytes);
                let start = span.start as usize + (part.start - self.bytes.start);
                Some(Span::new(span.file, start..start + part.len()))
            }
            Source::Expanded(span) => Some(span),
            Source::Hidden => None,
        }
    }
}

impl Source {
    /// The one source that does for both, if there is one.
    fn followed_by(self, next: Self) -> Option<Self> {
        match (self, next) {
            (Self::Copied(one), Self::Copied(other)) => {
                (one.file == other.file && one.end == other.start).then(|| Self::Copied(one.to(other)))
            }
            _ => (self == next).then_some(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OTHER: FileId = FileId(1);

    /// From `a = TWO + ` in the main file and `b;` in another.
    fn linked() -> MappedText {
        let mut mapped = MappedText::default();
        mapped.push_copied("a = ", FileId::MAIN, 10);
        mapped.push_expanded("(1+1)", Span::new(FileId::MAIN, 14..17));
        mapped.push_copied(" + ", FileId::MAIN, 17);
        mapped.push_copied("b;", OTHER, 0);
        mapped.push_hidden("fn own() {}");
        mapped
    }

    #[test]
    fn bytes_lead_back_to_what_the_user_wrote() {
        let (_, map) = linked().into_parts();
        assert_eq!(map.span(2..3), Some(Span::new(FileId::MAIN, 12..13)));
        assert_eq!(map.span(5..6), Some(Span::new(FileId::MAIN, 14..17)));
        assert_eq!(map.span(0..14), Some(Span::new(FileId::MAIN, 10..20)));
        assert_eq!(map.span(12..20), Some(Span::new(OTHER, 0..2)));
        assert_eq!(map.span(14..14), Some(Span::new(OTHER, 2..2)));
        assert_eq!(map.span(14..16), None);
        assert_eq!(map.span(99..100), None);
        assert_eq!(map.copied_span(5..6), None);
        assert_eq!(map.offset_of(OTHER, 1), Some(13));
        assert_eq!(map.offset_of(FileId::MAIN, 3), None);
    }

    #[test]
    fn edits_keep_the_places_of_the_rest() {
        let edits =
            vec![Edit::replace(12..13, "renamed"), Edit::hidden(0..0, "own; "), Edit::hidden(14..25, "")];
        let edited = linked().edited(edits);
        assert_eq!(edited.text(), "own; a = (1+1) + renamed;");
        assert_eq!(edited.map().span(0..3), None);
        assert_eq!(edited.map().span(5..6), Some(Span::new(FileId::MAIN, 10..11)));
        assert_eq!(edited.map().span(17..24), Some(Span::new(OTHER, 0..1)));
        assert_eq!(edited.map().copied_span(24..25), Some(Span::new(OTHER, 1..2)));
    }

    #[test]
    fn changed_names_are_shown_as_written() {
        let mut mapped = MappedText::default();
        mapped.note_renaming("size_2", "size");
        assert_eq!(mapped.map().with_written_names("`size_2`, size_22, size_2"), "`size`, size_22, size");
    }
}
