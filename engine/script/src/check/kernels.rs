//! The attributes that are about the GPU: `[Kernel]`, `[Cpu]`, `[Draw]` and `[GroupShared]`.

use super::Checker;
use super::classes::{Form, Owned};
use crate::ir::{GlobalId, KernelDevice, Role, Scalar, Type};
use crate::syntax::ast::{self, Attribute, Member, MemberKind, Mode, NewArray};

/// Threads in a group, on any device.
const GROUP_LIMIT: i64 = 1024;
const SHARED_LENGTH_LIMIT: i64 = 1 << 20;

/// How the two kinds of method that the GPU starts differ in their rules.
struct EntryRules {
    what: &'static str,
    first_parameter: &'static str,
    most_dimensions: u8,
}

const KERNEL: EntryRules = EntryRules {
    what: "a kernel",
    first_parameter: "the thread's id: `uint`, `uint2` or `uint3`",
    most_dimensions: 3,
};
const DRAW: EntryRules = EntryRules {
    what: "a `[Draw]` method",
    first_parameter: "the item's index, a `uint`",
    most_dimensions: 1,
};

/// Whether it is a kernel or a `[Draw]` method.
pub fn is_gpu_entry(member: &Member) -> bool {
    member.attribute("Kernel").is_some() || member.attribute("Draw").is_some()
}

impl<'a> Checker<'a> {
    pub(super) fn role(&mut self, owned: Owned<'a>) -> Role {
        let member = owned.member;
        if member.method().is_none() {
            Role::Method
        } else if let Some(kernel) = member.attribute("Kernel") {
            let dimensions = self.check_gpu_entry(owned, &KERNEL);
            Role::Kernel { group_size: self.group_size(kernel, dimensions), on: self.kernel_device(member) }
        } else if let Some(draw) = member.attribute("Draw") {
            self.check_gpu_entry(owned, &DRAW);
            self.attribute_arguments(draw, 0..=0);
            Role::Draw
        } else {
            Role::Method
        }
    }

    /// Checks the signature, and gives the dimensions of its id. After an error that is the most, which any group suits.
    fn check_gpu_entry(&mut self, owned: Owned<'a>, rules: &EntryRules) -> usize {
        let EntryRules { what, first_parameter, most_dimensions } = *rules;
        let member = owned.member;
        let name = member.name;
        let signature = self.signature(owned, &vec![Type::Unknown; member.type_parameters().len()]);

        let id = signature.parameters.first();
        let dimensions = match id.and_then(Type::shape) {
            Some((Scalar::Uint | Scalar::Int, size)) if size <= most_dimensions => size,
            _ if id == Some(&Type::Unknown) => most_dimensions,
            _ => {
                let message = format!("the first parameter of {what} is {first_parameter}");
                self.error_with(name.span, message, format!("write `void {}(uint i)`", name.text));
                most_dimensions
            }
        };
        if !matches!(signature.result, Type::Void | Type::Unknown) {
            self.error_with(name.span, format!("{what} returns `void`"), "store its result in an array");
        }
        if let Some(parameter) = member.parameters().iter().find(|parameter| parameter.mode != Mode::Value) {
            let message = format!("{what} takes its arguments by value");
            self.error_with(parameter.name.span, message, "store its result in an array or a field");
        }
        let is_in_struct =
            matches!(self.class(owned.class).form, Form::Struct(_)) && !member.modifiers.is_static;
        if is_in_struct || !member.type_parameters().is_empty() {
            self.error(name.span, format!("{what} is a method of a class, without type parameters"));
        }
        dimensions.into()
    }

    fn group_size(&mut self, kernel: &'a Attribute<'a>, dimensions: usize) -> [u32; 3] {
        let written = self.attribute_arguments(kernel, 0..=3).unwrap_or_default();
        if written.is_empty() {
            return match dimensions {
                1 => [64, 1, 1],
                2 => [8, 8, 1],
                _ => [4, 4, 4],
            };
        }

        let mut group_size = [1; 3];
        for (size, argument) in group_size.iter_mut().zip(written) {
            *size =
                self.whole_constant(&argument.value, 1, GROUP_LIMIT, "a group's size").unwrap_or(1) as u32;
        }
        let threads: u32 = group_size.iter().product();
        if i64::from(threads) > GROUP_LIMIT {
            let message = format!(
                "this group has {threads} threads; no GPU allows more than {GROUP_LIMIT}, and many stop at 256"
            );
            self.error(kernel.span, message);
        } else if group_size[dimensions..].iter().any(|size| *size > 1) {
            let help = "make the first parameter a `uint2` or a `uint3`";
            self.error_with(kernel.span, "this group has more dimensions than the kernel's id", help);
        }
        group_size
    }

    fn kernel_device(&mut self, kernel: &'a Member<'a>) -> KernelDevice {
        let Some(cpu) = kernel.attribute("Cpu") else { return KernelDevice::Default };
        match cpu.arguments.as_slice() {
            [] => KernelDevice::Simulator,
            [groups] if groups.name.is_none_or(|name| name.text.eq_ignore_ascii_case("Groups")) => {
                let count = self.whole_constant(&groups.value, 0, u32::MAX.into(), "`Groups`").unwrap_or(0);
                KernelDevice::FirstGroupsOnSimulator(count as u32)
            }
            _ => {
                // This reports them as wrong.
                self.attribute_arguments(cpu, 0..=0);
                KernelDevice::Default
            }
        }
    }

    /// Gives a field that is group-shared its length: 1 if it is no array.
    pub(super) fn size_group_shared(&mut self, field: &'a Member<'a>, id: GlobalId) {
        let Some(attribute) = field.attribute("GroupShared") else { return };
        let in_value = self.lengths_in_shared_value(field);
        let in_attribute = self.attribute_arguments(attribute, 0..=2).unwrap_or_default();
        let written: Vec<_> = if in_attribute.is_empty() {
            in_value.iter().collect()
        } else {
            in_attribute.iter().map(|length| &length.value).collect()
        };
        let length = |length| {
            self.whole_constant(length, 1, SHARED_LENGTH_LIMIT, "the length of group-shared memory")
                .unwrap_or(1) as u32
        };
        let lengths: Vec<u32> = written.into_iter().map(length).collect();
        let span = attribute.span;
        let (count, row) = match (self.element(&self.program[id].ty), &lengths[..]) {
            (Some((_, 1)), &[length]) => (length, None),
            (Some((_, 2)), &[rows, columns]) if self.program[id].ty != Type::Image => {
                (rows.saturating_mul(columns), Some(columns))
            }
            (Some((_, 1)), _) => {
                self.error_with(span, "a group-shared array needs a length", "write `[GroupShared(256)]`");
                (1, None)
            }
            (Some(_), _) => {
                let message = "a group-shared array has one or two dimensions, and a length for each";
                self.error_with(span, message, "write `[GroupShared(16, 16)] float[,] tile;`");
                (1, None)
            }
            (None, [(2..)] | [_, _]) if self.program[id].ty != Type::Unknown => {
                self.error(span, "a length belongs to an array: add `[]` to the field's type");
                (1, None)
            }
            (None, _) => (1, None),
        };
        self.program[id].group_shared = Some(count);
        self.program[id].shared_row = row;
    }

    /// The `n` of `= new T[n]`, which is the only value that a group-shared field may have.
    fn lengths_in_shared_value(&mut self, field: &'a Member<'a>) -> &'a [ast::Expr<'a>] {
        let MemberKind::Field(_, Some(value)) = &field.kind else { return &[] };
        if let ast::ExprKind::NewArray(NewArray { lengths, items: None, .. }) = &*value.kind {
            return lengths;
        }
        let help = "each group starts with zeros; fill it in the kernel";
        self.error_with(value.span, "group-shared memory has no first value", help);
        &[]
    }
}
