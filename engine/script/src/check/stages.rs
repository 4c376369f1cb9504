//! The order of the whole check: the script and what it reaches, then what it does not reach, then the passes.

use warpscope_base::source::Span;

use super::Checker;
use super::classes::{ClassId, Owned};
use super::instances::SCRIPT;
use super::report::{Descent, WORK_LIMIT};
use crate::ir::{self, Expr, ExprKind, InstanceId, StructId, Type};
use crate::lower;
use crate::syntax::ast::MemberKind;

/// How many of each thing a program had at one time. Its lists only grow, so this is enough to go back.
struct Counts {
    functions: usize,
    globals: usize,
    instances: usize,
    structs: usize,
}

impl Counts {
    fn of(program: &ir::Program) -> Self {
        Self {
            functions: program.functions.len(),
            globals: program.globals.len(),
            instances: program.instances.len(),
            structs: program.structs.len(),
        }
    }

    fn restore(&self, program: &mut ir::Program) {
        program.functions.truncate(self.functions);
        program.globals.truncate(self.globals);
        program.instances.truncate(self.instances);
        program.structs.truncate(self.structs);
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_all(&mut self) {
        self.add_roots();
        let declared = self.declare_classes();
        self.program.initialise = self.add_function("Initialise".into(), Span::default());

        let script = self.find_script(&declared);
        let construction = script.map(|class| self.add_script(class));
        self.complete_from(0);
        self.define_dispatchers();
        self.define_initialise(construction);

        // Errors show in code that nothing uses yet, but that code is left out of the program.
        let reached = Counts::of(&self.program);
        for class in declared {
            self.check_whole_class(class);
        }
        self.complete_from(reached.instances);
        let structs_are_sound = self.check_struct_sizes();
        if structs_are_sound {
            self.add_layout_to_hover();
        }
        let is_complete = self.queue.is_empty() && !self.is_full();
        if self.is_out_of_work() {
            let message = format!(
                "the program is too large: over all its instances it has more than {WORK_LIMIT} expressions"
            );
            self.limit(self.program[self.program.initialise].span, message);
        }
        reached.restore(&mut self.program);
        self.facts.truncate(reached.functions);
        self.notes.keep_within(&self.program);

        if script.is_some() && structs_are_sound && is_complete {
            self.run_passes();
        }
    }

    /// Makes the first instance, and gives the call of its constructor.
    fn add_script(&mut self, script: ClassId) -> Expr {
        let name = self.class(script).name;
        let instance = self.add_instance(script, None, String::new(), name);
        for class in self.lineage(script).collect::<Vec<_>>() {
            self.add_statics(class);
        }
        let initialise = self.program.initialise;
        self.program[initialise].span = name.span;
        self.in_class(script, |checker| checker.construct(script, Some(instance), &[], name.span))
    }

    /// Static fields get their values first, and then the script is constructed.
    fn define_initialise(&mut self, construction: Option<Expr>) {
        let initialise = self.program.initialise;
        let span = self.program[initialise].span;
        let call = |id| Expr::new(ExprKind::Call(id, Vec::new()), Type::Void, span);
        let calls = self.ordered_static_initialisers().into_iter().map(call).chain(construction);
        self.program[initialise].body = calls.map(Expr::evaluate).collect();
    }

    /// Checks until nothing new is reached: instances, structs and function bodies can each add more of the others.
    fn complete_from(&mut self, mut next_instance: usize) {
        let mut next_struct = 0;
        loop {
            while next_instance < self.instances.len() {
                self.complete_instance(InstanceId(next_instance as u32));
                next_instance += 1;
            }
            while next_struct < self.program.structs.len() {
                self.fill_struct(StructId(next_struct as u32));
                next_struct += 1;
            }
            let is_done =
                self.queue.is_empty() && next_instance == self.instances.len() && !self.extend_dispatchers();
            if is_done || self.is_full() || self.is_out_of_work() {
                return;
            }
            self.run_queue();
        }
    }

    /// Checks or queues every member of a class, whether anything uses it or not.
    fn check_whole_class(&mut self, class: ClassId) {
        let instance = self.instance_to_check(class);
        if let Some(declaration) = self.class(class).declaration {
            self.in_class(class, |checker| checker.attributes(declaration, None));
        }
        self.add_statics(class);
        for owned in self.own_members(class) {
            self.check_member(owned, instance);
        }
        if self.constructors(class).is_empty()
            && !self.class(class).is_delegate()
            && (instance.is_some() || self.class(class).has_values())
        {
            self.constructor(class, None, instance);
        }
        for owned in self.all_members(class) {
            self.require_override(owned, class);
        }
    }

    /// The first instance of a class. With none it is checked as an object; but a script, and a library in one that does
    /// not run, get an instance made for the purpose.
    fn instance_to_check(&mut self, class: ClassId) -> Option<InstanceId> {
        let first_of = |class: ClassId| {
            let index = self.instances.iter().position(|placement| self.derives(placement.class, class))?;
            Some(InstanceId(index as u32))
        };
        let is_idle_script =
            |around: ClassId| self.class(around).is_script && first_of(around) != Some(SCRIPT);
        if !self.class(class).prefers_instances
            || first_of(class).is_some()
            || !self.nesting(class).any(is_idle_script)
        {
            return first_of(class);
        }
        let parent = self.class(class).outer.and_then(first_of);
        let name = self.class(class).name;
        Some(self.add_instance(class, parent, name.text.into(), name))
    }

    /// Generic code is checked with unknown type arguments, which finds the errors that any would give.
    fn check_member(&mut self, owned: Owned<'a>, instance: Option<InstanceId>) {
        let Owned { class, member } = owned;
        self.mention(member.name, owned);
        match &member.kind {
            MemberKind::Field(..) if member.modifiers.constant => {
                self.constant(owned, member.name.span);
            }
            MemberKind::Type(decl) if !decl.type_parameters.is_empty() => {
                if let Some(generic) = self.class_of(owned, vec![Type::Unknown; decl.type_parameters.len()]) {
                    self.deeper(member.span, Descent::Declaration, |checker| {
                        checker.check_whole_class(generic)
                    });
                }
            }
            MemberKind::Method(_) if self.class(class).is_interface() && member.modifiers.is_abstract => {
                self.signature(owned, &vec![Type::Unknown; member.type_parameters().len()]);
            }
            // It is checked with the static fields.
            MemberKind::Method(_) if member.is_constructor() && member.modifiers.is_static => {}
            MemberKind::Method(_) if member.is_constructor() => {
                self.constructor(class, Some(member), instance);
            }
            MemberKind::Method(method) => {
                let arguments = vec![Type::Unknown; method.type_parameters.len()];
                self.signature(owned, &arguments);
                self.refuse_duplicate_overload(owned);
                self.check_override(owned);
                if !member.modifiers.is_abstract {
                    let instance = if member.modifiers.is_static { None } else { instance };
                    self.function(owned, instance, arguments);
                }
            }
            _ => {}
        }
    }

    /// The passes that need the whole program.
    fn run_passes(&mut self) {
        lower::passing::settle_copies(&mut self.program);
        self.refuse_changed_captures();
        let is_sound = !self.has_errors();
        if is_sound {
            lower::closures::share_variables(&mut self.program, &mut self.facts, &self.notes);
            lower::iterators::lower(&mut self.program, &mut self.facts, &self.notes.iterators);
        }
        for id in self.program.function_ids() {
            self.program[id].is_system =
                self.is_system(self.program[id].span) || self.facts[id.0 as usize].is_dispatcher;
        }
        for finding in
            lower::devices::assign(&mut self.program, &mut self.facts, is_sound.then_some(&self.notes))
        {
            self.report(finding);
        }
        for (function, facts) in self.program.functions.iter().zip(&self.facts) {
            if function.gpu && facts.has_narrowed_literal && lower::narrow::works_in_64_bits(function, facts)
            {
                self.choices.exact_literals.insert(function.span);
            }
        }
        if !self.has_errors() {
            lower::passing::choose(&mut self.program, &self.facts);
            self.restore_constant_names();
        }
    }
}
