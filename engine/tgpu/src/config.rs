//! An assembly launch: the machine's size and what it starts with.

use std::ops::RangeInclusive;

use serde_json::{Map, Value as Json, json};
use warpscope_base::driver::{Output, OutputData, Section};
use warpscope_base::json::{describe, scalar_bits};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::words::{count, suggest};

use crate::assembly::Assembly;
use crate::instructions::Opcode;

const MAX_THREADS: u32 = 1 << 20;
const MAX_REGISTERS: u32 = 256;
/// Cells of global memory, of all registers together, and of all shared memory: one WebGPU binding each.
const MAX_CELLS: u32 = 32 << 20;
const MAX_CYCLES: u32 = 2_000_000_000;
const DEFAULT_MAX_CYCLES: u32 = 100_000;

const KEYS: [&str; 8] = ["threads", "blocks", "registers", "memory", "shared", "args", "data", "max_cycles"];
/// What a case file adds to a launch.
const IGNORED_KEYS: [&str; 3] = ["about", "source", "expect"];

/// What is wrong with a launch.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    /// The key at fault. Empty for the whole launch.
    pub key: String,
    pub message: String,
}

fn refuse<T>(key: &str, message: String) -> Result<T, Refusal> {
    Err(Refusal { key: key.into(), message })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub threads: u32,
    /// With a grid, R5 and R6 start as the block and the thread in it. Without one, there is one block.
    pub grid: Option<u32>,
    pub registers: u32,
    pub memory: u32,
    /// Cells for each block.
    pub shared: u32,
    pub args: Vec<u32>,
    pub data: Vec<u32>,
    pub max_cycles: u32,
    /// The defaults taken, a sentence each.
    pub assumptions: Vec<String>,
}

struct Reader<'a>(&'a Map<String, Json>);

impl Reader<'_> {
    fn get(&self, key: &str) -> Option<&Json> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    fn check_keys(&self) -> Result<(), Refusal> {
        let is_known = |key: &str| KEYS.contains(&key) || IGNORED_KEYS.contains(&key);
        match self.0.keys().find(|key| !is_known(key)) {
            Some(key) => {
                refuse(key, format!("an assembly launch has no key `{key}`: {}", suggest(key, KEYS)))
            }
            None => Ok(()),
        }
    }

    fn number(&self, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>, Refusal> {
        let Some(value) = self.get(key) else { return Ok(None) };
        match scalar_bits(Scalar::U32, value).map(|bits| bits as u32) {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => {
                let (least, most) = range.into_inner();
                refuse(
                    key,
                    format!("`{key}` needs a whole number from {least} to {most}, not {}", describe(value)),
                )
            }
        }
    }

    fn list(&self, key: &str) -> Result<Vec<u32>, Refusal> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let Some(items) = value.as_array() else {
            return refuse(key, format!("`{key}` needs a list of whole numbers, not {}", describe(value)));
        };
        let read = |(index, item)| {
            scalar_bits(Scalar::I32, item).map(|bits| bits as u32).or_else(|needed| {
                refuse(key, format!("`{key}[{index}]` needs {needed}, not {}", describe(item)))
            })
        };
        items.iter().enumerate().map(read).collect()
    }
}

impl Config {
    /// `null` is an empty launch. What is left out gets a default that suits the program.
    pub fn from_json(launch: &Json, program: &Assembly) -> Result<Self, Refusal> {
        let empty = Map::new();
        let reader = match launch {
            Json::Object(object) => Reader(object),
            Json::Null => Reader(&empty),
            _ => return refuse("", format!("a launch is an object, not {}", describe(launch))),
        };
        reader.check_keys()?;
        let args = reader.list("args")?;
        let data = reader.list("data")?;

        let given_threads = reader.number("threads", 1..=MAX_THREADS)?;
        let mut grid = reader.number("blocks", 1..=MAX_THREADS)?;
        let shared_opcodes = [Opcode::SHLD, Opcode::SHST];
        let uses_shared = program.uses(&shared_opcodes);
        // A program that works by blocks shows what it does only with more than one.
        if grid.is_none() && given_threads.is_none() && (uses_shared || program.uses(&[Opcode::SYNCB])) {
            grid = Some(2);
        }
        let blocks = grid.unwrap_or(1);
        let default_threads = if blocks > MAX_THREADS / 4 { blocks } else { (4 * blocks).max(8) };
        let threads = given_threads.unwrap_or(default_threads);

        // By default there is room for all that the program and the launch name, and a cell for each thread.
        let named_registers = program.registers.last().map_or(0, |last| u32::from(*last) + 1);
        let registers = named_registers.max(args.len() as u32).clamp(8, MAX_REGISTERS);
        let memory = program.cells_named(&[Opcode::LD, Opcode::ST]).max(data.len() as u32).max(threads);
        let shared = if uses_shared { program.cells_named(&shared_opcodes).max(threads / blocks) } else { 0 };

        let mut config = Self {
            threads,
            grid,
            registers: reader.number("registers", 1..=MAX_REGISTERS)?.unwrap_or(registers),
            memory: reader.number("memory", 1..=MAX_CELLS)?.unwrap_or(memory.clamp(256, MAX_CELLS)),
            shared: reader.number("shared", 0..=MAX_CELLS)?.unwrap_or(shared.min(MAX_CELLS / blocks)),
            max_cycles: reader.number("max_cycles", 1..=MAX_CYCLES)?.unwrap_or(DEFAULT_MAX_CYCLES),
            args,
            data,
            assumptions: Vec::new(),
        };
        config.check_fit(named_registers)?;
        config.assumptions = config.describe_defaults(&reader);
        Ok(config)
    }

    fn check_fit(&self, named_registers: u32) -> Result<(), Refusal> {
        let Self { threads, registers, memory, shared, .. } = *self;
        let blocks = self.blocks();
        if !threads.is_multiple_of(blocks) {
            let message =
                format!("{threads} threads do not divide into {blocks} equal blocks; `threads` is the total");
            return refuse("blocks", message);
        }
        if named_registers > registers {
            let last = named_registers - 1;
            let message = format!(
                "the program uses `R{last}`, so `registers` must be at least {named_registers}, not {registers}"
            );
            return refuse("registers", message);
        }
        if self.args.len() > registers as usize {
            let room = count(registers.into(), "register");
            return refuse("args", format!("{} arguments do not fit in {room}", self.args.len()));
        }
        if self.data.len() > memory as usize {
            let room = count(memory.into(), "cell");
            return refuse(
                "data",
                format!("`data` has {} values, and `memory` only {room}", self.data.len()),
            );
        }

        let are_too_many =
            |each: u32, owners: u32| u64::from(each) * u64::from(owners) > u64::from(MAX_CELLS);
        if are_too_many(registers, threads) {
            let message = format!(
                "{threads} threads of {registers} registers are over the limit of {MAX_CELLS} registers in all"
            );
            return refuse("threads", message);
        }
        if are_too_many(shared, blocks) {
            let message = format!(
                "{blocks} blocks of {shared} shared cells are over the limit of {MAX_CELLS} cells in all"
            );
            return refuse("shared", message);
        }
        Ok(())
    }

    fn describe_defaults(&self, reader: &Reader) -> Vec<String> {
        let sizes = [
            ("threads", self.threads, "thread"),
            ("blocks", self.grid.unwrap_or(0), "block"),
            ("registers", self.registers, "register"),
            ("memory", self.memory, "memory cell"),
            ("shared", self.shared, "shared cell"),
        ];
        let taken = sizes.into_iter().filter(|(key, size, _)| *size > 0 && reader.get(key).is_none());
        let taken: Vec<String> = taken.map(|(_, size, noun)| count(size.into(), noun)).collect();
        if taken.is_empty() {
            return Vec::new();
        }
        vec![format!("By default it runs with {}.", taken.join(", "))]
    }

    /// The launch with every default written out. `blocks` is `null` without a grid.
    pub fn to_json(&self) -> Json {
        let signed = |words: &[u32]| words.iter().map(|&word| word as i32).collect::<Vec<_>>();
        json!({
            "threads": self.threads, "blocks": self.grid, "registers": self.registers, "memory": self.memory,
            "shared": self.shared, "args": signed(&self.args), "data": signed(&self.data), "max_cycles": self.max_cycles,
        })
    }

    pub fn blocks(&self) -> u32 {
        self.grid.unwrap_or(1)
    }

    pub fn block_size(&self) -> u32 {
        self.threads / self.blocks()
    }

    /// Every thread's registers at the start, one thread after another.
    pub(crate) fn first_registers(&self) -> Vec<u32> {
        let mut all = vec![0; (self.threads * self.registers) as usize];
        for (thread, registers) in (0..).zip(all.chunks_mut(self.registers as usize)) {
            let id_register = if self.registers > 7 { 7 } else { 0 };
            registers[id_register] = thread;
            if self.grid.is_some() {
                let place = [thread / self.block_size(), thread % self.block_size()];
                // R5 and R6, as far as the thread has them.
                for (register, value) in registers.iter_mut().skip(5).zip(place) {
                    *register = value;
                }
            }
            registers[..self.args.len()].copy_from_slice(&self.args);
        }
        all
    }

    /// The results of a run. `data` is given each one's index and type.
    pub(crate) fn outputs<'a>(&self, data: impl Fn(usize, Type) -> OutputData<'a>) -> Vec<Output<'a>> {
        let output = |(index, (name, ty)): (usize, (&str, Type))| Output {
            file: None,
            name: name.into(),
            section: Section::Buffer,
            texture: None,
            data: data(index, ty),
        };
        self.buffers().into_iter().enumerate().map(output).collect()
    }

    pub(crate) fn buffers(&self) -> [(&'static str, Type); 3] {
        [
            ("memory", cells(self.memory)),
            ("registers", Type::array(cells(self.registers), Some(self.threads))),
            ("shared", Type::array(cells(self.shared), Some(self.blocks()))),
        ]
    }
}

pub(crate) fn cells(count: u32) -> Type {
    Type::array(Type::I32, Some(count))
}
