//! Dispatches, and all that a pass gives them.

use std::num::NonZeroU64;

use warpscope_base::machine::{Order, Schedule};
use warpscope_webgpu::Options;
use wgpu::{BufferUsages as Usage, ShaderSource};

use crate::support::{Gpu, native, simulated};

const COUNT_GROUPS: &str = "
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @compute @workgroup_size(1) fn main() { atomicAdd(&count, 1u); }";

#[test]
fn dynamic_offsets_and_immediates_reach_each_dispatch() {
    let gpu = simulated();
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None },
        count: None,
    };
    // Offsets go by binding, and not by the order of the entries.
    let entries = [
        entry(1, wgpu::BufferBindingType::Storage { read_only: false }),
        entry(0, wgpu::BufferBindingType::Uniform),
    ];
    let group_layout = gpu
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(&group_layout)],
        immediate_size: 8,
    });
    let wgsl = "
        @group(0) @binding(0) var<uniform> given: u32;
        @group(0) @binding(1) var<storage, read_write> out: array<u32>;
        var<immediate> extra: vec2u;
        @compute @workgroup_size(1) fn main() { out[0] = given + extra.x + extra.y; out[1] = arrayLength(&out); }";
    let pipeline = gpu.pipeline_of(ShaderSource::Wgsl(wgsl.into()), Some(&layout), &[]);

    let given = gpu.buffer(&(0..24).collect::<Vec<_>>());
    let out = gpu.buffer(&[0; 12]);
    let part = |buffer, offset| {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: NonZeroU64::new(12) })
    };
    let group = gpu.bind(&pipeline, &[part(&given, 32), part(&out, 0)]);
    gpu.pass(&pipeline, |pass| {
        pass.set_immediates(0, bytemuck::cast_slice(&[100_u32, 1000]));
        pass.set_bind_group(0, &group, &[32, 0]);
        pass.dispatch_workgroups(1, 1, 1);
        pass.set_immediates(4, &2000_u32.to_le_bytes());
        pass.set_bind_group(0, &group, &[0, 32]);
        pass.dispatch_workgroups(1, 1, 1);
    });
    assert_eq!(gpu.read(&out), [1116, 3, 0, 0, 0, 0, 0, 0, 2108, 3, 0, 0]);
}

#[test]
fn an_indirect_dispatch_over_the_limit_does_nothing() {
    let gpu = simulated();
    let pipeline = gpu.pipeline(COUNT_GROUPS);
    let count = gpu.buffer(&[0]);
    let arguments = gpu.buffer(&[65_536, 1, 1, 2, 3, 4]);
    let group = gpu.bind(&pipeline, &[count.as_entire_binding()]);
    gpu.pass(&pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups_indirect(&arguments, 0);
        pass.dispatch_workgroups_indirect(&arguments, 12);
    });
    assert_eq!(gpu.read(&count), [24]);
}

#[test]
fn overrides_have_their_given_values_or_their_defaults() {
    let gpu = simulated();
    let wgsl = "
        @id(7) override width: u32; override twice = width * 2; override is_on = false; override half = 0.5;
        override unused: f32;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {
            out[i] = twice + select(0u, 100u, is_on) + u32(half * 2000);
        }";
    for (constants, expected) in
        [(&[("7", 2.0)][..], [1004, 1004, 0]), (&[("7", 3.0), ("is_on", 1.0), ("half", 1.5)], [3106; 3])]
    {
        let out = gpu.buffer(&[0; 3]);
        gpu.dispatch(
            &gpu.pipeline_of(ShaderSource::Wgsl(wgsl.into()), None, constants),
            &[out.as_entire_binding()],
        );
        assert_eq!(gpu.read(&out), expected);
    }
}

#[test]
fn a_module_in_nagas_own_form_runs() {
    let wgsl = "
        override start = 1u;
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(2) fn pass2(@builtin(local_invocation_index) i: u32) { out[i] = start + i; }";
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let gpu = simulated();
    let device = gpu.device.as_core().unwrap();
    let descriptor =
        wgpu_core::pipeline::ShaderModuleDescriptor { label: None, runtime_checks: Default::default() };
    let source = wgpu_core::pipeline::ShaderModuleSource::Naga(std::borrow::Cow::Owned(module));
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &wgpu::ShaderModule::from_core(device.create_shader_module(&descriptor, source)),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[("start", 5.0)],
            ..Default::default()
        },
        cache: None,
    });
    let out = gpu.buffer(&[0; 2]);
    gpu.dispatch(&pipeline, &[out.as_entire_binding()]);
    assert_eq!(gpu.read(&out), [5, 6]);
}

#[test]
fn options_set_the_subgroup_width_and_the_order_of_threads() {
    let wgsl = "
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
            out[0] = subgroupAdd(1u);
            out[1] = i / 8;
        }";
    let result = |order| {
        let gpu = Gpu::on(&native(Options {
            schedule: Schedule { order, subgroup_size: 8 },
            ..Options::default()
        }));
        let out = gpu.buffer(&[0; 2]);
        gpu.dispatch(&gpu.pipeline(wgsl), &[out.as_entire_binding()]);
        gpu.read(&out)
    };
    assert_eq!(result(Order::Warps { lanes: 8 }), [8, 1]);
    assert_eq!(result(Order::Shuffled { lanes: 8, seed: 0 }), [8, 0]);
}

#[test]
fn timestamps_rise_with_the_work_between_them() {
    let gpu = simulated();
    let pipeline = gpu.pipeline(COUNT_GROUPS);
    let group = gpu.bind(&pipeline, &[gpu.buffer(&[0]).as_entire_binding()]);
    let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 5 };
    let query_set = &gpu.device.create_query_set(&descriptor);
    let resolved = gpu.empty_buffer(40, Usage::QUERY_RESOLVE | Usage::COPY_SRC);
    gpu.submit(|encoder| {
        for (first, groups) in [(0, 10), (2, 100)] {
            let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(groups, 1, 1);
        }
        encoder.resolve_query_set(query_set, 0..5, &resolved, 0);
    });
    let times: Vec<u32> = gpu.read(&resolved).into_iter().step_by(2).collect();
    assert_eq!(times, [1, 12, 13, 114, 0]);
}

#[test]
fn threads_share_a_device() {
    let gpu = simulated();
    let pipeline = gpu.pipeline(COUNT_GROUPS);
    std::thread::scope(|scope| {
        for start in 0..4 {
            let (gpu, pipeline) = (&gpu, &pipeline);
            scope.spawn(move || {
                let count = gpu.buffer(&[start]);
                for _ in 0..20 {
                    gpu.dispatch(pipeline, &[count.as_entire_binding()]);
                }
                assert_eq!(gpu.read(&count), [start + 20]);
            });
        }
    });
}

#[test]
fn a_live_pipeline_outlasts_many_that_are_dropped() {
    let gpu = simulated();
    let count = gpu.buffer(&[0]);
    let kept = gpu.pipeline(COUNT_GROUPS);
    for round in 0..300 {
        let dropped = gpu.pipeline(&COUNT_GROUPS.replace("1u", &format!("{}u", round + 1)));
        gpu.dispatch(&dropped, &[count.as_entire_binding()]);
        gpu.dispatch(&kept, &[count.as_entire_binding()]);
    }
    assert_eq!(gpu.read(&count), [300 * 301 / 2 + 300]);
}
