//! Markup into which a user's text can go only as text.

use warpscope_charts::svg::escaped;

#[derive(Clone, Default)]
pub struct Html(String);

impl Html {
    pub fn text(text: &str) -> Self {
        Self(escaped(text))
    }

    /// A sentence of Warpscope's own, in which backticks surround code.
    pub fn sentence(text: &str) -> Self {
        let part =
            |(index, part)| if index % 2 == 1 { Self::text(part).within("code") } else { Self::text(part) };
        text.split('`').enumerate().map(part).collect()
    }

    /// For markup that Warpscope wrote, and whose texts are escaped already.
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }

    /// `tag` is an element's name, and any attributes after it.
    pub fn within(self, tag: &'static str) -> Self {
        let name = tag.split_once(' ').map_or(tag, |(name, _)| name);
        let line_end = if matches!(name, "code" | "span" | "strong" | "th" | "td") { "" } else { "\n" };
        Self(format!("<{tag}>{}</{name}>{line_end}", self.0))
    }

    pub fn then(mut self, next: Self) -> Self {
        self.push(next);
        self
    }

    pub fn push(&mut self, next: Self) {
        self.0 += &next.0;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Nothing, if it is empty itself.
    pub fn under_heading(self, heading: &str) -> Self {
        if self.is_empty() { self } else { Self::text(heading).within("h2").then(self).within("section") }
    }

    /// Nothing, if it is empty itself.
    pub fn if_any_within(self, tag: &'static str) -> Self {
        if self.is_empty() { self } else { self.within(tag) }
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// A row of a table of names and values.
pub fn pair(name: &str, value: &str) -> Html {
    Html::text(name).within("th scope=\"row\"").then(Html::text(value).within("td")).within("tr")
}

/// A figure's or a table's title, and a remark after it.
pub fn caption(title: &str, remark: &str) -> Html {
    Html::text(title).within("strong").then(Html::text(&format!(" {remark}")).within("span class=\"dim\""))
}
