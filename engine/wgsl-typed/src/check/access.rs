//! Indices, members and swizzles, of values and through references.

use std::rc::Rc;

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::Name;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::expressions::{at_runtime, folded, integer_of, through_pointer};
use super::{Checker, Result};
use crate::ir::{Constant, Expression, ExpressionKind, Phase, Scalar, StructType, Type, View};
use crate::operations::described;

/// The type of a value, or of what a reference or a pointer sees.
pub fn seen_type(expression: &Expression) -> &Type {
    expression.ty.view().map_or(&expression.ty, |view| &view.ty)
}

impl Checker<'_> {
    pub(super) fn index(
        &mut self,
        base: Expression,
        index: Expression,
        range: TextRange,
    ) -> Result<Expression> {
        let mut base = through_pointer(base);
        let Type::Scalar(
            scalar @ (Scalar::AbstractInt | Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64),
        ) = index.ty
        else {
            let message = format!(
                "an index is an integer, but {} is {}",
                self.quoted(index.range, "this"),
                described(&index.ty)
            );
            return Err(Diagnostic::error(index.range, message).with_help("convert it: `u32(...)`"));
        };
        let index = self.operations.convert(index, &Type::Scalar(scalar.concrete()))?;
        if index.phase != Phase::Const && base.constant().is_some() {
            base = self.operations.concretize(base)?;
        }

        let whole = seen_type(&base);
        if let Type::Struct(structure) = whole
            && let Some(number) = integer_of(&index).and_then(|number| u32::try_from(number).ok())
            && let Some(member) = structure.members.get(number as usize)
        {
            // Native wgpu takes a constant index for a member.
            let help = format!("write `.{}`", member.name.text);
            self.report(Diagnostic::refused(range, "a struct cannot be indexed").with_help(help));
            let ty = member.ty.clone();
            return Ok(part_at(base, number, ty, range));
        }
        let element = if matches!(whole, Type::Struct(_)) { None } else { whole.part(0) };
        let Some(part) = element else {
            let message = format!(
                "{} is {}, which cannot be indexed",
                self.quoted(base.range, "this"),
                described(whole)
            );
            return Err(Diagnostic::error(range, message));
        };
        let known = self.index_within_bounds(whole, &index)?;

        let phase = base.phase.max(index.phase);
        if let Some(constant) = base.constant().zip(known).and_then(|(whole, known)| whole.part(known, &part))
        {
            return Ok(folded(constant, part, phase, range));
        }
        let ty = part_as_seen(&base, part);
        Ok(Expression {
            kind: ExpressionKind::Index { base: Box::new(base), index: Box::new(index) },
            ty,
            phase,
            range,
        })
    }

    /// The index, if it is known and lies inside.
    fn index_within_bounds(&mut self, whole: &Type, index: &Expression) -> Result<Option<u32>> {
        let Some(number) = integer_of(index) else { return Ok(None) };
        let count = whole.part_count();
        if let Ok(inside) = u32::try_from(number)
            && count.is_none_or(|count| inside < count)
        {
            return Ok(Some(inside));
        }
        if self.operations.is_skipped {
            return Ok(Some(0));
        }

        let message = format!("the index {number} is outside `{whole}`");
        let mistake = Diagnostic::error(index.range, message);
        let length_rests_on_override = super::spaces::is_sized_by_override(whole);
        if index.phase == Phase::Const && (number < 0 || !length_rests_on_override) {
            return Err(mistake);
        }
        // It runs, and the access is reported if a thread gets there.
        self.operations.pipeline_diagnostics.push(mistake.with_verdict(Verdict::Refused));
        Ok(None)
    }

    pub(super) fn member(&mut self, base: Expression, name: Name, range: TextRange) -> Result<Expression> {
        let base = through_pointer(base);
        match seen_type(&base).clone() {
            Type::Struct(structure) => {
                let index = self.member_index(&structure, name)?;
                Ok(part_at(base, index, structure.members[index as usize].ty.clone(), range))
            }
            Type::Vector { scalar, size } => match components(name, size)?[..] {
                [only] => Ok(part_at(base, only.into(), Type::Scalar(scalar), range)),
                ref several => {
                    let vector = self.load(base)?;
                    Ok(swizzle(vector, several, Type::vector(scalar, several.len() as u32), range))
                }
            },
            other => {
                let what = self.quoted(base.range, "this");
                let mistake = Diagnostic::error(
                    name.range,
                    format!("{what} is {}, which has no members", described(&other)),
                );
                Err(match other {
                    Type::Array { .. } if name.text == "length" => {
                        mistake.with_help("write `arrayLength(&...)`")
                    }
                    _ => mistake,
                })
            }
        }
    }

    fn member_index(&mut self, structure: &StructType, name: Name) -> Result<u32> {
        let names = || structure.members.iter().map(|member| member.name.text.as_str());
        let index = match self.structs.get(structure.name.text.as_str()) {
            Some(facts) => {
                let index = facts.indices.get(name.text).copied();
                if let Some(index) = index {
                    self.names.mention(name.range, structure.members[index as usize].name.range);
                }
                index
            }
            // The result of a built-in, such as `frexp`.
            None => names().position(|own| own == name.text).map(|index| index as u32),
        };
        index.ok_or_else(|| {
            Diagnostic::error(name.range, format!("`{}` has no member `{}`", structure.name.text, name.text))
                .with_help(words::suggest(name.text, names()))
        })
    }
}

/// Through a reference, a part is a reference.
fn part_as_seen(base: &Expression, part: Type) -> Type {
    match &base.ty {
        Type::Reference(view) => Type::Reference(Rc::new(View { ty: part, ..**view })),
        _ => part,
    }
}

/// A struct's member, or a vector's component.
pub fn part_at(base: Expression, index: u32, part: Type, range: TextRange) -> Expression {
    let phase = base.phase;
    if let Some(constant) = base.constant().and_then(|whole| whole.part(index, &part)) {
        return folded(constant, part, phase, range);
    }
    let ty = part_as_seen(&base, part);
    Expression { phase, ..at_runtime(ExpressionKind::Member { base: Box::new(base), index }, ty, range) }
}

fn swizzle(vector: Expression, components: &[u8], ty: Type, range: TextRange) -> Expression {
    let phase = vector.phase;
    if let Some(Constant::Composite(parts)) = vector.constant() {
        let picked = components.iter().map(|&component| parts[component as usize].clone());
        return folded(Constant::Composite(picked.collect()), ty, phase, range);
    }
    let kind = ExpressionKind::Swizzle { base: Box::new(vector), components: components.into() };
    Expression { kind, ty, phase, range }
}

/// What a name such as `zyx` or `rg` picks from a vector of this size.
pub fn components(name: Name, size: u32) -> Result<Vec<u8>> {
    let picked_from = |letters: &str| -> Option<Vec<u8>> {
        name.text.chars().map(|letter| letters.find(letter).map(|index| index as u8)).collect()
    };
    let Some(picked) = picked_from("xyzw").or_else(|| picked_from("rgba")).filter(|picked| picked.len() <= 4)
    else {
        return Err(Diagnostic::error(name.range, format!("a vector has no component `{}`", name.text))
            .with_help("write up to four of `x`, `y`, `z` and `w`, or of `r`, `g`, `b` and `a`"));
    };
    if picked.iter().any(|&component| u32::from(component) >= size) {
        let message = format!("`{}` reaches past a vector of {size} components", name.text);
        return Err(Diagnostic::error(name.range, message));
    }
    Ok(picked)
}
