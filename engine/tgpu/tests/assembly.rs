use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;

use expect_test::expect;
use serde_json::{Value as Json, json};
use warpscope_base::driver::{OutputData, StandaloneMachine};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json::decode;
use warpscope_base::machine::{Machine, Pause, Until};
use warpscope_base::observer::{Access, Barrier, Fault, Interest, Observer, Statement};
use warpscope_base::source::{FileId, Project, Sources, Span};
use warpscope_tgpu::instructions::{Definition, TABLE};
use warpscope_tgpu::{Config, TinyGpu, assemble, ide, wgsl};

fn sources(text: &str) -> Sources {
    Sources::new(&Project::single("test.tgpu", text))
}

fn machine(text: &str, launch: &Json) -> TinyGpu {
    let program = assemble(&sources(text)).unwrap();
    let config = Config::from_json(launch, &program).unwrap();
    TinyGpu::new(Rc::new(program), Rc::new(config))
}

fn buffers(gpu: &TinyGpu) -> Json {
    let value = |data| match data {
        OutputData::Host { ty, words } => decode(&ty, &words),
        other => panic!("{other:?} is not on the host"),
    };
    gpu.outputs().into_iter().map(|output| (output.name, value(output.data))).collect()
}

fn finish(text: &str, launch: Json) -> (Json, u64) {
    let mut gpu = machine(text, &launch);
    assert_eq!(gpu.run(Until::END, &mut ()), Pause::Finished);
    (buffers(&gpu), gpu.cycles().unwrap())
}

/// The cases with results recorded from TinyGPU: name, source and launch.
fn recorded_cases() -> Vec<(String, String, Json)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/tgpu");
    let mut cases = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().unwrap() == "json" {
            let case: Json = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            let text = std::fs::read_to_string(folder.join(case["source"].as_str().unwrap())).unwrap();
            cases.push((case["source"].as_str().unwrap().to_owned(), text, case));
        }
    }
    cases.retain(|(_, _, case)| case["expect"].get("cycles").is_some());
    cases.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(cases.len() >= 21);
    cases
}

#[test]
fn memory_registers_and_cycles_equal_tinygpus() {
    for (name, text, case) in recorded_cases() {
        let (buffers, cycles) = finish(&text, case.clone());
        for (buffer, expected) in case["expect"]["buffers"].as_object().unwrap() {
            assert_eq!(&buffers[buffer], expected, "{buffer} of {name}");
        }
        assert_eq!(cycles, case["expect"]["cycles"], "cycles of {name}");
    }
}

#[derive(Default)]
struct Events(Vec<String>);

impl Observer for Events {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        self.0.push(format!("{}: thread {}", statement.position, statement.lanes.first));
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        self.0.push(format!(
            "{:?} {:?} {:?} = {:?}",
            access.kind, access.region, access.addresses, access.values
        ));
    }

    fn barrier(&mut self, barrier: &Barrier) {
        self.0.push(format!("barrier {:?}", barrier.group));
    }

    fn fault(&mut self, fault: &Fault) {
        self.0.push(format!("fault in thread {}", fault.thread));
    }
}

#[test]
fn a_replay_from_any_snapshot_gives_the_same_events_and_results() {
    let mut random = fastrand::Rng::with_seed(7);
    for (name, text, case) in recorded_cases().into_iter().filter(|(name, ..)| name.starts_with("mixed")) {
        let mut whole = machine(&text, &case);
        let mut events = Events::default();
        assert_eq!(whole.run(Until::END, &mut events), Pause::Finished);
        let mut gpu = machine(&text, &case);
        let mut replayed = Events::default();
        let position = random.u64(..whole.clock().position);
        assert_eq!(gpu.run(Until { position, ..Until::END }, &mut replayed), Pause::Stopped);
        assert_eq!(gpu.next().unwrap().position, position);
        let snapshot = gpu.snapshot();
        assert_eq!(gpu.run(Until::END, &mut ()), Pause::Finished);
        gpu.restore(&snapshot);
        assert_eq!(gpu.run(Until::END, &mut replayed), Pause::Finished);
        assert_eq!(
            (replayed.0, buffers(&gpu), gpu.cycles()),
            (events.0, buffers(&whole), whole.cycles()),
            "{name}"
        );
    }
}

#[test]
fn watching_changes_nothing() {
    let lines = [
        "LD R0, R7",
        "ST R7, R1",
        "ST R7, R0",
        "LD R1, R2",
        "ST R2, R7",
        "LD R1, 3",
        "ST 3, R7",
        "ADD R2, R7, 1",
        "SET R2, R6",
        "ADD R1, R1, R0",
        "MUL R0, R1, 3",
        "ADD R7, R7, 1",
        "CMP R6, 2",
        "BRLT 9",
        "BEQ R5, 1, 0",
        "BNE R0, 5, 4",
        "JMP 2",
        "JMP R6",
        "SYNC",
        "SYNC",
        "SYNCB",
    ];
    let launch = json!({"threads": 24, "blocks": 2, "memory": 26, "data": [5, 4, 3, 2, 1], "max_cycles": 8});
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let text: Vec<_> = (0..random.usize(1..12)).map(|_| lines[random.usize(..lines.len())]).collect();
        let observers: [&mut dyn Observer; 2] = [&mut (), &mut Events::default()];
        let [unwatched, watched] = observers.map(|observer| {
            let mut gpu = machine(&text.join("\n"), &launch);
            let pause = gpu.run(Until::END, observer);
            let threads: Vec<_> = (0..24).map(|id| (gpu.thread(id), gpu.stack(id))).collect();
            (pause, buffers(&gpu), gpu.clock(), gpu.cycles(), threads)
        });
        assert!(unwatched == watched, "{text:?}");
    }
}

#[test]
fn accesses_barriers_and_faults_are_announced() {
    let mut events = Events::default();
    let mut gpu = machine("SHST 0, 9\nSYNCB\nLD R0, -1\nSYNC", &json!({"threads": 2, "blocks": 2}));
    assert_eq!(gpu.run(Until::END, &mut events), Pause::Finished);
    expect![[r#"
        0: thread 0, Write Shared(0) [0] = [9], 1: thread 0, 2: thread 1, Write Shared(0) [0] = [9], 3: thread 1, barrier Some(0), barrier Some(1), 4: thread 0, fault in thread 0, 5: thread 0, 6: thread 1, fault in thread 1, 7: thread 1, barrier None"#]]
    .assert_eq(&events.0.join(", "));
}

#[test]
fn the_corners_of_a_cycle() {
    let first_cell = |text, launch| {
        let (buffers, cycles) = finish(text, launch);
        (buffers["memory"][0].as_i64().unwrap(), cycles)
    };
    assert_eq!(first_cell("LD R0, 0\nADD R0, R0, 1\nST 0, R0", json!({"threads": 4})), (4, 1));
    assert_eq!(first_cell("", Json::Null), (0, 1));
    assert_eq!(first_cell("done: JMP done\nST 0, 1", Json::Null), (0, 1));
    assert_eq!(first_cell("here: BEQ 0, 0, here\nST 0, 1", Json::Null), (1, 1));
    assert_eq!(first_cell("JMP -5\nST 0, 1", Json::Null), (0, 2));
    assert_eq!(first_cell("SET R1, end\nJMP R1\nJMP 9\nend: ST 0, 3", Json::Null), (3, 2));
    assert_eq!(first_cell("ADD R0, 2147483647, 1\nST 0, R0", Json::Null), (i32::MIN.into(), 1));
    assert_eq!(first_cell("BRZ end\nCSWAP 0, 999\nST 0, 0xFFFFFFFF\nend:", Json::Null), (-1, 1));
    assert_eq!(first_cell("ST 0, R0", json!({"threads": 3, "registers": 4})), (2, 1));
}

fn fault(text: &str, launch: Json) -> Finding {
    match machine(text, &launch).run(Until::END, &mut ()) {
        Pause::Fault(finding) => finding,
        other => panic!("{other:?}"),
    }
}

#[test]
fn deadlocks_and_endless_loops_say_so() {
    let deadlock = fault("BEQ R6, 0, other\nSYNC\nother: SYNCB", json!({"threads": 4, "blocks": 2}));
    assert_eq!(deadlock.kind, Kind::Deadlock);
    assert!(deadlock.message.starts_with("thread 1 waits at `SYNC` for every thread, while thread 0"));
    let limit = fault("a: NOP\nJMP a", json!({"max_cycles": 70}));
    assert_eq!(
        (limit.kind, limit.message.as_str()),
        (Kind::Limit, "stopped at the limit of 70 cycles, with 8 threads still live")
    );
}

#[test]
fn mistakes_get_a_line_and_a_cure() {
    let sources = sources(
        "ADDD R0, R0, 1\nSHLD 3, R1\nCMP R0, R1, R2\nloop: JMP lop\nLD R1, [R7]\nSET R0, 1.5\nSET R300, 1\n\
         SET R0, 4000000000\nSUB R0, R0, 1\nSYNC // wait\nagain\nADD R0, R0, x",
    );
    let describe = |finding: &Finding| {
        format!(
            "{}: {}; {}\n",
            sources.line(finding.span.unwrap()),
            finding.message,
            finding.help.as_ref().unwrap()
        )
    };
    expect![[r#"
        1: there is no instruction `ADDD`; did you mean `ADD`?
        2: `SHLD` puts its result in a register, and `3` is not one; write `SHLD Rd, address`
        3: `CMP` takes 2 operands, not 3; write `CMP a, b`
        4: there is no label `lop`; did you mean `loop`?
        5: `[R7]` is not a register, a number or a label; write it bare, as `R7`
        6: `1.5` is not a register, a number or a label; values are whole numbers, written in plain digits
        7: there is no register `R300`; registers go from `R0` to `R255`
        8: `4000000000` does not fit in 32 bits; values go from -2147483648 to 2147483647
        9: there is no instruction `SUB`; add a negative number, or `MUL` by -1 first
        10: `//` does not start a comment; comments start with `;`
        11: there is no instruction `again`; a label needs a colon after it
        12: `x` is not a register, a number or a label; write a register such as `R1`, or a whole number such as `-5`
    "#]]
    .assert_eq(&assemble(&sources).unwrap_err().iter().map(describe).collect::<String>());
}

#[test]
fn a_launch_gets_defaults_that_suit_the_program_or_a_reason() {
    let program = assemble(&sources("SHST R6, R11\nST 1000, 1")).unwrap();
    let config = Config::from_json(&Json::Null, &program).unwrap();
    assert_eq!(
        config.assumptions,
        ["By default it runs with 8 threads, 2 blocks, 12 registers, 1001 memory cells, 4 shared cells."]
    );
    assert_eq!(
        Config::from_json(&config.to_json(), &program).unwrap(),
        Config { assumptions: Vec::new(), ..config }
    );
    for (launch, key) in [
        (json!({"thread": 4}), "thread"),
        (json!({"threads": 0}), "threads"),
        (json!({"threads": 7, "blocks": 2}), "blocks"),
        (json!({"registers": 8}), "registers"),
        (json!({"memory": 2, "data": [1, 2, 3]}), "data"),
        (json!({"args": [0.5]}), "args"),
        (json!({"threads": 1 << 20, "registers": 256}), "threads"),
    ] {
        assert_eq!(Config::from_json(&launch, &program).unwrap_err().key, key);
    }
}

#[test]
fn the_editor_gets_what_fits_the_place() {
    let text = "top: ADD R0, R9, 1 ; sum\nBNE R0, 4, top";
    let offered = |offset| {
        ide::completions(text, offset).into_iter().map(|completion| completion.label).collect::<Vec<_>>()
    };
    assert!(
        offered(6).contains(&"SYNCB".into()) && offered(9).last().unwrap() == "R9" && offered(22).is_empty()
    );
    assert_eq!(offered(text.len() as u32), ["top"]);
    assert!(ide::hover(text, 6).unwrap().starts_with("`ADD Rd, a, b`"));
    assert_eq!(ide::definition(text, text.len() as u32 - 1).unwrap().range(), 0..3);
}

#[test]
fn the_editor_finds_labels_and_registers_and_renames_labels() {
    let text = "top: ADD R0, r0, top ; top\nR1: BNE R1, 4, R1\nend: JMP top";
    let starts = |spans: Vec<Span>| spans.iter().map(|span| span.start).collect::<Vec<_>>();
    assert_eq!(starts(ide::references(text, 1)), [0, 17, 54]);
    assert_eq!(starts(ide::references(text, 9)), [9, 13]);
    // A label that is spelt like a register is meant only where a branch goes.
    assert_eq!(starts(ide::references(text, 27)), [27, 42]);
    assert_eq!(ide::rename(text, 55, "again").map(starts), Ok(vec![0, 17, 54]));
    for (offset, name) in [(0, "end"), (0, "R2"), (0, "7"), (0, "a b"), (0, ""), (9, "sum"), (6, "PLUS")] {
        assert!(ide::rename(text, offset, name).is_err(), "{name}");
    }
    let outline = ide::outline(FileId::MAIN, text);
    assert_eq!(&text[outline[0].extent.range()], "top: ADD R0, r0, top");
    assert_eq!(outline.len(), 3);
}

#[test]
fn the_manual_lists_every_instruction() {
    for form in TABLE.iter().map(Definition::form) {
        assert!(include_str!("../../../docs/assembly.md").contains(&format!("| `{form}` |")), "{form}");
    }
}

#[test]
fn no_mutation_of_a_program_panics() {
    let pieces = [
        "R",
        "r7",
        ":",
        ";",
        ",",
        "\n",
        "\r",
        " ",
        "-",
        "0x",
        "99999999999",
        "-2147483648",
        "é",
        "😀",
        "\0",
        "SYNC\n",
        "SYNCB\n",
        "JMP R7\n",
        "R255",
    ];
    let cases = recorded_cases();
    let mut random = fastrand::Rng::with_seed(1);
    let mut ran = 0;
    for _ in 0..2000 {
        let mut characters: Vec<char> = cases[random.usize(..cases.len())].1.chars().collect();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=characters.len());
            let end = (start + random.usize(..4)).min(characters.len());
            characters.splice(start..end, pieces[random.usize(..pieces.len())].chars());
        }
        let text: String = characters.into_iter().collect();
        let offset = random.u32(..text.len() as u32 + 2);
        ide::completions(&text, offset);
        ide::hover(&text, offset);
        ide::definition(&text, offset);
        _ = ide::rename(&text, offset, "next");

        let sources = sources(&text);
        match assemble(&sources) {
            Ok(program) => {
                let config =
                    Config::from_json(&json!({"max_cycles": 40, "memory": 16, "shared": 2}), &program)
                        .unwrap();
                assert!(wgsl(&program, &config).text.contains("fn run"));
                assert_ne!(
                    TinyGpu::new(Rc::new(program), Rc::new(config)).run(Until::END, &mut ()),
                    Pause::Stopped
                );
                ran += 1;
            }
            Err(findings) => {
                assert!(findings.iter().all(|finding| !sources.text(finding.span.unwrap()).is_empty()))
            }
        }
    }
    assert!(ran > 50, "only {ran} mutants assembled");
}
