//! Instances: the script, and each field whose type is a library. Their fields are globals.
//!
//! Such a field that turns out to be used as a value becomes an ordinary one in the next check, and holds an object.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Body;
use super::classes::{ClassId, Owned};
use super::kernels::is_gpu_entry;
use super::report::Descent;
use crate::ir::{self, Control, Expr, ExprKind, GlobalId, InstanceId, Type};
use crate::syntax::ast::{self, MemberKind, MethodKind, Name};

const INSTANCE_LIMIT: usize = 1000;

/// The first instance that is made.
pub const SCRIPT: InstanceId = InstanceId(0);

/// What the checker knows of an [`ir::Instance`].
pub struct Placement {
    pub class: ClassId,
    /// The instance whose field it is.
    pub parent: Option<InstanceId>,
}

/// What a field of an instance, or a static field, has become.
#[derive(Clone, Copy)]
pub enum Slot {
    Global(GlobalId),
    Instance(InstanceId),
    /// It has an error, or is not made yet.
    Missing,
}

impl<'a> Checker<'a> {
    pub(super) fn instance_class(&self, instance: InstanceId) -> ClassId {
        self.instances[instance.0 as usize].class
    }

    /// An instance and those that hold it.
    fn ancestors(&self, instance: Option<InstanceId>) -> impl Iterator<Item = InstanceId> {
        std::iter::successors(instance, |child| self.instances[child.0 as usize].parent)
    }

    /// The instance of a class that the code being checked is in. The script can be reached from anywhere.
    pub(super) fn instance_of(&self, class: ClassId) -> Option<InstanceId> {
        if self.instances.is_empty() {
            return None;
        }
        let mut reachable = self.ancestors(self.body.instance).chain([SCRIPT]);
        reachable.find(|instance| self.derives(self.instance_class(*instance), class))
    }

    /// What the paths of an instance's members start with.
    pub(super) fn prefix(&self, instance: InstanceId) -> String {
        let path = &self.program[instance].path;
        if path.is_empty() { String::new() } else { format!("{path}.") }
    }

    pub(super) fn global(&self, id: GlobalId, span: Span) -> Expr {
        Expr::new(ExprKind::Global(id), self.program[id].ty.clone(), span)
    }

    pub(super) fn slot(&mut self, owned: Owned<'a>, instance: Option<InstanceId>) -> Slot {
        if instance.is_none() {
            self.deeper(owned.member.span, Descent::Declaration, |checker| checker.add_statics(owned.class));
        }
        self.slots.get(&(owned.key(), instance)).copied().unwrap_or(Slot::Missing)
    }

    /// Makes an instance with all its fields. Its methods come later, once every field exists.
    pub(super) fn add_instance(
        &mut self,
        class: ClassId,
        parent: Option<InstanceId>,
        path: String,
        name: Name<'a>,
    ) -> InstanceId {
        let id = InstanceId(self.instances.len() as u32);
        self.instances.push(Placement { class, parent });
        self.program.instances.push(ir::Instance {
            path,
            class: self.class(class).name.text.into(),
            span: name.span,
            ..ir::Instance::default()
        });

        let prefix = self.prefix(id);
        // The most derived field of a name comes first, and so gets the plain path.
        for class in self.lineage(class).collect::<Vec<_>>() {
            for owned in self.own_fields(class) {
                self.add_field(owned, Some(id), &prefix);
            }
        }
        id
    }

    /// `None` if the member is no field.
    pub(super) fn add_field(
        &mut self,
        owned: Owned<'a>,
        instance: Option<InstanceId>,
        prefix: &str,
    ) -> Option<Slot> {
        let Owned { class, member } = owned;
        let MemberKind::Field(ty, value) = &member.kind else { return None };
        let path = self.unique_path(format!("{prefix}{}", member.name.text));

        let slot = match self
            .in_class(class, |checker| checker.class_of_instance(member, ty, value.as_ref(), instance))
        {
            Some(made) => self.add_child(member.name, made, instance, path),
            None => {
                let ty = self.in_class(class, |checker| checker.value_type(ty));
                Slot::Global(self.add_global(member, ty, path))
            }
        };
        self.slots.insert((owned.key(), instance), slot);
        Some(slot)
    }

    /// `None` if the field is no instance. In `Shape shape = new Circle();` the instance is a `Circle`.
    fn class_of_instance(
        &mut self,
        field: &ast::Member,
        ty: &'a ast::TypeRef<'a>,
        value: Option<&'a ast::Expr<'a>>,
        parent: Option<InstanceId>,
    ) -> Option<ClassId> {
        if self.choices.objects.contains(&field.name.span) {
            return None;
        }
        let declared = self.fixed_class(ty)?;
        let class = match value.map(ast::Expr::as_new) {
            Some(Some(ast::New { ty: Some(made), .. })) => {
                self.fixed_class(made).filter(|made| self.derives(*made, declared))?
            }
            Some(None) => return None,
            _ => declared,
        };
        let holds_itself = self.ancestors(parent).any(|ancestor| self.instance_class(ancestor) == class);
        (!self.class(class).is_abstract() && !self.class(class).is_script && !holds_itself).then_some(class)
    }

    /// A stand-in, since the check will start again with the instance's field as an object.
    pub(super) fn instance_as_value(&mut self, instance: InstanceId, span: Span) -> Expr {
        if self.class(self.instance_class(instance)).is_script {
            let help = "a class nested in the script sees the script's fields and methods";
            return self.error_with(
                span,
                format!("{} is the script, which is no object", self.quote(span)),
                help,
            );
        }
        self.choices.objects.insert(self.program[instance].span);
        Expr::unknown(span)
    }

    /// The group-shared memory of a class's objects. A kernel that uses several objects gets a copy for each.
    pub(super) fn shared_field_of_objects(&mut self, owned: Owned<'a>) -> Slot {
        if let Some(slot) = self.slots.get(&(owned.key(), None)) {
            return *slot;
        }
        let slot = self.add_field(owned, None, &self.static_prefix(owned.class)).unwrap_or(Slot::Missing);
        if let Slot::Global(id) = slot {
            self.in_class(owned.class, |checker| checker.size_group_shared(owned.member, id));
            self.notes.shared_by_object.insert(id);
        }
        slot
    }

    fn unique_path(&mut self, wanted: String) -> String {
        let path =
            if self.paths.contains(&wanted) { format!("{wanted}_{}", self.paths.len()) } else { wanted };
        self.paths.insert(path.clone());
        path
    }

    /// Its attributes, and its true length if it is group-shared, come from [`Self::describe_field`].
    fn add_global(&mut self, field: &ast::Member, ty: Type, path: String) -> GlobalId {
        let id = GlobalId(self.program.globals.len() as u32);
        if field.modifiers.read_only {
            self.read_only.insert(id);
        }
        self.note_if_copied(field);
        self.program.globals.push(ir::Global {
            public: field.modifiers.public,
            generated: false,
            group_shared: field.attribute("GroupShared").map(|_| 1),
            ..ir::Global::generated(path, ty, field.name.span)
        });
        id
    }

    fn add_child(
        &mut self,
        field: Name<'a>,
        class: ClassId,
        parent: Option<InstanceId>,
        path: String,
    ) -> Slot {
        if self.instances.len() >= INSTANCE_LIMIT {
            self.limit(field.span, format!("the limit is {INSTANCE_LIMIT} library instances"));
            return Slot::Missing;
        }
        let add = |checker: &mut Self| checker.add_instance(class, parent, path, field);
        self.deeper(field.span, Descent::Initialiser, add).map_or(Slot::Missing, Slot::Instance)
    }

    /// Reads a field's attributes into its global or its instance. Gives its control, if it can have one.
    pub(super) fn describe_field(
        &mut self,
        owned: Owned<'a>,
        instance: Option<InstanceId>,
    ) -> Option<Control> {
        let member = owned.member;
        let body = Body::new(owned.class, instance);
        match self.slot(owned, instance) {
            Slot::Global(id) => {
                let ty = self.program[id].ty.clone();
                self.within(body, |checker| {
                    checker.program[id].attributes = checker.attributes(member, Some(&ty));
                    checker.size_group_shared(member, id);
                });
                let shown = self.list_item(&ty).map_or(ty, Type::array);
                let holds_arrays = shown.element().is_some_and(|(element, _)| element.is_array());
                let fits_a_panel = match self.program.class_of(&shown) {
                    Some(class) => !self.is_system(self.program[class].span),
                    None => !holds_arrays || self.program[id].attributes.list,
                };
                let can_be_shown = fits_a_panel && self.program[id].group_shared.is_none();
                if can_be_shown { Some(Control::Field(id)) } else { None }
            }
            Slot::Instance(id) => {
                self.program[id].attributes = self.within(body, |checker| checker.attributes(member, None));
                Some(Control::Instance(id))
            }
            Slot::Missing => None,
        }
    }

    /// Queues the methods of an instance that can run without being called, and lists its controls.
    pub(super) fn complete_instance(&mut self, instance: InstanceId) {
        let class = self.instance_class(instance);
        let is_script = instance == SCRIPT && self.class(class).is_script;
        for owned in self.all_members(class) {
            let member = owned.member;
            let control = match &member.kind {
                MemberKind::Field(..) if member.modifiers.constant => None,
                MemberKind::Field(..) if !self.is_static(owned) => self.describe_field(owned, Some(instance)),
                // A library's static field belongs to none of its instances.
                MemberKind::Field(..) if is_script => self.describe_field(owned, None),
                MemberKind::Method(method)
                    if method.kind == MethodKind::Ordinary && method.type_parameters.is_empty() =>
                {
                    self.add_root_method(owned, instance)
                }
                _ => None,
            };
            if member.modifiers.public {
                self.program[instance].controls.extend(control);
            }
            self.require_override(owned, class);
        }
    }

    /// Queues a method if it is a kernel, `Start`, `Update`, or one that a button or `--call` can run.
    fn add_root_method(&mut self, owned: Owned<'a>, instance: InstanceId) -> Option<Control> {
        let member = owned.member;
        let is_kernel = is_gpu_entry(member);
        // The library's kernels and private methods are compiled only where they are used.
        let is_own = self.is_own(member.span);
        let is_root =
            if is_kernel { is_own } else { member.takes_nothing() && (is_own || member.modifiers.public) };
        if !is_root || member.modifiers.is_abstract || self.is_replaced(owned, self.instance_class(instance))
        {
            return None;
        }

        let is_static = member.modifiers.is_static;
        let id = self.function(owned, if is_static { None } else { Some(instance) }, Vec::new());
        if is_kernel || (is_static && instance != SCRIPT) {
            return None;
        }
        self.program[id].callable = true;
        self.facts[id.0 as usize].button = member.modifiers.public || member.attribute("Test").is_some();
        match member.name.text {
            "Start" if instance == SCRIPT => self.program.start = Some(id),
            "Update" if instance == SCRIPT => self.program.update = Some(id),
            _ => return Some(Control::Button(id)),
        }
        None
    }

    /// Whether a method of a base is hidden or overridden in `class`.
    fn is_replaced(&mut self, owned: Owned<'a>, class: ClassId) -> bool {
        let is_hidden = owned.member.takes_nothing()
            && self.nearer_namesakes(owned, class).iter().any(|other| other.member.takes_nothing());
        is_hidden || self.overrider(owned, class).key() != owned.key()
    }
}
