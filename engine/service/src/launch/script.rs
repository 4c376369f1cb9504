//! A script with its launch queued.

use std::rc::Rc;

use warpscope_base::action::Frame;
use warpscope_base::driver::Driver;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::json_text::JsonText;
use warpscope_base::machine::Snapshot;
use warpscope_base::source::{FileId, Project};
use warpscope_base::words::suggest;
use warpscope_host::{Compiled, Host};
use warpscope_launch::{Document, Node};

use crate::platform::PlatformHandle;
use crate::world::ProjectWorld;

pub(crate) struct ScriptLaunch {
    pub compiled: Rc<Compiled>,
    pub subgroup_size: u32,
    /// `None` where the launch does not say.
    pub frames: Option<u32>,
    /// Each run gets a copy.
    pub world: ProjectWorld,
    /// A host that has been given the launch, and has run none of it.
    queued: Snapshot,
}

pub(crate) fn script(
    project: &Project,
    compiled: Rc<Compiled>,
    platform: &PlatformHandle,
) -> Result<ScriptLaunch, Finding> {
    let document = Document::parse(&project.launch.text, FileId::LAUNCH)?;
    let launch = warpscope_launch::script::read(&document)?;
    // The mistake is the launch's. The place in the code that refused it comes second.
    let placed = |mut finding: Finding, place: &Node| {
        finding.other = finding.span;
        finding.span = Some(place.span());
        finding
    };

    let mut host = Host::new(compiled.clone());
    for setting in &launch.settings {
        give_setting(&mut host, project, setting.key(), setting.value)
            .map_err(|finding| placed(finding, setting))?;
    }
    host.start();
    for call in &launch.calls {
        host.call(&call.method).map_err(|finding| placed(finding, &call.place))?;
    }
    for _ in 0..launch.frames.unwrap_or(0) {
        host.play_frame(Frame::default());
    }
    Ok(ScriptLaunch {
        compiled,
        subgroup_size: launch.subgroup_size,
        frames: launch.frames,
        world: ProjectWorld::new(project, platform),
        queued: host.snapshot(),
    })
}

/// Queues an entry of a launch's `set`: a value, or for an array one of the project's data files.
pub(crate) fn give_setting(
    host: &mut Host,
    project: &Project,
    path: &str,
    value: JsonText,
) -> Result<(), Finding> {
    let program = host.compiled().ir();
    let is_array = program.global_named(path).is_some_and(|id| program[id].ty.is_array());
    let named = value.get("file").map(JsonText::scalar).unwrap_or_default();
    let name = match named.as_str() {
        Some(name) if is_array => name,
        _ => return host.set(path, value),
    };

    let Some(file) = project.data.iter().find(|file| file.name == name) else {
        let advice = suggest(name, project.data.iter().map(|file| file.name.as_str()));
        return Err(Finding::new(Kind::LaunchError, None, format!("there is no file `{name}`: {advice}")));
    };
    host.load(path, file)
}

impl ScriptLaunch {
    pub fn host(&self, simulated: &[(String, u32)]) -> Host {
        let mut host = Host::new(self.compiled.clone());
        host.restore(&self.queued);
        host.set_world(Rc::new(self.world.clone()));
        host.simulate(simulated);
        host
    }
}
