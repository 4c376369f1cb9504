//! Short ways to make and inspect the typed tree. They trust their callers about types, and fold constants.

use warpscope_base::source::Span;

use super::fold;
use crate::ir::*;

pub fn statement(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind, span }
}

/// A statement that stands for nothing in the text.
pub fn hidden(kind: StmtKind) -> Stmt {
    statement(kind, Stmt::HIDDEN)
}

pub fn assign(target: Expr, value: Expr, span: Span) -> Stmt {
    statement(StmtKind::Assign { target, op: None, value }, span)
}

pub fn when(condition: Expr, then: Block, span: Span) -> Stmt {
    statement(StmtKind::If { condition, then, otherwise: Vec::new() }, span)
}

/// `for (; condition; counter op= by) body`
pub fn counted_loop(counter: Expr, condition: Expr, op: BinaryOp, by: Expr, body: Block, span: Span) -> Stmt {
    let step = vec![statement(StmtKind::Assign { target: counter, op: Some(op), value: by }, span)];
    statement(StmtKind::Loop { condition: Some(condition), test_first: true, body, step }, span)
}

/// `Assert(false, message)`
pub fn failure(message: Expr, span: Span) -> Stmt {
    Expr::intrinsic(Intrinsic::Assert, vec![Expr::bool(false, span), message], Type::Void, span).evaluate()
}

/// What holds the memory of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
    /// An array, whichever it is.
    Element,
}

impl Root {
    pub fn local(self) -> Option<LocalId> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }
}

impl Value {
    pub(crate) fn ty(&self) -> Type {
        Type::Scalar(match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Long(_) => Scalar::Long,
            Self::Ulong(_) => Scalar::Ulong,
            Self::Float(_) => Scalar::Float,
            Self::Double(_) => Scalar::Double,
            Self::String(_) => return Type::String,
        })
    }
}

/// WGSL has no empty structs, so one without fields gets this.
const FILLER: &str = "unused";

impl Field {
    pub(crate) fn hidden(self) -> Self {
        Self { public: false, attributes: Attributes { hidden: true, ..Attributes::default() }, ..self }
    }
}

impl Program {
    pub(crate) fn add_struct(
        &mut self,
        name: &str,
        kind: StructKind,
        fields: Vec<Field>,
        span: Span,
    ) -> StructId {
        self.structs.push(Struct { name: name.into(), fields, kind, supertypes: Vec::new(), span });
        StructId(self.structs.len() as u32 - 1)
    }

    /// The class of objects that hold one value.
    pub(crate) fn add_box(&mut self, name: &str, ty: Type, span: Span) -> StructId {
        let id = self.add_struct(name, StructKind::Box, vec![Field::new(name, ty, span)], span);
        self[id].supertypes.push(id);
        id
    }

    pub(crate) fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() as u32 - 1)
    }

    pub(crate) fn give_filler(&mut self, id: StructId) {
        if self[id].fields.is_empty() {
            let filler = Field::new(FILLER, Type::UINT, self[id].span).hidden();
            self[id].fields.push(filler);
        }
    }

    /// None, for a struct that has only its filler.
    pub fn real_fields(&self, id: StructId) -> &[Field] {
        match &self[id].fields[..] {
            [only] if only.name == FILLER && only.attributes.hidden => &[],
            fields => fields,
        }
    }
}

impl Function {
    /// The id that the next variable will get.
    pub(crate) fn next_local(&self) -> LocalId {
        LocalId(self.locals.len() as u32)
    }

    /// A variable that the debugger does not show.
    pub(crate) fn add_local(&mut self, name: &str, ty: Type, span: Span) -> LocalId {
        let id = self.next_local();
        self.locals.push(Local {
            name: name.into(),
            ty,
            generated: true,
            is_handle: false,
            span,
            scope: span,
        });
        id
    }

    pub(crate) fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self[local].ty.clone(), span)
    }

    /// A new variable that holds `value`, declared in `block`.
    pub(crate) fn hold(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        let span = value.span;
        let local = self.add_local(name, value.ty.clone(), span);
        block.push(statement(StmtKind::Let(local, value), span));
        self.read(local, span)
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    /// Stands for an expression whose error has been reported.
    pub(crate) fn unknown(span: Span) -> Self {
        Self::new(ExprKind::Zero, Type::Unknown, span)
    }

    /// What stands last in a block that gives no value.
    pub(crate) fn nothing(span: Span) -> Self {
        Self::new(ExprKind::Zero, Type::Void, span)
    }

    /// A new object with these fields.
    pub(crate) fn object(class: StructId, fields: Vec<Self>, span: Span) -> Self {
        let value = Self::new(ExprKind::Construct(fields), Type::Struct(class), span);
        Self::new(ExprKind::Construct(vec![value]), Type::object(class), span)
    }

    /// A reference, as one of another type.
    pub(crate) fn recast(self, to: &Type) -> Self {
        match self.kind {
            _ if self.ty == *to || self.is_unknown() => self,
            ExprKind::Zero => self.typed(to.clone()),
            _ => Self { span: self.span, ty: to.clone(), kind: ExprKind::Convert(Box::new(self)) },
        }
    }

    pub(crate) fn differs_from_null(self) -> Self {
        let null = Self::new(ExprKind::Zero, self.ty.clone(), self.span);
        self.binary(BinaryOp::NotEqual, null)
    }

    pub(crate) fn is_true(&self) -> bool {
        self.as_literal() == Some(&Value::Bool(true))
    }

    /// Marks a place that a callee must not change, as a block without statements: see [`super::passing::settle_copies`].
    pub(crate) fn copy_if_changed(self) -> Self {
        Self { ty: self.ty.clone(), span: self.span, kind: ExprKind::Block(Vec::new(), Box::new(self)) }
    }

    pub(crate) fn is_on_gpu(span: Span) -> Self {
        Self::intrinsic(Intrinsic::IsOnGpu, Vec::new(), Type::BOOL, span)
    }

    pub(crate) fn asks_if_on_gpu(&self) -> bool {
        matches!(self.kind, ExprKind::Intrinsic(Intrinsic::IsOnGpu, _))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.ty == Type::Unknown
    }

    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::unknown(self.span))
    }

    pub(crate) fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Like [`Self::at`], for every part: the copy of a constant points at the place where it is used.
    pub(crate) fn wholly_at(mut self, span: Span) -> Self {
        fn visit(node: NodeMut, span: Span) {
            if let NodeMut::Expr(expr) = node {
                expr.span = span;
                NodeMut::Expr(expr).children(&mut |child| visit(child, span));
            }
        }
        visit(NodeMut::Expr(&mut self), span);
        self
    }

    pub(crate) fn literal(value: Value, span: Span) -> Self {
        Self { ty: value.ty(), kind: ExprKind::Literal(value), span }
    }

    pub(crate) fn bool(value: bool, span: Span) -> Self {
        Self::literal(Value::Bool(value), span)
    }

    pub(crate) fn int(number: i32, span: Span) -> Self {
        Self::literal(Value::Int(number), span)
    }

    pub(crate) fn uint(number: u32, span: Span) -> Self {
        Self::literal(Value::Uint(number), span)
    }

    pub(crate) fn text(text: &str, span: Span) -> Self {
        Self::literal(Value::String(text.into()), span)
    }

    /// A string from an array of UTF-16 units.
    pub(crate) fn text_from_units(units: Self, span: Span) -> Self {
        Self::intrinsic(Intrinsic::StringFromUnits, vec![units], Type::String, span)
    }

    /// A number as a scalar, or as every component of a vector.
    pub(crate) fn number(number: f64, ty: &Type, span: Span) -> Self {
        Self::literal(Value::Double(number), span).widen(ty)
    }

    /// That of a scalar is a literal, so that it folds.
    pub(crate) fn zero(ty: Type, span: Span) -> Self {
        if matches!(ty, Type::Scalar(_)) {
            Self::number(0.0, &ty, span)
        } else {
            Self::new(ExprKind::Zero, ty, span)
        }
    }

    pub(crate) fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The value of an integer literal.
    pub(crate) fn as_whole(&self) -> Option<i128> {
        fold::whole(self.as_literal()?)
    }

    /// Between scalars, enums, or vectors of one size.
    pub(crate) fn convert(self, to: &Type) -> Self {
        if self.ty == *to || self.is_unknown() {
            return self;
        }
        let span = self.span;
        // An enum's literal is an `int`, and an enum converts only to and from that.
        let scalar = to.carrier().shape().map_or(Scalar::Int, |(scalar, _)| scalar);
        let has_enum = matches!(self.ty, Type::Enum(_)) || matches!(to, Type::Enum(_));
        let goes_through_int = has_enum && self.ty != Type::INT && *to != Type::INT;

        let kind = match self.kind {
            ExprKind::Literal(value) => ExprKind::Literal(fold::convert(&value, scalar)),
            ExprKind::Construct(parts) if parts.iter().all(|part| part.as_literal().is_some()) => {
                ExprKind::Construct(
                    parts.into_iter().map(|part| part.convert(&Type::Scalar(scalar))).collect(),
                )
            }
            _ if matches!(self.ty, Type::Small(_)) && *to != self.ty.carrier() => {
                let carrier = self.ty.carrier();
                return self.convert(&carrier).convert(to);
            }
            _ if goes_through_int => ExprKind::Convert(Box::new(self.convert(&Type::INT))),
            _ => ExprKind::Convert(Box::new(self)),
        };
        Self::new(kind, to.clone(), span)
    }

    /// Converts, and repeats a scalar to fill a vector.
    pub(crate) fn widen(self, to: &Type) -> Self {
        match (&self.ty, to) {
            (Type::Scalar(_), Type::Vector(scalar, _)) => {
                let span = self.span;
                Self::new(ExprKind::Construct(vec![self.convert(&Type::Scalar(*scalar))]), to.clone(), span)
            }
            _ => self.convert(to),
        }
    }

    pub(crate) fn binary(self, op: BinaryOp, right: Self) -> Self {
        let span = self.span.to(right.span);
        let size = self.ty.shape().map_or(1, |(_, size)| size);
        let ty = if op.compares() { Type::numbers(Scalar::Bool, size) } else { self.ty.clone() };
        if let (Some(left), Some(right)) = (self.as_literal(), right.as_literal())
            && let Some(folded) = fold::binary(op, left, right)
        {
            return Self::new(ExprKind::Literal(folded), ty, span);
        }
        Self::new(ExprKind::Binary(op, Box::new(self), Box::new(right)), ty, span)
    }

    /// With a number of the same type on the right.
    pub(crate) fn with(self, op: BinaryOp, number: f64) -> Self {
        let right = Self::number(number, &self.ty, self.span);
        self.binary(op, right)
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        match self.as_literal().and_then(|literal| fold::unary(op, literal)) {
            Some(folded) => Self { kind: ExprKind::Literal(folded), ..self },
            None => Self { ty: self.ty.clone(), span: self.span, kind: ExprKind::Unary(op, Box::new(self)) },
        }
    }

    /// `self ? yes : no`. It folds only if all three are literals, as C#'s constants do.
    pub(crate) fn choose(self, yes: Self, no: Self) -> Self {
        let ty = yes.ty.clone();
        let span = self.span.to(no.span);
        let sides_are_literals = yes.as_literal().is_some() && no.as_literal().is_some();
        match self.as_literal() {
            Some(Value::Bool(true)) if sides_are_literals => yes.at(span),
            Some(Value::Bool(false)) if sides_are_literals => no.at(span),
            _ => Self::new(ExprKind::Conditional(Box::new(self), Box::new(yes), Box::new(no)), ty, span),
        }
    }

    pub(crate) fn field(self, index: usize, ty: Type) -> Self {
        Self { span: self.span, kind: ExprKind::Field(Box::new(self), index as u32), ty }
    }

    /// A scalar is left as it is, and two swizzles in a row become one.
    pub(crate) fn swizzle(self, components: &[u8]) -> Self {
        let Type::Vector(scalar, size) = self.ty else { return self };
        if components.iter().copied().eq(0..size) {
            return self;
        }
        if let ExprKind::Swizzle(base, inner) = self.kind {
            let combined: Vec<u8> = components.iter().map(|component| inner[*component as usize]).collect();
            return base.swizzle(&combined);
        }
        let ty = Type::numbers(scalar, components.len() as u8);
        Self { span: self.span, kind: ExprKind::Swizzle(Box::new(self), components.to_vec()), ty }
    }

    pub(crate) fn first_components(self, count: u8) -> Self {
        self.swizzle(&[0, 1, 2, 3][..count.into()])
    }

    pub(crate) fn index(self, indices: Vec<Self>) -> Self {
        let ty = match self.ty {
            Type::Vector(scalar, _) => Type::Scalar(scalar),
            Type::Matrix(_, columns) => Type::Vector(Scalar::Float, columns),
            Type::Inline(ref element, _) => Type::clone(element),
            _ => self.ty.element().map_or(Type::Unknown, |(element, _)| element),
        };
        Self { span: self.span, kind: ExprKind::Index(Box::new(self), indices), ty }
    }

    /// With a constant index.
    pub(crate) fn item(self, index: i32) -> Self {
        let index = Self::int(index, self.span);
        self.index(vec![index])
    }

    pub(crate) fn length(self, dimension: Option<u8>) -> Self {
        Self { span: self.span, kind: ExprKind::Length(Box::new(self), dimension), ty: Type::INT }
    }

    pub(crate) fn intrinsic(intrinsic: Intrinsic, arguments: Vec<Self>, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Intrinsic(intrinsic, arguments), ty, span)
    }

    /// A function whose result has the type of its first argument, which is this.
    pub(crate) fn math(self, function: Math, others: impl IntoIterator<Item = Self>) -> Self {
        let ty = self.ty.clone();
        let span = self.span;
        Self::intrinsic(Intrinsic::Math(function), std::iter::once(self).chain(others).collect(), ty, span)
    }

    /// Changes the type alone, with no conversion.
    pub(crate) fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// `max(self, 0)`
    pub(crate) fn not_negative(self) -> Self {
        let zero = Self::zero(self.ty.clone(), self.span);
        let is_signed = matches!(self.ty.shape(), Some((Scalar::Int | Scalar::Long, _)));
        match self.as_whole() {
            Some(..0) => zero,
            None if is_signed && !matches!(self.kind, ExprKind::Length(..)) => self.math(Math::Max, [zero]),
            _ => self,
        }
    }

    /// This value, evaluated after `block` has run.
    pub(crate) fn after(self, block: Block) -> Self {
        if block.is_empty() {
            return self;
        }
        Self { ty: self.ty.clone(), span: self.span, kind: ExprKind::Block(block, Box::new(self)) }
    }

    pub(crate) fn evaluate(self) -> Stmt {
        Stmt { span: self.span, kind: StmtKind::Eval(self) }
    }

    /// `None` if this is not a place.
    pub(crate) fn root(&self) -> Option<Root> {
        match &self.kind {
            ExprKind::Local(local) => Some(Root::Local(*local)),
            ExprKind::Global(global) => Some(Root::Global(*global)),
            ExprKind::Index(base, _) if base.ty.is_array() => Some(Root::Element),
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) => base.root(),
            _ => None,
        }
    }

    /// Whether it can be passed by reference.
    pub(crate) fn is_referable(&self) -> bool {
        let is_several_components =
            matches!(&self.kind, ExprKind::Swizzle(_, components) if components.len() > 1);

        self.root().is_some() && !is_several_components
    }

    /// Whether evaluating it twice may differ from evaluating it once.
    pub(crate) fn has_effects(&self) -> bool {
        let mut found = false;
        Node::Expr(self).walk(&mut |node| {
            found |= match node {
                Node::Stmt(_) => true,
                Node::Expr(expr) => {
                    matches!(
                        expr.kind,
                        ExprKind::Call(..)
                            | ExprKind::Block(..)
                            | ExprKind::NewArray(_)
                            | ExprKind::Intrinsic(Intrinsic::Atomic(_) | Intrinsic::Host(_), _)
                    ) || (matches!(expr.kind, ExprKind::Construct(_)) && expr.ty.is_array())
                }
            }
        });
        found
    }

    /// The number of expressions and statements in it.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        Node::Expr(self).walk(&mut |_| size += 1);
        size
    }
}
