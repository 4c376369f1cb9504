//! The objects and arrays that a thread makes with `new`.
//!
//! GPU code has no heap, but it does not recurse either: so each `new`, in each copy of its function, has memory of its own.
//! One *slot* serves, unless what one iteration of a loop made can still be reached in the next. Such a loop picks, as
//! each iteration starts, a slot that none of those references leads to. With several such loops around a `new`, each
//! picks one digit of the slot's number.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::source::Span;

use super::Resolver;
use super::code::Writer;
use super::homes::{Home, Homes, Path};
use crate::ir::BinaryOp::{Add, And, Divide, Equal, Less, Multiply, Or, Remainder, ShiftLeft, ShiftRight};
use crate::ir::*;
use crate::lower::gpu_rules::unsupported;
use crate::lower::{assign, counted_loop, hidden};

/// A reference is the number of its `new`, from 1, and then so many bits for its slot.
const SLOT_BITS: u32 = 10;
/// A loop finds a free digit among the bits of one word.
const MOST_HOLDERS: usize = 31;
/// For all the slots of one `new`.
const MOST_BYTES: u64 = 8192;

const USE_FIELD: &str = "make it on the CPU, in a field, and give each thread a part of it";
const USE_STRUCT: &str = "use a struct, which is copied and needs no memory of its own";

/// A loop: the copy that it is in, and its address in the original.
pub type LoopKey = (usize, *const Stmt);

/// One `new` in one copy.
pub struct Site {
    pub ty: Type,
    pub lengths: Vec<u32>,
    pub name: String,
    span: Span,
    copy: usize,
    /// Those around it in its own function.
    loops: Vec<LoopKey>,
    /// `None` until they are planned.
    digits: Option<Vec<Digit>>,
    memory: Option<GlobalId>,
}

#[derive(Clone)]
struct Digit {
    at: LoopKey,
    holders: Vec<Holder>,
    /// How many values it has.
    base: u32,
    weight: u32,
    variable: GlobalId,
}

/// References that outlive an iteration.
#[derive(Clone)]
enum Holder {
    Variable(LocalId, Path),
    /// In every element of every slot of another `new`.
    Site(usize, Path),
}

#[derive(Default)]
pub struct Own {
    pub sites: Vec<Site>,
    numbers: BTreeMap<(usize, *const Expr), usize>,
    /// The variables that are declared outside each loop.
    pub outer_variables: BTreeMap<LoopKey, Vec<LocalId>>,
}

impl Site {
    pub fn count(&self) -> u32 {
        self.lengths.iter().fold(1, |count, length| count.saturating_mul(*length))
    }

    pub fn slots(&self) -> u32 {
        self.digits.iter().flatten().fold(1, |slots, digit| slots.saturating_mul(digit.base))
    }
}

fn first_reference(site: usize) -> u32 {
    (site as u32 + 1) << SLOT_BITS
}

/// Whether a reference leads to what this `new` made.
pub fn is_from_site(reference: Expr, site: usize) -> Expr {
    let shift = Expr::uint(SLOT_BITS, reference.span);
    reference.binary(ShiftRight, shift).with(Equal, site as f64 + 1.0)
}

pub fn slot_of(reference: Expr) -> Expr {
    reference.with(And, ((1 << SLOT_BITS) - 1).into())
}

impl Resolver<'_> {
    /// All the loops that can run a `new` again, through the calls that lead to it.
    fn loops_around(&self, site: usize) -> Vec<LoopKey> {
        let site = &self.own.sites[site];
        let calls =
            self.callers_of(site.copy).flat_map(|copy| self.copies[copy].loops_at_call.iter().copied());
        site.loops.iter().copied().chain(calls).collect()
    }

    fn held_sites(homes: &Homes) -> impl Iterator<Item = usize> {
        homes.iter().filter_map(|(_, home)| if let Home::Own(site) = home { Some(site) } else { None })
    }

    /// Those that can be reached as an iteration starts.
    fn sites_alive(&self, at: LoopKey) -> BTreeSet<usize> {
        let (copy, _) = at;
        let variables =
            self.own.outer_variables[&at].iter().map(|local| &self.copies[copy].homes[local.0 as usize]);
        let outside = (0..self.own.sites.len()).filter(|site| !self.loops_around(*site).contains(&at));
        let mut pending: Vec<usize> = variables.flat_map(Self::held_sites).chain(outside).collect();
        let mut alive = BTreeSet::new();
        while let Some(site) = pending.pop() {
            if alive.insert(site) {
                pending.extend(self.contents.get(&Home::Own(site)).into_iter().flat_map(Self::held_sites));
            }
        }
        alive
    }

    /// Once the homes are all known, gives each `new` its slots.
    pub(super) fn plan_own_memory(&mut self) {
        let mut alive = BTreeMap::new();
        for site in 0..self.own.sites.len() {
            self.plan_site(site, &mut alive, &mut Vec::new());
            self.refuse_across_recursion(site);
        }
    }

    /// `open` are the sites that wait for this one's slots.
    fn plan_site(
        &mut self,
        site: usize,
        alive: &mut BTreeMap<LoopKey, BTreeSet<usize>>,
        open: &mut Vec<usize>,
    ) {
        if self.own.sites[site].digits.is_some() {
            return;
        }
        if open.contains(&site) {
            return self.refuse_site(site, "a chain of objects that a loop makes", USE_STRUCT);
        }
        open.push(site);
        let mut digits = Vec::new();
        let mut weight = 1_u32;
        for at in self.loops_around(site) {
            let holders = self.holders(site, at, alive.entry(at).or_insert_with(|| self.sites_alive(at)));
            let mut count = 0_usize;
            for holder in &holders {
                count = count.saturating_add(match holder {
                    Holder::Variable(..) => 1,
                    Holder::Site(other, _) => {
                        self.plan_site(*other, alive, open);
                        self.own.sites[*other].count().saturating_mul(self.own.sites[*other].slots()) as usize
                    }
                });
            }
            if count > MOST_HOLDERS {
                self.refuse_site(site, "more than 31 objects from one `new` at a time", USE_STRUCT);
            } else if count > 0 {
                let variable = self.thread_variable(
                    format!("{}.slot", self.own.sites[site].name),
                    Type::UINT,
                    0,
                    self.own.sites[site].span,
                );
                digits.push(Digit { at, holders, base: count as u32 + 1, weight, variable });
                weight = weight.saturating_mul(count as u32 + 1);
            }
        }
        open.pop();
        // The code so far has been written for one slot.
        if !digits.is_empty() {
            self.own.sites[site].memory = None;
            self.restart();
        }
        let own = &mut self.own.sites[site];
        own.digits = Some(digits);

        let bytes = u64::from(weight)
            * u64::from(own.count())
            * u64::from(self.program.gpu_layout(&own.ty.element_or_self()).stride());
        if weight > 1 << SLOT_BITS || bytes > MOST_BYTES {
            self.refuse_site(site, "more than 8 KiB from one `new`", USE_FIELD);
        }
    }

    fn holders(&self, site: usize, at: LoopKey, alive: &BTreeSet<usize>) -> Vec<Holder> {
        let paths = |homes: &Homes| {
            homes
                .iter()
                .filter(|(_, home)| *home == Home::Own(site))
                .map(|(path, _)| path.clone())
                .collect::<Vec<_>>()
        };
        let mut holders = Vec::new();
        for &local in &self.own.outer_variables[&at] {
            holders.extend(
                paths(&self.copies[at.0].homes[local.0 as usize])
                    .into_iter()
                    .map(|path| Holder::Variable(local, path)),
            );
        }
        for &other in alive {
            holders.extend(
                self.contents
                    .get(&Home::Own(other))
                    .into_iter()
                    .flat_map(paths)
                    .map(|path| Holder::Site(other, path)),
            );
        }
        holders
    }

    /// Each level of a recursion would need memory of its own.
    fn refuse_across_recursion(&mut self, site: usize) {
        let is_held =
            |copy: usize| self.copies[copy].homes.iter().flat_map(Self::held_sites).any(|held| held == site);
        if self.callers_of(self.own.sites[site].copy).any(|copy| self.is_recursive(copy) && is_held(copy)) {
            self.refuse_site(
                site,
                "an object or array that a recursive method makes and keeps",
                "use a struct, or write a loop",
            );
        }
    }

    fn refuse_site(&mut self, site: usize, what: &str, help: &'static str) {
        let Site { copy, span, .. } = self.own.sites[site];
        self.copies[copy].facts.refused.push((span, unsupported(what, help)));
    }

    pub(super) fn thread_variable(&mut self, name: String, ty: Type, length: u32, span: Span) -> GlobalId {
        self.program.add_global(Global {
            stands_for: Some(StandIn::Thread(length)),
            ..Global::generated(name, ty, span)
        })
    }

    /// An element of a site's memory, which has all its slots one after another.
    pub(super) fn own_element(&mut self, site: usize, index: Expr) -> Expr {
        let own = &self.own.sites[site];
        let element = own.ty.element_or_self();
        let length = own.count().saturating_mul(own.slots());
        // One object is a plain variable, which a debugger shows as the object.
        let is_plain = length == 1 && self.program.class_of(&own.ty).is_some();
        let ty = if is_plain { element } else { Type::array(element) };
        let id = own.memory.unwrap_or_else(|| {
            self.thread_variable(self.own.sites[site].name.clone(), ty.clone(), length, index.span)
        });
        self.own.sites[site].memory = Some(id);
        let memory = Expr::new(ExprKind::Global(id), ty, index.span);
        if is_plain { memory } else { memory.index(vec![index]) }
    }
}

impl Writer<'_, '_> {
    /// `new`: fills a slot, and gives the reference to it.
    pub(super) fn allocate(&mut self, new: &Expr) -> (Expr, Homes) {
        let span = new.span;
        let Some(site) = self.site(new) else {
            self.refuse(span, "`new` for an array whose length is not a constant", USE_FIELD);
            return (Expr::uint(0, span), Homes::default());
        };
        let home = Home::Own(site);
        let mut block = Vec::new();
        let mut items = Vec::new();
        if let ExprKind::Construct(written) = &new.kind {
            for item in written {
                let (value, homes) = self.value(item);
                self.resolver.add_contents(home, &[], &homes);
                items.push(self.function.hold("item", value, &mut block));
            }
        }

        let own = &self.resolver.own.sites[site];
        let count = own.count();
        let zero = Expr::zero(self.lowered(&own.ty.element_or_self()), span);
        let digit = |digit: &Digit| {
            Expr::new(ExprKind::Global(digit.variable), Type::UINT, span).with(Multiply, digit.weight.into())
        };
        let slot = own
            .digits
            .iter()
            .flatten()
            .map(digit)
            .fold(Expr::uint(0, span), |sum, digit| sum.binary(Add, digit));
        let start = slot.clone().with(Multiply, count.into());
        if items.is_empty() && count == 1 {
            items.push(zero.clone());
        }
        if items.is_empty() {
            let index = self.function.hold("index", Expr::uint(0, span), &mut block);
            let element = self
                .resolver
                .own_element(site, start.clone().binary(Add, index.clone()))
                .typed(zero.ty.clone());
            block.push(counted_loop(
                index.clone(),
                index.with(Less, count.into()),
                Add,
                Expr::uint(1, span),
                vec![assign(element, zero, span)],
                span,
            ));
        }
        for (index, item) in (0..).zip(items) {
            let element = self.resolver.own_element(site, start.clone().with(Add, index.into()));
            block.push(assign(element.typed(item.ty.clone()), item, span));
        }
        (slot.with(Add, first_reference(site).into()).after(block), Homes::of([home]))
    }

    fn site(&mut self, new: &Expr) -> Option<usize> {
        let lengths = match &new.kind {
            ExprKind::NewArray(lengths) => lengths
                .iter()
                .map(|length| u32::try_from(self.known_whole(length)?).ok())
                .collect::<Option<_>>()?,
            ExprKind::Construct(items) => vec![items.len() as u32],
            _ => return None,
        };
        let own = &mut self.resolver.own;
        Some(*own.numbers.entry((self.copy, std::ptr::from_ref(new))).or_insert_with(|| {
            let name = self
                .variable_name
                .take()
                .unwrap_or_else(|| format!("new {}", self.resolver.program.type_name(&new.ty)));
            own.sites.push(Site {
                ty: new.ty.clone(),
                lengths,
                name,
                span: new.span,
                copy: self.copy,
                loops: self.loops.clone(),
                digits: None,
                memory: None,
            });
            own.sites.len() - 1
        }))
    }

    /// The statements that start an iteration, for each `new` that has a digit there.
    pub(super) fn pick_slots(&mut self, at: LoopKey) -> Block {
        let mut block = Vec::new();
        for site in 0..self.resolver.own.sites.len() {
            let Site { digits, span, .. } = &self.resolver.own.sites[site];
            let span = *span;
            let Some(digit) = digits.iter().flatten().find(|digit| digit.at == at).cloned() else { continue };
            let taken = self.function.hold("taken", Expr::uint(0, Stmt::HIDDEN), &mut block);
            for reference in digit.holders.iter().flat_map(|holder| self.references_of(holder, span)) {
                let value = slot_of(reference.clone())
                    .with(Divide, digit.weight.into())
                    .with(Remainder, digit.base.into());
                let bit = is_from_site(reference, site).convert(&Type::UINT).binary(ShiftLeft, value);
                block.push(hidden(StmtKind::Assign { target: taken.clone(), op: Some(Or), value: bit }));
            }
            let free = taken.unary(UnaryOp::Complement).math(Math::CountTrailingZeros, []);
            block.push(assign(
                Expr::new(ExprKind::Global(digit.variable), Type::UINT, span),
                free,
                Stmt::HIDDEN,
            ));
        }
        block
    }

    fn references_of(&mut self, holder: &Holder, span: Span) -> Vec<Expr> {
        let (wholes, path) = match holder {
            Holder::Variable(local, path) => (vec![self.function.read(*local, span)], path),
            Holder::Site(site, path) => {
                let own = &self.resolver.own.sites[*site];
                (
                    (0..own.count() * own.slots())
                        .map(|index| self.resolver.own_element(*site, Expr::uint(index, span)))
                        .collect(),
                    path,
                )
            }
        };
        let program = &*self.resolver.program;
        let step = |whole: Expr, index: &u32| match whole.ty {
            Type::Struct(id) => whole.field(*index as usize, program[id].fields[*index as usize].ty.clone()),
            _ => whole,
        };
        wholes.into_iter().map(|whole| path.iter().fold(whole, step).typed(Type::UINT)).collect()
    }
}
