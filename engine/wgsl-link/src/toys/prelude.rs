//! Declares what compute.toys declares for a shader, as far as the shader names it.
//!
//! A resource stands for the first place that names it, so that the debugger shows it and a finding has a line.
//! Types and functions are hidden.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::mapped::{Edit, MappedText};
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use super::Passes;
use super::directives::MAX_STORAGE_BUFFERS;

/// The one member of a `custom` of which the shader reads none.
pub const UNUSED_MEMBER: &str = "unused";

const STRUCTS: &str = "
struct Time { elapsed: f32, delta: f32, frame: u32 }
struct Mouse { pos: vec2<i32>, zoom: f32, click: i32, start: vec2<i32>, delta: vec2<i32> }
struct DispatchInfo { id: u32 }
";

pub const SAMPLERS: [&str; 6] =
    ["nearest", "bilinear", "trilinear", "nearest_repeat", "bilinear_repeat", "trilinear_repeat"];

struct Function {
    name: &'static str,
    /// All that follows its name.
    text: &'static str,
    resource: Option<&'static str>,
    /// Each call gets a copy that stands for it, so that the checks and "Who wrote this?" see the access on that line.
    is_seen: bool,
}

const FUNCTIONS: [Function; 5] = [
    Function {
        name: "passStore",
        text: "(layer: i32, texel: vec2<i32>, value: vec4<f32>) { textureStore(pass_out, texel, layer, value); }",
        resource: Some("pass_out"),
        is_seen: true,
    },
    Function {
        name: "passLoad",
        text: "(layer: i32, texel: vec2<i32>, level: i32) -> vec4<f32> { return textureLoad(pass_in, texel, layer, level); }",
        resource: Some("pass_in"),
        is_seen: true,
    },
    Function {
        name: "passSampleLevelBilinearRepeat",
        text: include_str!("headers/pass_sample.wgsl"),
        resource: Some("pass_in"),
        is_seen: false,
    },
    Function {
        name: "keyDown",
        text: "(code: u32) -> bool { return (_keyboard[code >> 7][(code >> 5) & 3] & (1u << (code & 31))) != 0; }",
        resource: Some("_keyboard"),
        is_seen: false,
    },
    // The site no longer counts its failures.
    Function { name: "assert", text: "(counter: i32, holds: bool) {}", resource: None, is_seen: false },
];

pub fn add(shader: &MappedText, passes: &Passes) -> MappedText {
    let tokens = tokens(shader.text());
    let mut prelude = Prelude { shader, text: MappedText::default(), first_uses: BTreeMap::new() };
    let mut renamings = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let is_member = index > 0 && tokens[index - 1].text == ".";
        if token.kind == TokenKind::Word && !is_member {
            prelude.note_use(token.text, token);
            renamings.extend(prelude.copy_for_call(token));
        }
    }

    prelude.text.push_hidden(&aliases());
    prelude.text.push_hidden(STRUCTS);
    prelude.declare_functions(passes);
    prelude.declare_custom(&tokens);
    prelude.declare_resources(passes);
    let mut text = shader.edited(renamings);
    text.append(&prelude.text);
    text
}

impl Passes {
    /// The functions and resources that a shader could name, for an editor to offer.
    pub fn prelude(&self) -> String {
        let functions = FUNCTIONS.map(|function| format!("fn {}{}\n", function.name, function.text));
        let resources =
            resources(self).into_iter().map(|(name, space, ty)| format!("var{space} {name}: {ty};\n"));
        functions.into_iter().chain(resources).chain(data_struct(self)).collect()
    }
}

struct Prelude<'a> {
    shader: &'a MappedText,
    text: MappedText,
    /// `None` for a name that only a header of ours uses.
    first_uses: BTreeMap<&'a str, Option<Span>>,
}

impl<'a> Prelude<'a> {
    fn note_use(&mut self, name: &'a str, place: &Token) {
        let first = self.first_uses.entry(name).or_default();
        if first.is_none() {
            *first = self.shader.map().span(place.range());
        }
    }

    /// Gives a call of a function that is seen its own copy, and the edit that makes it call that.
    fn copy_for_call(&mut self, call: &Token) -> Option<Edit> {
        let function = FUNCTIONS.iter().find(|function| function.name == call.text)?;
        self.note_use(function.resource?, call);
        if !function.is_seen {
            return None;
        }
        let name = format!("{}_at_{}", function.name, call.start);
        let span = self.shader.map().span(call.range())?;
        self.text.push_expanded(&format!("fn {name}{}\n", function.text), span);
        self.text.note_renaming(&name, function.name);
        Some(Edit::replace(call.range(), name))
    }

    fn declare_functions(&mut self, passes: &Passes) {
        for Function { name, text, is_seen, .. } in FUNCTIONS {
            let is_needed =
                if name == "assert" { passes.calls_assert } else { self.first_uses.contains_key(name) };
            if is_needed && !is_seen {
                self.text.push_hidden(&format!("fn {name}{text}\n"));
            }
        }
    }

    /// Its members are those that the shader reads, in that order.
    fn declare_custom(&mut self, tokens: &[Token]) {
        let mut seen = BTreeSet::new();
        let mut members = String::new();
        for window in tokens.windows(4) {
            if let [before, custom, dot, member] = window
                && before.text != "."
                && [custom.text, dot.text] == ["custom", "."]
                && member.kind == TokenKind::Word
                && seen.insert(member.text)
            {
                members += &format!("{}: f32, ", member.text);
            }
        }
        if members.is_empty() {
            members = format!("{UNUSED_MEMBER}: f32 ");
        }
        self.text.push_hidden(&format!("struct Custom {{ {members}}}\n"));
    }

    fn declare_resources(&mut self, passes: &Passes) {
        self.text.push_hidden(&data_struct(passes).unwrap_or_default());
        for (binding, (name, space, ty)) in (MAX_STORAGE_BUFFERS..).zip(resources(passes)) {
            let declaration = format!("@group(0) @binding({binding}) var{space} {name}: {ty};\n");
            match self.first_uses.get(name) {
                Some(Some(span)) => self.text.push_expanded(&declaration, *span),
                Some(None) => self.text.push_hidden(&declaration),
                None => {}
            }
        }
    }
}

/// The name, the address space and the type of each, in the order of their bindings.
fn resources(passes: &Passes) -> Vec<(&'static str, &'static str, String)> {
    let pass_out = format!("texture_storage_2d_array<{}, write>", passes.pass_format);
    let mut resources = vec![
        ("screen", "", "texture_storage_2d<rgba16float, write>"),
        ("custom", "<uniform>", "Custom"),
        ("time", "<uniform>", "Time"),
        ("mouse", "<uniform>", "Mouse"),
        ("dispatch", "<uniform>", "DispatchInfo"),
        ("_keyboard", "<uniform>", "array<vec4<u32>, 2>"),
        ("pass_out", "", &pass_out),
        ("pass_in", "", "texture_2d_array<f32>"),
        ("channel0", "", "texture_2d<f32>"),
        ("channel1", "", "texture_2d<f32>"),
    ];
    resources.extend(SAMPLERS.map(|name| (name, "", "sampler")));
    if !passes.data.is_empty() {
        resources.push(("data", "<storage>", "Data"));
    }
    resources.into_iter().map(|(name, space, ty)| (name, space, ty.to_owned())).collect()
}

fn data_struct(passes: &Passes) -> Option<String> {
    let member = |(name, words): (&String, &Vec<u32>)| format!("{name}: array<u32, {}>, ", words.len());
    let members: String = passes.data.iter().map(member).collect();
    (!members.is_empty()).then(|| format!("struct Data {{ {members}}}\n"))
}

/// HLSL's names for the scalars, vectors and matrices.
fn aliases() -> String {
    let mut text = "\nalias int = i32; alias uint = u32; alias float = f32;\n".to_owned();
    for size in 2..=4 {
        for (name, scalar) in [("int", "i32"), ("uint", "u32"), ("float", "f32"), ("bool", "bool")] {
            text += &format!("alias {name}{size} = vec{size}<{scalar}>; ");
        }
        for rows in 2..=4 {
            text += &format!("alias float{size}x{rows} = mat{size}x{rows}<f32>; ");
        }
        text += "\n";
    }
    text
}
