//! The functions that stand for `debugPrintf` and `assert`, in plain WGSL, for every device alike.

use warpscope_base::layout::Scalar;
use warpscope_base::mapped::{Edit, MappedText};
use warpscope_wgsl_syntax::tokens::{Token, tokens};
use warpscope_wgsl_typed::ir::{ComputeValue, Function, Input, Module, Type};

use super::calls::{Calls, site_name};
use super::log::{RECORD_HEADER, RECORD_WORDS, SITE_WORDS, Site, header_words};

const LOG: &str = "warpscope_log";
/// A private variable that holds the thread's global id, which only an entry point can ask for.
const THREAD: &str = "warpscope_thread";

impl Calls {
    /// The module with calls that do nothing.
    pub fn silent(&self) -> MappedText {
        let mut text = self.text.clone();
        text.push_hidden(&self.functions(|_, _| Vec::new()));
        text
    }

    /// The module with its log at a binding of group 0. `silent` is what [`Self::silent`] gives, checked.
    pub fn logging(&self, silent: &Module, binding: u32) -> MappedText {
        let tokens = tokens(self.text.text());
        let entries = silent.compute_entries();
        let edits = entries.iter().flat_map(|&(id, _)| note_thread(silent.function(id), &tokens));

        let mut text = self.text.edited(edits.collect());
        text.push_hidden(&self.functions(|index, site| self.logging_body(index, site)));
        text.push_hidden(&format!(
            "@group(0) @binding({binding}) var<storage, read_write> {LOG}: array<atomic<u32>>;\n\
             var<private> {THREAD}: vec3<u32>;\n"
        ));
        text
    }

    /// Counts the call, finds the place `at` for its record, and stores the record there.
    fn logging_body(&self, index: usize, site: &Site) -> Vec<String> {
        let counter = 1 + index as u32 * SITE_WORDS;
        let records = header_words(self.sites.len());
        let size = RECORD_HEADER + site.format.words() as u32;
        let mut statements = if site.condition.is_some() {
            vec![
                "if condition { return; }".to_owned(),
                format!("if atomicAdd(&{LOG}[{counter}], 1u) > 0u {{ return; }}"),
                format!("let at = {counter}u + 1u;"),
            ]
        } else {
            vec![
                format!("atomicAdd(&{LOG}[{counter}], 1u);"),
                // Once the log is full its count stays put, so that it cannot wrap.
                format!("if atomicLoad(&{LOG}[0]) > {RECORD_WORDS}u {{ return; }}"),
                format!("let at = {records}u + atomicAdd(&{LOG}[0], {size}u);"),
                format!("if at + {size}u > {records}u + {RECORD_WORDS}u {{ return; }}"),
            ]
        };

        let mut words = vec![format!("{}u", index + 1)];
        words.extend(["x", "y", "z"].map(|axis| format!("{THREAD}.{axis}")));
        for (number, value) in site.format.values.iter().enumerate() {
            words.extend(words_of(&format!("v{number}"), value.specifier.scalar()));
        }
        for (offset, word) in words.iter().enumerate() {
            statements.push(format!("atomicStore(&{LOG}[at + {offset}u], {word});"));
        }
        statements
    }

    /// A function for each call, with the statements that `body` gives it.
    fn functions(&self, body: impl Fn(usize, &Site) -> Vec<String>) -> String {
        if self.sites.is_empty() {
            return String::new();
        }
        let mut text = "\n\n// Added by Warpscope, for debugPrintf and assert.\n".to_owned();
        for (index, site) in self.sites.iter().enumerate() {
            let mut parameters = Vec::new();
            if site.condition.is_some() {
                parameters.push("condition: bool".to_owned());
            }
            for (number, value) in site.format.values.iter().enumerate() {
                parameters.push(format!("v{number}: {}", value.specifier.scalar().name()));
            }
            text += &format!("fn {}({}) {{\n", site_name(index), parameters.join(", "));
            text.extend(body(index, site).iter().map(|statement| format!("  {statement}\n")));
            text += "}\n";
        }
        text
    }
}

/// The expressions for a value's bits, the low word first.
fn words_of(name: &str, scalar: Scalar) -> Vec<String> {
    if scalar.size() <= 4 {
        return vec![format!("bitcast<u32>({name})")];
    }
    vec![format!("u32(bitcast<u64>({name}))"), format!("u32(bitcast<u64>({name}) >> 32u)")]
}

/// The edits that have an entry point store its thread's id before all else.
fn note_thread(entry: &Function, tokens: &[Token]) -> Vec<Edit> {
    let after_name = &tokens[tokens.partition_point(|token| token.start < entry.name.range.end as usize)..];
    let insert_after = |opener: &str, text: String| {
        let token = after_name.iter().find(|token| token.text == opener)?;
        Some(Edit::hidden(token.end()..token.end(), text))
    };

    // A built-in value may be asked for only once.
    let mut edits = Vec::new();
    let id = global_id(entry).unwrap_or_else(|| {
        edits.extend(insert_after("(", "@builtin(global_invocation_id) warpscope_id: vec3<u32>, ".into()));
        "warpscope_id".into()
    });
    edits.extend(insert_after("{", format!(" {THREAD} = {id};")));
    edits
}

/// The expression for the global invocation id, if the entry point asks for it.
fn global_id(entry: &Function) -> Option<String> {
    let wanted = Some(Input::Compute(ComputeValue::GlobalInvocationId));
    entry.parameters.iter().find_map(|parameter| {
        let local = &entry.locals[parameter.local.0];
        let Type::Struct(structure) = &local.ty else {
            return (parameter.input == wanted).then(|| local.name.text.clone());
        };
        let member = structure.members.iter().find(|member| member.input == wanted)?;
        Some(format!("{}.{}", local.name.text, member.name.text))
    })
}
