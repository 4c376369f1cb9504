//! Places behind references: a choice among the memories of their homes.

use warpscope_base::source::Span;

use super::bounds::null_test;
use super::code::Writer;
use super::homes::{Home, Homes, Path};
use crate::ir::*;
use crate::lower::{failure, statement};

/// The references to group-shared arrays start here, between those of a thread's own and the host's handles.
pub const FIRST_SHARED: u32 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub struct Choice {
    /// The last has none.
    test: Option<Expr>,
    pub place: Expr,
}

/// What a place lies in.
enum Owner {
    Variable(LocalId),
    Global(GlobalId),
    Elements(Vec<Home>),
    /// It is no place, but a value with these homes.
    Value(Homes),
}

pub struct Place {
    pub before: Block,
    /// Never empty.
    pub choices: Vec<Choice>,
    owner: Owner,
    path: Path,
}

/// The value for the first test that holds. With no value to give, the choice is between statements.
pub fn first_that_holds(mut options: Vec<(Option<Expr>, Expr)>) -> Option<Expr> {
    let (_, last) = options.pop()?;
    Some(options.into_iter().rfold(last, |otherwise, (test, value)| match test {
        Some(condition) if value.ty == Type::Void => {
            let span = value.span;
            let choice = StmtKind::If {
                condition,
                then: vec![value.evaluate()],
                otherwise: vec![otherwise.evaluate()],
            };
            Expr::nothing(span).after(vec![statement(choice, span)])
        }
        Some(test) => test.choose(value.clone(), otherwise).at(value.span),
        None => value,
    }))
}

impl Place {
    fn one(place: Expr, owner: Owner) -> Self {
        Self { before: Vec::new(), choices: vec![Choice { test: None, place }], owner, path: Path::new() }
    }

    pub fn value(value: Expr, homes: Homes) -> Self {
        Self::one(value, Owner::Value(homes))
    }

    /// Whether one expression is all of it.
    pub fn is_plain(&self) -> bool {
        self.before.is_empty() && self.choices.len() == 1
    }

    /// What `apply` makes of whichever place it is. The statements before it are left to the caller.
    pub fn choose(&self, ty: &Type, apply: &mut dyn FnMut(Expr) -> Expr) -> Expr {
        let options =
            self.choices.iter().map(|choice| (choice.test.clone(), apply(choice.place.clone()))).collect();
        first_that_holds(options).unwrap_or_else(|| Expr::zero(ty.clone(), Span::default()))
    }

    fn step(mut self, whole: &Expr, ty: Type, part: impl Fn(Box<Expr>) -> ExprKind) -> Self {
        for choice in &mut self.choices {
            choice.place = Expr::new(part(Box::new(choice.place.take())), ty.clone(), whole.span);
        }
        self
    }
}

impl Writer<'_, '_> {
    pub(super) fn load(&mut self, expr: &Expr) -> (Expr, Homes) {
        let mut place = self.place(expr, Access::Read);
        let homes = self.homes_at(&place, &expr.ty);
        let before = std::mem::take(&mut place.before);
        let value = if place.choices.len() == 1 {
            place.choices.remove(0).place
        } else {
            place.choose(&expr.ty, &mut |value| value)
        };
        (value.after(before), homes)
    }

    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Place {
        let ty = self.lowered(&expr.ty);
        match &expr.kind {
            ExprKind::Local(local) => Place::one(expr.clone().typed(ty), Owner::Variable(*local)),
            ExprKind::Global(id) => self.global(*id, expr, access),
            ExprKind::Field(whole, index) => {
                let mut place = match &whole.kind {
                    ExprKind::Index(object, _) if self.resolver.program.class_of(&object.ty).is_some() => {
                        return self.element(object, &[], Some(*index), expr, access);
                    }
                    _ => self.place(whole, access),
                };
                place.path.push(*index);
                place.step(expr, ty, |whole| ExprKind::Field(whole, *index))
            }
            ExprKind::Swizzle(vector, components) => self
                .place(vector, access)
                .step(expr, ty, |vector| ExprKind::Swizzle(vector, components.clone())),
            ExprKind::Index(array, indices) if array.ty.is_array() => {
                self.element(array, indices, None, expr, access)
            }
            ExprKind::Index(whole, indices) => {
                let mut place = self.place(whole, access);
                let (mut index, _) = self.value(&indices[0]);
                if place.choices.len() > 1 {
                    index = self.function.hold("index", index, &mut place.before);
                }
                place.step(expr, ty, |whole| ExprKind::Index(whole, vec![index.clone()]))
            }
            _ => {
                let (value, homes) = self.value(expr);
                Place::value(value, homes)
            }
        }
    }

    fn global(&mut self, id: GlobalId, expr: &Expr, access: Access) -> Place {
        let span = expr.span;
        if self.resolver.program[id].group_shared.is_some() {
            let id = self.shared_of_this(id);
            if expr.ty.is_array() && self.resolver.program.class_of(&expr.ty).is_none() {
                return Place::value(Expr::uint(FIRST_SHARED + id.0, span), Homes::of([Home::Shared(id)]));
            }
            return Place::one(
                Expr::new(ExprKind::Global(id), self.lowered(&expr.ty), span),
                Owner::Elements(vec![Home::Shared(id)]),
            );
        }
        if !expr.ty.is_array() {
            return Place::one(expr.clone(), Owner::Global(id));
        }
        if access == Access::Write {
            self.refuse(
                span,
                "an assignment to a field that holds an array or an object",
                "assign it on the CPU, or use a variable",
            );
        }
        let handle = self.resolver.stand_in(
            StandIn::Reference(id),
            |resolver| format!("{}_handle", resolver.program[id].path),
            Type::UINT,
            span,
        );
        Place::one(handle, Owner::Global(id))
    }

    /// Each object has its own group-shared memory, as each instance has.
    fn shared_of_this(&mut self, id: GlobalId) -> GlobalId {
        let resolver = &mut *self.resolver;
        let this = self
            .function
            .locals
            .iter()
            .position(|local| local.name == "this")
            .filter(|_| resolver.originals.notes.shared_by_object.contains(&id));
        let Some(&[home]) = this.map(|this| resolver.copies[self.copy].homes[this].list()).as_deref() else {
            return id;
        };
        *resolver
            .shared_copies
            .entry((id, home))
            .or_insert_with(|| resolver.program.add_global(resolver.program[id].clone()))
    }

    /// Of a value of type `ty` that lies in the place.
    pub(super) fn homes_at(&mut self, place: &Place, ty: &Type) -> Homes {
        let resolver = &mut *self.resolver;
        match &place.owner {
            _ if !resolver.program.holds_references(ty) => Homes::default(),
            Owner::Variable(local) => resolver.copies[self.copy].homes[local.0 as usize].within(&place.path),
            Owner::Value(homes) => homes.within(&place.path),
            Owner::Global(id) => resolver.homes_in_global(*id, &place.path),
            Owner::Elements(owners) => {
                let mut homes = Homes::default();
                for &owner in owners {
                    let own = match owner {
                        Home::Host(way) => resolver.homes_in_elements(way, &place.path),
                        _ => resolver
                            .contents
                            .get(&owner)
                            .map(|contents| contents.within(&place.path))
                            .unwrap_or_default(),
                    };
                    homes.add(&[], &own);
                }
                homes
            }
        }
    }

    /// Notes that references with these homes may be stored in a place.
    pub(super) fn store_homes(&mut self, place: &Place, stored: &Homes, span: Span) {
        if stored.iter().next().is_none() {
            return;
        }
        let owners = match &place.owner {
            Owner::Variable(local) => return self.resolver.add_homes(self.copy, *local, &place.path, stored),
            Owner::Global(_) => {
                return self.refuse(
                    span,
                    "an assignment to a field that holds an array or an object",
                    "assign it on the CPU, or use a variable",
                );
            }
            Owner::Value(_) => return,
            Owner::Elements(owners) => owners,
        };
        for &owner in owners {
            let is_fleeting = |(_, home): (_, Home)| match owner {
                Home::Own(_) => false,
                Home::Shared(_) => matches!(home, Home::Own(_)),
                Home::Host(_) => !matches!(home, Home::Host(_)),
            };
            if stored.iter().any(is_fleeting) {
                let help = "what a kernel makes ends with its thread: make it on the CPU and set its fields, or use a struct";
                self.refuse(span, "`new` for what other threads or the CPU would see", help);
            } else if let Home::Host(way) = owner {
                self.resolver.store_in_elements(way, &place.path, stored);
            } else {
                self.resolver.add_contents(owner, &place.path, stored);
            }
        }
    }

    /// Even a null that is stored must reach the host before it follows that reference again.
    pub(super) fn note_references_stored(&mut self, place: &Place) {
        let Owner::Elements(owners) = &place.owner else { return };
        for owner in owners {
            if let Home::Host(way) = owner {
                self.resolver.store_in_elements(*way, &place.path, &Homes::default());
            }
        }
    }

    /// Evaluates a reference if anything depends on which it is, or if it has effects.
    pub(super) fn follow(&mut self, written: &Expr, must_hold: bool, before: &mut Block) -> (Expr, Homes) {
        let (reference, homes) = self.value(written);
        for home in homes.list() {
            self.note_followed(home);
        }
        let is_read = |home: &Home| match *home {
            Home::Own(site) => self.resolver.own.sites[site].slots() > 1,
            _ => self.is_pooled(*home),
        };
        let is_needed = homes.list().len() > 1 || homes.list().iter().any(is_read);
        let is_name = matches!(reference.kind, ExprKind::Local(_) | ExprKind::Global(_)) && !must_hold;

        let must_be_held = !is_name && (is_needed || reference.has_effects());
        let reference =
            if must_be_held { self.function.hold("reference", reference, before) } else { reference };
        // A launch has tested any other.
        if let Some(Home::Host(way)) = homes.list().into_iter().find(|home| self.is_pooled(*home)) {
            before.push(null_test(
                reference.clone().at(written.span),
                &self.resolver.ways.nodes[way].reached.name,
            ));
        }
        (reference, homes)
    }

    /// An element of an array; or with no indices an object, or one `field` of it.
    fn element(
        &mut self,
        array: &Expr,
        written: &[Expr],
        field: Option<u32>,
        whole: &Expr,
        access: Access,
    ) -> Place {
        let mut before = Vec::new();
        let (reference, homes) = self.follow(array, written.iter().any(Expr::has_effects), &mut before);
        let reference = reference.at(whole.span);
        let is_direct = self.distinct(&homes).len() == 1
            && homes.list().iter().all(|home| self.takes_indices_as_they_are(*home));
        let mut indices = Vec::new();
        for index in written {
            let (index, _) = self.value(index);
            let is_reusable = matches!(index.kind, ExprKind::Literal(_))
                || (matches!(index.kind, ExprKind::Local(_)) && access == Access::Read);
            indices.push(if is_direct || is_reusable {
                index
            } else {
                self.function.hold("index", index, &mut before)
            });
        }
        // The code for a pool stands for all that are in it.
        let is_alone = |writer: &Self, home: Home| !writer.is_pooled(home) || homes.list().len() == 1;
        let is_member = |writer: &Self, home| {
            field.is_some_and(|field| writer.is_known_to_host(home, field)) && is_alone(writer, home)
        };
        for home in homes.list() {
            if let Home::Host(way) = home
                && !is_member(self, home)
            {
                self.resolver.ways.note_accessed(way, access == Access::Write);
            }
        }

        let ty = self.lowered(&whole.ty);
        let distinct = self.distinct(&homes);
        let options = self.for_each_home(&reference, &distinct, |writer, home| match (home, field) {
            (Home::Host(way), Some(field)) if is_member(writer, home) => {
                writer.member(way, field, &ty, whole.span)
            }
            (_, Some(field)) => writer.memory(home, &reference, &[]).field(field as usize, ty.clone()),
            (_, None) => writer.memory(home, &reference, &indices).typed(ty.clone()),
        });
        let mut choices: Vec<Choice> =
            options.into_iter().map(|(test, place)| Choice { test, place: place.at(whole.span) }).collect();
        if choices.is_empty() {
            choices.push(self.nowhere(&ty, whole.span, &mut before));
        }
        Place { before, choices, owner: Owner::Elements(homes.list()), path: field.into_iter().collect() }
    }

    /// For a reference that can only be null.
    fn nowhere(&mut self, ty: &Type, span: Span, before: &mut Block) -> Choice {
        before.push(failure(Expr::text("this is null", span), span));
        Choice {
            test: None,
            place: self.resolver.stand_in(StandIn::Thread(0), |_| "null".into(), ty.clone(), span),
        }
    }
}
