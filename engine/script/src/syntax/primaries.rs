//! What operators apply to: names, literals, brackets and `new`, with the calls, indices and members after them.

use warpscope_base::source::Span;

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser, is_type_keyword};

/// Any more dimensions are refused by the checker all the same.
const RANK_LIMIT: usize = 8;

impl<'s> Parser<'s> {
    pub(super) fn postfix(&mut self) -> Expr<'s> {
        let start = self.span();
        let primary = self.primary();
        self.suffixes(start, primary)
    }

    fn suffixes(&mut self, start: Span, mut left: Expr<'s>) -> Expr<'s> {
        loop {
            match self.peek(0) {
                "." | "(" | "[" | "++" | "--" | "->" => {
                    let kind = self.suffix(left);
                    left = self.finish(start, kind);
                    self.link();
                }
                // `value!` only silences C#'s warnings about null.
                "!" if self.touches_previous(self.at) => self.skip_token(),
                "?" if self.at_null_test() => {
                    let mark = self.bump_name().span;
                    let tested =
                        Expr::new(ExprKind::Name(Name::generated(TESTED_VALUE, mark), Vec::new()), left.span);
                    let rest = self.nested(LEVEL, |parser| parser.suffixes(start, tested));
                    return self.finish(start, ExprKind::IfNotNull(left, rest));
                }
                _ => return left,
            }
        }
    }

    /// `?.`, or the `?[` that no space tells from a choice of lists.
    fn at_null_test(&self) -> bool {
        self.peek(1) == "."
            || (self.peek(1) == "[" && self.touches_previous(self.at) && self.touches_previous(self.at + 1))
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
                let name = self.name();
                self.tree.has_slices |= matches!(name.text, "AsSpan" | "Slice");
                ExprKind::Member(left, name, self.call_type_arguments())
            }
        }
    }

    /// In an expression, `a < b > c` holds type arguments only if a call or a member follows.
    fn call_type_arguments(&mut self) -> Vec<TypeRef<'s>> {
        if self.is("<")
            && let Some(after) = self.skip_type_arguments(self.at)
            && matches!(self.text_at(after), "(" | ".")
        {
            return self.type_arguments();
        }
        Vec::new()
    }

    pub(super) fn arguments(&mut self, close: &str) -> Vec<Argument<'s>> {
        self.list(close, |parser| {
            let name = parser.argument_name();
            let mode = parser.argument_mode();
            let value = match mode {
                _ if close == "]" => parser.index_or_range(),
                // So `F(a < b, c > d)` has two arguments, and declares no `d`.
                Mode::Value => parser.expression(),
                _ => parser.declaration_or_expression(),
            };
            Argument { name, mode, value }
        })
    }

    fn tuple_part(&mut self) -> Argument<'s> {
        Argument { name: self.argument_name(), mode: Mode::Value, value: self.declaration_or_expression() }
    }

    pub(super) fn argument_name(&mut self) -> Option<Name<'s>> {
        if self.peek(1) != ":" || !self.at_name() {
            return None;
        }
        let name = self.bump_name();
        self.bump();
        Some(name)
    }

    fn argument_mode(&mut self) -> Mode {
        let mode = match self.peek(0) {
            "ref" => Mode::Ref,
            "out" => Mode::Out,
            "in" => Mode::In,
            _ => return Mode::Value,
        };
        self.bump();
        mode
    }

    fn index_or_range(&mut self) -> Expr<'s> {
        let start = self.span();
        let mut from = None;
        if !self.eat("..") {
            let index = self.expression();
            if !self.eat("..") {
                return index;
            }
            from = Some(index);
        }
        self.tree.has_slices = true;
        let to = if self.is("]") { None } else { Some(self.expression()) };
        self.finish(start, ExprKind::Range(from, to))
    }

    /// Where a variable may be declared: as an argument, in a tuple, or in the head of a `foreach`.
    pub(super) fn declaration_or_expression(&mut self) -> Expr<'s> {
        let start = self.span();
        if !(self.is("from") && self.at_query())
            && self
                .skip_declared(self.at)
                .is_some_and(|after| matches!(self.text_at(after), "," | ")" | "in"))
        {
            let kind = ExprKind::Declare(self.type_ref(), self.name());
            return self.finish(start, kind);
        }
        self.expression()
    }

    /// Every bracket recurses through here, so the other cases stay out of this function's stack frame.
    fn primary(&mut self) -> Expr<'s> {
        let start = self.span();
        let token = self.token();
        let kind = match token.kind {
            TokenKind::Number => ExprKind::Number(self.bump().text),
            TokenKind::String | TokenKind::Char => return self.quoted(),
            _ if token.text == "(" => {
                self.bump();
                let mut parts = self.list(")", Self::tuple_part);
                match parts.len() {
                    0 => self.error_at(self.since(start), "expected an expression between the brackets"),
                    1 => return Expr { span: self.since(start), ..parts.remove(0).value },
                    _ => {}
                }
                ExprKind::Tuple(parts)
            }
            _ => self.other_primary(),
        };
        self.finish(start, kind)
    }

    fn other_primary(&mut self) -> ExprKind<'s> {
        match self.peek(0) {
            "var" if self.peek(1) == "(" => self.declared_tuple(),
            "from" if self.at_query() => *self.query().kind,
            word if self.at_name() || is_type_keyword(word) || matches!(word, "this" | "base") => {
                ExprKind::Name(self.bump_name(), self.call_type_arguments())
            }
            "true" | "false" => ExprKind::Bool(self.bump().text == "true"),
            "null" => {
                self.bump();
                ExprKind::Null
            }
            "default" => {
                self.bump();
                ExprKind::Default(if self.is("(") { Some(self.bracketed_type()) } else { None })
            }
            "sizeof" => {
                self.bump();
                ExprKind::SizeOf(self.bracketed_type())
            }
            "unchecked" => {
                self.bump();
                *self.nested(1, Self::primary).kind
            }
            "new" | "stackalloc" => self.creation(),
            "throw" => {
                self.bump();
                ExprKind::Throw(if self.is(";") { None } else { Some(self.expression()) })
            }
            "[" => {
                self.bump();
                ExprKind::List(self.list("]", Self::list_item))
            }
            "checked" => self.refuse_keyword("integers wrap round"),
            "delegate" => self.anonymous_method(),
            // The methods that take one are generic here, so it stands for a value of the type.
            "typeof" if self.is_enum_argument() => {
                self.bump();
                ExprKind::Default(Some(self.bracketed_type()))
            }
            "typeof" => self.refuse_keyword("test a value with `is`"),
            _ => {
                self.expected("an expression");
                ExprKind::Error
            }
        }
    }

    /// At the first argument of `Enum.Name(`.
    fn is_enum_argument(&self) -> bool {
        self.at >= 4 && self.text_at(self.at - 4) == "Enum" && self.text_at(self.at - 1) == "("
    }

    fn list_item(&mut self) -> Expr<'s> {
        let start = self.span();
        if !self.eat("..") {
            return self.expression();
        }
        let items = self.expression();
        self.finish(start, ExprKind::Spread(items))
    }

    fn declared_tuple(&mut self) -> ExprKind<'s> {
        let var = TypeRef::named(self.bump_name());
        self.declared_parts(&var)
    }

    /// The `(a, (b, c))` after `var`.
    fn declared_parts(&mut self, var: &TypeRef<'s>) -> ExprKind<'s> {
        self.bump();
        ExprKind::Tuple(self.list(")", |parser| {
            let start = parser.span();
            let kind = if parser.is("(") {
                parser.nested(LEVEL, |parser| Expr::new(parser.declared_parts(var), start)).kind
            } else {
                ExprKind::Declare(var.clone(), parser.name()).into()
            };
            Argument { name: None, mode: Mode::Value, value: parser.finish(start, *kind) }
        }))
    }

    fn bracketed_type(&mut self) -> TypeRef<'s> {
        self.expect("(");
        let ty = self.type_ref();
        self.expect(")");
        ty
    }

    /// Skips a keyword and the bracket after it.
    fn refuse_keyword(&mut self, help: &str) -> ExprKind<'s> {
        let word = self.bump_name();
        self.unsupported(word.span, &format!("`{}` is", word.text), help);
        self.skip_group();
        ExprKind::Error
    }

    pub(super) fn member_initialisers(&mut self) -> Vec<Expr<'s>> {
        if !self.eat("{") {
            return Vec::new();
        }
        self.nested(LEVEL, |parser| parser.list("}", Self::member_initialiser))
    }

    fn member_initialiser(&mut self) -> Expr<'s> {
        let start = self.span();
        let key_end = if self.is("[") { self.skip_brackets(self.at) } else { None };
        if key_end.is_none_or(|after| self.text_at(after) != "=") {
            return self.initialiser();
        }
        self.bump();
        let key = ExprKind::Key(self.arguments("]"));
        let key = self.finish(start, key);
        self.bump();
        let value = self.initialiser();
        self.finish(start, ExprKind::Assign(key, None, value))
    }

    /// `new { a, Name = b }` is the tuple `(a, Name: b)`.
    fn anonymous_object(&mut self) -> ExprKind<'s> {
        let part = |item: Expr<'s>| match *item.kind {
            ExprKind::Assign(target, None, value) => {
                Argument { name: target.name(), mode: Mode::Value, value }
            }
            _ => Argument { name: item.last_name(), mode: Mode::Value, value: item },
        };
        ExprKind::Tuple(self.member_initialisers().into_iter().map(part).collect())
    }

    /// `new` or `stackalloc`, with what follows.
    fn creation(&mut self) -> ExprKind<'s> {
        let on_stack = self.bump().text == "stackalloc";
        if self.is("{") {
            return self.anonymous_object();
        }
        // `new[] { 1, 2 }`
        if let Some(rank) = self.rank_at(self.at) {
            self.at += rank + 1;
            return self.array_creation(None, Vec::new(), on_stack);
        }
        // `new(1, 2)`
        if self.is("(") && !self.at_array_of_tuples() {
            return self.object_creation(None);
        }

        let ty = self.type_ref();
        if self.eat("[") {
            self.sized_array_creation(ty, on_stack)
        } else if matches!(ty.kind, TypeKind::Array(..)) {
            self.array_creation(Some(ty), Vec::new(), on_stack)
        } else {
            self.object_creation(Some(ty))
        }
    }

    /// `(int, int)[3]` or `(int, int)[]`
    fn at_array_of_tuples(&self) -> bool {
        self.skip_type(self.at)
            .is_some_and(|after| self.text_at(after) == "[" || self.text_at(after - 1) == "]")
    }

    /// `new T[4, 4]` or `new T[4][]`, from after the first `[`.
    fn sized_array_creation(&mut self, element: TypeRef<'s>, on_stack: bool) -> ExprKind<'s> {
        if let Some(name) = element.last_name() {
            self.tree.object_types.push(name.text);
        }
        let lengths = self.list("]", Self::expression);
        let element = self.array_suffixes(element);
        let rank = lengths.len().clamp(1, RANK_LIMIT) as u8;
        let ty = TypeRef { span: element.span, kind: TypeKind::Array(Box::new(element), rank) };
        self.array_creation(Some(ty), lengths, on_stack)
    }

    fn array_creation(
        &mut self,
        ty: Option<TypeRef<'s>>,
        lengths: Vec<Expr<'s>>,
        on_stack: bool,
    ) -> ExprKind<'s> {
        let items = if self.is("{") { Some(self.initialiser()) } else { None };
        if items.is_none() && lengths.is_empty() {
            self.expected("a length in the brackets, or the items in `{ }`");
            return ExprKind::Error;
        }
        ExprKind::NewArray(NewArray { ty, lengths, items, on_stack })
    }

    fn object_creation(&mut self, ty: Option<TypeRef<'s>>) -> ExprKind<'s> {
        let arguments = if !self.is("{") && self.expect("(") { self.arguments(")") } else { Vec::new() };
        ExprKind::New(New { ty, arguments, initialisers: self.member_initialisers() })
    }
}
