//! How deep and how large a kernel may grow as its calls are inlined, and how much memory its group may have.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::limits::SIMULATED_SHARED_BYTES;
use warpscope_base::shader::{Origin, Shader};
use warpscope_base::words;
use warpscope_wgsl_typed::ir::Module;

use crate::checked::Pipeline;
use crate::lower::{Lowerer, Result};
use crate::reflect::shared_bytes;

const MOST_DEPTH: usize = 1000;
/// Of a kernel with its calls inlined, in about twice its instructions.
const MOST_SIZE: usize = 3_000_000;
/// Of a value, or of a function or private variable. WGSL promises 8 KiB.
const MOST_VALUE_BYTES: u32 = 256 << 10;

/// What a script's kernel may need beside its own group-shared memory, for a condition around a barrier.
const HIDDEN_SHARED_BYTES: u64 = 16;

/// Of a script's kernel. For WGSL, the launch has the limit.
pub fn check_shared_memory(shader: &Shader, module: &Module, pipeline: &Pipeline) -> Result {
    let bytes = u64::from(shared_bytes(module, &pipeline.reach.variables));
    if matches!(shader.origin, Origin::Files(_)) || bytes <= SIMULATED_SHARED_BYTES + HIDDEN_SHARED_BYTES {
        return Ok(());
    }
    let message = format!(
        "this kernel has {bytes} bytes of `[GroupShared]` memory, and the simulator allows {SIMULATED_SHARED_BYTES} \
         (`maxComputeWorkgroupStorageSize`)"
    );
    let name = module.function(pipeline.entry).name.range.bytes();
    Err(Finding::new(Kind::CompileError, shader.source_span(name), message)
        .with_help("make its arrays smaller, or run it on a GPU that has more"))
}

impl Lowerer<'_> {
    pub(super) fn check_limits(&self) -> Result {
        let (message, help) = if self.depth > MOST_DEPTH {
            (
                format!("blocks, calls and expressions are nested more than {MOST_DEPTH} deep"),
                "flatten the innermost calls",
            )
        } else if self.code.size > MOST_SIZE {
            (
                "with its calls inlined, this kernel has over a million instructions".into(),
                "call large functions from fewer places, for example from a loop",
            )
        } else {
            return Ok(());
        };
        Err(Finding::new(Kind::Limit, self.nearest_span(), message).with_help(help))
    }

    pub(super) fn check_size(&self, ty: &Type) -> Result {
        if ty.size() <= MOST_VALUE_BYTES {
            return Ok(());
        }
        let most = words::bytes(MOST_VALUE_BYTES.into());
        let message =
            format!("a thread's own `{ty}` takes {}; the most is {most}", words::bytes(ty.size().into()));
        Err(Finding::new(Kind::Limit, self.nearest_span(), message).with_help("keep it in a storage buffer"))
    }
}
