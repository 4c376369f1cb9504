//! What a session has left: its outputs, and the report of it.

use std::ops::Range;

use warpscope_base::driver::{Driver, Output, OutputData, Section};
use warpscope_base::finding::Finding;
use warpscope_base::json;
use warpscope_base::machine::Machine;
use warpscope_base::memory::BufferId;
use warpscope_base::words::suggest;
use warpscope_data::Alpha;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{OutputInfo, RunReport, Stats};

use super::session::{Engine, Session};

impl Session {
    pub fn outputs(&self) -> Vec<Output<'_>> {
        match &self.engine {
            Engine::Simulator(it) => it.driver.outputs(),
            Engine::Tiny(it) => it.outputs(),
            Engine::Gpu(it) => it.driver.outputs(),
        }
    }

    pub fn alpha(&self) -> Alpha {
        if self.program.script().is_some() { Alpha::Ignored } else { Alpha::Kept }
    }

    /// Some words of a device buffer, cut short at its end. It counts as no transfer.
    pub async fn read(&self, buffer: BufferId, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        match &self.engine {
            Engine::Simulator(simulator) => Ok(simulator
                .memory
                .buffers
                .get(&buffer)
                .map_or(Vec::new(), |buffer| window(&buffer.words, words))),
            Engine::Tiny(_) => Ok(Vec::new()),
            Engine::Gpu(gpu) => gpu.context.read(buffer, words).await,
        }
    }

    /// Some words of an output, cut short at its end.
    pub async fn read_output(&self, name: &str, wanted: Range<u32>) -> Result<Vec<u32>, Failure> {
        let outputs = self.outputs();
        let Some(output) = outputs.iter().find(|output| output.name == name) else {
            let advice = suggest(name, outputs.iter().map(|output| output.name.as_str()));
            return Err(Failure::because(format!("the program has no buffer or field `{name}`: {advice}")));
        };
        Ok(self.read_data(&output.data, wanted).await?)
    }

    async fn read_data(&self, data: &OutputData<'_>, wanted: Range<u32>) -> Result<Vec<u32>, Finding> {
        match data {
            OutputData::Device { buffer, words, .. } => {
                let [start, end] = [wanted.start, wanted.end]
                    .map(|offset| words.start.saturating_add(offset).min(words.end));
                self.read(*buffer, start..end).await
            }
            OutputData::Host { words, .. } => Ok(window(words, wanted)),
            OutputData::Json(_) => Ok(Vec::new()),
        }
    }

    async fn describe(&self, output: &Output<'_>) -> OutputInfo {
        let (ty, words, mut value) = match &output.data {
            OutputData::Device { ty, words, .. } => (Some(ty), words.len() as u32, None),
            OutputData::Host { ty, words } => (Some(ty), words.len() as u32, None),
            OutputData::Json(json) => (None, 0, Some(json.clone())),
        };
        if let Some(ty) = ty.filter(|_| output.section == Section::Field) {
            value = self.read_data(&output.data, 0..words).await.ok().map(|words| json::decode(ty, &words));
        }
        let (name, ty) = (output.name.clone(), ty.map(|ty| ty.sized(words * 4)));
        OutputInfo {
            name,
            section: output.section,
            ty,
            words,
            texture: output.texture,
            file: output.file.clone(),
            value,
        }
    }

    /// Everything since the session opened.
    pub async fn report(&self) -> RunReport {
        let mut outputs = Vec::new();
        for output in self.outputs() {
            outputs.push(self.describe(&output).await);
        }
        let mut findings = self.program.warnings.clone();
        findings.extend(self.faults.findings.list().iter().cloned());
        findings.extend(self.driver().map_or(Vec::new(), Driver::findings));
        self.program.drop_allowed(&mut findings);
        if let Some(Failure::Refused(last)) = &self.failure {
            findings.retain(|finding| {
                last.iter().all(|last| (finding.kind, finding.span) != (last.kind, last.span))
            });
            findings.extend(last.iter().cloned());
        }
        let ledger = self.ledger().cloned().unwrap_or_default();
        let cycles = match &self.engine {
            Engine::Simulator(_) => None,
            Engine::Tiny(machine) => machine.cycles(),
            Engine::Gpu(run) => run.driver.cycles(),
        };
        RunReport {
            device: self.device(),
            ending: self.ending(),
            actions: self.actions as u32,
            frames: self.frames(),
            findings,
            log: self.driver().map_or(Vec::new(), |driver| driver.log().to_vec()),
            outputs,
            stats: Stats { seconds: self.seconds(), steps: self.clock().steps, cycles, ..ledger.stats },
            transfers: ledger.transfers,
            assumptions: [self.program.assumptions(), self.driver().map_or(Vec::new(), Driver::notes)]
                .concat(),
        }
    }
}

fn window(words: &[u32], wanted: Range<u32>) -> Vec<u32> {
    words.get(wanted.start as usize..words.len().min(wanted.end as usize)).unwrap_or(&[]).to_vec()
}
