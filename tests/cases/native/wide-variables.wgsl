struct Account { tag: u32, balance: i64, rate: f64, ids: vec3<u64> }
@group(0) @binding(0) var<storage> accounts: array<Account, 3>;
@group(0) @binding(1) var<storage, read_write> changed: array<Account, 3>;
@group(0) @binding(2) var<storage, read_write> peaks: array<u64, 3>;
var<workgroup> fees: array<i64, 3>;
var<private> peak: u64;

fn half_or_triple(number: u64) -> u64 {
    if number % 2 == 0 {
        return number / 2;
    }
    return 3 * number + 1;
}

fn charge(balance: ptr<function, i64>, fee: i64) {
    *balance += fee;
}

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    fees[i] = i64(i + 1) * -0x200000000;
    workgroupBarrier();

    var own = array(accounts[2], accounts[0]);
    own[i % 2] = accounts[i];
    own[i % 2].ids[i] += 1lu << 40;
    own[i % 2].tag++;
    own[i % 2].rate *= 2;
    var balance = own[i % 2].balance;
    charge(&balance, fees[2 - u64(i)]);
    own[i % 2].balance = balance;
    changed[i] = own[i % 2];

    for (var number = 319804830 + u64(i); number != 1; number = half_or_triple(number)) {
        peak = max(peak, number);
    }
    peaks[i] = peak;
}
