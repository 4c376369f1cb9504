//! The syntax of watch expressions: what C#, WGSL and HLSL have in common.

use logos::Logos;
use warpscope_base::layout::Scalar;
use warpscope_base::value::Value;

/// Bounds the tree's depth too, and so the stack that evaluating and dropping it take.
const MOST_TOKENS: usize = 200;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"[0-9]+[uUi]?|0[xX][0-9a-fA-F]+[uUi]?")]
    Integer,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[fFh]?|[0-9]+([eE][+-]?[0-9]+[fFh]?|[fFh])")]
    Float,
    #[regex(r"([A-Za-z_]|[^\x00-\x7f\s])([A-Za-z_0-9]|[^\x00-\x7f\s])*")]
    Name,
    #[regex(r"&&|\|\||[=!<>]=|<<|>>|[-+*/%&|^~!<>?:.,()\[\]=]")]
    Sign,
}

/// Loosest first.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Literal(Value),
    Name(String),
    Member(Box<Self>, String),
    Index(Box<Self>, Box<Self>),
    /// A function, a cast or a prefix operator.
    Call(String, Vec<Self>),
    Binary(&'static str, Box<Self>, Box<Self>),
    Choice(Box<[Self; 3]>),
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = Vec::new();
        for (token, range) in Token::lexer(text).spanned() {
            let Ok(token) = token else {
                let rest = text.get(range.start..).and_then(|rest| rest.chars().next());
                return Err(format!("`{}` has no meaning here", rest.unwrap_or('?')));
            };
            tokens.push((token, &text[range]));
            if tokens.len() > MOST_TOKENS {
                return Err(format!("an expression may have {MOST_TOKENS} words and signs at most"));
            }
        }
        tokens.reverse();
        let mut parser = Parser { tokens };
        let expression = parser.choice()?;
        match parser.peek() {
            "" => Ok(expression),
            "=" => Err("`=` would assign; compare with `==`".into()),
            other => Err(format!("expected an operator, not `{other}`")),
        }
    }
}

struct Parser<'a> {
    /// Last first.
    tokens: Vec<(Token, &'a str)>,
}

type Parsed = Result<Expression, String>;

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.last().map_or("", |token| token.1)
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.tokens.pop_if(|token| token.1 == sign).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(format!("a `{sign}` is missing")) }
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.choice()?;
        self.expect(":")?;
        Ok(Expression::Choice(Box::new([condition, then, self.choice()?])))
    }

    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        loop {
            let sign = self.peek();
            let mut levels = OPERATORS.iter().enumerate().skip(loosest);
            let found =
                levels.find_map(|(level, signs)| Some((level, *signs.iter().find(|it| **it == sign)?)));
            let Some((level, operator)) = found else { return Ok(left) };
            self.tokens.pop();
            left = Expression::Binary(operator, Box::new(left), Box::new(self.binary(level + 1)?));
        }
    }

    fn unary(&mut self) -> Parsed {
        let (prefix, length) = match self.tokens[..] {
            [.., (_, sign @ ("-" | "!" | "~"))] => (sign, 1),
            [.., (_, ")"), (_, cast @ ("int" | "uint" | "float" | "bool")), (_, "(")] => (cast, 3),
            _ => return self.postfix(),
        };
        self.tokens.truncate(self.tokens.len() - length);
        Ok(Expression::Call(prefix.into(), vec![self.unary()?]))
    }

    fn postfix(&mut self) -> Parsed {
        let mut expression = self.atom()?;
        loop {
            expression = if self.eat(".") {
                let Some((Token::Name, name)) = self.tokens.pop() else {
                    return Err("a name must follow `.`".into());
                };
                Expression::Member(Box::new(expression), name.into())
            } else if self.eat("[") {
                let index = self.choice()?;
                self.expect("]")?;
                Expression::Index(Box::new(expression), Box::new(index))
            } else if self.eat("(") {
                let (Expression::Name(function) | Expression::Member(_, function)) = expression else {
                    return Err("only a function's name can be called".into());
                };
                let mut arguments = vec![self.choice()?];
                while self.eat(",") {
                    arguments.push(self.choice()?);
                }
                self.expect(")")?;
                Expression::Call(function, arguments)
            } else {
                return Ok(expression);
            };
        }
    }

    fn atom(&mut self) -> Parsed {
        let literal = |scalar, bits| Ok(Expression::Literal(Value::Scalar(scalar, bits)));
        match self.tokens.pop().ok_or("a value is missing at the end")? {
            (Token::Name, truth @ ("true" | "false")) => literal(Scalar::Bool, u32::from(truth == "true")),
            (Token::Name, name) => Ok(Expression::Name(name.into())),
            (Token::Integer, text) => {
                let digits = text.trim_end_matches(['u', 'U', 'i']).to_lowercase();
                let (digits, radix) = digits.strip_prefix("0x").map_or((&*digits, 10), |hex| (hex, 16));
                let bits =
                    u32::from_str_radix(digits, radix).map_err(|_| format!("{text} needs over 32 bits"))?;
                let is_unsigned = text.ends_with(['u', 'U']) || i32::try_from(bits).is_err();
                literal(if is_unsigned { Scalar::U32 } else { Scalar::I32 }, bits)
            }
            (Token::Float, text) => {
                let number = text.trim_end_matches(['f', 'F', 'h']).parse::<f32>();
                literal(Scalar::F32, number.map_err(|_| format!("`{text}` is not a number"))?.to_bits())
            }
            (Token::Sign, "(") => {
                let inner = self.choice()?;
                self.expect(")").map(|()| inner)
            }
            (Token::Sign, sign) => Err(format!("expected a value, not `{sign}`")),
        }
    }
}

/// The expression that ends with the word at a place: hovering `x` in `bodies[i].at.x` shows that, and hovering
/// `bodies` shows the element.
pub fn expression_at(text: &str, offset: usize) -> Option<&str> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut end = offset + text.get(offset..)?.find(|it| !is_word(it)).unwrap_or(text.len() - offset);
    let (mut start, mut depth) = (offset, 0);
    for (at, character) in text[..offset].char_indices().rev() {
        match character {
            ']' => depth += 1,
            '[' if depth > 0 => depth -= 1,
            '\n' => break,
            _ if depth > 0 || is_word(character) || character == '.' => {}
            _ => break,
        }
        start = at;
    }
    if text[end..].starts_with('[') {
        let mut depth = 0;
        end += 1 + text[end..].find(|it| {
            depth += i32::from(it == '[') - i32::from(it == ']');
            depth == 0
        })?;
    }
    Some(&text[start..end]).filter(|it| it.starts_with(|first: char| is_word(first) && !first.is_numeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hover_takes_the_path_up_to_the_word_under_it() {
        let text = "é = 2.0 * bodies[a[i] + 1].at.x;";
        let at = |word| expression_at(text, text.find(word).unwrap());
        assert_eq!(at("odies"), Some("bodies[a[i] + 1]"));
        assert_eq!(at("at"), Some("bodies[a[i] + 1].at"));
        assert_eq!(at("i]"), Some("i"));
        assert_eq!([at("é"), at("0"), at("*")], [Some("é"), None, None]);
    }
}
