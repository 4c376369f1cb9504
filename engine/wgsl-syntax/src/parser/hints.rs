//! What to write instead, where an error looks like a habit from C, GLSL, HLSL, Rust or early WGSL.

use crate::lexer::Class;
use crate::parser::Parser;
use crate::tokens::TokenKind;

impl Parser<'_> {
    /// For an error at the next token.
    pub(super) fn hint(&self) -> Option<String> {
        let found = self.peek();
        let after = self.peek_ahead(1);
        let before = self.next.checked_sub(1).map(|index| self.lexemes[index]);
        let follows_template = before.is_some_and(|before| before.class == Class::TemplateEnd);
        let starts_operand = match found.class {
            Class::Token(TokenKind::Number) => true,
            _ => self.at_name() && self.is_on_the_same_line(),
        };
        let hint = match (before.map_or("", |before| before.text), found.text, after.text) {
            (_, "?", _) => "WGSL has no `?:`: write `select(if_false, if_true, condition)`",
            (_, "#", _) => {
                "WGSL has no `#` directives of its own: one for the preprocessor must start its line"
            }
            (_, "[", "[") => "attributes are now written as `@group(0) @binding(0)`, and `[[block]]` is gone",
            (_, ":", ":") => "a path with `::` needs an `import` or an `#import` of its module",
            (_, "->", _) => "reach a member through a pointer as `pointer.member`",
            (_, "++" | "--", _) => "`++` and `--` follow a variable, as a statement of their own: `i++;`",
            ("==" | "!=", "=", _) => "compare with `==` or `!=`",
            ("let" | "var", "mut", _) => "a `var` can change, and a `let` cannot: there is no `mut`",
            (_, "as", _) if !matches!(after.text, "=" | ":") => {
                "convert with the type's name, as in `f32(x)`"
            }
            (_, "elseif" | "elif", _) => "write `else if`",
            _ if found.class == Class::Token(TokenKind::Text) => "WGSL has no strings",
            _ if found.class == Class::TemplateStart || (follows_template && starts_operand) => {
                "`a < b … > c` reads as a template list, like `array<f32, 4>`: put a comparison in brackets"
            }
            _ => return None,
        };
        Some(hint.into())
    }

    fn is_on_the_same_line(&self) -> bool {
        let between = self.text.get(self.previous.end as usize..self.peek().range.start as usize);
        between.is_some_and(|between| !between.contains('\n'))
    }

    /// For a word that starts no declaration or statement of WGSL's.
    pub(super) fn hint_for_start(&self) -> Option<String> {
        let first = self.peek();
        let second = self.peek_ahead(1);
        // Then the word is meant as a name.
        if matches!(second.text, "=" | "." | "[" | "+=" | "-=" | "*=" | "/=" | "++" | "--") {
            return None;
        }
        let hint = match first.text {
            "type" | "typedef" | "using" => "name a type with `alias Name = u32;`",
            "static_assert" => "write `const_assert`",
            "do" => "WGSL has no `do`: write `loop { … continuing { break if done; } }`",
            "fallthrough" => "cases never fall through: list several values in one, as `case 1, 2:`",
            "elseif" | "elif" => "write `else if`",
            "layout" | "uniform" | "buffer" | "cbuffer" if self.at_name_or_bracket(1) => {
                "declare a buffer as `@group(0) @binding(0) var<storage, read_write> name: Type;`"
            }
            "shared" | "groupshared" => "declare shared memory as `var<workgroup> name: Type;`",
            "import" => "an `import` stands at the top of a WESL file, before any declaration",
            _ if self.at_name() && second.is_word() && self.peek_ahead(2).text == "(" => {
                return Some(format!("declare a function as `fn {}(name: Type) -> Type`", second.text));
            }
            _ if self.at_name() && second.is_word() && matches!(self.peek_ahead(2).text, "=" | ";" | "[") => {
                return Some(format!("the type follows the name: `var {}: Type`", second.text));
            }
            _ => return None,
        };
        Some(hint.into())
    }

    fn at_name_or_bracket(&self, ahead: usize) -> bool {
        self.peek_ahead(ahead).is_word() || (self.at("layout") && self.peek_ahead(ahead).text == "(")
    }
}
