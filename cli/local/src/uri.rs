//! Paths as URIs, and back. The `url` crate has these only for the system that it is built for, which wasm is not.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use warpscope_wgsl_link::paths;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A relative path stays relative.
pub fn of_path(path: &str) -> String {
    let path = paths::normalized(path);
    let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
    match drive_of(&path) {
        Some((drive, rest)) => format!("file:///{drive}:{}", escaped(rest)),
        None if path.starts_with('/') => format!("file://{}", escaped(&path)),
        None => escaped(&path),
    }
}

/// `None` unless it names a file of this machine.
pub fn to_path(uri: &str) -> Option<String> {
    let rest = uri.strip_prefix("file:")?;
    let escaped = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(escaped).decode_utf8().ok()?;
    let from_root = path.strip_prefix('/')?;
    Some(paths::normalized(if drive_of(from_root).is_some() { from_root } else { &path }))
}

fn drive_of(path: &str) -> Option<(&str, &str)> {
    let is_letter =
        |drive: &str| drive.len() == 1 && drive.chars().all(|letter| letter.is_ascii_alphabetic());
    path.split_once(':').filter(|(drive, rest)| is_letter(drive) && rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_comes_back_from_its_uri() {
        for (path, uri) in
            [("/a b/é#.wgsl", "file:///a%20b/%C3%A9%23.wgsl"), ("C:/a/b.cs", "file:///C:/a/b.cs")]
        {
            assert_eq!(of_path(path), uri);
            assert_eq!(to_path(uri).as_deref(), Some(path));
        }
        assert_eq!(to_path("file:///c%3A/a.cs").as_deref(), Some("c:/a.cs"));
        assert_eq!(of_path("./a:b/c.wgsl"), "a%3Ab/c.wgsl");
        assert_eq!(to_path("untitled:Untitled-1"), None);
    }
}
