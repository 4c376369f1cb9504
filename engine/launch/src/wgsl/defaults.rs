//! Guesses what a launch leaves out, so that a pasted shader runs at once and does some work.

use serde_json::{Value as Json, json};
use warpscope_base::finding::Finding;
use warpscope_base::json;
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::Dimension;
use warpscope_base::words::joined;

use super::dispatches::{Request, Size};
use super::extent::problem_extent;
use super::{Made, Named, Reader, buffers, textures};

/// Elements in a guessed buffer.
const MOST_ELEMENTS: u64 = 1 << 20;

/// Gives each dispatch a size, and makes each resource that the launch does not give.
pub(super) fn complete(
    reader: &mut Reader,
    requests: &mut [Request],
    names: &mut [Named],
) -> Result<(), Finding> {
    let most = reader.limits.max_compute_workgroups_per_dimension.min(u32::MAX.into()) as u32;
    for request in requests {
        let extent = problem_extent(request, names);
        if let Size::Open = request.size {
            let groups @ [x, y, z] = std::array::from_fn(|axis| {
                extent[axis].div_ceil(request.entry.group_size[axis].max(1)).min(most)
            });
            reader
                .assumptions
                .push(format!("`{}` has no size: took {x} × {y} × {z} workgroups.", request.entry.name));
            request.size = Size::Groups(groups);
        }

        let indirect = if let Size::Indirect { name, .. } = &request.size { Some(name) } else { None };
        for name in request.bound.iter().map(|bound| &bound.name).chain(indirect) {
            if let Some(named) = names.iter_mut().find(|named| named.name == *name && named.made.is_none()) {
                named.made = Some(make(reader, named, extent)?);
            }
        }
    }
    Ok(())
}

fn make(reader: &mut Reader, named: &Named, extent: [u32; 3]) -> Result<Made, Finding> {
    let name = &named.name;
    let members = named.given.as_ref().and_then(|entry| entry.get("members"));
    let (Some(members), Some(ty)) = (members, named.ty()) else {
        let Guess { entry, in_words } = guess_resource(named, extent);
        return reader.assume(named, entry, format!("`{name}` is not given: took {in_words}."));
    };

    let mut guessed = guess_value(ty, name, extent);
    let mut words = json::encode(ty, &guessed).map_err(|mismatch| members.mismatch(name, mismatch))?;
    buffers::lay_over(&members, name, &ty.sized(words.len() as u32 * 4), &mut words)?;
    // The sentence names only those that were guessed.
    if let Json::Object(others) = &mut guessed {
        others.retain(|member, _| members.get(member).is_none_or(|given| given.value.is_object()));
    }
    let sentence = format!("`{name}` gives only some members: took {}.", in_words(&guessed));
    reader.assume(named, json!({ "value": json::decode(ty, &words) }), sentence)
}

fn in_words(value: &Json) -> String {
    value.to_string().replace('"', "").replace(',', ", ").replace(':', ": ")
}

/// A launch's entry for a name that has none.
struct Guess {
    entry: Json,
    in_words: String,
}

fn guess_resource(named: &Named, extent: [u32; 3]) -> Guess {
    let Some(variable) = named.variables.first() else {
        // Only an indirect dispatch reads it.
        return Guess { entry: json!({ "u32": [1, 1, 1] }), in_words: "one workgroup".into() };
    };
    let is_input = !named.is_writable();
    match (&variable.ty, named.kind()) {
        (Some(ty), _) => guess_buffer(ty, &variable.name, is_input, extent),
        (None, SlotKind::Sampler { .. }) => Guess {
            entry: json!({ "sampler": { "filter": "linear", "address": "clamp-to-edge" } }),
            in_words: "a linear sampler that clamps".into(),
        },
        (None, kind) => guess_texture(kind, is_input, extent),
    }
}

fn guess_texture(kind: SlotKind, is_input: bool, [width, height, depth]: [u32; 3]) -> Guess {
    let (dimension, format) = textures::natural(kind);
    let [width, height] = [width, height].map(|side| side.min(2048));
    let size = match dimension {
        Dimension::D1 => vec![width],
        Dimension::D2 => vec![width, height],
        Dimension::D2Array | Dimension::D3 => vec![width.min(256), height.min(256), depth.min(256)],
        Dimension::Cube | Dimension::CubeArray => vec![64, 64, 6],
    };
    let sides = joined(&size, " × ");
    let (fill, filled) = if is_input { ("index", "a ramp") } else { ("zero", "all zero") };
    Guess {
        entry: json!({ "texture": { "size": size, "format": format.name() }, "fill": fill }),
        in_words: format!("{sides} texels of `{}`, {filled}", format.name()),
    }
}

fn guess_buffer(ty: &Type, name: &str, is_input: bool, extent: [u32; 3]) -> Guess {
    let (fill, filled) = if is_input { ("index", "each holding its index") } else { ("zero", "all zero") };
    let filled_array = |count: u64| Guess {
        entry: json!({ "length": count, "fill": fill }),
        in_words: format!("{count} elements, {filled}"),
    };
    let count = element_count(extent);
    match ty.runtime_array() {
        Some((0, element, stride)) => {
            // Counters are indexed by the data, not by the thread.
            let count = if matches!(element, Type::Atomic(_)) { count.max(256) } else { count };
            filled_array(count.min((64 << 20) / u64::from(stride)).max(1))
        }
        Some(_) if is_input && u64::from(ty.size()) * count <= 1 << 20 => Guess {
            entry: json!({ "value": guess_value(ty, name, extent) }),
            in_words: format!("{count} elements of zero, after a header that counts them"),
        },
        Some(_) => filled_array(count),
        // A small input is most likely the kernel's parameters.
        None if is_input && ty.size() <= 1024 && !matches!(ty, Type::Array { .. }) => {
            let value = guess_value(ty, name, extent);
            Guess { in_words: in_words(&value), entry: json!({ "value": value }) }
        }
        None => Guess { entry: json!({ "fill": fill }), in_words: format!("`{ty}`, {filled}") },
    }
}

fn element_count(extent: [u32; 3]) -> u64 {
    extent.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()).min(MOST_ELEMENTS))
}

/// A parameter's value, from its name: zeros would make most kernels return at their guard.
fn guess_value(ty: &Type, name: &str, extent: [u32; 3]) -> Json {
    match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => guess_number(*scalar, name, None, extent),
        Type::Vector { scalar, size } => {
            (0..*size as usize).map(|axis| guess_number(*scalar, name, Some(axis), extent)).collect()
        }
        Type::Matrix { columns, rows, .. } => {
            let identity_column = |column| (0..*rows).map(|row| u32::from(row == column)).collect::<Json>();
            (0..*columns).map(identity_column).collect()
        }
        Type::Array { element, count: Some(count), .. } => {
            vec![guess_value(element, name, extent); *count as usize].into()
        }
        Type::Array { element, count: None, .. } => {
            let zero = json::decode(element, &[]);
            vec![zero; element_count(extent) as usize].into()
        }
        Type::Struct(structure) => {
            let members = structure.members.iter();
            members
                .map(|member| (member.name.clone(), guess_value(&member.ty, &member.name, extent)))
                .collect()
        }
        Type::Enum(_) => json!(0),
    }
}

/// `axis` is for a component of a vector. The first rule that fits wins.
fn guess_number(scalar: Scalar, name: &str, axis: Option<usize>, extent: [u32; 3]) -> Json {
    let name = name.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is = |names: &[&str]| names.contains(&name.as_str());
    let is_float = matches!(scalar, Scalar::F32 | Scalar::F16);

    let whole = match axis {
        _ if has(&["offset", "start", "first", "seed", "pad", "origin", "flip", "frame"]) => 0,
        Some(axis) if has(&["size", "dim", "res", "grid", "shape", "extent", "viewport"]) => {
            *extent.get(axis).unwrap_or(&1)
        }
        _ if has(&["width", "col"]) && !has(&["color", "colour"]) || is(&["w", "nx"]) => extent[0],
        _ if has(&["height", "row"]) || is(&["h", "ny", "m"]) => extent[1],
        _ if has(&["depth"]) || is(&["nz"]) => extent[2],
        _ if is_float && (has(&["delta"]) || is(&["dt"])) => return json!(0.01),
        _ if is_float => 1,
        _ if has(&["iter", "step", "bounce", "sample", "radius", "filter", "kernel"]) => 4,
        _ if is(&["n", "k", "size"]) || has(&["dim"]) => extent[0],
        _ if has(&["count", "num", "len", "size", "total", "elem", "item"]) => element_count(extent) as u32,
        _ => 1,
    };
    // An f16 holds every whole number only up to 2048.
    json!(if scalar == Scalar::F16 { whole.min(2048) } else { whole })
}
