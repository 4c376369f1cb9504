//! Shadow memory: for each cell of a region, the accesses that a later one could race with.
//!
//! A plane holds one mark a cell. Its pages are made when first written, so a buffer that is only stored to
//! has one plane, and memory that nobody touches has none.

pub const PAGE_CELLS: usize = 256;

const SITE_BITS: u32 = 17;
const TIME_SHIFT: u32 = SITE_BITS + 3;

/// One access by one thread. All zeros is an access before the start of time, which everything follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    /// From the top: the time, three flags, the site. Stamps compare as their times do.
    pub stamp: u64,
    pub thread: u32,
    /// What it stored.
    pub value: u32,
}

impl Mark {
    /// It stored another component of this cell's vector.
    pub const SPILLED: u64 = 1 << SITE_BITS;
    /// The same thread stored another value here since the last barrier.
    pub const VARIED_IN_EPOCH: u64 = 2 << SITE_BITS;
    /// The same group stored another value here.
    pub const VARIED_IN_GROUP: u64 = 4 << SITE_BITS;

    pub fn stamp(time: u64, site: usize) -> u64 {
        time << TIME_SHIFT | (site as u64).min((1 << SITE_BITS) - 1)
    }

    pub fn time(self) -> u64 {
        self.stamp >> TIME_SHIFT
    }

    pub fn site(self) -> usize {
        (self.stamp & ((1 << SITE_BITS) - 1)) as usize
    }

    pub fn has(self, flag: u64) -> bool {
        self.stamp & flag != 0
    }

    pub fn stores_the_same(self, other: Self) -> bool {
        self.value == other.value && self.has(Self::SPILLED) == other.has(Self::SPILLED)
    }
}

type Page = [Mark; PAGE_CELLS];

#[derive(Debug, Default)]
pub struct Plane {
    pages: Vec<Option<Box<Page>>>,
    bytes: usize,
}

impl Plane {
    #[inline]
    pub fn get(&self, cell: usize) -> Mark {
        match self.pages.get(cell / PAGE_CELLS) {
            Some(Some(page)) => page[cell % PAGE_CELLS],
            _ => Mark::default(),
        }
    }

    #[inline]
    pub fn at(&mut self, cell: usize) -> &mut Mark {
        let index = cell / PAGE_CELLS;
        if index >= self.pages.len() {
            self.grow(index + 1);
        }
        let bytes = &mut self.bytes;
        &mut self.pages[index].get_or_insert_with(|| new_page(bytes))[cell % PAGE_CELLS]
    }

    #[cold]
    fn grow(&mut self, pages: usize) {
        self.bytes += (pages - self.pages.len()) * size_of::<usize>();
        self.pages.resize(pages, None);
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

#[cold]
fn new_page(bytes: &mut usize) -> Box<Page> {
    *bytes += size_of::<Page>();
    Box::new([Mark::default(); PAGE_CELLS])
}

/// Two accesses of one class for each cell. If any earlier access of the class is unordered with a new one,
/// then so is one of these.
#[derive(Debug, Default)]
pub struct Witnesses {
    /// Replaced only by an access that it is ordered before.
    pub first: Plane,
    /// The latest that was unordered with the first.
    pub second: Plane,
    /// The stamp of the latest access to any cell.
    pub latest: u64,
}
