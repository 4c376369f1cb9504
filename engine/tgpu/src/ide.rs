//! What an editor asks about assembly. It works on text that does not assemble. Offsets are bytes.

use warpscope_base::source::Span;

use crate::instructions::{Definition, Shape, TABLE};
use crate::scanner::{Word, lines, separates};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Instruction,
    Register,
    Label,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// For an instruction, how it is written.
    pub detail: String,
    /// Markdown.
    pub help: String,
}

/// The instruction being written before an offset, and which of its operands the offset is in.
pub fn signature(text: &str, offset: u32) -> Option<(&'static Definition, usize)> {
    let words = finished_words(text, offset)?;
    Some((Definition::named(words.first()?)?, words.len() - 1))
}

/// The words of the line, less its labels and the word being typed. `None` in a comment.
fn finished_words(text: &str, offset: u32) -> Option<Vec<&str>> {
    let line = text.get(..offset as usize)?.rsplit(['\n', '\r']).next()?;
    let finished = line.trim_end_matches(|character| !separates(character) && character != ':');
    let words = lines(finished).flat_map(|line| line.words).map(|word| word.text);
    (!line.contains(';')).then(|| words.collect())
}

pub fn completions(text: &str, offset: u32) -> Vec<Completion> {
    let instruction = |it: &Definition| Completion {
        label: it.name.into(),
        kind: CompletionKind::Instruction,
        detail: it.form(),
        help: it.help.into(),
    };
    if finished_words(text, offset).is_some_and(|words| words.is_empty()) {
        return TABLE.iter().map(instruction).collect();
    }
    let Some((definition, operand)) = signature(text, offset) else { return Vec::new() };
    let operands = definition.operands().len();
    if operand >= operands {
        return Vec::new();
    }
    if definition.shape == Shape::Branches && operand + 1 == operands {
        let label = |(word, pc): (Word, u32)| Completion {
            label: word.text.into(),
            kind: CompletionKind::Label,
            detail: format!("instruction {pc}"),
            help: String::new(),
        };
        return labels(text).into_iter().map(label).collect();
    }
    let last = lines(text).flat_map(|line| line.words).filter_map(|word| word.register()).max();
    let register = |number| Completion {
        label: format!("R{number}"),
        kind: CompletionKind::Register,
        detail: "register".into(),
        help: register_help(number),
    };
    (0..=last.unwrap_or(0).clamp(7, 255)).map(register).collect()
}

/// The word at an offset, and Markdown about it.
pub fn hover(text: &str, offset: u32) -> Option<(Span, String)> {
    let (word, is_instruction) = word_at(text, offset)?;
    let help = if is_instruction {
        Definition::named(word.text).map(|it| format!("`{}`\n\n{}", it.form(), it.help))?
    } else if let Some((_, pc)) = label_named(text, word.text) {
        format!("A label for instruction {pc}.")
    } else {
        word.register().map(|number| format!("`R{number}`\n\n{}", register_help(number)))?
    };
    Some((word.span, help))
}

/// Where the label at an offset is defined.
pub fn definition(text: &str, offset: u32) -> Option<Span> {
    label_named(text, word_at(text, offset)?.0.text).map(|(label, _)| label.span)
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

fn word_at(text: &str, offset: u32) -> Option<(Word<'_>, bool)> {
    let words = lines(text).flat_map(|line| {
        let labels = line.labels.into_iter().map(|label| (label, false));
        labels.chain(line.words.into_iter().enumerate().map(|(index, word)| (word, index == 0)))
    });
    words.take_while(|(word, _)| word.span.start <= offset).last().filter(|(word, _)| offset <= word.span.end)
}

/// Each label, with the number of its instruction.
fn labels(text: &str) -> Vec<(Word<'_>, u32)> {
    let (mut found, mut pc) = (Vec::new(), 0);
    for line in lines(text) {
        found.extend(line.labels.iter().map(|label| (*label, pc)));
        pc += u32::from(!line.words.is_empty());
    }
    found
}

fn label_named<'a>(text: &'a str, name: &str) -> Option<(Word<'a>, u32)> {
    labels(text).into_iter().rfind(|(label, _)| label.text == name)
}
