//! For each home, the memory that it has and the test that tells it from the others.

use warpscope_base::command::{POOL_PREFIX, REFERENCE_TABLE};
use warpscope_base::source::Span;

use super::Resolver;
use super::bounds::flat_index;
use super::classes::Slot;
use super::code::Writer;
use super::homes::{Home, Homes};
use super::own::{is_from_site, slot_of};
use crate::ir::BinaryOp::{Equal, Multiply, Subtract};
use crate::ir::*;

use super::places::{FIRST_SHARED, first_that_holds};

impl Writer<'_, '_> {
    pub(super) fn type_at(&self, home: Home) -> &Type {
        match home {
            Home::Own(site) => &self.resolver.own.sites[site].ty,
            Home::Shared(id) => &self.resolver.program[id].ty,
            Home::Host(way) => &self.resolver.ways.nodes[way].reached.ty,
        }
    }

    pub(super) fn class_at(&self, home: Home) -> Option<StructId> {
        self.resolver.program.class_of(self.type_at(home))
    }

    pub(super) fn note_followed(&mut self, home: Home) {
        if let Home::Host(way) = home {
            self.resolver.ways.note_followed(way);
        }
    }

    pub(super) fn is_pooled(&self, home: Home) -> bool {
        matches!(home, Home::Host(way) if self.resolver.ways.nodes[way].reached.is_pooled)
    }

    /// The homes that need code of their own, in the order of their tests. Those in one pool need only one.
    pub(super) fn distinct(&self, homes: &Homes) -> Vec<Home> {
        let (pooled, mut distinct): (Vec<Home>, Vec<Home>) =
            homes.list().into_iter().partition(|home| self.is_pooled(*home));
        for home in pooled {
            if !distinct
                .iter()
                .any(|known| self.is_pooled(*known) && self.type_at(*known) == self.type_at(home))
            {
                distinct.push(home);
            }
        }
        distinct
    }

    /// What `make` gives for each home, with the test for that home. `reference` can be used many times.
    pub(super) fn for_each_home(
        &mut self,
        reference: &Expr,
        homes: &[Home],
        mut make: impl FnMut(&mut Self, Home) -> Expr,
    ) -> Vec<(Option<Expr>, Expr)> {
        let mut options = Vec::new();
        for (position, &home) in homes.iter().enumerate() {
            let test = (position + 1 < homes.len()).then(|| self.leads_to(reference.clone(), home));
            options.push((test, make(self, home)));
        }
        options
    }

    /// The homes before it have been ruled out.
    fn leads_to(&mut self, reference: Expr, home: Home) -> Expr {
        let span = reference.span;
        match home {
            Home::Own(site) => is_from_site(reference, site),
            Home::Shared(id) => reference.with(Equal, (FIRST_SHARED + id.0).into()),
            Home::Host(way) if self.is_pooled(home) => {
                self.resolver.ways.note_needed(way);
                self.row(reference)
                    .swizzle(&[1])
                    .with(Equal, self.class_at(home).map_or(-1.0, |class| class.0.into()))
            }
            Home::Host(way) => {
                self.resolver.ways.note_needed(way);
                reference.binary(
                    Equal,
                    self.resolver.stand_in(
                        StandIn::Handle(way),
                        |resolver| format!("{}_handle", resolver.ways.nodes[way].reached.name),
                        Type::UINT,
                        span,
                    ),
                )
            }
        }
    }

    /// `None` for an object with no home.
    pub(super) fn by_class(
        &mut self,
        object: Expr,
        homes: &Homes,
        answer: impl Fn(&Program, StructId) -> Expr,
    ) -> Option<Expr> {
        for home in homes.list() {
            if let Home::Host(way) = home {
                self.resolver.ways.note_needed(way);
            }
        }
        let homes = self.distinct(homes);
        first_that_holds(self.for_each_home(&object, &homes, |writer, home| {
            answer(writer.resolver.program, writer.class_at(home).unwrap_or_default())
        }))
    }

    /// A pooled array's row of the table.
    fn row(&mut self, handle: Expr) -> Expr {
        let table = self.resolver.stand_in(
            StandIn::Table,
            |_| REFERENCE_TABLE.into(),
            Type::array(Type::Vector(Scalar::Int, 4)),
            handle.span,
        );
        // Null has the first row, which is empty.
        let first = Expr::uint(FIRST_HANDLE, handle.span);
        table.index(vec![handle.math(Math::Max, [first.clone()]).binary(Subtract, first)])
    }

    pub(super) fn takes_indices_as_they_are(&self, home: Home) -> bool {
        match home {
            Home::Own(site) => {
                self.resolver.own.sites[site].slots() == 1 && self.resolver.own.sites[site].lengths.len() == 1
            }
            _ => !self.is_pooled(home),
        }
    }

    /// Whether a field can come through the uniform.
    pub(super) fn is_known_to_host(&self, home: Home, field: u32) -> bool {
        let (Home::Host(way), Some(class)) = (home, self.class_at(home)) else { return false };
        !self.resolver.ways.nodes[way].is_several
            && !self.resolver.originals.written_fields.contains(&Slot::field(
                self.resolver.program,
                class,
                field,
            ))
    }

    pub(super) fn member(&mut self, way: usize, field: u32, ty: &Type, span: Span) -> Expr {
        let name = |resolver: &Resolver| {
            let Reached { name, ty: whole, .. } = &resolver.ways.nodes[way].reached;
            let element = whole.element_or_self();
            let name = resolver.program.name_within(name, &element, &[field]);
            let is_reference = matches!(element, Type::Struct(id) if resolver.program[id].fields[field as usize].ty.is_array());
            if is_reference { format!("{name}_handle") } else { name }
        };
        self.resolver.stand_in(StandIn::Member(way, field), name, ty.clone(), span)
    }

    /// The array of a way that is not pooled.
    fn bound_array(&mut self, way: usize, span: Span) -> Expr {
        let node = &self.resolver.ways.nodes[way];
        let ty = node.reached.ty.clone();
        match &node.reached.sources[..] {
            [Way::Field(id, path)] if path.is_empty() && !node.is_tested => {
                Expr::new(ExprKind::Global(*id), ty, span)
            }
            _ => self.resolver.stand_in(
                StandIn::Array(way),
                |resolver| resolver.ways.nodes[way].reached.name.clone(),
                ty,
                span,
            ),
        }
    }

    /// An object takes no indices.
    pub(super) fn memory(&mut self, home: Home, reference: &Expr, indices: &[Expr]) -> Expr {
        let span = reference.span;
        let ty = self.type_at(home).clone();
        let is_object = self.class_at(home).is_some();
        let given = if is_object { vec![Expr::int(0, span)] } else { indices.to_vec() };
        match home {
            Home::Shared(id) => Expr::new(ExprKind::Global(id), ty, span).index(given),
            Home::Own(site) if self.takes_indices_as_they_are(home) => {
                self.resolver.own_element(site, given[0].clone())
            }
            Home::Own(site) => {
                let own = &self.resolver.own.sites[site];
                let slot = if own.slots() > 1 {
                    slot_of(reference.clone()).convert(&Type::INT)
                } else {
                    Expr::int(0, span)
                };
                let lengths: Vec<Expr> =
                    own.lengths.iter().map(|length| Expr::int(*length as i32, span)).collect();
                let start = slot.with(Multiply, own.count().into());
                let name = own.name.clone();
                self.resolver.own_element(
                    site,
                    if is_object { start } else { flat_index(start, &given, &lengths, &ty, &name) },
                )
            }
            Home::Host(way) if !self.is_pooled(home) => self.bound_array(way, span).index(given),
            Home::Host(way) => {
                let name = self.resolver.ways.nodes[way].reached.name.clone();
                let row = self.row(reference.clone());
                let lengths: Vec<Expr> =
                    (1..=given.len() as u8).map(|axis| row.clone().swizzle(&[axis])).collect();
                let start = row.swizzle(&[0]);
                self.pool(&ty, span).index(vec![if is_object {
                    start
                } else {
                    flat_index(start, &given, &lengths, &ty, &name)
                }])
            }
        }
    }

    fn pool(&mut self, ty: &Type, span: Span) -> Expr {
        let first =
            self.resolver.ways.nodes.iter().position(|node| node.reached.ty == *ty).unwrap_or_default();
        let name = |resolver: &Resolver| format!("{POOL_PREFIX}{}", resolver.program.type_name(ty));
        self.resolver.stand_in(StandIn::Pool(first), name, Type::array(ty.element_or_self()), span)
    }

    pub(super) fn length(&mut self, array: &Expr, dimension: Option<u8>) -> Expr {
        let span = array.span;
        let rank = array.ty.element().map_or(1, |(_, rank)| rank);
        let mut before = Vec::new();
        let (reference, homes) = self.follow(array, false, &mut before);
        let distinct = self.distinct(&homes);
        let options = self.for_each_home(&reference, &distinct, |writer, home| match home {
            Home::Own(site) => {
                let own = &writer.resolver.own.sites[site];
                Expr::int(dimension.map_or(own.count(), |axis| own.lengths[usize::from(axis)]) as i32, span)
            }
            Home::Shared(id) => Expr::new(ExprKind::Global(id), array.ty.clone(), span).length(dimension),
            Home::Host(way) if !writer.is_pooled(home) => writer.bound_array(way, span).length(dimension),
            Home::Host(_) => {
                let row = writer.row(reference.clone());
                let axes = dimension.map_or(0..rank, |axis| axis..axis + 1);
                axes.map(|axis| row.clone().swizzle(&[axis + 1]))
                    .reduce(|one, other| one.binary(Multiply, other))
                    .unwrap_or(Expr::int(0, span))
            }
        });
        first_that_holds(options).unwrap_or(Expr::int(0, span)).after(before)
    }
}
