//! The notes that the model gives for lines that cost much more than they need to.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;

use super::{Profiler, Request, Traffic};

/// A branch gets a note when it idles this share of its kernel's lanes.
const IDLE_SHARE: f64 = 0.125;

impl Profiler {
    pub fn notes(&self) -> Vec<Finding> {
        let mut notes = Vec::new();
        // A handful of threads is a test, and nobody tunes that.
        let is_sizeable = |lanes: u32| lanes * 2 >= self.model.lanes;
        for (span, site) in &self.sites.entries {
            if let (traffic, Some(worst)) = &site.memory[0]
                && traffic.cost * 2 >= traffic.least_cost * 3
            {
                notes.push(self.bank_conflict(*span, *traffic, worst));
            }
            // One sector more than the least is only a run that starts in the middle of one.
            if let (traffic, Some(worst)) = &site.memory[1]
                && traffic.cost * 4 >= traffic.least_cost * 7
                && worst.cost > worst.least_cost + 1
                && is_sizeable(worst.addresses.len() as u32)
            {
                notes.push(self.uncoalesced(*span, *traffic, worst));
            }
        }
        for (span, split) in &self.branches.splits {
            let Some((kernel, slots)) = self.branches.kernels.get(split.kernel) else { continue };
            let share = split.idle as f64 / (*slots).max(1) as f64;
            if share >= IDLE_SHARE && is_sizeable(split.example.1) {
                let (went, came) = split.example;
                let message = format!(
                    "this branch splits warps ({went} of {came} lanes go one way): in the model it idles {:.0}% \
                     of the lanes of `{kernel}`",
                    share * 100.0
                );
                let mut note = Finding::new(Kind::Divergence, *span, message)
                    .with_help("a warp runs both sides in turn: give neighbouring threads the same path, so that whole warps skip it");
                (note.count, note.moment) = (split.count, split.moment);
                notes.push(note);
            }
        }
        notes
    }

    fn bank_conflict(&self, span: Span, traffic: Traffic, worst: &Request) -> Finding {
        let banks = self.model.banks;
        let message = format!(
            "a warp needs up to {} passes through `{}` where {} would do, in a model of {banks} banks",
            worst.cost, worst.variable, worst.least_cost
        );
        let help = match stride(worst).map(|bytes| bytes / 4) {
            Some(words) if words >= 8 => format!(
                "neighbouring threads are {words} words apart, so they meet in the same banks: pad each row by \
                 one element"
            ),
            Some(words) => format!(
                "neighbouring threads are {words} words apart, so they meet in the same banks: let them take \
                 neighbouring words"
            ),
            None => {
                format!("words {banks} apart share a bank: let neighbouring threads take neighbouring words")
            }
        };
        note(Kind::BankConflict, span, message, help, traffic, worst)
    }

    fn uncoalesced(&self, span: Span, traffic: Traffic, worst: &Request) -> Finding {
        let message = format!(
            "a warp touches up to {} sectors of `{}` where {} would do, in a model of {}-byte sectors",
            worst.cost, worst.variable, worst.least_cost, self.model.sector_bytes
        );
        let help = match stride(worst) {
            Some(bytes) => format!(
                "neighbouring threads are {bytes} bytes apart: let `x` run along a row, split an array of structs \
                 into an array for each member, or go through workgroup memory"
            ),
            None => "let neighbouring threads take neighbouring elements, or sort the work by where it reads"
                .into(),
        };
        note(Kind::Uncoalesced, span, message, help, traffic, worst)
    }
}

fn note(kind: Kind, span: Span, message: String, help: String, traffic: Traffic, worst: &Request) -> Finding {
    let mut note = Finding::new(kind, span, message).with_help(help).with_variable(&worst.variable);
    (note.count, note.moment) = (traffic.requests, worst.moment);
    note
}

/// The bytes between neighbouring lanes, where the first three agree and leave a gap.
fn stride(request: &Request) -> Option<u32> {
    let [(_, a), (_, b), (_, c), ..] = request.addresses[..] else { return None };
    Some(a.abs_diff(b)).filter(|&stride| stride == b.abs_diff(c) && stride > request.size)
}
