//! Random programs whose results WGSL fixes to the bit, made of what naga gets wrong: constants beside values that
//! are known only at run time, pointers to parts of variables, swizzles, and calls that change their neighbours.

use fastrand::Rng;

pub const THREADS: u32 = 2;
/// Each thread leaves four `Outer`s.
pub const WORDS: u32 = THREADS * 4 * 32;

const PRELUDE: &str = "
struct Inner { v: vec4u, w: array<i32, 3> }
struct Outer { a: u32, @align(32) inner: array<Inner, 2>, @size(20) b: i32 }
@group(0) @binding(0) var<storage, read_write> data: array<Outer>;
var<workgroup> team: array<Outer, 2>;
var<private> own = Outer(7, array(Inner(vec4(vec2(), 5, 9), array(1, -2, 3)), Inner()), -4);
const TABLE = array(vec4u(), vec4u(vec3u(), 1), vec4u(4294967295), vec4u(3, vec2u(), 8));
";

/// Each function starts so. naga takes these `let`s for constants.
const LOCALS: &str = "let zero = 0u; let wide = 37u; let least = i32(-2147483648); let pair = vec2(x, 0u);
    var here = Outer(x, array(Inner(), Inner(vec4u(x, x * 9, 2, ~x), array(i32(x), -1, 6))), 3);";

/// A helper has the first space whose index is its own.
const SPACES: [&str; 4] =
    ["function, Inner", "private, Inner", "workgroup, Inner", "storage, Inner, read_write"];

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    U32,
    I32,
    Bool,
}

#[derive(Clone, Copy)]
struct Type {
    scalar: Scalar,
    size: usize,
}

const U32: Type = Type { scalar: Scalar::U32, size: 1 };
const I32: Type = Type { scalar: Scalar::I32, size: 1 };
const BOOL: Type = Type { scalar: Scalar::Bool, size: 1 };

impl Type {
    fn name(self) -> String {
        let scalar = match self.scalar {
            Scalar::U32 => "u32",
            Scalar::I32 => "i32",
            Scalar::Bool => "bool",
        };
        if self.size == 1 { scalar.into() } else { format!("vec{}<{scalar}>", self.size) }
    }

    fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    fn sized(self, size: usize) -> Self {
        Self { size, ..self }
    }
}

struct Generator {
    random: Rng,
    /// The helpers before this one can be called.
    function: usize,
    /// A software GPU takes minutes to compile a long program, with all its calls written out.
    calls_left: u32,
    blocks_left: u32,
    names_made: u32,
}

pub fn program(seed: u64) -> String {
    let mut generator =
        Generator { random: Rng::with_seed(seed), function: 0, calls_left: 0, blocks_left: 0, names_made: 0 };
    let mut text = PRELUDE.to_owned();
    for (index, space) in SPACES.iter().enumerate() {
        let body = generator.body(index, 0, 1);
        let result = generator.value(U32, 1);
        text += &format!(
            "fn helper{index}(given: ptr<{space}>, tally: ptr<function, u32>, me: u32, x: u32) -> u32 {{
                {LOCALS} *tally += x; {body} loop {{ if here.a > 3 {{ return {result}; }} here.a++; }} }}\n"
        );
    }
    let body = generator.body(SPACES.len(), 2, 3);
    text + &format!(
        "@compute @workgroup_size({THREADS}) fn main(@builtin(global_invocation_index) me: u32) {{
            let x = me * 11 + 3; {LOCALS} let given = &here.inner[me]; let tally = &here.a; {body}
            data[me * 4 + 1] = here; data[me * 4 + 2] = own; data[me * 4 + 3] = team[me]; }}"
    )
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names_made += 1;
        format!("größe{}", self.names_made)
    }

    fn body(&mut self, function: usize, depth: u32, calls: u32) -> String {
        self.function = function;
        self.calls_left = calls;
        self.blocks_left = 14;
        self.block(depth, false) + &self.block(depth, false)
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> String {
        let Some(left) = self.blocks_left.checked_sub(1) else { return "{ here.b++; }".into() };
        self.blocks_left = left;
        let statements: Vec<_> =
            (0..self.random.usize(1..4)).map(|_| self.statement(depth, is_in_loop)).collect();
        format!("{{ {} }}\n", statements.join("\n"))
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        let name = self.name();
        match self.random.u8(..if depth == 0 { 5 } else { 11 }) {
            0..3 => self.assignment() + ";",
            3 => {
                let (inner, assignment, value) = (self.inner(1), self.assignment(), self.value(I32, 1));
                format!("let {name} = &{inner}; {assignment}; {name}.w[1] ^= {value};")
            }
            4 if is_in_loop => {
                format!("if {} {{ {}; }}", self.value(BOOL, 1), self.pick(&["break", "continue"]))
            }
            4 => format!("{} = {};", self.inner(1), self.inner(1)),
            5 | 6 => {
                let count = self.pick(&[1, 1, 2, 10]);
                let depth = if count > 2 { 0 } else { depth - 1 };
                let mut clause =
                    || format!("if {} {} else ", self.value(BOOL, 1), self.block(depth, is_in_loop));
                (0..count).map(|_| clause()).collect::<String>() + &self.block(depth, is_in_loop)
            }
            7 => {
                let [first, second] = [(); 2].map(|()| self.block(depth - 1, is_in_loop));
                format!("switch {} % 4 {{ case -1, 2 {first} case 0, default {second} }}", self.value(I32, 1))
            }
            8 | 9 => {
                let (test, body) = (self.value(BOOL, 1), self.block(depth - 1, true));
                format!(
                    "for (var {name} = vec2u(); {name}.x < 3 && ({name}.y < 1 || {test}); {name}.yx += vec2u(1)) {body}"
                )
            }
            _ => {
                let (body, value, assignment) =
                    (self.block(depth - 1, false), self.value(U32, 1), self.assignment());
                format!(
                    "var {name} = 0; loop {{ {body} let seen = {value};
                        continuing {{ {assignment}; here.a += seen; {name}++; break if {name} > 1; }} }}"
                )
            }
        }
    }

    fn assignment(&mut self) -> String {
        let scalar = self.pick(&[Scalar::U32, Scalar::U32, Scalar::I32]);
        let size = if scalar == Scalar::U32 { self.random.usize(1..=4) } else { 1 };
        let ty = Type { scalar, size };
        let target = self.place(ty, 1);
        let operator = self.pick(&["", "", "+", "-", "*", "/", "%", "^", "|", "<<", ">>"]);
        let value = self.value(if operator.len() == 2 { ty.of(Scalar::U32) } else { ty }, 2);
        format!("{target} {operator}= {value}")
    }

    fn index(&mut self, count: u32, depth: u32) -> String {
        if depth == 0 || self.random.bool() {
            return self.random.u32(..count).to_string();
        }
        format!("{} % {count}", self.value(U32, depth - 1))
    }

    fn inner_in(&mut self, space: usize, depth: u32) -> String {
        format!("{}.inner[{}]", ["here", "own", "team[me]", "data[me * 4]"][space], self.index(2, depth))
    }

    fn inner(&mut self, depth: u32) -> String {
        match self.random.usize(..6) {
            space @ 0..4 => self.inner_in(space, depth),
            _ => "(*given)".into(),
        }
    }

    fn swizzle(&mut self, size: usize) -> String {
        let mut letters = ['x', 'y', 'z', 'w'];
        self.random.shuffle(&mut letters);
        letters[..size].iter().collect()
    }

    /// Of unsigned integers, or of one signed one.
    fn place(&mut self, ty: Type, depth: u32) -> String {
        let inner = self.inner(depth);
        match (ty.scalar, ty.size, self.random.u8(..4)) {
            (Scalar::I32, _, 0) => "own.b".into(),
            (Scalar::I32, ..) => format!("{inner}.w[{}]", self.index(3, depth)),
            (_, 1, 0) => "(*tally)".into(),
            (_, 1, 1) => format!("{inner}.v[{}]", self.index(4, depth)),
            (_, 4, 0 | 1) => format!("{inner}.v"),
            _ => format!("{inner}.v.{}", self.swizzle(ty.size)),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        let literals: &[&str] = match ty.scalar {
            Scalar::U32 => &["0u", "1u", "7u", "32u", "4294967295u"],
            Scalar::I32 => &["0i", "(-1i)", "5i", "2147483647i", "i32(-2147483648)"],
            Scalar::Bool => &["true", "false"],
        };
        match (ty.size, self.random.u8(..3)) {
            (1, _) => self.pick(literals).into(),
            (_, 0) => format!("{}()", ty.name()),
            _ => format!("{}({}, {})", ty.name(), self.constant(ty.sized(ty.size - 1)), self.pick(literals)),
        }
    }

    fn operand(&mut self, ty: Type, depth: u32) -> String {
        if self.random.u8(..3) == 0 { self.constant(ty) } else { self.value(ty, depth) }
    }

    /// It is never a constant expression.
    fn value(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(ty, 0);
        }
        let depth = depth - 1;
        match self.random.u8(..10) {
            0 => self.leaf(ty, depth + 1),
            1 | 2 if ty.size > 1 => {
                let mut parts = [self.constant(ty.sized(ty.size - 1)), self.value(ty.sized(1), depth)];
                self.random.shuffle(&mut parts);
                format!("{}({})", ty.name(), parts.join(", "))
            }
            1 => format!("{}.{}", self.value(ty.sized(4), depth), self.swizzle(1)),
            3 => {
                let condition = self.value(ty.of(Scalar::Bool), depth);
                format!("select({}, {}, {condition})", self.operand(ty, depth), self.operand(ty, depth))
            }
            4 | 5 if self.function > 0 && self.calls_left > 0 => {
                format!("{}({})", ty.name(), self.call(ty, depth))
            }
            _ if ty.scalar == Scalar::Bool => self.condition(ty, depth),
            _ => self.integer(ty, depth),
        }
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> String {
        let unsigned = match (ty.size, self.random.u8(..8)) {
            (1, 0) if ty.scalar == Scalar::I32 => return "least".into(),
            (1, 1..5) if ty.scalar == Scalar::I32 => return self.place(ty, depth),
            (1, 0 | 1) => self.pick(&["zero", "wide", "x"]).into(),
            (2, 0) => "pair".into(),
            (size, 2) => format!("TABLE[here.a % 4].{}", self.swizzle(size)),
            _ => self.place(ty.of(Scalar::U32), depth),
        };
        if ty.scalar == Scalar::U32 { unsigned } else { format!("{}({unsigned})", ty.name()) }
    }

    /// Gives a scalar of the type's kind.
    fn call(&mut self, ty: Type, depth: u32) -> String {
        self.calls_left -= 1;
        let helper = self.random.usize(..self.function);
        let (inner, x) = (self.inner_in(helper, depth), self.operand(U32, depth));
        let tally = self.pick(&["&here.a", "tally"]);
        format!("{}(helper{helper}(&{inner}, {tally}, me, {x}))", ty.sized(1).name())
    }

    fn condition(&mut self, ty: Type, depth: u32) -> String {
        let compared = ty.of(self.pick(&[Scalar::U32, Scalar::I32]));
        let (operator, operands) = match (ty.size, self.random.u8(..5)) {
            (1, 0) => return format!("{}({})", self.pick(&["all", "any"]), self.value(ty.sized(3), depth)),
            (1, 1 | 2) => (self.pick(&["&&", "||"]), ty),
            (_, 3) => (self.pick(&["&", "|", "!="]), ty),
            _ => (self.pick(&["<", ">=", "==", "!="]), compared),
        };
        format!("({} {operator} {})", self.operand(operands, depth), self.value(operands, depth))
    }

    fn integer(&mut self, ty: Type, depth: u32) -> String {
        let (name, value, other) = (ty.name(), self.value(ty, depth), self.operand(ty, depth));
        match self.random.u8(..11) {
            0 | 1 => format!("({other} {} {value})", self.pick(&["+", "-", "*", "/", "%", "&", "|", "^"])),
            2 => format!("({value} {} {})", self.pick(&["+", "*", "/", "%"]), self.value(ty.sized(1), depth)),
            3 => format!("({other} {} {})", self.pick(&["<<", ">>"]), self.value(ty.of(Scalar::U32), depth)),
            4 => {
                let counts = ["countOneBits", "countLeadingZeros", "countTrailingZeros", "firstLeadingBit"];
                let others = ["firstTrailingBit", "reverseBits", "abs", "~"];
                format!("{}({value})", self.pick(&[counts, others].concat()))
            }
            5 => format!("clamp({value}, {other}, {})", self.value(ty, depth)),
            6 => {
                format!("extractBits({other}, {}, wide - {})", self.value(U32, depth), self.random.u32(..38))
            }
            7 => format!(
                "insertBits({value}, {other}, {} % 40, {}u)",
                self.value(U32, depth),
                self.random.u32(..33)
            ),
            8 => format!(
                "{name}(dot({}, {}))",
                self.value(ty.sized(3), depth),
                self.operand(ty.sized(3), depth)
            ),
            9 => format!("{name}({})", self.value(ty.of(Scalar::Bool), depth)),
            _ => format!("{name}({}(i32({})))", ty.of(Scalar::I32).name(), self.exact_float(depth)),
        }
    }

    /// Small enough, and with few enough digits, for every order of operations to give the same.
    fn exact_float(&mut self, depth: u32) -> String {
        let [first, second] = [(); 2].map(|()| format!("(f32({} % 16) * 0.25)", self.value(I32, depth)));
        match self.random.u8(..5) {
            0 => format!("{}({first}) * 4", self.pick(&["round", "floor", "ceil", "trunc", "fract", "sign"])),
            1 => format!("modf({first} * {second}).{} * 16", self.pick(&["fract", "whole"])),
            2 => format!("ldexp(frexp(abs({first}) + 1).fract, 6) + mix(1.0, 3.0, 0.5)"),
            3 => format!("dot(vec4f(vec3f(), 1.0) + {first}, vec4f({second}, vec2f(), 2)) * 16"),
            _ => format!(
                "((mat2x3f(vec3f(), vec3({first})) * mat2x2(1, {second}, 2, 0)) * vec2(4.0, 8.0)).y * 4"
            ),
        }
    }
}
