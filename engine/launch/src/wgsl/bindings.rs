//! What a dispatch's variables are bound to, held to WebGPU's rules for parts, levels and aliasing.

use warpscope_base::command::{Binding, Groups, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::{Dimension, TextureInfo, TextureView};
use warpscope_base::words::count;

use super::limits::Limits;
use super::names::{INDIRECT_BYTES, family};
use super::places::Place;
use super::plan::Resources;
use super::steps::{Bound, Request};
use super::{moved_to, rules};

pub(super) fn bind(
    request: &Request,
    resources: &Resources,
    limits: &mut Limits,
) -> Result<Vec<Binding>, Finding> {
    let mut bindings = Vec::new();
    for bound in &request.bound {
        bindings.push(Binding { slot: bound.variable.slot, resource: resource(bound, resources, limits)? });
    }
    bindings.extend(request.immediates.clone());
    if limits.is_capture {
        return Ok(bindings);
    }
    for (index, bound) in request.bound.iter().enumerate() {
        for earlier in request.bound[..index].iter().filter(|earlier| earlier.place.name == bound.place.name)
        {
            check_aliasing(request, earlier, bound)?;
        }
    }
    Ok(bindings)
}

fn resource(bound: &Bound, resources: &Resources, limits: &mut Limits) -> Result<Resource, Finding> {
    let place = &bound.place;
    if place.is_part() && bound.variable.ty.is_none() {
        return Err(place.error(format!("`{}` is no buffer, so it takes no `offset` or `size`", place.name)));
    }
    let variable = bound.variable;
    let misfit = |what: &str| {
        place.error(format!(
            "`{}` is a {what}, and `{}` needs a {}",
            place.name,
            variable.name,
            family(variable)
        ))
    };
    let no_view = |what: &str| {
        place.error(format!("`{}` is a {what}, so it has no levels, layers or views", place.name))
    };
    if let Some(sampler) = resources.samplers.get(place.name.as_str()) {
        return match variable.slot.kind {
            SlotKind::Sampler { .. } if place.is_of_texture() => Err(no_view("sampler")),
            SlotKind::Sampler { .. } => Ok(Resource::Sampler(*sampler)),
            _ => Err(misfit("sampler")),
        };
    }

    let (buffer, info) = resources.buffer(place)?;
    match (info.texture, variable.slot.kind.dimension()) {
        (Some(texture), Some(dimension)) => {
            Ok(Resource::Texture { buffer, view: view(bound, &texture, dimension)? })
        }
        (Some(_), None) => Err(misfit("texture")),
        (None, _) if variable.ty.is_none() => Err(misfit("buffer")),
        (None, _) if place.is_of_texture() => Err(no_view("buffer")),
        // Elsewhere, a whole buffer has been held to each of its variables where it was read.
        (None, _) if place.is_part() || limits.is_capture => part(bound, buffer, info, limits),
        (None, _) => Ok(Resource::Buffer(buffer)),
    }
}

/// `dimension` is the variable's.
fn view(bound: &Bound, texture: &TextureInfo, dimension: Dimension) -> Result<TextureView, Finding> {
    let Bound { variable, place, .. } = bound;
    let Place { name, view, .. } = place;
    let refuse = |message: String| Err(place.error(message));
    rules::texture_fits(name, texture, variable).map_err(|message| place.error(message))?;
    if place.dimension.is_some_and(|given| given != dimension) {
        return refuse(format!("this view of `{name}` does not have the dimension of `{}`", variable.name));
    }
    if let Some(format) = view.format
        && format != texture.format
        && texture.format.srgb_twin() != Some(format)
    {
        return refuse(format!(
            "`{name}` is `{}`, and cannot be viewed as `{}`",
            texture.format.name(),
            format.name()
        ));
    }

    let last_level = u64::from(view.level) + u64::from(view.levels.unwrap_or(1)) - 1;
    if last_level >= texture.levels.into() {
        return refuse(format!("`{name}` has no level {last_level}: it has {}", texture.levels));
    }
    let layers = view.layer_range(texture, dimension).len() as u32;
    let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
    if layers == 0 || view.layers.is_some_and(|given| given != layers) {
        let wanted = count(view.layers.unwrap_or(1).into(), "layer");
        return refuse(format!(
            "`{}` cannot see {wanted} of `{name}` from layer {}",
            variable.name, view.layer
        ));
    }
    if is_cube && (texture.size[0] != texture.size[1] || !layers.is_multiple_of(6)) {
        return refuse(format!("`{}` is a cube, which has six square layers", variable.name));
    }
    Ok(*view)
}

fn part(
    bound: &Bound,
    buffer: BufferId,
    info: &BufferInfo,
    limits: &mut Limits,
) -> Result<Resource, Finding> {
    let Bound { variable, place, .. } = bound;
    let offset = place.offset;
    let alignment = limits.offset_alignment(variable.slot.kind)?;
    if !offset.is_multiple_of(alignment) {
        let message = format!(
            "`{}` is bound at offset {offset}, and WebGPU needs a multiple of {alignment}",
            variable.name
        );
        return Err(place
            .error(message)
            .with_help("pad the parts of the buffer, or `copy` this one into a buffer of its own"));
    }
    place.check_within(info.bytes)?;

    let mut bytes = place.bytes_of(info.bytes);
    // WebGPU takes a uniform of any size.
    if limits.is_capture {
        bytes = bytes.next_multiple_of(4);
    }
    let subject = format!("the part of `{}` that is bound to `{}`", place.name, variable.name);
    rules::binding_size(&subject, variable, bytes.into(), limits)
        .map_err(|finding| moved_to(place.span, finding))?;
    Ok(if bytes == info.bytes { Resource::Buffer(buffer) } else { Resource::Part { buffer, offset, bytes } })
}

/// For two variables that are bound to one name. What is written may be bound again only to be written, in a part
/// that lies apart.
fn check_aliasing(request: &Request, first: &Bound, second: &Bound) -> Result<(), Finding> {
    let writes = [first, second].map(|bound| bound.variable.slot.kind.is_writable());
    let layers_end_before = |one: &Bound, other: &Bound| {
        let view = one.place.view;
        let is_flat = one.variable.slot.kind.dimension() == Some(Dimension::D2);
        let layers = if is_flat { Some(1) } else { view.layers };
        layers.is_some_and(|layers| view.layer.saturating_add(layers) <= other.place.view.layer)
    };
    let are_views_apart = first.place.view.level != second.place.view.level
        || layers_end_before(first, second)
        || layers_end_before(second, first);
    if writes == [false; 2] || are_views_apart {
        return Ok(());
    }
    let ends_before = |one: &Place, other: &Place| {
        one.size.is_some_and(|size| u64::from(one.offset) + u64::from(size) <= other.offset.into())
    };
    let are_apart = ends_before(&first.place, &second.place) || ends_before(&second.place, &first.place);
    if are_apart && writes == [true; 2] {
        return Ok(());
    }

    let message = format!(
        "`{}` is bound to both `{}` and `{}`, and WebGPU forbids that for what is written",
        first.place.name, first.variable.name, second.variable.name
    );
    let mut finding = Finding::new(Kind::LaunchError, request.span, message);
    if first.place.is_part() || second.place.is_part() {
        finding.help =
            Some("parts of one buffer must be all read-only, or all `read_write` and apart".into());
    }
    Err(finding)
}

pub(super) fn indirect(request: &Request, place: &Place, resources: &Resources) -> Result<Groups, Finding> {
    let (buffer, info) = resources.buffer(place)?;
    let Place { name, offset, .. } = place;
    let refuse = |message: String| Err(Finding::new(Kind::LaunchError, request.span, message));
    if !offset.is_multiple_of(4)
        || u64::from(*offset) + INDIRECT_BYTES > info.bytes.into()
        || info.texture.is_some()
    {
        let has = format!("`{name}` has {} bytes", info.bytes);
        return refuse(format!(
            "an indirect dispatch reads 12 bytes at offset {offset}, a multiple of 4, and {has}"
        ));
    }
    if request.bound.iter().any(|bound| bound.place.name == *name && bound.variable.slot.kind.is_writable()) {
        return refuse(format!("`{name}` gives the size of a dispatch that can also write it"));
    }
    Ok(Groups::Indirect { buffer, offset: *offset })
}
