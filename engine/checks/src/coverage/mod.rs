//! Which of a program's statements and branches ran, from what a machine announces and the program's inventory.

mod measure;
mod notes;
mod visits;

pub use self::measure::measure;
pub use self::notes::notes;
pub use self::visits::Visits;
