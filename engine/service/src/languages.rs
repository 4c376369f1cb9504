//! The table of front ends. This is the only file of the service that names a language.
//!
//! The rest asks a [`Language`] its questions, or looks at the form of the program that it compiles to.

use warpscope_base::language::{Checked, Language, LanguageId};
use warpscope_base::source::{SourceFile, Sources};
use warpscope_script::{ScriptLanguage, ir};
use warpscope_tgpu::{Assembly, TgpuLanguage};
use warpscope_wgsl::{UserModule, WgslLanguage};

pub(crate) fn front_end(id: LanguageId) -> FrontEnd {
    match id {
        LanguageId::Script => FrontEnd::to_typed_tree(&ScriptLanguage),
        LanguageId::Wgsl => FrontEnd::to_shader(&WgslLanguage),
        LanguageId::Tgpu => FrontEnd::to_assembly(&TgpuLanguage),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FrontEnd {
    pub language: &'static dyn Language,
    pub form: Form,
}

/// The forms of program that there are back ends for, each with the [`Language::compile`] that makes it.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// The script's typed tree, from which come host code and WGSL.
    TypedTree(Compile<ir::Program>),
    Shader(Compile<UserModule>),
    Assembly(Compile<Assembly>),
}

pub(crate) type Compile<P> = fn(&mut Sources, &[SourceFile]) -> Checked<P>;

impl FrontEnd {
    fn to_typed_tree<L: Language<Program = ir::Program>>(language: &'static L) -> Self {
        Self { language, form: Form::TypedTree(L::compile) }
    }

    fn to_shader<L: Language<Program = UserModule>>(language: &'static L) -> Self {
        Self { language, form: Form::Shader(L::compile) }
    }

    fn to_assembly<L: Language<Program = Assembly>>(language: &'static L) -> Self {
        Self { language, form: Form::Assembly(L::compile) }
    }
}

#[cfg(test)]
mod tests {
    use warpscope_base::ide::Cursor;
    use warpscope_base::source::FileId;

    use super::*;

    #[test]
    fn each_front_end_is_registered_as_itself_and_makes_what_its_facts_promise() {
        for &id in LanguageId::ALL {
            let FrontEnd { language, form } = front_end(id);
            assert_eq!(language.id(), id);
            assert_eq!(matches!(form, Form::TypedTree(_)), id.capabilities().has_host_code, "{id:?}");
            assert_eq!(matches!(form, Form::Shader(_)), id.capabilities().is_shader, "{id:?}");
        }
    }

    /// A program in each language, with `§` on a use of the name `top`.
    const SAMPLES: [(LanguageId, &str); 3] = [
        (LanguageId::Script, "class A : Script { int top; void Start() { t§op = 1; } }"),
        (LanguageId::Wgsl, "const top = 1; @compute @workgroup_size(1) fn main() { let a = t§op; }"),
        (LanguageId::Tgpu, "top: NOP\nJMP t§op"),
    ];

    #[test]
    fn each_language_recognizes_its_own_programs_and_answers_the_editor() {
        for (id, marked) in SAMPLES {
            let text = marked.replace('§', "");
            for &other in LanguageId::ALL {
                assert_eq!(front_end(other).language.recognizes(&text), other == id, "{other:?} on {text}");
            }

            let language = front_end(id).language;
            let files = [SourceFile::new(format!("a.{}", id.ending()), &text)];
            let offset = marked.find('§').unwrap() as u32;
            let cursor = Cursor {
                files: &files,
                library: &[],
                launch: &SourceFile::default(),
                file: FileId::MAIN,
                offset,
            };
            assert_eq!(
                language.definition(cursor).map(|span| span.range().start),
                text.find("top"),
                "{id:?}"
            );
            assert!(language.hover(cursor).is_some(), "{id:?}");
            assert!(language.completions(cursor).iter().any(|offer| offer.label.starts_with('t')), "{id:?}");
        }
    }
}
