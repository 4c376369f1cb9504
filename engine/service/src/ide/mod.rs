//! The editor's questions, each handed to the language of the file that it is about.

use warpscope_base::ide::{self, Completion, Outline, Signatures, as_markdown};
use warpscope_base::language::{Language, LanguageId};
use warpscope_base::source::Span;
use warpscope_protocol::Failure;
use warpscope_protocol::ide::{
    Complete, Cursor, ExplainCall, FindDefinition, FindReferences, Hover, ListSymbols, Rename,
};

use crate::languages::front_end;
use crate::program::library;
use crate::{Answer, Service};

crate::service::routes!(Complete, Hover, ExplainCall, FindDefinition, FindReferences, Rename, ListSymbols);

/// `None` for a file that is gone. One whose name picks no language, such as a header, has that of the main file.
fn ask<T>(cursor: &Cursor, question: impl FnOnce(&dyn Language, ide::Cursor) -> T) -> Option<T> {
    let Cursor { ref files, ref launch, file, offset } = *cursor;
    let id =
        LanguageId::of(&files.get(usize::from(file.0))?.name).or_else(|| LanguageId::of(&files[0].name))?;
    Some(question(front_end(id).language, ide::Cursor { files, library: &library(id), launch, file, offset }))
}

impl Answer for Complete {
    async fn answer(self, _: &mut Service) -> Result<Vec<Completion>, Failure> {
        let mut completions =
            ask(&self.0, |language, cursor| language.completions(cursor)).unwrap_or_default();
        for completion in &mut completions {
            completion.doc = as_markdown(&completion.doc);
        }
        Ok(completions)
    }
}

impl Answer for Hover {
    async fn answer(self, _: &mut Service) -> Result<Option<String>, Failure> {
        Ok(ask(&self.0, |language, cursor| language.hover(cursor)).flatten())
    }
}

impl Answer for ExplainCall {
    async fn answer(self, _: &mut Service) -> Result<Option<Signatures>, Failure> {
        let mut signatures = ask(&self.0, |language, cursor| language.signatures(cursor)).flatten();
        for signature in signatures.iter_mut().flat_map(|signatures| &mut signatures.list) {
            signature.doc = as_markdown(&signature.doc);
        }
        Ok(signatures)
    }
}

impl Answer for FindDefinition {
    async fn answer(self, _: &mut Service) -> Result<Option<Span>, Failure> {
        Ok(ask(&self.0, |language, cursor| language.definition(cursor)).flatten())
    }
}

impl Answer for FindReferences {
    async fn answer(self, _: &mut Service) -> Result<Vec<Span>, Failure> {
        Ok(ask(&self.0, |language, cursor| language.references(cursor)).unwrap_or_default())
    }
}

impl Answer for Rename {
    async fn answer(self, _: &mut Service) -> Result<Vec<Span>, Failure> {
        let Self(cursor, name) = self;
        let places = ask(&cursor, |language, cursor| language.rename(cursor, &name));
        places.unwrap_or_else(|| Err(ide::NOTHING_TO_RENAME.into())).map_err(Failure::because)
    }
}

impl Answer for ListSymbols {
    async fn answer(self, _: &mut Service) -> Result<Vec<Outline>, Failure> {
        let Self(id, file) = self;
        let Some(language) = LanguageId::of(&file.name) else { return Ok(Vec::new()) };
        Ok(front_end(language).language.outline(id, &file.text))
    }
}
