//! Fields, methods and properties. Properties, indexers and operators become fields and methods.

use super::ast::*;
use super::declarations::{Head, Owner};
use super::lexer::TokenKind;
use super::parser::Parser;

/// What stands between a property's braces.
#[derive(Default)]
struct Accessors<'s> {
    methods: Vec<Method<'s>>,
    has_public_setter: bool,
}

impl<'s> Parser<'s> {
    /// Adds what one declaration declares: `int a, b;` is two members, and so is a property with a getter and a setter.
    pub(super) fn member(&mut self, owner: Option<Owner<'s>>, members: &mut Vec<Member<'s>>) {
        if self.token().kind == TokenKind::Pragma {
            self.error_at(self.span(), "`#pragma acc` belongs inside a method, just before a `for` loop");
            return;
        }
        let mut head = self.head();
        let is_in_interface = owner.is_some_and(|owner| owner.is_interface);
        let owner = owner.map(|owner| owner.name);
        if is_in_interface {
            head.modifiers.public = true;
        }
        match self.peek(0) {
            "class" | "struct" | "enum" | "interface" => members.push(self.type_decl(head)),
            "record" if self.is_before_word() => members.push(self.type_decl(head)),
            "delegate" => members.push(self.delegate_decl(head)),
            "~" => {
                self.unsupported(self.span(), "finalisers are", "arrays and objects are freed by themselves");
                self.recover();
            }
            "implicit" | "explicit" => members.push(self.conversion(head)),
            word if Some(word) == owner && self.peek(1) == "(" => {
                let name = self.bump_name();
                members.push(self.method(head, MethodKind::Constructor, None, name));
            }
            "}" => self.expected("a field or a method"),
            _ => match self.why_no_member(owner) {
                Some(message) => {
                    self.error_at(self.span(), message);
                    self.recover();
                }
                None if is_in_interface => self.interface_member(head, members),
                None => self.typed_member(head, members),
            },
        }
    }

    /// It is abstract without a body, and virtual with one.
    fn interface_member(&mut self, mut head: Head<'s>, members: &mut Vec<Member<'s>>) {
        let first = members.len();
        head.modifiers.is_abstract |= !head.modifiers.is_static;
        self.typed_member(head, members);
        for member in &mut members[first..] {
            if member.modifiers.is_abstract && member.method().is_some_and(|method| method.body.is_some()) {
                member.modifiers.is_abstract = false;
                member.modifiers.is_virtual = true;
            }
        }
    }

    /// Passes over the `IShape.` of `IShape.Area`, and gives it.
    fn explicit_interface(&mut self) -> Option<TypeRef<'s>> {
        let mut after = self.at + 1;
        let mut interface = None;
        while self.at_name() {
            if self.peek(1) == "<"
                && let Some(past_arguments) = self.skip_type_arguments(self.at + 1)
            {
                after = past_arguments;
            }
            if self.text_at(after) != "." {
                break;
            }
            let name = self.bump_name();
            interface =
                Some(TypeRef { kind: TypeKind::Named(vec![name], self.type_arguments()), span: name.span });
            self.bump();
            after = self.at + 1;
        }
        interface
    }

    /// Guesses what was meant by something that does not start with a type and a name.
    fn why_no_member(&self, owner: Option<&str>) -> Option<&'static str> {
        let after_type = self.skip_type(self.at).map(|index| self.text_at(index));
        if after_type.is_some_and(|next| !matches!(next, "(" | "=" | "+=" | "[")) {
            return None;
        }
        Some(match (owner, after_type) {
            (Some(_), Some("(")) => {
                "a method needs a result type, such as `void`; a call belongs inside a method"
            }
            (_, Some("[")) => "an array's length goes with its value: `float[] a = new float[8];`",
            (None, _) => {
                "expected a class; statements belong in a method, such as `Start`, of a class that derives from `Script`"
            }
            _ => "expected a field or a method; statements belong inside a method",
        })
    }

    /// `implicit operator T(...)`
    fn conversion(&mut self, head: Head<'s>) -> Member<'s> {
        let name = self.bump_name();
        self.expect("operator");
        let result = self.type_ref();
        self.method(head, MethodKind::Operator, Some(result), name)
    }

    /// An operator, a method, a property or fields.
    fn typed_member(&mut self, mut head: Head<'s>, members: &mut Vec<Member<'s>>) {
        let type_mention = self.next_type_mention();
        let ty = self.type_ref();
        self.refuse_pointer();
        if self.eat("operator") {
            let mut name = self.bump_name();
            if name.text == ">" && self.eat(">") {
                name.text = ">>";
            }
            members.push(self.method(head, MethodKind::Operator, Some(ty), name));
            return;
        }

        // The members of .NET's interfaces from before generics repeat those of the generic ones, so they are dropped.
        let mut dropped = Vec::new();
        let interface = self.explicit_interface();
        let is_redundant = interface.as_ref().is_some_and(|interface| {
            let is_generic =
                matches!(&interface.kind, TypeKind::Named(_, arguments) if !arguments.is_empty());
            !is_generic && (interface.is("IEnumerable") || interface.is("IEnumerator"))
        });
        let members = if is_redundant { &mut dropped } else { members };
        head.modifiers.public |= interface.is_some();
        let name = if self.is("this") { self.bump_name() } else { self.name() };
        match self.peek(0) {
            "(" | "<" => members.push(self.method(head, MethodKind::Ordinary, Some(ty), name)),
            "{" | "=>" => self.property(head, ty, name, members),
            "[" if name.text == "this" => self.property(head, ty, name, members),
            _ => self.fields(head, ty, name, type_mention, members),
        }
    }

    fn refuse_pointer(&mut self) {
        if self.is("*") {
            self.unsupported(self.span(), "pointers are", "use arrays and `ref`");
            self.bump();
        }
    }

    fn fields(
        &mut self,
        head: Head<'s>,
        ty: TypeRef<'s>,
        mut name: Name<'s>,
        type_mention: usize,
        members: &mut Vec<Member<'s>>,
    ) {
        let mut mentions = vec![type_mention];
        let mut all_made_at_once = true;
        loop {
            self.refuse_length_after_name();
            let mention_in_value = self.next_type_mention();
            let value = self.optional("=", Self::initialiser);
            match value.as_ref().and_then(Expr::as_new) {
                Some(New { ty: Some(_), .. }) => mentions.push(mention_in_value),
                Some(New { ty: None, .. }) => {}
                None => all_made_at_once = false,
            }
            members.push(self.member_of(head.clone(), name, MemberKind::Field(ty.clone(), value)));
            if !self.eat(",") {
                break;
            }
            name = self.name();
        }

        // `Solver solver = new Solver();` can be an instance that is fixed when the script compiles.
        let is_plain_type = matches!(&ty.kind, TypeKind::Named(_, arguments) if arguments.is_empty());
        if is_plain_type && all_made_at_once && !head.modifiers.is_static {
            for mention in mentions {
                self.forget_type_mention(mention);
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

    pub(super) fn parameters(&mut self, close: &str) -> Vec<Parameter<'s>> {
        self.list(close, Self::parameter)
    }

    fn parameter(&mut self) -> Parameter<'s> {
        self.attributes();
        let mode = self.parameter_mode();
        let ty = self.type_ref();
        self.refuse_pointer();
        let name = self.name();
        if self.eat(":") {
            let help =
                "a kernel's first parameter is the thread's id; `Group.Id` and `Group.LocalId` give the rest";
            self.unsupported(self.span(), "HLSL's semantics are", help);
            self.bump();
        }
        Parameter { mode, ty, name, default: self.optional("=", Self::expression) }
    }

    /// The last word decides, so `ref readonly` is `in`.
    pub(super) fn parameter_mode(&mut self) -> Mode {
        let mut mode = Mode::Value;
        loop {
            mode = match self.peek(0) {
                "ref" => Mode::Ref,
                "inout" if self.is_name_at(self.at + 2) => Mode::Ref,
                "out" => Mode::Out,
                "in" | "readonly" => Mode::In,
                "this" => Mode::This,
                "params" => Mode::Params,
                "scoped" if self.skip_declared(self.at + 1).is_some() => mode,
                _ => return mode,
            };
            self.bump();
        }
    }

    /// All that follows a method's name.
    pub(super) fn method(
        &mut self,
        head: Head<'s>,
        kind: MethodKind,
        result: Option<TypeRef<'s>>,
        name: Name<'s>,
    ) -> Member<'s> {
        let type_parameters = self.type_parameters();
        let parameters = if self.expect("(") { self.parameters(")") } else { Vec::new() };
        let chain =
            if kind == MethodKind::Constructor && self.eat(":") { self.constructor_chain() } else { None };
        self.skip_constraints();
        let (body, is_iterator) = self.body();
        let method = Method { kind, result, type_parameters, parameters, chain, body, is_iterator };
        self.member_of(head, name, MemberKind::Method(method))
    }

    fn constructor_chain(&mut self) -> Option<Chain<'s>> {
        if !matches!(self.peek(0), "base" | "this") {
            self.expected("`base` or `this`");
        }
        let target = self.bump_name();
        if self.expect("(") { Some(Chain { target, arguments: self.arguments(")") }) } else { None }
    }

    /// With whether it has a `yield` of its own.
    fn body(&mut self) -> (Option<Body<'s>>, bool) {
        let outer_has_yield = std::mem::take(&mut self.has_yield);
        let body = self.block_or_arrow();
        (body, std::mem::replace(&mut self.has_yield, outer_has_yield))
    }

    fn block_or_arrow(&mut self) -> Option<Body<'s>> {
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

    /// Also an indexer.
    fn property(&mut self, head: Head<'s>, ty: TypeRef<'s>, name: Name<'s>, members: &mut Vec<Member<'s>>) {
        let indices = if self.eat("[") { self.parameters("]") } else { Vec::new() };
        let Some(accessors) = self.accessors(&ty, &indices) else { return };

        let has_no_code = accessors.methods.iter().all(|accessor| accessor.body.is_none());
        if has_no_code && !head.modifiers.is_abstract && indices.is_empty() {
            members.push(self.automatic_property(head, ty, name, &accessors));
            return;
        }
        for accessor in accessors.methods {
            members.push(self.member_of(head.clone(), name, MemberKind::Method(accessor)));
        }
    }

    /// `None` if the braces hold something else, which is then skipped.
    fn accessors(&mut self, ty: &TypeRef<'s>, indices: &[Parameter<'s>]) -> Option<Accessors<'s>> {
        let getter = |(body, is_iterator)| Method {
            is_iterator,
            ..Method::new(MethodKind::Getter, Some(ty.clone()), indices.to_vec(), body)
        };
        let mut accessors = Accessors::default();
        if self.is("=>") {
            accessors.methods.push(getter(self.body()));
            return Some(accessors);
        }
        if !self.expect("{") {
            return Some(accessors);
        }

        while !self.eat("}") {
            let is_hidden = matches!(self.peek(0), "private" | "protected" | "internal");
            self.head();
            if !matches!(self.peek(0), "get" | "set" | "init") {
                self.expected("`get` or `set`");
                // Most likely a method without its `()`: go back, to skip all of its body.
                if accessors.methods.is_empty() && self.text_at(self.at - 1) == "{" {
                    self.at -= 1;
                }
                self.skip_group();
                return None;
            }
            let word = self.bump_name();
            if word.text == "get" {
                accessors.methods.push(getter(self.body()));
            } else {
                let (body, _) = self.body();
                let name = Name { text: "value", span: word.span };
                let mut parameters = indices.to_vec();
                parameters.push(Parameter { mode: Mode::Value, ty: ty.clone(), name, default: None });
                accessors.methods.push(Method::new(MethodKind::Setter, None, parameters, body));
                accessors.has_public_setter = !is_hidden;
            }
        }
        Some(accessors)
    }

    /// `T Name { get; set; }` is a field. Its control can edit it only if other code could.
    fn automatic_property(
        &mut self,
        mut head: Head<'s>,
        ty: TypeRef<'s>,
        name: Name<'s>,
        accessors: &Accessors<'s>,
    ) -> Member<'s> {
        let value = self.optional("=", Self::initialiser);
        if value.is_some() {
            self.end_statement();
        }
        head.modifiers.is_property = true;
        head.modifiers.read_only |= accessors.methods.len() < 2;
        if !accessors.has_public_setter {
            let name = Name::generated("ReadOnly", name.span);
            head.attributes.push(Attribute { name, arguments: Vec::new(), span: name.span });
        }
        self.member_of(head, name, MemberKind::Field(ty, value))
    }
}
