//! Finds barriers that a browser will refuse: WGSL's uniformity analysis, which naga lacks.
//!
//! It is static and pessimistic, as the specification has it: it asks what could differ between threads, not
//! what does. Each function is analysed once, callees first, for workgroups and again for subgroups.

mod expression;
mod function;
mod graph;
mod source;

use naga::diagnostic_filter::{FilterableTriggeringRule, Severity, StandardFilterableTriggeringRule};
use naga::{Function, Module, ShaderStage};
use warpscope_base::finding::{Finding, Findings, Kind};
use warpscope_base::shader::{Origin, Shader};

use self::function::Walker;
use self::graph::Blame;
use self::source::Source;
use crate::parse::Parsed;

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

    fn is_governed_by(self, rule: &FilterableTriggeringRule) -> bool {
        match rule {
            FilterableTriggeringRule::Standard(StandardFilterableTriggeringRule::DerivativeUniformity) => {
                self == Self::Derivative
            }
            FilterableTriggeringRule::Unknown(name) => {
                self.scope() == Scope::Subgroup && &**name == "subgroup_uniformity"
            }
            FilterableTriggeringRule::User(_) => false,
        }
    }

    /// Whether breaking its rule is an error in a function. No `diagnostic` lifts a barrier's.
    fn is_enforced(self, module: &Module, function: &Function) -> bool {
        let filters = &module.diagnostic_filters;
        let innermost_first =
            std::iter::successors(function.diagnostic_filter_leaf, |&node| filters[node].parent);
        let deciding = innermost_first
            .map(|node| &filters[node].inner)
            .find(|filter| self.is_governed_by(&filter.triggering_rule));
        deciding.is_none_or(|filter| filter.new_severity == Severity::Error)
    }
}

#[derive(Clone, Copy)]
struct Need {
    operation: Operation,
    span: naga::Span,
}

struct Violation {
    need: Need,
    blame: Blame,
}

/// What a value that leaves a function depends on.
struct Dependence {
    source: Option<Source>,
    inputs: Vec<usize>,
}

/// A function as its callers see it. A call's inputs are its flow of control, then each argument, then what
/// each argument points to.
struct Summary {
    /// By input: what needs it to be uniform.
    needs: Vec<Option<Need>>,
    result: Dependence,
    /// By parameter, for pointers to a caller's locals: what they hold afterwards.
    pointees: Vec<Option<Dependence>>,
}

/// What a browser would refuse for uniformity. Empty for a shader that does not compile.
pub fn uniformity(shader: &Shader) -> Vec<Finding> {
    // Most shaders call nothing that needs uniformity, and are spared the parse.
    const NAMES: [&str; 7] = ["Barrier", "UniformLoad", "subgroup", "quad", "textureSample", "dpd", "fwidth"];
    if !NAMES.iter().any(|name| shader.text.contains(name)) {
        return Vec::new();
    }
    let Ok(parsed) = crate::parse::parse(shader) else { return Vec::new() };

    // A barrier in a function is found again for each call. `Findings` merges those, and their count says nothing.
    let mut merged = Findings::default();
    for violation in violations(&parsed.module) {
        let finding = violation.finding(shader, &parsed);
        merged.hit(finding.kind, (finding.span, finding.other), 0, || finding);
    }
    let mut findings = merged.list().to_vec();
    for finding in &mut findings {
        finding.count = 1;
    }
    findings
}

fn violations(module: &Module) -> Vec<Violation> {
    let mut violations = Vec::new();
    for scope in [Scope::Workgroup, Scope::Subgroup] {
        // naga lists each function after those that it calls.
        let mut summaries = Vec::new();
        for (_, function) in module.functions.iter() {
            let summary = Walker::new(module, function, scope, &summaries).summarise(&mut violations);
            summaries.push(summary);
        }
        for entry in &module.entry_points {
            let mut walker = Walker::new(module, &entry.function, scope, &summaries);
            walker.enter(entry.stage == ShaderStage::Compute);
            walker.summarise(&mut violations);
        }
    }
    violations
}

impl Violation {
    fn finding(&self, shader: &Shader, parsed: &Parsed) -> Finding {
        let place = |span: naga::Span| shader.source_span(parsed.range(span)?);
        let is_script = matches!(shader.origin, Origin::Generated(_));
        // The names and the cures of WGSL mean nothing to the author of a script.
        let (source, barrier_advice) = if is_script {
            let advice = "move it out of the branch or loop, or decide by something that the whole group shares: a \
                          constant, `Group.Id`, or a field that no kernel writes";
            ("a value that may differ from thread to thread".to_owned(), advice)
        } else {
            (self.blame.source.to_string(), self.blame.source.barrier_advice())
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
            place(self.need.span),
            format!("browsers refuse this {what}: {why}"),
        )
        .with_other(self.blame.branch.and_then(place))
        .with_help(help)
    }
}
