//! A script's constants and functions, as the debugger asks for them.

use warpscope_base::layout::{COMPONENTS, Scalar};
use warpscope_base::source::Span;
use warpscope_base::symbols::Symbols;
use warpscope_base::value::Value;
use warpscope_script::ir::{self, Expr, ExprKind, Type};

use crate::Compiled;

impl Symbols for Compiled {
    fn constant(&self, name: &str, at: Option<Span>) -> Option<Value> {
        let is_meant = |constant: &&ir::NamedConstant| match (name.rsplit_once('.'), at) {
            (Some((owner, member)), _) => constant.owner.as_deref() == Some(owner) && constant.name == member,
            (None, Some(at)) => constant.name == name && constant.scope.contains(at),
            // Outside any statement, a watch still sees the constants of classes.
            (None, None) => constant.name == name && constant.owner.is_some(),
        };
        let meant = self.program.named_constants.iter().filter(is_meant);
        let innermost = meant.min_by_key(|constant| constant.scope.range().len())?;
        self.shown(&innermost.value)
    }

    fn function_around(&self, at: Span) -> Option<Span> {
        let written = self.program.functions.iter().map(|function| function.extent);
        written.filter(|extent| extent.contains(at)).min_by_key(|extent| extent.range().len())
    }
}

impl Compiled {
    /// `None` for a constant that is still a formula, such as `sin(1)`.
    fn shown(&self, constant: &Expr) -> Option<Value> {
        match (&constant.kind, &constant.ty) {
            (ExprKind::Constant(id), ty) => Some(self.literal(&self.program[*id].value, ty)),
            (ExprKind::Literal(literal), ty) => Some(self.literal(literal, ty)),
            (ExprKind::Construct(parts), Type::Vector(_, size)) => {
                let mut components = Vec::new();
                for part in parts {
                    match self.shown(part)? {
                        Value::Composite { parts, .. } => {
                            components.extend(parts.into_iter().map(|(_, part)| part))
                        }
                        scalar => components.push(scalar),
                    }
                }
                // One scalar stands for every component.
                let names = COMPONENTS.iter().take(usize::from(*size)).map(|name| format!(".{name}"));
                let parts = names.zip(components.into_iter().cycle()).collect();
                Some(Value::Composite { parts, total: (*size).into(), home: None })
            }
            _ => None,
        }
    }

    fn literal(&self, literal: &ir::Value, ty: &Type) -> Value {
        let spelt = |text: String, number: f64| Value::Number { text, number };
        match *literal {
            ir::Value::Bool(truth) => Value::Scalar(Scalar::Bool, truth.into()),
            // An enum's member is an `int`, and its layout knows its name.
            ir::Value::Int(number) => match self.program.layout(ty) {
                Some(layout) => Value::read(&layout, &[number as u32], 0),
                None => Value::Scalar(Scalar::I32, (number as u32).into()),
            },
            ir::Value::Uint(number) => Value::Scalar(Scalar::U32, number.into()),
            ir::Value::Float(number) => Value::Scalar(Scalar::F32, number.to_bits().into()),
            ir::Value::Long(number) => spelt(number.to_string(), number as f64),
            ir::Value::Ulong(number) => spelt(number.to_string(), number as f64),
            ir::Value::Double(number) => spelt(number.to_string(), number),
            ir::Value::String(ref text) => Value::Text(format!("{text:?}")),
        }
    }
}
