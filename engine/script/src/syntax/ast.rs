//! The syntax tree. It borrows its names from the text.

use warpscope_base::source::Span;

use crate::ir::BinaryOp;

/// No script can write this name.
pub const TESTED_VALUE: &str = "?";

/// Empty where one was missing.
#[derive(Clone, Copy, Debug)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

impl<'s> Name<'s> {
    /// A name that the compiler makes up. It takes no room, at the start of `place`, so no cursor is ever in it.
    pub fn generated(text: &'s str, place: Span) -> Self {
        Self { text, span: Span { end: place.start, ..place } }
    }
}

#[derive(Debug, Default)]
pub struct File<'s> {
    /// Namespaces are flattened away.
    pub members: Vec<Member<'s>>,
    pub namespaces: Vec<&'s str>,
    pub static_imports: Vec<Name<'s>>,
    /// Type names used other than as the type of a field that is made at once: such a class needs real objects.
    pub object_types: Vec<&'s str>,
    /// The names in lists of bases: a `record` among them needs real objects.
    pub base_types: Vec<&'s str>,
    /// Type parameters that are constrained to `struct` somewhere: only their `T?` is a nullable value.
    pub struct_parameters: Vec<&'s str>,
    /// It has a range, an `AsSpan` or a `Slice`, so a span may be a part of an array.
    pub has_slices: bool,
    /// It has a `try` or a `using`, so a `throw` may be caught.
    pub has_catch: bool,
    /// Parsing gave up, so the tree lacks the rest of the file.
    pub abandoned: bool,
}

#[derive(Clone, Debug)]
pub struct TypeRef<'s> {
    pub kind: TypeKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind<'s> {
    /// A dotted path, which is never empty, and type arguments.
    Named(Vec<Name<'s>>, Vec<TypeRef<'s>>),
    /// With its rank.
    Array(Box<TypeRef<'s>>, u8),
    Tuple(Vec<(TypeRef<'s>, Option<Name<'s>>)>),
    Nullable(Box<TypeRef<'s>>),
    Error,
}

impl<'s> TypeRef<'s> {
    pub fn named(name: Name<'s>) -> Self {
        Self { kind: TypeKind::Named(vec![name], Vec::new()), span: name.span }
    }

    pub fn last_name(&self) -> Option<Name<'s>> {
        match &self.kind {
            TypeKind::Named(path, _) => path.last().copied(),
            _ => None,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.last_name().is_some_and(|name| name.text == text)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub public: bool,
    /// `protected` or `internal`.
    pub protected: bool,
    pub is_static: bool,
    pub constant: bool,
    pub read_only: bool,
    pub is_abstract: bool,
    pub is_virtual: bool,
    pub is_override: bool,
    /// `new`
    pub hides: bool,
    pub partial: bool,
    /// An automatic property, which is a field but for being read as a copy.
    pub is_property: bool,
}

impl Modifiers {
    pub fn private(self) -> bool {
        !self.public && !self.protected
    }

    pub fn overridable(self) -> bool {
        self.is_abstract || self.is_virtual || self.is_override
    }
}

#[derive(Clone, Debug)]
pub struct Attribute<'s> {
    pub name: Name<'s>,
    pub arguments: Vec<Argument<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Member<'s> {
    pub name: Name<'s>,
    pub attributes: Vec<Attribute<'s>>,
    pub modifiers: Modifiers,
    pub kind: MemberKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum MemberKind<'s> {
    /// Also a constant, or an automatic property.
    Field(TypeRef<'s>, Option<Expr<'s>>),
    Method(Method<'s>),
    Type(TypeDecl<'s>),
    /// A member of an enum.
    Variant(Option<Expr<'s>>),
    /// `using Name = Type;`
    Alias(TypeRef<'s>),
}

impl<'s> Member<'s> {
    pub fn method(&self) -> Option<&Method<'s>> {
        if let MemberKind::Method(method) = &self.kind { Some(method) } else { None }
    }

    pub fn type_decl(&self) -> Option<&TypeDecl<'s>> {
        if let MemberKind::Type(decl) = &self.kind { Some(decl) } else { None }
    }

    pub fn is_method(&self, kind: MethodKind) -> bool {
        self.method().is_some_and(|method| method.kind == kind)
    }

    pub fn is_constructor(&self) -> bool {
        self.is_method(MethodKind::Constructor) || self.is_method(MethodKind::PrimaryConstructor)
    }

    /// Empty if it is no method.
    pub fn parameters(&self) -> &[Parameter<'s>] {
        self.method().map_or(&[], |method| &method.parameters)
    }

    /// Those of a method. Empty if it is none.
    pub fn type_parameters(&self) -> &[Name<'s>] {
        self.method().map_or(&[], |method| &method.type_parameters)
    }

    /// Whether it is a method without parameters.
    pub fn takes_nothing(&self) -> bool {
        self.method().is_some_and(|method| method.parameters.is_empty())
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute<'s>> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeWord {
    Class,
    Struct,
    Enum,
    Interface,
    /// An abstract class whose one method is `Invoke`.
    Delegate,
}

#[derive(Clone, Debug)]
pub struct TypeDecl<'s> {
    pub word: TypeWord,
    pub record: bool,
    pub type_parameters: Vec<Name<'s>>,
    pub bases: Vec<TypeRef<'s>>,
    pub members: Vec<Member<'s>>,
}

/// An indexer's accessors are named `this`, an operator by its sign, and a conversion `implicit` or `explicit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Ordinary,
    Constructor,
    /// Its body runs before the field initialisers, which may use its parameters.
    PrimaryConstructor,
    Getter,
    /// Its last parameter is `value`.
    Setter,
    Operator,
}

#[derive(Clone, Debug)]
pub struct Method<'s> {
    pub kind: MethodKind,
    pub result: Option<TypeRef<'s>>,
    pub type_parameters: Vec<Name<'s>>,
    pub parameters: Vec<Parameter<'s>>,
    pub chain: Option<Chain<'s>>,
    pub body: Option<Body<'s>>,
    /// Its body has a `yield`.
    pub is_iterator: bool,
}

impl<'s> Method<'s> {
    pub fn new(
        kind: MethodKind,
        result: Option<TypeRef<'s>>,
        parameters: Vec<Parameter<'s>>,
        body: Option<Body<'s>>,
    ) -> Self {
        Self { kind, result, type_parameters: Vec::new(), parameters, chain: None, body, is_iterator: false }
    }
}

/// A constructor's `: base(...)` or `: this(...)`.
#[derive(Clone, Debug)]
pub struct Chain<'s> {
    pub target: Name<'s>,
    pub arguments: Vec<Argument<'s>>,
}

#[derive(Clone, Debug)]
pub enum Body<'s> {
    Block(Vec<Stmt<'s>>, Span),
    Expr(Expr<'s>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Value,
    Ref,
    Out,
    In,
    /// Of an extension method.
    This,
    Params,
}

impl Mode {
    pub fn is_ref_or_out(self) -> bool {
        matches!(self, Self::Ref | Self::Out)
    }
}

#[derive(Clone, Debug)]
pub struct Parameter<'s> {
    pub mode: Mode,
    pub ty: TypeRef<'s>,
    pub name: Name<'s>,
    pub default: Option<Expr<'s>>,
}

#[derive(Clone, Debug)]
pub struct Argument<'s> {
    pub name: Option<Name<'s>>,
    pub mode: Mode,
    pub value: Expr<'s>,
}

#[derive(Clone, Debug)]
pub struct Stmt<'s> {
    pub kind: StmtKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind<'s> {
    Block(Vec<Stmt<'s>>),
    Declare(Box<Declaration<'s>>),
    Function(Box<Member<'s>>),
    Expr(Expr<'s>),
    If(Expr<'s>, Box<Stmt<'s>>, Option<Box<Stmt<'s>>>),
    For(Box<For<'s>>),
    Do(Box<Stmt<'s>>, Expr<'s>),
    Foreach(Box<Foreach<'s>>),
    Switch(Expr<'s>, Vec<Section<'s>>),
    Break,
    Continue,
    Return(Option<Expr<'s>>),
    /// `yield return value`, or `yield break`.
    Yield(Option<Expr<'s>>),
    Try(Box<Try<'s>>),
    /// `using (declaration) body`. The body of `using declaration;` is the rest of its block.
    Using(Box<Stmt<'s>>, Box<Stmt<'s>>),
    /// A statement after `#pragma acc atomic`.
    Atomic(Expr<'s>),
    /// What the parser has already reported.
    Error,
}

#[derive(Clone, Debug)]
pub struct Declaration<'s> {
    pub constant: bool,
    /// `ref var p = ref particles[i];`
    pub by_reference: bool,
    pub ty: TypeRef<'s>,
    pub variables: Vec<(Name<'s>, Option<Expr<'s>>)>,
}

#[derive(Clone, Debug)]
pub struct Try<'s> {
    pub body: Stmt<'s>,
    pub catches: Vec<Catch<'s>>,
    pub finally: Option<Stmt<'s>>,
}

#[derive(Clone, Debug)]
pub struct Catch<'s> {
    /// The exception's type and name as a pattern, and its `when`.
    pub label: Label<'s>,
    pub body: Stmt<'s>,
}

/// Also a `while`.
#[derive(Clone, Debug)]
pub struct For<'s> {
    pub start: Vec<Stmt<'s>>,
    pub condition: Option<Expr<'s>>,
    pub step: Vec<Expr<'s>>,
    pub body: Stmt<'s>,
    /// All of it but the body.
    pub head: Span,
    pub directive: Option<Directive<'s>>,
    /// It stands after `#pragma acc loop seq`.
    pub is_sequential: bool,
}

#[derive(Clone, Debug)]
pub struct Foreach<'s> {
    pub is_ref: bool,
    /// An [`ExprKind::Declare`], or a tuple of them.
    pub variable: Expr<'s>,
    pub collection: Expr<'s>,
    pub body: Stmt<'s>,
}

/// `#pragma acc parallel loop`
#[derive(Clone, Debug, Default)]
pub struct Directive<'s> {
    /// Each is an operator and a variable.
    pub reductions: Vec<(Name<'s>, Expr<'s>)>,
    pub collapse: Option<Expr<'s>>,
    pub private: Vec<Expr<'s>>,
    /// `async(n)`
    pub stream: Option<Expr<'s>>,
    /// It stands for the `kernels` region around the loop, which moves the loop only if that is safe.
    pub is_tentative: bool,
    pub span: Span,
}

/// One branch of a `switch` statement.
#[derive(Clone, Debug)]
pub struct Section<'s> {
    pub labels: Vec<Label<'s>>,
    pub body: Vec<Stmt<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Label<'s> {
    pub pattern: Pattern<'s>,
    pub guard: Option<Expr<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Pattern<'s> {
    /// `_` or `default`
    Any,
    /// `Circle c`, `Circle` or `var c`. A type that could be a constant's name is read as a `Compare`.
    Type(TypeRef<'s>, Option<Name<'s>>),
    Parts(Box<PartsPattern<'s>>),
    /// `[first, .., last]`
    List(Vec<Pattern<'s>>, Span),
    /// The `..` of a list, with the pattern for what it passes over.
    Rest(Option<Box<Pattern<'s>>>, Span),
    Compare(BinaryOp, Expr<'s>),
    Not(Box<Pattern<'s>>),
    /// `AndAlso` or `OrElse`
    Join(BinaryOp, Box<Pattern<'s>>, Box<Pattern<'s>>),
}

/// `Type(a, b) { Name: pattern } variable`, of which any part may be missing.
#[derive(Clone, Debug)]
pub struct PartsPattern<'s> {
    pub ty: Option<TypeRef<'s>>,
    pub positions: Vec<Pattern<'s>>,
    /// Each with the path to its member: `Center.x`.
    pub properties: Vec<(Vec<Name<'s>>, Pattern<'s>)>,
    pub variable: Option<Name<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr<'s> {
    pub kind: Box<ExprKind<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind<'s> {
    Number(&'s str),
    Bool(bool),
    Char(u16),
    Text(Vec<TextPiece<'s>>),
    Null,
    Default(Option<TypeRef<'s>>),
    SizeOf(TypeRef<'s>),
    /// Also `this`, `base` and the keywords that name types.
    Name(Name<'s>, Vec<TypeRef<'s>>),
    Member(Expr<'s>, Name<'s>, Vec<TypeRef<'s>>),
    Index(Expr<'s>, Vec<Argument<'s>>),
    Call(Expr<'s>, Vec<Argument<'s>>),
    /// One of `+ - ! ~ ^`.
    Unary(&'s str, Expr<'s>),
    /// `++` or `--`
    Step {
        target: Expr<'s>,
        op: BinaryOp,
        postfix: bool,
    },
    Binary(BinaryOp, Expr<'s>, Expr<'s>),
    /// `>>>`
    ShiftUnsigned(Expr<'s>, Expr<'s>),
    /// `??`
    Coalesce(Expr<'s>, Expr<'s>),
    Range(Option<Expr<'s>>, Option<Expr<'s>>),
    Assign(Expr<'s>, Option<BinaryOp>, Expr<'s>),
    Conditional(Expr<'s>, Expr<'s>, Expr<'s>),
    Cast(TypeRef<'s>, Expr<'s>),
    New(New<'s>),
    NewArray(NewArray<'s>),
    /// `{ a, b }` or `[a, b]`
    List(Vec<Expr<'s>>),
    With(Expr<'s>, Vec<Expr<'s>>),
    Tuple(Vec<Argument<'s>>),
    /// `out var x`, or a part of `var (a, b) = ...`
    Declare(TypeRef<'s>, Name<'s>),
    Switch(Expr<'s>, Vec<(Label<'s>, Expr<'s>)>),
    Is(Expr<'s>, Pattern<'s>),
    As(Expr<'s>, TypeRef<'s>),
    /// `value?.rest`. In the rest, the name [`TESTED_VALUE`] stands for the value.
    IfNotNull(Expr<'s>, Expr<'s>),
    /// `..items` in a list.
    Spread(Expr<'s>),
    /// `[key]`, as the target of an assignment in an initialiser.
    Key(Vec<Argument<'s>>),
    Lambda(Vec<LambdaParameter<'s>>, Body<'s>),
    Throw(Option<Expr<'s>>),
    Error,
}

#[derive(Clone, Debug)]
pub struct New<'s> {
    pub ty: Option<TypeRef<'s>>,
    pub arguments: Vec<Argument<'s>>,
    /// Assignments to members, or items to add.
    pub initialisers: Vec<Expr<'s>>,
}

#[derive(Clone, Debug)]
pub struct NewArray<'s> {
    /// The whole array's. `new[] { ... }` has none.
    pub ty: Option<TypeRef<'s>>,
    pub lengths: Vec<Expr<'s>>,
    /// An [`ExprKind::List`].
    pub items: Option<Expr<'s>>,
    pub on_stack: bool,
}

#[derive(Clone, Debug)]
pub struct LambdaParameter<'s> {
    pub ty: Option<TypeRef<'s>>,
    pub name: Name<'s>,
}

#[derive(Clone, Debug)]
pub enum TextPiece<'s> {
    Text(String),
    Hole { value: Expr<'s>, width: Option<Expr<'s>>, format: Name<'s> },
}

impl<'s> Expr<'s> {
    pub fn new(kind: ExprKind<'s>, span: Span) -> Self {
        Self { kind: Box::new(kind), span }
    }

    pub fn name(&self) -> Option<Name<'s>> {
        if let ExprKind::Name(name, _) = *self.kind { Some(name) } else { None }
    }

    pub fn is_named(&self, text: &str) -> bool {
        self.name().is_some_and(|name| name.text == text)
    }

    /// The `b` of `b` or of `a.b`.
    pub fn last_name(&self) -> Option<Name<'s>> {
        match *self.kind {
            ExprKind::Name(name, _) | ExprKind::Member(_, name, _) => Some(name),
            _ => None,
        }
    }

    pub fn as_new(&self) -> Option<&New<'s>> {
        if let ExprKind::New(new) = &*self.kind { Some(new) } else { None }
    }
}
