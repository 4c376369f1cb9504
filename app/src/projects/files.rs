//! Files coming in, by the picker or by a drop, and going out as downloads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value as Json;
use warpscope_base::language::{Facts, LanguageId};
use warpscope_base::source::{DataFile, FileId, Project, SourceFile};
use warpscope_base::words;
use warpscope_data::FileFormat;
use warpscope_data::folder::is_zip;
use warpscope_launch::capture::is_capture;
use warpscope_launch::{case, files};
use warpscope_protocol::link::{self, Refusal, Shared};

use super::opening::{self, with_plain_line_ends};
use super::undo::Undo;
use super::{captures, current, folders, following};
use crate::editor;
use crate::local_files;
use crate::notices::{self, Notice};
use crate::shell::{Command, Menu};
use crate::state::{Tone, app};

const NEW_SCRIPT: &str = include_str!("../../../shaders/templates/main.cs");
const NEW_WGSL: &str = include_str!("../../../shaders/templates/main.wgsl");
const NEW_ASSEMBLY: &str = include_str!("../../../shaders/templates/main.tgpu");

/// A name and its bytes.
type File = (String, Vec<u8>);
type Taker = Rc<dyn Fn(&mut Vec<File>)>;

thread_local! {
    static TAKERS: RefCell<Vec<Taker>> = RefCell::default();
}

fn endings() -> Vec<String> {
    let others =
        [".json", ".md", ".zip", local_files::INSPECTOR_ENDING].into_iter().chain(FileFormat::endings());
    source_endings().into_iter().chain(others.map(String::from)).collect()
}

pub fn source_endings() -> Vec<String> {
    let endings_of = |facts: &'static Facts| std::iter::once(&facts.ending).chain(facts.other_endings);
    let endings = LanguageId::ALL.iter().flat_map(|language| endings_of(language.facts()));
    endings.map(|ending| format!(".{ending}")).collect()
}

/// Offers the files of each drop or choice to a feature, which takes out those that are for it.
pub fn on_files(take: impl Fn(&mut Vec<File>) + 'static) {
    TAKERS.with_borrow_mut(|all| all.push(Rc::new(take)));
}

/// Files sorted by what they are.
#[derive(Default)]
struct Incoming {
    whole: Option<Shared>,
    sources: Vec<SourceFile>,
    launch: Option<String>,
    cases: Vec<SourceFile>,
    data: Vec<DataFile>,
}

/// What becomes of files whose endings say nothing.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Refused,
    /// A shader can include any text.
    Sources,
    /// A script can read any file.
    Data,
}

impl Incoming {
    fn sort(given: Vec<File>, others: Others) -> Result<Self, String> {
        let mut incoming = Self::default();
        for (name, bytes) in given {
            if LanguageId::of(&name).is_some() {
                incoming.sources.push(as_text(&name, &bytes)?);
            } else if is_json(&name) && !(others == Others::Data && is_plain_json(&bytes)) {
                incoming.take_json(&name, &bytes)?;
            } else if FileFormat::of(&name).is_ok() || others == Others::Data {
                let is_taken = |name: &str| incoming.data.iter().any(|other| other.name == name);
                let name = files::free_name(&name, is_taken);
                incoming.data.push(DataFile { name, bytes: bytes.into() });
            } else if others == Others::Sources && str::from_utf8(&bytes).is_ok() {
                incoming.sources.push(as_text(&name, &bytes)?);
            } else {
                return Err(format!("Warpscope cannot open {name}. It takes {}.", endings().join(", ")));
            }
        }
        incoming.launch_lone_case();
        Ok(incoming)
    }

    /// A whole project, a test case, or a launch.
    fn take_json(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        match link::from_json(bytes) {
            Ok(shared) => self.whole = Some(shared),
            Err(Refusal::NotOurs) => self.take_launch(as_text(name, bytes)?),
            // A launch with a slip in it is mended in the editor, which shows where.
            Err(Refusal::Damaged(_)) if !as_text(name, bytes)?.text.contains("\"warpscope\"") => {
                self.take_launch(as_text(name, bytes)?);
            }
            Err(refusal) => return Err(format!("{name} {refusal}.")),
        }
        Ok(())
    }

    fn take_launch(&mut self, file: SourceFile) {
        if case::is_case(&file.text) {
            self.cases.push(file);
        } else {
            self.launch = Some(file.text);
        }
    }

    /// A case is a launch too, so one that comes alone is run as well as kept.
    fn launch_lone_case(&mut self) {
        if let ([case], None) = (&self.cases[..], &self.launch) {
            self.launch = Some(case.text.clone());
        }
    }

    /// Files replace those of the same name.
    fn add_to(self, project: &mut Project) -> Result<(), String> {
        for file in self.sources {
            match project.files.iter_mut().find(|old| old.name == file.name) {
                Some(old) => *old = file,
                None => project.files.push(file),
            }
        }
        for file in self.data {
            case::put_data(project, file);
        }
        for file in &self.cases {
            case::keep(project, file);
        }
        if let Some(launch) = self.launch {
            project.launch.text = launch;
        }
        link::check_size(project).map_err(|refusal| format!("The project {refusal}."))
    }
}

/// Whether it is sound JSON, and neither a project nor a script's launch.
fn is_plain_json(bytes: &[u8]) -> bool {
    const KEYS: [&str; 7] = ["warpscope", "set", "call", "frames", "subgroup_size", "source", "expect"];
    match serde_json::from_slice(bytes) {
        Ok(Json::Object(members)) => {
            !members.is_empty() && KEYS.iter().all(|key| !members.contains_key(*key))
        }
        other => other.is_ok(),
    }
}

fn as_text(name: &str, bytes: &[u8]) -> Result<SourceFile, String> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(SourceFile::new(name, &with_plain_line_ends(text))),
        Err(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}

/// Whether a class in it derives from `Script`, which makes it the main one of several.
fn holds_script(file: &SourceFile) -> bool {
    file.text.split(':').skip(1).any(|after_colon| {
        let after_base = after_colon.trim_start().strip_prefix("Script");
        after_base.is_some_and(|rest| rest.trim_start().starts_with(['{', '/']))
    })
}

/// Programs become a new project; a launch or data alone join the open one.
fn open(mut given: Vec<File>) -> Result<(), String> {
    if needs_searching(&given) {
        folders::open(given);
        return Ok(());
    }
    for take in TAKERS.with_borrow(Vec::clone) {
        take(&mut given);
    }
    if given.is_empty() {
        return Ok(());
    }
    let others = if is_for_a_reader(&given) { Others::Data } else { Others::Refused };
    let mut incoming = Incoming::sort(given, others)?;
    incoming.sources.sort_by_key(|file| !holds_script(file));
    let mut shared = match (incoming.whole.take(), incoming.sources.first()) {
        (Some(shared), _) => shared,
        (None, Some(main)) => {
            let first_case = incoming.cases.first().map_or("", |case| &case.text);
            Shared::from(Project::single(&main.name, "").with_launch(first_case))
        }
        (None, None) => return add_to_open_project(incoming),
    };
    refuse_second_program(&incoming.sources, shared.project.language())?;
    incoming.add_to(&mut shared.project)?;
    if is_capture(&shared.project) {
        captures::open_capture(shared);
    } else {
        opening::open_and_run(shared);
    }
    Ok(())
}

/// Whether they are for a script that reads files: one among them, or else the open one.
fn is_for_a_reader(given: &[File]) -> bool {
    let sources = given.iter().filter(|(name, _)| LanguageId::of(name).is_some());
    let files: Vec<SourceFile> = sources.filter_map(|(name, bytes)| as_text(name, bytes).ok()).collect();
    if files.is_empty() {
        return files::reads_files(&app().project.read_untracked());
    }
    files::reads_files(&Project { files, ..Project::default() })
}

/// Whether the engine has to find the program among them, and what it includes.
fn needs_searching(given: &[File]) -> bool {
    let is_shader =
        |name: &str| LanguageId::of(name).is_some_and(|language| language.capabilities().is_shader);
    let is_code = |name: &str| !is_json(name) && FileFormat::of(name).is_err();
    let code: Vec<&str> = given.iter().map(|(name, _)| name.as_str()).filter(|name| is_code(name)).collect();
    let has_folder = given.iter().any(|(name, _)| name.contains('/') || is_zip(name));
    has_folder || (code.len() > 1 && code.into_iter().any(is_shader))
}

fn is_json(name: &str) -> bool {
    name.to_lowercase().ends_with(".json")
}

fn refuse_second_program(sources: &[SourceFile], language: Option<LanguageId>) -> Result<(), String> {
    let has_several_files = language.is_some_and(|language| language.capabilities().has_several_files);
    for other in sources.iter().skip(1) {
        if !has_several_files || LanguageId::of(&other.name) != language {
            return Err(format!("{} is a second program. Open one at a time.", other.name));
        }
    }
    Ok(())
}

fn add_to_open_project(incoming: Incoming) -> Result<(), String> {
    let mut project = Project::clone(&app().project.read_untracked());
    let known = names_of(&project.files, &project.data);
    let names = [names_of(&incoming.sources, &incoming.data), names_of(&incoming.cases, &[])].concat();
    let (mut replaced, mut added): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| known.contains(name));
    if incoming.launch.is_some() {
        if project.launch.text.trim().is_empty() {
            added.push("the launch".into());
        } else {
            replaced.push("the launch".into());
        }
    }
    let mut unused = names_of(&[], &incoming.data);

    incoming.add_to(&mut project)?;
    let mut used = case::files_of_cases(&project);
    used.extend(files::uses(&project).into_iter().map(|used| used.file));
    // A script may compute the names of the files that it reads.
    let is_reader = files::reads_files(&project);
    unused.retain(|name| !is_reader && !used.contains(name));

    let tone = if unused.is_empty() { Tone::Good } else { Tone::Warning };
    let notice = Notice::new("files", tone, describe_addition(&added, &replaced, &unused));
    Undo::replace_project(project).offer(notice);
    Ok(())
}

fn names_of(sources: &[SourceFile], data: &[DataFile]) -> Vec<String> {
    let source_names = sources.iter().map(|file| file.name.clone());
    source_names.chain(data.iter().map(|file| file.name.clone())).collect()
}

fn describe_addition(added: &[String], replaced: &[String], unused: &[String]) -> String {
    let mut sentences = Vec::new();
    if !added.is_empty() {
        sentences.push(format!("Added {} to this project.", words::list(added)));
    }
    if !replaced.is_empty() {
        sentences.push(format!("Replaced {}.", words::list(replaced)));
    }
    if !unused.is_empty() {
        let advice = "name it in the launch, or drop it on an array in Controls";
        sentences.push(format!("Nothing uses {} yet: {advice}.", words::list(unused)));
    }
    sentences.join(" ")
}

fn report(outcome: Result<(), String>) {
    if let Err(problem) = outcome {
        notices::notify(Notice::new("files", Tone::Error, problem));
    }
}

/// Asks for files to add to the open project.
pub fn pick_additions() {
    let others = if untrack(|| app().language_can(|can| can.is_shader)) {
        Others::Sources
    } else if untrack(|| app().language_can(|can| can.has_host_code)) {
        Others::Data
    } else {
        Others::Refused
    };
    let accepted = if others == Others::Refused { endings().join(",") } else { String::new() };
    local_files::pick_files(&accepted, true, move |given| {
        report(Incoming::sort(given, others).and_then(|incoming| match incoming.whole {
            Some(_) => Err("That is a whole project: use File, Open.".into()),
            None => add_to_open_project(incoming),
        }));
    });
}

pub fn download_file(id: FileId) {
    let sources = app().sources.get_untracked();
    let file =
        if id == FileId::LAUNCH { current::snapshot().project.launch } else { sources.file(id).clone() };
    local_files::download(&file.name, file.text.as_bytes());
}

pub fn open_new_shader() {
    opening::open_new("Untitled", Project::single("main.wgsl", NEW_WGSL), BTreeMap::new());
}

pub fn install() {
    on_files(captures::take_inspector_file);
    let templates = [
        ("New script", "main.cs", NEW_SCRIPT),
        ("New WGSL shader", "main.wgsl", NEW_WGSL),
        ("New assembly program", "main.tgpu", NEW_ASSEMBLY),
    ];
    for (title, name, text) in templates {
        let start = move || opening::open_new("Untitled", Project::single(name, text), BTreeMap::new());
        Command::new(title, start).menu(Menu::File).starts_group(name == "main.cs").add();
    }
    let pick = || local_files::pick_files(&endings().join(","), true, |given| report(open(given)));
    Command::new("Open…", pick).keys("Ctrl+O").menu(Menu::File).starts_group(true).add();
    folders::install();
    following::install();
    Command::new("Download this file", || download_file(untrack(editor::shown_file))).menu(Menu::File).add();
    Command::new("Download project", current::download_project).menu(Menu::File).add();
    take_drops();
}

fn take_drops() {
    let has_files = |event: &web_sys::DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
        }
    });
    window_event_listener(ev::drop, move |event| {
        if let Some(transfer) = event.data_transfer()
            && has_files(&event)
        {
            event.prevent_default();
            let given = local_files::read_drop(&transfer);
            spawn_local(async { report(given.await.and_then(open)) });
        }
    });
}
