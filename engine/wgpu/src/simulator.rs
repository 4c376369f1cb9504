//! The options, and the instance that is made of them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use warpscope_base::finding::Kind;
use warpscope_base::machine::{Order, Schedule};
use warpscope_checks::allow::kind_named;
use warpscope_sanitizer::{Policy, Sanitizer, Settings};
use warpscope_webgpu::{self as webgpu, MakeWatcher, Rules};

use crate::finding::Finding;
use crate::locked;
use crate::reporter::{Findings, OnError, Reporter, tell};

/// Options for instances, and what their devices have found. Clones share the findings.
#[derive(Clone)]
#[must_use]
pub struct Simulator {
    subgroup_size: u32,
    seed: Option<u64>,
    max_steps: Option<u64>,
    is_checked: bool,
    on_error: OnError,
    allowed: Vec<String>,
    denied: Vec<String>,
    /// Each device has its own, so that no test hears of another's.
    devices: Arc<Mutex<Vec<Findings>>>,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl Simulator {
    /// Checks every dispatch, and panics in a submit that has an error.
    pub fn new() -> Self {
        Self {
            subgroup_size: webgpu::Options::default().schedule.subgroup_size,
            seed: None,
            max_steps: None,
            is_checked: true,
            on_error: OnError::Panic,
            allowed: Vec::new(),
            denied: Vec::new(),
            devices: Arc::default(),
        }
    }

    /// The default is 32.
    ///
    /// # Panics
    /// Unless it is a power of two from 4 to 128.
    #[track_caller]
    pub fn subgroup_size(self, size: u32) -> Self {
        let is_possible = size.is_power_of_two() && (4..=128).contains(&size);
        assert!(is_possible, "a subgroup's size is a power of two from 4 to 128, not {size}");
        Self { subgroup_size: size, ..self }
    }

    /// Runs workgroups and warps in an order that the seed decides.
    pub fn shuffled(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Ends a dispatch with an error after so many statements, summed over its threads.
    pub fn max_steps(self, steps: u64) -> Self {
        Self { max_steps: Some(steps), ..self }
    }

    /// Only runs the work, which is faster. A dispatch that cannot finish is still an error.
    pub fn unchecked(self) -> Self {
        Self { is_checked: false, ..self }
    }

    /// Prints errors and does not panic. A dispatch that cannot finish then loses its device.
    pub fn keep_going(self) -> Self {
        Self { on_error: OnError::Print, ..self }
    }

    /// Silences a kind of finding, such as `same-value-race`, or all `warnings`.
    pub fn allow(mut self, kind: &str) -> Self {
        self.allowed.push(kind.into());
        self
    }

    /// Treats a kind of finding, or all `warnings` or `notes`, as an error. `browser-refuses` is silent unless it is
    /// named here.
    pub fn deny(mut self, kind: &str) -> Self {
        self.denied.push(kind.into());
        self
    }

    /// An instance whose only adapter is the simulator.
    ///
    /// # Panics
    /// If [`allow`](Self::allow) or [`deny`](Self::deny) was given an unknown kind, or both were given the same.
    #[track_caller]
    pub fn instance(&self) -> wgpu::Instance {
        let policy = match self.policy() {
            Ok(policy) => policy,
            Err(mistake) => panic!("{mistake}"),
        };
        let on_error = self.on_error;
        let options = webgpu::Options {
            schedule: self.schedule(),
            max_steps: self.max_steps,
            rules: Rules::Native,
            watcher: if self.is_checked { Some(self.watcher(policy)) } else { None },
            listener: Some(Arc::new(move |notices| tell(&notices, on_error))),
        };
        wgpu::Instance::from_core(webgpu::Simulator::new(options).instance())
    }

    /// Of all that has been submitted so far, device by device. Notes are among them.
    pub fn findings(&self) -> Vec<Finding> {
        locked(&self.devices).iter().flat_map(Findings::all).map(Finding).collect()
    }

    /// Native wgpu takes much that browsers refuse, and a shader with subgroups cannot suit both. So that kind is
    /// allowed too, unless it is denied by name.
    fn policy(&self) -> Result<Policy, String> {
        let mut allowed = self.allowed.clone();
        if !self.denied.iter().any(|name| kind_named(name) == Some(Kind::BrowserRefuses)) {
            allowed.push(Kind::BrowserRefuses.name().into());
        }
        Policy::parse(&allowed, &self.denied)
    }

    fn schedule(&self) -> Schedule {
        let order = match self.seed {
            Some(seed) => Order::Shuffled { lanes: self.subgroup_size, seed },
            None => Order::Fastest,
        };
        Schedule { order, subgroup_size: self.subgroup_size }
    }

    fn watcher(&self, policy: Policy) -> MakeWatcher {
        let variable = std::env::var_os("WARPSCOPE_CAPTURE");
        let capture_folder = variable.filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let settings = Settings { policy, capture: capture_folder.is_some(), ..Settings::default() };
        let devices = self.devices.clone();
        let on_error = self.on_error;
        Arc::new(move || {
            let findings = Findings::new(Sanitizer::new(settings.clone()));
            locked(&devices).push(findings.clone());
            Box::new(Reporter::new(findings, on_error, capture_folder.clone()))
        })
    }
}

impl std::fmt::Debug for Simulator {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Simulator").finish_non_exhaustive()
    }
}
