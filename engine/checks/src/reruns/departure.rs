//! How a rerun departed from the run that it is held against.

use warpscope_base::difference::Difference;
use warpscope_base::finding::Finding;

pub enum Departure {
    Result(Difference),
    /// It met an error that the other did not.
    Finding(Finding),
    /// It took many times the other's steps, and was stopped.
    Endless,
}

impl Departure {
    pub fn describe(&self) -> String {
        match self {
            Self::Result(Difference { element, values: [first, other], .. }) => {
                format!("`{element}` ends as {other} instead of {first}")
            }
            Self::Finding(finding) => finding.message.clone(),
            Self::Endless => "the program does not finish".into(),
        }
    }
}
