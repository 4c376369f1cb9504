//! Puts a module's functions in the order of their names, and then drops the names.
//!
//! gzip looks back only 32 KiB. With the copies of one generic function side by side, the download is 7% smaller.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    TypeRef,
};

struct Reordering {
    /// The imported functions come first, and stay.
    imported: u32,
    /// The old positions among the module's own functions, in their new order.
    order: Vec<usize>,
    /// By the old position.
    new_positions: Vec<u32>,
}

pub fn sorted_and_stripped(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    Reordering::of(wasm)?.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

impl Reordering {
    fn of(wasm: &[u8]) -> Result<Self> {
        let mut imported = 0;
        let mut sizes = Vec::new();
        let mut names = HashMap::new();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionEntry(body) => sizes.push(body.range().len()),
                Payload::CustomSection(section) => names.extend(function_names(&section)?),
                _ => {}
            }
        }

        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|position| (names.get(&(imported + *position as u32)), sizes[*position]));
        let mut new_positions = vec![0; order.len()];
        for (new, old) in (0..).zip(&order) {
            new_positions[*old] = new;
        }
        Ok(Self { imported, order, new_positions })
    }
}

/// By index, without the hash that tells the copies of a generic function apart.
fn function_names<'w>(section: &CustomSectionReader<'w>) -> Result<Vec<(u32, &'w str)>> {
    let KnownCustom::Name(parts) = section.as_known() else { return Ok(Vec::new()) };
    let mut names = Vec::new();
    for part in parts {
        let Name::Function(functions) = part? else { continue };
        for function in functions {
            let function = function?;
            names.push((
                function.index,
                function.name.rsplit_once("::h").map_or(function.name, |(name, _)| name),
            ));
        }
    }
    Ok(names)
}

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(old.checked_sub(self.imported).map_or(old, |own| self.imported + self.new_positions[own as usize]))
    }

    fn parse_function_section(
        &mut self,
        out: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for position in &self.order {
            out.function(types[*position]);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, out: &mut CodeSection, section: CodeSectionReader) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|position| self.parse_function_body(out, bodies[position].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}
