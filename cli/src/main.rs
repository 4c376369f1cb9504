//! `warpscope`: the page's engine without a page, for graders and CI.

mod commands;
mod engine;
mod findings;
mod input;
mod output;
mod result;

use std::process::ExitCode;
use std::thread::JoinHandle;

use clap::{Parser, Subcommand};
use warpscope_protocol::Failure;

use crate::engine::Engine;
use crate::result::Status;

/// The compilers' limits on nesting assume a stack of at least 8 MiB, and a main thread may have 1.
const STACK_BYTES: usize = 64 << 20;
/// The status with which a Rust program ends when it panics.
const PANIC_STATUS: u8 = 101;

/// Run, check and time GPU programs: scripts (.cs), WGSL (.wgsl) and TinyGPU assembly (.tgpu).
#[derive(Parser)]
#[command(name = "warpscope", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output, whatever the exit status
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program on the simulator or the GPU
    Run(commands::run::Args),
    /// Simulate a program with every check on
    Check(commands::check::Args),
    /// Print the WGSL that a program compiles or links to
    Emit(commands::emit::Args),
    /// Print the fragment (#...) that opens a program in the page
    Link(commands::link::Args),
    /// Print a stand-alone HTML page that runs a WGSL program
    Export(commands::export::Args),
    /// Save a view of a run as a PNG or an animated GIF
    Record(commands::record::Args),
    /// Time a program, or the suite
    Bench(commands::bench::Args),
    /// Model a workload on a GPU's work queues
    Queues(commands::queues::Args),
    /// Grade answers to an exercise
    Grade(commands::grade::Args),
    #[command(hide = true)]
    GradeOne(commands::grade_one::Args),
}

fn main() -> ExitCode {
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    match worker.map(JoinHandle::join) {
        Ok(Ok(status)) => ExitCode::from(status as u8),
        _ => ExitCode::from(PANIC_STATUS),
    }
}

fn run() -> Status {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // `--json` promises one JSON object, even where the other arguments make no sense.
        Err(error) if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") => {
            let message = error.to_string();
            let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or("");
            return result::refusal(&Engine::new(true), Failure::because(cause));
        }
        Err(error) => error.exit(),
    };
    let engine = &mut Engine::new(arguments.json);
    let outcome = match arguments.command {
        Command::Run(args) => commands::run::main(engine, args),
        Command::Check(args) => commands::check::main(engine, args),
        Command::Emit(args) => commands::emit::main(engine, args),
        Command::Link(args) => commands::link::main(engine, args),
        Command::Export(args) => commands::export::main(engine, args),
        Command::Record(args) => commands::record::main(engine, args),
        Command::Bench(args) => commands::bench::main(engine, args),
        Command::Queues(args) => commands::queues::main(engine, args),
        Command::Grade(args) => commands::grade::main(engine, args),
        Command::GradeOne(args) => commands::grade_one::main(engine, args),
    };
    outcome.unwrap_or_else(|failure| result::refusal(engine, failure))
}
