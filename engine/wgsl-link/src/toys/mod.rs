//! The dialect of compute.toys: its directives, its prelude, and the launch that the site would give a shader.
//!
//! Written from the site's interface. Its directives look like C's and are not: they go line by line, a define has
//! no parameters and is expanded when it is made, and `#calcdefine` does arithmetic. So they have a pass of their own.

mod arithmetic;
mod directives;
mod expansion;
mod headers;
mod launch;
mod offer;
mod prelude;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::link::LinkOptions;
use warpscope_base::mapped::MappedText;
use warpscope_base::source::{FileId, Sources, Span};

use self::directives::Reader;
pub use self::offer::{is_plain_wgsl, offer};
use self::settings::Settings;

pub struct Toy {
    pub text: MappedText,
    pub passes: Passes,
}

/// What a shader's directives say about its launch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passes {
    screen: [u32; 2],
    pass_format: &'static str,
    /// By entry point. One that is not here covers the screen.
    workgroups: BTreeMap<String, [u32; 3]>,
    /// By entry point: how often it runs in a frame, or 0 for once, in the first frame.
    dispatch_counts: BTreeMap<String, u32>,
    /// The members of `data`.
    data: BTreeMap<String, Vec<u32>>,
    /// The shader calls the site's `assert`, which then hides Warpscope's own.
    calls_assert: bool,
    /// What was taken for granted on the way, a sentence each.
    notes: Vec<String>,
}

/// `find_file` gives the project's file that a name means, when it is written in another.
pub fn link(
    sources: &Sources,
    root: FileId,
    options: &LinkOptions,
    mut find_file: impl FnMut(&str, FileId) -> Option<FileId>,
) -> Result<Toy, Finding> {
    let settings = Settings::of(sources, options);
    let (text, passes) = Reader::new(sources, options, &settings, &mut find_file).read(root)?;
    let text = prelude::add(&text, &passes);
    Ok(Toy { text, passes })
}

fn error(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(Kind::CompileError, span, message)
}
