//! Benchmarks: of a user's program, and of the suite.

mod program;
mod replay;
mod sampling;
mod subject;
mod suite;
mod sweep;
mod verify;

use warpscope_protocol::bench::{Measure, MeasureWorkload, Parameters, Workloads};

crate::service::routes!(Measure, Parameters, Workloads, MeasureWorkload);
