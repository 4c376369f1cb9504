//! The notes that the model gives for lines that cost much more than they need to.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::profile::{Model, Request, Traffic};
use warpscope_base::source::Span;

use super::branches::{Kernel, Split};

/// A branch gets a note when it idles this share of its kernel's lanes.
const IDLE_SHARE: f64 = 0.125;
/// Less is enough where it picks lanes at a stride, since numbering the threads in another way cures that.
const IDLE_SHARE_AT_STRIDE: f64 = 0.03;

/// A handful of threads is a test, and nobody tunes that.
fn is_sizeable(lanes: u32, model: Model) -> bool {
    lanes * 2 >= model.lanes
}

/// For a site whose passes are at least one and a half times the least.
pub fn bank_conflict(model: Model, span: Span, traffic: Traffic, worst: &Request) -> Option<Finding> {
    if traffic.cost * 2 < traffic.least_cost * 3 {
        return None;
    }
    let banks = model.banks;
    let message = format!(
        "a warp needs up to {} passes through `{}` where {} would do, in a model of {banks} banks",
        worst.cost, worst.variable, worst.least_cost
    );
    let phase_lanes = model.lanes_per_phase(worst.size);
    let help = match stride(worst).map(|bytes| bytes / 4) {
        _ if phase_lanes < model.lanes => format!(
            "accesses of {} bytes are served {phase_lanes} lanes at a time, and some of those meet in the same banks: \
             let them take neighbouring elements, or pad each row by one element",
            worst.size
        ),
        Some(words) => {
            let cure =
                if words >= 8 { "pad each row by one element" } else { "let them take neighbouring words" };
            format!("neighbouring threads are {words} words apart, so they meet in the same banks: {cure}")
        }
        None => format!("words {banks} apart share a bank: let neighbouring threads take neighbouring words"),
    };
    Some(with_requests(Finding::new(Kind::BankConflict, span, message).with_help(help), traffic, worst))
}

/// For a site whose sectors are at least one and three quarters times the least.
pub fn uncoalesced(model: Model, span: Span, traffic: Traffic, worst: &Request) -> Option<Finding> {
    // One sector more than the least is only a run that starts in the middle of one.
    let is_wasteful = traffic.cost * 4 >= traffic.least_cost * 7 && worst.cost > worst.least_cost + 1;
    if !is_wasteful || !is_sizeable(worst.addresses.len() as u32, model) {
        return None;
    }
    let message = format!(
        "a warp touches up to {} sectors of `{}` where {} would do, in a model of {}-byte sectors",
        worst.cost, worst.variable, worst.least_cost, model.sector_bytes
    );
    let help = match stride(worst) {
        Some(bytes) => format!(
            "neighbouring threads are {bytes} bytes apart: let `x` run along a row, split an array of structs \
             into an array for each member, or go through workgroup memory"
        ),
        None => {
            "let neighbouring threads take neighbouring elements, or sort the work by where it reads".into()
        }
    };
    Some(with_requests(Finding::new(Kind::Uncoalesced, span, message).with_help(help), traffic, worst))
}

pub fn divergence(model: Model, span: Span, split: &Split, kernel: &Kernel) -> Option<Finding> {
    let share = split.idle as f64 / kernel.lane_turns.max(1) as f64;
    let is_strided = split.strided * 2 >= split.count;
    let least_share = if is_strided { IDLE_SHARE_AT_STRIDE } else { IDLE_SHARE };
    if share < least_share || !is_sizeable(split.lanes_before, model) {
        return None;
    }
    let message = format!(
        "this branch splits warps ({} of {} lanes go one way): in the model it idles {:.0}% of the lanes of `{}`",
        split.lanes_after,
        split.lanes_before,
        share * 100.0,
        kernel.name
    );
    let help = if is_strided {
        "the threads that work are spread over all the warps: give the work to the first threads, as in \
         `if i < stride`, so that whole warps skip it"
    } else {
        "a warp runs both sides in turn: give neighbouring threads the same path, so that whole warps skip it"
    };
    let mut note = Finding::new(Kind::Divergence, span, message).with_help(help);
    note.count = split.count;
    note.moment = split.moment;
    note.launched_at.clone_from(&split.launched_at);
    Some(note)
}

fn with_requests(mut note: Finding, traffic: Traffic, worst: &Request) -> Finding {
    note.count = traffic.requests;
    note.moment = worst.moment;
    note.with_variable(&worst.variable)
}

/// The bytes between neighbouring lanes, where the first three agree and leave a gap.
fn stride(request: &Request) -> Option<u32> {
    let [(_, first), (_, second), (_, third), ..] = request.addresses[..] else { return None };
    let stride = first.abs_diff(second);
    if stride == second.abs_diff(third) && stride > request.size { Some(stride) } else { None }
}
