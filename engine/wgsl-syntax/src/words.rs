//! Which words can be names.

/// Sorted.
#[rustfmt::skip]
pub const KEYWORDS: [&str; 26] = [
    "alias", "break", "case", "const", "const_assert", "continue", "continuing", "default", "diagnostic",
    "discard", "else", "enable", "false", "fn", "for", "if", "let", "loop", "override", "requires", "return",
    "struct", "switch", "true", "var", "while",
];

/// Sorted.
#[rustfmt::skip]
const RESERVED: [&str; 146] = [
    "NULL", "Self", "abstract", "active", "alignas", "alignof", "as", "asm", "asm_fragment", "async",
    "attribute", "auto", "await", "become", "cast", "catch", "class", "co_await", "co_return", "co_yield",
    "coherent", "column_major", "common", "compile", "compile_fragment", "concept", "const_cast", "consteval",
    "constexpr", "constinit", "crate", "debugger", "decltype", "delete", "demote", "demote_to_helper", "do",
    "dynamic_cast", "enum", "explicit", "export", "extends", "extern", "external", "fallthrough", "filter",
    "final", "finally", "friend", "from", "fxgroup", "get", "goto", "groupshared", "highp", "impl",
    "implements", "import", "inline", "instanceof", "interface", "layout", "lowp", "macro", "macro_rules",
    "match", "mediump", "meta", "mod", "module", "move", "mut", "mutable", "namespace", "new", "nil",
    "noexcept", "noinline", "nointerpolation", "non_coherent", "noncoherent", "noperspective", "null",
    "nullptr", "of", "operator", "package", "packoffset", "partition", "pass", "patch", "pixelfragment",
    "precise", "precision", "premerge", "priv", "protected", "pub", "public", "readonly", "ref", "regardless",
    "register", "reinterpret_cast", "require", "resource", "restrict", "self", "set", "shared", "sizeof",
    "smooth", "snorm", "static", "static_assert", "static_cast", "std", "subroutine", "super", "target",
    "template", "this", "thread_local", "throw", "trait", "try", "type", "typedef", "typeid", "typename",
    "typeof", "union", "unless", "unorm", "unsafe", "unsized", "use", "using", "varying", "virtual",
    "volatile", "wgsl", "where", "with", "writeonly", "yield",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.binary_search(&word).is_ok()
}

pub fn is_reserved(word: &str) -> bool {
    RESERVED.binary_search(&word).is_ok()
}

/// The first character that no name can have there, and its offset.
pub(crate) fn stray_character(word: &str) -> Option<(usize, char)> {
    word.char_indices().find(|&(at, character)| match at {
        0 => character != '_' && !unicode_ident::is_xid_start(character),
        _ => !unicode_ident::is_xid_continue(character),
    })
}

/// Why a declaration cannot be called so, if it cannot.
pub fn why_not_a_name(word: &str) -> Option<String> {
    if is_keyword(word) {
        Some(format!("`{word}` is a keyword, so it cannot be a name"))
    } else if is_reserved(word) {
        Some(format!("`{word}` is a reserved word in WGSL, so it cannot be a name"))
    } else if word.starts_with("__") {
        Some(format!("`{word}` cannot be a name: it starts with two underscores"))
    } else if word == "_" {
        Some("`_` alone cannot be a name".into())
    } else if word.is_empty() || stray_character(word).is_some() {
        Some(format!("`{word}` cannot be a name: use letters, digits and `_`, with no digit first"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_are_sorted() {
        assert!(super::KEYWORDS.is_sorted() && super::RESERVED.is_sorted());
    }
}
