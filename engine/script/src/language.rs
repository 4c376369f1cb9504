//! The script as one of Warpscope's languages.

use warpscope_base::ide::{Completion, Cursor, Outline, Signatures, hover_card};
use warpscope_base::insertion::Gap;
use warpscope_base::language::{Advice, BadIndex, BarrierNames, Checked, Language, LanguageId};
use warpscope_base::source::{FileId, SourceFile, Sources, Span};

use crate::syntax::lexer;
use crate::{gaps, ide, ir, unchecked};

pub struct ScriptLanguage;

impl Language for ScriptLanguage {
    type Program = ir::Program;

    fn compile(sources: &mut Sources, library: &[SourceFile]) -> Checked<ir::Program> {
        crate::check(sources, library)
    }

    fn link(&self, sources: &mut Sources, library: &[SourceFile]) {
        crate::link(sources, library);
    }

    fn id(&self) -> LanguageId {
        LanguageId::Script
    }

    fn advice(&self) -> &'static Advice {
        &ADVICE
    }

    fn recognizes(&self, text: &str) -> bool {
        let tokens = lexer::tokens(FileId::MAIN, text, 0..text.len(), &mut Vec::new());
        let derives_from_script =
            tokens.windows(2).any(|pair| pair[0].text == ":" && pair[1].text == "Script");
        derives_from_script && tokens.iter().any(|token| token.text == "class")
    }

    fn gaps(&self, file: FileId, text: &str) -> Option<Vec<Gap>> {
        Some(gaps::gaps(file, text))
    }

    fn unchecked_spans(&self, file: FileId, text: &str) -> Vec<Span> {
        unchecked::spans(file, text)
    }

    fn completions(&self, cursor: Cursor) -> Vec<Completion> {
        ide::completions(cursor)
    }

    fn hover(&self, cursor: Cursor) -> Option<String> {
        let hover = ide::hover(cursor)?;
        Some(hover_card(
            self.id().facts().editor_mode,
            &hover.code,
            &[&hover.doc, &hover.side],
            hover.layout.as_ref(),
        ))
    }

    fn signatures(&self, cursor: Cursor) -> Option<Signatures> {
        ide::signatures(cursor)
    }

    fn definition(&self, cursor: Cursor) -> Option<Span> {
        ide::definition(cursor)
    }

    fn references(&self, cursor: Cursor) -> Vec<Span> {
        ide::references(cursor)
    }

    fn rename(&self, cursor: Cursor, name: &str) -> Result<Vec<Span>, String> {
        ide::rename(cursor, name)
    }

    fn outline(&self, file: FileId, text: &str) -> Vec<Outline> {
        ide::outline(file, text)
    }
}

static ADVICE: Advice = Advice {
    group: "group",
    barriers: BarrierNames {
        shared: "Group.Sync()",
        storage: "Group.Sync()",
        texture: "Group.Sync()",
        all_groups: None,
    },
    atomic_store: Some("Interlocked.Exchange"),
    lost_update: "use `Interlocked.Add` or its kin, or give each thread its own element and combine them afterwards",
    race: |_| None,
    bad_index: advise_on_bad_index,
};

/// A guess from the threads that the script asked for.
fn advise_on_bad_index(access: &BadIndex) -> Option<String> {
    let (launch, _) = access.past_buffer()?;
    let asked_sides = launch.threads?;
    let asked: u64 = asked_sides.iter().map(|&side| u64::from(side)).product();
    let BadIndex { variable, length, .. } = *access;
    if asked > length.into() {
        return Some(format!(
            "{asked} threads were dispatched for {length} elements: dispatch fewer, or guard the access"
        ));
    }

    let id = launch.global_id(access.thread);
    let is_unasked_for = id.iter().zip(asked_sides).any(|(&id, side)| id >= side);
    if is_unasked_for {
        return Some(format!(
            "a kernel with `Group.Sync()` runs whole groups, so {} threads run for the {asked} asked for: guard \
             the access with `if (i < {variable}.Length)`",
            launch.thread_count()
        ));
    }
    None
}
