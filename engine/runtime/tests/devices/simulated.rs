//! Drives the simulated device as a third party would: commands in, words out, and no driver, project or launch file.

use warpscope_base::command::{Command, Groups};
use warpscope_base::finding::Kind;
use warpscope_base::machine::{Order, Pause, Schedule, Until};
use warpscope_base::observer::{Access, Interest, Observer};
use warpscope_runtime::SimulatedDevice;

use crate::commands::{DATA, DOUBLE, OTHER, create, dispatch, write};

/// One whose `DATA` holds 1, 2, 3 and 4.
fn device_with_data(order: Order) -> SimulatedDevice {
    let mut device = SimulatedDevice::new(Schedule { order, subgroup_size: 32 });
    assert_eq!(submit(&mut device, [create(DATA, 4), write(DATA, 0, &[1, 2, 3, 4])]), Pause::Finished);
    device
}

fn submit(device: &mut SimulatedDevice, commands: impl IntoIterator<Item = Command>) -> Pause {
    for command in commands {
        device.push(command);
    }
    device.run(Until::END, &mut ())
}

#[test]
fn commands_take_effect_in_order() {
    let mut device = device_with_data(Order::Fastest);
    let commands = [
        dispatch(DOUBLE, Groups::Direct([2, 1, 1])),
        create(OTHER, 3),
        Command::Copy { from: DATA, from_offset: 2, to: OTHER, to_offset: 1, length: 2, cause: None },
        dispatch(DOUBLE, Groups::Direct([1, 1, 1])),
    ];
    assert_eq!(submit(&mut device, commands), Pause::Finished);
    assert_eq!(device.read(DATA).unwrap(), [4, 8, 6, 8]);
    assert_eq!(device.read(OTHER).unwrap(), [0, 6, 8]);
    assert_eq!(device.ledger().dispatches, 2);
    assert_eq!(device.ledger().submits, 1);

    assert_eq!(submit(&mut device, [Command::Free(OTHER)]), Pause::Finished);
    assert_eq!(device.read(OTHER), None);
}

#[test]
fn an_indirect_dispatch_reads_its_size_when_it_starts() {
    let mut device = device_with_data(Order::Fastest);
    let indirect = || dispatch(DOUBLE, Groups::Indirect { buffer: OTHER, offset: 4 });
    let over_the_limit = write(OTHER, 1, &[1 << 20, 1, 1]);
    let commands = [create(OTHER, 4), write(OTHER, 1, &[1, 1, 1]), indirect(), over_the_limit, indirect()];
    assert_eq!(submit(&mut device, commands), Pause::Finished);
    assert_eq!(device.read(DATA).unwrap(), [2, 4, 3, 4]);
}

#[test]
fn it_stops_when_its_fuel_is_spent_and_goes_on_from_there() {
    let mut device = device_with_data(Order::Warps { lanes: 1 });
    device.push(dispatch(DOUBLE, Groups::Direct([2, 1, 1])));
    device.push(write(DATA, 0, &[9]));

    assert_eq!(device.run(Until { position: 1, steps: u64::MAX }, &mut ()), Pause::Stopped);
    assert_eq!(device.read(DATA).unwrap(), [2, 2, 3, 4]);

    assert_eq!(device.run(Until::END, &mut ()), Pause::Finished);
    assert_eq!(device.read(DATA).unwrap(), [9, 4, 6, 8]);
}

#[test]
fn an_observer_hears_the_accesses() {
    struct StoreCounter(u32);
    impl Observer for StoreCounter {
        fn interest(&self) -> Interest {
            Interest { accesses: true, ..Interest::default() }
        }

        fn access(&mut self, access: &Access) {
            if access.kind.writes() {
                self.0 += access.lanes.count();
            }
        }
    }

    let mut device = device_with_data(Order::Warps { lanes: 32 });
    let mut stores = StoreCounter(0);
    device.push(dispatch(DOUBLE, Groups::Direct([2, 1, 1])));
    assert_eq!(device.run(Until::END, &mut stores), Pause::Finished);
    assert_eq!(stores.0, 4);
}

#[test]
fn a_fault_drops_the_queue_and_leaves_the_device_usable() {
    let mut device = device_with_data(Order::Fastest);
    let faults = [
        (dispatch("fn main( {", Groups::Direct([1, 1, 1])), Kind::CompileError),
        (create(OTHER, u32::MAX / 4), Kind::Limit),
    ];
    for (command, kind) in faults {
        let pause = submit(&mut device, [command, write(DATA, 0, &[9])]);
        assert!(matches!(&pause, Pause::Fault(finding) if finding.kind == kind), "{pause:?}");
    }

    assert_eq!(submit(&mut device, [dispatch(DOUBLE, Groups::Direct([2, 1, 1]))]), Pause::Finished);
    assert_eq!(device.read(DATA).unwrap(), [2, 4, 6, 8]);
}

#[test]
fn what_does_not_fit_a_buffer_is_dropped() {
    let mut device = device_with_data(Order::Fastest);
    let commands = [
        write(DATA, 3, &[9, 9]),
        write(DATA, u32::MAX, &[9]),
        write(OTHER, 0, &[9]),
        create(OTHER, 1),
        Command::Copy { from: OTHER, from_offset: 0, to: DATA, to_offset: 0, length: 2, cause: None },
    ];
    assert_eq!(submit(&mut device, commands), Pause::Finished);
    assert_eq!(device.read(DATA).unwrap(), [1, 2, 3, 4]);
}
