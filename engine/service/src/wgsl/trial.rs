//! Simulates the start of a launch whose sizes are guessed, and notes what goes wrong.

use std::rc::Rc;

use warpscope_base::driver::Driver;
use warpscope_base::machine::{LaunchInfo, Machine, Order, Pause, Region, Schedule, Until};
use warpscope_base::observer::{Cause, Fault, Observer};
use warpscope_launch::wgsl::{Overrun, Reached, Trial};
use warpscope_runtime::{Kernels, SimulatedDevice, Simulation};

use super::Player;
use crate::launch::WgslLaunch;

/// Some milliseconds, since it is done at every edit.
const FUEL: Until = Until { position: 150_000, steps: 4_000_000 };

pub(crate) fn try_out(launch: &Rc<WgslLaunch>, kernels: &Rc<Kernels>) -> Trial {
    // Last threads first, which reach the furthest. A fault tells only of a warp's first thread, so warps are narrow.
    let order = Order::Shuffled { lanes: launch.subgroup_size.max(32), seed: 0 };
    let device = SimulatedDevice::with_kernels(
        Schedule { order, subgroup_size: launch.subgroup_size },
        kernels.clone(),
    );
    let driver: Box<dyn Driver> = Box::new(Player::new(launch.clone(), &[]));
    let mut listener = Listener::default();
    let mut simulation = Simulation::new(driver, device);
    // A fault that ends it is for the real run to report.
    let pause = simulation.run(FUEL, &mut listener);

    let Listener { mut overruns, of_ended_launches, has_bad_index, group_start, .. } = listener;
    for overrun in &mut overruns[of_ended_launches..] {
        overrun.first_of = None;
    }
    let is_stuck = pause == Pause::Stopped && group_start < simulation.clock().position / 2;
    Trial { overruns, has_bad_index, is_stuck, has_finished: pause == Pause::Finished }
}

#[derive(Default)]
struct Listener {
    launch: Option<Rc<LaunchInfo>>,
    overruns: Vec<Overrun>,
    /// How many of the first of those.
    of_ended_launches: usize,
    has_bad_index: bool,
    /// The position at which the latest workgroup began.
    group_start: u64,
}

impl Observer for Listener {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        self.launch = Some(launch.clone());
    }

    fn launch_ended(&mut self, _: u64) {
        self.of_ended_launches = self.overruns.len();
    }

    fn group_began(&mut self, position: u64, _: u64) {
        self.group_start = position;
    }

    fn fault(&mut self, fault: &Fault) {
        self.has_bad_index |=
            matches!(fault.cause, Cause::OutOfBounds { .. } | Cause::TexelOutOfBounds { .. });
        self.overruns.extend(self.launch.as_ref().and_then(|launch| overrun(launch, fault)));
    }
}

fn overrun(launch: &LaunchInfo, fault: &Fault) -> Option<Overrun> {
    // An index that is negative, or has wrapped below zero, is not past the end.
    let forward = |index: i128| u32::try_from(index).ok().filter(|index| *index < 1 << 31);
    let (region, reached) = match fault.cause {
        Cause::OutOfBounds { region, index, length, .. } => {
            (region?, Reached::Element { index: forward(index)?, length })
        }
        Cause::TexelOutOfBounds { variable, at: [x, y, z], level, .. } => {
            let at = [forward(x.into())?, forward(y.into())?, forward(z.into())?];
            let region = launch.regions.iter().find(|info| info.name == variable)?.region;
            (region, Reached::Texel { at, level: forward(level.into())? })
        }
        _ => return None,
    };
    let Region::Buffer(buffer) = region else { return None };
    let first_of = (launch.local_id(fault.thread) == [0; 3]).then(|| launch.group_id(fault.thread));
    Some(Overrun { dispatch: launch.span?, buffer, reached, first_of })
}
