//! Barriers and subgroup operations.

use naga::{Barrier, CollectiveOperation, Direction, Expression, GatherMode, Handle, SubgroupOperation};
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function as F;
use warpscope_simt::code::op::{Fence, Op, Reg, Subgroup, SubgroupOp};

use crate::lower::value::{Value, by_kind};
use crate::lower::{Lowerer, Result};

impl Lowerer<'_> {
    pub(super) fn barrier(&mut self, orders: Barrier, span: naga::Span) {
        if let Some(statement) = self.frame.scope.statement {
            self.code.ir.statements[statement as usize].is_barrier = true;
        }
        // Generated code may have a barrier before its first statement, with no place in the source.
        let span = self.span(span).or(self.statement_span()).unwrap_or_default();
        self.code.push(Op::Barrier(Box::new(Fence {
            span,
            orders_shared: orders.contains(Barrier::WORK_GROUP),
            orders_storage: orders.contains(Barrier::STORAGE),
            orders_textures: orders.contains(Barrier::TEXTURE),
        })));
    }

    pub(super) fn uniform_load(&mut self, pointer: Handle<Expression>, span: naga::Span) -> Result<Value> {
        let pointer = self.pointer(pointer)?;
        self.barrier(Barrier::WORK_GROUP, span);
        let value = self.load(&pointer, span)?;
        self.barrier(Barrier::WORK_GROUP, span);
        Ok(value)
    }

    pub(super) fn ballot(&mut self, predicate: Option<Handle<Expression>>) -> Result<Value> {
        let vote = match predicate {
            Some(predicate) => self.value(predicate)?.regs[0],
            None => self.code.constant(1),
        };
        let words = (0..4).map(|word| self.subgroup_op(SubgroupOp::Ballot(word), vote, Reg::ZERO));
        Ok(Value::vector(Scalar::U32, words.collect()))
    }

    pub(super) fn reduce_or_scan(
        &mut self,
        op: SubgroupOperation,
        collective: CollectiveOperation,
        argument: Handle<Expression>,
    ) -> Result<Value> {
        let argument = self.value(argument)?;
        let scalar = argument.scalar();
        let function = match op {
            SubgroupOperation::All | SubgroupOperation::And => F::And,
            SubgroupOperation::Any | SubgroupOperation::Or => F::Or,
            SubgroupOperation::Xor => F::Xor,
            SubgroupOperation::Add => by_kind(scalar, F::Add, F::Add, F::AddF),
            SubgroupOperation::Mul => by_kind(scalar, F::Multiply, F::Multiply, F::MultiplyF),
            SubgroupOperation::Min => by_kind(scalar, F::MinU, F::MinI, F::MinF),
            SubgroupOperation::Max => by_kind(scalar, F::MaxU, F::MaxI, F::MaxF),
        };
        // WGSL scans only sums and products.
        let identity = if op == SubgroupOperation::Mul { by_kind(scalar, 1, 1, 1f32.to_bits()) } else { 0 };
        let operation = match collective {
            CollectiveOperation::Reduce => SubgroupOp::Reduce(function),
            CollectiveOperation::InclusiveScan => SubgroupOp::InclusiveScan(function),
            CollectiveOperation::ExclusiveScan => SubgroupOp::ExclusiveScan { function, identity },
        };
        let regs = argument.regs.iter().map(|&reg| self.subgroup_op(operation, reg, Reg::ZERO)).collect();
        Ok(self.code.rounded(Value { regs, ..argument }))
    }

    /// Also broadcasts and quad operations, which are shuffles from a lane that is worked out.
    pub(super) fn shuffle(&mut self, mode: GatherMode, argument: Handle<Expression>) -> Result<Value> {
        let argument = self.value(argument)?;
        let lane = self.source_lane(mode)?;
        let is_first = matches!(mode, GatherMode::BroadcastFirst);
        let operation = if is_first { SubgroupOp::BroadcastFirst } else { SubgroupOp::Shuffle };
        let regs = argument.regs.iter().map(|&reg| self.subgroup_op(operation, reg, lane)).collect();
        Ok(Value { regs, ..argument })
    }

    fn subgroup_op(&mut self, operation: SubgroupOp, value: Reg, lane: Reg) -> Reg {
        let to = self.code.fresh();
        self.code.push(Op::Subgroup(Box::new(Subgroup { operation, to, value, lane })));
        to
    }

    fn source_lane(&mut self, mode: GatherMode) -> Result<Reg> {
        let own = self.subgroup_lane;
        let (function, base, operand) = match mode {
            GatherMode::BroadcastFirst => return Ok(Reg::ZERO),
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => return Ok(self.value(lane)?.regs[0]),
            GatherMode::QuadSwap(Direction::X) => return Ok(self.code.apply_with(F::Xor, own, 1)),
            GatherMode::QuadSwap(Direction::Y) => return Ok(self.code.apply_with(F::Xor, own, 2)),
            GatherMode::QuadSwap(Direction::Diagonal) => return Ok(self.code.apply_with(F::Xor, own, 3)),
            GatherMode::ShuffleDown(delta) => (F::Add, own, delta),
            GatherMode::ShuffleUp(delta) => (F::Subtract, own, delta),
            GatherMode::ShuffleXor(mask) => (F::Xor, own, mask),
            GatherMode::QuadBroadcast(lane) => {
                let first_of_quad = self.code.apply_with(F::And, own, !3);
                (F::Add, first_of_quad, lane)
            }
        };
        let operand = self.value(operand)?.regs[0];
        Ok(self.code.apply(function, &[base, operand]))
    }
}
