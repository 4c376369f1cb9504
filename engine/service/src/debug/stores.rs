//! The stores that wrote the elements which fail a test, all from one replay.

use warpscope_base::finding::Moment;
use warpscope_base::source::FileId;
use warpscope_debug::Debugger;
use warpscope_debug::tape::Outcome;
use warpscope_launch::Recording;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{Move, StartDebugging, Stops};
use warpscope_protocol::testing::{Element, Store};

use super::opening::Opening;
use super::pacer::{Pacer, failure};
use crate::Service;

/// Each element comes with its output's words as the test saw them, from the one that holds it.
pub(crate) async fn trace_stores(
    service: &mut Service,
    recording: Recording,
    elements: Vec<(&mut Element, Vec<u32>)>,
) -> Result<(), Failure> {
    let question = StartDebugging { recording, ..StartDebugging::default() };
    let opening = Opening::new(service, &question).await?;
    let mut debugger = opening.open(service, None).await?.debugger;
    for (element, seen) in elements {
        trace(&mut debugger, element, &seen, &mut Pacer::new(service)).await.map_err(failure)?;
    }
    Ok(())
}

async fn trace(
    debugger: &mut Debugger,
    element: &mut Element,
    seen: &[u32],
    pacer: &mut Pacer<'_>,
) -> Outcome<()> {
    let Some((output, offset)) = &element.cell else { return Ok(()) };
    let traced = debugger.go_to_final_writer(output, *offset, Some(seen), pacer).await?;
    if !traced.is_found() {
        element.remark = traced.arrival.message;
        return Ok(());
    }
    let mut store = here(debugger, pacer).await?;
    // What a call returns is stored by Warpscope's own kernel, just after the function's `return`.
    if let Some(Store { span, moment, .. }) = &store
        && span.file == FileId::LAUNCH
    {
        debugger.go(&Move::Seek(moment.position.saturating_sub(1)), &Stops::default(), pacer).await?;
        store = here(debugger, pacer).await?;
    }
    if let (Some(store), Some(span)) = (&mut store, traced.arrival.store)
        && span.file != FileId::LAUNCH
    {
        store.span = span;
    }
    element.store = store;
    element.remark = traced.disagreement.map(|disagreement| {
        format!("that is in a replay on the simulator, which leaves {}", disagreement.replayed)
    });
    Ok(())
}

async fn here(debugger: &mut Debugger, pacer: &mut Pacer<'_>) -> Outcome<Option<Store>> {
    let inspection = debugger.inspect(0, &[], pacer).await?;
    let moment = Moment { position: inspection.point.position, thread: inspection.point.thread };
    Ok(inspection.calls.first().map(|call| Store { span: call.span, moment, who: inspection.who.clone() }))
}
