//! The way from a request to its answer.

use std::rc::Rc;

use serde_json::{Value as Json, json};
use warpscope_protocol::debug::{Depth, Direction};

use crate::breakpoints::{Breakpoints, END_FILTER, FAULTS_FILTER};
use crate::connection::Connection;
use crate::messages::{Evaluate, Initialize, ReadSource, Reply, Request, Source, Step};
use crate::moving::Motion;
use crate::places::Numbering;
use crate::session::Session;

pub struct Adapter {
    connection: Rc<Connection>,
    numbering: Numbering,
    breakpoints: Breakpoints,
    /// The client has set its first breakpoints. Clients differ in whether that comes before the launch.
    is_configured: bool,
    session: Option<Session>,
}

impl Adapter {
    pub fn new(connection: Rc<Connection>) -> Self {
        Self {
            connection,
            numbering: Numbering { first_line: 1, first_column: 1 },
            breakpoints: Breakpoints::default(),
            is_configured: false,
            session: None,
        }
    }

    /// Lets a program that is running go on, until it stops or the client wants something.
    pub fn advance(&mut self) {
        if let Some(session) = &mut self.session {
            session.advance(&self.breakpoints);
        }
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        match request.command.as_str() {
            "initialize" => self.initialize(request.arguments()?),
            "launch" if self.session.is_some() => Err("a program has been launched already".into()),
            "launch" => {
                let session =
                    Session::launch(self.connection.clone(), &request.arguments()?, self.numbering)?;
                self.breakpoints.place_in(&session);
                self.session = Some(session);
                self.start_if_ready()
            }
            "attach" => Err("there is no process to attach to; use `launch`".into()),
            "configurationDone" if self.is_configured => Ok(Json::Null),
            "configurationDone" => {
                self.is_configured = true;
                self.start_if_ready()
            }
            "setBreakpoints" => {
                Ok(self.breakpoints.set_lines(request.arguments()?, self.session.as_ref(), self.numbering))
            }
            "setExceptionBreakpoints" => Ok(self.breakpoints.set_filters(request.arguments()?)),
            "setDataBreakpoints" => Ok(self.breakpoints.set_data(request.arguments()?)),
            "threads" => Ok(self.connection.threads()),
            "disconnect" => Ok(Json::Null),
            "terminate" => {
                self.session = None;
                self.connection.announce("terminated", Json::Null);
                Ok(Json::Null)
            }
            command => match &mut self.session {
                Some(session) => answer_in_session(session, &mut self.breakpoints, request),
                None => Err(format!("`{command}` cannot be answered: no program has been launched").into()),
            },
        }
    }

    fn initialize(&mut self, arguments: Initialize) -> Reply {
        if arguments.path_format.is_some_and(|format| format == "uri") {
            return Err("files must be named by their paths, and not by URIs".into());
        }
        let first = |starts_at_one: Option<bool>| u32::from(starts_at_one != Some(false));
        self.numbering = Numbering {
            first_line: first(arguments.lines_start_at1),
            first_column: first(arguments.columns_start_at1),
        };
        self.connection.announce("initialized", Json::Null);
        Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsDataBreakpoints": true,
            "supportsStepBack": true,
            "supportsEvaluateForHovers": true,
            "supportsTerminateRequest": true,
            "exceptionBreakpointFilters": [
                { "filter": FAULTS_FILTER, "label": "Out of bounds, division by zero, NaN", "default": false },
                { "filter": END_FILTER, "label": "End of the run", "default": false },
            ],
        }))
    }

    fn start_if_ready(&mut self) -> Reply {
        if let (true, Some(session)) = (self.is_configured, &mut self.session) {
            session.start(&self.breakpoints)?;
        }
        Ok(Json::Null)
    }
}

fn answer_in_session(session: &mut Session, breakpoints: &mut Breakpoints, request: &Request) -> Reply {
    use Direction::{Back, Forward};
    match request.command.as_str() {
        "continue" => {
            session.begin_or_exit(Motion::Continue(session.first_leg(Forward)));
            Ok(json!({ "allThreadsContinued": true }))
        }
        "reverseContinue" => {
            session.begin_or_exit(Motion::Continue(session.first_leg(Back)));
            Ok(Json::Null)
        }
        "next" => step(session, Forward, Depth::Over, request.arguments()?),
        "stepIn" => step(session, Forward, Depth::Into, request.arguments()?),
        "stepOut" => step(session, Forward, Depth::Out, request.arguments()?),
        "stepBack" => step(session, Back, Depth::Over, request.arguments()?),
        "pause" => session.pause(breakpoints).map(|()| Json::Null),
        "stackTrace" => session.stack_trace(request.arguments()?),
        "scopes" => session.scopes(request.arguments()?),
        "variables" => session.variables(request.arguments()?),
        "evaluate" => {
            let arguments: Evaluate = request.arguments()?;
            // Helix names no context for what is typed.
            match arguments.context.as_deref() {
                Some("repl") | None => session.console(&arguments, breakpoints),
                Some(_) => session.evaluate(&arguments),
            }
        }
        "dataBreakpointInfo" => session.data_breakpoint_info(request.arguments()?, breakpoints),
        "whoWrote" => session.who_wrote(&request.arguments()?, breakpoints),
        "source" => source(session, request.arguments()?),
        command => Err(format!("the request `{command}` is not supported").into()),
    }
}

fn step(session: &mut Session, direction: Direction, depth: Depth, arguments: Step) -> Reply {
    let thread = match arguments.thread_id {
        Some(id) if !session.is_at_end() => session.thread_with_id(id)?,
        _ => session.point.thread,
    };
    session.begin_or_exit(Motion::Step { direction, depth, thread });
    Ok(Json::Null)
}

fn source(session: &Session, arguments: ReadSource) -> Reply {
    let by_reference = Source { source_reference: arguments.source_reference, path: None };
    let file =
        arguments.source.iter().chain([&by_reference]).find_map(|source| session.places.file_of(source));
    let file = file.ok_or("the program has no such file")?;
    Ok(json!({ "content": session.places.sources.file(file).text }))
}
