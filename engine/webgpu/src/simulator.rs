//! What all the devices of one instance share: options, notices for the user, and a count of the application's calls.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use warpscope_base::machine::{Order, Schedule};
use wgpu_core::device::queue::Queue;
use wgpu_core::device::{Device, DeviceDescriptor, DeviceError};
use wgpu_core::instance::{Adapter, Instance, InstanceBuilder, RequestDeviceError};
use wgpu_types::{Features, InstanceDescriptor, InstanceFlags};

use crate::backend::{self, Api};
use crate::locked;
use crate::watcher::{MakeWatcher, Origin, OriginKind};

#[derive(Clone)]
pub struct Options {
    pub schedule: Schedule,
    /// Of each dispatch. `None` for the default limits.
    pub max_steps: Option<u64>,
    pub rules: Rules,
    pub watcher: Option<MakeWatcher>,
    /// Without one, notices wait for [`Simulator::take_notices`].
    pub listener: Option<Listener>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            schedule: Schedule { order: Order::Fastest, subgroup_size: 32 },
            max_steps: None,
            rules: Rules::Browser,
            watcher: None,
            listener: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// WebGPU's features and validation.
    Browser,
    /// With what native wgpu adds.
    Native,
}

/// Hears a submit's notices on the thread that submitted it, before the submit returns.
pub type Listener = Arc<dyn Fn(Vec<Notice>) + Send + Sync>;

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    Note,
    /// The application's work went wrong.
    Fault,
}

/// A clone is another handle on the same one.
#[derive(Clone)]
pub struct Simulator(Arc<Shared>);

struct Shared {
    options: Options,
    notices: Mutex<Vec<Notice>>,
    refusal: Mutex<Option<String>>,
    has_skipped_rendering: AtomicBool,
    place: Mutex<Option<Arc<str>>>,
    time: AtomicU64,
}

/// Starts the debug markers that carry an [`Origin`] through wgpu, which records a pass only when it is finished.
const MARKER: &str = "\0warpscope ";

/// WebGPU's default, which wgpu leaves at 0.
const DEFAULT_IMMEDIATE_BYTES: u32 = 64;

impl Simulator {
    pub fn new(options: Options) -> Self {
        Self(Arc::new(Shared {
            options,
            notices: Mutex::default(),
            refusal: Mutex::default(),
            has_skipped_rendering: AtomicBool::new(false),
            place: Mutex::default(),
            time: AtomicU64::new(0),
        }))
    }

    /// An instance whose only adapter is the simulator.
    pub fn instance(&self) -> Arc<Instance> {
        // `DEBUG` makes wgpu pass on each shader's text. The simulator checks indirect dispatches itself.
        let mut flags = InstanceFlags::DEBUG;
        flags.set(InstanceFlags::STRICT_WEBGPU_COMPLIANCE, self.options().rules == Rules::Browser);
        let descriptor = InstanceDescriptor { flags, ..InstanceDescriptor::new_without_display_handle() };
        let mut builder = InstanceBuilder::new("warpscope", descriptor, None);
        builder.try_add_custom_hal(Api, |_| Ok(backend::Adapter::new(self.clone())));
        builder.build()
    }

    /// A browser's device, from an adapter of [`Self::instance`]. It has what is WebGPU's and that wgpu takes for
    /// native: immediates, external textures, and subgroups if they are asked for.
    #[expect(unsafe_code)]
    pub fn request_device(
        &self,
        adapter: &Arc<Adapter>,
        asked: &DeviceDescriptor,
    ) -> Result<(Arc<Device>, Arc<Queue>), RequestDeviceError> {
        let mut descriptor = asked.clone();
        adapter.validate_device_descriptor(&mut descriptor)?;
        descriptor.required_features |= asked.required_features & Features::SUBGROUP;
        descriptor.required_features |= Features::IMMEDIATES | Features::EXTERNAL_TEXTURE;
        let limits = &mut descriptor.required_limits;
        limits.max_immediate_size = limits.max_immediate_size.max(DEFAULT_IMMEDIATE_BYTES);

        let open = backend::open(self, limits).map_err(DeviceError::from_hal)?;
        // SAFETY: The device is new, and the simulator has all that the descriptor names.
        unsafe { adapter.create_device_and_queue_from_hal(open.into(), &descriptor) }
    }

    pub fn take_notices(&self) -> Vec<Notice> {
        std::mem::take(&mut locked(&self.0.notices))
    }

    /// Why a browser would refuse the encoder that was just finished, where wgpu takes it. A back end has no way to
    /// raise a validation error, so that is left to the caller.
    pub fn take_refusal(&self) -> Option<String> {
        locked(&self.0.refusal).take()
    }

    pub(crate) fn refuse(&self, reason: String) {
        locked(&self.0.refusal).get_or_insert(reason);
    }

    /// Where the application is, for the writes, unmaps and submits that follow.
    pub fn set_place(&self, place: Option<&str>) {
        *locked(&self.0.place) = place.map(Arc::from);
    }

    /// A debug marker that says where and when the application recorded the command that follows it.
    pub fn marker(&self, place: Option<&str>) -> String {
        format!("{MARKER}{} {}", self.tick(), place.unwrap_or(""))
    }

    pub(crate) fn origin_in_marker(marker: &str) -> Option<Origin> {
        let (time, place) = marker.strip_prefix(MARKER)?.split_once(' ')?;
        let place = if place.is_empty() { None } else { Some(place.into()) };
        Some(Origin { kind: OriginKind::Encoded, place, time: time.parse().ok()?, is_time_exact: true })
    }

    /// Of a command that arrives now, with no marker.
    pub(crate) fn origin(&self, kind: OriginKind) -> Origin {
        let is_this_call = matches!(kind, OriginKind::QueueWrite | OriginKind::MappedWrite);
        let place = if is_this_call { self.place() } else { None };
        Origin { kind, place, time: self.tick(), is_time_exact: kind != OriginKind::Encoded }
    }

    pub(crate) fn place(&self) -> Option<Arc<str>> {
        locked(&self.0.place).clone()
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    /// The first time only.
    pub(crate) fn note_of_rendering(&self) -> Option<Notice> {
        if self.0.has_skipped_rendering.swap(true, Ordering::Relaxed) {
            return None;
        }
        let text =
            "note: render passes are validated and skipped, so what they would write keeps its contents";
        Some(Notice { kind: NoticeKind::Note, text: text.into() })
    }

    pub(crate) fn deliver(&self, notices: Vec<Notice>) {
        if notices.is_empty() {
            return;
        }
        match &self.options().listener {
            Some(listener) => listener(notices),
            None => locked(&self.0.notices).extend(notices),
        }
    }

    fn tick(&self) -> u64 {
        self.0.time.fetch_add(1, Ordering::Relaxed)
    }
}

impl std::fmt::Debug for Simulator {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Simulator").finish_non_exhaustive()
    }
}
