//! A script's fields as the page knows them: what they are, what they hold, and how a change reaches the launch and
//! the run. It has no views: `controls`, `arrays` and `pictures` show them.

pub mod actions;
mod model;
mod outputs;
pub mod settings;

pub use model::model;
pub use outputs::{Elements, elements, output};

pub fn install() {
    model::install();
    settings::install();
}
