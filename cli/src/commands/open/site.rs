//! The built page's own files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use warpscope_base::finding::{Finding, Kind};
use warpscope_local::disk::{Disk, absolute};
use warpscope_system::files;
use warpscope_wgsl_link::paths;

const INDEX: &str = "index.html";

/// By their paths in an address. A request only picks from these, and never becomes a path on disk.
pub struct Site(BTreeMap<String, PathBuf>);

impl Site {
    pub fn find() -> Result<Self, Finding> {
        let folder = warpscope_system::site_folder().filter(|folder| files::is_file(&folder.join(INDEX)));
        let Some(folder) = folder else {
            let advice = "build it with `cargo xtask dist`, and name its folder in `WARPSCOPE_SITE`";
            return Err(
                Finding::new(Kind::LaunchError, None, "this command has no page to show").with_help(advice)
            );
        };
        let folder = absolute(&folder.to_string_lossy());
        let entry = |file: String| Some((format!("/{}", paths::under(&folder, &file)?), PathBuf::from(file)));
        Ok(Self(Disk::default().files_under(&folder).filter_map(entry).collect()))
    }

    /// Its media type and its bytes.
    pub fn file(&self, path: &str) -> Option<(&'static str, Vec<u8>)> {
        let path = if path.ends_with('/') { format!("{path}{INDEX}") } else { path.into() };
        let bytes = files::read(self.0.get(&path)?, u64::MAX).ok()?;
        let media_type = match path.rsplit('.').next()? {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css",
            "js" => "text/javascript",
            "wasm" => "application/wasm",
            "svg" => "image/svg+xml",
            "png" => "image/png",
            "gif" => "image/gif",
            "ttf" => "font/ttf",
            _ => "application/octet-stream",
        };
        Some((media_type, bytes))
    }
}
