//! Follows an edit of the code with what depends on it: the launch, and the main file's language.

use warpscope_base::language::LanguageId;
use warpscope_base::layout::Type;
use warpscope_base::limits::Target;
use warpscope_base::reflection::Reflection;
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};
use warpscope_launch::refit::{Aside, Name, Role, pairs};
use warpscope_launch::{Document, Launch, capture};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Fit, Refit, Refitted};
use warpscope_script::ir;

use super::editors::editor;
use super::state::compile;
use crate::languages::{Form, front_end};
use crate::launch::reflection;
use crate::program::{Code, language};
use crate::{Answer, Service};

/// Each costs another reading of the launch. One with more mistakes is left as it is.
const MOST_SET_ASIDE: usize = 200;

impl Answer for Refit {
    async fn answer(self, service: &mut Service) -> Result<Refitted, Failure> {
        let Self { mut project, fit, is_code_edited } = self;
        // Its launch is a record, which binds by numbers and not by names.
        if capture::is_capture(&project) {
            return Ok(Refitted { fit, ..Refitted::default() });
        }
        let pasted = if is_code_edited { pasted_language(&project)? } else { None };
        if let Some(language) = pasted {
            project.files[0].set_language(language);
        }
        let unchanged = |fit| Refitted { fit, language: pasted, ..Refitted::default() };
        let Some(names) = names(service, &project) else { return Ok(unchanged(fit)) };
        let (before, given) = match (&fit.names, Launch::of(&project)) {
            (Some(before), Ok(given)) if is_code_edited => (before, given),
            // There is no edit to follow. The names are noted for the next one, if the launch fits them.
            _ => {
                let is_sound = service.compiler.program(&project, &Target::simulator()).is_ok();
                return Ok(unchanged(Fit { names: if is_sound { Some(names) } else { None }, ..fit }));
            }
        };
        // With the same names, a mistake in the launch is not this edit's doing.
        if *before == names {
            return Ok(unchanged(fit));
        }

        let pairs = pairs(before, &names);
        Launch::edit(&mut project, |launch| {
            launch.follow_renames(&pairs);
            for part in fit.aside.iter().rev() {
                part.clone().restore(launch);
            }
        })?;
        let Some(aside) = set_misfits_aside(service, &mut project) else { return Ok(unchanged(fit)) };

        let renamed = pairs
            .iter()
            .filter(|(old, new)| old.role == Role::Field && old.name != new.name)
            .map(|(old, new)| (old.name.clone(), new.name.clone()))
            .collect();
        let launch = if Launch::of(&project)? == given { None } else { Some(project.launch.text) };
        Ok(Refitted { fit: Fit { names: Some(names), aside }, language: pasted, launch, renamed })
    }
}

/// Takes parts out of the launch until the code accepts it. `None` where that does not help.
fn set_misfits_aside(service: &mut Service, project: &mut Project) -> Option<Vec<Aside>> {
    let mut aside = Vec::new();
    while let Some(span) = misfit(service, project) {
        if aside.len() == MOST_SET_ASIDE {
            return None;
        }
        // A mistake in the code, which only a launch brings out, is no reason to give the launch up.
        aside.push(Aside::take(project, span)?);
    }
    Some(aside)
}

/// The language that the main file is plainly in, unless it could be in the one that its ending names.
fn pasted_language(project: &Project) -> Result<Option<LanguageId>, Failure> {
    let named = language(project)?;
    let is_in = |id: LanguageId| front_end(id).language.recognizes(&project.files[0].text);
    if is_in(named) {
        return Ok(None);
    }
    Ok(LanguageId::ALL.iter().copied().find(|&id| is_in(id)))
}

/// What a launch can name. `None` if the code does not compile.
fn names(service: &mut Service, project: &Project) -> Option<Vec<Name>> {
    let mut declarations = Declarations { project, sources: Sources::new(project) };
    match front_end(project.language()?).form {
        Form::TypedTree(_) => Some(declarations.of_script(compile(service, project).ok()?.ir())),
        Form::Shader(_) => {
            let program = service.compiler.program(project, &Target::simulator());
            let reflection = match program.as_ref().map(|program| &program.code) {
                Ok(Code::Wgsl(launch)) => reflection::of_launch(launch),
                _ => reflection::of_project(project)?,
            };
            // With no entry point there is nothing that a launch could fit.
            if reflection.entries.is_empty() { None } else { Some(declarations.of_shader(&reflection)) }
        }
        Form::Assembly(compile) => compile(&mut declarations.sources, &[]).program.map(|_| Vec::new()),
    }
}

struct Declarations<'a> {
    project: &'a Project,
    sources: Sources,
}

impl Declarations<'_> {
    fn name(&self, role: Role, name: &str, span: Span, ty: Option<Type>) -> Name {
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let declaration = match self.project.files.get(usize::from(span.file.0)) {
            Some(file) => line_without(file, &self.sources, span, own_name),
            // It is the standard library's, which nobody edits.
            None => own_name.into(),
        };
        Name { role, name: name.into(), declaration, ty }
    }

    fn of_script(&self, program: &ir::Program) -> Vec<Name> {
        let mut names = Vec::new();
        for field in program.globals.iter().filter(|field| !field.generated) {
            names.push(self.name(Role::Field, &field.path, field.span, layout(program, &field.ty)));
        }
        for method in program.functions.iter().filter(|method| method.callable) {
            names.push(self.name(Role::Method, &method.path, method.span, None));
        }
        names
    }

    fn of_shader(&self, module: &Reflection) -> Vec<Name> {
        let mut names = Vec::new();
        for resource in &module.resources {
            names.push(self.name(Role::Resource, &resource.name, resource.span, resource.ty.clone()));
        }
        for constant in &module.overrides {
            names.push(self.name(Role::Override, &constant.name, constant.span, None));
        }
        for entry in &module.entries {
            names.push(self.name(Role::EntryPoint, &entry.name, entry.span, None));
        }
        names
    }
}

fn layout(program: &ir::Program, ty: &ir::Type) -> Option<Type> {
    let Some((element, rank)) = ty.element() else { return program.layout(ty) };
    Some((0..rank).fold(program.layout(&element)?, |inner, _| Type::array(inner, None)))
}

/// The tokens of a declaration with its name left out, by which it is known again after a rename.
fn line_without(file: &SourceFile, sources: &Sources, span: Span, name: &str) -> String {
    let line = &file.text[sources.line_span(span.file, sources.line(span)).range()];
    // C# and WGSL have the same comments, and the same tokens as far as these go.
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
    let compiled = &program.script()?.compiled;
    let script = compiled.ir();
    let document = Document::parse(&project.launch.text, FileId::LAUNCH).ok()?;
    let settings = document.root().members_of("set").ok()?;
    let is_out_of_range = |setting: &&warpscope_launch::Node| {
        script.global_named(setting.key()).map(|id| &script[id]).is_some_and(|field| {
            !field.ty.is_array()
                && !editor(compiled, &field.ty, &field.attributes).allows(&setting.value.tree())
        })
    };
    settings.iter().find(is_out_of_range).map(|setting| setting.span())
}
