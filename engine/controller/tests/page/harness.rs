//! A page with no DOM. Its worker answers only when a test lets it, so a test can act while a question is on its way.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_base::source::Project;
use warpscope_controller::{Controller, Cue, Inputs, Order, Status, Ticket};
use warpscope_launch::{Launch, Recording, Section};
use warpscope_service::{Platform, Service};

/// Looks at the Stop button before a cancelled question sees it, so that it is stopped in the middle of its work.
const LOOKS_BEFORE_STOP: u32 = 20;

#[derive(Default)]
struct Worker {
    /// While it answers a question that has been cancelled.
    looks_left: Cell<Option<u32>>,
}

impl Platform for Worker {
    fn now(&self) -> f64 {
        0.0
    }

    fn is_cancelled(&self) -> bool {
        self.looks_left.set(self.looks_left.get().map(|looks| looks.saturating_sub(1)));
        self.looks_left.get() == Some(0)
    }
}

pub struct Page {
    pub controller: Controller,
    pub inputs: Inputs,
    pub cues: Vec<Cue>,
    /// The last word of each question's name, in the order asked.
    pub asked: Vec<&'static str>,
    pub replacements: u32,
    time: f64,
    status: Status,
    worker: Rc<Worker>,
    service: Service,
    inbox: VecDeque<(Ticket, &'static str, warpscope_protocol::wire::Encoded)>,
    cancelled_up_to: Ticket,
}

pub fn script(members: &str) -> Arc<Project> {
    Arc::new(Project::single("a.cs", &format!("class A : Script {{ {members} }}")))
}

impl Page {
    /// With a script open, and not yet run.
    pub fn with(members: &str) -> Self {
        let worker = Rc::new(Worker::default());
        let mut page = Self {
            controller: Controller::default(),
            inputs: Inputs { is_trusted: true, ..Inputs::default() },
            cues: Vec::new(),
            asked: Vec::new(),
            replacements: 0,
            time: 0.0,
            status: Status::default(),
            service: Service::new(worker.clone()),
            worker,
            inbox: VecDeque::new(),
            cancelled_up_to: 0,
        };
        page.open(script(members), None);
        page.settle();
        page
    }

    pub fn running(members: &str) -> Self {
        let mut page = Self::with(members);
        page.does(Controller::run);
        page
    }

    pub fn open(&mut self, project: Arc<Project>, recording: Option<Recording>) {
        self.inputs.project = project;
        self.intend(|controller| controller.open(recording));
    }

    /// Passes on an intention, and leaves the worker's questions unanswered.
    pub fn intend(&mut self, intention: impl FnOnce(&mut Controller)) {
        self.controller.update(self.time, self.inputs.clone());
        intention(&mut self.controller);
        for order in self.controller.take_orders() {
            match order {
                Order::Ask { ticket, name, question } => {
                    self.asked.extend(name.rsplit("::").next());
                    self.inbox.push_back((ticket, name, question));
                }
                Order::Cancel(ticket) => self.cancelled_up_to = ticket,
                Order::ReplaceWorker => {
                    self.inbox.clear();
                    self.service = Service::new(self.worker.clone());
                    self.replacements += 1;
                }
                Order::Say(status) => self.status = status,
                Order::Cue(cue) => self.cues.push(cue),
            }
        }
    }

    /// Passes on an intention, and waits until the worker has nothing left to do.
    pub fn does(&mut self, intention: impl FnOnce(&mut Controller)) {
        self.intend(intention);
        self.settle();
    }

    pub fn answer_one(&mut self) -> bool {
        let Some((ticket, name, question)) = self.inbox.pop_front() else { return false };
        self.worker.looks_left.set((ticket <= self.cancelled_up_to).then_some(LOOKS_BEFORE_STOP));
        let reply = pollster::block_on(self.service.ask_encoded(name, &question));
        self.intend(|controller| controller.receive(ticket, reply));
        true
    }

    pub fn settle(&mut self) {
        while self.answer_one() {}
    }

    /// Lets time pass in which the worker answers nothing.
    pub fn wait(&mut self, milliseconds: f64) {
        self.time += milliseconds;
        self.intend(|_| {});
    }

    pub fn refresh(&mut self) {
        self.time += 1e3 / 60.0;
        let time = self.time;
        self.intend(|controller| controller.screen_refreshes(time));
    }

    pub fn watch_for(&mut self, refreshes: u32) {
        for _ in 0..refreshes {
            self.refresh();
            self.settle();
        }
    }

    pub fn press(&mut self, method: &str) {
        self.does(|controller| controller.act(Action::Call(method.into())));
    }

    /// Moves a control, and leaves the worker's questions unanswered.
    pub fn slide(&mut self, path: &str, value: i32, restarts: bool) {
        let mut changed = Project::clone(&self.inputs.project);
        Launch::edit(&mut changed, |launch| launch.put(Section::Set, path, Some(value.into()))).unwrap();
        let changed = Arc::new(changed);
        let action = Action::Set { path: path.into(), value: value.into() };
        self.intend(|controller| controller.change(action, changed.clone(), restarts));
        self.inputs.project = changed;
    }

    pub fn edit(&mut self, old: &str, new: &str) {
        let text = &mut Arc::make_mut(&mut self.inputs.project).files[0].text;
        assert!(text.contains(old));
        *text = text.replace(old, new);
        self.intend(|_| {});
    }

    /// Presses, changes a control, presses again, and plays so many frames.
    pub fn use_tally(&mut self, frames: u32) {
        self.press("Add");
        self.slide("step", 5, false);
        self.press("Add");
        self.watch_for(frames);
        self.does(Controller::pause);
    }

    pub fn field(&self, path: &str) -> Json {
        self.controller.screen().unwrap().state.values[path].clone()
    }

    pub fn frames(&self) -> u32 {
        self.controller.screen().unwrap().report.frames
    }

    pub fn status(&self) -> String {
        self.status.at(self.controller.now()).text
    }

    pub fn actions(&self) -> String {
        self.controller.recording().actions().tally().in_words().unwrap_or_default()
    }
}
