//! The profile, as a table and as JSON.

use serde_json::{Map, Value as Json, json};
use warpscope_base::source::Sources;
use warpscope_protocol::check::{Footprint, Model, Profile, Traffic};
use warpscope_protocol::queues::{PRESETS, Preset};

use super::excerpt;
use crate::result;

pub fn to_json(sources: &Sources, profile: &Profile) -> Json {
    let lines = profile.lines.iter().map(|line| {
        json!({
            "file": sources.file(line.file).name,
            "line": line.line,
            "executions": line.executions,
            "lane_use": line.lane_use(profile.model),
            "bank_conflicts": line.shared.excess(),
            "transactions": line.global.cost,
            "least_transactions": line.global.least_cost,
        })
    });
    let kernels = profile.footprints.iter().map(|Footprint { kernel, threads, shared_bytes }| {
        let on = |preset: &Preset| {
            (preset.name.to_owned(), json!(preset.device.occupancy(*threads, *shared_bytes)))
        };
        let occupancy: Map<String, Json> = PRESETS.iter().map(on).collect();
        json!({ "name": kernel, "threads": threads, "shared_bytes": shared_bytes, "occupancy": occupancy })
    });
    json!({ "model": profile.model, "lines": lines.collect::<Vec<_>>(), "kernels": kernels.collect::<Vec<_>>() })
}

pub fn print(sources: &Sources, profile: &Profile) {
    let Model { lanes, banks, sector_bytes } = profile.model;
    result::print(&format!(
        "A model, not a measurement: warps of {lanes}, {banks} banks, {sector_bytes}-byte sectors."
    ));

    let mut current_file = None;
    for line in &profile.lines {
        if current_file != Some(line.file) {
            current_file = Some(line.file);
            let name = &sources.file(line.file).name;
            result::print(&format!(" line    executions  lane use  bank conflicts  transactions  {name}"));
        }

        // A line that never touches that memory gets a blank, not a 0.
        let figure =
            |traffic: Traffic, value: u64| if traffic.cost == 0 { String::new() } else { value.to_string() };
        let lane_use = if line.turns == 0 {
            String::new()
        } else {
            format!("{:.0}%", line.lane_use(profile.model) * 100.0)
        };
        let text = excerpt(sources, line.file, line.line);
        result::print(&format!(
            "{:>5}  {:>12}  {lane_use:>8}  {:>14}  {:>12}  {text}",
            line.line,
            line.executions,
            figure(line.shared, line.shared.excess()),
            figure(line.global, line.global.cost)
        ));
    }
    profile.footprints.iter().for_each(print_occupancy);
}

fn print_occupancy(footprint: &Footprint) {
    result::print(&format!("Occupancy of {}, leaving registers aside:", footprint.describe()));
    for preset in PRESETS {
        let occupancy = preset.device.occupancy(footprint.threads, footprint.shared_bytes);
        result::print(&format!("  {:<20}  {}", preset.title, occupancy.describe()));
    }
}
