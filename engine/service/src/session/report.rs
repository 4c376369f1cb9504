//! What a session has left: its outputs, and the report of it.

use std::ops::Range;

use warpscope_base::driver::{Output, OutputData, Section};
use warpscope_base::finding::Finding;
use warpscope_base::json;
use warpscope_base::memory::BufferId;
use warpscope_base::words::suggest;
use warpscope_data::Alpha;
use warpscope_host::{Detail, DeviceWords, FieldJson};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{OutputInfo, RunReport, Stats};

use super::running::Session;
use crate::program::Code;
use crate::wgsl::LaunchStarts;

impl Session {
    pub fn outputs(&self) -> Vec<Output<'_>> {
        self.run.outputs()
    }

    pub fn output_named(&self, name: &str) -> Option<Output<'_>> {
        self.run.output_named(name)
    }

    /// What becomes of the alpha of its pictures, when they are shown or saved.
    pub fn alpha(&self) -> Alpha {
        match &self.program.code {
            Code::Wgsl(launch) if !launch.play.is_animation => Alpha::Kept,
            Code::Wgsl(_) | Code::Script(_) | Code::Assembly(_) => Alpha::Ignored,
        }
    }

    /// Whether a texture holds linear light, and so is shown and saved as a picture on sRGB's curve.
    pub fn holds_light(&self, name: &str) -> bool {
        matches!(&self.program.code, Code::Wgsl(launch) if launch.module.holds_light(name))
    }

    /// Some words of a device buffer, cut short at its end. It counts as no transfer.
    pub async fn read(&self, buffer: BufferId, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        self.run.read(buffer, words).await
    }

    /// Some words of an output, cut short at its end.
    pub async fn read_output(&self, name: &str, wanted: Range<u32>) -> Result<Vec<u32>, Failure> {
        let Some(output) = self.output_named(name) else {
            let outputs = self.outputs();
            let advice = suggest(name, outputs.iter().map(|output| output.name.as_str()));
            return Err(Failure::because(format!("the program has no buffer or field `{name}`: {advice}")));
        };
        Ok(self.run.read_output(&output.data, wanted).await?)
    }

    /// A script's field as JSON, with what kernels wrote last read from the device. That counts as no transfer.
    pub async fn field_json(&self, name: &str, detail: Detail) -> Option<FieldJson> {
        let host = self.run.driver()?.as_host()?;
        let mut fetched = DeviceWords::new();
        let unfetched = host.field_json(name, detail, &fetched)?;
        if unfetched.missing.is_empty() {
            return Some(unfetched);
        }
        for (buffer, words) in unfetched.missing {
            // A lost device has no values left to show, and the report's finding says so.
            if let Ok(contents) = self.read(buffer, words.clone()).await {
                fetched.insert(buffer, (words.start, contents));
            }
        }
        host.field_json(name, detail, &fetched)
    }

    /// Everything since the session opened.
    pub async fn report(&self) -> RunReport {
        self.report_with(Detail::Whole).await
    }

    /// `detail` is for the values of a script's objects.
    pub async fn report_with(&self, detail: Detail) -> RunReport {
        let mut outputs = Vec::new();
        for output in self.outputs() {
            outputs.push(self.describe(&output, detail).await);
        }

        let mut assumptions = self.program.assumptions();
        let mut log = Vec::new();
        let mut files = Vec::new();
        if let Some(driver) = self.run.driver() {
            assumptions.extend(driver.notes());
            log = driver.log().to_vec();
            files = driver.files();
        }

        let ledger = self.run.ledger().cloned().unwrap_or_default();
        let stats = Stats {
            seconds: self.seconds(),
            uploads: ledger.uploads,
            downloads: ledger.downloads,
            dispatches: ledger.dispatches,
            submits: ledger.submits,
            steps: self.clock().steps,
            cycles: self.run.cycles(),
        };
        RunReport {
            device: self.device(),
            ending: self.ending(),
            actions: self.actions_begun as u32,
            frames: self.frames(),
            findings: self.findings(),
            log,
            outputs,
            stats,
            transfers: ledger.transfers,
            files,
            assumptions,
        }
    }

    /// What stopped the run comes last, and no comment silences it.
    fn findings(&self) -> Vec<Finding> {
        let mut findings = self.program.warnings.clone();
        findings.extend(self.faults.findings());
        if let Some(driver) = self.run.driver() {
            findings.extend(driver.findings());
        }
        self.program.drop_allowed(&mut findings);

        if let Some(Failure::Refused(fatal)) = &self.failure {
            let is_repeated = |finding: &Finding| {
                fatal.iter().any(|fatal| fatal.kind == finding.kind && fatal.span == finding.span)
            };
            findings.retain(|finding| !is_repeated(finding));
            findings.extend(fatal.iter().cloned());
        }
        self.program.note_guesses(&mut findings);
        self.name_dispatches(&mut findings);
        findings
    }

    /// For a capture.
    pub fn launch_starts(&self) -> Option<&LaunchStarts> {
        self.launch_starts.as_ref()
    }

    /// Says which of a capture's dispatches each finding of this run is in.
    pub fn name_dispatches(&self, findings: &mut [Finding]) {
        if let Some((launch, starts)) = self.program.capture().zip(self.launch_starts.as_ref()) {
            starts.name_dispatches(launch, findings);
        }
    }

    fn is_list(&self, name: &str) -> bool {
        let Some(program) = self.program.script().map(|launch| launch.compiled.ir()) else { return false };
        program.global_named(name).is_some_and(|id| program.list_item(&program[id].ty).is_some())
    }

    async fn describe(&self, output: &Output<'_>, detail: Detail) -> OutputInfo {
        let mut info = OutputInfo {
            name: output.name.clone(),
            section: output.section,
            ty: None,
            words: 0,
            texture: output.texture,
            file: output.file.clone(),
            value: None,
        };
        let is_json = matches!(output.data, OutputData::Json(_));
        if is_json || self.is_list(&output.name) {
            info.value = self.field_json(&output.name, detail).await.map(|printed| printed.json);
        }
        let (ty, words) = match &output.data {
            OutputData::Device { ty, words, .. } => (ty, words.len() as u32),
            OutputData::Host { ty, words } => (ty, words.len() as u32),
            OutputData::Json(json) => {
                return OutputInfo { value: info.value.or_else(|| Some(json.clone())), ..info };
            }
        };
        info.ty = Some(ty.sized(words * 4));
        info.words = words;

        // A lost device has no values left to show, and the report's finding says so.
        if output.section == Section::Field
            && let Ok(contents) = self.run.read_output(&output.data, 0..words).await
        {
            info.value = Some(json::decode(ty, &contents));
        }
        info
    }
}
