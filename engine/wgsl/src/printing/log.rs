//! The buffer through which a kernel prints, and reading it.
//!
//! Word 0 counts the words of records asked for. Then come [`SITE_WORDS`] for each call in the source: how often
//! it ran, and for an assertion a record of its first failure. The rest are the records of prints, each the
//! site's number from 1, the thread's global id and the values. A 64-bit value takes two words.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::Slot;
use warpscope_base::source::Span;
use warpscope_base::words::{count, joined};

use super::printf::Format;

pub(super) const MOST_VALUES: usize = 16;
pub(super) const RECORD_HEADER: u32 = 4;
pub const SITE_WORDS: u32 = 1 + RECORD_HEADER + 2 * MOST_VALUES as u32;
/// Room for the records of one dispatch.
pub(super) const RECORD_WORDS: u32 = 1 << 17;

pub struct Site {
    pub span: Option<Span>,
    pub format: Format,
    /// For an assertion, its condition as written.
    pub condition: Option<String>,
}

pub struct Log {
    pub slot: Slot,
    pub sites: Vec<Site>,
}

pub(super) fn header_words(sites: usize) -> u32 {
    1 + SITE_WORDS * sites as u32
}

/// One thread's call of `debugPrintf`.
struct Print {
    thread: [u32; 3],
    text: String,
}

impl Log {
    pub fn words(&self) -> u32 {
        self.header_words() + RECORD_WORDS
    }

    /// Those before the records of prints.
    pub fn header_words(&self) -> u32 {
        header_words(self.sites.len())
    }

    /// The lines of one dispatch, thread by thread so that both devices give one order, and its failed assertion.
    pub fn read(&self, words: &[u32], group_size: [u32; 3]) -> (Vec<String>, Option<Finding>) {
        let Some((header, records)) = words.split_at_checked(self.header_words() as usize) else {
            return (Vec::new(), None);
        };
        let asked_words = header[0] as usize;
        let mut prints = self.prints(&records[..records.len().min(asked_words)]);
        prints.sort_by_key(|Print { thread: [x, y, z], .. }| [*z, *y, *x]);

        let axes =
            prints.iter().map(|print| axes_of_id(print.thread)).fold(axes_of_group(group_size), usize::max);
        let line = |print: &Print| format!("[{}] {}", thread_name(print.thread, axes), print.text);
        let mut lines: Vec<_> = prints.iter().map(line).collect();

        let mut asked_lines = 0;
        let mut failure = None;
        for (site, words) in self.sites.iter().zip(header[1..].chunks(SITE_WORDS as usize)) {
            if site.condition.is_none() {
                asked_lines += u64::from(words[0]);
            } else if failure.is_none() {
                failure = site.failure(words, axes);
            }
        }
        let lost = asked_lines.saturating_sub(lines.len() as u64);
        if lost > 0 {
            lines.push(format!("[{} did not fit the log of this dispatch]", count(lost, "more line")));
        }
        (lines, failure)
    }

    /// They end at the first record that did not fit, whose words are zero.
    fn prints(&self, mut records: &[u32]) -> Vec<Print> {
        let mut prints = Vec::new();
        while let Some((&[number, x, y, z], rest)) = records.split_first_chunk()
            && let Some(site) = self.sites.get(number.wrapping_sub(1) as usize)
            && let Some((values, rest)) = rest.split_at_checked(site.format.words())
        {
            prints.push(Print { thread: [x, y, z], text: site.format.fill(values) });
            records = rest;
        }
        prints
    }
}

impl Site {
    /// An assertion's first failure, from its words of the header.
    fn failure(&self, words: &[u32], least_axes: usize) -> Option<Finding> {
        let condition = self.condition.as_ref()?;
        let &[failures, _, x, y, z, ref values @ ..] = words else { return None };
        if failures == 0 {
            return None;
        }
        let thread = thread_name([x, y, z], least_axes.max(axes_of_id([x, y, z])));
        let mut message = format!("`{condition}` is false in {thread}");
        let text = self.format.fill(values);
        if !text.is_empty() {
            message += &format!(": {text}");
        }
        let mut finding = Finding::new(Kind::Assertion, self.span, message);
        finding.count = failures.into();
        Some(finding)
    }
}

/// How many coordinates it takes to tell this id from others.
fn axes_of_id(id: [u32; 3]) -> usize {
    id.iter().rposition(|&coordinate| coordinate > 0).map_or(1, |last| last + 1)
}

fn axes_of_group(size: [u32; 3]) -> usize {
    axes_of_id(size.map(|side| side.saturating_sub(1)))
}

fn thread_name(id: [u32; 3], axes: usize) -> String {
    let coordinates = joined(&id[..axes], ", ");
    if axes == 1 { format!("thread {coordinates}") } else { format!("thread ({coordinates})") }
}
