//! Audits: instructions that look for numbers that do not fit, or that real GPUs disagree about.
//!
//! A compiler proposes one after each operation that could go wrong. [`choose`] then drops those whose fault would
//! be meant or harmless, which it tells from where the operands come from and where the result goes. Only a launch
//! whose observer asks for them runs the code that has the rest.

mod floats;
mod flow;
mod formulas;
mod integers;
mod names;
mod retries;
mod traits;
mod uses;
mod values;

use std::ops::RangeInclusive;
use std::rc::Rc;

use warpscope_base::layout::Scalar;
use warpscope_base::number_fault::{Holder, Pitfall};
use warpscope_base::source::Span;

use self::flow::Flow;
use self::formulas::Formulas;
pub(crate) use self::formulas::{MOST_TERMS, stirs_bits};
pub use self::names::speaks_of_wrapping;
use self::retries::Retries;
use self::values::Values;
use crate::code::function::Function;
use crate::code::kernel::KernelIr;
use crate::code::op::{Op, Reg};
use crate::code::wide::Pair;

pub const MOST_HALF: f64 = 65504.0;

/// Looks at the operation just done. A scalar of 32 bits has [`Reg::ZERO`] for its high word.
#[derive(Clone, Debug)]
pub struct Audit {
    pub span: Span,
    pub operation: &'static str,
    /// The type of the operands.
    pub scalar: Scalar,
    pub operands: Vec<Pair>,
    /// What is wrong if the test fails. `None` where the harm is done at once, as by a store.
    pub result: Option<Pair>,
    pub test: Test,
    /// For the right side of `&&` or `||`, which all lanes may work out: the `bool`s that say who was to.
    pub guards: Vec<(Reg, bool)>,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// Finite operands give a finite `result`.
    Finite {
        result: Scalar,
        sides: Sides,
    },
    /// The one operand is in the range, or so near that it is rounded into it.
    Fits {
        holder: Holder,
        range: RangeInclusive<f64>,
        slack: f64,
        sides: Sides,
    },
    /// Integers that are added, subtracted, multiplied or taken the remainder of. It becomes an `Exact` or is dropped.
    /// `is_meant` if the names around it say that it wraps on purpose.
    Integer {
        function: Function,
        is_meant: bool,
    },
    /// A formula of integers comes to what it would without wrapping.
    Exact(Formula),
    /// The atomic addition before it did not overflow. The operand is what it added.
    AtomicSum,
    /// Nor did the subgroup's sum before it, which takes these lanes.
    SubgroupSum(Summed),
    /// Tests nothing. It tells [`choose`] that the operand's bits are read as another type, which takes no instruction.
    Bitcast,
    Portable(Pitfall),
}

/// Whether a float is about the greatest of its type, or infinite, as one is that tests for an infinity.
pub(crate) fn is_at_limit(number: f64, scalar: Scalar) -> bool {
    let limit = match scalar {
        Scalar::F16 => MOST_HALF,
        Scalar::F64 => 1.7e308,
        _ => 3.399e38,
    };
    number.abs() >= limit
}

/// Which ends of a range it matters to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sides {
    pub below: bool,
    pub above: bool,
}

impl Sides {
    pub const BOTH: Self = Self { below: true, above: true };

    fn any(self) -> bool {
        self.below || self.above
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summed {
    All,
    UpToOwn,
    BeforeOwn,
}

/// Sums, differences and products are right whenever the whole fits, however their parts wrapped. So they are
/// judged as a whole.
#[derive(Clone, Debug)]
pub struct Formula {
    /// Each comes after those that it takes. The last is the whole.
    pub(crate) terms: Vec<Term>,
    /// What the whole is then taken the remainder by. A power of two makes a wrap harmless.
    pub(crate) modulus: Option<Pair>,
    pub(crate) sides: Sides,
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub span: Span,
    pub operation: &'static str,
    pub function: Function,
    pub operands: [Pair; 2],
    pub sources: [Source; 2],
}

/// What an operand of a [`Term`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// An earlier term, by its index.
    Term(usize),
    Plain,
    /// It is unsigned, but a very large value is a negative number in disguise.
    MaybeNegative,
    /// It is read from a fixed place in memory, and may be what another program has as a constant.
    Parameter,
}

impl Audit {
    /// All that it reads.
    pub(crate) fn regs_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        let mut pairs: Vec<&mut Pair> = self.operands.iter_mut().chain(&mut self.result).collect();
        if let Test::Exact(formula) = &mut self.test {
            pairs.extend(formula.terms.iter_mut().flat_map(|term| &mut term.operands));
            pairs.extend(&mut formula.modulus);
        }
        pairs.into_iter().flatten().chain(self.guards.iter_mut().map(|(guard, _)| guard))
    }

    /// The low word of an operand, by which the analysis knows it.
    fn operand(&self, index: usize) -> Reg {
        self.operands.get(index).map_or(Reg::ZERO, |pair| pair[0])
    }

    /// The same of the result.
    fn outcome(&self) -> Reg {
        self.result.map_or(Reg::ZERO, |pair| pair[0])
    }

    fn with_test(&self, test: Test) -> Self {
        Self { test, ..self.clone() }
    }
}

/// What is known of a kernel's values without running it.
struct Facts<'a> {
    values: &'a Values<'a>,
    formulas: &'a Formulas<'a>,
    flow: &'a Flow<'a>,
}

/// A compiler's instructions, with the audits that are worth making in place of those that it proposed.
pub(crate) fn choose(ir: &KernelIr) -> Vec<Op> {
    let values = Values::of(ir);
    let formulas = Formulas::of(ir, &values);
    let flow = Flow::of(ir, &values, &formulas);
    let facts = Facts { values: &values, formulas: &formulas, flow: &flow };

    let retries = Retries::of(ir);

    let mut ops: Vec<Op> = Vec::with_capacity(ir.ops.len());
    for (at, op) in ir.ops.iter().enumerate() {
        let Op::Audit(audit) = op else {
            ops.push(op.clone());
            continue;
        };
        let chosen = match &audit.test {
            Test::Finite { .. } => [facts.finite(audit), facts.compensation(audit)],
            Test::Fits { .. } => [facts.fits(audit), None],
            Test::Integer { .. } => [facts.exact(audit), None],
            Test::AtomicSum => [facts.atomic_sum(audit, ops.last()), None],
            Test::SubgroupSum(_) => [facts.subgroup_sum(audit), None],
            Test::Portable(Pitfall::WeakExchange) if retries.follow(&ir.ops[..at]) => continue,
            &Test::Portable(pitfall) => [facts.portable(audit, pitfall), None],
            Test::Bitcast | Test::Exact(_) => continue,
        };
        ops.extend(chosen.into_iter().flatten().map(|audit| Op::Audit(Rc::new(audit))));
    }
    ops
}
