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
    expect![[r#""#]].assert_eq(&table(&kernel(globals, 64, body)));

    let rounds = "for (var k = 0u; k < 3u; k++) {\nworkgroupBarrier();\nif i < k { data[i] = k; }\n}";
    expect![[r#""#]].assert_eq(&table(&kernel("buffer0 data: array<u32, 64>;", 64, rounds)));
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
    expect![[r#""#]].assert_eq(&table(&Project::single("mix.cs", text)));
}

#[test]
fn assembly_counts_its_branches() {
    let text = "NOP\nBNE R7, 0, skip\nSET R1, 5\nskip: BEQ R7, 99, never\nJMP end\nnever: SET R1, 6\nend: SET R2, 1";
    let project = Project::single("k.tgpu", text).with_launch(r#"{"threads": 4}"#);
    expect![[r#""#]].assert_eq(&table(&project));
}
