//! Texture built-ins.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_base::texture::Dimension;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Op, Reg, Sampling, Texture, TextureAction};
use warpscope_wgsl_typed::ir::{self, Builtin as B};

use crate::lower::atomic::atomic_function;
use crate::lower::call::BuiltinCall;
use crate::lower::expression::scalar_of;
use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};
use crate::reflect::as_launched;

/// A call's arguments, by what they are for.
pub struct Operands<'a> {
    pub texture: u32,
    sampler: Option<u32>,
    /// The channel that `textureGather` is given before its texture.
    channel: Option<&'a Value>,
    /// Those after the texture and the sampler, each with its place among [`Texture::arguments`].
    placed: Vec<(usize, &'a Value)>,
    /// What is to be written.
    pub texel: Option<&'a Value>,
}

impl<'a> Operands<'a> {
    pub fn of(call: &'a BuiltinCall) -> Result<Self> {
        let declared = call.call.arguments.iter().enumerate().find_map(|(at, argument)| match argument.ty {
            ir::Type::Texture(ty) => Some((at, as_launched(ty))),
            _ => None,
        });
        let resource = |at: usize| match call.arguments.get(at) {
            Some(&Lowered::Resource(index)) => Some(index),
            _ => None,
        };
        let Some((at, ty, Some(texture))) = declared.map(|(at, ty)| (at, ty, resource(at))) else {
            return Err(Finding::internal("a texture built-in is given a texture"));
        };

        let mut values: Vec<&Value> = Vec::new();
        for argument in &call.arguments[at..] {
            if let Lowered::Value(value) = argument {
                values.push(value);
            }
        }
        let texel = if call.builtin.writes_first_argument() { values.pop() } else { None };
        let placed = argument_places(call.builtin, ty.dimension).into_iter().zip(values).collect();
        let channel = if at > 0 { Some(call.value(0)?) } else { None };
        Ok(Self { texture, sampler: resource(at + 1), channel, placed, texel })
    }

    fn at(&self, place: usize) -> Option<&'a Value> {
        self.placed.iter().find(|(own, _)| *own == place).map(|(_, value)| *value)
    }

    pub fn has_signed_coordinates(&self) -> bool {
        self.at(Texture::COORDINATES).is_some_and(|coordinates| coordinates.scalar() == Scalar::I32)
    }
}

/// In the order of the call. It may leave the last one out.
fn argument_places(builtin: B, dimension: Dimension) -> Vec<usize> {
    let rest: &[usize] = match builtin {
        B::TextureDimensions => return vec![Texture::LEVEL],
        B::TextureLoad => &[Texture::LEVEL],
        B::TextureGather => &[Texture::OFFSET],
        B::TextureGatherCompare | B::TextureSampleCompareLevel => {
            &[Texture::DEPTH_REFERENCE, Texture::OFFSET]
        }
        B::TextureSampleLevel => &[Texture::LEVEL, Texture::OFFSET],
        B::TextureSampleGrad => &[Texture::GRADIENT_X, Texture::GRADIENT_Y, Texture::OFFSET],
        _ => &[],
    };
    let layer = matches!(dimension, Dimension::D2Array | Dimension::CubeArray).then_some(Texture::LAYER);
    [Texture::COORDINATES].into_iter().chain(layer).chain(rest.iter().copied()).collect()
}

impl Lowerer<'_> {
    pub(super) fn texture_builtin(&mut self, call: &BuiltinCall) -> Result<Option<Value>> {
        let operands = Operands::of(call)?;
        let mut op = self.texture_op(call, &operands);
        if let Some(texel) = operands.texel {
            let is_signed = operands.has_signed_coordinates();
            op.action = match call.builtin {
                B::TextureStore => TextureAction::Store { is_signed },
                atomic => {
                    TextureAction::Atomic { is_signed, function: atomic_function(atomic, texel.scalar())? }
                }
            };
            self.audit_texel(call, texel);
            let words = self.code.words(&texel.regs);
            op.values = [0, 1, 2, 3].map(|index| words.get(index).copied().unwrap_or(Reg::ZERO));
            self.code.ir.resources[op.resource as usize].is_written = true;
            self.code.push(Op::Texture(op));
            return Ok(None);
        }

        match call.builtin {
            B::TextureDimensions | B::TextureNumLayers | B::TextureNumLevels | B::TextureNumSamples => {}
            B::TextureLoad => {
                op.action = TextureAction::Load { is_signed: operands.has_signed_coordinates() }
            }
            _ => {
                op.action =
                    TextureAction::Sample(self.sampling(call.builtin, &operands, &mut op.arguments)?)
            }
        }
        // The instruction gives four results, and the built-in has some of them.
        let first = match call.builtin {
            B::TextureNumLayers | B::TextureNumSamples => 2,
            B::TextureNumLevels => 3,
            _ => 0,
        };
        let result = call.result_type()?;
        let scalar = scalar_of(result)?;
        let regs = if scalar.is_wide() {
            // The one format of 64 bits has one channel.
            let red = self.code.name_pair([op.values[0], op.values[1]]);
            [red].into_iter().chain([0, 0, 1].map(|missing| self.code.wide_constant(missing))).collect()
        } else {
            op.values[first..].iter().copied().take(result.part_count().unwrap_or(1) as usize).collect()
        };
        self.code.push(Op::Texture(op));
        Ok(Some(Value::vector(scalar, regs)))
    }

    /// A `Measure`, until the caller says otherwise.
    pub(super) fn texture_op(&mut self, call: &BuiltinCall, operands: &Operands) -> Box<Texture> {
        let mut arguments = [Reg::ZERO; 15];
        for &(place, value) in &operands.placed {
            for (argument, &reg) in arguments[place..].iter_mut().zip(&value.regs) {
                *argument = reg;
            }
        }
        Box::new(Texture {
            resource: operands.texture,
            span: self.places.span(call.call.range),
            action: TextureAction::Measure,
            arguments,
            values: [(); 4].map(|()| self.code.fresh()),
        })
    }

    fn sampling(&mut self, builtin: B, operands: &Operands, arguments: &mut [Reg]) -> Result<Sampling> {
        // The simulator takes the level as a float, where a depth texture's is an integer, and the layer as signed.
        if let Some(level) = operands.at(Texture::LEVEL) {
            arguments[Texture::LEVEL] = self.code.convert(level, Scalar::F32).regs[0];
        }
        if let Some(layer) = operands.at(Texture::LAYER)
            && layer.scalar() == Scalar::U32
        {
            arguments[Texture::LAYER] = self.code.apply_with(Function::MinU, layer.regs[0], i32::MAX as u32);
        }

        // A depth texture has one channel, so its gathers name none.
        let channel = self.code.known(operands.channel.map_or(Reg::ZERO, |channel| channel.regs[0]));
        let (Some(sampler), Some(channel)) = (operands.sampler, channel) else {
            return Err(Finding::internal("a sample has a sampler, and a gather a constant channel"));
        };
        Ok(Sampling {
            sampler,
            gather: matches!(builtin, B::TextureGather | B::TextureGatherCompare)
                .then_some(channel.min(3) as u8),
            compares: operands.at(Texture::DEPTH_REFERENCE).is_some(),
            has_gradients: builtin == B::TextureSampleGrad,
            clamps_to_edge: builtin == B::TextureSampleBaseClampToEdge,
        })
    }
}
