//! Statements and expressions.

use warpscope_wgsl_syntax::TextRange;
pub use warpscope_wgsl_syntax::ast::{BinaryOperator, UnaryOperator};

use super::{Builtin, Constant, FunctionId, LocalId, Type, VariableId};

/// `const` declarations and assertions are left out.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// From its first token to its last, without a semicolon.
    pub range: TextRange,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Block(Block),
    /// A `let`, which may name a pointer, a texture or a sampler. Or a `var`, which without a value is zero, each
    /// time that the statement runs.
    Declare {
        local: LocalId,
        value: Option<Expression>,
    },
    Assign(Box<Assignment>),
    /// A call, or `_ = value`. The value may be a pointer, a texture or a sampler.
    Evaluate(Expression),
    /// A call of a function that returns nothing.
    Call(Call),
    /// The `if`, and then each `else if`.
    If {
        clauses: Vec<(Test, Block)>,
        otherwise: Option<Block>,
    },
    /// Exactly one case is the default.
    Switch {
        selector: Test,
        cases: Vec<Case>,
    },
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<Expression>),
    Discard,
}

/// Also a compound assignment, and `++` and `--`, whose value is 1.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// A reference. It is evaluated once.
    pub target: Expression,
    /// For `v.zx = ...`, where the target is the whole vector. No component is there twice.
    pub components: Option<Vec<u8>>,
    /// The old value is read before `value` is evaluated, and is the left operand.
    pub operator: Option<BinaryOperator>,
    pub value: Expression,
}

/// An expression that steers control.
#[derive(Clone, Debug)]
pub struct Test {
    pub expression: Expression,
    /// What a debugger shows for it, such as `if x > 0`.
    pub header: TextRange,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Each fits the selector's type.
    pub values: Vec<i128>,
    pub is_default: bool,
    pub body: Block,
}

/// A `loop`, a `for` or a `while`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub keyword: TextRange,
    /// A `for`'s initializer. Its name ends with the loop.
    pub start: Option<Statement>,
    /// Before each round. The loop ends when it is false.
    pub test: Option<Test>,
    pub body: Block,
    /// A `for`'s. It does not see the names of the body.
    pub update: Option<Statement>,
    /// A `loop`'s. It sees the names that the body itself declares, and `break_if` sees those and its own.
    pub continuing: Block,
    pub break_if: Option<Test>,
}

/// The earliest time at which an expression has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Const,
    Override,
    Runtime,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: Type,
    /// One that is not `Runtime` is a `Constant`, unless these overrides' values give it none. Then it stays as it
    /// was written, and a pipeline diagnostic says why.
    pub phase: Phase,
    pub range: TextRange,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Constant(Constant),
    /// A reference for a `var`, and otherwise the value.
    Local(LocalId),
    /// A reference, or for a texture or a sampler the thing itself.
    Variable(VariableId),
    /// The value that a reference refers to. It is never an atomic.
    Load(Box<Expression>),
    /// From a reference to a pointer.
    AddressOf(Box<Expression>),
    /// From a pointer to a reference. It is also put into `p.x` and `p[i]`.
    Dereference(Box<Expression>),
    /// An element, a column or a component. Of a reference, it is a reference.
    Index {
        base: Box<Expression>,
        index: Box<Expression>,
    },
    /// A struct's member or a vector's component. Of a reference, it is a reference.
    Member {
        base: Box<Expression>,
        index: u32,
    },
    /// Two to four components of a vector's value.
    Swizzle {
        base: Box<Expression>,
        components: Vec<u8>,
    },
    Unary(UnaryOperator, Box<Expression>),
    /// The operands have one scalar type, but that a shift's count is `u32`. In arithmetic, one may be a scalar
    /// beside a vector or a matrix.
    Binary(BinaryOperator, Box<Expression>, Box<Expression>),
    /// A composite, whose scalars are those of the parts in order.
    Compose(Vec<Expression>),
    /// A vector with a scalar in each component.
    Splat(Box<Expression>),
    /// A scalar, a vector or a matrix, with each component converted to the expression's scalar type.
    Convert(Box<Expression>),
    Call(Box<Call>),
}

/// Each argument has its parameter's type, but that a pointer to a `buffer` may point to a larger one. The type that
/// `bitcast` and the buffer views are given is in the expression's own.
#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Expression>,
    pub range: TextRange,
    /// No `diagnostic` filter lifts a built-in's need for uniform control flow here.
    pub is_uniformity_enforced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FunctionId),
    Builtin(Builtin),
}

impl Expression {
    pub fn constant(&self) -> Option<&Constant> {
        match &self.kind {
            ExpressionKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }
}
