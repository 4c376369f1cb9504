//! What the system library asks of the machine: text, time, files and events.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use warpscope_base::driver::Yield;
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::Kind;
use warpscope_base::machine::Clock;
use warpscope_base::source::{Span, path_within_project};
use warpscope_base::texture::{Dimension, Format, TextureInfo};
use warpscope_data::{Alpha, Picture};
use warpscope_script::ir::{HostCall, Small, Type};

use super::binding::{Scratch, word_array};
use super::builtins::LONGEST_STRING_BYTES;
use super::{Host, Interruption, fault};
use crate::array::Header;
use crate::format;
use crate::layout::scalar_words;

const MOST_FILES: usize = 10_000;
const MOST_FILE_BYTES: usize = 1 << 30;

/// `None` for what is no image, or has no pixels.
pub fn texture_of(image: &Header) -> Option<TextureInfo> {
    if image.ty != Type::Image || image.count == 0 {
        return None;
    }
    let format = Format::named("rgba32float")?;
    Some(TextureInfo { dimension: Dimension::D2, format, size: image.lengths, levels: 1 })
}

impl Host {
    /// `at` is the address of the arguments, and of the result.
    pub(super) fn host_call(
        &mut self,
        call: HostCall,
        at: usize,
        span: Span,
        clock: &Clock,
    ) -> Result<(), Interruption> {
        let [first, second] = self.words_at(at);
        let text = self.heap.text(first);
        let result = match call {
            HostCall::Write => return self.write_to_log(first, span),
            HostCall::WriteFile => return self.write_file(first, second, span),
            HostCall::WaitForEvent => {
                self.state.streams.wait(first, second);
                return Ok(());
            }
            HostCall::ParseDouble => return self.give_double(at, text.parse().unwrap_or(f64::NAN)),
            HostCall::Milliseconds => {
                let now = self.milliseconds(clock)?;
                return self.give_double(at, now);
            }
            HostCall::ParseFloat => text.parse().unwrap_or(f32::NAN).to_bits(),
            HostCall::FormatNumber(scalar) => {
                let words = &self.state.memory[at..];
                let spec = self.heap.text(words[scalar_words(scalar) as usize]);
                self.new_text(
                    format::numbers(&self.compiled.program, &Type::Scalar(scalar), words, spec),
                    span,
                )?
            }
            HostCall::HashText => {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text) as u32;
                self.count_moved(text.len() / 4);
                hash
            }
            HostCall::HashReference => self.heap.array(first).map_or(0, |object| object.header.id.0 as u32),
            HostCall::CompareText => {
                text.encode_utf16().cmp(self.heap.text(second).encode_utf16()) as i32 as u32
            }
            HostCall::JoinText => self.join_text(first, second, span)?,
            HostCall::ReadFile => match self.read_file(first, span)? {
                Some(bytes) => self.new_bytes(&bytes, span)?,
                None => 0,
            },
            HostCall::DecodeText => {
                let bytes = self.bytes(first, span)?;
                let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
                self.new_text(text.into_owned(), span)?
            }
            HostCall::EncodeText => self.new_bytes(text.to_owned().as_bytes(), span)?,
            HostCall::EncodePng => self.encode_png(first, span)?,
            HostCall::RecordEvent => self.state.streams.record(first),
        };
        self.state.memory[at] = result;
        Ok(())
    }

    fn give_double(&mut self, at: usize, number: f64) -> Result<(), Interruption> {
        let bits = number.to_bits();
        self.state.memory[at..at + 2].copy_from_slice(&[bits as u32, (bits >> 32) as u32]);
        Ok(())
    }

    fn write_to_log(&mut self, text: u32, span: Span) -> Result<(), Interruption> {
        self.drain_log()?;
        let mut lines = self.heap.text(text).split('\n');
        let unended = lines.next_back().unwrap_or_default();
        for end in lines {
            let line = std::mem::take(&mut self.state.open_line) + end;
            self.log.extend(self.state.log_meter.admit(line.trim_end_matches('\r')));
        }
        self.state.open_line += unended;
        if self.state.open_line.len() > LONGEST_STRING_BYTES {
            return Err(fault(
                Kind::Limit,
                span,
                "this line of the log is longer than the limit of 64 MiB".into(),
                "end it",
            ));
        }
        Ok(())
    }

    fn join_text(&mut self, parts: u32, separator: u32, span: Span) -> Result<u32, Interruption> {
        let parts = self.read_all(parts, span)?;
        let mut text = String::new();
        for (index, part) in parts.into_iter().enumerate() {
            // It is refused below, so it need grow no further.
            if text.len() > LONGEST_STRING_BYTES {
                break;
            }
            text.extend([if index == 0 { "" } else { self.heap.text(separator) }, self.heap.text(part)]);
        }
        self.new_text(text, span)
    }

    /// A GPU answers a read only once it has done all that came before.
    fn milliseconds(&mut self, clock: &Clock) -> Result<f64, Interruption> {
        if std::mem::take(&mut self.state.may_be_busy) {
            let buffer = self.scratch(Scratch::Fence, "_fence", word_array(1));
            return Err(Yield::Read { buffer, cause: None });
        }
        let measured = self.world.as_ref().and_then(|world| world.milliseconds());
        Ok(self.state.time.milliseconds(clock, measured))
    }

    fn bytes(&mut self, array: u32, span: Span) -> Result<Vec<u8>, Interruption> {
        Ok(self.read_all(array, span)?.into_iter().map(|byte| byte as u8).collect())
    }

    fn new_bytes(&mut self, bytes: &[u8], span: Span) -> Result<u32, Interruption> {
        let cells: Vec<u32> = bytes.iter().map(|byte| (*byte).into()).collect();
        self.new_array_of(Type::Small(Small::Byte), &cells, span)
    }

    fn path(&self, text: u32, span: Span) -> Result<String, Interruption> {
        let written = self.heap.text(text);
        path_within_project(written).ok_or_else(|| {
            let message = format!("`{written}` is no file within the project's folder");
            fault(
                Kind::LaunchError,
                span,
                message,
                "give a path from that folder down, such as `data/points.csv`",
            )
        })
    }

    /// What the script has written comes first.
    fn read_file(&self, path: u32, span: Span) -> Result<Option<FileBytes>, Interruption> {
        let path = self.path(path, span)?;
        Ok(self.state.written_files.get(&path).cloned().or_else(|| self.world.as_ref()?.read_file(&path)))
    }

    fn write_file(&mut self, path: u32, contents: u32, span: Span) -> Result<(), Interruption> {
        let path = self.path(path, span)?;
        let bytes = self.bytes(contents, span)?;
        let files = &mut self.state.written_files;
        files.remove(&path);
        if files.len() == MOST_FILES
            || files.values().map(|file| file.len()).sum::<usize>() + bytes.len() > MOST_FILE_BYTES
        {
            let message = format!("a run may write {MOST_FILES} files, of 1 GiB together");
            return Err(fault(Kind::Limit, span, message, "write fewer, or smaller ones"));
        }
        files.insert(path, bytes.into());
        Ok(())
    }

    fn encode_png(&mut self, image: u32, span: Span) -> Result<u32, Interruption> {
        let refusal = |message: String| {
            fault(Kind::LaunchError, span, message, "give it a width and a height above zero")
        };
        let info =
            texture_of(self.header(image, span)?).ok_or_else(|| refusal("the image has no pixels".into()))?;
        let words = self.read_all(image, span)?;
        let picture = Picture::of_texture(&info, &words, 0, 0, Alpha::Ignored);
        self.new_bytes(&picture.to_png().map_err(|error| refusal(error.to_string()))?, span)
    }
}
