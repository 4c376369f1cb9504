//! Paths as text, with `/` between their parts. No file system is asked, so they mean the same in the page.

/// With `/` for `\`, and without `.`, doubled slashes, or a `..` that follows a name.
pub fn normalized(path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']);
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            ".." if is_absolute => {}
            _ => parts.push(part),
        }
    }
    let root = if is_absolute { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// A path as seen from a folder. The current folder is the empty path.
pub fn joined(folder: &str, path: &str) -> String {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    if folder.is_empty() || path.starts_with(['/', '\\']) || has_drive {
        normalized(path)
    } else {
        normalized(&format!("{folder}/{path}"))
    }
}

/// The folder that holds a file or a folder.
pub fn parent(path: &str) -> String {
    joined(path, "..")
}

/// The last part.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The rest of a normalized path that lies under a folder.
pub fn under<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = match folder {
        "" => path,
        "/" => path.strip_prefix('/')?,
        _ => path.strip_prefix(folder)?.strip_prefix('/')?,
    };
    let leaves = rest == ".." || rest.starts_with("../") || rest.starts_with('/');
    (!leaves).then_some(rest)
}

/// The way from a folder to a path, both absolute and normalized.
pub fn relative(folder: &str, path: &str) -> String {
    let parts = |path| str::split_terminator(path, '/').collect::<Vec<_>>();
    let (from, to) = (parts(folder), parts(path));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    if shared == 0 {
        // It is on another drive.
        return path.into();
    }
    let way = [vec![".."; from.len() - shared], to[shared..].to_vec()].concat();
    if way.is_empty() { ".".into() } else { way.join("/") }
}

/// Whether an absolute, normalized path has no folder above it.
pub fn is_top(path: &str) -> bool {
    path == "/" || !path.contains('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_a_path_comes_to_one() {
        assert_eq!(joined("a\\b", ".\\..\\c//d.wgsl"), "a/c/d.wgsl");
        assert_eq!(joined("a", "../../b"), "../b");
        assert_eq!(joined("a", "/../b"), "/b");
        assert_eq!(joined("a", "C:\\b"), "C:/b");
        assert_eq!([relative("/a/b", "/a/c"), relative("/", "/a"), relative("/a", "/a")], ["../c", "a", "."]);
        assert_eq!([parent("a.wgsl"), parent(""), parent("/a")], ["", "..", "/"]);
        assert_eq!([under("a", "a/b"), under("a", "ab/c"), under("", "../b")], [Some("b"), None, None]);
    }
}
