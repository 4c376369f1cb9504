//! The places in a shader's functions where a statement can be put, in the user's files.

use std::collections::BTreeSet;

use warpscope_base::insertion::Gap;
use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::ast::{Block, DeclarationKind, Statement, StatementKind};
use warpscope_wgsl_syntax::parse;
use warpscope_wgsl_syntax::tokens::{Token, tokens};

/// A line that is included more than once has its gaps once.
pub fn gaps<'a>(shaders: impl IntoIterator<Item = &'a Shader>) -> Vec<Gap> {
    let mut seen = BTreeSet::new();
    shaders.into_iter().flat_map(gaps_of).filter(|gap| seen.insert(gap.after)).collect()
}

/// Empty for a shader that does not parse.
fn gaps_of(shader: &Shader) -> Vec<Gap> {
    let Ok(parsed) = parse(&shader.text) else { return Vec::new() };
    let mut finder = Finder { shader, tokens: tokens(&shader.text), found: Vec::new() };
    for declaration in &parsed.module.declarations {
        if let DeclarationKind::Function(function) = &declaration.kind {
            finder.block(&function.body, 0, None);
        }
    }
    finder.found
}

struct Finder<'a> {
    shader: &'a Shader,
    tokens: Vec<Token<'a>>,
    found: Vec<Gap>,
}

impl Finder<'_> {
    fn block(&mut self, block: &Block, depth: u32, in_loop: Option<Span>) {
        for (index, statement) in block.statements.iter().enumerate() {
            let place = self.place(statement);
            self.bodies(statement, depth + 1, place);
            let is_last = index + 1 == block.statements.len();
            self.found.extend(place.map(|after| Gap { after, depth, in_loop, is_last, needs_braces: false }));
        }
    }

    /// `place` is the statement's own.
    fn bodies(&mut self, statement: &Statement, depth: u32, place: Option<Span>) {
        match &statement.kind {
            StatementKind::Block(body) => self.block(body, depth, None),
            StatementKind::If { clauses, otherwise } => {
                for body in clauses.iter().map(|(_, body)| body).chain(otherwise) {
                    self.block(body, depth, None);
                }
            }
            StatementKind::Switch { cases, .. } => {
                for case in cases {
                    self.block(&case.body, depth + 1, None);
                }
            }
            StatementKind::Loop { body, continuing } => {
                self.block(body, depth, place);
                if let Some(continuing) = continuing {
                    self.block(&continuing.body, depth + 1, None);
                }
            }
            StatementKind::For { body, .. } | StatementKind::While { body, .. } => {
                self.block(body, depth, place)
            }
            _ => {}
        }
    }

    /// With its semicolon. `None` unless the user's text ends where it does, which it does not inside a macro.
    fn place(&self, statement: &Statement) -> Option<Span> {
        let bytes = statement.range.bytes();
        let mut last = self.tokens.partition_point(|token| token.end() < bytes.end);
        if self.tokens.get(last)?.text != "}" {
            last += 1;
        }
        let place_of = |index: usize| self.shader.source_span(self.tokens.get(index)?.range());
        let end = place_of(last)?;
        let whole = self.shader.source_span(bytes.start..self.tokens[last].end())?;
        let is_inside_macro = place_of(last + 1).is_some_and(|next| end.contains(next));
        (whole.contains(end) && !is_inside_macro).then_some(whole)
    }
}

#[cfg(test)]
mod tests {
    use warpscope_base::link::LinkOptions;
    use warpscope_base::source::{FileId, Project, Sources};

    use super::*;

    #[test]
    fn gaps_follow_the_lines_that_are_compiled() {
        let text = "#define BOTH(x) x = 1; x = 2;
            fn f(a: bool) {
                var v = 0;
            #ifdef OTHER
                if a { v = 9;
            #else
                while a { v++;
            #endif
                }
                BOTH(v)
            }";
        let sources = Sources::new(&Project::single("a.wgsl", text));
        let linked = warpscope_wgsl_link::link(&sources, FileId::MAIN, &LinkOptions::default());
        let found = gaps([&Shader::from_mapped(linked.text, Default::default())]);
        let told = |gap: &Gap| (gap.line(&sources), gap.depth, gap.in_loop.is_some(), gap.is_last);
        assert_eq!(
            found.iter().map(told).collect::<Vec<_>>(),
            [(3, 0, false, false), (7, 1, true, true), (9, 0, false, false), (10, 0, false, true)]
        );
        assert_eq!(sources.text(found[0].after), "var v = 0;");
    }
}
