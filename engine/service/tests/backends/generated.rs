//! Seeded, well-typed methods, on which the host machine, the simulator and the GPU must agree to the bit.
//!
//! Floats only ever hold small whole numbers and quarters, so that no device's rounding can differ.

use fastrand::Rng;
use warpscope_base::source::Project;

use crate::support::{DEVICES, run, words};

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Int,
    Uint,
    Float,
    Bool,
    Int3,
}

const TYPES: [Ty; 5] = [Ty::Int, Ty::Uint, Ty::Float, Ty::Bool, Ty::Int3];
const METHODS: u32 = 4;

struct Generator {
    random: Rng,
    /// Methods below this one may be called.
    method: u32,
    calls_left: u32,
    /// How many enclose the statement being written.
    loops: u32,
}

impl Generator {
    fn pick(&mut self, choices: &str) -> String {
        self.random.choice(choices.split(' ').collect::<Vec<_>>()).unwrap().into()
    }

    fn place(&mut self, ty: Ty, depth: u32) -> String {
        match ty {
            Ty::Int if depth > 0 && self.random.u8(..4) == 0 => {
                let index = self.value(Ty::Uint, depth - 1);
                format!("{}[(uint)({index}) % 3]", self.pick("v s.v cells[me].v"))
            }
            Ty::Int => self.pick("a b shared v.y s.n s.v.z cells[me].n cells[me].v.x"),
            Ty::Uint => self.pick("u s.u cells[me].u"),
            Ty::Float => self.pick("f s.f cells[me].f"),
            Ty::Bool => self.pick("p s.p cells[me].p"),
            Ty::Int3 => self.pick("v s.v cells[me].v"),
        }
    }

    fn value(&mut self, ty: Ty, depth: u32) -> String {
        if depth == 0 || self.random.u8(..8) == 0 {
            return match ty {
                _ if self.random.u8(..4) > 0 => self.place(ty, 0),
                Ty::Int => self.pick("0 1 (-1) 7 31 33 int.MaxValue int.MinValue"),
                Ty::Uint => self.pick("0u 1u 5u 32u 0x80000000u uint.MaxValue"),
                Ty::Float => self.pick("0f 0.25f (-3f) 16f"),
                Ty::Bool => self.pick("true false"),
                Ty::Int3 => self.pick("int3(0,1,-2) int3(int.MaxValue,5,int.MinValue)"),
            };
        }
        // Capitals are values of a type, `T` of the one wanted; `P` is a place of it, and `C` a call of a method.
        let forms = match ty {
            Ty::Int => {
                "(I+T') (T'-I) (I*T') (I/Z(I)) (I%Z(I)) (I&I) (I|I) (I^I) (T'<<I) (T'>>I) (-T') (~I) P++ (--P) (P+=I) \
                 (int)(uint)(u^U) (int)F abs(T') min(I,I) clamp(I,I,I) dot(V,V) (V).y C C (I)switch{0=>I,>7=>I,_=>I}"
            }
            Ty::Uint => {
                "(U+T') (T'-U) (U*T') (U/Z(U)) (U%Z(U)) (U&U) (U^U) (T'<<I) (T'>>I) (~U) (++P) (P*=U) (uint)(a^I) \
                 max(U,U) (uint)countbits(U) reversebits(U)"
            }
            Ty::Float => {
                "Small(F+F) Small(F-F) Small(F*F) (-F) (float)(I%100) floor(F) abs(F) min(F,F) round(F)"
            }
            Ty::Bool => {
                "(I<I) (I>=I) (U>U) (U==U) (F<=F) (B&&B) (B||B) (B&B) (B^B) (B==B) (!B) any(V>V) all(V!=V)"
            }
            Ty::Int3 => "(V+V) (V*I) (V&V) (V>>I) (-V) (V).zxy int3(I,I,I) int3((V).yz,I) max(V,V)",
        };
        let form = if self.random.u8(..7) == 0 { self.pick("(B?T:T) (P=T)") } else { self.pick(forms) };
        format!("({})", self.fill(&form, ty, depth - 1))
    }

    fn fill(&mut self, form: &str, ty: Ty, depth: u32) -> String {
        let mut text = String::new();
        // C# refuses arithmetic on constants that overflows, so `T'` is never one.
        for letter in form.replace("T'", "@").chars() {
            text += &match letter {
                'I' | 'U' | 'F' | 'B' | 'V' => self.value(TYPES["IUFBV".find(letter).unwrap()], depth),
                'T' => self.value(ty, depth),
                '@' => format!("({} ^ {})", self.place(ty, 0), self.value(ty, depth)),
                'P' => self.place(ty, depth),
                'C' if self.method > 0 && self.calls_left > 0 => {
                    self.calls_left -= 1;
                    let callee = self.random.u32(..self.method);
                    let place = self.place(Ty::Int, depth);
                    format!("M{callee}(me, {}, ref {place})", self.value(Ty::Int, depth))
                }
                'C' => "a".into(),
                _ => letter.into(),
            };
        }
        text
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.u8(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let condition = self.value(Ty::Bool, 2);
        let ty = self.random.choice(TYPES).unwrap();
        match self.random.u8(..if depth == 0 { 6 } else { 11 }) {
            0..=2 => self.fill("P = T;", ty, 3),
            3 => self.fill("P -= I;", Ty::Int, 3),
            4 => {
                let form = self
                    .pick("P.zx=(V).xy; P.yz+=(V).zz; s=cells[me]; cells[me]=s; s.Mix(I); cells[me].Mix(I);");
                self.fill(&form, Ty::Int3, 2)
            }
            5 if self.loops > 0 => format!("if ({condition}) {};", self.pick("break continue")),
            5 => format!("if ({condition} && a % 3 == 0) return b;"),
            6 => format!("if ({condition}) {{\n{}}}", self.block(depth - 1)),
            7 => {
                let [then, other, last] = [(); 3].map(|()| self.block(depth - 1));
                format!(
                    "if ({condition}) {{\n{then}}} else if ({}) {{\n{other}}} else {{\n{last}}}",
                    self.value(Ty::Bool, 2)
                )
            }
            8 => {
                let value = self.value(Ty::Int, 2);
                let [first, second] = [(); 2].map(|()| self.block(depth - 1));
                format!(
                    "switch (({value} ^ b) & 3) {{\ncase 0: case 2:\n{first}break;\ndefault:\n{second}break;\n}}"
                )
            }
            kind => {
                self.loops += 1;
                let k = format!("k{}", self.loops);
                let body = self.block(depth - 1);
                self.loops -= 1;
                match kind {
                    9 => {
                        format!("for (int {k} = 0; {k} < 3 && ({k} == 0 || {condition}); {k}++) {{\n{body}}}")
                    }
                    _ => format!("{{ int {k} = 0; do {{\n{body}}} while (++{k} < 3 && {condition}); }}"),
                }
            }
        }
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), method: 0, calls_left: 0, loops: 0 };
    let mut methods = String::new();
    for method in 0..METHODS {
        generator.method = method;
        generator.calls_left = 2;
        let body: String = (0..2).map(|_| generator.block(2)).collect();
        methods += &format!(
            "int M{method}(uint me, int a, ref int shared) {{
int b = shared + 3; uint u = me * 2654435761u; float f = me; bool p = a > 4; int3 v = int3(a, b, 9); Cell s = cells[me];
{body}return a + 3 * b + 5 * (int)u + (int)(f * 28) + (p ? 11 : 0) + dot(v, int3(13, 17, 19)) + s.Hash();
}}\n"
        );
    }
    let calls: String = (0..METHODS)
        .map(|method| format!("hash = hash * 31 + M{method}(me, (int)me - 3, ref x); "))
        .collect();
    format!(
        "// Written by the generator in engine/service/tests/backends/generated.rs, from seed {seed}.
public class Generated : Script {{
struct Cell {{
public int n; public int3 v; public bool p; public uint u; public float f;
public void Mix(int by) {{ n += by; v.y ^= n; p = !p; }}
public int Hash() => n + dot(v, int3(3, 5, 7)) + (p ? 23 : 0) + (int)u * 29 + (int)(f * 4);
}}
Cell[] cells = new Cell[16];
int[] onDevice = new int[16], onHost = new int[16];
static int Z(int x) => x == 0 ? 3 : x;
static uint Z(uint x) => x == 0 ? 3u : x;
static float Small(float x) => clamp(floor(x * 4), -400f, 400f) * 0.25f;
{methods}int All(uint me) {{ int x = (int)me, hash = 0; {calls}return hash + x + cells[me].Hash(); }}
[Kernel(8)] void Run(uint i) => onDevice[i] = All(i);
void Start() {{
for (uint i = 0; i < 16; i++) onHost[i] = All(i);
cells = new Cell[16];
Dispatch(Run, 16);
for (int i = 0; i < 16; i++) Assert(onHost[i] == onDevice[i]);
}}
}}
"
    )
}

/// `WARPSCOPE_SEEDS=500` searches further.
#[test]
fn the_three_machines_agree() {
    for seed in 0..std::env::var("WARPSCOPE_SEEDS").map_or(12, |count| count.parse().unwrap()) {
        let project = Project::single(&format!("seed{seed}.cs"), &program(seed));
        for device in DEVICES {
            run(&project, device);
            assert_eq!(words("onDevice"), words("onHost"), "seed {seed} on {device:?}");
        }
    }
}

/// The browser's tests give this one to its own compiler.
#[test]
fn the_sample_is_current() {
    expect_test::expect_file!["../../../../tests/scripts/generated.cs"].assert_eq(&program(0));
}
