//! Short ways to make and inspect the typed tree. They trust their callers about types, and fold constants.

use warpscope_base::source::Span;

use super::fold;
use crate::ir::*;

pub fn statement(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind, span }
}

pub fn assign(target: Expr, value: Expr, span: Span) -> Stmt {
    statement(StmtKind::Assign { target, op: None, value }, span)
}

pub fn when(condition: Expr, then: Block, span: Span) -> Stmt {
    statement(StmtKind::If { condition, then, otherwise: Vec::new() }, span)
}

/// What holds the memory of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
    Element,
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

impl Function {
    pub(crate) fn add_local(&mut self, name: &str, ty: Type, span: Span) -> LocalId {
        self.locals.push(Local { name: name.into(), ty, generated: true, span, scope: span });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(crate) fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), self[local].ty.clone(), span)
    }

    /// A new variable that holds `value`, declared in `block`.
    pub(crate) fn hold(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        let (local, span) = (self.add_local(name, value.ty.clone(), value.span), value.span);
        block.push(statement(StmtKind::Let(local, value), span));
        self.read(local, span)
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub(crate) fn unknown(span: Span) -> Self {
        Self::new(ExprKind::Zero, Type::Unknown, span)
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

    pub(crate) fn literal(value: Value, span: Span) -> Self {
        Self { ty: value.ty(), kind: ExprKind::Literal(value), span }
    }

    pub(crate) fn int(number: i32, span: Span) -> Self {
        Self::literal(Value::Int(number), span)
    }

    pub(crate) fn text(text: &str, span: Span) -> Self {
        Self::literal(Value::String(text.into()), span)
    }

    /// A number as a scalar, or as every component of a vector.
    pub(crate) fn number(number: f64, ty: &Type, span: Span) -> Self {
        Self::literal(Value::Double(number), span).widen(ty)
    }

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

    /// Between scalars, enums, or vectors of one size.
    pub(crate) fn convert(self, to: &Type) -> Self {
        if self.ty == *to || self.is_unknown() {
            return self;
        }
        let (span, scalar) = (self.span, to.shape().map_or(Scalar::Int, |(scalar, _)| scalar));
        let kind = match self.kind {
            ExprKind::Literal(value) => ExprKind::Literal(fold::convert(&value, scalar)),
            ExprKind::Construct(parts) if parts.iter().all(|it| it.as_literal().is_some()) => {
                ExprKind::Construct(parts.into_iter().map(|it| it.convert(&Type::Scalar(scalar))).collect())
            }
            _ if matches!((&self.ty, to), (Type::Enum(_), _) | (_, Type::Enum(_)))
                && self.ty != Type::INT
                && *to != Type::INT =>
            {
                ExprKind::Convert(Box::new(self.convert(&Type::INT)))
            }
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
        let folded =
            self.as_literal().zip(right.as_literal()).and_then(|(left, right)| fold::binary(op, left, right));
        let kind =
            folded.map_or_else(|| ExprKind::Binary(op, Box::new(self), Box::new(right)), ExprKind::Literal);
        Self::new(kind, ty, span)
    }

    /// With a number of the same type on the right.
    pub(crate) fn with(self, op: BinaryOp, number: f64) -> Self {
        let right = Self::number(number, &self.ty, self.span);
        self.binary(op, right)
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        let (ty, span, folded) =
            (self.ty.clone(), self.span, self.as_literal().and_then(|it| fold::unary(op, it)));
        Self::new(folded.map_or_else(|| ExprKind::Unary(op, Box::new(self)), ExprKind::Literal), ty, span)
    }

    pub(crate) fn choose(self, yes: Self, no: Self) -> Self {
        let (ty, span) = (yes.ty.clone(), self.span.to(no.span));
        match (self.as_literal(), yes.as_literal().and(no.as_literal())) {
            (Some(Value::Bool(holds)), Some(_)) => if *holds { yes } else { no }.at(span),
            _ => Self::new(ExprKind::Conditional(Box::new(self), Box::new(yes), Box::new(no)), ty, span),
        }
    }

    pub(crate) fn field(self, index: usize, ty: Type) -> Self {
        Self { span: self.span, kind: ExprKind::Field(Box::new(self), index as u32), ty }
    }

    pub(crate) fn swizzle(self, components: &[u8]) -> Self {
        let Type::Vector(scalar, size) = self.ty else { return self };
        let (ty, span) = (Type::numbers(scalar, components.len() as u8), self.span);
        match self.kind {
            _ if components.iter().copied().eq(0..size) => self,
            ExprKind::Swizzle(base, first) => {
                base.swizzle(&components.iter().map(|it| first[*it as usize]).collect::<Vec<_>>())
            }
            _ => Self::new(ExprKind::Swizzle(Box::new(self), components.to_vec()), ty, span),
        }
    }

    pub(crate) fn index(self, indices: Vec<Self>) -> Self {
        let ty = match self.ty {
            Type::Vector(scalar, _) => Type::Scalar(scalar),
            Type::Matrix(_, columns) => Type::Vector(Scalar::Float, columns),
            _ => self.ty.element().map_or(Type::Unknown, |(element, _)| element),
        };
        Self { span: self.span, kind: ExprKind::Index(Box::new(self), indices), ty }
    }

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
        let (ty, span) = (self.ty.clone(), self.span);
        Self::intrinsic(Intrinsic::Math(function), std::iter::once(self).chain(others).collect(), ty, span)
    }

    pub(crate) fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// `max(self, 0)`
    pub(crate) fn not_negative(self) -> Self {
        let zero = Self::zero(self.ty.clone(), self.span);
        match (self.ty.shape(), self.as_literal().and_then(fold::whole)) {
            (_, Some(number)) if number < 0 => zero,
            (Some((Scalar::Int | Scalar::Long, _)), None) if !matches!(self.kind, ExprKind::Length(..)) => {
                self.math(Math::Max, [zero])
            }
            _ => self,
        }
    }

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

    pub(crate) fn has_effects(&self) -> bool {
        let mut found = false;
        Node::Expr(self).walk(&mut |node| {
            found |= match node {
                Node::Expr(Self { kind: ExprKind::Intrinsic(it, _), .. }) => {
                    matches!(it, Intrinsic::Atomic(_))
                }
                Node::Expr(it) => {
                    matches!(it.kind, ExprKind::Call(..) | ExprKind::Block(..) | ExprKind::NewArray(_))
                }
                Node::Stmt(_) => true,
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
