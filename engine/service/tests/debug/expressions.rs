//! Watch expressions.

use warpscope_protocol::debug::{Direction, Move};

use super::{exchange, go, line, start, value};

fn stand_at_the_last_line() {
    start(exchange());
    go(Move::Follow(67));
    go(Move::Line(Direction::Forward, line(15)));
}

#[test]
fn they_compute_as_a_kernel_would() {
    stand_at_the_last_line();
    let table = [
        ("v", "1134"),
        ("tile[t + 1] - tile[t - 1]", "4"),
        ("1 + 2 * 3 << 1 == 14 ? t : 0", "3"),
        ("t - 4u", "4294967295"),
        ("-7 / 2", "-3"),
        ("t / 0", "3"),
        ("(float)t / 2", "1.5"),
        ("~0x0Fu & 0xff", "240"),
        ("id * 2 + 1", "(135, 1, 1)"),
        ("id.zx", "(0, 67)"),
        ("Math.Max(length(id), 1e1f)", "67.0"),
        ("isnan(0.0 / 0.0) && !any(id.yz)", "true"),
        ("t > 100 && tile[1000] > 0", "false"),
        ("thread * 1000 + group * 100 + warp * 10 + lane", "67103"),
        ("tile.Length + Group.LocalId.x", "67"),
        ("tile[64]", "index 64 is outside 0 to 63"),
        ("tile[-1]", "index -1 is outside 0 to 63"),
        ("y", "`y` is not in scope here"),
        ("id.w", "there is no member `w`"),
        ("sqr(t)", "a watch cannot call `sqr`; did you mean `sqrt`?"),
        ("1.5 & 1", "`&` needs integers"),
        ("(t + ", "a value is missing at the end"),
        ("t $ 2", "`$` has no meaning here"),
        ("18446744073709551616", "18446744073709551616 needs over 64 bits"),
    ];
    for (expression, expected) in table {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

#[test]
fn no_text_makes_them_panic() {
    stand_at_the_last_line();
    assert!(value(&"(".repeat(100_000)).contains("at most"));
    assert_eq!(value(&format!("{}t{}", "(".repeat(99), ")".repeat(99))), "3");
    let words = "t id tile result . x xyzw [ ] ( ) , ? : + - * / % << >> ~ ! && == 0 63 4294967295 2147483648 0.0 1e39 min abs i32 dot é \u{a0}";
    let words: Vec<_> = words.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(5);
    let mut values = 0;
    for _ in 0..4000 {
        let text: Vec<_> = (0..random.usize(1..6)).map(|_| words[random.usize(..words.len())]).collect();
        if value(&text.join(" ")).parse::<f64>().is_ok() {
            values += 1;
        }
    }
    assert!(values > 50, "only {values} were expressions at all");
}
