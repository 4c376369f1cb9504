//! What the service's tests share. The gallery's tests and pictures use a part of it.
#![allow(dead_code)]

use std::cell::RefCell;

use serde_json::Value as Json;
use warpscope_base::action::{Action, Frame};
use warpscope_base::finding::Finding;
use warpscope_base::source::{Columns, Project, Sources};
use warpscope_launch::Recording;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Act, Inspect};
use warpscope_protocol::run::{Device, Ending, ReadOutput, Run, RunReport};
use warpscope_protocol::wire::WordBlock;
use warpscope_service::{Answer, Service};

pub const DEVICES: [Device; 2] = [Device::Simulator, Device::Gpu];

thread_local!(static SERVICE: RefCell<Service> = RefCell::new(Service::native()));

/// Asks this test's own service.
pub fn ask<A: Answer>(question: A) -> Result<A::Reply, Failure> {
    SERVICE.with_borrow_mut(|service| pollster::block_on(service.ask(question)))
}

pub fn try_run(project: &Project, device: Device) -> Result<RunReport, Failure> {
    ask(Run { recording: project.clone().into(), device, ..Run::default() })
}

/// Runs a project that must finish.
pub fn run(project: &Project, device: Device) -> RunReport {
    match try_run(project, device) {
        Ok(report) if report.ending == Ending::Finished => report,
        _ => panic!("on {device:?}:\n{}", complaints(project, device)),
    }
}

/// Goes on with the last run, which must finish each action.
pub fn act(actions: impl IntoIterator<Item = Action>) -> RunReport {
    for action in actions {
        let ending = ask(Act(action)).unwrap().ending;
        assert_eq!(ending, Ending::Finished, "{:?}", ask(Inspect).unwrap().report.findings);
    }
    ask(Inspect).unwrap().report
}

/// Runs a project and does these things to it, as a user would.
pub fn use_on(device: Device, project: &Project, actions: &[Action]) -> Recording {
    run(project, device);
    act(actions.iter().cloned());
    recording(project, actions)
}

pub fn recording(project: &Project, actions: &[Action]) -> Recording {
    Recording::new(project.clone().into(), actions.iter().cloned().collect())
}

pub fn press(method: &str) -> Action {
    Action::Call(method.into())
}

pub fn set(path: &str, value: impl Into<Json>) -> Action {
    Action::Set { path: path.into(), value: value.into() }
}

pub fn frames(count: usize) -> Vec<Action> {
    vec![Action::Frame(Frame::default()); count]
}

/// An output of the last run.
pub fn words(name: &str) -> Vec<u32> {
    let WordBlock(words) = ask(ReadOutput { name: name.into(), words: 0..u32::MAX }).unwrap();
    words
}

pub fn floats(name: &str) -> Vec<f32> {
    words(name).into_iter().map(f32::from_bits).collect()
}

/// An output of the last run, as typed JSON.
pub fn value(report: &RunReport, name: &str) -> Json {
    let Some(output) = report.outputs.iter().find(|output| output.name == name) else {
        panic!("no output `{name}`");
    };
    match &output.value {
        Some(value) => value.clone(),
        None => warpscope_base::json::decode(output.ty.as_ref().unwrap(), &words(name)),
    }
}

/// What the user would be told, whether or not the project runs.
pub fn complaints(project: &Project, device: Device) -> String {
    match try_run(project, device) {
        Ok(RunReport { findings, .. }) | Err(Failure::Refused(findings)) => render(project, &findings),
        Err(Failure::Cancelled) => unreachable!("nothing stops a test's service"),
    }
}

/// `file:line:column: kind: message`, with the help on the next line.
pub fn render(project: &Project, findings: &[Finding]) -> String {
    let sources = Sources::new(project);
    let mut text = String::new();
    for finding in findings {
        if let Some(span) = finding.span {
            let place = sources.place(span.file, span.start, Columns::Characters);
            text += &format!("{}:{}:{}: ", sources.file(span.file).name, place.line, place.column);
        }
        text += &format!("{}: {}\n", finding.kind.name(), finding.message);
        if let Some(help) = &finding.help {
            text += &format!("  {help}\n");
        }
    }
    text
}
