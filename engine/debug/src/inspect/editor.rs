//! What the editor shows in the source: hovers, values at the ends of lines, and where warps stand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpscope_base::invariant::OrBroken;
use warpscope_base::language::LanguageId;
use warpscope_base::machine::{Frame, ThreadStatus, Variable};
use warpscope_base::source::{FileId, Line, Span};

use super::{OUTSIDE_ALL_CALLS, StackEntry};
use crate::cell;
use crate::debugger::Debugger;
use crate::expression::expression_at;
use crate::stops::before;
use crate::tape::{Outcome, Pace};
use crate::threads::group_threads;

const MOST_MARKED_THREADS: usize = 1024;
/// How far above the current line values are shown.
const INLINE_LINES: u32 = 60;

/// The warps in progress that stand on one line in one state. On a machine without warps, each thread is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarpMark {
    pub line: Line,
    pub status: ThreadStatus,
    pub warps: Vec<u64>,
}

impl Debugger {
    /// The value of the expression at a place in the source, as Markdown. It is read in the call of the function
    /// around it, which is the chosen call if that is of this function. `None` if nobody is in that function.
    pub async fn hover(
        &mut self,
        chosen_call: usize,
        at: Span,
        pace: &mut dyn Pace,
    ) -> Outcome<Option<String>> {
        self.here(pace).await?;
        Ok(self.hover_here(chosen_call, at))
    }

    fn hover_here(&self, chosen_call: usize, at: Span) -> Option<String> {
        let stack = self.stack(self.thread);
        let function = self.symbols.function_around(at);
        let is_its_call = |entry: &&StackEntry| self.symbols.function_around(entry.frame.span) == function;
        let (thread, depth) = match stack.get(chosen_call).into_iter().chain(&stack).find(is_its_call) {
            Some(entry) => (entry.thread, entry.depth),
            // Outside all functions a name is a global's, whatever the locals are.
            None if function.is_none() => (self.thread, OUTSIDE_ALL_CALLS),
            None => return None,
        };

        let whole = expression_at(&self.sources.file(at.file).text, at.start as usize)?;
        let regions = cell::regions(self.machine());
        let scope = self.scope(&regions, thread, depth);
        // An index may name a variable that is not declared yet, and then the whole array is shown.
        for text in [whole, before(whole, "[")] {
            if let Ok(evaluated) = scope.evaluate_text(text) {
                let code = format!("{text} = {}", evaluated.value).replace(['`', '\n'], " ");
                return Some(format!("`{code}` in {}", self.thread_name(thread)));
            }
        }
        None
    }

    /// Each variable beside the last line that names it, from the function's head to the current line.
    pub(super) fn inline_values(&self, frame: &Frame) -> Vec<(Line, String)> {
        let current = Line::of(&self.sources, frame.span);
        // A register is used for one thing after another, so its value says nothing about earlier lines.
        let has_registers = self.machine().has_registers();
        let lines_above = if has_registers { 0 } else { INLINE_LINES };
        let function = frame.function.rsplit_once('.').map_or(&*frame.function, |(_, method)| method);
        let comment_opener = self.comment_opener();

        let mut unshown: BTreeMap<&str, &Variable> =
            frame.variables.iter().map(|variable| (variable.name.as_str(), variable)).collect();
        let mut inline = Vec::new();
        for number in (current.number.saturating_sub(lines_above).max(1)..=current.number).rev() {
            let line = Line { number, ..current };
            let names = names_in(before(line.text(&self.sources), comment_opener));

            let mut values = Vec::new();
            for &name in &names {
                let name = if has_registers { &name.to_uppercase() } else { name };
                if let Some(variable) = unshown.remove(name) {
                    values.push(format!("{} = {}", variable.name, variable.value));
                }
            }
            if !values.is_empty() {
                inline.push((line, values.join(", ")));
            }

            let is_head_of_function = names.contains(&function);
            if is_head_of_function {
                break;
            }
        }
        inline
    }

    fn comment_opener(&self) -> &'static str {
        let language = LanguageId::of(&self.sources.file(FileId::MAIN).name);
        language.map(LanguageId::comment_opener).or_broken_with("a program that runs has a language", || "//")
    }

    pub(crate) fn warp_marks(&self) -> Vec<WarpMark> {
        let machine = self.machine();
        let Some(launch) = machine.launch() else { return Vec::new() };
        let threads = if machine.groups_interleave() {
            0..launch.thread_count()
        } else {
            group_threads(&launch, self.followed_group())
        };

        let mut marks: Vec<WarpMark> = Vec::new();
        for thread in threads.clone().take(MOST_MARKED_THREADS) {
            let state = machine.thread(thread);
            let Some(span) = state.span else { continue };
            if !matches!(state.status, ThreadStatus::Running | ThreadStatus::Ready | ThreadStatus::AtBarrier)
            {
                continue;
            }

            let line = Line::of(&self.sources, span);
            let warp = (thread - threads.start) / u64::from(launch.warp_size.max(1));
            match marks.iter_mut().find(|mark| mark.line == line && mark.status == state.status) {
                Some(mark) if mark.warps.last() == Some(&warp) => {}
                Some(mark) => mark.warps.push(warp),
                None => marks.push(WarpMark { line, status: state.status, warps: vec![warp] }),
            }
        }
        marks
    }
}

/// The words of some code, without those that follow a dot: a member is no variable.
fn names_in(code: &str) -> Vec<&str> {
    let paths = code.split(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '.'));
    paths.map(|path| before(path, ".")).collect()
}
