//! The CPU side of a run: a script's host code, a WGSL launch file, or assembly on the GPU.
//!
//! A driver issues commands and asks for buffers. It never knows which device answers.

use std::borrow::Cow;

use crate::action::Action;
use crate::command::Command;
use crate::finding::{Finding, Kind};
use crate::layout::Type;
use crate::machine::{Clock, Frame, Machine, RegionInfo, Snapshot, Variable};
use crate::memory::{BufferId, Memory};
use crate::observer::Observer;
use crate::source::{DataFile, Span};
use crate::texture::TextureInfo;
use crate::value::Value;

/// Why [`Driver::advance`] returned. Its commands take effect first, whatever the reason.
#[must_use]
#[derive(Debug)]
pub enum Yield {
    /// Nothing is left to do.
    Idle,
    /// It issued a dispatch. It returns after each one, so that a debugger can step into it.
    Dispatched,
    /// It needs the buffer's contents, through [`Driver::supply`]. That counts as a download if it has a `cause`.
    Read {
        buffer: BufferId,
        cause: Option<Span>,
    },
    /// The clock or the observer stopped it before a statement.
    Paused,
    Fault(Finding),
}

/// Issues the commands of a run, to whichever device.
pub trait Driver {
    /// Runs on. Each statement of host code is one turn of the clock, announced as thread `HOST`.
    fn advance(
        &mut self,
        clock: &mut Clock,
        observer: &mut dyn Observer,
        commands: &mut Vec<Command>,
    ) -> Yield;

    /// Answers [`Yield::Read`].
    fn supply(&mut self, buffer: BufferId, words: Vec<u32>);

    /// Queues something that the user does, or refuses what does not fit the program.
    fn act(&mut self, _: &Action) -> Result<(), Finding> {
        Err(Finding::new(Kind::LaunchError, None, "only a script has controls, buttons and frames"))
    }

    /// The frames that it has been given, whether or not they have run.
    fn frames_queued(&self) -> u32 {
        0
    }

    /// What the program has printed so far.
    fn log(&self) -> &[String];

    /// What it found that did not stop it.
    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// What it took for granted or left out on its way, a sentence each.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Its buffers and fields, as they are now.
    fn outputs(&self) -> Vec<Output<'_>>;

    fn output_named(&self, name: &str) -> Option<Output<'_>> {
        self.outputs().into_iter().find(|output| output.name == name)
    }

    /// The host's calls, innermost first. Empty where there is no host code, or none is running.
    fn stack(&self, _device: &Memory) -> Vec<Frame> {
        Vec::new()
    }

    /// The array or object that a kernel's [handle](Type::handle) leads to.
    fn referent(&self, _handle: u32, _device: &Memory) -> Option<Value> {
        None
    }

    /// A script's fields. Those that a kernel wrote last are read from the device's memory.
    fn globals(&self, _device: &Memory) -> Vec<Variable> {
        Vec::new()
    }

    /// A script's arrays, under the names that hold them now: its fields, and if asked for, its locals.
    fn arrays(&self, _with_locals: bool) -> Vec<RegionInfo> {
        Vec::new()
    }

    /// A buffer's words as the program would read them.
    fn read_latest<'a>(&'a self, buffer: BufferId, device: &'a Memory) -> Option<Cow<'a, [u32]>> {
        Some(Cow::Borrowed(&device.buffers.get(&buffer)?.words))
    }

    /// The files that the program has written, by their paths.
    fn files(&self) -> Vec<DataFile> {
        Vec::new()
    }

    /// The frame of an animation that is in progress.
    fn frame(&self) -> Option<u32> {
        None
    }

    /// The clock cycles done, where the program models a machine that has them.
    fn cycles(&self) -> Option<u64> {
        None
    }

    fn snapshot(&mut self) -> Snapshot;

    fn restore(&mut self, snapshot: &Snapshot);
}

/// A machine that is its own device and issues no commands, as the assembly machine is.
pub trait StandaloneMachine: Machine {
    /// Its results, as they are now. None of them is [`OutputData::Device`].
    fn outputs(&self) -> Vec<Output<'_>>;
}

/// All the copies of one array, one way, that one place caused.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Transfer {
    pub is_upload: bool,
    pub name: String,
    pub cause: Span,
    pub count: u64,
    /// Of them all.
    pub bytes: u64,
}

/// A buffer or field that a run shows as its result.
#[derive(Clone, Debug)]
pub struct Output<'a> {
    /// A library's member is `instance.member`.
    pub name: String,
    pub section: Section,
    /// For a picture: the data is this texture's texels. A script's `Image` is an `rgba32float`.
    pub texture: Option<TextureInfo>,
    pub data: OutputData<'a>,
    pub file: Option<InputFile>,
}

/// The data file that an array or a buffer was filled from.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct InputFile {
    pub name: String,
    /// The elements in a row, where it is a picture or a grid.
    pub width: Option<u32>,
    pub elements: u32,
    pub fate: Fate,
    /// What was left out of it, a sentence each.
    pub notes: Vec<String>,
}

/// What the program has done with a file's contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Fate {
    Intact,
    /// Something may have stored to them.
    Changed,
    /// The field holds another array now.
    Replaced,
}

/// Where an output stands in a run's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Section {
    /// The result's `buffers`.
    Buffer,
    /// The result's `fields`.
    Field,
    /// A buffer that the program cannot write. It is printed only when asked for by name.
    Input,
}

#[derive(Clone, Debug)]
pub enum OutputData<'a> {
    /// The fresh copy is on the device, in these words of a buffer.
    Device { ty: Type, buffer: BufferId, words: std::ops::Range<u32> },
    /// The fresh copy is on the CPU side.
    Host { ty: Type, words: Cow<'a, [u32]> },
    /// What has no layout: strings and objects.
    Json(serde_json::Value),
}
