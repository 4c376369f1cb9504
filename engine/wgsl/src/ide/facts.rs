//! What the checker knows of a project's names, by their places in the user's files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use warpscope_base::ide::Layout;
use warpscope_base::link::LinkOptions;
use warpscope_base::mapped::{MappedText, TextMap};
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_wgsl_link::toys::Passes;
use warpscope_wgsl_link::{imports, link};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};
use warpscope_wgsl_typed::ir::{Name, Number, Type};
use warpscope_wgsl_typed::{Checked, check};

use super::layouts;
use super::repair::without_broken_statements;
use crate::printing::Calls;

pub struct Facts {
    pub sources: Sources,
    pub options: LinkOptions,
    pub programs: Vec<Program>,
    /// For each word that the checker is sure of, the user's declarations that it names. A line that is included twice
    /// may name two.
    pub meanings: HashMap<Span, Vec<Span>>,
    /// The same for the words that macros bring, by their text and by whether they follow a dot.
    pub macro_meanings: HashMap<(String, bool), BTreeSet<Span>>,
    /// By the declared name. A function's is that of its result.
    pub types: HashMap<Span, String>,
    /// The types of the structs and of the module's variables, which hovers give layouts for.
    placed: HashMap<Span, Placed>,
    /// Of the scalar constants.
    pub values: HashMap<Span, String>,
    /// Declarations for the structs that built-in functions give.
    pub result_structs: BTreeSet<String>,
    /// By root.
    errors: BTreeMap<FileId, usize>,
}

struct Placed {
    ty: Type,
    /// It is this member of the struct `ty`.
    member: Option<usize>,
}

/// A root file, linked.
pub struct Program {
    pub text: MappedText,
    /// Those that it has text from, or would have under other defines.
    pub files: BTreeSet<FileId>,
    pub toy: Option<Passes>,
}

impl Facts {
    /// Knows nothing until roots are added.
    fn new(sources: Sources) -> Self {
        Self {
            options: LinkOptions::of(&sources),
            sources,
            programs: Vec::new(),
            meanings: HashMap::new(),
            macro_meanings: HashMap::new(),
            types: HashMap::new(),
            placed: HashMap::new(),
            values: HashMap::new(),
            result_structs: BTreeSet::new(),
            errors: BTreeMap::new(),
        }
    }

    /// Enough for questions about one file: the main program, and the file by itself.
    pub fn around(sources: Sources, file: FileId) -> Self {
        let mut facts = Self::new(sources);
        facts.add_root(FileId::MAIN, |program| file == FileId::MAIN || program.files.contains(&file));
        if file != FileId::MAIN {
            facts.add_root(file, |_| true);
        }
        facts
    }

    /// Enough for every mention of a word. Any file may be a root, of a pipeline's module or in another build.
    pub fn about(sources: Sources, word: &str) -> Self {
        let roots: Vec<FileId> = sources.files().map(|(id, _)| id).collect();
        let mut facts = Self::new(sources);
        for root in roots {
            facts.add_root(root, |program| program.text.text().contains(word));
        }
        facts
    }

    /// The first program that takes in a file.
    pub fn program_of(&self, file: FileId) -> Option<&Program> {
        self.programs.iter().find(|program| program.files.contains(&file))
    }

    /// Of the struct, the member or the variable that is declared there.
    pub fn layout(&self, declared: Span) -> Option<Layout> {
        match self.placed.get(&declared)? {
            Placed { ty: Type::Struct(structure), member: Some(index) } => {
                layouts::of_member(&structure.members[*index])
            }
            Placed { ty, .. } => layouts::of_type(ty),
        }
    }

    /// In some root that both have checked.
    pub fn more_errors_than(&self, other: &Self) -> bool {
        self.errors.iter().any(|(root, errors)| other.errors.get(root).is_some_and(|others| errors > others))
    }

    fn add_root(&mut self, root: FileId, is_wanted: impl Fn(&Program) -> bool) {
        let linked = link(&self.sources, root, &self.options);
        let link_errors = linked.findings.iter().filter(|finding| finding.is_error()).count();
        let text = linked.text;
        let places = tokens(text.text()).into_iter().filter_map(|token| text.map().span(token.range()));
        let included = imports(&self.sources, root, &self.options).whole;
        let files = places.map(|span| span.file).chain(included).chain([root]).collect();
        let program = Program { text, files, toy: linked.toy };
        if !is_wanted(&program) {
            return;
        }

        let silent = Calls::find(&program.text).silent();
        let readable = without_broken_statements(silent.text());
        let checked = check(&readable, &BTreeMap::new());
        let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_fatal()).count();
        self.errors.insert(root, link_errors + errors);
        let words = Words { map: silent.map(), tokens: &tokens(&readable) };
        self.note_meanings(&words, &checked, errors == 0);
        self.note_types(&words, &checked);
        self.note_placed(&words, &checked);
        self.programs.push(program);
    }

    /// Where all was checked, a word without a mention is known to name nothing of the user's.
    fn note_meanings(&mut self, words: &Words, checked: &Checked, is_all_checked: bool) {
        let mentions: HashMap<_, _> =
            checked.mentions.iter().map(|mention| (mention.range.start as usize, mention.declared)).collect();
        for (at, token) in words.tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word)
        {
            let mentioned = mentions.get(&token.start);
            if mentioned.is_none() && !is_all_checked {
                continue;
            }
            let declared = mentioned.and_then(|range| words.declared_in(&self.sources, *range));
            if let Some(place) = words.written(&self.sources, at) {
                self.meanings.entry(place).or_default().extend(declared);
            } else if let Some(declared) = declared {
                let is_member = at > 0 && words.tokens[at - 1].text == ".";
                let name = words.map.written_name(token.text).to_owned();
                self.macro_meanings.entry((name, is_member)).or_default().insert(declared);
            }
        }
    }

    fn note_placed(&mut self, words: &Words, checked: &Checked) {
        let mut note = |name: &Name, ty: &Type, member| {
            if let Some(place) = words.declared_in(&self.sources, name.range) {
                self.placed.entry(place).or_insert_with(|| Placed { ty: ty.clone(), member });
            }
        };
        for variable in &checked.module.variables {
            note(&variable.name, &variable.ty, None);
        }
        for ty in &checked.module.structs {
            let Type::Struct(structure) = ty else { continue };
            note(&structure.name, ty, None);
            for (index, member) in structure.members.iter().enumerate() {
                note(&member.name, ty, Some(index));
            }
        }
    }

    fn note_types(&mut self, words: &Words, checked: &Checked) {
        let module = &checked.module;
        let locals =
            module.functions.iter().flat_map(|function| &function.locals).chain(&checked.stray_locals);
        let mut typed: Vec<_> = locals.map(|local| (&local.name, &local.ty)).collect();
        typed.extend(module.variables.iter().map(|variable| (&variable.name, &variable.ty)));
        typed.extend(module.constants.iter().map(|constant| (&constant.name, &constant.ty)));
        for function in &module.functions {
            typed.extend(function.result.iter().map(|result| (&function.name, result)));
        }
        for ty in &module.structs {
            if let Type::Struct(structure) = ty {
                typed.extend(structure.members.iter().map(|member| (&member.name, &member.ty)));
            }
        }
        for (name, ty) in typed {
            if let Some(place) = words.declared_in(&self.sources, name.range) {
                self.types.entry(place).or_insert_with(|| ty.to_string());
                self.result_structs.extend(result_struct(ty));
            }
        }

        for constant in &module.constants {
            if let Some(number) = constant.value.number()
                && let Some(place) = words.declared_in(&self.sources, constant.name.range)
            {
                self.values.entry(place).or_insert_with(|| spelled(number, &constant.ty));
            }
        }
    }
}

fn spelled(number: Number, ty: &Type) -> String {
    match number {
        Number::Bool(value) => value.to_string(),
        Number::Integer(value) => value.to_string(),
        Number::Float(value) if ty.size() < 8 => format!("{:?}", value as f32),
        Number::Float(value) => format!("{value:?}"),
    }
}

fn result_struct(ty: &Type) -> Option<String> {
    let Type::Struct(structure) = ty else { return None };
    let members = structure.members.iter().map(|member| format!("{}: {}, ", member.name.text, member.ty));
    structure
        .name
        .text
        .starts_with("__")
        .then(|| format!("struct {ty} {{ {}}}\n", members.collect::<String>()))
}

/// The tokens of a mapped text.
pub struct Words<'a> {
    pub map: &'a TextMap,
    pub tokens: &'a [Token<'a>],
}

impl Words<'_> {
    /// Where the user wrote this very word, alone or at the end of a path.
    fn written(&self, sources: &Sources, at: usize) -> Option<Span> {
        let token = self.tokens.get(at)?;
        let name = self.map.written_name(token.text);
        let whole = self.map.span(token.range())?;
        let path = sources.text(whole).strip_suffix(name)?;
        (path.is_empty() || path.trim_end().ends_with("::"))
            .then(|| Span { start: whole.end - name.len() as u32, ..whole })
    }

    /// The same for a declaration's name. `None` if a macro or a prelude made the declaration.
    pub fn declared(&self, sources: &Sources, at: usize) -> Option<Span> {
        let is_copied = |at: usize| self.map.copied_span(self.tokens[at].range()).is_some();
        // Linking changes names, and nothing beside them.
        let is_the_users = is_copied(at) || (at > 0 && is_copied(at - 1));
        if is_the_users { self.written(sources, at) } else { None }
    }

    fn declared_in(&self, sources: &Sources, name: TextRange) -> Option<Span> {
        let at = self.tokens.binary_search_by_key(&(name.start as usize), |token| token.start).ok()?;
        self.declared(sources, at)
    }
}
