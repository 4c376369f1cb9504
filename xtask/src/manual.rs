//! Renders the README and docs/*.md as the pages that the Help menu opens.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use crate::files::{copy_folder, files_in, has_extension};

struct Page {
    name: String,
    title: String,
    markdown: String,
}

pub fn render(folder: &Path, assets_name: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    copy_folder(Path::new("docs/images"), &folder.join("images"))?;
    let pages = read_pages()?;
    let template = fs::read_to_string("static/manual.html")?.replace("ASSETS", assets_name);
    for page in &pages {
        let text = template
            .replacen("<!-- body -->", &body(&page.markdown), 1)
            .replacen("<!-- pages -->", &navigation(&pages, page), 1)
            .replacen("TITLE", &escape(&page.title), 1);
        fs::write(folder.join(format!("{}.html", page.name)), text)?;
    }
    Ok(())
}

/// The README, then the other pages in the order of its table.
fn read_pages() -> Result<Vec<Page>> {
    let mut pages = Vec::new();
    for file in files_in("docs").iter().filter(|file| has_extension(file, "md")) {
        let markdown = fs::read_to_string(file)?;
        let name = file.file_stem().context("a file has a name")?.to_string_lossy().into_owned();
        let heading = markdown.lines().find_map(|line| line.strip_prefix("# "));
        let title = heading.with_context(|| format!("docs/{name}.md has no title"))?.replace('`', "");
        pages.push(Page { name, title, markdown });
    }
    let readme = fs::read_to_string("README.md")?;
    // The table is where the README names each page for the last time.
    pages.sort_by_key(|page| readme.rfind(&format!("docs/{}.md", page.name)).unwrap_or(usize::MAX));
    pages.insert(0, Page { name: "index".into(), title: "Overview".into(), markdown: readme });
    Ok(pages)
}

fn navigation(pages: &[Page], current: &Page) -> String {
    let link = |page: &Page| {
        let marker = if page.name == current.name { " aria-current=\"page\"" } else { "" };
        format!("<a href=\"{}.html\"{marker}>{}</a>", page.name, escape(&page.title))
    };
    pages.iter().map(link).collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn body(markdown: &str) -> String {
    let mut events: Vec<Event> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    add_anchors(&mut events);
    let mut text = String::new();
    html::push_html(&mut text, redirect_links(events).into_iter());
    // What scrolls sideways has to be within the keyboard's reach.
    text.replace("<pre>", "<pre tabindex=\"0\">").replace("<table>", "<table tabindex=\"0\">")
}

fn add_anchors(events: &mut [Event]) {
    let mut unread = events;
    while let Some((event, following)) = unread.split_first_mut() {
        if let Event::Start(Tag::Heading { id, .. }) = event {
            *id = Some(anchor(following).into());
        }
        unread = following;
    }
}

/// A heading's anchor as GitHub makes it, so that one link works in both places.
fn anchor(from_heading: &[Event]) -> String {
    let mut title = String::new();
    for event in from_heading {
        match event {
            Event::End(TagEnd::Heading(_)) => break,
            Event::Text(text) | Event::Code(text) => title += &text.to_lowercase(),
            _ => {}
        }
    }
    title.replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

/// Points links at the manual's own pages. Of a link that leads nowhere in the site, only the text stays.
fn redirect_links(events: Vec<Event>) -> Vec<Event> {
    let mut kept = Vec::new();
    let mut is_in_dropped_link = false;
    for mut event in events {
        match &mut event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let Some(address) = address(dest_url) else {
                    is_in_dropped_link = true;
                    continue;
                };
                *dest_url = address.into();
            }
            Event::End(TagEnd::Link | TagEnd::Image) if is_in_dropped_link => {
                is_in_dropped_link = false;
                continue;
            }
            _ => {}
        }
        kept.push(event);
    }
    kept
}

/// Where a link leads within the manual. `None` for a file of the repository, which the site lacks.
fn address(link: &str) -> Option<String> {
    // The only Markdown beside the README that is no page of the manual.
    if link == "CONTRIBUTING.md" {
        return None;
    }
    let link = link.strip_prefix("docs/").unwrap_or(link).replace("../README.md", "index.md");
    if link.contains("://") || link.starts_with('#') || link.starts_with("images/") {
        Some(link)
    } else if link.contains(".md") && !link.contains('/') {
        Some(link.replace(".md", ".html"))
    } else {
        None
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
