//! The buffer through which a kernel prints, and reading it.
//!
//! Word 0 counts the words of records asked for. Then come [`SITE_WORDS`] for each call in the source: how often
//! it ran, and for an assertion a record of its first failure. The rest are the records of prints, each the
//! site's number from 1, the thread's global id and the values.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::Slot;
use warpscope_base::source::Span;
use warpscope_base::words::count;

use super::printf::Format;

pub(super) const MOST_VALUES: usize = 16;
pub(super) const RECORD_HEADER: u32 = 4;
pub(super) const SITE_WORDS: u32 = 1 + RECORD_HEADER + MOST_VALUES as u32;
/// Room for the records of one dispatch.
pub(super) const RECORD_WORDS: u32 = 1 << 17;

pub(crate) struct Site {
    pub span: Span,
    pub format: Format,
    /// For an assertion, its condition as written.
    pub condition: Option<String>,
}

pub(crate) struct Log {
    pub slot: Slot,
    pub sites: Vec<Site>,
}

pub(super) fn header_words(sites: usize) -> u32 {
    1 + SITE_WORDS * sites as u32
}

impl Log {
    pub fn words(&self) -> u32 {
        header_words(self.sites.len()) + RECORD_WORDS
    }

    /// The lines of one dispatch, thread by thread so that both devices give one order, and its failed assertion.
    pub fn read(&self, words: &[u32], group_size: [u32; 3]) -> (Vec<String>, Option<Finding>) {
        let Some((header, records)) = words.split_at_checked(header_words(self.sites.len()) as usize) else {
            return (Vec::new(), None);
        };
        let (mut rest, mut prints) = (&records[..records.len().min(header[0] as usize)], Vec::new());
        while let Some((&[number, x, y, z], after)) = rest.split_first_chunk()
            && let Some(site) = self.sites.get(number.wrapping_sub(1) as usize)
            && let Some((values, after)) = after.split_at_checked(site.format.values.len())
        {
            prints.push(([z, y, x], site.format.fill(values)));
            rest = after;
        }
        prints.sort_by_key(|(id, _)| *id);
        let spreads = |axis: usize| group_size[axis] > 1 || prints.iter().any(|(id, _)| id[2 - axis] > 0);
        let axes = if spreads(2) {
            3
        } else if spreads(1) {
            2
        } else {
            1
        };
        let mut lines: Vec<_> = prints
            .iter()
            .map(|([z, y, x], text)| format!("[{}] {text}", thread([*x, *y, *z], axes)))
            .collect();

        let (mut asked, mut failure) = (0, None);
        for (site, words) in self.sites.iter().zip(header[1..].chunks(SITE_WORDS as usize)) {
            match (&site.condition, words) {
                (None, [calls, ..]) => asked += u64::from(*calls),
                (Some(condition), &[calls, _, x, y, z, ref values @ ..])
                    if calls > 0 && failure.is_none() =>
                {
                    let text = Some(site.format.fill(values))
                        .filter(|it| !it.is_empty())
                        .map_or(String::new(), |it| format!(": {it}"));
                    let thread = thread([x, y, z], if z > 0 { 3 } else { axes.max(1 + usize::from(y > 0)) });
                    let mut finding = Finding::new(
                        Kind::Assertion,
                        site.span,
                        format!("`{condition}` is false in {thread}{text}"),
                    );
                    finding.count = calls.into();
                    failure = Some(finding);
                }
                _ => {}
            }
        }
        if let lost @ 1.. = asked.saturating_sub(lines.len() as u64) {
            lines.push(format!("[{} did not fit the log of this dispatch]", count(lost, "more line")));
        }
        (lines, failure)
    }
}

fn thread(id: [u32; 3], axes: usize) -> String {
    let parts = id[..axes].iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    if axes == 1 { format!("thread {parts}") } else { format!("thread ({parts})") }
}
