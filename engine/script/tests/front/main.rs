//! What a script's author is told, by the checker and by the editor.

mod editor;
mod errors;
mod limits;
mod mutation;

use warpscope_base::finding::Finding;
use warpscope_base::source::{Project, SourceFile, Sources};

const LIBRARY: &str = "
/// Counts things.
public abstract class Tally : Library
{
    public uint total;
    uint secret;
    protected abstract uint Amount(uint i);
    [Kernel] void Add(uint i) => Interlocked.Add(ref total, Amount(i));
    public void Run(uint count) => Dispatch(Add, count);
}";

fn library() -> Vec<SourceFile> {
    vec![SourceFile::new("std/Tally.cs", LIBRARY)]
}

fn findings(text: &str) -> (Vec<Finding>, Sources) {
    let mut sources = Sources::new(&Project::single("main.cs", text));
    let checked = warpscope_script::check(&mut sources, &library());
    assert_eq!(checked.program.is_none(), checked.findings.iter().any(Finding::is_error));
    (checked.findings, sources)
}
