//! A checked script, with nothing left to resolve.
//!
//! - Each field of the script, of a library instance or of a static class is a [`Global`], and each of their methods
//!   is a [`Function`], once for every instance that it runs on. Any other object is an array of one struct.
//! - A virtual call is the call of a function that switches on [`Intrinsic::ClassOf`]. Lambdas and iterators are objects.
//! - Properties, operators, constructors, initialisers, default arguments, `foreach`, patterns and parallel
//!   loops have become plain calls and statements. Every conversion is written out.
//! - Operands and arguments are evaluated from left to right. Only [`ExprKind::Call`], [`ExprKind::Block`] and
//!   [`ExprKind::Intrinsic`] can have effects.
//! - A *place* is a `Local`, a `Global`, or a `Field`, `Swizzle` or `Index` of a place, or an `Index` of any array.
//!
//! Code that runs on the GPU ([`Function::gpu`]) keeps to more rules. It does not recurse. A string is a literal or a
//! `Format` given straight to `Print` or `Assert`. An array or image is a `Global` or a local that is never assigned,
//! which is only indexed, measured or passed on by value. The `Let` of such a local gives it another array, or a
//! `Construct`, or a `NewArray` of a constant length. Any other reference has become a `uint`: see [`Reached`].

mod code;
mod intrinsic;
mod inventory;
mod reached;
mod scene;
mod types;
mod walk;

pub use code::*;
pub use intrinsic::*;
pub use reached::*;
pub use scene::*;
pub use types::*;
pub use walk::*;
use warpscope_base::source::Span;

/// Declares each id as an index into its list, so that `program[id]` gives the item.
macro_rules! ids {
    ($($id:ident in $owner:ident.$list:ident: $item:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

ids! {
    StructId in Program.structs: Struct,
    EnumId in Program.enums: Enum,
    ConstantId in Program.constants: Constant,
    GlobalId in Program.globals: Global,
    FunctionId in Program.functions: Function,
    InstanceId in Program.instances: Instance,
    LocalId in Function.locals: Local,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    pub constants: Vec<Constant>,
    pub named_constants: Vec<NamedConstant>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    /// The first is the script.
    pub instances: Vec<Instance>,
    /// Runs the field initialisers and the constructors. Before it, every global is zero or null.
    pub initialise: FunctionId,
    pub start: Option<FunctionId>,
    pub update: Option<FunctionId>,
    /// `object`, if the program names it. It is a supertype of every class, and in no list of them.
    pub root_class: Option<StructId>,
    /// Only a program that can catch has these.
    pub exceptions: Option<Exceptions>,
}

/// The classes that the machine's own faults are thrown as. The first field of any exception is its message.
#[derive(Clone, Copy, Debug)]
pub struct Exceptions {
    pub index_out_of_range: StructId,
    pub null_reference: StructId,
    pub divide_by_zero: StructId,
}

impl Program {
    pub fn global_ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// Those that attributes have made, and that the panel calls.
    pub fn attribute_functions(&self) -> impl Iterator<Item = FunctionId> {
        let of_fields = self.globals.iter().map(|global| &global.attributes);
        let of_methods = self.functions.iter().map(|function| &function.attributes);
        let of_instances = self.instances.iter().map(|instance| &instance.attributes);
        of_fields.chain(of_methods).chain(of_instances).flat_map(Attributes::functions)
    }

    pub fn global_named(&self, path: &str) -> Option<GlobalId> {
        self.global_ids().find(|id| self[*id].path == path && !self[*id].generated)
    }

    /// The method without parameters that a button or `--call` runs.
    pub fn callable_named(&self, path: &str) -> Option<FunctionId> {
        self.function_ids().find(|id| self[*id].path == path && self[*id].callable)
    }
}

/// The script, or one field whose type is a library.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// `halves`, `fluid.solver`; empty for the script.
    pub path: String,
    pub class: String,
    pub attributes: Attributes,
    /// What the panel shows, in the source's order: public fields, public instances and buttons.
    pub controls: Vec<Control>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Field(GlobalId),
    Button(FunctionId),
    Instance(InstanceId),
}

#[derive(Clone, Debug)]
pub struct Global {
    /// `total`, `halves.counts`, `Noise.seed`. Unique, but for stand-ins.
    pub path: String,
    pub ty: Type,
    pub public: bool,
    /// Made by the compiler, and left out of results.
    pub generated: bool,
    /// `[GroupShared(N)]`: an array of N elements, or (with N = 1) a plain value. Only GPU code uses it.
    pub group_shared: Option<u32>,
    /// The length of a row, if it is group-shared and has two dimensions.
    pub shared_row: Option<u32>,
    /// Set if it is only a kernel's way to what references lead to.
    pub stands_for: Option<StandIn>,
    pub attributes: Attributes,
    /// Its name, where it is declared.
    pub span: Span,
}

impl Global {
    pub(crate) fn generated(path: String, ty: Type, span: Span) -> Self {
        Self {
            path,
            ty,
            public: false,
            generated: true,
            group_shared: None,
            shared_row: None,
            stands_for: None,
            attributes: Attributes::default(),
            span,
        }
    }
}

/// A named `const`.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Not unique.
    pub name: String,
    pub ty: Type,
    pub value: Value,
}

/// A `const` or an enum's member, for a debugger: the code holds only its value.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    pub name: String,
    /// Its class or enum. A local constant has none.
    pub owner: Option<String>,
    /// The text in which it can be named without its owner.
    pub scope: Span,
    pub value: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// `Step`, `halves.Count`, `Particle.Advance`. Overloads share one.
    pub path: String,
    /// The parameters come first. A struct's method has `this` as its first.
    pub locals: Vec<Local>,
    pub parameters: Vec<Passing>,
    pub result: Type,
    /// Unless the result is `Void`, every path ends in a `Return` or stays in an endless loop.
    pub body: Block,
    pub role: Role,
    /// Host code reaches it: from `initialise`, `Start`, `Update`, a callable method or an attribute.
    pub cpu: bool,
    /// It is a kernel or a `[Draw]` method, or one reaches it.
    pub gpu: bool,
    /// Kernels run copies of it, in which its references are resolved.
    pub has_gpu_copies: bool,
    /// It is a part of .NET's library, or only chooses among the methods of a virtual call. A debugger does not stop in it, and what it does counts as its caller's.
    pub is_system: bool,
    /// Of a kernel: what its references lead to.
    pub reached: Vec<Reached>,
    /// It reaches `Group.Sync()`. Such a kernel runs whole groups.
    pub syncs: bool,
    /// A host method of an instance that takes no parameters.
    pub callable: bool,
    pub attributes: Attributes,
    /// Its name, where it is declared.
    pub span: Span,
    /// All of its declaration.
    pub extent: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// `ref` or `out`, or the `this` of a method that changes it. The argument is a place.
    Reference,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Method,
    /// Its first parameter is the thread's id: `uint` or `int`, or a vector of 2 or 3. The rest are passed by value.
    Kernel { group_size: [u32; 3], on: KernelDevice },
    /// Its first parameter is the item's index, `uint` or `int`. The rest are passed by value.
    Draw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelDevice {
    Default,
    /// `[Cpu]`
    Simulator,
    /// `[Cpu(Groups = n)]`
    FirstGroupsOnSimulator(u32),
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Not unique, even within one scope.
    pub name: String,
    pub ty: Type,
    /// Made by the compiler: a debugger does not show it.
    pub generated: bool,
    /// In GPU code: a `uint` that stands for a reference.
    pub is_handle: bool,
    pub span: Span,
    /// The text in which it can be named.
    pub scope: Span,
}

/// What a member's attributes say about its control.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    pub label: Option<String>,
    pub tooltip: Option<String>,
    pub format: Option<String>,
    pub unit: Option<String>,
    pub range: Option<(f64, f64)>,
    pub step: Option<f64>,
    pub pow2: bool,
    pub log: bool,
    pub no_slider: bool,
    /// Takes nothing and returns `bool`.
    pub show_if: Option<FunctionId>,
    /// Takes nothing.
    pub on_change: Option<FunctionId>,
    pub password: bool,
    /// Also set for a `readonly` field.
    pub read_only: bool,
    pub hidden: bool,
    pub group: Option<String>,
    pub key: Option<String>,
    pub color: bool,
    pub table: bool,
    pub list: bool,
    pub plot: bool,
    /// `Plot("time")`: the name of the x axis.
    pub plot_axis: Option<String>,
    pub heatmap: bool,
    /// `Heatmap(width)`: takes nothing and returns `uint`.
    pub heatmap_width: Option<FunctionId>,
    pub file: bool,
    pub test: bool,
}

impl Attributes {
    /// The functions that attributes have made, which the CPU runs.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        [self.show_if, self.on_change, self.heatmap_width].into_iter().flatten()
    }
}
