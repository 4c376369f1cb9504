//! What the client wants a run to stop at: lines, cells, faults and its end. It may say so before the launch.

use std::path::Path;

use serde_json::{Value as Json, json};
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, Line, Project, Sources, Span};
use warpscope_local::disk::Disk;
use warpscope_protocol::debug::stops::code_line;
use warpscope_protocol::debug::{Breakpoint, Stops, Watchpoint};

use crate::messages::{
    DataBreakpoint, SetBreakpoints, SetDataBreakpoints, SetExceptionBreakpoints, Source, SourceBreakpoint,
    is_given,
};
use crate::places::Numbering;
use crate::session::Session;

pub const FAULTS_FILTER: &str = "faults";
pub const END_FILTER: &str = "end";

struct OnLine {
    id: u32,
    source: Source,
    wanted: SourceBreakpoint,
    /// Where it stops, or why it does not. Before the launch, its file is not known.
    placed: Result<Breakpoint, String>,
}

#[derive(Default)]
pub struct Breakpoints {
    last_id: u32,
    on_lines: Vec<OnLine>,
    /// The cells that the client has asked about. A `dataId` is an index here.
    offered: Vec<Watchpoint>,
    on_data: Vec<Watchpoint>,
    /// Those of the console, which the client does not know of.
    pub watched: Vec<Watchpoint>,
    pub stops_at_faults: bool,
    pub stops_at_end: bool,
}

impl Breakpoints {
    pub fn stops(&self) -> Stops {
        Stops {
            breakpoints: self.on_lines.iter().flat_map(|on_line| on_line.placed.clone()).collect(),
            watchpoints: [&self.on_data[..], &self.watched[..]].concat(),
        }
    }

    pub fn ids_on(&self, line: Line) -> Vec<u32> {
        let is_there = |on_line: &&OnLine| on_line.placed.as_ref().is_ok_and(|placed| placed.line == line);
        self.on_lines.iter().filter(is_there).map(|on_line| on_line.id).collect()
    }

    /// Replaces those of one file.
    pub fn set_lines(
        &mut self,
        arguments: SetBreakpoints,
        session: Option<&Session>,
        numbering: Numbering,
    ) -> Json {
        let SetBreakpoints { source, breakpoints, lines } = arguments;
        let file_of = |source: &Source| session?.places.file_of(source);
        let file = file_of(&source);
        self.on_lines.retain(|old| old.source != source && (file.is_none() || file_of(&old.source) != file));

        let plain = |line| SourceBreakpoint { line, ..SourceBreakpoint::default() };
        let mut replies = Vec::new();
        for wanted in breakpoints.unwrap_or_else(|| lines.into_iter().flatten().map(plain).collect()) {
            self.last_id += 1;
            let placed = place(&source, &wanted, session, numbering);
            let on_line = OnLine { id: self.last_id, source: source.clone(), wanted, placed };
            replies.push(on_line.to_json(numbering));
            self.on_lines.push(on_line);
        }
        json!({ "breakpoints": replies })
    }

    /// Puts those that came before the launch on the program's statements, and announces what that changes.
    pub fn place_in(&mut self, session: &Session) {
        let numbering = session.places.numbering;
        for on_line in &mut self.on_lines {
            let before = on_line.to_json(numbering);
            on_line.placed = place(&on_line.source, &on_line.wanted, Some(session), numbering);
            let after = on_line.to_json(numbering);
            if after != before {
                session
                    .connection
                    .announce("breakpoint", json!({ "reason": "changed", "breakpoint": after }));
            }
        }
    }

    pub fn set_filters(&mut self, arguments: SetExceptionBreakpoints) -> Json {
        let filters = arguments.filters.unwrap_or_default();
        self.stops_at_faults = filters.iter().any(|filter| filter == FAULTS_FILTER);
        self.stops_at_end = filters.iter().any(|filter| filter == END_FILTER);
        let reply = |filter: &String| json!({ "verified": filter == FAULTS_FILTER || filter == END_FILTER });
        json!({ "breakpoints": filters.iter().map(reply).collect::<Vec<_>>() })
    }

    /// Gives the `dataId` by which the client can ask to stop there.
    pub fn offer(&mut self, watchpoint: Watchpoint) -> String {
        let known = self.offered.iter().position(|offered| *offered == watchpoint);
        let index = known.unwrap_or_else(|| {
            self.offered.push(watchpoint);
            self.offered.len() - 1
        });
        index.to_string()
    }

    /// Replaces them all.
    pub fn set_data(&mut self, arguments: SetDataBreakpoints) -> Json {
        self.on_data.clear();
        let mut replies = Vec::new();
        for wanted in &arguments.breakpoints {
            self.last_id += 1;
            let mut reply = json!({ "id": self.last_id, "verified": true });
            match self.watchpoint(wanted) {
                Ok(watchpoint) => {
                    if wanted.access_type.as_deref() == Some("read") {
                        reply["message"] = "it stops at stores too".into();
                    }
                    self.on_data.push(watchpoint);
                }
                Err(problem) => {
                    reply["verified"] = false.into();
                    reply["message"] = problem.into();
                }
            }
            replies.push(reply);
        }
        json!({ "breakpoints": replies })
    }

    fn watchpoint(&self, wanted: &DataBreakpoint) -> Result<Watchpoint, &'static str> {
        if is_given(wanted.condition.as_ref()) || is_given(wanted.hit_condition.as_ref()) {
            return Err("a data breakpoint takes no condition");
        }
        let offered = wanted.data_id.parse().ok().and_then(|index: usize| self.offered.get(index));
        let offered = offered.ok_or("this data breakpoint is not of this session")?;
        let on_read = matches!(wanted.access_type.as_deref(), Some("read" | "readWrite"));
        Ok(Watchpoint { on_read, ..offered.clone() })
    }
}

impl OnLine {
    fn to_json(&self, numbering: Numbering) -> Json {
        match &self.placed {
            Ok(placed) => {
                json!({ "id": self.id, "verified": true, "line": numbering.line_for_client(placed.line.number) })
            }
            Err(problem) => {
                json!({ "id": self.id, "verified": false, "line": self.wanted.line, "message": problem })
            }
        }
    }
}

fn place(
    source: &Source,
    wanted: &SourceBreakpoint,
    session: Option<&Session>,
    numbering: Numbering,
) -> Result<Breakpoint, String> {
    if is_given(wanted.hit_condition.as_ref()) || is_given(wanted.log_message.as_ref()) {
        return Err("hit counts and log messages are not supported; use a condition".into());
    }
    let number = numbering.line_from_client(wanted.line).max(1);
    let line = match session {
        Some(session) => {
            let file = session.places.file_of(source).ok_or("this file is no part of the program")?;
            statement_line(&session.places.sources, &session.statements, Line { file, number })
        }
        None => likely_line(source, number)?,
    };

    let line = line.ok_or("there is no statement on this line or below it")?;
    let breakpoint =
        Breakpoint { condition: wanted.condition.clone().unwrap_or_default(), ..Breakpoint::at(line) };
    match breakpoint.problem() {
        Some(problem) => Err(format!("the condition is wrong: {problem}")),
        None => Ok(breakpoint),
    }
}

/// The line on which the statement starts that goes on through a line, or else the next statement.
fn statement_line(sources: &Sources, statements: &[Span], line: Line) -> Option<Line> {
    let start = sources.line_span(line.file, line.number).start;
    let in_file: Vec<Span> = statements.iter().copied().filter(|span| span.file == line.file).collect();
    let (earlier, later) = in_file.split_at(in_file.partition_point(|span| span.start < start));
    let next = later.first();
    if next.is_some_and(|&next| Line::of(sources, next) == line) {
        return Some(line);
    }
    // An `if` holds the statements of its branches, and its line is not meant by a line among those.
    let is_around = |span: &&Span| start < span.end && !next.is_some_and(|&next| span.contains(next));
    earlier.last().filter(is_around).or(next).map(|&span| Line::of(sources, span))
}

/// By the looks of its file alone, since the program is not known yet.
fn likely_line(source: &Source, number: u32) -> Result<Option<Line>, String> {
    let path = source.path.as_ref().ok_or("no program has been launched")?;
    let file = Disk::default().read_text(Path::new(path), SOURCE_BYTES as u64);
    let file = file.map_err(|finding| finding.message.clone())?;
    let sources = Sources::new(&Project { files: vec![file], ..Project::default() });
    let exists = number <= sources.lines(FileId::MAIN).line_count();
    Ok(exists.then(|| code_line(&sources, Line { file: FileId::MAIN, number })))
}
