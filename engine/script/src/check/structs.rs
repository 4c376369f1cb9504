//! The fields of structs and objects, and the limits on their size.

use std::collections::BTreeSet;

use warpscope_base::finding::{Finding, Kind};

use super::Checker;
use super::classes::{ClassId, Owned};
use super::report::Descent;
use crate::ir::{self, Expr, StructId, Type};
use crate::syntax::ast::{Member, MemberKind, TypeRef};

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
        if !self.filled_structs.insert(id) || self.class(class).is_script {
            return;
        }

        self.inherit_fields(id, class);
        let first_own = self.program[id].fields.len();
        let mut fields = self.own_fields(class);
        let is_object = self.program[id].kind.is_object();
        fields.retain(|owned| !is_object || owned.member.attribute("GroupShared").is_none());
        for Owned { member, .. } in &fields {
            let MemberKind::Field(ty, _) = &member.kind else { continue };
            let ty = self.in_class(class, |checker| checker.field_type(ty));
            let field = ir::Field {
                public: member.modifiers.public,
                ..ir::Field::new(member.name.text, ty, member.name.span)
            };
            self.program[id].fields.push(field);
            self.note_if_copied(member);
        }

        self.program.give_filler(id);
        // The attributes of such a class are about its instances.
        if self.class(class).prefers_instances {
            return;
        }
        // An attribute's arguments may use the struct, so they wait until all its fields are there.
        for (index, Owned { member, .. }) in (first_own..).zip(fields) {
            let ty = self.program[id].fields[index].ty.clone();
            let attributes = self.deeper(member.span, Descent::Declaration, |checker| {
                checker.in_class(class, |checker| checker.attributes(member, Some(&ty)))
            });
            self.program[id].fields[index].attributes = attributes.unwrap_or_default();
        }
    }

    /// The one field of an `[InlineArray(n)]` struct stands for `n` of its type.
    fn field_type(&mut self, written: &'a TypeRef<'a>) -> Type {
        let ty = self.value_type(written);
        let declaration = self.class(self.body.class).declaration;
        let Some(attribute) = declaration.and_then(|declaration| declaration.attribute("InlineArray")) else {
            return ty;
        };
        let Some([length]) = self.attribute_arguments(attribute, 1..=1) else { return Type::Unknown };
        let length =
            self.whole_constant(&length.value, 1, STRUCT_SIZE_LIMIT as i64, "the length of an inline array");
        if !matches!(
            ty,
            Type::Scalar(_)
                | Type::Vector(..)
                | Type::Matrix(..)
                | Type::Enum(_)
                | Type::Small(_)
                | Type::Unknown
        ) {
            return self
                .error_with(
                    written.span,
                    "an inline array holds numbers, vectors or matrices",
                    "use an array",
                )
                .ty;
        }
        Type::Inline(ty.into(), length.unwrap_or(1) as u32)
    }

    /// The elements of an `[InlineArray]` struct.
    pub(super) fn inline_elements(&mut self, value: &Expr) -> Option<Expr> {
        let (_, ty @ Type::Inline(..)) = self.struct_fields(&value.ty).into_iter().next()? else {
            return None;
        };
        Some(value.clone().field(0, ty))
    }

    /// The name and type of each field. Empty if it is no struct.
    pub(super) fn struct_fields(&mut self, ty: &Type) -> Vec<(String, Type)> {
        let Type::Struct(id) = *ty else { return Vec::new() };
        self.fill_struct(id);
        self.program[id].fields.iter().map(|field| (field.name.clone(), field.ty.clone())).collect()
    }

    /// A field of a struct, a tuple or an object. Of two with one name, it is that of the more derived class.
    pub(super) fn field_of(&mut self, value: Expr, name: &str) -> Option<Expr> {
        let by_name = self.find_field(&value.ty, |field| field.name == name);
        let index = by_name.or_else(|| self.tuple_parts(&value.ty).and(item_position(name)))?;
        self.field_at(value, index)
    }

    /// The field that a member declares.
    pub(super) fn declared_field(&mut self, value: Expr, member: &Member) -> Option<Expr> {
        let index = self.find_field(&value.ty, |field| field.span == member.name.span)?;
        self.field_at(value, index)
    }

    fn find_field(&mut self, ty: &Type, is_wanted: impl Fn(&ir::Field) -> bool) -> Option<usize> {
        let id = if let Type::Struct(id) = ty { *id } else { self.program.class_of(ty)? };
        self.fill_struct(id);
        self.program[id].fields.iter().rposition(is_wanted)
    }

    pub(super) fn field_at(&self, value: Expr, index: usize) -> Option<Expr> {
        let value = if self.is_object(&value.ty) { value.item(0) } else { value };
        let Type::Struct(id) = value.ty else { return None };
        Some(value.field(index, self.program[id].fields.get(index)?.ty.clone()))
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
