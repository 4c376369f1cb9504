//! Makes random expressions of a wanted type. Now and then a part has another type, so that some are not valid.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Integer,
    Float,
    I32,
    U32,
    F32,
    F16,
}

use Kind::{Bool, F16, F32, Float, I32, Integer, U32};

const KINDS: [Kind; 7] = [Bool, Integer, Float, I32, U32, F32, F16];

impl Kind {
    /// An abstract kind has none.
    fn name(self) -> Option<&'static str> {
        match self {
            Bool => Some("bool"),
            I32 => Some("i32"),
            U32 => Some("u32"),
            F32 => Some("f32"),
            F16 => Some("f16"),
            Integer | Float => None,
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Float | F32 | F16)
    }
}

const SMALL_INTEGERS: &str = "0 1 1 2 2 3 4 5 7 8 16 31 32 100 255";
const LARGE_INTEGERS: &str = "33 63 64 128 1024 65504 65536 16777217 0x7fffffff 0x80000000 0xffffffff 0x100000000 \
                              0x3f800000 0x7f800000 0xdeadbeef 0x4000000000000000 0x7fffffffffffffff";
/// Every float type holds these exactly.
const ROUND_FLOATS: &str = "0.0 0.25 0.5 0.75 1.0 1.0 1.5 2.0 2.5 3.0 3.5 10.0 100.0";
const HARD_FLOATS: &str = "0.1 0.3 3.14159 1e-3 1e-10 1e-38 1e-45 65504.0 65505.0 1e10 2147483648.0 4294967296.0 1e20 \
                           3.4028234e38 3.4028235e38 1e39 1e308 0x1.8p1 0x1p-149 0x1p127";
/// Of floats, by their count of arguments. Every implementation gives the same bits for these.
const EXACT_FUNCTIONS: [&str; 3] = ["abs ceil floor round saturate sign trunc", "min max step", "clamp"];
const INEXACT_FUNCTIONS: [&str; 3] = [
    "acos acosh asin asinh atan atanh cos cosh degrees exp exp2 fract inverseSqrt log log2 normalize \
     radians sin sinh sqrt tan tanh",
    "cross pow reflect",
    "faceForward fma mix smoothstep",
];
const INTEGER_FUNCTIONS: [&str; 3] = [
    "abs sign countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit reverseBits",
    "min max",
    "clamp",
];

/// The sign of a zero is left open, and Tint's depends on the other constants of the program. So this is added to what
/// reaches a function that shows the sign.
const AWAY_FROM_ZERO: &str = " + 0.125";
/// Tint takes an exponent beyond 32 bits modulo those.
const EXPONENTS: &str = "0 1 2i -3 15 16 17 127 128i 129 -126 -149 1023 1024 1025 -1074 1u";

pub struct Expressions<'a> {
    random: &'a mut Rng,
    /// Leaves may name the overrides and variables that programs.txt declares.
    has_names: bool,
    /// Implementations round to `f16` in different ways, and a later step could magnify that.
    is_below_f16: bool,
}

impl<'a> Expressions<'a> {
    pub fn new(random: &'a mut Rng, has_names: bool) -> Self {
        Self { random, has_names, is_below_f16: false }
    }

    /// Only its last step may be one whose result the specification leaves a little open.
    pub fn any(&mut self) -> String {
        let kind = self.kind();
        let size = self.size();
        let depth = self.random.u32(0..3);
        self.is_below_f16 = kind == F16;
        match self.random.u32(0..10) {
            0..3 if kind.is_float() => self.inexact(kind, size, depth),
            3 if kind.is_float() => self.matrix_operation(kind, depth),
            4 => format!("array({})", self.values(kind, size, depth, 2)),
            _ => self.operation(kind, size, depth),
        }
    }

    fn kind(&mut self) -> Kind {
        KINDS[self.random.usize(..KINDS.len())]
    }

    fn size(&mut self) -> u32 {
        if self.random.bool() { 1 } else { self.random.u32(2..=4) }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
    }

    fn value(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let kind = match kind {
            _ if self.one_in(60) => self.kind(),
            F32 | F16 if self.one_in(6) => Float,
            I32 | U32 | Float if self.one_in(5) => Integer,
            _ => kind,
        };
        let size = if self.one_in(100) { self.size() } else { size };
        let was_below_f16 = self.is_below_f16;
        self.is_below_f16 |= kind == F16;
        let value = if depth == 0 || self.is_below_f16 || self.one_in(4) {
            self.leaf(kind, size)
        } else {
            self.operation(kind, size, depth - 1)
        };
        self.is_below_f16 = was_below_f16;
        value
    }

    fn values(&mut self, kind: Kind, size: u32, depth: u32, count: u32) -> String {
        (0..count).map(|_| self.value(kind, size, depth)).collect::<Vec<_>>().join(", ")
    }

    fn leaf(&mut self, kind: Kind, size: u32) -> String {
        if size > 1 {
            return self.vector(kind, size, 0);
        }
        if let Some(name) = kind.name()
            && self.has_names
            && self.random.u32(..3) == 0
        {
            return format!("{}_{name}", self.word("private override"));
        }
        let is_hard = self.one_in(6) && !self.is_below_f16;
        let digits = match kind {
            Bool => return self.word("true false").into(),
            _ if kind.is_float() => self.word(if is_hard { HARD_FLOATS } else { ROUND_FLOATS }),
            _ => self.word(if is_hard { LARGE_INTEGERS } else { SMALL_INTEGERS }),
        };
        let suffix = match kind {
            I32 => "i",
            U32 => "u",
            F32 => "f",
            F16 => "h",
            _ => "",
        };
        if kind != U32 && self.one_in(5) {
            format!("(-{digits}{suffix})")
        } else {
            format!("{digits}{suffix}")
        }
    }

    fn template(&mut self, kind: Kind) -> String {
        kind.name().filter(|_| self.random.bool()).map(|name| format!("<{name}>")).unwrap_or_default()
    }

    fn vector(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let mut parts = Vec::new();
        let mut missing = match self.random.u32(..10) {
            0 => 0,
            1 | 2 => 1,
            _ => size,
        };
        while missing > 0 {
            let part_size = if self.one_in(4) { self.random.u32(1..=missing) } else { 1 };
            parts.push(self.value(kind, part_size, depth));
            missing -= part_size;
        }
        format!("vec{size}{}({})", self.template(kind), parts.join(", "))
    }

    fn matrix(&mut self, kind: Kind, columns: u32, rows: u32) -> String {
        let was_below_f16 = std::mem::replace(&mut self.is_below_f16, true);
        let parts = match self.random.u32(..12) {
            0 => String::new(),
            1 => self.matrix(F32, columns, rows),
            2..6 => self.values(kind, 1, 0, columns * rows),
            _ => self.values(kind, rows, 0, columns),
        };
        self.is_below_f16 = was_below_f16;
        format!("mat{columns}x{rows}{}({parts})", self.template(kind))
    }

    fn operation(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        match self.random.u32(..14) {
            0 if size > 1 => self.vector(kind, size, depth),
            1 | 2 => self.conversion(kind, size, depth),
            3 => self.access(kind, size, depth),
            4 => {
                let conditions = if self.random.bool() { size } else { 1 };
                format!(
                    "select({}, {})",
                    self.values(kind, size, depth, 2),
                    self.value(Bool, conditions, depth)
                )
            }
            _ if kind == Bool => self.of_bools(size, depth),
            5 => format!(
                "({}{})",
                self.word(if kind.is_float() { "-" } else { "- ~" }),
                self.value(kind, size, depth)
            ),
            6..9 => self.arithmetic(kind, size, depth),
            9 if kind.name().is_some() => self.reinterpretation(kind, size, depth),
            _ if kind.is_float() => self.of_floats(kind, size, depth),
            _ => self.of_integers(kind, size, depth),
        }
    }

    fn binary(
        &mut self,
        operators: &'static str,
        left: (Kind, u32),
        right: (Kind, u32),
        depth: u32,
    ) -> String {
        let left = self.value(left.0, left.1, depth);
        format!("({left} {} {})", self.word(operators), self.value(right.0, right.1, depth))
    }

    fn arithmetic(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let (left, right) = [(size, size), (size, size), (1, size), (size, 1)][self.random.usize(..4)];
        self.binary("+ - * / %", (kind, left), (kind, right), depth)
    }

    fn call(&mut self, functions: [&'static str; 3], kind: Kind, size: u32, depth: u32) -> String {
        let count = [1, 1, 1, 2, 2, 3][self.random.usize(..6)];
        format!("{}({})", self.word(functions[count - 1]), self.values(kind, size, depth, count as u32))
    }

    fn conversion(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let from = self.kind();
        match kind.name() {
            Some(name) if size == 1 => format!("{name}({})", self.value(from, 1, depth)),
            Some(name) => format!("vec{size}<{name}>({})", self.value(from, size, depth)),
            None => self.value(kind, size, depth),
        }
    }

    fn access(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let whole = self.random.u32(2..=4);
        let index =
            if self.one_in(6) { self.value(I32, 1, depth) } else { self.random.u32(..whole).to_string() };
        match self.random.u32(..4) {
            0 => format!("array({})[{index}]", self.values(kind, size, depth, whole)),
            1 if size == 1 => format!("{}[{index}]", self.value(kind, whole, depth)),
            1 if kind.is_float() => format!("{}[{index}]", self.matrix(kind, whole, size)),
            _ => {
                let letters = self.word("xyzw rgba").as_bytes();
                let swizzle: String =
                    (0..size).map(|_| letters[self.random.usize(..whole as usize)] as char).collect();
                format!("{}.{swizzle}", self.value(kind, whole, depth))
            }
        }
    }

    fn reinterpretation(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let from = KINDS[self.random.usize(1..KINDS.len())];
        let from_size = match (from == F16, kind == F16) {
            (true, false) => (size * 2).min(4),
            (false, true) => size.div_ceil(2),
            _ => size,
        };
        let name = kind.name().unwrap();
        let ty = if size == 1 { name.into() } else { format!("vec{size}<{name}>") };
        let value = self.value(from, from_size, depth);
        format!("bitcast<{ty} >({value}{})", if from.is_float() { AWAY_FROM_ZERO } else { "" })
    }

    fn of_bools(&mut self, size: u32, depth: u32) -> String {
        let compared = (self.kind(), size);
        let reduced = self.size();
        match self.random.u32(..7) {
            0 => format!("(!{})", self.value(Bool, size, depth)),
            1 | 2 if size == 1 => self.binary("&& ||", (Bool, 1), (Bool, 1), depth),
            3 if size == 1 => format!("{}({})", self.word("all any"), self.value(Bool, reduced, depth)),
            4 => self.binary("& | & | ^", (Bool, size), (Bool, size), depth),
            _ => self.binary("== != < <= > >=", compared, compared, depth),
        }
    }

    fn of_integers(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        match (self.random.u32(..10), kind, size) {
            (0, ..) => self.binary("& | ^", (kind, size), (kind, size), depth),
            (1 | 2, ..) => self.binary("<< >>", (kind, size), (U32, size), depth),
            (3, ..) => {
                format!("extractBits({}, {})", self.value(kind, size, depth), self.values(U32, 1, 0, 2))
            }
            (4, ..) => {
                format!("insertBits({}, {})", self.values(kind, size, depth, 2), self.values(U32, 1, 0, 2))
            }
            (5, _, 1) => format!("dot({})", self.values(kind, 3, depth, 2)),
            (5, I32 | Integer, _) => {
                format!("frexp({}).exp", self.value(if kind == I32 { F32 } else { Float }, size, 0))
            }
            (6, I32, 1) => format!("dot4I8Packed({})", self.values(U32, 1, depth, 2)),
            (6, I32, 4) => format!("unpack4xI8({})", self.value(U32, 1, depth)),
            (6, U32, 4) => format!("unpack4xU8({})", self.value(U32, 1, depth)),
            (6 | 7, U32, 1) => self.packing(depth),
            _ => self.call(INTEGER_FUNCTIONS, kind, size, depth),
        }
    }

    fn packing(&mut self, depth: u32) -> String {
        let (names, arguments) = match self.random.u32(..6) {
            0 => ("pack4x8snorm pack4x8unorm", self.value(F32, 4, depth)),
            1 => ("pack2x16snorm pack2x16unorm", self.value(F32, 2, depth)),
            2 => ("pack2x16float", format!("vec2f({}){AWAY_FROM_ZERO}", self.value(F16, 2, depth))),
            3 => ("pack4xI8 pack4xI8Clamp", self.value(I32, 4, depth)),
            4 => ("pack4xU8 pack4xU8Clamp", self.value(U32, 4, depth)),
            _ => ("dot4U8Packed", self.values(U32, 1, depth, 2)),
        };
        format!("{}({arguments})", self.word(names))
    }

    fn of_floats(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        let value = self.value(kind, size, depth);
        match (self.random.u32(..7), kind, size) {
            (0, ..) => format!("modf({value}).{}", self.word("fract whole")),
            (1, ..) => format!("frexp({value}).fract"),
            (2, _, 1) => format!("ldexp({value}, {})", self.word(EXPONENTS)),
            (2, ..) => format!("ldexp({value}, vec{size}({}))", self.word(EXPONENTS)),
            (3, F32, 2 | 4) => {
                let names = if size == 2 {
                    "unpack2x16float unpack2x16snorm unpack2x16unorm"
                } else {
                    "unpack4x8snorm unpack4x8unorm"
                };
                format!("{}({})", self.word(names), self.value(U32, 1, depth))
            }
            _ => self.call(EXACT_FUNCTIONS, kind, size, depth),
        }
    }

    fn inexact(&mut self, kind: Kind, size: u32, depth: u32) -> String {
        match self.random.u32(..12) {
            0 => format!("length({})", self.value(kind, size, depth)),
            1 => format!("{}({})", self.word("distance dot"), self.values(kind, size, depth, 2)),
            2 => format!(
                "{}({}, {})",
                // In `f16`, rounding decides whether a ray is refracted at all.
                self.word(if kind == F16 { "mix" } else { "mix refract" }),
                self.values(kind, size, 0, 2),
                self.value(kind, 1, 0)
            ),
            3 => format!("{}({})", self.word("frexp modf"), self.value(kind, size, depth)),
            5 if kind == F32 => format!("quantizeToF16({})", self.value(Integer, size, 0) + " % 2048 * 64"),
            4 => {
                let [y, x] = [(); 2].map(|()| self.value(kind, size, depth) + AWAY_FROM_ZERO);
                format!("atan2({y}, {x})")
            }
            _ => self.call(INEXACT_FUNCTIONS, kind, size, depth),
        }
    }

    fn matrix_operation(&mut self, kind: Kind, depth: u32) -> String {
        let [columns, rows, other] = [(); 3].map(|()| self.random.u32(2..=4));
        let matrix = self.matrix(kind, columns, rows);
        let operator = self.word("* * * * * * * * + - / ==");
        match self.random.u32(..8) {
            0 => format!("transpose({matrix})"),
            // In `f16`, its terms cancel to little more than their rounding.
            1 if kind != F16 || other == 2 => format!("determinant({})", self.matrix(kind, other, other)),
            2 => format!("{matrix} {} {}", self.word("+ - *"), self.matrix(kind, columns, rows)),
            3 => format!("{matrix} {operator} {}", self.matrix(kind, other, columns)),
            4 => format!("{matrix} {operator} {}", self.value(kind, columns, 0)),
            5 => format!("{} {operator} {matrix}", self.value(kind, rows, 0)),
            6 => format!("{} {operator} {matrix}", self.value(kind, 1, depth)),
            _ => format!("{}{matrix}", self.word("- 2* 0.5*")),
        }
    }
}
