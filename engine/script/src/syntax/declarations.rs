//! Types and their members. Properties, indexers, operators and primary constructors become fields and methods.

use warpscope_base::source::Span;

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser};

/// What stands before a member's type.
#[derive(Clone)]
pub(super) struct Head<'s> {
    pub start: Span,
    pub attributes: Vec<Attribute<'s>>,
    pub modifiers: Modifiers,
}

fn method<'s>(kind: MethodKind, result: Option<TypeRef<'s>>, parameters: Vec<Parameter<'s>>) -> Method<'s> {
    Method { kind, result, type_parameters: Vec::new(), parameters, chain: None, body: None }
}

impl<'s> Parser<'s> {
    fn member_of(&self, head: Head<'s>, name: Name<'s>, kind: MemberKind<'s>) -> Member<'s> {
        Member {
            name,
            attributes: head.attributes,
            modifiers: head.modifiers,
            kind,
            span: self.since(head.start),
        }
    }

    /// The members of a type, up to its `}`; or with no owner, those of the file.
    pub(super) fn members(&mut self, owner: Option<&'s str>) -> Vec<Member<'s>> {
        let (mut members, mut open_namespaces) = (Vec::new(), 0);
        while !self.ended() {
            let before = self.at;
            match self.peek(0) {
                "}" if owner.is_some() => break,
                "}" if open_namespaces == 0 => self.error_at(self.span(), "this `}` closes nothing"),
                "}" => open_namespaces -= 1,
                ";" => {}
                "global" if self.peek(1) == "using" => {}
                "using" => members.extend(self.using()),
                "namespace" if owner.is_none() => {
                    self.bump();
                    self.namespace_path();
                    if !self.eat(";") && self.expect("{") {
                        open_namespaces += 1;
                    }
                }
                _ => self.member(owner, &mut members),
            }
            if self.at == before {
                self.bump();
            }
        }
        if open_namespaces > 0 {
            self.expected("`}`");
        }
        members
    }

    fn namespace_path(&mut self) {
        loop {
            let name = self.name();
            self.tree.namespaces.push(name.text);
            if !self.eat(".") {
                break;
            }
        }
    }

    fn using(&mut self) -> Option<Member<'s>> {
        let head = Head { start: self.span(), attributes: Vec::new(), modifiers: Modifiers::default() };
        self.bump();
        let mut alias = None;
        if self.eat("static") {
            let imported = self.type_ref().last_name();
            self.tree.static_imports.extend(imported);
        } else if self.peek(1) == "=" {
            let name = self.name();
            self.bump();
            let ty = self.type_ref();
            alias = (!ty.is(name.text)).then(|| self.member_of(head, name, MemberKind::Alias(ty)));
        } else {
            self.namespace_path();
        }
        self.expect(";");
        alias
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute<'s>> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            if self.peek(1) == ":" {
                self.at += 2;
            }
            attributes.extend(self.list("]", |parser| {
                let (start, mut name) = (parser.span(), parser.name());
                while parser.eat(".") {
                    name = parser.name();
                }
                name.text = name.text.strip_suffix("Attribute").unwrap_or(name.text);
                let mut arguments = if parser.eat("(") { parser.arguments(")") } else { Vec::new() };
                for argument in &mut arguments {
                    if let ExprKind::Assign(target, None, value) = &*argument.value.kind {
                        (argument.name, argument.value) = (target.name(), value.clone());
                    }
                }
                Attribute { name, arguments, span: parser.since(start) }
            }));
        }
        attributes
    }

    pub(super) fn head(&mut self) -> Head<'s> {
        let (start, attributes, mut modifiers) = (self.span(), self.attributes(), Modifiers::default());
        loop {
            let before_word = self.token_at(self.at + 1).kind == TokenKind::Word;
            match self.peek(0) {
                "public" => modifiers.public = true,
                "protected" | "internal" => modifiers.protected = true,
                "static" => modifiers.is_static = true,
                "const" => modifiers.constant = true,
                "readonly" => modifiers.read_only = true,
                "abstract" => modifiers.is_abstract = true,
                "virtual" => modifiers.is_virtual = true,
                "override" => modifiers.is_override = true,
                "new" => modifiers.hides = true,
                "partial" if before_word => modifiers.partial = true,
                "private" | "sealed" | "volatile" => {}
                "required" | "inline" if before_word => {}
                "ref" if self.peek(1) == "struct" => {}
                "ref" => self.unsupported(
                    self.span(),
                    "`ref` results are",
                    "return the index, or take a `ref` parameter",
                ),
                "async" if before_word => {
                    self.unsupported(self.span(), "`async` is", "a read waits for the GPU by itself");
                }
                "unsafe" | "fixed" => {
                    let what = format!("`{}` code and pointers are", self.peek(0));
                    self.unsupported(self.span(), &what, "use arrays and `ref`");
                }
                "extern" => self.unsupported(self.span(), "`extern` is", "write the method in the script"),
                "groupshared" | "__shared__" if before_word => {
                    let what = format!("`{}` is", self.peek(0));
                    self.unsupported(self.span(), &what, "write `[GroupShared(256)] float[] tile;`");
                }
                "__global__" => {
                    self.unsupported(self.span(), "`__global__` is", "write `[Kernel] void Name(uint i)`")
                }
                _ => return Head { start, attributes, modifiers },
            }
            self.bump();
        }
    }

    fn member(&mut self, owner: Option<&'s str>, members: &mut Vec<Member<'s>>) {
        if self.token().kind == TokenKind::Pragma {
            return self
                .error_at(self.span(), "`#pragma acc` belongs inside a method, just before a `for` loop");
        }
        let head = self.head();
        match self.peek(0) {
            "class" | "struct" | "enum" | "interface" => return members.push(self.type_decl(head)),
            "record" if self.token_at(self.at + 1).kind == TokenKind::Word => {
                return members.push(self.type_decl(head));
            }
            "delegate" | "event" | "~" => {
                let what =
                    if self.is("~") { "finalisers are".into() } else { format!("`{}` is", self.peek(0)) };
                self.unsupported(
                    self.span(),
                    &what,
                    "call a method, or override a `virtual` one of a `Library`",
                );
                return self.recover();
            }
            "implicit" | "explicit" => {
                let name = self.bump_name();
                self.expect("operator");
                let result = self.type_ref();
                return members.push(self.method(head, MethodKind::Operator, Some(result), name));
            }
            word if Some(word) == owner && self.peek(1) == "(" => {
                let name = self.bump_name();
                return members.push(self.method(head, MethodKind::Constructor, None, name));
            }
            "}" => return self.expected("a field or a method"),
            _ => {}
        }
        let after_type = self.skip_type(self.at, 0).map(|index| self.token_at(index).text);
        if after_type.is_none_or(|next| matches!(next, "(" | "=" | "+=" | "[")) {
            let message = match (owner, after_type) {
                (Some(_), Some("(")) => {
                    "a method needs a result type, such as `void`; a call belongs inside a method"
                }
                (_, Some("[")) => "an array's length goes with its value: `float[] a = new float[8];`",
                (None, _) => {
                    "expected a class; statements belong in a method, such as `Start`, of a class that derives from `Script`"
                }
                _ => "expected a field or a method; statements belong inside a method",
            };
            self.error_at(self.span(), message);
            return self.recover();
        }
        let mentions = self.tree.object_types.len();
        let ty = self.type_ref();
        if self.is("*") {
            self.unsupported(self.span(), "pointers are", "use arrays and `ref`");
            self.bump();
        }
        if self.eat("operator") {
            let mut name = self.bump_name();
            if name.text == ">" && self.eat(">") {
                name.text = ">>";
            }
            return members.push(self.method(head, MethodKind::Operator, Some(ty), name));
        }
        let name = if self.is("this") { self.bump_name() } else { self.name() };
        match self.peek(0) {
            "(" | "<" => members.push(self.method(head, MethodKind::Ordinary, Some(ty), name)),
            "{" | "=>" => self.property(head, ty, name, members),
            "[" if name.text == "this" => self.property(head, ty, name, members),
            _ => self.fields(head, ty, name, mentions, members),
        }
    }

    fn fields(
        &mut self,
        head: Head<'s>,
        ty: TypeRef<'s>,
        mut name: Name<'s>,
        mentions: usize,
        members: &mut Vec<Member<'s>>,
    ) {
        let (mut plain, mut made) =
            (matches!(&ty.kind, TypeKind::Named(_, arguments) if arguments.is_empty()), Vec::new());
        loop {
            self.refuse_length_after_name();
            let first_mention = self.tree.object_types.len();
            let value = self.eat("=").then(|| self.initialiser());
            match value.as_ref().map(|it| &*it.kind) {
                Some(ExprKind::New(new)) => made.extend(new.ty.as_ref().map(|_| first_mention)),
                _ => plain = false,
            }
            members.push(self.member_of(head.clone(), name, MemberKind::Field(ty.clone(), value)));
            if !self.eat(",") {
                break;
            }
            name = self.name();
        }
        for index in made.into_iter().chain([mentions]).filter(|_| plain && !head.modifiers.is_static) {
            if let Some(mention) = self.tree.object_types.get_mut(index) {
                *mention = "";
            }
        }
        self.end_statement();
    }

    pub(super) fn refuse_length_after_name(&mut self) {
        if self.is("[") && !self.token().starts_line {
            let message = "the brackets go with the type: `float[] a = new float[8];`, or in a kernel \
                           `Span<float> a = stackalloc float[8];`";
            self.error_at(self.span(), message);
            self.skip_group();
        }
    }

    fn type_parameters(&mut self) -> Vec<Name<'s>> {
        if self.eat("<") { self.list(">", Self::name) } else { Vec::new() }
    }

    /// Generic code is checked for each type that it is used with, so constraints add nothing.
    fn skip_constraints(&mut self) {
        if self.is("where") {
            while !matches!(self.peek(0), "{" | "=>" | ";" | "}" | "") {
                self.bump();
            }
        }
    }

    fn parameters(&mut self, close: &str) -> Vec<Parameter<'s>> {
        self.list(close, |parser| {
            parser.attributes();
            let mut mode = Mode::Value;
            loop {
                mode = match parser.peek(0) {
                    "ref" => Mode::Ref,
                    "inout" if parser.is_name_at(parser.at + 2) => Mode::Ref,
                    "out" => Mode::Out,
                    "in" | "readonly" => Mode::In,
                    "this" => Mode::This,
                    "params" => Mode::Params,
                    _ => break,
                };
                parser.bump();
            }
            let ty = parser.type_ref();
            if parser.is("*") {
                parser.unsupported(parser.span(), "pointers are", "use arrays and `ref`");
                parser.bump();
            }
            let name = parser.name();
            if parser.eat(":") {
                let help = "a kernel's first parameter is the thread's id; `Group.Id` and `Group.LocalId` give the rest";
                parser.unsupported(parser.span(), "HLSL's semantics are", help);
                parser.bump();
            }
            Parameter { mode, ty, name, default: parser.eat("=").then(|| parser.expression()) }
        })
    }

    pub(super) fn method(
        &mut self,
        head: Head<'s>,
        kind: MethodKind,
        result: Option<TypeRef<'s>>,
        name: Name<'s>,
    ) -> Member<'s> {
        let type_parameters = self.type_parameters();
        let parameters = if self.expect("(") { self.parameters(")") } else { Vec::new() };
        let mut method = Method { type_parameters, ..method(kind, result, parameters) };
        if kind == MethodKind::Constructor && self.eat(":") {
            if !matches!(self.peek(0), "base" | "this") {
                self.expected("`base` or `this`");
            }
            let target = self.bump_name();
            method.chain = self.expect("(").then(|| (target, self.arguments(")")));
        }
        self.skip_constraints();
        method.body = self.body();
        self.member_of(head, name, MemberKind::Method(method))
    }

    fn body(&mut self) -> Option<Body<'s>> {
        if self.eat(";") {
            return None;
        }
        let start = self.span();
        if self.is("{") {
            let block = self.block();
            return Some(Body::Block(block, self.since(start)));
        }
        if !self.eat("=>") {
            self.expected("`{` or `=>`");
            return Some(Body::Expr(Expr::new(ExprKind::Error, start)));
        }
        let value = self.expression();
        self.end_statement();
        Some(Body::Expr(value))
    }

    fn property(
        &mut self,
        mut head: Head<'s>,
        ty: TypeRef<'s>,
        name: Name<'s>,
        members: &mut Vec<Member<'s>>,
    ) {
        let indices = if self.eat("[") { self.parameters("]") } else { Vec::new() };
        let getter = |body| Method { body, ..method(MethodKind::Getter, Some(ty.clone()), indices.clone()) };
        let (mut accessors, mut public_setter) = (Vec::new(), false);
        if self.is("=>") {
            accessors.push((name.span, getter(self.body())));
        } else if self.expect("{") {
            while !self.eat("}") {
                let hidden = matches!(self.peek(0), "private" | "protected" | "internal");
                self.head();
                if !matches!(self.peek(0), "get" | "set" | "init") {
                    self.expected("`get` or `set`");
                    self.at -= usize::from(accessors.is_empty() && self.token_at(self.at - 1).text == "{");
                    return self.skip_group();
                }
                let (word, body) = (self.bump_name(), self.body());
                if word.text == "get" {
                    accessors.push((word.span, getter(body)));
                } else {
                    public_setter = !hidden;
                    let name = Name { text: "value", span: word.span };
                    let value = Parameter { mode: Mode::Value, ty: ty.clone(), name, default: None };
                    let parameters = indices.iter().cloned().chain([value]).collect();
                    accessors
                        .push((word.span, Method { body, ..method(MethodKind::Setter, None, parameters) }));
                }
            }
        }
        if accessors.iter().all(|(_, it)| it.body.is_none())
            && !head.modifiers.is_abstract
            && indices.is_empty()
        {
            let value = self.eat("=").then(|| self.initialiser());
            if value.is_some() {
                self.end_statement();
            }
            head.modifiers.read_only |= accessors.len() < 2;
            if !public_setter {
                let name = Name { text: "ReadOnly", span: Span { end: name.span.start, ..name.span } };
                head.attributes.push(Attribute { name, arguments: Vec::new(), span: name.span });
            }
            return members.push(self.member_of(head, name, MemberKind::Field(ty, value)));
        }
        members.extend(
            accessors.into_iter().map(|(_, it)| self.member_of(head.clone(), name, MemberKind::Method(it))),
        );
    }

    fn type_decl(&mut self, head: Head<'s>) -> Member<'s> {
        let record = self.eat("record");
        let word = match self.peek(0) {
            "struct" => TypeWord::Struct,
            "enum" => TypeWord::Enum,
            "interface" => TypeWord::Interface,
            _ => TypeWord::Class,
        };
        self.at += usize::from(!record || matches!(self.peek(0), "struct" | "class"));
        let name = self.name();
        let (type_parameters, mut bases, mut members) = (self.type_parameters(), Vec::new(), Vec::new());
        let primary = self.eat("(").then(|| self.parameters(")"));
        let mut chain = None;
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            let mentions = self.tree.object_types.len();
            bases.push(self.type_ref());
            if let Some(mention) = self.tree.object_types.get_mut(mentions) {
                *mention = "";
            }
            let target = Name { text: "base", span: self.span() };
            chain = chain.or(self.eat("(").then(|| (target, self.arguments(")"))));
        }
        if let Some(parameters) = primary {
            members = primary_constructor(name, parameters, chain, record);
        }
        self.skip_constraints();
        let open = self.span();
        if !self.eat(";") && self.expect("{") {
            if word == TypeWord::Enum {
                members = self.list("}", |parser| {
                    let (mut head, name) = (parser.head(), parser.name());
                    head.modifiers.public = true;
                    let value = parser.eat("=").then(|| parser.expression());
                    parser.member_of(head, name, MemberKind::Variant(value))
                });
            } else {
                members.extend(self.nested(LEVEL, |parser| parser.members(Some(name.text))));
                if !self.eat("}") {
                    self.error_at(open, format!("the `{{` of `{}` has no `}}`", name.text));
                }
            }
        }
        self.member_of(
            head,
            name,
            MemberKind::Type(TypeDecl { word, record, type_parameters, bases, members }),
        )
    }
}

/// A field for each parameter, and a constructor that sets them.
fn primary_constructor<'s>(
    name: Name<'s>,
    parameters: Vec<Parameter<'s>>,
    chain: Option<(Name<'s>, Vec<Argument<'s>>)>,
    public: bool,
) -> Vec<Member<'s>> {
    let member = |name: Name<'s>, public, kind| {
        let modifiers = Modifiers { public, ..Modifiers::default() };
        Member { name, attributes: Vec::new(), modifiers, kind, span: name.span }
    };
    let assign = |parameter: &Parameter<'s>| {
        let (name, span) = (parameter.name, parameter.name.span);
        let named = |name| Expr::new(ExprKind::Name(name, Vec::new()), span);
        let target = Expr::new(ExprKind::Member(named(Name { text: "this", span }), name, Vec::new()), span);
        Stmt { kind: StmtKind::Expr(Expr::new(ExprKind::Assign(target, None, named(name)), span)), span }
    };
    let body = Some(Body::Block(parameters.iter().map(assign).collect(), name.span));
    let mut members: Vec<_> =
        parameters.iter().map(|it| member(it.name, public, MemberKind::Field(it.ty.clone(), None))).collect();
    let constructor = Method { body, chain, ..method(MethodKind::PrimaryConstructor, None, parameters) };
    members.push(member(name, true, MemberKind::Method(constructor)));
    members
}
