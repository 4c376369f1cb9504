//! WGSL text that carries its source map inside it, as control characters, so that pieces can be joined and
//! moved like any string. [`finish`] takes the marks out and indents. No text of the user's but names gets here.

use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::layout::Type;
use warpscope_base::shader::{MappedName, Mapping, Role, SourceMap};
use warpscope_base::source::{FileId, Span};
use warpscope_script::ir::Stmt;

/// Starts a mapping. Its role, file, start and end follow, then [`END_OF_MARK`], then the text up to a [`CLOSE`].
const OPEN: char = '\u{1}';
const END_OF_MARK: char = '\u{2}';
pub const CLOSE: char = '\u{3}';
const NAME: char = '\u{4}';
/// Stands for a declaration's own name until it has one.
pub const OWN_NAME: &str = "\u{5}";

const ROLES: [Role; 3] = [Role::Statement, Role::Expression, Role::PlainAccess];

pub fn open(role: Role, span: Span) -> String {
    let role = ROLES.iter().position(|listed| *listed == role).or_broken("a mark can hold every role");
    format!("{OPEN}{role},{},{},{}{END_OF_MARK}", span.file.0, span.start, span.end)
}

pub fn marked(role: Role, span: Span, text: &str) -> String {
    if span == Stmt::HIDDEN { text.into() } else { format!("{}{text}{CLOSE}", open(role, span)) }
}

/// Goes just before a name that is being declared. `index` is into the list that [`finish`] gets.
pub fn name_mark(index: usize) -> String {
    format!("{NAME}{index}{END_OF_MARK}")
}

pub fn without_marks(text: &str) -> String {
    let mut plain = String::new();
    let mut is_in_mark = false;
    for character in text.chars() {
        match character {
            OPEN | NAME => is_in_mark = true,
            END_OF_MARK => is_in_mark = false,
            CLOSE => {}
            _ if is_in_mark => {}
            _ => plain.push(character),
        }
    }
    plain
}

/// A variable or a function as the debugger shows it.
pub struct ShownName {
    pub name: String,
    /// Where the script's type says more than WGSL's.
    pub ty: Option<Type>,
}

pub fn finish(source: &str, names: &[ShownName]) -> (String, SourceMap) {
    let mut output = Output { text: String::new(), map: SourceMap::default(), open: Vec::new(), names };
    let mut depth = 0_usize;
    for line in source.lines() {
        let plain = without_marks(line);
        if plain.starts_with('}') {
            depth = depth.saturating_sub(1);
        }
        if !plain.is_empty() {
            output.text.push_str(&"    ".repeat(depth));
        }
        output.add_line(line);
        if plain.ends_with('{') {
            depth += 1;
        }
    }
    (output.text, output.map)
}

struct Output<'a> {
    text: String,
    map: SourceMap,
    /// The mappings whose [`CLOSE`] is still to come.
    open: Vec<Mapping>,
    names: &'a [ShownName],
}

impl Output<'_> {
    fn add_line(&mut self, line: &str) {
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            match character {
                OPEN | NAME => {
                    let mark: String = characters.by_ref().take_while(|next| *next != END_OF_MARK).collect();
                    self.add_mark(character, &mark);
                }
                CLOSE => {
                    if let Some(mut mapping) = self.open.pop() {
                        mapping.generated.end = self.text.len() as u32;
                        self.map.mappings.push(mapping);
                    }
                }
                _ => self.text.push(character),
            }
        }
        self.text.push('\n');
    }

    fn add_mark(&mut self, kind: char, mark: &str) {
        let at = self.text.len() as u32;
        let numbers: Vec<u32> = mark.split(',').filter_map(|number| number.parse().ok()).collect();
        match (kind, &numbers[..]) {
            (OPEN, &[role, file, start, end]) => {
                let source = Span { file: FileId(file as u16), start, end };
                self.open.push(Mapping { generated: at..at, source, role: ROLES[role as usize] });
            }
            (NAME, &[index]) => {
                let ShownName { name, ty } = &self.names[index as usize];
                self.map.names.push(MappedName { declared_at: at, name: name.clone(), ty: ty.clone() });
            }
            _ => invariant::broken("a mark in generated WGSL is whole"),
        }
    }
}
