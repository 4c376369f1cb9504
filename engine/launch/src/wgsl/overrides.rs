//! The values of a module's overrides.

use std::collections::BTreeMap;

use warpscope_base::finding::Finding;
use warpscope_base::json::{scalar_bits, scalar_json};
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::Override;

use super::{Module, Node, Reader, rules};

/// Values to try for an integer that has none. It is most often a workgroup's side, so the first that fits wins.
const GUESSES: [f64; 3] = [64.0, 8.0, 1.0];

/// The module again, with the launch's values and a default for each override that needs one.
pub(super) fn apply<M: Module>(reader: &mut Reader, root: &Node, declared: M) -> Result<M, Vec<Finding>> {
    let all = &declared.reflection().overrides;
    let given = read_values(root, all)?;
    let open: Vec<&Override> =
        all.iter().filter(|constant| !constant.has_default && !given.contains_key(&constant.name)).collect();
    if given.is_empty() && open.is_empty() {
        return Ok(declared);
    }

    let compile_with = |guess: f64| {
        let mut values = given.clone();
        for constant in &open {
            let value = match constant.scalar {
                Scalar::Bool => 0.0,
                float if float.is_float() => 1.0,
                _ => guess,
            };
            values.insert(constant.name.clone(), value);
        }
        M::compile(&reader.project.files[0].text, values)
    };
    let fits = |module: &M| {
        module.reflection().entries.iter().all(|entry| rules::entry(entry, &reader.limits).is_ok())
    };
    let guesses = if open.is_empty() { &[][..] } else { &GUESSES };
    let module = match guesses.iter().find_map(|&guess| compile_with(guess).ok().filter(fits)) {
        Some(module) => module,
        // Nothing is open, or no guess helps, and then the least shows what else is wrong.
        None => compile_with(1.0)?,
    };

    for Override { name, scalar, .. } in open {
        let value = scalar_json(*scalar, scalar.bits(module.shader().overrides[name]));
        reader.assumptions.push(format!("The override `{name}` has no value: took {value}."));
        reader.defaults["overrides"][name] = value;
    }
    Ok(module)
}

/// By name, though the launch may give an `@id` instead.
fn read_values(root: &Node, all: &[Override]) -> Result<BTreeMap<String, f64>, Finding> {
    let mut given = BTreeMap::new();
    for node in root.members_of("overrides")? {
        let is_named = |constant: &&Override| {
            constant.name == node.key() || constant.id.is_some_and(|id| id.to_string() == node.key())
        };
        let Some(found) = all.iter().find(is_named) else {
            return Err(node.unknown(
                "override",
                node.key(),
                all.iter().map(|constant| constant.name.as_str()),
            ));
        };
        let bits = scalar_bits(found.scalar, &node.value.scalar()).map_err(|needed| node.expected(needed))?;
        let value = found.scalar.number(bits);
        if !value.is_finite() {
            return Err(node.expected("a finite number"));
        }
        given.insert(found.name.clone(), value);
    }
    Ok(given)
}
