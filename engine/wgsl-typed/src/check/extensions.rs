//! `enable` and `requires`, and the rule that an extension's words need its directive.

use std::collections::BTreeSet;

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::{Module, Name};
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::{Checker, Result};
use crate::ir::Scalar;

/// Those that browsers ship.
const STANDARD: [&str; 7] = [
    "atomic_vec2u_min_max",
    "f16",
    "subgroups",
    "subgroup_size_control",
    "clip_distances",
    "dual_source_blending",
    "primitive_index",
];

/// What `requires` can name.
pub const LANGUAGE: [&str; 14] = [
    "buffer_view",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

/// An extension that the specification lacks. Unless it is standard too, only native wgpu has it, or Chromium behind a
/// flag.
struct Foreign {
    name: &'static str,
    /// What it adds, in the plural.
    what: &'static str,
    /// How the names of its types and functions start. The simulator runs none of them.
    prefixes: &'static [&'static str],
}

const fn foreign(name: &'static str, what: &'static str, prefixes: &'static [&'static str]) -> Foreign {
    Foreign { name, what, prefixes }
}

const FOREIGN: [Foreign; 12] = [
    foreign("atomic_vec2u_min_max", "atomic vectors", &["atomic<vec2<u32>>", "atomicStoreM"]),
    foreign(
        "chromium_experimental_subgroup_matrix",
        "subgroup matrices",
        &["subgroup_matrix_", "subgroupMatrix", "i8", "u8"],
    ),
    foreign("chromium_disable_uniformity_analysis", "unchecked barriers", &[]),
    foreign("wgpu_cooperative_matrix", "cooperative matrices", &["coop_mat", "coop"]),
    foreign("wgpu_ray_query", "ray queries", &["acceleration_structure", "ray", "Ray", "RAY_"]),
    foreign("wgpu_ray_query_vertex_return", "ray queries", &["getCommittedHit", "getCandidateHit"]),
    foreign("wgpu_binding_array", "binding arrays", &["binding_array"]),
    foreign("wgpu_int16", "16-bit integers", &["i16", "u16"]),
    foreign("wgpu_f64", "64-bit floats", &[]),
    foreign("wgpu_debug_printf", "printing functions", &[]),
    foreign("wgpu_per_vertex", "per-vertex inputs", &[]),
    foreign("draw_index", "draw indices", &[]),
];

/// Whether all that it says is that browsers lack `f64`, `i64` or `u64`.
pub fn is_of_wide_types(diagnostic: &Diagnostic) -> bool {
    let types = [Scalar::F64, Scalar::I64, Scalar::U64].map(|scalar| only_native(scalar.name()));
    types.contains(&diagnostic.message) || diagnostic.message == not_standard("wgpu_f64")
}

fn only_native(what: &str) -> String {
    format!("only native wgpu has `{what}`")
}

fn not_standard(extension: &str) -> String {
    format!("`{extension}` is not a standard extension")
}

#[derive(Default)]
pub struct Extensions {
    enabled: BTreeSet<&'static str>,
    /// What has been reported. Each is reported at its first use alone.
    reported: BTreeSet<String>,
}

impl Extensions {
    pub fn has(&self, name: &str) -> bool {
        self.enabled.contains(name)
    }

    /// If the name belongs to an enabled extension that the simulator lacks.
    pub fn unsimulated(&self, name: Name) -> Option<Diagnostic> {
        let owns = |extension: &&Foreign| {
            self.has(extension.name) && extension.prefixes.iter().any(|prefix| name.text.starts_with(prefix))
        };
        let extension = FOREIGN.iter().find(owns)?;
        let message = format!("the simulator has no {}, which `{}` needs", extension.what, name.text);
        Some(
            Diagnostic::new(Verdict::Unsimulated, name.range, message)
                .with_help(format!("run it on a GPU that has `{}`", extension.name)),
        )
    }
}

impl Checker<'_> {
    pub(super) fn directives(&mut self, syntax: &Module) -> Result {
        for name in &syntax.enables {
            self.enable(*name)?;
            self.module.enabled.push(name.text.into());
        }
        if self.extensions.has("subgroup_size_control") {
            self.extensions.enabled.insert("subgroups");
        }

        for name in syntax.requires.iter().filter(|name| !LANGUAGE.contains(&name.text)) {
            let help = if STANDARD.contains(&name.text) {
                format!("write `enable {};`", name.text)
            } else {
                words::suggest(name.text, LANGUAGE)
            };
            self.report(
                Diagnostic::error(name.range, format!("unknown language extension `{}`", name.text))
                    .with_help(help),
            );
        }
        Ok(())
    }

    fn enable(&mut self, name: Name) -> Result {
        if let Some(standard) = STANDARD.into_iter().find(|standard| *standard == name.text) {
            self.extensions.enabled.insert(standard);
            return Ok(());
        }
        if let Some(extension) = FOREIGN.iter().find(|extension| extension.name == name.text) {
            self.extensions.enabled.insert(extension.name);
            self.report(Diagnostic::refused(name.range, not_standard(name.text)));
            return Ok(());
        }
        let help = if LANGUAGE.contains(&name.text) {
            format!("write `requires {};`, or nothing", name.text)
        } else {
            words::suggest(name.text, STANDARD)
        };
        Err(Diagnostic::error(name.range, format!("unknown extension `{}`", name.text)).with_help(help))
    }

    /// `what` is the word that needs it.
    pub(super) fn needs_extension(&mut self, extension: &str, what: &str, range: TextRange) -> Result {
        if self.extensions.has(extension) {
            return Ok(());
        }
        let mistake = Diagnostic::error(range, format!("`{what}` needs `enable {extension};`"))
            .with_help("put that line at the top of the file");
        // Native wgpu has subgroups with no directive.
        if extension != "subgroups" {
            return Err(mistake);
        }
        if self.extensions.reported.insert(extension.into()) {
            self.report(mistake.with_verdict(Verdict::Refused));
        }
        Ok(())
    }

    /// For a type or a function that native wgpu has and WGSL does not.
    pub(super) fn native_only(&mut self, what: &str, range: TextRange) {
        if self.extensions.reported.insert(what.into()) {
            self.report(Diagnostic::refused(range, only_native(what)));
        }
    }

    /// Where the text names a scalar type, or a suffix does.
    pub(super) fn check_scalar_is_available(&mut self, scalar: Scalar, range: TextRange) -> Result {
        match scalar {
            Scalar::F16 => self.needs_extension("f16", "f16", range)?,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => self.native_only(scalar.name(), range),
            _ => {}
        }
        Ok(())
    }
}
