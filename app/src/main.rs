//! The Warpscope page. It holds the views, and never runs a program: workers do.
//!
//! Its modules are in layers, and each uses only those before it:
//!
//! 1. `widgets`: elements and browser services that know nothing of the page.
//! 2. `state`, then `notices`, `local_files` and `forms`: what all views share.
//! 3. `engine`, then `run`: the workers, and the run controller.
//! 4. `shell`, then `editor`: the screen.
//! 5. The features, which are all the other modules. Each adds its tabs, buttons and commands in its `install`.
//!    One may use another, but never in a circle.

mod analysis;
mod arrays;
mod assembly;
mod bench;
mod broken_invariants;
mod capture;
mod check;
mod controls;
mod debug;
mod dialects;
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
mod results;
mod run;
mod running;
mod shell;
mod state;
mod testing;
mod wgsl_form;
mod wgsl_tools;
mod widgets;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(|| {
        // Menus list commands in this order, and a key goes to the first enabled command that has it.
        let features = [
            state::install,
            notices::install,
            broken_invariants::install,
            shell::install,
            editor::install,
            run::install,
            refit::install,
            analysis::install,
            running::install,
            output::install,
            projects::install,
            gallery::install,
            ide::install,
            fields::install,
            dialects::install,
            arrays::install,
            controls::install,
            pictures::install,
            results::install,
            debug::install,
            check::install,
            testing::install,
            capture::install,
            assembly::install,
            wgsl_tools::install,
            queues::install,
            bench::install,
            lessons::install,
        ];
        for install in features {
            install();
        }
        shell::view(editor::view)
    });
}
