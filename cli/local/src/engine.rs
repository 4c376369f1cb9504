//! The service as the commands use it: blocking, and with the sources that its findings point into.

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::source::{Project, Sources};
use warpscope_protocol::Failure;
use warpscope_protocol::run::Analyze;
use warpscope_service::{Answer, Service};

use crate::disk::Disk;
use crate::progress::Terminal;

pub struct Engine {
    pub service: Service,
    pub sources: Sources,
    /// Whether `--json` was given.
    pub json: bool,
    pub disk: Disk,
    terminal: Rc<Terminal>,
}

impl Engine {
    pub fn new(json: bool) -> Self {
        let terminal = Rc::new(Terminal::default());
        let sources = Sources::new(&Project::default());
        Self { service: Service::new(terminal.clone()), sources, json, disk: Disk::default(), terminal }
    }

    pub fn ask<A: Answer>(&mut self, question: A) -> Result<A::Reply, Failure> {
        self.terminal.showing_progress(|| pollster::block_on(self.service.ask(question)))
    }

    /// Makes a project the one that findings point into, and refuses it if it or its launch is wrong.
    pub fn open(&mut self, project: &Project) -> Result<(), Failure> {
        self.sources = Sources::new(project);
        let analysis = self.ask(Analyze(project.clone()))?;
        for file in analysis.library_files {
            self.sources.add(file);
        }
        if !analysis.is_capture && analysis.findings.iter().any(Finding::is_error) {
            return Err(analysis.findings.into());
        }
        Ok(())
    }
}
