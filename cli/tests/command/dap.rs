//! `warpscope dap`.
