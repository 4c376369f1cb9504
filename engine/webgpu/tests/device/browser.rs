//! Modules by a browser's rules, and the outlines that wgpu validates in their place.

use std::sync::Arc;

use expect_test::expect;
use pollster::block_on;
use warpscope_base::finding::Severity;
use warpscope_webgpu::wgc::device::{Device, DeviceDescriptor};
use warpscope_webgpu::{
    Module, Options, Simulator, Stage, create_compute_pipeline, invalid_compute_pipeline,
    invalid_render_pipeline,
};
use wgpu::{BindingResource, Features, ShaderStages, TextureFormat};

use crate::support::Gpu;
use crate::textures::texture;

struct Browser {
    gpu: Gpu,
    device: Arc<Device>,
}

impl Browser {
    fn new(required_features: Features) -> Self {
        let simulator = Simulator::new(Options::default());
        let adapter =
            simulator.instance().request_adapter(&Default::default(), wgpu::Backends::all()).unwrap();
        let descriptor = DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = simulator.request_device(&adapter, &descriptor).unwrap();
        let gpu =
            Gpu { device: wgpu::Device::from_core(device.clone()), queue: wgpu::Queue::from_core(queue) };
        Self { gpu, device }
    }

    fn pipeline(&self, wgsl: &str, constants: &[(&str, f64)]) -> Result<wgpu::ComputePipeline, String> {
        let module = Module::new(&self.device, "kernels", wgsl);
        let constants: Vec<_> = constants.iter().map(|(key, value)| (key.to_string(), *value)).collect();
        let stage = Stage { module: &module, entry: None, constants: &constants };
        let created = create_compute_pipeline(&self.device, "work", None, stage);
        created.map(wgpu::ComputePipeline::from_core).map_err(|error| error.to_string())
    }

    /// The validation error that some work raises.
    fn error(&self, work: impl FnOnce()) -> Option<String> {
        let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        work();
        block_on(scope.pop()).map(|error| error.to_string())
    }
}

#[test]
fn what_naga_refuses_and_browsers_take_runs() {
    let wgsl = "enable subgroups;
        @id(3) override width: u32;
        @group(0) @binding(0) var<uniform> given: array<u32, 2>;
        @group(0) @binding(1) var<storage, read_write> out: array<u32>;
        @group(0) @binding(2) var<storage> unused: u32;
        fn put(to: ptr<storage, array<u32>, read_write>, i: u32) { let zero = 0u; to[i] = given[1] / zero; }
        @compute @workgroup_size(width) fn zählen(@builtin(local_invocation_index) i: u32) {
            if !subgroupElect() { put(&out, i); }
        }";
    let browser = Browser::new(Features::SUBGROUP);
    let gpu = &browser.gpu;
    let pipeline = browser.pipeline(wgsl, &[("3", 3.0)]).unwrap();
    let out = gpu.buffer(&[0; 4]);
    gpu.dispatch(&pipeline, &[gpu.buffer(&[5, 6]).as_entire_binding(), out.as_entire_binding()]);
    assert_eq!(gpu.read(&out), [0, 6, 6, 0]);
}

#[test]
fn what_browsers_refuse_is_an_error_at_its_place() {
    let browser = Browser::new(Features::empty());
    for (wgsl, place) in [
        ("fn f(a: u32) -> u32 { return a & a | a; }", "|"),
        ("enable f16;", "f16"),
        ("enable subgroups;", "subgroups"),
        ("fn f() { missing(); }", "missing"),
        (
            "@compute @workgroup_size(2) fn f(@builtin(local_invocation_index) i: u32) { if i > 0 { storageBarrier(); } }",
            "storageBarrier",
        ),
    ] {
        let error = browser.error(|| {
            let module = Module::new(&browser.device, "", wgsl);
            let message = &module.messages()[0];
            assert_eq!(message.severity, Severity::Error);
            assert!(wgsl[message.range.clone().unwrap()].contains(place), "{message:?}");
            let stage = Stage { module: &module, entry: None, constants: &[] };
            assert!(create_compute_pipeline(&browser.device, "", None, stage).is_err());
        });
        assert!(error.is_some_and(|error| error.contains("shader:1:")), "{wgsl}");
    }
}

#[test]
fn a_pipeline_is_refused_for_its_overrides_and_for_the_limits() {
    let wgsl = "override width: u32; override length = 1; override unused = 1u;
var<workgroup> tile: array<f32, length>;
@compute @workgroup_size(width) fn main() { tile[0] = 1; }";
    let browser = Browser::new(Features::empty());
    assert!(browser.pipeline(wgsl, &[("width", 256.0), ("length", 4096.0)]).is_ok());
    let refusals = [
        &[][..],
        &[("widht", 1.0)],
        &[("width", -1.0)],
        &[("width", 1.0), ("unused", -2.0)],
        &[("width", 257.0)],
        &[("width", 1.0), ("length", 0.0)],
        &[("width", 1.0), ("length", 4097.0)],
    ]
    .map(|constants| browser.pipeline(wgsl, constants).unwrap_err().lines().next().unwrap().to_owned());
    expect![[r#"
        error[compile-error]: the override `width` has no value
        the module has no override with the key `widht`; did you mean `width`?
        error[compile-error]: the override `width` is `u32`, which cannot hold -1
        error[compile-error]: the override `unused` is `u32`, which cannot hold -2
        Workgroup size [257, 1, 1] (257 total invocations) must be less or equal to the per-dimension limit `Limits::max_compute_workgroup_size_*` of [256, 256, 64] and the total invocation limit `Limits::max_compute_invocations_per_workgroup` of 256
        error[compile-error]: browsers refuse this: the index 0 is outside `array<f32, 0>`
        Workgroup storage size 16400 must be less than or equal to `Limits::max_compute_workgroup_storage_size` (16384)"#]].assert_eq(&refusals.join("\n"));
}

#[test]
fn a_binding_must_hold_its_type() {
    let browser = Browser::new(Features::SHADER_F16);
    let gpu = &browser.gpu;
    for (ty, words) in [("vec3f", 3), ("array<vec3f>", 4), ("array<f16, 3>", 2), ("S", 8)] {
        let wgsl = format!(
            "enable f16; struct S {{ count: u32, items: array<vec4f> }}
             @group(0) @binding(0) var<storage> data: {ty};
             @compute @workgroup_size(1) fn main() {{ _ = &data; }}"
        );
        let pipeline = browser.pipeline(&wgsl, &[]).unwrap();
        let is_refused = |words| {
            browser
                .error(|| gpu.dispatch(&pipeline, &[gpu.buffer(&vec![0; words]).as_entire_binding()]))
                .is_some()
        };
        assert_eq!([words - 1, words].map(is_refused), [true, false], "{ty}");
    }
}

#[test]
fn immediates_must_be_set_but_for_their_padding() {
    let wgsl = "struct Given { first: u32, last: vec2u } var<immediate> given: Given;
        @group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = given.first + given.last.y; }";
    let browser = Browser::new(Features::empty());
    let gpu = &browser.gpu;
    let pipeline = browser.pipeline(wgsl, &[]).unwrap();
    let out = gpu.buffer(&[0]);
    let group = gpu.bind(&pipeline, &[out.as_entire_binding()]);
    let error_with = |words: &[u32]| {
        browser.error(|| {
            gpu.pass(&pipeline, |pass| {
                pass.set_bind_group(0, &group, &[]);
                for word in words {
                    pass.set_immediates(word * 4, &(word + 10).to_le_bytes());
                }
                pass.dispatch_workgroups(1, 1, 1);
            })
        })
    };
    assert!(error_with(&[0, 2]).is_some());
    assert_eq!(error_with(&[0, 2, 3]), None);
    assert_eq!(gpu.read(&out), [23]);
}

#[test]
fn an_automatic_layout_filters_only_the_textures_that_are_sampled() {
    let wgsl = "
        @group(0) @binding(0) var sampled: texture_2d<f32>;
        @group(0) @binding(1) var loaded: texture_2d<f32>;
        @group(0) @binding(2) var linear: sampler;
        @group(0) @binding(3) var idle: sampler;
        fn inner(s: sampler, t: texture_2d<f32>) -> f32 { return textureSampleLevel(t, s, vec2f(), 0).x; }
        fn outer(t: texture_2d<f32>) { let same = t; while inner(linear, same) > 1 {} }
        @compute @workgroup_size(1) fn main() { outer(sampled); _ = textureLoad(loaded, vec2(0), 0); _ = idle; }";
    let browser = Browser::new(Features::empty());
    let gpu = &browser.gpu;
    let pipeline = browser.pipeline(wgsl, &[]).unwrap();
    let sampler = gpu.device.create_sampler(&Default::default());
    let [filterable, unfilterable] = [TextureFormat::Rgba8Unorm, TextureFormat::R32Float].map(|format| {
        texture(gpu, format, wgpu::TextureDimension::D2, [1; 3], 1).create_view(&Default::default())
    });
    let error_with = |views: [&wgpu::TextureView; 2]| {
        let resources =
            [views.map(BindingResource::TextureView), [&sampler; 2].map(BindingResource::Sampler)];
        browser.error(|| gpu.dispatch(&pipeline, resources.as_flattened()))
    };
    assert_eq!(error_with([&filterable, &unfilterable]), None);
    assert!(error_with([&unfilterable, &filterable]).is_some());
}

#[test]
fn every_way_to_sample_has_an_outline() {
    let browser = Browser::new(Features::empty());
    for (texture, sampler, call) in [
        ("texture_1d<f32>", "sampler", "textureSampleLevel(t, s, 0, 0)"),
        ("texture_3d<f32>", "sampler", "textureSampleGrad(t, s, vec3f(), vec3f(), vec3f())"),
        ("texture_cube_array<f32>", "sampler", "textureGather(1, t, s, vec3f(), 0)"),
        ("texture_2d_array<u32>", "sampler", "textureGather(1, t, s, vec2f(), 0)"),
        ("texture_depth_cube", "sampler", "textureSampleLevel(t, s, vec3f(), 0)"),
        ("texture_depth_2d_array", "sampler_comparison", "textureGatherCompare(t, s, vec2f(), 0, 0)"),
        ("texture_external", "sampler", "textureSampleBaseClampToEdge(t, s, vec2f())"),
    ] {
        let wgsl = format!(
            "@group(0) @binding(0) var t: {texture}; @group(0) @binding(1) var s: {sampler};
             @compute @workgroup_size(1) fn main() {{ _ = {call}; }}"
        );
        assert_eq!(browser.pipeline(&wgsl, &[]).err(), None, "{texture}");
    }
}

#[test]
fn a_render_pipelines_stages_must_fit_each_other() {
    let wgsl = "const PLACE = 1;
        struct Out { @builtin(position) at: vec4f, @location(PLACE + 1) @interpolate(linear, centroid) shade: f32 }
        @vertex fn place(@builtin(vertex_index) i: u32) -> Out { return Out(); }
        @fragment fn fits(in: Out) -> @location(PLACE - 1) vec4f { return vec4(in.shade); }
        @fragment fn differs(@location(2) shade: f32) -> @location(0) vec4f { return vec4(shade); }
        @fragment fn whole_numbers() -> @location(0) vec4u { return vec4u(); }";
    let browser = Browser::new(Features::empty());
    let module = Module::new(&browser.device, "", wgsl);
    let outlined = |entry, stage| {
        let stage =
            Stage { module: &module, entry, constants: &[] }.for_render(&browser.device, stage).unwrap();
        wgpu::ShaderModule::from_core(stage.module)
    };
    let is_refused = |entry| {
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &outlined(None, ShaderStages::VERTEX),
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &outlined(Some(entry), ShaderStages::FRAGMENT),
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TextureFormat::Rgba8Unorm.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        };
        browser.error(|| drop(browser.gpu.device.create_render_pipeline(&descriptor))).is_some()
    };
    assert_eq!(["fits", "differs", "whole_numbers"].map(is_refused), [false, true, true]);
}

#[test]
fn an_invalid_pipeline_raises_an_error_only_when_it_is_used() {
    let browser = Browser::new(Features::empty());
    invalid_render_pipeline(&browser.device, "");
    let pipeline = wgpu::ComputePipeline::from_core(invalid_compute_pipeline(&browser.device, "broken"));
    assert!(
        browser.error(|| browser.gpu.pass(&pipeline, |_| {})).is_some_and(|error| error.contains("broken"))
    );
}
