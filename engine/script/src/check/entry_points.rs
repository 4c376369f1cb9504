//! Finds the script, and tells of a `Start`, an `Update` or a test that would not run.

use warpscope_base::source::{FileId, Span};

use super::Checker;
use super::classes::ClassId;
use super::kernels::is_gpu_entry;
use crate::syntax::ast::{Member, Method};

const ENTRY_POINTS: [&str; 2] = ["Start", "Update"];

fn can_be_test(member: &Member) -> bool {
    let is_plain = |method: &Method| {
        method.result.as_ref().is_none_or(|result| result.is("void")) && method.type_parameters.is_empty()
    };
    let is_kernel = is_gpu_entry(member);
    member.takes_nothing() && member.method().is_some_and(is_plain) && !is_kernel
}

impl Checker<'_> {
    /// The first class that derives from `Script` and is not itself a base. `declared` starts with the project's root.
    pub(super) fn find_script(&mut self, declared: &[ClassId]) -> Option<ClassId> {
        let is_base = |class: ClassId| declared.iter().any(|other| self.class(*other).base == Some(class));
        let can_run = |class: &ClassId| {
            self.class(*class).is_script && !self.class(*class).is_abstract() && !is_base(*class)
        };
        let scripts: Vec<_> = declared.iter().copied().filter(can_run).collect();
        let Some(&script) = scripts.first() else {
            let span = match declared.get(1) {
                Some(first_type) => self.class(*first_type).name.span,
                None => Span::new(FileId::MAIN, 0..0),
            };
            let help = "write `public class Name : Script { void Start() { } }`";
            self.error_with(span, "no class derives from `Script`", help);
            return None;
        };

        if let Some(&second) = scripts.get(1) {
            self.refuse_second_script(script, second);
        }
        for entry_point in ENTRY_POINTS {
            self.warn_of_parameters(script, entry_point);
        }
        for entry_point in ENTRY_POINTS {
            self.warn_of_misspelling(script, entry_point);
        }
        self.refuse_idle_tests(script, declared);
        Some(script)
    }

    /// A test that never ran would be taken for one that passed.
    fn refuse_idle_tests(&mut self, script: ClassId, declared: &[ClassId]) {
        let of_script: Vec<Span> = self.all_members(script).iter().map(|owned| owned.member.span).collect();
        // Another file's script has its tests when that file is the main one.
        let is_another_script = |class: &ClassId| self.class(*class).is_script && *class != script;
        let classes = declared.iter().filter(|class| !is_another_script(class));
        let members: Vec<&Member> = classes.flat_map(|class| self.class(*class).members.clone()).collect();
        for member in members {
            let Some(test) = member.attribute("Test") else { continue };
            if !of_script.contains(&member.span) {
                let help = "move it to the class that derives from `Script`";
                self.error_with(test.span, "`Test` belongs on a method of the script", help);
            } else if member.method().is_some() && !can_be_test(member) {
                let help = "write `[Test] void Name() { Assert(...); }`";
                self.error_with(
                    test.span,
                    "a test is a CPU method that takes nothing and returns nothing",
                    help,
                );
            }
        }
    }

    /// One in another file is no error: the first file's script is the one that runs.
    fn refuse_second_script(&mut self, first: ClassId, second: ClassId) {
        let first = self.class(first).name;
        let second = self.class(second).name;
        if second.span.file == first.span.file {
            let message = format!("`{}` and `{}` both derive from `Script`", first.text, second.text);
            let help = "a program has one script; let the other derive from `Library`";
            self.error_with(second.span, message, help);
        }
    }

    fn warn_of_parameters(&mut self, script: ClassId, entry_point: &str) {
        let overloads = self.class(script).named(entry_point);
        let Some(&first) = overloads.first() else { return };
        let all_take_parameters = overloads.iter().all(|member| !member.parameters().is_empty());
        if all_take_parameters && first.attribute("Kernel").is_none() {
            let message = format!("this `{entry_point}` takes parameters, so it does not run by itself");
            self.warn(first.name.span, message, "remove them");
        }
    }

    /// `void start()` is a method like any other, so a script that has only that does nothing.
    fn warn_of_misspelling(&mut self, script: ClassId, entry_point: &str) {
        let members: Vec<&Member> = self.all_members(script).iter().map(|owned| owned.member).collect();
        if members.iter().any(|member| member.name.text == entry_point) {
            return;
        }
        for member in members {
            let name = member.name.text;
            // A public `Main` is a button.
            let is_main = matches!(name, "Main" | "main") && !member.modifiers.public;
            let is_slip = name.eq_ignore_ascii_case(entry_point) || (entry_point == "Start" && is_main);
            if is_slip && member.takes_nothing() && member.attribute("Kernel").is_none() {
                let help = format!("name it `{entry_point}`");
                self.warn(member.name.span, format!("`{name}` does not run by itself"), &help);
            }
        }
    }
}
