//! Writes one copy of a function, from its original and what is known of its homes so far.

use warpscope_base::source::Span;

use super::Resolver;
use super::homes::{Home, Homes};
use super::own::LoopKey;
use super::places::Access;
use crate::ir::*;
use crate::lower::gpu_rules::{STRINGS, Unsupported, unsupported};
use crate::lower::{failure, statement};

pub struct Writer<'w, 'r> {
    pub resolver: &'w mut Resolver<'r>,
    pub copy: usize,
    /// It starts with the original's variables.
    pub function: Function,
    /// Those around the code being written.
    pub loops: Vec<LoopKey>,
    in_scope: Vec<LocalId>,
    /// The variable whose first value is being written, which gives a `new` its name.
    pub variable_name: Option<String>,
    refused: Vec<(Span, Unsupported)>,
}

impl Resolver<'_> {
    pub(super) fn write_copy(&mut self, copy: usize) {
        let original = &self.originals.functions[self.copies[copy].original.0 as usize];
        let function = Function {
            path: original.path.clone(),
            locals: original.locals.clone(),
            parameters: original.parameters.clone(),
            span: original.span,
            extent: original.extent,
            is_system: original.is_system,
            ..Function::default()
        };
        let in_scope = (0..original.parameters.len() as u32).map(LocalId).collect();
        let mut writer = Writer {
            resolver: self,
            copy,
            function,
            loops: Vec::new(),
            in_scope,
            variable_name: None,
            refused: Vec::new(),
        };
        writer.function.result = writer.lowered(&original.result);
        for local in (0..original.locals.len() as u32).map(LocalId) {
            writer.lower_variable(local);
        }
        writer.function.body = writer.block(&original.body);
        let Writer { function, refused, .. } = writer;
        let copy = &mut self.copies[copy];
        copy.function = function;
        for found in refused {
            if copy.facts.refused.iter().all(|(span, _)| *span != found.0) {
                copy.facts.refused.push(found);
            }
        }
    }
}

impl Writer<'_, '_> {
    pub(super) fn lowered(&self, ty: &Type) -> Type {
        if ty.is_array() { Type::UINT } else { ty.clone() }
    }

    /// A debugger shows what a reference of the host leads to. The memory of any other has a name of its own.
    fn lower_variable(&mut self, local: LocalId) {
        let homes = self.resolver.copies[self.copy].homes[local.0 as usize].list();
        let variable = &mut self.function[local];
        if variable.ty.is_array() {
            variable.ty = Type::UINT;
            variable.is_handle = true;
            variable.generated |= homes.iter().any(|home| !matches!(home, Home::Host(_)));
        }
    }

    pub(super) fn refuse(&mut self, span: Span, what: &str, help: &'static str) {
        self.refused.push((span, unsupported(what, help)));
    }

    fn block(&mut self, block: &[Stmt]) -> Block {
        let outer = self.in_scope.len();
        let written = block.iter().map(|stmt| statement(self.statement(stmt), stmt.span)).collect();
        self.in_scope.truncate(outer);
        written
    }

    fn plain(&mut self, expr: &Expr) -> Expr {
        let (value, _) = self.value(expr);
        value
    }

    fn statement(&mut self, stmt: &Stmt) -> StmtKind {
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let original =
                    &self.resolver.originals.functions[self.resolver.copies[self.copy].original.0 as usize];
                self.variable_name = Some(&original[*local])
                    .filter(|variable| !variable.generated)
                    .map(|variable| variable.name.clone());
                let (value, homes) = self.value(value);
                self.variable_name = None;
                self.resolver.add_homes(self.copy, *local, &[], &homes);
                self.in_scope.push(*local);
                StmtKind::Let(*local, value)
            }
            StmtKind::Assign { target, op, value } => self.assignment(target, *op, value, stmt.span),
            StmtKind::Eval(value) => StmtKind::Eval(self.plain(value)),
            StmtKind::Block(inner) => StmtKind::Block(self.block(inner)),
            StmtKind::If { condition, then, .. } if condition.asks_if_on_gpu() => {
                StmtKind::Block(self.block(then))
            }
            StmtKind::If { condition, then, otherwise } => StmtKind::If {
                condition: self.plain(condition),
                then: self.block(then),
                otherwise: self.block(otherwise),
            },
            StmtKind::Loop { condition, test_first, body, step } => {
                self.repetition(stmt, condition.as_ref(), *test_first, [body, step])
            }
            StmtKind::Switch {
                value: Expr { kind: ExprKind::Intrinsic(Intrinsic::ClassOf, object), .. },
                cases,
            } => self.dispatch(&object[0], cases),
            StmtKind::Switch { value, cases } => StmtKind::Switch {
                value: self.plain(value),
                cases: cases.iter().map(|case| self.case(case)).collect(),
            },
            StmtKind::Return(Some(value)) => {
                let (value, homes) = self.value(value);
                self.resolver.add_result(self.copy, &homes);
                StmtKind::Return(Some(value))
            }
            // The GPU's rules refuse it.
            StmtKind::Try { exception, .. } => {
                StmtKind::Try { body: Vec::new(), exception: *exception, handler: Vec::new() }
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) => stmt.kind.clone(),
        }
    }

    fn case(&mut self, case: &Case) -> Case {
        Case { labels: case.labels.clone(), default: case.default, body: self.block(&case.body) }
    }

    /// The switch of a virtual call, with only the classes that the object can have.
    fn dispatch(&mut self, object: &Expr, cases: &[Case]) -> StmtKind {
        let (object, homes) = self.value(object);
        let classes: Vec<i64> =
            homes.list().into_iter().filter_map(|home| Some(self.class_at(home)?.0.into())).collect();
        for home in homes.list() {
            self.note_followed(home);
        }
        let possible = cases.iter().filter(|case| case.labels.iter().any(|label| classes.contains(label)));
        let mut cases: Vec<Case> = possible.map(|case| self.case(case)).collect();
        match cases.len() {
            0 | 1 => StmtKind::Block(cases.pop().map(|case| case.body).unwrap_or_default()),
            _ => StmtKind::Switch { value: self.class_of(object, &homes), cases },
        }
    }

    fn repetition(
        &mut self,
        whole: &Stmt,
        condition: Option<&Expr>,
        test_first: bool,
        [body, step]: [&Block; 2],
    ) -> StmtKind {
        let key = (self.copy, std::ptr::from_ref(whole));
        self.resolver.own.outer_variables.entry(key).or_insert_with(|| self.in_scope.clone());
        let mut picks = self.pick_slots(key);
        self.loops.push(key);
        let outer = self.in_scope.len();
        let condition = condition.map(|condition| {
            let condition = self.plain(condition);
            if test_first { condition.after(std::mem::take(&mut picks)) } else { condition }
        });
        self.in_scope.truncate(outer);
        picks.extend(self.block(body));
        let step = self.block(step);
        self.loops.pop();
        StmtKind::Loop { condition, test_first, body: picks, step }
    }

    fn assignment(&mut self, target: &Expr, op: Option<BinaryOp>, source: &Expr, span: Span) -> StmtKind {
        let mut place = self.place(target, Access::Write);
        let (mut value, homes) = self.value(source);
        if self.resolver.program.holds_references(&target.ty) {
            self.store_homes(&place, &homes, target.span);
            self.note_references_stored(&place);
        }
        if place.is_plain() {
            return StmtKind::Assign { target: place.choices.remove(0).place, op, value };
        }
        let mut before = std::mem::take(&mut place.before);
        if place.choices.len() > 1 {
            value = self.function.hold("value", value, &mut before);
        }
        let mut store = |target| {
            Expr::nothing(span)
                .after(vec![statement(StmtKind::Assign { target, op, value: value.clone() }, span)])
        };
        StmtKind::Eval(place.choose(&Type::Void, &mut store).after(before))
    }

    pub(super) fn value(&mut self, expr: &Expr) -> (Expr, Homes) {
        let ty = self.lowered(&expr.ty);
        let span = expr.span;
        let plain = |value: Expr| (value, Homes::default());
        match &expr.kind {
            ExprKind::Zero if expr.ty.is_array() => plain(Expr::uint(0, span)),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Swizzle(..)
            | ExprKind::Index(..) => self.load(expr),
            ExprKind::Length(array, dimension) => plain(self.length(array, *dimension).at(span)),
            ExprKind::Construct(_) | ExprKind::NewArray(_) if expr.ty.is_array() => self.allocate(expr),
            ExprKind::Construct(parts) => {
                let mut homes = Homes::default();
                let mut values = Vec::new();
                for (index, part) in (0..).zip(parts) {
                    let (value, own) = self.value(part);
                    homes.add(&[index], &own);
                    values.push(value);
                }
                (Expr::new(ExprKind::Construct(values), ty, span), homes)
            }
            ExprKind::Convert(reference) if expr.ty.is_array() => {
                let (value, homes) = self.value(reference);
                (value, self.of_class(&homes, &expr.ty))
            }
            ExprKind::Conditional(condition, yes, _) if condition.asks_if_on_gpu() => self.value(yes),
            ExprKind::Conditional(condition, yes, no) => {
                let condition = self.plain(condition);
                let [(yes, mut homes), (no, others)] = [yes, no].map(|side| self.value(side));
                homes.add(&[], &others);
                (condition.choose(yes, no).at(span), homes)
            }
            ExprKind::Binary(op, left, right) if left.ty.is_array() => {
                let [left, right] = [left, right].map(|side| self.tested(side).0);
                plain(left.binary(*op, right).at(span))
            }
            ExprKind::Block(statements, value) => {
                let statements =
                    statements.iter().map(|stmt| statement(self.statement(stmt), stmt.span)).collect();
                let (value, homes) = self.value(value);
                (Expr::new(ExprKind::Block(statements, Box::new(value)), ty, span), homes)
            }
            ExprKind::Call(callee, arguments) => self.call(*callee, arguments, expr),
            ExprKind::Intrinsic(intrinsic, arguments) => plain(self.intrinsic(*intrinsic, arguments, expr)),
            ExprKind::Unary(op, operand) => {
                plain(Expr::new(ExprKind::Unary(*op, Box::new(self.plain(operand))), ty, span))
            }
            ExprKind::Convert(operand) => {
                plain(Expr::new(ExprKind::Convert(Box::new(self.plain(operand))), ty, span))
            }
            ExprKind::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|side| Box::new(self.plain(side)));
                plain(Expr::new(ExprKind::Binary(*op, left, right), ty, span))
            }
            ExprKind::Format(pieces) => {
                let piece = |piece: &Piece| match piece {
                    Piece::Value { value, format, width } => {
                        Piece::Value { value: self.plain(value), format: format.clone(), width: *width }
                    }
                    Piece::Text(_) => piece.clone(),
                };
                plain(Expr::new(ExprKind::Format(pieces.iter().map(piece).collect()), ty, span))
            }
            ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Zero | ExprKind::NewArray(_) => {
                plain(expr.clone())
            }
        }
    }

    /// A reference that the kernel expects may be null.
    fn tested(&mut self, reference: &Expr) -> (Expr, Homes) {
        let (value, homes) = self.value(reference);
        self.resolver.ways.note_tested(&homes);
        (value, homes)
    }

    /// Those of a reference that are left once it has been cast.
    fn of_class(&self, homes: &Homes, ty: &Type) -> Homes {
        let program = &*self.resolver.program;
        let fits = |home: &Home| {
            self.class_at(*home).zip(program.class_of(ty)).is_none_or(|(own, wanted)| {
                program.is_subtype(own, wanted) || program[own].span == program[wanted].span
            })
        };
        Homes::of(homes.list().into_iter().filter(fits))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Expr], expr: &Expr) -> Expr {
        let span = expr.span;
        match intrinsic {
            Intrinsic::Throw => Expr::nothing(span).after(vec![failure(self.plain(&arguments[1]), span)]),
            // Only the CPU can make the array that such a one gives.
            _ if expr.ty.is_array() => {
                self.refuse(span, "strings", STRINGS);
                Expr::uint(0, span)
            }
            Intrinsic::ClassOf => {
                let (object, homes) = self.value(&arguments[0]);
                self.class_of(object, &homes)
            }
            Intrinsic::IsA(wanted) => {
                let (object, homes) = self.tested(&arguments[0]);
                let mut before = Vec::new();
                let object = self.function.hold("object", object, &mut before);
                let answer = self.by_class(object.clone(), &homes, |program, class| {
                    Expr::bool(program.is_subtype(class, wanted), span)
                });
                object
                    .with(BinaryOp::NotEqual, 0.0)
                    .binary(BinaryOp::AndAlso, answer.unwrap_or(Expr::bool(false, span)))
                    .after(before)
            }
            Intrinsic::Atomic(_) => {
                let mut place = self.place(&arguments[0], Access::Write);
                let mut before = std::mem::take(&mut place.before);
                let mut operands: Vec<Expr> =
                    arguments[1..].iter().map(|operand| self.plain(operand)).collect();
                if place.choices.len() > 1 {
                    operands = operands
                        .into_iter()
                        .map(|operand| self.function.hold("operand", operand, &mut before))
                        .collect();
                }
                let mut apply = |target| {
                    Expr::intrinsic(
                        intrinsic,
                        [vec![target], operands.clone()].concat(),
                        expr.ty.clone(),
                        span,
                    )
                };
                place.choose(&expr.ty, &mut apply).after(before)
            }
            _ => Expr::intrinsic(
                intrinsic,
                arguments.iter().map(|argument| self.plain(argument)).collect(),
                self.lowered(&expr.ty),
                span,
            ),
        }
    }

    fn class_of(&mut self, object: Expr, homes: &Homes) -> Expr {
        let span = object.span;
        let mut before = Vec::new();
        let object = self.function.hold("object", object, &mut before);
        let class = self.by_class(object, homes, |_, class| Expr::int(class.0 as i32, span));
        class.unwrap_or(Expr::int(-1, span)).after(before)
    }
}
