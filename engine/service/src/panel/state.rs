//! The values that a panel shows: those of the live run, or those that a run would start from.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Map, Value as Json};
use warpscope_base::driver::{Output, OutputData, Section};
use warpscope_base::json;
use warpscope_base::json_text::JsonText;
use warpscope_base::limits::Target;
use warpscope_base::machine::{Machine, Order, Schedule, Until};
use warpscope_base::source::Project;
use warpscope_host::{Compiled, Detail, DeviceWords, FieldJson, Host};
use warpscope_launch::{self as launch, DEFAULT_SUBGROUP_SIZE, Launch};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Inspect, Preview, Screen, State};
use warpscope_runtime::{SimulatedDevice, Simulation};
use warpscope_script::ir;

use super::animation;
use crate::launch::give_setting;
use crate::program::Executable;
use crate::session::{CpuSide, Session};
use crate::world::ProjectWorld;
use crate::{Answer, Service};

/// Words of an array that is shown as a list.
const MAX_LIST_WORDS: usize = 4096;
/// A preview follows every keystroke, so initialisers that take longer than this show what they have by then.
const PREVIEW: Until = Until { position: 200_000, steps: 5_000_000 };

pub(super) fn compile(service: &mut Service, project: &Project) -> Result<Rc<Compiled>, Failure> {
    crate::program::language(project)?;
    let script = service.compiler.script(project, &Target::simulator());
    script.compiled.clone().ok_or_else(|| script.findings.clone().into())
}

impl Answer for Preview {
    async fn answer(self, service: &mut Service) -> Result<State, Failure> {
        preview(service, &self.project, &self.settings, self.table.as_deref()).await
    }
}

/// Those of a script's controls, before `Start`.
pub(crate) async fn starting_values(
    service: &mut Service,
    program: &Executable,
) -> Result<BTreeMap<String, Json>, Failure> {
    if program.script().is_none() {
        return Ok(BTreeMap::new());
    }
    let launch = Launch::of(&program.project)?;
    let settings =
        launch.entries(launch::Section::Set).map(|(path, value)| (path.clone(), value.clone())).collect();
    Ok(preview(service, &program.project, &settings, None).await?.values)
}

pub(super) async fn preview(
    service: &mut Service,
    project: &Project,
    settings: &Map<String, Json>,
    table: Option<&str>,
) -> Result<State, Failure> {
    let compiled = compile(service, project)?;
    let program = compiled.ir();
    let mut host = Host::new(compiled.clone());
    host.set_world(Rc::new(ProjectWorld::new(project, &service.platform)));
    for (path, value) in settings {
        // A setting that does not fit is reported when the program is run.
        _ = give_setting(&mut host, project, path, JsonText::of_valid(&value.to_string()));
    }
    host.evaluate_conditions();
    let schedule = Schedule { order: Order::Fastest, subgroup_size: DEFAULT_SUBGROUP_SIZE };
    let mut simulation = Simulation::new(CpuSide::Script(Box::new(host)), SimulatedDevice::new(schedule));
    // A fault is reported when the program is run.
    _ = simulation.run(PREVIEW, &mut ());
    let value = |output: Output| {
        let value = match data_for_control(program, &output) {
            None | Some(OutputData::Json(_)) => {
                let host = simulation.driver.as_host()?;
                let printed = host.field_json(&output.name, Detail::Control, &DeviceWords::new())?;
                editable(printed)?
            }
            Some(OutputData::Host { ty, words }) => json::decode(&ty, &words),
            Some(OutputData::Device { ty, buffer, words }) => {
                let all = simulation.device().read(buffer)?;
                json::decode(&ty, all.get(words.start as usize..words.end as usize)?)
            }
        };
        Some((output.name, value))
    };
    let is_wanted = |output: &Output| {
        let is_open_table = table == Some(&output.name) && word_count(output) <= MAX_LIST_WORDS;
        is_open_table || is_shown(program, output)
    };
    let values = simulation.driver.outputs().into_iter().filter(is_wanted).filter_map(value).collect();
    let expressions = simulation.driver.host().map(|host| by_number(host.conditions())).unwrap_or_default();
    Ok(State { values, expressions, has_scene: false })
}

impl Answer for Inspect {
    async fn answer(self, service: &mut Service) -> Result<Screen, Failure> {
        service.with_live_session(inspect).await
    }
}

async fn inspect(service: &mut Service, session: &mut Session) -> Result<Screen, Failure> {
    let state = live_state(service, session).await?;
    let animation = animation::of(&session.program);
    Ok(Screen { report: session.report_with(Detail::Start).await, state, animation })
}

async fn live_state(service: &mut Service, session: &mut Session) -> Result<State, Failure> {
    let expressions = by_number(&session.conditions(&service.platform).await?);
    let Some(host) = session.host() else { return Ok(State::default()) };
    let compiled = host.compiled().clone();
    let mut state = State { expressions, has_scene: !host.scene().is_empty(), ..State::default() };
    for output in session.outputs().into_iter().filter(|output| is_shown(compiled.ir(), output)) {
        let value = match data_for_control(compiled.ir(), &output) {
            None | Some(OutputData::Json(_)) => {
                match session.field_json(&output.name, Detail::Control).await.and_then(editable) {
                    Some(json) => json,
                    None => continue,
                }
            }
            Some(OutputData::Host { ty, words }) => json::decode(&ty, &words),
            Some(OutputData::Device { ty, buffer, words }) => match session.read(buffer, words).await {
                Ok(words) => json::decode(&ty, &words),
                // A lost device has no buffers left to show, and the report's finding says so.
                Err(_) => continue,
            },
        };
        state.values.insert(output.name, value);
    }
    Ok(state)
}

fn is_object(program: &ir::Program, output: &Output) -> bool {
    let kind = program.global_named(&output.name).and_then(|id| program.kind_of(&program[id].ty));
    kind == Some(ir::StructKind::Object)
}

/// `None` for an object: one of plain values has words, as an array of one, but its control edits only a part of them.
fn data_for_control<'a>(program: &ir::Program, output: &Output<'a>) -> Option<OutputData<'a>> {
    (!is_object(program, output)).then(|| output.data.clone())
}

/// A control sets the whole of its value, so it cannot have just a part.
fn editable(printed: FieldJson) -> Option<Json> {
    let is_short = printed.json.as_array().is_none_or(|items| items.len() <= MAX_LIST_WORDS);
    (is_short && !printed.is_cut && printed.missing.is_empty()).then_some(printed.json)
}

fn word_count(output: &Output) -> usize {
    match &output.data {
        OutputData::Json(_) => 0,
        OutputData::Host { words, .. } => words.len(),
        OutputData::Device { words, .. } => words.len(),
    }
}

fn is_shown(program: &ir::Program, output: &Output) -> bool {
    let Some(id) = program.global_named(&output.name) else { return false };
    let global = &program[id];
    // Other arrays are tables, which ask for their rows themselves.
    let is_list =
        global.attributes.list || matches!(output.data, OutputData::Json(_)) || is_object(program, output);
    let has_boxes = output.section == Section::Field || is_list;
    global.public && has_boxes && word_count(output) <= MAX_LIST_WORDS
}

fn by_number(conditions: &BTreeMap<ir::FunctionId, u32>) -> BTreeMap<u32, u32> {
    conditions.iter().map(|(function, value)| (function.0, *value)).collect()
}
