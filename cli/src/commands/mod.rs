//! One file for each command.

pub mod bench;
pub mod check;
pub mod emit;
pub mod export;
pub mod grade;
pub mod link;
pub mod open;
pub mod queues;
pub mod record;
pub mod run;
pub mod test;
