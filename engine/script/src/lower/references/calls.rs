//! The copies of functions, and the calls between them.

use std::collections::BTreeSet;

use warpscope_base::source::Span;

use super::Resolver;
use super::code::Writer;
use super::homes::{Home, Homes};
use super::own::LoopKey;
use super::places::{Access, Place};
use crate::ir::*;
use crate::lower::narrow::works_in_64_bits;
use crate::lower::{Facts, failure, rewrite};

/// For one kernel.
const MOST_COPIES: usize = 10_000;
/// A function that is given a thread's own objects gets so many copies within itself before it is taken to recurse:
/// one LINQ operator calls the same code of the next.
const MOST_NESTED_COPIES: usize = 16;

pub struct FunctionCopy {
    pub original: FunctionId,
    pub function: Function,
    pub facts: Facts,
    /// Of each variable of the original.
    pub homes: Vec<Homes>,
    pub result: Homes,
    /// The whole number that every call gives each parameter, where there is one and the function leaves it alone.
    constants: Option<Vec<Option<i128>>>,
    /// The one that it was made for, unless all calls share it.
    caller: Option<usize>,
    callers: BTreeSet<usize>,
    /// Those around that call.
    pub loops_at_call: Vec<LoopKey>,
    call_span: Span,
}

enum Argument {
    Value(Expr),
    /// With its position.
    Place(Place, usize),
}

impl Resolver<'_> {
    pub(super) fn add_copy(&mut self, original: FunctionId, caller: Option<usize>) -> usize {
        let function = &self.originals.functions[original.0 as usize];
        let facts = &self.originals.facts[original.0 as usize];
        self.copies.push(FunctionCopy {
            original,
            function: Function::default(),
            facts: Facts { names_wide: works_in_64_bits(function, facts), button: false, ..facts.clone() },
            homes: vec![Homes::default(); function.locals.len()],
            result: Homes::default(),
            constants: None,
            caller,
            callers: BTreeSet::new(),
            loops_at_call: Vec::new(),
            call_span: function.span,
        });
        self.stale.insert(self.copies.len() - 1);
        self.copies.len() - 1
    }

    /// A copy, the one that it was made for, and so on.
    pub(super) fn callers_of(&self, copy: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(copy), |copy| self.copies[*copy].caller)
    }

    pub(super) fn is_recursive(&self, copy: usize) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = vec![copy];
        while let Some(callee) = pending.pop() {
            pending.extend(self.copies[callee].callers.iter().filter(|caller| seen.insert(**caller)));
        }
        seen.contains(&copy)
    }

    pub(super) fn add_homes(&mut self, copy: usize, local: LocalId, path: &[u32], homes: &Homes) {
        let original = self.copies[copy].original;
        if self.copies[copy].homes[local.0 as usize].add(path, homes) {
            self.stale.insert(copy);
            if self.originals.functions[original.0 as usize].parameters.get(local.0 as usize)
                == Some(&Passing::Reference)
            {
                self.stale.extend(&self.copies[copy].callers);
            }
        }
    }

    fn add_constants(&mut self, copy: usize, given: Vec<Option<i128>>) {
        let known = self.copies[copy].constants.get_or_insert_with(|| given.clone());
        for (known, given) in known.iter_mut().zip(given) {
            if *known != given && known.take().is_some() {
                self.stale.insert(copy);
            }
        }
    }

    pub(super) fn add_result(&mut self, copy: usize, homes: &Homes) {
        if self.copies[copy].result.add(&[], homes) {
            self.stale.extend(&self.copies[copy].callers);
        }
    }

    pub(super) fn add_contents(&mut self, home: Home, path: &[u32], homes: &Homes) {
        if self.contents.entry(home).or_default().add(path, homes) {
            self.restart();
        }
    }

    /// `None` if there would be too many.
    fn copy_for(&mut self, callee: FunctionId, caller: usize, call: &Expr, given: &[Homes]) -> Option<usize> {
        let function = &self.originals.functions[callee.0 as usize];
        let types = function.locals[..function.parameters.len()]
            .iter()
            .map(|parameter| &parameter.ty)
            .chain([&function.result]);
        let has_references = types.into_iter().any(|ty| self.program.holds_references(ty));
        let key = (callee, has_references.then_some((caller, std::ptr::from_ref(call))));
        if let Some(known) = self.copy_numbers.get(&key) {
            return Some(*known);
        }
        let around: Vec<usize> =
            self.callers_of(caller).filter(|copy| self.copies[*copy].original == callee).collect();
        let is_new_own = |(homes, known): (&Homes, &Homes)| {
            homes.without(known).iter().any(|(_, home)| matches!(home, Home::Own(_)))
        };
        let copy = match around.first() {
            Some(&nearest)
                if around.len() >= MOST_NESTED_COPIES
                    || !given.iter().zip(&self.copies[nearest].homes).any(is_new_own) =>
            {
                nearest
            }
            _ if self.copies.len() >= MOST_COPIES => return None,
            _ => self.add_copy(callee, has_references.then_some(caller)),
        };
        self.copy_numbers.insert(key, copy);
        if self.copies[copy].caller == Some(caller) {
            self.copies[copy].call_span = call.span;
        }
        Some(copy)
    }

    /// A race in the indexer of a list then points at the user's `list[i]`.
    pub(super) fn point_at_callers(&mut self) {
        for copy in 0..self.copies.len() {
            let outermost =
                self.callers_of(copy).take_while(|copy| self.copies[*copy].function.is_system).last();
            if let Some(FunctionCopy { caller: Some(_), call_span, .. }) =
                outermost.map(|copy| &self.copies[copy])
            {
                let span = *call_span;
                rewrite(&mut self.copies[copy].function.body, &mut |expr| expr.span = span);
            }
        }
    }
}

impl Writer<'_, '_> {
    pub(super) fn call(&mut self, callee: FunctionId, written: &[Expr], call: &Expr) -> (Expr, Homes) {
        let originals = self.resolver.originals;
        let is_changed = |position: usize| originals.changed.contains(&(callee, LocalId(position as u32)));
        let mut arguments = Vec::new();
        let mut given = Vec::new();
        for (position, (argument, passing)) in
            written.iter().zip(&originals.functions[callee.0 as usize].parameters).enumerate()
        {
            if *passing == Passing::Reference && argument.is_referable() {
                let place =
                    self.place(argument, if is_changed(position) { Access::Write } else { Access::Read });
                given.push(self.homes_at(&place, &argument.ty));
                arguments.push(Argument::Place(place, position));
            } else {
                let (value, homes) = self.value(argument);
                given.push(homes);
                arguments.push(Argument::Value(value));
            }
        }
        let ty = self.lowered(&call.ty);
        // Until more is known of the object, one enumerator's call of the next would look like recursion.
        if originals.facts[callee.0 as usize].is_dispatcher
            && given.first().is_some_and(|homes| homes.list().is_empty())
        {
            let failure = failure(Expr::text("this is null", call.span), call.span);
            return (Expr::zero(ty, call.span).after(vec![failure]), Homes::default());
        }
        let Some(copy) = self.resolver.copy_for(callee, self.copy, call, &given) else {
            self.refuse(
                call.span,
                "more than 10,000 calls that pass objects or arrays",
                "split the work between kernels",
            );
            return (Expr::zero(ty, call.span), Homes::default());
        };
        self.link(copy, &given);
        let constant =
            |(position, argument)| if is_changed(position) { None } else { self.known_whole(argument) };
        let constants = written.iter().enumerate().map(constant).collect();
        self.resolver.add_constants(copy, constants);
        for argument in &arguments {
            if let Argument::Place(place, position) = argument
                && is_changed(*position)
            {
                let stored = self.resolver.copies[copy].homes[*position].without(&given[*position]);
                self.store_homes(place, &stored, written[*position].span);
            }
        }
        let id = FunctionId(self.resolver.first_id + copy as u32);
        (self.call_on_places(id, arguments, &ty, call.span), self.resolver.copies[copy].result.clone())
    }

    /// A constant in this copy, such as the `n` of a constructor that is called as `new Vector(3)`.
    pub(super) fn known_whole(&self, value: &Expr) -> Option<i128> {
        let both = |one: &Expr, other: &Expr| self.known_whole(one).zip(self.known_whole(other));
        let whole = match &value.kind {
            ExprKind::Local(id) => *self.resolver.copies[self.copy].constants.as_ref()?.get(id.0 as usize)?,
            ExprKind::Convert(inner) if matches!(value.ty, Type::INT | Type::UINT) => self.known_whole(inner),
            ExprKind::Binary(BinaryOp::Add, one, other) => both(one, other).map(|(one, other)| one + other),
            ExprKind::Binary(BinaryOp::Subtract, one, other) => {
                both(one, other).map(|(one, other)| one - other)
            }
            ExprKind::Binary(BinaryOp::Multiply, one, other) => {
                both(one, other).map(|(one, other)| one * other)
            }
            ExprKind::Intrinsic(Intrinsic::Math(Math::Max), sides) => {
                both(&sides[0], &sides[1]).map(|(one, other)| one.max(other))
            }
            _ => value.as_whole(),
        };
        // Within this range nothing has wrapped.
        whole.filter(|whole| (0..=i32::MAX.into()).contains(whole))
    }

    fn link(&mut self, callee: usize, given: &[Homes]) {
        let copy = &mut self.resolver.copies[callee];
        if copy.callers.insert(self.copy) && copy.caller == Some(self.copy) {
            copy.loops_at_call.clone_from(&self.loops);
        }
        for (parameter, homes) in (0..).map(LocalId).zip(given) {
            self.resolver.add_homes(callee, parameter, &[], homes);
        }
    }

    /// A place that has several homes makes a call for each.
    fn call_on_places(
        &mut self,
        callee: FunctionId,
        arguments: Vec<Argument>,
        ty: &Type,
        span: Span,
    ) -> Expr {
        let needs_statements = arguments
            .iter()
            .any(|argument| matches!(argument, Argument::Place(place, _) if !place.is_plain()));
        let mut before = Vec::new();
        let mut places = Vec::new();
        for argument in arguments {
            places.push(match argument {
                Argument::Value(value) if needs_statements => {
                    Place::value(self.function.hold("argument", value, &mut before), Homes::default())
                }
                Argument::Value(value) => Place::value(value, Homes::default()),
                Argument::Place(mut place, _) => {
                    before.append(&mut place.before);
                    place
                }
            });
        }
        self.calls_for_choices(callee, &places, Vec::new(), ty, span).after(before)
    }

    fn calls_for_choices(
        &mut self,
        callee: FunctionId,
        places: &[Place],
        mut chosen: Vec<Expr>,
        ty: &Type,
        span: Span,
    ) -> Expr {
        while let Some(place) = places.get(chosen.len()) {
            match &place.choices[..] {
                [only] => chosen.push(only.place.clone()),
                _ => {
                    return place.choose(ty, &mut |argument| {
                        self.calls_for_choices(
                            callee,
                            places,
                            [chosen.clone(), vec![argument]].concat(),
                            ty,
                            span,
                        )
                    });
                }
            }
        }
        Expr::new(ExprKind::Call(callee, chosen), ty.clone(), span)
    }
}
