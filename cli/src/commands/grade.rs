//! `warpscope grade`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Kind;
use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, Project, SourceFile, Sources};
use warpscope_base::words::{count, suggest};
use warpscope_local::Engine;
use warpscope_local::pool::{self, Errand};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Course, Exercise, Grade, Grading, Seal};
use warpscope_protocol::link;
use warpscope_system::files;

use crate::result::{self, Outcome, Status};

/// How far down a folder is searched: a class, its students, their own folders.
const FOLDER_DEPTH: u32 = 4;

#[derive(clap::Args)]
pub struct Args {
    /// An exercise's file (.md), or the name of one in the course, such as `reduction`
    exercise: PathBuf,
    /// Answers, or folders of them. With none, the exercise itself is tested
    answers: Vec<PathBuf>,
    /// Print the fragment (#...) that opens the exercise in the page, without its answers
    #[arg(long, conflicts_with = "answers")]
    link: bool,
    /// Fail an answer that takes longer than this to grade
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let file = exercise_file(engine, &args.exercise)?;
    engine.sources = Sources::new(&Project { files: vec![file.clone()], ..Project::default() });
    let exercise = Exercise::parse(&file.text)?;
    // Sealing also tests the exercise: its model must pass, and its wrong answers must fail.
    let sealed = engine.ask(Seal(file.text))?;

    if args.link {
        let fragment = link::encode(&exercise.shared(&sealed, &exercise.starter));
        let fragment = fragment.map_err(|refusal| Failure::because(format!("the link {refusal}")))?;
        return result::print_text(engine, "fragment", &fragment);
    }
    if args.answers.is_empty() {
        let text = format!(
            "`{}` is sound, with {} and {}",
            exercise.title,
            count(exercise.settings.inputs.len() as u64, "input"),
            count(exercise.wrong.len() as u64, "wrong answer")
        );
        return result::print_text(engine, "message", &text);
    }

    let mut paths = Vec::new();
    for path in &args.answers {
        find_answers(path, exercise.language, FOLDER_DEPTH, &mut paths)?;
    }
    if paths.is_empty() {
        return Err(Failure::because(format!("there is no `.{}` file to grade", exercise.language.ending())));
    }

    let timeout = Duration::from_secs(args.timeout);
    let rows: Vec<Row> = grade_all(engine, &sealed, &paths, timeout);
    if engine.json {
        print_json(&exercise, &rows);
    } else {
        print_table(&rows);
    }
    Ok(if rows.iter().all(Row::has_passed) { Status::Ran } else { Status::Fault })
}

/// How one answer did.
struct Row {
    file: String,
    inputs_passed: usize,
    flaw: Option<Flaw>,
}

/// Why an answer failed.
struct Flaw {
    reason: String,
    line: Option<u32>,
}

impl Row {
    fn graded(answer: SourceFile, grading: Grading) -> Self {
        let file = answer.name.clone();
        let sources = Sources::new(&Project { files: vec![answer], ..Project::default() });
        let flaw = grading.flaw.map(|flaw| {
            let line = flaw.span.filter(|span| span.file == FileId::MAIN).map(|span| sources.line(span));
            Flaw { reason: flaw.message, line }
        });
        Self { file, inputs_passed: grading.passed.len(), flaw }
    }

    fn failed(file: String, reason: String) -> Self {
        Self { file, inputs_passed: 0, flaw: Some(Flaw { reason, line: None }) }
    }

    fn has_passed(&self) -> bool {
        self.flaw.is_none()
    }
}

/// Each in a process of its own, so that whatever an answer does ends no other's grading.
fn grade_all(engine: &Engine, exercise: &str, paths: &[PathBuf], timeout: Duration) -> Vec<Row> {
    let errands = paths.iter().map(|path| {
        let answer = engine.disk.read_text(path, SOURCE_BYTES as u64);
        let question = answer.clone().map(|answer| Grade { exercise: exercise.into(), answer: vec![answer] });
        let name = path.display().to_string();
        let work = question.map_or_else(|refusal| pool::Work::Done(Err(refusal.into())), pool::Work::Ask);
        Errand { tag: (name.clone(), answer), name, work }
    });
    let mut rows = Vec::new();
    pool::ask_all(errands, warpscope_system::cores(), timeout, |(file, answer), reply| {
        rows.push(match (answer, reply) {
            (Ok(answer), Ok(grading)) => Row::graded(answer, grading),
            (Ok(_), Err(failure)) => Row::failed(file, why_ungraded(&failure)),
            (Err(unread), _) => Row::failed(file, unread.message.clone()),
        });
    });
    rows
}

fn why_ungraded(failure: &Failure) -> String {
    let is_late = matches!(failure, Failure::Refused(findings) if findings[0].kind == Kind::Limit);
    format!("it could not be graded: {}{}", failure.summary(), if is_late { " (`--timeout`)" } else { "" })
}

fn exercise_file(engine: &mut Engine, path: &Path) -> Result<SourceFile, Failure> {
    if files::is_file(path) || path.extension().is_some() {
        return Ok(engine.disk.read_text(path, SOURCE_BYTES as u64)?);
    }

    let course = engine.ask(Course)?;
    let wanted = path.to_string_lossy().to_lowercase();
    if let Some(file) = course.iter().find(|file| lesson_name(file) == wanted) {
        return Ok(file.clone());
    }
    let advice = suggest(&wanted, course.iter().map(lesson_name));
    Err(Failure::because(format!("`{wanted}` is neither a file nor an exercise of the course: {advice}")))
}

/// `reduction`, for the course's file `07-reduction.md`.
fn lesson_name(file: &SourceFile) -> &str {
    file.name.split_once('-').map_or("", |(_number, name)| name).trim_end_matches(".md")
}

/// A file that is named is an answer, whatever its ending. In a folder, only the files in `language` are.
fn find_answers(
    path: &Path,
    language: LanguageId,
    depth: u32,
    found: &mut Vec<PathBuf>,
) -> Result<(), Failure> {
    if files::is_file(path) {
        found.push(path.into());
        return Ok(());
    }

    let entries = files::list(path)
        .map_err(|error| Failure::because(format!("cannot read `{}`: {error}", path.display())))?;
    let mut names: Vec<String> = entries.into_iter().map(|entry| entry.name).collect();
    names.sort();

    for name in names {
        let path = path.join(&name);
        // Archives made on a Mac hold a hidden twin of each file.
        if name.starts_with('.') {
            continue;
        }
        if files::is_folder(&path) && depth > 0 {
            find_answers(&path, language, depth - 1, found)?;
        } else if files::is_file(&path) && LanguageId::of(&name) == Some(language) {
            found.push(path);
        }
    }
    Ok(())
}

fn count_passed(rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.has_passed()).count()
}

fn print_json(exercise: &Exercise, rows: &[Row]) {
    let answer = |row: &Row| {
        json!({
            "file": row.file,
            "passed": row.has_passed(),
            "inputs_passed": row.inputs_passed,
            "reason": row.flaw.as_ref().map(|flaw| &flaw.reason),
            "line": row.flaw.as_ref().and_then(|flaw| flaw.line),
        })
    };
    let json = json!({
        "exercise": exercise.title,
        "inputs": exercise.settings.inputs.len(),
        "passed": count_passed(rows),
        "answers": rows.iter().map(answer).collect::<Json>(),
    });
    result::print(&json.to_string());
}

fn print_table(rows: &[Row]) {
    for Row { file, inputs_passed, flaw } in rows {
        let input = inputs_passed + 1;
        result::print(&match flaw {
            None => format!("pass  {file}"),
            Some(Flaw { reason, line: Some(line) }) => {
                format!("FAIL  {file}:{line}: input {input}: {reason}")
            }
            Some(Flaw { reason, line: None }) => format!("FAIL  {file}: input {input}: {reason}"),
        });
    }
    result::print(&format!("{} of {} passed", count_passed(rows), rows.len()));
}
