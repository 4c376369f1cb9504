//! Random well-typed methods give the same words on the host machine, the simulator and the GPU.
//!
//! Floats stay small multiples of a quarter, so that no device has to round, and divisors are never zero.

use fastrand::Rng;
use warpscope_base::source::Project;

use crate::support::{DEVICES, run, words};

const TYPES: [&str; 6] = ["int", "uint", "float", "bool", "int2", "float3"];
const METHODS: usize = 10;
const INPUTS: usize = 16;

const PRELUDE: &str = "
    struct Pair { public int a; public float3 v; public int Bump(int by) => a += by; public int Half => a / 2; }
    static int Take(ref int x) { x ^= 5; return x * 3; }
    static uint Split(uint x, out int low) { low = (int)(x & 255); return x >> 8; }
    static float Tame(float x) => floor(clamp(x, -60, 60) * 4) * 0.25f;
    static float3 Tame(float3 x) => floor(clamp(x, -60, 60) * 4) * 0.25f;
    static uint Mix(uint hash, uint x) => (hash ^ x) * 16777619;";

struct Writer {
    rng: Rng,
    /// Methods before this one may be called.
    method: usize,
    loops: usize,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn place(&mut self, ty: &str) -> &'static str {
        self.pick(match ty {
            "int" => &["i", "j", "p.a", "c.x", "c[j & 1]", "cells[t * 4 + (i & 3)]", "pairs[t].a"],
            "uint" => &["u", "w"],
            "float" => &["f", "v.y", "p.v.z", "v[(i & 1) + 1]", "pairs[t].v.x"],
            "bool" => &["b"],
            "int2" => &["c", "c.yx"],
            _ => &["v", "p.v", "v.zxy", "pairs[t].v"],
        })
    }

    /// In a form, `{type}` is an expression and `<type>` a place.
    fn fill(&mut self, form: &str, depth: u32) -> String {
        let mut text = String::new();
        let mut rest = form;
        while let Some(first) = rest.chars().next() {
            let hole =
                |open, close| TYPES.into_iter().find(|ty| rest.starts_with(&format!("{open}{ty}{close}")));
            let (piece, length) = match (hole('{', '}'), hole('<', '>')) {
                (Some(ty), _) => (self.expression(ty, depth), ty.len() + 2),
                (_, Some(ty)) => (self.place(ty).into(), ty.len() + 2),
                _ => (String::from(first), 1),
            };
            text += &piece;
            rest = &rest[length..];
        }
        text
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..) < 30 {
            return match ty {
                _ if self.rng.u8(..) < 190 => self.place(ty).into(),
                "int" => self.pick(&["0", "1", "(-1)", "7", "33", "int.MaxValue", "int.MinValue"]).into(),
                "uint" => self.pick(&["0u", "3u", "0x80000000u", "uint.MaxValue"]).into(),
                "float" => self.pick(&["0f", "0.5f", "(-2.25f)", "16f"]).into(),
                "bool" => self.rng.bool().to_string(),
                _ => format!("{ty}({})", self.rng.i32(-3..4)),
            };
        }
        #[rustfmt::skip]
        let form = self.pick(match ty {
            "int" => &[
                "{int} + {int}", "{int} - {int}", "{int} * {int}", "{int} / (({int} & 15) + 1)", "{int} % (({int} & 15) + 1)",
                "{int} & {int} | {int}", "{int} ^ {int}", "{int} << {int}", "{int} >> {int}", "-{int}", "~{int}", "(int){uint}",
                "(int){float}", "min({int}, {int})", "sign({int})", "{bool} ? {int} : {int}", "<int>++", "--<int>",
                "<int> += {int}", "<int> = {int}", "Take(ref <int>)", "p.Bump({int})", "pairs[t].Bump({int})", "pairs[t].Half",
                "{int2}.y", "dot({int2}, {int2})", "({int} & 3) switch { 0 => {int}, 1 or 2 => {int}, _ => {int} }",
            ],
            "uint" => &[
                "{uint} + {uint}", "{uint} - {uint}", "{uint} * {uint}", "{uint} / ({uint} | 1)", "{uint} % ({uint} | 1)",
                "{uint} >> {int}", "{uint} << {int}", "(uint){int}", "max({uint}, {uint})", "countbits({uint})",
                "reversebits({uint})", "Split({uint}, out <int>)", "<uint> ^= {uint}", "(uint)({uint} + {int})",
            ],
            "float" => &[
                "Tame({float} + {float})", "Tame({float} - {float})", "Tame({float} * {float})", "-{float}", "abs({float})",
                "max({float}, {float})", "round({float})", "(float)({int} % 50)", "Tame({float} * 0.5)", "frac({float})",
                "Tame(Math.Floor({float}))", "{bool} ? {float} : {float}", "<float> = {float}", "Tame(dot({float3}, {float3}))",
            ],
            "bool" => &[
                "{int} < {int}", "{uint} >= {uint}", "{float} == {float}", "{uint} < {int}", "{bool} && {bool}", "{bool} || {bool}",
                "{bool} ^ {bool}", "{bool} & {bool}", "!{bool}", "any({float3} > {float3})", "{int} is > 3 and < 1000",
            ],
            "int2" => &["{int2} + {int2}", "{int2} * {int}", "int2({int}, {int})", "{int2} >> {int}", "{bool} ? {int2} : {int2}"],
            _ => &[
                "Tame({float3} * {float})", "Tame({float3} - {float3})", "float3({float}, {float3}.zx)", "Tame(cross({float3}, {float3}))",
                "select({float3}, {float3}, {float3} < {float})",
            ],
        });
        format!("({})", self.fill(form, depth - 1))
    }

    fn block(&mut self, depth: u32) -> String {
        format!("{{\n{}}}\n", (0..self.rng.u32(1..4)).map(|_| self.statement(depth)).collect::<String>())
    }

    fn statement(&mut self, depth: u32) -> String {
        let counter = format!("k{depth}");
        let inner = depth.saturating_sub(1);
        // The forms below 4 hold blocks.
        match if depth == 0 { self.rng.u32(4..12) } else { self.rng.u32(..12) } {
            0 => format!(
                "if ({}) {} else {}",
                self.expression("bool", 2),
                self.block(inner),
                self.block(inner)
            ),
            form @ (1 | 2) => {
                self.loops += 1;
                let test = self.expression("bool", 1);
                let body = self.block(inner);
                self.loops -= 1;
                match form {
                    1 => format!(
                        "for (int {counter} = 0; {counter} < 2 || {counter} < 4 && {test}; {counter}++, j++) {body}"
                    ),
                    _ => format!("{{ int {counter} = 0; do {body} while (++{counter} < 3 && {test}); }}\n"),
                }
            }
            3 => {
                let [value, first, second] =
                    [self.expression("int", 1), self.block(inner), self.block(inner)];
                format!(
                    "switch ({value} & 3) {{ case 0: case 3: {first} break; default: {second} break; }}\n"
                )
            }
            4 if self.loops > 0 => {
                format!("if ({}) {};\n", self.expression("bool", 1), self.pick(&["break", "continue"]))
            }
            5 if self.method > 0 && self.loops == 0 && depth == 2 => {
                let callee = self.rng.usize(..self.method.min(2));
                self.fill(&format!("u += M{callee}(t, {{int}}, {{uint}});\n"), 1)
            }
            _ => {
                #[rustfmt::skip]
                let form = self.pick(&[
                    "<int> = {int}", "<int> -= {int}", "<uint> *= {uint}", "<uint> = {uint}", "<float> = {float}", "<bool> |= {bool}",
                    "<bool> = {bool}", "<int2> += {int2}", "<float3> = {float3}", "(<int>, <int>) = ({int}, {int})", "p = pairs[t]",
                    "pairs[t] = new Pair { v = {float3}, a = {int} }",
                ]);
                self.fill(form, 3) + ";\n"
            }
        }
    }

    fn script(&mut self) -> String {
        let mut text = format!("class Agreement : Script {{ {PRELUDE}\n");
        for method in 0..METHODS {
            self.method = method;
            let body: String = (0..4).map(|_| self.statement(2)).collect();
            text += &format!(
                "uint M{method}(int t, int i, uint u) {{
                    int j = t - 8; uint w = u * u; float f = t * 0.25f; bool b = t % 3 == 0;
                    int2 c = int2(i, j); float3 v = float3(f, -f, 1); Pair p = default;
                    {body}
                    int3 whole = (int3)((v + p.v * 2 + pairs[t].v * 3 + f) * 4);
                    uint hash = Mix(Mix(Mix(u, w), (uint)(i + 3 * j + 5 * c.x + 7 * c.y + 11 * p.a + 13 * pairs[t].a)), b ? 1u : 2u);
                    for (int k = 0; k < 4; k++) hash = Mix(hash, (uint)(cells[t * 4 + k] + whole[k % 3]));
                    return hash;
                }}\n"
            );
        }
        let call = |method| {
            format!("into[{method} * {INPUTS} + t] = M{method}(t, t * t * -77777, (uint)t * 2654435761);")
        };
        let calls: String = (0..METHODS).map(call).collect();
        let total = METHODS * INPUTS;
        text + &format!(
            "int[] cells; Pair[] pairs; uint[] host = new uint[{total}], device = new uint[{total}];
            void All(int t, uint[] into) {{ {calls} }}
            [Kernel] void Launch(int t) => All(t, device);
            void Reset() {{ cells = new int[4 * {INPUTS}]; pairs = new Pair[{INPUTS}]; }}
            void Start() {{ Reset(); for (int t = 0; t < {INPUTS}; t++) All(t, host); Reset(); Dispatch(Launch, {INPUTS}); }} }}"
        )
    }
}

#[test]
fn the_host_the_simulator_and_the_gpu_agree() {
    let seeds = std::env::var("WARPSCOPE_SEEDS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let text = Writer { rng: Rng::with_seed(seed), method: 0, loops: 0 }.script();
        for device in DEVICES {
            run(&Project::single(&format!("seed-{seed}.cs"), &text), device);
            let (host, other) = (words("host"), words("device"));
            let differs =
                host.iter().zip(&other).position(|(a, b)| a != b).map(|at| (at / INPUTS, at % INPUTS));
            assert_eq!(differs, None, "(method, input) on {device:?}, seed {seed}:\n{text}");
            // Methods that all gave one hash would agree, and show nothing.
            assert!(host.iter().collect::<std::collections::HashSet<_>>().len() > METHODS * INPUTS / 2);
        }
    }
}
