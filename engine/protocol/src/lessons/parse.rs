//! From the scanned parts of an exercise's file to an [`Exercise`], or to what its author must mend.

use serde_json::Value as Json;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, LineIndex, Span};
use warpscope_base::words::suggest;

use super::scan::{Block, Scanned, scan};
use super::{Exercise, Expected, MOST_INPUTS, Settings, VERSION, mistake};

const ROLES: [&str; 5] = ["exercise", "starter", "model", "wrong", "expected"];

impl Exercise {
    /// Places in an error are those of `file` as the main file.
    pub fn parse(file: &str) -> Result<Self, Finding> {
        if file.len() > SOURCE_BYTES {
            return Err(Finding::new(Kind::Limit, None, "the exercise is over the limit of 4 MiB")
                .with_help("use smaller inputs"));
        }
        let Scanned { text, notes, blocks, .. } = scan(file)?;

        // The settings hold the version, so they come first: a newer file may differ in everything else.
        let settings = read_settings(only(&blocks, "exercise")?.ok_or_else(|| missing("json exercise"))?)?;
        if let Some(Block { role, span, .. }) =
            blocks.iter().find(|block| !ROLES.contains(&block.role.as_str()))
        {
            return Err(
                mistake(*span, format!("`{role}` is no role of a block")).with_help(suggest(role, ROLES))
            );
        }
        let starter = only(&blocks, "starter")?.ok_or_else(|| missing("wgsl starter"))?;
        let language = language_of(starter)?;

        // A sealed exercise has, in place of its model, what that gives on each input.
        let model = only(&blocks, "model")?.cloned();
        let mut expected = only(&blocks, "expected")?.map(Block::json::<Vec<Expected>>).transpose()?;
        if model.is_some() {
            expected = None;
        } else if expected.as_ref().is_none_or(|results| results.len() != settings.inputs.len()) {
            return Err(missing(&format!("{} model", language.ending())));
        }

        let (title, text) = split_title(&text)?;
        Ok(Self {
            title: title.into(),
            text: text.into(),
            notes,
            language,
            settings,
            starter: starter.text.clone(),
            model,
            wrong: blocks.iter().filter(|block| block.role == "wrong").cloned().collect(),
            expected,
        })
    }
}

/// The block with a role that one at most may have.
fn only<'a>(blocks: &'a [Block], role: &str) -> Result<Option<&'a Block>, Finding> {
    let mut with_role = blocks.iter().filter(|block| block.role == role);
    let first = with_role.next();
    match with_role.next() {
        Some(second) => Err(mistake(second.span, format!("an exercise has only one `{role}` block"))),
        None => Ok(first),
    }
}

fn missing(block: &str) -> Finding {
    mistake(None, format!("the exercise has no `{block}` block"))
        .with_help(format!("add a fenced block whose first line ends with `{block}`"))
}

fn read_settings(block: &Block) -> Result<Settings, Finding> {
    if let Some(version) = block.json::<Json>()?["version"].as_u64()
        && version != VERSION
    {
        let message =
            format!("this exercise is of version {version}, and this Warpscope reads version {VERSION}");
        return Err(mistake(block.span, message).with_help("use a newer Warpscope"));
    }

    let settings: Settings = block.json()?;
    if !(1..=MOST_INPUTS).contains(&settings.inputs.len()) || settings.outputs.is_empty() {
        let message = format!("an exercise needs from 1 to {MOST_INPUTS} `inputs`, and some `outputs`");
        return Err(mistake(block.span, message));
    }
    if settings.budget < 1.0 || settings.thread_budget < 1.0 || settings.tolerance < 0.0 {
        let message =
            "a budget is a multiple of the model's accesses, so at least 1, and a tolerance is at least 0";
        return Err(mistake(block.span, message));
    }
    Ok(settings)
}

/// A fence names a language by the ending of its files, or C# as Markdown's highlighters do.
fn language_of(Block { language, span, .. }: &Block) -> Result<LanguageId, Finding> {
    let ending = language.replace("csharp", "cs");
    LanguageId::of(&format!(".{ending}")).ok_or_else(|| {
        mistake(*span, format!("`{language}` is no language")).with_help("use `wgsl`, `cs` or `tgpu`")
    })
}

/// The title, and the text after it.
fn split_title(text: &str) -> Result<(&str, &str), Finding> {
    let text = text.trim_start();
    let (heading, rest) = text.split_once('\n').unwrap_or((text, ""));
    if !heading.starts_with('#') {
        return Err(
            mistake(Span::default(), "an exercise starts with its title").with_help("write `# Title` first")
        );
    }
    Ok((heading.trim_start_matches('#').trim(), rest))
}

impl Block {
    fn json<T: serde::de::DeserializeOwned>(&self) -> Result<T, Finding> {
        serde_json::from_str(&self.text).map_err(|error| {
            let line = LineIndex::new(&self.text).line_range(&self.text, error.line() as u32);
            let start = self.start as usize;
            let span = Span::new(FileId::MAIN, start + line.start..start + line.end);
            // serde_json adds a line to its message, but counts it from the start of the block.
            let message = error.to_string();
            mistake(span, message.split(" at line ").next().unwrap_or(&message))
        })
    }
}
