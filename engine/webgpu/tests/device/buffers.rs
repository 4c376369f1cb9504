//! Buffers: writes, copies, mappings and memory.

use std::sync::{Arc, Mutex};

use pollster::block_on;
use warpscope_base::finding::Finding;
use warpscope_webgpu::{Options, Runner, Step, Watcher};
use wgpu::{BufferUsages as Usage, MapMode};

use crate::support::{Gpu, native, simulated};

#[test]
fn writes_copies_and_clears_agree_with_a_model() {
    const WORDS: usize = 40;
    let gpu = simulated();
    let buffers = [(); 3].map(|()| gpu.empty_buffer(WORDS as u64 * 4, Usage::COPY_SRC | Usage::COPY_DST));
    let mut model = [[0_u32; WORDS]; 3];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let length = random.usize(..WORDS);
        let [start, source_start] = [(); 2].map(|()| random.usize(..=WORDS - length));
        let [offset, source_offset, size] = [start, source_start, length].map(|words| words as u64 * 4);
        let target = random.usize(..3);
        let source = (target + 1) % 3;
        let words = match random.u8(..3) {
            0 => {
                let words: Vec<u32> = (0..length).map(|_| random.u32(..)).collect();
                gpu.queue.write_buffer(&buffers[target], offset, bytemuck::cast_slice(&words));
                words
            }
            1 => {
                gpu.submit(|encoder| encoder.clear_buffer(&buffers[target], offset, Some(size)));
                vec![0; length]
            }
            _ => {
                gpu.submit(|encoder| {
                    encoder.copy_buffer_to_buffer(
                        &buffers[source],
                        source_offset,
                        &buffers[target],
                        offset,
                        size,
                    )
                });
                model[source][source_start..][..length].to_vec()
            }
        };
        model[target][start..][..length].copy_from_slice(&words);
        if random.bool() {
            assert_eq!(gpu.read(&buffers[target]), model[target]);
        }
    }
}

#[test]
fn a_mapping_for_writing_shows_the_contents_and_changes_its_range_alone() {
    let gpu = simulated();
    let usage = Usage::MAP_WRITE | Usage::COPY_SRC;
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage,
        mapped_at_creation: true,
    });
    buffer.get_mapped_range_mut(..).unwrap().copy_from_slice(bytemuck::cast_slice(&[1_u32, 2, 3, 4]));
    buffer.unmap();

    gpu.map(buffer.slice(8..), MapMode::Write);
    buffer.get_mapped_range_mut(8..12).unwrap().copy_from_slice(&9_u32.to_le_bytes());
    buffer.unmap();
    assert_eq!(gpu.read(&buffer), [1, 2, 9, 4]);
}

#[test]
fn too_much_memory_is_an_error_and_is_given_back() {
    let gpu = simulated();
    let is_made = |kept: &mut Vec<wgpu::Buffer>| {
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        kept.push(gpu.empty_buffer(900 << 20, Usage::STORAGE));
        block_on(scope.pop()).is_none()
    };
    let mut kept = Vec::new();
    assert_eq!([(); 3].map(|()| is_made(&mut kept)), [true, true, false]);
    kept[0].destroy();
    assert!(is_made(&mut kept));
}

/// Notes how many bytes the simulator holds after each step.
struct Scales(Arc<Mutex<Vec<u32>>>);

impl Watcher for Scales {
    fn run(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding> {
        runner.run(step.command.clone(), &mut ())?;
        self.0.lock().unwrap().push(runner.memory().buffers.values().map(|buffer| buffer.info.bytes).sum());
        Ok(())
    }
}

#[test]
fn the_simulator_holds_only_what_is_used_and_alive() {
    let weights = Arc::new(Mutex::new(Vec::new()));
    let shared = weights.clone();
    let watcher = Arc::new(move || Box::new(Scales(shared.clone())) as Box<dyn Watcher>);
    let gpu = Gpu::on(&native(Options { watcher: Some(watcher), ..Options::default() }));
    let _unused = gpu.empty_buffer(1 << 30, Usage::STORAGE);
    for round in 0..50 {
        assert_eq!(gpu.read(&gpu.buffer(&[round; 100])), [round; 100]);
    }
    assert_eq!(weights.lock().unwrap().iter().max(), Some(&800));
}
