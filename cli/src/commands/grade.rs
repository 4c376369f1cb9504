//! `warpscope grade`.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, Language, Project, SourceFile, Sources};
use warpscope_base::words::{count, suggest};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{self, Course, Exercise, Grade, Seal};
use warpscope_protocol::link::{self, Shared};

use crate::engine::Engine;
use crate::input::read_text;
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
}

struct Row {
    file: String,
    inputs_passed: usize,
    /// Why it failed, and on which line.
    reason: Option<(String, Option<u32>)>,
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let file = exercise_file(engine, &args.exercise)?;
    engine.sources = Sources::new(&Project { files: vec![file.clone()], ..Project::default() });
    let exercise = Exercise::parse(&file.text)?;
    let sealed = engine.ask(Seal(file.text))?;
    if args.link {
        let (project, extras) =
            (exercise.project(&exercise.starter), [(lessons::EXTRA.into(), sealed.into())].into());
        let fragment = link::encode(&Shared { title: exercise.title, project, extras });
        return result::print_text(
            engine,
            "fragment",
            &fragment.map_err(|it| Failure::because(format!("the link {it}")))?,
        );
    }
    if args.answers.is_empty() {
        let (inputs, wrong) = (exercise.settings.inputs.len() as u64, exercise.wrong.len() as u64);
        let text = format!(
            "`{}` is sound, with {} and {}",
            exercise.title,
            count(inputs, "input"),
            count(wrong, "wrong answer")
        );
        return result::print_text(engine, "message", &text);
    }

    let mut paths = Vec::new();
    for path in &args.answers {
        collect(path, exercise.language, FOLDER_DEPTH, &mut paths)?;
    }
    if paths.is_empty() {
        return Err(Failure::because(format!("there is no `.{}` file to grade", exercise.language.ending())));
    }
    let rows = paths.iter().map(|path| grade(engine, &sealed, path)).collect::<Result<Vec<_>, _>>()?;
    print(engine, &exercise, &rows);
    Ok(if rows.iter().all(|row| row.reason.is_none()) { Status::Ran } else { Status::Fault })
}

fn exercise_file(engine: &mut Engine, path: &Path) -> Result<SourceFile, Failure> {
    if path.is_file() || path.extension().is_some() {
        return Ok(read_text(path, SOURCE_BYTES as u64)?);
    }
    // The course's files are `07-reduction.md` and so on.
    let name_of = |file: &SourceFile| {
        file.name.split_once('-').map_or("", |it| it.1).trim_end_matches(".md").to_owned()
    };
    let (course, wanted) = (engine.ask(Course)?, path.to_string_lossy().to_lowercase());
    let names: Vec<_> = course.iter().map(name_of).collect();
    course.into_iter().find(|file| name_of(file) == wanted).ok_or_else(|| {
        let advice = suggest(&wanted, names.iter().map(String::as_str));
        Failure::because(format!("`{wanted}` is neither a file nor an exercise of the course: {advice}"))
    })
}

fn collect(path: &Path, language: Language, depth: u32, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    if path.is_file() {
        found.push(path.into());
        return Ok(());
    }
    let entries = path
        .read_dir()
        .map_err(|error| Failure::because(format!("cannot read `{}`: {error}", path.display())))?;
    let mut entries: Vec<_> = entries
        .flatten()
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .collect();
    entries.sort();
    // Archives made on a Mac hold a hidden twin of each file.
    for (name, path) in entries.iter().filter(|(name, _)| !name.starts_with('.')) {
        if if path.is_dir() { depth > 0 } else { path.is_file() && Language::of(name) == Some(language) } {
            collect(path, language, depth.saturating_sub(1), found)?;
        }
    }
    Ok(())
}

/// A file that cannot be read fails, and the rest of the class is still graded.
fn grade(engine: &mut Engine, exercise: &str, path: &Path) -> Result<Row, Failure> {
    let file = path.display().to_string();
    let answer = match read_text(path, SOURCE_BYTES as u64) {
        Ok(answer) => vec![answer],
        Err(finding) => {
            return Ok(Row { file, inputs_passed: 0, reason: Some((finding.message.clone(), None)) });
        }
    };
    let sources = Sources::new(&Project { files: answer.clone(), ..Project::default() });
    let grading = engine.ask(Grade { exercise: exercise.into(), answer })?;
    let line = |span: Option<warpscope_base::source::Span>| {
        span.filter(|it| it.file == FileId::MAIN).map(|it| sources.line(it))
    };
    Ok(Row {
        file,
        inputs_passed: grading.passed.len(),
        reason: grading.flaw.map(|flaw| (flaw.message, line(flaw.span))),
    })
}

fn print(engine: &Engine, exercise: &Exercise, rows: &[Row]) {
    let passed = rows.iter().filter(|row| row.reason.is_none()).count();
    if engine.json {
        let answer = |row: &Row| {
            let (reason, line) = row.reason.clone().unzip();
            json!({ "file": row.file, "passed": reason.is_none(), "inputs_passed": row.inputs_passed, "reason": reason, "line": line.flatten() })
        };
        let answers: Json = rows.iter().map(answer).collect();
        let inputs = exercise.settings.inputs.len();
        return result::print(
            &json!({ "exercise": exercise.title, "inputs": inputs, "passed": passed, "answers": answers })
                .to_string(),
        );
    }
    for Row { file, inputs_passed, reason } in rows {
        result::print(&match reason {
            None => format!("pass  {file}"),
            Some((reason, Some(line))) => {
                format!("FAIL  {file}:{line}: input {}: {reason}", inputs_passed + 1)
            }
            Some((reason, None)) => format!("FAIL  {file}: input {}: {reason}", inputs_passed + 1),
        });
    }
    result::print(&format!("{passed} of {} passed", rows.len()));
}
