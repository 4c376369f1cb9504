//! Random programs full of divergence, against a plain interpreter that runs one thread at a time.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;
use warpscope_base::machine::Pause;

use crate::harness::{ORDERS, OUT, Simulation};

/// Each function has a vector `v` and an array `list`, of four words each.
#[derive(Clone)]
enum Expression {
    Number(u32),
    Variable(usize),
    Element(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    /// `||` if true, else `&&`.
    ShortCircuit(bool, Box<[Expression; 2]>),
    Call(usize, Box<Expression>),
}

enum Statement {
    Assign(usize, Expression),
    AssignElement(Expression, Expression),
    /// Saves a variable, runs a block, and adds what it saved to another.
    Saving(usize, Vec<Statement>, usize),
    Swap,
    If(Expression, Vec<Statement>, Vec<Statement>),
    Switch(Expression, [Vec<Statement>; 3]),
    For(Expression, Vec<Statement>),
    Leave(&'static str),
    Return(Expression),
}

use {Expression as E, Statement as S};

fn expression(random: &mut Rng, depth: u32, functions: usize) -> Expression {
    let inner = |random: &mut Rng| expression(random, depth - 1, functions);
    match random.u8(..if depth == 0 { 4 } else { 12 }) {
        0 => E::Number(random.u32(1..9)),
        1..4 => E::Variable(random.usize(..4)),
        4 => E::Element(Box::new(inner(random))),
        5 => E::ShortCircuit(random.bool(), Box::new([inner(random), inner(random)])),
        6 if functions > 0 => E::Call(random.usize(..functions), Box::new(inner(random))),
        _ => {
            let operator = random.choice(["+", "-", "*", "^", "%", "/"]).unwrap();
            E::Binary(operator, Box::new([E::Variable(random.usize(..4)), inner(random)]))
        }
    }
}

fn block(random: &mut Rng, depth: u32, functions: usize, is_in_loop: bool) -> Vec<Statement> {
    let mut statements = Vec::new();
    for _ in 0..random.usize(1..4) {
        let value = expression(random, 2, functions);
        let inner = |random: &mut Rng, is_in_loop| block(random, depth - 1, functions, is_in_loop);
        statements.push(match random.u8(..if depth == 0 { 5 } else { 13 }) {
            0..3 => S::Assign(random.usize(..4), value),
            3 => S::AssignElement(expression(random, 1, 0), value),
            4 => S::Swap,
            5 => S::Saving(random.usize(..4), inner(random, is_in_loop), random.usize(..4)),
            6 | 7 => S::If(value, inner(random, is_in_loop), inner(random, is_in_loop)),
            8 => S::Switch(value, [(); 3].map(|()| inner(random, is_in_loop))),
            9 | 10 => S::For(expression(random, 1, 0), inner(random, true)),
            _ if is_in_loop && random.u8(..4) > 0 => {
                S::If(value, vec![S::Leave(random.choice(["break", "continue"]).unwrap())], Vec::new())
            }
            _ => S::If(value, Vec::new(), vec![S::Return(expression(random, 1, 0))]),
        });
    }
    statements
}

impl Display for Expression {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            E::Number(number) => write!(out, "{number}u"),
            E::Variable(index) => write!(out, "v.{}", ["x", "y", "z", "w"][*index]),
            E::Element(index) => write!(out, "list[{index} % 4u]"),
            E::Binary(operator, both) => write!(out, "({} {operator} {})", both[0], both[1]),
            E::ShortCircuit(is_or, both) => {
                write!(
                    out,
                    "u32({} % 2u == v.x % 2u {} {} > v.y)",
                    both[0],
                    if *is_or { "||" } else { "&&" },
                    both[1]
                )
            }
            E::Call(function, argument) => write!(out, "f{function}({argument})"),
        }
    }
}

fn text(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        S::Assign(variable, value) => format!("{} = {value};", E::Variable(*variable)),
        S::AssignElement(index, value) => format!("list[{index} % 4u] = {value};"),
        S::Saving(from, inner, to) => {
            format!(
                "{{ let saved = {}; {} {} += saved; }}",
                E::Variable(*from),
                text(inner),
                E::Variable(*to)
            )
        }
        S::Swap => "v = v.yxwz;".into(),
        S::If(test, accept, reject) => format!("if {test} % 3u == 0u {} else {}", text(accept), text(reject)),
        S::Switch(selector, [a, b, c]) => {
            format!(
                "switch {selector} % 5u {{ case 1u, 3u {} default {} case 0u {} }}",
                text(a),
                text(b),
                text(c)
            )
        }
        S::For(count, body) => {
            format!("{{ let n = {count} % 23u; for (var i = 0u; i * 2u < n; i++) {} }}", text(body))
        }
        S::Leave(keyword) => format!("{keyword};"),
        S::Return(value) => format!("return {value};"),
    };
    format!("{{\n{}\n}}", block.iter().map(line).collect::<Vec<_>>().join("\n"))
}

enum Exit {
    Break,
    Continue,
    Return(u32),
}

struct Call<'a> {
    functions: &'a [Vec<Statement>],
    steps: &'a mut u64,
    v: [u32; 4],
    list: [u32; 4],
}

fn call(functions: &[Vec<Statement>], index: usize, argument: u32, steps: &mut u64) -> u32 {
    // The two declarations. The last `return` is counted below.
    *steps += 2;
    let mut frame = Call { functions, steps, v: [argument, argument.wrapping_mul(7), 3, 5], list: [0; 4] };
    if let Err(Exit::Return(value)) = frame.block(&functions[index]) {
        return value;
    }
    *frame.steps += 1;
    frame.v[0] ^ frame.v[1] ^ frame.v[2] ^ frame.list[1]
}

impl Call<'_> {
    fn value(&mut self, expression: &Expression) -> u32 {
        match expression {
            E::Number(number) => *number,
            E::Variable(index) => self.v[*index],
            E::Element(index) => self.list[self.value(index) as usize % 4],
            E::Binary(operator, both) => {
                let (a, b) = (self.value(&both[0]), self.value(&both[1]));
                match *operator {
                    "+" => a.wrapping_add(b),
                    "-" => a.wrapping_sub(b),
                    "*" => a.wrapping_mul(b),
                    "^" => a ^ b,
                    "%" => a.checked_rem(b).unwrap_or(0),
                    _ => a.checked_div(b).unwrap_or(a),
                }
            }
            E::ShortCircuit(is_or, both) => {
                let first = self.value(&both[0]) % 2 == self.v[0] % 2;
                u32::from(if first == *is_or { first } else { self.value(&both[1]) > self.v[1] })
            }
            E::Call(function, argument) => call(self.functions, *function, self.value(argument), self.steps),
        }
    }

    fn block(&mut self, block: &[Statement]) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Exit> {
        *self.steps += 1;
        match statement {
            S::Assign(variable, value) => self.v[*variable] = self.value(value),
            S::AssignElement(index, value) => self.list[self.value(index) as usize % 4] = self.value(value),
            S::Saving(from, inner, to) => {
                let saved = self.v[*from];
                self.block(inner)?;
                *self.steps += 1;
                self.v[*to] = self.v[*to].wrapping_add(saved);
            }
            S::Swap => self.v = [1, 0, 3, 2].map(|index| self.v[index]),
            S::If(test, accept, reject) => {
                let holds = self.value(test).is_multiple_of(3);
                self.block(if holds { accept } else { reject })?;
            }
            S::Switch(selector, cases) => {
                // The order of the cases in `text`.
                let case = [2, 0, 1, 0, 1][self.value(selector) as usize % 5];
                match self.block(&cases[case]) {
                    Ok(()) | Err(Exit::Break) => {}
                    exit => return exit,
                }
            }
            S::For(count, body) => {
                // The initialiser and the first test, and then the update and the test after each iteration.
                *self.steps += 2;
                for _ in 0..(self.value(count) % 23).div_ceil(2) {
                    match self.block(body) {
                        Err(Exit::Break) => break,
                        Ok(()) | Err(Exit::Continue) => *self.steps += 2,
                        exit => return exit,
                    }
                }
            }
            S::Leave(keyword) => return Err(if *keyword == "break" { Exit::Break } else { Exit::Continue }),
            S::Return(value) => return Err(Exit::Return(self.value(value))),
        }
        Ok(())
    }
}

#[test]
fn every_order_gives_the_results_and_the_steps_of_one_thread_at_a_time() {
    for seed in 0..std::env::var("WARPSCOPE_SEEDS").map_or(80, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let functions = [block(&mut random, 1, 0, false), block(&mut random, 3, 1, false)];
        let (size, groups) = random.choice([(1, 300), (37, 9), (64, 5), (256, 2)]).unwrap();
        let mut shader = format!(
            "{OUT}@compute @workgroup_size({size}) fn main(@builtin(global_invocation_id) id: vec3u) {{
                out[id.x] = f1(id.x);
            }}"
        );
        for (index, body) in functions.iter().enumerate() {
            shader += &format!(
                "fn f{index}(a: u32) -> u32 {{ var v = vec4u(a, a * 7u, 3u, 5u); var list: array<u32, 4>;
                    {} return v.x ^ v.y ^ v.z ^ list[1]; }}",
                text(body)
            );
        }

        // Each thread takes one step in `main`.
        let mut steps = u64::from(size * groups);
        let expected: Vec<u32> = (0..size * groups).map(|id| call(&functions, 1, id, &mut steps)).collect();
        for order in [ORDERS[0], ORDERS[1 + seed as usize % (ORDERS.len() - 1)]] {
            let mut simulation = Simulation::new(&shader, groups, order);
            assert_eq!(simulation.run(&mut ()), Pause::Finished);
            assert!(simulation.out()[..expected.len()] == expected, "seed {seed}, {order:?}: {shader}");
            assert_eq!(simulation.clock.steps, steps, "seed {seed}, {order:?}: {shader}");
        }
    }
}
