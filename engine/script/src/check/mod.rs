//! Resolves names and types, and so turns syntax trees into an [`ir::Program`].
//!
//! A method is checked once for each instance and each list of type arguments that it is used with, from a queue.
//! What fails to check gets [`Type::Unknown`], which converts to anything, so that one mistake gives one error.

mod assignment;
mod attributes;
mod body;
mod builtins;
mod calls;
mod classes;
mod convert;
mod creation;
mod expressions;
mod fields;
mod finish;
mod functions;
mod instances;
mod members;
mod names;
mod offers;
mod operators;
mod parallel;
mod patterns;
mod probe;
mod statements;
mod text;
mod types;

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use body::Body;
use classes::{Class, ClassId, Key};
pub use offers::attribute_completions;
pub use probe::{OpenCall, Override, Probe};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{SourceFile, Sources, Span};

use crate::ir::{self, Expr, FunctionId, GlobalId, InstanceId, StructId, Type};
use crate::lower::Facts;
use crate::syntax::{self, ast};

struct Checker<'a> {
    sources: &'a Sources,
    library: &'a [SourceFile],
    own_files: usize,
    trees: &'a [ast::File<'a>],
    probe: &'a mut Probe,
    program: ir::Program,
    findings: Vec<Finding>,
    reported: HashSet<(Option<Span>, String)>,
    depth: u32,

    classes: Vec<Class<'a>>,
    class_ids: HashMap<(Key, Vec<Type>), ClassId>,
    object_types: HashSet<&'a str>,
    struct_classes: HashMap<StructId, ClassId>,
    enum_classes: HashMap<ir::EnumId, ClassId>,
    filled_structs: HashSet<StructId>,
    tuples: HashMap<Vec<(String, Type)>, StructId>,
    markers: HashMap<&'static str, Type>,

    instances: Vec<instances::Placement>,
    slots: HashMap<(Key, Option<InstanceId>), instances::Slot>,
    paths: HashSet<String>,
    read_only: HashSet<GlobalId>,
    /// `None` while it is being worked out.
    constants: HashMap<Key, Option<fields::Constant>>,
    /// Where a constant is named, so that its name can be put back once folding is done.
    constant_uses: HashMap<Span, ir::ConstantId>,
    static_initialisers: Vec<(FunctionId, Vec<GlobalId>)>,

    signatures: HashMap<(Key, Vec<Type>), Rc<functions::Signature>>,
    function_ids: HashMap<(Key, Option<InstanceId>, Vec<Type>), FunctionId>,
    captures: HashMap<FunctionId, Vec<&'a str>>,
    queue: VecDeque<functions::Job<'a>>,
    facts: Vec<Facts>,
    /// Expressions checked so far, which bounds what generics and instances can multiply.
    work: u64,
    body: Body<'a>,
}

/// Expressions in a whole program, counted once for each instance that they are compiled for.
const WORK_LIMIT: u64 = 4_000_000;

pub fn program<'a>(
    sources: &'a Sources,
    trees: &'a [ast::File<'a>],
    own_files: usize,
    library: &'a [SourceFile],
    probe: &'a mut Probe,
) -> (ir::Program, Vec<Finding>) {
    let mut checker = Checker {
        sources,
        library,
        own_files,
        trees,
        probe,
        program: ir::Program::default(),
        findings: Vec::new(),
        reported: HashSet::new(),
        depth: 0,
        classes: Vec::new(),
        class_ids: HashMap::new(),
        object_types: trees.iter().flat_map(|tree| &tree.object_types).copied().collect(),
        struct_classes: HashMap::new(),
        enum_classes: HashMap::new(),
        filled_structs: HashSet::new(),
        tuples: HashMap::new(),
        markers: HashMap::new(),
        instances: Vec::new(),
        slots: HashMap::new(),
        paths: HashSet::new(),
        read_only: HashSet::new(),
        constants: HashMap::new(),
        constant_uses: HashMap::new(),
        static_initialisers: Vec::new(),
        signatures: HashMap::new(),
        function_ids: HashMap::new(),
        captures: HashMap::new(),
        queue: VecDeque::new(),
        facts: Vec::new(),
        work: 0,
        body: Body::new(ClassId::PROJECT, None),
    };
    checker.check_all();
    (checker.program, checker.findings)
}

impl Checker<'_> {
    fn is_full(&self) -> bool {
        self.findings.len() >= crate::FINDING_LIMIT
    }

    fn report(&mut self, mut finding: Finding) {
        let is_generic =
            !self.body.type_arguments.is_empty() || !self.class(self.body.class).arguments.is_empty();
        if let Some(origin) =
            self.body.origin.filter(|_| is_generic && finding.span.is_some_and(|it| !self.is_own(it)))
        {
            finding.message =
                format!("`{}` cannot take this type: {}", self.body.function.path, finding.message);
            finding.other = finding.span.replace(origin);
        }
        if !self.is_full() && self.reported.insert((finding.span, finding.message.clone())) {
            self.findings.push(finding);
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Expr {
        self.report(Finding::new(Kind::CompileError, span, message));
        Expr::unknown(span)
    }

    fn error_with(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Expr {
        let (mut finding, help) = (Finding::new(Kind::CompileError, span, message), help.into());
        finding.help = (!help.is_empty()).then_some(help);
        self.report(finding);
        Expr::unknown(span)
    }

    /// The program may be sound, and is beyond one of Warpscope's own limits.
    fn limit(&mut self, span: Span, message: String) -> Expr {
        self.report(Finding::new(Kind::Limit, span, message));
        Expr::unknown(span)
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, help: &str) {
        if self.is_own(span) && self.findings.len() < crate::FINDING_LIMIT / 2 {
            self.report(Finding::new(Kind::CompileWarning, span, message).with_help(help));
        }
    }

    /// Whether a span is in the project, rather than in the library.
    fn is_own(&self, span: Span) -> bool {
        (span.file.0 as usize) < self.own_files
    }

    /// Source text to quote in a message.
    fn quote(&self, span: Span) -> String {
        let text = self.sources.text(span);
        let shown: String = text.lines().next().unwrap_or("").chars().take(40).collect();
        if shown.len() < text.len() { format!("`{shown}…`") } else { format!("`{shown}`") }
    }

    /// Guards recursion that the parser has not bounded: a constant that needs another, and so on.
    fn deeper<T>(&mut self, span: Span, cost: u32, check: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth > syntax::NESTING_LIMIT + 64 {
            self.report(syntax::too_deep(span));
            return None;
        }
        self.depth += cost;
        let result = check(self);
        self.depth -= cost;
        Some(result)
    }
}
