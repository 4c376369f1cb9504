//! What a hover says of how a type lies in GPU memory. Each language gives the figures, and this words them.

use std::fmt;

/// The members that a hover lists.
const MOST_ROWS: usize = 64;

/// All its figures are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Of a member, in its struct.
    pub offset: Option<u32>,
    pub size: Size,
    pub align: u32,
    /// Of an array.
    pub stride: Option<u32>,
    /// Those of a struct, or of the struct that an array holds.
    pub members: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its name and type, as its language declares them.
    pub declaration: String,
    pub offset: u32,
    pub size: Size,
    pub align: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Fixed(u32),
    /// It ends in an array of any length, which starts after `head` bytes.
    Open {
        head: u32,
        stride: u32,
    },
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Fixed(bytes) => write!(out, "{bytes}"),
            Self::Open { head: 0, stride } => write!(out, "{stride} × n"),
            Self::Open { head, stride } => write!(out, "{head} + {stride} × n"),
        }
    }
}

impl Layout {
    /// A sentence, and a table of the members. That is a block of code, since not every editor draws Markdown's tables.
    pub fn to_markdown(&self) -> String {
        let mut text = match self.offset {
            Some(offset) => format!("Offset {offset}, size "),
            None => "Size ".into(),
        };
        text += &format!("{} bytes, alignment {}", self.size, self.align);
        if let Some(stride) = self.stride {
            text += &format!(", stride {stride}");
        }
        text += ".";
        if !self.members.is_empty() {
            text += &format!("\n\n```text\n{}```", self.table());
        }
        text
    }

    fn table(&self) -> String {
        let line = |offset: &str, size: &str, align: &str, what: &str| {
            format!("{offset:>6}  {size:>7}  {align:>5}  {what}\n")
        };
        let struct_size = self.stride.map_or(self.size, Size::Fixed);
        let mut table = line("offset", "size", "align", "member");
        for (index, row) in self.members.iter().enumerate().take(MOST_ROWS) {
            let Row { declaration, offset, size, align } = row;
            table += &line(&offset.to_string(), &size.to_string(), &align.to_string(), declaration);

            let next = self.members.get(index + 1).map_or(struct_size, |next| Size::Fixed(next.offset));
            if let (Size::Fixed(size), Size::Fixed(next)) = (*size, next) {
                let end = offset.saturating_add(size);
                if end < next {
                    table += &line(&end.to_string(), &(next - end).to_string(), "", "(padding)");
                }
            }
        }
        if self.members.len() > MOST_ROWS {
            table += &line("", "", "", &format!("and {} more", self.members.len() - MOST_ROWS));
        }
        table
    }
}
