//! A checked module. What a reader cannot guess:
//!
//! - It is checked for one set of override values. Constant and override expressions are folded, so a `const` or an
//!   `override` is never named in a body, and every array's length is a number.
//! - No abstract type is left in a function's body. Every conversion and every load is a node of its own.
//! - Operands are evaluated from left to right, and an assignment's target before its value.

mod body;
mod builtin;
mod constant;
mod reach;
mod types;

use warpscope_wgsl_syntax::{Diagnostic, TextRange};

pub use self::body::*;
pub use self::builtin::{Builtin, Family};
pub use self::constant::{Constant, Number};
pub use self::reach::Reach;
pub use self::types::*;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);
    )*};
}

ids! {
    /// An index into [`Module::functions`].
    FunctionId,
    /// An index into [`Module::variables`].
    VariableId,
    /// An index into [`Module::overrides`].
    OverrideId,
    /// An index into [`Function::locals`].
    LocalId,
}

/// In each list an item comes after those that it uses. For the source's order, sort by the names' ranges.
#[derive(Debug, Default)]
pub struct Module {
    /// The names of its `enable` directives.
    pub enabled: Vec<String>,
    pub structs: Vec<Type>,
    pub constants: Vec<NamedConstant>,
    pub overrides: Vec<Override>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

impl Module {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    /// In the source's order.
    pub fn compute_entries(&self) -> Vec<(FunctionId, &ComputeStage)> {
        let mut entries = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            if let Some(Stage::Compute(stage)) = &function.stage {
                entries.push((FunctionId(index), stage));
            }
        }
        entries.sort_by_key(|(id, _)| self.function(*id).name.range);
        entries
    }
}

/// A name, where it is declared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub range: TextRange,
}

/// What a declaration names itself, and what is wrong with it only in a pipeline that uses it.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// Each list is sorted, and holds an item once.
    pub functions: Vec<FunctionId>,
    pub variables: Vec<VariableId>,
    pub overrides: Vec<OverrideId>,
    /// What the overrides' values cause, such as an array of no elements or a division by zero.
    pub pipeline_diagnostics: Vec<Diagnostic>,
}

/// A `const`, for a debugger to show. Its type may be abstract.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    pub name: Name,
    pub ty: Type,
    pub value: Constant,
    /// Where its name means it. `None` at module scope.
    pub scope: Option<TextRange>,
}

#[derive(Debug)]
pub struct Override {
    pub name: Name,
    pub id: Option<u16>,
    pub scalar: Scalar,
    pub has_initializer: bool,
    /// Where the initializer is a constant expression.
    pub default: Option<Number>,
    /// The given value, or else the initializer's, or else 1.
    pub value: Number,
    /// It has neither a given value nor an initializer, so a pipeline that uses it cannot be made.
    pub is_missing: bool,
    pub uses: Uses,
}

/// A `var` at module scope.
#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub space: AddressSpace,
    pub access: Access,
    /// Of what it holds.
    pub ty: Type,
    pub binding: Option<ResourceBinding>,
    /// A private variable's. It names no variable and calls no function of the user's.
    pub initializer: Option<Expression>,
    pub uses: Uses,
}

impl Variable {
    /// Whether a shader may change it, or its texels.
    pub fn is_writable(&self) -> bool {
        match self.ty {
            Type::Texture(TextureType { class: TextureClass::Storage { access, .. }, .. }) => {
                access.can_write()
            }
            _ => self.access.can_write(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ResourceBinding {
    pub group: u32,
    pub binding: u32,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    /// With its attributes.
    pub extent: TextRange,
    pub stage: Option<Stage>,
    /// Its parameters, and then every `let` and `var` of its body.
    pub locals: Vec<Local>,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    /// An entry point's parameters, and its result, with each struct's members in its place.
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub must_use: bool,
    /// Or why the simulator cannot run it. Then it is taken to write every variable that it names.
    pub body: Result<Block, Diagnostic>,
    pub uses: Uses,
    /// The module's variables that it, or a function that it calls, may write. Sorted.
    pub writes: Vec<VariableId>,
    /// Its own body calls a subgroup or quad function.
    pub calls_subgroups: bool,
}

#[derive(Debug)]
pub enum Stage {
    Compute(ComputeStage),
    Vertex,
    Fragment,
}

#[derive(Debug)]
pub struct ComputeStage {
    pub workgroup_size: [u32; 3],
    /// How many sizes the attribute gives.
    pub dimensions: usize,
    pub subgroup_size: Option<u32>,
}

#[derive(Debug)]
pub struct Parameter {
    pub local: LocalId,
    /// An entry point's parameter has this, or is a struct whose members have it.
    pub input: Option<Input>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    /// Of its value. For a `var`, of what it holds.
    pub ty: Type,
    pub is_variable: bool,
}

/// A value that passes into or out of an entry point.
#[derive(Debug)]
pub struct Varying {
    pub input: Input,
    pub ty: Type,
    pub interpolation: Option<Interpolation>,
    pub blend_source: Option<u32>,
}

/// The words of `@interpolate`.
#[derive(Clone, Copy, Debug)]
pub struct Interpolation {
    pub kind: &'static str,
    pub sampling: Option<&'static str>,
}

/// How a value passes into or out of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Compute(ComputeValue),
    /// A built-in value that only vertex or fragment shaders have, by its name.
    Graphics(&'static str),
    Location(u32),
}

/// The built-in values of a compute shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComputeValue {
    GlobalInvocationId,
    GlobalInvocationIndex,
    LocalInvocationId,
    LocalInvocationIndex,
    WorkgroupId,
    WorkgroupIndex,
    NumWorkgroups,
    SubgroupSize,
    SubgroupInvocationId,
    SubgroupId,
    NumSubgroups,
}

impl ComputeValue {
    pub const ALL: [Self; 11] = [
        Self::GlobalInvocationId,
        Self::GlobalInvocationIndex,
        Self::LocalInvocationId,
        Self::LocalInvocationIndex,
        Self::WorkgroupId,
        Self::WorkgroupIndex,
        Self::NumWorkgroups,
        Self::SubgroupSize,
        Self::SubgroupInvocationId,
        Self::SubgroupId,
        Self::NumSubgroups,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::GlobalInvocationId => "global_invocation_id",
            Self::GlobalInvocationIndex => "global_invocation_index",
            Self::LocalInvocationId => "local_invocation_id",
            Self::LocalInvocationIndex => "local_invocation_index",
            Self::WorkgroupId => "workgroup_id",
            Self::WorkgroupIndex => "workgroup_index",
            Self::NumWorkgroups => "num_workgroups",
            Self::SubgroupSize => "subgroup_size",
            Self::SubgroupInvocationId => "subgroup_invocation_id",
            Self::SubgroupId => "subgroup_id",
            Self::NumSubgroups => "num_subgroups",
        }
    }

    pub fn is_of_subgroups(self) -> bool {
        matches!(
            self,
            Self::SubgroupSize | Self::SubgroupInvocationId | Self::SubgroupId | Self::NumSubgroups
        )
    }
}
