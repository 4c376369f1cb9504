//! Tests' results as JUnit XML, which CI services show.

use warpscope_base::source::Sources;

use super::{TestReport, place};

/// It takes one test at a time, so that their sources need not all be kept.
#[derive(Default)]
pub struct Junit {
    cases: String,
    tests: u64,
    failures: u64,
    seconds: f64,
}

impl Junit {
    /// `file` holds the test.
    pub fn add(&mut self, name: &str, file: &str, report: &TestReport, sources: &Sources) {
        self.tests += 1;
        self.seconds += report.seconds;
        let (name, file) = (escaped(name), escaped(file));
        self.cases += &format!(
            "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" time=\"{:.3}\">\n",
            report.seconds
        );
        if let Some(headline) = report.headline() {
            self.failures += 1;
            let (headline, details) = (escaped(headline), escaped(&details(report, sources)));
            self.cases += &format!("      <failure message=\"{headline}\">{details}</failure>\n");
        }
        if !report.log.is_empty() {
            self.cases += &format!("      <system-out>{}</system-out>\n", escaped(&report.log.join("\n")));
        }
        self.cases += "    </testcase>\n";
    }

    pub fn text(&self) -> String {
        let Self { cases, tests, failures, seconds } = self;
        let totals = format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" time=\"{seconds:.3}\"");
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
             <testsuite name=\"warpscope\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
        )
    }
}

fn details(report: &TestReport, sources: &Sources) -> String {
    let mut lines: Vec<String> = report.misses.iter().flat_map(|miss| miss.lines(sources)).collect();
    for finding in &report.findings {
        let at = finding.span.map_or(String::new(), |span| format!("{}: ", place(sources, span)));
        lines.push(format!("{at}{}: {}", finding.kind.name(), finding.message));
        lines.extend(finding.help.iter().map(|help| format!("  help: {help}")));
    }
    lines.join("\n")
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(character),
            // XML has no way at all to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}
