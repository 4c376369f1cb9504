//! Macros, expanded as C expands them: with arguments, `#`, `##` and `...`, and never inside themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use warpscope_base::source::{FileId, Span};
use warpscope_base::words::count;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use super::lexeme::{Lexeme, paste, spelled};
use crate::context::{Budget, Result, error, too_deep};
use crate::syntax::{is_word, text_at, touches_previous};

/// Of macros inside macros, and inside their arguments.
const MOST_NESTED: usize = 100;
const MOST_PARAMETERS: usize = 256;
/// What a token costs of the budget, beside its bytes.
const TOKEN_COST: usize = 8;
const REST: &str = "__VA_ARGS__";

#[derive(Debug)]
pub(crate) struct Macro<'a> {
    /// `None` without brackets. `...` is `__VA_ARGS__`.
    pub parameters: Option<Vec<&'a str>>,
    pub body: Vec<Lexeme<'a>>,
    /// The launch defines it, so the files cannot change it.
    pub is_given: bool,
}

impl<'a> Macro<'a> {
    pub fn given(text: &'a str) -> Self {
        Self { parameters: None, body: Lexeme::all(&tokens(text)), is_given: true }
    }

    /// From what follows `#define`, which starts with the name's last token.
    pub fn read(tokens: &[Token<'a>], span: Span) -> Result<Self> {
        if text_at(tokens, 1) != "(" || !touches_previous(tokens, 1) {
            return Ok(Self { parameters: None, body: Lexeme::all(&tokens[1..]), is_given: false });
        }
        let wrong =
            || error(span, "a macro's parameters are names between commas, such as `#define MIX(a, b)`");
        let close = tokens.iter().position(|token| token.text == ")").ok_or_else(wrong)?;
        let mut parameters = Vec::new();
        let list = &tokens[2..close];
        for parameter in list.split(|token| token.text == ",") {
            match parameter {
                [] if list.is_empty() => {}
                [name] if is_word(parameter, 0) => parameters.push(name.text),
                [_, _, _] if parameter.iter().all(|token| token.text == ".") => parameters.push(REST),
                _ => return Err(wrong()),
            }
        }
        if parameters.len() > MOST_PARAMETERS {
            return Err(error(span, format!("a macro may have {MOST_PARAMETERS} parameters")));
        }
        Ok(Self { parameters: Some(parameters), body: Lexeme::all(&tokens[close + 1..]), is_given: false })
    }

    /// Whether its use could be a name in a declaration.
    pub fn may_be_name(&self) -> bool {
        let is_name =
            |word: &Lexeme| word.kind == TokenKind::Word && !matches!(&*word.text, "true" | "false");
        self.parameters.is_some() || self.body.first().is_some_and(is_name)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Macros<'a> {
    pub defined: BTreeMap<&'a str, Rc<Macro<'a>>>,
    /// Names that the code declares too. Only C would replace those, and it would break the declaration.
    pub declared: BTreeSet<&'a str>,
}

/// The code after a macro's name, from which it may take its arguments.
pub(crate) struct Following<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    pub file: FileId,
    /// The index of the first token that has not been taken.
    pub next: usize,
}

enum Pending<'a> {
    Lexeme(Lexeme<'a>),
    /// The innermost active macro ends here.
    End,
}

/// What is left to read, the next last.
struct Input<'f, 't, 'a> {
    pending: Vec<Pending<'a>>,
    following: Option<&'f mut Following<'t, 'a>>,
}

pub(crate) struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    budget: &'m mut Budget,
    /// The use, for errors.
    span: Span,
    /// In a condition every macro counts, and one without a value is 1.
    is_condition: bool,
    active: Vec<&'a str>,
    argument_depth: usize,
    /// The macros without parameters that were replaced.
    pub used: BTreeSet<&'a str>,
}

impl<'m, 'a> Expansion<'m, 'a> {
    pub fn new(macros: &'m Macros<'a>, budget: &'m mut Budget, span: Span, is_condition: bool) -> Self {
        Self {
            macros,
            budget,
            span,
            is_condition,
            active: Vec::new(),
            argument_depth: 0,
            used: BTreeSet::new(),
        }
    }

    pub fn run(
        &mut self,
        lexemes: Vec<Lexeme<'a>>,
        following: Option<&mut Following<'_, 'a>>,
    ) -> Result<Vec<Lexeme<'a>>> {
        let mut input =
            Input { pending: lexemes.into_iter().rev().map(Pending::Lexeme).collect(), following };
        let mut output = Vec::new();
        while let Some(mut lexeme) = self.next_pending(&mut input) {
            if self.is_condition && lexeme.text == "defined" {
                output.push(self.test_definition(&mut input)?);
                continue;
            }
            let Some((name, definition)) = self.macro_named(&mut lexeme) else {
                output.push(lexeme);
                continue;
            };
            let Some(mut replacement) = self.replacement(name, definition, &mut input)? else {
                output.push(lexeme);
                continue;
            };
            if self.active.len() == MOST_NESTED {
                return Err(too_deep(self.span, "macros are nested", MOST_NESTED));
            }
            if let Some(first) = replacement.first_mut() {
                first.follows_space = lexeme.follows_space;
            }
            self.active.push(name);
            input.pending.push(Pending::End);
            input.pending.extend(replacement.into_iter().rev().map(Pending::Lexeme));
        }
        Ok(output)
    }

    fn macro_named(&self, lexeme: &mut Lexeme) -> Option<(&'a str, &'m Macro<'a>)> {
        let (name, definition) = self.macros.defined.get_key_value(&*lexeme.text)?;
        lexeme.is_spent |= self.active.contains(name);
        let is_declared = !self.is_condition && self.macros.declared.contains(name);
        (!lexeme.is_spent && !is_declared).then_some((*name, &**definition))
    }

    /// `None` for a macro with parameters that is not called.
    fn replacement(
        &mut self,
        name: &'a str,
        definition: &Macro<'a>,
        input: &mut Input<'_, '_, 'a>,
    ) -> Result<Option<Vec<Lexeme<'a>>>> {
        let Some(parameters) = &definition.parameters else {
            self.used.insert(name);
            if self.is_condition && definition.body.is_empty() {
                return Ok(Some(vec![Lexeme::new("1", TokenKind::Number)]));
            }
            return self.substitute(&definition.body, &[], &[]).map(Some);
        };
        if !input.is_at_bracket() {
            return Ok(None);
        }
        let arguments = self.arguments(name, parameters, input)?;
        self.substitute(&definition.body, parameters, &arguments).map(Some)
    }

    /// Reads what follows `defined`.
    fn test_definition(&mut self, input: &mut Input<'_, '_, 'a>) -> Result<Lexeme<'a>> {
        let has_brackets = input.is_at_bracket();
        if has_brackets {
            self.next_pending(input);
        }
        let name = self.next_pending(input).filter(|name| name.kind == TokenKind::Word);
        let is_closed = !has_brackets || self.next_pending(input).is_some_and(|closer| closer.text == ")");
        let name = if is_closed { name } else { None };
        let name =
            name.ok_or_else(|| error(self.span, "`defined` takes one name, such as `defined(FAST)`"))?;
        Ok(Lexeme::new(
            if self.macros.defined.contains_key(&*name.text) { "1" } else { "0" },
            TokenKind::Number,
        ))
    }

    fn next_pending(&mut self, input: &mut Input<'_, '_, 'a>) -> Option<Lexeme<'a>> {
        loop {
            match input.pending.pop()? {
                Pending::Lexeme(lexeme) => return Some(lexeme),
                Pending::End => self.active.pop(),
            };
        }
    }

    fn arguments(
        &mut self,
        name: &str,
        parameters: &[&str],
        input: &mut Input<'_, '_, 'a>,
    ) -> Result<Vec<Vec<Lexeme<'a>>>> {
        let takes_rest = parameters.last() == Some(&REST);
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0;
        loop {
            let next = self.next_pending(input).or_else(|| input.take_following());
            let lexeme =
                next.ok_or_else(|| error(self.span, format!("the arguments of `{name}` have no `)`")))?;
            self.budget.spend(TOKEN_COST, self.span)?;
            let is_in_rest = takes_rest && arguments.len() + 1 == parameters.len();
            let outer_depth = depth;
            depth += i32::from(lexeme.text == "(") - i32::from(lexeme.text == ")");
            if depth == 0 {
                break;
            } else if lexeme.text == "," && depth == 1 && !is_in_rest {
                arguments.push(std::mem::take(&mut argument));
            } else if outer_depth > 0 {
                argument.push(lexeme);
            }
        }
        if !(parameters.is_empty() && arguments.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if takes_rest && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            let wanted = count(parameters.len() as u64, "argument");
            return Err(error(
                self.span,
                format!("the macro `{name}` takes {wanted}, and is given {}", arguments.len()),
            ));
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        body: &[Lexeme<'a>],
        parameters: &[&str],
        arguments: &[Vec<Lexeme<'a>>],
    ) -> Result<Vec<Lexeme<'a>>> {
        let is_hash = |index: usize| body.get(index).is_some_and(|lexeme| lexeme.text == "#");
        let is_paste = |index: usize| is_hash(index) && is_hash(index + 1);
        let argument_at = |index: usize| {
            let name = &body.get(index)?.text;
            parameters.iter().position(|parameter| parameter == name).map(|position| &arguments[position])
        };
        let mut output: Vec<Lexeme> = Vec::new();
        // Where the left side of a `##` would start. An empty argument leaves nothing there to paste to.
        let mut operand_start = 0;
        let mut index = 0;
        while index < body.len() {
            let is_pasted = is_paste(index) && index + 2 < body.len();
            if is_pasted {
                index += 2;
            }
            let follows_space = body[index].follows_space;
            let mut part = if let Some(argument) = argument_at(index + 1)
                && is_hash(index)
            {
                index += 1;
                vec![Lexeme::new(format!("{:?}", spelled(argument)), TokenKind::Text)]
            } else {
                match argument_at(index) {
                    Some(argument) if is_pasted || is_paste(index + 1) => argument.clone(),
                    Some(argument) => self.expand_argument(argument)?,
                    None => vec![body[index].clone()],
                }
            };
            index += 1;
            if let Some(first) = part.first_mut() {
                first.follows_space = follows_space;
            }
            if !is_pasted {
                operand_start = output.len();
            } else if output.len() > operand_start && !part.is_empty() {
                let pasted = output.pop().map(|left| paste(&left, &part[0]));
                part.splice(..1, pasted.into_iter().flatten());
            }
            let bytes: usize = part.iter().map(|lexeme| lexeme.text.len() + TOKEN_COST).sum();
            self.budget.spend(bytes + TOKEN_COST, self.span)?;
            output.extend(part);
        }
        Ok(output)
    }

    fn expand_argument(&mut self, argument: &[Lexeme<'a>]) -> Result<Vec<Lexeme<'a>>> {
        if self.argument_depth == MOST_NESTED {
            return Err(too_deep(self.span, "macros are nested", MOST_NESTED));
        }
        self.budget.spend(argument.len(), self.span)?;
        self.argument_depth += 1;
        let expanded = self.run(argument.to_vec(), None);
        self.argument_depth -= 1;
        expanded
    }
}

impl<'a> Input<'_, '_, 'a> {
    fn is_at_bracket(&self) -> bool {
        let next = self.pending.iter().rev().find_map(|pending| match pending {
            Pending::Lexeme(lexeme) => Some(&*lexeme.text),
            Pending::End => None,
        });
        next.or_else(|| self.following.as_ref().map(|code| text_at(code.tokens, code.next))) == Some("(")
    }

    fn take_following(&mut self) -> Option<Lexeme<'a>> {
        let code = self.following.as_mut()?;
        let written = Some(Span::new(code.file, code.tokens.get(code.next)?.range()));
        code.next += 1;
        Some(Lexeme { written, ..Lexeme::of(code.tokens, code.next - 1) })
    }
}
