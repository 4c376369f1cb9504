//! Which test a finding fails, and what that is told.

use warpscope_wgpu::Simulator;
use wgpu::BufferUsages as Usage;

use crate::support::{Gpu, RACE, SOUND};

#[test]
fn an_error_names_its_places_and_labels() {
    let text = Gpu::new(&warpscope_wgpu::instance()).panic_of(RACE).unwrap();
    let submit = include_str!("support.rs").lines().position(|line| line.contains("queue.submit")).unwrap();
    let rust_line = format!("support.rs:{}:", submit + 1);
    for part in ["error[data-race]", "step.wgsl:4:", "pipeline \"step\"", "\"totals\"", &rust_line] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
}

#[test]
fn each_faulty_test_of_a_shared_device_fails_and_no_other() {
    let simulator = Simulator::new();
    let gpu = &Gpu::new(&simulator.instance());
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert!(gpu.panic_of(RACE).unwrap().contains("data-race")));
            scope.spawn(|| assert_eq!(gpu.run(SOUND), 7));
        }
    });
    assert_eq!(gpu.run(SOUND), 7);
    assert_eq!(simulator.findings().iter().filter(|finding| finding.kind() == "data-race").count(), 3);
}

#[test]
#[should_panic = "out-of-bounds"]
fn a_device_is_dropped_cleanly_by_the_panic() {
    Gpu::new(&warpscope_wgpu::instance()).run("data[i + 1] = 1;");
}

#[test]
fn an_endless_dispatch_is_told_once_checked_or_not() {
    for simulator in [Simulator::new(), Simulator::new().unchecked()] {
        let gpu = Gpu::new(&simulator.max_steps(1000).instance());
        let text = gpu.panic_of("while data[i] == 0 {}").unwrap();
        assert_eq!(text.matches("still running").count(), 1, "{text}");
        assert!(text.contains("step.wgsl:4:"), "{text}");
        assert_eq!(gpu.run(SOUND), 7);
    }
}

#[test]
fn a_shader_past_a_limit_spares_the_uploads_of_others() {
    let gpu = Gpu::new(&warpscope_wgpu::instance());
    let anothers = gpu.buffer("another's", Usage::MAP_READ);
    gpu.queue.write_buffer(&anothers, 0, &5_u32.to_le_bytes());
    let text = gpu.panic_of("var huge: array<u32, 100000>; data[i] = huge[i];").unwrap();
    assert!(text.contains("error[limit]"), "{text}");
    assert_eq!(gpu.first_word(&anothers), 5);
}

#[test]
#[should_panic = "lost-upload"]
fn an_upload_that_the_next_replaces_is_found() {
    let gpu = Gpu::new(&Simulator::new().deny("warnings").instance());
    let data = gpu.buffer("totals", Usage::STORAGE);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    for round in [1, 2] {
        gpu.queue.write_buffer(&data, 0, &[round; 16]);
        gpu.record(&mut encoder, "data[i] += 1;", &data);
    }
    gpu.queue.submit([encoder.finish()]);
}

#[test]
#[should_panic = "unsubmitted-copy"]
fn a_read_before_its_copy_is_found() {
    let gpu = Gpu::new(&Simulator::new().deny("warnings").instance());
    let readback = gpu.buffer("readback", Usage::MAP_READ);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&gpu.buffer("totals", Usage::COPY_SRC), 0, &readback, 0, None);
    let _never_submitted = encoder.finish();
    gpu.first_word(&readback);
}
