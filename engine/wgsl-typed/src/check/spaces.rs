//! What each address space, and each array or struct, may hold.

use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::{Checker, Result};
use crate::ir::{Access, AddressSpace, Length, Scalar, Type, View};

/// Chromium refuses a longer array outside storage buffers.
const MOST_ELEMENTS_OUTSIDE_STORAGE: u32 = 65_535;

fn is_runtime_sized(ty: &Type) -> bool {
    matches!(ty, Type::Array { length: Length::Runtime, .. } | Type::Buffer(Length::Runtime))
}

pub fn is_sized_by_override(ty: &Type) -> bool {
    matches!(
        ty,
        Type::Array { length: Length::Overridden { .. }, .. } | Type::Buffer(Length::Overridden { .. })
    )
}

fn is_atomic(ty: &Type) -> bool {
    matches!(ty, Type::Atomic(_))
}

pub fn is_handle(ty: &Type) -> bool {
    matches!(ty, Type::Texture(_) | Type::Sampler { .. })
}

/// Whether it is, or ends in, a runtime-sized array.
pub fn has_no_fixed_size(ty: &Type) -> bool {
    match ty {
        Type::Struct(structure) => structure.members.last().is_some_and(|last| is_runtime_sized(&last.ty)),
        _ => is_runtime_sized(ty),
    }
}

/// For an array's element, or a struct's member other than a runtime-sized last one. `what` says which.
pub fn check_part(ty: &Type, what: &str, range: TextRange) -> Result {
    let reason = match ty {
        Type::Pointer(_) | Type::Texture(_) | Type::Sampler { .. } | Type::Buffer(_) => {
            "it is not plain data"
        }
        _ if has_no_fixed_size(ty) => "its size is not fixed",
        _ if is_sized_by_override(ty) => "an override gives its length",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(range, format!("{what} cannot be `{ty}`: {reason}")))
}

/// For what is made, copied, passed or returned. `what` is such as "a parameter".
pub fn check_constructible(ty: &Type, what: &str, range: TextRange) -> Result {
    if ty.is_constructible() {
        return Ok(());
    }
    let reason = if ty.holds(&is_atomic) {
        "atomics live only in storage buffers and workgroup memory"
    } else if has_no_fixed_size(ty) {
        "only a storage buffer has no fixed size"
    } else if is_sized_by_override(ty) {
        "an override can size only a workgroup variable"
    } else {
        "it is not plain data"
    };
    Err(Diagnostic::error(range, format!("{what} cannot be `{ty}`: {reason}")))
}

impl Checker<'_> {
    /// A pointer's type may see what no variable can: a runtime-sized view of a `buffer`.
    pub(super) fn check_pointee(&mut self, view: &View, range: TextRange) -> Result {
        let can_be_a_view = matches!(view.space, AddressSpace::Uniform | AddressSpace::Workgroup)
            && has_no_fixed_size(&view.ty)
            && !view.ty.holds(&is_atomic);
        if can_be_a_view {
            return check_shareable(view, range);
        }
        self.check_held(view, range)
    }

    /// Whether a variable in this address space can hold this type.
    pub(super) fn check_held(&mut self, view: &View, range: TextRange) -> Result {
        let View { space, ref ty, access } = *view;
        let what = format!("a `{}` variable", space.name());
        match (space, ty) {
            (AddressSpace::Handle, _) => {}
            (_, Type::Texture(_) | Type::Sampler { .. }) => {
                return Err(Diagnostic::error(range, format!("{what} cannot be `{ty}`"))
                    .with_help("declare a texture or a sampler at module scope, with no address space"));
            }
            (_, Type::Pointer(_)) => {
                return Err(Diagnostic::error(range, format!("{what} cannot hold a pointer"))
                    .with_help("name a pointer with `let`"));
            }
            (AddressSpace::Uniform, Type::Buffer(Length::Fixed(_))) => {}
            (AddressSpace::Function | AddressSpace::Private, _) => check_constructible(ty, &what, range)?,
            (AddressSpace::Workgroup, _) if has_no_fixed_size(ty) => check_constructible(ty, &what, range)?,
            (AddressSpace::Workgroup, _) => {}
            (AddressSpace::Storage, _) if is_sized_by_override(ty) => check_constructible(ty, &what, range)?,
            (AddressSpace::Storage, _) => check_shareable(view, range)?,
            (AddressSpace::Uniform | AddressSpace::Immediate, _) => {
                check_constructible(ty, &what, range)?;
                check_shareable(view, range)?;
            }
        }

        if space == AddressSpace::Storage && access == Access::Read && ty.holds(&is_atomic) {
            let mistake = Diagnostic::refused(range, "a read-only buffer cannot hold an atomic");
            self.report(mistake.with_help("write `var<storage, read_write>`, or use the plain integer type"));
        }
        if space == AddressSpace::Immediate && ty.holds(&|part| matches!(part, Type::Array { .. })) {
            self.report(Diagnostic::refused(range, "immediate data cannot hold an array"));
        }
        if space != AddressSpace::Storage {
            self.check_array_lengths(ty, range);
        }
        Ok(())
    }

    /// For what is not in a storage buffer.
    pub(super) fn check_array_lengths(&mut self, ty: &Type, range: TextRange) {
        if ty.longest_array() > MOST_ELEMENTS_OUTSIDE_STORAGE {
            let message = format!(
                "outside a storage buffer an array has at most {MOST_ELEMENTS_OUTSIDE_STORAGE} elements"
            );
            self.report(Diagnostic::refused(range, message));
        }
    }
}

fn check_shareable(view: &View, range: TextRange) -> Result {
    if !view.ty.holds(&|part| part.scalar() == Some(Scalar::Bool)) {
        return Ok(());
    }
    let message = format!("`{}` memory cannot hold a `bool`, which has no layout", view.space.name());
    Err(Diagnostic::error(range, message).with_help("use a `u32`"))
}
