//! Most kernels give each thread its own element of a buffer. While every access keeps to that, none can race, so
//! accesses are only listed. They are marked in shadow memory if a later one breaks the rule.

use warpscope_base::observer::{Access, AccessKind, Lanes};

const MOST_LANES: usize = u128::BITS as usize;
/// Keeps the addresses of one warp from wrapping.
const MOST_STRIDE: u32 = u16::MAX as u32;
/// What the marks of a thread that reads and writes a vector take. A longer list saves nothing.
const BYTES_FOR_A_THREAD: usize = 128;

/// Thread `t` owns the `stride` bytes at `start + t * stride`.
#[derive(Clone, Copy, Debug)]
struct Rule {
    start: i64,
    stride: u32,
}

impl Rule {
    /// The one that an access's first active lane and its neighbour suggest.
    fn guess(access: &Access) -> Option<Self> {
        let lane = access.lanes.mask.trailing_zeros() as usize;
        let address = access.addresses[lane];
        let stride = access.addresses.get(lane + 1)?.wrapping_sub(address);
        if stride == 0 || stride > MOST_STRIDE {
            return None;
        }
        let thread = access.lanes.first as i64 + lane as i64;
        let element = i64::from(address / stride);
        Some(Self { start: (element - thread) * i64::from(stride), stride })
    }

    /// Lane 0's address, whether it is active or not, if every active lane keeps to the rule.
    #[inline]
    fn first_address(self, access: &Access) -> Option<u32> {
        let Self { start, stride } = self;
        let Lanes { first, mask } = access.lanes;
        let lowest = mask.trailing_zeros();
        let lowest_address = access.addresses[lowest as usize];
        let own_start = start + (first as i64 + i64::from(lowest)) * i64::from(stride);
        let offset = i64::from(lowest_address) - own_start;
        if offset < 0 || offset + i64::from(access.size) > i64::from(stride) {
            return None;
        }

        let first_address = lowest_address.wrapping_sub(lowest * stride);
        let strays = |lane: u32, address: u32| address != first_address.wrapping_add(lane * stride);
        let lanes = || (0..).zip(access.addresses);
        // The first test ignores the mask, so that it vectorises, and mostly settles it.
        let some_lane_strays = lanes().fold(false, |any, (lane, &address)| any | strays(lane, address));
        if some_lane_strays && lanes().any(|(lane, &address)| mask >> lane & 1 == 1 && strays(lane, address))
        {
            return None;
        }
        Some(first_address)
    }
}

#[derive(Debug)]
struct Listed {
    stamp: u64,
    fence: u64,
    first: u32,
    mask: u128,
    /// Of lane 0, whether it is active or not.
    address: u32,
    /// In bytes.
    size: u8,
    /// In lanes.
    width: u8,
    is_write: bool,
}

/// A listed access, whole again.
pub struct Replayed<'a> {
    pub access: Access<'a>,
    pub stamp: u64,
    pub fence: u64,
}

#[derive(Debug, Default)]
pub struct OwnCells {
    rule: Option<Rule>,
    is_broken: bool,
    list: Vec<Listed>,
    /// What the listed stores stored.
    values: Vec<u32>,
    /// One past the highest thread listed, and how many threads have raised that.
    frontier: u32,
    threads: usize,
}

impl OwnCells {
    pub fn bytes(&self) -> usize {
        size_of_val(self.list.as_slice()) + size_of_val(self.values.as_slice())
    }

    pub fn begin_launch(&mut self) {
        self.list.clear();
        self.values.clear();
        self.rule = None;
        self.is_broken = false;
        self.frontier = 0;
        self.threads = 0;
    }

    /// Lists the access if it keeps to the rule. Otherwise the caller must [`Self::give_up`].
    #[inline]
    pub fn takes(&mut self, access: &Access, stamp: u64, fence: u64) -> bool {
        !self.is_broken && self.list(access, stamp, fence)
    }

    fn list(&mut self, access: &Access, stamp: u64, fence: u64) -> bool {
        let mask = access.lanes.mask;
        let width = access.addresses.len();
        let is_write = access.kind == AccessKind::Write;
        let is_plain = !access.kind.is_atomic() && access.whole_vector.is_none() && width <= MOST_LANES;
        let is_words = access.values.len() * 4 == width * access.size as usize;
        if !is_plain || (is_write && !is_words) || mask == 0 {
            return false;
        }
        let Ok(first) = u32::try_from(access.lanes.first) else { return false };
        let Ok(size) = u8::try_from(access.size) else { return false };

        if self.rule.is_none() {
            self.rule = Rule::guess(access);
        }
        let Some(address) = self.rule.and_then(|rule| rule.first_address(access)) else { return false };

        if first >= self.frontier {
            self.frontier = first.saturating_add(width as u32);
            self.threads += width;
        }
        if self.bytes() / BYTES_FOR_A_THREAD > self.threads {
            return false;
        }
        self.list.push(Listed { stamp, fence, first, mask, address, size, width: width as u8, is_write });
        if is_write {
            self.values.extend_from_slice(access.values);
        }
        true
    }

    /// Hands over what was listed, oldest first, and lists no more in this launch. `like` gives the region.
    pub fn give_up(&mut self, like: &Access, mut mark: impl FnMut(Replayed)) {
        if self.is_broken {
            return;
        }
        self.is_broken = true;
        // Nothing is listed before there is a rule.
        let Some(Rule { stride, .. }) = self.rule else { return };

        let stored = std::mem::take(&mut self.values);
        let mut unreplayed = stored.as_slice();
        for listed in std::mem::take(&mut self.list) {
            let Listed { stamp, fence, first, mask, address, size, width, is_write } = listed;
            let addresses: [u32; MOST_LANES] =
                std::array::from_fn(|lane| address.wrapping_add(lane as u32 * stride));
            let words = if is_write { usize::from(width) * usize::from(size / 4) } else { 0 };
            let (values, rest) = unreplayed.split_at(words);
            unreplayed = rest;
            let access = Access {
                kind: if is_write { AccessKind::Write } else { AccessKind::Read },
                lanes: Lanes { first: first.into(), mask },
                addresses: &addresses[..width.into()],
                size: size.into(),
                values,
                whole_vector: None,
                ..*like
            };
            mark(Replayed { access, stamp, fence });
        }
    }
}
