//! The user's functions, and calls of them.
//!
//! naga takes no pointer into a buffer or workgroup memory as an argument, and panics on one to a part of a variable.
//! So a function is written once for each set of paths that it is called with. It takes their indices, and a pointer
//! to each local variable that they start from. Two paths from one variable share that pointer, so none is aliased.

use std::collections::BTreeSet;

use warpscope_base::invariant;
use warpscope_wgsl_typed::ir::{Call, Callee, Expression, Function, FunctionId, Length, Type};

use super::expressions::Value;
use super::places::{Place, Root, is_place, seen_type};
use super::statements::Meaning;
use super::writer::{Line, Writer};

/// Of all the instances but each function's first. Their number can double with each level of calls.
const MOST_REPEATED_BYTES: usize = 16 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    function: FunctionId,
    /// What each parameter that is no value stands for, in terms of `path_parameters`.
    places: Vec<Place>,
    /// Their declarations. They follow the parameters that are values.
    path_parameters: Vec<String>,
}

/// What a call passes for its paths.
#[derive(Default)]
struct Paths {
    parameters: Vec<String>,
    arguments: Vec<Value>,
}

impl Paths {
    /// Gives the parameter's name.
    fn pass(&mut self, argument: Value, type_name: &str) -> String {
        self.parameters.push(format!("{}: {type_name}", parameter_name(self.arguments.len())));
        self.arguments.push(argument);
        parameter_name(self.arguments.len() - 1)
    }

    /// Gives the place as the callee sees it.
    fn pass_place(&mut self, mut place: Place) -> Place {
        if let Place::Path(Root::Local { reference, type_name }, _) = &mut place {
            let pointer = Value::unchanging(format!("&{reference}"));
            let name = match self.arguments.iter().position(|argument| *argument == pointer) {
                Some(position) => parameter_name(position),
                None => self.pass(pointer, &format!("ptr<function, {type_name}>")),
            };
            *reference = format!("(*{name})");
        }
        for index in place.indices() {
            *index = Value::unchanging(self.pass(index.clone(), "u32"));
        }
        place
    }
}

/// With no underscore, so that it is none of the numbered names.
fn parameter_name(position: usize) -> String {
    format!("path{position}")
}

impl Writer<'_> {
    pub fn call_for_value(&mut self, call: &Call, result: &Type) -> Value {
        match call.callee {
            Callee::Builtin(builtin) => self.builtin_value(builtin, &call.arguments, result),
            Callee::Function(function) => {
                let call = self.function_call(function, &call.arguments);
                self.result_of(&call)
            }
        }
    }

    pub fn call_statement(&mut self, call: &Call) {
        match call.callee {
            Callee::Builtin(builtin) => self.builtin_statement(builtin, &call.arguments),
            Callee::Function(function) => {
                let call = self.function_call(function, &call.arguments);
                self.line(call + ";");
            }
        }
    }

    fn function_call(&mut self, id: FunctionId, arguments: &[Expression]) -> String {
        let function = self.module.function(id);
        let mut values = Vec::new();
        let mut places = Vec::new();
        let mut paths = Paths::default();
        for (argument, parameter) in arguments.iter().zip(&function.parameters) {
            if !is_place(&argument.ty) {
                values.push(self.value(argument));
                continue;
            }
            let mut place = self.place(argument);
            if let Place::Bytes(bytes) = &mut place
                && let Type::Buffer(Length::Fixed(size) | Length::Overridden { count: size, .. }) =
                    seen_type(&function.locals[parameter.local.0].ty)
            {
                self.shorten(bytes, *size);
            }
            places.push(paths.pass_place(place));
        }

        values.extend(paths.arguments);
        let name = self.instance_name(Instance { function: id, places, path_parameters: paths.parameters });
        format!("{name}({})", Value::list(&values))
    }

    fn instance_name(&mut self, instance: Instance) -> String {
        if let Some(name) = self.declared.instances.get(&instance) {
            return name.clone();
        }
        let name = self.fresh_name(&self.module.function(instance.function).name.text);
        self.declared.instances.insert(instance.clone(), name.clone());
        self.unwritten.push_back((name.clone(), instance));
        name
    }

    /// Writes every instance that has been called, and those that they call.
    pub fn called_functions(&mut self) {
        let mut written = BTreeSet::new();
        let mut repeated_bytes = 0;
        while self.refusal.is_none()
            && let Some((name, instance)) = self.unwritten.pop_front()
        {
            let id = instance.function;
            self.instance(&name, instance);
            if !written.insert(id) {
                repeated_bytes += self.body.lines.iter().map(Line::bytes).sum::<usize>();
            }
            if repeated_bytes > MOST_REPEATED_BYTES {
                let help = "pass values or indices in place of pointers, or run on the simulator";
                self.refuse(too_many_instances(self.module.function(id)), help);
            }
            self.end_function(id);
        }
    }

    fn instance(&mut self, name: &str, instance: Instance) {
        let function = self.module.function(instance.function);
        self.start_function(function);
        let mut places = instance.places.into_iter();
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            let local = &function.locals[parameter.local.0];
            self.body.locals[parameter.local.0] = if is_place(&local.ty) {
                places.next().map(Meaning::Place)
            } else {
                let name = self.fresh_name(&local.name.text);
                parameters.push(format!("{name}: {}", self.type_name(&local.ty)));
                Some(Meaning::Value(Value::unchanging(name)))
            };
        }
        parameters.extend(instance.path_parameters);

        let result = match &function.result {
            Some(ty) => format!(" -> {}", self.type_name(ty)),
            None => String::new(),
        };
        self.open(&format!("fn {name}({}){result}", parameters.join(", ")));
        self.function_body(function);
    }

    pub fn start_function(&mut self, function: &Function) {
        self.origin = function.name.range;
        self.body.locals = vec![None; function.locals.len()];
    }

    /// With the closing brace.
    pub fn function_body(&mut self, function: &Function) {
        match &function.body {
            Ok(body) => self.block(function, body),
            Err(_) => invariant::broken("plain WGSL is written only for functions that have types"),
        }
        // naga does not see that nothing follows a loop which is left only by `return`.
        self.origin = function.name.range;
        let result = function.result.as_ref().map(|ty| self.zero(ty));
        self.line(result.map_or("return;".into(), |zero| format!("return {zero};")));
        self.close();
    }
}

fn too_many_instances(function: &Function) -> String {
    format!(
        "a GPU needs a copy of `{}` for each set of variables that it is given pointers to, and the copies take over \
         {} MiB",
        function.name.text,
        MOST_REPEATED_BYTES >> 20
    )
}
