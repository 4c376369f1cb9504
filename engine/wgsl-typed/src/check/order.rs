//! Puts a module's declarations in an order in which each follows those that it uses.

use std::collections::HashMap;

use warpscope_wgsl_syntax::ast::{Declaration, DeclarationKind, Name};
use warpscope_wgsl_syntax::{Diagnostic, Verdict, free_names};

use super::Result;

/// Functions that each call the one before. Later stages recurse along such a chain.
const MOST_DEPTH: usize = 256;

pub struct Ordered<'t, 'a> {
    pub declaration: &'t Declaration<'a>,
    /// The module's own names that it uses, each once.
    pub uses: Vec<&'a str>,
}

/// A use of another declaration, by its index.
type Edge<'a> = (usize, Name<'a>);

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    UnderWay,
    /// With the length of the longest chain of calls from it.
    Done(usize),
}

/// Where nothing else decides, the order is the source's.
pub fn dependencies_first<'t, 'a>(declarations: &'t [Declaration<'a>]) -> Result<Vec<Ordered<'t, 'a>>> {
    let indices = index_by_name(declarations)?;
    let edges: Vec<Vec<Edge>> = declarations.iter().map(|declaration| edges(declaration, &indices)).collect();

    let mut visits = vec![Visit::NotYet; declarations.len()];
    let mut ordered = Vec::new();
    for root in 0..declarations.len() {
        // The declarations under way, each with the number of its edges that have been followed.
        let mut path = vec![(root, 0)];
        while let Some((index, followed)) = path.last_mut()
            && !matches!(visits[*index], Visit::Done(_))
        {
            let index = *index;
            visits[index] = Visit::UnderWay;
            let Some(&(used, mention)) = edges[index].get(*followed) else {
                visits[index] = Visit::Done(depth(&declarations[index], &edges[index], &visits)?);
                let uses = edges[index].iter().map(|(_, name)| name.text).collect();
                ordered.push(Ordered { declaration: &declarations[index], uses });
                path.pop();
                continue;
            };
            *followed += 1;
            match visits[used] {
                Visit::NotYet => path.push((used, 0)),
                Visit::UnderWay => return Err(cycle(declarations, &path, used, mention)),
                Visit::Done(_) => {}
            }
        }
    }
    Ok(ordered)
}

fn index_by_name<'a>(declarations: &[Declaration<'a>]) -> Result<HashMap<&'a str, usize>> {
    let mut indices = HashMap::new();
    for (index, declaration) in declarations.iter().enumerate() {
        let Some(name) = declaration.name() else { continue };
        if let Some(first) = indices.insert(name.text, index).and_then(|first| declarations[first].name()) {
            let mistake = super::names::declared_twice(name, first.range);
            return Err(match declaration.kind {
                DeclarationKind::Function(_) => mistake.with_help("WGSL has no overloads: rename one"),
                _ => mistake,
            });
        }
    }
    Ok(indices)
}

fn edges<'a>(declaration: &Declaration<'a>, indices: &HashMap<&str, usize>) -> Vec<Edge<'a>> {
    let edge = |name: Name<'a>| Some((*indices.get(name.text)?, name));
    let mut edges: Vec<Edge> = free_names(declaration).into_iter().filter_map(edge).collect();
    edges.sort_by_key(|(index, _)| *index);
    edges.dedup_by_key(|(index, _)| *index);
    edges
}

fn depth(declaration: &Declaration, edges: &[Edge], visits: &[Visit]) -> Result<usize> {
    if !matches!(declaration.kind, DeclarationKind::Function(_)) {
        return Ok(0);
    }
    let depth_of = |(used, _): &Edge| if let Visit::Done(depth) = visits[*used] { depth } else { 0 };
    let depth = 1 + edges.iter().map(depth_of).max().unwrap_or(0);
    match declaration.name() {
        Some(name) if depth > MOST_DEPTH => {
            let message = format!("`{}` starts a chain of more than {MOST_DEPTH} calls", name.text);
            Err(Diagnostic::new(Verdict::Limit, name.range, message)
                .with_help("merge some of the functions that only pass a value on"))
        }
        _ => Ok(depth),
    }
}

/// `mention` is the use, in the last declaration of `path`, that leads back to `first`.
fn cycle(declarations: &[Declaration], path: &[(usize, usize)], first: usize, mention: Name) -> Diagnostic {
    let on_cycle = path.iter().skip_while(|(index, _)| *index != first).skip(1);
    let between: Vec<&str> =
        on_cycle.filter_map(|(index, _)| declarations[*index].name()).map(|name| name.text).take(8).collect();
    let through =
        if between.is_empty() { String::new() } else { format!(", through `{}`", between.join("`, `")) };

    if let DeclarationKind::Function(_) = declarations[first].kind {
        Diagnostic::error(mention.range, format!("`{}` calls itself{through}", mention.text))
            .with_help("WGSL has no recursion: write a loop, with an array as its stack if it needs one")
    } else {
        Diagnostic::error(
            mention.range,
            format!("the declaration of `{}` uses itself{through}", mention.text),
        )
    }
}
