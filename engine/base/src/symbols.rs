//! What a debugger needs of a program's text, and no machine keeps: its constants, and where its functions lie.

use crate::machine::LaunchInfo;
use crate::source::Span;
use crate::value::Value;

pub trait Symbols {
    /// A constant, an override or an enum's member, as `name` would be read by a statement at a place.
    fn constant(&self, name: &str, at: Option<Span>) -> Option<Value>;

    /// The whole of the innermost function around a place.
    fn function_around(&self, at: Span) -> Option<Span>;

    /// Those of one launch, where launches differ in their modules or overrides.
    fn of_launch(&self, _: &LaunchInfo) -> Option<&dyn Symbols> {
        None
    }
}

/// For a language that has neither.
impl Symbols for () {
    fn constant(&self, _: &str, _: Option<Span>) -> Option<Value> {
        None
    }

    fn function_around(&self, _: Span) -> Option<Span> {
        None
    }
}
