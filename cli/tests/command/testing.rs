//! `warpscope test`: what fails a case, what it says then, and what it writes.

use expect_test::expect;
use serde_json::json;

use crate::Files;

const DOUBLE: &str = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  if data[id.x] < 100.0 {
    data[id.x] *= 2.0;
  } else {
    data[id.x] = nothing();
  }
}
fn nothing() -> f32 { return 0.0; }
";
const RACE: &str = "@group(0) @binding(0) var<storage, read_write> last: u32;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { last = i; }
";
const FUNCTIONS: &str = "struct Hit { distance: f32, inside: bool }
fn square(x: f32) -> f32 { return x * x; }
fn hit(radius: f32) -> Hit { return Hit(radius * 2.0, radius < 1.0); }
";

fn case(expect: &str) -> String {
    let input = r#""buffers": { "data": { "f32": [1, 2, 3, 1000.5] } }"#;
    format!("{{\n  \"source\": \"double.wgsl\",\n  {input},\n  \"expect\": {expect}\n}}\n")
}

fn with_case(expect: &str) -> Files {
    Files::new(&[("double.wgsl", DOUBLE), ("double.json", &case(expect))])
}

#[test]
fn a_failure_names_the_first_elements_and_the_store_of_each() {
    let answer = with_case(r#"{ "buffers": { "data": [2, 5, 6, 7] } }"#).run("test");
    assert_eq!(answer.status, 1);
    expect![[r#"
        FAIL  double.json
              double.json:4: `data` differs in 2 of 4 values
                `data[1]` is 4.0, and should be 5
                  stored by thread 1 at double.wgsl:4: data[id.x] *= 2.0
                `data[3]` is 0.0, and should be 7
                  stored by thread 3 at double.wgsl:6: data[id.x] = nothing()
        0 passed, 1 failed
    "#]]
    .assert_eq(&answer.out);
}

#[test]
fn each_tolerance_admits_what_is_within_it_and_no_more() {
    let holds = |value: f64, tolerance: &str| {
        let expect =
            format!(r#"{{ "buffers": {{ "data": [2, 4, {value}, 0] }}, "tolerance": {tolerance} }}"#);
        with_case(&expect).run("test").status == 0
    };
    let floats_above = |steps: u32| f64::from(f32::from_bits(6f32.to_bits() + steps));
    assert!(holds(6.5, r#"{ "absolute": 0.5 }"#) && !holds(6.6, r#"{ "absolute": 0.5 }"#));
    assert!(holds(6.5, r#"{ "relative": 0.1 }"#) && !holds(6.7, r#"{ "relative": 0.1 }"#));
    assert!(holds(floats_above(2), r#"{ "ulp": 2 }"#) && !holds(floats_above(3), r#"{ "ulp": 2 }"#));
}

#[test]
fn expected_values_come_from_a_data_file_which_an_update_rewrites() {
    let files = with_case(r#"{ "buffers": { "data": { "file": "golden/data.csv" } } }"#);
    files.write("golden/data.csv", "2\n4\n6\n1\n");
    assert_eq!(files.run("test").status, 1);
    let as_written = files.text("double.json");

    assert_eq!(files.run("test --update").status, 0);
    assert_eq!(files.text("double.json"), as_written);
    assert_eq!(files.run("test").status, 0);
    expect![[r#"
        data
        2.0
        4.0
        6.0
        0.0
    "#]]
    .assert_eq(&files.text("golden/data.csv"));
}

#[test]
fn an_update_fills_in_an_empty_expect_and_keeps_the_rest_of_the_text() {
    let files = with_case("{}");
    assert_eq!(files.run("test --update").status, 0);
    expect![[r#"
        {
          "source": "double.wgsl",
          "buffers": { "data": { "f32": [1, 2, 3, 1000.5] } },
          "expect": {
            "buffers": {"data": [2.0, 4.0, 6.0, 0.0]}
          }
        }
    "#]]
    .assert_eq(&files.text("double.json"));
}

#[test]
fn a_race_fails_a_case_whose_values_hold_and_is_never_recorded() {
    let case = |expect| json!({ "source": "race.wgsl", "expect": expect }).to_string();
    let files = Files::new(&[("race.wgsl", RACE), ("blank.json", &case(json!({})))]);
    let last = files.run("run race.wgsl --json").json()["buffers"]["last"].clone();
    files.write("values.json", case(json!({ "buffers": { "last": last } })));
    files.write("known.json", case(json!({ "findings": [{ "kind": "data-race", "lines": [2] }] })));

    let answer = files.run("test values.json");
    assert!(answer.status == 1 && answer.out.contains("data-race"), "{}", answer.out);
    assert_eq!(files.run("test known.json").status, 0);
    assert_eq!(files.run("test blank.json --update").status, 1);
    assert_eq!(files.text("blank.json"), case(json!({})));
}

#[test]
fn a_slip_in_a_case_fails_it() {
    let right = case(r#"{ "buffers": { "data": [2, 4, 6, 0] } }"#);
    let slips = [
        ("\"expect\"", "\"expcet\""),
        ("{ \"buffers\": { \"data\": [2", "{ \"bufers\": { \"data\": [2"),
        ("\"data\": [2", "\"date\": [2"),
        (", 0]", "]"),
        ("double.wgsl", "gone.wgsl"),
        ("\n}\n", "\n"),
    ];
    let files = Files::new(&[("double.wgsl", DOUBLE), ("double.json", &right)]);
    assert_eq!(files.run("test").status, 0);
    for (old, new) in slips {
        files.write("double.json", right.replace(old, new));
        let answer = files.run("test");
        assert!(answer.status == 1 && answer.out.ends_with("0 passed, 1 failed\n"), "{new}: {}", answer.out);
    }
}

#[test]
fn no_test_to_run_is_no_success() {
    let files = with_case(r#"{ "findings": [] }"#);
    files.write("empty/notes.txt", "");
    assert_eq!(files.run("test empty").status, 1);
    assert_eq!(files.run("test -k nothing").status, 1);
    assert_eq!(files.run("test -k DOUB").status, 0);
}

#[test]
fn a_function_is_tested_with_no_kernel() {
    let returns = json!({ "square(1.5)": 2.25, "hit(0.5)": { "distance": 1, "inside": false } });
    let case = json!({ "source": "library.wgsl", "expect": { "returns": returns } }).to_string();
    let files = Files::new(&[("library.wgsl", FUNCTIONS), ("library.json", &case)]);
    expect![[r#"
        FAIL  library.json
              library.json:1: `hit(0.5)` differs in 1 of 2 values
                `hit(0.5).inside` is true, and should be false
                  stored by thread 0 at library.wgsl:3: return Hit(radius * 2.0, radius < 1.0)
        0 passed, 1 failed
    "#]]
    .assert_eq(&files.run("test").out);
    assert_eq!(files.run("test --update").status, 0);
    assert!(files.text("library.json").contains(r#""inside": true"#));
}

#[test]
fn each_test_method_starts_afresh() {
    let script = "public class Counter : Script {
        int count;
        [Test] void First() { count++; Assert(count == 1); }
        [Test] void Second() { count++; Assert(count == 1); }
        [Test] void Wrong() { Assert(count == 1, \"not counted\"); }
    }";
    let answer = Files::new(&[("Counter.cs", script)]).run("test");
    assert!(answer.out.contains("not counted"), "{}", answer.out);
    assert!(answer.out.ends_with("Failed:\n  Counter.cs::Wrong\n2 passed, 1 failed\n"), "{}", answer.out);
}

#[test]
fn a_test_that_never_ends_fails_and_the_rest_run() {
    let script = "public class Spin : Script {
        int turns;
        [Test] void Endless() { while (true) { turns = 1 - turns; } }
        [Test] void Quick() { Assert(turns == 0); }
    }";
    let answer = Files::new(&[("Spin.cs", script)]).run("test --max-steps 100000");
    assert!(answer.out.ends_with("Spin.cs::Endless\n1 passed, 1 failed\n"), "{}", answer.out);
}

#[test]
fn reports_hold_every_test_and_the_coverage_of_all_together() {
    let small = case(r#"{ "buffers": { "data": [2, 4, 6, 9] } }"#).replace("1000.5", "4");
    let files = Files::new(&[("double.wgsl", DOUBLE), ("small <&>.json", &small)]);
    let answer = files.run("test --coverage");
    assert!(answer.out.contains("double.wgsl (lines 6-9 never ran)"), "{}", answer.out);

    files.write("large.json", case(r#"{ "buffers": { "data": [2, 4, 6, 0] } }"#));
    assert_eq!(files.run("test --junit junit.xml --lcov lcov.info").status, 1);
    let junit = files.text("junit.xml");
    assert!(
        junit.contains(r#"tests="2" failures="1""#) && junit.contains("small &lt;&amp;&gt;.json"),
        "{junit}"
    );
    let lcov = files.text("lcov.info");
    assert!(lcov.contains("DA:4,7\nDA:6,1\n") && lcov.contains("BRF:2\nBRH:2\n"), "{lcov}");
}

#[test]
fn any_number_of_jobs_prints_the_same() {
    let files = Files::new(&[("double.wgsl", DOUBLE)]);
    for last in 0..6 {
        files.write(
            &format!("{last}.json"),
            case(&format!(r#"{{ "buffers": {{ "data": [2, 4, 6, {last}] }} }}"#)),
        );
    }
    let alone = files.run("test -j 1");
    assert!(alone.out.ends_with("1 passed, 5 failed\n"));
    assert_eq!(files.run("test -j 3").out, alone.out);
}

#[test]
fn run_says_that_it_does_not_judge_a_case() {
    let answer = with_case(r#"{ "buffers": { "data": [9] } }"#).run("run double.wgsl --launch double.json");
    assert!(answer.status == 0 && answer.err.contains("warpscope test"), "{}", answer.err);
}
