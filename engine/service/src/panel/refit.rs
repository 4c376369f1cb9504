//! Follows an edit of the code with what depends on it: the launch, and the main file's language.

use warpscope_base::layout::Type;
use warpscope_base::limits::Target;
use warpscope_base::source::{FileId, Language, Project, SourceFile, Sources, Span};
use warpscope_launch::refit::{Aside, Name, Role, pairs};
use warpscope_launch::{Document, Launch};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Fit, Refit, Refitted};
use warpscope_script::ir;

use super::editors::editor;
use super::state::compile;
use crate::program::{Code, language};
use crate::wgsl::Module;
use crate::{Answer, Service};

/// Each costs another reading of the launch. One with more mistakes is left as it is.
const MOST_SET_ASIDE: usize = 200;

impl Answer for Refit {
    async fn answer(self, service: &mut Service) -> Result<Refitted, Failure> {
        let Self { mut project, fit, is_code_edited } = self;
        let pasted = if is_code_edited { pasted_language(&project)? } else { None };
        if let Some(language) = pasted {
            project.files[0].set_language(language);
        }
        let unchanged = |fit| Refitted { fit, language: pasted, ..Refitted::default() };
        let Some(names) = names(service, &project) else { return Ok(unchanged(fit)) };
        let (true, Some(before), Ok(given)) = (is_code_edited, &fit.names, Launch::of(&project)) else {
            let is_sound = service.compiler.program(&project, &Target::simulator()).is_ok();
            return Ok(unchanged(Fit { names: is_sound.then_some(names), ..fit }));
        };
        // With the same names, a mistake in the launch is not this edit's doing.
        if *before == names {
            return Ok(unchanged(fit));
        }
        let pairs = pairs(before, &names);
        Launch::edit(&mut project, |launch| {
            launch.follow_renames(&pairs);
            fit.aside.iter().rev().for_each(|part| part.clone().restore(launch));
        })?;
        let mut aside = Vec::new();
        while let Some(span) = misfit(service, &project) {
            // A mistake in the code, which only a launch brings out, is no reason to give the launch up.
            match Aside::take(&mut project, span) {
                Some(part) if aside.len() < MOST_SET_ASIDE => aside.push(part),
                _ => return Ok(unchanged(fit)),
            }
        }
        let is_renamed_field = |(old, new): &&(&Name, &Name)| old.role == Role::Field && old.name != new.name;
        let renamed =
            pairs.iter().filter(is_renamed_field).map(|(old, new)| (old.name.clone(), new.name.clone()));
        let renamed = renamed.collect();
        let launch = (Launch::of(&project)? != given).then_some(project.launch.text);
        Ok(Refitted { fit: Fit { names: Some(names), aside }, language: pasted, launch, renamed })
    }
}

/// The language that the main file is plainly in, unless it could be in the one that its ending names.
fn pasted_language(project: &Project) -> Result<Option<Language>, Failure> {
    let (named, text) = (language(project)?, &project.files[0].text);
    // C# and WGSL have the same comments, and the same tokens as far as these go.
    let tokens = warpscope_wgsl::tokens(text);
    let has = |first: &str, second: &str| {
        tokens.windows(2).any(|pair| (pair[0].text, pair[1].text) == (first, second))
    };
    let is_in = |language: &Language| match language {
        Language::Script => has(":", "Script") && tokens.iter().any(|token| token.text == "class"),
        Language::Wgsl => has("@", "compute"),
        Language::Tgpu => {
            let assembled = warpscope_tgpu::assemble(&Sources::new(&Project::single("pasted.tgpu", text)));
            assembled.is_ok_and(|program| program.instructions.len() > 1)
        }
    };
    Ok(if is_in(&named) {
        None
    } else {
        [Language::Script, Language::Wgsl, Language::Tgpu].into_iter().find(is_in)
    })
}

/// `None` if the code does not compile.
fn names(service: &mut Service, project: &Project) -> Option<Vec<Name>> {
    let sources = Sources::new(project);
    let name = |role, name: &str, span: Span, ty: Option<Type>| {
        let own_name = name.rsplit('.').next().unwrap_or(name);
        // The standard library's files are not among these, and nobody edits them.
        let file = project.files.get(usize::from(span.file.0));
        let declaration = file.map_or(own_name.into(), |file| line_without(file, &sources, span, own_name));
        Name { role, name: name.into(), declaration, ty }
    };
    match project.language()? {
        Language::Script => {
            let compiled = compile(service, project).ok()?;
            let program = compiled.ir();
            let fields = program.globals.iter().filter(|field| !field.generated);
            let fields =
                fields.map(|field| name(Role::Field, &field.path, field.span, layout(program, &field.ty)));
            let methods = program.functions.iter().filter(|method| method.callable);
            Some(
                fields
                    .chain(methods.map(|method| name(Role::Method, &method.path, method.span, None)))
                    .collect(),
            )
        }
        Language::Wgsl => {
            let module = match service
                .compiler
                .program(project, &Target::simulator())
                .as_ref()
                .map(|program| &program.code)
            {
                Ok(Code::Wgsl(launch)) => launch.module.reflection.clone(),
                _ => Module::new(&project.files[0].text).ok()?.reflection,
            };
            let resources =
                module.resources.iter().map(|own| name(Role::Resource, &own.name, own.span, own.ty.clone()));
            let overrides =
                module.overrides.iter().map(|own| name(Role::Override, &own.name, own.span, None));
            let entries = module.entries.iter().map(|own| name(Role::EntryPoint, &own.name, own.span, None));
            // With no entry point there is nothing that a launch could fit.
            (!module.entries.is_empty()).then(|| resources.chain(overrides).chain(entries).collect())
        }
        Language::Tgpu => warpscope_tgpu::assemble(&sources).ok().map(|_| Vec::new()),
    }
}

fn layout(program: &ir::Program, ty: &ir::Type) -> Option<Type> {
    let Some((element, rank)) = ty.element() else { return program.layout(ty) };
    Some((0..rank).fold(program.layout(&element)?, |inner, _| Type::array(inner, None)))
}

fn line_without(file: &SourceFile, sources: &Sources, span: Span, name: &str) -> String {
    let line = &file.text[sources.line_span(span.file, sources.line(span)).range()];
    let tokens = warpscope_wgsl::tokens(line);
    let at = tokens.iter().position(|token| token.text == name).unwrap_or(0);
    // Other declarations on the line may have been renamed with it.
    let ends = |token: &warpscope_wgsl::Token| [";", "{", "}"].contains(&token.text);
    let start = tokens[..at].iter().rposition(ends).map_or(0, |last| last + 1);
    let own = tokens[start..].iter().take_while(|token| !ends(token));
    own.map(|token| if token.text == name { "" } else { token.text }).collect::<Vec<_>>().join(" ")
}

/// The place of the first thing in the launch that the code refuses, or that lies outside a changed control's range.
fn misfit(service: &mut Service, project: &Project) -> Option<Span> {
    let program = match service.compiler.program(project, &Target::simulator()) {
        Ok(program) => program,
        Err(Failure::Refused(findings)) => return Some(findings.first()?.span.unwrap_or_default()),
        Err(Failure::Cancelled) => return None,
    };
    let script = program.script()?.compiled.ir();
    let document = Document::parse(&project.launch.text, FileId::LAUNCH).ok()?;
    let settings = document.root().members_of("set").ok()?;
    let is_out_of_range = |setting: &&warpscope_launch::Node| {
        script.global_named(setting.key()).map(|id| &script[id]).is_some_and(|field| {
            !field.ty.is_array()
                && !editor(script, &field.ty, &field.attributes).allows(&setting.value.tree())
        })
    };
    settings.iter().find(is_out_of_range).map(|setting| setting.span())
}
