//! The report's settings and values: a script's controls as its panel has them, or a shader's parameters.

use serde_json::Value as Json;
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::words::{count, grouped};
use warpscope_data::number::MAX_EXACT;
use warpscope_data::units;
use warpscope_launch::{Launch, Section};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Control, ControlKind, Editor};
use warpscope_protocol::run::{OutputInfo, ReadOutput};

use super::Writer;
use super::html::{Html, pair};
use crate::{Answer, Service};

/// Of a list, and of the numbers of a shader's variable that is no array.
const MOST_ITEMS: usize = 100;
/// Of one variable's start, which holds at least so many numbers unless it is all padding.
const MOST_WORDS: u32 = 4096;

impl Writer<'_> {
    pub(super) fn controls(&mut self, controls: &[Control], groups: &str) -> Html {
        let mut rows = Html::default();
        let mut inner = Html::default();
        for control in controls.iter().filter(|control| self.screen.state.is_shown(control.show_if)) {
            match &control.kind {
                ControlKind::Button => {}
                ControlKind::Group(members) => {
                    let joint = if groups.is_empty() { "" } else { " / " };
                    inner.push(self.controls(members, &format!("{groups}{joint}{}", control.label)));
                }
                ControlKind::Field(field) if matches!(field.editor, Editor::Array { .. }) => {}
                ControlKind::Field(field) => match self.screen.state.values.get(&control.path) {
                    Some(value) => self.value_rows(&control.label, &field.editor, value, &mut rows),
                    None => self.leave_out(format!("{}: the panel has no value for it.", control.label)),
                },
            }
        }
        // A group's own values come before its inner groups, so that each row stands under its heading.
        if !groups.is_empty() && !rows.is_empty() {
            rows = Html::text(groups).within("th colspan=\"2\"").within("tr").then(rows);
        }
        rows.then(inner)
    }

    fn value_rows(&mut self, label: &str, editor: &Editor, value: &Json, rows: &mut Html) {
        match editor {
            Editor::Optional { .. } | Editor::Parts(_) if value.is_null() => rows.push(pair(label, "null")),
            Editor::Optional { value: inner, .. } => self.value_rows(label, inner, value, rows),
            Editor::Parts(parts) => {
                for part in parts {
                    let joint = if part.label.starts_with('[') { "" } else { "." };
                    self.value_rows(
                        &format!("{label}{joint}{}", part.label),
                        &part.editor,
                        part.of(value),
                        rows,
                    );
                }
            }
            Editor::List { item, .. } => {
                let items = value.as_array().map_or(&[][..], Vec::as_slice);
                if items.is_empty() {
                    rows.push(pair(label, "none"));
                }
                for (index, value) in items.iter().enumerate().take(MOST_ITEMS) {
                    self.value_rows(&format!("{label}[{index}]"), item, value, rows);
                }
                if items.len() > MOST_ITEMS {
                    let all = count(items.len() as u64, "item");
                    self.leave_out(format!("{label}: all but the first {MOST_ITEMS} of its {all}."));
                }
            }
            _ if editor.is_secret() => self.leave_out(format!("{label}: a password.")),
            // Nothing is known of what it holds, so that may be a password too.
            Editor::Other | Editor::Array { .. } => {
                self.leave_out(format!("{label}: a report cannot show its type."))
            }
            _ => {
                let text = format!("{} {}", self.text_of(editor, value), self.unit_of(editor));
                rows.push(pair(label, text.trim_end()));
            }
        }
    }

    /// As its box shows it, without the unit.
    pub(super) fn text_of(&self, editor: &Editor, value: &Json) -> String {
        let in_brackets = |parts: Vec<String>| format!("({})", parts.join(", "));
        let text = match (editor, value) {
            (Editor::Number(style), Json::Number(number))
                if let Some(number) = number.as_f64()
                    && (!style.is_whole || number.abs() < MAX_EXACT) =>
            {
                style.spell(number, self.units)
            }
            (Editor::Row(parts), _) => {
                in_brackets(parts.iter().map(|part| self.text_of(&part.editor, part.of(value))).collect())
            }
            (_, Json::Array(channels)) => in_brackets(channels.iter().map(Json::to_string).collect()),
            (_, Json::String(text)) => text.clone(),
            _ => value.to_string(),
        };
        self.secrets.struck_from(&text)
    }

    pub(super) fn unit_of(&self, editor: &Editor) -> String {
        match editor {
            Editor::Number(style) => units::shown_in(&style.unit, self.units),
            Editor::Row(parts) => parts.first().map_or(String::new(), |part| self.unit_of(&part.editor)),
            _ => String::new(),
        }
    }

    /// What a launch defines and overrides, and each variable that is neither an array nor a texture.
    pub(super) async fn parameters(&mut self, service: &mut Service) -> Result<Html, Failure> {
        let launch = Launch::of(&self.program.project)?;
        let given = launch.entries(Section::Defines).chain(launch.entries(Section::Overrides));
        let mut rows: Html =
            given.map(|(name, value)| pair(name, &self.text_of(&Editor::Text, value))).collect();

        for output in self.screen.report.outputs.iter().filter(|output| output.texture.is_none()) {
            match (&output.ty, &output.value) {
                (Some(Type::Array { .. }), _) | (None, None) => {}
                (None, Some(value)) => rows.push(pair(&output.name, &value.to_string())),
                (Some(ty), _) => rows.push(self.numbers_of(service, output, ty).await?),
            }
        }
        Ok(rows)
    }

    async fn numbers_of(
        &mut self,
        service: &mut Service,
        output: &OutputInfo,
        ty: &Type,
    ) -> Result<Html, Failure> {
        let name = &output.name;
        let read = ReadOutput { name: name.clone(), words: 0..MOST_WORDS }.answer(service).await;
        let Some(words) = self.unless_refused(name, read)? else { return Ok(Html::default()) };

        let mut leaves = ty.leaves(MOST_ITEMS + 1);
        let shown =
            leaves.iter().take(MOST_ITEMS).take_while(|leaf| leaf.offset / 4 + 1 < MOST_WORDS).count();
        if shown < leaves.len() {
            self.leave_out(format!("{name}: all but its first {} numbers.", grouped(shown as u64)));
            leaves.truncate(shown);
        }
        let mut rows = Html::default();
        for leaf in leaves {
            let ty = Type::Scalar(leaf.scalar);
            let text = self.text_of(&Editor::of(&ty), &json::decode_at(&ty, &words.0, leaf.offset));
            rows.push(pair(&format!("{name}{}", leaf.path), &text));
        }
        Ok(rows)
    }
}
