//! Finds out how a device makes its subgroups.
//!
//! The standard library's sums and scans take a subgroup to be full, and made of threads that are neighbours.
//! WGSL promises neither.

use std::rc::Rc;

use warpscope_base::shader::Shader;
use wgpu::BufferUsages as Usage;

use crate::Gpu;

/// Those of the library's kernels.
const GROUP_SIZES: [u32; 2] = [128, 256];

const PROBE: &str = "
enable subgroups;
@group(0) @binding(0) var<storage, read_write> seen: array<vec4u>;
@compute @workgroup_size(GROUP_SIZE)
fn main(
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) width: u32,
) {
    seen[thread] = vec4u(width, lane, subgroupAdd(1u), subgroupAdd(thread));
}";

impl Gpu {
    /// False also where the question cannot be put.
    pub(crate) async fn has_regular_subgroups(&self) -> bool {
        for threads in GROUP_SIZES {
            let Some(seen) = self.probe(threads).await else { return false };
            let (by_thread, _) = seen.as_chunks();
            if !is_regular(by_thread) {
                return false;
            }
        }
        true
    }

    async fn probe(&self, threads: u32) -> Option<Vec<u32>> {
        let shader = Shader::from_source(&PROBE.replace("GROUP_SIZE", &threads.to_string()));
        let code = (self.translate)(self, &Rc::new(shader), "main").ok()?;
        let (seen, error) = self.guarded(|| self.launch_probe(&code.text, threads)).await;
        if error.is_some() {
            return None;
        }
        self.read_buffer(&seen, 0..u32::MAX).await.ok()
    }

    /// Returns the buffer that it will fill.
    fn launch_probe(&self, text: &str, threads: u32) -> wgpu::Buffer {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("subgroup probe"),
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let seen = self.new_buffer("seen", u64::from(threads) * 16, Usage::STORAGE | Usage::COPY_SRC);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: seen.as_entire_binding() }],
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        seen
    }
}

/// Each thread has told its subgroup's size, its lane, how many threads that has, and the sum of their indices.
fn is_regular(seen: &[[u32; 4]]) -> bool {
    let Some(&[width @ 1..=128, ..]) = seen.first() else { return false };
    (0..).zip(seen).all(|(thread, told): (u32, _)| {
        let first = thread - thread % width;
        *told == [width, thread % width, width, (first..first + width).sum()]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a device that says 8, and puts each of 32 threads into the subgroup and lane that `place` gives.
    fn told(place: fn(u32) -> (u32, u32)) -> Vec<[u32; 4]> {
        let tell = |thread: u32| {
            let (subgroup, lane) = place(thread);
            let is_mate =
                |other: &u32| matches!(place(*other), (its_subgroup, _) if its_subgroup == subgroup);
            let mates: Vec<u32> = (0..32).filter(is_mate).collect();
            [8, lane, mates.len() as u32, mates.iter().sum()]
        };
        (0..32).map(tell).collect()
    }

    #[test]
    fn only_full_subgroups_of_neighbours_are_regular() {
        assert!(is_regular(&told(|thread| (thread / 8, thread % 8))));
        assert!(!is_regular(&told(|thread| (thread / 4, thread % 4))), "half full");
        assert!(!is_regular(&told(|thread| (thread % 4, thread / 4))), "strided");
        assert!(
            !is_regular(&told(|thread| ((thread / 8 + thread % 2) % 4, thread % 8))),
            "right lanes, wrong mates"
        );
        assert!(!is_regular(&[[0; 4]; 32]));
    }
}
