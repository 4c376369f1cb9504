//! What an editor asks about assembly. It works on text that does not assemble. Offsets are bytes.

use std::collections::HashSet;

use warpscope_base::ide::{Completion, NOTHING_TO_RENAME, Outline, Signature, Signatures, Symbol};
use warpscope_base::source::{FileId, Span};

use crate::assembler::number;
use crate::instructions::{Definition, Shape, TABLE};
use crate::scanner::{Word, lines, separates};

struct Label<'a> {
    word: Word<'a>,
    /// The number of the instruction that it names.
    pc: u32,
}

/// The words of the line before an offset, less its labels and the word being typed. `None` in a comment.
fn finished_words(text: &str, offset: u32) -> Option<Vec<&str>> {
    let line = text.get(..offset as usize)?.rsplit(['\n', '\r']).next()?;
    if line.contains(';') {
        return None;
    }
    let finished = line.trim_end_matches(|character| !separates(character) && character != ':');
    Some(lines(finished).flat_map(|line| line.words).map(|word| word.text).collect())
}

pub fn signatures(text: &str, offset: u32) -> Option<Signatures> {
    let words = finished_words(text, offset)?;
    let (name, finished_operands) = words.split_first()?;
    let definition = Definition::named(name)?;
    let signature = Signature {
        label: definition.form(),
        parameters: definition.operands().into_iter().map(String::from).collect(),
        doc: definition.help.into(),
    };
    Some(Signatures::only(signature, finished_operands.len() as u32))
}

pub fn completions(text: &str, offset: u32) -> Vec<Completion> {
    let Some(words) = finished_words(text, offset) else { return Vec::new() };
    let Some((name, finished_operands)) = words.split_first() else {
        return TABLE.iter().map(instruction_completion).collect();
    };
    let Some(definition) = Definition::named(name) else { return Vec::new() };

    match definition.operands().len().saturating_sub(finished_operands.len()) {
        0 => Vec::new(),
        1 if definition.shape == Shape::Branches => labels(text).into_iter().map(label_completion).collect(),
        _ => {
            let named = lines(text).flat_map(|line| line.words).filter_map(|word| word.register());
            // By default a thread has R0 to R7.
            let last = named.max().unwrap_or(0).clamp(7, 255);
            (0..=last).map(register_completion).collect()
        }
    }
}

fn instruction_completion(definition: &Definition) -> Completion {
    Completion {
        label: definition.name.into(),
        symbol: Symbol::Keyword,
        detail: definition.form(),
        doc: definition.help.into(),
    }
}

fn label_completion(label: Label) -> Completion {
    Completion {
        label: label.word.text.into(),
        symbol: Symbol::Function,
        detail: format!("instruction {}", label.pc),
        doc: String::new(),
    }
}

fn register_completion(number: u32) -> Completion {
    Completion {
        label: format!("R{number}"),
        symbol: Symbol::Variable,
        detail: "register".into(),
        doc: register_help(number),
    }
}

/// Markdown about the word at an offset.
pub fn hover(text: &str, offset: u32) -> Option<String> {
    let (word, is_instruction) = word_at(text, offset)?;
    if is_instruction {
        let definition = Definition::named(word.text)?;
        Some(format!("`{}`\n\n{}", definition.form(), definition.help))
    } else if let Some(label) = label_named(text, word.text) {
        Some(format!("A label for instruction {}.", label.pc))
    } else {
        let number = word.register()?;
        Some(format!("`R{number}`\n\n{}", register_help(number)))
    }
}

/// Where the label at an offset is defined.
pub fn definition(text: &str, offset: u32) -> Option<Span> {
    let (word, _) = word_at(text, offset)?;
    Some(label_named(text, word.text)?.word.span)
}

/// Every mention of the label or the register at an offset.
pub fn references(text: &str, offset: u32) -> Vec<Span> {
    let mentions = mentions(text);
    let Some(&(_, named)) = mentions.iter().find(|(span, _)| span.start <= offset && offset <= span.end)
    else {
        return Vec::new();
    };
    mentions.into_iter().filter(|(_, other)| *other == named).map(|(span, _)| span).collect()
}

/// The places to write a new name for the label at an offset, or why not.
pub fn rename(text: &str, offset: u32, name: &str) -> Result<Vec<Span>, String> {
    let places = references(text, offset);
    if places.is_empty() {
        return Err(NOTHING_TO_RENAME.into());
    }
    if !labels(text).iter().any(|label| places.contains(&label.word.span)) {
        return Err("a register keeps its name; only a label can be renamed".into());
    }
    let is_one_word = !name.contains(|character| separates(character) || matches!(character, ':' | ';'));
    let is_register = Word { text: name, span: Span::default() }.register().is_some();
    let starts_as_a_name =
        name.starts_with(|first: char| !first.is_ascii_digit() && !matches!(first, '+' | '-'));
    if !is_one_word || !starts_as_a_name || is_register {
        return Err(format!("`{name}` cannot be a label"));
    }
    if label_named(text, name).is_some_and(|label| !places.contains(&label.word.span)) {
        return Err(format!("`{name}` would clash with another label"));
    }
    Ok(places)
}

/// The labels, each with the instructions up to the next.
pub fn outline(file: FileId, text: &str) -> Vec<Outline> {
    let mut entries: Vec<Outline> = Vec::new();
    for line in lines(text) {
        for label in line.labels {
            let span = Span { file, ..label.span };
            let name = label.text.into();
            entries.push(Outline {
                name,
                symbol: Symbol::Function,
                span,
                extent: span,
                children: Vec::new(),
            });
        }
        if let (Some(entry), Some(last)) = (entries.last_mut(), line.words.last()) {
            entry.extent.end = last.span.end;
        }
    }
    entries
}

#[derive(Clone, Copy, PartialEq)]
enum Named<'a> {
    Label(&'a str),
    Register(u32),
}

/// The words that name a label or a register, as the assembler reads them.
fn mentions(text: &str) -> Vec<(Span, Named<'_>)> {
    let defined: HashSet<&str> = labels(text).iter().map(|label| label.word.text).collect();
    let mut found = Vec::new();
    for line in lines(text) {
        found.extend(line.labels.iter().map(|label| (label.span, Named::Label(label.text))));
        let Some((name, operands)) = line.words.split_first() else { continue };
        let branches =
            Definition::named(name.text).is_some_and(|definition| definition.shape == Shape::Branches);
        for (index, word) in operands.iter().enumerate() {
            let is_label = defined.contains(word.text) && matches!(number(*word), Ok(None));
            let is_target = branches && index + 1 == operands.len();
            match word.register() {
                Some(register) if !(is_label && is_target) => {
                    found.push((word.span, Named::Register(register)))
                }
                _ if is_label => found.push((word.span, Named::Label(word.text))),
                _ => {}
            }
        }
    }
    found
}

fn register_help(number: u32) -> String {
    let start = match number {
        5 => "In a launch with blocks, it starts as the block's number.".into(),
        6 => "In a launch with blocks, it starts as the thread's number in its block.".into(),
        7 => "It starts as the thread's id.".into(),
        _ => format!("It starts as `args[{number}]` of the launch, or else as 0."),
    };
    format!("A 32-bit signed register; each thread has its own. {start}")
}

/// The word that holds an offset or ends at it, and whether it stands where an instruction's name does.
fn word_at(text: &str, offset: u32) -> Option<(Word<'_>, bool)> {
    let words = lines(text).flat_map(|line| {
        let labels = line.labels.into_iter().map(|label| (label, false));
        labels.chain(line.words.into_iter().enumerate().map(|(index, word)| (word, index == 0)))
    });
    words.take_while(|(word, _)| word.span.start <= offset).last().filter(|(word, _)| offset <= word.span.end)
}

fn labels(text: &str) -> Vec<Label<'_>> {
    let mut found = Vec::new();
    let mut pc = 0;
    for line in lines(text) {
        found.extend(line.labels.iter().map(|&word| Label { word, pc }));
        if !line.words.is_empty() {
            pc += 1;
        }
    }
    found
}

/// The last of that name, as for a jump.
fn label_named<'a>(text: &'a str, name: &str) -> Option<Label<'a>> {
    labels(text).into_iter().rfind(|label| label.word.text == name)
}
