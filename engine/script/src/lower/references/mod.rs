//! Gives kernels their objects: writes copies of their functions in which every reference is a `uint`.
//!
//! For each reference it finds the *homes* that it may lead to: an array of the host, group-shared memory, or what the
//! thread has made with `new`. With one home an access is as direct as if the array had been named. With several, the
//! number says which it is. A virtual call keeps only the cases that can happen.
//!
//! A function with references in its signature is copied for each call, so that its callers do not blur each other.
//! Writing a copy and learning its homes are one walk, which is repeated until nothing more is learnt.
//!
//! | file | job |
//! | --- | --- |
//! | `homes`, `classes` | the sets of homes; and the classes that each field of the host may hold |
//! | `ways` | the host's arrays, as [`Reached`] |
//! | `own` | a thread's own objects and arrays |
//! | `code`, `calls`, `places`, `memory`, `bounds` | the walk |

mod bounds;
mod calls;
mod classes;
mod code;
mod homes;
mod memory;
mod own;
mod places;
mod ways;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use warpscope_base::source::Span;

use self::calls::FunctionCopy;
use self::classes::{Classes, Slot};
use self::homes::{Home, Homes};
use self::own::Own;
use self::ways::Ways;
use super::call_graph::CallGraph;
use super::passing::{self, Parameter};
use super::{Facts, Notes, recursion, rewrite};
use crate::ir::*;

/// A call: the copy that it is in, and its address in the original.
type CallKey = (usize, *const Expr);

/// What holds for all kernels.
struct Originals<'o> {
    functions: &'o [Function],
    facts: &'o [Facts],
    notes: &'o Notes,
    classes: Classes,
    changed: HashSet<Parameter>,
    /// The fields of objects that some kernel may write. The host has the latest value of any other.
    written_fields: BTreeSet<Slot>,
}

/// The work on one kernel.
struct Resolver<'r> {
    /// Without its functions.
    program: &'r mut Program,
    originals: &'r Originals<'r>,
    /// The first is the kernel's.
    copies: Vec<FunctionCopy>,
    /// The number that the first will have in the program.
    first_id: u32,
    /// With no call, for a function that needs only one.
    copy_numbers: BTreeMap<(FunctionId, Option<CallKey>), usize>,
    /// Those that must be written again.
    stale: BTreeSet<usize>,
    ways: Ways,
    own: Own,
    /// Where the references lead that lie in shared memory, or in a thread's own.
    contents: BTreeMap<Home, Homes>,
    /// Each object's own copy of the group-shared memory of its class.
    shared_copies: BTreeMap<(GlobalId, Home), GlobalId>,
    stand_ins: BTreeMap<(StandIn, Type), GlobalId>,
}

/// The kernels and `[Draw]` methods that do not keep to the GPU's rules on arrays and recursion as they are.
pub fn kernels_to_resolve(program: &Program, facts: &[Facts], graph: &CallGraph) -> Vec<FunctionId> {
    let kernels: Vec<FunctionId> =
        program.function_ids().filter(|id| program[*id].role != Role::Method).collect();
    let on_gpu = graph.reach(kernels.iter().copied());
    let recurses = graph.leads_to_cycle();
    let breaks_rules = |id: &FunctionId| {
        on_gpu.has(*id)
            && (recurses[id.0 as usize] || uses_references(program, &program[*id], &facts[id.0 as usize]))
    };
    let reaching = graph.reversed().reach(program.function_ids().filter(breaks_rules));
    kernels.into_iter().filter(|kernel| reaching.has(*kernel)).collect()
}

fn uses_references(program: &Program, function: &Function, facts: &Facts) -> bool {
    let is_beyond_plain_array =
        |ty: &Type| program.class_of(ty).is_some() || program.holds_references(&ty.element_or_self());
    let is_beyond_rules = |(index, (parameter, passing)): (usize, (&Local, &Passing))| {
        let is_true_reference =
            *passing == Passing::Reference && !facts.optional_references.contains(&LocalId(index as u32));
        is_beyond_plain_array(&parameter.ty) || (parameter.ty.is_array() && is_true_reference)
    };
    let mut found = function.result.is_array()
        || function.locals.iter().zip(&function.parameters).enumerate().any(is_beyond_rules);
    // The value of a `Let` is visited right after it.
    let mut is_own_array = false;
    walk(&function.body, &mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Let(_, value), .. }) => is_own_array = is_fixed_array(value),
        Node::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. }) => found |= target.ty.is_array(),
        Node::Stmt(_) => {}
        Node::Expr(expr) => {
            let is_named = std::mem::take(&mut is_own_array)
                || matches!(expr.kind, ExprKind::Local(_) | ExprKind::Global(_));
            let compares_arrays = matches!(&expr.kind, ExprKind::Binary(_, left, _) if left.ty.is_array());
            found |= is_beyond_plain_array(&expr.ty)
                || (expr.ty.is_array() && !is_named)
                || compares_arrays
                || expr.asks_if_on_gpu();
        }
    });
    found
}

/// Whether an array has one dimension and a constant length above zero.
fn is_fixed_array(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Construct(items) => value.ty.is_array() && !items.is_empty(),
        ExprKind::NewArray(lengths) => matches!(&lengths[..], [length] if length.as_whole() > Some(0)),
        _ => false,
    }
}

/// Each kernel's launches go to its copy, and the original is left as a method.
pub fn resolve(
    program: &mut Program,
    facts: &mut Vec<Facts>,
    notes: &Notes,
    graph: &CallGraph,
    kernels: &[FunctionId],
) {
    let changed = passing::changed_parameters(program);
    let written_fields = written_fields(program, graph, kernels, &changed);
    let classes = Classes::of(program);
    let mut functions = std::mem::take(&mut program.functions);
    let originals = Originals { functions: &functions, facts, notes, classes, changed, written_fields };
    let mut copies = Vec::new();
    let mut replacements = BTreeMap::new();
    for &kernel in kernels {
        let first_id = (functions.len() + copies.len()) as u32;
        replacements.insert(kernel, FunctionId(first_id));
        copies.extend(Resolver::new(program, &originals, first_id).run(kernel));
    }

    let first = FunctionId(functions.len() as u32);
    for FunctionCopy { original, function, facts: own_facts, .. } in copies {
        functions[original.0 as usize].has_gpu_copies = true;
        functions.push(function);
        facts.push(own_facts);
    }
    for kernel in kernels {
        functions[kernel.0 as usize].role = Role::Method;
    }
    for function in &mut functions {
        rewrite(&mut function.body, &mut |expr| {
            if let ExprKind::Intrinsic(Intrinsic::Dispatch(kernel) | Intrinsic::Render(kernel), _) =
                &mut expr.kind
            {
                *kernel = replacements.get(kernel).copied().unwrap_or(*kernel);
            }
        });
    }
    program.functions = functions;
    recursion::unwind(program, facts, first);
}

fn written_fields(
    program: &Program,
    graph: &CallGraph,
    kernels: &[FunctionId],
    changed: &HashSet<Parameter>,
) -> BTreeSet<Slot> {
    let on_gpu = graph.reach(kernels.iter().copied());
    let is_changed = |callee: FunctionId, position: usize| {
        program[callee].parameters.get(position) == Some(&Passing::Reference)
            && changed.contains(&(callee, LocalId(position as u32)))
    };
    let mut fields = BTreeSet::new();
    for id in program.function_ids().filter(|id| on_gpu.has(*id)) {
        passing::each_changed_place(&program[id].body, &is_changed, &mut |mut place| {
            while let ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) =
                &place.kind
                && !base.ty.is_array()
            {
                if let (ExprKind::Field(_, index), Type::Struct(id)) = (&place.kind, &base.ty) {
                    fields.insert(Slot::field(program, *id, *index));
                }
                place = base;
            }
        });
    }
    fields
}

impl<'r> Resolver<'r> {
    fn new(program: &'r mut Program, originals: &'r Originals<'r>, first_id: u32) -> Self {
        Self {
            program,
            originals,
            copies: Vec::new(),
            first_id,
            copy_numbers: BTreeMap::new(),
            stale: BTreeSet::new(),
            ways: Ways::default(),
            own: Own::default(),
            contents: BTreeMap::new(),
            shared_copies: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
        }
    }

    fn run(mut self, kernel: FunctionId) -> Vec<FunctionCopy> {
        self.add_copy(kernel, None);
        let original = &self.originals.functions[kernel.0 as usize];
        for (index, parameter) in (0..original.parameters.len() as u32).zip(&original.locals) {
            self.copies[0].homes[index as usize] = self.homes_in_argument(kernel, index, parameter);
        }
        self.write_until_settled();
        self.plan_own_memory();
        self.write_until_settled();
        self.point_at_callers();
        self.copies[0].function.role = original.role;
        self.copies[0].function.reached = self.ways.finish();
        self.copies
    }

    fn write_until_settled(&mut self) {
        // The last first: a callee is written before its caller is written again.
        while let Some(copy) = self.stale.pop_last() {
            self.write_copy(copy);
            if self.stale.is_empty() && self.settle_ways() {
                self.restart();
            }
        }
    }

    fn restart(&mut self) {
        self.stale = (0..self.copies.len()).collect();
    }

    /// The global that stands for something, which is made the first time.
    fn stand_in(
        &mut self,
        meaning: StandIn,
        name: impl FnOnce(&Self) -> String,
        ty: Type,
        span: Span,
    ) -> Expr {
        let key = (meaning, ty.clone());
        if !self.stand_ins.contains_key(&key) {
            let global =
                Global { stands_for: Some(meaning), ..Global::generated(name(self), ty.clone(), span) };
            self.stand_ins.insert(key.clone(), self.program.add_global(global));
        }
        Expr::new(ExprKind::Global(self.stand_ins[&key]), ty, span)
    }
}
