//! Files coming in, by the picker or by a drop, and going out as downloads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::source::{DataFile, FileId, Language, Project, SourceFile};
use warpscope_base::words;
use warpscope_data::FileFormat;
use warpscope_launch::files;
use warpscope_protocol::link::{self, Refusal, Shared};

use super::opening::{self, with_plain_line_ends};
use super::store::Entry;
use super::undo::Undo;
use super::{current, saving};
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

fn endings() -> Vec<&'static str> {
    [".cs", ".wgsl", ".tgpu", ".json", ".md"].into_iter().chain(FileFormat::endings()).collect()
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
    data: Vec<DataFile>,
}

impl Incoming {
    fn sort(given: Vec<File>) -> Result<Self, String> {
        let mut incoming = Self::default();
        for (name, bytes) in given {
            let text = || match str::from_utf8(&bytes) {
                Ok(text) => Ok(SourceFile::new(&name, &with_plain_line_ends(text))),
                Err(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
            };
            match name.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
                _ if Language::of(&name).is_some() => incoming.sources.push(text()?),
                "json" => match link::from_json(&bytes) {
                    Ok(shared) => incoming.whole = Some(shared),
                    Err(Refusal::NotOurs) => incoming.launch = Some(text()?.text),
                    // A launch with a slip in it is mended in the editor, which shows where.
                    Err(Refusal::Damaged(_)) if !text()?.text.contains("\"warpscope\"") => {
                        incoming.launch = Some(text()?.text);
                    }
                    Err(refusal) => return Err(format!("{name} {refusal}.")),
                },
                _ if FileFormat::of(&name).is_ok() => {
                    let name =
                        files::free_name(&name, |name| incoming.data.iter().any(|other| other.name == name));
                    incoming.data.push(DataFile { name, bytes });
                }
                _ => return Err(format!("Warpscope cannot open {name}. It takes {}.", endings().join(", "))),
            }
        }
        Ok(incoming)
    }

    /// Files replace those of the same name.
    fn add_to(self, project: &mut Project) -> Result<(), String> {
        for file in self.sources {
            match project.files.iter_mut().find(|it| it.name == file.name) {
                Some(old) => *old = file,
                None => project.files.push(file),
            }
        }
        for file in self.data {
            match project.data.iter_mut().find(|old| old.name == file.name) {
                Some(old) => *old = file,
                None => project.data.push(file),
            }
        }
        if let Some(launch) = self.launch {
            project.launch.text = launch;
        }
        link::check_size(project).map_err(|refusal| format!("The project {refusal}."))
    }
}

/// Whether a class in it derives from `Script`, which makes it the main one of several.
fn holds_script(file: &SourceFile) -> bool {
    let bases = file.text.split(':').skip(1).filter_map(|it| it.trim_start().strip_prefix("Script"));
    bases.into_iter().any(|rest| rest.trim_start().starts_with(['{', '/']))
}

/// Programs become a new project; a launch or data alone join the open one.
fn open(mut given: Vec<File>) -> Result<(), String> {
    TAKERS.with_borrow(Vec::clone).iter().for_each(|take| take(&mut given));
    if given.is_empty() {
        return Ok(());
    }
    let mut incoming = Incoming::sort(given)?;
    incoming.sources.sort_by_key(|file| !holds_script(file));
    let mut shared = match (incoming.whole.take(), incoming.sources.first()) {
        (Some(shared), _) => shared,
        (None, Some(main)) => Shared::from(Project::single(&main.name, "")),
        (None, None) => return add_sorted(incoming),
    };
    let language = shared.project.language();
    if let Some(other) = incoming
        .sources
        .iter()
        .skip(1)
        .find(|it| language != Some(Language::Script) || Language::of(&it.name) != language)
    {
        return Err(format!(
            "{} is a second program. Open one at a time: only a script has several files.",
            other.name
        ));
    }
    incoming.add_to(&mut shared.project)?;
    // To open a file is to ask for its run, on the chosen device.
    opening::show(None, Entry::new(shared, true));
    saving::save();
    crate::run::intend(crate::run::Controller::run);
    Ok(())
}

fn add_sorted(incoming: Incoming) -> Result<(), String> {
    let mut project = Project::clone(&app().project.read_untracked());
    let names = |sources: &[SourceFile], data: &[DataFile]| -> Vec<String> {
        sources
            .iter()
            .map(|file| file.name.clone())
            .chain(data.iter().map(|file| file.name.clone()))
            .collect()
    };
    let known = names(&project.files, &project.data);
    let (mut replaced, mut added): (Vec<_>, Vec<_>) =
        names(&incoming.sources, &incoming.data).into_iter().partition(|name| known.contains(name));
    if incoming.launch.is_some() {
        if project.launch.text.trim().is_empty() { &mut added } else { &mut replaced }
            .push("the launch".into());
    }
    let mut unused = names(&[], &incoming.data);
    incoming.add_to(&mut project)?;
    let used = files::uses(&project);
    unused.retain(|name| used.iter().all(|used| used.file != *name));

    let sentence = |before: &str, names: &[String], after: &str| {
        (!names.is_empty()).then(|| format!("{before} {}{after}", words::list(names)))
    };
    let sentences = [
        sentence("Added", &added, " to this project."),
        sentence("Replaced", &replaced, "."),
        sentence("Nothing uses", &unused, " yet: name it in the launch, or drop it on an array in Controls."),
    ];
    let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let tone = if unused.is_empty() { Tone::Good } else { Tone::Warning };
    let undo = Undo::replace_project(project);
    notices::notify(Notice::new("files", tone, text).action("Undo", move || undo.apply()));
    Ok(())
}

fn report(outcome: Result<(), String>) {
    if let Err(problem) = outcome {
        notices::notify(Notice::new("files", Tone::Error, problem));
    }
}

/// Asks for files to add to the open project.
pub fn pick_additions() {
    local_files::pick_files(&endings().join(","), true, |given| {
        report(Incoming::sort(given).and_then(|incoming| match incoming.whole {
            Some(_) => Err("That is a whole project: use File, Open.".into()),
            None => add_sorted(incoming),
        }));
    });
}

pub fn download_file(id: FileId) {
    let sources = app().sources.get_untracked();
    let file =
        if id == FileId::LAUNCH { current::snapshot().project.launch } else { sources.file(id).clone() };
    local_files::download(&file.name, file.text.as_bytes());
}

pub fn install() {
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
    Command::new("Download this file", || download_file(untrack(editor::shown_file))).menu(Menu::File).add();
    Command::new("Download project", current::download_project).menu(Menu::File).add();
    let has_files = |event: &web_sys::DragEvent| {
        event.data_transfer().is_some_and(|it| it.types().includes(&"Files".into(), 0))
    };
    window_event_listener(ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
        }
    });
    window_event_listener(ev::drop, move |event| {
        if has_files(&event) {
            event.prevent_default();
            let list = event.data_transfer().and_then(|it| it.files());
            spawn_local(async { report(open(local_files::read_files(list).await)) });
        }
    });
}
