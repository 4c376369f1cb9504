//! The debugger. The run worker holds the recording; the page holds where the user stands and asks for windows.

mod bar;
mod breakpoints;
mod chart;
mod export;
mod history;
mod in_view;
mod inputs;
mod kernels;
mod link;
mod marks;
mod memory;
mod moves;
mod saved;
mod session;
mod threads;
mod timeline;
mod variables;

pub use session::is_open;

use crate::shell::{Dock, Tab};

pub fn install() {
    session::install();
    moves::install();
    bar::install();
    breakpoints::install();
    export::install();
    kernels::install();
    link::install();
    saved::install();
    marks::install();
    timeline::install();
    memory::install();

    Tab::new(Dock::Side, 40, "Threads", threads::view).when(is_open).add();
    Tab::new(Dock::Side, 41, "Grid", timeline::grid).when(is_open).add();
    Tab::new(Dock::Side, 42, "Watch", variables::view).when(is_open).add();
    Tab::new(Dock::Output, 40, "Memory", memory::view).when(is_open).add();
    Tab::new(Dock::Bottom, 30, "Timeline", timeline::view).when(is_open).add();
    Tab::new(Dock::Bottom, 31, "Breakpoints", breakpoints::view).when(is_open).add();
}
