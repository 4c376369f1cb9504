//! The form in which a language gives its words to the checks, whose advice is otherwise the same for all.

use crate::machine::{LaunchInfo, Region, RegionInfo};

pub struct Advice {
    /// Its word for a workgroup.
    pub group: &'static str,
    pub barriers: BarrierNames,
    /// Its atomic store, where it has atomics.
    pub atomic_store: Option<&'static str>,
    /// What to do where threads read an element and write it back, all at once.
    pub lost_update: &'static str,
    /// The cure for a race between two accesses, given their source, where the language has one of its own.
    pub race: fn(accesses: [&str; 2]) -> Option<&'static str>,
    /// Advice on an index out of bounds, where the language knows better than the general advice does.
    pub bad_index: fn(&BadIndex) -> Option<String>,
}

/// The barrier that orders each address space within a group, as a user writes it but without a semicolon.
pub struct BarrierNames {
    pub shared: &'static str,
    pub storage: &'static str,
    pub texture: &'static str,
    /// One that holds all the groups of a launch, where there is such a thing.
    pub all_groups: Option<&'static str>,
}

/// An access outside an array, with the figures of the first thread that made it.
#[derive(Clone, Copy, Debug)]
pub struct BadIndex<'a> {
    pub variable: &'a str,
    /// `None` for function, private and constant data.
    pub region: Option<Region>,
    pub index: i128,
    pub length: u32,
    /// The element's, in bytes.
    pub stride: u32,
    pub thread: u64,
    /// `None` in CPU code.
    pub launch: Option<&'a LaunchInfo>,
}

impl<'a> BadIndex<'a> {
    /// For an index so large that it is surely an unsigned number that wrapped: how far below zero it went.
    pub fn wrapped_by(&self) -> Option<i128> {
        let mut moduli = [1 << 32, 1 << 64].into_iter();
        let modulus = moduli.find(|modulus| (modulus / 2..*modulus).contains(&self.index))?;
        Some(modulus - self.index)
    }

    /// The launch and its region, where the array is in one.
    pub fn in_launch(&self) -> Option<(&'a LaunchInfo, &'a RegionInfo)> {
        let launch = self.launch?;
        let region = launch.regions.iter().find(|info| Some(info.region) == self.region)?;
        Some((launch, region))
    }

    /// The launch and the buffer, where the index is past a buffer's end, and neither negative nor wrapped.
    pub fn past_buffer(&self) -> Option<(&'a LaunchInfo, &'a RegionInfo)> {
        let is_past_end = self.index >= 0 && self.wrapped_by().is_none();
        let is_buffer = matches!(self.region, Some(Region::Buffer(_)));
        if is_past_end && is_buffer { self.in_launch() } else { None }
    }
}
