//! Which kinds of finding a user wants silenced, and which should fail a check: `--allow` and `--deny`.

use std::collections::BTreeSet;

use warpscope_base::finding::{Kind, Severity};
use warpscope_base::words::suggest;

use crate::allow::{can_allow, kind_named};

/// The names that stand for all the kinds of a severity.
const GROUPS: [(&str, Severity); 2] = [("warnings", Severity::Warning), ("notes", Severity::Note)];

/// By default errors fail, and nothing is silenced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    allowed: BTreeSet<Kind>,
    denied: BTreeSet<Kind>,
}

/// What one list of names asks for.
#[derive(Default)]
struct Named {
    singly: BTreeSet<Kind>,
    by_group: BTreeSet<Kind>,
}

impl Named {
    fn read(names: &[impl AsRef<str>]) -> Result<Self, String> {
        let mut named = Self::default();
        for name in names.iter().map(|name| name.as_ref().trim()).filter(|name| !name.is_empty()) {
            if let Some((_, severity)) = GROUPS.iter().find(|(group, _)| group.eq_ignore_ascii_case(name)) {
                named.by_group.extend(Kind::ALL.iter().filter(|kind| kind.severity() == *severity));
            } else if let Some(kind) = kind_named(name) {
                named.singly.insert(kind);
            } else {
                let kinds = Kind::ALL.iter().filter(|kind| can_allow(**kind)).map(|kind| kind.name());
                let known = GROUPS.iter().map(|(group, _)| *group).chain(kinds);
                return Err(format!("`{name}` is not a kind of finding: {}", suggest(name, known)));
            }
        }
        Ok(named)
    }

    /// A kind's own name goes before its group's.
    fn against(&self, other: &Self) -> BTreeSet<Kind> {
        self.by_group.difference(&other.singly).chain(&self.singly).copied().collect()
    }
}

impl Policy {
    /// Each name is a kind's, `warnings` or `notes`.
    pub fn parse(allow: &[impl AsRef<str>], deny: &[impl AsRef<str>]) -> Result<Self, String> {
        let allow = Named::read(allow)?;
        let deny = Named::read(deny)?;
        let policy = Self { allowed: allow.against(&deny), denied: deny.against(&allow) };

        if let Some(kind) = policy.allowed.iter().find(|kind| !can_allow(**kind)) {
            return Err(format!("`{}` stops a program, so it cannot be allowed", kind.name()));
        }
        if let Some(kind) = policy.allowed.intersection(&policy.denied).next() {
            return Err(format!("`{}` cannot be both allowed and denied", kind.name()));
        }
        Ok(policy)
    }

    pub fn allowed(&self) -> impl Iterator<Item = Kind> {
        self.allowed.iter().copied()
    }

    pub fn allows(&self, kind: Kind) -> bool {
        self.allowed.contains(&kind)
    }

    /// Whether a finding of this kind makes a check fail.
    pub fn fails(&self, kind: Kind) -> bool {
        !self.allows(kind) && (kind.severity() == Severity::Error || self.denied.contains(&kind))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(allow: &[&str], deny: &[&str]) -> Result<Policy, String> {
        Policy::parse(allow, deny)
    }

    #[test]
    fn a_kind_goes_before_its_group() {
        let strict = policy(&["nan"], &["warnings"]).unwrap();
        assert!(strict.allows(Kind::Nan) && !strict.fails(Kind::Nan));
        assert!(strict.fails(Kind::Overflow) && !strict.fails(Kind::BankConflict));

        let lax = policy(&["warnings", "Data_Race"], &["nan"]).unwrap();
        assert!(lax.fails(Kind::Nan) && lax.fails(Kind::OutOfBounds));
        assert!(lax.allows(Kind::Overflow) && !lax.fails(Kind::DataRace));
    }

    #[test]
    fn what_makes_no_sense_is_refused() {
        let refusal = |allow, deny| policy(allow, deny).unwrap_err();
        assert_eq!(
            refusal(&["data-rase"], &[]),
            "`data-rase` is not a kind of finding: did you mean `data-race`?"
        );
        assert_eq!(refusal(&["deadlock"], &[]), "`deadlock` stops a program, so it cannot be allowed");
        assert_eq!(refusal(&["nan"], &["nan"]), "`nan` cannot be both allowed and denied");
    }
}
