//! Finds barriers that a browser will refuse: WGSL's uniformity analysis.
//!
//! It is static and pessimistic, as the specification has it: it asks what could differ between threads, not
//! what does. Each function is analysed once, callees first, for workgroups and again for subgroups.

mod expression;
mod function;
mod graph;
mod source;
mod statement;
mod variables;

use warpscope_base::finding::{Finding, Findings, Kind};
use warpscope_base::shader::{Origin, Shader};
use warpscope_wgsl_syntax::TextRange;
use warpscope_wgsl_typed::ir::Module;

use self::function::Walker;
use self::graph::Blame;
use self::source::Source;
use crate::checked::valid;

/// The threads among which something has to be the same.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Workgroup,
    Subgroup,
}

/// What needs something to be uniform.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Barrier,
    UniformLoadPointer,
    Derivative,
    Subgroup,
    ShuffleDistance,
}

impl Operation {
    fn scope(self) -> Scope {
        match self {
            Self::Barrier | Self::UniformLoadPointer | Self::Derivative => Scope::Workgroup,
            Self::Subgroup | Self::ShuffleDistance => Scope::Subgroup,
        }
    }
}

#[derive(Clone, Copy)]
struct Need {
    operation: Operation,
    range: TextRange,
}

struct Violation<'a> {
    need: Need,
    blame: Blame<'a>,
}

/// What a value that leaves a function depends on.
struct Dependence<'a> {
    source: Option<Source<'a>>,
    inputs: Vec<usize>,
}

/// A function as its callers see it. A call's inputs are its flow of control, then each argument, then what
/// each argument points to.
struct Summary<'a> {
    /// By input: what needs it to be uniform.
    needs: Vec<Option<Need>>,
    result: Dependence<'a>,
    /// By parameter, for pointers to a caller's locals: what they hold afterwards.
    pointees: Vec<Option<Dependence<'a>>>,
}

/// What a browser would refuse for uniformity. Empty for a shader that does not compile.
pub fn uniformity(shader: &Shader) -> Vec<Finding> {
    // Most shaders call nothing that needs uniformity, and are spared the analysis.
    const NAMES: [&str; 7] = ["Barrier", "UniformLoad", "subgroup", "quad", "textureSample", "dpd", "fwidth"];
    if !NAMES.iter().any(|name| shader.text.contains(name)) {
        return Vec::new();
    }
    let Ok(checked) = valid(shader) else { return Vec::new() };

    // A barrier in a function is found again for each call. `Findings` merges those, and their count says nothing.
    let mut merged = Findings::default();
    for violation in violations(&checked.module) {
        let finding = violation.finding(shader);
        merged.hit(finding.kind, (finding.span, finding.other), 0, || finding);
    }
    let mut findings = merged.list().to_vec();
    for finding in &mut findings {
        finding.count = 1;
    }
    findings
}

fn violations(module: &Module) -> Vec<Violation<'_>> {
    let mut violations = Vec::new();
    for scope in [Scope::Workgroup, Scope::Subgroup] {
        // Each function comes after those that it calls.
        let mut summaries = Vec::new();
        for function in &module.functions {
            let summary = Walker::new(module, function, scope, &summaries).summarise(&mut violations);
            summaries.push(summary);
        }
    }
    violations
}

impl Violation<'_> {
    fn finding(&self, shader: &Shader) -> Finding {
        let place = |range: TextRange| shader.source_span(range.bytes());
        let (source, barrier_advice) = match &shader.origin {
            // The names and the cures of WGSL mean nothing to the author of a script.
            Origin::Generated(_) => (
                "a value that may differ from thread to thread".to_owned(),
                "move it out of the branch or loop, or decide by something that the whole group shares: a constant, \
                 `Group.Id`, or a field that no kernel writes",
            ),
            Origin::Files(map) => {
                (map.with_written_names(&self.blame.source.to_string()), self.blame.source.barrier_advice())
            }
        };

        let reached = format!("whether a thread reaches it depends on {source}");
        let (what, why, help) = match self.need.operation {
            Operation::Barrier => ("barrier", reached, barrier_advice),
            Operation::UniformLoadPointer => (
                "`workgroupUniformLoad`",
                format!("its pointer depends on {source}"),
                "every thread must load from the same place",
            ),
            Operation::Derivative => (
                "derivative",
                reached,
                "call it before the branch, or use `textureSampleLevel`, which needs no derivative",
            ),
            Operation::Subgroup => (
                "subgroup operation",
                reached,
                "call it outside the branch, with a neutral value in the idle threads; or, if only some threads are \
                 meant to take part, add `diagnostic(off, subgroup_uniformity);`",
            ),
            Operation::ShuffleDistance => (
                "shuffle",
                format!("its distance or mask depends on {source}"),
                "use `subgroupShuffle`, whose lane may differ from thread to thread",
            ),
        };
        Finding::new(
            Kind::NonUniformBarrier,
            place(self.need.range),
            format!("browsers refuse this {what}: {why}"),
        )
        .with_other(self.blame.branch.and_then(place))
        .with_help(help)
    }
}
