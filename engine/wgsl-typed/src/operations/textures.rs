//! Types the texture functions. Their parameters follow from the texture's type.

use warpscope_wgsl_syntax::{Diagnostic, Verdict};

use super::calls::{Site, slot_type};
use super::known_arguments::outside;
use super::signatures::Slot;
use super::{Operations, Result};
use crate::ir::{Access, Builtin, Dimension, Family, Phase, Scalar, TextureClass, TextureType, Type};

#[derive(Clone, Copy)]
enum Parameter {
    Texture,
    Sampler {
        comparison: bool,
    },
    Value(Slot),
    /// A constant expression, with each component from the first bound to the second.
    Constant(Slot, i128, i128),
}

const INDEX: Parameter = Parameter::Value(Slot::Index(1));
const FLOAT: Parameter = Parameter::Value(Slot::Exactly(Scalar::F32, 1));

impl Operations {
    pub(super) fn resolve_texture(&mut self, site: &mut Site) -> Result<Option<Type>> {
        let texture = find_texture(site)?;
        if let Some(wanted) = unmet_need(site.builtin, texture) {
            let message = format!("`{}` takes {wanted}, not `{texture}`", site.builtin.name());
            return Err(Diagnostic::error(site.range, message));
        }
        let mut parameters = required_parameters(site.builtin, texture);
        if site.arguments.len() > parameters.len() {
            parameters.extend(optional_parameter(site.builtin, texture));
        }
        site.expect_count(parameters.iter().map(|(name, _)| *name))?;
        for (index, (name, parameter)) in parameters.into_iter().enumerate() {
            let ty = match parameter {
                Parameter::Texture => Type::Texture(texture),
                Parameter::Sampler { comparison } => Type::Sampler { comparison },
                Parameter::Value(slot) | Parameter::Constant(slot, ..) => {
                    slot_type(slot, &Type::BOOL, &site.arguments[index].ty)
                }
            };
            self.pass(site, index, name, &ty)?;
            if let Parameter::Constant(_, lowest, highest) = parameter {
                self.expect_constant(site, index, name, lowest..=highest)?;
            }
        }
        Ok(result_type(site.builtin, texture))
    }

    fn expect_constant(
        &mut self,
        site: &Site,
        index: usize,
        name: &str,
        allowed: std::ops::RangeInclusive<i128>,
    ) -> Result<()> {
        let argument = &site.arguments[index];
        if argument.phase != Phase::Const {
            let message = format!("the `{name}` of `{}` must be a constant expression", site.builtin.name());
            return Err(Diagnostic::error(argument.range, message));
        }
        // An offset means the same however large it is, but a texel has no fifth component.
        let verdict = if *allowed.start() < 0 { Verdict::Refused } else { Verdict::Error };
        match outside(site.builtin, name, argument, allowed) {
            Some((fault, phase)) => self.report(fault.with_verdict(verdict), phase),
            None => Ok(()),
        }
    }
}

fn find_texture(site: &Site) -> Result<TextureType> {
    // `textureGather` may have a component first.
    let found = site.arguments.iter().take(2).find_map(|argument| match argument.ty {
        Type::Texture(texture) => Some(texture),
        _ => None,
    });
    found.ok_or_else(|| match site.arguments.first() {
        Some(first) => site.wrong_argument(first, "a texture"),
        None => Diagnostic::error(site.range, format!("`{}` needs a texture", site.builtin.name())),
    })
}

/// What the function takes, if it does not take this texture.
fn unmet_need(builtin: Builtin, texture: TextureType) -> Option<&'static str> {
    use TextureClass::{Depth, DepthMultisampled, External, Multisampled, Sampled, Storage};
    let TextureType { dimension, class } = texture;
    let is_float = class == Sampled(Scalar::F32);
    let (is_met, need) = match builtin {
        Builtin::TextureDimensions => return None,
        Builtin::TextureNumLayers => (is_arrayed(dimension), "an array texture"),
        Builtin::TextureNumLevels => (has_levels(class), "a texture that has mip levels"),
        Builtin::TextureNumSamples => {
            (matches!(class, Multisampled(_) | DepthMultisampled), "a multisampled texture")
        }
        Builtin::TextureLoad if is_cube(dimension) => (false, "any texture but a cube"),
        Builtin::TextureLoad => {
            (!matches!(class, Storage { access: Access::Write, .. }), "a texture that can be read")
        }
        Builtin::TextureStore => (
            matches!(class, Storage { access, .. } if access.can_write()),
            "a storage texture with `write` or `read_write` access",
        ),
        Builtin::TextureGather => (
            has_levels(class) && !matches!(dimension, Dimension::D1 | Dimension::D3),
            "a sampled or depth texture that is 2D or a cube",
        ),
        Builtin::TextureGatherCompare
        | Builtin::TextureSampleCompare
        | Builtin::TextureSampleCompareLevel => (class == Depth, "a depth texture"),
        Builtin::TextureSample | Builtin::TextureSampleLevel => {
            (is_float || class == Depth, "a sampled texture of `f32`, or a depth texture")
        }
        Builtin::TextureSampleBias | Builtin::TextureSampleGrad => {
            (is_float && dimension != Dimension::D1, "a sampled texture of `f32` that is not 1D")
        }
        Builtin::TextureSampleBaseClampToEdge => (
            class == External || (is_float && dimension == Dimension::D2),
            "`texture_2d<f32>` or `texture_external`",
        ),
        _ if texel_scalar(class) == Scalar::U64
            && !matches!(builtin, Builtin::TextureAtomicMin | Builtin::TextureAtomicMax) =>
        {
            (false, "a texture of 32-bit integers")
        }
        _ => (
            matches!(class, Storage { access: Access::Atomic, scalar, .. } if scalar.is_integer()),
            "a storage texture of integers with `atomic` access",
        ),
    };
    (!is_met).then_some(need)
}

fn required_parameters(builtin: Builtin, texture: TextureType) -> Vec<(&'static str, Parameter)> {
    let TextureType { dimension, class } = texture;
    let axes = coordinate_count(dimension);
    let floats = Parameter::Value(Slot::Exactly(Scalar::F32, axes));
    let is_comparison = matches!(
        builtin,
        Builtin::TextureGatherCompare | Builtin::TextureSampleCompare | Builtin::TextureSampleCompareLevel
    );
    let mut parameters = vec![("texture", Parameter::Texture)];
    if is_query(builtin) {
        return parameters;
    }
    if builtin == Builtin::TextureGather && class != TextureClass::Depth {
        parameters.insert(0, ("component", Parameter::Constant(Slot::Index(1), 0, 3)));
    }
    if takes_sampler(builtin) {
        parameters
            .extend([("sampler", Parameter::Sampler { comparison: is_comparison }), ("coords", floats)]);
    } else {
        parameters.push(("coords", Parameter::Value(Slot::Index(axes))));
    }
    if is_arrayed(dimension) {
        parameters.push(("array_index", INDEX));
    }
    let texel = |size| ("value", Parameter::Value(Slot::Exactly(texel_scalar(class), size)));
    match (builtin, class) {
        _ if is_comparison => parameters.push(("depth_ref", FLOAT)),
        _ if builtin.family() == Family::TextureAtomic => parameters.push(texel(1)),
        (Builtin::TextureStore, _) => parameters.push(texel(4)),
        (Builtin::TextureSampleBias, _) => parameters.push(("bias", FLOAT)),
        (Builtin::TextureSampleGrad, _) => parameters.extend([("ddx", floats), ("ddy", floats)]),
        (Builtin::TextureSampleLevel, TextureClass::Sampled(_)) => parameters.push(("level", FLOAT)),
        (
            Builtin::TextureSampleLevel | Builtin::TextureLoad,
            TextureClass::Sampled(_) | TextureClass::Depth,
        ) => {
            parameters.push(("level", INDEX));
        }
        (Builtin::TextureLoad, TextureClass::Multisampled(_) | TextureClass::DepthMultisampled) => {
            parameters.push(("sample_index", INDEX));
        }
        _ => {}
    }
    parameters
}

fn optional_parameter(builtin: Builtin, texture: TextureType) -> Option<(&'static str, Parameter)> {
    if builtin == Builtin::TextureDimensions {
        return has_levels(texture.class).then_some(("level", INDEX));
    }
    let has_offset = takes_sampler(builtin)
        && builtin != Builtin::TextureSampleBaseClampToEdge
        && matches!(texture.dimension, Dimension::D2 | Dimension::D2Array | Dimension::D3);
    let offset = Slot::Exactly(Scalar::I32, coordinate_count(texture.dimension));
    has_offset.then_some(("offset", Parameter::Constant(offset, -8, 7)))
}

fn result_type(builtin: Builtin, texture: TextureType) -> Option<Type> {
    let is_depth = matches!(texture.class, TextureClass::Depth | TextureClass::DepthMultisampled);
    let is_gather = matches!(builtin, Builtin::TextureGather | Builtin::TextureGatherCompare);
    Some(match builtin {
        _ if builtin.writes_first_argument() => return None,
        Builtin::TextureDimensions if is_cube(texture.dimension) => Type::vector(Scalar::U32, 2),
        Builtin::TextureDimensions => Type::vector(Scalar::U32, coordinate_count(texture.dimension)),
        _ if is_query(builtin) => Type::U32,
        _ if is_depth && !is_gather => Type::Scalar(Scalar::F32),
        _ => Type::vector(texel_scalar(texture.class), 4),
    })
}

fn is_query(builtin: Builtin) -> bool {
    matches!(
        builtin,
        Builtin::TextureDimensions
            | Builtin::TextureNumLayers
            | Builtin::TextureNumLevels
            | Builtin::TextureNumSamples
    )
}

fn takes_sampler(builtin: Builtin) -> bool {
    !is_query(builtin) && builtin != Builtin::TextureLoad && !builtin.writes_first_argument()
}

fn texel_scalar(class: TextureClass) -> Scalar {
    match class {
        TextureClass::Sampled(scalar)
        | TextureClass::Multisampled(scalar)
        | TextureClass::Storage { scalar, .. } => scalar,
        TextureClass::Depth | TextureClass::DepthMultisampled | TextureClass::External => Scalar::F32,
    }
}

fn has_levels(class: TextureClass) -> bool {
    matches!(class, TextureClass::Sampled(_) | TextureClass::Depth)
}

fn coordinate_count(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D1 => 1,
        Dimension::D2 | Dimension::D2Array => 2,
        Dimension::D3 | Dimension::Cube | Dimension::CubeArray => 3,
    }
}

fn is_arrayed(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::D2Array | Dimension::CubeArray)
}

fn is_cube(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Cube | Dimension::CubeArray)
}
