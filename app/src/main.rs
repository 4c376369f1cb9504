//! The Warpscope page. It holds the views, and never runs a program: workers do.
//!
//! `state`, `engine`, `run`, `editor`, `shell` and `widgets` are the frame. Every other module is a feature, which
//! adds its tabs, buttons and commands to the frame in its `install`.

mod arrays;
mod assembly;
mod bench;
mod check;
mod controls;
mod debug;
mod editor;
mod engine;
mod fields;
mod forms;
mod gallery;
mod ide;
mod lessons;
mod local_files;
mod notices;
mod output;
mod pictures;
mod projects;
mod queues;
mod refit;
mod run;
mod running;
mod shell;
mod state;
mod wgsl_form;
mod wgsl_tools;
mod widgets;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(|| {
        let features = [
            state::install,
            shell::install,
            editor::install,
            run::install,
            refit::install,
            running::install,
            output::install,
            projects::install,
            gallery::install,
            ide::install,
            fields::install,
            arrays::install,
            controls::install,
            pictures::install,
            debug::install,
            check::install,
            assembly::install,
            wgsl_tools::install,
            queues::install,
            bench::install,
            lessons::install,
        ];
        features.iter().for_each(|install| install());
        shell::view(editor::view)
    });
}
