//! Struct declarations, and their layout.

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_base::layout::StructPlacer;
use warpscope_wgsl_syntax::ast::{Field, Name};
use warpscope_wgsl_syntax::{Diagnostic, Verdict};

use super::attributes::Given;
use super::interface::{PORT_ATTRIBUTES, Port};
use super::{Checker, Result, names, owned, spaces};
use crate::ir::{Length, Member, Scalar, StructType, Type};
use crate::operations::check_depth;

/// With those of the structs in it; an array counts as one of its elements. A struct that holds two of the one before
/// doubles at each level, and all that walks a type walks the whole of it.
const MOST_MEMBERS: u64 = 1 << 17;

/// Chromium refuses more.
const MOST_OWN_MEMBERS: usize = 16_383;

/// What the checker keeps of a struct that its type does not hold.
pub struct StructFacts {
    /// By member.
    pub ports: Vec<Port>,
    pub indices: HashMap<String, u32>,
    members_at_any_depth: u64,
}

impl<'a> Checker<'a> {
    pub(super) fn structure(&mut self, name: Name<'a>, fields: &[Field<'a>]) -> Result<Type> {
        let allowed = [&["align", "size"][..], &PORT_ATTRIBUTES].concat();
        let mut facts = StructFacts { ports: Vec::new(), indices: HashMap::new(), members_at_any_depth: 0 };
        let mut members: Vec<Member> = Vec::new();
        let mut placer = StructPlacer::default();
        for (index, field) in (0..).zip(fields) {
            if let Some(first) = facts.indices.insert(field.name.text.into(), index) {
                return Err(names::declared_twice(field.name, members[first as usize].name.range));
            }
            self.names.mention(field.name.range, field.name.range);

            let given = self.attributes(&field.attributes, &allowed, "a struct's member")?;
            let ty = self.member_type(field, index as usize + 1 == fields.len())?;
            let size = self.member_size(given, &ty)?;
            let align = self.member_alignment(given, &ty)?;
            let offset = placer.place(size, align);
            let port = self.port(given, &ty, field.name.range)?;

            facts.members_at_any_depth += 1 + self.members_within(&ty);
            members.push(Member { name: owned(field.name), ty, offset, align, input: port.input });
            facts.ports.push(port);
        }

        if facts.members_at_any_depth > MOST_MEMBERS {
            let message = format!(
                "`{}` has more than {MOST_MEMBERS} members, with those of the structs in it",
                name.text
            );
            return Err(
                Diagnostic::new(Verdict::Limit, name.range, message).with_help("keep the parts in an array")
            );
        }
        if placer.size() == u32::MAX {
            return Err(Diagnostic::error(name.range, format!("`{}` takes 4 GiB or more", name.text)));
        }
        if let Some(spare) = fields.get(MOST_OWN_MEMBERS) {
            let message = format!("a struct has at most {MOST_OWN_MEMBERS} members");
            self.report(Diagnostic::refused(spare.name.range, message));
        }
        self.check_blend_sources(&facts.ports, &members);
        self.check_distinct_locations(&facts.ports);

        self.structs.insert(name.text, facts);
        let structure = StructType::new(owned(name), members, placer.size(), placer.align());
        let ty = Type::Struct(Rc::new(structure));
        self.module.structs.push(ty.clone());
        Ok(ty)
    }

    fn member_type(&mut self, field: &Field<'a>, is_last: bool) -> Result<Type> {
        let ty = self.type_named(&field.ty)?;
        check_depth(&ty, field.ty.range)?;
        match ty {
            Type::Array { length: Length::Runtime, .. } if is_last => {}
            Type::Array { length: Length::Runtime, .. } => {
                return Err(Diagnostic::error(
                    field.ty.range,
                    "only the last member can be a runtime-sized array",
                ));
            }
            _ => spaces::check_part(&ty, "a struct's member", field.ty.range)?,
        }
        Ok(ty)
    }

    fn member_size(&mut self, given: Given<'_, 'a>, ty: &Type) -> Result<u32> {
        let (Some(attribute), Some(size)) = (given.get("size"), self.integer_attribute(given, "size")?)
        else {
            return Ok(ty.size());
        };
        if size < ty.size() {
            let message = format!("`{ty}` takes {} bytes, so its `@size` cannot be {size}", ty.size());
            return self.too_tight(ty, Diagnostic::error(attribute.range, message)).map(|()| ty.size());
        }
        if spaces::has_no_fixed_size(ty) {
            self.report(Diagnostic::refused(
                attribute.range,
                "`@size` cannot stand on a runtime-sized array",
            ));
        }
        Ok(size)
    }

    fn member_alignment(&mut self, given: Given<'_, 'a>, ty: &Type) -> Result<u32> {
        let (Some(attribute), Some(align)) = (given.get("align"), self.integer_attribute(given, "align")?)
        else {
            return Ok(ty.align());
        };
        if !align.is_power_of_two() {
            return Err(Diagnostic::error(
                attribute.range,
                format!("`@align` takes a power of two, not {align}"),
            ));
        }
        if align < ty.align() {
            let message =
                format!("`{ty}` is aligned to {} bytes, so its `@align` cannot be {align}", ty.align());
            return self.too_tight(ty, Diagnostic::error(attribute.range, message)).map(|()| ty.align());
        }
        Ok(align)
    }

    /// In native wgpu a `bool` takes one byte, and nothing can see its layout.
    fn too_tight(&mut self, ty: &Type, mistake: Diagnostic) -> Result {
        if !ty.holds(&|part| part.scalar() == Some(Scalar::Bool)) {
            return Err(mistake);
        }
        self.report(mistake.with_verdict(Verdict::Refused));
        Ok(())
    }

    fn members_within(&self, mut ty: &Type) -> u64 {
        while let Type::Array { element, .. } = ty {
            ty = element;
        }
        self.facts_of(ty).map_or(0, |facts| facts.members_at_any_depth)
    }

    /// `None` for what is not one of the user's structs.
    pub(super) fn facts_of(&self, ty: &Type) -> Option<&StructFacts> {
        let Type::Struct(structure) = ty else { return None };
        self.structs.get(structure.name.text.as_str())
    }
}
