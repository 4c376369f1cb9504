//! A launch's dispatches, as rows.

use warpscope_base::command::Groups;
use warpscope_base::finding::Finding;
use warpscope_base::limits::Target;
use warpscope_base::source::{FileId, Span};
use warpscope_launch::wgsl::Work;
use warpscope_protocol::Failure;
use warpscope_protocol::capture::{BindingRow, DispatchList, DispatchRow, DispatchWork, ListDispatches};

use crate::launch::{PlannedDispatch, Step, WgslLaunch, bound_buffers};
use crate::{Answer, Service};

impl Answer for ListDispatches {
    async fn answer(self, service: &mut Service) -> Result<DispatchList, Failure> {
        let program = service.compiler.program(self.recording.project(), &Target::simulator())?;
        let launch = program.wgsl_launch()?;
        let capture = launch.capture.as_ref();
        Ok(DispatchList {
            is_capture: capture.is_some(),
            adapter: capture.and_then(|capture| capture.adapter.clone()),
            notes: capture.map_or(Vec::new(), |capture| capture.notes.clone()),
            has_results: launch.steps.iter().any(|step| !step.results.is_empty()),
            dispatches: launch.listed_dispatches().map(|step| row(launch, step)).collect::<Result<_, _>>()?,
        })
    }
}

fn row(launch: &WgslLaunch, step: &Step) -> Result<DispatchRow, Finding> {
    let (file, entry, work) = match &step.work {
        Work::Dispatch(planned) => {
            let entry = planned.entry().ok_or_else(|| Finding::internal("a dispatch runs an entry point"))?;
            (planned.file, entry.span, Ok(work(launch, planned)))
        }
        Work::Skipped(skipped) => {
            let file = skipped.file.unwrap_or(FileId::LAUNCH);
            (file, Span::new(file, 0..0), Err(skipped.refusal.clone()))
        }
        Work::Transfer(_) | Work::Upload(_) => return Err(Finding::internal("only dispatches are listed")),
    };
    Ok(DispatchRow {
        label: step.label().into(),
        debug_groups: step.caption.debug_groups.clone(),
        step: step.caption.span,
        entry,
        is_edited: launch.capture.as_ref().is_some_and(|capture| capture.edited.contains_key(&file)),
        work,
    })
}

fn work(launch: &WgslLaunch, planned: &PlannedDispatch) -> DispatchWork {
    let dispatch = &planned.dispatch;
    let bindings = bound_buffers(launch, planned).map(|bound| BindingRow {
        variable: bound.variable.name.clone(),
        buffer: bound.planned.info.name.clone(),
        label: bound.planned.label.clone(),
        offset: bound.bytes.start,
        bytes: bound.bytes.len() as u32,
        is_written: bound.is_written,
    });
    DispatchWork {
        kernel: dispatch.name.clone(),
        workgroups: if let Groups::Direct(groups) = dispatch.groups { Some(groups) } else { None },
        workgroup_size: dispatch.group_size,
        bindings: bindings.collect(),
    }
}
