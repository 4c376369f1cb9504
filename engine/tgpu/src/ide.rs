//! What an editor asks about assembly. It works on text that does not assemble. Offsets are bytes.

use warpscope_base::ide::{Completion, Signature, Signatures, Symbol};
use warpscope_base::source::Span;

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
