//! The debugger. The run worker holds the recording; the page holds where the user stands and asks for windows.

mod bar;
mod breakpoints;
mod canvas;
mod export;
mod in_view;
mod inputs;
mod kernels;
mod link;
mod marks;
mod memory;
mod saved;
mod session;
mod threads;
mod timeline;
mod variables;

use leptos::prelude::*;
pub use session::is_open;

use crate::shell::{Dock, Tab};

pub fn install() {
    session::install();
    bar::install();
    breakpoints::install();
    export::install();
    kernels::install();
    link::install();
    saved::install();
    marks::install();
    timeline::install();
    memory::install();
    let tabs: [(_, _, _, fn() -> AnyView); 6] = [
        (Dock::Side, 40, "Threads", threads::view),
        (Dock::Side, 41, "Grid", timeline::grid),
        (Dock::Side, 42, "Watch", variables::view),
        (Dock::Output, 40, "Memory", memory::view),
        (Dock::Bottom, 30, "Timeline", timeline::view),
        (Dock::Bottom, 31, "Breakpoints", breakpoints::view),
    ];
    for (dock, order, title, view) in tabs {
        Tab::new(dock, order, title, view).when(is_open).add();
    }
}
