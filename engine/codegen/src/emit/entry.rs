//! A kernel's entry point: its built-in values, the guard on its size, and its arguments.

use warpscope_script::ir::{Expr, LocalId, Scalar, Type};

use super::Emitter;
use super::body::{Binding, Body, function_text};
use super::place::Place;
use crate::module::{Form, Section};
use crate::text::OWN_NAME;
use crate::uniform::{AgreedConditions, reaches_barrier};
use crate::value::{Value, Volatility};
use crate::{Origin, Source, group_size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builtin {
    ThreadId,
    GroupId,
    LocalId,
    LocalIndex,
    Lane,
    LaneCount,
}

impl Builtin {
    pub fn name(self) -> &'static str {
        match self {
            Self::ThreadId => "thread_id",
            Self::GroupId => "group_id",
            Self::LocalId => "local_id",
            Self::LocalIndex => "local_index",
            Self::Lane => "lane_index",
            Self::LaneCount => "lane_count",
        }
    }

    pub fn ty(self) -> &'static str {
        match self {
            Self::ThreadId | Self::GroupId | Self::LocalId => "vec3u",
            Self::LocalIndex | Self::Lane | Self::LaneCount => "u32",
        }
    }

    fn wgsl_name(self) -> &'static str {
        match self {
            Self::ThreadId => "global_invocation_id",
            Self::GroupId => "workgroup_id",
            Self::LocalId => "local_invocation_id",
            Self::LocalIndex => "local_invocation_index",
            Self::Lane => "subgroup_invocation_id",
            Self::LaneCount => "subgroup_size",
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin) -> Value {
        self.body.summary.builtins.insert(builtin);
        Value::name(self.module.reserve(builtin.name()), Volatility::Stable)
    }

    pub(super) fn group_count(&mut self) -> Value {
        self.parameter(Origin::Groups, Type::UINT3, "groups")
    }

    /// Writes the kernel and all that it reaches, and gives its name.
    pub(super) fn entry(&mut self) -> String {
        let kernel = &self.program[self.kernel];
        self.body = Body::new(self.program, self.kernel);
        let grid_parameters = if self.computes_ids() { self.unfold() } else { Vec::new() };
        let thread = self.builtin(Builtin::ThreadId);
        // A thread that left early would miss a barrier, so a kernel that has one guards itself.
        if !kernel.syncs {
            self.guard_size(&thread);
        } else if !self.is_learning {
            self.agreed =
                AgreedConditions::find(self.program, self.kernel, &|memory| self.is_writable(memory));
        }
        self.kernel_arguments(&thread);

        // All that the kernel reaches up to its last barrier may be reached ahead of one.
        let last_barrier = kernel.body.iter().rposition(|statement| reaches_barrier(self.program, statement));
        let (synced, rest) = kernel.body.split_at(last_barrier.map_or(0, |index| index + 1));
        self.statements(synced);
        if self.is_learning {
            for access in self.usage.memory.values_mut() {
                access.before_barrier = true;
            }
        }
        self.statements(rest);
        self.declare_entry(grid_parameters)
    }

    /// Whether the ids of the thread and the group are worked out, and not WGSL's own.
    fn computes_ids(&self) -> bool {
        self.variant.folded || self.variant.split
    }

    fn has_flat_groups(&self) -> bool {
        matches!(group_size(&self.program[self.kernel]), [_, 1, 1])
    }

    /// A launch is rounded up to whole groups, and the extra threads do nothing.
    fn guard_size(&mut self, thread: &Value) {
        let id = &thread.text;
        let end = self.parameter(Origin::Size, Type::UINT3, "threads").text;
        let is_outside =
            if self.has_flat_groups() { format!("{id}.x >= {end}.x") } else { format!("any({id} >= {end})") };
        self.line(format!("if {is_outside} {{ return; }}"));
    }

    /// Puts a head on the body that has been written, which only now says what built-in values it needs.
    fn declare_entry(&mut self, mut parameters: Vec<String>) -> String {
        let kernel = &self.program[self.kernel];
        let Body { mut lines, summary, .. } = std::mem::take(&mut self.body);
        self.usage.draws = summary.draws;
        for builtin in summary.builtins {
            if self.computes_ids() && matches!(builtin, Builtin::ThreadId | Builtin::GroupId) {
                continue;
            }
            let name = self.module.reserve(builtin.name());
            if builtin == Builtin::Lane && !self.has_flat_groups() {
                // naga gives the built-in to groups of one dimension only.
                lines.insert(0, format!("let {name} = subgroupExclusiveAdd(1u);"));
            } else {
                parameters.push(format!("@builtin({}) {name}: {}", builtin.wgsl_name(), builtin.ty()));
            }
        }

        let sides = match group_size(kernel) {
            [x, 1, 1] => format!("{x}"),
            [x, y, 1] => format!("{x}, {y}"),
            [x, y, z] => format!("{x}, {y}, {z}"),
        };
        let parameters = if parameters.len() > 1 {
            format!("\n    {},\n", parameters.join(",\n    "))
        } else {
            parameters.concat()
        };
        let head = format!("fn {}{OWN_NAME}({parameters})", self.module.show(&kernel.path, None));
        let text =
            format!("@compute @workgroup_size({sides})\n{}", function_text(&head, kernel.span, &lines));
        self.module.declare(Section::Functions, &kernel.path, &text)
    }

    /// The value of a statement's condition, made uniform if it is one that the group agrees on.
    pub(super) fn condition(&mut self, expr: &Expr) -> Value {
        let value = self.value(expr);
        if !self.agreed.contains(expr) {
            return value;
        }
        let shared =
            self.module.declare(Section::Variables, "agreed", &format!("var<workgroup> {OWN_NAME}: u32;"));
        let [bits, index] = ["agreed_bits", Builtin::LocalIndex.name()].map(|name| self.module.reserve(name));
        let function = format!(
            "// Every thread has this value, but WGSL allows a barrier under it only once it has come this way.\n\
             fn {OWN_NAME}({bits}: u32, {index}: u32) -> u32 {{\n\
             if {index} == 0u {{ {shared} = {bits}; }}\nreturn workgroupUniformLoad(&{shared});\n}}"
        );
        let function = self.module.declare(Section::Functions, "as_uniform", &function);
        let call = Value::call(&function, &[Value::call("u32", &[value]), self.builtin(Builtin::LocalIndex)]);
        Value::call(&self.module.type_text(&expr.ty, Form::Plain), &[call])
    }

    /// Finds the group and the thread in the grid that the script asked for, from a grid of any other shape.
    /// Gives the parameters that this takes.
    fn unfold(&mut self) -> Vec<String> {
        let [x, y, z] = group_size(&self.program[self.kernel]);
        let [id, count, index] =
            ["grid_id", "grid_size", "group_index"].map(|name| self.module.reserve(name));
        let groups = self.group_count().text;
        let [thread, group, local] =
            [Builtin::ThreadId, Builtin::GroupId, Builtin::LocalId].map(|builtin| self.builtin(builtin).text);
        self.line(format!("let {index} = {id}.x + {count}.x * ({id}.y + {count}.y * {id}.z);"));
        self.line(format!("if {index} >= {groups}.x * {groups}.y * {groups}.z {{ return; }}"));
        if self.variant.split {
            let skipped = self.parameter(Origin::SkippedGroups, Type::UINT, "skipped_groups").text;
            self.line(format!("if {index} < {skipped} {{ return; }}"));
        }
        self.line(format!(
            "let {group} = vec3u({index} % {groups}.x, {index} / {groups}.x % {groups}.y, {index} / {groups}.x / {groups}.y);"
        ));
        self.line(format!("let {thread} = {group} * vec3u({x}u, {y}u, {z}u) + {local};"));
        vec![
            format!("@builtin(workgroup_id) {id}: vec3u"),
            format!("@builtin(num_workgroups) {count}: vec3u"),
        ]
    }

    fn kernel_arguments(&mut self, thread: &Value) {
        let kernel = &self.program[self.kernel];
        for (index, local) in (0..kernel.parameters.len() as u32).zip(&kernel.locals) {
            let source = Source::Argument(index);
            if local.ty.is_array() {
                self.bind_local(LocalId(index), Binding::Array(self.source(source)));
                continue;
            }
            let value = match local.ty.shape() {
                Some((scalar, size)) if index == 0 => {
                    let id = if size == 3 { thread.clone() } else { thread.dot(&"xy"[..size.into()]) };
                    let ty = self.module.type_text(&local.ty, Form::Plain);
                    if scalar == Scalar::Uint { id } else { Value::call(&ty, &[id]) }
                }
                _ => self.load(&Place::uniform(Origin::Value(source), &local.ty, &local.name), local.span),
            };
            self.declare(LocalId(index), value, false);
        }
    }
}
