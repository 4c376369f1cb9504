//! The npm package's wasm: WebGPU's calls, from JavaScript to wgpu's core on the simulator.
//!
//! npm/src converts a call's arguments as WebIDL says, fills in the defaults, and sends them here as JSON, with an id for
//! each object. wgpu validates the call. One [`Reply`] holds all that it gave or caused, so the wasm never calls
//! JavaScript back, and is never entered twice.
//!
//! The command is here too, since it is mostly the same code. It gets an instance of its own.

#![allow(clippy::arc_with_non_send_sync, reason = "wasm has one thread")]

mod bindings;
mod buffer;
mod device;
mod encoder;
mod gpu;
mod objects;
mod pipelines;
mod queue;
mod render;
mod reply;
mod textures;

use std::cell::Cell;
use std::rc::Rc;

use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::objects::{Context, Id};
use crate::reply::{Outcome, Reply, TypeError};

thread_local! {
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

fn main() {
    std::panic::set_hook(Box::new(|panic| PANIC.set(Some(panic.to_string()))));
}

/// What is left to ask after a trap.
#[wasm_bindgen(js_name = panicMessage)]
pub fn panic_message() -> Option<String> {
    PANIC.take()
}

/// Does what the command line says, and gives the exit status.
#[wasm_bindgen(js_name = runCommand)]
pub fn run_command() -> u8 {
    warpscope::run()
}

#[derive(Deserialize)]
struct Request {
    /// The `GPU` that the target comes from.
    gpu: Id,
    target: Id,
    created: Id,
    call: Call,
}

/// By the target's interface.
#[derive(Deserialize)]
enum Call {
    #[serde(rename = "GPU")]
    Gpu(gpu::Call),
    #[serde(rename = "GPUDevice")]
    Device(Box<device::Call>),
    #[serde(rename = "GPUQueue")]
    Queue(queue::Call),
    #[serde(rename = "GPUBuffer")]
    Buffer(buffer::Call),
    #[serde(rename = "GPUTexture")]
    Texture(textures::Call),
    #[serde(rename = "GPUQuerySet")]
    QuerySet(device::QuerySetCall),
    #[serde(rename = "GPUComputePipeline")]
    ComputePipeline(pipelines::Call),
    #[serde(rename = "GPURenderPipeline")]
    RenderPipeline(pipelines::Call),
    #[serde(rename = "GPUCommandEncoder")]
    Encoder(encoder::Call),
    #[serde(rename = "GPUComputePassEncoder")]
    ComputePass(encoder::PassCall),
    #[serde(rename = "GPURenderPassEncoder", alias = "GPURenderBundleEncoder")]
    Render(render::Call),
}

/// Makes the `GPU` of that id, or says what is wrong with its options.
#[wasm_bindgen]
pub fn start(id: f64, options: &str) -> Option<String> {
    let options = serde_json::from_str(options).map_err(|error| error.to_string());
    let gpu = options.and_then(gpu::Gpu::new);
    gpu.map(|gpu| objects::keep(id as Id, Rc::new(gpu))).err()
}

#[wasm_bindgen]
pub fn call(request: &str, bytes: &[u8]) -> String {
    let mut reply = Reply::default();
    match answer(request, bytes, &mut reply) {
        Ok(value) => reply.value = value,
        Err(TypeError(message)) => reply.type_error = Some(message),
    }
    reply.to_json()
}

fn answer(request: &str, bytes: &[u8], reply: &mut Reply) -> Outcome {
    let Request { gpu, target, created, call } =
        serde_json::from_str(request).map_err(|error| TypeError(error.to_string()))?;
    let context = &Context { gpu: objects::get(gpu)?, target, created, bytes };
    let outcome = match call {
        Call::Gpu(call) => call.run(context),
        Call::Device(call) => call.run(context),
        Call::Queue(call) => call.run(context),
        Call::Buffer(call) => call.run(context),
        Call::Texture(call) => call.run(context),
        Call::QuerySet(call) => call.run(context),
        Call::ComputePipeline(call) => call.run_on_compute(context),
        Call::RenderPipeline(call) => call.run_on_render(context),
        Call::Encoder(call) => call.run(context),
        Call::ComputePass(call) => call.run(context),
        Call::Render(call) => call.run(context),
    };
    reply.take_events();
    context.gpu.take_news(reply);
    outcome
}

#[wasm_bindgen(js_name = readMapped)]
pub fn read_mapped(buffer: f64, offset: f64, into: &mut [u8]) {
    buffer::read_mapped(buffer as Id, offset as u64, into);
}

#[wasm_bindgen]
pub fn release(id: f64) {
    objects::release(id as Id);
    reply::forget_events();
}
