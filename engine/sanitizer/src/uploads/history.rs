//! What one submit's uploads did to one buffer, and which reads they misled.
//!
//! All of a submit's uploads land before its first command. The application may have meant them to happen in the order
//! of its calls. A loss is a read that would have given other bytes in that order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use warpscope_base::source::Span;

/// One for each bit of a [`Page`]'s masks.
const PAGE_BYTES: u32 = u128::BITS;

/// Bytes that lie together: a `writeBuffer`, or a row of a `writeTexture`.
pub struct Upload {
    pub time: u64,
    pub place: Option<Arc<str>>,
    pub start: u32,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Upload {
    fn bytes(&self) -> Range<u32> {
        self.start..self.start + self.new.len() as u32
    }

    fn old_at(&self, byte: u32) -> u8 {
        self.old[(byte - self.start) as usize]
    }

    fn new_at(&self, byte: u32) -> u8 {
        self.new[(byte - self.start) as usize]
    }
}

/// A dispatch, a copy or a clear.
#[derive(Clone, Copy)]
pub struct Recorded {
    /// Its index in the submit.
    pub step: usize,
    pub time: u64,
    /// Otherwise it was recorded at some earlier time.
    pub is_time_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The upload replaced what the reader was recorded to read.
    Overwrote,
    /// A command that was recorded before the upload wrote over it, and the reader got that.
    LandedEarly,
    /// The upload replaced another of the same bytes, and two commands read it. When they were recorded is not known.
    Repeated,
}

#[derive(Clone)]
pub struct Loss {
    pub cause: Cause,
    pub reader: Recorded,
    /// Of the read, in a shader.
    pub span: Option<Span>,
    pub byte: u32,
    /// The upload's.
    pub place: Option<Arc<str>>,
    upload_time: u64,
}

enum Verdict {
    Sound,
    /// The reader gets the first data that the bytes ever had, although it was recorded before their upload.
    FirstUpload,
    Lost(Cause, usize),
    /// A loss only if a later command reads the byte too, so that the application wanted two values of it.
    Doubtful(Cause, usize),
}

#[derive(Default)]
struct Page {
    /// Those that touch it, as indices, in the order of their times.
    uploads: Vec<usize>,
    read: u128,
    /// By a command, so that they no longer hold an upload.
    rewritten: u128,
    /// Those of them with an upload that was meant to come after that command. No byte is in two.
    clobbers: Vec<Clobber>,
    /// As the latest of those commands left it.
    contents: Vec<u8>,
}

/// The bytes of a page that one command wrote.
struct Clobber {
    time: u64,
    mask: u128,
}

#[derive(Default)]
pub struct History {
    uploads: Vec<Upload>,
    /// For each upload.
    replaced_zeros: Vec<bool>,
    pages: BTreeMap<u32, Page>,
    /// The pages that the command in progress has clobbered.
    unsettled: BTreeSet<u32>,
    /// By byte. A command leaves one at most.
    doubts: BTreeMap<u32, Loss>,
    last_doubting_step: Option<usize>,
    last_misled_step: Option<usize>,
    /// The application fills this buffer after it has recorded the work, on purpose.
    pub is_filled_late: bool,
    /// One for each command at most.
    pub losses: Vec<Loss>,
}

impl History {
    pub fn upload(&mut self, upload: Upload) {
        for (number, _) in pages_of(upload.bytes()) {
            self.pages.entry(number).or_default().uploads.push(self.uploads.len());
        }
        self.replaced_zeros.push(upload.old.iter().all(|&byte| byte == 0));
        self.uploads.push(upload);
    }

    pub fn read(&mut self, reader: Recorded, span: Option<Span>, bytes: Range<u32>) {
        for (number, mask) in pages_of(bytes) {
            let Some(page) = self.pages.get_mut(&number) else { continue };
            page.read |= mask;
            let follows_uploads = reader.is_time_exact && page.ends_before(reader.time, &self.uploads);
            if follows_uploads && page.clobbered_at(mask).is_none() && self.doubts.is_empty() {
                continue;
            }
            for byte in bytes_of(number, mask) {
                self.read_byte(reader, span, byte);
            }
        }
    }

    pub fn write(&mut self, writer: Recorded, bytes: Range<u32>) {
        for (number, mask) in pages_of(bytes) {
            let Some(page) = self.pages.get_mut(&number) else { continue };
            page.rewritten |= mask;
            if page.ends_before(writer.time, &self.uploads) {
                page.forget_clobbers(mask);
                continue;
            }
            self.unsettled.insert(number);
            for byte in bytes_of(number, mask) {
                let (before, after) = page.around(writer.time, &self.uploads);
                let comes_later = covering(after, byte, &self.uploads).next().is_some();
                let has_own_upload = covering(before, byte, &self.uploads).next().is_some();
                // A late upload that has been read was the input of this work, unless that had one before.
                if comes_later && (has_own_upload || page.read & bit(byte) == 0) {
                    page.clobber(writer.time, bit(byte));
                } else if !comes_later {
                    page.forget_clobbers(bit(byte));
                }
            }
        }
    }

    /// After a command, with all of the buffer.
    pub fn settle(&mut self, contents: &[u8]) {
        for number in std::mem::take(&mut self.unsettled) {
            if let Some(page) = self.pages.get_mut(&number)
                && let Some(bytes) = contents.chunks(PAGE_BYTES as usize).nth(number as usize)
            {
                page.contents = bytes.to_vec();
            }
        }
    }

    fn read_byte(&mut self, reader: Recorded, span: Option<Span>, byte: u32) {
        let is_confirmed = |doubt: &Loss| doubt.reader.step != reader.step && doubt.upload_time < reader.time;
        if self.doubts.get(&byte).is_some_and(is_confirmed) {
            self.losses.extend(self.doubts.remove(&byte));
        }
        if self.last_misled_step == Some(reader.step) {
            return;
        }

        let loss = |cause, upload: &Upload| Loss {
            cause,
            reader,
            span,
            byte,
            place: upload.place.clone(),
            upload_time: upload.time,
        };
        match self.judge(reader, byte) {
            Verdict::Sound => {}
            Verdict::FirstUpload => self.is_filled_late = true,
            Verdict::Lost(cause, upload) => {
                self.losses.push(loss(cause, &self.uploads[upload]));
                self.doubts.retain(|_, doubt| doubt.reader.step != reader.step);
                self.last_misled_step = Some(reader.step);
            }
            Verdict::Doubtful(cause, upload) if self.last_doubting_step != Some(reader.step) => {
                self.doubts.entry(byte).or_insert(loss(cause, &self.uploads[upload]));
                self.last_doubting_step = Some(reader.step);
            }
            Verdict::Doubtful(..) => {}
        }
    }

    fn judge(&self, reader: Recorded, byte: u32) -> Verdict {
        let uploads = &self.uploads;
        let Some(page) = self.pages.get(&(byte / PAGE_BYTES)) else { return Verdict::Sound };
        let Some(last) = covering(&page.uploads, byte, uploads).next_back() else { return Verdict::Sound };
        if page.rewritten & bit(byte) != 0 {
            return self.judge_rewritten(page, reader, byte);
        }

        let (before, after) = page.around(reader.time, uploads);
        let Some(next) = covering(after, byte, uploads).next() else {
            let is_repeated = !reader.is_time_exact && self.repeats(page, last, byte);
            return if is_repeated { Verdict::Doubtful(Cause::Repeated, last) } else { Verdict::Sound };
        };
        if uploads[next].old_at(byte) == uploads[last].new_at(byte) {
            Verdict::Sound
        } else if covering(before, byte, uploads).next_back().is_some() {
            Verdict::Lost(Cause::Overwrote, next)
        } else if self.replaced_zeros[next] {
            Verdict::FirstUpload
        } else if self.is_filled_late {
            Verdict::Sound
        } else {
            Verdict::Doubtful(Cause::Overwrote, next)
        }
    }

    /// A command that wrote what the upload had put there has lost nothing.
    fn judge_rewritten(&self, page: &Page, reader: Recorded, byte: u32) -> Verdict {
        let (before, _) = page.around(reader.time, &self.uploads);
        if let Some(written_at) = page.clobbered_at(bit(byte))
            && let Some(wanted) = covering(before, byte, &self.uploads).next_back()
            && self.uploads[wanted].time > written_at
            && page.contents.get((byte % PAGE_BYTES) as usize) != Some(&self.uploads[wanted].new_at(byte))
        {
            return Verdict::Lost(Cause::LandedEarly, wanted);
        }
        Verdict::Sound
    }

    /// Whether the first upload of a byte, or the one before the last, had the last one's range and another value.
    fn repeats(&self, page: &Page, last: usize, byte: u32) -> bool {
        let mut earlier = covering(&page.uploads, byte, &self.uploads).filter(|&index| index != last);
        let last = &self.uploads[last];
        let mut candidates = [earlier.next(), earlier.next_back()].into_iter().flatten();
        candidates.any(|index| {
            let upload = &self.uploads[index];
            upload.bytes() == last.bytes() && upload.new_at(byte) != last.new_at(byte)
        })
    }
}

impl Page {
    /// When a command that clobbered one of these bytes was recorded.
    fn clobbered_at(&self, mask: u128) -> Option<u64> {
        Some(self.clobbers.iter().find(|clobber| clobber.mask & mask != 0)?.time)
    }

    fn clobber(&mut self, time: u64, mask: u128) {
        self.forget_clobbers(mask);
        match self.clobbers.last_mut() {
            Some(last) if last.time == time => last.mask |= mask,
            _ => self.clobbers.push(Clobber { time, mask }),
        }
    }

    fn forget_clobbers(&mut self, mask: u128) {
        self.clobbers.retain_mut(|clobber| {
            clobber.mask &= !mask;
            clobber.mask != 0
        });
    }

    /// Its uploads before a time, and those after.
    fn around(&self, time: u64, uploads: &[Upload]) -> (&[usize], &[usize]) {
        self.uploads.split_at(self.uploads.partition_point(|&index| uploads[index].time < time))
    }

    fn ends_before(&self, time: u64, uploads: &[Upload]) -> bool {
        self.uploads.last().is_none_or(|&index| uploads[index].time < time)
    }
}

/// Those of some uploads that hold a byte.
fn covering(indices: &[usize], byte: u32, uploads: &[Upload]) -> impl DoubleEndedIterator<Item = usize> {
    indices.iter().copied().filter(move |&index| uploads[index].bytes().contains(&byte))
}

/// The number of each page that some bytes touch, with their bits in it.
fn pages_of(bytes: Range<u32>) -> impl Iterator<Item = (u32, u128)> {
    let numbers =
        if bytes.is_empty() { 0..0 } else { bytes.start / PAGE_BYTES..bytes.end.div_ceil(PAGE_BYTES) };
    numbers.map(move |number| {
        let first_byte = number * PAGE_BYTES;
        let start = bytes.start.saturating_sub(first_byte);
        let end = (bytes.end - first_byte).min(PAGE_BYTES);
        (number, (u128::MAX >> (PAGE_BYTES - (end - start))) << start)
    })
}

/// For a mask whose bits lie together.
fn bytes_of(page: u32, mask: u128) -> Range<u32> {
    let start = page * PAGE_BYTES + mask.trailing_zeros();
    start..start + mask.count_ones()
}

fn bit(byte: u32) -> u128 {
    1 << (byte % PAGE_BYTES)
}
