//! How a struct, its field or an array lies in GPU memory, for the hover on its name.

use warpscope_base::ide::{Layout, Row, Size};
use warpscope_base::layout;
use warpscope_base::source::Span;

use super::Checker;
use crate::ir::{StructId, Type};

impl Checker<'_> {
    /// No struct may hold itself.
    pub(super) fn add_layout_to_hover(&mut self) {
        let Some(hover) = &self.probe.hover else { return };
        let Some(mention) = self.probe.mentions.iter().find(|mention| mention.name == hover.span) else {
            return;
        };
        // A generic struct has a layout for each list of type arguments.
        let layouts = self.layouts_declared_at(mention.declared);
        if layouts.windows(2).all(|pair| pair[0] == pair[1])
            && let Some(hover) = &mut self.probe.hover
        {
            hover.layout = layouts.into_iter().next().flatten();
        }
    }

    fn layouts_declared_at(&self, declared: Span) -> Vec<Option<Layout>> {
        let mut layouts = Vec::new();
        for (id, structure) in (0..).zip(&self.program.structs) {
            let ty = Type::Struct(StructId(id));
            // An object's fields are a struct too, which no kernel gets.
            if self.is_object(&Type::array(ty.clone())) {
                continue;
            }
            if structure.span == declared {
                layouts.push(self.layout_of_value(&ty));
            } else if let Some(index) = structure.fields.iter().position(|field| field.span == declared) {
                let offset = self.layout_of_value(&ty).map(|whole| whole.members[index].offset);
                let field = offset.and_then(|_| self.layout_of_value(&structure.fields[index].ty));
                layouts.push(field.map(|field| Layout { offset, ..field }));
            }
        }
        for global in self.program.globals.iter().filter(|global| global.span == declared) {
            layouts.push(self.layout_of_array(&global.ty, global.group_shared));
        }
        layouts
    }

    fn layout_of_value(&self, ty: &Type) -> Option<Layout> {
        let placed = self.program.layout(ty)?;
        let mut members = Vec::new();
        if let (Type::Struct(id), layout::Type::Struct(structure)) = (ty, &placed) {
            for (field, member) in self.program[*id].fields.iter().zip(&structure.members) {
                members.push(Row {
                    declaration: format!("{} {}", self.type_name(&field.ty), field.name),
                    offset: member.offset,
                    size: Size::Fixed(member.ty.size()),
                    align: member.ty.align(),
                });
            }
        }
        let size = Size::Fixed(placed.size());
        Some(Layout { offset: None, size, align: placed.align(), stride: None, members })
    }

    fn layout_of_array(&self, ty: &Type, length: Option<u32>) -> Option<Layout> {
        if !ty.is_array() {
            return None;
        }
        let (element, _) = self.element(ty)?;
        let stride = self.program.layout(&element)?.stride();
        let size = match length {
            Some(length) => Size::Fixed(stride.saturating_mul(length)),
            None => Size::Open { head: 0, stride },
        };
        Some(Layout { size, stride: Some(stride), ..self.layout_of_value(&element)? })
    }
}
