//! Attributes: what they say of a control, a kernel or group-shared memory.

use warpscope_base::{format, words};

use super::body::Body;
use super::classes::{Form, Owned};
use super::names::Operand;
use super::{Checker, builtins};
use crate::ir::{Attributes, Expr, FunctionId, KernelDevice, Role, Scalar, StmtKind, Type, Value};
use crate::lower::{fold, statement};
use crate::syntax::ast::{self, Attribute, Member, MemberKind, Mode};

/// Threads in a group, on any device.
const GROUP_LIMIT: i64 = 1024;

/// Attributes of .NET and Unity that ask for nothing here.
const IGNORED: [&str; 9] = [
    "Serializable",
    "SerializeField",
    "NonSerialized",
    "Flags",
    "MethodImpl",
    "StructLayout",
    "Obsolete",
    "Pure",
    "Space",
];

impl<'a> Checker<'a> {
    fn takes(
        &mut self,
        attribute: &'a Attribute<'a>,
        least: usize,
        most: usize,
    ) -> Option<Vec<&'a ast::Expr<'a>>> {
        if !(least..=most).contains(&attribute.arguments.len()) {
            let usage = builtins::find("[", attribute.name.text).map_or("", |it| it.signature);
            self.error_with(
                attribute.span,
                format!("`{}` has the wrong arguments", attribute.name.text),
                format!("write `[{usage}]`"),
            );
            return None;
        }
        Some(attribute.arguments.iter().map(|it| &it.value).collect())
    }

    fn text_argument(&mut self, attribute: &'a Attribute<'a>) -> Option<String> {
        let argument = self.takes(attribute, 1, 1)?[0];
        let value = self.expression_as(argument, &Type::String);
        match value.as_literal() {
            Some(Value::String(text)) => return Some(text.to_string()),
            _ if value.is_unknown() => {}
            _ => drop(self.error(value.span, format!("`{}` needs constant text", attribute.name.text))),
        }
        None
    }

    fn number_argument(&mut self, argument: &'a ast::Expr<'a>) -> Option<f64> {
        let value = self.expression(argument, None);
        let number = match value.as_literal() {
            // `0.1f` means 0.1, not the double nearest to that float.
            Some(Value::Float(single)) => single.to_string().parse().ok(),
            other => other.and_then(fold::real),
        };
        if !number.is_some_and(f64::is_finite) && !value.is_unknown() {
            self.error(value.span, "this must be a constant, finite number");
        }
        number.filter(|it| it.is_finite())
    }

    /// A function that gives the value of an attribute's argument.
    fn argument_function(&mut self, argument: &'a ast::Expr<'a>, name: String, ty: Type) -> FunctionId {
        let id = self.add_function(name, argument.span);
        self.define(id, Body::new(self.body.class, self.body.instance), |checker| {
            let value = checker.expression_as(argument, &ty);
            checker.body.function.result = ty;
            vec![statement(StmtKind::Return(Some(value)), argument.span)]
        });
        id
    }

    fn handler(&mut self, argument: &'a ast::Expr<'a>) -> Option<FunctionId> {
        let argument = match &*argument.kind {
            ast::ExprKind::Call(callee, names)
                if callee.name().is_some_and(|it| it.text == "nameof") && names.len() == 1 =>
            {
                &names[0].value
            }
            _ => argument,
        };
        let Operand::Methods(methods) = self.operand(argument) else {
            self.error_with(
                argument.span,
                "`OnChange` needs a method's name, without quotes or brackets",
                "write `[OnChange(Method)]`",
            );
            return None;
        };
        let (id, span) =
            (self.add_function(format!("On{}", methods.name.text), argument.span), argument.span);
        self.define(id, Body::new(self.body.class, self.body.instance), |it| {
            vec![it.call_methods(methods, Vec::new(), span).evaluate()]
        });
        Some(id)
    }

    /// `ty` is a field's type; a method or a library instance has none.
    pub(super) fn attributes(&mut self, member: &'a Member<'a>, ty: Option<&Type>) -> Attributes {
        let mut found = Attributes {
            read_only: member.modifiers.read_only && ty.is_some_and(|it| !it.is_array()),
            ..Attributes::default()
        };
        for attribute in &member.attributes {
            self.offer_attributes(attribute);
            if self.suits(attribute, member, ty) {
                self.attribute(attribute, member, &mut found);
            }
        }
        if let (true, Some((low, _)), Some(attribute)) = (found.log, found.range, member.attribute("Log"))
            && low <= 0.0
        {
            self.error_with(
                attribute.span,
                "a logarithmic slider cannot reach zero",
                "start its `Range` above zero",
            );
        }
        found
    }

    fn suits(&mut self, attribute: &Attribute<'a>, member: &Member, ty: Option<&Type>) -> bool {
        let name = attribute.name.text;
        let inner = ty.map(|ty| ty.element().map_or(ty.clone(), |(element, _)| element));
        let is_number = matches!(&inner, Some(it) if it.shape().is_some_and(|(it, _)| it != Scalar::Bool) || matches!(it, Type::Matrix(..)));
        let (suits, what) = match name {
            "" => return false,
            _ if IGNORED.contains(&name) => return false,
            "Header" | "HideInInspector" => return true,
            _ if builtins::find("[", name).is_none() => {
                let help = match name {
                    "numthreads" => "write `[Kernel(8, 8)]`".into(),
                    _ => words::suggest(name, builtins::of("[").map(|it| it.name)),
                };
                self.error_with(attribute.name.span, format!("there is no attribute `{name}`"), help);
                return false;
            }
            _ if ty == Some(&Type::Unknown) => return true,
            "Kernel" | "Draw" => (member.is_method(ast::MethodKind::Ordinary), "a method"),
            "Cpu" => (member.attribute("Kernel").is_some(), "a kernel"),
            "GroupShared" => (
                ty.is_some()
                    && !matches!(self.class(self.body.class).form, Form::Struct(_) | Form::Object(_)),
                "a field of the script or a library",
            ),
            "OnChange" | "ShowIf"
                if matches!(self.class(self.body.class).form, Form::Struct(_) | Form::Object(_)) =>
            {
                (false, "a member of the script or a library")
            }
            "OnChange" => (ty.is_some(), "a field"),
            "Range" | "Step" | "Pow2" | "Log" => (is_number, "a field that holds numbers"),
            "Password" => (ty == Some(&Type::String), "a `string` field"),
            "Color" => {
                (matches!(inner, Some(Type::Vector(Scalar::Float, 3 | 4))), "a `float3` or `float4` field")
            }
            "Table" | "List" | "Plot" | "Heatmap" | "File" => {
                (ty.and_then(|it| self.element(it)).is_some(), "an array")
            }
            _ => return true,
        };
        if !suits {
            self.error(attribute.name.span, format!("`{name}` belongs on {what}"));
        }
        suits
    }

    fn attribute(
        &mut self,
        attribute: &'a Attribute<'a>,
        member: &Member,
        found: &mut Attributes,
    ) -> Option<()> {
        let flag = match attribute.name.text {
            "Pow2" => &mut found.pow2,
            "Log" => &mut found.log,
            "NoSlider" => &mut found.no_slider,
            "Password" => &mut found.password,
            "ReadOnly" => &mut found.read_only,
            "Hidden" | "HideInInspector" => &mut found.hidden,
            "Color" => &mut found.color,
            "Table" => &mut found.table,
            "List" => &mut found.list,
            "File" => &mut found.file,
            _ => return self.attribute_with_arguments(attribute, member, found),
        };
        *flag = true;
        self.takes(attribute, 0, 0).map(drop)
    }

    fn attribute_with_arguments(
        &mut self,
        attribute: &'a Attribute<'a>,
        member: &Member,
        found: &mut Attributes,
    ) -> Option<()> {
        let function_name = format!("{}{}", attribute.name.text, member.name.text);
        match attribute.name.text {
            "Label" => found.label = self.text_argument(attribute),
            "Tooltip" => found.tooltip = self.text_argument(attribute),
            "Unit" => found.unit = self.text_argument(attribute),
            "Group" | "Header" => found.group = self.text_argument(attribute),
            "Key" => found.key = self.text_argument(attribute),
            "Format" => {
                found.format = self.text_argument(attribute);
                format::check(found.format.as_ref()?)
                    .unwrap_or_else(|why| drop(self.error(attribute.span, why)));
            }
            "Range" => {
                let ends = self.takes(attribute, 2, 2)?;
                let (low, high) = self.number_argument(ends[0]).zip(self.number_argument(ends[1]))?;
                found.range = Some((low, high));
                if low > high {
                    self.error(attribute.span, format!("this range starts at {low}, above its end, {high}"));
                }
            }
            "Step" => {
                let argument = self.takes(attribute, 1, 1)?[0];
                found.step = self.number_argument(argument);
                if found.step? <= 0.0 {
                    self.error(argument.span, "a step must be above zero");
                }
            }
            "ShowIf" => {
                let argument = self.takes(attribute, 1, 1)?[0];
                found.show_if = Some(self.argument_function(argument, function_name, Type::BOOL));
            }
            "OnChange" => found.on_change = self.takes(attribute, 1, 1).and_then(|it| self.handler(it[0])),
            "Plot" => {
                found.plot = true;
                found.plot_axis = attribute.arguments.first().and_then(|_| self.text_argument(attribute));
            }
            "Heatmap" => {
                found.heatmap = true;
                let width = *self.takes(attribute, 0, 1)?.first()?;
                found.heatmap_width = Some(self.argument_function(width, function_name, Type::UINT));
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn group_shared(&mut self, member: &'a Member<'a>, ty: &Type) -> Option<u32> {
        let attribute = member.attribute("GroupShared")?;
        let made = match &member.kind {
            MemberKind::Field(_, Some(value)) => match &*value.kind {
                ast::ExprKind::NewArray { lengths, items: None, .. } if lengths.len() == 1 => lengths.first(),
                _ => {
                    self.error_with(
                        value.span,
                        "group-shared memory has no first value",
                        "each group starts with zeros; fill it in the kernel",
                    );
                    None
                }
            },
            _ => None,
        };
        let length = self.takes(attribute, 0, 1).and_then(|it| it.first().copied()).or(made);
        let length = length
            .map(|it| self.whole_constant(it, 1, 1 << 20, "the length of group-shared memory").unwrap_or(1));
        match (ty, length) {
            (Type::Array(_, 1), Some(length)) => return Some(length as u32),
            (Type::Array(_, 1), None) => self.error_with(
                attribute.span,
                "a group-shared array needs a length",
                "write `[GroupShared(256)]`",
            ),
            (Type::Array(..) | Type::Image, _) => self.error_with(
                attribute.span,
                "a group-shared array has one dimension",
                "index it as `tile[y * Width + x]`",
            ),
            (_, Some(2..)) if *ty != Type::Unknown => {
                self.error(attribute.span, "a length belongs to an array: add `[]` to the field's type")
            }
            _ => Expr::unknown(attribute.span),
        };
        Some(1)
    }

    pub(super) fn role(&mut self, owned: Owned<'a>) -> Role {
        let (member, name) = (owned.member, owned.member.name);
        let (Some(method), Some(attribute)) =
            (member.method(), member.attribute("Kernel").or(member.attribute("Draw")))
        else {
            return Role::Method;
        };
        let is_kernel = attribute.name.text == "Kernel";
        let signature = self.signature(owned, &vec![Type::Unknown; method.type_parameters.len()]);
        let id = signature.parameters.first().and_then(Type::shape);
        let dimensions = id.filter(|(scalar, size)| {
            matches!(scalar, Scalar::Uint | Scalar::Int) && *size <= if is_kernel { 3 } else { 1 }
        });
        let what = if is_kernel { "a kernel" } else { "a `[Draw]` method" };
        if dimensions.is_none() && signature.parameters.first() != Some(&Type::Unknown) {
            let first = if is_kernel {
                "the thread's id: `uint`, `uint2` or `uint3`"
            } else {
                "the item's index, a `uint`"
            };
            self.error_with(
                name.span,
                format!("the first parameter of {what} is {first}"),
                format!("write `void {}(uint i)`", name.text),
            );
        }
        if !matches!(signature.result, Type::Void | Type::Unknown) {
            self.error_with(name.span, format!("{what} returns `void`"), "store its result in an array");
        }
        if let Some(parameter) = method.parameters.iter().find(|it| it.mode != Mode::Value) {
            self.error_with(
                parameter.name.span,
                format!("{what} takes its arguments by value"),
                "store its result in an array or a field",
            );
        }
        if !method.type_parameters.is_empty()
            || (self.type_of_class(owned.class).is_some() && !member.modifiers.is_static)
        {
            self.error(
                name.span,
                format!("{what} is a method of the script or of a library, without type parameters"),
            );
        }
        if !is_kernel {
            self.takes(attribute, 0, 0);
            return Role::Draw;
        }
        let dimensions = dimensions.map_or(3, |(_, size)| size as usize);
        let sizes = self.takes(attribute, 0, 3).unwrap_or_default();
        let mut group_size =
            if sizes.is_empty() { [[64, 1, 1], [8, 8, 1], [4, 4, 4]][dimensions - 1] } else { [1; 3] };
        for (slot, size) in group_size.iter_mut().zip(sizes) {
            *slot = self.whole_constant(size, 1, GROUP_LIMIT, "a group's size").unwrap_or(1) as u32;
        }
        let threads: u32 = group_size.iter().product();
        if i64::from(threads) > GROUP_LIMIT {
            self.error(attribute.span, format!("this group has {threads} threads; no GPU allows more than {GROUP_LIMIT}, and many stop at 256"));
        } else if group_size[dimensions..].iter().any(|it| *it > 1) {
            self.error_with(
                attribute.span,
                "this group has more dimensions than the kernel's id",
                "make the first parameter a `uint2` or a `uint3`",
            );
        }
        let on =
            member.attribute("Cpu").map_or(KernelDevice::Default, |cpu| match cpu.arguments.as_slice() {
                [] => KernelDevice::Simulator,
                [groups] if groups.name.is_none_or(|it| it.text.eq_ignore_ascii_case("Groups")) => {
                    KernelDevice::FirstGroupsOnSimulator(
                        self.whole_constant(&groups.value, 0, u32::MAX.into(), "`Groups`").unwrap_or(0)
                            as u32,
                    )
                }
                _ => {
                    self.takes(cpu, 0, 0);
                    KernelDevice::Default
                }
            });
        Role::Kernel { group_size, on }
    }
}
