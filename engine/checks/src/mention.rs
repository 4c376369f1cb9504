//! How a finding's message mentions another place, and a thread of another group.

use warpscope_base::language::Language;
use warpscope_base::machine::LaunchInfo;
use warpscope_base::source::{Sources, Span};

/// "on line 9", with the file's name if it is another.
pub fn place(span: Span, seen_from: Span, sources: &Sources) -> String {
    let line = sources.line(span);
    if span.file == seen_from.file {
        format!("on line {line}")
    } else {
        format!("on line {line} of {}", sources.file(span.file).name)
    }
}

/// "thread 70 (group 1)", or without the group if the `other` thread is of the same one.
pub fn thread(thread: u64, other: u64, launch: &LaunchInfo, language: &dyn Language) -> String {
    let name = launch.thread_name(thread);
    let group = launch.group_of(thread);
    if group == launch.group_of(other) {
        format!("thread {name}")
    } else {
        format!("thread {name} ({} {group})", language.advice().group)
    }
}
