//! What a dispatch's variables are bound to, held to WebGPU's rules for parts, levels and aliasing.

use warpscope_base::command::{Binding, Groups, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::texture::TextureView;

use super::limits::Limits;
use super::names::INDIRECT_BYTES;
use super::plan::Resources;
use super::steps::{Bound, Place, Request};
use super::{moved_to, rules};

/// WebGPU's default `minStorageBufferOffsetAlignment` and `minUniformBufferOffsetAlignment`.
const OFFSET_ALIGNMENT: u32 = 256;

pub(super) fn bind(
    request: &Request,
    resources: &Resources,
    limits: &mut Limits,
) -> Result<Vec<Binding>, Finding> {
    let mut bindings = Vec::new();
    for bound in &request.bound {
        bindings.push(Binding { slot: bound.variable.slot, resource: resource(bound, resources, limits)? });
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
    let check_level = |levels: u32| match place.level < levels {
        true => Ok(()),
        false => Err(place.error(format!("`{}` has no level {}: it has {levels}", place.name, place.level))),
    };
    if let Some(sampler) = resources.samplers.get(place.name.as_str()) {
        check_level(1)?;
        return Ok(Resource::Sampler(*sampler));
    }

    let (buffer, info) = resources.buffer(place)?;
    check_level(info.texture.map_or(1, |texture| texture.levels))?;
    match info.texture {
        Some(_) => {
            Ok(Resource::Texture { buffer, view: TextureView { level: place.level, ..Default::default() } })
        }
        None if place.is_part() => part(bound, buffer, info, limits),
        None => Ok(Resource::Buffer(buffer)),
    }
}

fn part(
    bound: &Bound,
    buffer: BufferId,
    info: &BufferInfo,
    limits: &mut Limits,
) -> Result<Resource, Finding> {
    let Bound { variable, place } = bound;
    let offset = place.offset;
    if !offset.is_multiple_of(OFFSET_ALIGNMENT) {
        let message = format!(
            "`{}` is bound at offset {offset}, and WebGPU needs a multiple of {OFFSET_ALIGNMENT}",
            variable.name
        );
        return Err(place
            .error(message)
            .with_help("pad the parts of the buffer, or `copy` this one into a buffer of its own"));
    }
    place.check_within(info.bytes)?;

    let bytes = place.bytes_of(info.bytes);
    let subject = format!("the part of `{}` that is bound to `{}`", place.name, variable.name);
    rules::binding_size(&subject, variable, bytes.into(), limits)
        .map_err(|finding| moved_to(place.span, finding))?;
    Ok(if bytes == info.bytes { Resource::Buffer(buffer) } else { Resource::Part { buffer, offset, bytes } })
}

/// For two variables that are bound to one name. What is written may be bound again only to be written, in a part
/// that lies apart.
fn check_aliasing(request: &Request, first: &Bound, second: &Bound) -> Result<(), Finding> {
    let writes = [first, second].map(|bound| bound.variable.slot.kind.is_writable());
    if writes == [false; 2] || first.place.level != second.place.level {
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
