//! The script language: syntax, types and what an editor asks.
