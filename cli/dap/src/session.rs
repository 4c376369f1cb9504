//! A launched program: reading it, and all that the adapter keeps while it is debugged.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::json;
use warpscope_base::finding::Finding;
use warpscope_base::source::{Columns, Project, Sources, Span};
use warpscope_local::Engine;
use warpscope_local::disk::absolute;
use warpscope_local::input::LaunchArgs;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{ExecutionPoint, ListStatements, StartDebugging};
use warpscope_protocol::run::{Analyze, refusal_to_run};
use warpscope_service::Service;
use warpscope_wgsl_link::paths;

use crate::connection::Connection;
use crate::handles::Handles;
use crate::messages::{Launch, Refusal, Reply};
use crate::moving::Motion;
use crate::places::{Numbering, Places};
use crate::threads::{Frame, RUN_ID, ThreadIds};
use crate::variables::Node;

pub struct Session {
    pub connection: Rc<Connection>,
    pub engine: Engine,
    pub places: Places,
    /// In order.
    pub statements: Vec<Span>,
    pub stops_on_entry: bool,
    /// Otherwise it was launched to run without stopping.
    pub is_debugged: bool,
    pub point: ExecutionPoint,
    /// `None` while it is stopped.
    pub motion: Option<Motion>,
    /// Where the end of the run is shown, while it stands there.
    pub last_statement: Option<Span>,
    /// Of the program's log. A line is sent once, however often the run passes it.
    pub lines_sent: usize,
    pub thread_ids: ThreadIds,
    pub frames: Handles<Frame>,
    pub nodes: Handles<Node>,
}

impl Session {
    /// It stands before the first statement.
    pub fn launch(connection: Rc<Connection>, arguments: &Launch, numbering: Numbering) -> Reply<Self> {
        let mut engine = Engine::new(false);
        engine.service = Service::new(connection.clone());
        let folder = absolute(arguments.cwd.as_deref().unwrap_or_default());
        let program = paths::joined(&folder, &arguments.program);

        let launch = launch_arguments(arguments, &folder)?;
        let (project, statements, point) = match start(&connection, &mut engine, &launch, &program) {
            Ok(started) => started,
            Err(failure) => return Err(refusal(&connection, &engine.sources, failure)),
        };

        let is_in_project_file = project.files.first().is_none_or(|main| main.name != program);
        let saved_files = if is_in_project_file { 0 } else { project.files.len() };
        let is_debugged = arguments.no_debug != Some(true);
        connection.set_threads(vec![json!({ "id": RUN_ID, "name": paths::name(&program) })]);
        Ok(Self {
            connection,
            places: Places { sources: engine.sources.clone(), saved_files, numbering },
            engine,
            statements,
            stops_on_entry: is_debugged && arguments.stop_on_entry == Some(true),
            is_debugged,
            point,
            motion: None,
            last_statement: None,
            lines_sent: 0,
            thread_ids: ThreadIds::default(),
            frames: Handles::default(),
            nodes: Handles::default(),
        })
    }

    pub fn is_at_end(&self) -> bool {
        self.point.is_complete && self.point.position >= self.point.length
    }
}

/// Paths start from `folder`. An editor's form leaves a text that is not wanted blank.
fn launch_arguments(arguments: &Launch, folder: &str) -> Reply<LaunchArgs> {
    if arguments.program.trim().is_empty() {
        return Err("`program` must name the file to debug".into());
    }
    let launch = arguments.launch.as_ref().filter(|path| !path.trim().is_empty());
    Ok(LaunchArgs {
        launch: launch.map(|path| PathBuf::from(paths::joined(folder, path))),
        link: arguments.link.to_arguments(folder)?,
        ..LaunchArgs::default()
    })
}

fn start(
    connection: &Connection,
    engine: &mut Engine,
    launch: &LaunchArgs,
    program: &str,
) -> Result<(Project, Vec<Span>, ExecutionPoint), Failure> {
    let project = launch.open(engine, Path::new(program))?;
    let analysis = engine.ask(Analyze(project.clone()))?;
    if let Some(refusal) = refusal_to_run(&analysis.findings) {
        return Err(refusal.into());
    }
    print_findings(connection, &engine.sources, &analysis.findings);
    for sentence in &analysis.assumptions {
        connection.say(&format!("note: {sentence}"));
    }

    let statements = engine.ask(ListStatements(project.clone()))?;
    // The run may be endless, so it is recorded only as moves get there.
    let recording = project.clone().into();
    let started =
        engine.ask(StartDebugging { recording, most_steps: Some(0), ..StartDebugging::default() })?;
    Ok((project, statements, started.point))
}

pub fn print_findings(connection: &Connection, sources: &Sources, findings: &[Finding]) {
    for finding in findings {
        connection.output("stderr", warpscope_report::to_text(sources, finding, &[]).trim_end());
    }
}

/// The first error on one line, for the client's dialog. Its console gets them all.
fn refusal(connection: &Connection, sources: &Sources, failure: Failure) -> Refusal {
    let Failure::Refused(findings) = &failure else { return failure.into() };
    print_findings(connection, sources, findings);
    let Some(span) = findings.iter().find(|finding| finding.is_error()).and_then(|error| error.span) else {
        return failure.into();
    };
    let place = sources.place(span.file, span.start, Columns::Characters);
    format!("{}:{}:{}: {}", sources.file(span.file).name, place.line, place.column, failure.summary()).into()
}
