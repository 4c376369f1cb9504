//! Holds the race check against the memory model written out in full, on random streams of events.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::finding::Kind;
use warpscope_base::layout::Type;
use warpscope_base::machine::{LaunchInfo, Region, RegionInfo};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::{Access, AccessKind, Barrier, Lanes, Observer};
use warpscope_base::source::{FileId, Span};
use warpscope_checks::races::{Conflict, Races};

const GROUP_SIZE: u64 = 3;
const GROUPS: u64 = 4;
const REGIONS: [Region; 2] = [Region::Shared(0), Region::Buffer(BufferId(0))];

#[derive(Clone, Copy, Debug)]
enum Event {
    Access {
        thread: u64,
        region: usize,
        word: u32,
        kind: AccessKind,
        value: u32,
    },
    /// `None` holds all groups.
    Barrier {
        group: Option<u64>,
        orders: [bool; 2],
    },
    GroupBegan(u64),
}

fn launch(words: u32, resident_groups: u32) -> Rc<LaunchInfo> {
    let ty = Type::array(Type::U32, Some(words));
    let info = |region| RegionInfo {
        region,
        name: format!("{region:?}"),
        ty: ty.clone(),
        bytes: words * 4,
        writable: true,
        texture: None,
    };
    Rc::new(LaunchInfo {
        index: 0,
        name: "main".into(),
        start: 0,
        span: None,
        groups: [GROUPS as u32, 1, 1],
        group_size: [GROUP_SIZE as u32, 1, 1],
        threads: None,
        warp_size: 1,
        resident_groups,
        stream: 0,
        uses_subgroups: false,
        sharing: Default::default(),
        waits_for: Vec::new(),
        regions: REGIONS.map(info).into(),
    })
}

fn observe(events: &[Event], resident_groups: u32, words: u32) -> Races {
    let mut races = Races::new(Rc::default());
    races.launch_began(&launch(words, resident_groups));
    for (index, event) in events.iter().enumerate() {
        let position = index as u64;
        let span = Span::new(FileId::MAIN, index..index + 1);
        match *event {
            Event::Access { thread, region, word, kind, value } => races.access(&Access {
                position,
                span,
                region: REGIONS[region],
                kind,
                lanes: Lanes::one(thread),
                addresses: &[word * 4],
                size: 4,
                values: &[value],
                whole_vector: None,
            }),
            Event::Barrier { group, orders: [orders_shared, orders_storage] } => {
                races.barrier(&Barrier {
                    position,
                    span,
                    group,
                    orders_shared,
                    orders_storage,
                    orders_textures: false,
                });
            }
            Event::GroupBegan(group) => races.group_began(position, group),
        }
    }
    races
}

/// Two events, by their indices.
struct RacingPair {
    first: usize,
    second: usize,
    kind: Kind,
}

/// Every pair of events that races or, being atomics, may come in either order, by looking at every pair.
fn reference(events: &[Event]) -> Vec<RacingPair> {
    let mut races = Vec::new();
    for (second, later) in events.iter().enumerate() {
        for (first, earlier) in events[..second].iter().enumerate() {
            let (
                &Event::Access { thread: a, region, word, kind: a_kind, value },
                &Event::Access { thread: b, region: b_region, word: b_word, kind: b_kind, value: b_value },
            ) = (earlier, later)
            else {
                continue;
            };
            let same_group = a / GROUP_SIZE == b / GROUP_SIZE;
            let same_memory = (region, word) == (b_region, b_word) && (same_group || region == 1);
            let orders = |event: &Event| match *event {
                Event::Barrier { group: None, .. } => true,
                Event::Barrier { group: Some(group), orders } => {
                    same_group && group == a / GROUP_SIZE && orders[region]
                }
                _ => false,
            };
            let conflict = a_kind.writes() || b_kind.writes();
            if same_memory && a != b && conflict && !events[first..second].iter().any(orders) {
                let is_benign = (a_kind, b_kind, value) == (AccessKind::Write, AccessKind::Write, b_value);
                let kind = if a_kind.is_atomic() && b_kind.is_atomic() {
                    Kind::OrderDependent
                } else if is_benign {
                    Kind::SameValueRace
                } else {
                    Kind::DataRace
                };
                races.push(RacingPair { first, second, kind });
            }
        }
    }
    races
}

/// Each slot runs its groups in turn, and the slots take turns at random.
fn generate(random: &mut fastrand::Rng, resident_groups: u32) -> Vec<Event> {
    let atomics =
        [AccessKind::AtomicWrite, AccessKind::AtomicUpdate { result_used: false }, AccessKind::AtomicRead];
    let plain = [AccessKind::Write; 2];
    let rare = if random.u8(..4) == 0 { atomics.to_vec() } else { [&plain[..], &atomics].concat() };
    let usual = if random.u8(..3) == 0 { rare[random.usize(..rare.len())] } else { AccessKind::Read };

    let slots = u64::from(resident_groups);
    let mut residents: Vec<u64> = (0..slots).collect();
    let mut events: Vec<Event> = residents.iter().copied().map(Event::GroupBegan).collect();
    for _ in 0..random.usize(..40) {
        let group = &mut residents[random.usize(..slots as usize)];
        events.push(match random.u8(..18) {
            0 | 1 if *group + slots < GROUPS => {
                *group += slots;
                Event::GroupBegan(*group)
            }
            0 if slots == GROUPS => Event::Barrier { group: None, orders: [true; 2] },
            0..6 => Event::Barrier { group: Some(*group), orders: [random.bool(), random.bool()] },
            roll => Event::Access {
                thread: *group * GROUP_SIZE + random.u64(..GROUP_SIZE),
                region: random.usize(..2),
                word: random.u32(..2),
                kind: if roll < 8 { rare[random.usize(..rare.len())] } else { usual },
                value: u32::from(random.u8(..6) == 0),
            },
        });
    }
    events
}

/// `RACE_STREAMS=1000000` makes it a longer run.
#[test]
fn finds_every_racing_word_and_only_real_races() {
    let streams: u32 = std::env::var("RACE_STREAMS").map_or(20_000, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(4);
    let mut racy = 0;
    let mut unordered = 0;
    for stream in 0..streams {
        let resident_groups = 1 + stream % GROUPS as u32;
        let events = generate(&mut random, resident_groups);
        let expected = reference(&events);
        let races = observe(&events, resident_groups, 2);
        let as_pair = |conflict: &Conflict| RacingPair {
            first: conflict.earlier.span.start as usize,
            second: conflict.later.span.start as usize,
            kind: conflict.kind,
        };
        let found: Vec<_> = races.conflicts().iter().map(as_pair).collect();

        for &RacingPair { first, second, .. } in &found {
            assert!(
                expected.iter().any(|race| race.first == first && race.second == second),
                "{first} and {second} do not race in {events:#?}"
            );
        }
        let words = |races: &[RacingPair], kinds: &[Kind]| {
            let word = |race: &RacingPair| match events[race.first] {
                Event::Access { region, word, .. } => (region, word),
                _ => unreachable!(),
            };
            races.iter().filter(|race| kinds.contains(&race.kind)).map(word).collect::<BTreeSet<_>>()
        };
        for kinds in [&[Kind::DataRace][..], &[Kind::DataRace, Kind::SameValueRace], &[Kind::OrderDependent]]
        {
            assert_eq!(words(&found, kinds), words(&expected, kinds), "{kinds:?} in {events:#?}");
        }
        racy += u32::from(expected.iter().any(|race| race.kind != Kind::OrderDependent));
        unordered += u32::from(expected.iter().any(|race| race.kind == Kind::OrderDependent));
    }
    let counts = format!("of {streams} streams, {racy} race and {unordered} have unordered atomics");
    println!("{counts}");
    assert!((streams / 5..streams * 4 / 5).contains(&racy) && unordered > streams / 10, "{counts}");
}

#[test]
fn shadow_memory_grows_with_what_is_touched_and_not_with_the_buffer() {
    let store = |word| Event::Access { thread: 0, region: 1, word, kind: AccessKind::Write, value: 0 };
    let bytes =
        |touched: u32, words| observe(&(0..touched).map(store).collect::<Vec<_>>(), 1, words).shadow_bytes();
    assert_eq!(bytes(1024, 1024), bytes(1024, 1 << 25));
    assert_eq!(bytes(8192, 1 << 25), 8 * bytes(1024, 1 << 25));
}

/// The check only lists accesses while each thread keeps to its own element, which it cannot see of a lone lane.
#[test]
fn whole_warps_race_where_their_lanes_do_one_by_one() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut racy = 0;
    let mut listed = 0;
    for _ in 0..5000 {
        let [mut whole, mut apart] = [(); 2].map(|()| Races::new(Rc::default()));
        let stride = random.u32(1..4);
        let start = random.u32(1..3);
        let mut position = 0;
        let mut story = Vec::new();
        for _ in 0..2 {
            whole.launch_began(&launch(64, 1));
            apart.launch_began(&launch(64, 1));
            for (group, step) in (0..GROUPS).flat_map(|group| (0..3).map(move |step| (group, step))) {
                position += 1;
                let span = Span::new(FileId::MAIN, position as usize..position as usize + 1);
                let first = group * GROUP_SIZE;
                let member = random.u32(..stride);
                let own = |thread: u64| 4 * ((start + thread as u32) * stride + member);
                let mut addresses = [0, 1, 2].map(|lane| own(first + lane));
                match random.u8(..40) {
                    0 => addresses[random.usize(..3)] = own(random.u64(..GROUPS * GROUP_SIZE)),
                    1 => addresses = addresses.map(|address| address - 4),
                    2 => addresses = addresses.map(|address| address + 4),
                    _ => {}
                }
                let values = [(); 3].map(|()| u32::from(random.u8(..4) == 0));
                let access = Access {
                    position,
                    span,
                    region: REGIONS[1],
                    kind: if random.bool() { AccessKind::Read } else { AccessKind::Write },
                    lanes: Lanes { first, mask: random.u128(1..12).min(7) },
                    addresses: &addresses,
                    size: 4,
                    values: &values,
                    whole_vector: None,
                };
                let orders_storage = random.u8(..4) == 0;
                let barrier = Barrier {
                    position,
                    span,
                    group: Some(group),
                    orders_shared: true,
                    orders_storage,
                    orders_textures: false,
                };
                for races in [&mut whole, &mut apart] {
                    if step == 0 {
                        races.group_began(position, group);
                    }
                    races.barrier(&barrier);
                }
                story.push(format!("{orders_storage} {access:?}"));
                whole.access(&access);
                for lane in access.lanes.lanes() {
                    let addresses = &addresses[lane..=lane];
                    let values = &values[lane..=lane];
                    apart.access(&Access {
                        lanes: Lanes::one(first + lane as u64),
                        addresses,
                        values,
                        ..access
                    });
                }
            }
        }
        let pairs = |races: &Races| -> BTreeSet<_> {
            races
                .conflicts()
                .iter()
                .map(|conflict| (conflict.later.span.start, conflict.kind == Kind::DataRace))
                .collect()
        };
        assert_eq!(pairs(&whole), pairs(&apart), "{story:#?}");
        racy += usize::from(!apart.conflicts().is_empty());
        listed += usize::from(whole.shadow_bytes() < apart.shadow_bytes() / 2);
    }
    assert!(
        racy > 500 && listed > 500,
        "{racy} streams race and {listed} are only listed, which tests little"
    );
}
