//! Statements and expressions.

use warpscope_base::source::{FileId, Span};

use super::{ConstantId, FunctionId, GlobalId, Intrinsic, LocalId, Type, Value};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// For a statement with a body, its head only.
    pub span: Span,
}

impl Stmt {
    /// The span of a statement that stands for nothing in the text.
    pub const HIDDEN: Span = Span { file: FileId::MAIN, start: 0, end: 0 };

    /// A debugger does not stop at such a one, and coverage does not count it.
    pub fn is_hidden(&self) -> bool {
        self.span == Self::HIDDEN
    }
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Each local but a parameter has one `Let`, ahead of its uses, in a block that encloses them. An
    /// [`ExprKind::Block`] is no such block: its `Let`s belong to the block around it.
    Let(LocalId, Expr),
    /// Evaluates the target's indices, then (with an operator) reads it, then evaluates the value, then stores.
    /// With an operator it means `target = target op value`, under the rules of [`ExprKind::Binary`].
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// Drops the value, if there is one.
    Eval(Expr),
    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// `Continue` goes on with `step`, and then the condition. With `test_first` off, it is a `do` loop.
    Loop {
        condition: Option<Expr>,
        test_first: bool,
        body: Block,
        step: Block,
    },
    /// On an `int`, a `uint` or an enum. No case falls into the next. Labels differ; at most one case is the default.
    Switch {
        value: Expr,
        cases: Vec<Case>,
    },
    /// On the CPU only. What the body throws goes into the local, which has a `Let` before, and the handler runs.
    Try {
        body: Block,
        exception: LocalId,
        handler: Block,
    },
    /// Leaves the nearest loop or switch.
    Break,
    Continue,
    Return(Option<Expr>),
}

impl StmtKind {
    /// The blocks that are directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::Block(block) => vec![block],
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop { body, step, .. } => vec![body, step],
            Self::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Self::Try { body, handler, .. } => vec![body, handler],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::Block(block) => vec![block],
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Loop { body, step, .. } => vec![body, step],
            Self::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            Self::Try { body, handler, .. } => vec![body, handler],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub labels: Vec<i64>,
    pub default: bool,
    pub body: Block,
}

impl Case {
    /// Its body, for a language whose cases end by themselves.
    pub fn without_last_break(&self) -> &[Stmt] {
        match &self.body[..] {
            [body @ .., Stmt { kind: StmtKind::Break, .. }] => body,
            body => body,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

impl Expr {
    /// The local that a place lies in, or whose array it is an element of.
    pub fn root_local(&self) -> Option<LocalId> {
        match &self.kind {
            ExprKind::Local(id) => Some(*id),
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => {
                base.root_local()
            }
            _ => None,
        }
    }
    /// The target of an assignment, as the place that it lies in and the components of that place that it names.
    /// There are none unless it is a swizzle of several, which is stored one component at a time.
    pub fn split_swizzle(&self) -> (&Self, &[u8]) {
        match &self.kind {
            ExprKind::Swizzle(vector, components) if components.len() > 1 => (vector, components),
            _ => (self, &[]),
        }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Operators and conversions on constant scalars are already folded.
    Literal(Value),
    Constant(ConstantId),
    /// The type's default: zeros, null or the empty string.
    Zero,
    Local(LocalId),
    Global(GlobalId),
    /// A struct's field, by its position.
    Field(Box<Expr>, u32),
    /// 1 to 4 components of a vector. As a place it repeats none, and its base is no `Swizzle`. Only one of a
    /// single component is passed by reference.
    Swizzle(Box<Expr>, Vec<u8>),
    /// An element of an array or an image, with an index for each rank; a vector's component; a matrix's row;
    /// or an element of an inline array.
    /// Each index is an `int` or a `uint`.
    Index(Box<Expr>, Vec<Expr>),
    /// An `int`: the length of one dimension of an array or an image, or else the number of elements.
    Length(Box<Expr>, Option<u8>),
    Unary(UnaryOp, Box<Expr>),
    /// Both sides have one type, a scalar or a vector; a comparison gives a `bool` for each component. Besides:
    /// - a shift's count is a `uint` for each component, of which the low 5 bits count (6, for 64 bits);
    /// - matrices have `Add` and `Subtract`;
    /// - enums compare; strings have `Equal` and `NotEqual`, and so have arrays, by identity.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `?:` on a `bool`. Only the chosen side is evaluated.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// To this expression's type: between scalars, between vectors of one size, or between an enum and `int`.
    /// Integers wrap; reals go to integers towards zero, and saturate. Between a small type and its carrier, and
    /// between references, it changes nothing but the type.
    Convert(Box<Expr>),
    /// A struct from all its fields; a matrix from its rows; a vector from scalars and vectors of its own
    /// component type, or from one scalar for every component; an array of rank 1 from its elements.
    Construct(Vec<Expr>),
    /// An array or an image of zeros, from an `int` or `uint` length for each rank.
    NewArray(Vec<Expr>),
    /// A string: interpolation, concatenation or `ToString`.
    Format(Vec<Piece>),
    Call(FunctionId, Vec<Expr>),
    Intrinsic(Intrinsic, Vec<Expr>),
    /// Runs the statements, which never jump out, then gives the value: `i++`, `a = b`, a switch expression.
    Block(Block, Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// A scalar, vector, matrix, enum or string. `format` is .NET's, and may be empty. A positive `width` pads on
    /// the left, a negative one on the right.
    Value {
        value: Expr,
        format: String,
        width: i32,
    },
}

impl Piece {
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Text(_) => None,
            Self::Value { value, .. } => Some(value),
        }
    }

    /// A value's text, brought to its `width`.
    pub fn padded(text: String, width: i32) -> String {
        const WIDEST: u32 = 1 << 20;
        let missing = (width.unsigned_abs().min(WIDEST) as usize).saturating_sub(text.chars().count());
        let padding = " ".repeat(missing);
        if width > 0 { padding + &text } else { text + &padding }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// Of a signed integer or a real, or a vector of them.
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// Integer arithmetic wraps.
    Add,
    Subtract,
    Multiply,
    Divide,
    /// With the sign of the dividend, for reals too. That of reals is exact, and takes no vector of `float`.
    Remainder,
    /// These three take `bool`s too.
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `&&` and `||`, on scalars. They are lazy.
    AndAlso,
    OrElse,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::AndAlso => "&&",
            Self::OrElse => "||",
        }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder)
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Equal | Self::NotEqual | Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual
        )
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}
