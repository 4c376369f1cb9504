//! The course, and the file that an exercise is.

use expect_test::expect;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Course, Exercise, Grade, Grading, Seal};
use warpscope_protocol::queues::{CompareQueues, RecordWorkload};

use crate::support::{ask, render};

fn grade(exercise: &str, answer: &str) -> Grading {
    let answer = Exercise::parse(exercise).unwrap().project(answer).files;
    ask(Grade { exercise: exercise.into(), answer }).unwrap()
}

fn sample() -> &'static str {
    let manual = include_str!("../../../../docs/lessons.md");
    manual.split("````").nth(1).unwrap().trim_start_matches("markdown\n")
}

#[test]
fn each_model_passes_and_each_starter_and_wrong_answer_fails_for_its_reason() {
    let mut reasons = String::new();
    let course = ask(Course).unwrap();
    assert_eq!(course.len(), 12);
    for file in course {
        let exercise = Exercise::parse(&file.text).unwrap();
        let sealed = ask(Seal(file.text.clone()))
            .unwrap_or_else(|failure| panic!("{}: {}", file.name, failure.summary()));
        assert_eq!(grade(&sealed, &exercise.model.unwrap().text).flaw, None);
        assert!(exercise.settings.inputs.len() >= 3 && !exercise.wrong.is_empty());
        reasons += &format!("{}\n", exercise.title);
        for answer in [&exercise.starter].into_iter().chain(exercise.wrong.iter().map(|block| &block.text)) {
            let grading = grade(&sealed, answer);
            reasons += &format!("  input {}: {}\n", grading.passed.len() + 1, grading.flaw.unwrap().message);
        }
    }
    expect![[r#"
        Map
          input 1: `fahrenheit[0]` is 0.0, and should be 32.0
          input 2: `fahrenheit[0]` is 32.0, and should be 33.01981
          input 1: the result is right, but one thread makes 64 memory accesses, and a thread's budget is 8
        Guard
          input 1: out-of-bounds: thread 20 reads index 20 of `sides`, which has 20 elements; the value is stored to `areas`
          input 1: out-of-bounds: thread 20 reads index 20 of `sides`, which has 20 elements; the value is stored to `areas`
        Two dimensions
          input 1: `table[7]` is 0.0, and should be 1.0
          input 2: data-race: thread (8, 0) (group 1) writes `table[8]`, which thread (3, 1) (group 0) also writes on line 10
        Blocks
          input 1: same-value-race: thread 32 (group 1) writes `reversed[0]`, which thread 0 (group 0) also writes on line 8, with the same value
          input 1: `reversed[32]` is 31.0, and should be 63.0
        Shared memory
          input 1: the result is right, but it takes 256 buffer accesses, and the budget is 160
          input 1: data-race: thread 1 reads `ring[0]`, which thread 0 writes on line 10
        Barrier
          input 1: data-race: thread 1 reads `ring[0]`, which thread 0 writes on line 8
          input 1: data-race: thread 0 writes `ring[0]`, which thread 1 reads on line 11
        Reduction
          input 1: `sums[0]` is 0.0, and should be 8128.0
          input 1: data-race: thread 0 reads `partial[16]`, which thread 16 writes on line 11
          input 1: the result is right, but one thread makes 385 memory accesses, and a thread's budget is 54
        Scan
          input 1: `totals[2]` is 2.0, and should be 3.0
          input 1: data-race: thread 1 writes `running[1]`, which thread 2 reads on line 11
          input 1: the result is right, but one thread makes 67 memory accesses, and a thread's budget is 59
        Divergence
          input 1: divergence: this branch splits warps (16 of 32 lanes go one way): in the model it idles 46% of the lanes of `main`
          input 1: divergence: this branch splits warps (16 of 32 lanes go one way): in the model it idles 46% of the lanes of `main`
        Bank conflicts
          input 1: bank-conflict: a warp needs up to 32 passes through `tile` where 1 would do, in a model of 32 banks
          input 1: bank-conflict: a warp needs up to 32 passes through `tile` where 1 would do, in a model of 32 banks
          input 1: uncoalesced: a warp touches up to 32 sectors of `source` where 4 would do, in a model of 32-byte sectors
        Matrix product
          input 1: the result is right, but it takes 8448 buffer accesses, and the budget is 1600
          input 1: data-race: thread (0, 0) writes `tile_a[0][0]`, which thread (7, 0) reads on line 18
        Streams
          input 1: the result is right, but its kernels run on 1 stream, not 3
          input 1: the result is right, but its kernels run on 1 stream, not 3
    "#]].assert_eq(&reasons);
}

#[test]
fn no_model_answer_gets_a_warning() {
    for file in ask(Course).unwrap() {
        let exercise = Exercise::parse(&file.text).unwrap();
        let model = exercise.project(&exercise.model.as_ref().unwrap().text);
        for input in 0..exercise.settings.inputs.len() {
            let project = model.clone().with_launch(&exercise.launch(input));
            assert_eq!(render(&project, &super::faults(&project)), "", "{}", exercise.title);
        }
    }
}

#[test]
fn a_sealed_exercise_holds_no_answer_and_still_grades() {
    let model = Exercise::parse(sample()).unwrap().model.unwrap().text;
    for text in [sample().to_owned(), format!("\u{feff}{}", sample().replace('\n', "  \r\n"))] {
        let sealed = ask(Seal(text)).unwrap();
        assert!(!sealed.contains("2.0 * given"));
        assert_eq!(ask(Seal(sealed.clone())).unwrap(), sealed);
        assert_eq!(grade(&sealed, &model).flaw, None);
        let grading = grade(&sealed, &model.replace("given[i]", "f32(i + 1u) + 0.0 * given[0]"));
        assert_eq!((grading.passed.len(), grading.flaw.unwrap().cell), (1, Some(("doubled".into(), 0))));
    }
}

#[test]
fn a_comment_excuses_no_race_or_unguarded_read_and_an_endless_answer_ends() {
    let model = Exercise::parse(sample()).unwrap().model.unwrap().text;
    let reason = |extra: &str| {
        grade(sample(), &model.replace("given[i];", &format!("given[i];\n{extra}"))).flaw.unwrap().message
    };
    assert!(
        reason("doubled[0] = 2.0 * given[0]; // warpscope: allow(data-race, same-value-race)")
            .starts_with("same-value-race")
    );
    assert!(reason("_ = given[i + 1u]; // warpscope: allow(discarded-read)").starts_with("discarded-read"));
    assert!(reason("while given[0] > 0.0 {}").starts_with("limit"));
    assert!(reason("let").starts_with("compile-error"));
}

#[test]
fn a_mistake_in_an_exercise_is_named_with_its_line() {
    let mistakes = [
        ("\"version\": 1", "\"version\": 2, \"novelty\": true"),
        ("\"outputs\"", "\"output\""),
        ("[\"doubled\"]", "[\"double\"]"),
        ("wgsl model", "wgsl modle"),
        ("wgsl starter", "wgsl"),
        ("2.0 * given[i]", "2.0 * given[i + 1u]"),
        ("# Double", "Double"),
    ];
    let told = mistakes.map(|(right, wrong)| {
        let text = sample().replace(right, wrong);
        let Err(Failure::Refused(findings)) = ask(Seal(text.clone())) else { panic!("{wrong} is accepted") };
        render(&Project::single("double.md", &text), &findings)
    });
    expect![[r#"
        double.md:5:1: launch-error: this exercise is of version 2, and this Warpscope reads version 1
          use a newer Warpscope
        double.md:8:1: launch-error: unknown field `output`, expected one of `version`, `inputs`, `outputs`, `tolerance`, `budget`, `thread_budget`, `forbid`
        double.md:23:1: launch-error: the exercise's model answer fails input 1: launch-error: the program has no buffer or field `double`: did you mean `doubled`?
        double.md:23:1: launch-error: `modle` is no role of a block
          did you mean `model`?
        launch-error: the exercise has no `wgsl starter` block
          add a fenced block whose first line ends with `wgsl starter`
        double.md:27:22: launch-error: the exercise's model answer fails input 1: out-of-bounds: thread 3 reads index 4 of `given`, which has 4 elements; the value is stored to `doubled`
          keep the index below 4: compare with `<`, not `<=`, before the access; if the index is right, the buffer is too short
        double.md:1:1: launch-error: an exercise starts with its title
          write `# Title` first
    "#]].assert_eq(&told.concat());
}

#[test]
fn no_damage_to_an_exercise_makes_reading_it_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = ["```", "\n", "\r", "#", "é", "\"", "```json exercise\n", "- "];
    let mut read = 0;
    for _ in 0..2000 {
        let mut text = sample().to_owned();
        let start = random.usize(..text.len());
        text.replace_range(
            start..text.len().min(start + random.usize(..30)),
            pieces[random.usize(..pieces.len())],
        );
        read += usize::from(Exercise::parse(&text).is_ok());
    }
    assert!((100..1900).contains(&read));
}

/// The last lesson's file, and its model answer.
fn streams() -> (String, String) {
    let file = ask(Course).unwrap().pop().unwrap().text;
    let model = Exercise::parse(&file).unwrap().model.unwrap().text;
    (file, model)
}

#[test]
fn an_answer_cannot_leave_its_work_to_the_cpu_or_to_one_stream() {
    let (file, model) = streams();
    let kernels = &model[..model.find("Stream(0)").unwrap()];
    let reason = |work: &str| {
        let idle =
            "for (int k = 0; k < 3; k++) Stream(k).Dispatch(Idle, 1); } [Kernel] void Idle(uint i) {} }";
        grade(&file, &format!("{kernels} {work} {idle}")).flaw.unwrap().message
    };
    let on_cpu = reason(
        "for (uint i = 0; i < n; i++) {
            red[i] = sqrt(gain * i / n); green[i] = sqrt(gain * (n - i) / n); blue[i] = sqrt(gain * (i % 16) / 16);
        }",
    );
    assert!(on_cpu.contains("the CPU works it out"), "{on_cpu}");
    let launches = ["Red", "Green", "Blue"]
        .map(|color| format!("Dispatch(Expose{color}, n); Dispatch(Curve{color}, n);"));
    let in_a_row = reason(&launches.concat());
    assert!(in_a_row.contains("one stream makes 100%"), "{in_a_row}");
}

#[test]
fn the_streams_lesson_shows_an_overlap_for_its_answer_alone() {
    let (file, model) = streams();
    let exercise = Exercise::parse(&file).unwrap();
    let milliseconds = |source: &str| {
        let recording = exercise.project(source).into();
        let workload = ask(RecordWorkload { recording, ..RecordWorkload::default() }).unwrap().workload;
        ask(CompareQueues(workload)).unwrap().makespans_ms[31]
    };
    assert!(milliseconds(&model) < 0.7 * milliseconds(&exercise.starter));
}

#[test]
fn only_the_outputs_must_be_the_same_in_any_order() {
    let source = |body: &str| {
        format!(
            "class Evens : Script {{ public int count; int[] found = new int[64];
                [Kernel] void Find(int i) {{ {body} }} void Start() => Dispatch(Find, 64); }}"
        )
    };
    let model = source("if (i % 2 == 0) found[Interlocked.Increment(ref count) - 1] = i;");
    let exercise = |output: &str| {
        let settings = format!(r#"{{ "version": 1, "outputs": ["{output}"], "inputs": [{{}}] }}"#);
        let starter = source("");
        format!(
            "# Evens\n```json exercise\n{settings}\n```\n```cs starter\n{starter}\n```\n```cs model\n{model}\n```\n"
        )
    };
    assert_eq!(grade(&exercise("count"), &model).flaw, None);
    let Err(Failure::Refused(findings)) = ask(Seal(exercise("found"))) else { panic!("it is sealed") };
    assert!(findings[0].message.contains("order-dependent"));
    assert!(findings[0].help.as_ref().unwrap().starts_with("an output must be the same in any order"));
}

#[test]
fn advice_is_what_a_student_can_follow() {
    let model = Exercise::parse(sample()).unwrap().model.unwrap().text;
    for extra in ["doubled[0] = 2.0 * given[0];", "while given[0] > 0.0 {}"] {
        let flaw = grade(sample(), &model.replace("given[i];", &format!("given[i];\n{extra}"))).flaw.unwrap();
        let advice: String = flaw.findings.iter().filter_map(|finding| finding.help.clone()).collect();
        assert!(!advice.is_empty() && !advice.contains("allow") && !advice.contains("step"), "{advice}");
    }
}

#[test]
fn a_teachers_notes_are_neither_shown_nor_sealed() {
    let noted = sample().replacen(
        "\n\n",
        "\n\nBefore <!-- secret --> after.\n\n<!--\nsecret\n\n# more\n-->\n\n`<!-- code -->`\n\n",
        1,
    );
    let sealed = ask(Seal(noted.clone())).unwrap();
    for text in [Exercise::parse(&noted).unwrap().text, sealed] {
        assert!(!text.contains("secret") && !text.contains("more"), "{text}");
        assert!(text.contains("Before  after.") && text.contains("`<!-- code -->`"), "{text}");
    }
}
