//! A lost upload in words.

use warpscope_base::command::{Binding, Command, Resource};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_webgpu::Step;

use super::history::{Cause, Loss};
use crate::misuse::labelled;
use crate::reported::variable_at;

/// `reader` is the step that was misled.
pub fn describe(loss: &Loss, reader: &Step, buffer: BufferId, info: &BufferInfo) -> Finding {
    let (call, noun) =
        if info.texture.is_some() { ("writeTexture", "texture") } else { ("writeBuffer", "buffer") };
    let command = if reader.call.is_some() { "dispatch" } else { "copy" };
    let variable = variable(loss, reader, buffer);
    let target = match variable {
        Some(variable) => format!("`{variable}`"),
        None => labelled(noun, &info.name),
    };

    let message = match loss.cause {
        Cause::Overwrote => {
            format!(
                "`{call}` overwrites {target} after this {command} was recorded to read it, before their submit"
            )
        }
        Cause::LandedEarly => format!(
            "this {command} does not read what `{call}` put in {target}: a command that was recorded before that \
             upload runs after it, and writes there"
        ),
        Cause::Repeated => format!(
            "`{call}` overwrites an earlier upload to {target} before their submit, so this {command} and a later \
             command both read the last"
        ),
    };
    let mut finding = Finding::new(Kind::LostUpload, loss.span, message).with_help(format!(
        "all of a queue's writes land before the first command of the next submit: submit before you write again, or \
         give each upload its own {noun} or range"
    ));
    finding.variable = variable.map(String::from);
    finding
}

/// The one through which a shader made the read.
fn variable<'a>(loss: &Loss, reader: &'a Step, buffer: BufferId) -> Option<&'a str> {
    let (Command::Dispatch(dispatch), Some(call), Some(_)) = (&reader.command, &reader.call, loss.span)
    else {
        return None;
    };
    let holds_the_byte = |binding: &&Binding| match binding.resource {
        Resource::Part { buffer: bound, offset, bytes } => {
            bound == buffer && loss.byte.wrapping_sub(offset) < bytes
        }
        ref resource => resource.buffer() == Some(buffer),
    };
    variable_at(&call.pipeline, dispatch.bindings.iter().find(holds_the_byte)?)
}
