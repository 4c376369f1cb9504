//! Layout, addresses and atomics.

use warpscope_base::machine::Order;

use super::Trial;

/// In the second, a thread can be halted anywhere, even while it holds a lock.
const ORDERS: [Order; 2] = [Order::Fastest, Order::Overlapped { lanes: 4, seed: 2 }];

fn agrees(wgsl: &str, groups: u32, data: Vec<u64>) {
    let trial = Trial { wgsl: wgsl.into(), groups, data };
    let expected = trial.expected();
    assert_ne!(expected, trial.data);
    for order in ORDERS {
        assert_eq!(trial.emulated_on_simulator(order), expected, "{order:?}");
    }
    assert_eq!(trial.emulated_on_gpu(), expected);
}

#[test]
fn values_lie_where_the_shader_has_them() {
    let wgsl = "
        struct Body { tag: u32, place: vec3<i64>, mass: i64, flag: u32, pair: vec2<u64>, trail: array<vec3<i64>, 2>, end: f32 }
        struct World { first: u32, bodies: array<Body, 2>, corners: array<vec3<i64>, 3>, whole: vec4<u64> }
        @group(0) @binding(0) var<storage, read_write> world: World;
        @group(0) @binding(1) var<uniform> given: World;
        const STEPS = array(vec3(1li, -2, 3), vec3(4li << 40, 5, 6));
        var<workgroup> staged: array<vec3<i64>, 2>;
        var<private> own = vec2(7lu, 1lu << 63);

        fn shift(place: ptr<storage, vec3<i64>, read_write>, by: ptr<function, vec3<i64>>, axis: u32) {
            (*place)[axis] -= (*by)[2 - axis];
        }

        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {
            let one = u64(zero) + 1;
            world.bodies[0] = given.bodies[one];
            world.bodies[1].place.zx += given.corners[one].yz;
            world.bodies[1].mass++;
            world.bodies[1].pair = own * given.whole[zero + 3];
            staged = array(STEPS[one], world.corners[2]);
            world.bodies[1].trail = workgroupUniformLoad(&staged);
            var by = array(given.bodies[0].trail[1], STEPS[0])[zero];
            shift(&world.corners[one], &by, zero);
            switch one << 32 {
                case 0, 1 { world.whole.x = 1; }
                case 2, 0x100000000 { world.whole.y = 2; }
                default { world.whole.z = 3; }
            }
        }";
    agrees(wgsl, 1, (1..=68).map(|index| index * 0x0101_0101_0101).collect());
}

#[test]
fn views_hold_them() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> bytes: buffer;
        @compute @workgroup_size(1) fn main() {
            let rows = bufferView<array<vec3<u64>, 2>>(&bytes, 32);
            let old = *rows;
            *rows = array(old[1] * *bufferView<u64>(&bytes, 8), old[0].zyx);
        }";
    agrees(wgsl, 1, (1..=12).map(|index| index << 31).collect());
}

#[test]
fn atomics_lose_nothing_under_contention() {
    let wgsl = "
        struct Totals {
            sums: array<atomic<i64>, 2>, tickets: atomic<u64>, of_tickets: atomic<u64>, least: atomic<i64>, most: atomic<u64>,
            always: atomic<u64>, seen: atomic<u64>, parity: atomic<u64>, real: atomic<u64>, passed: atomic<u64>, last: atomic<u64>,
        }
        @group(0) @binding(0) var<storage, read_write> totals: Totals;
        var<workgroup> of_group: atomic<i64>;
        var<workgroup> token: atomic<u64>;

        fn add_double(sum: ptr<storage, atomic<u64>, read_write>, term: f64) {
            var seen = atomicLoad(sum);
            loop {
                let attempt = atomicCompareExchangeWeak(sum, seen, bitcast<u64>(bitcast<f64>(seen) + term));
                seen = attempt.old_value;
                if attempt.exchanged { break; }
            }
        }

        @compute @workgroup_size(32)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
            let hash = u64(id.x + 1) * 0x9e3779b97f4a7c15lu;
            atomicAdd(&of_group, i64(hash));
            atomicSub(&totals.sums[i % 2], 0x7fffffffli);
            atomicAdd(&totals.of_tickets, atomicAdd(&totals.tickets, 0xc0000001lu));
            atomicMin(&totals.least, i64(hash));
            atomicMax(&totals.most, hash);
            atomicAnd(&totals.always, hash | 0xf00000001lu);
            atomicOr(&totals.seen, 1lu << (i * 2));
            atomicXor(&totals.parity, hash);
            // No such sum is rounded, so the order does not matter.
            add_double(&totals.real, f64(hash >> 24));
            // Each value that is put in is taken out once, or is there at the end.
            atomicAdd(&totals.passed, atomicExchange(&token, hash));

            let group_sum = workgroupUniformLoad(&of_group);
            if i == 0 {
                atomicAdd(&totals.sums[0], group_sum);
                atomicAdd(&totals.passed, atomicLoad(&token));
            }
            if id.x == 77 {
                // It differs from what is there in its high word alone.
                let missed = atomicCompareExchangeWeak(&totals.last, 0xffffffff, 1);
                atomicStore(&totals.last, missed.old_value / 3 + u64(missed.exchanged));
            }
        }";
    agrees(wgsl, 4, vec![0, 0, 0, 0, 0, 0, u64::MAX, 0, 0, 0, 0, u64::MAX]);
}

#[test]
fn subgroups_pass_them_on() {
    let wgsl = "enable subgroups; @group(0) @binding(0) var<storage, read_write> pairs: array<vec2<u64>>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            pairs[i] = subgroupShuffleXor(pairs[i], 1) + subgroupBroadcast(pairs[i].y, 2) + subgroupXor(pairs[i].x);
        }";
    let trial =
        Trial { wgsl: wgsl.into(), groups: 1, data: (1..=8).map(|index| (index * index) << 30).collect() };
    assert_eq!(trial.emulated_on_simulator(Order::Fastest), trial.expected());
}
