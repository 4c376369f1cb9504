//! Check and Compare: the runs that they make, and the findings put together.

mod answer;
mod compare;
mod coverage;
mod cures;
mod reruns;

use warpscope_protocol::check::{Check, Compare};

pub(crate) use self::answer::{Options, check};
pub(crate) use self::compare::{advise, check_tolerance, last_store};

crate::service::routes!(Check, Compare);
