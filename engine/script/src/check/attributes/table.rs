//! Every attribute, one row each.
//!
//! A new one for a control is a field of [`Attributes`] and a row here. From the row come the check of its place and
//! arguments, its completion, hover and signature help, and "did you mean". If it takes anything but nothing or one
//! string, it also gets a function in `readers`.

use super::readers::{self, Reader};
use crate::ir::Attributes;

pub struct Row {
    /// As it is written between the brackets. Its name is the first word.
    pub signature: &'static str,
    pub help: &'static str,
    pub(super) place: Place,
    pub(super) effect: Effect,
}

/// What an attribute may stand on.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    Method,
    Kernel,
    /// A field of the script or of a library, or a static one of a class without values.
    Global,
    /// What an attribute runs needs an instance, so it cannot stand in a struct.
    InstanceMember,
    InstanceField,
    /// A field of numbers, vectors or matrices, or an array of them.
    Numbers,
    String,
    Color,
    Array,
}

pub(super) enum Effect {
    /// It takes nothing, and turns this on.
    Flag(fn(&mut Attributes) -> &mut bool),
    /// It takes one constant string, which goes here.
    Text(fn(&mut Attributes) -> &mut Option<String>),
    Read(Reader),
    /// It says nothing of a control, and `kernels` reads it.
    None,
}

const fn row(signature: &'static str, place: Place, effect: Effect, help: &'static str) -> Row {
    Row { signature, help, place, effect }
}

/// In the order in which the editor offers them.
#[rustfmt::skip]
pub static ROWS: &[Row] = {
    use Effect::{Flag, Read, Text};
    &[
        row("Kernel(x = 64, y = 1, z = 1)", Place::Method, Effect::None,
            "Makes a method a kernel, with this many threads in a group. Its first parameter is the thread's id."),
        row("Cpu(Groups = all)", Place::Kernel, Effect::None,
            "Runs a kernel on the simulator, or only its first groups."),
        row("InlineArray(length)", Place::Anywhere, Effect::None,
        "Makes a struct of one field an array of so many, which is copied as a value."),
    row("GroupShared(length)", Place::Global, Effect::None,
            "Memory that each group has for itself. A `T[,]` takes two lengths."),
        row("Draw", Place::Method, Effect::None,
            "Makes a method draw one item. `Render(Method, count)` shows them all."),
        row("Test", Place::Method, Flag(|control| &mut control.test),
            "Makes a method a test. It runs after `Start()`, and passes if no `Assert` fails and Check finds no error."),
        row("Label(\"name\")", Place::Anywhere, Text(|control| &mut control.label),
            "The control's name."),
        row("Tooltip(\"text\")", Place::Anywhere, Text(|control| &mut control.tooltip),
            "The text on hover and in the status bar."),
        row("Format(\"0.00\")", Place::Anywhere, Read(readers::format),
            "A .NET number format."),
        row("Unit(\"mm\")", Place::Anywhere, Text(|control| &mut control.unit),
            "The unit shown beside the value. Typing another unit converts."),
        row("Range(low, high)", Place::Numbers, Read(readers::range),
            "The valid range, and the slider's."),
        row("Step(size)", Place::Numbers, Read(readers::step),
            "The slider's step."),
        row("Pow2", Place::Numbers, Flag(|control| &mut control.pow2),
            "Only powers of two."),
        row("Log", Place::Numbers, Flag(|control| &mut control.log),
            "A logarithmic slider."),
        row("NoSlider", Place::Anywhere, Flag(|control| &mut control.no_slider),
            "A box without a slider."),
        row("ShowIf(condition)", Place::InstanceMember, Read(readers::show_if),
            "Shown only while the condition holds."),
        row("OnChange(Method)", Place::InstanceField, Read(readers::on_change),
            "Runs a method when the value is changed in the panel."),
        row("Password", Place::String, Flag(|control| &mut control.password),
            "Hidden text, never saved or shared."),
        row("ReadOnly", Place::Anywhere, Flag(|control| &mut control.read_only),
            "Shown, but not edited."),
        row("Hidden", Place::Anywhere, Flag(|control| &mut control.hidden),
            "No control."),
        row("Group(\"Physics/Forces\")", Place::Anywhere, Text(|control| &mut control.group),
            "Its place in a tree of folding groups."),
        row("Key(\"Ctrl+R\")", Place::Anywhere, Text(|control| &mut control.key),
            "A shortcut."),
        row("Color", Place::Color, Flag(|control| &mut control.color),
            "A colour picker."),
        row("Table", Place::Array, Flag(|control| &mut control.table),
            "An array as a table that sorts and edits."),
        row("List", Place::Array, Flag(|control| &mut control.list),
            "An array as a list to edit."),
        row("Plot(\"x axis\")", Place::Array, Read(readers::plot),
            "An array as a line chart."),
        row("Heatmap(width)", Place::Array, Read(readers::heatmap),
            "An array as a heatmap."),
        row("File", Place::Array, Flag(|control| &mut control.file),
            "A file dropped on the control fills the array."),
    ]
};

/// Attributes of .NET and Unity that ask for nothing here.
pub(super) const IGNORED: [&str; 9] = [
    "Serializable",
    "SerializeField",
    "NonSerialized",
    "Flags",
    "MethodImpl",
    "StructLayout",
    "Obsolete",
    "Pure",
    "Space",
];

impl Row {
    pub fn name(&self) -> &'static str {
        self.signature.split_once('(').map_or(self.signature, |(name, _)| name)
    }
}

pub fn find(name: &str) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.name() == name)
}

/// Also under Unity's names, which the editor does not offer.
pub(super) fn find_with_aliases(name: &str) -> Option<&'static Row> {
    find(match name {
        "Header" => "Group",
        "HideInInspector" => "Hidden",
        other => other,
    })
}
