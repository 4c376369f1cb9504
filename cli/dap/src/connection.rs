//! The client, on standard input and output. It is also the engine's [`Platform`], and so heard during a long move.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value as Json, json};
use warpscope_base::file_bytes::FileBytes;
use warpscope_local::disk::read_within;
use warpscope_local::framing::{self, Frames};
use warpscope_service::Platform;
use warpscope_system::milliseconds;

use crate::messages::{Refusal, Reply, Request};

/// A move is not interrupted sooner, so a client may send its next request without waiting for a quick one to stop.
const UNDISTURBED_MS: f64 = 200.0;
/// Looking at the input costs a system call.
const POLL_MS: f64 = 10.0;
const LONG_WAIT: Duration = Duration::from_secs(3600);
const ENDS_A_MOVE: [&str; 3] = ["pause", "terminate", "disconnect"];

struct Inbox {
    frames: Frames,
    requests: VecDeque<Request>,
}

pub struct Connection {
    inbox: RefCell<Inbox>,
    last_sequence: Cell<u64>,
    announced: RefCell<Vec<(&'static str, Json)>>,
    /// The answer to `threads`, which a client asks for before it can pause.
    threads: RefCell<Json>,
    /// When the input is next looked at, during a move.
    next_poll: Cell<f64>,
    can_cancel: Cell<bool>,
}

impl Connection {
    pub fn open() -> Self {
        let inbox = Inbox { frames: Frames::open(), requests: VecDeque::new() };
        Self {
            inbox: inbox.into(),
            last_sequence: Cell::new(0),
            announced: RefCell::default(),
            threads: json!({ "threads": [] }).into(),
            next_poll: Cell::new(0.0),
            can_cancel: Cell::new(false),
        }
    }

    /// Waits for it. `None` once the client has gone.
    pub fn next_request(&self) -> Option<Request> {
        let mut inbox = self.inbox.borrow_mut();
        while inbox.requests.is_empty() && !inbox.frames.has_ended() {
            self.read_request(&mut inbox, LONG_WAIT);
        }
        inbox.requests.pop_front()
    }

    /// Says whether a message came.
    fn read_request(&self, inbox: &mut Inbox, wait: Duration) -> bool {
        let Some(body) = inbox.frames.next_body(wait) else { return false };
        match body.and_then(|body| Request::parse(&body)) {
            Ok(request) => inbox.requests.extend(request),
            // It has no number to answer.
            Err(problem) => self.say(&format!("A message was ignored: {problem}")),
        }
        true
    }

    pub fn begin_move(&self) {
        self.next_poll.set(milliseconds() + UNDISTURBED_MS);
    }

    /// Whether a move should make way: for a request, or because the client has gone.
    pub fn is_wanted(&self) -> bool {
        if milliseconds() < self.next_poll.get() {
            return false;
        }
        let mut inbox = self.inbox.borrow_mut();
        while self.read_request(&mut inbox, Duration::ZERO) {}
        let is_wanted = inbox.frames.has_ended() || !inbox.requests.is_empty();
        if !is_wanted {
            self.next_poll.set(milliseconds() + POLL_MS);
        }
        is_wanted
    }

    /// Does work that `pause` may end.
    pub fn cancellably<T>(&self, work: impl FnOnce() -> T) -> T {
        self.can_cancel.set(true);
        let result = work();
        self.can_cancel.set(false);
        result
    }

    pub fn threads(&self) -> Json {
        self.threads.borrow().clone()
    }

    pub fn set_threads(&self, threads: Vec<Json>) {
        self.threads.replace(json!({ "threads": threads }));
    }

    pub fn respond(&self, request: &Request, reply: Reply) {
        let mut response = json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": reply.is_ok(),
        });
        match reply {
            Ok(Json::Null) => {}
            Ok(body) => response["body"] = body,
            Err(Refusal(message)) => {
                response["body"] = json!({ "error": { "id": 1, "format": message } });
                response["message"] = message.into();
            }
        }
        self.send(response);
    }

    /// Keeps an event until the request that caused it has its response.
    pub fn announce(&self, event: &'static str, body: Json) {
        self.announced.borrow_mut().push((event, body));
    }

    pub fn send_announced(&self) {
        for (event, body) in self.announced.take() {
            self.send_event(event, body);
        }
    }

    /// The adapter's own words.
    pub fn say(&self, text: &str) {
        self.output("console", text);
    }

    pub fn output(&self, category: &str, text: &str) {
        self.send_event("output", json!({ "category": category, "output": format!("{text}\n") }));
    }

    fn send_event(&self, event: &str, body: Json) {
        let mut message = json!({ "type": "event", "event": event });
        if !body.is_null() {
            message["body"] = body;
        }
        self.send(message);
    }

    fn send(&self, mut message: Json) {
        self.last_sequence.update(|sequence| sequence + 1);
        message["seq"] = self.last_sequence.get().into();
        framing::send(&message);
    }
}

impl Platform for Connection {
    fn now(&self) -> f64 {
        milliseconds()
    }

    fn read_file(&self, folder: &str, path: &str) -> Option<FileBytes> {
        read_within(folder, path)
    }

    fn is_cancelled(&self) -> bool {
        if !self.can_cancel.get() || !self.is_wanted() {
            return false;
        }
        let mut inbox = self.inbox.borrow_mut();
        inbox.requests.retain(|request| {
            let asks_for_threads = request.command == "threads";
            if asks_for_threads {
                self.respond(request, Ok(self.threads()));
            }
            !asks_for_threads
        });
        inbox.frames.has_ended()
            || inbox.requests.iter().any(|request| ENDS_A_MOVE.contains(&&*request.command))
    }
}
