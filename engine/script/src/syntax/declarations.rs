//! Namespaces, `using`, attributes, modifiers and the declarations of types.

use warpscope_base::source::Span;

use super::ast::*;
use super::parser::{LEVEL, Parser};

/// What stands before a member's type.
#[derive(Clone)]
pub(super) struct Head<'s> {
    pub start: Span,
    pub attributes: Vec<Attribute<'s>>,
    pub modifiers: Modifiers,
}

/// The type whose members are being read.
#[derive(Clone, Copy)]
pub(super) struct Owner<'s> {
    pub name: &'s str,
    pub is_interface: bool,
}

impl<'s> Parser<'s> {
    pub(super) fn member_of(&self, head: Head<'s>, name: Name<'s>, kind: MemberKind<'s>) -> Member<'s> {
        Member {
            name,
            attributes: head.attributes,
            modifiers: head.modifiers,
            kind,
            span: self.since(head.start),
        }
    }

    /// The members of a type, up to its `}`; or with no owner, those of the file.
    pub(super) fn members(&mut self, owner: Option<Owner<'s>>) -> Vec<Member<'s>> {
        let mut members = Vec::new();
        let mut open_namespaces = 0;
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
            // Whatever no rule has read is skipped, so that the loop ends.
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

    /// Only an alias makes a member.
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
            // Namespaces are flattened, so `using Random = System.Random;` says nothing.
            if !ty.is(name.text) {
                alias = Some(self.member_of(head, name, MemberKind::Alias(ty)));
            }
        } else {
            self.namespace_path();
        }
        self.expect(";");
        alias
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute<'s>> {
        let mut attributes = Vec::new();
        while self.eat("[") {
            // A target, as in `[field: Range(0, 1)]`.
            if self.peek(1) == ":" {
                self.at += 2;
            }
            attributes.extend(self.list("]", Self::attribute));
        }
        attributes
    }

    fn attribute(&mut self) -> Attribute<'s> {
        let start = self.span();
        let mut name = self.name();
        while self.eat(".") {
            name = self.name();
        }
        name.text = name.text.strip_suffix("Attribute").unwrap_or(name.text);

        let mut arguments = if self.eat("(") { self.arguments(")") } else { Vec::new() };
        // Here `Groups = 2` is a named argument.
        for argument in &mut arguments {
            if let ExprKind::Assign(target, None, value) = &*argument.value.kind {
                argument.name = target.name();
                argument.value = value.clone();
            }
        }
        Attribute { name, arguments, span: self.since(start) }
    }

    pub(super) fn head(&mut self) -> Head<'s> {
        let start = self.span();
        let attributes = self.attributes();
        let mut modifiers = Modifiers::default();
        loop {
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
                "partial" if self.is_before_word() => modifiers.partial = true,
                "private" | "sealed" | "volatile" | "event" => {}
                "required" | "inline" if self.is_before_word() => {}
                "ref" if self.peek(1) == "struct" => {}
                _ => match self.unsupported_modifier() {
                    Some((what, help)) => self.unsupported(self.span(), &what, help),
                    None => return Head { start, attributes, modifiers },
                },
            }
            self.bump();
        }
    }

    /// What to call the next word, and the help for it, if it is a modifier that the language lacks.
    fn unsupported_modifier(&self) -> Option<(String, &'static str)> {
        let word = self.peek(0);
        let help = match word {
            "ref" => {
                return Some(("`ref` results are".into(), "return the index, or take a `ref` parameter"));
            }
            "unsafe" | "fixed" => {
                return Some((format!("`{word}` code and pointers are"), "use arrays and `ref`"));
            }
            "async" if self.is_before_word() => "a read waits for the GPU by itself",
            "extern" => "write the method in the script",
            "groupshared" | "__shared__" if self.is_before_word() => {
                "write `[GroupShared(256)] float[] tile;`"
            }
            "__global__" => "write `[Kernel] void Name(uint i)`",
            _ => return None,
        };
        Some((format!("`{word}` is"), help))
    }

    pub(super) fn type_parameters(&mut self) -> Vec<Name<'s>> {
        let parameter = |parser: &mut Self| {
            // Variance: `in T`, `out T`.
            if matches!(parser.peek(0), "in" | "out") {
                parser.bump();
            }
            parser.name()
        };
        if self.eat("<") { self.list(">", parameter) } else { Vec::new() }
    }

    /// Generic code is checked for each type that it is used with, so constraints add nothing.
    pub(super) fn skip_constraints(&mut self) {
        if self.is("where") {
            while !self.ended() && !matches!(self.peek(0), "{" | "=>" | ";" | "}") {
                if self.peek(1) == ":" && matches!(self.peek(2), "struct" | "unmanaged") {
                    self.tree.struct_parameters.push(self.peek(0));
                }
                self.bump();
            }
        }
    }

    pub(super) fn type_decl(&mut self, head: Head<'s>) -> Member<'s> {
        let record = self.eat("record");
        let word = match self.peek(0) {
            "struct" => TypeWord::Struct,
            "enum" => TypeWord::Enum,
            "interface" => TypeWord::Interface,
            _ => TypeWord::Class,
        };
        // `record` may stand alone.
        if !record || matches!(self.peek(0), "struct" | "class") {
            self.bump();
        }
        let name = self.name();
        let type_parameters = self.type_parameters();
        let primary_parameters = self.optional("(", |parser| parser.parameters(")"));
        let (bases, chain) = self.bases();
        self.skip_constraints();

        let mut members = Vec::new();
        let open = self.span();
        if !self.eat(";") && self.expect("{") {
            if word == TypeWord::Enum {
                members = self.list("}", Self::variant);
            } else {
                let owner = Owner { name: name.text, is_interface: word == TypeWord::Interface };
                members.extend(self.nested(LEVEL, |parser| parser.members(Some(owner))));
                if !self.eat("}") {
                    self.error_at(open, format!("the `{{` of `{}` has no `}}`", name.text));
                }
            }
        }
        if let Some(parameters) = primary_parameters {
            let implied = primary_constructor(name, parameters, chain, record, &members);
            members.splice(0..0, implied);
        }
        self.member_of(
            head,
            name,
            MemberKind::Type(TypeDecl { word, record, type_parameters, bases, members }),
        )
    }

    /// `delegate Result Name(parameters);`
    pub(super) fn delegate_decl(&mut self, mut head: Head<'s>) -> Member<'s> {
        self.bump();
        let result = self.type_ref();
        let name = self.name();
        let type_parameters = self.type_parameters();
        let parameters = if self.expect("(") { self.parameters(")") } else { Vec::new() };
        self.skip_constraints();
        self.end_statement();
        let invoke = Member {
            name: Name::generated("Invoke", name.span),
            attributes: Vec::new(),
            modifiers: Modifiers { public: true, is_abstract: true, ..Modifiers::default() },
            kind: MemberKind::Method(Method::new(MethodKind::Ordinary, Some(result), parameters, None)),
            span: self.since(head.start),
        };
        head.modifiers.is_abstract = true;
        let decl = TypeDecl {
            word: TypeWord::Delegate,
            record: false,
            type_parameters,
            bases: Vec::new(),
            members: vec![invoke],
        };
        self.member_of(head, name, MemberKind::Type(decl))
    }

    /// The list after `:`, and the arguments that a primary constructor gives its base there.
    fn bases(&mut self) -> (Vec<TypeRef<'s>>, Option<Chain<'s>>) {
        let mut bases = Vec::new();
        let mut chain = None;
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            let mention = self.next_type_mention();
            let base = self.type_ref();
            self.tree.base_types.extend(base.last_name().map(|name| name.text));
            bases.push(base);
            self.forget_type_mention(mention);

            let target = Name { text: "base", span: self.span() };
            if self.eat("(") {
                let arguments = self.arguments(")");
                chain.get_or_insert(Chain { target, arguments });
            }
        }
        (bases, chain)
    }

    fn variant(&mut self) -> Member<'s> {
        let mut head = self.head();
        head.modifiers.public = true;
        let name = self.name();
        let value = self.optional("=", Self::expression);
        self.member_of(head, name, MemberKind::Variant(value))
    }
}

/// A field for each parameter, and a constructor that sets them. A record's fields are public. A parameter gets none
/// if the type has a member of its name, or if a record hands it on to its base.
fn primary_constructor<'s>(
    name: Name<'s>,
    parameters: Vec<Parameter<'s>>,
    chain: Option<Chain<'s>>,
    is_record: bool,
    written: &[Member<'s>],
) -> Vec<Member<'s>> {
    let member = |name: Name<'s>, public, kind| {
        let modifiers = Modifiers { public, ..Modifiers::default() };
        Member { name, attributes: Vec::new(), modifiers, kind, span: name.span }
    };
    let mut members = Vec::new();
    let mut assignments = Vec::new();
    let handed_on = chain.iter().flat_map(|chain| &chain.arguments);
    for parameter in &parameters {
        let name = parameter.name.text;
        let is_inherited = is_record && handed_on.clone().any(|argument| argument.value.is_named(name));
        if is_inherited || written.iter().any(|member| member.name.text == name) {
            continue;
        }
        members.push(member(parameter.name, is_record, MemberKind::Field(parameter.ty.clone(), None)));
        assignments.push(assign_to_field(parameter.name));
    }
    let body = Some(Body::Block(assignments, name.span));
    let constructor = Method { chain, ..Method::new(MethodKind::PrimaryConstructor, None, parameters, body) };
    members.push(member(name, true, MemberKind::Method(constructor)));
    members
}

/// `this.name = name;`
fn assign_to_field(name: Name<'_>) -> Stmt<'_> {
    let span = name.span;
    let this = Expr::new(ExprKind::Name(Name { text: "this", span }, Vec::new()), span);
    let field = Expr::new(ExprKind::Member(this, name, Vec::new()), span);
    let value = Expr::new(ExprKind::Name(name, Vec::new()), span);
    Stmt { kind: StmtKind::Expr(Expr::new(ExprKind::Assign(field, None, value), span)), span }
}
