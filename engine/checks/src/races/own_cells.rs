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

#[derive(Debug)]
struct Listed {
    stamp: u64,
    fence: u64,
    first: u32,
    mask: u128,
    /// Of lane 0, whether it is active or not.
    address: u32,
    size: u8,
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
        (self.rule, self.is_broken, self.frontier, self.threads) = (None, false, 0, 0);
    }

    /// Lists the access if it keeps to the rule. Otherwise the caller must [`Self::give_up`].
    #[inline]
    pub fn takes(&mut self, access: &Access, stamp: u64, fence: u64) -> bool {
        !self.is_broken && self.list(access, stamp, fence).is_some()
    }

    fn list(&mut self, access: &Access, stamp: u64, fence: u64) -> Option<()> {
        let (addresses, is_write) = (access.addresses, access.kind == AccessKind::Write);
        let (first, mask) = (u32::try_from(access.lanes.first).ok()?, access.lanes.mask);
        let is_plain =
            !access.kind.is_atomic() && access.whole_vector.is_none() && addresses.len() <= MOST_LANES;
        let is_words = access.values.len() * 4 == addresses.len() * access.size as usize;
        if !is_plain || (is_write && !is_words) || mask == 0 {
            return None;
        }
        let lowest = mask.trailing_zeros();
        let (thread, address) = (i64::from(first) + i64::from(lowest), addresses[lowest as usize]);
        let Rule { start, stride } = match self.rule {
            Some(rule) => rule,
            None => {
                let stride = addresses.get(lowest as usize + 1)?.wrapping_sub(address);
                let element = address.checked_div(stride).filter(|_| stride <= MOST_STRIDE)?;
                *self.rule.insert(Rule { start: (i64::from(element) - thread) * i64::from(stride), stride })
            }
        };
        let offset = i64::from(address) - start - thread * i64::from(stride);
        let address = address.wrapping_sub(lowest * stride);
        let strays = |(lane, &at): (u32, &u32)| at != address.wrapping_add(lane * stride);
        // The first test vectorises, and mostly settles it.
        let is_in_step = !(0..).zip(addresses).fold(false, |any, it| any | strays(it))
            || !(0..).zip(addresses).any(|it| mask >> it.0 & 1 == 1 && strays(it));
        if !is_in_step || offset < 0 || offset + i64::from(access.size) > i64::from(stride) {
            return None;
        }
        if first >= self.frontier {
            self.frontier = first.saturating_add(addresses.len() as u32);
            self.threads += addresses.len();
        }
        if self.bytes() / BYTES_FOR_A_THREAD > self.threads {
            return None;
        }
        let (size, width) = (u8::try_from(access.size).ok()?, addresses.len() as u8);
        self.list.push(Listed { stamp, fence, first, mask, address, size, width, is_write });
        if is_write {
            self.values.extend_from_slice(access.values);
        }
        Some(())
    }

    /// Hands over what was listed, oldest first, and lists no more in this launch. `like` gives the region.
    pub fn give_up(&mut self, like: &Access, mut mark: impl FnMut(Replayed)) {
        if std::mem::replace(&mut self.is_broken, true) {
            return;
        }
        let (stride, stored) = (self.rule.map_or(0, |it| it.stride), std::mem::take(&mut self.values));
        let mut stored = stored.as_slice();
        for it in std::mem::take(&mut self.list) {
            let addresses: [u32; MOST_LANES] =
                std::array::from_fn(|lane| it.address.wrapping_add(lane as u32 * stride));
            let words = if it.is_write { usize::from(it.width) * usize::from(it.size / 4) } else { 0 };
            let values;
            (values, stored) = stored.split_at(words);
            let access = Access {
                kind: if it.is_write { AccessKind::Write } else { AccessKind::Read },
                lanes: Lanes { first: it.first.into(), mask: it.mask },
                addresses: &addresses[..it.width.into()],
                size: it.size.into(),
                values,
                whole_vector: None,
                ..*like
            };
            mark(Replayed { access, stamp: it.stamp, fence: it.fence });
        }
    }
}
