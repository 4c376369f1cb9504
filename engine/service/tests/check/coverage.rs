//! Which lines and branches ran, against counts worked out by hand.

use expect_test::expect;
use warpscope_base::finding::Kind;
use warpscope_base::source::Project;

use super::{check, kernel};
use crate::support;

/// A row for each line with a statement: its executions, and the threads that went each way from it.
fn table(project: &Project) -> String {
    let report = check(project);
    let mut rows = Vec::new();
    for line in &report.coverage.code.lines {
        let branches: String =
            line.branches().map(|branch| format!(" {:?}={}", branch.choice, branch.taken)).collect();
        let gap = line.gap().map_or(String::new(), |gap| format!(" ({gap})"));
        rows.push(format!("{}: {}{branches}{gap}\n", line.line, line.executions));
    }
    let mut notes = report.run.findings;
    notes.retain(|finding| finding.kind == Kind::NotRun);
    let unseen = report.coverage.never_ran().unwrap_or_default();
    format!("{}{unseen}\n{}", rows.concat(), support::render(project, &notes))
}

#[test]
fn a_shader_counts_each_way_through_calls_loops_and_barriers() {
    let globals = "buffer0 data: array<u32, 64>; fn odd(x: u32) -> bool { if x % 2u == 0u { return false; } return true; }";
    let body = "if i >= 64u { return; }
        var n = i % 4u;
        if odd(i) {
          while n > 0u { n--; }
        } else if i > 100u {
          n = 7u;
          n *= 2u;
        }
        switch i / 32u {
          case 0u: { n += 1u; }
          case 5u: { n += 2u; }
          default: {}
        }
        loop { n++; continuing { break if n >= 3u; } }
        data[i] = n;";
    expect![[r#"
        1: 64 True=32 False=32
        3: 64 True=0 False=64 (never true)
        4: 64
        5: 64 True=32 False=32
        6: 96 True=64 False=32
        7: 32 True=0 False=32 (never true)
        8: 0 (never ran)
        9: 0 (never ran)
        11: 64 Case=32 Case=0 Other=32 (1 case never taken)
        12: 32
        13: 0 (never ran)
        16: 136 True=64 False=72
        17: 64
        lines 8-9 and 13, and part of line 3 never ran
        k.wgsl:8:11: not-run: lines 8 to 9 never ran, so they have not been checked
          the condition on line 7 was never true: check with an input that goes this way too
        k.wgsl:13:22: not-run: this never ran, so it has not been checked
          the `switch` on line 11 never chose it: check with an input that goes this way too
    "#]]
    .assert_eq(&table(&kernel(globals, 64, body)));

    let rounds = "for (var k = 0u; k < 3u; k++) {\nworkgroupBarrier();\nif i < k { data[i] = k; }\n}";
    expect![[r#"
        3: 256 True=192 False=64
        4: 192
        5: 192 True=3 False=189

    "#]]
    .assert_eq(&table(&kernel("buffer0 data: array<u32, 64>;", 64, rounds)));
}

#[test]
fn a_script_counts_its_cpu_side_and_its_kernels() {
    let text = "public class Mix : Script {
        int[] data = new int[10]; [OnChange(Press)] public int setting = 1;
        int Pick(int i) {
            switch (i % 2) {
                case 0: i += 1; break;
                case 7: i = 0; break;
            }
            do { i--; } while (i > 8);
            return i;
        }
        [Kernel] void Fill(int i) { data[i] = Pick(i); }
        public void Press() { data[0] = 1; }
        void Start() {
            Dispatch(Fill, 10);
            foreach (var value in data)
                if (value > 100)
                    Print(value);
        }
    }";
    expect![[r#"
        1: 1
        2: 1
        4: 10 Case=5 Case=0 Other=5 (1 case never taken)
        5: 5
        6: 0 (never ran)
        8: 10 True=0 False=10 (never true)
        9: 10
        11: 10
        12: 0 (never ran)
        14: 1
        15: 32
        16: 10 True=0 False=10 (never true)
        17: 0 (never ran)
        lines 6, 12 and 17 never ran
        mix.cs:6:25: not-run: this never ran, so it has not been checked
          the `switch` on line 4 never chose it: check with an input that goes this way too
        mix.cs:17:21: not-run: this never ran, so it has not been checked
          the condition on line 16 was never true: check with an input that goes this way too
    "#]]
    .assert_eq(&table(&Project::single("mix.cs", text)));
}

#[test]
fn assembly_counts_its_branches() {
    let text =
        "NOP\nBNE R7, 0, skip\nSET R1, 5\nskip: BEQ R7, 99, never\nJMP end\nnever: SET R1, 6\nend: SET R2, 1";
    let project = Project::single("k.tgpu", text).with_launch(r#"{"threads": 4}"#);
    expect![[r#"
        1: 4
        2: 4 True=3 False=1
        3: 1
        4: 4 True=0 False=4 (never true)
        5: 4
        6: 0 (never ran)
        7: 4
        line 6 never ran
        k.tgpu:6:8: not-run: this never ran, so it has not been checked
          the condition on line 4 was never true: check with an input that goes this way too
    "#]]
    .assert_eq(&table(&project));
}
