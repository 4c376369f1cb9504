//! WebGPU's limits: the defaults, those that a launch raises, and those that are raised because a shader needs them.
//!
//! What a launch's own data and sizes exceed is its author's to raise, and so is a limit that the launch names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value as Json, json};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::limits::{DeviceLimits, Target};
use warpscope_base::reflection::{Entry, SlotKind};
use warpscope_base::source::Span;

use super::Node;
use super::steps::{Request, Size};

const THREADS: &str = "maxComputeInvocationsPerWorkgroup";
const WORKGROUP_BYTES: &str = "maxComputeWorkgroupStorageSize";

/// What no device offers, and what the simulator's own sizes rest on.
const CEILINGS: [(&str, u64); 5] = [
    (THREADS, 4096),
    (WORKGROUP_BYTES, 1 << 20),
    ("maxTextureDimension2D", 1 << 16),
    ("maxTextureDimension3D", 1 << 16),
    ("maxTextureArrayLayers", 1 << 16),
];

/// They are lowered, and not raised.
const ALIGNMENTS: [&str; 2] = ["minStorageBufferOffsetAlignment", "minUniformBufferOffsetAlignment"];
const DEFAULT_ALIGNMENT: u32 = 256;

pub(super) struct Limits {
    /// The defaults, raised by the launch's `limits`.
    pub allowed: DeviceLimits,
    /// The same, by WebGPU's names.
    by_name: Json,
    given: BTreeSet<String>,
    /// A capture's work has been accepted by its own device, whose rules may be looser.
    pub is_capture: bool,
    /// Those of the GPU that it is for. The simulator has none of its own.
    device: Option<Json>,
    /// The most that a shader needs of each limit that is raised for it.
    raised: BTreeMap<&'static str, u64>,
    warnings: BTreeMap<(Span, &'static str), Finding>,
}

/// How much of one limit something takes.
pub(super) struct Need {
    pub limit: &'static str,
    pub amount: u64,
    pub span: Span,
}

fn ceiling(name: &str) -> u64 {
    CEILINGS.iter().find(|(known, _)| *known == name).map_or(1 << 40, |(_, most)| *most)
}

fn read_alignment(node: &Node) -> Result<u64, Finding> {
    let bytes = node.whole(4..=DEFAULT_ALIGNMENT)?;
    if bytes.is_power_of_two() {
        Ok(bytes.into())
    } else {
        Err(node.expected("a power of two from 4 to 256"))
    }
}

impl Limits {
    pub fn read(root: &Node, target: &Target) -> Result<Self, Finding> {
        let mut by_name = json!(DeviceLimits::default());
        let mut given = BTreeSet::new();
        for name in ALIGNMENTS {
            by_name[name] = DEFAULT_ALIGNMENT.into();
        }
        let is_capture = root.get("capture").is_some();
        for node in root.members_of("limits")? {
            let name = node.key();
            let known = by_name.as_object().into_iter().flat_map(|object| object.keys().map(String::as_str));
            let value = match by_name[name].as_u64() {
                None if is_capture => continue,
                None => return Err(node.unknown("limit", name, known)),
                Some(_) if ALIGNMENTS.contains(&name) => read_alignment(&node)?,
                Some(default) if is_capture => node.whole_u64(0..=u64::MAX)?.clamp(default, ceiling(name)),
                Some(default) => node.whole_u64(0..=ceiling(name))?.max(default),
            };
            by_name[name] = value.into();
            given.insert(name.to_owned());
        }
        let allowed =
            serde_json::from_value(by_name.clone()).map_err(|error| root.error(error.to_string()))?;
        let device = if *target == Target::simulator() { None } else { Some(json!(target.limits)) };
        Ok(Self {
            allowed,
            by_name,
            given,
            is_capture,
            device,
            raised: BTreeMap::new(),
            warnings: BTreeMap::new(),
        })
    }

    /// Of the offset at which a buffer is bound.
    pub fn offset_alignment(&self, kind: SlotKind) -> Result<u32, Finding> {
        let [storage, uniform] = ALIGNMENTS;
        Ok(self.most(if kind == SlotKind::Uniform { uniform } else { storage })? as u32)
    }

    /// Those that the launch names.
    pub fn raised_by_launch(&self) -> Map<String, Json> {
        self.given.iter().map(|name| (name.clone(), self.by_name[name].clone())).collect()
    }

    /// Whether an entry point's workgroups need no limit raised.
    pub fn fit(&self, entry: &Entry) -> bool {
        workgroup_needs(entry)
            .iter()
            .all(|(need, _)| self.most(need.limit).is_ok_and(|most| need.amount <= most))
    }

    pub fn admit(&mut self, request: &Request) -> Result<(), Finding> {
        for (need, what) in workgroup_needs(request.entry).into_iter().chain(binding_needs(request)) {
            self.raise_for(&need, &what)?;
        }
        let (Size::Groups([x, y, z]) | Size::Guessed { groups: [x, y, z], .. }) = request.size else {
            return Ok(());
        };

        let most = x.max(y).max(z);
        let need =
            Need { limit: "maxComputeWorkgroupsPerDimension", amount: most.into(), span: request.span };
        let what = format!("the dispatch of `{}` has {most} workgroups in one dimension", request.name);
        let help =
            "`workgroups` counts groups, not threads; to have more, spread them over a second dimension";
        self.require(&need, &what).map_err(|finding| finding.with_help(help))
    }

    /// For what a launch asks of a device. `what` starts the sentence that refuses it.
    pub fn require(&self, need: &Need, what: &str) -> Result<(), Finding> {
        let &Need { limit, amount, span } = need;
        let most = self.most(limit)?.max(self.raised.get(limit).copied().unwrap_or(0));
        if amount <= most {
            return self.check_device(need, what);
        }
        let help = if amount > ceiling(limit) {
            format!("no device allows over {}", ceiling(limit))
        } else {
            format!(
                "where the device allows more, raise it in the launch: `\"limits\": {{ \"{limit}\": {amount} }}`"
            )
        };
        Err(Finding::new(Kind::LaunchError, span, format!("{what}, over WebGPU's `{limit}` of {most}"))
            .with_help(help))
    }

    /// For what a shader asks of a device, whatever its launch.
    pub fn raise_for(&mut self, need: &Need, what: &str) -> Result<(), Finding> {
        let &Need { limit, amount, span } = need;
        let most = self.most(limit)?;
        if amount <= most || amount > ceiling(limit) || self.given.contains(limit) {
            return self.require(need, what);
        }
        self.check_device(need, what)?;

        let raised = self.raised.entry(limit).or_default();
        *raised = amount.max(*raised);
        let message = format!("{what}, over WebGPU's default `{limit}` of {most}");
        let help = format!(
            "a browser refuses it unless the page asks for more in `requiredLimits`; if yours does, say so in the \
             launch: `\"limits\": {{ \"{limit}\": {amount} }}`"
        );
        self.warnings
            .insert((span, limit), Finding::new(Kind::BrowserRefuses, span, message).with_help(help));
        Ok(())
    }

    fn check_device(&self, &Need { limit, amount, span }: &Need, what: &str) -> Result<(), Finding> {
        match self.device.as_ref().and_then(|device| device[limit].as_u64()) {
            Some(most) if amount > most => Err(Finding::new(
                Kind::LaunchError,
                span,
                format!("{what}, over this GPU's `{limit}` of {most}"),
            )
            .with_help("run on the simulator, which has no such limit")),
            _ => Ok(()),
        }
    }

    fn most(&self, limit: &str) -> Result<u64, Finding> {
        self.by_name[limit].as_u64().ok_or_else(|| Finding::internal("a limit goes by WebGPU's name for it"))
    }

    pub fn warnings(&self) -> Vec<Finding> {
        self.warnings.values().cloned().collect()
    }

    pub fn assumptions(&self) -> impl Iterator<Item = String> {
        let sentence =
            |(limit, amount)| format!("The shader needs more than the default `{limit}`: took {amount}.");
        self.raised.iter().map(sentence)
    }
}

/// Each with what it is, in words. The limits on x and y follow that on threads, so they need no test.
fn workgroup_needs(entry: &Entry) -> [(Need, String); 3] {
    let &Entry { ref name, span, group_size, shared_bytes, .. } = entry;
    let threads = group_size.iter().fold(1u64, |all, &side| all.saturating_mul(side.into()));
    let need = |limit, amount| Need { limit, amount, span };
    [
        (need(THREADS, threads), format!("a workgroup of `{name}` has {threads} threads")),
        (
            need("maxComputeWorkgroupSizeZ", group_size[2].into()),
            format!("a workgroup of `{name}` has a side of {}", group_size[2]),
        ),
        (
            need(WORKGROUP_BYTES, shared_bytes.into()),
            format!("`{name}` uses {shared_bytes} bytes of workgroup memory"),
        ),
    ]
}

fn binding_needs(request: &Request) -> [(Need, String); 5] {
    let &Entry { ref name, span, .. } = request.entry;
    let variables =
        || request.bound.iter().map(|bound| bound.variable).filter(|variable| !variable.is_immediate);
    let count = |is_counted: fn(SlotKind) -> bool| {
        variables().filter(|variable| is_counted(variable.slot.kind)).count() as u64
    };
    let groups = variables().map(|variable| u64::from(variable.slot.group) + 1).fold(0, u64::max);
    let counts = [
        ("maxBindGroups", "bind groups", groups),
        (
            "maxStorageBuffersPerShaderStage",
            "storage buffers",
            count(|kind| matches!(kind, SlotKind::Storage { .. })),
        ),
        ("maxUniformBuffersPerShaderStage", "uniform buffers", count(|kind| kind == SlotKind::Uniform)),
        (
            "maxSampledTexturesPerShaderStage",
            "textures",
            count(|kind| matches!(kind, SlotKind::Texture { .. })),
        ),
        (
            "maxStorageTexturesPerShaderStage",
            "storage textures",
            count(|kind| matches!(kind, SlotKind::StorageTexture { .. })),
        ),
    ];
    counts
        .map(|(limit, noun, amount)| (Need { limit, amount, span }, format!("`{name}` uses {amount} {noun}")))
}
