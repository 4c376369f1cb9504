//! A run's driver, kept in a type that remembers whether it is a script's.

use std::ops::{Deref, DerefMut};

use warpscope_base::driver::Driver;
use warpscope_host::Host;

use crate::program::Executable;

/// The runtime sees only the [`Driver`] in it.
pub(crate) enum CpuSide {
    /// The panel and the benchmarks ask more of a script than of any driver: its scene, its conditions, its arrays.
    Script(Box<Host>),
    Other(Box<dyn Driver>),
}

impl CpuSide {
    /// At the program's start. `simulated_kernels` are those to keep off the GPU.
    pub fn of(program: &Executable, simulated_kernels: &[(String, u32)]) -> Self {
        match program.script() {
            Some(launch) => Self::Script(Box::new(launch.host(simulated_kernels))),
            None => Self::Other(program.driver(simulated_kernels)),
        }
    }

    pub fn as_host(&self) -> Option<&Host> {
        match self {
            Self::Script(host) => Some(host),
            Self::Other(_) => None,
        }
    }

    pub fn host(&mut self) -> Option<&mut Host> {
        match self {
            Self::Script(host) => Some(host),
            Self::Other(_) => None,
        }
    }
}

impl Deref for CpuSide {
    type Target = dyn Driver;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Script(host) => &**host,
            Self::Other(driver) => &**driver,
        }
    }
}

impl DerefMut for CpuSide {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Script(host) => &mut **host,
            Self::Other(driver) => &mut **driver,
        }
    }
}
