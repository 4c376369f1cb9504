//! A recording of a script goes on past its launch, with what the user did in the control panel.

use serde_json::{Map, Value as Json};
use warpscope_base::limits::Target;
use warpscope_base::source::Project;
use warpscope_host::Host;
use warpscope_protocol::debug::Sequel;

use crate::Service;
use crate::launch::Step;
use crate::program::Code;

/// Writes a link's sequel into the launch, or else one frame for an animation that has not played. Returns what
/// a link to this recording must hold.
pub(super) fn settle(service: &mut Service, project: &mut Project, mut sequel: Sequel) -> Sequel {
    let replay = crate::panel::replay(service, project);
    if sequel == Sequel::default() && !replay.is_empty() {
        for step in replay {
            match step {
                Step::Call(path) => sequel.calls.push(path.clone()),
                Step::Frame(_) => sequel.frames += 1,
                _ => {}
            }
        }
        return Sequel { is_approximate: sequel.calls.len() < replay.len(), ..sequel };
    }
    let Ok(program) = service.program(project, &Target::simulator()) else { return sequel };
    let Code::Script(script) = &program.code else { return sequel };
    let text = Some(project.launch.text.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
    let Ok(mut launch) = serde_json::from_str::<Map<String, Json>>(text) else { return sequel };
    let own_frames = launch.get("frames").and_then(Json::as_u64);
    if sequel == Sequel::default() && own_frames.is_none() && Host::new(script.compiled.clone()).has_update()
    {
        sequel.frames = 1;
    }
    if sequel != Sequel::default() {
        launch.insert("frames".into(), own_frames.unwrap_or(0).saturating_add(sequel.frames).into());
        if let Json::Array(calls) = launch.entry("call").or_insert(Json::Array(Vec::new())) {
            calls.extend(sequel.calls.iter().cloned().map(Json::from));
        }
        project.launch.text = Json::Object(launch).to_string();
    }
    sequel
}
