//! Makes the kernel of each call that a test case makes store what the call returns, in a buffer named after the call.
//!
//! A buffer cannot hold a `bool`, so it gets a twin of the type that has a `u32` for each, and is reflected with `bool`s.

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::link::Call;
use warpscope_base::mapped::{Edit, MappedText};
use warpscope_base::reflection::Reflection;
use warpscope_base::shader::Shader;
use warpscope_wgsl_link::calls::VALUE;
use warpscope_wgsl_typed::ir;

use crate::checked::valid;
use crate::layout::scalar;
use crate::reflect::free_bindings;

pub(crate) struct Returns {
    pub text: MappedText,
    /// For each buffer's name in the text, its call and the type that it returns.
    shown: BTreeMap<String, (String, Type)>,
}

impl Returns {
    /// `checked` is `linked` as it compiles.
    pub fn add(linked: &MappedText, checked: &Shader, calls: &[Call]) -> Result<Self, Vec<Finding>> {
        let module = &valid(checked)?.module;
        // No kernel uses two of them, so they can share a binding.
        let free = free_bindings(module).next();
        let binding = free.ok_or_else(|| Finding::internal("a module leaves a binding free"))?.binding;

        let mut writer = Writer::default();
        let mut declarations = MappedText::default();
        let mut stores = Vec::new();
        let mut shown = BTreeMap::new();
        for (index, call) in calls.iter().enumerate() {
            let refuse =
                |cause: &str| Finding::new(Kind::CompileError, call.span, format!("`{}` {cause}", call.text));
            let entry = Call::entry(index);
            let kernel = module.functions.iter().find(|function| function.name.text == entry);
            let value =
                kernel.and_then(|kernel| kernel.locals.iter().rfind(|local| local.name.text == VALUE));
            let (Some(value), Some(end)) = (value, end_of_kernel(linked.text(), &entry)) else {
                return Err(refuse("is not one expression").into());
            };
            let Some(twin) = writer.twin(&value.ty) else {
                return Err(refuse(&format!("is a `{}`, which a buffer cannot hold", value.ty)).into());
            };

            let buffer = format!("{entry}_returns");
            let declaration = format!(
                "\n@group(0) @binding({binding}) var<storage, read_write> {buffer}: {};",
                twin.spelling
            );
            declarations.push_expanded(&declaration, call.span);
            declarations.note_renaming(&buffer, &call.text);
            stores.push(Edit::replace(end..end, format!("{buffer} = {};", twin.convert(VALUE))));
            shown.insert(buffer, (call.text.clone(), twin.shown));
        }

        let mut text = linked.edited(stores);
        text.append(&declarations);
        text.push_hidden(&writer.declarations);
        Ok(Self { text, shown })
    }

    pub fn show_as_calls(&self, reflection: &mut Reflection) {
        for resource in &mut reflection.resources {
            if let Some((call, ty)) = self.shown.get(&resource.name) {
                resource.name = call.clone();
                resource.ty = Some(ty.clone());
            }
        }
    }
}

/// The byte of its closing brace.
fn end_of_kernel(text: &str, entry: &str) -> Option<usize> {
    let start = text.rfind(&format!("fn {entry}()"))?;
    Some(start + text[start..].find("\n;}")? + "\n;".len())
}

/// A type that a buffer can hold, for one that a function returns.
#[derive(Clone)]
struct Twin {
    spelling: String,
    /// The function that makes one of the original, unless they are the same.
    converter: Option<String>,
    shown: Type,
}

impl Twin {
    fn convert(&self, value: &str) -> String {
        match &self.converter {
            Some(converter) => format!("{converter}({value})"),
            None => value.into(),
        }
    }
}

/// Declares twins and their converters, each once.
#[derive(Default)]
struct Writer {
    declarations: String,
    /// By the original's spelling.
    twins: BTreeMap<String, Twin>,
}

impl Writer {
    fn twin(&mut self, ty: &ir::Type) -> Option<Twin> {
        let original = ty.to_string();
        if let Some(known) = self.twins.get(&original) {
            return Some(known.clone());
        }
        let twin = match *ty {
            ir::Type::Scalar(held) => plain_twin(&original, Type::Scalar(scalar(held))),
            ir::Type::Vector { scalar: held, size } => {
                plain_twin(&original, Type::Vector { scalar: scalar(held), size })
            }
            ir::Type::Matrix { scalar: held, columns, rows } => {
                plain_twin(&original, Type::Matrix { scalar: scalar(held), columns, rows })
            }
            ir::Type::Array { ref element, length } => {
                self.array_twin(&original, element, length.count()?)?
            }
            ir::Type::Struct(ref structure) => self.struct_twin(structure)?,
            _ => return None,
        };
        self.twins.insert(original, twin.clone());
        Some(twin)
    }

    fn array_twin(&mut self, original: &str, element: &ir::Type, count: u32) -> Option<Twin> {
        let element = self.twin(element)?;
        let spelling = format!("array<{}, {count}>", element.spelling);
        let converter = format!("warpscope_convert_{}", self.twins.len());
        self.declarations += &format!(
            "\nfn {converter}(warpscope_given: {original}) -> {spelling} {{ var warpscope_twin: {spelling}; \
             for (var warpscope_at = 0u; warpscope_at < {count}u; warpscope_at++) {{ \
             warpscope_twin[warpscope_at] = {}; }} return warpscope_twin; }}",
            element.convert("warpscope_given[warpscope_at]")
        );
        Some(Twin { spelling, converter: Some(converter), shown: Type::array(element.shown, Some(count)) })
    }

    fn struct_twin(&mut self, structure: &ir::StructType) -> Option<Twin> {
        // That of a built-in, such as `modf`'s, has a name that cannot be written.
        if structure.name.text.starts_with("__") {
            return None;
        }
        let mut members = Vec::new();
        for member in &structure.members {
            members.push((member.name.text.clone(), self.twin(&member.ty)?));
        }
        let original = &structure.name.text;
        let spelling = format!("warpscope_twin_{}", self.twins.len());
        let converter = format!("warpscope_convert_{}", self.twins.len());
        let mut declared = String::new();
        let mut converted = String::new();
        for (name, twin) in &members {
            declared += &format!("{name}: {}, ", twin.spelling);
            converted += &format!("{}, ", twin.convert(&format!("warpscope_given.{name}")));
        }
        self.declarations += &format!(
            "\nstruct {spelling} {{ {declared} }}\
             \nfn {converter}(warpscope_given: {original}) -> {spelling} {{ return {spelling}({converted}); }}"
        );
        let shown = Type::structure(original, members.into_iter().map(|(name, twin)| (name, twin.shown)));
        Some(Twin { spelling, converter: Some(converter), shown })
    }
}

/// For a scalar, a vector or a matrix.
fn plain_twin(original: &str, shown: Type) -> Twin {
    let spelling = original.replace(Scalar::Bool.name(), Scalar::U32.name());
    Twin { converter: (spelling != original).then(|| spelling.clone()), spelling, shown }
}
