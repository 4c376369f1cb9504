//! Atomic functions. A call only names its function, since how that must work depends on all that the entry point does
//! to the same place. `atomics.wgsl` has the two ways.

use warpscope_base::invariant;
use warpscope_wgsl_typed::ir::{Builtin, Expression, Scalar, Type};

use super::{WORDS, library, literal};
use crate::plain::expressions::Value;
use crate::plain::writer::Writer;

/// The atomics that one path leads to, whatever its indices are.
pub struct Cell {
    /// With `path[n]` for each index.
    spelt: String,
    path_type: String,
    scalar: Scalar,
    /// Ends the names of its functions. It has no underscore, so they are none of the numbered names.
    suffix: String,
    /// Each once.
    calls: Vec<Builtin>,
    is_old_value_used: bool,
}

impl Cell {
    /// Whether each word comes out right by itself, in any order.
    fn is_wordwise(&self) -> bool {
        use Builtin::*;
        let changes = || self.calls.iter().filter(|builtin| !matches!(builtin, AtomicLoad | AtomicStore));
        let commuting: [&[Builtin]; 4] = [&[AtomicAdd, AtomicSub], &[AtomicAnd], &[AtomicOr], &[AtomicXor]];
        !self.is_old_value_used && commuting.iter().any(|kind| changes().all(|change| kind.contains(change)))
    }

    fn function_name(&self, stem: &str) -> String {
        format!("{stem}_{}", self.suffix)
    }
}

impl Writer<'_> {
    /// With no `result`, gives the call to make a statement of.
    pub(super) fn emulated_atomic(
        &mut self,
        scalar: Scalar,
        builtin: Builtin,
        arguments: &[Expression],
        result: Option<&Type>,
    ) -> Value {
        let mut place = self.place(&arguments[0]);
        let mut indices = Vec::new();
        for index in place.indices() {
            let parameter = Value::unchanging(format!("path[{}]", indices.len()));
            indices.push(std::mem::replace(index, parameter));
        }
        // No array is empty.
        if indices.is_empty() {
            indices.push(Value::unsigned(0));
        }
        let path_type = format!("array<u32, {}>", indices.len());
        let mut operands = vec![Value::unchanging(format!("{path_type}({})", Value::list(&indices)))];
        operands.extend(arguments[1..].iter().map(|argument| self.value(argument)));
        let spelt = self.spelt(&place).text;

        let Some(cells) = self.emulation.as_mut().map(|emulation| &mut emulation.cells) else {
            invariant::broken("an atomic is emulated only with the other types");
            return literal(0);
        };
        let position = cells.iter().position(|cell| cell.spelt == spelt).unwrap_or(cells.len());
        if position == cells.len() {
            let suffix = format!("cell{position}");
            cells.push(Cell {
                spelt,
                path_type,
                scalar,
                suffix,
                calls: Vec::new(),
                is_old_value_used: false,
            });
        }
        let cell = &mut cells[position];
        if !cell.calls.contains(&builtin) {
            cell.calls.push(builtin);
        }
        cell.is_old_value_used |= result.is_some() && builtin != Builtin::AtomicLoad;

        let call = format!("{}({})", cell.function_name(builtin.name()), Value::list(&operands));
        let Some(result) = result else { return Value::unchanging(call) };
        let returned = self.result_of(&call);
        if builtin != Builtin::AtomicCompareExchangeWeak {
            return returned;
        }
        let members = [format!("{returned}.xy"), format!("({returned}.z != 0u)")].map(Value::unchanging);
        self.assembled(result, members.into())
    }

    /// Once every call has been written.
    pub fn atomic_functions(&mut self) {
        let Some(emulation) = &mut self.emulation else { return };
        for cell in std::mem::take(&mut emulation.cells) {
            let mut copied = Vec::new();
            for &builtin in &cell.calls {
                let template = if cell.is_wordwise() { wordwise(builtin) } else { locked(builtin) };
                self.copy(&cell, builtin, template, builtin.name(), &mut copied);
            }
        }
    }

    /// Declares a function of `atomics.wgsl` for one cell, after those that it calls. `copied` has the cell's so far.
    fn copy(
        &mut self,
        cell: &Cell,
        builtin: Builtin,
        template: &str,
        stem: &str,
        copied: &mut Vec<&'static str>,
    ) {
        let Some(declaration) = library::declaration(template) else { return };
        let text = declaration.text(|word| match word {
            "cell" => Some(cell.spelt.clone()),
            "Path" => Some(cell.path_type.clone()),
            "atomicCombine" => Some(builtin.name().into()),
            "combined" => Some(self.library_function(cell.scalar, combination(builtin))),
            _ if word == template => Some(cell.function_name(stem)),
            _ if word.starts_with("wordwise_") || word.starts_with("locked_") => {
                if !copied.contains(&word) {
                    copied.push(word);
                    self.copy(cell, builtin, word, word, copied);
                }
                Some(cell.function_name(word))
            }
            _ if library::has(word) => {
                self.include(word);
                None
            }
            _ => None,
        });
        self.declare(text);
    }

    /// What `workgroupUniformLoad` gives. No thread changes the words between their two loads.
    pub fn emulated_uniform_load(&mut self, atomic: &Value) -> Value {
        let words =
            ["low", "high"].map(|word| self.result_of(&format!("workgroupUniformLoad(&{atomic}.{word})")));
        self.operation(format!("{WORDS}({})", Value::list(&words)), &words)
    }
}

fn wordwise(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::AtomicLoad => "wordwise_load",
        Builtin::AtomicStore => "wordwise_store",
        Builtin::AtomicAdd => "wordwise_add",
        Builtin::AtomicSub => "wordwise_subtract",
        _ => "wordwise_bits",
    }
}

fn locked(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::AtomicLoad => "locked_load",
        Builtin::AtomicCompareExchangeWeak => "locked_compare_exchange",
        _ => "locked_change",
    }
}

/// The operation that makes the new value.
fn combination(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::AtomicAdd => "add",
        Builtin::AtomicSub => "subtract",
        Builtin::AtomicAnd => "and",
        Builtin::AtomicOr => "or",
        Builtin::AtomicXor => "xor",
        Builtin::AtomicMin => "min",
        Builtin::AtomicMax => "max",
        _ => "second_operand",
    }
}
