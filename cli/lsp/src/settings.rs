//! What the user can set in the editor.

use serde::Deserialize;
use serde_json::Value as Json;
use warpscope_local::input::{LaunchArgs, LinkSettings};

const SECTION: &str = "warpscope";

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    #[serde(flatten)]
    link: LinkSettings,
    check_on_save: Option<bool>,
}

pub struct Settings {
    pub arguments: LaunchArgs,
    pub checks_on_save: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { arguments: LaunchArgs::default(), checks_on_save: true }
    }
}

impl Settings {
    /// `None` where none are given: an editor with no settings sends `null`, `{}` or `[]`. Paths start from `folder`.
    pub fn read(json: &Json, folder: &str) -> Result<Option<Self>, String> {
        // Some editors send the section's contents, and others the section.
        let json = json.get(SECTION).unwrap_or(json);
        if json.as_object().is_none_or(|members| members.is_empty()) {
            return Ok(None);
        }
        let Written { link, check_on_save } =
            Written::deserialize(json).map_err(|error| error.to_string())?;
        let arguments = LaunchArgs { link: link.to_arguments(folder)?, ..LaunchArgs::default() };
        Ok(Some(Self { arguments, checks_on_save: check_on_save.unwrap_or(true) }))
    }
}
