//! Knows a compute.toys shader that has come without its dialect.

use warpscope_base::finding::Finding;
use warpscope_base::link::Dialect;
use warpscope_base::source::{FileId, Span};
use warpscope_wgsl_syntax::tokens::{Token, tokens};

use super::directives::{OWN, lines};
use super::{error, headers};

/// The error that offers the dialect, for a file with one of its own directives or a use of its prelude.
pub fn offer(text: &str, file: FileId) -> Option<Finding> {
    // Most files are passed over without being read twice.
    if !["#", "screen", "passStore"].iter().any(|sign| text.contains(sign)) {
        return None;
    }
    let tokens = tokens(text);
    let (found, what) = match lines(text, &tokens).find(|line| is_own_directive(line)) {
        Some(line) => (line, "this directive is compute.toys's".to_owned()),
        None => {
            let found = use_of_prelude(&tokens)?;
            (found, format!("`{}` is not declared here, and compute.toys declares it", found[0].text))
        }
    };
    let span = Span::new(file, found.first()?.start..found.last()?.end());
    let dialect = Dialect::ComputeToys.name();
    let help = format!("give `--dialect {dialect}`, or put `\"dialect\": \"{dialect}\"` in the launch file");
    Some(error(span, what).with_help(help))
}

/// Whether a file has bindings of its own, and nothing of the site's.
pub fn is_plain_wgsl(text: &str) -> bool {
    let has_bindings = tokens(text).windows(2).any(|pair| [pair[0].text, pair[1].text] == ["@", "binding"]);
    has_bindings && offer(text, FileId::MAIN).is_none()
}

fn is_own_directive(line: &[Token]) -> bool {
    match line {
        [hash, name, ..] if hash.text == "#" && OWN.contains(&name.text) => true,
        [hash, name, opening, header, ..] if hash.text == "#" && name.text == "include" => {
            opening.text == "<" && headers::find(&format!("std/{}", header.text)).is_some()
        }
        _ => false,
    }
}

/// A toy stores to `screen` or to a pass, and has no bindings of its own.
fn use_of_prelude<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let declares = |pair: &[Token]| match [pair[0].text, pair[1].text] {
        ["@", "group" | "binding"] | ["screen", ":"] | ["fn", "passStore"] => true,
        // What it imports may declare them.
        ["#", "import"] | ["import", _] => true,
        ["include", path] => path.starts_with('"') && headers::find(path.trim_matches('"')).is_none(),
        _ => false,
    };
    if tokens.windows(2).any(declares) {
        return None;
    }
    tokens.windows(3).find_map(|three| match [three[0].text, three[1].text, three[2].text] {
        ["textureStore" | "textureDimensions", "(", "screen"] => Some(&three[2..]),
        ["passStore", "(", _] => Some(&three[..1]),
        _ => None,
    })
}
