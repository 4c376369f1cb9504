//! Opens the real GPU, for the very WGSL that the simulator takes.

use warpscope_base::finding::Finding;
use warpscope_base::shader::Shader;
use warpscope_gpu::{Gpu, ShaderCode, Unavailable};

pub async fn open_gpu() -> Result<Gpu, Unavailable> {
    Gpu::open(translate).await
}

fn translate(shader: &Shader) -> Result<ShaderCode, Vec<Finding>> {
    // A browser takes the text as it is. Native wgpu reads it with naga, which knows less.
    let text =
        if cfg!(target_family = "wasm") { shader.text.clone() } else { warpscope_wgsl::native_text(shader)? };
    Ok(ShaderCode { text, constants: pipeline_constants(shader)? })
}

/// The shader's overrides, under the keys that WebGPU wants: an override's `@id` if it has one, and else its name.
fn pipeline_constants(shader: &Shader) -> Result<Vec<(String, f64)>, Vec<Finding>> {
    let mut constants = Vec::new();
    if shader.overrides.is_empty() {
        return Ok(constants);
    }
    for declared in warpscope_wgsl::reflect(shader)?.overrides {
        if let Some(&value) = shader.overrides.get(&declared.name) {
            constants.push((declared.id.map_or(declared.name, |id| id.to_string()), value));
        }
    }
    Ok(constants)
}
