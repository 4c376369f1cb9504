//! Resolves names and types, and so turns syntax trees into an [`ir::Program`].
//!
//! A method is checked once for each instance and each list of type arguments that it is used with, from a queue.
//! What fails to check gets [`Type::Unknown`], which converts to anything, so that one mistake gives one error.
//!
//! Each file adds methods to one [`Checker`]. `stages` has the order of the whole; from there:
//!
//! | what | files |
//! | --- | --- |
//! | types | `classes`, `declarations`, `inheritance`, `structs`, `types`, `type_names` |
//! | members | `constants`, `statics`, `instances`, `entry_points`, `attributes`, `kernels` |
//! | functions | `functions`, `constructors`, `local_functions`, `body` |
//! | statements | `statements`, `variables`, `loops`, `switches`, `parallel`, `parallel_for`, `parallel_pragma` |
//! | expressions | `expressions`, `names`, `members`, `indexing`, `operators`, `convert`, `assignment`, `patterns`, `text` |
//! | calls and `new` | `calls`, `overloads`, `builtins`, `creation`, `arrays`, `values` |
//! | findings, and the editor's questions | `report`, `probe`, `offers`, `signature_help`, `documentation`, `layouts` |

mod arrays;
mod assignment;
mod attributes;
mod body;
mod builtins;
mod calls;
mod classes;
mod constants;
mod constructors;
mod convert;
mod creation;
mod declarations;
mod documentation;
mod entry_points;
mod expressions;
mod functions;
mod indexing;
mod inheritance;
mod instances;
mod kernels;
mod layouts;
mod local_functions;
mod loops;
mod members;
mod names;
mod offers;
mod operators;
mod overloads;
mod parallel;
mod parallel_for;
mod parallel_pragma;
mod patterns;
mod probe;
mod report;
mod signature_help;
mod stages;
mod statements;
mod statics;
mod structs;
mod switches;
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
use crate::lower::Facts;
use crate::syntax::ast;

struct Checker<'a> {
    // What is given.
    sources: &'a Sources,
    library: &'a [SourceFile],
    /// The project's files come first, and those linked from the library after them.
    own_files: usize,
    trees: &'a [ast::File<'a>],

    // What is made.
    program: ir::Program,
    /// One for each of the program's functions.
    facts: Vec<Facts>,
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

    // Fields and constants.
    /// One for each of the program's instances.
    instances: Vec<instances::Placement>,
    /// A static field has no instance.
    slots: HashMap<(MemberKey, Option<InstanceId>), instances::Slot>,
    /// Those of all globals and instances.
    paths: HashSet<String>,
    read_only: HashSet<GlobalId>,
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
