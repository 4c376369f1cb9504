//! The course, and grading an answer against an exercise's model.

mod flaw;
mod outputs;
mod trial;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{SourceFile, Span};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Block, Course, Exercise, Expected, Flaw, Grade, Grading, Seal};

use self::trial::Trial;
use crate::{Answer, Service};

crate::service::routes!(Course, Seal, Grade);

static COURSE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../shaders/lessons");

impl Answer for Course {
    async fn answer(self, _: &mut Service) -> Result<Vec<SourceFile>, Failure> {
        let source =
            |file: &include_dir::File| Some(SourceFile::new(file.path().to_str()?, file.contents_utf8()?));
        let mut files: Vec<_> = COURSE.files().filter_map(source).collect();
        files.sort_by(|first, second| first.name.cmp(&second.name));
        Ok(files)
    }
}

impl Answer for Grade {
    async fn answer(self, service: &mut Service) -> Result<Grading, Failure> {
        let exercise = Exercise::parse(&self.exercise)?;
        let expected = expectations(service, &exercise).await?;
        grade(service, &exercise, &expected, &self.answer).await
    }
}

impl Answer for Seal {
    async fn answer(self, service: &mut Service) -> Result<String, Failure> {
        let exercise = Exercise::parse(&self.0)?;
        let expected = expectations(service, &exercise).await?;
        for wrong in &exercise.wrong {
            let grading = grade(service, &exercise, &expected, &exercise.project(&wrong.text).files).await?;
            if grading.flaw.is_none() {
                let finding = Finding::new(Kind::LaunchError, wrong.span, "this wrong answer passes")
                    .with_help("add an input that shows its mistake, or lower a budget");
                return Err(finding.into());
            }
        }

        let answers = exercise.model.iter().chain(&exercise.wrong).map(|block| block.span);
        let mut text = without(&self.0, answers.chain(exercise.notes.iter().copied()).collect());
        if exercise.model.is_some() {
            text = format!("{}\n\n```json expected\n{}\n```\n", text.trim_end(), serde_json::json!(expected));
        }
        // Better refused now than when a student opens the link.
        Exercise::parse(&text)?;
        Ok(text)
    }
}

/// The spans must not overlap.
fn without(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort();
    let mut kept = String::new();
    let mut from = 0;
    for span in spans {
        kept += &text[from..span.start as usize];
        from = span.end as usize;
    }
    kept + &text[from..]
}

/// What the model answer gives on each input. A shared exercise has no model, and carries these in its place.
async fn expectations(service: &mut Service, exercise: &Exercise) -> Result<Vec<Expected>, Failure> {
    let Some(model) = &exercise.model else {
        let missing = || Finding::internal("an exercise without a model has its expected results");
        return Ok(exercise.expected.clone().ok_or_else(missing)?);
    };
    let mut expected = Vec::new();
    for input in 0..exercise.settings.inputs.len() {
        let trial = Trial::run(service, exercise, input, &exercise.project(&model.text).files).await?;
        expected.push(trial.map_err(|flaw| broken_model(model, input, *flaw))?.expected());
    }
    Ok(expected)
}

/// The flaw at its place in the exercise's file.
fn broken_model(model: &Block, input: usize, flaw: Flaw) -> Finding {
    let span = match flaw.span {
        Some(span) if span.file == model.span.file => {
            Span { start: model.start + span.start, end: model.start + span.end, ..span }
        }
        _ => model.span,
    };
    let message = format!("the exercise's model answer fails input {}: {}", input + 1, flaw.message);
    let mut finding = Finding::new(Kind::LaunchError, span, message);
    finding.help = flaw.help;
    finding
}

async fn grade(
    service: &mut Service,
    exercise: &Exercise,
    expected: &[Expected],
    answer: &[SourceFile],
) -> Result<Grading, Failure> {
    let mut passed = Vec::new();
    for (input, expected) in expected.iter().enumerate() {
        let trial = Trial::run(service, exercise, input, answer).await?;
        match trial.and_then(|trial| trial.judge(expected, &exercise.settings)) {
            Ok(score) => passed.push(score),
            Err(flaw) => return Ok(Grading { passed, flaw: Some(*flaw) }),
        }
    }
    Ok(Grading { passed, flaw: None })
}
