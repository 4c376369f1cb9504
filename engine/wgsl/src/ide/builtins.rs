//! WGSL's own names. `table.txt` lists them, with their help.

use warpscope_base::ide::Symbol;

use super::Item;

/// The rows under one heading of `table.txt`.
pub fn built_in(heading: &str, kind: Symbol) -> impl Iterator<Item = Item> {
    let lines = include_str!("table.txt").lines();
    let section = lines.skip_while(move |line| line.strip_prefix("# ") != Some(heading)).skip(1);
    section.map_while(|line| line.split_once(" | ")).map(move |(code, doc)| {
        let name_end = code.find(['(', '<', ':']).unwrap_or(code.len());
        Item::undeclared(&code[..name_end], kind, code, doc)
    })
}

#[cfg(test)]
mod tests {
    use warpscope_wgsl_typed::ir::{Builtin, ComputeValue};

    use super::*;

    #[test]
    fn every_built_in_function_and_value_has_its_help() {
        let lacks = |heading, name: &str| built_in(heading, Symbol::Function).all(|item| item.name != name);
        let functions =
            Builtin::ALL.iter().map(|builtin| builtin.name()).filter(|name| lacks("function", name));
        let values =
            ComputeValue::ALL.into_iter().map(ComputeValue::name).filter(|name| lacks("builtin", name));
        assert_eq!(functions.chain(values).collect::<Vec<_>>(), [""; 0]);
    }
}
