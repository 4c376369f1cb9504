//! What a device is asked for, and what it has.

use warpscope_base::texel::{Format, Purpose, Support};
use wgpu::{Features, TextureFormatFeatureFlags as Flags};

use crate::{Gpu, texture};

/// A browser's device also gets those that wgpu has no name for, in `static/ts/worker.ts`.
pub(crate) const WANTED: Features = Features::TIMESTAMP_QUERY
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_I16)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::EXPERIMENTAL_COOPERATIVE_MATRIX)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::TEXTURE_ATOMIC)
    .union(Features::TEXTURE_INT64_ATOMIC);

/// wgpu gives cooperative matrices only to those who accept that they are new.
#[expect(unsafe_code)]
pub(crate) fn experiments(features: Features) -> wgpu::ExperimentalFeatures {
    if !features.contains(Features::EXPERIMENTAL_COOPERATIVE_MATRIX) {
        return wgpu::ExperimentalFeatures::disabled();
    }
    // SAFETY: The token only accepts wgpu's warning of bugs in the feature, which a shader must enable by name.
    unsafe { wgpu::ExperimentalFeatures::enabled() }
}

impl Gpu {
    /// By WebGPU's name, or by wgpu's for a native one.
    pub fn has_feature(&self, name: &str) -> bool {
        #[cfg(target_family = "wasm")]
        if let Some(device) = self.device.as_webgpu() {
            return device.features().has(name);
        }
        self.device.features().iter().any(|feature| feature.as_str() == Some(name))
    }

    /// Whether a kernel can be run with subgroups of just this size.
    pub fn has_subgroup_size(&self, size: u32) -> bool {
        let info = self.adapter.get_info();
        let sizes = info.subgroup_min_size..=info.subgroup_max_size;
        if cfg!(target_family = "wasm") {
            self.has_feature("subgroup-size-control") && sizes.contains(&size)
        } else {
            // wgpu cannot choose one, but a device may have no other.
            sizes == (size..=size)
        }
    }

    pub fn supports(&self, format: Format, purpose: Purpose) -> bool {
        if cfg!(not(target_family = "wasm")) {
            return self.supports_natively(texture::format(format), purpose);
        }
        match format.support(purpose) {
            Support::Always => true,
            Support::With(feature) => self.has_feature(feature.name()),
            Support::Never => false,
        }
    }

    /// wgpu has no tiers, and says of each format what the adapter can do with it.
    fn supports_natively(&self, format: wgpu::TextureFormat, purpose: Purpose) -> bool {
        let features = self.device.features();
        let offered = if features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            self.adapter.get_texture_format_features(format)
        } else {
            format.guaranteed_format_features(features)
        };
        let needed = match purpose {
            Purpose::Sampled | Purpose::Upload => Flags::empty(),
            Purpose::Filtered => Flags::FILTERABLE,
            Purpose::StorageWrite => Flags::STORAGE_WRITE_ONLY,
            Purpose::StorageRead => Flags::STORAGE_READ_ONLY,
            Purpose::StorageReadWrite => Flags::STORAGE_READ_WRITE,
            Purpose::Atomics => Flags::STORAGE_ATOMIC,
        };
        features.contains(format.required_features())
            && offered.flags.contains(needed)
            && (purpose != Purpose::Atomics || features.contains(Features::TEXTURE_ATOMIC))
    }
}
