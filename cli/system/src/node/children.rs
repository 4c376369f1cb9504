//! Here a child is a thread with a wasm instance of its own. That is as separate as a process, and shares the machine code
//! that Node has compiled so far.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use super::errors::io_error;
use super::in_milliseconds;
use crate::children::{ChildId, Event};

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(js_namespace = nodeSystem)]
    extern "C" {
        #[wasm_bindgen(js_name = newFamily)]
        pub fn new_family() -> u32;
        #[wasm_bindgen(catch, js_name = startChild)]
        pub fn start(family: u32, subcommand: &str) -> Result<u32, JsValue>;
        #[wasm_bindgen(js_name = sendToChild)]
        pub fn send(child: u32, bytes: &[u8]);
        #[wasm_bindgen(js_name = killChild)]
        pub fn kill(child: u32);
        #[wasm_bindgen(js_name = nextChildEvent)]
        pub fn next_event(family: u32, wait: f64) -> Option<ChildEvent>;
    }

    #[wasm_bindgen]
    extern "C" {
        pub type ChildEvent;

        #[wasm_bindgen(method, getter)]
        pub fn child(this: &ChildEvent) -> u32;
        #[wasm_bindgen(method, getter)]
        pub fn wrote(this: &ChildEvent) -> Vec<u8>;
        #[wasm_bindgen(method, getter)]
        pub fn ended(this: &ChildEvent) -> Option<String>;
    }
}

/// Dropping it ends them all.
pub struct Children {
    /// Keeps their events apart from those of other `Children`.
    family: u32,
    running: BTreeSet<ChildId>,
}

impl Default for Children {
    fn default() -> Self {
        Self { family: host::new_family(), running: BTreeSet::new() }
    }
}

impl Children {
    /// What it writes to standard error is dropped.
    pub fn start(&mut self, subcommand: &str) -> io::Result<ChildId> {
        let id = ChildId(host::start(self.family, subcommand).map_err(io_error)?);
        self.running.insert(id);
        Ok(id)
    }

    /// If it has ended, an [`Event::Ended`] says so.
    pub fn send(&mut self, id: ChildId, bytes: &[u8]) {
        host::send(id.0, bytes);
    }

    /// Nothing more is heard of it.
    pub fn kill(&mut self, id: ChildId) {
        if self.running.remove(&id) {
            host::kill(id.0);
        }
    }

    /// It waits so long at most, and may give up sooner.
    pub fn next_event(&mut self, wait: Duration) -> Option<(ChildId, Event)> {
        let event = host::next_event(self.family, in_milliseconds(wait))?;
        let id = ChildId(event.child());
        match event.ended() {
            Some(how) => self.running.remove(&id).then_some((id, Event::Ended(how))),
            None => self.running.contains(&id).then(|| (id, Event::Wrote(event.wrote()))),
        }
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        for id in &self.running {
            host::kill(id.0);
        }
    }
}
