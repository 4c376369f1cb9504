//! From text to an [`Assembly`], with every mistake reported at its own word.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Sources, Span};
use warpscope_base::words::{closest, count, suggest};

use crate::assembly::{Assembly, Instruction, Operand};
use crate::instructions::{Definition, Opcode, Shape, TABLE};
use crate::scanner::{Word, lines};

pub const MAX_INSTRUCTIONS: usize = 65_536;
const MAX_FINDINGS: usize = 100;

/// Assembles the main file.
pub fn assemble(sources: &Sources) -> Result<Assembly, Vec<Finding>> {
    let file = sources.file(FileId::MAIN);
    let mut assembler = Assembler::default();
    assembler.collect_labels(&file.text)?;

    let mut instructions = Vec::new();
    let mut errors = Vec::new();
    for (pc, line) in (0..).zip(lines(&file.text).filter(|line| !line.words.is_empty())) {
        match assembler.instruction(pc, line.words[0], &line.words[1..]) {
            Ok(instruction) => instructions.push(instruction),
            Err(finding) => errors.push(finding),
        }
        if errors.len() == MAX_FINDINGS {
            break;
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let name = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
    Ok(Assembly {
        name: name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
        instructions,
        registers: assembler.registers.into_iter().collect(),
        warnings: assembler.warnings,
    })
}

struct Label {
    /// The number of the instruction that it names.
    pc: i32,
    span: Span,
}

#[derive(Default)]
struct Assembler<'a> {
    labels: BTreeMap<&'a str, Label>,
    /// In instructions.
    length: i32,
    registers: BTreeSet<u8>,
    warnings: Vec<Finding>,
}

fn error(span: Span, message: String) -> Finding {
    Finding::new(Kind::CompileError, span, message)
}

impl<'a> Assembler<'a> {
    fn warn(&mut self, span: Span, other: Option<Span>, message: String) {
        if self.warnings.len() < MAX_FINDINGS {
            self.warnings.push(Finding::new(Kind::CompileWarning, span, message).with_other(other));
        }
    }

    fn collect_labels(&mut self, text: &'a str) -> Result<(), Finding> {
        for line in lines(text) {
            for label in line.labels {
                if let Some(earlier) =
                    self.labels.insert(label.text, Label { pc: self.length, span: label.span })
                {
                    let message =
                        format!("the label {} is defined twice; jumps go to the last", label.quoted());
                    self.warn(label.span, Some(earlier.span), message);
                }
            }
            let Some(first) = line.words.first() else { continue };
            if self.length as usize == MAX_INSTRUCTIONS {
                let message = format!("a program can have at most {MAX_INSTRUCTIONS} instructions");
                return Err(
                    Finding::new(Kind::Limit, first.span, message).with_help("use a loop, or split it")
                );
            }
            self.length += 1;
        }
        Ok(())
    }

    fn instruction(&mut self, pc: i32, name: Word, operands: &[Word]) -> Result<Instruction, Finding> {
        let definition = Definition::named(name.text).ok_or_else(|| unknown_instruction(name, operands))?;
        let span = name.span.to(operands.last().map_or(name.span, |last| last.span));
        let wanted = definition.operands().len();
        if operands.len() != wanted {
            return Err(wrong_operand_count(definition, operands, span));
        }

        let zero = Operand::number(0);
        let mut instruction = Instruction {
            opcode: definition.opcode,
            destination: 0,
            sources: [zero; Instruction::SOURCES],
            target: zero,
            span,
        };
        let mut sources = operands;
        if definition.shape == Shape::Computes {
            instruction.destination = self.destination(definition, operands[0])?;
            sources = &operands[1..];
        }
        for (slot, word) in instruction.sources.iter_mut().zip(&sources[..definition.sources.len()]) {
            *slot = self.operand(*word)?;
        }
        if definition.shape == Shape::Branches {
            instruction.target = self.target(pc, definition, operands[wanted - 1])?;
        }
        Ok(instruction)
    }

    fn destination(&mut self, definition: &Definition, word: Word) -> Result<u8, Finding> {
        self.register(word)?.ok_or_else(|| {
            let message = format!(
                "`{}` puts its result in a register, and {} is not one",
                definition.name,
                word.quoted()
            );
            error(word.span, message).with_help(format!("write `{}`", definition.form()))
        })
    }

    /// `None` for a word that is not spelt like a register.
    fn register(&mut self, word: Word) -> Result<Option<u8>, Finding> {
        let Some(number) = word.register() else { return Ok(None) };
        let register = u8::try_from(number).map_err(|_| {
            error(word.span, format!("there is no register {}", word.quoted()))
                .with_help("registers go from `R0` to `R255`")
        })?;
        self.registers.insert(register);
        Ok(Some(register))
    }

    fn operand(&mut self, word: Word) -> Result<Operand, Finding> {
        if let Some(register) = self.register(word)? {
            return Ok(Operand::register(register));
        }
        if let Some(number) = number(word)? {
            return Ok(Operand::number(number));
        }
        match self.labels.get(word.text) {
            Some(label) => Ok(Operand::number(label.pc)),
            None => Err(self.unknown_operand(word)),
        }
    }

    fn target(&mut self, pc: i32, definition: &Definition, word: Word) -> Result<Operand, Finding> {
        let target = match self.labels.get(word.text) {
            // Where a label is spelt like a register, a jump means the label.
            Some(label) if word.register().is_some() => Operand::number(label.pc),
            None if word.register().is_none() && number(word)?.is_none() => {
                let help = if self.labels.is_empty() {
                    "define it with a colon, before the instruction that it names".into()
                } else {
                    suggest(word.text, self.labels.keys().copied())
                };
                return Err(error(word.span, format!("there is no label {}", word.quoted())).with_help(help));
            }
            _ => self.operand(word)?,
        };

        if let Some(to) = target.as_number() {
            if to == pc && definition.opcode != Opcode::JMP {
                let message = "a branch to itself does not wait: the thread goes on to the next instruction";
                self.warn(word.span, None, message.into());
            } else if !(0..=self.length).contains(&to) {
                let message = format!("there is no instruction number {to}, so this jump ends the thread");
                self.warn(word.span, None, message);
            }
        }
        Ok(target)
    }

    fn unknown_operand(&self, word: Word) -> Finding {
        let bare = Word { text: word.text.trim_matches(['[', ']', '(', ')', '#', '$', '%']), ..word };
        let help = if bare.register().is_some() || bare.text.parse::<i32>().is_ok() {
            format!("write it bare, as {}", bare.quoted())
        } else if word.text.parse::<f64>().is_ok() {
            "values are whole numbers, written in plain digits".into()
        } else if word.text.starts_with(['−', '–']) {
            "write a minus sign as `-`".into()
        } else if let Some(label) = closest(word.text, self.labels.keys().copied()) {
            format!("did you mean `{label}`?")
        } else {
            "write a register such as `R1`, or a whole number such as `-5`".into()
        };
        error(word.span, format!("{} is not a register, a number or a label", word.quoted())).with_help(help)
    }
}

/// Decimal, or the 32 bits after `0x`.
pub(crate) fn number(word: Word) -> Result<Option<i32>, Finding> {
    let unsigned = word.text.strip_prefix(['-', '+']).unwrap_or(word.text);
    let (digits, radix) = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (unsigned, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Ok(None);
    }

    // The digits are sound, so only too many of them can fail.
    let size = i64::from_str_radix(digits, radix).unwrap_or(i64::MAX);
    let value = if word.text.starts_with('-') { -size } else { size };
    let fits = i32::try_from(value).is_ok() || (radix == 16 && u32::try_from(value).is_ok());
    if !fits {
        return Err(error(word.span, format!("{} does not fit in 32 bits", word.quoted()))
            .with_help("values go from -2147483648 to 2147483647"));
    }
    Ok(Some(value as i32))
}

fn wrong_operand_count(definition: &Definition, operands: &[Word], span: Span) -> Finding {
    if let Some(comment) = operands.iter().find(|word| is_foreign_comment(word)) {
        return foreign_comment(*comment);
    }
    let wanted = count(definition.operands().len() as u64, "operand");
    let message = format!("`{}` takes {wanted}, not {}", definition.name, operands.len());
    error(span, message).with_help(format!("write `{}`", definition.form()))
}

/// Whether it starts a comment in another language. `#5` is rather a number, as other assemblers write one.
fn is_foreign_comment(word: &Word) -> bool {
    ["//", "/*"].iter().any(|mark| word.text.starts_with(mark))
        || word.text.strip_prefix('#').is_some_and(|rest| rest.parse::<i64>().is_err())
}

fn foreign_comment(word: Word) -> Finding {
    error(word.span, format!("{} does not start a comment", word.quoted()))
        .with_help("comments start with `;`")
}

/// What people bring from other assembly languages, and how it is said here.
const HABITS: &[(&[&str], &str)] = &[
    (&["SUB", "DEC"], "add a negative number, or `MUL` by -1 first"),
    (&["INC"], "write `ADD Rd, Rd, 1`"),
    (&["MOV", "MOVE", "LI", "CONST"], "did you mean `SET`?"),
    (&["LOAD", "LDR", "LW"], "did you mean `LD`?"),
    (&["STORE", "STR", "SW"], "did you mean `ST`?"),
    (&["HALT", "HLT", "RET", "EXIT", "END"], "a thread ends after the last line, or at `done: JMP done`"),
    (&["BARRIER", "BAR"], "did you mean `SYNC`, or `SYNCB` for one block?"),
];

fn unknown_instruction(name: Word, operands: &[Word]) -> Finding {
    if is_foreign_comment(&name) {
        return foreign_comment(name);
    }
    let names = || TABLE.iter().map(|definition| definition.name);
    let habit =
        HABITS.iter().find(|(names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name.text)));
    let help = match habit {
        Some((_, advice)) => (*advice).to_owned(),
        None if operands.is_empty() && closest(name.text, names()).is_none() => {
            "a label needs a colon after it".into()
        }
        None if operands.last().is_some_and(|last| last.text.ends_with(':')) => {
            "a label is one word, with no spaces".into()
        }
        None => suggest(name.text, names()),
    };
    error(name.span, format!("there is no instruction {}", name.quoted())).with_help(help)
}
