//! The example programs. Each starts with comment lines: its title, `Topic: ...`, and a paragraph about it.

use warpscope_base::language::LanguageId;
use warpscope_base::source::Project;

/// In the order in which the gallery shows them.
pub const TOPICS: [&str; 7] = ["Simulation", "Pictures", "Basics", "Memory", "Algorithms", "Bugs", "Streams"];

pub const EXAMPLES: &[Example] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// Its file's name, such as `loop.tgpu`.
    pub name: &'static str,
    pub text: &'static str,
    /// Empty if it has none.
    pub launch: &'static str,
}

impl Example {
    pub fn named(name: &str) -> Option<Self> {
        EXAMPLES.iter().copied().find(|example| example.name == name)
    }

    fn heading(&self) -> impl Iterator<Item = &'static str> {
        let opener = self.language().map(|language| language.facts().comment_opener);
        self.text.lines().map_while(move |line| line.strip_prefix(opener?)).map(str::trim)
    }

    pub fn title(&self) -> &'static str {
        self.heading().next().unwrap_or(self.name)
    }

    pub fn topic(&self) -> &'static str {
        self.heading().nth(1).and_then(|line| line.strip_prefix("Topic:")).unwrap_or_default().trim()
    }

    pub fn summary(&self) -> String {
        self.heading().skip(2).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub fn language(&self) -> Option<LanguageId> {
        LanguageId::of(self.name)
    }

    /// Its picture's name in static/gallery.
    pub fn picture(&self) -> String {
        self.name.replace('.', "-") + ".png"
    }

    pub fn project(&self) -> Project {
        Project::single(self.name, self.text).with_launch(self.launch)
    }
}
