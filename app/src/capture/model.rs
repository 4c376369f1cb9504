//! What the capture's views share: its dispatches, their findings, and the one that is selected.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::finding::{Dispatches, Finding};
use warpscope_launch::Recording;
use warpscope_launch::recording::Actions;
use warpscope_protocol::Failure;
use warpscope_protocol::capture::{CaptureComparison, DispatchList, DispatchRow, ListDispatches};

use crate::engine;
use crate::run::{self, Stamped};
use crate::state::app;

/// By a dispatch's index, the most severe first.
type FindingsByDispatch = BTreeMap<u32, Vec<Arc<Finding>>>;

#[derive(Clone, Copy)]
pub struct Model {
    /// While the launch has a mistake, it stays as it last was.
    pub list: RwSignal<DispatchList>,
    /// That mistake.
    pub problem: RwSignal<Option<String>>,
    /// Of the last check, while that is of the capture as it is.
    pub findings: Memo<FindingsByDispatch>,
    pub compared: RwSignal<Option<Arc<Stamped<CaptureComparison>>>>,
    pub selected: RwSignal<Option<u32>>,
    pub filter: RwSignal<String>,
}

impl Model {
    pub fn follow() -> Self {
        let model = Self {
            list: RwSignal::default(),
            problem: RwSignal::default(),
            findings: Memo::new(|_| current_findings()),
            compared: RwSignal::default(),
            selected: RwSignal::default(),
            filter: RwSignal::default(),
        };
        Effect::watch(|| app().opened.get(), move |_, _, _| model.forget(), false);
        model.keep_listing();
        model.follow_the_debugger();
        model.follow_the_chosen_finding();
        model
    }

    fn keep_listing(self) {
        let capture = || {
            app().opened.track();
            if app().is_capture.get() { Some(app().fitted.get()) } else { None }
        };
        engine::follow(capture, move |capture| async move {
            let Some(project) = capture else { return };
            let opened = app().opened.get_untracked();
            let recording = Recording::new(project, Actions::default());
            let reply = engine::ask(ListDispatches { recording }).await;
            if opened == app().opened.get_untracked() {
                self.receive(reply);
            }
        });
    }

    /// Each move selects the dispatch that it ends in.
    fn follow_the_debugger(self) {
        Effect::new(move || {
            let Some(here) = run::state().here.get() else { return };
            let Some(step) = here.launch.as_ref().and_then(|launch| launch.span) else { return };
            let index = self.list.read_untracked().dispatches.iter().position(|row| row.step == step);
            if let Some(index) = index {
                self.select(index as u32);
            }
        });
    }

    fn follow_the_chosen_finding(self) {
        Effect::new(move || {
            let Some(finding) = app().finding.get() else { return };
            let Some(Dispatches { indices, .. }) = &finding.dispatches else { return };
            let is_in_selected = self.selected.get_untracked().is_some_and(|index| indices.contains(&index));
            if !is_in_selected && let Some(&first) = indices.first() {
                self.select(first);
            }
        });
    }

    pub fn select(self, index: u32) {
        if self.selected.get_untracked() != Some(index) {
            self.selected.set(Some(index));
        }
    }

    pub fn row(self, index: u32) -> Option<DispatchRow> {
        self.list.read().dispatches.get(index as usize).cloned()
    }

    /// Whether the last comparison, if it still holds, found a difference after this dispatch.
    pub fn differs(self, index: u32) -> bool {
        let compared = self.current_comparison();
        compared.is_some_and(|compared| {
            compared.value.mismatches.iter().any(|found| found.dispatch == Some(index))
        })
    }

    pub fn current_comparison(self) -> Option<Arc<Stamped<CaptureComparison>>> {
        self.compared.get().filter(|compared| run::state().change_since(compared.claim).is_none())
    }

    fn receive(self, reply: Result<DispatchList, Failure>) {
        match reply {
            Ok(list) => {
                let length = list.dispatches.len();
                self.list.set(list);
                if self.selected.get_untracked().is_none_or(|index| index as usize >= length) {
                    self.select(0);
                }
                self.problem.set(None);
            }
            Err(failure) => self.problem.set(Some(failure.summary().into())),
        }
    }

    fn forget(self) {
        self.list.set(DispatchList::default());
        self.problem.set(None);
        self.compared.set(None);
        self.selected.set(None);
        self.filter.set(String::new());
    }
}

fn current_findings() -> FindingsByDispatch {
    let mut by_dispatch = FindingsByDispatch::new();
    let Some(checked) = run::state().checked.get() else { return by_dispatch };
    if run::state().change_since(checked.claim).is_some() {
        return by_dispatch;
    }
    let mut findings = checked.value.findings.clone();
    findings.sort_by_key(|finding| finding.kind.severity());
    for finding in findings.into_iter().map(Arc::new) {
        for &index in finding.dispatches.iter().flat_map(|dispatches| &dispatches.indices) {
            by_dispatch.entry(index).or_default().push(finding.clone());
        }
    }
    by_dispatch
}
