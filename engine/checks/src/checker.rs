//! What a check is.

use warpscope_base::finding::Finding;
use warpscope_base::language::Language;
use warpscope_base::observer::Observer;
use warpscope_base::source::Sources;

/// A check that listens to one run, and then says what it found.
///
/// It is run by Check, and again with each other order and subgroup width. It need not heed `allow` comments, sort
/// its findings or join those of one line. It also hears the events that other checks have an interest in.
pub trait Checker: Observer {
    fn new(language: &dyn Language) -> Self;

    /// `earlier` are the races and what the checks before this one found, so that it can leave out their echoes.
    fn findings(&self, earlier: &[Finding], sources: &Sources) -> Vec<Finding>;
}

/// Makes `Checkers`: one observer with a field for each check, so that an event costs no virtual call, and nothing
/// at all in a check that ignores it.
macro_rules! register {
    ($($field:ident: $checker:ty,)+) => {
        pub(crate) struct Checkers {
            $($field: $checker,)+
        }

        impl warpscope_base::observer::Observer for Checkers {
            warpscope_base::forward_events!($($field),+);
        }

        impl Checkers {
            pub fn new(language: &dyn warpscope_base::language::Language) -> Self {
                Self { $($field: $crate::checker::Checker::new(language),)+ }
            }

            pub fn add_findings(
                &self,
                findings: &mut Vec<warpscope_base::finding::Finding>,
                sources: &warpscope_base::source::Sources,
            ) {
                $(findings.extend($crate::checker::Checker::findings(&self.$field, findings, sources));)+
            }
        }
    };
}
pub(crate) use register;
