//! The syntax tree. It borrows its names from the text.
//!
//! As in the specification's grammar, a type and an enumerant such as `storage` are expressions, and an attribute is
//! any name with any arguments. Whether they make sense is for the checker to say.

use crate::TextRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub text: &'a str,
    pub range: TextRange,
}

#[derive(Debug, Default)]
pub struct Module<'a> {
    pub enables: Vec<Name<'a>>,
    pub requires: Vec<Name<'a>>,
    pub filters: Vec<DiagnosticFilter<'a>>,
    pub declarations: Vec<Declaration<'a>>,
}

/// What stands in the brackets of a `diagnostic` directive or attribute.
#[derive(Clone, Copy, Debug)]
pub struct DiagnosticFilter<'a> {
    pub severity: Name<'a>,
    /// The `chromium` of `chromium.unreachable_code`.
    pub vendor: Option<Name<'a>>,
    pub rule: Name<'a>,
}

#[derive(Debug, Default)]
pub struct Attributes<'a> {
    /// All but `@diagnostic`.
    pub list: Vec<Attribute<'a>>,
    pub filters: Vec<DiagnosticFilter<'a>>,
}

#[derive(Debug)]
pub struct Attribute<'a> {
    pub name: Name<'a>,
    /// `None` without brackets.
    pub arguments: Option<Vec<Expression<'a>>>,
    pub range: TextRange,
}

#[derive(Debug)]
pub struct Declaration<'a> {
    pub attributes: Attributes<'a>,
    pub kind: DeclarationKind<'a>,
    /// With its attributes, and its semicolon or closing brace.
    pub range: TextRange,
}

#[derive(Debug)]
pub enum DeclarationKind<'a> {
    /// A `var`, a `const` or an `override`.
    Value(Value<'a>),
    Alias {
        name: Name<'a>,
        ty: Templated<'a>,
    },
    Struct {
        name: Name<'a>,
        members: Vec<Field<'a>>,
    },
    Function(Function<'a>),
    ConstAssert(Expression<'a>),
}

impl<'a> Declaration<'a> {
    pub fn name(&self) -> Option<Name<'a>> {
        match &self.kind {
            DeclarationKind::Value(Value { name, .. })
            | DeclarationKind::Alias { name, .. }
            | DeclarationKind::Struct { name, .. }
            | DeclarationKind::Function(Function { name, .. }) => Some(*name),
            DeclarationKind::ConstAssert(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKeyword {
    Var,
    Let,
    Const,
    Override,
}

/// The parser sees to it that a `let` and a `const` have an initializer, that a `let` is in a function, and that an
/// `override` is not.
#[derive(Debug)]
pub struct Value<'a> {
    pub keyword: ValueKeyword,
    /// A `var`'s address space and access mode.
    pub template: Vec<Expression<'a>>,
    pub name: Name<'a>,
    pub ty: Option<Templated<'a>>,
    pub initializer: Option<Expression<'a>>,
}

/// A struct's member, or a function's parameter.
#[derive(Debug)]
pub struct Field<'a> {
    pub attributes: Attributes<'a>,
    pub name: Name<'a>,
    pub ty: Templated<'a>,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Field<'a>>,
    pub result_attributes: Attributes<'a>,
    pub result: Option<Templated<'a>>,
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub attributes: Attributes<'a>,
    /// Empty statements are left out.
    pub statements: Vec<Statement<'a>>,
    /// With its braces.
    pub range: TextRange,
}

#[derive(Debug)]
pub struct Statement<'a> {
    /// Those before an `if`, a `switch` or a loop. A block holds its own.
    pub attributes: Attributes<'a>,
    pub kind: StatementKind<'a>,
    /// From its keyword or first token to its last, without a semicolon.
    pub range: TextRange,
}

#[derive(Debug)]
pub enum StatementKind<'a> {
    Block(Block<'a>),
    Declare(Value<'a>),
    /// `operator` is that of a compound assignment.
    Assign {
        target: Expression<'a>,
        operator: Option<BinaryOperator>,
        value: Expression<'a>,
    },
    /// `++` has the operator `Add`, and `--` has `Subtract`.
    Increment {
        target: Expression<'a>,
        operator: BinaryOperator,
    },
    /// `_ = value`.
    Ignore(Expression<'a>),
    Call(Call<'a>),
    /// The `if`, and then each `else if`.
    If {
        clauses: Vec<(Test<'a>, Block<'a>)>,
        otherwise: Option<Block<'a>>,
    },
    Switch {
        selector: Test<'a>,
        body_attributes: Attributes<'a>,
        cases: Vec<Case<'a>>,
    },
    /// The range of `body` covers `continuing` too, as the scopes of its names do.
    Loop {
        body: Block<'a>,
        continuing: Option<Continuing<'a>>,
    },
    For {
        start: Option<Box<Statement<'a>>>,
        test: Option<Test<'a>>,
        update: Option<Box<Statement<'a>>>,
        body: Block<'a>,
    },
    While {
        test: Test<'a>,
        body: Block<'a>,
    },
    Break,
    Continue,
    Return(Option<Expression<'a>>),
    Discard,
    ConstAssert(Expression<'a>),
}

/// An expression that steers control.
#[derive(Debug)]
pub struct Test<'a> {
    pub expression: Expression<'a>,
    /// What a debugger shows for it: `if x > 0` (also after `else`), `while x`, `switch x`, `break if x`, or the
    /// condition of a `for` alone.
    pub header: TextRange,
}

#[derive(Debug)]
pub struct Case<'a> {
    pub selectors: Vec<Selector<'a>>,
    pub body: Block<'a>,
}

#[derive(Debug)]
pub enum Selector<'a> {
    Value(Expression<'a>),
    Default(TextRange),
}

#[derive(Debug)]
pub struct Continuing<'a> {
    pub body: Block<'a>,
    /// The last statement of `body`, and not among its `statements`.
    pub break_if: Option<Test<'a>>,
}

#[derive(Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub range: TextRange,
}

#[derive(Debug)]
pub enum ExpressionKind<'a> {
    Literal(Literal),
    Name(Templated<'a>),
    Call(Box<Call<'a>>),
    Parenthesized(Box<Expression<'a>>),
    Unary(UnaryOperator, Box<Expression<'a>>),
    AddressOf(Box<Expression<'a>>),
    Dereference(Box<Expression<'a>>),
    Binary(BinaryOperator, Box<Expression<'a>>, Box<Expression<'a>>),
    Index {
        base: Box<Expression<'a>>,
        index: Box<Expression<'a>>,
    },
    /// A member, a component or a swizzle.
    Member {
        base: Box<Expression<'a>>,
        name: Name<'a>,
    },
}

/// A name with its template list, if it has one: `x`, `vec3<f32>`.
#[derive(Debug)]
pub struct Templated<'a> {
    pub name: Name<'a>,
    pub template: Vec<Expression<'a>>,
    pub range: TextRange,
}

#[derive(Debug)]
pub struct Call<'a> {
    pub callee: Templated<'a>,
    pub arguments: Vec<Expression<'a>>,
    pub range: TextRange,
}

/// Whether a number fits the type of its suffix is for the checker to say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Integer(u64, Option<Suffix>),
    /// The nearest finite `f64`.
    Float(f64, Option<Suffix>),
}

/// `i`, `u`, `f` and `h`, and native wgpu's `li`, `lu` and `lf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    I32,
    U32,
    F32,
    F16,
    I64,
    U64,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
}

impl UnaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// `&&`, which evaluates its right side only if the left is true.
    AndThen,
    /// `||`.
    OrElse,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::AndThen => "&&",
            Self::OrElse => "||",
        }
    }
}
