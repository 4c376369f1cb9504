//! `warpscope`: the page's engine without a page, for graders and CI.

mod commands;
mod findings;
mod output;
mod result;

use std::io::Write;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use warpscope_local::{Engine, pool};
use warpscope_protocol::Failure;
use warpscope_system::streams::Stream;

use crate::result::Status;

const NAME: &str = "warpscope";

/// Run, check and time GPU programs: scripts (.cs), WGSL (.wgsl) and TinyGPU assembly (.tgpu).
#[derive(Parser)]
#[command(name = NAME, version)]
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
    /// Simulate programs with every check on
    Check(commands::check::Args),
    /// Run test cases and `[Test]` methods, and check each
    Test(commands::test::Args),
    /// Show a program in the page, and follow it as it is saved
    Open(commands::open::Args),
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
    /// Serve an editor: the Language Server Protocol, on standard input and output
    Lsp {
        /// Accepted, since editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Serve a debugger: the Debug Adapter Protocol, on standard input and output
    Dap,
    /// Print a shell's completions for this command
    Completions { shell: Shell },
    #[command(name = pool::WORKER, hide = true)]
    Worker,
}

/// Does what the process's arguments say, and gives its exit status.
pub fn run() -> u8 {
    let arguments = match Arguments::try_parse_from(warpscope_system::arguments()) {
        Ok(arguments) => arguments,
        Err(error) => return explain(&error) as u8,
    };
    let engine = &mut Engine::new(arguments.json);
    let outcome = match arguments.command {
        Command::Run(args) => commands::run::main(engine, args),
        Command::Check(args) => commands::check::main(engine, args),
        Command::Test(args) => commands::test::main(engine, args),
        Command::Open(args) => commands::open::main(engine, args),
        Command::Emit(args) => commands::emit::main(engine, args),
        Command::Link(args) => commands::link::main(engine, args),
        Command::Export(args) => commands::export::main(engine, args),
        Command::Record(args) => commands::record::main(engine, args),
        Command::Bench(args) => commands::bench::main(engine, args),
        Command::Queues(args) => commands::queues::main(engine, args),
        Command::Grade(args) => commands::grade::main(engine, args),
        Command::Lsp { stdio: _ } => return warpscope_lsp::serve(),
        Command::Dap => return warpscope_dap::serve(),
        Command::Completions { shell } => result::print_text(engine, "completions", &completions(shell)),
        Command::Worker => pool::serve(engine).map(|()| Status::Ran),
    };
    outcome.unwrap_or_else(|failure| result::refusal(engine, failure)) as u8
}

fn completions(shell: Shell) -> String {
    // The generators offer hidden subcommands too.
    let all = Arguments::command();
    let offered = all.get_subcommands().filter(|subcommand| !subcommand.is_hide_set()).cloned();
    let mut command = clap::Command::new(NAME).version(env!("CARGO_PKG_VERSION"));
    command = command.args(all.get_arguments().cloned()).subcommands(offered);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, NAME, &mut script);
    String::from_utf8_lossy(&script).into()
}

/// Prints the help or the version that was asked for, or what is wrong with the arguments.
fn explain(error: &clap::Error) -> Status {
    // `--json` promises one JSON object, even where the other arguments make no sense.
    if error.use_stderr() && warpscope_system::arguments().iter().any(|argument| argument == "--json") {
        let message = error.to_string();
        let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or("");
        return result::refusal(&Engine::new(true), Failure::because(cause));
    }
    let mut stream = if error.use_stderr() { Stream::Error } else { Stream::Output };
    let text = error.render();
    let text = if stream.has_colours() { text.ansi().to_string() } else { text.to_string() };
    _ = stream.write_all(text.as_bytes());
    if error.use_stderr() { Status::Refused } else { Status::Ran }
}
