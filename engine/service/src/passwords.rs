//! Keeps the values of `[Password]` fields out of what is shared.

use warpscope_base::limits::Target;
use warpscope_base::source::{Language, Project};
use warpscope_launch::{Launch, Section};
use warpscope_script::ir;

use crate::{Service, program};

impl Service {
    /// The project without the launch's value for any field that is, or may hold, a password.
    pub fn without_passwords(&mut self, mut project: Project) -> Project {
        let may_have_one = program::language(&project).ok() == Some(Language::Script)
            && project.files.iter().any(|file| file.text.contains("Password"));
        if !may_have_one {
            return project;
        }
        let script = self.compiler.script(&project, &Target::simulator());
        // Where the script or the launch cannot be read, nothing in it is known to be safe.
        let is_safe = |path: &str| {
            script.compiled.as_ref().map(|it| it.ir()).is_some_and(|program| {
                let has_secret_members =
                    program.structs.iter().flat_map(|it| &it.fields).any(|it| it.attributes.password);
                let field = program.globals.iter().find(|it| it.path == path);
                field.is_some_and(|it| {
                    !(it.attributes.password || (has_secret_members && holds_structs(&it.ty)))
                })
            })
        };
        if Launch::edit(&mut project, |launch| launch.retain(Section::Set, is_safe)).is_err() {
            project.launch.text.clear();
        }
        project
    }
}

fn holds_structs(ty: &ir::Type) -> bool {
    match ty {
        ir::Type::Array(element, _) => holds_structs(element),
        _ => matches!(ty, ir::Type::Struct(_)),
    }
}
