//! What a run's checkpoints cost an animation: `cargo xtask bench frames`.
//!
//! The script that it is held against is the same, with an idle array that makes it too large to have any.

use std::time::Instant;

use pollster::block_on;
use warpscope_base::action::{Action, Frame};
use warpscope_base::memory::saved_bytes;
use warpscope_base::source::Project;
use warpscope_protocol::panel::Act;
use warpscope_protocol::run::{Device, Ending, FindGpu, Run};
use warpscope_service::Service;

const ROUNDS: usize = 5;
const FRAMES: usize = 60;
/// Just over what the checkpoints may hold.
const IDLE_WORDS: u32 = (256 << 20) / 4 + 1;

fn script(cells: u32, idle_words: u32) -> Project {
    let text = format!(
        "class Heat : Script {{
            const uint Cells = {cells};
            float[] now = new float[Cells], next = new float[Cells], idle = new float[{idle_words}];
            [Kernel(256)] void Spread(uint i) => next[i] = (now[(i + 1) % Cells] + now[i]) / 2 + i;
            void Update() {{ Dispatch(Spread, Cells); (now, next) = (next, now); }}
        }}"
    );
    Project::single("heat.cs", &text)
}

struct Cost {
    seconds: f64,
    /// What the simulator's checkpoints hold at the end.
    saved_bytes: usize,
}

fn play_frames(service: &mut Service) {
    for _ in 0..FRAMES {
        let acted = block_on(service.ask(Act(Action::Frame(Frame::default())))).unwrap();
        assert_eq!(acted.ending, Ending::Finished);
    }
}

fn play(service: &mut Service, project: Project, device: Device) -> Cost {
    block_on(service.ask(Run { recording: project.into(), device, ..Run::default() })).unwrap();
    // The first frames compile the kernel and fill the list of checkpoints.
    play_frames(service);
    let start = Instant::now();
    play_frames(service);
    Cost { seconds: start.elapsed().as_secs_f64(), saved_bytes: saved_bytes() }
}

fn measure(service: &mut Service, device: Device, name: &str) {
    for cells in [1 << 16, 1 << 20, 1 << 22] {
        let [mut with, mut without] = [f64::INFINITY; 2];
        let mut saved_mib = 0;
        for _ in 0..ROUNDS {
            without = without.min(play(service, script(cells, IDLE_WORDS), device).seconds);
            let cost = play(service, script(cells, 1), device);
            with = with.min(cost.seconds);
            saved_mib = cost.saved_bytes >> 20;
        }
        let arrays_mib = f64::from(cells * 8) / f64::from(1 << 20);
        println!(
            "{name}: {arrays_mib} MiB of arrays, {:.2} times the time; {saved_mib} MiB in saved pages",
            with / without
        );
    }
}

fn main() {
    let mut service = Service::native();
    measure(&mut service, Device::Simulator, "the simulator");
    if let Ok(adapter) = block_on(service.ask(FindGpu)).unwrap() {
        let kind = if adapter.is_software { ", software" } else { "" };
        measure(&mut service, Device::Gpu, &format!("{}{kind}", adapter.name));
    }
}
