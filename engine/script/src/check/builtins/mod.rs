//! What a script can name without declaring it. `table.txt` lists each name under its owner, with its help.

mod gpu;
mod maths;
mod system;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use gpu::{is_group_vector, time};
pub use maths::DOTTED_NAMES;
use warpscope_base::source::Span;

use super::Checker;
use super::calls::Arg;
use super::names::{Operand, did_you_mean};
use crate::ir::{Expr, Type};
use crate::syntax::ast::{Mode, Name};

pub struct Entry {
    pub owner: &'static str,
    pub name: &'static str,
    pub signature: &'static str,
    /// `cpu`, `both`, `kernel`, `draw`, or nothing.
    pub side: &'static str,
    pub help: &'static str,
}

impl Entry {
    pub fn is_method(&self) -> bool {
        self.signature.ends_with(')')
    }

    pub fn parameters(&self) -> impl Iterator<Item = &'static str> {
        let list = self.signature.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
        list.split(", ").filter(|it| !it.is_empty())
    }
}

struct Table {
    entries: Vec<Entry>,
    positions: HashMap<&'static str, HashMap<&'static str, usize>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut owner) = (Table { entries: Vec::new(), positions: HashMap::new() }, "");
    for line in include_str!("table.txt").lines() {
        let mut columns = line.splitn(3, '|').map(str::trim);
        let [signature, side, help] = [(); 3].map(|()| columns.next().unwrap_or(""));
        if let Some(heading) = signature.strip_prefix('#') {
            owner = heading.trim();
            continue;
        }
        let name = signature.split('(').next().and_then(|it| it.rsplit(' ').next()).unwrap_or("");
        table.positions.entry(owner).or_default().insert(name, table.entries.len());
        table.entries.push(Entry { owner, name, signature, side, help });
    }
    table
});

pub fn of(owner: &str) -> impl Iterator<Item = &'static Entry> {
    TABLE.entries.iter().filter(move |it| it.owner == owner)
}

pub fn is_math(owner: &str) -> bool {
    matches!(owner, "Math" | "MathF" | "Mathf" | "math")
}

pub fn is_owner(name: &str) -> bool {
    is_math(name)
        || matches!(name, "Time" | "Debug")
        || find("", name).is_some_and(|it| it.signature.starts_with("class") && !it.side.is_empty())
}

/// The entry for a name, under any of its spellings.
pub fn find(owner: &str, name: &str) -> Option<&'static Entry> {
    let exact = |owner: &str, name: &str| Some(&TABLE.entries[*TABLE.positions.get(owner)?.get(name)?]);
    match (owner, name) {
        ("", "fract" | "mix" | "inversesqrt" | "fabs" | "fmin" | "fmax") => {
            exact("", maths::plain_name(name))
        }
        ("Math", "PI" | "E" | "Tau") | ("", _) => exact(owner, name),
        (_, "PI" | "E" | "Tau" | "TAU") if is_math(owner) => {
            exact("Math", if name == "TAU" { "Tau" } else { name })
        }
        _ if is_math(owner) => exact("", maths::plain_name(&name.to_lowercase())).filter(|it| it.is_method()),
        ("Time", "time") => exact("", "Time"),
        ("Time", "deltaTime" | "DeltaTime") => exact("", "DeltaTime"),
        ("Time", "frameCount") => exact("", "Frame"),
        ("Debug", "Log" | "WriteLine" | "LogWarning" | "LogError") => exact("", "Print"),
        ("Debug", "Assert") => exact("", "Assert"),
        ("Group", "Index") => exact(owner, "Id"),
        ("Group", "Barrier") => exact(owner, "Sync"),
        ("Wave", _) => exact(owner, gpu::plain_wave_name(name)),
        _ => exact(owner, name),
    }
}

impl<'a> Checker<'a> {
    /// A built-in's value, or the method that it is.
    pub(super) fn builtin(&mut self, owner: &'a str, name: Name<'a>) -> Operand<'a> {
        self.mention_builtin(name, owner);
        match find(owner, name.text) {
            Some(entry) if entry.is_method() => Operand::Builtin(owner, name),
            Some(entry) if entry.signature.starts_with("class") => Operand::Owner(entry.name),
            Some(entry) => Operand::Value(
                gpu::property(entry, name.span)
                    .unwrap_or_else(|| maths::constant(owner, entry.name, name.span)),
            ),
            None => Operand::Value(self.other_builtin(owner, name)),
        }
    }

    fn other_builtin(&mut self, owner: &str, name: Name<'a>) -> Expr {
        let (span, degree) = (name.span, std::f64::consts::PI / 180.0);
        match (owner, name.text) {
            ("Mathf", "Deg2Rad") => Expr::number(degree, &Type::FLOAT, span),
            ("Mathf", "Rad2Deg") => Expr::number(1.0 / degree, &Type::FLOAT, span),
            ("Mathf", "Infinity") => Expr::number(f64::INFINITY, &Type::FLOAT, span),
            ("Mouse", "X" | "Y" | "x" | "y") => {
                gpu::mouse_position(span).swizzle(&[u8::from(name.text.eq_ignore_ascii_case("y"))])
            }
            _ => {
                let dotted = DOTTED_NAMES.iter().copied().filter(|_| is_math(owner));
                let help = match (owner, name.text) {
                    ("Console", "Write") => {
                        "the log takes whole lines: build a string, and `Print` it".into()
                    }
                    _ => did_you_mean(name.text, of(owner).map(|it| it.name).chain(dotted)),
                };
                self.error_with(span, format!("`{owner}` has no member `{}`", name.text), help)
            }
        }
    }

    pub(super) fn call_builtin(
        &mut self,
        owner: &'a str,
        name: Name<'a>,
        arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        let Some(entry) = find(owner, name.text).filter(|it| it.is_method()) else {
            return self
                .error(name.span, format!("`{}` has no overload that takes these arguments", name.text));
        };
        self.mention_builtin(name, owner);
        let Some(arguments) = self.in_order(entry, arguments) else { return Expr::unknown(span) };
        if arguments.iter().any(|it| it.ty() == Some(&Type::Unknown)) {
            return self.give_up(arguments, span);
        }
        let result = match (entry.owner, entry.name) {
            ("", "Dispatch") => self.dispatch(Expr::int(0, span), arguments, span),
            ("", "Render") => self.render(arguments, span),
            ("Interlocked", _) => self.interlocked(entry.name, arguments, span),
            ("Array", _) => self.array_function(name, arguments, span),
            ("string", "Join") => self.call_extension(name, arguments, span),
            ("", "sincos") => self.sincos(arguments, span),
            ("Parallel", _) => Some(self.error(span, "`Parallel.For` is a statement of its own")),
            _ => {
                if let Some(arg) = arguments.iter().find(|it| matches!(it.mode, Mode::Ref | Mode::Out)) {
                    return self.error(arg.span, format!("`{}` takes its arguments by value", name.text));
                }
                let values: Vec<Expr> = arguments.into_iter().map(|it| self.given(it, None)).collect();
                if values.iter().any(Expr::is_unknown) {
                    return Expr::unknown(span);
                }
                self.on_values(owner, name, entry, values, span)
            }
        };
        result.map_or_else(|| self.misused(entry, name, span), |it| it.at(span))
    }

    fn misused(&mut self, entry: &Entry, name: Name<'a>, span: Span) -> Expr {
        self.error_with(
            span,
            format!("`{}` cannot take these arguments", name.text),
            format!("it is `{}`", entry.signature),
        )
    }

    fn on_values(
        &mut self,
        owner: &'a str,
        name: Name<'a>,
        entry: &Entry,
        values: Vec<Expr>,
        span: Span,
    ) -> Option<Expr> {
        match (entry.owner, entry.name) {
            ("", "Print" | "Assert" | "Stream") | ("Console" | "string", _) => {
                self.system_function(entry.name, values, span)
            }
            ("Group", _) => values.is_empty().then(|| gpu::sync(span)),
            ("Wave", _) => self.wave(entry.name, values, span),
            ("Draw", _) => self.draw(entry.name, values, span),
            ("BitConverter" | "BitOperations", _) => self.bit_function(entry.name, values),
            ("a real number", _) => {
                self.maths("", maths::plain_name(&entry.name.to_lowercase()), values, span)
            }
            _ => {
                let result = self.maths(owner, entry.name, values, span)?;
                Some(if name.text.ends_with("ToInt") { result.convert(&Type::INT) } else { result })
            }
        }
    }

    /// Built-ins take names for their arguments only where that leaves the order as it is.
    fn in_order(&mut self, entry: &Entry, arguments: Vec<Arg<'a>>) -> Option<Vec<Arg<'a>>> {
        for (arg, parameter) in arguments.iter().zip(entry.parameters()) {
            let wanted = parameter.split(" = ").next().and_then(|it| it.rsplit(' ').next());
            if let Some(name) = arg.name.filter(|it| Some(it.text) != wanted) {
                self.error_with(
                    name.span,
                    format!("`{}` takes its arguments in order", entry.name),
                    format!("it is `{}`", entry.signature),
                );
                return None;
            }
        }
        Some(arguments)
    }

    /// `value.Name(...)`, where the value's own type declares no such method.
    pub(super) fn call_method_of(
        &mut self,
        value: Expr,
        name: Name<'a>,
        mut arguments: Vec<Arg<'a>>,
        span: Span,
    ) -> Expr {
        if value.is_unknown() {
            return self.give_up(arguments, span);
        }
        let (ty, owner) = (value.ty.clone(), self.builtin_owner(&value.ty));
        if let Some(entry) = find(owner, name.text).or(find("a value", name.text)).filter(|it| it.is_method())
        {
            self.mention_builtin(name, entry.owner);
            let result = match entry.name {
                "Dispatch" => self.dispatch(value.convert(&Type::INT), arguments, span),
                _ => self.value_method(value, entry.name, arguments, span),
            };
            return result.unwrap_or_else(|| self.misused(entry, name, span));
        }
        arguments.insert(0, Arg::of(value));
        if let Some(result) = self
            .call_extension(name, arguments.clone(), span)
            .or_else(|| self.lenient_method(name, &arguments, span))
        {
            return result;
        }
        let members = self.class_of_type(&ty).map(|it| self.all_members(it)).unwrap_or_default();
        if arguments.iter().any(Arg::is_lambda) {
            return self.error_with(
                name.span,
                "LINQ and lambdas are not supported, but for `Parallel.For`",
                "write a loop",
            );
        }
        let known = members.iter().map(|it| it.member.name.text).chain(of(owner).map(|it| it.name));
        let help = find(owner, name.text)
            .map_or_else(|| did_you_mean(name.text, known), |_| "remove the `()`".into());
        self.error_with(name.span, format!("`{}` has no method `{}`", self.type_name(&ty), name.text), help);
        self.give_up(arguments, span)
    }
}
