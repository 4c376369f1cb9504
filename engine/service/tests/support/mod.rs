//! What the service's tests share. Each test binary uses a part of it.
#![allow(dead_code)]

use std::cell::RefCell;

use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_base::source::{Columns, Project, Sources};
use warpscope_engine::{Answer, Service};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Ending, ReadOutput, Run, RunReport};

pub const DEVICES: [Device; 2] = [Device::Simulator, Device::Gpu];

thread_local!(static SERVICE: RefCell<Service> = RefCell::new(Service::native()));

/// Asks this test's own service.
pub fn ask<A: Answer>(question: A) -> Result<A::Reply, Failure> {
    SERVICE.with_borrow_mut(|service| pollster::block_on(service.ask(question)))
}

pub fn try_run(project: &Project, device: Device) -> Result<RunReport, Failure> {
    ask(Run { project: project.clone(), device, ..Run::default() })
}

/// Runs a project that must finish.
pub fn run(project: &Project, device: Device) -> RunReport {
    match try_run(project, device) {
        Ok(report) if report.ending == Ending::Finished => report,
        _ => panic!("on {device:?}:\n{}", complaints(project, device)),
    }
}

/// An output of the last run.
pub fn words(name: &str) -> Vec<u32> {
    ask(ReadOutput { name: name.into(), words: 0..u32::MAX }).unwrap().0
}

pub fn floats(name: &str) -> Vec<f32> {
    words(name).into_iter().map(f32::from_bits).collect()
}

/// An output of the last run, as typed JSON.
pub fn value(report: &RunReport, name: &str) -> Json {
    let output =
        report.outputs.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no output `{name}`"));
    output
        .value
        .clone()
        .unwrap_or_else(|| warpscope_base::json::decode(output.ty.as_ref().unwrap(), &words(name)))
}

/// What the user would be told, whether or not the project runs.
pub fn complaints(project: &Project, device: Device) -> String {
    match try_run(project, device) {
        Ok(RunReport { findings, .. }) | Err(Failure::Refused(findings)) => render(project, &findings),
        Err(Failure::Cancelled) => unreachable!(),
    }
}

/// `file:line:column: kind: message`, with the help on the next line.
pub fn render(project: &Project, findings: &[Finding]) -> String {
    let sources = Sources::new(project);
    let line = |finding: &Finding| {
        let place = finding.span.map_or(String::new(), |span| {
            let place = sources.place(span.file, span.start, Columns::Characters);
            format!("{}:{}:{}: ", sources.file(span.file).name, place.line, place.column)
        });
        let help = finding.help.as_ref().map_or(String::new(), |help| format!("  {help}\n"));
        format!("{place}{}: {}\n{help}", finding.kind.name(), finding.message)
    };
    findings.iter().map(line).collect()
}
