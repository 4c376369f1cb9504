//! What one cell of a heatmap shows. Knows no colours.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::Scalar;
use warpscope_base::machine::ThreadStatus;
use warpscope_base::observer::AccessKind;
use warpscope_base::source::{FileId, Line};

use crate::color::Rgb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Empty,
    Running(Line),
    Status(ThreadStatus),
    Access(Accessed),
    Scalar(Scalar, u64),
    /// An index of [`super::Heatmap::spellings`].
    Spelt(u32),
    Color(Rgb),
}

/// What one or more accesses come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessed {
    Read,
    Write,
    ReadAndWrite,
    /// With or without plain accesses.
    Atomic,
}

impl From<AccessKind> for Accessed {
    #[inline]
    fn from(kind: AccessKind) -> Self {
        match kind {
            AccessKind::Read => Self::Read,
            AccessKind::Write => Self::Write,
            AccessKind::AtomicRead | AccessKind::AtomicWrite | AccessKind::AtomicUpdate { .. } => {
                Self::Atomic
            }
        }
    }
}

impl Accessed {
    pub(crate) const ALL: [Self; 4] = [Self::Read, Self::Write, Self::ReadAndWrite, Self::Atomic];

    #[inline]
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Atomic, _) | (_, Self::Atomic) => Self::Atomic,
            _ if self == other => self,
            _ => Self::ReadAndWrite,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::ReadAndWrite => "read and write",
            Self::Atomic => "atomic",
        }
    }

    /// What stands for it in a cell.
    pub(super) fn sign(self) -> &'static str {
        match self {
            Self::Read => "R",
            Self::Write => "W",
            Self::ReadAndWrite => "B",
            Self::Atomic => "A",
        }
    }
}

pub fn status_name(status: ThreadStatus) -> &'static str {
    match status {
        ThreadStatus::NotStarted => "not started",
        ThreadStatus::Running => "running",
        ThreadStatus::Ready => "ready",
        ThreadStatus::MaskedOff => "masked off",
        ThreadStatus::AtBarrier => "at a barrier",
        ThreadStatus::Done => "done",
    }
}

/// What stands for a status in a cell.
pub(super) fn status_sign(status: ThreadStatus) -> &'static str {
    match status {
        ThreadStatus::NotStarted | ThreadStatus::Ready => "",
        ThreadStatus::Running => ">",
        ThreadStatus::MaskedOff => "x",
        ThreadStatus::AtBarrier => "=",
        ThreadStatus::Done => "-",
    }
}

/// In the order of their discriminants, as are [`Scalar::ALL`] and [`Accessed::ALL`].
pub(super) const STATUSES: [ThreadStatus; 6] = {
    use ThreadStatus::*;
    [NotStarted, Running, Ready, MaskedOff, AtBarrier, Done]
};

/// A tag, a byte and 64 bits, so that a heatmap travels to the page as one block of bytes. Zeros are an empty cell.
pub(super) const MARK_BYTES: usize = 10;

mod tag {
    pub const EMPTY: u8 = 0;
    pub const RUNNING: u8 = 1;
    pub const STATUS: u8 = 2;
    pub const ACCESS: u8 = 3;
    pub const SCALAR: u8 = 4;
    pub const SPELT: u8 = 5;
    pub const COLOR: u8 = 6;
}

impl Mark {
    #[inline]
    pub(super) fn pack(self) -> [u8; MARK_BYTES] {
        let (tag, byte, bits) = match self {
            Self::Empty => (tag::EMPTY, 0, 0),
            Self::Running(Line { file: FileId(file), number }) => {
                // The file's high byte shares the word with a line number of 24 bits.
                let [low, high] = file.to_le_bytes();
                (tag::RUNNING, low, (number | u32::from(high) << 24).into())
            }
            Self::Status(status) => (tag::STATUS, status as u8, 0),
            Self::Access(accessed) => (tag::ACCESS, accessed as u8, 0),
            Self::Scalar(scalar, bits) => (tag::SCALAR, scalar as u8, bits),
            Self::Spelt(index) => (tag::SPELT, 0, index.into()),
            Self::Color([red, green, blue]) => {
                (tag::COLOR, 0, u32::from_le_bytes([red, green, blue, 0]).into())
            }
        };
        let mut packed = [0; MARK_BYTES];
        packed[..2].copy_from_slice(&[tag, byte]);
        packed[2..].copy_from_slice(&bits.to_le_bytes());
        packed
    }

    #[inline]
    pub(super) fn unpack(&[tag, byte, bits @ ..]: &[u8; MARK_BYTES]) -> Self {
        const INVARIANT: &str = "a packed mark was made by `Mark::pack`";
        let [first, second, third, fourth, ..] = bits;
        let word = u32::from_le_bytes([first, second, third, fourth]);
        let index = usize::from(byte);
        let mark = match tag {
            tag::EMPTY => Some(Self::Empty),
            tag::RUNNING => {
                let file = FileId(u16::from_le_bytes([byte, fourth]));
                Some(Self::Running(Line { file, number: word & 0xff_ffff }))
            }
            tag::STATUS => STATUSES.get(index).copied().map(Self::Status),
            tag::ACCESS => Accessed::ALL.get(index).copied().map(Self::Access),
            tag::SCALAR => {
                Scalar::ALL.get(index).map(|&scalar| Self::Scalar(scalar, u64::from_le_bytes(bits)))
            }
            tag::SPELT => Some(Self::Spelt(word)),
            tag::COLOR => Some(Self::Color([first, second, third])),
            _ => None,
        };
        mark.or_broken_with(INVARIANT, || Self::Empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mark_survives_packing() {
        let line = Line { file: FileId(0x1234), number: 0xab_cdef };
        let mut marks = vec![Mark::Empty, Mark::Running(line), Mark::Spelt(4095), Mark::Color([1, 2, 3])];
        marks.extend(STATUSES.map(Mark::Status));
        marks.extend(Accessed::ALL.map(Mark::Access));
        marks.extend(Scalar::ALL.map(|scalar| Mark::Scalar(scalar, u64::MAX - 1)));
        for mark in marks {
            assert_eq!(Mark::unpack(&mark.pack()), mark);
        }
    }
}
