//! Texture built-ins.

use naga::{Expression, Handle, ImageQuery, SampleLevel};
use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::Dimension;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Op, Reg, Sampling, Texture, TextureAction};

use crate::lower::value::Value;
use crate::lower::{Lowered, Lowerer, Result};

type Operand = Handle<Expression>;

struct TextureType {
    dimension: Dimension,
    scalar: Scalar,
    /// Of what a load or a sample gives: one for a depth texture.
    channels: usize,
}

impl Lowerer<'_> {
    fn resource(&mut self, handle: Operand) -> Result<u32> {
        let Lowered::Resource(index) = self.lowered(handle)? else { return Err(self.unexpected()) };
        Ok(index)
    }

    fn texture_type(&self, op: &Texture) -> Result<TextureType> {
        match self.code.ir.resources[op.resource as usize].slot.map(|slot| slot.kind) {
            Some(SlotKind::Texture { dimension, scalar, depth }) => {
                Ok(TextureType { dimension, scalar, channels: if depth { 1 } else { 4 } })
            }
            Some(SlotKind::StorageTexture { dimension, format, .. }) => {
                Ok(TextureType { dimension, scalar: format.scalar(), channels: 4 })
            }
            _ => Err(self.unexpected()),
        }
    }

    /// A `Measure`, until the caller says otherwise. `given` pairs each operand with its place among the arguments.
    fn texture_op(
        &mut self,
        image: Operand,
        given: &[(usize, Option<Operand>)],
        span: naga::Span,
    ) -> Result<Box<Texture>> {
        let mut arguments = [Reg::ZERO; 15];
        for &(start, operand) in given {
            let Some(operand) = operand else { continue };
            for (argument, reg) in arguments[start..].iter_mut().zip(self.value(operand)?.regs) {
                *argument = reg;
            }
        }
        let resource = self.resource(image)?;
        let values = [(); 4].map(|()| self.code.fresh());
        Ok(Box::new(Texture {
            resource,
            span: self.span(span),
            action: TextureAction::Measure,
            arguments,
            values,
        }))
    }

    /// Writes the instruction, and gives those of its four results that the built-in has.
    fn finish_texture_op(
        &mut self,
        op: Box<Texture>,
        scalar: Scalar,
        wanted: std::ops::Range<usize>,
    ) -> Value {
        let value = Value::vector(scalar, op.values[wanted].into());
        self.code.push(Op::Texture(op));
        value
    }

    pub(super) fn store_texel(
        &mut self,
        image: Operand,
        at: Operand,
        layer: Option<Operand>,
        value: Operand,
        span: naga::Span,
    ) -> Result {
        let mut op =
            self.texture_op(image, &[(Texture::COORDINATES, Some(at)), (Texture::LAYER, layer)], span)?;
        let value = self.value(value)?;
        op.action = TextureAction::Store { is_signed: self.value(at)?.scalar() == Scalar::I32 };
        op.values = [0, 1, 2, 3].map(|index| value.component(index));
        self.code.ir.resources[op.resource as usize].is_written = true;
        self.code.push(Op::Texture(op));
        Ok(())
    }

    pub(super) fn load_texel(
        &mut self,
        image: Operand,
        at: Operand,
        layer: Option<Operand>,
        level: Option<Operand>,
        span: naga::Span,
    ) -> Result<Value> {
        let given = [(Texture::COORDINATES, Some(at)), (Texture::LAYER, layer), (Texture::LEVEL, level)];
        let mut op = self.texture_op(image, &given, span)?;
        op.action = TextureAction::Load { is_signed: self.value(at)?.scalar() == Scalar::I32 };
        let ty = self.texture_type(&op)?;
        Ok(self.finish_texture_op(op, ty.scalar, 0..ty.channels))
    }

    pub(super) fn query_texture(
        &mut self,
        image: Operand,
        query: ImageQuery,
        span: naga::Span,
    ) -> Result<Value> {
        let level = if let ImageQuery::Size { level } = query { level } else { None };
        let op = self.texture_op(image, &[(Texture::LEVEL, level)], span)?;
        let wanted = match (query, self.texture_type(&op)?.dimension) {
            (ImageQuery::Size { .. }, Dimension::D1) => 0..1,
            (ImageQuery::Size { .. }, Dimension::D3) => 0..3,
            (ImageQuery::Size { .. }, _) => 0..2,
            (ImageQuery::NumLayers, _) => 2..3,
            (ImageQuery::NumLevels, _) => 3..4,
            // No multisampled texture can be bound.
            (ImageQuery::NumSamples, _) => return Err(self.unexpected()),
        };
        Ok(self.finish_texture_op(op, Scalar::U32, wanted))
    }

    pub(super) fn sample_texture(&mut self, sample: &Expression, span: naga::Span) -> Result<Value> {
        let Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        } = *sample
        else {
            return Err(Finding::internal("only an `ImageSample` is lowered as a sample"));
        };

        let mut given = vec![
            (Texture::COORDINATES, Some(coordinate)),
            (Texture::LAYER, array_index),
            (Texture::DEPTH_REFERENCE, depth_ref),
            (Texture::OFFSET, offset),
        ];
        if let SampleLevel::Gradient { x, y } = level {
            given.extend([(Texture::GRADIENT_X, Some(x)), (Texture::GRADIENT_Y, Some(y))]);
        }
        let mut op = self.texture_op(image, &given, span)?;

        // The simulator takes the level as a float, where a depth texture's is an integer, and the layer as signed.
        if let SampleLevel::Exact(level) = level {
            let level = self.value(level)?;
            op.arguments[Texture::LEVEL] = self.code.convert(&level, Scalar::F32).regs[0];
        }
        if let Some(layer) = array_index
            && self.value(layer)?.scalar() == Scalar::U32
        {
            let layer = &mut op.arguments[Texture::LAYER];
            *layer = self.code.apply_with(Function::MinU, *layer, i32::MAX as u32);
        }

        op.action = TextureAction::Sample(Sampling {
            sampler: self.resource(sampler)?,
            gather: gather.map(|channel| channel as u8),
            compares: depth_ref.is_some(),
            has_gradients: matches!(level, SampleLevel::Gradient { .. }),
            clamps_to_edge: clamp_to_edge,
        });
        let ty = self.texture_type(&op)?;
        let results = if gather.is_some() { 4 } else { ty.channels };
        Ok(self.finish_texture_op(op, ty.scalar, 0..results))
    }
}
