//! A finding, with none of the engine's types.

use std::fmt;

use warpscope_sanitizer::Reported;

/// Something that the checks found, once however often it recurred. It prints as the command's report does.
#[derive(Clone)]
pub struct Finding(pub(crate) Reported);

impl Finding {
    /// Such as `data-race` or `lost-upload`.
    pub fn kind(&self) -> &str {
        self.0.kind().name()
    }

    /// Otherwise it is a warning or a note.
    pub fn is_error(&self) -> bool {
        self.0.finding.is_error()
    }

    /// In its shader, from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.text().trim_end())
    }
}

/// So that a failed assertion shows the report.
impl fmt::Debug for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
