//! What a sweep can vary in a project, and the project with another value of it.

use std::ops::Range;

use serde_json::json;
use warpscope_base::command::Groups;
use warpscope_base::limits::Target;
use warpscope_base::source::{Language, Project};
use warpscope_base::words::suggest;
use warpscope_launch::{Launch, Parameter, Section};
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{GROUP_SIZE, Parameters};
use warpscope_script::ir;
use warpscope_wgsl::{TokenKind, tokens};

use crate::launch::WgslLaunch;
use crate::program::{Code, Executable};
use crate::{Answer, Service};

impl Answer for Parameters {
    async fn answer(self, service: &mut Service) -> Result<Vec<String>, Failure> {
        Ok(names(&*service.compiler.program(&self.0, &Target::simulator())?))
    }
}

fn names(program: &Executable) -> Vec<String> {
    let group_size = (program.language() != Language::Tgpu).then(|| GROUP_SIZE.to_owned());
    parameters(program).iter().map(Parameter::name).chain(group_size).collect()
}

/// Those in the launch. The group size is in the source.
fn parameters(program: &Executable) -> Vec<Parameter> {
    match &program.code {
        Code::Script(launch) => {
            let is_number_to_set = |field: &&ir::Global| {
                let is_number = matches!(field.ty, ir::Type::Scalar(scalar) if scalar != ir::Scalar::Bool);
                is_number && field.public && !field.attributes.read_only && !field.attributes.password
            };
            let fields = launch.compiled.ir().globals.iter().filter(is_number_to_set);
            fields.map(|field| Parameter::Field(field.path.clone())).collect()
        }
        Code::Wgsl(launch) => {
            let overrides = launch.module.reflection.overrides.iter();
            let overrides = overrides.map(|constant| Parameter::Override(constant.name.clone()));
            let full = Launch::of(&program.project).unwrap_or_default().completed_by(&launch.defaults);
            overrides.chain(full.buffer_parameters()).collect()
        }
        Code::Assembly(_) => vec![Parameter::Threads],
    }
}

pub(super) fn vary(
    service: &mut Service,
    project: &Project,
    name: &str,
    value: f64,
) -> Result<Project, Failure> {
    let program = service.compiler.program(project, &Target::simulator())?;
    // The command spells a space as a dash.
    let is_meant = |known: &str| known.replace(' ', "-") == name.replace(' ', "-");
    let names = names(&program);
    if !names.iter().any(|known| is_meant(known)) {
        let advice = suggest(name, names.iter().map(String::as_str));
        return Err(Failure::because(format!("there is no `{name}` to sweep: {advice}")));
    }
    let mut varied = project.clone();
    let mut launch = match &program.code {
        Code::Wgsl(launch) => Launch::of(project)?.completed_by(&launch.defaults),
        _ => Launch::of(project)?,
    };
    if let Some(parameter) = parameters(&program).iter().find(|parameter| is_meant(&parameter.name())) {
        launch.set_parameter(parameter, value);
    } else if value.fract() != 0.0 || !(1.0..=4096.0).contains(&value) {
        return Err(Failure::because(format!("a group size is a whole number from 1 to 4096, not {value}")));
    } else {
        let size = value as u32;
        for (range, template) in group_sizes(&project.files[0].text).into_iter().rev() {
            varied.files[0].text.replace_range(range, &template.replace('#', &size.to_string()));
        }
        if let Code::Wgsl(before) = &program.code {
            regroup(&mut launch, before, &project.files[0].text, size);
        }
    }
    varied.launch.text = launch.text();
    Ok(varied)
}

/// Gives a launch as many threads as before, in groups whose first side is `size`.
fn regroup(launch: &mut Launch, before: &WgslLaunch, source: &str, size: u32) {
    let mut entries = launch.dispatches().unwrap_or_default();
    for (entry, step) in entries.iter_mut().zip(&before.steps) {
        if let Groups::Direct([x, y, z]) = step.dispatch.groups {
            let threads = u64::from(x) * u64::from(step.dispatch.group_size[0]);
            entry.set_workgroups(json!([threads.div_ceil(size.into()), y, z]));
        }
    }
    launch.set_dispatches(entries);
    for window in tokens(source).windows(3).filter(|window| window[0].text == "workgroup_size") {
        if launch.entry(Section::Overrides, window[2].text).is_some() {
            launch.put(Section::Overrides, window[2].text, Some(size.into()));
        }
    }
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
