//! The shader's own text, for an entry point that uses an extension which the typed module cannot hold.

use warpscope_base::shader::Shader;
use warpscope_wgsl_syntax::tokens::{Token, bytes, tokens};
use warpscope_wgsl_typed::ir::VariableId;

use super::needs::{EXTENSIONS, Need};
use super::{DeviceCode, DeviceResource, Platform};
use crate::checked::{Checked, Pipeline};

pub fn code(shader: &Shader, checked: &Checked, pipeline: &Pipeline, platform: Platform) -> DeviceCode {
    let module = &checked.module;
    let tokens = tokens(&shader.text);
    let statements = tokens.split_inclusive(|token| token.text == ";");
    let mut text = shader.text.clone();
    let mut needs = Vec::new();
    for directive in statements.filter(|statement| statement[0].text == "enable") {
        needs.extend(directive.iter().filter_map(|name| need(shader, name)));
        if platform == Platform::Native {
            hide_subgroups(&mut text, directive);
        }
    }

    let mut constants = Vec::new();
    for declared in &module.overrides {
        if let Some(&value) = shader.overrides.get(&declared.name.text) {
            constants.push((declared.id.map_or(declared.name.text.clone(), |id| id.to_string()), value));
        }
    }

    let slots = checked.slots();
    let resource = |id: &VariableId| Some(DeviceResource::new(shader, module.variable(*id), slots[id.0]?));
    let resources = pipeline.reach.variables.iter().filter_map(resource).collect();
    let entry = module.function(pipeline.entry).name.text.clone();
    DeviceCode { text, entry, constants, resources, needs, subgroup_size: None, lines: None }
}

fn need(shader: &Shader, name: &Token) -> Option<Need> {
    let (extension, feature) = EXTENSIONS.iter().find(|(extension, _)| *extension == name.text)?;
    Some(Need { feature, user: format!("enable {extension}"), span: shader.source_span(name.range()) })
}

/// naga has subgroups, and refuses to be told so. Blanks keep every offset as it is.
fn hide_subgroups(text: &mut String, directive: &[Token]) {
    let Some(at) = directive.iter().position(|token| token.text == "subgroups") else { return };
    let is_alone = directive[1..].iter().all(|token| matches!(token.text, "subgroups" | "," | ";"));
    let has_comma = directive.get(at + 1).is_some_and(|next| next.text == ",");
    let hidden =
        bytes(directive, if is_alone { 0..directive.len() } else { at..at + 1 + usize::from(has_comma) });
    text.replace_range(hidden.clone(), &" ".repeat(hidden.len()));
}
