//! Where the references in a value may lead.

use std::collections::BTreeSet;

use crate::ir::{GlobalId, Program, Type};

/// Those that a number can be tested for cheaply come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// What one `new` makes, by its number.
    Own(usize),
    Shared(GlobalId),
    /// What a way leads to, by its number.
    Host(usize),
}

/// The positions of fields, from a struct down to a reference in it. A reference itself has an empty one.
pub type Path = Vec<u32>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Homes(BTreeSet<(Path, Home)>);

impl Homes {
    /// Of a reference.
    pub fn of(homes: impl IntoIterator<Item = Home>) -> Self {
        Self(homes.into_iter().map(|home| (Path::new(), home)).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, Home)> {
        self.0.iter().map(|(path, home)| (path, *home))
    }

    /// Of a reference.
    pub fn list(&self) -> Vec<Home> {
        self.iter().map(|(_, home)| home).collect()
    }

    /// Those of a part.
    pub fn within(&self, part: &[u32]) -> Self {
        Self(self.iter().filter_map(|(path, home)| Some((path.strip_prefix(part)?.to_vec(), home))).collect())
    }

    /// Adds those of a part. False if it had them all.
    pub fn add(&mut self, part: &[u32], homes: &Self) -> bool {
        let before = self.0.len();
        self.0.extend(homes.iter().map(|(path, home)| ([part, path].concat(), home)));
        self.0.len() > before
    }

    pub fn without(&self, others: &Self) -> Self {
        Self(&self.0 - &others.0)
    }
}

/// The references in a value of a type, with their own types.
pub fn references_in(program: &Program, ty: &Type) -> Vec<(Path, Type)> {
    let Type::Struct(id) = ty else {
        return if ty.is_array() { vec![(Path::new(), ty.clone())] } else { Vec::new() };
    };
    let mut found = Vec::new();
    for (index, field) in (0..).zip(&program[*id].fields) {
        found.extend(
            references_in(program, &field.ty)
                .into_iter()
                .map(|(path, ty)| ([vec![index], path].concat(), ty)),
        );
    }
    found
}
