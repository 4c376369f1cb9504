//! The numbers of a launch that a benchmark can sweep.

use serde_json::{Value as Json, json};

use super::{Launch, Section};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Of a script.
    Field(String),
    Override(String),
    /// A buffer that is one number, or a member of a buffer's struct.
    Value {
        buffer: String,
        member: Option<String>,
    },
    /// Of an assembly program.
    Threads,
}

impl Parameter {
    pub fn name(&self) -> String {
        match self {
            Self::Field(name) | Self::Override(name) | Self::Value { buffer: name, member: None } => {
                name.clone()
            }
            Self::Value { buffer, member: Some(member) } => format!("{buffer}.{member}"),
            Self::Threads => "threads".into(),
        }
    }
}

impl Launch {
    /// The numbers that its buffers give as typed values.
    pub fn buffer_parameters(&self) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for (buffer, entry) in self.entries(Section::Buffers) {
            let parameter = |member| Parameter::Value { buffer: buffer.clone(), member };
            match &entry["value"] {
                Json::Number(_) => parameters.push(parameter(None)),
                Json::Object(members) => {
                    let numbers = members.iter().filter(|(_, value)| value.is_number());
                    parameters.extend(numbers.map(|(member, _)| parameter(Some(member.clone()))));
                }
                _ => {}
            }
        }
        parameters
    }

    pub fn set_parameter(&mut self, parameter: &Parameter, number: f64) {
        let number = if number.fract() == 0.0 { json!(number as i64) } else { json!(number) };
        match parameter {
            Parameter::Field(path) => self.put(Section::Set, path, Some(number)),
            Parameter::Override(name) => self.set_override(name, number),
            Parameter::Threads => self.set_machine("threads", Some(number)),
            Parameter::Value { buffer, member } => {
                if let Some(value) = self.value_mut(buffer, member.as_deref()) {
                    *value = number;
                }
            }
        }
    }

    /// Also in each dispatch that has a value of its own, which would go before the launch's.
    fn set_override(&mut self, name: &str, number: Json) {
        for own in
            self.items_mut("dispatches").filter_map(|dispatch| dispatch.get_mut("overrides")?.get_mut(name))
        {
            *own = number.clone();
        }
        self.put(Section::Overrides, name, Some(number));
    }

    fn value_mut(&mut self, buffer: &str, member: Option<&str>) -> Option<&mut Json> {
        let value = self.members.get_mut(Section::Buffers.key())?.get_mut(buffer)?.get_mut("value")?;
        match member {
            Some(member) => value.get_mut(member),
            None => Some(value),
        }
    }
}
