//! Our own versions of the headers that compute.toys serves, with the same names and signatures.

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;
use warpscope_base::words::suggest;

use super::error;

pub struct Header {
    pub name: &'static str,
    pub text: &'static str,
    /// The defines that must come before it.
    pub needs: &'static [&'static str],
    /// Its values are arbitrary, so ours are not the site's.
    is_random: bool,
}

const fn exact(name: &'static str, text: &'static str) -> Header {
    Header { name, text, needs: &[], is_random: false }
}

const fn random(name: &'static str, text: &'static str) -> Header {
    Header { name, text, needs: &[], is_random: true }
}

static HEADERS: [Header; 6] = [
    exact("std/float", include_str!("headers/float.wgsl")),
    exact("std/string", include_str!("headers/string.wgsl")),
    Header {
        needs: &["SCAN_TYPE", "SCAN_WORKGROUP_SIZE"],
        ..exact("davidar/scan", include_str!("headers/scan.wgsl"))
    },
    random("Dave_Hoskins/hash", include_str!("headers/hash.wgsl")),
    random("iq/noise_simplex_2d", include_str!("headers/noise_2d.wgsl")),
    random("nikat/noise_simplex_3d", include_str!("headers/noise_3d.wgsl")),
];

pub fn find(name: &str) -> Option<&'static Header> {
    HEADERS.iter().find(|header| header.name == name)
}

/// `span` is that of the `#include`.
pub fn named(name: &str, span: Span) -> Result<&'static Header, Finding> {
    find(name).ok_or_else(|| {
        let advice = suggest(name, HEADERS.iter().map(|header| header.name));
        error(span, format!("there is no header `{name}`"))
            .with_help(format!("add the file `{name}.wgsl` to the project, or {advice}"))
    })
}

impl Header {
    pub fn note(&self) -> Option<String> {
        let name = self.name;
        self.is_random.then(|| {
            format!("`{name}` is Warpscope's stand-in, whose random values are not the site's; a file `{name}.wgsl` replaces it.")
        })
    }
}
