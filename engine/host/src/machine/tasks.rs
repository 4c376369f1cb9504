//! What a launch file or the control panel asks of a script. A request is checked at once, and done in its turn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::action::Frame;
use warpscope_base::driver::InputFile;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json_text::JsonText;
use warpscope_base::machine::Clock;
use warpscope_base::observer::Observer;
use warpscope_base::source::DataFile;
use warpscope_base::words::suggest;
use warpscope_base::{layout, words};
use warpscope_script::ir::{Attributes, FunctionId, GlobalId, StructKind, Type};

use super::datum::Datum;
use super::{Host, Interruption, fault};
use crate::code::Place;
use crate::heap::FIELDS;
use crate::input::FrameInput;

#[derive(Clone)]
pub enum Task {
    Call(FunctionId),
    Evaluate(FunctionId),
    /// With the file that the value came from.
    Set(GlobalId, Rc<Datum>, Option<Rc<InputFile>>),
    /// Some words of an object's fields. It stays the same object, since others may refer to it.
    SetMembers(GlobalId, Rc<Datum>, Rc<[Range<usize>]>),
    /// Words of an array, from the given one.
    Edit(GlobalId, u32, Rc<[u32]>),
    Frame(FrameInput),
}

fn refusal(message: String) -> Finding {
    Finding::new(Kind::LaunchError, None, message)
}

impl Host {
    fn field(&self, path: &str) -> Result<GlobalId, Finding> {
        let program = &self.compiled.program;
        self.visible_global(path).ok_or_else(|| {
            let advice = suggest(path, self.visible_globals().map(|id| program[id].path.as_str()));
            refusal(format!("the script has no field `{path}`")).with_help(advice)
        })
    }

    /// A field that holds an array or a list of plain values, and the type of that array.
    fn array_field(&self, path: &str) -> Result<(GlobalId, Type), Finding> {
        let program = &self.compiled.program;
        let id = self.field(path)?;
        let ty = &program[id].ty;
        let array = program.list_item(ty).map_or_else(|| ty.clone(), Type::array);
        if !array.is_array() || program.element_layout(&array.element_or_self()).is_none() {
            return Err(refusal(format!("`{path}` is `{}`, not an array of numbers", program.type_name(ty))));
        }
        Ok((id, array))
    }

    /// In bytes, of an array of plain values.
    fn element_stride(&self, array: &Type) -> u64 {
        self.compiled.program.gpu_element_layout(&array.element_or_self()).stride().into()
    }

    /// Queues a task that changes a field, and then the field's `OnChange` method.
    fn change(&mut self, id: GlobalId, task: Task) {
        self.state.tasks.push_back(task);
        if self.state.is_started
            && let Some(handler) = self.compiled.program[id].attributes.on_change
        {
            self.state.tasks.push_back(Task::Call(handler));
        }
    }

    /// Sets a field to typed JSON. After [`Self::start`], its `OnChange` method follows.
    pub fn set(&mut self, path: &str, value: JsonText) -> Result<(), Finding> {
        let id = self.field(path)?;
        let program = &self.compiled.program;
        let class =
            program.class_of(&program[id].ty).filter(|class| program[*class].kind == StructKind::Object);
        if let Some(class) = class
            && value.is_object()
        {
            let (fields, given) = Datum::of_object(&self.compiled, class, value, path).map_err(refusal)?;
            self.change(id, Task::SetMembers(id, Rc::new(fields), given.into()));
            return Ok(());
        }
        let datum =
            Datum::from_json(&self.compiled, &self.compiled.program[id].ty, value, path).map_err(refusal)?;
        self.change(id, Task::Set(id, Rc::new(datum), None));
        Ok(())
    }

    /// Gives a field a new array, read from a data file.
    pub fn load(&mut self, path: &str, file: &DataFile) -> Result<(), Finding> {
        let program = &self.compiled.program;
        let name = &file.name;
        let declared = &program[self.field(path)?].ty;
        let ty = &program.list_item(declared).map_or_else(|| declared.clone(), Type::array);
        let Some((element, rank)) =
            ty.element().and_then(|(element, rank)| Some((program.element_layout(&element)?, rank)))
        else {
            return Err(refusal(format!(
                "`{path}` cannot take a file: only an array of what the GPU can hold does"
            )));
        };

        let size = file.bytes.len() as u64;
        let stride = u64::from(element.stride());
        let loaded = match ty {
            Type::Image => warpscope_data::load_image(file, path),
            _ => warpscope_data::load(file, path, &layout::Type::array(element, None)),
        };
        let mut loaded = loaded.map_err(|error| refusal(format!("`{name}`: {error}")))?;
        let is_raw = loaded.shape.is_empty();
        if is_raw && !size.is_multiple_of(stride) {
            let each = words::bytes(stride);
            return Err(refusal(format!(
                "`{name}` holds {size} bytes, and each element of `{path}` takes {each}"
            )));
        }
        let origin = Some(Rc::new(loaded.origin(file)));
        if rank == 1 {
            // The last word of an array of bytes need not be full.
            let length = match stride {
                4.. => loaded.words.len() as u64 * 4 / stride,
                _ if is_raw => size / stride,
                _ => loaded.shape.iter().map(|side| u64::from(*side)).product(),
            };
            return self.set_grid(path, &[length as u32], loaded.words, origin);
        }
        if loaded.shape.len() != usize::from(rank) {
            let has = loaded.shape.len().max(1);
            return Err(refusal(format!("`{path}` has {rank} dimensions, and `{name}` has {has}")));
        }
        // A file has rows first, and an image is indexed by x first.
        if *ty == Type::Image {
            loaded.shape.reverse();
        }
        self.set_grid(path, &loaded.shape, loaded.words, origin)
    }

    /// Gives a field a new array of one dimension.
    pub fn set_array(&mut self, path: &str, words: Vec<u32>) -> Result<(), Finding> {
        let (_, ty) = self.array_field(path)?;
        self.set_grid(path, &[(words.len() as u64 * 4 / self.element_stride(&ty)) as u32], words, None)
    }

    /// Gives a field a new array, with a length for each of its indices.
    fn set_grid(
        &mut self,
        path: &str,
        lengths: &[u32],
        words: Vec<u32>,
        file: Option<Rc<InputFile>>,
    ) -> Result<(), Finding> {
        let (id, ty) = self.array_field(path)?;
        let ty = &ty;
        let bytes = lengths
            .iter()
            .fold(self.element_stride(ty), |bytes, length| bytes.saturating_mul((*length).into()));
        if bytes.div_ceil(4) != words.len() as u64
            || ty.element().is_none_or(|(_, rank)| lengths.len() != usize::from(rank))
        {
            let name = self.compiled.program.type_name(ty);
            return Err(refusal(format!(
                "{} bytes do not make a whole `{name}` for `{path}`",
                words.len() * 4
            )));
        }
        let mut datum = Datum::array(ty, lengths.to_vec(), Datum::plain(words));
        let declared = &self.compiled.program[id].ty;
        if declared != ty {
            datum = Datum::list(&self.compiled, declared, datum, lengths[0]);
        }
        self.change(id, Task::Set(id, Rc::new(datum), file));
        Ok(())
    }

    /// Changes a part of an array.
    pub(super) fn set_words(&mut self, path: &str, first_word: u32, words: Vec<u32>) -> Result<(), Finding> {
        let (id, _) = self.array_field(path)?;
        self.change(id, Task::Edit(id, first_word, words.into()));
        Ok(())
    }

    pub fn start(&mut self) {
        self.state.is_started = true;
        self.state.tasks.extend(self.compiled.program.start.map(Task::Call));
    }

    /// Calls a host method that takes no arguments.
    pub fn call(&mut self, path: &str) -> Result<(), Finding> {
        let program = &self.compiled.program;
        let function = program.callable_named(path).ok_or_else(|| {
            let callable = program.functions.iter().filter(|function| function.callable);
            let advice = suggest(path, callable.map(|function| function.path.as_str()));
            refusal(format!("the script has no CPU method `{path}` without parameters")).with_help(advice)
        })?;
        self.state.tasks.push_back(Task::Call(function));
        Ok(())
    }

    /// Sets `Time`, `Mouse` and their kin, and calls `Update`.
    pub fn play_frame(&mut self, frame: Frame) {
        let state = &mut self.state;
        let input = FrameInput { number: state.frames_queued, ticks_before: state.ticks_queued, frame };
        state.tasks.push_back(Task::Frame(input));
        state.frames_queued += 1;
        state.ticks_queued += u64::from(frame.ticks);
    }

    fn attributes(&self) -> impl Iterator<Item = &Attributes> {
        let program = &self.compiled.program;
        let fields = program.globals.iter().map(|field| &field.attributes);
        let methods = program.functions.iter().map(|method| &method.attributes);
        fields.chain(methods).chain(program.instances.iter().map(|instance| &instance.attributes))
    }

    /// Every `ShowIf` and `Heatmap(width)` expression.
    pub fn condition_functions(&self) -> Vec<FunctionId> {
        self.attributes().flat_map(|member| [member.show_if, member.heatmap_width]).flatten().collect()
    }

    pub fn evaluate_conditions(&mut self) {
        let functions = self.condition_functions();
        self.state.tasks.extend(functions.into_iter().map(Task::Evaluate));
    }

    /// What each of those expressions last gave.
    pub fn conditions(&self) -> &BTreeMap<FunctionId, u32> {
        &self.state.conditions
    }

    /// Does a task, or enters the call that does it.
    pub(super) fn begin(
        &mut self,
        task: Task,
        clock: &Clock,
        observer: &mut dyn Observer,
    ) -> Result<(), Interruption> {
        let frame = if let Task::Frame(input) = &task { Some(input.number) } else { None };
        if frame.is_some() || self.state.frame.is_some() {
            self.state.frame = frame;
            observer.frame_changed(clock.position, frame);
        }
        match task {
            Task::Call(function) => self.call_from_outside(function),
            Task::Evaluate(function) => {
                self.state.evaluating = Some(function);
                self.call_from_outside(function);
            }
            Task::Set(id, datum, file) => {
                self.store_field(id, &datum)?;
                self.note_file(id, file);
                self.announce_touched(self.compiled.program[id].span, clock, observer);
            }
            Task::SetMembers(id, fields, given) => {
                self.store_members(id, &fields, &given)?;
                self.announce_touched(self.compiled.program[id].span, clock, observer);
            }
            Task::Edit(id, first, words) => {
                self.edit_field(id, first, &words)?;
                self.announce_touched(self.compiled.program[id].span, clock, observer);
            }
            Task::Frame(input) => {
                input.store(&mut self.state.memory);
                if let Some(update) = self.compiled.program.update {
                    self.call_from_outside(update);
                }
            }
        }
        Ok(())
    }

    fn store_field(&mut self, id: GlobalId, datum: &Datum) -> Result<(), Interruption> {
        self.make_room(datum.bytes(), self.compiled.program[id].span)?;
        let words = self.materialize(datum);
        match self.compiled.code.globals[id.0 as usize] {
            Place::Direct(at) => self.state.memory[at.address(0)..][..words.len()].copy_from_slice(&words),
            Place::Indirect { plus, .. } => self.give_words(FIELDS, plus as usize, &words),
        }
        Ok(())
    }

    /// A field that is null gets an object first.
    fn store_members(
        &mut self,
        id: GlobalId,
        fields: &Datum,
        given: &[Range<usize>],
    ) -> Result<(), Interruption> {
        if self.heap.array(self.handle(id)).is_none() {
            let blank = Datum::array(&self.compiled.program[id].ty, vec![1], Datum::plain(Vec::new()));
            self.store_field(id, &blank)?;
        }
        self.make_room(fields.bytes(), self.compiled.program[id].span)?;
        let words = self.materialize(fields);
        for member in given {
            self.give_words(self.handle(id), member.start, &words[member.clone()]);
        }
        Ok(())
    }

    /// The handle of a field's array, or of the array of its list's items.
    pub(super) fn elements_handle(&self, id: GlobalId) -> u32 {
        let handle = self.handle(id);
        match self.heap.array(handle) {
            Some(list) if self.list_contents(handle).is_some() => list.local_words(0, 1)[0],
            _ => handle,
        }
    }

    /// The script may have given the field another array, or none, since the edit was asked for.
    fn edit_field(&mut self, id: GlobalId, first: u32, words: &[u32]) -> Result<(), Interruption> {
        let handle = self.elements_handle(id);
        let room = self.heap.array(handle).map_or(0, |array| array.word_count());
        if u64::from(first) + words.len() as u64 > room as u64 {
            let field = &self.compiled.program[id];
            let message = format!("the edit lies outside `{}`", field.path);
            return Err(fault(Kind::LaunchError, field.span, message, "the array has become shorter"));
        }
        self.give_words(handle, first as usize, words);
        Ok(())
    }

    /// A field has just been set, from a file or otherwise.
    fn note_file(&mut self, id: GlobalId, file: Option<Rc<InputFile>>) {
        self.state.files.remove(&id);
        if let (Some(file), Some(array)) = (file, self.heap.array_mut(self.elements_handle(id))) {
            array.header.is_altered = false;
            self.state.files.insert(id, (file, array.header.id));
        }
    }

    fn call_from_outside(&mut self, function: FunctionId) {
        self.state.renders = 0;
        self.state.downloads.clear();
        self.enter(function, self.state.memory.len());
    }

    pub(super) fn field_words(&self, id: GlobalId) -> Vec<u32> {
        let size = self.compiled.layouts.size(&self.compiled.program[id].ty) as usize;
        (0..size).map(|word| self.field_word(id, word)).collect()
    }

    /// As the host last knew it.
    pub(super) fn field_word(&self, id: GlobalId, word: usize) -> u32 {
        match self.compiled.code.globals[id.0 as usize] {
            Place::Direct(at) => self.state.memory[at.address(0) + word],
            Place::Indirect { plus, .. } => {
                self.heap.array(FIELDS).map_or(0, |fields| fields.local_words(plus as usize + word, 1)[0])
            }
        }
    }

    /// The handle in a field that holds an array or a string. For any other field, null.
    pub(super) fn handle(&self, id: GlobalId) -> u32 {
        let ty = &self.compiled.program[id].ty;
        let holds_handle = ty.is_array() || *ty == Type::String;
        match self.compiled.code.globals[id.0 as usize] {
            Place::Direct(at) if holds_handle => self.state.memory[at.address(0)],
            _ => 0,
        }
    }
}
