//! Directives, attributes and declarations.

use crate::Diagnostic;
use crate::ast::{
    Attribute, Attributes, Declaration, DeclarationKind, DiagnosticFilter, Field, Function, Module, Name,
    Templated, Value, ValueKeyword,
};
use crate::lexer::Class;
use crate::parser::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn module(&mut self) -> Result<Module<'a>> {
        let mut module = Module::default();
        loop {
            if self.eat("enable") {
                module.enables.extend(self.extensions()?);
            } else if self.eat("requires") {
                module.requires.extend(self.extensions()?);
            } else if self.eat("diagnostic") {
                module.filters.push(self.diagnostic_filter()?);
                self.expect(";")?;
            } else {
                break;
            }
        }
        while self.peek().class != Class::End {
            if !self.eat(";") {
                module.declarations.push(self.declaration()?);
            }
        }
        Ok(module)
    }

    fn extensions(&mut self) -> Result<Vec<Name<'a>>> {
        const WHAT: &str = "the name of an extension";
        if self.at(";") {
            return Err(self.expected(WHAT));
        }
        self.list(";", |parser| parser.word(WHAT))
    }

    fn diagnostic_filter(&mut self) -> Result<DiagnosticFilter<'a>> {
        self.expect("(")?;
        let severity = self.word("`error`, `warning`, `info` or `off`")?;
        self.expect(",")?;
        let mut vendor = None;
        let mut rule = self.word("the name of a rule")?;
        if self.eat(".") {
            vendor = Some(rule);
            rule = self.word("the name of a rule")?;
        }
        self.eat(",");
        self.expect(")")?;
        Ok(DiagnosticFilter { severity, vendor, rule })
    }

    pub(super) fn attributes(&mut self) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while self.at("@") {
            let start = self.advance().range;
            if self.eat("diagnostic") {
                attributes.filters.push(self.diagnostic_filter()?);
                continue;
            }
            let name = self.word("the name of an attribute")?;
            let arguments = if self.at("(") { Some(self.arguments()?.0) } else { None };
            attributes.list.push(Attribute { name, arguments, range: self.since(start) });
        }
        Ok(attributes)
    }

    fn declaration(&mut self) -> Result<Declaration<'a>> {
        let start = self.peek().range;
        let attributes = self.attributes()?;
        let kind = match self.peek().text {
            "fn" => DeclarationKind::Function(self.function()?),
            "struct" => self.struct_declaration()?,
            _ => {
                let kind = self.simple_declaration()?;
                self.expect(";")?;
                kind
            }
        };
        Ok(Declaration { attributes, kind, range: self.since(start) })
    }

    /// One that a semicolon ends.
    fn simple_declaration(&mut self) -> Result<DeclarationKind<'a>> {
        Ok(match self.peek().text {
            "var" => DeclarationKind::Value(self.value(ValueKeyword::Var)?),
            "const" => DeclarationKind::Value(self.value(ValueKeyword::Const)?),
            "override" => DeclarationKind::Value(self.value(ValueKeyword::Override)?),
            "alias" => {
                self.advance();
                let name = self.name()?;
                self.expect("=")?;
                DeclarationKind::Alias { name, ty: self.ty()? }
            }
            "const_assert" => {
                self.advance();
                DeclarationKind::ConstAssert(self.expression()?)
            }
            _ => return Err(self.not_a_declaration()),
        })
    }

    fn not_a_declaration(&self) -> Diagnostic {
        let found = self.peek();
        match found.text {
            "enable" | "requires" | "diagnostic" => {
                Diagnostic::error(found.range, format!("`{}` must come before all declarations", found.text))
                    .with_help("move it to the top")
            }
            "let" => Diagnostic::error(found.range, "a `let` can stand only in a function")
                .with_help("write `const`, or `override` for a value that a launch may set"),
            _ => {
                let help = self.hint_for_start().unwrap_or_else(|| {
                    "one starts with `fn`, `struct`, `var`, `const`, `override`, `alias` or `const_assert`".into()
                });
                self.expected_or_help("a declaration", &help)
            }
        }
    }

    /// From its keyword on, without the semicolon.
    pub(super) fn value(&mut self, keyword: ValueKeyword) -> Result<Value<'a>> {
        let written = self.advance().text;
        let template = if keyword == ValueKeyword::Var { self.template()?.0 } else { Vec::new() };
        let name = self.name()?;
        if self.at_name() && matches!(self.peek_ahead(1).text, "=" | ";") {
            let help = format!("the type follows the name: `{written} {}: {}`", self.peek().text, name.text);
            return Err(self.expected("`:` or `=`").with_help(help));
        }
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        if self.at("[") {
            return Err(self.expected_or_help("`=` or `;`", "write an array's type as `array<f32, 4>`"));
        }
        let initializer = if self.eat("=") { Some(self.expression()?) } else { None };
        if initializer.is_none() && matches!(keyword, ValueKeyword::Let | ValueKeyword::Const) {
            let help = format!("a `{written}` needs its value at once; a `var` can get one later");
            return Err(self.expected_or_help("`=`", &help));
        }
        Ok(Value { keyword, template, name, ty, initializer })
    }

    fn ty(&mut self) -> Result<Templated<'a>> {
        if !self.at_name() {
            return Err(self.expected("a type"));
        }
        let ty = self.templated()?.0;
        if self.at("<") {
            return Err(Diagnostic::error(self.peek().range, "this `<` has no `>` to close it"));
        }
        Ok(ty)
    }

    fn struct_declaration(&mut self) -> Result<DeclarationKind<'a>> {
        self.advance();
        let name = self.name()?;
        self.expect("{")?;
        let members = self.list("}", Self::field)?;
        if members.is_empty() {
            return Err(Diagnostic::error(name.range, format!("the struct `{}` needs a member", name.text)));
        }
        Ok(DeclarationKind::Struct { name, members })
    }

    fn field(&mut self) -> Result<Field<'a>> {
        let attributes = self.attributes()?;
        let name = self.name()?;
        if !self.eat(":") {
            return Err(self.expected_or_help("`:`", "the type follows the name, as in `count: u32`"));
        }
        Ok(Field { attributes, name, ty: self.ty()? })
    }

    fn function(&mut self) -> Result<Function<'a>> {
        self.advance();
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::field)?;
        let mut result_attributes = Attributes::default();
        let mut result = None;
        if self.eat("->") {
            result_attributes = self.attributes()?;
            result = Some(self.ty()?);
        }
        if self.at(";") {
            return Err(
                self.expected_or_help("`{`", "WGSL needs no prototypes: functions stand in any order")
            );
        }
        if self.at(":") {
            return Err(self.expected_or_help("`->` or `{`", "the result's type follows `->`"));
        }
        Ok(Function { name, parameters, result_attributes, result, body: self.block()? })
    }
}
