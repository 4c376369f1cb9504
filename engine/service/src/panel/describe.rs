//! Builds a script's panel from its typed tree.

use warpscope_base::invariant;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Control, ControlKind, Describe, Editor, Field, Figure, FigureKind, Panel};
use warpscope_script::ir::{self, Attributes, GlobalId, InstanceId, Type};

use super::editors::{can_be_set, editor, label};
use super::state;
use crate::reach::Reach;
use crate::{Answer, Service};

/// Levels of a `Group("a/b/c")` path.
const MAX_GROUP_DEPTH: usize = 8;

impl Answer for Describe {
    async fn answer(self, service: &mut Service) -> Result<Panel, Failure> {
        let project = Project { files: self.0, ..Project::default() };
        let compiled = state::compile(service, &project)?;
        let mut defaults = state::preview(service, &project, &Default::default(), None).await?.values;
        let program = compiled.ir();
        let start = Reach::of(program, program.start);
        let update = Reach::of(program, program.update);

        let mut field = |id: GlobalId| {
            let ir::Global { path, ty, attributes, .. } = &program[id];
            // A change to such a field has no effect until `Start` runs again.
            let is_for_start =
                start.used.contains(&id) && !start.assigned.contains(&id) && !update.used.contains(&id);
            Field {
                editor: editor(&compiled, ty, attributes),
                default: defaults.remove(path).unwrap_or_default(),
                read_only: attributes.read_only || !can_be_set(&compiled, ty),
                restarts: is_for_start && attributes.on_change.is_none(),
                is_input: !start.written.contains(&id) && !update.written.contains(&id),
            }
        };
        Ok(Panel {
            controls: controls(program, InstanceId(0), &mut field),
            figures: figures(program),
            has_update: program.update.is_some(),
        })
    }
}

fn controls(
    program: &ir::Program,
    instance: InstanceId,
    field: &mut dyn FnMut(GlobalId) -> Field,
) -> Vec<Control> {
    let mut tree = Vec::new();
    for &control in &program[instance].controls {
        let (path, attributes, kind) = match control {
            ir::Control::Field(id) if !has_control(&program[id]) => continue,
            ir::Control::Field(id) => {
                (&program[id].path, &program[id].attributes, ControlKind::Field(Box::new(field(id))))
            }
            ir::Control::Button(id) => (&program[id].path, &program[id].attributes, ControlKind::Button),
            ir::Control::Instance(id) => {
                (&program[id].path, &program[id].attributes, ControlKind::Group(controls(program, id, field)))
            }
        };
        let is_empty = match &kind {
            ControlKind::Group(members) => members.is_empty(),
            ControlKind::Field(field) => field.editor == Editor::Parts(Vec::new()),
            ControlKind::Button => false,
        };
        if attributes.hidden || is_empty {
            continue;
        }
        let control = Control {
            path: path.clone(),
            label: label(path, attributes),
            tooltip: attributes.tooltip.clone(),
            key: attributes.key.clone(),
            show_if: attributes.show_if.map(|condition| condition.0),
            kind,
        };
        insert(&mut tree, &program[instance].path, &group_names(attributes), control);
    }
    tree
}

/// The levels of `Group("a/b/c")`, outermost first.
fn group_names(attributes: &Attributes) -> Vec<&str> {
    let Some(path) = &attributes.group else { return Vec::new() };
    path.splitn(MAX_GROUP_DEPTH, '/').map(str::trim).filter(|name| !name.is_empty()).collect()
}

/// An array that is a picture has a control only if it asks for one.
fn has_control(global: &ir::Global) -> bool {
    let attributes = &global.attributes;
    let is_picture = attributes.plot || attributes.heatmap || global.ty == Type::Image;
    let asks_for_one = attributes.table || attributes.list || attributes.file;
    global.group_shared.is_none() && (asks_for_one || !is_picture)
}

/// Puts a control at the end of a path of groups, each made where it is first named.
fn insert(siblings: &mut Vec<Control>, parent: &str, groups: &[&str], control: Control) {
    let [name, inner_groups @ ..] = groups else {
        siblings.push(control);
        return;
    };
    let path = format!("{parent}/{name}");
    if !siblings.iter().any(|sibling| sibling.path == path) {
        siblings.push(empty_group(&path, name));
    }
    let group = siblings.iter_mut().find(|sibling| sibling.path == path);
    match group.map(|group| &mut group.kind) {
        Some(ControlKind::Group(members)) => insert(members, &path, inner_groups, control),
        _ => invariant::broken("only a group has a slash in its path"),
    }
}

fn empty_group(path: &str, name: &str) -> Control {
    let kind = ControlKind::Group(Vec::new());
    Control { path: path.into(), label: name.into(), tooltip: None, key: None, show_if: None, kind }
}

fn figures(program: &ir::Program) -> Vec<Figure> {
    let mut figures = Vec::new();
    for global in program.globals.iter().filter(|global| !global.generated && !global.attributes.hidden) {
        let attributes = &global.attributes;
        figures.extend(figure_kinds(global).into_iter().map(|kind| Figure {
            path: global.path.clone(),
            label: label(&global.path, attributes),
            unit: attributes.unit.clone().unwrap_or_default(),
            show_if: attributes.show_if.map(|condition| condition.0),
            kind,
        }));
    }
    figures
}

/// One array may be shown in several ways.
fn figure_kinds(global: &ir::Global) -> Vec<FigureKind> {
    let attributes = &global.attributes;
    let mut kinds = Vec::new();
    // What a library keeps to itself is its scratch space.
    let is_scratch = !global.public && global.path.contains('.');
    if global.ty == Type::Image && !is_scratch {
        kinds.push(FigureKind::Image);
    }
    if attributes.heatmap {
        let width = attributes.heatmap_width.map(|width| width.0);
        kinds.push(FigureKind::Heatmap { width, range: attributes.range.map(Into::into) });
    }
    if attributes.plot {
        kinds.push(FigureKind::Plot { axis: attributes.plot_axis.clone().unwrap_or_default() });
    }
    kinds
}
