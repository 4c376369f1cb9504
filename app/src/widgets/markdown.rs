//! A user's Markdown as elements. HTML in it stays text, and a picture is its description: nothing is fetched.

use leptos::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

/// Elements within one another. Deeper ones give their text alone.
const MAX_DEPTH: usize = 24;

/// A paragraph, a list or the like, at the top of a text.
pub struct Block {
    /// Its words, if it is a heading.
    pub heading: Option<String>,
    pub view: AnyView,
}

pub fn blocks(text: &str) -> Vec<Block> {
    let mut builder = Builder::default();
    for event in Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => builder.start(tag),
            Event::End(_) => builder.end(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                builder.words += &text;
                builder.add(text.to_string().into_any(), false);
            }
            Event::Code(text) => {
                builder.words += &text;
                builder.add(view! { <code>{text.to_string()}</code> }.into_any(), false);
            }
            Event::HardBreak => builder.add(view! { <br /> }.into_any(), false),
            Event::Rule => builder.add(view! { <hr /> }.into_any(), false),
            _ => builder.add(" ".into_any(), false),
        }
    }
    builder.blocks
}

#[derive(Default)]
struct Builder<'a> {
    blocks: Vec<Block>,
    /// The elements that have begun, each with what is in it so far.
    open: Vec<(Tag<'a>, Vec<AnyView>)>,
    /// The elements that have begun below [`MAX_DEPTH`].
    too_deep: usize,
    /// The plain text of the block so far.
    words: String,
}

impl<'a> Builder<'a> {
    fn start(&mut self, tag: Tag<'a>) {
        if self.open.len() == MAX_DEPTH {
            self.too_deep += 1;
        } else {
            self.open.push((tag, Vec::new()));
        }
    }

    fn end(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some((tag, inner)) = self.open.pop() {
            let is_heading = matches!(tag, Tag::Heading { .. });
            let view = element(tag, inner, self.open.last().map(|(parent, _)| parent));
            self.add(view, is_heading);
        }
    }

    /// To the innermost open element, or as a block where there is none.
    fn add(&mut self, view: AnyView, is_heading: bool) {
        match self.open.last_mut() {
            Some((_, inner)) => inner.push(view),
            None => {
                let words = std::mem::take(&mut self.words);
                self.blocks.push(Block { heading: is_heading.then_some(words), view });
            }
        }
    }
}

fn element(tag: Tag, inner: Vec<AnyView>, parent: Option<&Tag>) -> AnyView {
    match tag {
        Tag::Paragraph | Tag::HtmlBlock => view! { <p>{inner}</p> }.into_any(),
        Tag::Heading { .. } => view! { <h3>{inner}</h3> }.into_any(),
        Tag::BlockQuote(_) => view! { <blockquote>{inner}</blockquote> }.into_any(),
        Tag::CodeBlock(_) => view! { <pre tabindex="0">{inner}</pre> }.into_any(),
        Tag::List(Some(first)) => view! { <ol start=first.to_string()>{inner}</ol> }.into_any(),
        Tag::List(None) => view! { <ul>{inner}</ul> }.into_any(),
        Tag::Item => view! { <li>{inner}</li> }.into_any(),
        Tag::Table(_) => view! { <table class="data"><tbody>{inner}</tbody></table> }.into_any(),
        Tag::TableHead | Tag::TableRow => view! { <tr>{inner}</tr> }.into_any(),
        Tag::TableCell if parent == Some(&Tag::TableHead) => view! { <th>{inner}</th> }.into_any(),
        Tag::TableCell => view! { <td>{inner}</td> }.into_any(),
        Tag::Emphasis => view! { <em>{inner}</em> }.into_any(),
        Tag::Strong => view! { <strong>{inner}</strong> }.into_any(),
        Tag::Strikethrough => view! { <s>{inner}</s> }.into_any(),
        Tag::Link { dest_url, .. } if dest_url.starts_with("https://") || dest_url.starts_with("http://") => {
            view! { <a href=dest_url.to_string() target="_blank" rel="noopener noreferrer">{inner}</a> }
                .into_any()
        }
        _ => inner.into_any(),
    }
}
