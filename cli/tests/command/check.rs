//! What `check` fails on, hides and folds, and its coverage.

use std::fs;

use expect_test::expect;
use tempfile::TempDir;

use crate::{Answer, warpscope};

const HEAD: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u32, 64>;
@group(0) @binding(1) var<storage, read_write> last: u32;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
";
const RACE: &str = "  last = i;\n";
const DIVISION: &str = "  data[i] = 100u / i;\n";

struct Folder(TempDir);

impl Folder {
    fn with(body: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("k.wgsl", body);
        folder
    }

    fn write(&self, name: &str, body: &str) {
        fs::write(self.0.path().join(name), format!("{HEAD}{body}}}\n")).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn check(&self, arguments: &str) -> Answer {
        warpscope(self.0.path(), &[&["check"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat())
    }

    /// The exit status, and each finding's kind and line.
    fn found(&self, arguments: &str) -> String {
        let answer = self.check(&format!("{arguments} --json"));
        let json = answer.json();
        let findings = json["findings"].as_array().unwrap().iter();
        let listed: String =
            findings.map(|found| format!(" {}@{}", found["kind"].as_str().unwrap(), found["line"])).collect();
        format!("{}{listed}", answer.status)
    }
}

#[test]
fn kinds_can_be_allowed_and_denied() {
    let folder = Folder::with(&[RACE, DIVISION].concat());
    assert_eq!(folder.found("k.wgsl"), "1 data-race@4 division-by-zero@5");
    assert_eq!(folder.found("k.wgsl --allow data-race"), "0 division-by-zero@5");
    assert_eq!(folder.found("k.wgsl --allow data-race --deny division-by-zero"), "1 division-by-zero@5");
    assert_eq!(folder.found("k.wgsl --allow data-race --deny nan"), "0 division-by-zero@5");
    assert_eq!(folder.found("k.wgsl --allow data-race,division-by-zero --deny warnings"), "0");
    assert_eq!(folder.check("k.wgsl --allow races").status, 2);
}

#[test]
fn the_reruns_that_were_left_out_are_named() {
    let folder = Folder::with(&["  data[i] = subgroupAdd(i);\n", RACE].concat());
    let shader = format!("enable subgroups;\n{}", folder.read("k.wgsl"));
    fs::write(folder.0.path().join("k.wgsl"), shader).unwrap();
    let reruns = &folder.check("k.wgsl --json").json()["reruns"];
    assert_eq!(reruns["widths"].to_string(), "[4,8,16]");
    let reason = reruns["left_out"][0].as_str().unwrap();
    assert!(reason.contains("subgroup widths were not tried") && folder.check("k.wgsl").err.contains(reason));
}

#[test]
fn a_baseline_survives_moved_lines_and_hides_nothing_new() {
    let folder = Folder::with(&[RACE, DIVISION].concat());
    assert!(folder.check("k.wgsl --baseline known.json").err.contains("`--update-baseline` makes it"));
    assert_eq!(folder.found("k.wgsl --baseline known.json --update-baseline"), "0");

    // Another program shares the file, and not the entries.
    folder.write("other.wgsl", RACE);
    assert_eq!(folder.found("other.wgsl --baseline known.json"), "1 data-race@4");
    assert_eq!(folder.found("other.wgsl --baseline known.json --update-baseline"), "0");

    folder.write("k.wgsl", "\n\tdata[i]=100u/i;\r\n\n  let unused = 1;\n      last = i; // moved\n");
    assert_eq!(folder.found("./k.wgsl --baseline known.json --deny warnings"), "0");
    folder.write("k.wgsl", &[DIVISION, DIVISION, "  last = i + 1u;\n"].concat());
    assert_eq!(folder.found("k.wgsl --baseline known.json"), "1 data-race@6 division-by-zero@5");
    let tally = &folder.check("k.wgsl --baseline known.json --json").json()["baseline"];
    assert_eq!(tally.to_string(), r#"{"known":1,"gone":1}"#);

    let before = folder.read("other.wgsl");
    assert!(folder.check("k.wgsl --baseline other.wgsl --update-baseline").err.contains("is not a baseline"));
    assert_eq!(folder.read("other.wgsl"), before);
}

#[test]
fn each_cause_is_shown_once_and_many_notes_are_folded() {
    let skipped = "  if i > 99u {\n    data[i] = 1u;\n  }\n".repeat(3);
    let folder = Folder::with(&[DIVISION, DIVISION, DIVISION, &skipped].concat());
    expect![[r#"
        note: `main` has no size: took 1 × 1 × 1 workgroups.
        note: `data` is not given: took `array<u32, 64>`, all zero.
        warning[division-by-zero]: thread 0 divides by zero; the value is stored to `data`
          --> k.wgsl:4:13
          |
        4 |   data[i] = 100u / i;
          |   -------   ^^^^^^^^
          |   |          
          |   the value ends up here
          |
          = help: on a GPU `x / 0` is `x` and `x % 0` is 0, with no error: test the divisor first
          = note: 2 more with this cause, at lines 5 and 6

        note[not-run]: 3 notes at lines 8, 11 and 14
        `--unfold` shows each finding in full.
        It ran the program: 1 kernel launch. It reached 6 of 9 lines and 3 of 6 branches.
        check: 0 errors, 3 warnings, 3 notes; lines 8, 11 and 14 never ran
    "#]]
    .assert_eq(&folder.check("k.wgsl").err);
    let unfolded = folder.check("k.wgsl --unfold").err;
    assert_eq!(unfolded.matches("warning[division-by-zero]").count(), 3);
    assert_eq!(unfolded.matches("note[not-run]").count(), 3);
}

#[test]
fn coverage_is_a_table_and_a_tracefile() {
    let folder = Folder::with(
        "  if i > 99u {\n    if i > 200u { data[i] = 1u; }\n  }\n  if i < 3u { data[i] = 2u; }\n",
    );
    let answer = folder.check("k.wgsl --coverage --lcov k.info");
    let table: Vec<&str> = answer.out.lines().skip_while(|line| line.starts_with("data")).collect();
    assert_eq!(
        table,
        [
            " line    executions  k.wgsl",
            "    4            64  if i > 99u {    <- never true",
            "    5             0  if i > 200u { data[i] = 1u; }    <- never ran",
            "    7            64  if i < 3u { data[i] = 2u; }",
        ]
    );
    expect![[r#"
        TN:
        SF:k.wgsl
        BRDA:4,0,0,0
        BRDA:4,0,1,64
        BRDA:5,0,0,-
        BRDA:5,0,1,-
        BRDA:7,0,0,3
        BRDA:7,0,1,61
        BRF:6
        BRH:3
        DA:4,64
        DA:5,0
        DA:7,64
        LF:3
        LH:2
        end_of_record
    "#]]
    .assert_eq(&folder.read("k.info"));
    assert!(
        answer.err.ends_with("check: 0 errors, 0 warnings, 2 notes; line 5 never ran\n"),
        "{}",
        answer.err
    );
    assert!(folder.check("k.wgsl --lcov k.wgsl").err.contains("it is the input"));
}
