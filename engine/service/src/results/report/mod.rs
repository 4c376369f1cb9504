//! A report of the live run: one HTML file, with no script and no link, that says what it left out.

mod figures;
mod html;
mod paper;
mod secrets;
mod tables;
mod values;

use warpscope_base::finding::Finding;
use warpscope_base::words::{self, count, duration, grouped};
use warpscope_data::units::System;
use warpscope_launch::Recording;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Control, ControlKind, Describe, Inspect, Panel, Screen};
use warpscope_protocol::results::{WriteReport, WrittenReport};
use warpscope_protocol::run::{Device, Ending, ReportRun};
use warpscope_script::ir::{self, KernelDevice, Role};

use self::html::{Html, pair};
use self::secrets::Secrets;
use crate::program::Executable;
use crate::session::LiveRun;
use crate::{Answer, Service};

/// At each end of a longer log.
const LOG_LINES: usize = 500;
const LINE_CHARACTERS: usize = 2000;

/// Even if some text were to become markup, it could neither run nor fetch anything.
const HEAD: &str = r#"<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
"#;

struct Writer<'a> {
    program: &'a Executable,
    screen: &'a Screen,
    /// Empty unless the program is a script.
    panel: &'a Panel,
    secrets: Secrets,
    units: System,
    left_out: Vec<String>,
}

impl Answer for WriteReport {
    async fn answer(self, service: &mut Service) -> Result<WrittenReport, Failure> {
        let of_run = async |_: &mut Service, live: &mut LiveRun| {
            let simulated =
                live.session.setup().simulated_kernels.iter().map(|(name, _)| name.clone()).collect();
            Ok((live.session.program.clone(), live.recording().clone(), simulated))
        };
        let (program, recording, simulated_kernels) = service.with_live_run(of_run).await?;
        let screen = Inspect.answer(service).await?;
        let mut panel = Panel::default();
        let mut secrets = Secrets::default();
        if let Some(script) = program.script() {
            panel = Describe(program.project.files.clone()).answer(service).await?;
            secrets =
                Secrets::of(script.compiled.ir(), &panel, &recording, &ReportRun.answer(service).await?);
        }
        let mut writer = Writer {
            program: &program,
            screen: &screen,
            panel: &panel,
            secrets,
            units: self.units,
            left_out: Vec::new(),
        };

        let device = writer.device(service, simulated_kernels);
        let values = match program.script() {
            Some(_) => writer.controls(&panel.controls, ""),
            None => writer.parameters(service).await?,
        };
        let body = [
            Html::text(&self.title).within("h1"),
            writer.facts(&device, &recording, self.date.as_deref()),
            writer.findings().under_heading("Findings"),
            values.if_any_within("table class=\"pairs\"").under_heading("Settings and values"),
            writer.assumptions().under_heading("Assumptions"),
            writer.figures(service, self.scene).await?.under_heading("Pictures"),
            writer.tables(service).await?.under_heading("Tables"),
            writer.log().under_heading("Log"),
            writer.omissions().under_heading("Left out"),
        ];

        let head = [
            Html::trusted(HEAD.into()),
            Html::text(&self.title).within("title"),
            Html::trusted(include_str!("style.css").into()).within("style"),
        ];
        let page =
            Html::from_iter(head).within("head").then(Html::from_iter(body).within("main").within("body"));
        let html = format!("<!doctype html>\n{}", page.within("html lang=\"en\"").into_string());
        Ok(WrittenReport { html, left_out: writer.left_out })
    }
}

/// What every part of the report needs.
impl<'a> Writer<'a> {
    fn script(&self) -> Option<&'a ir::Program> {
        self.program.script().map(|script| script.compiled.ir())
    }

    /// With those within groups, but for what a `ShowIf` hides.
    fn shown_controls(&self, controls: &'a [Control]) -> Vec<&'a Control> {
        let mut shown = Vec::new();
        for control in controls.iter().filter(|control| self.screen.state.is_shown(control.show_if)) {
            match &control.kind {
                ControlKind::Group(members) => shown.extend(self.shown_controls(members)),
                _ => shown.push(control),
            }
        }
        shown
    }

    fn leave_out(&mut self, what: String) {
        self.left_out.push(what);
    }

    /// A part that cannot be made is left out, and the rest is still written.
    fn unless_refused<T>(&mut self, what: &str, part: Result<T, Failure>) -> Result<Option<T>, Failure> {
        match part {
            Ok(part) => Ok(Some(part)),
            Err(Failure::Cancelled) => Err(Failure::Cancelled),
            Err(refusal) => {
                self.leave_out(format!("{what}: {}.", refusal.summary()));
                Ok(None)
            }
        }
    }
}

/// The parts that are only words.
impl Writer<'_> {
    /// `simulated_kernels` are those that the user kept off the GPU.
    fn device(&self, service: &Service, mut simulated_kernels: Vec<String>) -> String {
        if self.screen.report.device == Device::Simulator {
            return "Warpscope's simulator, on the CPU".into();
        }
        let mut device = match service.gpu.last_adapter() {
            Some(adapter) if adapter.is_software => {
                format!("GPU: {}, which is software on the CPU", adapter.name)
            }
            Some(adapter) => format!("GPU: {}", adapter.name),
            None => "GPU".into(),
        };
        let functions = self.script().into_iter().flat_map(|script| &script.functions);
        let marked = functions
            .filter(|kernel| matches!(kernel.role, Role::Kernel { on, .. } if on != KernelDevice::Default));
        simulated_kernels.extend(marked.map(|kernel| kernel.path.clone()));
        simulated_kernels.sort();
        simulated_kernels.dedup();
        if !simulated_kernels.is_empty() {
            device += &format!(". On the simulator, wholly or in part: {}", words::list(&simulated_kernels));
        }
        device
    }

    fn facts(&self, device: &str, recording: &Recording, date: Option<&str>) -> Html {
        let report = &self.screen.report;
        let project = &self.program.project;
        let sources = project.files.iter().map(|file| file.name.clone());
        let files: Vec<String> = sources.chain(project.data.iter().map(|file| file.name.clone())).collect();
        let time = duration(report.stats.seconds);
        let outcome = match report.ending {
            Ending::Finished => format!("Finished in {time}"),
            Ending::Fault => format!("Ended by a fault after {time}. The values are those that it left"),
            Ending::Stopped => format!("Stopped after {time}. The values are those that it had reached"),
        };
        let tally = recording.actions().tally();
        let work = words::nonzero_counts(&[
            (report.stats.dispatches, "dispatch"),
            (report.stats.cycles.unwrap_or(0), "cycle"),
            (report.frames.into(), "frame"),
            (tally.presses, "press"),
            (tally.changes, "change"),
        ]);

        let mut rows =
            [pair("Files", &files.join(", ")), pair("Device", device), pair("Outcome", &outcome)].to_vec();
        if !work.is_empty() {
            rows.push(pair("Up to this moment", &words::list(&work)));
        }
        let date = date.map_or(String::new(), |date| format!(", {date}"));
        rows.push(pair("Written by", &format!("Warpscope {}{date}", env!("CARGO_PKG_VERSION"))));
        Html::from_iter(rows).within("table class=\"pairs\"")
    }

    fn findings(&self) -> Html {
        let sources = &self.program.sources;
        let item = |finding: &Finding| {
            let place = finding.span.map_or(String::new(), |span| {
                format!(" at {}:{}", sources.file(span.file).name, sources.line(span))
            });
            let heading = format!("{}{place}:", words::capitalized(finding.kind.severity().name()));
            let message = Html::sentence(&format!(" {}", self.secrets.struck_from(&finding.message)));
            Html::text(&heading).within("strong").then(message).within("li")
        };
        self.screen.report.findings.iter().map(item).collect::<Html>().if_any_within("ul")
    }

    fn assumptions(&self) -> Html {
        let item = |assumption: &String| Html::sentence(&words::capitalized(assumption)).within("li");
        self.screen.report.assumptions.iter().map(item).collect::<Html>().if_any_within("ul")
    }

    fn log(&mut self) -> Html {
        let log = &self.screen.report.log;
        let skipped = log.len().saturating_sub(2 * LOG_LINES);
        let gap = format!("… {} …", count(skipped as u64, "line"));
        let lines: Vec<&String> = match skipped {
            0 => log.iter().collect(),
            _ => log[..LOG_LINES].iter().chain([&gap]).chain(&log[LOG_LINES + skipped..]).collect(),
        };

        let mut text = String::new();
        let mut has_secret = false;
        let mut has_long_line = false;
        for line in lines {
            let mut struck = self.secrets.struck_from(line);
            has_secret |= struck != *line;
            if let Some((end, _)) = struck.char_indices().nth(LINE_CHARACTERS) {
                struck.replace_range(end.., "…");
                has_long_line = true;
            }
            // HTML drops the line end that a `<pre>` starts with.
            text = text + "\n" + &struck;
        }
        if skipped > 0 {
            self.leave_out(format!("The log: {} in its middle.", count(skipped as u64, "line")));
        }
        if has_long_line {
            self.leave_out(format!(
                "The log: what a line has past {} characters.",
                grouped(LINE_CHARACTERS as u64)
            ));
        }
        if has_secret {
            self.leave_out("The log: a password that the program printed.".into());
        }
        Html::text(&text).if_any_within("pre")
    }

    fn omissions(&self) -> Html {
        let always = match self.script() {
            Some(_) => "The source text, and the fields that the panel does not show.",
            None => "The source text and the launch file.",
        };
        let all = self.left_out.iter().map(String::as_str).chain([always]);
        all.map(|what| Html::text(what).within("li")).collect::<Html>().within("ul")
    }
}
