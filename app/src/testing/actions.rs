//! What the buttons of the Tests tab do.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use warpscope_base::finding::Moment;
use warpscope_base::machine::Schedule;
use warpscope_base::source::{Project, SourceFile};
use warpscope_base::words::count;
use warpscope_launch::recording::Actions;
use warpscope_launch::{Recording, case, files};
use warpscope_protocol::Failure;
use warpscope_protocol::run::Device;
use warpscope_protocol::testing::{Home, RunTest, Tally, Test, Update};

use super::opened::{self, Opened, TOPIC};
use super::results::{self, Outcome, TESTING};
use crate::notices::{self, Notice};
use crate::projects::{self, Undo};
use crate::run::{self, Bookmark, Controller};
use crate::shell;
use crate::state::{Tone, app};

pub const TESTS_TAB: &str = "Tests";

/// Those that the filter lets through.
pub fn run_all() {
    shell::show_tab(TESTS_TAB);
    run(untrack(results::shown).into_iter().map(|entry| entry.test).collect());
}

pub fn run(tests: Vec<Test>) {
    if tests.is_empty() {
        return app().say(Tone::Plain, "There is no test to run");
    }
    alone(async move {
        let project = app().project.get_untracked();
        // So that a run that is stopped leaves no earlier verdict standing among its own.
        TESTING.outcomes.write().retain(|name, _| tests.iter().all(|test| test.name != *name));
        let mut tally = Tally::default();
        for (index, test) in tests.iter().enumerate() {
            let label = format!("Testing {} ({} of {})", test.name, index + 1, tests.len());
            let outcome = ask(&label, test.in_project(&project), false).await?;
            tally.add(&outcome.report);
            keep(test, outcome);
        }
        app().say(if tally.failed == 0 { Tone::Good } else { Tone::Error }, format!("Tests: {tally}"));
        Ok(())
    });
}

/// Makes a case of the launch, which expects what the program gives now.
pub fn add() {
    alone(async {
        let project = projects::hidden_in(&app().project.get_untracked());
        let test = Test { name: free_name(&project), launch: case::of_launch(&project)?, home: Home::File };
        let mut outcome = ask("Recording a test", test.in_project(&project), true).await?;
        if let Some(update) = &outcome.report.update {
            update.apply(&mut outcome.project);
        } else if let Some(reason) = outcome.report.headline() {
            let text = format!("No test was added, since it would fail: {reason}.");
            notices::notify(Notice::new(TOPIC, Tone::Error, text));
            app().say(Tone::Error, "No test was added");
            return Ok(());
        }

        let mut with_test = Project::clone(&app().project.read_untracked());
        case::adopt(&mut with_test, &test.name, outcome.project.clone());
        let values = count(outcome.report.compared, "value");
        let text = format!("Added {}. It expects the {values} that the launch gives now.", test.name);
        replace_project(with_test, text);
        keep(&test, outcome);
        Ok(())
    });
}

/// Has a test expect what the program gives now.
pub fn update(test: Test) {
    alone(async move {
        let label = format!("Updating {}", test.name);
        let mut outcome = ask(&label, test.in_project(&app().project.get_untracked()), true).await?;
        let is_listed = TESTING.entries.read_untracked().iter().any(|entry| entry.test == test);
        let is_current = is_listed && outcome.is_of(&test, &app().project.read_untracked());
        match outcome.report.update.clone() {
            Some(update) if is_current => {
                update.apply(&mut outcome.project);
                untrack(|| store_update(&test, &update));
            }
            Some(_) => app().say(Tone::Warning, "Not updated: the project changed while the test ran"),
            None => app().say(Tone::Warning, "Not updated: other values would not make this test pass"),
        }
        keep(&test, outcome);
        Ok(())
    });
}

fn store_update(test: &Test, update: &Update) {
    if test.home == Home::Launch {
        opened::close();
    }
    let mut project = Project::clone(&app().project.read());
    if test.home == Home::Launch {
        update.apply(&mut project);
    } else {
        for file in &update.files {
            case::put_data(&mut project, file.clone());
        }
        case::keep(&mut project, &SourceFile::new(&test.name, &update.launch));
    }
    replace_project(project, format!("{} now expects what the program gives.", test.name));
    opened::follow(&Test { launch: update.launch.clone(), ..test.clone() });
}

/// With the data that nothing else names.
pub fn remove(test: &Test) {
    if Opened::now().is_some_and(|opened| opened.test == test.name) {
        opened::close();
    }
    let mut project = Project::clone(&app().project.read());
    project.data.retain(|file| file.name != test.name);
    let launches = [project.launch.text.clone(), opened::with_own_launch().launch.text.clone()];
    let mut needed = case::files_of_cases(&project);
    needed.extend(launches.iter().flat_map(|launch| case::named_files(launch)).map(|used| used.file));
    for used in case::named_files(&test.launch) {
        project.data.retain(|file| file.name != used.file || needed.contains(&file.name));
    }
    replace_project(project, format!("Removed {}.", test.name));
}

/// Opens the test, and the debugger at a moment of its run. `actions` are what Check added to that.
pub fn inspect(test: &Test, actions: Actions, schedule: Option<Schedule>, moment: Moment) {
    opened::open(test);
    let recording = Recording::new(app().project.get_untracked(), actions);
    run::intend(|controller| controller.debug_at(Bookmark::simulated(recording, schedule, moment)));
}

/// Does some work with the run worker, unless other such work is going on.
fn alone(work: impl Future<Output = Result<(), Failure>> + 'static) {
    if TESTING.is_running.get_untracked() {
        return;
    }
    TESTING.is_running.set(true);
    run::intend(Controller::hold);
    spawn_local(async {
        let opened = app().opened.get_untracked();
        if let Err(failure) = work.await
            && opened == app().opened.get_untracked()
        {
            app().say_failure(&failure);
        }
        TESTING.is_running.set(false);
    });
}

async fn ask(label: &str, project: Project, updates: bool) -> Result<Outcome, Failure> {
    let is_on_gpu = untrack(|| TESTING.wants_gpu.get() && run::state().has_gpu());
    let device = if is_on_gpu { Device::Gpu } else { Device::Simulator };
    let max_steps = app().max_steps.get_untracked();
    let question = RunTest { project: project.clone(), device, max_steps, updates, ..RunTest::default() };
    Ok(Outcome { report: run::errand(label, question).await?, project, device })
}

fn keep(test: &Test, mut outcome: Outcome) {
    // It has been applied, or never will be.
    outcome.report.update = None;
    TESTING.outcomes.write().insert(test.name.clone(), Arc::new(outcome));
}

/// "sum.test.json", or "sum.test (2).json".
fn free_name(project: &Project) -> String {
    let main = project.files.first().map_or("", |file| &file.name);
    let file = main.rsplit('/').next().unwrap_or(main);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    files::free_name(&format!("{stem}.test.json"), |name| project.data.iter().any(|file| file.name == name))
}

fn replace_project(project: Project, what_happened: String) {
    Undo::replace_project(project).offer(Notice::new(TOPIC, Tone::Good, what_happened));
    app().say(Tone::Plain, "Ready");
}
