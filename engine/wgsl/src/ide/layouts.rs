//! How structs, their members and the module's variables lie in memory, for hovers.

use warpscope_base::ide::{Layout, Row, Size};
use warpscope_wgsl_typed::ir::{Length, Member, Type};

/// `None` for what has no bytes that a program can see, such as a texture.
pub fn of_type(ty: &Type) -> Option<Layout> {
    let (stride, structure) = match ty {
        Type::Array { element, .. } => (Some(element.stride()), &**element),
        Type::Scalar(_) | Type::Vector { .. } | Type::Matrix { .. } | Type::Atomic(_) | Type::Struct(_) => {
            (None, ty)
        }
        Type::Buffer(_) | Type::Pointer(_) | Type::Reference(_) | Type::Texture(_) | Type::Sampler { .. } => {
            return None;
        }
    };
    let members = match structure {
        Type::Struct(structure) => structure.members.iter().map(row).collect(),
        _ => Vec::new(),
    };
    Some(Layout { offset: None, size: size(ty), align: ty.align(), stride, members })
}

pub fn of_member(member: &Member) -> Option<Layout> {
    Some(Layout { offset: Some(member.offset), align: member.align, ..of_type(&member.ty)? })
}

fn row(member: &Member) -> Row {
    let declaration = format!("{}: {}", member.name.text, member.ty);
    Row { declaration, offset: member.offset, size: size(&member.ty), align: member.align }
}

fn size(ty: &Type) -> Size {
    match ty {
        // A pipeline may give an override any value.
        Type::Array { element, length: Length::Runtime | Length::Overridden { .. } } => {
            Size::Open { head: 0, stride: element.stride() }
        }
        Type::Struct(structure) => match structure.members.last().map(|last| (last.offset, size(&last.ty))) {
            Some((offset, Size::Open { head, stride })) => {
                Size::Open { head: offset.saturating_add(head), stride }
            }
            _ => Size::Fixed(structure.size),
        },
        _ => Size::Fixed(ty.size()),
    }
}
