//! Renders the README and docs/*.md as the pages that the Help menu opens.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, html};

use crate::process::{copy_folder, files_in};

struct Page {
    name: String,
    title: String,
    markdown: String,
}

pub fn render(folder: &Path, assets: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    copy_folder(Path::new("docs/images"), &folder.join("images"))?;
    let readme = fs::read_to_string("README.md").unwrap_or_default();
    let mut pages = Vec::new();
    for file in files_in("docs").iter().filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let markdown = fs::read_to_string(file)?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let title =
            markdown.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(&name).replace('`', "");
        pages.push(Page { name, title, markdown });
    }
    // In the order of the README's table, which is where it names each for the last time.
    pages.sort_by_key(|page| readme.rfind(&format!("docs/{}.md", page.name)).unwrap_or(usize::MAX));
    pages.insert(0, Page { name: "index".into(), title: "Overview".into(), markdown: readme });

    let template = fs::read_to_string("static/manual.html")?.replace("ASSETS", assets);
    for page in &pages {
        let entry = |it: &Page| {
            let current = if it.name == page.name { " aria-current=\"page\"" } else { "" };
            format!("<a href=\"{}.html\"{current}>{}</a>", it.name, escape(&it.title))
        };
        let text = template
            .replacen("<!-- body -->", &body(&page.markdown), 1)
            .replacen("<!-- pages -->", &pages.iter().map(entry).collect::<String>(), 1)
            .replacen("TITLE", &escape(&page.title), 1);
        fs::write(folder.join(format!("{}.html", page.name)), text)?;
    }
    Ok(())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn body(markdown: &str) -> String {
    let mut events: Vec<_> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    let mut is_unlinked = false;
    for at in 0..events.len() {
        let (event, rest) = events[at..].split_at_mut(1);
        match &mut event[0] {
            Event::Start(Tag::Heading { id, .. }) => *id = Some(anchor(rest).into()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => match address(dest_url)
            {
                Some(address) => *dest_url = address.into(),
                None => (event[0], is_unlinked) = (Event::Text("".into()), true),
            },
            Event::End(TagEnd::Link | TagEnd::Image) if is_unlinked => {
                (event[0], is_unlinked) = (Event::Text("".into()), false);
            }
            _ => {}
        }
    }
    let mut text = String::new();
    html::push_html(&mut text, events.into_iter());
    // What scrolls sideways has to be within the keyboard's reach.
    text.replace("<pre>", "<pre tabindex=\"0\">").replace("<table>", "<table tabindex=\"0\">")
}

/// A heading's anchor as GitHub makes it, so that one link works in both places.
fn anchor(events: &[Event]) -> String {
    let words = events.iter().take_while(|it| !matches!(it, Event::End(TagEnd::Heading(_))));
    let text = words.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_lowercase()),
        _ => None,
    });
    text.collect::<String>()
        .replace(' ', "-")
        .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

/// Where a link leads within the manual. `None` for a file of the repository, which the site lacks.
fn address(link: &CowStr) -> Option<String> {
    let link = link.strip_prefix("docs/").unwrap_or(link).replace("../README.md", "index.md");
    let is_kept = link.contains("://") || link.starts_with('#') || link.starts_with("images/");
    if is_kept {
        Some(link)
    } else {
        (link.contains(".md") && !link.contains('/')).then(|| link.replace(".md", ".html"))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_lead_to_pages_and_headings_or_become_text() {
        let html = super::body("## `data-race`, again\n[a](docs/checks.md#nan) [b](../shaders/x.cs)");
        let heading = "<h2 id=\"data-race-again\"><code>data-race</code>, again</h2>";
        assert_eq!(html, format!("{heading}\n<p><a href=\"checks.html#nan\">a</a> b</p>\n"));
    }
}
