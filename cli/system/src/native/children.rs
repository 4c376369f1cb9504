use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::children::{ChildId, Event};

/// Set for a child, which then ends with its input: in the middle of a long question it would outlive a parent that was
/// killed.
pub(super) const CHILD_VARIABLE: &str = "WARPSCOPE_CHILD";

/// Dropping it ends them all.
pub struct Children {
    running: BTreeMap<ChildId, Child>,
    started: u32,
    /// A thread for each child sends what it writes, and then `None`.
    sender: Sender<(ChildId, Option<Vec<u8>>)>,
    chunks: Receiver<(ChildId, Option<Vec<u8>>)>,
}

impl Default for Children {
    fn default() -> Self {
        let (sender, chunks) = mpsc::channel();
        Self { running: BTreeMap::new(), started: 0, sender, chunks }
    }
}

impl Children {
    /// What it writes to standard error is dropped.
    pub fn start(&mut self, subcommand: &str) -> io::Result<ChildId> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.env(CHILD_VARIABLE, "1").spawn()?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        self.started += 1;
        let id = ChildId(self.started);
        self.running.insert(id, child);

        let sender = self.sender.clone();
        std::thread::spawn(move || {
            super::read_chunks(output, |chunk| sender.send((id, Some(chunk))).is_ok());
            _ = sender.send((id, None));
        });
        Ok(id)
    }

    /// If it has ended, an [`Event::Ended`] says so.
    pub fn send(&mut self, id: ChildId, bytes: &[u8]) {
        if let Some(input) = self.running.get_mut(&id).and_then(|child| child.stdin.as_mut()) {
            _ = input.write_all(bytes);
        }
    }

    /// Nothing more is heard of it.
    pub fn kill(&mut self, id: ChildId) {
        if let Some(mut child) = self.running.remove(&id) {
            _ = child.kill();
            _ = child.wait();
        }
    }

    /// It waits so long at most, and may give up sooner.
    pub fn next_event(&mut self, wait: Duration) -> Option<(ChildId, Event)> {
        let (id, chunk) = self.chunks.recv_timeout(wait).ok()?;
        if let Some(chunk) = chunk {
            return self.running.contains_key(&id).then_some((id, Event::Wrote(chunk)));
        }
        let how = match self.running.remove(&id)?.wait() {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        Some((id, Event::Ended(how)))
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        while let Some(&id) = self.running.keys().next() {
            self.kill(id);
        }
    }
}
