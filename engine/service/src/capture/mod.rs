//! Captures of an application's work: listing their dispatches, comparing with what the GPU left, cutting one
//! dispatch out, and importing WebGPU Inspector's.

mod compare;
mod cut;
mod inspector;
mod list;
mod range_map;
mod replay;
mod writers;

use warpscope_protocol::capture::{CompareCapture, CutCapture, ImportCapture, ListDispatches};

crate::service::routes!(ListDispatches, CompareCapture, CutCapture, ImportCapture);
