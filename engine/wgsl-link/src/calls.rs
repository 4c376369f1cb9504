//! Gives each call that a test case makes a kernel of its own, after the root file's text.

use warpscope_base::link::Call;
use warpscope_base::mapped::MappedText;

/// The kernel's last local, which holds what the call returns.
pub const VALUE: &str = "warpscope_value";

/// Before modules are joined, so that a call can use what the root imports.
pub(crate) fn append(text: &mut MappedText, calls: &[Call]) {
    for (index, call) in calls.iter().enumerate() {
        let code = call.text.trim().trim_end_matches(';');
        let (statements, expression) = code.split_at(code.rfind(';').map_or(0, |semicolon| semicolon + 1));
        let entry = Call::entry(index);
        let kernel = format!(
            "\n@compute @workgroup_size(1) fn {entry}() {{\n{statements}\nlet {VALUE} = {expression}\n;}}\n"
        );
        text.push_expanded(&kernel, call.span);
    }
}
