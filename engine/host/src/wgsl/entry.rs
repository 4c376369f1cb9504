//! A kernel's entry point: its built-in values, the guard on its size, and its arguments.

use warpscope_script::ir::{Expr, Function, LocalId, Node, Role, Scalar, Type};

use super::call::{Binding, Body, function_text};
use super::module::{Form, Section};
use super::place::{Place, Root};
use super::text::OWN_NAME;
use super::value::{Steadiness, Value};
use super::{Emitter, Memory, Origin, Parameter, Source, uniform};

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
        ["thread_id", "group_id", "local_id", "local_index", "lane_index", "lane_count"][self as usize]
    }

    pub fn ty(self) -> &'static str {
        if self <= Self::LocalId { "vec3u" } else { "u32" }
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

const UINT3: Type = Type::Vector(Scalar::Uint, 3);

pub fn group_size(kernel: &Function) -> [u32; 3] {
    match kernel.role {
        Role::Kernel { group_size, .. } => group_size,
        Role::Draw | Role::Method => [64, 1, 1],
    }
}

impl Emitter<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin) -> Value {
        self.body.summary.builtins.insert(builtin);
        Value::name(self.module.reserve(builtin.name()), Steadiness::Steady)
    }

    pub(super) fn group_count(&mut self) -> Value {
        self.parameter(Origin::Groups, UINT3, "groups")
    }

    /// Writes the kernel and all that it reaches, and gives its name.
    pub(super) fn entry(&mut self) -> String {
        let kernel = &self.program[self.kernel];
        let size = group_size(kernel);
        self.body = Body::new(self.program, self.kernel);
        let (mut parameters, mut computed) = (Vec::new(), Vec::new());
        if self.variant.folded || self.variant.split {
            self.unfold(size, &mut parameters);
            computed.extend([Builtin::ThreadId, Builtin::GroupId]);
        }
        let thread = self.builtin(Builtin::ThreadId);
        let is_flat = size[1..] == [1, 1];
        if !kernel.syncs {
            let (id, end) = (&thread.text, self.parameter(Origin::Size, UINT3, "threads").text);
            let is_outside =
                if is_flat { format!("{id}.x >= {end}.x") } else { format!("any({id} >= {end})") };
            self.line(format!("if {is_outside} {{ return; }}"));
        }
        if kernel.syncs && !self.is_learning {
            self.agreed = uniform::agreed_conditions(self.program, self.kernel, &|it| self.is_writable(it));
        }
        self.kernel_arguments(&thread);
        let synced = kernel
            .body
            .iter()
            .rposition(|it| uniform::reaches_barrier(self.program, Node::Stmt(it)))
            .map_or(0, |at| at + 1);
        self.statements(&kernel.body[..synced]);
        if self.is_learning {
            self.usage.memory.values_mut().for_each(|it| it.before_barrier = true);
        }
        self.statements(&kernel.body[synced..]);

        let Body { mut lines, summary, .. } = std::mem::take(&mut self.body);
        self.usage.draws = summary.draws;
        for builtin in summary.builtins.into_iter().filter(|it| !computed.contains(it)) {
            let name = self.module.reserve(builtin.name());
            if builtin == Builtin::Lane && !is_flat {
                // naga gives the built-in to groups of one dimension only.
                lines.insert(0, format!("let {name} = subgroupExclusiveAdd(1u);"));
            } else {
                parameters.push(format!("@builtin({}) {name}: {}", builtin.wgsl_name(), builtin.ty()));
            }
        }
        let sides = size.iter().rposition(|side| *side > 1).unwrap_or(0) + 1;
        let sides: Vec<String> = size[..sides].iter().map(u32::to_string).collect();
        let parameters = if parameters.len() > 1 {
            format!("\n    {},\n", parameters.join(",\n    "))
        } else {
            parameters.concat()
        };
        let head = format!("fn {}{OWN_NAME}({parameters})", self.module.show(&kernel.path, None));
        let text = format!(
            "@compute @workgroup_size({})\n{}",
            sides.join(", "),
            function_text(&head, kernel.span, &lines)
        );
        self.module.declare(Section::Functions, &kernel.path, &text)
    }

    /// Whether a memory lies in a `read_write` binding.
    fn is_writable(&self, memory: Memory) -> bool {
        match memory {
            Memory::Array(source) => {
                let memory = self.source(source);
                let pack =
                    self.variant.packs.iter().find(|it| it.iter().any(|it| Memory::Array(it.0) == memory));
                self.is_written(memory)
                    || pack.into_iter().flatten().any(|it| self.is_written(Memory::Array(it.0)))
            }
            Memory::Field(id) | Memory::Shared(id) => {
                let fields = self.context.device_fields;
                fields.contains(&id) && fields.iter().any(|it| self.is_written(Memory::Field(*it)))
            }
        }
    }

    /// The value of a statement's condition, made uniform if it is one that the group agrees on.
    pub(super) fn condition(&mut self, expr: &Expr) -> Value {
        let value = self.value(expr);
        if !self.agreed.contains(&std::ptr::from_ref(expr)) {
            return value;
        }
        let shared =
            self.module.declare(Section::Variables, "agreed", &format!("var<workgroup> {OWN_NAME}: u32;"));
        let [bits, index] = ["agreed_bits", Builtin::LocalIndex.name()].map(|it| self.module.reserve(it));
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
    fn unfold(&mut self, [x, y, z]: [u32; 3], parameters: &mut Vec<String>) {
        let [id, count, index] = ["grid_id", "grid_size", "group_index"].map(|it| self.module.reserve(it));
        parameters.push(format!("@builtin(workgroup_id) {id}: vec3u"));
        parameters.push(format!("@builtin(num_workgroups) {count}: vec3u"));
        let groups = self.group_count().text;
        let [thread, group, local] =
            [Builtin::ThreadId, Builtin::GroupId, Builtin::LocalId].map(|it| self.builtin(it).text);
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
    }

    fn kernel_arguments(&mut self, thread: &Value) {
        let kernel = &self.program[self.kernel];
        for (index, local) in (0..kernel.parameters.len() as u32).zip(&kernel.locals) {
            let (id, source) = (LocalId(index), Source::Argument(index));
            if local.ty.is_array() {
                self.body.locals.insert(id, Binding::Array(self.source(source)));
                continue;
            }
            let value = match local.ty.shape() {
                Some((scalar, size)) if index == 0 => {
                    let id = if size == 3 { thread.clone() } else { thread.dot(&"xy"[..size.into()]) };
                    let ty = self.module.type_text(&local.ty, Form::Plain);
                    if scalar == Scalar::Uint { id } else { Value::call(&ty, &[id]) }
                }
                _ => {
                    let (origin, ty, name) = (Origin::Value(source), local.ty.clone(), local.name.clone());
                    self.load(
                        &Place::new(Root::Uniform(Parameter { origin, word: 0, ty, name }), &local.ty),
                        local.span,
                    )
                }
            };
            self.declare(id, value, false);
        }
    }
}
