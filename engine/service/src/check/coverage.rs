//! What a check ran, and a note on each kernel and branch that it did not.

use std::collections::BTreeMap;

use warpscope_base::coverage::CodeCoverage;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;
use warpscope_checks::coverage::{self, Visits};
use warpscope_launch::recording::Tally;
use warpscope_protocol::check::Coverage;
use warpscope_script::ir::{self, FunctionId, Role};

use crate::plan::Plan;
use crate::program::{Code, Executable};
use crate::reach::Reach;

struct Kernel<'a> {
    name: &'a str,
    span: Span,
    /// For a script's.
    function: Option<FunctionId>,
}

/// `launches` counts them by kernel. A quick check has no `visits`.
pub(super) fn of(
    asked: &Plan,
    ran: &Plan,
    launches: &BTreeMap<String, u64>,
    visits: Option<&Visits>,
) -> (Coverage, Vec<Finding>) {
    let program = &*ran.program;
    let (code, branch_notes) = visits.map(|visits| of_code(program, visits)).unwrap_or_default();
    let mut idle = kernels(program);
    // The standard library's are not the user's to run.
    idle.retain(|kernel| program.owns(kernel.span) && !launches.contains_key(kernel.name));
    let note = |kernel: &Kernel| {
        let help = match kernel.function.zip(program.script()) {
            Some((function, launch)) => way_to_launch(launch.compiled.ir(), function),
            None => "give it a dispatch of at least one workgroup in the launch".into(),
        };
        let message = format!("`{}` did not run, so it has not been checked", kernel.name);
        Finding::new(Kind::NotRun, kernel.span, message).with_help(help)
    };
    let (all, taken) = (asked.actions().tally(), ran.actions().tally());
    let coverage = Coverage {
        recording: ran.recording.clone(),
        launches: launches.values().sum(),
        left_out: Tally {
            changes: all.changes - taken.changes,
            presses: all.presses - taken.presses,
            frames: all.frames - taken.frames,
        },
        dropped: asked.dropped.clone(),
        idle_kernels: idle.iter().map(|kernel| kernel.name.to_owned()).collect(),
        code,
    };
    (coverage, idle.iter().map(note).chain(branch_notes).collect())
}

/// Of the user's own files.
fn of_code(program: &Executable, visits: &Visits) -> (CodeCoverage, Vec<Finding>) {
    let inventory = program.inventory();
    let mut code = coverage::measure(&inventory, visits, &program.sources);
    code.lines.retain(|line| program.owns_file(line.file));
    let mut notes = coverage::notes(&inventory, visits, &program.sources);
    notes.retain(|note| note.span.is_some_and(|span| program.owns(span)));
    (code, notes)
}

fn kernels(program: &Executable) -> Vec<Kernel<'_>> {
    match &program.code {
        Code::Script(launch) => {
            let script = launch.compiled.ir();
            let kernels = script.function_ids().filter(|id| script[*id].role != Role::Method);
            kernels
                .map(|id| Kernel { name: &script[id].path, span: script[id].span, function: Some(id) })
                .collect()
        }
        Code::Wgsl(launch) => {
            launch.kernels.iter().map(|(name, span)| Kernel { name, span: *span, function: None }).collect()
        }
        Code::Assembly(_) => Vec::new(),
    }
}

fn way_to_launch(script: &ir::Program, kernel: FunctionId) -> String {
    let launches = |root: Option<FunctionId>| Reach::of(script, root).functions.contains(&kernel);
    let mut controls = script.instances.iter().flat_map(|instance| &instance.controls);
    let by_control = controls.find_map(|control| match *control {
        ir::Control::Button(button) if launches(Some(button)) => Some(format!(
            "press `{}` and check again, or name it under the launch's `call`",
            script[button].path
        )),
        ir::Control::Field(field) if launches(script[field].attributes.on_change) => {
            Some(format!("change `{}` and check again", script[field].path))
        }
        _ => None,
    });
    match by_control {
        Some(help) => help,
        None if launches(script.update) => {
            "`Update` did not launch it in the frames that ran: play on until it does, and check again".into()
        }
        None if launches(script.start) => "`Start` did not launch it with these settings".into(),
        None => "no button, `Start` or `Update` launches it".into(),
    }
}
