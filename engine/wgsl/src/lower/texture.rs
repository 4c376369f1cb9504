//! Texture built-ins.

use naga::{Expression, Handle, ImageQuery, SampleLevel};
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::Dimension;
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Op, Reg, Sampling, Texture, TextureAction};

use crate::lower::{Lowered, Lowerer, Result, Value};

/// Where each argument starts among [`Texture::arguments`].
const LAYER: usize = 3;
const LEVEL: usize = 4;
const REFERENCE: usize = 5;
const OFFSET: usize = 6;
const GRADIENT_X: usize = 9;
const GRADIENT_Y: usize = 12;

type Operand = Handle<Expression>;

impl Lowerer<'_> {
    fn resource(&mut self, handle: Operand) -> Result<u32> {
        let Lowered::Resource(index) = self.lowered(handle)? else { return Err(self.unexpected()) };
        Ok(index)
    }

    fn texture_op(
        &mut self,
        image: Operand,
        given: &[(usize, Option<Operand>)],
        span: naga::Span,
    ) -> Result<Box<Texture>> {
        let mut arguments = [Reg::ZERO; 15];
        for (start, operand) in given.iter().filter_map(|&(start, operand)| Some((start, operand?))) {
            arguments[start..].iter_mut().zip(self.value(operand)?.regs).for_each(|(to, reg)| *to = reg);
        }
        let (resource, values) = (self.resource(image)?, [(); 4].map(|()| self.code.fresh()));
        Ok(Box::new(Texture {
            resource,
            span: self.span(span),
            action: TextureAction::Measure,
            arguments,
            values,
        }))
    }

    pub(super) fn store_texel(
        &mut self,
        image: Operand,
        at: Operand,
        layer: Option<Operand>,
        value: Operand,
        span: naga::Span,
    ) -> Result {
        let (mut op, value) =
            (self.texture_op(image, &[(0, Some(at)), (LAYER, layer)], span)?, self.value(value)?);
        op.action = TextureAction::Store { is_signed: self.value(at)?.scalar() == Scalar::I32 };
        op.values = [0, 1, 2, 3].map(|index| value.component(index));
        self.code.ir.resources[op.resource as usize].is_written = true;
        self.code.push(Op::Texture(op));
        Ok(())
    }

    pub(super) fn texture(&mut self, expression: &Expression, span: naga::Span) -> Result<Value> {
        let op = match *expression {
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                let mut op = self.texture_op(
                    image,
                    &[(0, Some(coordinate)), (LAYER, array_index), (LEVEL, level)],
                    span,
                )?;
                op.action =
                    TextureAction::Load { is_signed: self.value(coordinate)?.scalar() == Scalar::I32 };
                op
            }
            Expression::ImageQuery { image, query } => {
                let level = if let ImageQuery::Size { level } = query { level } else { None };
                self.texture_op(image, &[(LEVEL, level)], span)?
            }
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
            } => {
                let mut given = vec![
                    (0, Some(coordinate)),
                    (LAYER, array_index),
                    (REFERENCE, depth_ref),
                    (OFFSET, offset),
                ];
                if let SampleLevel::Gradient { x, y } = level {
                    given.extend([(GRADIENT_X, Some(x)), (GRADIENT_Y, Some(y))]);
                }
                let mut op = self.texture_op(image, &given, span)?;
                if let SampleLevel::Exact(level) = level {
                    let level = self.value(level)?;
                    op.arguments[LEVEL] = self.convert(&level, Scalar::F32).regs[0];
                }
                if array_index
                    .map(|layer| self.value(layer))
                    .transpose()?
                    .is_some_and(|it| it.scalar() == Scalar::U32)
                {
                    op.arguments[LAYER] =
                        self.code.with(Function::MinU, op.arguments[LAYER], i32::MAX as u32);
                }
                op.action = TextureAction::Sample(Sampling {
                    sampler: self.resource(sampler)?,
                    gather: gather.map(|channel| channel as u8),
                    compares: depth_ref.is_some(),
                    has_gradients: matches!(level, SampleLevel::Gradient { .. }),
                    clamps_to_edge: clamp_to_edge,
                });
                op
            }
            _ => return Err(self.unexpected()),
        };
        let (dimension, scalar, is_depth) = match self.code.ir.resources[op.resource as usize]
            .slot
            .map(|it| it.kind)
        {
            Some(SlotKind::Texture { dimension, scalar, depth }) => (dimension, scalar, depth),
            Some(SlotKind::StorageTexture { dimension, format, .. }) => (dimension, format.scalar(), false),
            _ => return Err(self.unexpected()),
        };
        let (scalar, wanted) = match (expression, dimension) {
            (Expression::ImageQuery { query: ImageQuery::NumLayers, .. }, _) => (Scalar::U32, 2..3),
            (Expression::ImageQuery { query: ImageQuery::NumLevels, .. }, _) => (Scalar::U32, 3..4),
            (Expression::ImageQuery { .. }, Dimension::D1) => (Scalar::U32, 0..1),
            (Expression::ImageQuery { .. }, Dimension::D3) => (Scalar::U32, 0..3),
            (Expression::ImageQuery { .. }, _) => (Scalar::U32, 0..2),
            (Expression::ImageSample { gather: Some(_), .. }, _) => (scalar, 0..4),
            _ => (scalar, 0..if is_depth { 1 } else { 4 }),
        };
        let value = Value::vector(scalar, op.values[wanted].into());
        self.code.push(Op::Texture(op));
        Ok(value)
    }
}
