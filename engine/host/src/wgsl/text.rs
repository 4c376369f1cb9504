//! WGSL text that carries its source map inside it, as control characters, so that pieces can be joined and
//! moved like any string. [`finish`] takes the marks out and indents. No text of the user's but names gets here.

use warpscope_base::layout::Type;
use warpscope_base::shader::{MappedName, Mapping, Role, SourceMap};
use warpscope_base::source::{FileId, Span};

const OPEN: char = '\u{1}';
const END_OF_MARK: char = '\u{2}';
pub const CLOSE: char = '\u{3}';
const NAME: char = '\u{4}';
/// Stands for a declaration's own name until it has one.
pub const OWN_NAME: &str = "\u{5}";

const ROLES: [Role; 3] = [Role::Statement, Role::Expression, Role::PlainAccess];

pub fn open(role: Role, span: Span) -> String {
    let role = ROLES.iter().position(|it| *it == role).unwrap_or(0);
    format!("{OPEN}{role},{},{},{}{END_OF_MARK}", span.file.0, span.start, span.end)
}

pub fn marked(role: Role, span: Span, text: &str) -> String {
    format!("{}{text}{CLOSE}", open(role, span))
}

/// Goes just before a name that is being declared. `index` is into the list that [`finish`] gets.
pub fn name_mark(index: usize) -> String {
    format!("{NAME}{index}{END_OF_MARK}")
}

pub fn without_marks(text: &str) -> String {
    let mut inside = false;
    let visible = |character: &char| {
        let hidden = inside || matches!(*character, OPEN | NAME | CLOSE);
        inside = matches!(*character, OPEN | NAME) || (inside && *character != END_OF_MARK);
        !hidden
    };
    text.chars().filter(visible).collect()
}

pub fn finish(source: &str, names: &[(String, Option<Type>)]) -> (String, SourceMap) {
    let (mut text, mut map) = (String::new(), SourceMap::default());
    let (mut depth, mut open) = (0_usize, Vec::new());
    for line in source.lines() {
        let plain = without_marks(line);
        depth -= usize::from(plain.starts_with('}') && depth > 0);
        if !plain.is_empty() {
            text.push_str(&"    ".repeat(depth));
        }
        depth += usize::from(plain.ends_with('{'));
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            let at = text.len() as u32;
            let mut numbers = || -> Vec<u32> {
                let mark: String = characters.by_ref().take_while(|it| *it != END_OF_MARK).collect();
                mark.split(',').filter_map(|number| number.parse().ok()).collect()
            };
            match character {
                OPEN => {
                    if let [role, file, start, end] = numbers()[..] {
                        let source = Span { file: FileId(file as u16), start, end };
                        open.push(Mapping { generated: at..at, source, role: ROLES[role as usize] });
                    }
                }
                CLOSE => {
                    map.mappings
                        .extend(open.pop().map(|it| Mapping { generated: it.generated.start..at, ..it }));
                }
                NAME => {
                    let (name, ty) = names[numbers()[0] as usize].clone();
                    map.names.push(MappedName { declared_at: at, name, ty });
                }
                _ => text.push(character),
            }
        }
        text.push('\n');
    }
    (text, map)
}
