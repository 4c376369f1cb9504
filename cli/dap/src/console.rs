//! The commands of the debug console, for what the protocol or a client has no button for, and "Who wrote this?".

use serde_json::json;
use warpscope_protocol::debug::{Depth, Direction, Move, StopReason};

use crate::breakpoints::Breakpoints;
use crate::messages::{Evaluate, Refusal, Reply};
use crate::moving::Motion;
use crate::session::Session;

const HELP: &str = "\
who CELL           go to the store that gave a cell its value: who out[3]
thread ID          follow a thread, by its global id: thread 70000, thread 12, 5
watch CELL         stop before each store to a cell
unwatch            drop the stops that `watch` made
back [in | out]    step back: over calls, into them, or to the caller
reverse            continue backward
barrier [back]     go to where a workgroup's last threads reach a barrier
fault [back]       go to an access out of bounds, a division by zero or a NaN
nan                go to the first NaN of the run
start, end         go to either end of the run, and stay in the debugger
Anything else is an expression.";

impl Session {
    /// A variable may have a command's name, so a line is a command only if it has no value.
    pub fn console(&mut self, arguments: &Evaluate, breakpoints: &mut Breakpoints) -> Reply {
        let no_value = match self.evaluate(arguments) {
            Ok(body) => return Ok(body),
            Err(refusal) => refusal,
        };
        let line = arguments.expression.trim();
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let text = match (command, rest.trim()) {
            ("help", "") => HELP.into(),
            ("who" | "watch", "") => return Err(format!("say which cell, as in `{command} out[3]`").into()),
            ("who", cell) => self.go_to_writer(cell, arguments.frame_id, breakpoints)?.message,
            ("watch", cell) => {
                let watchpoint = self.watchpoint_on(cell, arguments.frame_id)?;
                let text = format!("stopping before each store to `{}`", watchpoint.name);
                breakpoints.watched.push(watchpoint);
                text
            }
            ("unwatch", "") => {
                breakpoints.watched.clear();
                "no cell is watched".into()
            }
            ("thread", id)
                if id.trim_start_matches('(').starts_with(|first: char| first.is_ascii_digit()) =>
            {
                self.jump_now(Move::FollowId(id.into()), breakpoints)?.into_result()?
            }
            (command, rest) => {
                let motion = self.motion_of(command, rest).ok_or(no_value)?;
                self.announce_continued();
                self.begin_or_exit(motion);
                String::new()
            }
        };
        Ok(json!({ "result": text, "variablesReference": 0 }))
    }

    fn motion_of(&self, command: &str, rest: &str) -> Option<Motion> {
        let back = |depth| Motion::Step { direction: Direction::Back, depth, thread: self.point.thread };
        Some(match (command, rest) {
            ("back", "") => back(Depth::Over),
            ("back", "in") => back(Depth::Into),
            ("back", "out") => back(Depth::Out),
            ("reverse", "") => Motion::Continue(self.first_leg(Direction::Back)),
            ("barrier", "") => Motion::Jump(Move::Barrier(Direction::Forward)),
            ("barrier", "back") => Motion::Jump(Move::Barrier(Direction::Back)),
            ("fault", "") => Motion::Jump(Move::Fault(Direction::Forward)),
            ("fault", "back") => Motion::Jump(Move::Fault(Direction::Back)),
            ("nan", "") => Motion::Jump(Move::Nan(Direction::Forward)),
            ("start", "") => Motion::Jump(Move::Seek(0)),
            ("end", "") => Motion::Jump(Move::Seek(u64::MAX)),
            _ => return None,
        })
    }

    pub fn who_wrote(&mut self, arguments: &Evaluate, breakpoints: &Breakpoints) -> Reply {
        let Jump { message, has_arrived } =
            self.go_to_writer(&arguments.expression, arguments.frame_id, breakpoints)?;
        Ok(json!({ "found": has_arrived, "message": message }))
    }

    fn go_to_writer(&mut self, cell: &str, frame_id: Option<u32>, breakpoints: &Breakpoints) -> Reply<Jump> {
        let cell = self.watchpoint_on(cell, frame_id)?.cell;
        self.jump_now(Move::Writer(cell), breakpoints)
    }

    /// A move whose outcome is the answer to its request.
    fn jump_now(&mut self, to: Move, breakpoints: &Breakpoints) -> Reply<Jump> {
        if self.motion.is_some() {
            return Err("the program is running; pause it first".into());
        }
        self.connection.begin_move();
        let (arrival, here) = self.go(to, breakpoints)?;
        let message = arrival.message.clone().unwrap_or_else(|| format!("following {}", here.who));
        let has_arrived =
            !matches!(arrival.reason, StopReason::NotFound | StopReason::Refused | StopReason::Paused);
        if has_arrived || arrival.reason == StopReason::Paused {
            self.announce_continued();
            self.stop(if has_arrived { "goto" } else { "pause" }, &arrival, &here, breakpoints)?;
        }
        Ok(Jump { message, has_arrived })
    }

    /// For a move that the client did not ask for as such. It would take a second stop for another thread's.
    fn announce_continued(&self) {
        self.connection.announce(
            "continued",
            json!({ "threadId": self.thread_ids.stopped, "allThreadsContinued": true }),
        );
    }
}

struct Jump {
    message: String,
    has_arrived: bool,
}

impl Jump {
    fn into_result(self) -> Reply<String> {
        if self.has_arrived { Ok(self.message) } else { Err(Refusal(self.message)) }
    }
}
