//! Watch expressions and breakpoint conditions, in the source's own names. They read and never change anything.

mod operand;
mod operators;
mod parse;
pub mod tree;

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};
use warpscope_base::layout::{Scalar, Type};
use warpscope_base::machine::{HOST, Machine, Region, RegionInfo, Variable};
use warpscope_base::source::Span;
use warpscope_base::symbols::Symbols;
use warpscope_base::value::Value;
use warpscope_base::words::closest;

pub(crate) use self::operand::find_memory;
use self::operand::{Memory, Operand, member_of_value};
pub(crate) use self::operators::is_true;
use self::operators::number;
pub use self::parse::{Expression, expression_at};
use crate::cell::{self, Cell, Workgroup};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    pub value: Value,
    /// Where it lies, if in memory that threads share.
    pub cell: Option<Cell>,
}

/// What one thread sees in one of its frames.
pub struct Scope<'a> {
    machine: &'a dyn Machine,
    symbols: &'a dyn Symbols,
    regions: &'a [RegionInfo],
    thread: u64,
    /// The statement that the frame stands at.
    place: Option<Span>,
    locals: Vec<Variable>,
    /// Read only if a name is nothing else, since a script's fields may be large.
    globals: OnceCell<Vec<Variable>>,
    has_read_memory: std::cell::Cell<bool>,
}

impl<'a> Scope<'a> {
    /// `frame` counts from the innermost call. Where the thread has no such frame, there are no locals.
    pub fn new(
        machine: &'a dyn Machine,
        symbols: &'a dyn Symbols,
        regions: &'a [RegionInfo],
        thread: u64,
        frame: usize,
    ) -> Self {
        let frame = machine.stack(thread).into_iter().nth(frame);
        let symbols = machine.launch().and_then(|launch| symbols.of_launch(&launch)).unwrap_or(symbols);
        Self {
            machine,
            symbols,
            regions,
            thread,
            place: frame.as_ref().map(|frame| frame.span),
            locals: frame.map(|frame| frame.variables).unwrap_or_default(),
            globals: OnceCell::new(),
            has_read_memory: false.into(),
        }
    }

    /// Whether a result so far depends on what other threads can change.
    pub fn has_read_memory(&self) -> bool {
        self.has_read_memory.get()
    }

    pub fn evaluate(&self, expression: &Expression) -> Result<Evaluated, String> {
        self.load(self.operand(expression)?)
    }

    pub fn evaluate_text(&self, text: &str) -> Result<Evaluated, String> {
        self.evaluate(&Expression::parse(text)?)
    }

    fn value(&self, expression: &Expression) -> Result<Value, String> {
        Ok(self.evaluate(expression)?.value)
    }

    fn holds(&self, condition: &Expression) -> Result<bool, String> {
        is_true(&self.value(condition)?)
    }

    fn load(&self, operand: Operand) -> Result<Evaluated, String> {
        match operand {
            Operand::Value(value) => {
                let cell = self.home_of(&value).map(|Memory { region, ty, .. }| {
                    Cell::new(region.region, 0, ty.size(), Workgroup::default())
                });
                Ok(Evaluated { value, cell })
            }
            Operand::Memory(Memory { region, offset, ty }) => {
                self.read(region, offset, ty.size(), |words| Value::read(&ty, words, offset))
            }
            Operand::Texels(texels) => {
                let region = texels.region;
                let offset = texels.offset()?;
                let size = cell::unit(region);
                self.read(region, offset, size, |words| cell::value(region, words, offset, size))
            }
        }
    }

    /// `decode` gets the words of the whole region.
    fn read(
        &self,
        region: &RegionInfo,
        offset: u32,
        size: u32,
        decode: impl FnOnce(&[u32]) -> Value,
    ) -> Result<Evaluated, String> {
        self.has_read_memory.set(true);
        let owner = Workgroup::seen_by(self.machine.launch().as_deref(), self.thread);
        let Some(words) = self.machine.read_latest(region.region, owner.index) else {
            return Err(format!("`{}` exists only while its workgroup runs", region.name));
        };
        let mut value = decode(&words);
        value.follow_handles(&|handle| self.machine.referent(handle));
        Ok(Evaluated { value, cell: Some(Cell::new(region.region, offset, size, owner)) })
    }

    /// The memory of the array or object that a value shows a part of.
    fn home_of(&self, value: &Value) -> Option<Memory<'a>> {
        let &Value::Composite { home: Some(buffer), total, .. } = value else { return None };
        let is_home =
            |region: &&RegionInfo| region.region == Region::Buffer(buffer) && !region.name.is_empty();
        let region = self.regions.iter().find(is_home)?;
        let ty = match &region.ty {
            // A list or a span may be shorter than its array.
            Type::Array { element, count, .. } if count.is_some_and(|count| total <= count) => {
                Type::array(Type::clone(element), Some(total))
            }
            Type::Array { .. } => return None,
            object => object.clone(),
        };
        Some(Memory { region, offset: 0, ty })
    }

    /// A handle gives way to what it leads to, and an array to its memory, which has all its elements and their cells.
    fn followed(&self, operand: Operand<'a>) -> Result<Operand<'a>, String> {
        let value = match operand {
            Operand::Memory(ref memory) if memory.ty.is_handle() => self.load(operand)?.value,
            Operand::Value(value) => value,
            _ => return Ok(operand),
        };
        let is_list = matches!(&value, Value::Composite { parts, .. } if parts.first().is_none_or(|(name, _)| name == "[0]"));
        Ok(match self.home_of(&value) {
            Some(memory) if is_list && matches!(memory.ty, Type::Array { .. }) => Operand::of(memory),
            _ => Operand::Value(value),
        })
    }

    fn element_of(&self, whole: Operand<'a>, index: f64) -> Result<Operand<'a>, String> {
        self.followed(self.followed(whole)?.element(index)?)
    }

    fn operand(&self, expression: &Expression) -> Result<Operand<'a>, String> {
        match expression {
            Expression::Literal(value) => Ok(Operand::Value(value.clone())),
            Expression::Name(name) => self.name(name),
            Expression::Member(base, member) => self.member(base, member),
            Expression::Index(base, index) => {
                self.element_of(self.operand(base)?, number(&self.value(index)?)?)
            }
            Expression::Call(function, arguments) => self.call(function, arguments).map(Operand::Value),
            Expression::Binary(operator, left, right) => {
                self.binary(operator, left, right).map(Operand::Value)
            }
            Expression::Conditional { condition, then, otherwise } => {
                self.operand(if self.holds(condition)? { then } else { otherwise })
            }
        }
    }

    fn call(&self, function: &str, arguments: &[Expression]) -> Result<Value, String> {
        let arguments: Result<Vec<Value>, String> =
            arguments.iter().map(|argument| self.value(argument)).collect();
        operators::call(function, &arguments?)
    }

    /// `&&` and `||` leave their right side alone where the left decides, so that a condition can guard an index.
    fn binary(&self, operator: &str, left: &Expression, right: &Expression) -> Result<Value, String> {
        match operator {
            "&&" => Ok(operators::truth(self.holds(left)? && self.holds(right)?)),
            "||" => Ok(operators::truth(self.holds(left)? || self.holds(right)?)),
            _ => operators::binary(operator, &self.value(left)?, &self.value(right)?),
        }
    }

    fn member(&self, base: &Expression, member: &str) -> Result<Operand<'a>, String> {
        // A library's fields, an enum's members and ids such as `Group.Id` have a dot in their name.
        if let Expression::Name(base) = base
            && let Some(found) = self.find(&format!("{base}.{member}"))
        {
            return Ok(found);
        }
        // The script itself is no value, and its fields go by their names.
        if matches!(base, Expression::Name(name) if name == "this") && self.local("this").is_none() {
            return self.global(member).ok_or_else(|| format!("there is no member `{member}`"));
        }
        self.member_of(self.operand(base)?, member)
    }

    fn member_of(&self, base: Operand<'a>, member: &str) -> Result<Operand<'a>, String> {
        let base = self.followed(base)?;
        let in_memory = match &base {
            Operand::Value(object) => self.home_of(object).map(Operand::Memory),
            other => Some(other.clone()),
        };
        if let Some(found) = in_memory.and_then(|whole| whole.member_unread(member)) {
            return self.followed(found);
        }
        let found = member_of_value(&self.load(base)?.value, member);
        self.followed(Operand::Value(found.ok_or_else(|| format!("there is no member `{member}`"))?))
    }

    fn name(&self, name: &str) -> Result<Operand<'a>, String> {
        if let Some(found) = self.find(name) {
            return Ok(found);
        }
        // Registers go by any letter case.
        if self.machine.has_registers()
            && let Some(found) = self.find(&name.to_uppercase())
        {
            return Ok(found);
        }
        Err(self.unknown(name))
    }

    fn unknown(&self, name: &str) -> String {
        let variables = self.locals.iter().chain(self.globals()).map(|variable| variable.name.as_str());
        let regions = self.regions.iter().map(|region| region.name.as_str());
        match closest(name, variables.chain(regions)) {
            // Any short name is close to any other.
            Some(likely) if name.len() > 2 => {
                format!("`{name}` is not in scope here; did you mean `{likely}`?")
            }
            _ => format!("`{name}` is not in scope here"),
        }
    }

    fn find(&self, name: &str) -> Option<Operand<'a>> {
        self.local(name)
            .or_else(|| self.member_of_this(name))
            .or_else(|| self.symbols.constant(name, self.place).map(Operand::Value))
            .or_else(|| self.global(name))
            .or_else(|| self.id(name).map(Operand::Value))
    }

    fn local(&self, name: &str) -> Option<Operand<'a>> {
        self.followed(Operand::Value(value_named(&self.locals, name)?.clone())).ok()
    }

    /// A method names the fields of its own object or struct without `this`.
    fn member_of_this(&self, name: &str) -> Option<Operand<'a>> {
        let this = value_named(&self.locals, "this")?;
        let Value::Composite { parts, .. } = this else { return None };
        parts.iter().find(|(part, _)| part.strip_prefix('.') == Some(name))?;
        self.member_of(Operand::Value(this.clone()), name).ok()
    }

    /// Memory comes before the globals, where an array may stand too, since only memory has a cell to go to. But an
    /// object's memory leaves out its references.
    fn global(&self, name: &str) -> Option<Operand<'a>> {
        let in_memory = find_memory(self.regions, name);
        let may_be_object = in_memory.as_ref().is_none_or(|memory| matches!(memory.ty, Type::Struct(_)));
        if may_be_object
            && let Some(value) = value_named(self.globals(), name)
            && (in_memory.is_none() || matches!(value, Value::Composite { home: Some(_), .. }))
        {
            return self.followed(Operand::Value(value.clone())).ok();
        }
        in_memory.map(Operand::of)
    }

    fn globals(&self) -> &[Variable] {
        self.globals.get_or_init(|| self.machine.globals(self.thread))
    }

    /// The thread's place in its launch, under the debugger's own names and those of each language.
    fn id(&self, name: &str) -> Option<Value> {
        if self.thread == HOST {
            return None;
        }
        let launch = self.machine.launch()?;
        let local = self.thread % launch.threads_per_group().max(1);
        let warp_size = u64::from(launch.warp_size.max(1));

        let count = |number: u64| Value::Scalar(Scalar::U32, (number as u32).into());
        let vector = |id: [u32; 3]| cell::vector(id.map(|coordinate| count(coordinate.into())).into());
        Some(match name {
            "thread" => count(self.thread),
            "group" => count(launch.group_of(self.thread)),
            "local" | "local_invocation_index" | "Group.LocalIndex" => count(local),
            "warp" => count(local / warp_size),
            "lane" => count(local % warp_size),
            "launch" => count(launch.index),
            "cycle" => count(self.machine.cycles()?),
            "global_invocation_id" => vector(launch.global_id(self.thread)),
            "local_invocation_id" | "Group.LocalId" => vector(launch.local_id(self.thread)),
            "workgroup_id" | "Group.Id" => vector(launch.group_id(self.thread)),
            "num_workgroups" | "Group.Count" => vector(launch.groups),
            "Group.Size" => vector(launch.group_size),
            _ => return None,
        })
    }
}

/// A later declaration hides an earlier one.
fn value_named<'a>(variables: &'a [Variable], name: &str) -> Option<&'a Value> {
    variables.iter().rfind(|variable| variable.name == name).map(|variable| &variable.value)
}
