//! What a sweep can vary in a project, and the project with another value of it.

use std::ops::Range;

use serde_json::{Value as Json, json};
use warpscope_base::limits::Target;
use warpscope_base::source::{FileId, Project};
use warpscope_base::words::suggest;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{GROUP_SIZE, Parameters};
use warpscope_script::ir;
use warpscope_wgsl::{TokenKind, tokens};

use crate::launch::Document;
use crate::program::{Code, Program};
use crate::{Answer, Service};

impl Answer for Parameters {
    async fn answer(self, service: &mut Service) -> Result<Vec<String>, Failure> {
        let program = service.program(&self.0, &Target::simulator())?;
        Ok(parameters(&program).into_iter().map(|(name, _)| name).collect())
    }
}

/// Each parameter, with the keys that lead to it in the launch. The group size has none.
fn parameters(program: &Program) -> Vec<(String, Vec<String>)> {
    let keys = |keys: &[&str]| keys.iter().map(|key| (*key).to_owned()).collect::<Vec<_>>();
    let mut all = Vec::new();
    match &program.code {
        Code::Script(launch) => {
            let is_number =
                |it: &&ir::Global| matches!(it.ty, ir::Type::Scalar(scalar) if scalar != ir::Scalar::Bool);
            let fields = launch.compiled.ir().globals.iter().filter(is_number);
            let inputs = fields.filter(|it| it.public && !it.attributes.read_only && !it.attributes.password);
            all.extend(inputs.map(|it| (it.path.clone(), keys(&["set", &it.path]))));
        }
        Code::Wgsl(launch) => {
            all.extend(
                launch
                    .module
                    .reflection
                    .overrides
                    .iter()
                    .map(|it| (it.name.clone(), keys(&["overrides", &it.name]))),
            );
            for (name, buffer) in launch.full["buffers"].as_object().into_iter().flatten() {
                all.extend(
                    buffer["value"].is_number().then(|| (name.clone(), keys(&["buffers", name, "value"]))),
                );
                let members =
                    buffer["value"].as_object().into_iter().flatten().filter(|(_, it)| it.is_number());
                all.extend(members.map(|(member, _)| {
                    (format!("{name}.{member}"), keys(&["buffers", name, "value", member]))
                }));
            }
        }
        Code::Assembly(_) => return vec![("threads".into(), keys(&["threads"]))],
    }
    all.push((GROUP_SIZE.into(), Vec::new()));
    all
}

pub(super) fn vary(
    service: &mut Service,
    project: &Project,
    name: &str,
    value: f64,
) -> Result<Project, Failure> {
    let program = service.program(project, &Target::simulator())?;
    let all = parameters(&program);
    let Some((_, keys)) = all.iter().find(|(it, _)| it.replace(' ', "-") == name.replace(' ', "-")) else {
        let advice = suggest(name, all.iter().map(|(name, _)| name.as_str()));
        return Err(Failure::because(format!("there is no `{name}` to sweep: {advice}")));
    };
    let mut varied = project.clone();
    let mut launch = match &program.code {
        Code::Wgsl(launch) => launch.full.clone(),
        _ => Document::parse(&project.launch.text, FileId::LAUNCH)?.json,
    };
    if !keys.is_empty() {
        *keys.iter().fold(&mut launch, |json, key| &mut json[key]) =
            if value.fract() == 0.0 { json!(value as i64) } else { json!(value) };
    } else if value.fract() != 0.0 || !(1.0..=4096.0).contains(&value) {
        return Err(Failure::because(format!("a group size is a whole number from 1 to 4096, not {value}")));
    } else {
        let size = value as u32;
        for (range, template) in group_sizes(&project.files[0].text).into_iter().rev() {
            varied.files[0].text.replace_range(range, &template.replace('#', &size.to_string()));
        }
        if let Code::Wgsl(wgsl) = &program.code {
            // As many threads as before, in more or fewer groups.
            for (step, dispatch) in
                wgsl.steps.iter().zip(launch["dispatches"].as_array_mut().into_iter().flatten())
            {
                if let Some(groups) = dispatch.pointer_mut("/workgroups/0") {
                    *groups = (groups.as_u64().unwrap_or(1) * u64::from(step.dispatch.group_size[0]))
                        .div_ceil(size.into())
                        .into();
                }
            }
            let named = |it: &str| {
                tokens(&project.files[0].text)
                    .windows(3)
                    .any(|at| at[0].text == "workgroup_size" && at[2].text == it)
            };
            for (_, given) in
                launch["overrides"].as_object_mut().into_iter().flatten().filter(|(key, _)| named(key))
            {
                *given = Json::from(size);
            }
        }
    }
    varied.launch.text = format!("{launch:#}");
    Ok(varied)
}

/// The text to replace to give every kernel another first side, in order, each with `#` for the number. A side
/// that is a constant's name changes the constant, so that arrays of that size follow. C# and WGSL have the same
/// tokens here.
fn group_sizes(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let tokens = tokens(text);
    let mut places = Vec::new();
    for window in tokens
        .windows(4)
        .filter(|it| matches!([it[0].text, it[1].text], ["[" | ",", "Kernel"] | ["@", "workgroup_size"]))
    {
        let side = window[3];
        if window[2].text != "(" {
            places.push((window[1].end()..window[1].end(), "(#)"));
        } else if side.kind == TokenKind::Number {
            places.push((side.range(), "#"));
        } else if let Some(declared) = tokens.windows(2).position(|it| {
            it[1].text == side.text && matches!(it[0].text, "const" | "override" | "uint" | "int")
        }) {
            let declaration =
                tokens[declared..].split(|it| matches!(it.text, ";" | ",")).next().unwrap_or(&[]);
            let value = declaration.iter().skip_while(|it| it.text != "=").skip(1).map(|it| it.range());
            let suffix = if declaration.last().is_some_and(|it| it.text.ends_with('u')) { "#u" } else { "#" };
            places.extend(value.reduce(|first, last| first.start..last.end).map(|range| (range, suffix)));
        }
    }
    places.sort_by_key(|(range, _)| range.start);
    places.dedup();
    places
}
