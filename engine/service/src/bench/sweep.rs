//! What a sweep can vary in a project, and the project with another value of it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;
use warpscope_base::command::Groups;
use warpscope_base::limits::Target;
use warpscope_base::source::{Project, SourceFile};
use warpscope_base::words::suggest;
use warpscope_launch::{Launch, Parameter};
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{GROUP_SIZE, Parameters};
use warpscope_script::ir;
use warpscope_wgsl::{Token, TokenKind, tokens};

use crate::launch::{PlannedDispatch, WgslLaunch};
use crate::program::{Code, Executable};
use crate::{Answer, Service};

const LARGEST_GROUP: f64 = 4096.0;

impl Answer for Parameters {
    async fn answer(self, service: &mut Service) -> Result<Vec<String>, Failure> {
        Ok(names(&*service.compiler.program(&self.0, &Target::simulator())?))
    }
}

fn names(program: &Executable) -> Vec<String> {
    let mut names: Vec<String> = parameters(program).iter().map(Parameter::name).collect();
    if program.language().capabilities().has_dispatches {
        names.push(GROUP_SIZE.to_owned());
    }
    names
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
            let declared = launch.modules.iter().flat_map(|module| &module.reflection.overrides);
            let mut seen = BTreeSet::new();
            let overrides = declared.filter(|constant| seen.insert(&constant.name));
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
    } else {
        let size = group_size(value)?;
        let mut kernel_files = 1;
        if let Code::Wgsl(before) = &program.code {
            regroup(&mut launch, before, &project.files, size);
            kernel_files = project.files.len();
        }
        for file in &mut varied.files[..kernel_files] {
            file.text = with_group_size(&file.text, size);
        }
    }
    varied.launch.text = launch.text();
    Ok(varied)
}

fn group_size(value: f64) -> Result<u32, Failure> {
    if value.fract() != 0.0 || !(1.0..=LARGEST_GROUP).contains(&value) {
        let message = format!("a group size is a whole number from 1 to {LARGEST_GROUP}, not {value}");
        return Err(Failure::because(message));
    }
    Ok(value as u32)
}

/// Gives a launch as many threads as before, in groups whose first side is `size`.
fn regroup(launch: &mut Launch, before: &WgslLaunch, files: &[SourceFile], size: u32) {
    let mut entries = launch.dispatches().unwrap_or_default();
    for (entry, step) in entries.iter_mut().zip(&before.steps) {
        if let Some(PlannedDispatch { dispatch, .. }) = step.dispatch()
            && let Groups::Direct([x, y, z]) = dispatch.groups
        {
            let threads = u64::from(x) * u64::from(dispatch.group_size[0]);
            entry.set_workgroups(json!([threads.div_ceil(size.into()), y, z]));
        }
    }
    launch.set_dispatches(entries);
    // Where the size is an override that the launch sets, that value would win over the edited source's.
    let is_set = |name: &str| before.modules.iter().any(|module| module.shader.overrides.contains_key(name));
    for file in files {
        for [attribute, _, side] in tokens(&file.text).array_windows() {
            if attribute.text == "workgroup_size" && is_set(side.text) {
                launch.set_parameter(&Parameter::Override(side.text.into()), size.into());
            }
        }
    }
}

/// Gives every kernel another first side. A side that is a constant's name changes the constant, so that arrays of
/// that size follow. C# and WGSL have the same tokens here.
fn with_group_size(source: &str, size: u32) -> String {
    let tokens = tokens(source);
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for [before, attribute, bracket, side] in tokens.array_windows() {
        if !matches!((before.text, attribute.text), ("[" | ",", "Kernel") | ("@", "workgroup_size")) {
            continue;
        }
        if bracket.text != "(" {
            edits.push((attribute.end()..attribute.end(), format!("({size})")));
        } else if side.kind == TokenKind::Number {
            edits.push((side.range(), size.to_string()));
        } else if let Some((first, last)) = initialiser_of(side.text, &tokens) {
            // In WGSL the suffix may be all that gives the constant its type.
            let suffix = if last.text.ends_with('u') { "u" } else { "" };
            edits.push((first.range().start..last.end(), format!("{size}{suffix}")));
        }
    }
    // Several kernels may name one constant.
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup();

    let mut edited = source.to_owned();
    for (range, text) in edits.into_iter().rev() {
        edited.replace_range(range, &text);
    }
    edited
}

/// The first and the last token after the `=` of a constant's declaration.
fn initialiser_of<'text>(name: &str, tokens: &[Token<'text>]) -> Option<(Token<'text>, Token<'text>)> {
    let declares = |[keyword, declared]: &[Token; 2]| {
        declared.text == name && matches!(keyword.text, "const" | "override" | "uint" | "int")
    };
    let start = tokens.array_windows().position(declares)?;
    let length = tokens[start..].iter().take_while(|token| !matches!(token.text, ";" | ",")).count();
    let declaration = &tokens[start..start + length];
    let equals = declaration.iter().position(|token| token.text == "=")?;
    Some((*declaration.get(equals + 1)?, *declaration.last()?))
}
