//! What an editor asks. Each question checks the whole program again, with a probe at the cursor.

use std::collections::{BTreeSet, HashSet};

use warpscope_base::ide::{Completion, Cursor, NOTHING_TO_RENAME, Outline, Signatures, Symbol};
use warpscope_base::source::{FileId, Project, Sources, Span};
use warpscope_base::words;

pub use crate::check::Hover;
use crate::check::{OpenCall, Override, Probe, symbol_of};
use crate::ir::{self, ExprKind, Node, Role};
use crate::syntax::ast::Member;
use crate::syntax::lexer::{self, TokenKind, is_word_character};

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

/// Typed at the cursor, since the probe needs a name to find even where nothing is typed yet, or a keyword is.
const FILLER: &str = "_x";
/// Follows [`FILLER`] where that has to be read as a member's type.
const FILLER_MEMBER: &str = "_y";

/// The outcome of one check with a probe.
struct Probed {
    probe: Probe,
    program: ir::Program,
    errors: usize,
}

fn keyword(word: &str) -> Completion {
    Completion { label: word.into(), symbol: Symbol::Keyword, detail: String::new(), doc: String::new() }
}

fn text_before(cursor: Cursor<'_>) -> &str {
    cursor.text().get(..cursor.offset as usize).unwrap_or("")
}

fn text_after(cursor: Cursor<'_>) -> &str {
    cursor.text().get(cursor.offset as usize..).unwrap_or("")
}

fn run_probe(cursor: Cursor) -> Probed {
    let place = Span { file: cursor.file, start: cursor.offset, end: cursor.offset };
    let mut probe = Probe { cursor: Some(place), ..Probe::default() };
    let mut sources = Sources::new(&Project { files: cursor.files.to_vec(), ..Project::default() });
    let (program, findings) = crate::analyse(&mut sources, cursor.library, &mut probe);
    Probed { probe, program, errors: findings.iter().filter(|finding| finding.is_error()).count() }
}

/// What the checker would offer with `text` typed at the cursor.
fn completions_after_typing(cursor: Cursor, text: &str) -> Option<Vec<Completion>> {
    let mut files = cursor.files.to_vec();
    if let Some(file) = files.get_mut(cursor.file.0 as usize)
        && file.text.is_char_boundary(cursor.offset as usize)
    {
        file.text.insert_str(cursor.offset as usize, text);
    }
    run_probe(Cursor { files: &files, ..cursor }).probe.completions
}

/// The nearest first.
pub fn completions(cursor: Cursor) -> Vec<Completion> {
    let line = text_before(cursor).rsplit(['\n', '\r']).next().unwrap_or("");
    if ends_in_number(line) {
        return Vec::new();
    }
    if let Some(offered) = completions_after_typing(cursor, FILLER) {
        return finish_completions(offered);
    }

    if line.trim_start().starts_with('#') {
        return PRAGMA_WORDS.map(keyword).into();
    }
    // Among a class's members, an attribute or a type is parsed only as part of a whole declaration.
    let is_in_attribute =
        line.trim_start().starts_with('[') && line.matches('[').count() > line.matches(']').count();
    if is_in_attribute {
        return crate::check::attribute_completions();
    }
    let after_word = text_after(cursor).trim_start_matches(is_word_character);
    let ends_line = after_word.trim_start_matches([' ', '\t']).starts_with(['\n', '\r', '}']);
    if ends_line
        && let Some(offered) = completions_after_typing(cursor, &format!("{FILLER} {FILLER_MEMBER};"))
    {
        return finish_completions(offered);
    }
    Vec::new()
}

pub fn hover(cursor: Cursor) -> Option<Hover> {
    let Probed { probe, program, .. } = run_probe(cursor);
    let mut hover = probe.hover?;
    let is_type = hover.code.split(' ').any(|word| matches!(word, "class" | "struct" | "enum" | "record"));
    if !is_type && let Some(mention) = probe.mentions.iter().find(|mention| mention.name == hover.span) {
        hover.side = side_of(&program, mention.declared, &probe.overrides);
    }
    Some(hover)
}

pub fn signatures(cursor: Cursor) -> Option<Signatures> {
    let OpenCall { mut signatures, arguments } = run_probe(cursor).probe.open_call?;
    signatures.parameter = commas_since(cursor, arguments.start);

    // Every further argument belongs to a parameter such as `arguments...`.
    let parameters = &signatures.list.get(signatures.active as usize)?.parameters;
    if let Some(variadic) = parameters.iter().rposition(|parameter| parameter.ends_with("...")) {
        signatures.parameter = signatures.parameter.min(variadic as u32);
    }
    Some(signatures)
}

/// The commas before the cursor in the argument list that opens after `start`, but not in brackets within it.
fn commas_since(cursor: Cursor, start: u32) -> u32 {
    let before = text_before(cursor);
    let tokens = lexer::tokens(cursor.file, before, start as usize..before.len(), &mut Vec::new());
    let mut depth = 0_i32;
    let mut commas = 0;
    for sign in tokens.iter().filter(|token| token.kind == TokenKind::Sign) {
        match sign.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 1 => commas += 1,
            _ => {}
        }
    }
    commas
}

/// Where the name at the cursor is declared. A library file has the number that `check` gives it.
pub fn definition(cursor: Cursor) -> Option<Span> {
    declaration_at_cursor(&run_probe(cursor).probe)
}

/// Every mention of the name at the cursor, with those of its overrides, in order.
pub fn references(cursor: Cursor) -> Vec<Span> {
    references_at_cursor(&run_probe(cursor).probe)
}

/// The places to write `name`; or why that would break the program.
pub fn rename(cursor: Cursor, name: &str) -> Result<Vec<Span>, String> {
    let before = run_probe(cursor);
    let spans = references_at_cursor(&before.probe);
    let Some(&first) = spans.first() else {
        return Err(NOTHING_TO_RENAME.into());
    };
    if !is_identifier(name) {
        return Err(format!("`{name}` cannot be a name"));
    }
    if spans.iter().any(|span| span.file.0 as usize >= cursor.files.len()) {
        return Err("this name belongs to the library".into());
    }

    // Try it out, from the back so that the earlier spans stay true.
    let mut files = cursor.files.to_vec();
    for span in spans.iter().rev() {
        files[span.file.0 as usize].text.replace_range(span.range(), name);
    }
    // The same mentions, and no others, must lead to the new name.
    let after = run_probe(Cursor { files: &files, file: first.file, offset: first.start, ..cursor });
    if after.errors > before.errors || references_at_cursor(&after.probe).len() != spans.len() {
        return Err(format!("`{name}` would clash with another name"));
    }
    Ok(spans)
}

/// `1.` is the start of a number, not a member access.
fn ends_in_number(line: &str) -> bool {
    let before_word = line.trim_end_matches(|character| is_word_character(character) || character == '.');
    line[before_word.len()..].starts_with(|first: char| first.is_ascii_digit())
}

/// Adds the keywords that start a member, and drops the fillers and each name that a nearer one hides.
fn finish_completions(mut list: Vec<Completion>) -> Vec<Completion> {
    let has = |label: &str| list.iter().any(|completion| completion.label == label);
    // Only a list of types has the base classes without the keywords of statements.
    if has("Library") && !has("return") {
        list.extend(MEMBER_WORDS.map(keyword));
    }
    list.retain(|completion| !completion.label.ends_with(FILLER) && completion.label != FILLER_MEMBER);
    let mut seen = HashSet::new();
    list.retain(|completion| seen.insert(completion.label.clone()));
    list
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(is_word_character)
        && name.starts_with(|first: char| !first.is_numeric())
        && !crate::syntax::is_keyword(name)
}

fn declaration_at_cursor(probe: &Probe) -> Option<Span> {
    let cursor = probe.cursor?;
    let mention = probe.mentions.iter().find(|mention| mention.name.contains(cursor))?;
    Some(mention.declared)
}

fn references_at_cursor(probe: &Probe) -> Vec<Span> {
    let Some(declared) = declaration_at_cursor(probe) else { return Vec::new() };
    let family = override_family(&probe.overrides, declared);
    let mentions = probe.mentions.iter().filter(|mention| family.contains(&mention.declared));
    let mut spans: BTreeSet<Span> = mentions.map(|mention| mention.name).collect();
    spans.extend(family);
    spans.into_iter().collect()
}

/// A declaration, and all that override it or that it overrides, at any remove.
fn override_family(overrides: &[Override], declared: Span) -> HashSet<Span> {
    let mut family = HashSet::from([declared]);
    loop {
        let size = family.len();
        for link in overrides {
            if family.contains(&link.name) || family.contains(&link.overridden) {
                family.extend([link.name, link.overridden]);
            }
        }
        if family.len() == size {
            return family;
        }
    }
}

/// A sentence on where a method runs, or on which side uses a variable. Empty if nothing reaches it.
fn side_of(program: &ir::Program, declared: Span, overrides: &[Override]) -> String {
    let functions_where = |wanted: &dyn Fn(&ir::Function) -> bool| -> Vec<&ir::Function> {
        program.functions.iter().filter(|function| wanted(function)).collect()
    };

    let mut compiled = functions_where(&|function| function.span == declared);
    if compiled.is_empty() {
        // An abstract method runs where its overrides do.
        let family = override_family(overrides, declared);
        compiled = functions_where(&|function| family.contains(&function.span));
    }
    if let Some(Role::Kernel { group_size: [x, y, z], .. }) = compiled.first().map(|function| function.role) {
        let threads = words::count((x * y * z).into(), "thread");
        return format!("A kernel: runs on the GPU, in groups of {threads}.");
    }
    if let Some(sides) = sides_text(&compiled) {
        return format!("Runs on {sides}.");
    }

    let with_local = functions_where(&|function| function.locals.iter().any(|local| local.span == declared));
    // The first function runs the initialisers, which says nothing about who uses a field.
    let with_field = functions_where(&|function| {
        function.span != program.functions[0].span && uses_field(program, function, declared)
    });
    match sides_text(&with_local).or(sides_text(&with_field)) {
        Some(sides) => format!("Used on {sides}."),
        None => String::new(),
    }
}

fn sides_text(functions: &[&ir::Function]) -> Option<&'static str> {
    let on_cpu = functions.iter().any(|function| function.cpu);
    let on_gpu = functions.iter().any(|function| function.gpu);
    match (on_cpu, on_gpu) {
        (true, true) => Some("the CPU and the GPU"),
        (true, false) => Some("the CPU"),
        (false, true) => Some("the GPU"),
        (false, false) => None,
    }
}

fn uses_field(program: &ir::Program, function: &ir::Function, declared: Span) -> bool {
    let mut found = false;
    ir::walk(&function.body, &mut |node| {
        if let Node::Expr(ir::Expr { kind: ExprKind::Global(id), .. }) = node {
            found |= program.globals.get(id.0 as usize).is_some_and(|global| global.span == declared);
        }
    });
    found
}

/// The types and members of one file.
pub fn outline(file: FileId, text: &str) -> Vec<Outline> {
    let (tree, _) = crate::syntax::parse(file, text);
    outline_of(&tree.members)
}

fn outline_of(members: &[Member]) -> Vec<Outline> {
    let entry = |member: &Member| Outline {
        name: member.name.text.into(),
        symbol: symbol_of(member),
        span: member.name.span,
        extent: member.span.to(member.name.span),
        children: member.type_decl().map_or(Vec::new(), |declaration| outline_of(&declaration.members)),
    };
    let mut entries: Vec<Outline> =
        members.iter().filter(|member| !member.name.text.is_empty()).map(entry).collect();
    // A property's getter and setter are two members with one name.
    entries.dedup_by_key(|entry| entry.span);
    entries
}
