//! The editor's questions. Each language answers in its own terms, and this puts them in the protocol's.

use warpscope_base::source::{Language, Project, Span};
use warpscope_protocol::Failure;
use warpscope_protocol::ide::*;
use warpscope_script::ide as script;
use warpscope_tgpu::ide as tgpu;
use warpscope_wgsl::ide as wgsl;

use crate::{Answer, Service};

crate::service::routes!(Complete, Hover, ExplainCall, FindDefinition, FindReferences, Rename, ListSymbols);

/// The language and text of the cursor's file.
fn file(cursor: &Cursor) -> (Option<Language>, &str) {
    let file = cursor.files.get(usize::from(cursor.file.0));
    file.map_or((None, ""), |it| (Language::of(&it.name), &it.text))
}

fn in_script<T>(cursor: &Cursor, ask: impl FnOnce(script::Cursor) -> T) -> T {
    let (project, library) =
        (Project { files: cursor.files.clone(), ..Project::default() }, crate::program::library());
    ask(script::Cursor { project: &project, library: &library, file: cursor.file, offset: cursor.offset })
}

fn script_symbol(symbol: script::Symbol) -> Symbol {
    match symbol {
        script::Symbol::Variable => Symbol::Variable,
        script::Symbol::Field => Symbol::Field,
        script::Symbol::Constant => Symbol::Constant,
        script::Symbol::Property | script::Symbol::Attribute => Symbol::Property,
        script::Symbol::Method => Symbol::Method,
        script::Symbol::Kernel => Symbol::Function,
        script::Symbol::Class => Symbol::Class,
        script::Symbol::Struct => Symbol::Struct,
        script::Symbol::Enum => Symbol::Enum,
        script::Symbol::Variant => Symbol::EnumMember,
        script::Symbol::Keyword => Symbol::Keyword,
    }
}

fn wgsl_symbol(kind: wgsl::Kind) -> Symbol {
    match kind {
        wgsl::Kind::Variable => Symbol::Variable,
        wgsl::Kind::Constant => Symbol::Constant,
        wgsl::Kind::Member => Symbol::Field,
        wgsl::Kind::Function => Symbol::Function,
        wgsl::Kind::Type => Symbol::Struct,
        wgsl::Kind::Attribute => Symbol::Property,
        wgsl::Kind::Keyword => Symbol::Keyword,
    }
}

/// A user's comment stays text, but for its code in backticks: it makes no link, image or heading.
fn prose(comment: &str) -> String {
    let mut text = String::new();
    for line in comment.lines() {
        let is_paired = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let mut in_code = false;
        for character in line.chars() {
            in_code ^= character == '`' && is_paired;
            let is_markup = "\\[]<>!#*_~&".contains(character) || (character == '`' && !is_paired);
            text.extend((is_markup && !in_code).then_some('\\').into_iter().chain([character]));
        }
        text.push('\n');
    }
    text.trim_end().into()
}

fn card(language: &str, code: &str, paragraphs: &[&str]) -> String {
    let paragraphs = paragraphs.iter().filter(|it| !it.is_empty()).map(|it| format!("\n\n{}", prose(it)));
    format!("```{language}\n{}\n```{}", code.replace("```", "'''"), paragraphs.collect::<String>())
}

impl Answer for Complete {
    async fn answer(self, _: &mut Service) -> Result<Vec<Completion>, Failure> {
        let (cursor, (language, text)) = (&self.0, file(&self.0));
        let item = |label, symbol, detail, doc: &str| Completion { label, symbol, detail, doc: prose(doc) };
        Ok(match language {
            Some(Language::Script) => {
                let list = in_script(cursor, |it| it.completions()).into_iter();
                list.map(|it| item(it.label, script_symbol(it.symbol), it.detail, &it.doc)).collect()
            }
            Some(Language::Wgsl) => {
                let list = wgsl::completions(text, cursor.offset).into_iter();
                list.map(|it| item(it.name, wgsl_symbol(it.kind), it.code, &it.doc)).collect()
            }
            Some(Language::Tgpu) => {
                let symbol = |kind| match kind {
                    tgpu::CompletionKind::Instruction => Symbol::Keyword,
                    tgpu::CompletionKind::Register => Symbol::Variable,
                    tgpu::CompletionKind::Label => Symbol::Function,
                };
                let list = tgpu::completions(text, cursor.offset).into_iter();
                list.map(|it| item(it.label, symbol(it.kind), it.detail, &it.help)).collect()
            }
            None => Vec::new(),
        })
    }
}

impl Answer for Hover {
    async fn answer(self, _: &mut Service) -> Result<Option<String>, Failure> {
        let (cursor, (language, text)) = (&self.0, file(&self.0));
        Ok(language.and_then(|language| match language {
            Language::Script => {
                in_script(cursor, |it| it.hover()).map(|it| card("csharp", &it.code, &[&it.doc, &it.side]))
            }
            Language::Wgsl => {
                wgsl::item_at(text, cursor.offset).map(|(_, it)| card("wgsl", &it.code, &[&it.doc]))
            }
            Language::Tgpu => tgpu::hover(text, cursor.offset).map(|(_, help)| help),
        }))
    }
}

impl Answer for ExplainCall {
    async fn answer(self, _: &mut Service) -> Result<Option<Signatures>, Failure> {
        let (cursor, (language, text)) = (&self.0, file(&self.0));
        let signature = |label, parameters, doc: &str| Signature { label, parameters, doc: prose(doc) };
        let only = |signature, parameter| Signatures { list: vec![signature], active: 0, parameter };
        Ok(language.and_then(|language| match language {
            Language::Script => in_script(cursor, |it| it.signatures()).map(|found| {
                let list =
                    found.list.into_iter().map(|it| signature(it.label, it.parameters, &it.doc)).collect();
                Signatures { list, active: found.active, parameter: found.parameter }
            }),
            Language::Wgsl => wgsl::call_at(text, cursor.offset)
                .map(|(it, parameters, at)| only(signature(it.code, parameters, &it.doc), at)),
            Language::Tgpu => tgpu::signature(text, cursor.offset).map(|(it, at)| {
                let form = it.form();
                let operands =
                    form.split([' ', ',']).filter(|it| !it.is_empty()).skip(1).map(String::from).collect();
                only(signature(form, operands, it.help), at as u32)
            }),
        }))
    }
}

impl Answer for FindDefinition {
    async fn answer(self, _: &mut Service) -> Result<Option<Span>, Failure> {
        let (cursor, (language, text)) = (&self.0, file(&self.0));
        Ok(language.and_then(|language| match language {
            Language::Script => in_script(cursor, |it| it.definition()),
            Language::Wgsl => Some(Span::new(cursor.file, wgsl::item_at(text, cursor.offset)?.1.declared?)),
            Language::Tgpu => tgpu::definition(text, cursor.offset),
        }))
    }
}

impl Answer for FindReferences {
    async fn answer(self, _: &mut Service) -> Result<Vec<Span>, Failure> {
        Ok(in_script(&self.0, |it| it.references()))
    }
}

impl Answer for Rename {
    async fn answer(self, _: &mut Service) -> Result<Vec<Span>, Failure> {
        in_script(&self.0, |it| it.rename(&self.1)).map_err(Failure::because)
    }
}

impl Answer for ListSymbols {
    async fn answer(self, _: &mut Service) -> Result<Vec<Outline>, Failure> {
        fn of_script(list: Vec<script::Outline>) -> Vec<Outline> {
            let entry = |script::Outline { name, symbol, span, extent, children }| Outline {
                name,
                symbol: script_symbol(symbol),
                span,
                extent,
                children: of_script(children),
            };
            list.into_iter().map(entry).collect()
        }
        let Self(id, file) = self;
        let of_wgsl = |it: wgsl::Item| {
            let span = Span::new(id, it.declared?);
            Some(Outline {
                name: it.name,
                symbol: wgsl_symbol(it.kind),
                span,
                extent: span,
                children: Vec::new(),
            })
        };
        Ok(match Language::of(&file.name) {
            Some(Language::Script) => of_script(script::outline(id, &file.text)),
            Some(Language::Wgsl) => wgsl::outline(&file.text).into_iter().filter_map(of_wgsl).collect(),
            _ => Vec::new(),
        })
    }
}
