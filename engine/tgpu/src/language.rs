//! Assembly as one of Warpscope's languages.

use warpscope_base::ide::{Completion, Cursor, Outline, Signatures};
use warpscope_base::insertion::Gap;
use warpscope_base::language::{Advice, BadIndex, BarrierNames, Checked, Language, LanguageId};
use warpscope_base::source::{FileId, Project, SourceFile, Sources, Span};

use crate::assembler::assemble;
use crate::assembly::Assembly;
use crate::thread::SHARED;
use crate::{gaps, ide};

pub struct TgpuLanguage;

impl Language for TgpuLanguage {
    type Program = Assembly;

    fn compile(sources: &mut Sources, _library: &[SourceFile]) -> Checked<Assembly> {
        assemble(sources).into()
    }

    fn id(&self) -> LanguageId {
        LanguageId::Tgpu
    }

    fn advice(&self) -> &'static Advice {
        &ADVICE
    }

    /// Text with no instruction assembles too, and a single one may be chance.
    fn recognizes(&self, text: &str) -> bool {
        let sources = Sources::new(&Project::single("pasted.tgpu", text));
        assemble(&sources).is_ok_and(|assembly| assembly.instructions.len() > 1)
    }

    fn gaps(&self, _file: FileId, text: &str) -> Option<Vec<Gap>> {
        gaps::gaps(text)
    }

    fn completions(&self, cursor: Cursor) -> Vec<Completion> {
        ide::completions(cursor.text(), cursor.offset)
    }

    fn hover(&self, cursor: Cursor) -> Option<String> {
        ide::hover(cursor.text(), cursor.offset)
    }

    fn signatures(&self, cursor: Cursor) -> Option<Signatures> {
        ide::signatures(cursor.text(), cursor.offset)
    }

    fn definition(&self, cursor: Cursor) -> Option<Span> {
        ide::definition(cursor.text(), cursor.offset)
    }

    fn references(&self, cursor: Cursor) -> Vec<Span> {
        ide::references(cursor.text(), cursor.offset)
    }

    fn rename(&self, cursor: Cursor, name: &str) -> Result<Vec<Span>, String> {
        ide::rename(cursor.text(), cursor.offset, name)
    }

    fn outline(&self, file: FileId, text: &str) -> Vec<Outline> {
        ide::outline(file, text)
    }
}

static ADVICE: Advice = Advice {
    group: "block",
    barriers: BarrierNames { shared: "SYNCB", storage: "SYNCB", texture: "SYNCB", all_groups: Some("SYNC") },
    atomic_store: None,
    lost_update: "give each thread its own cell, and combine them after a `SYNC`",
    race: advise_on_race,
    bad_index: advise_on_bad_index,
};

fn advise_on_race(accesses: [&str; 2]) -> Option<&'static str> {
    let are_swaps = accesses.iter().all(|instruction| instruction.to_uppercase().starts_with("CSWAP"));
    if are_swaps { Some("two swaps share a cell: keep the pairs of one phase apart") } else { None }
}

fn advise_on_bad_index(access: &BadIndex) -> Option<String> {
    if access.index < 0 {
        return Some("addresses start at 0, and a negative one does not wrap to the end".into());
    }
    let key = if access.region == Some(SHARED) { "shared" } else { "memory" };
    Some(format!("branch past this instruction for that thread, or raise `{key}` in the launch"))
}
