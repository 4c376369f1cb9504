//! Types, and the overrides that their sizes may rest on.

use std::sync::Arc;

use naga::{ArraySize, Expression, Handle, ScalarKind, TypeInner};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{Member, Scalar, StructType, Type};
use warpscope_base::words;
use warpscope_simt::code::op::Reg;

use crate::lower::value::Value;
use crate::lower::{Lowerer, Missing, Result};

/// Of a value, or of a function or private variable. WGSL promises 8 KiB.
const MOST_VALUE_BYTES: u32 = 256 << 10;

pub fn scalar(scalar: naga::Scalar) -> Scalar {
    match scalar.kind {
        ScalarKind::Bool => Scalar::Bool,
        ScalarKind::Sint | ScalarKind::AbstractInt => Scalar::I32,
        ScalarKind::Uint => Scalar::U32,
        ScalarKind::Float if scalar.width == 2 => Scalar::F16,
        ScalarKind::Float | ScalarKind::AbstractFloat => Scalar::F32,
    }
}

/// How many scalars a type holds.
pub fn cells(ty: &Type) -> u32 {
    match ty {
        Type::Vector { size, .. } => *size,
        Type::Matrix { columns, rows, .. } => columns * rows,
        Type::Array { element, count, .. } => cells(element).saturating_mul(count.unwrap_or(0)),
        Type::Struct(structure) => structure.members.iter().map(|member| cells(&member.ty)).sum(),
        Type::Scalar(_) | Type::Atomic(_) | Type::Enum(_) => 1,
    }
}

impl Lowerer<'_> {
    pub fn ty(&mut self, handle: Handle<naga::Type>) -> Result<Type> {
        if let Some(known) = &self.types[handle.index()] {
            return Ok(known.clone());
        }
        let declared = &self.module.types[handle];
        let ty = match declared.inner {
            TypeInner::Scalar(component) => Type::Scalar(scalar(component)),
            TypeInner::Atomic(component) => Type::Atomic(scalar(component)),
            TypeInner::Vector { size, scalar: component } => {
                Type::Vector { scalar: scalar(component), size: size.into() }
            }
            TypeInner::Matrix { columns, rows, scalar: component } => {
                Type::Matrix { scalar: scalar(component), columns: columns.into(), rows: rows.into() }
            }
            TypeInner::Array { base, size, .. } => {
                let count = match size {
                    ArraySize::Constant(count) => Some(count.get()),
                    ArraySize::Pending(handle) => {
                        let name = self.module.overrides[handle].name.as_deref().unwrap_or("");
                        let value = self.override_of(handle)?;
                        Some(self.positive(&value, name, "an array's length")?)
                    }
                    ArraySize::Dynamic => None,
                };
                Type::array(self.ty(base)?, count)
            }
            TypeInner::Struct { ref members, span } => {
                self.structure(declared.name.as_deref(), members, span)?
            }
            _ => return Err(self.unreadable("a value of this type")),
        };
        self.types[handle.index()] = Some(ty.clone());
        Ok(ty)
    }

    fn structure(&mut self, name: Option<&str>, declared: &[naga::StructMember], size: u32) -> Result<Type> {
        let name = name.unwrap_or("struct");
        let mut members = Vec::new();
        for member in declared {
            members.push(Member {
                name: member.name.clone().unwrap_or_default(),
                ty: self.ty(member.ty)?,
                offset: member.offset,
            });
        }

        // naga gives a `bool` one byte, so a struct with one is laid out afresh. No such struct is in a buffer, so
        // its attributes do not matter.
        let ends = members.iter().skip(1).map(|next| next.offset).chain([size]);
        let fits = |(member, end): (&Member, u32)| {
            member.offset.is_multiple_of(member.ty.align())
                && member.offset.saturating_add(member.ty.size()) <= end
        };
        let align = members.iter().map(|member| member.ty.align()).max().unwrap_or(1);
        if !members.iter().zip(ends).all(fits) || !size.is_multiple_of(align) {
            return Ok(Type::structure(name, members.into_iter().map(|member| (member.name, member.ty))));
        }
        Ok(Type::Struct(Arc::new(StructType { name: name.into(), members, size, align })))
    }

    pub(super) fn check_size(&self, ty: &Type) -> Result {
        if ty.size() <= MOST_VALUE_BYTES {
            return Ok(());
        }
        let most = words::bytes(MOST_VALUE_BYTES.into());
        let message =
            format!("a thread's own `{ty}` takes {}; the most is {most}", words::bytes(ty.size().into()));
        Err(Finding::new(Kind::Limit, self.source_statement_span(), message)
            .with_help("keep it in a storage buffer"))
    }

    pub(super) fn zero(&mut self, ty: Handle<naga::Type>) -> Result<Value> {
        let ty = self.ty(ty)?;
        self.check_size(&ty)?;
        Ok(Value { regs: vec![Reg::ZERO; cells(&ty) as usize], ty })
    }

    pub(super) fn override_value(&mut self, declared: &naga::Override, missing: Missing) -> Result<Value> {
        let name = declared.name.as_deref().unwrap_or("");
        let scalar = self.zero(declared.ty)?.scalar();
        let refuse =
            |message| Finding::new(Kind::LaunchError, self.item_span(name), message).with_variable(name);
        match (self.shader.overrides.get(name), declared.init) {
            (Some(&given), _) => {
                let held = scalar.number(scalar.bits(given));
                let is_integer = matches!(scalar, Scalar::I32 | Scalar::U32);
                if !held.is_finite() || (is_integer && held != given.trunc()) {
                    return Err(refuse(format!(
                        "the override `{name}` is `{}`, which cannot hold {given}",
                        scalar.name()
                    )));
                }
                Ok(self.code.literal(scalar, given))
            }
            (None, Some(init)) => self.constant(init),
            (None, None) if missing == Missing::IsOne => Ok(self.code.literal(scalar, 1.0)),
            (None, None) => Err(refuse(format!("the override `{name}` has no value"))
                .with_help("give it a default, or a value under `overrides` in the launch")),
        }
    }

    pub(super) fn override_of(&self, handle: Handle<naga::Override>) -> Result<Value> {
        self.overrides.get(handle.index()).cloned().unwrap_or_else(|| Err(self.unexpected()))
    }

    fn known_number(&self, value: &Value) -> Result<f64> {
        let bits = self.code.known(value.regs[0]).ok_or_else(|| self.unexpected())?;
        let held_as = if value.scalar() == Scalar::F16 { Scalar::F32 } else { value.scalar() };
        Ok(held_as.number(bits.into()))
    }

    /// Of one of the module's constant or override expressions.
    pub fn number(&mut self, expression: Handle<Expression>) -> Result<f64> {
        let value = self.constant(expression)?;
        self.known_number(&value)
    }

    fn positive(&self, value: &Value, item: &str, what: &str) -> Result<u32> {
        let number = self.known_number(value)?;
        if number < 1.0 {
            let message = format!("with these overrides {what} is {number}, and it must be at least 1");
            return Err(Finding::new(Kind::LaunchError, self.item_span(item), message));
        }
        Ok(number as u32)
    }

    pub fn group_size(&mut self, entry: &naga::EntryPoint) -> Result<[u32; 3]> {
        let mut size = entry.workgroup_size;
        for (side, expression) in size.iter_mut().zip(entry.workgroup_size_overrides.unwrap_or_default()) {
            if let Some(expression) = expression {
                let value = self.constant(expression)?;
                *side = self.positive(&value, &entry.name, "the workgroup size")?;
            }
        }
        Ok(size)
    }
}
