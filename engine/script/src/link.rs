//! Finds the library files that a project needs, from the words that it uses.

use std::collections::{HashMap, HashSet};

use warpscope_base::source::{FileId, SourceFile, Sources};

use crate::syntax::lexer::{self, Token, TokenKind};

/// The parts of .NET that are written in the script language itself.
const SYSTEM: [(&str, &str); 4] = [
    ("System.Arrays.cs", include_str!("../system/Arrays.cs")),
    ("System.Collections.cs", include_str!("../system/Collections.cs")),
    ("System.Random.cs", include_str!("../system/Random.cs")),
    ("System.Text.cs", include_str!("../system/Text.cs")),
];

#[derive(Default)]
struct Words {
    /// Its outermost types, and with a leading dot its extension methods.
    offered: Vec<String>,
    /// All the types that it declares.
    declared: HashSet<String>,
    wanted: Vec<String>,
    has_script: bool,
}

fn words(text: &str) -> Words {
    let tokens = lexer::tokens(FileId::MAIN, text, 0..text.len(), &mut Vec::new());
    let (mut words, mut seen) = (Words::default(), HashSet::new());
    let (mut open, mut namespace_next) = (Vec::new(), false);
    let text_at = |index: usize| tokens.get(index).map_or("", |it| it.text);
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (text_at(index.wrapping_sub(1)), text_at(index + 1));
        match token.text {
            "namespace" | ";" => namespace_next = token.text == "namespace",
            "{" if std::mem::take(&mut namespace_next) => {}
            "{" => open.push(()),
            "}" => drop(open.pop()),
            "Script" if before == ":" => words.has_script = true,
            "this" if before == "(" && tokens.get(index + 1).is_some_and(|it| it.kind == TokenKind::Word) => {
                let generic = if text_at(index.wrapping_sub(2)) == ">" { 3 } else { 0 };
                words.offered.push(format!(".{}", text_at(index.wrapping_sub(2 + generic))));
            }
            _ if token.kind == TokenKind::String && token.text.starts_with(['$', '@']) => {
                words.wanted.extend(interpolated_words(token));
            }
            name if token.kind != TokenKind::Word || crate::syntax::is_keyword(name) => {}
            name if matches!(before, "class" | "struct" | "enum" | "interface" | "record") => {
                words.declared.insert(name.into());
                words.offered.extend(open.is_empty().then(|| name.into()));
            }
            _ if before == "."
                && matches!(text_at(index.wrapping_sub(2)), "Math" | "MathF" | "Wave" | "Interlocked") => {}
            name if before == "."
                && matches!(text_at(index.wrapping_sub(2)), "System" | "Text" | "Generic") =>
            {
                words.wanted.push(name.into())
            }
            name if before == "." && after == "(" => {
                words.wanted.extend(seen.insert((name, true)).then(|| format!(".{name}")))
            }
            name => {
                let names_type = matches!(before, "new" | ":" | "static" | "<")
                    || matches!(after, "." | "<")
                    || (after == "[" && matches!(text_at(index + 2), "]" | ","))
                    || tokens.get(index + 1).is_some_and(|it| it.kind == TokenKind::Word);
                words.wanted.extend((names_type && seen.insert((name, false))).then(|| name.into()));
            }
        }
        if token.text == "string" && before == "new" && after == "(" {
            words.wanted.push(".Repeated".into());
        }
    }
    words
}

/// The words before or after a dot in an interpolated string, which is one token.
fn interpolated_words(token: &Token) -> Vec<String> {
    let is_break = |it| !lexer::is_word_character(it);
    let around = |(at, _): (usize, &str)| {
        let owner = token.text[..at].rsplit(is_break).next().unwrap_or("");
        [owner.to_owned(), format!(".{}", token.text[at + 1..].split(is_break).next().unwrap_or(""))]
    };
    token.text.match_indices('.').flat_map(around).collect()
}

/// The public types that `library` offers, each with the comment above it.
pub fn offered_types(library: &[SourceFile]) -> Vec<(String, String)> {
    let mut offered = Vec::new();
    for text in library.iter().map(|it| it.text.as_str()).chain(SYSTEM.map(|(_, text)| text)) {
        let mut comment = Vec::new();
        for line in text.lines().filter(|it| !it.starts_with([' ', '\t'])) {
            let mut words = line
                .split(|it| !lexer::is_word_character(it))
                .skip_while(|it| !matches!(*it, "class" | "struct" | "enum"));
            match (line.strip_prefix("//"), words.nth(1)) {
                (Some(rest), _) => comment.push(rest.trim_start_matches('/').trim()),
                (_, Some(name)) if !name.starts_with('_') && !line.contains(": Script") => {
                    offered.push((name.into(), std::mem::take(&mut comment).join("\n")));
                }
                _ => comment.clear(),
            }
        }
    }
    offered
}

/// The extension methods of .NET's strings and arrays, as (receiver's type, name), for completion.
pub fn system_extensions() -> impl Iterator<Item = (&'static str, &'static str)> {
    SYSTEM
        .into_iter()
        .flat_map(|(_, text)| text.lines())
        .filter(|it| !it.contains(" Join") && !it.contains(" Repeated"))
        .filter_map(|line| {
            let (head, rest) = line.split_once("(this ")?;
            Some((rest.split(' ').next()?, head.trim_end_matches("<T>").rsplit(' ').next()?))
        })
}

/// Adds each file of `library` that offers a name which the project, or a file already added, uses and lacks.
/// Of two files that offer a type, the first is taken. A file with a script of its own is never a library.
pub fn link(sources: &mut Sources, library: &[SourceFile]) {
    let own: Vec<Words> = sources.files().map(|(_, file)| words(&file.text)).collect();
    let declared: HashSet<&String> = own.iter().flat_map(|it| &it.declared).collect();
    let mut wanted: Vec<String> =
        own.iter().flat_map(|it| &it.wanted).filter(|it| !declared.contains(it)).cloned().collect();
    let system = SYSTEM.into_iter();
    let files: Vec<(&str, &str)> =
        library.iter().map(|it| (it.name.as_str(), it.text.as_str())).chain(system).collect();
    // Most files are not needed, and a search for the bare words costs less than their tokens.
    let mut read: HashMap<usize, Words> = HashMap::new();
    let (mut linked, mut asked) = (HashSet::new(), HashSet::new());
    let heads: Vec<HashSet<&str>> = files.iter().map(|(_, text)| candidates(text)).collect();
    while let Some(name) = wanted.pop() {
        if !asked.insert(name.clone()) {
            continue;
        }
        for (index, (file_name, text)) in files.iter().enumerate() {
            if !heads[index].contains(name.trim_start_matches('.')) {
                continue;
            }
            let found = read.entry(index).or_insert_with(|| words(text));
            if found.has_script || !found.offered.contains(&name) {
                continue;
            }
            if linked.insert(index) {
                sources.add(SourceFile::new(*file_name, text));
                wanted.extend(found.wanted.iter().filter(|it| !found.declared.contains(*it)).cloned());
            }
            if !name.starts_with('.') {
                break;
            }
        }
    }
}

/// A quick superset of the names that a text offers.
fn candidates(text: &str) -> HashSet<&str> {
    let is_break = |it| !lexer::is_word_character(it);
    let types = ["class", "struct", "enum", "interface", "record"]
        .into_iter()
        .flat_map(|word| text.match_indices(word));
    let types = types.filter_map(|(at, word)| text[at + word.len()..].trim_start().split(is_break).next());
    let extensions = text.match_indices("(this ").flat_map(|(at, _)| text[..at].rsplit(is_break).take(3));
    types.chain(extensions).collect()
}
