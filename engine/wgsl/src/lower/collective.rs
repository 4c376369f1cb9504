//! Barriers and subgroup operations.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::{Comparison, Function as F};
use warpscope_simt::code::op::{Fence, Op, Reg, Subgroup, SubgroupOp};
use warpscope_wgsl_typed::ir::Builtin as B;

use crate::lower::call::BuiltinCall;
use crate::lower::value::{Value, by_kind, held_as};
use crate::lower::{Lowerer, Result};

impl Lowerer<'_> {
    pub(super) fn barrier_builtin(&mut self, call: &BuiltinCall) -> Result<Option<Value>> {
        self.barrier(call);
        if call.builtin != B::WorkgroupUniformLoad {
            return Ok(None);
        }
        let value = self.load(call.argument(0)?.as_pointer()?, call.call.range)?;
        self.barrier(call);
        Ok(Some(value))
    }

    fn barrier(&mut self, call: &BuiltinCall) {
        if let Some(statement) = self.frame.scope.statement {
            self.code.ir.statements[statement as usize].is_barrier = true;
        }
        // Generated code may have a barrier before its first statement, with no place in the source.
        let span = self.places.span(call.call.range).or(self.statement_span()).unwrap_or_default();
        self.code.push(Op::Barrier(Box::new(Fence {
            span,
            orders_shared: matches!(call.builtin, B::WorkgroupBarrier | B::WorkgroupUniformLoad),
            orders_storage: call.builtin == B::StorageBarrier,
            orders_textures: call.builtin == B::TextureBarrier,
        })));
    }

    pub(super) fn subgroup_builtin(&mut self, call: &BuiltinCall) -> Result<Value> {
        match call.builtin {
            B::SubgroupElect => Ok(self.elect()),
            B::SubgroupBallot => self.ballot(call),
            B::SubgroupBroadcastFirst => {
                Ok(self.across_lanes(SubgroupOp::BroadcastFirst, call.value(0)?, Reg::ZERO))
            }
            builtin => {
                let argument = call.value(0)?;
                if let Some(operation) = reduction(builtin, argument.scalar()) {
                    let result = self.across_lanes(operation, argument, Reg::ZERO);
                    let result = self.code.rounded(result);
                    self.audit_subgroup(call, argument, &result);
                    return Ok(result);
                }
                let lane = self.source_lane(call)?;
                let span = self.places.span(call.call.range).or(self.statement_span());
                Ok(self.across_lanes(SubgroupOp::Shuffle(span), argument, lane))
            }
        }
    }

    fn elect(&mut self) -> Value {
        let first = self.subgroup_op(SubgroupOp::BroadcastFirst, self.subgroup_lane, Reg::ZERO);
        Value::single(Scalar::Bool, self.code.compare(Comparison::Equal, first, self.subgroup_lane))
    }

    fn ballot(&mut self, call: &BuiltinCall) -> Result<Value> {
        // Native wgpu lets the predicate be left out.
        let vote = if call.arguments.is_empty() { self.code.constant(1) } else { call.value(0)?.regs[0] };
        let words = (0..4).map(|word| self.subgroup_op(SubgroupOp::Ballot(word), vote, Reg::ZERO));
        Ok(Value::vector(Scalar::U32, words.collect()))
    }

    fn across_lanes(&mut self, operation: SubgroupOp, argument: &Value, lane: Reg) -> Value {
        let regs = argument.regs.iter().map(|&reg| self.subgroup_op(operation, reg, lane)).collect();
        Value { regs, ty: argument.ty.clone() }
    }

    fn subgroup_op(&mut self, operation: SubgroupOp, value: Reg, lane: Reg) -> Reg {
        let to = self.code.fresh_like(value);
        self.code.push_subgroup(Subgroup { operation, to, value, lane });
        to
    }

    /// Broadcasts and quad operations are shuffles too, from a lane that is worked out.
    fn source_lane(&mut self, call: &BuiltinCall) -> Result<Reg> {
        let own = self.subgroup_lane;
        let (function, base) = match call.builtin {
            B::SubgroupBroadcast | B::SubgroupShuffle => return Ok(call.value(1)?.regs[0]),
            B::QuadSwapX => return Ok(self.code.apply_with(F::Xor, own, 1)),
            B::QuadSwapY => return Ok(self.code.apply_with(F::Xor, own, 2)),
            B::QuadSwapDiagonal => return Ok(self.code.apply_with(F::Xor, own, 3)),
            B::SubgroupShuffleDown => (F::Add, own),
            B::SubgroupShuffleUp => (F::Subtract, own),
            B::SubgroupShuffleXor => (F::Xor, own),
            B::QuadBroadcast => (F::Add, self.code.apply_with(F::And, own, !3)),
            _ => return Err(Finding::internal("this built-in is a shuffle")),
        };
        Ok(self.code.apply(function, &[base, call.value(1)?.regs[0]]))
    }
}

/// `None` for a built-in that neither reduces nor scans.
fn reduction(builtin: B, scalar: Scalar) -> Option<SubgroupOp> {
    let add = by_kind(scalar, F::Add, F::Add, F::AddF);
    let multiply = by_kind(scalar, F::Multiply, F::Multiply, F::MultiplyF);
    let one = held_as(scalar).bits(1.0);
    Some(match builtin {
        B::SubgroupAll | B::SubgroupAnd => SubgroupOp::Reduce(F::And),
        B::SubgroupAny | B::SubgroupOr => SubgroupOp::Reduce(F::Or),
        B::SubgroupXor => SubgroupOp::Reduce(F::Xor),
        B::SubgroupAdd => SubgroupOp::Reduce(add),
        B::SubgroupMul => SubgroupOp::Reduce(multiply),
        B::SubgroupMin => SubgroupOp::Reduce(by_kind(scalar, F::MinU, F::MinI, F::MinF)),
        B::SubgroupMax => SubgroupOp::Reduce(by_kind(scalar, F::MaxU, F::MaxI, F::MaxF)),
        B::SubgroupInclusiveAdd => SubgroupOp::InclusiveScan(add),
        B::SubgroupInclusiveMul => SubgroupOp::InclusiveScan(multiply),
        B::SubgroupExclusiveAdd => SubgroupOp::ExclusiveScan { function: add, identity: 0 },
        B::SubgroupExclusiveMul => SubgroupOp::ExclusiveScan { function: multiply, identity: one },
        _ => return None,
    })
}
