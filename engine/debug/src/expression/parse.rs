//! The syntax of watch expressions: what C#, WGSL and HLSL have in common.

use logos::Logos;
use warpscope_base::layout::Scalar;
use warpscope_base::value::Value;

/// Bounds the tree's depth too, and so the stack that evaluating and dropping it take.
const MOST_TOKENS: usize = 200;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"([0-9]+|0[xX][0-9a-fA-F]+)([uUi]|l[ui])?")]
    Integer,
    #[regex(
        r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?([fFh]|lf)?|[0-9]+([eE][+-]?[0-9]+([fFh]|lf)?|[fFh]|lf)"
    )]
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
    Conditional {
        condition: Box<Self>,
        then: Box<Self>,
        otherwise: Box<Self>,
    },
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = tokenize(text)?;
        tokens.reverse();
        let mut parser = Parser { tokens };
        let expression = parser.conditional()?;
        match parser.peek() {
            None => Ok(expression),
            Some("=") => Err("`=` would assign; compare with `==`".into()),
            Some(other) => Err(format!("expected an operator, not `{other}`")),
        }
    }
}

fn tokenize(text: &str) -> Result<Vec<(Token, &str)>, String> {
    let mut tokens = Vec::new();
    for (token, range) in Token::lexer(text).spanned() {
        let Ok(token) = token else {
            let character = text.get(range.start..).and_then(|rest| rest.chars().next());
            return Err(format!("`{}` has no meaning here", character.unwrap_or('?')));
        };
        tokens.push((token, &text[range]));
        if tokens.len() > MOST_TOKENS {
            return Err(format!("an expression may have {MOST_TOKENS} words and signs at most"));
        }
    }
    Ok(tokens)
}

struct Parser<'a> {
    /// Last first.
    tokens: Vec<(Token, &'a str)>,
}

type Parsed = Result<Expression, String>;

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.tokens.last().map(|&(_, text)| text)
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.tokens.pop_if(|(_, text)| *text == sign).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(format!("a `{sign}` is missing")) }
    }

    fn conditional(&mut self) -> Parsed {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.conditional()?;
        self.expect(":")?;
        let otherwise = self.conditional()?;
        Ok(Expression::Conditional {
            condition: Box::new(condition),
            then: Box::new(then),
            otherwise: Box::new(otherwise),
        })
    }

    /// Takes the operators of level `loosest` of [`OPERATORS`], and all that bind tighter.
    fn binary(&mut self, loosest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Some((level, operator)) = self.peek().and_then(binary_operator)
            && level >= loosest
        {
            self.tokens.pop();
            let right = self.binary(level + 1)?;
            left = Expression::Binary(operator, Box::new(left), Box::new(right));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        // The patterns read from right to left, as the tokens lie.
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
                self.member(expression)?
            } else if self.eat("[") {
                let index = self.conditional()?;
                self.expect("]")?;
                Expression::Index(Box::new(expression), Box::new(index))
            } else if self.eat("(") {
                self.call(expression)?
            } else {
                return Ok(expression);
            };
        }
    }

    fn member(&mut self, base: Expression) -> Parsed {
        match self.tokens.pop() {
            Some((Token::Name, name)) => Ok(Expression::Member(Box::new(base), name.into())),
            _ => Err("a name must follow `.`".into()),
        }
    }

    fn call(&mut self, callee: Expression) -> Parsed {
        // The class of `Math.Max` is dropped.
        let (Expression::Name(function) | Expression::Member(_, function)) = callee else {
            return Err("only a function's name can be called".into());
        };
        let mut arguments = vec![self.conditional()?];
        while self.eat(",") {
            arguments.push(self.conditional()?);
        }
        self.expect(")")?;
        Ok(Expression::Call(function, arguments))
    }

    fn atom(&mut self) -> Parsed {
        match self.tokens.pop().ok_or("a value is missing at the end")? {
            (Token::Name, "true") => Ok(Expression::Literal(Value::Scalar(Scalar::Bool, 1))),
            (Token::Name, "false") => Ok(Expression::Literal(Value::Scalar(Scalar::Bool, 0))),
            (Token::Name, name) => Ok(Expression::Name(name.into())),
            (Token::Integer, text) => integer(text).map(Expression::Literal),
            (Token::Float, text) => float(text).map(Expression::Literal),
            (Token::Sign, "(") => {
                let inner = self.conditional()?;
                self.expect(")")?;
                Ok(inner)
            }
            (Token::Sign, sign) => Err(format!("expected a value, not `{sign}`")),
        }
    }
}

/// The operator that a sign is, with its level in [`OPERATORS`].
fn binary_operator(sign: &str) -> Option<(usize, &'static str)> {
    for (level, operators) in OPERATORS.iter().enumerate() {
        if let Some(operator) = operators.iter().find(|&&operator| operator == sign) {
            return Some((level, operator));
        }
    }
    None
}

/// Its type is the first that its suffix allows and that holds it.
fn integer(text: &str) -> Result<Value, String> {
    let lower_case = text.to_lowercase();
    let digits = lower_case.trim_end_matches(['l', 'u', 'i']);
    let types: &[Scalar] = match &lower_case[digits.len()..] {
        "u" => &[Scalar::U32, Scalar::U64],
        "li" => &[Scalar::I64, Scalar::U64],
        "lu" => &[Scalar::U64],
        _ => &[Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64],
    };
    let parsed = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let typed = parsed.ok().and_then(|bits| {
        let holds = |ty: &&Scalar| ty.integer(ty.wrap(bits.into())) == Some(bits.into());
        types.iter().find(holds).map(|ty| Value::Scalar(*ty, bits))
    });
    typed.ok_or_else(|| format!("{text} needs over 64 bits"))
}

fn float(text: &str) -> Result<Value, String> {
    let value = match text.strip_suffix("lf") {
        Some(digits) => digits.parse().map(|number: f64| Value::Scalar(Scalar::F64, number.to_bits())),
        None => {
            let digits = text.trim_end_matches(['f', 'F', 'h']);
            digits.parse().map(|number: f32| Value::Scalar(Scalar::F32, number.to_bits().into()))
        }
    };
    value.map_err(|_| format!("`{text}` is not a number"))
}

/// The expression that ends with the word at a place: hovering `x` in `bodies[i].at.x` shows that, and hovering
/// `bodies` shows the element.
pub fn expression_at(text: &str, offset: usize) -> Option<&str> {
    // The page may ask about text that has been edited since, so `offset` may be anywhere.
    let (before, from_offset) = text.split_at_checked(offset)?;
    let mut after = from_offset.trim_start_matches(is_in_word);
    if after.starts_with('[') {
        after = after_brackets(after)?;
    }

    let expression = &text[start_of_path(before)..text.len() - after.len()];
    let starts_with_name = expression.starts_with(|first: char| is_in_word(first) && !first.is_numeric());
    if starts_with_name { Some(expression) } else { None }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Where the words, dots and whole indices begin that a text ends with.
fn start_of_path(text: &str) -> usize {
    let mut start = text.len();
    let mut open_brackets = 0;
    for (at, character) in text.char_indices().rev() {
        match character {
            ']' => open_brackets += 1,
            '[' if open_brackets > 0 => open_brackets -= 1,
            '\n' => break,
            _ if open_brackets > 0 || is_in_word(character) || character == '.' => {}
            _ => break,
        }
        start = at;
    }
    start
}

/// For a text that starts with `[`: what follows its `]`.
fn after_brackets(text: &str) -> Option<&str> {
    let mut open_brackets = 0;
    for (at, character) in text.char_indices() {
        match character {
            '[' => open_brackets += 1,
            ']' if open_brackets == 1 => return Some(&text[at + 1..]),
            ']' => open_brackets -= 1,
            _ => {}
        }
    }
    None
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
