//! .NET's number formats.
