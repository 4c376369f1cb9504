//! Writes an outline.

use std::collections::BTreeSet;

use warpscope_wgsl_typed::ir::{
    AddressSpace, Dimension, Function, FunctionId, Input, Module, Reach, ResourceBinding, Scalar, Stage,
    TextureClass, Type, Variable, VariableId, Varying,
};

use super::ENTRY;
use super::pairs::{Pair, sampling_pairs};
use crate::reflect::shared_bytes;

/// Those that can show in an interface.
const EXTENSIONS: [&str; 4] = ["f16", "clip_distances", "dual_source_blending", "primitive_index"];

#[derive(Default)]
struct Outline {
    declarations: Vec<String>,
    /// The entry point's, which name each variable.
    statements: Vec<String>,
}

pub fn write(module: &Module, entry: FunctionId, reach: &Reach) -> String {
    let mut outline = Outline::default();
    for extension in module.enabled.iter().filter(|name| EXTENSIONS.contains(&name.as_str())) {
        outline.declarations.push(format!("enable {extension};"));
    }
    for &id in &reach.variables {
        outline.variable(id, module.variable(id));
    }
    outline.workgroup_memory(shared_bytes(module, &reach.variables));
    for pair in sampling_pairs(module, entry, reach) {
        outline.statements.extend(sampling(module, pair));
    }
    outline.entry_point(module.function(entry));
    outline.declarations.join("\n")
}

fn name(id: VariableId) -> String {
    format!("resource_{}", id.0)
}

impl Outline {
    fn variable(&mut self, id: VariableId, variable: &Variable) {
        let name = name(id);
        let place = match variable.binding {
            Some(ResourceBinding { group, binding }) => format!("@group({group}) @binding({binding})"),
            None => String::new(),
        };
        let (space, members) = match variable.space {
            AddressSpace::Uniform => ("uniform".to_owned(), sized_member(variable.ty.size())),
            AddressSpace::Storage => {
                (format!("storage, {}", variable.access.name()), sized_member(variable.ty.size()))
            }
            AddressSpace::Immediate => ("immediate".to_owned(), immediate_members(&variable.ty)),
            AddressSpace::Handle => {
                self.declarations.push(format!("{place} var {name}: {};", variable.ty));
                self.statements.push(format!("_ = {name};"));
                return;
            }
            AddressSpace::Function | AddressSpace::Private | AddressSpace::Workgroup => return,
        };
        self.declarations.push(format!("struct {name}_type {{ {members} }}"));
        self.declarations.push(format!("{place} var<{space}> {name}: {name}_type;"));
        self.statements.push(format!("_ = {name}.at_0;"));
    }

    fn workgroup_memory(&mut self, bytes: u32) {
        if bytes > 0 {
            self.declarations.push(format!("var<workgroup> group_memory: array<vec4u, {}>;", bytes / 16));
            self.statements.push("_ = group_memory[0];".into());
        }
    }

    fn entry_point(&mut self, function: &Function) {
        let header = match &function.stage {
            Some(Stage::Compute(stage)) => {
                let [x, y, z] = stage.workgroup_size;
                format!("@compute @workgroup_size({x}u, {y}u, {z}u) fn {ENTRY}()")
            }
            Some(Stage::Vertex) => format!("@vertex fn {ENTRY}{}", self.signature(function)),
            Some(Stage::Fragment) | None => format!("@fragment fn {ENTRY}{}", self.signature(function)),
        };
        self.declarations.push(format!("{header} {{\n{}\n}}", self.statements.join("\n")));
    }

    /// Of a vertex or a fragment shader.
    fn signature(&mut self, function: &Function) -> String {
        let parameters = ports(&function.inputs);
        if function.outputs.is_empty() {
            return format!("({parameters})");
        }
        self.declarations.push(format!("struct Outputs {{ {} }}", ports(&function.outputs)));
        self.statements.push("return Outputs();".into());
        format!("({parameters}) -> Outputs")
    }
}

/// A pipeline asks only how large a buffer's type is. A size that is no whole number of words comes of `f16`.
fn sized_member(bytes: u32) -> String {
    let ty = if bytes.is_multiple_of(4) { "u32" } else { "f16" };
    format!("@size({bytes}) at_0: {ty}")
}

/// A pass must set each word of the immediates that is not padding.
fn immediate_members(ty: &Type) -> String {
    let mut words = BTreeSet::new();
    add_words(ty, 0, &mut words);
    let ends = words.iter().copied().skip(1).chain([ty.size().div_ceil(4)]);
    let member = |(word, end): (&u32, u32)| format!("@size({}) at_{word}: u32", (end - word) * 4);
    words.iter().zip(ends).map(member).collect::<Vec<_>>().join(", ")
}

fn add_words(ty: &Type, offset: u32, words: &mut BTreeSet<u32>) {
    match ty {
        Type::Struct(structure) => {
            for member in &structure.members {
                add_words(&member.ty, offset + member.offset, words);
            }
        }
        &Type::Matrix { scalar, columns, rows } => {
            for column in 0..columns {
                add_words(&Type::vector(scalar, rows), offset + column * ty.align(), words);
            }
        }
        _ => words.extend(offset / 4..(offset + ty.size()).div_ceil(4)),
    }
}

/// Parameters or members. Subgroups' built-in values are nothing to a pipeline.
fn ports(varyings: &[Varying]) -> String {
    let port = |(index, varying): (usize, &Varying)| {
        let mut attributes = match varying.input {
            Input::Graphics(name) => format!("@builtin({name})"),
            Input::Location(location) => format!("@location({location})"),
            Input::Compute(_) => return None,
        };
        if let Some(interpolation) = varying.interpolation {
            let words: Vec<&str> = [interpolation.kind].into_iter().chain(interpolation.sampling).collect();
            attributes += &format!(" @interpolate({})", words.join(", "));
        }
        if let Some(source) = varying.blend_source {
            attributes += &format!(" @blend_src({source})");
        }
        Some(format!("{attributes} port_{index}: {}", varying.ty))
    };
    varyings.iter().enumerate().filter_map(port).collect::<Vec<_>>().join(", ")
}

/// A statement that uses the two together.
fn sampling(module: &Module, pair: Pair<VariableId>) -> Option<String> {
    let Type::Texture(texture) = module.variable(pair.texture).ty else { return None };
    let compares = module.variable(pair.sampler).ty == Type::Sampler { comparison: true };
    let coordinates = match texture.dimension {
        Dimension::D1 => "0f",
        Dimension::D2 => "vec2f()",
        Dimension::D2Array => "vec2f(), 0i",
        Dimension::D3 | Dimension::Cube => "vec3f()",
        Dimension::CubeArray => "vec3f(), 0i",
    };
    let arguments = format!("{}, {}, {coordinates}", name(pair.texture), name(pair.sampler));
    Some(match texture.class {
        _ if compares => format!("_ = textureSampleCompareLevel({arguments}, 0f);"),
        TextureClass::External => format!("_ = textureSampleBaseClampToEdge({arguments});"),
        TextureClass::Depth => format!("_ = textureGather({arguments});"),
        TextureClass::Sampled(Scalar::F32) => format!("_ = textureSampleLevel({arguments}, 0f);"),
        _ => format!("_ = textureGather(0, {arguments});"),
    })
}
