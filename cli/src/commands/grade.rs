//! `warpscope grade`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value as Json, json};
use warpscope_base::language::LanguageId;
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{Project, SourceFile, Sources};
use warpscope_base::words::{count, suggest};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::{Course, Exercise, Seal};
use warpscope_protocol::link;

use super::grade_one::{Flaw, Row, grade_apart};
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
    let rows: Vec<Row> = paths.iter().map(|path| grade_apart(&sealed, path, timeout)).collect();
    if engine.json {
        print_json(&exercise, &rows);
    } else {
        print_table(&rows);
    }
    Ok(if rows.iter().all(Row::has_passed) { Status::Ran } else { Status::Fault })
}

fn exercise_file(engine: &mut Engine, path: &Path) -> Result<SourceFile, Failure> {
    if path.is_file() || path.extension().is_some() {
        return Ok(read_text(path, SOURCE_BYTES as u64)?);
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

    for (name, path) in entries {
        // Archives made on a Mac hold a hidden twin of each file.
        if name.starts_with('.') {
            continue;
        }
        if path.is_dir() && depth > 0 {
            find_answers(&path, language, depth - 1, found)?;
        } else if path.is_file() && LanguageId::of(&name) == Some(language) {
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
