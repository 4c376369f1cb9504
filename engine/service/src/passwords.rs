//! Keeps the values of `[Password]` fields out of what is shared.

use warpscope_base::limits::Target;
use warpscope_base::source::Project;
use warpscope_launch::{Launch, Section};
use warpscope_script::ir;

use crate::{Service, program};

impl Service {
    /// The project without the launch's value for any field that is, or may hold, a password.
    pub fn without_passwords(&mut self, mut project: Project) -> Project {
        let may_have_one = program::language(&project)
            .is_ok_and(|language| language.capabilities().has_host_code)
            && project.files.iter().any(|file| file.text.contains("Password"));
        if !may_have_one {
            return project;
        }
        let script = self.compiler.script(&project, &Target::simulator());
        // Where the script or the launch cannot be read, nothing in it is known to be safe.
        let is_safe =
            |path: &str| script.compiled.as_ref().is_some_and(|compiled| is_no_secret(compiled.ir(), path));
        if Launch::edit(&mut project, |launch| launch.retain(Section::Set, is_safe)).is_err() {
            project.launch.text.clear();
        }
        project
    }
}

fn is_no_secret(program: &ir::Program, path: &str) -> bool {
    let Some(field) = program.globals.iter().find(|field| field.path == path) else { return false };
    let mut members = program.structs.iter().flat_map(|structure| &structure.fields);
    let may_hold_one = holds_structs(&field.ty) && members.any(|member| member.attributes.password);
    !field.attributes.password && !may_hold_one
}

fn holds_structs(ty: &ir::Type) -> bool {
    match ty {
        ir::Type::Array(element, _) => holds_structs(element),
        _ => matches!(ty, ir::Type::Struct(_)),
    }
}
