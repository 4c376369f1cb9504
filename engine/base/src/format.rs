//! .NET number formats.
