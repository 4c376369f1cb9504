//! What an editor asks. Each question checks the whole program again, with a probe at the cursor.

use std::collections::{BTreeSet, HashSet};

use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};

use crate::check::Probe;
use crate::ir::{self, ExprKind, Node, Role};
use crate::syntax::ast::{Member, MemberKind, MethodKind, TypeWord};
use crate::syntax::lexer::{self, TokenKind, is_word_character};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Variable,
    Field,
    Constant,
    Property,
    Method,
    Kernel,
    Class,
    Struct,
    Enum,
    Variant,
    Attribute,
    Keyword,
}

impl Symbol {
    pub(crate) fn of(member: &Member) -> Self {
        match &member.kind {
            MemberKind::Field(..) if member.modifiers.constant => Self::Constant,
            MemberKind::Field(..) => Self::Field,
            MemberKind::Method(method) if matches!(method.kind, MethodKind::Getter | MethodKind::Setter) => {
                Self::Property
            }
            MemberKind::Method(_) if member.attribute("Kernel").is_some() => Self::Kernel,
            MemberKind::Method(_) => Self::Method,
            MemberKind::Type(decl) if decl.word == TypeWord::Struct => Self::Struct,
            MemberKind::Type(decl) if decl.word == TypeWord::Enum => Self::Enum,
            MemberKind::Type(_) | MemberKind::Alias(_) => Self::Class,
            MemberKind::Variant(_) => Self::Variant,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub symbol: Symbol,
    pub detail: String,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    /// The declaration.
    pub code: String,
    pub doc: String,
    /// A sentence on where it runs.
    pub side: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signatures {
    pub list: Vec<Signature>,
    pub active: u32,
    pub parameter: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub name: String,
    pub symbol: Symbol,
    pub span: Span,
    pub extent: Span,
    pub children: Vec<Outline>,
}

/// A place in a project.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub project: &'a Project,
    pub library: &'a [SourceFile],
    pub file: FileId,
    /// In bytes.
    pub offset: u32,
}

const MEMBER_WORDS: [&str; 13] = [
    "public",
    "private",
    "protected",
    "static",
    "const",
    "readonly",
    "override",
    "virtual",
    "abstract",
    "class",
    "struct",
    "enum",
    "void",
];
const PRAGMA_WORDS: [&str; 7] = ["pragma", "acc", "parallel", "loop", "reduction", "collapse", "private"];

struct Probed {
    probe: Probe,
    program: ir::Program,
    errors: usize,
}

impl Cursor<'_> {
    fn text(&self) -> &str {
        self.project.files.get(self.file.0 as usize).map_or("", |it| &it.text)
    }

    fn before(&self) -> &str {
        self.text().get(..self.offset as usize).unwrap_or("")
    }

    fn probe_in(&self, project: &Project) -> Probed {
        let mut probe = Probe {
            cursor: Some(Span { file: self.file, start: self.offset, end: self.offset }),
            ..Probe::default()
        };
        let mut sources = Sources::new(project);
        let (program, findings) = crate::analyse(&mut sources, self.library, &mut probe);
        Probed { probe, program, errors: findings.iter().filter(|it| it.is_error()).count() }
    }

    /// Probes the project as it would be with `text` typed at the cursor.
    fn probe_after(&self, text: &str) -> Probed {
        let mut project = self.project.clone();
        if let Some(file) = project
            .files
            .get_mut(self.file.0 as usize)
            .filter(|it| it.text.is_char_boundary(self.offset as usize))
        {
            file.text.insert_str(self.offset as usize, text);
        }
        self.probe_in(&project)
    }

    /// The nearest first.
    pub fn completions(&self) -> Vec<Completion> {
        let keyword = |it: &str| Completion {
            label: it.into(),
            symbol: Symbol::Keyword,
            detail: String::new(),
            doc: String::new(),
        };
        let line = self.before().rsplit(['\n', '\r']).next().unwrap_or("");
        let word = &line[line.trim_end_matches(|it| is_word_character(it) || it == '.').len()..];
        if word.starts_with(|it: char| it.is_ascii_digit()) {
            return Vec::new();
        }
        // The probe needs a name to find, even where nothing is typed yet or a keyword is.
        let mut list = self.probe_after("_x").probe.completions;
        if list.is_none() && line.trim_start().starts_with('#') {
            return PRAGMA_WORDS.map(keyword).into();
        }
        // Among a class's members, an attribute or a type is read only as part of a whole declaration.
        let rest =
            self.text().get(self.offset as usize..).unwrap_or("").trim_start_matches(is_word_character);
        if list.is_none()
            && line.trim_start().starts_with('[')
            && line.matches('[').count() > line.matches(']').count()
        {
            return crate::check::attribute_completions();
        }
        if list.is_none() && rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r', '}']) {
            list = self.probe_after("_x _y;").probe.completions;
        }
        let (mut list, mut seen) = (list.unwrap_or_default(), HashSet::new());
        if list.iter().any(|it| it.label == "Library") && !list.iter().any(|it| it.label == "return") {
            list.extend(MEMBER_WORDS.map(keyword));
        }
        list.retain(|it| !it.label.ends_with("_x") && it.label != "_y" && seen.insert(it.label.clone()));
        list
    }

    pub fn hover(&self) -> Option<Hover> {
        let Probed { probe, program, .. } = self.probe_in(self.project);
        let mut hover = probe.hover?;
        let is_type = hover.code.split(' ').any(|it| matches!(it, "class" | "struct" | "enum" | "record"));
        if let Some((_, declared)) = probe.mentions.iter().find(|it| it.0 == hover.span && !is_type) {
            hover.side = side_of(&program, *declared, &probe.overrides);
        }
        Some(hover)
    }

    pub fn signatures(&self) -> Option<Signatures> {
        let (mut signatures, arguments) = self.probe_in(self.project).probe.signatures?;
        let typed = lexer::tokens(
            self.file,
            self.before(),
            arguments.start as usize..self.before().len(),
            &mut Vec::new(),
        );
        let mut open = 0;
        for token in typed.iter().filter(|it| it.kind == TokenKind::Sign) {
            open += i32::from(matches!(token.text, "(" | "[" | "{"))
                - i32::from(matches!(token.text, ")" | "]" | "}"));
            signatures.parameter += u32::from(token.text == "," && open == 1);
        }
        let last = signatures
            .list
            .get(signatures.active as usize)?
            .parameters
            .iter()
            .rposition(|it| it.ends_with("..."));
        signatures.parameter = signatures.parameter.min(last.map_or(u32::MAX, |it| it as u32));
        Some(signatures)
    }

    fn declaration(&self, probe: &Probe) -> Option<Span> {
        let cursor = probe.cursor?;
        probe.mentions.iter().find(|(name, _)| name.contains(cursor)).map(|(_, declared)| *declared)
    }

    /// Where the name at the cursor is declared. A library file has the number that `check` gives it.
    pub fn definition(&self) -> Option<Span> {
        self.declaration(&self.probe_in(self.project).probe)
    }

    /// Every mention of the name at the cursor, with those of its overrides, in order.
    pub fn references(&self) -> Vec<Span> {
        let probe = self.probe_in(self.project).probe;
        self.declaration(&probe).map(|it| mentions(&probe, it)).unwrap_or_default()
    }

    /// The places to write `name`; or why that would break the program.
    pub fn rename(&self, name: &str) -> Result<Vec<Span>, String> {
        let before = self.probe_in(self.project);
        let declared =
            self.declaration(&before.probe).ok_or("there is nothing here that the project declares")?;
        let spans = mentions(&before.probe, declared);
        if !name.chars().all(is_word_character)
            || !name.starts_with(|it: char| !it.is_numeric())
            || crate::syntax::is_keyword(name)
        {
            return Err(format!("`{name}` cannot be a name"));
        }
        if spans.iter().any(|it| it.file.0 as usize >= self.project.files.len()) {
            return Err("this name belongs to the library".into());
        }
        let (mut project, mut offset) = (self.project.clone(), 0);
        for span in spans.iter().rev() {
            project.files[span.file.0 as usize].text.replace_range(span.range(), name);
            offset = span.start;
        }
        // The same mentions, and no others, must lead to the new name.
        let renamed = Cursor {
            project: &project,
            file: spans.first().map_or(self.file, |it| it.file),
            offset,
            ..*self
        };
        let after = renamed.probe_in(&project);
        let count = renamed.declaration(&after.probe).map_or(0, |it| mentions(&after.probe, it).len());
        if after.errors > before.errors || count != spans.len() {
            return Err(format!("`{name}` would clash with another name"));
        }
        Ok(spans)
    }
}

/// A declaration, and all that override it or that it overrides.
fn family(overrides: &[(Span, Span)], declared: Span) -> HashSet<Span> {
    let (mut family, mut size) = (HashSet::from([declared]), 0);
    while std::mem::replace(&mut size, family.len()) < family.len() {
        let linked: Vec<_> =
            overrides.iter().filter(|(a, b)| family.contains(a) || family.contains(b)).collect();
        family.extend(linked.into_iter().flat_map(|(a, b)| [*a, *b]));
    }
    family
}

fn mentions(probe: &Probe, declared: Span) -> Vec<Span> {
    let family = family(&probe.overrides, declared);
    let named = probe.mentions.iter().filter(|it| family.contains(&it.1)).map(|it| it.0);
    named.chain(family.iter().copied()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Where a method runs, or which side uses a field.
fn side_of(program: &ir::Program, declared: Span, overrides: &[(Span, Span)]) -> String {
    let sides = |functions: &[&ir::Function]| match (
        functions.iter().any(|it| it.cpu),
        functions.iter().any(|it| it.gpu),
    ) {
        (true, true) => Some("the CPU and the GPU"),
        (true, false) => Some("the CPU"),
        (false, true) => Some("the GPU"),
        (false, false) => None,
    };
    let own = |spans: &HashSet<Span>| {
        program.functions.iter().filter(|it| spans.contains(&it.span)).collect::<Vec<_>>()
    };
    let functions = Some(own(&HashSet::from([declared])))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| own(&family(overrides, declared)));
    if let Some(Role::Kernel { group_size: [x, y, z], .. }) = functions.first().map(|it| it.role) {
        return format!(
            "A kernel: runs on the GPU, in groups of {}.",
            warpscope_base::words::count((x * y * z).into(), "thread")
        );
    }

    let holders: Vec<_> =
        program.functions.iter().filter(|it| it.locals.iter().any(|it| it.span == declared)).collect();
    let uses = |function: &&ir::Function| {
        let mut found = false;
        ir::walk(&function.body, &mut |node| {
            found |= matches!(node, Node::Expr(ir::Expr { kind: ExprKind::Global(id), .. }) if program.globals.get(id.0 as usize).is_some_and(|it| it.span == declared));
        });
        found && function.span != program.functions[0].span
    };
    let users: Vec<_> = program.functions.iter().filter(uses).collect();
    let runs = sides(&functions).map(|it| format!("Runs on {it}."));
    runs.or(sides(&holders).or(sides(&users)).map(|it| format!("Used on {it}."))).unwrap_or_default()
}

/// The types and members of one file.
pub fn outline(file: FileId, text: &str) -> Vec<Outline> {
    fn list(members: &[Member]) -> Vec<Outline> {
        let entry = |it: &Member| Outline {
            name: it.name.text.into(),
            symbol: Symbol::of(it),
            span: it.name.span,
            extent: it.span.to(it.name.span),
            children: it.type_decl().map(|it| list(&it.members)).unwrap_or_default(),
        };
        let mut entries: Vec<Outline> =
            members.iter().filter(|it| !it.name.text.is_empty()).map(entry).collect();
        entries.dedup_by_key(|it| it.span);
        entries
    }
    list(&crate::syntax::parse(file, text).0.members)
}
