//! The values of a module's overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value as Json;
use warpscope_base::finding::Finding;
use warpscope_base::json::{scalar_bits, scalar_json};
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::{Entry, Override};
use warpscope_base::source::Sources;

use super::limits::Limits;
use super::modules::{Declared, Variant};
use super::{Module, Node};

/// Values to try for an integer that has none. It is most often a workgroup's side, so the first that fits wins.
const GUESSES: [f64; 3] = [64.0, 8.0, 1.0];

/// The module again, with the given values and a guess for each override that needs one.
pub(super) fn apply<M: Module>(
    sources: &Sources,
    declared: &Declared<M>,
    given: BTreeMap<String, f64>,
    limits: &Limits,
) -> Result<Variant<M>, Vec<Finding>> {
    let all = &declared.module.reflection().overrides;
    let open: Vec<&Override> =
        all.iter().filter(|constant| !constant.has_default && !given.contains_key(&constant.name)).collect();
    let guessed: Vec<String> = open.iter().map(|constant| constant.name.clone()).collect();
    if given.is_empty() && open.is_empty() {
        return Ok(Variant { module: declared.module.clone(), file: declared.file, guessed });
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
        M::compile(sources, declared.file, &declared.options, values)
    };
    let fits = |module: &M| {
        let is_sound = |entry: &Entry| {
            let usage = module.usage(entry);
            let uses_guess = usage.overrides.iter().any(|name| guessed.contains(name));
            !uses_guess || (usage.has_pipeline && limits.fit(entry))
        };
        module.reflection().entries.iter().all(is_sound)
    };
    let guesses = if open.is_empty() { &[][..] } else { &GUESSES };
    let module = match guesses.iter().find_map(|&guess| compile_with(guess).ok().filter(fits)) {
        Some(module) => module,
        // Nothing is open, or no guess helps, and then the least shows what else is wrong.
        None => compile_with(1.0)?,
    };
    Ok(Variant { module: Rc::new(module), file: declared.file, guessed })
}

/// As a launch would give them.
pub(super) fn guessed_values<M: Module>(variant: &Variant<M>) -> Vec<(String, Json)> {
    let declared = variant.module.reflection().overrides.iter();
    let value = |Override { name, scalar, .. }: &Override| {
        let number = *variant.module.shader().overrides.get(name)?;
        Some((name.clone(), scalar_json(*scalar, scalar.bits(number))))
    };
    declared.filter(|constant| variant.guessed.contains(&constant.name)).filter_map(value).collect()
}

/// Refuses a value that is for none of these overrides.
pub(super) fn check_names<'a>(
    values: &[Node],
    known: impl Iterator<Item = &'a Override>,
) -> Result<(), Finding> {
    if values.is_empty() {
        return Ok(());
    }
    let known: Vec<&Override> = known.collect();
    match values.iter().find(|node| !known.iter().any(|constant| is_named(constant, node))) {
        Some(node) => {
            let names: BTreeSet<&str> = known.iter().map(|constant| constant.name.as_str()).collect();
            Err(node.unknown("override", node.key(), names))
        }
        None => Ok(()),
    }
}

/// By name. A value for another module's override is left out.
pub(super) fn read_values(values: &[Node], known: &[Override]) -> Result<BTreeMap<String, f64>, Finding> {
    let mut given = BTreeMap::new();
    for node in values {
        let Some(found) = known.iter().find(|constant| is_named(constant, node)) else { continue };
        let bits = scalar_bits(found.scalar, &node.value.scalar()).map_err(|needed| node.expected(needed))?;
        let value = found.scalar.number(bits);
        if !value.is_finite() {
            return Err(node.expected("a finite number"));
        }
        // WebGPU takes every override as a double.
        if found.scalar.bits(value) != bits {
            return Err(node.expected("a whole number within ±2^53"));
        }
        given.insert(found.name.clone(), value);
    }
    Ok(given)
}

/// The launch may give an `@id` in place of the name.
fn is_named(constant: &Override, value: &Node) -> bool {
    constant.name == value.key() || constant.id.is_some_and(|id| id.to_string() == value.key())
}
