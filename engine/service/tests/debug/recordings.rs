//! The debugger repeats the run that the user made: its presses, its changes and its frames.

use warpscope_base::action::Action;
use warpscope_base::source::Project;
use warpscope_launch::Recording;
use warpscope_protocol::debug::{
    Arrival, Entrance, ExecutionPoint, Inspect, Inspection, Move, StartDebugging, Started,
};
use warpscope_protocol::run::{Device, Run};

use super::{enter, go, message_of, place, value};
use crate::support::{DEVICES, ask, frames, press, recording, set, use_on, words};

fn script(members: &str) -> Project {
    Project::single("a.cs", &format!("class A : Script {{ {members} }}"))
}

fn open(recording: Recording, entrance: Entrance) -> Started {
    ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap()
}

/// "Who wrote this?", on a cell of the live run.
fn pick(recording: &Recording, array: &str, index: u32) -> (Arrival, Inspection) {
    enter(recording.clone(), Entrance::Writer { output: array.into(), offset: index * 4, is_picked: true })
}

#[test]
fn a_press_has_the_value_that_its_control_had_then() {
    let project =
        script("public int step = 1; int total; public void Add() { total += 10 * step; Print(total); }");
    open(recording(&project, &[press("Add"), set("step", 5), press("Add")]), Entrance::Start);
    assert_eq!(go(Move::Seek(u64::MAX)).log, ["10", "60"]);
}

#[test]
fn an_animation_has_the_frames_that_were_played_or_else_one() {
    let project = script("void Update() => Print(Frame);");
    let last_frame = |played| {
        open(recording(&project, &frames(played)), Entrance::Start);
        go(Move::Seek(u64::MAX)).log.pop().unwrap()
    };
    assert_eq!([last_frame(0), last_frame(300)], ["0", "299"]);
}

const LATE_STORE: &str = "int[] data = new int[64];
    [Kernel] void Tick(int i) => data[i] += 1;
    [Kernel] void Late(int i) { if (i == 9) data[3] = -777; }
    void Update() { if (Frame < 10) Dispatch(Tick, 64); if (Frame == 10) Dispatch(Late, 64); }";

#[test]
fn a_store_is_found_in_the_frame_that_made_it() {
    for device in DEVICES {
        let run = use_on(device, &script(LATE_STORE), &frames(40));
        assert_eq!(message_of(pick(&run, "data", 3)), "thread 9 writes `data[3]` on line 3, in frame 10");
        assert_eq!(message_of(pick(&run, "data", 4)), "thread 4 writes `data[4]` on line 2, in frame 9");
    }
}

#[test]
fn a_long_run_is_entered_at_a_checkpoint_on_either_device() {
    let project = script(
        "int[] front = new int[8], back = new int[8], notes = new int[2];
        [Kernel] void Shift(int i) => back[(i + 1) % 8] = front[i] + i;
        void Start() { for (int k = 0; k < 600000; k++) notes[0] = k; }
        void Update() { Dispatch(Shift, 8); (front, back) = (back, front); if (Frame == 44) notes[1] = front[2]; }",
    );
    for device in DEVICES {
        let run = use_on(device, &project, &frames(50));
        let entrance = |output: &str| Entrance::Writer { output: output.into(), offset: 4, is_picked: true };
        let started = open(run.clone(), entrance("front"));
        assert_eq!(started.starts_at.unwrap(), "frame 49");
        let message = started.arrival.unwrap().message.unwrap();
        assert!(message.starts_with("thread 0 writes `back[1]` on line 2, in frame 49"));

        let started = open(run.clone(), entrance("notes"));
        assert_eq!(
            started.arrival.unwrap().message.unwrap(),
            "the CPU writes `notes[1]` on line 4, in frame 44"
        );
        assert_eq!(value("front[2]"), words("notes")[1].to_string());
        let ExecutionPoint { position, length, .. } = started.point;

        // A link to that step is opened where there is no live run.
        ask(Run { recording: script("").into(), ..Run::default() }).unwrap();
        assert_eq!(open(run, Entrance::Again { skipped: started.skipped }).point.length, length);
        assert_eq!(go(Move::Seek(position)).point.frame, Some(44));
    }
}

#[test]
fn any_frame_can_be_entered() {
    let run = use_on(Device::Simulator, &script(LATE_STORE), &frames(5));
    let at = |frame| {
        let (_, here) = enter(run.clone(), Entrance::Frame(frame));
        (here.point.frame, value("data[3]"))
    };
    assert_eq!([at(3), at(11)], [(Some(3), "3".into()), (Some(11), "-777".into())]);
}

#[test]
fn another_value_than_the_one_picked_is_explained() {
    let played = frames(12);
    use_on(Device::Simulator, &script(LATE_STORE), &played);
    let edited = recording(&script(&LATE_STORE.replace("777", "778")), &played);
    let message = message_of(pick(&edited, "data", 3));
    assert!(
        message.starts_with("You picked -777, and the replay leaves -778: the program has been edited"),
        "{message}"
    );

    // A plain run moves a whole group in step, and the debugger one warp after another.
    let racy = script(
        "int[] data = new int[64];
        [Kernel(64)] void Pass(int i) { data[i] = i + 1; int other = data[63 - i]; data[i] = other; }
        void Start() => Dispatch(Pass, 64);",
    );
    let message = message_of(pick(&use_on(Device::Simulator, &racy, &[]), "data", 0));
    assert!(
        message.starts_with("You picked 64, and the replay leaves 0: threads race for `data` on line 2"),
        "{message}"
    );

    let waves = script(
        "float[] data = new float[256];
        [Kernel] void Fill(int i) => data[i] = sin(i * 0.37f) * exp(i * 0.011f);
        void Start() => Dispatch(Fill, 256);",
    );
    use_on(Device::Simulator, &waves, &[]);
    let simulated = words("data");
    let run = use_on(Device::Gpu, &waves, &[]);
    let differing = words("data").iter().zip(simulated).position(|(real, simulated)| *real != simulated);
    let message = message_of(pick(&run, "data", differing.expect("a GPU's `sin` is not libm's") as u32));
    assert!(
        message.contains(": the run was on the GPU, which may round otherwise than the simulator."),
        "{message}"
    );
}

#[test]
fn a_run_that_was_cut_short_is_not_answered_for() {
    let recording: Recording =
        script("int[] data = new int[1]; void Start() { while (true) data[0]++; }").into();
    ask(Run { recording: recording.clone(), max_steps: Some(1000), ..Run::default() }).unwrap();
    let entrance = Entrance::Writer { output: "data".into(), offset: 0, is_picked: true };
    let refusal = ask(StartDebugging { recording, entrance, ..StartDebugging::default() }).unwrap_err();
    assert!(refusal.summary().starts_with("the run did not get to its end"));
}

const ARRAYS: [&str; 3] = ["a", "b", "c"];
const CELLS: u32 = 40;

/// A script, a line at a time. Every store writes a stamp that says on which line, at which `tick` and by which
/// thread it was made, so a cell's value tells its writer without any help from the debugger.
struct RandomScript {
    random: fastrand::Rng,
    lines: Vec<String>,
}

impl RandomScript {
    const KERNELS: u32 = 3;
    const CPU: i32 = 99;

    fn make(seed: u64) -> Project {
        let fields = ARRAYS.map(|name| format!("{name} = new int[{CELLS}]")).join(", ");
        let head = format!("class A : Script {{ public int shift; int tick; int[] {fields};");
        let mut script = Self { random: fastrand::Rng::with_seed(seed), lines: vec![head] };
        for kernel in 0..Self::KERNELS {
            let array = script.array();
            let stamp = script.stamp("i");
            let every = script.random.u32(1..5);
            let store = format!("if ((i + tick) % {every} == 0) {array}[(i + shift) % {CELLS}] = {stamp};");
            script.lines.push(format!("[Kernel(32)] void K{kernel}(int i) {{ {store} }}"));
        }
        for method in ["void Start()", "public void One()", "public void Two()", "void Update()"] {
            script.lines.push(format!("{method} {{"));
            for _ in 0..script.random.u32(1..5) {
                script.statement();
            }
            script.lines.push("}".into());
        }
        Project::single("a.cs", &(script.lines.join("\n") + "}"))
    }

    fn array(&mut self) -> &'static str {
        ARRAYS[self.random.usize(..ARRAYS.len())]
    }

    fn stamp(&self, thread: &str) -> String {
        format!("{} * 1000000 + tick * 100 + {thread}", self.lines.len() + 1)
    }

    fn statement(&mut self) {
        let one = self.array();
        let other = self.array();
        let statement = match self.random.u32(..8) {
            0 | 1 if one != other => format!("({one}, {other}) = ({other}, {one});"),
            2 | 3 => format!("{one}[tick * 7 % {CELLS}] = {};", self.stamp(&Self::CPU.to_string())),
            4 => format!("Print({one}[0]);"),
            _ => format!("Dispatch(K{}, {});", self.random.u32(..Self::KERNELS), self.random.u32(1..=CELLS)),
        };
        let guard = ["", "", "if (Frame % 3 == 1) ", "if (tick < 12) "][self.random.usize(..4)];
        self.lines.push(format!("tick++; {guard}{statement}"));
    }
}

fn random_action(random: &mut fastrand::Rng) -> Action {
    match random.u32(..6) {
        0 => press("One"),
        1 => press("Two"),
        2 => set("shift", random.u32(..CELLS)),
        _ => frames(1).remove(0),
    }
}

#[test]
fn in_random_programs_the_store_that_is_found_wrote_the_value_shown() {
    let mut by_threads = 0;
    let mut by_cpu = 0;
    for seed in 0..24 {
        let project = RandomScript::make(seed);
        let mut random = fastrand::Rng::with_seed(seed);
        let actions: Vec<Action> = (0..random.u32(..25)).map(|_| random_action(&mut random)).collect();
        let run = use_on(DEVICES[usize::from(seed % 4 == 0)], &project, &actions);
        for array in ARRAYS {
            let shown = words(array);
            let stamped_by_cpu = shown.iter().position(|stamp| stamp % 100 == RandomScript::CPU as u32);
            for index in [random.usize(..shown.len()), stamped_by_cpu.unwrap_or(0)] {
                let stamp = shown[index];
                let message = message_of(pick(&run, array, index as u32));
                let context =
                    format!("{array}[{index}] = {stamp}: {message}\n{}\n{actions:?}", project.files[0].text);
                if stamp == 0 {
                    assert!(message.starts_with("nothing has written"), "{context}");
                    continue;
                }
                let is_cpu = stamp % 100 == RandomScript::CPU as u32;
                if is_cpu {
                    by_cpu += 1;
                } else {
                    by_threads += 1;
                }
                let who = if is_cpu { "the CPU".into() } else { format!("thread {}", stamp % 100) };
                let here = ask(Inspect::default()).unwrap();
                assert_eq!(place(&here), format!("{who} on line {}", stamp / 1_000_000), "{context}");
                assert_eq!(value("tick"), (stamp / 100 % 10_000).to_string(), "{context}");
                let mut stores = here.touches.touches.iter().filter(|touch| touch.kind.writes());
                assert!(stores.any(|store| store.value == stamp.to_string()), "{context}");
            }
        }
    }
    assert!(by_threads >= 30 && by_cpu >= 15, "only {by_threads} stores of threads and {by_cpu} of the CPU");
}
