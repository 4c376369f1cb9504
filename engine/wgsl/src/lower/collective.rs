//! Barriers and subgroup operations.

use naga::{
    Barrier, CollectiveOperation, Direction, Expression, GatherMode, Handle, Statement, SubgroupOperation,
};
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function as F;
use warpscope_simt::code::op::{Fence, Op, Reg, Subgroup, SubgroupOp};

use crate::lower::arithmetic::by_kind;
use crate::lower::{Lowerer, Result, Value};

impl Lowerer<'_> {
    pub(super) fn collective(&mut self, statement: &Statement, span: naga::Span) -> Result {
        let (result, value) = match *statement {
            Statement::ControlBarrier(orders) => {
                self.barrier(orders, span);
                return Ok(());
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let pointer = self.pointer(pointer)?;
                self.barrier(Barrier::WORK_GROUP, span);
                let value = self.load(&pointer, span)?;
                self.barrier(Barrier::WORK_GROUP, span);
                (result, value)
            }
            Statement::SubgroupBallot { result, predicate } => {
                let vote = match predicate {
                    Some(predicate) => self.value(predicate)?.regs[0],
                    None => self.code.constant(1),
                };
                let words = (0..4).map(|word| self.exchange(SubgroupOp::Ballot(word), vote, Reg::ZERO));
                (result, Value::vector(Scalar::U32, words.collect()))
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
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
                let identity =
                    if op == SubgroupOperation::Mul { by_kind(scalar, 1, 1, 1f32.to_bits()) } else { 0 };
                let exchange = match collective_op {
                    CollectiveOperation::Reduce => SubgroupOp::Reduce(function),
                    CollectiveOperation::InclusiveScan => SubgroupOp::InclusiveScan(function),
                    CollectiveOperation::ExclusiveScan => SubgroupOp::ExclusiveScan { function, identity },
                };
                let regs = argument.regs.iter().map(|&reg| self.exchange(exchange, reg, Reg::ZERO)).collect();
                (result, self.rounded(Value { regs, ..argument }))
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let (argument, lane) = (self.value(argument)?, self.source_lane(mode)?);
                let exchange = if matches!(mode, GatherMode::BroadcastFirst) {
                    SubgroupOp::BroadcastFirst
                } else {
                    SubgroupOp::Shuffle
                };
                let regs = argument.regs.iter().map(|&reg| self.exchange(exchange, reg, lane)).collect();
                (result, Value { regs, ..argument })
            }
            _ => return Err(self.unreadable("this kind of statement")),
        };
        self.define(result, value);
        Ok(())
    }

    fn barrier(&mut self, orders: Barrier, span: naga::Span) {
        let statement = self.frame.scope.statement.map(|index| index as usize);
        let span = self.span(span).or(statement.map(|index| self.code.ir.statements[index].span));
        statement.into_iter().for_each(|index| self.code.ir.statements[index].is_barrier = true);
        self.code.push(Op::Barrier(Box::new(Fence {
            span: span.unwrap_or_default(),
            orders_shared: orders.contains(Barrier::WORK_GROUP),
            orders_storage: orders.contains(Barrier::STORAGE),
            orders_textures: orders.contains(Barrier::TEXTURE),
        })));
    }

    fn exchange(&mut self, exchange: SubgroupOp, value: Reg, lane: Reg) -> Reg {
        let to = self.code.fresh();
        self.code.push(Op::Subgroup(Box::new(Subgroup { operation: exchange, to, value, lane })));
        to
    }

    fn source_lane(&mut self, mode: GatherMode) -> Result<Reg> {
        let own = self.subgroup_lane;
        let mut relative = |function, lane, by: Handle<Expression>| {
            let by = self.value(by)?.regs[0];
            Ok(self.code.apply(function, &[lane, by]))
        };
        match mode {
            GatherMode::BroadcastFirst => Ok(Reg::ZERO),
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => Ok(self.value(lane)?.regs[0]),
            GatherMode::ShuffleDown(delta) => relative(F::Add, own, delta),
            GatherMode::ShuffleUp(delta) => relative(F::Subtract, own, delta),
            GatherMode::ShuffleXor(mask) => relative(F::Xor, own, mask),
            GatherMode::QuadBroadcast(lane) => {
                let (first, lane) = (self.code.with(F::And, own, !3), self.value(lane)?.regs[0]);
                Ok(self.code.apply(F::Add, &[first, lane]))
            }
            GatherMode::QuadSwap(Direction::X) => Ok(self.code.with(F::Xor, own, 1)),
            GatherMode::QuadSwap(Direction::Y) => Ok(self.code.with(F::Xor, own, 2)),
            GatherMode::QuadSwap(Direction::Diagonal) => Ok(self.code.with(F::Xor, own, 3)),
        }
    }
}
