//! The rows of attributes.

use super::Meaning::Attribute;
use super::Side::Neither;
use super::{Row, row};

#[rustfmt::skip]
pub const ATTRIBUTES: &[Row] = &[
    row("Kernel(x = 64, y = 1, z = 1)", Neither, Attribute,
        "Makes a method a kernel, with this many threads in a group. Its first parameter is the thread's id."),
    row("Cpu(Groups = all)", Neither, Attribute, "Runs a kernel on the simulator, or only its first groups."),
    row("GroupShared(length)", Neither, Attribute, "Memory that each group has for itself."),
    row("Draw", Neither, Attribute, "Makes a method draw one item. `Render(Method, count)` shows them all."),
    row("Label(\"name\")", Neither, Attribute, "The control's name."),
    row("Tooltip(\"text\")", Neither, Attribute, "The text on hover and in the status bar."),
    row("Format(\"0.00\")", Neither, Attribute, "A .NET number format."),
    row("Unit(\"mm\")", Neither, Attribute, "The unit shown beside the value. Typing another unit converts."),
    row("Range(low, high)", Neither, Attribute, "The valid range, and the slider's."),
    row("Step(size)", Neither, Attribute, "The slider's step."),
    row("Pow2", Neither, Attribute, "Only powers of two."),
    row("Log", Neither, Attribute, "A logarithmic slider."),
    row("NoSlider", Neither, Attribute, "A box without a slider."),
    row("ShowIf(condition)", Neither, Attribute, "Shown only while the condition holds."),
    row("OnChange(Method)", Neither, Attribute, "Runs a method when the value is changed in the panel."),
    row("Password", Neither, Attribute, "Hidden text, never saved or shared."),
    row("ReadOnly", Neither, Attribute, "Shown, but not edited."),
    row("Hidden", Neither, Attribute, "No control."),
    row("Group(\"Physics/Forces\")", Neither, Attribute, "Its place in a tree of folding groups."),
    row("Key(\"Ctrl+R\")", Neither, Attribute, "A shortcut."),
    row("Color", Neither, Attribute, "A colour picker."),
    row("Table", Neither, Attribute, "An array as a table that sorts and edits."),
    row("List", Neither, Attribute, "An array as a list to edit."),
    row("Plot(\"x axis\")", Neither, Attribute, "An array as a line chart."),
    row("Heatmap(width)", Neither, Attribute, "An array as a heatmap."),
    row("File", Neither, Attribute, "A file dropped on the control fills the array."),
];
