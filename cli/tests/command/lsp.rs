//! `warpscope lsp`.
