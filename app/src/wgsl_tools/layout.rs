//! Each struct's members, offsets and padding, as a table and byte by byte.

use leptos::prelude::*;
use warpscope_base::layout::Type;
use warpscope_base::reflection::Reflection;
use warpscope_base::words::count;

use crate::state::app;
use crate::widgets::{empty, series_color};

const ROW_BYTES: u32 = 16;
/// Of each type, in the picture. The table lists every member.
const SHOWN_BYTES: u32 = 256;
/// Elements that show a runtime-sized array's stride.
const SHOWN_ELEMENTS: u32 = 2;

/// A member, or the padding between two.
struct Stretch {
    offset: u32,
    size: u32,
    member: Option<(String, Type)>,
}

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
    for ty in module.resources.iter().filter_map(|it| it.ty.as_ref()) {
        let element = if let Type::Array { element, .. } = ty { element } else { ty };
        let is_padded = matches!(element, Type::Vector { size: 3, .. } | Type::Matrix { rows: 3, .. });
        if is_padded && !types.contains(ty) {
            types.push(ty.clone());
        }
    }
    types
}

fn stretches(ty: &Type) -> Vec<Stretch> {
    let shown =
        if let Type::Array { .. } = ty { ty.part_count().min(SHOWN_ELEMENTS) } else { ty.part_count() };
    let (mut all, mut end) = (Vec::new(), 0);
    let padding =
        |offset, until: u32| (until > offset).then(|| Stretch { offset, size: until - offset, member: None });
    for (index, (offset, part)) in (0..shown).zip(ty.parts()) {
        all.extend(padding(end, offset));
        let (name, size) = (ty.part_name(index).trim_start_matches('.').to_owned(), part.size());
        all.push(Stretch { offset, size, member: Some((name, part)) });
        end = offset.saturating_add(size);
    }
    all.extend(padding(end, ty.part(shown).map_or(ty.size(), |(offset, _)| offset)));
    all
}

fn card(declared: &Type) -> AnyView {
    let (ty, summary) = match declared.runtime_array() {
        Some((offset, _, stride)) => {
            let header = if offset > 0 {
                format!("{} and then ", count(offset.into(), "byte"))
            } else {
                String::new()
            };
            (
                declared.sized(offset.saturating_add(stride.saturating_mul(SHOWN_ELEMENTS))),
                format!("{header}{stride} bytes an element"),
            )
        }
        None => (declared.clone(), count(declared.size().into(), "byte")),
    };
    let stretches = stretches(&ty);
    let colors = |index| {
        format!("var({})", series_color(stretches[..index].iter().filter(|it| it.member.is_some()).count()))
    };
    // The size that a runtime-sized array is given here is not part of its type.
    let as_declared = |member: &Type, offset| match (declared, declared.runtime_array(), member) {
        (Type::Struct(_), Some((start, ..)), Type::Array { element, .. }) if start == offset => {
            format!("array<{element}>")
        }
        _ => member.to_string(),
    };
    let row = |(index, it): (usize, &Stretch)| {
        let (name, ty, align) = match &it.member {
            Some((name, ty)) => (name.clone(), as_declared(ty, it.offset), ty.align().to_string()),
            None => ("padding".into(), String::new(), String::new()),
        };
        view! {
            <tr class:padding=it.member.is_none()>
                <th scope="row"><span class="key" style:--member=colors(index)></span>{name}</th>
                <td><code>{ty}</code></td>
                <td class="number">{it.offset}</td>
                <td class="number">{it.size}</td>
                <td class="number">{align}</td>
            </tr>
        }
        .into_any()
    };
    let end = stretches.last().map_or(0, |it| it.offset.saturating_add(it.size));
    let mut cells = Vec::new();
    let mut offset = 0;
    while offset < end.min(SHOWN_BYTES) {
        if offset % ROW_BYTES == 0 {
            cells.push(view! { <span class="offset">{offset}</span> }.into_any());
        }
        let (path, _, leaf) = ty.locate(offset, 1);
        let size = leaf.as_scalar().map_or(1, |scalar| scalar.size());
        let is_padding = leaf.as_scalar().is_none();
        let name = if is_padding { "padding" } else { path.trim_start_matches('.') };
        let tip = if is_padding {
            format!("byte {offset}: padding")
        } else {
            format!("bytes {offset} to {}: {name}, {leaf}", offset + size - 1)
        };
        let color = colors(stretches.iter().rposition(|it| it.offset <= offset).unwrap_or(0));
        let label = (!is_padding).then(|| name.to_owned());
        cells.push(
            view! { <span class="cell" class:padding=is_padding title=tip style:--member=color style:grid-column=format!("span {size}")>{label}</span> }
                .into_any(),
        );
        offset += size;
    }
    let more =
        (end > SHOWN_BYTES).then(|| view! { <p class="dim">{format!("The first {SHOWN_BYTES} bytes.")}</p> });
    view! {
        <section class="layout" aria-label=format!("Layout of {declared}")>
            <h3><code>{declared.to_string()}</code><span class="dim">{format!("{summary}, aligned to {}", ty.align())}</span></h3>
            <table class="data">
                <thead>
                    <tr><th>"Member"</th><th>"Type"</th><th class="number">"Offset"</th><th class="number">"Size"</th><th class="number">"Align"</th></tr>
                </thead>
                <tbody>{stretches.iter().enumerate().map(row).collect_view()}</tbody>
            </table>
            <div><div class="bytes">{cells}</div>{more}</div>
        </section>
    }
    .into_any()
}
