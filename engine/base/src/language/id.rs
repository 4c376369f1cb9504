//! The languages that there are, and the one table of facts about them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Of its files' names, without the dot.
    pub ending: &'static str,
    /// Further endings that pick it.
    pub other_endings: &'static [&'static str],
    /// Its name in menus.
    pub label: &'static str,
    /// Monaco's name for it, which is also the tag of a Markdown code block.
    pub editor_mode: &'static str,
    /// What starts a comment that runs to the end of its line.
    pub comment_opener: &'static str,
    /// It has `/* ... */` too.
    pub has_block_comments: bool,
    /// The end of a line ends a statement, so that two cannot share one. Otherwise `;` does.
    pub is_line_oriented: bool,
    pub capabilities: Capabilities,
}

/// What a language's programs, and the machine that runs them, can do. Ask these, not which language it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// A program has CPU code of its own, with fields, controls, frames and transfers. It can split one dispatch
    /// between the devices.
    pub has_host_code: bool,
    /// A project may have more than one source file.
    pub has_several_files: bool,
    /// Its text is the shader that a device gets. So no WGSL is generated for it, a browser has an opinion of it, and
    /// it can be exported as a page.
    pub is_shader: bool,
    /// A run is a series of dispatches, which can be counted, queued, resized and given to either device. Otherwise
    /// it is a single launch.
    pub has_dispatches: bool,
    /// Threads run in warps. Otherwise each takes its own turns.
    pub has_warps: bool,
    /// Its machine counts cycles, and its launch limits a run by them.
    pub has_cycles: bool,
    /// All groups of a launch are in progress together. Otherwise they run one after another.
    pub groups_interleave: bool,
}

macro_rules! languages {
    ($($id:ident => $facts:expr,)*) => {
        /// Stored formats hold its variants' names, so they never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum LanguageId { $($id,)* }

        impl LanguageId {
            pub const ALL: &[Self] = &[$(Self::$id,)*];

            pub const fn facts(self) -> &'static Facts {
                match self { $(Self::$id => &$facts,)* }
            }
        }
    };
}

languages! {
    Script => Facts {
        ending: "cs",
        other_endings: &[],
        label: "Script",
        editor_mode: "csharp",
        comment_opener: "//",
        has_block_comments: true,
        is_line_oriented: false,
        capabilities: Capabilities {
            has_host_code: true,
            has_several_files: true,
            is_shader: false,
            has_dispatches: true,
            has_warps: true,
            has_cycles: false,
            groups_interleave: false,
        },
    },
    Wgsl => Facts {
        ending: "wgsl",
        other_endings: &["wesl"],
        label: "WGSL",
        editor_mode: "wgsl",
        comment_opener: "//",
        has_block_comments: true,
        is_line_oriented: false,
        capabilities: Capabilities {
            has_host_code: false,
            has_several_files: true,
            is_shader: true,
            has_dispatches: true,
            has_warps: true,
            has_cycles: false,
            groups_interleave: false,
        },
    },
    Tgpu => Facts {
        ending: "tgpu",
        other_endings: &[],
        label: "Assembly",
        editor_mode: "tgpu",
        comment_opener: ";",
        has_block_comments: false,
        is_line_oriented: true,
        capabilities: Capabilities {
            has_host_code: false,
            has_several_files: false,
            is_shader: false,
            has_dispatches: false,
            has_warps: false,
            has_cycles: true,
            groups_interleave: true,
        },
    },
}

impl LanguageId {
    /// The language that a file name's ending picks, in any letter case.
    pub fn of(file_name: &str) -> Option<Self> {
        let (_, ending) = file_name.rsplit_once('.')?;
        let is_ending = |known: &&str| known.eq_ignore_ascii_case(ending);
        let picks = |facts: &Facts| is_ending(&facts.ending) || facts.other_endings.iter().any(is_ending);
        Self::ALL.iter().copied().find(|language| picks(language.facts()))
    }

    pub fn ending(self) -> &'static str {
        self.facts().ending
    }

    pub fn comment_opener(self) -> &'static str {
        self.facts().comment_opener
    }

    pub fn capabilities(self) -> Capabilities {
        self.facts().capabilities
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_an_ending_of_its_own() {
        for &language in LanguageId::ALL {
            let name = format!("a.b.{}", language.ending().to_uppercase());
            assert_eq!(LanguageId::of(&name), Some(language));
        }
        assert_eq!(LanguageId::of("wgsl"), None);
    }

    #[test]
    fn stored_names_do_not_change() {
        let stored = serde_json::to_string(&[LanguageId::Script, LanguageId::Wgsl, LanguageId::Tgpu]);
        assert_eq!(stored.unwrap(), r#"["script","wgsl","tgpu"]"#);
    }
}
