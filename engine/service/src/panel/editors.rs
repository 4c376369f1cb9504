//! The editor for a script's type, as its attributes shape it.

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::layout::{self, COMPONENTS};
use warpscope_host::Compiled;
use warpscope_protocol::panel::{Editor, NumberStyle, Part, Shows};
use warpscope_script::ir::{self, Attributes, Scalar, StructKind, Type};

/// Boxes of one field. A struct may hold lists of itself, so this also ends that recursion.
const MAX_PARTS: u32 = 512;
const MAX_DEPTH: u32 = 6;
/// A box holds a `double`, in which whole numbers are exact up to here.
const MAX_EXACT: f64 = 9_007_199_254_740_991.0;
/// A range up to here, such as one to `float.MaxValue`, means "no upper end", which a slider cannot show.
const UNBOUNDED: f64 = 1e38;

pub(super) fn editor(compiled: &Compiled, ty: &Type, attributes: &Attributes) -> Editor {
    let program = compiled.ir();
    let is_nullable = program.kind_of(ty) == Some(StructKind::Nullable);
    let value = elements_of(program, ty).map_or_else(|| ty.clone(), |(element, _)| element);
    let has_layout = !is_nullable && program.layout(&value).is_some();
    let mut editors = Editors { compiled, program, has_layout, parts_left: MAX_PARTS };
    // An array that the GPU can hold is a table, unless it asks to be a list, which has only one dimension.
    if let Some((element, rank)) = elements_of(program, ty)
        && let Some(layout) = program.element_layout(&element)
        && (!attributes.list || rank > 1)
    {
        let shows = match attributes {
            Attributes { file: true, .. } => Shows::File,
            Attributes { table: true, .. } => Shows::Table,
            _ => Shows::Summary,
        };
        let mut columns = Vec::new();
        flatten(Part::new(0, "", editors.of(&element, attributes, 0)), &layout, &mut columns);
        return Editor::Array { shows, columns };
    }
    editors.of(ty, attributes, 0)
}

/// The element and the rank of an array or a `List<T>`.
fn elements_of(program: &ir::Program, ty: &Type) -> Option<(Type, u8)> {
    match program.list_item(ty) {
        Some(item) => Some((item, 1)),
        None => ty.element().filter(|_| program.class_of(ty).is_none()),
    }
}

/// Whether a control can give a field a value, and lose nothing. An object in the field itself is changed in place.
pub(super) fn can_be_set(compiled: &Compiled, ty: &Type) -> bool {
    let program = compiled.ir();
    let is_object = program.kind_of(ty) == Some(StructKind::Object);
    is_object || can_be_made(compiled, ty, 0)
}

/// Whether what a control shows of a value is all that there is to it.
fn can_be_made(compiled: &Compiled, ty: &Type, depth: u32) -> bool {
    let program = compiled.ir();
    if let Some((element, _)) = elements_of(program, ty) {
        return depth > MAX_DEPTH || can_be_made(compiled, &element, depth + 1);
    }
    if let Some(class) = program.class_of(ty) {
        let derives = |other: &ir::Struct| other.supertypes.contains(&class);
        let has_subclasses = program.structs.iter().filter(|other| derives(other)).count() > 1;
        return !has_subclasses
            && program[class].fields.iter().all(|field| compiled.is_edited_in_object(field));
    }
    match ty {
        Type::Struct(id) if depth <= MAX_DEPTH => {
            program[*id].fields.iter().all(|field| can_be_made(compiled, &field.ty, depth + 1))
        }
        _ => true,
    }
}

/// A member's name as a label: `maxSpeed` stays as it is, so that it can be found in the code.
pub(super) fn label(path: &str, attributes: &Attributes) -> String {
    attributes.label.clone().unwrap_or_else(|| path.rsplit('.').next().unwrap_or(path).into())
}

/// Adds a column for each scalar of `part`, whose index is its first word.
fn flatten(part: Part, ty: &layout::Type, columns: &mut Vec<Part>) {
    let inner_parts = match &part.editor {
        Editor::Row(inner) | Editor::Parts(inner) => inner.clone(),
        Editor::Color => {
            let channel = |(index, name)| Part::new(index, name, Editor::of(&layout::Type::F32));
            (0..ty.part_count()).zip(["r", "g", "b", "a"]).map(channel).collect()
        }
        Editor::Other | Editor::Password(_) => return,
        _ => return columns.push(part),
    };
    for inner in inner_parts {
        let Some((offset, ty)) = ty.part(inner.index) else { continue };
        let joint = if part.label.is_empty() || inner.label.starts_with('[') { "" } else { "." };
        let column = Part {
            index: part.index + offset / 4,
            label: format!("{}{joint}{}", part.label, inner.label),
            read_only: part.read_only || inner.read_only,
            ..inner
        };
        flatten(column, &ty, columns);
    }
}

struct Editors<'a> {
    compiled: &'a Compiled,
    program: &'a ir::Program,
    /// The field is read from its words, where a nullable is a struct like any other.
    has_layout: bool,
    parts_left: u32,
}

impl Editors<'_> {
    fn of(&mut self, ty: &Type, attributes: &Attributes, depth: u32) -> Editor {
        if self.parts_left == 0 || depth > MAX_DEPTH {
            return Editor::Other;
        }
        self.parts_left -= 1;
        match *ty {
            Type::String if attributes.password => Editor::Password(Box::new(Editor::Text)),
            Type::String => Editor::Text,
            Type::Scalar(scalar) if attributes.password => {
                Editor::Password(Box::new(number(plain_style(scalar), attributes)))
            }
            Type::Scalar(Scalar::Bool) => Editor::Flag,
            Type::Scalar(scalar) => number(plain_style(scalar), attributes),
            Type::Small(small) => number(NumberStyle::of(small.packed()), attributes),
            Type::Enum(id) => Editor::Choice(self.program[id].variants.clone()),
            Type::Vector(Scalar::Float, 3 | 4) if attributes.color => Editor::Color,
            Type::Vector(scalar, size) => {
                let component = |(index, name)| {
                    Part::new(index, name, self.of(&Type::Scalar(scalar), attributes, depth + 1))
                };
                Editor::Row((0..size.into()).zip(COMPONENTS).map(component).collect())
            }
            Type::Matrix(rows, columns) => {
                let row_type = Type::Vector(Scalar::Float, columns);
                let row =
                    |index| Part::new(index, format!("[{index}]"), self.of(&row_type, attributes, depth + 1));
                Editor::Parts((0..rows.into()).map(row).collect())
            }
            Type::Struct(id) if self.program[id].kind == StructKind::Nullable && !self.has_layout => {
                let inner = &self.program[id].fields[1].ty;
                let value = self.of(inner, attributes, depth + 1);
                Editor::Optional { blank: blank(self.program, inner, &value), value: Box::new(value) }
            }
            Type::Struct(id) => Editor::Parts(self.members(id, attributes, depth + 1)),
            Type::Array(..) if let Some((element, 1)) = elements_of(self.program, ty) => {
                let item = self.of(&element, attributes, depth + 1);
                Editor::List { blank: blank(self.program, &element, &item), item: Box::new(item) }
            }
            Type::Array(..) if let Some(class) = self.program.class_of(ty) => {
                Editor::Parts(self.members(class, attributes, depth + 1))
            }
            _ => Editor::Other,
        }
    }

    /// Members have attributes of their own. Of the whole struct's, only `Password` reaches them.
    fn members(&mut self, id: ir::StructId, of_whole: &Attributes, depth: u32) -> Vec<Part> {
        let mut parts = Vec::new();
        for (index, field) in (0..).zip(&self.program[id].fields) {
            let is_object = self.program[id].kind.is_object();
            if field.attributes.hidden || (is_object && !self.compiled.is_edited_in_object(field)) {
                continue;
            }
            let password = of_whole.password || field.attributes.password;
            let own = Attributes { password, ..field.attributes.clone() };
            let editor = self.of(&field.ty, &own, depth);
            parts.push(Part {
                member: Some(field.name.clone()),
                tooltip: own.tooltip.clone(),
                read_only: own.read_only,
                ..Part::new(index, label(&field.name, &own), editor)
            });
        }
        parts
    }
}

/// A list's new item: zeros, or the nearest number that its range allows.
fn blank(program: &ir::Program, ty: &Type, editor: &Editor) -> Json {
    match (editor, ty) {
        (Editor::Number(style), _) => {
            let [least, most] = style.limits;
            let preferred: f64 = if style.pow2 { 1.0 } else { 0.0 };
            let number = preferred.max(least).min(most);
            if style.is_whole { (number as i64).into() } else { number.into() }
        }
        (Editor::Optional { .. }, _) => Json::Null,
        (Editor::Parts(_), Type::Array(object, _)) => blank(program, object, editor),
        (Editor::Parts(parts), Type::Struct(id)) => {
            let member = |part: &Part| {
                let field = &program[*id].fields[part.index as usize];
                (field.name.clone(), blank(program, &field.ty, &part.editor))
            };
            parts.iter().map(member).collect()
        }
        (Editor::Row(parts), Type::Vector(scalar, _)) => {
            parts.iter().map(|part| blank(program, &Type::Scalar(*scalar), &part.editor)).collect()
        }
        (Editor::Password(inner), _) => blank(program, ty, inner),
        (_, Type::String) => "".into(),
        _ => program.layout(ty).map_or(Json::Array(Vec::new()), |layout| json::decode(&layout, &[])),
    }
}

fn number(plain: NumberStyle, attributes: &Attributes) -> Editor {
    let tidy = |number: f64| if plain.is_whole { number } else { as_written(number) };
    let [mut least, mut most] = plain.limits;
    if let Some((low, high)) = attributes.range {
        least = tidy(low).max(least);
        most = tidy(high).min(most);
    }
    let wants_slider = attributes.range.is_some() && !attributes.no_slider;
    Editor::Number(NumberStyle {
        limits: [least, most],
        has_slider: wants_slider && least < most && most < UNBOUNDED,
        step: attributes.step.filter(|step| *step > 0.0).map(tidy),
        pow2: attributes.pow2,
        log: attributes.log && least > 0.0,
        format: attributes.format.clone().unwrap_or_default(),
        unit: attributes.unit.clone().unwrap_or_default(),
        ..plain
    })
}

/// The style of a number with no attributes.
fn plain_style(scalar: Scalar) -> NumberStyle {
    if !scalar.is_wide() {
        return NumberStyle::of(scalar.layout());
    }
    let limits = match scalar {
        Scalar::Double => [f64::MIN, f64::MAX],
        Scalar::Long => [-MAX_EXACT, MAX_EXACT],
        _ => [0.0, MAX_EXACT],
    };
    NumberStyle { limits, is_whole: scalar.is_integer(), ..NumberStyle::default() }
}

/// `0.1f` reaches us as 0.10000000149. A float's shortest text gives 0.1 back.
fn as_written(number: f64) -> f64 {
    let float = number as f32;
    if f64::from(float) != number {
        return number;
    }
    float.to_string().parse().unwrap_or(number)
}
