//! How deep the text may be: for Warpscope, whose later stages recurse on the tree, and for browsers.

use crate::parser::{Parser, Result};
use crate::{Diagnostic, TextRange, Verdict};

/// Blocks within blocks. The specification asks for this many.
const BLOCK_DEPTH: usize = 127;
/// Round, square and template brackets.
const BRACKET_DEPTH: usize = 127;
/// Operations that each need the result of the one before, in one expression.
const EXPRESSION_DEPTH: usize = 512;
/// Tint counts each statement, block, `case` and `else if` around a statement, and that one too.
const BROWSER_STATEMENT_DEPTH: usize = 127;
/// Tint's parser counts each brace, bracket and prefix operator, and a simple statement around them.
const BROWSER_PARSER_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub enum Level {
    Block,
    Bracket,
    Prefix,
    Statement,
    /// One that holds no block. It counts as a `Statement` too.
    SimpleStatement,
}

#[derive(Default)]
pub struct Depth {
    blocks: usize,
    brackets: usize,
    prefixes: usize,
    statements: usize,
    simple_statements: usize,
    /// Once is enough, as all that lies deeper is too deep too.
    is_refused: bool,
}

impl Depth {
    fn count(&mut self, level: Level) -> &mut usize {
        match level {
            Level::Block => &mut self.blocks,
            Level::Bracket => &mut self.brackets,
            Level::Prefix => &mut self.prefixes,
            Level::Statement => &mut self.statements,
            Level::SimpleStatement => &mut self.simple_statements,
        }
    }
}

impl Parser<'_> {
    /// Goes one level deeper, at the next token.
    pub(super) fn enter(&mut self, level: Level) -> Result<()> {
        *self.depth.count(level) += 1;
        let range = self.peek().range;
        let Depth { blocks, brackets, prefixes, statements, simple_statements, .. } = self.depth;
        if blocks > BLOCK_DEPTH {
            let message = format!("blocks are nested more than {BLOCK_DEPTH} deep");
            return Err(limit(range, message).with_help("move the inner ones into a function"));
        }
        if brackets > BRACKET_DEPTH {
            let message = format!("brackets are nested more than {BRACKET_DEPTH} deep");
            return Err(limit(range, message).with_help("name the inner parts with `let`"));
        }

        if statements + simple_statements > BROWSER_STATEMENT_DEPTH {
            let message = format!(
                "more than {BROWSER_STATEMENT_DEPTH} statements, blocks and `else if`s are nested or chained here"
            );
            self.refuse_depth(
                range,
                message,
                "use a `switch` or a table, or move the inner ones into a function",
            );
        } else if blocks + brackets + prefixes + simple_statements > BROWSER_PARSER_DEPTH {
            let message = format!(
                "blocks, brackets and prefix operators are nested more than {BROWSER_PARSER_DEPTH} deep"
            );
            self.refuse_depth(range, message, "name the inner parts with `let`");
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, level: Level) {
        *self.depth.count(level) -= 1;
    }

    fn refuse_depth(&mut self, range: TextRange, message: String, help: &str) {
        if !std::mem::replace(&mut self.depth.is_refused, true) {
            self.refusals.push(Diagnostic::refused(range, message).with_help(help));
        }
    }
}

/// The height of an operation at `range`, whose highest operand is so high.
pub fn height_above(operands: usize, range: TextRange) -> Result<usize> {
    if operands < EXPRESSION_DEPTH {
        return Ok(operands + 1);
    }
    Err(limit(range, format!("this expression chains more than {EXPRESSION_DEPTH} operations"))
        .with_help("browsers refuse this too: split it into several statements, or use a loop"))
}

fn limit(range: TextRange, message: String) -> Diagnostic {
    Diagnostic::new(Verdict::Limit, range, message)
}
