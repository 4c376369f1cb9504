//! The host's built-ins on strings and arrays.

use std::ops::Range;

use warpscope_base::driver::Yield;
use warpscope_base::finding::Kind;
use warpscope_base::observer::HostDeed;
use warpscope_base::source::Span;
use warpscope_script::ir::{self, Scalar, Type};

use super::{Host, Interruption, fault};
use crate::array::{Array, Header};
use crate::code::{Builtin, Piece};
use crate::layout::read_wide;
use crate::{format, kernel_log, small};
use warpscope_base::machine::Clock;

pub const LONGEST_STRING_BYTES: usize = 64 << 20;

impl Host {
    pub(super) fn blank_array(&self, ty: &Type, given: &[u32]) -> Array {
        let element = ty.element_or_self();
        let layouts = &self.compiled.layouts;
        let lengths = [0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1));
        Array::new(ty.clone(), lengths, layouts.stride(&element), layouts.holds_handles(&element))
    }

    pub(super) fn new_array(&mut self, ty: &Type, lengths: &[u32], span: Span) -> Result<u32, Interruption> {
        if let Some(length) = lengths.iter().map(|length| *length as i32).find(|length| *length < 0) {
            let message = format!("an array cannot have a length of {length}");
            return Err(fault(Kind::OutOfBounds, span, message, "a length is from 0 to 2147483647"));
        }
        let element = match ty.element_or_self() {
            Type::Small(small) => u64::from(small.bits() / 8),
            element => u64::from(self.compiled.layouts.stride(&element)) * 4,
        };
        self.make_room(
            lengths.iter().fold(element, |bytes, length| bytes.saturating_mul((*length).into())),
            span,
        )?;
        let array = self.blank_array(ty, lengths);
        let cells = 0..array.cell_count();
        self.count_moved(array.word_count());
        let handle = self.heap.add_array(array);
        self.touch(handle, cells, HostDeed::Create);
        Ok(handle)
    }

    pub(super) fn new_text(&mut self, text: String, span: Span) -> Result<u32, Interruption> {
        if text.len() > LONGEST_STRING_BYTES {
            let message = "this string is longer than the limit of 64 MiB".into();
            return Err(fault(Kind::Limit, span, message, "use an array"));
        }
        self.make_room(text.len() as u64, span)?;
        self.count_looped(text.len() / 4);
        Ok(self.heap.add_text(text.into()))
    }

    pub(super) fn format(&mut self, pieces: &[Piece], frame: usize, span: Span) -> Result<u32, Interruption> {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                // It is refused below, so it need grow no further.
                _ if text.len() > LONGEST_STRING_BYTES => break,
                Piece::Text(part) => text += part,
                Piece::Value { at, ty, format, width } => {
                    let words = &self.state.memory[at.address(frame)..];
                    let part = match ty {
                        Type::String => self.heap.text(words[0]).into(),
                        _ => format::numbers(&self.compiled.program, ty, words, format),
                    };
                    text += &ir::Piece::padded(part, *width);
                }
            }
        }
        self.new_text(text, span)
    }

    pub(super) fn header(&self, handle: u32, span: Span) -> Result<&Header, Interruption> {
        match self.heap.array(handle) {
            Some(array) => Ok(&array.header),
            None => {
                Err(fault(Kind::OutOfBounds, span, "the array is null".into(), "make it with `new` first"))
            }
        }
    }

    /// The cells of `count` elements from `start`.
    fn elements(
        &self,
        handle: u32,
        start: u32,
        count: u32,
        span: Span,
    ) -> Result<Range<usize>, Interruption> {
        let array = self.header(handle, span)?;
        if u64::from(start) + u64::from(count) > array.count.into() {
            let (start, count) = (start as i32, count as i32);
            let message =
                format!("{count} elements from index {start} do not lie within an array of {}", array.count);
            return Err(fault(Kind::OutOfBounds, span, message, "the last index is the length less one"));
        }
        Ok((start * array.stride) as usize..((start + count) * array.stride) as usize)
    }

    fn read(&mut self, handle: u32, cells: Range<usize>, span: Span) -> Result<Vec<u32>, Interruption> {
        let array =
            self.heap.array(handle).filter(|array| array.is_fresh(array.header.words_of(cells.clone())));
        let found = array.map(|array| array.cells_in(array.local(), cells).into_owned());
        found.ok_or_else(|| self.download(handle, span))
    }

    /// Stores cells for the script.
    pub(super) fn store(
        &mut self,
        handle: u32,
        start: usize,
        cells: &[u32],
        span: Span,
    ) -> Result<(), Interruption> {
        if self.heap.array_mut(handle).and_then(|array| array.write_cells(start, cells)).is_none() {
            return Err(self.download(handle, span));
        }
        self.count_looped(cells.len());
        self.touch(handle, start..start + cells.len(), HostDeed::Store);
        Ok(())
    }

    pub(super) fn new_array_of(
        &mut self,
        element: Type,
        cells: &[u32],
        span: Span,
    ) -> Result<u32, Interruption> {
        let array = self.new_array(&Type::array(element), &[cells.len() as u32], span)?;
        self.store(array, 0, cells, span)?;
        Ok(array)
    }

    pub(super) fn read_all(&mut self, handle: u32, span: Span) -> Result<Vec<u32>, Interruption> {
        let words = self.elements(handle, 0, self.header(handle, span)?.count, span)?;
        self.read(handle, words, span)
    }

    /// Stores words that come from outside the script.
    pub(super) fn give_words(&mut self, handle: u32, start: usize, words: &[u32]) {
        if let Some(array) = self.heap.array_mut(handle) {
            array.write(start..start + words.len()).copy_from_slice(words);
            let per_word = array.header.packed.map_or(1, small::per_word);
            self.touch(handle, start * per_word..(start + words.len()) * per_word, HostDeed::Input);
        }
    }

    /// `at` is the address of the arguments, and of the result.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        at: usize,
        span: Span,
        clock: &Clock,
    ) -> Result<(), Interruption> {
        let [first] = self.words_at(at);
        match builtin {
            // What kernels have logged came first.
            Builtin::Print => {
                self.drain_log()?;
                let line = std::mem::take(&mut self.state.open_line) + self.heap.text(first);
                self.log.extend(self.state.log_meter.admit(&line));
                Ok(())
            }
            Builtin::Host(call) => self.host_call(call, at, span, clock),
            Builtin::Fail => {
                self.drain_log()?;
                Err(Yield::Fault(kernel_log::assertion(span, "", self.heap.text(first))))
            }
            Builtin::Dispatch(kernel) => {
                let [stream, x, y, z] = self.words_at(at);
                self.launch(kernel, [x, y, z], stream, at + 4, span)
            }
            Builtin::Render(method) => self.render(method, first, at + 1, span),
            Builtin::ArrayCopy => self.copy_elements(at, span),
            Builtin::ArrayFill => self.fill_elements(first, at + 1, span),
            Builtin::ArraySort => self.sort_array(first, span),
            Builtin::StringUnits => {
                let units: Vec<u32> = self.heap.text(first).encode_utf16().map(u32::from).collect();
                self.state.memory[at] = self.new_array_of(Type::INT, &units, span)?;
                Ok(())
            }
            Builtin::StringFromUnits => {
                let units: Vec<u16> =
                    self.read_all(first, span)?.into_iter().map(|unit| unit as u16).collect();
                self.state.memory[at] = self.new_text(String::from_utf16_lossy(&units), span)?;
                Ok(())
            }
            Builtin::KernelOnly => {
                let message = "this has a meaning only in a kernel".into();
                Err(fault(Kind::LaunchError, span, message, "launch the method with `Dispatch`"))
            }
        }
    }

    pub(super) fn words_at<const N: usize>(&self, address: usize) -> [u32; N] {
        std::array::from_fn(|index| self.state.memory[address + index])
    }

    fn copy_elements(&mut self, arguments: usize, span: Span) -> Result<(), Interruption> {
        let [from, from_start, to, to_start, count] = self.words_at(arguments);
        let source = self.elements(from, from_start, count, span)?;
        let target = self.elements(to, to_start, count, span)?;
        let cells = self.read(from, source, span)?;
        self.store(to, target.start, &cells, span)
    }

    /// The start and the count lie after the value.
    fn fill_elements(&mut self, handle: u32, value_at: usize, span: Span) -> Result<(), Interruption> {
        let header = self.header(handle, span)?;
        let stride = header.stride as usize;
        let size = self.compiled.layouts.size(&header.ty.element_or_self()) as usize;
        let [start, count] = self.words_at(value_at + size);
        let words = self.elements(handle, start, count, span)?;
        if header.packed.is_some() {
            return self.store(handle, words.start, &vec![self.state.memory[value_at]; words.len()], span);
        }

        if let Some(array) = self.heap.array_mut(handle) {
            let value = &self.state.memory[value_at..][..size];
            for element in array.write(words.clone()).chunks_mut(stride) {
                element[..size].copy_from_slice(value);
            }
        }
        self.count_looped(words.len());
        self.touch(handle, words, HostDeed::Store);
        Ok(())
    }

    fn sort_array(&mut self, handle: u32, span: Span) -> Result<(), Interruption> {
        let mut words = self.read_all(handle, span)?;
        self.sort(&mut words, self.header(handle, span)?.ty.element_or_self().carrier());
        self.count_looped(words.len() * (words.len().max(2).ilog2() as usize - 1));
        self.store(handle, 0, &words, span)
    }

    fn sort(&self, words: &mut [u32], element: Type) {
        // As in .NET, NaN comes first.
        let reals = |a: f64, b: f64| b.is_nan().cmp(&a.is_nan()).then(a.total_cmp(&b));
        match element {
            Type::String => words.sort_by_key(|handle| self.heap.text(*handle)),
            Type::UINT => words.sort_unstable(),
            Type::FLOAT => {
                words.sort_unstable_by(|a, b| reals(f32::from_bits(*a).into(), f32::from_bits(*b).into()))
            }
            Type::LONG => words.as_chunks_mut::<2>().0.sort_unstable_by_key(|pair| read_wide(pair) as i64),
            Type::Scalar(Scalar::Ulong) => {
                words.as_chunks_mut::<2>().0.sort_unstable_by_key(|pair| read_wide(pair))
            }
            Type::DOUBLE => {
                words.as_chunks_mut::<2>().0.sort_unstable_by(|a, b| {
                    reals(f64::from_bits(read_wide(a)), f64::from_bits(read_wide(b)))
                });
            }
            // `int` and `bool`.
            _ => words.sort_unstable_by_key(|word| *word as i32),
        }
    }
}
