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

/// The seconds of the frames, and the bytes that the simulator's checkpoints then hold.
fn play(service: &mut Service, project: Project, device: Device) -> (f64, usize) {
    block_on(service.ask(Run { recording: project.into(), device, ..Run::default() })).unwrap();
    let mut play_all = || {
        for _ in 0..FRAMES {
            assert_eq!(
                block_on(service.ask(Act(Action::Frame(Frame::default())))).unwrap().ending,
                Ending::Finished
            );
        }
    };
    play_all();
    let start = Instant::now();
    play_all();
    (start.elapsed().as_secs_f64(), saved_bytes())
}

fn main() {
    let mut service = Service::native();
    let mut devices = vec![(Device::Simulator, "the simulator".to_owned())];
    if let Ok(adapter) = block_on(service.ask(FindGpu)).unwrap() {
        devices.push((
            Device::Gpu,
            format!("{}{}", adapter.name, if adapter.is_software { ", software" } else { "" }),
        ));
    }
    for (device, name) in devices {
        for cells in [1 << 16, 1 << 20, 1 << 22] {
            let (mut with, mut without, mut held) = (f64::INFINITY, f64::INFINITY, 0);
            for _ in 0..ROUNDS {
                without = without.min(play(&mut service, script(cells, IDLE_WORDS), device).0);
                let (seconds, bytes) = play(&mut service, script(cells, 1), device);
                (with, held) = (with.min(seconds), bytes);
            }
            let (arrays, held) = (f64::from(cells * 8) / f64::from(1 << 20), held >> 20);
            println!(
                "{name}: {arrays} MiB of arrays, {:.2} times the time; {held} MiB in saved pages",
                with / without
            );
        }
    }
}
