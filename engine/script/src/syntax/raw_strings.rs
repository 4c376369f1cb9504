//! The text of `"""raw strings"""`. With `$`s before one, as many braces open an interpolation.

use super::ast::TextPiece;
use super::lexer::Token;
use super::parser::Parser;
use super::quotes;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

fn line_end_length(text: &str) -> usize {
    if text.starts_with("\r\n") { 2 } else { usize::from(text.starts_with(LINE_ENDS)) }
}

impl<'s> Parser<'s> {
    pub(super) fn raw_pieces(
        &mut self,
        token: Token<'s>,
        dollars: usize,
        quotes: usize,
    ) -> Vec<TextPiece<'s>> {
        let mut at = token.start as usize + dollars + quotes;
        let mut end = token.end() as usize - quotes;

        // Over several lines, the first and the last hold only the quotes, and the last gives the indentation.
        let inside = &self.text[at..end];
        let mut indentation = "";
        if let Some((first, last)) = inside.find(LINE_ENDS).zip(inside.rfind(LINE_ENDS)) {
            indentation = &inside[last + 1..];
            end = at + last - usize::from(inside[..=last].ends_with("\r\n"));
            at += first + line_end_length(&inside[first..]);
            at += self.indented_by(at, indentation);
        }

        let mut pieces = Vec::new();
        let mut text = String::new();
        while let Some(rest) = self.text.get(at..end)
            && let Some(first) = rest.chars().next()
        {
            let braces = rest.bytes().take(dollars + 1).take_while(|byte| *byte == b'{').count();
            if LINE_ENDS.contains(&first) {
                text.push('\n');
                at += line_end_length(rest);
                at += self.indented_by(at, indentation);
            } else if dollars > 0 && braces == dollars {
                let Some(hole) = quotes::hole(&rest.as_bytes()[braces..], 0) else {
                    self.error_at(self.span(), "a `{` in this text has no `}`");
                    break;
                };
                pieces.push(TextPiece::Text(std::mem::take(&mut text)));
                pieces.push(self.interpolation(at + braces, &hole));
                at += braces + hole.close + braces;
            } else {
                text.push(first);
                at += first.len_utf8();
            }
        }
        pieces.push(TextPiece::Text(text));
        pieces
    }

    /// The bytes of `indentation` that the line at `at` starts with. A blank line may have fewer.
    fn indented_by(&self, at: usize, indentation: &str) -> usize {
        let pairs = self.text.as_bytes()[at..].iter().zip(indentation.as_bytes());
        pairs.take_while(|(own, wanted)| own == wanted && own.is_ascii_whitespace()).count()
    }
}
