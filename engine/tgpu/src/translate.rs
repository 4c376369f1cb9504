//! From a program to a WGSL kernel that runs one cycle of it.
//!
//! Within a cycle a thread only moves forward, since a taken branch ends its part. So the program becomes
//! straight-line code with no loop, entered wherever a thread can start a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use warpscope_base::shader::{Mapping, Origin, Role, Shader, SourceMap};

use crate::assembly::{Assembly, Instruction, Operand};
use crate::config::Config;
use crate::instructions::{Definition, Opcode, Shape, TABLE};
use crate::thread::{Flags, Status};

pub const ENTRY: &str = "cycle";
pub const GROUP_SIZE: u32 = 64;

/// The kernel, with a map from its statements to the instructions.
pub fn wgsl(program: &Assembly, config: &Config) -> Shader {
    let mut text = String::new();
    let mut map = SourceMap::default();
    // Writing to a `String` cannot fail.
    let _ = write_run(&mut text, &mut map, program).and_then(|()| write_support(&mut text, program, config));
    Shader::new(text + include_str!("cycle.wgsl"), Origin::Generated(map), BTreeMap::new())
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.as_number() {
            None => write!(out, "r{}", self.register),
            Some(number) => write!(out, "{number}"),
        }
    }
}

/// The instructions at which a thread can start a cycle.
fn entrances(program: &Assembly) -> BTreeSet<i32> {
    let mut entrances = BTreeSet::from([0]);
    for (pc, instruction) in (0..).zip(&program.instructions) {
        let shape = instruction.opcode.definition().shape;
        if shape == Shape::Branches {
            let Some(target) = instruction.target.as_number() else {
                // A jump to a register may go anywhere.
                return (0..program.instructions.len() as i32).collect();
            };
            entrances.insert(target);
        }
        // These return, and nothing may follow a `return` in its block.
        if instruction.opcode == Opcode::JMP || shape == Shape::Waits {
            entrances.insert(pc + 1);
        }
    }
    entrances
}

fn write_run(text: &mut String, map: &mut SourceMap, program: &Assembly) -> fmt::Result {
    let entrances = entrances(program);
    writeln!(text, "// One thread's part of a cycle: from `start` to a taken branch, a barrier or the end.")?;
    writeln!(text, "fn run(start: u32) -> u32 {{")?;
    for (pc, instruction) in (0..).zip(&program.instructions) {
        if entrances.contains(&pc) {
            if pc > 0 {
                writeln!(text, "    }}")?;
            }
            writeln!(text, "    if start <= {pc}u {{")?;
        }
        text.push_str("        ");
        let start = text.len() as u32;
        write!(text, "pc = {pc}; {}", statement(instruction))?;
        map.mappings.push(Mapping {
            generated: start..text.len() as u32,
            source: instruction.span,
            role: Role::Statement,
        });
        text.push('\n');
    }
    if !program.instructions.is_empty() {
        writeln!(text, "    }}")?;
    }
    writeln!(text, "    return ENDED;\n}}\n")
}

fn statement(instruction: &Instruction) -> String {
    let Definition { name, shape, sources, .. } = instruction.opcode.definition();
    let arguments: Vec<String> =
        instruction.sources[..sources.len()].iter().map(Operand::to_string).collect();
    let call = format!("{name}({})", arguments.join(", "));
    let target = instruction.target;
    match shape {
        Shape::Computes => format!("r{} = {call};", instruction.destination),
        Shape::Acts => format!("{call};"),
        Shape::Branches if instruction.opcode == Opcode::JMP => {
            format!("return select(ENDED, READY, jump({target}));")
        }
        Shape::Branches => format!("if {call} && jump({target}) {{ return READY; }}"),
        Shape::Waits => format!("return {call};"),
    }
}

fn write_support(text: &mut String, program: &Assembly, config: &Config) -> fmt::Result {
    write_instructions(text, program)?;
    write_registers(text, program)?;
    write_constants(text, config)
}

/// A function for each instruction that the program uses.
fn write_instructions(text: &mut String, program: &Assembly) -> fmt::Result {
    let used = TABLE.iter().filter(|definition| program.uses(&[definition.opcode]));
    for Definition { name, shape, sources, wgsl, .. } in used {
        let parameters: Vec<String> = sources.iter().map(|source| format!("{source}: i32")).collect();
        let result = match shape {
            Shape::Computes => " -> i32",
            Shape::Acts => "",
            Shape::Branches => " -> bool",
            Shape::Waits => " -> u32",
        };
        writeln!(text, "fn {name}({}){result} {{\n    {wgsl}\n}}\n", parameters.join(", "))?;
    }
    Ok(())
}

/// A variable for each register that the program names, and their way from the buffer and back.
fn write_registers(text: &mut String, program: &Assembly) -> fmt::Result {
    let for_registers =
        |line: fn(u8) -> String| program.registers.iter().copied().map(line).collect::<String>();
    writeln!(text, "{}", for_registers(|n| format!("var<private> r{n}: i32;\n")))?;
    let loads = for_registers(|n| format!("    r{n} = registers[first + {n}u];\n"));
    writeln!(text, "fn load_registers(first: u32) {{\n    _ = registers[first];\n{loads}}}\n")?;
    let stores = for_registers(|n| format!("    registers[first + {n}u] = r{n};\n"));
    writeln!(text, "fn store_registers(first: u32) {{\n{stores}}}\n")
}

fn write_constants(text: &mut String, config: &Config) -> fmt::Result {
    let constants = [
        ("THREADS", config.threads),
        ("BLOCK_SIZE", config.block_size()),
        ("REGISTERS", config.registers),
        ("MEMORY", config.memory),
        ("SHARED", config.shared),
        ("GROUP_SIZE", GROUP_SIZE),
        ("EQUAL", Flags::Equal as u32),
        ("LESS", Flags::Less as u32),
        ("GREATER", Flags::Greater as u32),
        ("READY", Status::Ready as u32),
        ("AT_SYNC", Status::AtSync as u32),
        ("AT_SYNCB", Status::AtBlockSync as u32),
        ("ENDED", Status::Ended as u32),
    ];
    for (name, value) in constants {
        writeln!(text, "const {name} = {value}u;")?;
    }
    writeln!(text)
}
