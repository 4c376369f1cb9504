//! Broken invariants in code that has no error to return.
//!
//! In a debugger a silent default is a wrong answer, and a panic loses the user's run. So the fault is recorded here and
//! the code goes on with a stand-in. Whoever asked for the work calls [`take_broken`], and reports that instead of the
//! result. Code that returns a [`Finding`] anyway returns [`Finding::internal`].

use std::cell::Cell;

use crate::finding::Finding;

thread_local! {
    static FIRST_BROKEN: Cell<Option<Finding>> = const { Cell::new(None) };
    static LISTENER: Cell<fn()> = const { Cell::new(|| {}) };
}

/// For a thread whose work has no one end at which to call [`take_broken`]. The listener is called from the middle of
/// the broken code, so it should only schedule its work.
pub fn on_broken(listener: fn()) {
    LISTENER.set(listener);
}

/// Records that `invariant` did not hold. With debug assertions it also panics, so that no test passes over it.
#[cold]
#[track_caller]
pub fn broken(invariant: &str) {
    let finding = Finding::internal(invariant);
    let message = finding.message.clone();
    // Later faults are likely to follow from the first one's stand-in.
    let first = FIRST_BROKEN.take().unwrap_or(finding);
    FIRST_BROKEN.set(Some(first));
    LISTENER.get()();
    debug_assert!(false, "{message}");
}

/// The first invariant that broke since the last call.
pub fn take_broken() -> Option<Finding> {
    FIRST_BROKEN.take()
}

/// `unwrap_or`, for a `None` that would be a bug.
pub trait OrBroken<T>: Sized {
    fn or_broken_with(self, invariant: &str, stand_in: impl FnOnce() -> T) -> T;

    #[inline]
    #[track_caller]
    fn or_broken(self, invariant: &str) -> T
    where
        T: Default,
    {
        self.or_broken_with(invariant, T::default)
    }
}

impl<T> OrBroken<T> for Option<T> {
    #[inline]
    #[track_caller]
    fn or_broken_with(self, invariant: &str, stand_in: impl FnOnce() -> T) -> T {
        match self {
            Some(value) => value,
            None => {
                broken(invariant);
                stand_in()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;
    use crate::finding::Kind;

    #[test]
    fn the_first_broken_invariant_is_reported_once_with_its_place() {
        assert_eq!(Some(3).or_broken("a value is there"), 3);
        assert_eq!(take_broken(), None);

        for invariant in ["every local has a slot", "every slot has a value"] {
            let outcome = catch_unwind(|| None::<u32>.or_broken(invariant));
            assert_eq!(outcome.is_err(), cfg!(debug_assertions));
        }
        let finding = take_broken().unwrap();
        assert_eq!(finding.kind, Kind::InternalError);
        assert!(finding.message.contains("invariant.rs:"), "{}", finding.message);
        assert!(finding.message.ends_with("expected that every local has a slot"), "{}", finding.message);
        assert_eq!(take_broken(), None);
    }
}
