//! What passes into and out of an entry point: built-in values and locations.

use std::collections::HashMap;

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::{Expression, Name};
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::attributes::{Given, word};
use super::functions::Ports;
use super::{Checker, Result};
use crate::ir::{
    ComputeValue, FunctionId, Input, Interpolation, Length, Member, Scalar, Stage, Type, Varying,
};

pub const PORT_ATTRIBUTES: [&str; 5] = ["builtin", "location", "interpolate", "invariant", "blend_src"];

const GRAPHICS_VALUES: [&str; 9] = [
    "vertex_index",
    "instance_index",
    "clip_distances",
    "position",
    "front_facing",
    "frag_depth",
    "primitive_index",
    "sample_index",
    "sample_mask",
];

/// The attributes of a parameter, a result or a member that say how it passes between stages.
#[derive(Clone, Copy)]
pub struct Port {
    pub input: Option<Input>,
    /// It differs from `input` only in what has both attributes, which no entry point may use.
    location: Option<Input>,
    interpolation: Option<Interpolation>,
    blend_source: Option<u32>,
    range: TextRange,
}

impl Port {
    fn is_flat(&self) -> bool {
        self.interpolation.is_some_and(|interpolation| interpolation.kind == "flat")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    In,
    Out,
}

impl<'a> Checker<'a> {
    /// Checks all that does not depend on the entry point that uses it.
    pub(super) fn port(&mut self, given: Given<'_, 'a>, ty: &Type, range: TextRange) -> Result<Port> {
        let location = self.integer_attribute(given, "location")?.map(Input::Location);
        let builtin = match given.arguments("builtin") {
            [name, mode @ ..] => Some(self.builtin_value(word(name)?, mode.first())?),
            [] => None,
        };
        let input = builtin.or(location);

        // It is an error once an entry point uses it.
        if let Some(mistake) = [builtin, location].into_iter().find_map(|input| wrong_type(input?, ty, range))
        {
            self.report(mistake.with_verdict(Verdict::Refused));
        }

        let has_location = location.is_some();
        if let Some(attribute) = given.get("interpolate").or(given.get("blend_src"))
            && !has_location
        {
            return Err(Diagnostic::error(
                attribute.range,
                format!("`@{}` needs `@location`", attribute.name.text),
            ));
        }
        if let Some(attribute) = given.get("invariant")
            && input != Some(Input::Graphics("position"))
        {
            return Err(Diagnostic::error(attribute.range, "`@invariant` is for `@builtin(position)`"));
        }
        if let Some(attribute) = given.get("blend_src") {
            self.needs_extension("dual_source_blending", "@blend_src", attribute.range)?;
        }
        let interpolation = interpolation(given.arguments("interpolate"))?;
        if let Some(attribute) = given.get("interpolate")
            && interpolation.is_none_or(|interpolation| interpolation.kind != "flat")
            && ty.scalar().is_some_and(Scalar::is_integer)
        {
            self.report(Diagnostic::refused(attribute.range, "an integer's interpolation must be `flat`"));
        }
        let blend_source = self.integer_attribute(given, "blend_src")?;
        Ok(Port { input, location, interpolation, blend_source, range })
    }

    fn builtin_value(&mut self, name: Name, mode: Option<&Expression>) -> Result<Input> {
        let compute =
            ComputeValue::ALL.into_iter().find(|value| value.name() == name.text).map(Input::Compute);
        let graphics = GRAPHICS_VALUES.into_iter().find(|value| *value == name.text).map(Input::Graphics);
        let Some(input) = compute.or(graphics) else {
            let known = ComputeValue::ALL.map(ComputeValue::name).into_iter().chain(GRAPHICS_VALUES);
            return Err(Diagnostic::error(name.range, format!("unknown built-in value `{}`", name.text))
                .with_help(words::suggest(name.text, known)));
        };
        match input {
            Input::Compute(value) if value.is_of_subgroups() => {
                self.needs_extension("subgroups", name.text, name.range)?
            }
            Input::Graphics(own @ ("clip_distances" | "primitive_index")) => {
                self.needs_extension(own, own, name.range)?
            }
            _ => {}
        }
        if let Some(mode) = mode
            && !(name.text == "frag_depth" && ["less", "greater"].contains(&word(mode)?.text))
        {
            return Err(Diagnostic::error(
                mode.range,
                "only `frag_depth` takes a second word: `less` or `greater`",
            ));
        }
        Ok(input)
    }

    /// A struct that has `@blend_src` has exactly two locations: location 0, with each source, of one type.
    pub(super) fn check_blend_sources(&mut self, ports: &[Port], members: &[Member]) {
        let Some(blended) = ports.iter().find(|port| port.blend_source.is_some()) else { return };
        let located = ports.iter().filter(|port| matches!(port.input, Some(Input::Location(_))));
        let mut sources: Vec<_> = located.map(|port| (port.input, port.blend_source)).collect();
        sources.sort_by_key(|(_, source)| *source);
        if sources != [0, 1].map(|source| (Some(Input::Location(0)), Some(source))) {
            let message = "with `@blend_src`, a struct has two members at `@location(0)`, for sources 0 and 1, and no other location";
            self.report(Diagnostic::refused(blended.range, message));
        }
        let mut types = ports.iter().zip(members).filter(|(port, _)| port.blend_source.is_some());
        if let (Some((_, first)), Some((port, second))) = (types.next(), types.next())
            && first.ty != second.ty
        {
            self.report(Diagnostic::refused(
                port.range,
                "both members with `@blend_src` must be of one type",
            ));
        }
    }

    /// Of a struct, whether or not an entry point uses it.
    pub(super) fn check_distinct_locations(&mut self, ports: &[Port]) {
        let mut earlier = HashMap::new();
        for port in ports {
            if let Some(Input::Location(location)) = port.location
                && let Some(first) = earlier.insert((location, port.blend_source), port.range)
            {
                let message = format!("two members have `@location({location})`");
                self.report(Diagnostic::refused(port.range, message).with_other(first));
            }
        }
    }

    pub(super) fn check_no_ports(&mut self, ports: &Ports) {
        for port in ports.parameters.iter().chain(&ports.result).filter(|port| port.input.is_some()) {
            self.report(Diagnostic::refused(
                port.range,
                "only an entry point has `@builtin` and `@location`",
            ));
        }
    }

    pub(super) fn check_interface(&mut self, id: FunctionId, ports: &Ports) -> Result {
        let function = self.module.function(id);
        let Some(stage) = &function.stage else { return Ok(()) };
        let mut inputs = Vec::new();
        for (port, parameter) in ports.parameters.iter().zip(&function.locals) {
            inputs.extend(self.leaves(*port, &parameter.ty)?);
        }
        let outputs = match ports.result.zip(function.result.as_ref()) {
            Some((port, _)) if matches!(stage, Stage::Compute(_)) => {
                return Err(Diagnostic::error(port.range, "a compute entry point returns nothing")
                    .with_help("write its results to a storage buffer"));
            }
            Some((port, ty)) => self.leaves(port, ty)?,
            None => Vec::new(),
        };

        let has_position = outputs.iter().any(|(port, _)| port.input == Some(Input::Graphics("position")));
        if matches!(stage, Stage::Vertex) && !has_position {
            return Err(Diagnostic::error(
                function.name.range,
                "a vertex shader must return `@builtin(position)`",
            ));
        }
        let mut refusals = check_ports(&inputs, stage, Direction::In)?;
        refusals.extend(check_ports(&outputs, stage, Direction::Out)?);
        self.operations.diagnostics.extend(refusals);

        let function = &mut self.module.functions[id.0];
        function.inputs = varyings(inputs);
        function.outputs = varyings(outputs);
        Ok(())
    }

    /// A parameter or a result itself or, for a struct, its members.
    fn leaves(&self, port: Port, ty: &Type) -> Result<Vec<(Port, Type)>> {
        if let (Type::Struct(structure), Some(facts)) = (ty, self.facts_of(ty)) {
            let types = structure.members.iter().map(|member| member.ty.clone());
            return Ok(facts.ports.iter().copied().zip(types).collect());
        }
        if port.blend_source.is_some() {
            return Err(Diagnostic::error(port.range, "`@blend_src` is for a struct's member"));
        }
        Ok(vec![(port, ty.clone())])
    }
}

fn wrong_type(input: Input, ty: &Type, range: TextRange) -> Option<Diagnostic> {
    let message = match (input, ty) {
        (Input::Location(_), Type::Scalar(scalar) | Type::Vector { scalar, .. })
            if *scalar != Scalar::Bool =>
        {
            return None;
        }
        (Input::Location(_), _) => format!("`@location` is for a number or a vector of numbers, not `{ty}`"),
        _ if type_of_builtin(input, ty) == *ty => return None,
        _ => format!("`{}` is `{}`, not `{ty}`", spelled(input), type_of_builtin(input, ty)),
    };
    Some(Diagnostic::error(range, message))
}

fn spelled(input: Input) -> String {
    match input {
        Input::Compute(value) => format!("@builtin({})", value.name()),
        Input::Graphics(name) => format!("@builtin({name})"),
        Input::Location(location) => format!("@location({location})"),
    }
}

/// `given` decides the length of `clip_distances`, where it is a legal one.
fn type_of_builtin(input: Input, given: &Type) -> Type {
    use ComputeValue::{GlobalInvocationId, LocalInvocationId, NumWorkgroups, WorkgroupId};
    match input {
        Input::Compute(GlobalInvocationId | LocalInvocationId | WorkgroupId | NumWorkgroups) => {
            Type::vector(Scalar::U32, 3)
        }
        Input::Graphics("position") => Type::vector(Scalar::F32, 4),
        Input::Graphics("front_facing") => Type::BOOL,
        Input::Graphics("frag_depth") => Type::Scalar(Scalar::F32),
        Input::Graphics("clip_distances") => {
            let length = Length::Fixed(given.part_count().map_or(8, |count| count.min(8)));
            Type::Array { element: Type::Scalar(Scalar::F32).into(), length }
        }
        _ => Type::U32,
    }
}

/// Checks the arguments of `@interpolate`.
fn varyings(leaves: Vec<(Port, Type)>) -> Vec<Varying> {
    let varying = |(port, ty): (Port, Type)| {
        let Port { input, interpolation, blend_source, .. } = port;
        Some(Varying { input: input?, ty, interpolation, blend_source })
    };
    leaves.into_iter().filter_map(varying).collect()
}

fn interpolation(arguments: &[Expression]) -> Result<Option<Interpolation>> {
    const KINDS: [&str; 3] = ["perspective", "linear", "flat"];
    let Some(given) = arguments.first().map(word).transpose()? else { return Ok(None) };
    let Some(kind) = KINDS.into_iter().find(|kind| *kind == given.text) else {
        return Err(Diagnostic::error(given.range, format!("unknown interpolation `{}`", given.text))
            .with_help(words::suggest(given.text, KINDS)));
    };
    let Some(given) = arguments.get(1).map(word).transpose()? else {
        return Ok(Some(Interpolation { kind, sampling: None }));
    };

    let samplings: &[&str] =
        if kind == "flat" { &["first", "either"] } else { &["center", "centroid", "sample"] };
    let sampling = samplings.iter().copied().find(|sampling| *sampling == given.text);
    if sampling.is_none() {
        return Err(Diagnostic::error(given.range, format!("`{kind}` has no sampling `{}`", given.text))
            .with_help(words::suggest(given.text, samplings.iter().copied())));
    }
    Ok(Some(Interpolation { kind, sampling }))
}

fn stage_has(stage: &Stage, direction: Direction, input: Input) -> bool {
    use Direction::{In, Out};
    match (stage, direction, input) {
        (Stage::Compute(_), _, input) => matches!(input, Input::Compute(_)),
        (_, _, Input::Location(_)) => true,
        (Stage::Fragment, In, Input::Compute(value)) => {
            matches!(value, ComputeValue::SubgroupSize | ComputeValue::SubgroupInvocationId)
        }
        (_, _, Input::Compute(_)) => false,
        (Stage::Vertex, In, Input::Graphics(name)) => matches!(name, "vertex_index" | "instance_index"),
        (Stage::Vertex, Out, Input::Graphics(name)) => matches!(name, "position" | "clip_distances"),
        (Stage::Fragment, In, Input::Graphics(name)) => {
            matches!(name, "position" | "front_facing" | "primitive_index" | "sample_index" | "sample_mask")
        }
        (Stage::Fragment, Out, Input::Graphics(name)) => matches!(name, "frag_depth" | "sample_mask"),
    }
}

/// All of an entry point's inputs, or all of its outputs. Gives what browsers alone refuse.
fn check_ports(ports: &[(Port, Type)], stage: &Stage, direction: Direction) -> Result<Vec<Diagnostic>> {
    let noun = if direction == Direction::In { "input" } else { "output" };
    let is_interpolated =
        matches!((stage, direction), (Stage::Vertex, Direction::Out) | (Stage::Fragment, Direction::In));
    let is_colour = matches!((stage, direction), (Stage::Fragment, Direction::Out));
    let mut earlier = HashMap::new();
    let mut refusals = Vec::new();
    for (port, ty) in ports {
        let Some(input) = port.input else {
            let help = match stage {
                Stage::Compute(_) => {
                    "a compute shader takes only values such as `@builtin(global_invocation_id) id: vec3u`"
                }
                _ => "give it `@builtin` or `@location`",
            };
            return Err(Diagnostic::error(
                port.range,
                format!("this {noun} of an entry point has no attribute"),
            )
            .with_help(help));
        };
        if port.location.is_some_and(|location| location != input) {
            return Err(Diagnostic::error(port.range, "give either `@builtin` or `@location`, not both"));
        }
        if let Some(mistake) = wrong_type(input, ty, port.range) {
            return Err(mistake);
        }
        let spelling = spelled(input);
        if !stage_has(stage, direction, input) {
            return Err(Diagnostic::error(
                port.range,
                format!("a {} shader has no {noun} `{spelling}`", stage.name()),
            ));
        }
        if port.blend_source.is_some() && !is_colour {
            return Err(Diagnostic::error(port.range, "only a fragment shader's output has `@blend_src`"));
        }
        if let Some(first) = earlier.insert((spelling.clone(), port.blend_source), port.range) {
            return Err(
                Diagnostic::error(port.range, format!("two {noun}s have `{spelling}`")).with_other(first)
            );
        }

        let is_integer_location =
            matches!(input, Input::Location(_)) && ty.scalar().is_some_and(Scalar::is_integer);
        if is_interpolated && is_integer_location && !port.is_flat() {
            refusals.push(Diagnostic::refused(
                port.range,
                "an integer that passes between stages needs `@interpolate(flat)`",
            ));
        }
    }
    Ok(refusals)
}
