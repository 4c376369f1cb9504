//! A launch as text: a line for each buffer, field or dispatch, so that a long list of numbers takes one.

use serde_json::{Map, Value as Json};

pub(super) fn write(members: &Map<String, Json>) -> String {
    let member = |(key, value): (&String, &Json)| format!("{}: {}", quoted(key), section(value));
    let lines: Vec<String> = members.iter().map(member).collect();
    format!("{{\n  {}\n}}\n", lines.join(",\n  "))
}

pub(crate) fn section(value: &Json) -> String {
    match value {
        Json::Object(members) if !members.is_empty() => {
            format!("{{\n    {}\n  }}", parts(value).join(",\n    "))
        }
        Json::Array(items) if items.iter().any(Json::is_object) => {
            format!("[\n    {}\n  ]", parts(value).join(",\n    "))
        }
        _ => one_line(value),
    }
}

pub(crate) fn one_line(value: &Json) -> String {
    match value {
        Json::Object(_) => format!("{{{}}}", parts(value).join(", ")),
        Json::Array(_) => format!("[{}]", parts(value).join(", ")),
        _ => value.to_string(),
    }
}

fn parts(value: &Json) -> Vec<String> {
    match value {
        Json::Object(members) => {
            members.iter().map(|(key, member)| format!("{}: {}", quoted(key), one_line(member))).collect()
        }
        Json::Array(items) => items.iter().map(one_line).collect(),
        _ => Vec::new(),
    }
}

fn quoted(key: &str) -> String {
    Json::from(key).to_string()
}
