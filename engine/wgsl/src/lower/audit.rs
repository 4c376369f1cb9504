//! Proposes the audits that look for overflows and for what real GPUs disagree about. The simulator chooses among them.

use std::ops::RangeInclusive;
use std::rc::Rc;

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::number_fault::{Holder, Pitfall};
use warpscope_base::source::Span;
use warpscope_base::texel::Format;
use warpscope_simt::code::audit::{Audit, MOST_HALF, Sides, Summed, Test, speaks_of_wrapping};
use warpscope_simt::code::function::Function;
use warpscope_simt::code::op::{Op, Reg};
use warpscope_simt::code::wide::{Pair, WideFunction};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::{self, BinaryOperator, Builtin as B, TextureClass};

use crate::lower::Lowerer;
use crate::lower::call::BuiltinCall;
use crate::lower::value::Value;

/// What is less than this beyond the greatest `f16` is rounded to it.
const HALF_SLACK: f64 = 16.0;
/// A normalised field is given a little more than 1 by rounding, and nothing is lost by clamping that.
const NORMALIZED_SLACK: f64 = 1.0 / 64.0;

/// An operation that has just been lowered.
#[derive(Clone, Copy)]
pub struct Done<'a> {
    pub range: TextRange,
    pub name: &'static str,
    pub operands: &'a [&'a Value],
    /// `None` where nothing is left to follow.
    pub result: Option<&'a Value>,
}

impl Lowerer<'_> {
    /// `start` is the index of its first instruction.
    pub(super) fn audit_operator(&mut self, operator: BinaryOperator, done: Done, start: usize) {
        use BinaryOperator as O;
        let scalar = done.operands[0].scalar();
        let is_matrix_product = operator == O::Multiply
            && done.operands.iter().all(|operand| operand.regs.len() > 1)
            && done.operands.iter().any(|operand| matches!(operand.ty, Type::Matrix { .. }));
        match operator {
            O::Add | O::Subtract | O::Multiply | O::Remainder if scalar.is_integer() => {
                self.audit_integers(done, start);
            }
            O::ShiftLeft | O::ShiftRight
                if done.operands[1].regs.iter().any(|&reg| self.code.known(reg).is_none()) =>
            {
                self.look_out(done, Pitfall::LongShift);
            }
            _ if !scalar.is_float() => {}
            O::Multiply if is_matrix_product => self.audit_whole(done),
            O::Add | O::Subtract | O::Multiply => self.audit_finite(done),
            O::Divide | O::Remainder => {
                if operator == O::Divide {
                    self.audit_finite(done);
                }
                if scalar == Scalar::F32 {
                    self.look_out(Done { operands: &done.operands[1..], ..done }, Pitfall::Subnormal);
                    self.look_out(done, Pitfall::WholeQuotient);
                }
            }
            _ => self.audit_each(done, &Test::Portable(Pitfall::ComparedNan)),
        }
    }

    pub(super) fn audit_builtin(&mut self, builtin: B, done: Done, start: usize) {
        let scalar = done.operands[0].scalar();
        let first_operand = Done { operands: &done.operands[..1], ..done };
        match builtin {
            B::Dot if scalar.is_integer() => self.audit_integers(done, start),
            B::Pack4xI8 => self.audit_fits(done, Holder::Field, -128.0..=127.0, 0.5),
            B::Pack4xU8 => self.audit_fits(done, Holder::Field, 0.0..=255.0, 0.5),
            B::Bitcast => self.audit_each(Done { result: None, ..done }, &Test::Bitcast),
            _ if !scalar.is_float() => {}

            B::Pack4x8unorm | B::Pack2x16unorm => {
                self.audit_fits(done, Holder::Field, 0.0..=1.0, NORMALIZED_SLACK)
            }
            B::Pack4x8snorm | B::Pack2x16snorm => {
                self.audit_fits(done, Holder::Field, -1.0..=1.0, NORMALIZED_SLACK)
            }
            B::Pack2x16float | B::QuantizeToF16 => {
                self.audit_fits(done, Holder::Field, -MOST_HALF..=MOST_HALF, HALF_SLACK);
            }
            B::Exp | B::Exp2 | B::Sinh | B::Cosh | B::Fma | B::Mix | B::Degrees => self.audit_finite(done),
            B::Ldexp => self.audit_finite(first_operand),
            B::Length | B::Distance | B::Normalize if scalar == Scalar::F16 => {
                self.audit_squares(done, start)
            }
            B::Dot | B::Cross | B::Length | B::Distance | B::Determinant | B::Reflect => {
                self.audit_whole(done)
            }
            B::Pow => {
                self.audit_finite(done);
                self.look_out(done, Pitfall::WholePower);
            }

            B::Tanh => self.look_out(done, Pitfall::LargeTanh),
            B::Sin | B::Cos | B::Tan => self.look_out(done, Pitfall::LargeAngle),
            B::Atan2 => self.look_out(done, Pitfall::AngleOfOrigin),
            B::Clamp => self.look_out(done, Pitfall::CrossedClamp),
            B::Log | B::Log2 | B::InverseSqrt if scalar == Scalar::F32 => {
                self.look_out(done, Pitfall::Subnormal)
            }
            _ => {}
        }
    }

    pub(super) fn audit_conversion(&mut self, range: TextRange, operand: &Value, result: &Value) {
        let from = operand.scalar();
        let to = result.scalar();
        let done = Done { range, name: to.name(), operands: &[operand], result: Some(result) };
        if to.is_float() {
            if from != to && from != Scalar::Bool && (to == Scalar::F16 || from == Scalar::F64) {
                self.audit_finite(done);
            }
        } else if (from, to) == (Scalar::U32, Scalar::I32) {
            self.audit_each(Done { result: None, ..done }, &Test::Bitcast);
        } else if to.is_integer()
            && (from.is_float() || from.size() > to.size() || (from, to) == (Scalar::I32, Scalar::U32))
        {
            let ends = [f64::NEG_INFINITY, f64::INFINITY].map(|end| to.number(to.bits(end)));
            // A fraction is cut off, and `1.0 * 4294967296.0` is as near as a float comes to the greatest `u32`.
            let slack = if from.is_float() { 1.0 } else { 0.5 };
            self.audit_fits(done, Holder::Scalar(to), ends[0]..=ends[1], slack);
        }
    }

    /// Clamping a colour to a normalised format is what such a format is for, so that is not audited.
    pub(super) fn audit_texel(&mut self, call: &BuiltinCall, texel: &Value) {
        let format = call.call.arguments.iter().find_map(|argument| match argument.ty {
            ir::Type::Texture(ir::TextureType { class: TextureClass::Storage { format, .. }, .. }) => {
                Format::named(format)
            }
            _ => None,
        });
        let Some(format) = format else { return };
        let slack = if texel.scalar().is_float() { HALF_SLACK } else { 0.5 };
        for (channel, &reg) in texel.regs.iter().enumerate() {
            let Some(range) = format.range_of(channel) else { continue };
            let operands = &[&Value::single(texel.scalar(), reg)];
            let done = Done { range: call.call.range, name: call.builtin.name(), operands, result: None };
            self.audit_fits(done, Holder::Texel(format), range, slack);
        }
    }

    /// `added` is negated already, for a subtraction. It must come straight after the atomic.
    pub(super) fn audit_atomic(&mut self, call: &BuiltinCall, added: &Value) {
        let done =
            Done { range: call.call.range, name: call.builtin.name(), operands: &[added], result: None };
        match call.builtin {
            B::AtomicAdd | B::AtomicSub if !self.is_meant_to_wrap() => {
                self.audit_each(done, &Test::AtomicSum)
            }
            B::AtomicCompareExchangeWeak => self.audit_each(done, &Test::Portable(Pitfall::WeakExchange)),
            _ => {}
        }
    }

    pub(super) fn audit_subgroup(&mut self, call: &BuiltinCall, operand: &Value, result: &Value) {
        let is_float = operand.scalar().is_float();
        let summed = match call.builtin {
            _ if !is_float && self.is_meant_to_wrap() => return,
            B::SubgroupAdd => Summed::All,
            B::SubgroupInclusiveAdd => Summed::UpToOwn,
            B::SubgroupExclusiveAdd => Summed::BeforeOwn,
            B::SubgroupMul if is_float => Summed::All,
            B::SubgroupInclusiveMul if is_float => Summed::UpToOwn,
            B::SubgroupExclusiveMul if is_float => Summed::BeforeOwn,
            _ => return,
        };
        let done = Done {
            range: call.call.range,
            name: call.builtin.name(),
            operands: &[operand],
            result: Some(result),
        };
        self.audit_each(done, &Test::SubgroupSum(summed));
    }

    /// The simulator adds the squares of `f16`s in 32 bits, and takes the root of that.
    fn audit_squares(&mut self, done: Done, start: usize) {
        let squares = self.code.ir.ops[start..].iter().find_map(|op| match *op {
            Op::Map { function: Function::Sqrt, from: [squares, ..], .. } => Some(squares),
            _ => None,
        });
        if let Some(squares) = squares {
            let operands = &[&Value::single(Scalar::F32, squares)];
            self.look_out(Done { operands, ..done }, Pitfall::LongHalfVector);
        }
    }

    /// One for each instruction that it took, since a `dot` takes several.
    fn audit_integers(&mut self, done: Done, start: usize) {
        use Function::{Add, Multiply, RemainderI, RemainderU, Subtract};
        let Some(span) = self.arithmetic_span(done.range) else { return };
        let is_meant = self.is_meant_to_wrap();
        let scalar = done.operands[0].scalar();
        for at in start..self.code.ir.ops.len() {
            let (function, result, [a, b, _]) = match &self.code.ir.ops[at] {
                &Op::Map { function, to, from, .. } => {
                    (function, [to, Reg::ZERO], from.map(|reg| [reg, Reg::ZERO]))
                }
                Op::WideMap(map) => {
                    let WideFunction::Widened(function) = map.function else { continue };
                    (function, map.to, map.from)
                }
                _ => continue,
            };
            let symbol = match function {
                Add => "+",
                Subtract => "-",
                Multiply => "*",
                RemainderU | RemainderI => "%",
                _ => continue,
            };
            self.propose(
                span,
                symbol,
                scalar,
                vec![a, b],
                Some(result),
                Test::Integer { function, is_meant },
            );
        }
    }

    /// Whether the statement or its function has a name such as `hash` or `seed`.
    fn is_meant_to_wrap(&mut self) -> bool {
        let scope = &mut self.frame.scope;
        let Some(source) = scope.source else { return false };
        if let Some((judged, is_meant)) = scope.wrapping
            && judged == source
        {
            return is_meant;
        }
        let statement = self.places.shader.text.get(source.bytes()).unwrap_or_default();
        let is_meant = speaks_of_wrapping(statement)
            || speaks_of_wrapping(&self.code.ir.calls[scope.call as usize].function);
        scope.wrapping = Some((source, is_meant));
        is_meant
    }

    /// What GPUs do with scalars of 64 bits is not in the table.
    fn look_out(&mut self, done: Done, pitfall: Pitfall) {
        if !done.operands[0].scalar().is_wide() {
            self.audit_each(done, &Test::Portable(pitfall));
        }
    }

    fn audit_fits(&mut self, done: Done, holder: Holder, range: RangeInclusive<f64>, slack: f64) {
        self.audit_each(done, &Test::Fits { holder, range, slack, sides: Sides::BOTH });
    }

    fn audit_finite(&mut self, done: Done) {
        if let Some(result) = done.result {
            self.audit_each(done, &Test::Finite { result: result.scalar(), sides: Sides::BOTH });
        }
    }

    /// One for each component.
    fn audit_each(&mut self, done: Done, test: &Test) {
        let Some(span) = self.arithmetic_span(done.range) else { return };
        let components =
            done.operands.iter().chain(&done.result).map(|value| value.regs.len()).fold(0, usize::max);
        for index in 0..components {
            let pair = |value: &Value| self.code.halves(value.component(index));
            let operands = done.operands.iter().map(|operand| pair(operand)).collect();
            self.propose(
                span,
                done.name,
                done.operands[0].scalar(),
                operands,
                done.result.map(pair),
                test.clone(),
            );
        }
    }

    /// Each component of the result is finite, where all those of the operands are.
    fn audit_whole(&mut self, done: Done) {
        let (Some(span), Some(result)) = (self.arithmetic_span(done.range), done.result) else { return };
        let scalar = result.scalar();
        let regs = done.operands.iter().flat_map(|operand| &operand.regs);
        let operands: Vec<Pair> = regs.map(|&reg| self.code.halves(reg)).collect();
        for &reg in &result.regs {
            let test = Test::Finite { result: scalar, sides: Sides::BOTH };
            self.propose(span, done.name, scalar, operands.clone(), Some(self.code.halves(reg)), test);
        }
    }

    /// It does not count towards the kernel's size, which a plain run must not be refused for.
    fn propose(
        &mut self,
        span: Span,
        operation: &'static str,
        scalar: Scalar,
        operands: Vec<Pair>,
        result: Option<Pair>,
        test: Test,
    ) {
        let audit = Audit { span, operation, scalar, operands, result, test, guards: Vec::new() };
        self.code.ir.ops.push(Op::Audit(Rc::new(audit)));
    }
}
