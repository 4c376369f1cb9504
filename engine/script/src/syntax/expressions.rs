//! Expressions, from assignments down to the prefix operators. Their operands are in `primaries`.

use warpscope_base::source::Span;

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser, is_type_keyword};
use crate::ir::BinaryOp;

pub(super) const RELATIONAL: u8 = 8;
pub(super) const SHIFT: u8 = 9;

/// Bytes in a `??=` or `>>>=`. Its target is copied, so nested ones would double the tree at each level.
const COPYING_ASSIGNMENT_LIMIT: usize = 1000;
/// Tokens that are searched for the end of a lambda's parameters, or of a key.
const BRACKET_LOOKAHEAD: usize = 64;

/// With its precedence: a higher one binds tighter.
pub(super) fn binary_op(sign: &str) -> Option<(BinaryOp, u8)> {
    Some(match sign {
        "||" => (BinaryOp::OrElse, 2),
        "&&" => (BinaryOp::AndAlso, 3),
        "|" => (BinaryOp::Or, 4),
        "^" => (BinaryOp::Xor, 5),
        "&" => (BinaryOp::And, 6),
        "==" => (BinaryOp::Equal, 7),
        "!=" => (BinaryOp::NotEqual, 7),
        "<" => (BinaryOp::Less, RELATIONAL),
        "<=" => (BinaryOp::LessEqual, RELATIONAL),
        ">" => (BinaryOp::Greater, RELATIONAL),
        ">=" => (BinaryOp::GreaterEqual, RELATIONAL),
        "<<" => (BinaryOp::ShiftLeft, SHIFT),
        ">>" | ">>>" => (BinaryOp::ShiftRight, SHIFT),
        "+" => (BinaryOp::Add, 10),
        "-" => (BinaryOp::Subtract, 10),
        "*" => (BinaryOp::Multiply, 11),
        "/" => (BinaryOp::Divide, 11),
        "%" => (BinaryOp::Remainder, 11),
        _ => return None,
    })
}

impl<'s> Parser<'s> {
    pub(super) fn finish(&self, start: Span, kind: ExprKind<'s>) -> Expr<'s> {
        Expr::new(kind, self.since(start))
    }

    /// The next sign, with `>>` and its kin joined, and the number of tokens that it takes.
    fn sign(&self) -> (&'s str, usize) {
        let mut count = 1;
        while count < 3
            && self.peek(count - 1) == ">"
            && matches!(self.peek(count), ">" | ">=")
            && self.touches_previous(self.at + count)
        {
            count += 1;
        }
        let start = self.token().start as usize;
        let end = self.token_at(self.at + count - 1).end() as usize;
        (&self.text[start..end], count)
    }

    pub(super) fn expression(&mut self) -> Expr<'s> {
        self.nested(LEVEL, Self::assignment)
    }

    /// An expression, or a list in braces.
    pub(super) fn initialiser(&mut self) -> Expr<'s> {
        let start = self.span();
        if !self.eat("{") {
            return self.expression();
        }
        let items = self.nested(LEVEL, |parser| parser.list("}", Self::initialiser));
        self.finish(start, ExprKind::List(items))
    }

    fn assignment(&mut self) -> Expr<'s> {
        if self.at_lambda() {
            return self.lambda();
        }
        let left = self.operators(0);
        if self.token().kind == TokenKind::Sign { self.right_associative(left) } else { left }
    }

    /// An assignment, `?:` or `??`, if one follows `left`.
    fn right_associative(&mut self, left: Expr<'s>) -> Expr<'s> {
        let start = left.span;
        let (sign, count) = self.sign();
        let compound_op = sign.strip_suffix('=').and_then(binary_op).map(|(op, _)| op);
        if compound_op.is_none() && !matches!(sign, "=" | "?" | "??" | "??=") {
            return left;
        }
        self.at += count;

        let right =
            if sign == "=" && self.is("{") { self.initialiser() } else { self.nested(2, Self::assignment) };
        let kind = match sign {
            "??=" | ">>>=" => self.spelt_out_assignment(left, sign, right),
            "??" => ExprKind::Coalesce(left, right),
            "?" => {
                self.expect(":");
                ExprKind::Conditional(left, right, self.nested(1, Self::assignment))
            }
            _ => ExprKind::Assign(left, compound_op, right),
        };
        self.finish(start, kind)
    }

    /// `a ??= b` as `a = a ?? b`, and `>>>=` likewise: neither operator is a [`BinaryOp`].
    fn spelt_out_assignment(&mut self, target: Expr<'s>, sign: &str, right: Expr<'s>) -> ExprKind<'s> {
        let span = self.since(target.span);
        if span.range().len() > COPYING_ASSIGNMENT_LIMIT {
            self.unsupported(target.span, &format!("so long a `{sign}` is"), "write it out with `=`");
            return ExprKind::Error;
        }
        let operation = if sign == "??=" { ExprKind::Coalesce } else { ExprKind::ShiftUnsigned };
        let value = Expr::new(operation(target.clone(), right), span);
        ExprKind::Assign(target, None, value)
    }

    /// The token after the bracket that opens at `open`, if it closes soon.
    pub(super) fn skip_brackets(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for index in open..open + BRACKET_LOOKAHEAD {
            match self.text_at(index) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 1 => return Some(index + 1),
                ")" | "]" => depth -= 1,
                "" | ";" | "{" => break,
                _ => {}
            }
        }
        None
    }

    fn at_lambda(&self) -> bool {
        let first = if self.is("static") { self.at + 1 } else { self.at };
        let after_parameters = match self.text_at(first) {
            "(" => self.skip_brackets(first),
            _ if self.is_name_at(first) => Some(first + 1),
            _ => None,
        };
        after_parameters.is_some_and(|after| self.text_at(after) == "=>")
    }

    /// `delegate (int x) { ... }`
    pub(super) fn anonymous_method(&mut self) -> ExprKind<'s> {
        self.bump();
        let parameters = if self.eat("(") { self.list(")", Self::lambda_parameter) } else { Vec::new() };
        let open = self.span();
        ExprKind::Lambda(parameters, Body::Block(self.nested(LEVEL, Self::block), self.since(open)))
    }

    fn lambda(&mut self) -> Expr<'s> {
        let start = self.span();
        self.eat("static");
        let parameters = if self.eat("(") {
            self.list(")", Self::lambda_parameter)
        } else {
            vec![LambdaParameter { ty: None, name: self.name() }]
        };
        self.expect("=>");
        let open = self.span();
        let body = if self.is("{") {
            Body::Block(self.block(), self.since(open))
        } else {
            Body::Expr(self.expression())
        };
        self.finish(start, ExprKind::Lambda(parameters, body))
    }

    fn lambda_parameter(&mut self) -> LambdaParameter<'s> {
        // The delegate says how it is passed.
        self.parameter_mode();
        let ty = if self.skip_declared(self.at).is_some() { Some(self.type_ref()) } else { None };
        LambdaParameter { ty, name: self.name() }
    }

    /// Operands joined by binary operators whose precedence is at least `weakest`.
    pub(super) fn operators(&mut self, weakest: u8) -> Expr<'s> {
        self.chain(|parser| parser.operator_chain(weakest))
    }

    fn operator_chain(&mut self, weakest: u8) -> Expr<'s> {
        let mut left = self.unary();
        loop {
            let start = left.span;
            let (sign, count) = self.sign();
            let is_word_operator = match sign {
                "switch" | "with" => self.peek(1) == "{",
                "is" | "as" => weakest <= RELATIONAL,
                _ => false,
            };
            if is_word_operator {
                left = self.word_operator(left);
            } else if let Some((op, precedence)) = binary_op(sign)
                && precedence >= weakest
            {
                self.at += count;
                let right = self.nested(1, |parser| parser.operators(precedence + 1));
                let kind = if sign == ">>>" {
                    ExprKind::ShiftUnsigned(left, right)
                } else {
                    ExprKind::Binary(op, left, right)
                };
                left = self.finish(start, kind);
            } else {
                return left;
            }
            self.link();
        }
    }

    fn word_operator(&mut self, left: Expr<'s>) -> Expr<'s> {
        let start = left.span;
        let word = self.bump_name();
        let kind = match word.text {
            "is" => ExprKind::Is(left, self.pattern()),
            "as" => ExprKind::As(left, self.type_ref()),
            "with" => ExprKind::With(left, self.member_initialisers()),
            _ => ExprKind::Switch(left, self.switch_arms()),
        };
        self.finish(start, kind)
    }

    fn switch_arms(&mut self) -> Vec<(Label<'s>, Expr<'s>)> {
        let arm = |parser: &mut Self| {
            let label = parser.label();
            parser.expect("=>");
            (label, parser.expression())
        };
        self.bump();
        self.nested(LEVEL, |parser| parser.list("}", arm))
    }

    fn operand(&mut self) -> Expr<'s> {
        self.nested(2, Self::unary)
    }

    fn unary(&mut self) -> Expr<'s> {
        let start = self.span();
        let kind = match self.peek(0) {
            "+" | "-" | "!" | "~" | "^" => ExprKind::Unary(self.bump().text, self.operand()),
            "++" | "--" => ExprKind::Step { op: self.step_op(), target: self.operand(), postfix: false },
            "&" | "*" => self.refuse_prefix("pointers are", "use arrays and `ref`; for a power, `pow(x, y)`"),
            "await" if self.is_name_at(self.at + 1) => {
                self.refuse_prefix("`await` is", "a read waits for the GPU by itself")
            }
            "(" if self.at_cast() => {
                self.bump();
                let ty = self.type_ref();
                self.expect(")");
                ExprKind::Cast(ty, self.operand())
            }
            _ => return self.postfix(),
        };
        self.finish(start, kind)
    }

    fn refuse_prefix(&mut self, what: &str, help: &str) -> ExprKind<'s> {
        self.unsupported(self.span(), what, help);
        self.bump();
        self.operand();
        ExprKind::Error
    }

    pub(super) fn step_op(&mut self) -> BinaryOp {
        if self.bump().text == "++" { BinaryOp::Add } else { BinaryOp::Subtract }
    }

    /// As in C#, `(name)` is a cast only before what cannot be a binary operator: `(a) - b` is a difference.
    pub(super) fn at_cast(&self) -> bool {
        let Some(close) = self.skip_type(self.at + 1) else { return false };
        if self.text_at(close) != ")" {
            return false;
        }
        let first = self.peek(1);
        let is_vector =
            close == self.at + 2 && first.strip_suffix(['2', '3', '4']).is_some_and(is_type_keyword);
        if is_type_keyword(first) || is_vector {
            return true;
        }
        let next = self.token_at(close + 1);
        match next.kind {
            TokenKind::Sign => matches!(next.text, "(" | "~" | "!"),
            TokenKind::Word => !matches!(next.text, "is" | "as" | "switch" | "with" | "and" | "or" | "when"),
            TokenKind::Number | TokenKind::String | TokenKind::Char => true,
            TokenKind::End | TokenKind::Pragma => false,
        }
    }
}
