//! Rewrites the values that a case expects to be those that its run gave.
//!
//! Only values that do not hold change. Findings, bounds and the exit status say what should be, so they never do.

use serde_json::{Map, Value as Json, json};
use warpscope_base::driver::Section;
use warpscope_base::layout::Type;
use warpscope_base::source::{DataFile, Project};
use warpscope_data::SaveFormat;
use warpscope_launch::case::{self, Expect, Form};
use warpscope_launch::{Node, files};
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Ending, OutputInfo};
use warpscope_protocol::testing::{TestReport, Update};
use warpscope_wgsl_link::paths;

use super::outcome::{Outcome, Ran};

/// A larger output goes into a file of its own.
const MOST_WORDS_IN_CASE: u32 = 1024;

/// `None` if there is nothing to rewrite.
pub(super) async fn make(
    outcome: &Outcome,
    expect: &Expect<'_>,
    project: &Project,
    report: &TestReport,
) -> Result<Option<Update>, Failure> {
    let Outcome::Ran(ran) = outcome else { return Ok(None) };
    if ran.report.ending != Ending::Finished {
        return Ok(None);
    }
    if expect.is_blank() {
        return record(ran, expect, project).await;
    }

    let is_missed = |node: &Node| report.misses.iter().any(|miss| miss.span == node.span());
    let mut values = Vec::new();
    let mut files = Vec::new();
    for expected in expect.outputs.iter().filter(|expected| is_missed(&expected.node)) {
        let info = ran.output(expected)?;
        if let Some(file) = &expected.file {
            let name = file.text()?;
            if files::uses(project).iter().any(|input| input.file == name) {
                return Err(file
                    .error(format!("`{name}` is an input of the case too, so it is not updated"))
                    .into());
            }
            files.push(as_file(ran, info, expected.form, name).await?);
        } else {
            let got = ran.contents(info, expected.form).await?.value().to_json();
            values.push((expected.node.value.bytes(), in_the_shape_of(&expected.node.value.tree(), got)));
        }
    }
    for (node, got) in
        [(&expect.log, json!(ran.report.log)), (&expect.cycles, json!(ran.report.stats.cycles))]
    {
        if let Some(node) = node.as_ref().filter(|node| is_missed(node) && !got.is_null()) {
            values.push((node.value.bytes(), got));
        }
    }
    let has_changes = !values.is_empty() || !files.is_empty();
    Ok(has_changes.then(|| Update { launch: case::with_values(&project.launch.text, values), files }))
}

/// Fills in a case that expects nothing yet.
async fn record(ran: &Ran, expect: &Expect<'_>, project: &Project) -> Result<Option<Update>, Failure> {
    let mut recorded = expect.node.value.tree();
    let mut files = Vec::new();
    for info in ran.results() {
        let value = if info.words > MOST_WORDS_IN_CASE {
            let case_name = paths::name(&project.launch.name);
            let wanted = format!("{}.{}.npy", case_name.trim_end_matches(".json"), info.name);
            let name = files::free_name(&wanted, |name| project.data.iter().any(|file| file.name == name));
            files.push(as_file(ran, info, Form::Typed, name.clone()).await?);
            json!({ "file": name })
        } else {
            ran.contents(info, Form::Typed).await?.value().to_json()
        };
        recorded[if info.section == Section::Field { "fields" } else { "buffers" }][&info.name] = value;
    }
    if !ran.report.log.is_empty() {
        recorded["log"] = json!(ran.report.log);
    }
    if let Some(cycles) = ran.report.stats.cycles {
        recorded["cycles"] = json!(cycles);
    }
    if recorded == expect.node.value.tree() {
        return Ok(None);
    }
    Ok(Some(Update { launch: case::with_expect(&project.launch.text, expect, &recorded), files }))
}

async fn as_file(ran: &Ran, info: &OutputInfo, form: Form, name: String) -> Result<DataFile, Failure> {
    let refuse = |cause: String| Failure::because(format!("`{name}` cannot be written: {cause}"));
    let (ty, texture) = match &info.ty {
        None => return Err(refuse(format!("`{}` has no layout in GPU memory", info.name))),
        Some(_) if form == Form::Words => (&Type::array(Type::U32, Some(info.words)), None),
        Some(ty) => (ty, info.texture.as_ref()),
    };
    let words = &ran.session.read_output(&info.name, 0..info.words).await?;
    let width = ran.report.width_of(&info.name);
    let contents = warpscope_data::Contents {
        name: &info.name,
        ty,
        words,
        texture,
        width,
        alpha: warpscope_data::Alpha::Kept,
    };
    let bytes = SaveFormat::of(&name).and_then(|format| warpscope_data::save(format, contents));
    let bytes = bytes.map_err(|error| refuse(error.to_string()))?.into();
    Ok(DataFile { name, bytes })
}

/// What the case left out, or left open with `null`, stays so.
fn in_the_shape_of(old: &Json, new: Json) -> Json {
    let part = |old: Option<&Json>, new: Json| match old {
        Some(Json::Null) => Json::Null,
        Some(old) => in_the_shape_of(old, new),
        None => new,
    };
    match (old, new) {
        (Json::Array(old), Json::Array(new)) => {
            new.into_iter().enumerate().map(|(index, item)| part(old.get(index), item)).collect()
        }
        (Json::Object(old), Json::Object(new)) => {
            // A key that the output lacks may have been renamed, so then all of them are taken.
            let is_subset = old.keys().all(|key| new.contains_key(key));
            let kept = new.into_iter().filter(|(key, _)| !is_subset || old.contains_key(key));
            kept.map(|(key, member)| (key.clone(), part(old.get(&key), member))).collect::<Map<_, _>>().into()
        }
        (_, new) => new,
    }
}
