//! Finds what one function does that the GPU cannot. The rules are those at the top of [`crate::ir`].

use warpscope_base::source::Span;

use super::narrow::{fits_32_bits, is_wide};
use super::{CpuOnly, Facts, Root};
use crate::ir::*;

const STRINGS: &str = "on the GPU, give text straight to `Print` or `Assert`: `Print($\"x = {x}\")`";
const WIDE: &str = "the GPU has 32-bit numbers only: use `float`, `int` or `uint`";
const ARRAYS: &str =
    "make the array on the CPU, in a field; for a thread's own, write `Span<float> a = stackalloc float[8];`";
const FIXED: &str = "a kernel's arrays are fixed at its launch: choose between their elements, \
                     or pass the array to `Dispatch`";

/// Something that the GPU cannot use.
pub struct Unsupported {
    pub what: String,
    pub help: &'static str,
}

fn unsupported(what: impl Into<String>, help: &'static str) -> Unsupported {
    Unsupported { what: what.into(), help }
}

/// The first of each kind, with its place. One says enough, and most of the others follow from it.
pub fn check(program: &Program, function: &Function, facts: &Facts) -> Vec<(Span, Unsupported)> {
    let mut search = Search { program, found: Vec::new() };
    if let Some((span, written)) = facts.cpu_only {
        search.add(span, describe(written));
    }
    search.signature(function);
    for stmt in &function.body {
        search.statement(stmt);
    }
    search.atomics(function);
    search.found
}

fn describe(written: CpuOnly) -> Unsupported {
    match written {
        CpuOnly::Double => unsupported("`double`", WIDE),
        CpuOnly::Long => unsupported("`long`", WIDE),
        CpuOnly::NewArray => unsupported("`new` for an array", ARRAYS),
        CpuOnly::NewImage => unsupported("`new Image`", ARRAYS),
    }
}

/// Whether an array's length is a constant above zero, so that a thread can hold it for itself.
fn is_fixed_array(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Construct(items) => !items.is_empty(),
        ExprKind::NewArray(lengths) => matches!(&lengths[..], [length] if length.as_whole() > Some(0)),
        _ => false,
    }
}

struct Search<'p> {
    program: &'p Program,
    found: Vec<(Span, Unsupported)>,
}

impl Search<'_> {
    /// Those of one kind have one help.
    fn add(&mut self, span: Span, new: Unsupported) {
        if self.found.iter().all(|(_, known)| known.help != new.help) {
            self.found.push((span, new));
        }
    }

    fn require_gpu_type(&mut self, ty: &Type, span: Span) {
        if let Some(problem) = self.in_type(ty) {
            self.add(span, problem);
        }
    }

    /// Why a value of this type cannot be on the GPU.
    fn in_type(&self, ty: &Type) -> Option<Unsupported> {
        match ty {
            Type::Array(element, _) => self.in_stored_type(element),
            Type::Image => None,
            _ => self.in_stored_type(ty),
        }
    }

    /// Why a type cannot be that of an element or a field.
    fn in_stored_type(&self, ty: &Type) -> Option<Unsupported> {
        match ty {
            Type::String => Some(unsupported("strings", STRINGS)),
            _ if is_wide(ty) => Some(unsupported(format!("`{}`", self.program.type_name(ty)), WIDE)),
            Type::Array(..) | Type::Image => Some(unsupported(
                "an array inside an array, a struct or an object",
                "use one flat array in a field, or `T[,]`",
            )),
            Type::Struct(id) => self.program[*id].fields.iter().find_map(|field| {
                let Unsupported { what, help } = self.in_stored_type(&field.ty)?;
                Some(unsupported(format!("{what} (in `{}.{}`)", self.program[*id].name, field.name), help))
            }),
            _ => None,
        }
    }

    fn signature(&mut self, function: &Function) {
        for (parameter, passing) in function.locals.iter().zip(&function.parameters) {
            self.require_gpu_type(&parameter.ty, parameter.span);
            if parameter.ty.is_array() && *passing == Passing::Reference {
                self.add(parameter.span, unsupported("an array passed by `ref`", FIXED));
            }
        }
        self.require_gpu_type(&function.result, function.span);
    }

    /// WGSL has atomics only in memory that threads share.
    fn atomics(&mut self, function: &Function) {
        walk(&function.body, &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments) = &expr.kind
                && let Some(Root::Local(local)) = arguments[0].root()
                && function.parameters.get(local.0 as usize) != Some(&Passing::Reference)
            {
                let help = "assign to it, or make it a field";
                self.add(expr.span, unsupported("`Interlocked` on a thread's own variable", help));
            }
        });
    }

    fn inside(&mut self, node: Node) {
        node.children(&mut |child| match child {
            Node::Stmt(stmt) => self.statement(stmt),
            Node::Expr(expr) => self.expression(expr),
        });
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign { target, value, .. } if target.ty.is_array() => {
                let problem = match value.kind {
                    ExprKind::NewArray(_) | ExprKind::Construct(_) => describe(CpuOnly::NewArray),
                    _ => unsupported("an assignment of a whole array", FIXED),
                };
                self.add(stmt.span, problem);
            }
            // The one place where the GPU can make an array.
            StmtKind::Let(_, value) if value.ty.is_array() && is_fixed_array(value) => {
                self.require_gpu_type(&value.ty, value.span);
                self.inside(Node::Expr(value));
            }
            _ => self.inside(Node::Stmt(stmt)),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        if let ExprKind::Intrinsic(
            Intrinsic::Print | Intrinsic::Assert | Intrinsic::Draw(Shape::Text),
            arguments,
        ) = &expr.kind
        {
            // The one place where the GPU can have text.
            for argument in arguments {
                match argument.kind {
                    ExprKind::Format(_) => self.inside(Node::Expr(argument)),
                    ExprKind::Literal(_) => {}
                    _ => self.expression(argument),
                }
            }
        } else if let Some(problem) = self.in_operation(expr) {
            self.add(expr.span, problem);
        } else {
            self.inside(Node::Expr(expr));
        }
    }

    /// What is wrong with an expression itself, whatever its operands are.
    fn in_operation(&self, expr: &Expr) -> Option<Unsupported> {
        match &expr.kind {
            ExprKind::Intrinsic(Intrinsic::Dispatch(_), _) => Some(unsupported(
                "`Dispatch` or a parallel loop",
                "only the CPU launches kernels: call the method directly",
            )),
            ExprKind::Intrinsic(Intrinsic::Render(_), _) => {
                Some(unsupported("`Render`", "call it from `Start` or `Update`"))
            }
            ExprKind::Intrinsic(Intrinsic::ArrayCopy | Intrinsic::ArrayFill | Intrinsic::ArraySort, _) => {
                Some(unsupported("the methods of `Array`", "write a loop"))
            }
            ExprKind::Intrinsic(Intrinsic::StringUnits, _) => Some(unsupported("strings", STRINGS)),
            ExprKind::NewArray(_) | ExprKind::Construct(_) if expr.ty.is_array() => {
                Some(unsupported("`new` for an array or an object", ARRAYS))
            }
            ExprKind::Binary(_, left, _) if left.ty.is_array() => {
                Some(unsupported("a comparison of arrays", "test `Length`, or test on the CPU"))
            }
            ExprKind::Conditional(..) | ExprKind::Zero if expr.ty.is_array() => {
                Some(unsupported("a choice of arrays", FIXED))
            }
            ExprKind::Global(id) => {
                let Unsupported { what, help } = self.in_type(&expr.ty)?;
                Some(unsupported(format!("{what}, which `{}` holds", self.program[*id].path), help))
            }
            ExprKind::Call(..) => self.in_type(&expr.ty),
            ExprKind::Literal(value @ (Value::Long(_) | Value::Ulong(_))) if !fits_32_bits(value) => {
                Some(describe(CpuOnly::Long))
            }
            // These are reported where their value comes from.
            ExprKind::Local(_) | ExprKind::Index(..) | ExprKind::Field(..) => None,
            // Any other wide value is weak, and will be narrowed.
            _ if is_wide(&expr.ty) => None,
            _ => self.in_type(&expr.ty),
        }
    }
}
