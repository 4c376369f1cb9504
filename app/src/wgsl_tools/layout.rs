//! Each struct's members, offsets and padding, as a table and byte by byte.

use leptos::prelude::*;
use warpscope_base::layout::{Part, Type};
use warpscope_base::reflection::Reflection;
use warpscope_base::words::count;

use crate::state::app;
use crate::widgets::{empty, series_color};

const ROW_BYTES: u32 = 16;
/// Of each type, in the picture. The table lists every member.
const SHOWN_BYTES: u32 = 256;
/// Elements that show a runtime-sized array's stride.
const SHOWN_ELEMENTS: u32 = 2;

pub fn view() -> AnyView {
    // The last shader that compiled stays in view while the user types.
    let types = Memo::new(|last: Option<&Vec<Type>>| {
        app().analysis.read().reflection.as_ref().map(types).or(last.cloned()).unwrap_or_default()
    });
    let cards = move || match types.read().as_slice() {
        [] => empty("The offsets and padding of the shader's structs show here. It has none yet."),
        types => {
            view! { <div class="layouts scroll" tabindex="0">{types.iter().map(card).collect_view()}</div> }
                .into_any()
        }
    };
    cards.into_any()
}

/// The structs, and the buffers that hold padding without being one.
fn types(module: &Reflection) -> Vec<Type> {
    let mut types = module.structs.clone();
    for ty in module.resources.iter().filter_map(|resource| resource.ty.as_ref()) {
        let element = if let Type::Array { element, .. } = ty { element } else { ty };
        let is_padded = matches!(element, Type::Vector { size: 3, .. } | Type::Matrix { rows: 3, .. });
        if is_padded && !types.contains(ty) {
            types.push(ty.clone());
        }
    }
    types
}

/// A member, or the padding between two.
struct ByteRange {
    offset: u32,
    size: u32,
    /// Its name and type. `None` for padding.
    member: Option<(String, Type)>,
    /// A CSS colour. The style sheet gives padding one of its own.
    color: String,
}

impl ByteRange {
    fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }
}

/// In memory order, with no gaps. Of an array, only the first elements.
fn byte_ranges(ty: &Type) -> Vec<ByteRange> {
    let shown =
        if let Type::Array { .. } = ty { ty.part_count().min(SHOWN_ELEMENTS) } else { ty.part_count() };
    let color = |index: u32| format!("var({})", series_color(index as usize));
    let pad = |ranges: &mut Vec<ByteRange>, until: u32, next_index: u32| {
        let offset = ranges.last().map_or(0, ByteRange::end);
        if until > offset {
            ranges.push(ByteRange { offset, size: until - offset, member: None, color: color(next_index) });
        }
    };

    let mut ranges = Vec::new();
    for (index, (offset, part)) in (0..shown).zip(ty.parts()) {
        pad(&mut ranges, offset, index);
        let name = ty.part_name(index).trim_start_matches('.').to_owned();
        ranges.push(ByteRange { offset, size: part.size(), member: Some((name, part)), color: color(index) });
    }
    let end = ty.part(shown).map_or(ty.size(), |(offset, _)| offset);
    pad(&mut ranges, end, shown);
    ranges
}

fn card(declared: &Type) -> AnyView {
    let ty = match declared.runtime_array() {
        Some((offset, _, stride)) => {
            declared.sized(offset.saturating_add(stride.saturating_mul(SHOWN_ELEMENTS)))
        }
        None => declared.clone(),
    };
    let summary = format!("{}, aligned to {}", size_in_words(declared), ty.align());
    let ranges = byte_ranges(&ty);
    view! {
        <section class="layout" aria-label=format!("Layout of {declared}")>
            <h3><code>{declared.to_string()}</code><span class="dim">{summary}</span></h3>
            <table class="data">
                <thead>
                    <tr>
                        <th>"Member"</th>
                        <th>"Type"</th>
                        <th class="number">"Offset"</th>
                        <th class="number">"Size"</th>
                        <th class="number">"Align"</th>
                    </tr>
                </thead>
                <tbody>{ranges.iter().map(|range| row(declared, range)).collect_view()}</tbody>
            </table>
            {picture(&ty, &ranges)}
        </section>
    }
    .into_any()
}

fn size_in_words(ty: &Type) -> String {
    match ty.runtime_array() {
        None => count(ty.size().into(), "byte"),
        Some((0, _, stride)) => format!("{stride} bytes an element"),
        Some((offset, _, stride)) => {
            format!("{} and then {stride} bytes an element", count(offset.into(), "byte"))
        }
    }
}

fn row(declared: &Type, range: &ByteRange) -> AnyView {
    let (name, ty, align) = match &range.member {
        Some((name, ty)) => (name.clone(), member_type(declared, ty, range.offset), ty.align().to_string()),
        None => ("padding".into(), String::new(), String::new()),
    };
    view! {
        <tr class:padding=range.member.is_none()>
            <th scope="row"><span class="key" style:--member=range.color.clone()></span>{name}</th>
            <td><code>{ty}</code></td>
            <td class="number">{range.offset}</td>
            <td class="number">{range.size}</td>
            <td class="number">{align}</td>
        </tr>
    }
    .into_any()
}

/// As it was declared: the size that a runtime-sized array is given here is not part of its type.
fn member_type(declared: &Type, member: &Type, offset: u32) -> String {
    let is_runtime_sized = matches!(declared, Type::Struct(_))
        && declared.runtime_array().is_some_and(|(start, ..)| start == offset);
    match member {
        Type::Array { element, .. } if is_runtime_sized => format!("array<{element}>"),
        _ => member.to_string(),
    }
}

/// A cell for each scalar and each byte of padding, in rows that start with their offset.
fn picture(ty: &Type, ranges: &[ByteRange]) -> AnyView {
    let end = ranges.last().map_or(0, ByteRange::end);
    let mut cells = Vec::new();
    let mut offset = 0;
    for range in ranges {
        while offset < range.end().min(SHOWN_BYTES) {
            if offset % ROW_BYTES == 0 {
                cells.push(view! { <span class="offset">{offset}</span> }.into_any());
            }
            let part = ty.part_at(offset, 1);
            let size = part.ty.as_scalar().map_or(1, |scalar| scalar.size());
            cells.push(cell(&part, offset, size, range.color.clone()));
            offset += size;
        }
    }
    let more =
        (end > SHOWN_BYTES).then(|| view! { <p class="dim">{format!("The first {SHOWN_BYTES} bytes.")}</p> });
    view! { <div><div class="bytes">{cells}</div>{more}</div> }.into_any()
}

/// `part` is the innermost that holds the byte, so where that is no scalar, the byte is padding.
fn cell(part: &Part, offset: u32, size: u32, color: String) -> AnyView {
    let is_padding = part.ty.as_scalar().is_none();
    let name = part.path.trim_start_matches('.');
    let tooltip = if is_padding {
        format!("byte {offset}: padding")
    } else {
        format!("bytes {offset} to {}: {name}, {}", offset + size - 1, part.ty)
    };
    let label = (!is_padding).then(|| name.to_owned());
    view! {
        <span
            class="cell"
            class:padding=is_padding
            title=tooltip
            style:--member=color
            style:grid-column=format!("span {size}")
        >
            {label}
        </span>
    }
    .into_any()
}
