//! Check and Compare, the list of every finding, coverage, and the profile.

mod actions;
mod compare;
mod coverage;
mod entries;
mod findings;
mod list;
mod occupancy;
mod pictures;
mod profile;
mod row;

use leptos::prelude::*;

use self::actions::check_as_asked;
use crate::shell::{self, Command, Slot};
use crate::widgets::{icon, icons};

pub fn install() {
    findings::install();
    profile::install();
    occupancy::install();
    coverage::install();
    compare::install();
    Command::new("Check", check_as_asked).keys("Ctrl+Shift+Enter").add();
    shell::add(Slot::BarMiddle, 20, || {
        view! {
            <button class="quiet" title="Find races and faults on the simulator (Ctrl+Shift+Enter)" on:click=|_| check_as_asked()>
                {icon(icons::SHIELD)} "Check"
            </button>
        }
    });
}
