//! How time and memory grow with an input, from a usual size to ten times that: `cargo xtask bench limits`.

use std::time::Instant;

use peak_alloc::PeakAlloc;
use pollster::block_on;
use warpscope_base::source::{DataFile, Project};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Run};
use warpscope_service::Service;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const ROUNDS: usize = 5;

struct Case {
    name: &'static str,
    usual_size: u64,
    /// A project of that size, and its limit of steps.
    make: fn(u64) -> (Project, Option<u64>),
}

const CASES: [Case; 9] = [
    Case { name: "nodes of a doubly linked list", usual_size: 10, make: linked_list },
    Case { name: "steps of an endless Array.Fill", usual_size: 100_000_000, make: endless_fill },
    Case { name: "steps of an empty kernel, repeated", usual_size: 100_000, make: empty_repeat },
    Case { name: "printed lines of 50,000 characters", usual_size: 1000, make: long_log },
    Case { name: "numbers listed for a buffer", usual_size: 1_000_000, make: buffer_list },
    Case { name: "numbers listed for a script's array", usual_size: 1_000_000, make: field_list },
    Case { name: "rows of a CSV file", usual_size: 100_000, make: csv_rows },
    Case { name: "doublings of a struct", usual_size: 24, make: doubled_struct },
    Case { name: "nested brackets", usual_size: 10_000, make: nested_brackets },
];

const IDLE_KERNEL: &str = "@compute @workgroup_size(1) fn main() {}";

fn script(members: &str) -> Project {
    Project::single("a.cs", &format!("class A : Script {{ {members} }}"))
}

fn linked_list(nodes: u64) -> (Project, Option<u64>) {
    let members = format!(
        "class Link {{ public Link back, on; }} Link first = new Link();
        void Start() {{
            var last = first;
            for (int k = 1; k < {nodes}; k++) {{ last.on = new Link(); last.on.back = last; last = last.on; }}
        }}"
    );
    (script(&members), None)
}

fn endless_fill(steps: u64) -> (Project, Option<u64>) {
    (script("void Start() { var cells = new int[1000000]; while (true) Array.Fill(cells, 1); }"), Some(steps))
}

fn empty_repeat(steps: u64) -> (Project, Option<u64>) {
    let launch = r#"{ "dispatches": [{ "workgroups": [1], "repeat": 4000000000 }] }"#;
    (Project::single("a.wgsl", IDLE_KERNEL).with_launch(launch), Some(steps))
}

fn long_log(lines: u64) -> (Project, Option<u64>) {
    let start = format!("var line = \"\".PadLeft(50000); for (int k = 0; k < {lines}; k++) Print(line);");
    (script(&format!("void Start() {{ {start} }}")), None)
}

fn digits(count: u64) -> String {
    vec!["7"; count as usize].join(",")
}

fn buffer_list(numbers: u64) -> (Project, Option<u64>) {
    let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] = 1; }";
    let buffers = format!(r#"{{ "data": {{ "value": [{}] }} }}"#, digits(numbers));
    let launch = format!(r#"{{ "buffers": {buffers}, "dispatches": [{{ "workgroups": [1] }}] }}"#);
    (Project::single("a.wgsl", shader).with_launch(&launch), None)
}

fn field_list(numbers: u64) -> (Project, Option<u64>) {
    let launch = format!(r#"{{ "set": {{ "data": [{}] }} }}"#, digits(numbers));
    (script("public int[] data;").with_launch(&launch), None)
}

fn csv_rows(rows: u64) -> (Project, Option<u64>) {
    let project =
        script("public float2[] data;").with_launch(r#"{ "set": { "data": { "file": "a.csv" } } }"#);
    let file =
        DataFile { name: "a.csv".into(), bytes: "1.5,2.5\n".repeat(rows as usize).into_bytes().into() };
    (Project { data: vec![file], ..project }, None)
}

fn doubled_struct(levels: u64) -> (Project, Option<u64>) {
    let doubled: String = (0..levels).map(|k| format!("struct S{} {{ a: S{k}, b: S{k} }}", k + 1)).collect();
    (Project::single("a.wgsl", &format!("struct S0 {{ a: f32 }} {doubled} {IDLE_KERNEL}")), None)
}

fn nested_brackets(depth: u64) -> (Project, Option<u64>) {
    (script(&format!("int a = {}1{};", "(".repeat(depth as usize), ")".repeat(depth as usize))), None)
}

struct Cost {
    seconds: f64,
    /// The most that the heap held beyond the project itself.
    bytes: usize,
    ending: String,
}

fn run_once(case: &Case, size: u64) -> Cost {
    let (project, max_steps) = (case.make)(size);
    let run = Run { recording: project.into(), device: Device::Simulator, max_steps, ..Run::default() };
    let mut service = Service::native();
    HEAP.reset_peak_usage();
    let held = HEAP.current_usage();
    let start = Instant::now();
    let ending = match block_on(service.ask(run)) {
        Ok(report) => format!("{:?}", report.ending),
        Err(Failure::Refused(findings)) => format!("refused as `{}`", findings[0].kind.name()),
        Err(Failure::Cancelled) => unreachable!("nothing stops it"),
    };
    Cost { seconds: start.elapsed().as_secs_f64(), bytes: HEAP.peak_usage() - held, ending }
}

fn quickest(case: &Case, size: u64) -> Cost {
    let rounds = (0..ROUNDS).map(|_| run_once(case, size));
    rounds.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there are rounds")
}

fn main() {
    println!("{:<48} {:>22} {:>24}", "from a size to ten times that", "time", "memory");
    for case in &CASES {
        let usual = quickest(case, case.usual_size);
        let large = quickest(case, 10 * case.usual_size);
        println!(
            "{:>11} {:<36} x{:>5.1} to {:>9.2} ms   x{:>5.1} to {:>8.2} MB   {}",
            case.usual_size,
            case.name,
            large.seconds / usual.seconds,
            large.seconds * 1e3,
            large.bytes as f64 / usual.bytes as f64,
            large.bytes as f64 / 1e6,
            large.ending,
        );
    }
}
