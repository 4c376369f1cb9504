//! The entry point, and the built-in values that it is given.

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{ComputeValue, Function, Input, Type};

use super::expressions::Value;
use super::places::{Place, Root};
use super::statements::Meaning;
use super::writer::{ENTRY_NAME, Writer};
use super::{Platform, needs};
use crate::checked::Pipeline;

/// Spells built-in values, out of those that every compiler has.
struct Inputs {
    group_size: [u32; 3],
    /// The group is launched as one row, since naga gives a thread its place in a subgroup in no other shape.
    is_flattened: bool,
    /// Those that the device must give.
    taken: Vec<ComputeValue>,
}

impl Inputs {
    fn spell(&mut self, value: ComputeValue) -> String {
        use ComputeValue::*;
        let [width, height, depth] = self.group_size;
        let size = format!("vec3<u32>({width}u, {height}u, {depth}u)");
        match value {
            LocalInvocationId if self.is_flattened => {
                let index = self.spell(LocalInvocationIndex);
                let layer = width * height;
                format!("vec3<u32>({index} % {width}u, {index} / {width}u % {height}u, {index} / {layer}u)")
            }
            GlobalInvocationId if self.is_flattened => {
                format!("({} * {size} + {})", self.spell(WorkgroupId), self.spell(LocalInvocationId))
            }
            GlobalInvocationIndex => {
                let grid = format!("({} * {size})", self.spell(NumWorkgroups));
                linear_index(&self.spell(GlobalInvocationId), &grid)
            }
            WorkgroupIndex => linear_index(&self.spell(WorkgroupId), &self.spell(NumWorkgroups)),
            _ => {
                if !self.taken.contains(&value) {
                    self.taken.push(value);
                }
                value.name().into()
            }
        }
    }

    fn parameters(&self) -> String {
        use ComputeValue::*;
        let declare = |value: &ComputeValue| {
            let is_vector =
                matches!(value, GlobalInvocationId | LocalInvocationId | WorkgroupId | NumWorkgroups);
            format!("@builtin({0}) {0}: {1}", value.name(), if is_vector { "vec3<u32>" } else { "u32" })
        };
        self.taken.iter().map(declare).collect::<Vec<_>>().join(", ")
    }

    fn launched_size(&self) -> [u32; 3] {
        let [width, height, depth] = self.group_size;
        if self.is_flattened { [width * height * depth, 1, 1] } else { self.group_size }
    }
}

fn linear_index(id: &str, grid: &str) -> String {
    format!("({id}.x + {grid}.x * ({id}.y + {grid}.y * {id}.z))")
}

/// What a parameter is given, or each of its members.
fn values_of(input: Option<Input>, ty: &Type) -> Vec<ComputeValue> {
    let compute_value = |input| {
        let value = if let Some(Input::Compute(value)) = input { Some(value) } else { None };
        value.or_broken_with("a compute shader takes built-in values", || ComputeValue::LocalInvocationIndex)
    };
    match ty {
        Type::Struct(structure) => {
            structure.members.iter().map(|member| compute_value(member.input)).collect()
        }
        _ => vec![compute_value(input)],
    }
}

impl Writer<'_> {
    pub fn entry_point(&mut self, pipeline: &Pipeline) {
        let function = self.module.function(pipeline.entry);
        self.start_function(function);
        let mut inputs = self.inputs(function, pipeline.stage.workgroup_size);
        let ((), prologue) = self.aside(|writer| {
            writer.take_inputs(function, &mut inputs);
            writer.initialize_variables(pipeline);
        });

        self.origin = function.name.range;
        let [x, y, z] = inputs.launched_size();
        let mut attributes = format!("@compute @workgroup_size({x}, {y}, {z})");
        if let Some(size) = pipeline.stage.subgroup_size {
            self.need(needs::SUBGROUPS, "@subgroup_size");
            if self.platform == Platform::Browser {
                attributes += &format!(" @subgroup_size({size})");
            }
        }
        self.open(&format!("{attributes} fn {ENTRY_NAME}({})", inputs.parameters()));
        self.body.lines.extend(prologue);
        self.function_body(function);
        self.end_function(pipeline.entry);
    }

    fn inputs(&self, function: &Function, group_size: [u32; 3]) -> Inputs {
        let parameters = function.parameters.iter();
        let has_place_in_subgroup = parameters
            .flat_map(|parameter| values_of(parameter.input, &function.locals[parameter.local.0].ty))
            .any(|value| matches!(value, ComputeValue::SubgroupId | ComputeValue::SubgroupInvocationId));
        let threads = group_size.iter().try_fold(1u32, |threads, &side| threads.checked_mul(side));
        let is_one_row_too_few = threads.is_some_and(|threads| threads > group_size[0]);
        let is_flattened = self.platform == Platform::Native && has_place_in_subgroup && is_one_row_too_few;
        Inputs { group_size, is_flattened, taken: Vec::new() }
    }

    fn take_inputs(&mut self, function: &Function, inputs: &mut Inputs) {
        for parameter in &function.parameters {
            let local = &function.locals[parameter.local.0];
            self.origin = local.name.range;
            let mut parts = Vec::new();
            for value in values_of(parameter.input, &local.ty) {
                if value.is_of_subgroups() {
                    self.need(needs::SUBGROUPS, value.name());
                }
                parts.push(inputs.spell(value));
            }
            let mut text = parts.join(", ");
            if let Type::Struct(_) = local.ty {
                text = format!("{}({text})", self.type_name(&local.ty));
            }
            let value = self.named(&local.name.text, &Value::unchanging(text));
            self.body.locals[parameter.local.0] = Some(Meaning::Value(value));
        }
    }

    /// By assignment, since an initializer that holds an infinity is no constant.
    fn initialize_variables(&mut self, pipeline: &Pipeline) {
        for &id in &pipeline.reach.variables {
            let variable = self.module.variable(id);
            if let Some(initializer) = &variable.initializer {
                self.origin = initializer.range;
                let value = self.whole_value(initializer);
                self.store(&Place::Path(Root::Global(id), Vec::new()), &variable.ty, &value);
            }
        }
    }
}
