//! Expressions and patterns.

use warpscope_base::source::Span;

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser, is_type_keyword};
use crate::ir::BinaryOp;

const RELATIONAL: u8 = 8;
const SHIFT: u8 = 9;

fn binary_op(sign: &str) -> Option<(BinaryOp, u8)> {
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
    fn finish(&self, start: Span, kind: ExprKind<'s>) -> Expr<'s> {
        Expr::new(kind, self.since(start))
    }

    /// The sign at the cursor, with `>>` and its kin joined, and the tokens that it takes.
    fn sign(&self) -> (&'s str, usize) {
        let mut count = 1;
        while count < 3
            && self.peek(count - 1) == ">"
            && matches!(self.peek(count), ">" | ">=")
            && self.touches(count)
        {
            count += 1;
        }
        (&self.text[self.token().start as usize..self.token_at(self.at + count - 1).end() as usize], count)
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
        let left = self.chain(|parser| parser.binary(0));
        if self.token().kind == TokenKind::Sign { self.assignment_rest(left) } else { left }
    }

    fn assignment_rest(&mut self, left: Expr<'s>) -> Expr<'s> {
        let (start, (sign, count)) = (left.span, self.sign());
        let op = sign.strip_suffix('=').and_then(binary_op).map(|(op, _)| op);
        if op.is_none() && !matches!(sign, "=" | "?" | "??" | "??=") {
            return left;
        }
        self.at += count;
        let right =
            if sign == "=" && self.is("{") { self.initialiser() } else { self.nested(2, Self::assignment) };
        let again = |kind| ExprKind::Assign(left.clone(), None, Expr::new(kind, self.since(start)));
        let kind = match sign {
            "??=" => again(ExprKind::Coalesce(left.clone(), right)),
            ">>>=" => again(ExprKind::ShiftUnsigned(left.clone(), right)),
            "??" => ExprKind::Coalesce(left, right),
            "?" => {
                self.expect(":");
                ExprKind::Conditional(left, right, self.nested(1, Self::assignment))
            }
            _ => ExprKind::Assign(left, op, right),
        };
        if matches!(sign, "??=" | ">>>=") && self.since(start).range().len() > 1000 {
            self.unsupported(start, &format!("so long a `{sign}` is"), "write it out with `=`");
            return self.finish(start, ExprKind::Error);
        }
        self.finish(start, kind)
    }

    fn at_lambda(&self) -> bool {
        if !self.is("(") {
            return self.peek(1) == "=>" && self.is_name_at(self.at);
        }
        let inside = |ahead: &usize| {
            self.token_at(self.at + ahead).kind == TokenKind::Word || self.peek(*ahead) == ","
        };
        let close = 1 + (1..32).take_while(inside).count();
        self.peek(close) == ")" && self.peek(close + 1) == "=>"
    }

    fn lambda(&mut self) -> Expr<'s> {
        let start = self.span();
        let parameter =
            |parser: &mut Self| (parser.skip_declared(parser.at).map(|_| parser.type_ref()), parser.name());
        let parameters = if self.eat("(") { self.list(")", parameter) } else { vec![(None, self.name())] };
        self.expect("=>");
        let open = self.span();
        let body = if self.is("{") {
            Body::Block(self.block(), self.since(open))
        } else {
            Body::Expr(self.expression())
        };
        self.finish(start, ExprKind::Lambda(parameters, body))
    }

    fn binary(&mut self, weakest: u8) -> Expr<'s> {
        let mut left = self.unary();
        loop {
            let (start, (sign, count)) = (left.span, self.sign());
            if let Some((op, strength)) = binary_op(sign).filter(|(_, strength)| *strength >= weakest) {
                self.at += count;
                let right = self.nested(1, |parser| parser.chain(|parser| parser.binary(strength + 1)));
                let kind = if sign == ">>>" {
                    ExprKind::ShiftUnsigned(left, right)
                } else {
                    ExprKind::Binary(op, left, right)
                };
                left = self.finish(start, kind);
            } else if matches!(sign, "switch" | "with") && self.peek(1) == "{"
                || (matches!(sign, "is" | "as") && weakest <= RELATIONAL)
            {
                left = self.word_operator(left);
            } else {
                return left;
            }
            self.link();
        }
    }

    fn word_operator(&mut self, left: Expr<'s>) -> Expr<'s> {
        let (start, word) = (left.span, self.bump_name());
        let kind = match word.text {
            "is" => ExprKind::Is(left, self.pattern()),
            "as" => {
                self.unsupported(
                    word.span,
                    "`as` is",
                    "every type is known when the script compiles; use a cast",
                );
                self.type_ref();
                ExprKind::Error
            }
            "with" => ExprKind::With(left, self.member_initialisers()),
            _ => {
                self.bump();
                let arm = |parser: &mut Self| {
                    let label = parser.label();
                    parser.expect("=>");
                    (label, parser.expression())
                };
                ExprKind::Switch(left, self.nested(LEVEL, |parser| parser.list("}", arm)))
            }
        };
        self.finish(start, kind)
    }

    fn unary(&mut self) -> Expr<'s> {
        let start = self.span();
        let operand = |parser: &mut Self| parser.nested(2, Self::unary);
        let kind = match self.peek(0) {
            "+" | "-" | "!" | "~" | "^" => ExprKind::Unary(self.bump().text, operand(self)),
            "++" | "--" => ExprKind::Step { op: self.step_op(), target: operand(self), postfix: false },
            "&" | "*" => {
                self.unsupported(start, "pointers are", "use arrays and `ref`; for a power, `pow(x, y)`");
                self.bump();
                operand(self);
                ExprKind::Error
            }
            "await" if self.is_name_at(self.at + 1) => {
                self.unsupported(start, "`await` is", "a read waits for the GPU by itself");
                self.bump();
                operand(self);
                ExprKind::Error
            }
            "(" if self.at_cast() => {
                self.bump();
                let ty = self.type_ref();
                self.expect(")");
                ExprKind::Cast(ty, operand(self))
            }
            _ => return self.postfix(),
        };
        self.finish(start, kind)
    }

    fn step_op(&mut self) -> BinaryOp {
        if self.bump().text == "++" { BinaryOp::Add } else { BinaryOp::Subtract }
    }

    fn at_cast(&self) -> bool {
        let Some(close) = self.skip_type(self.at + 1, 0).filter(|it| self.token_at(*it).text == ")") else {
            return false;
        };
        let (first, next) = (self.peek(1), self.token_at(close + 1));
        let vector = close == self.at + 2 && first.strip_suffix(['2', '3', '4']).is_some_and(is_type_keyword);
        match next.kind {
            _ if is_type_keyword(first) || vector => true,
            TokenKind::Sign => matches!(next.text, "(" | "~" | "!"),
            TokenKind::Word => !matches!(next.text, "is" | "as" | "switch" | "with" | "and" | "or" | "when"),
            kind => !matches!(kind, TokenKind::End | TokenKind::Pragma),
        }
    }

    fn postfix(&mut self) -> Expr<'s> {
        let (start, mut left) = (self.span(), self.primary());
        while matches!(self.peek(0), "." | "(" | "[" | "++" | "--" | "!" | "->" | "?") {
            let kind = match self.peek(0) {
                "!" if self.touches(0) => {
                    self.bump();
                    continue;
                }
                "?" if self.peek(1) == "." => {
                    self.unsupported(self.span(), "`?.` is", "test for `null` first");
                    self.bump();
                    continue;
                }
                "!" | "?" => break,
                _ => self.suffix(left),
            };
            left = self.finish(start, kind);
            self.link();
        }
        left
    }

    fn suffix(&mut self, left: Expr<'s>) -> ExprKind<'s> {
        if matches!(self.peek(0), "++" | "--") {
            return ExprKind::Step { target: left, op: self.step_op(), postfix: true };
        }
        let sign = self.bump_name();
        match sign.text {
            "(" => ExprKind::Call(left, self.arguments(")")),
            "[" => ExprKind::Index(left, self.arguments("]")),
            _ => {
                if sign.text == "->" {
                    self.unsupported(sign.span, "pointers are", "write `.`");
                }
                ExprKind::Member(left, self.name(), self.call_type_arguments())
            }
        }
    }

    fn call_type_arguments(&mut self) -> Vec<TypeRef<'s>> {
        let after = self.is("<").then(|| self.skip_type_arguments(self.at, 0)).flatten();
        if after.is_some_and(|it| matches!(self.token_at(it).text, "(" | ".")) {
            self.type_arguments()
        } else {
            Vec::new()
        }
    }

    pub(super) fn arguments(&mut self, close: &str) -> Vec<Argument<'s>> {
        self.list(close, |parser| {
            let name = (parser.peek(1) == ":" && parser.is_name_at(parser.at)).then(|| parser.bump_name());
            parser.at += usize::from(name.is_some());
            let mode = match parser.peek(0) {
                "ref" => Mode::Ref,
                "out" => Mode::Out,
                "in" => Mode::In,
                _ => Mode::Value,
            };
            parser.at += usize::from(mode != Mode::Value);
            let value = if close == "]" { parser.range() } else { parser.declaration_or_expression() };
            Argument { name, mode, value }
        })
    }

    fn range(&mut self) -> Expr<'s> {
        let start = self.span();
        let from = if self.is("..") { None } else { Some(self.expression()) };
        match (from, self.eat("..")) {
            (Some(index), false) => index,
            (from, _) => {
                let to = (!self.is("]")).then(|| self.expression());
                self.finish(start, ExprKind::Range(from, to))
            }
        }
    }

    pub(super) fn declaration_or_expression(&mut self) -> Expr<'s> {
        let start = self.span();
        if self.skip_declared(self.at).is_some_and(|it| matches!(self.token_at(it).text, "," | ")" | "in")) {
            let kind = ExprKind::Declare(self.type_ref(), self.name());
            return self.finish(start, kind);
        }
        self.expression()
    }

    fn primary(&mut self) -> Expr<'s> {
        let (start, token) = (self.span(), self.token());
        let kind = match (token.kind, token.text) {
            (TokenKind::Number, _) => ExprKind::Number(self.bump().text),
            (TokenKind::String | TokenKind::Char, _) => return self.quoted(),
            (_, "(") => {
                self.bump();
                let mut parts = self.arguments(")");
                match parts.len() {
                    0 => self.error_at(self.since(start), "expected an expression between the brackets"),
                    1 => return Expr { span: self.since(start), ..parts.remove(0).value },
                    _ => {}
                }
                ExprKind::Tuple(parts)
            }
            _ => self.rarer_primary(),
        };
        self.finish(start, kind)
    }

    fn rarer_primary(&mut self) -> ExprKind<'s> {
        let (start, text) = (self.span(), self.peek(0));
        if text == "var" && self.peek(1) == "(" {
            let ty = TypeRef::named(self.bump_name());
            self.bump();
            return ExprKind::Tuple(self.list(")", |parser| {
                let name = parser.name();
                Argument {
                    name: None,
                    mode: Mode::Value,
                    value: Expr::new(ExprKind::Declare(ty.clone(), name), name.span),
                }
            }));
        }
        if text == "from" && self.is_name_at(self.at + 1) && self.peek(2) == "in" {
            self.unsupported(start, "LINQ queries are", "write a loop");
            return ExprKind::Error;
        }
        if self.is_name_at(self.at) || is_type_keyword(text) || matches!(text, "this" | "base") {
            return ExprKind::Name(self.bump_name(), self.call_type_arguments());
        }
        let starts =
            ["true", "false", "null", "default", "sizeof", "typeof", "checked", "unchecked", "delegate"];
        if !starts.contains(&text) && !matches!(text, "new" | "stackalloc" | "throw" | "[") {
            self.expected("an expression");
            return ExprKind::Error;
        }
        self.bump();
        match text {
            "true" | "false" => ExprKind::Bool(text == "true"),
            "null" => ExprKind::Null,
            "default" if !self.is("(") => ExprKind::Default(None),
            "default" | "sizeof" => {
                self.expect("(");
                let ty = self.type_ref();
                self.expect(")");
                if text == "default" { ExprKind::Default(Some(ty)) } else { ExprKind::SizeOf(ty) }
            }
            "unchecked" => *self.nested(1, Self::primary).kind,
            "new" | "stackalloc" => self.creation(text == "stackalloc"),
            "throw" => ExprKind::Throw((!self.is(";")).then(|| self.expression())),
            "[" => ExprKind::List(self.list("]", Self::expression)),
            _ => {
                let help = if text == "checked" {
                    "integers wrap round"
                } else {
                    "call methods and name types directly"
                };
                self.unsupported(start, &format!("`{text}` is"), help);
                self.skip_group();
                ExprKind::Error
            }
        }
    }

    fn member_initialisers(&mut self) -> Vec<Expr<'s>> {
        if self.eat("{") {
            self.nested(LEVEL, |parser| parser.list("}", Self::initialiser))
        } else {
            Vec::new()
        }
    }

    fn creation(&mut self, on_stack: bool) -> ExprKind<'s> {
        let (mut ty, mut lengths) = (None, Vec::new());
        if self.is("{") {
            self.unsupported(self.span(), "anonymous types are", "declare a struct, or use a tuple");
            self.skip_group();
            return ExprKind::Error;
        }
        let implied_rank = self.rank_at(self.at);
        let tuple_array = || {
            self.skip_type(self.at, 0)
                .is_some_and(|it| self.token_at(it).text == "[" || self.token_at(it - 1).text == "]")
        };
        if let Some(rank) = implied_rank {
            self.at += rank + 1;
        } else if !self.is("(") || tuple_array() {
            ty = Some(self.type_ref());
        }
        if let Some(element) = ty.take_if(|_| self.eat("[")) {
            self.tree.object_types.extend(element.last_name().map(|it| it.text));
            lengths = self.list("]", Self::expression);
            let element = self.array_suffixes(element);
            let rank = lengths.len().clamp(1, 8) as u8;
            ty = Some(TypeRef { span: element.span, kind: TypeKind::Array(Box::new(element), rank) });
        }
        if implied_rank.is_some() || ty.as_ref().is_some_and(|it| matches!(it.kind, TypeKind::Array(..))) {
            let items = self.is("{").then(|| self.initialiser());
            if items.is_none() && lengths.is_empty() {
                self.expected("a length in the brackets, or the items in `{ }`");
                return ExprKind::Error;
            }
            return ExprKind::NewArray { ty, lengths, items, on_stack };
        }
        let arguments = if !self.is("{") && self.expect("(") { self.arguments(")") } else { Vec::new() };
        ExprKind::New(New { ty, arguments, initialisers: self.member_initialisers() })
    }

    pub(super) fn label(&mut self) -> Label<'s> {
        let (start, pattern) = (self.span(), self.pattern());
        let guard =
            self.eat("when").then(|| self.nested(LEVEL, |parser| parser.chain(|parser| parser.binary(0))));
        Label { pattern, guard, span: self.since(start) }
    }

    fn pattern(&mut self) -> Pattern<'s> {
        let all = |parser: &mut Self| parser.joined("and", BinaryOp::AndAlso, Self::simple_pattern);
        self.nested(LEVEL, |parser| parser.joined("or", BinaryOp::OrElse, all))
    }

    fn joined(&mut self, word: &str, op: BinaryOp, part: impl Fn(&mut Self) -> Pattern<'s>) -> Pattern<'s> {
        self.chain(|parser| {
            let mut left = part(parser);
            while parser.eat(word) {
                left = Pattern::Join(op, Box::new(left), Box::new(part(parser)));
                parser.link();
            }
            left
        })
    }

    fn simple_pattern(&mut self) -> Pattern<'s> {
        let start = self.span();
        if self.eat("_") {
            Pattern::Any
        } else if self.eat("not") {
            Pattern::Not(Box::new(self.nested(LEVEL, Self::simple_pattern)))
        } else if self.skip_declared(self.at).is_some() {
            self.type_ref();
            Pattern::Bind(self.name())
        } else if self.is("(") && !self.at_cast() {
            self.bump();
            let mut parts = self.list(")", Self::pattern);
            if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, self.since(start)) }
        } else if self.is("{") || self.is("[") {
            self.unsupported(
                start,
                "property and list patterns are",
                "test the members in a `when` or an `if`",
            );
            self.skip_group();
            Pattern::Any
        } else {
            let relation = binary_op(self.peek(0)).filter(|(_, strength)| *strength == RELATIONAL);
            self.at += usize::from(relation.is_some());
            Pattern::Compare(
                relation.map_or(BinaryOp::Equal, |(op, _)| op),
                self.chain(|parser| parser.binary(SHIFT)),
            )
        }
    }
}
