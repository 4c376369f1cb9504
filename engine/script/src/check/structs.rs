//! The fields of structs and objects, and the limits on their size.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};

use super::Checker;
use super::classes::{ClassId, Owned};
use super::report::Descent;
use crate::ir::{self, Attributes, Expr, StructId, Type};
use crate::syntax::ast::MemberKind;

/// Structs inside structs.
const STRUCT_DEPTH_LIMIT: u32 = 12;
/// The scalars, vectors and matrices in one struct.
const STRUCT_SIZE_LIMIT: u64 = 4096;

/// The position that `Item1`, `Item2` and so on stand for.
fn item_position(name: &str) -> Option<usize> {
    name.strip_prefix("Item")?.parse::<usize>().ok()?.checked_sub(1)
}

impl<'a> Checker<'a> {
    /// The fields that a class declares for each of its values or instances.
    pub(super) fn own_fields(&self, class: ClassId) -> Vec<Owned<'a>> {
        let mut fields = self.own_members(class);
        fields.retain(|owned| matches!(owned.member.kind, MemberKind::Field(..)) && !self.is_static(*owned));
        fields
    }

    /// Gives a declared struct its fields, unless it has them. A tuple has them from the start.
    pub(super) fn fill_struct(&mut self, id: StructId) {
        let Some(&class) = self.struct_classes.get(&id) else { return };
        if !self.filled_structs.insert(id) {
            return;
        }

        let fields = self.own_fields(class);
        for Owned { member, .. } in &fields {
            let MemberKind::Field(ty, _) = &member.kind else { continue };
            let field = ir::Field {
                name: member.name.text.into(),
                ty: self.in_class(class, |checker| checker.value_type(ty)),
                public: member.modifiers.public,
                attributes: Attributes::default(),
                span: member.name.span,
            };
            self.program[id].fields.push(field);
        }
        // WGSL has no empty structs.
        if fields.is_empty() {
            let filler = ir::Field {
                name: "unused".into(),
                ty: Type::UINT,
                public: false,
                attributes: Attributes { hidden: true, ..Attributes::default() },
                span: self.program[id].span,
            };
            self.program[id].fields.push(filler);
        }

        // An attribute's arguments may use the struct, so they wait until all its fields are there.
        for (index, Owned { member, .. }) in fields.into_iter().enumerate() {
            let ty = self.program[id].fields[index].ty.clone();
            let attributes = self.deeper(member.span, Descent::Declaration, |checker| {
                checker.in_class(class, |checker| checker.attributes(member, Some(&ty)))
            });
            self.program[id].fields[index].attributes = attributes.unwrap_or_default();
        }
    }

    /// The name and type of each field. Empty if it is no struct.
    pub(super) fn struct_fields(&mut self, ty: &Type) -> Vec<(String, Type)> {
        let Type::Struct(id) = *ty else { return Vec::new() };
        self.fill_struct(id);
        self.program[id].fields.iter().map(|field| (field.name.clone(), field.ty.clone())).collect()
    }

    /// A field of a struct, a tuple or an object.
    pub(super) fn field_of(&mut self, value: Expr, name: &str) -> Option<Expr> {
        let value = if self.is_object(&value.ty) { value.item(0) } else { value };
        let Type::Struct(id) = value.ty else { return None };
        self.fill_struct(id);
        let fields = &self.program[id].fields;
        let index = fields.iter().position(|field| field.name == name).or_else(|| item_position(name))?;
        Some(value.field(index, fields.get(index)?.ty.clone()))
    }

    /// Refuses the first struct that holds itself, or is too deep or large. True if there is none.
    pub(super) fn check_struct_sizes(&mut self) -> bool {
        let sizes = struct_sizes(&self.program.structs);
        let Some(index) = sizes.iter().position(|size| size.is_none_or(|size| size > STRUCT_SIZE_LIMIT))
        else {
            return true;
        };
        let ir::Struct { name, span, .. } = &self.program.structs[index];
        let finding = if sizes[index].is_some() {
            let message = format!(
                "the struct `{name}` has more than {STRUCT_SIZE_LIMIT} fields in all, which is the limit"
            );
            Finding::new(Kind::Limit, *span, message)
        } else if leads_to_cycle(&self.program.structs, index) {
            Finding::new(Kind::CompileError, *span, format!("the struct `{name}` holds itself"))
        } else {
            let message = format!("structs are nested more than {STRUCT_DEPTH_LIMIT} deep in `{name}`");
            Finding::new(Kind::Limit, *span, message)
        };
        self.report(finding.with_help("keep the parts in an array, and store their indices"));
        false
    }
}

/// The fields of each struct, counting those of the structs within it. `None` for one that is nested too deeply.
fn struct_sizes(structs: &[ir::Struct]) -> Vec<Option<u64>> {
    let mut sizes = vec![None; structs.len()];
    // Each round finds the sizes of the structs that are one level deeper.
    for _ in 0..STRUCT_DEPTH_LIMIT {
        let size_of = |outer: &ir::Struct| {
            let mut total = 0_u64;
            for field in &outer.fields {
                let size = if let Type::Struct(inner) = field.ty { sizes[inner.0 as usize]? } else { 1 };
                total = total.saturating_add(size);
            }
            Some(total)
        };
        sizes = structs.iter().map(size_of).collect();
    }
    sizes
}

/// Whether a struct holds itself, or holds a struct that does.
fn leads_to_cycle(structs: &[ir::Struct], index: usize) -> bool {
    let mut level = BTreeSet::from([index]);
    // Only a cycle goes on for more levels than there are structs.
    for _ in 0..structs.len() {
        let fields = level.iter().flat_map(|&outer| &structs[outer].fields);
        level = fields
            .filter_map(|field| if let Type::Struct(id) = field.ty { Some(id.0 as usize) } else { None })
            .collect();
    }
    !level.is_empty()
}
