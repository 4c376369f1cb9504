//! A shader's constants, overrides and functions, as the debugger asks for them.
//!
//! naga folds constants away, so one is found by asking: `let` it be named just before a statement, and read the
//! module again. The name then means exactly what it would mean there.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::shader::Shader;
use warpscope_base::source::Span;
use warpscope_base::symbols::Symbols;
use warpscope_base::value::Value;

use crate::lower::{Lowerer, Missing};
use crate::parse::{Parsed, parse, read};
use crate::text::edit::Edit;
use crate::text::tokens::{bytes, tokens};

const PROBE: &str = "warpscope_shown_constant";

pub struct ShaderSymbols {
    shader: Rc<Shader>,
    parsed: Parsed,
    /// The bytes of each.
    functions: Vec<Range<usize>>,
    /// Every name that follows `const` or `override`, in any scope.
    declared: BTreeSet<String>,
    /// By name and the byte at which it was asked. A condition asks again for every thread.
    found: RefCell<BTreeMap<(String, usize), Option<Value>>>,
}

impl ShaderSymbols {
    /// `None` for a shader that the simulator cannot read.
    pub fn new(shader: Rc<Shader>) -> Option<Self> {
        let parsed = parse(&shader).ok()?;
        let tokens = tokens(&shader.text);
        let functions = parsed.outline.items.values().filter(|item| item.keyword == "fn");
        let functions = functions.map(|item| bytes(&tokens, item.tokens.clone())).collect();
        let declarations = tokens.windows(2).filter(|pair| matches!(pair[0].text, "const" | "override"));
        let declared = declarations.map(|pair| pair[1].text.to_owned()).collect();
        Some(Self { shader, parsed, functions, declared, found: RefCell::default() })
    }

    fn evaluate(&self, name: &str, at: usize) -> Option<Value> {
        // A whole number without a suffix becomes an `i32`, which one such as 0xffffffff does not fit.
        let (text, module) = ["", ": u32"].into_iter().find_map(|ty| {
            let probe = Edit::insert(at, format!("{{let {PROBE}{ty}={name};}}"));
            read(&self.shader, &[&[probe][..], &self.parsed.edits].concat()).ok()
        })?;

        let entries = module.entry_points.iter().map(|entry| &entry.function);
        let mut functions = module.functions.iter().map(|(_, function)| function).chain(entries);
        let (function, expression) = functions.find_map(|function| {
            let (expression, _) = function.named_expressions.iter().find(|(_, name)| *name == PROBE)?;
            Some((function, *expression))
        })?;
        Lowerer::new(&self.shader, &module, &text, &self.parsed.outline, Missing::IsOne)
            .known_value(function, expression)
    }
}

impl Symbols for ShaderSymbols {
    fn constant(&self, name: &str, at: Option<Span>) -> Option<Value> {
        if !self.declared.contains(name) {
            return None;
        }
        let places = self.parsed.outline.statements.iter().filter_map(|statement| statement.before);
        let place = match at {
            Some(at) => places.filter(|&place| place <= at.start as usize).max()?,
            None => places.min()?,
        };
        self.found
            .borrow_mut()
            .entry((name.into(), place))
            .or_insert_with(|| self.evaluate(name, place))
            .clone()
    }

    fn function_around(&self, at: Span) -> Option<Span> {
        let function = self.functions.iter().find(|function| function.contains(&(at.start as usize)))?;
        Some(Span::new(at.file, function.clone()))
    }
}
