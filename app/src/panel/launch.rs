//! Reading and changing the project's launch, which is JSON text that the user may also edit.

use serde_json::{Map, Value as Json};
use warpscope_base::source::Project;

/// `None` while the text is no JSON object.
pub fn parse(project: &Project) -> Option<Map<String, Json>> {
    match project.launch.text.trim() {
        "" => Some(Map::new()),
        text => serde_json::from_str(text).ok(),
    }
}

/// Sets or removes `section.key`. A section that becomes empty goes too.
pub fn put(project: &mut Project, section: &str, key: &str, value: Option<Json>) -> Result<(), String> {
    change(project, |launch| {
        let mut entries = launch.get(section).and_then(Json::as_object).cloned().unwrap_or_default();
        match value {
            Some(value) => entries.insert(key.into(), value),
            None => entries.shift_remove(key),
        };
        if entries.is_empty() {
            launch.shift_remove(section)
        } else {
            launch.insert(section.into(), entries.into())
        };
    })
}

pub fn change(project: &mut Project, change: impl FnOnce(&mut Map<String, Json>)) -> Result<(), String> {
    let before = parse(project).ok_or("the launch file has a mistake: correct that first")?;
    let mut launch = before.clone();
    change(&mut launch);
    if launch != before {
        project.launch.text = if launch.is_empty() { String::new() } else { write(&launch.into(), 0) + "\n" };
    }
    Ok(())
}

/// An entry a line down to each buffer, field or dispatch, so that a long list of numbers takes one line.
fn write(json: &Json, depth: usize) -> String {
    let (brackets, items): (_, Vec<String>) = match json {
        Json::Object(members) => {
            let member = |(key, value): (&String, &Json)| {
                format!("{}: {}", Json::from(key.as_str()), write(value, depth + 1))
            };
            (["{", "}"], members.iter().map(member).collect())
        }
        Json::Array(items) => (["[", "]"], items.iter().map(|item| write(item, depth + 1)).collect()),
        _ => return json.to_string(),
    };
    let [open, close] = brackets;
    if depth >= 2 || items.is_empty() {
        return format!("{open}{}{close}", items.join(", "));
    }
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", items.join(&format!(",\n{indent}  ")))
}
