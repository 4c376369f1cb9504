//! The attributes that are about the GPU: `[Kernel]`, `[Cpu]`, `[Draw]` and `[GroupShared]`.

use super::Checker;
use super::classes::Owned;
use crate::ir::{KernelDevice, Role, Scalar, Type};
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
        let needs_this = self.type_of_class(owned.class).is_some() && !member.modifiers.is_static;
        if needs_this || !member.type_parameters().is_empty() {
            let message =
                format!("{what} is a method of the script or of a library, without type parameters");
            self.error(name.span, message);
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

    /// The length of a field that is group-shared: 1 if it is no array.
    pub(super) fn group_shared(&mut self, field: &'a Member<'a>, ty: &Type) -> Option<u32> {
        let attribute = field.attribute("GroupShared")?;
        let length_in_value = self.length_in_shared_value(field);
        let written = match self.attribute_arguments(attribute, 0..=1) {
            Some([length]) => Some(&length.value),
            _ => length_in_value,
        };
        let length = written.map(|length| {
            self.whole_constant(length, 1, SHARED_LENGTH_LIMIT, "the length of group-shared memory")
                .unwrap_or(1)
        });

        let span = attribute.span;
        match (ty, length) {
            (Type::Array(_, 1), Some(length)) => return Some(length as u32),
            (Type::Array(_, 1), None) => {
                self.error_with(span, "a group-shared array needs a length", "write `[GroupShared(256)]`");
            }
            (Type::Array(..) | Type::Image, _) => {
                self.error_with(
                    span,
                    "a group-shared array has one dimension",
                    "index it as `tile[y * Width + x]`",
                );
            }
            (_, Some(2..)) if *ty != Type::Unknown => {
                self.error(span, "a length belongs to an array: add `[]` to the field's type");
            }
            _ => {}
        }
        Some(1)
    }

    /// The `n` of `= new T[n]`, which is the only value that a group-shared field may have.
    fn length_in_shared_value(&mut self, field: &'a Member<'a>) -> Option<&'a ast::Expr<'a>> {
        let MemberKind::Field(_, Some(value)) = &field.kind else { return None };
        if let ast::ExprKind::NewArray(NewArray { lengths, items: None, .. }) = &*value.kind
            && let [length] = lengths.as_slice()
        {
            return Some(length);
        }
        let help = "each group starts with zeros; fill it in the kernel";
        self.error_with(value.span, "group-shared memory has no first value", help);
        None
    }
}
