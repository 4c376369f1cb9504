//! Types the built-in functions of memory: atomics, barriers, `arrayLength` and the buffer views.

use std::rc::Rc;

use warpscope_wgsl_syntax::Diagnostic;

use super::calls::{Site, slot_type};
use super::known_arguments::{BrokenRule, known_integer};
use super::signatures::Slot;
use super::{Operations, Result, results};
use crate::ir::{AddressSpace, Builtin, Expression, Family, Length, Phase, Scalar, Type, View};

impl Operations {
    pub(super) fn resolve_memory(&mut self, site: &mut Site) -> Result<Option<Type>> {
        match site.builtin {
            builtin if builtin.family() == Family::Atomic => self.resolve_atomic(site),
            Builtin::ArrayLength => array_length(site).map(Some),
            Builtin::BufferLength => {
                site.expect_count(["pointer"])?;
                viewed_buffer(site).map(|_| Some(Type::U32))
            }
            Builtin::WorkgroupUniformLoad => uniform_load(site).map(Some),

            _ => site.expect_count([]).map(|()| None),
        }
    }

    fn resolve_atomic(&mut self, site: &mut Site) -> Result<Option<Type>> {
        let values: &[&str] = match site.builtin {
            Builtin::AtomicLoad => &[],
            Builtin::AtomicCompareExchangeWeak => &["expected", "value"],
            _ => &["value"],
        };
        site.expect_count(["pointer"].iter().chain(values).copied())?;
        let (view, scalar) = pointee(site, "a pointer to an atomic", |view| match view.ty {
            Type::Atomic(scalar) => Some(scalar),
            _ => None,
        })?;
        let name = site.builtin.name();
        if !view.access.can_write() && site.builtin != Builtin::AtomicLoad {
            return Err(Diagnostic::error(
                site.range,
                format!("`{name}` needs a buffer that can be written"),
            )
            .with_help("declare it `var<storage, read_write>`"));
        }
        if scalar.is_float() && !takes_floats(site.builtin) {
            return Err(Diagnostic::error(
                site.range,
                format!("`{name}` takes an atomic integer, not `{}`", view.ty),
            )
            .with_help("an atomic float can be loaded, stored, exchanged, added to and subtracted from"));
        }
        for (index, parameter) in values.iter().enumerate() {
            self.pass(site, index + 1, parameter, &Type::Scalar(scalar))?;
        }
        Ok(match site.builtin {
            Builtin::AtomicStore => None,
            Builtin::AtomicCompareExchangeWeak => Some(results::of_compare_exchange(scalar)),
            _ => Some(Type::Scalar(scalar)),
        })
    }

    pub(super) fn resolve_view(&mut self, site: &mut Site, ty: Type) -> Result<Type> {
        let has_size = site.builtin == Builtin::BufferArrayView;
        let numbers: &[&str] = if has_size { &["offset", "size"] } else { &["offset"] };
        site.expect_count(["pointer"].iter().chain(numbers).copied())?;
        let (buffer, length) = viewed_buffer(site)?;
        let name = site.builtin.name();
        if ty.holds(&|part| !is_viewable(part)) {
            return Err(Diagnostic::error(site.range, format!("`{name}` cannot see bytes as `{ty}`"))
                .with_help(
                    "a view holds numbers, vectors, matrices, arrays and structs, but no `bool` or atomic",
                ));
        }
        if has_size && runtime_array(&ty).is_none() {
            let message = format!("`{name}` needs a type that ends in a runtime-sized array, not `{ty}`");
            return Err(Diagnostic::error(site.range, message).with_help("use `bufferView`"));
        }
        for (index, parameter) in numbers.iter().enumerate() {
            let wanted = slot_type(Slot::Index(1), &Type::BOOL, &site.arguments[index + 1].ty);
            self.pass(site, index + 1, parameter, &wanted)?;
        }
        if let Some((fault, phase)) = misplaced_view(site, &ty, length) {
            self.report(fault, phase)?;
        }
        Ok(Type::Pointer(Rc::new(View { ty, ..*buffer })))
    }
}

fn takes_floats(builtin: Builtin) -> bool {
    use Builtin::{AtomicAdd, AtomicExchange, AtomicLoad, AtomicStore, AtomicSub};
    matches!(builtin, AtomicLoad | AtomicStore | AtomicExchange | AtomicAdd | AtomicSub)
}

/// What the first argument points to, and what `accept` finds in that. `wanted` describes what it accepts.
fn pointee<T>(site: &Site, wanted: &str, accept: impl Fn(&View) -> Option<T>) -> Result<(Rc<View>, T)> {
    let argument = &site.arguments[0];
    let Type::Pointer(view) = &argument.ty else {
        return Err(site.wrong_argument(argument, wanted).with_help("pass a variable's address: `&x`"));
    };
    match accept(view) {
        Some(found) => Ok((Rc::clone(view), found)),
        None => Err(site.wrong_argument(argument, wanted)),
    }
}

fn array_length(site: &Site) -> Result<Type> {
    site.expect_count(["pointer"])?;
    pointee(site, "a pointer to a runtime-sized array", |view| {
        matches!(view.ty, Type::Array { length: Length::Runtime, .. }).then_some(())
    })?;
    Ok(Type::U32)
}

fn uniform_load(site: &Site) -> Result<Type> {
    site.expect_count(["pointer"])?;
    let (_, loaded) = pointee(site, "a pointer to a value in workgroup memory", |view| match view.ty {
        _ if view.space != AddressSpace::Workgroup => None,
        Type::Atomic(scalar) => Some(Type::Scalar(scalar)),
        _ => view.ty.is_constructible().then(|| view.ty.clone()),
    })?;
    Ok(loaded)
}

fn viewed_buffer(site: &Site) -> Result<(Rc<View>, Length)> {
    pointee(site, "a pointer to a `buffer`", |view| match view.ty {
        Type::Buffer(length) => Some(length),
        _ => None,
    })
}

fn is_viewable(part: &Type) -> bool {
    match part {
        Type::Struct(_) | Type::Array { length: Length::Fixed(_) | Length::Runtime, .. } => true,
        _ => part.scalar().is_some_and(|scalar| scalar != Scalar::Bool),
    }
}

/// The offset and the stride of the runtime-sized array that a type ends in.
fn runtime_array(ty: &Type) -> Option<(i128, i128)> {
    match ty {
        Type::Array { element, length: Length::Runtime } => Some((0, element.stride().into())),
        Type::Struct(structure) => {
            let last = structure.members.last()?;
            runtime_array(&last.ty).map(|(_, stride)| (last.offset.into(), stride))
        }
        _ => None,
    }
}

/// The first rule that a view's known offset and size break, with those that constants break before the others.
fn misplaced_view(site: &Site, ty: &Type, length: Length) -> Option<BrokenRule> {
    [Phase::Const, Phase::Override].into_iter().find_map(|phase| {
        let known = |index| known_argument(&site.arguments, index, phase);
        let bytes = match length {
            Length::Overridden { count, .. } if phase == Phase::Override && count > 0 => Some(count.into()),
            Length::Fixed(count) => Some(count.into()),
            _ => None,
        };
        let message = view_mistake(ty, known(1), known(2), bytes)?;
        Some((Diagnostic::error(site.range, message), phase))
    })
}

/// How many bytes a buffer must have for a view, by its type and its constant arguments.
pub(crate) fn least_end_of_view(ty: &Type, arguments: &[Expression]) -> i128 {
    let known = |index| known_argument(arguments, index, Phase::Const);
    known(1).unwrap_or(0) + known(2).unwrap_or_else(|| least_size(ty))
}

fn known_argument(arguments: &[Expression], index: usize, latest: Phase) -> Option<i128> {
    arguments.get(index).filter(|argument| argument.phase <= latest).and_then(known_integer)
}

fn least_size(ty: &Type) -> i128 {
    runtime_array(ty).map_or(ty.size().into(), |(offset, stride)| offset + stride)
}

fn view_mistake(ty: &Type, offset: Option<i128>, size: Option<i128>, bytes: Option<i128>) -> Option<String> {
    let start = offset.unwrap_or(0);
    let least_size = least_size(ty);
    if start < 0 {
        return Some(format!("a view cannot start at byte {start}"));
    }
    if start % i128::from(ty.align()) != 0 {
        return Some(format!(
            "a view of `{ty}` must start at a multiple of {} bytes, not at {start}",
            ty.align()
        ));
    }
    if let Some((size, (array_offset, stride))) = size.zip(runtime_array(ty)) {
        if size < least_size {
            return Some(format!(
                "a view of `{ty}` needs at least {least_size} bytes, but its `size` is {size}"
            ));
        }
        if (size - array_offset) % stride != 0 {
            return Some(format!(
                "a `size` of {size} bytes ends inside an element, each of which takes {stride}"
            ));
        }
    }
    let end = start + size.unwrap_or(least_size);
    let bytes = bytes.filter(|bytes| end > *bytes)?;
    Some(format!("this view of `{ty}` ends at byte {end}, but the buffer has {bytes}"))
}
