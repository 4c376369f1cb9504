//! The declarations of one WGSL module. Declaring the same text twice gives the same name, so kernels that
//! share a module share their types and helpers.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::layout;
use warpscope_base::shader::SourceMap;
use warpscope_script::ir::{Program, Scalar, Struct, StructId, StructKind, Type};

use crate::text::{self, OWN_NAME, ShownName};
use crate::{PARAMETERS_SLOT, Parameter, names};

#[derive(Clone, Copy)]
pub enum Section {
    Constants,
    Types,
    Variables,
    Functions,
}

/// How a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// In a struct or in memory, where a `bool` is a `u32`.
    Stored,
    /// Every scalar is an atomic integer, at the offset that it would have anyway.
    Atomic,
}

fn scalar_text(scalar: Scalar, form: Form) -> &'static str {
    match (scalar, form) {
        (Scalar::Int, Form::Atomic) => "atomic<i32>",
        (Scalar::Long, Form::Atomic) => "atomic<i64>",
        (Scalar::Ulong | Scalar::Double, Form::Atomic) => "atomic<u64>",
        (_, Form::Atomic) => "atomic<u32>",
        (Scalar::Bool, Form::Plain) => "bool",
        (Scalar::Bool | Scalar::Uint, _) => "u32",
        (Scalar::Int, _) => "i32",
        (Scalar::Float, _) => "f32",
        (Scalar::Long, _) => "i64",
        (Scalar::Ulong, _) => "u64",
        (Scalar::Double, _) => "f64",
    }
}

/// Tuples that differ only in their names are one type, so their members go by number.
fn field_names(declared: &Struct) -> impl Iterator<Item = String> {
    let is_tuple = declared.kind == StructKind::Tuple;
    (1..)
        .zip(&declared.fields)
        .map(move |(number, field)| if is_tuple { format!("Item{number}") } else { field.name.clone() })
}

/// Of a struct that is to be declared.
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    pub form: Form,
}

pub struct Module<'a> {
    program: &'a Program,
    globals: BTreeSet<String>,
    /// Every name that any function has given a local. No later global takes one, so none is ever hidden.
    locals: BTreeSet<String>,
    /// The name of each declaration, by a key that tells it from every other.
    declared: BTreeMap<String, String>,
    /// By [`Section`].
    sections: [Vec<String>; 4],
    shown: Vec<ShownName>,
    shown_index: BTreeMap<String, usize>,
    bindings: BTreeMap<String, u32>,
    /// The uniform's members: where each comes from, and its name here.
    parameters: Vec<(Parameter, String)>,
    parameter_index: BTreeMap<Parameter, usize>,
    parameter_names: BTreeSet<String>,
    pub uses_subgroups: bool,
}

pub struct Finished {
    pub text: String,
    pub map: SourceMap,
    /// Each with its word in the uniform.
    pub parameters: Vec<(Parameter, u32)>,
    pub parameter_words: u32,
}

impl<'a> Module<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            globals: BTreeSet::new(),
            locals: BTreeSet::new(),
            declared: BTreeMap::new(),
            sections: Default::default(),
            shown: Vec::new(),
            shown_index: BTreeMap::new(),
            bindings: BTreeMap::new(),
            parameters: Vec::new(),
            parameter_index: BTreeMap::new(),
            parameter_names: BTreeSet::new(),
            uses_subgroups: false,
        }
    }

    /// The module-wide name of whatever `key` stands for, and whether it is new.
    fn claim(&mut self, key: String, wanted: &str) -> (String, bool) {
        if let Some(name) = self.declared.get(&key) {
            return (name.clone(), false);
        }
        let is_taken = |name: &str| self.globals.contains(name) || self.locals.contains(name);
        let name = names::first_free(names::declaration(wanted), is_taken);
        self.globals.insert(name.clone());
        self.declared.insert(key, name.clone());
        (name, true)
    }

    /// A name of our own that means one thing in every function.
    pub fn reserve(&mut self, wanted: &str) -> String {
        self.claim(wanted.into(), wanted).0
    }

    /// Gives the name that takes the place of [`OWN_NAME`] in the text.
    pub fn declare(&mut self, section: Section, wanted: &str, text: &str) -> String {
        self.declare_as("", section, wanted, text)
    }

    /// `identity` tells apart two that look alike.
    pub fn declare_as(&mut self, identity: &str, section: Section, wanted: &str, text: &str) -> String {
        let (name, is_new) = self.claim(format!("{identity} {wanted} {text}"), wanted);
        if is_new {
            self.sections[section as usize].push(text.replace(OWN_NAME, &name));
        }
        name
    }

    /// A storage variable and its binding. `identity` tells apart two that look alike.
    pub fn storage(
        &mut self,
        identity: &str,
        wanted: &str,
        mark: &str,
        ty: &str,
        writable: bool,
    ) -> (String, u32) {
        let access = if writable { "read_write" } else { "read" };
        // One kernel may only read what another writes, and then has a variable of its own.
        let is_read_only_twin = !writable && self.globals.contains(&names::declaration(wanted));
        let key = format!("{identity} {wanted} {access} {ty}");
        let (name, is_new) =
            self.claim(key, &if is_read_only_twin { format!("{wanted}_in") } else { wanted.into() });
        if is_new {
            let binding = PARAMETERS_SLOT.binding + 1 + self.bindings.len() as u32;
            self.bindings.insert(name.clone(), binding);
            self.sections[Section::Variables as usize]
                .push(format!("@group(0) @binding({binding}) var<storage, {access}> {mark}{name}: {ty};"));
        }
        let binding = self.bindings[&name];
        (name, binding)
    }

    pub fn local_name(&mut self, wanted: &str, scope: &mut names::Scope) -> String {
        let name = scope.declare(wanted, |name| self.globals.contains(name));
        self.locals.insert(name.clone());
        name
    }

    /// The mark that shows the declaration after it to the debugger, under the user's name.
    pub fn show(&mut self, name: &str, ty: Option<layout::Type>) -> String {
        let index = *self.shown_index.entry(format!("{name} {ty:?}")).or_insert(self.shown.len());
        if index == self.shown.len() {
            self.shown.push(ShownName { name: name.into(), ty });
        }
        text::name_mark(index)
    }

    /// The text that reads a scalar or a vector from the uniform.
    pub fn parameter(&mut self, parameter: Parameter) -> String {
        let index = *self.parameter_index.entry(parameter.clone()).or_insert(self.parameters.len());
        if index == self.parameters.len() {
            let name =
                names::first_free(names::member(&parameter.name), |name| self.parameter_names.contains(name));
            self.parameter_names.insert(name.clone());
            self.parameters.push((parameter, name));
        }
        format!("{}.{}", self.reserve("params"), self.parameters[index].1)
    }

    pub fn member_name(&self, id: StructId, index: u32) -> String {
        // A member's name depends on those before it.
        let wanted: Vec<String> = field_names(&self.program[id]).take(index as usize + 1).collect();
        names::members(wanted.iter().map(String::as_str)).swap_remove(index as usize)
    }

    pub fn type_text(&mut self, ty: &Type, form: Form) -> String {
        match *ty {
            Type::Scalar(scalar) => scalar_text(scalar, form).into(),
            Type::Vector(scalar, size) if form == Form::Atomic => {
                format!("array<{}, {size}>", scalar_text(scalar, form))
            }
            Type::Small(small) => scalar_text(small.carrier(), form).into(),
            Type::Vector(Scalar::Bool, size) if form == Form::Plain => format!("vec{size}<bool>"),
            Type::Vector(scalar, size) if scalar.is_wide() => {
                format!("vec{size}<{}>", scalar_text(scalar, form))
            }
            Type::Vector(scalar, size) => format!("vec{size}{}", &scalar_text(scalar, form)[..1]),
            Type::Matrix(rows, columns) if form == Form::Atomic => {
                format!("array<{}, {rows}>", self.element_text(&Type::Vector(Scalar::Float, columns), form))
            }
            Type::Matrix(rows, columns) => format!("mat{rows}x{columns}f"),
            Type::Struct(id) => self.struct_name(id, form),
            Type::Enum(_) => scalar_text(Scalar::Int, form).into(),
            Type::Inline(ref element, length) => {
                let form = if form == Form::Atomic { form } else { Form::Stored };
                format!("array<{}, {length}>", self.element_text(element, form))
            }
            // A handle; or a stand-in, in code that has been refused.
            Type::Array(..) | Type::Image | Type::String | Type::Void | Type::Unknown => {
                scalar_text(Scalar::Uint, form).into()
            }
        }
    }

    /// A struct has one form for variables and for memory, so that it is copied between them whole.
    fn struct_name(&mut self, id: StructId, form: Form) -> String {
        let declared = &self.program[id];
        let name = if declared.kind == StructKind::Tuple { "Tuple" } else { &declared.name };
        let (wanted, form) = match form {
            Form::Atomic => (format!("{name}_atomic"), Form::Atomic),
            Form::Plain | Form::Stored => (name.to_owned(), Form::Stored),
        };
        let key = format!("struct {} {form:?}", id.0);
        if let Some(name) = self.declared.get(&key) {
            return name.clone();
        }
        let names: Vec<String> = field_names(declared).collect();
        let members: Vec<_> = names
            .iter()
            .zip(&declared.fields)
            .map(|(name, field)| Member { name, ty: &field.ty, form })
            .collect();
        let name = self.structure(&wanted, &members);
        self.declared.insert(key, name.clone());
        name
    }

    /// As [`Self::type_text`], with the padding that an array's stride needs.
    pub fn element_text(&mut self, ty: &Type, form: Form) -> String {
        match *ty {
            Type::Vector(scalar, 3) if form == Form::Atomic => self.type_text(&Type::Vector(scalar, 4), form),
            _ => self.type_text(ty, form),
        }
    }

    /// What keeps the atomic form of a type at the offset of its plain form.
    pub fn alignment(&self, ty: &Type, form: Form) -> String {
        match (form == Form::Atomic).then(|| self.program.gpu_layout(ty).align()) {
            Some(align @ 8..) => format!("@align({align}) "),
            _ => String::new(),
        }
    }

    pub fn structure(&mut self, wanted: &str, members: &[Member]) -> String {
        let mut text = format!("struct {OWN_NAME} {{\n");
        let names = names::members(members.iter().map(|member| member.name));
        for (name, &Member { ty, form, .. }) in names.iter().zip(members) {
            text += &format!("{}{name}: {},\n", self.alignment(ty, form), self.type_text(ty, form));
        }
        self.declare(Section::Types, wanted, &(text + "}"))
    }

    /// Declares the uniform, whose members are known only now, and gives its layout.
    fn declare_uniform(&mut self, parameters: &[(Parameter, String)]) -> layout::Type {
        let laid_out = |(parameter, _): &(Parameter, String)| {
            (parameter.name.clone(), self.program.gpu_layout(&parameter.ty))
        };
        let layout = layout::Type::structure("Params", parameters.iter().map(laid_out));
        if parameters.is_empty() {
            return layout;
        }
        let members: Vec<_> = parameters
            .iter()
            .map(|(parameter, name)| Member { name, ty: &parameter.ty, form: Form::Stored })
            .collect();
        let ty = self.structure("Params", &members);
        let name = self.reserve("params");
        let mark = self.show("params", Some(layout.clone()));
        let variable =
            format!("@group(0) @binding({}) var<uniform> {mark}{name}: {ty};", PARAMETERS_SLOT.binding);
        self.sections[Section::Variables as usize].insert(0, variable);
        layout
    }

    pub fn finish(mut self) -> Finished {
        let parameters = std::mem::take(&mut self.parameters);
        let layout = self.declare_uniform(&parameters);

        // Wave operations work on whichever lanes are active, as in HLSL.
        let directives =
            if self.uses_subgroups { "enable subgroups;\ndiagnostic(off, subgroup_uniformity);" } else { "" };
        let [constants, types, variables, functions] = &self.sections;
        let mut parts = vec![
            directives.into(),
            constants.join("\n"),
            types.join("\n\n"),
            variables.join("\n"),
            functions.join("\n\n"),
        ];
        parts.retain(|part| !part.is_empty());
        let (text, map) = text::finish(&parts.join("\n\n"), &self.shown);

        let words = layout.parts().map(|(offset, _)| offset / 4);
        let parameters = parameters.into_iter().map(|(parameter, _)| parameter).zip(words).collect();
        Finished { text, map, parameters, parameter_words: layout.size().next_multiple_of(16) / 4 }
    }
}
