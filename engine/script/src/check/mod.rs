//! Resolves names and types, and so turns syntax trees into an [`ir::Program`].
//!
//! A method is checked once for each instance and each list of type arguments that it is used with, from a queue.
//! What fails to check gets [`Type::Unknown`], which converts to anything, so that one mistake gives one error.
//!
//! Each file adds methods to one [`Checker`]. `stages` has the order of the whole; from there:
//!
//! | what | files |
//! | --- | --- |
//! | types | `classes`, `declarations`, `inheritance`, `structs`, `types`, `type_names`, `nullable`, `small`, `spans` |
//! | objects | `objects`, `dispatch`, `identity`, `copies` |
//! | members | `constants`, `statics`, `instances`, `entry_points`, `attributes`, `kernels` |
//! | functions | `functions`, `constructors`, `local_functions`, `lambdas`, `iterators`, `body` |
//! | statements | `statements`, `variables`, `loops`, `switches`, `exceptions`, `parallel`, `parallel_for`, `parallel_pragma`, `parallel_regions` |
//! | expressions | `expressions`, `names`, `members`, `indexing`, `operators`, `convert`, `assignment`, `patterns`, `conditional_access`, `text` |
//! | calls and `new` | `calls`, `overloads`, `inference`, `builtins`, `system_library`, `creation`, `arrays`, `values` |
//! | findings, and the editor's questions | `report`, `probe`, `offers`, `signature_help`, `documentation`, `layouts` |

mod arrays;
mod assignment;
mod attributes;
mod body;
mod builtins;
mod calls;
mod classes;
mod conditional_access;
mod constants;
mod constructors;
mod convert;
mod copies;
mod creation;
mod declarations;
mod dispatch;
mod documentation;
mod entry_points;
mod exceptions;
mod expressions;
mod functions;
mod identity;
mod indexing;
mod inference;
mod inheritance;
mod instances;
mod iterators;
mod kernels;
mod lambdas;
mod layouts;
mod local_functions;
mod loops;
mod members;
mod names;
mod nullable;
mod objects;
mod offers;
mod operators;
mod overloads;
mod parallel;
mod parallel_for;
mod parallel_pragma;
mod parallel_regions;
mod patterns;
mod probe;
mod report;
mod signature_help;
mod small;
mod spans;
mod stages;
mod statements;
mod statics;
mod structs;
mod switches;
mod system_library;
mod text;
mod type_names;
mod types;
mod values;
mod variables;

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use body::Body;
use classes::{Class, ClassId, MemberKey};
pub use offers::{attribute_completions, symbol_of};
pub use probe::{Hover, OpenCall, Override, Probe};
use warpscope_base::finding::Finding;
use warpscope_base::source::{SourceFile, Sources, Span};

use crate::ir::{self, FunctionId, GlobalId, InstanceId, StructId, Type};
use crate::lower::{Facts, Notes};
use crate::syntax::ast;

struct Checker<'a> {
    // What is given.
    sources: &'a Sources,
    library: &'a [SourceFile],
    /// The project's files come first, and those linked from the library after them.
    own_files: usize,
    trees: &'a [ast::File<'a>],

    /// What earlier checks of the same text have found out.
    choices: &'a mut Choices,

    // What is made.
    program: ir::Program,
    /// One for each of the program's functions.
    facts: Vec<Facts>,
    notes: Notes,
    probe: &'a mut Probe,
    findings: Vec<Finding>,
    /// Code that is checked for several instances would give the same finding for each.
    reported: HashSet<(Option<Span>, String)>,

    // Types.
    classes: Vec<Class<'a>>,
    /// By declaration and type arguments.
    class_ids: HashMap<(MemberKey, Vec<Type>), ClassId>,
    /// See [`ast::File::object_types`].
    object_types: HashSet<&'a str>,
    struct_classes: HashMap<StructId, ClassId>,
    enum_classes: HashMap<ir::EnumId, ClassId>,
    filled_structs: HashSet<StructId>,
    /// By the names and types of their parts.
    tuples: HashMap<Vec<(String, Type)>, StructId>,
    /// `char` and `Stream`.
    markers: HashMap<&'static str, Type>,
    /// The structs that hold one value: nullables and boxes.
    wrappers: HashMap<(ir::StructKind, Type), StructId>,

    // Objects.
    objects: dispatch::Objects<'a>,

    // Fields and constants.
    /// One for each of the program's instances.
    instances: Vec<instances::Placement>,
    /// A static field has no instance.
    slots: HashMap<(MemberKey, Option<InstanceId>), instances::Slot>,
    /// Those of all globals and instances.
    paths: HashSet<String>,
    read_only: HashSet<GlobalId>,
    /// The declarations of `readonly` fields and automatic properties, whose structs are used through copies.
    copied_fields: HashMap<Span, ast::Modifiers>,
    /// `None` while it is being worked out.
    constants: HashMap<MemberKey, Option<constants::Constant>>,
    /// Where a constant is named, so that its name can be put back once folding is done.
    constant_uses: HashMap<Span, ir::ConstantId>,
    classes_with_statics: HashSet<ClassId>,
    static_initialisers: Vec<statics::Initialiser>,

    // Functions.
    /// By declaration and type arguments.
    signatures: HashMap<(MemberKey, Vec<Type>), Rc<functions::Signature>>,
    function_ids: HashMap<functions::FunctionKey, FunctionId>,
    /// The variables that each local function takes from around it.
    captures: HashMap<FunctionId, Vec<&'a str>>,
    queue: VecDeque<functions::Job<'a>>,

    // Where the check stands.
    body: Body<'a>,
    /// The cost of the recursion so far: see [`Checker::deeper`].
    depth: u32,
    /// Expressions checked so far, which bounds what generics and instances can multiply.
    work: u64,
}

/// What the check must know of a text before it reaches the place that shows it. It starts again when these grow.
#[derive(Clone, Default, PartialEq)]
struct Choices {
    /// Fields that would be instances, but that are used as values; and records that would be structs, but may be `null`.
    objects: HashSet<Span>,
    /// Methods of the GPU that work in 64 bits, where a literal beside a `float` stays a `double`.
    exact_literals: HashSet<Span>,
}

pub fn program(
    sources: &Sources,
    trees: &[ast::File],
    own_files: usize,
    library: &[SourceFile],
    probe: &mut Probe,
) -> (ir::Program, Vec<Finding>) {
    let mut choices = Choices::default();
    loop {
        let before = choices.clone();
        *probe = Probe { cursor: probe.cursor, ..Probe::default() };
        let checked = check_once(sources, trees, own_files, library, probe, &mut choices);
        if choices == before {
            return checked;
        }
    }
}

fn check_once<'a>(
    sources: &'a Sources,
    trees: &'a [ast::File<'a>],
    own_files: usize,
    library: &'a [SourceFile],
    probe: &'a mut Probe,
    choices: &'a mut Choices,
) -> (ir::Program, Vec<Finding>) {
    let mut checker = Checker {
        sources,
        library,
        own_files,
        trees,
        probe,
        choices,
        notes: Notes::default(),
        wrappers: HashMap::new(),
        objects: dispatch::Objects::default(),
        copied_fields: HashMap::new(),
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
        classes_with_statics: HashSet::new(),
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
