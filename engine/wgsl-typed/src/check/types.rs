//! From the text of a type to the type.

use std::rc::Rc;

use warpscope_base::words;
use warpscope_wgsl_syntax::ast::{Expression, ExpressionKind, Name, Templated};
use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::names::{Meaning, Wanted};
use super::predeclared::{self, Generator, Predeclared};
use super::{Checker, Result};
use crate::ir::{
    Access, AddressSpace, Dimension, Length, LengthSource, Phase, Scalar, TextureClass, TextureType, Type,
    View,
};
use crate::operations::check_depth;

impl<'a> Checker<'a> {
    pub(super) fn type_named(&mut self, text: &Templated<'a>) -> Result<Type> {
        let ty = match self.resolve(text.name)? {
            Some(Meaning::Type(ty)) => ty,
            Some(other) => return Err(self.misused(text.name, &other, Wanted::Type)),
            None => match predeclared::named(text.name.text) {
                Some(Predeclared::Generator(generator)) => return self.generated(generator, text),
                Some(Predeclared::Type(ty)) => {
                    if let Some(scalar) = ty.scalar() {
                        self.check_scalar_is_available(scalar, text.range)?;
                    }
                    ty
                }
                None => return Err(self.unknown(text.name, Wanted::Type)),
            },
        };
        check_no_template(text)?;
        Ok(ty)
    }

    /// An argument of a template list.
    pub(super) fn type_argument(&mut self, argument: &Expression<'a>) -> Result<Type> {
        match without_brackets(argument) {
            ExpressionKind::Name(text) => self.type_named(text),
            _ => Err(Diagnostic::error(argument.range, "a type is needed here")),
        }
    }

    fn generated(&mut self, generator: Generator, text: &Templated<'a>) -> Result<Type> {
        match (generator, &text.template[..]) {
            (Generator::Vector { size }, [component]) => {
                let scalar = self.scalar_argument(component, |_| true, "a vector holds scalars")?;
                Ok(Type::Vector { scalar, size })
            }
            (Generator::Matrix { columns, rows }, [component]) => {
                let scalar = self.scalar_argument(component, Scalar::is_float, "a matrix holds floats")?;
                Ok(Type::Matrix { scalar, columns, rows })
            }
            (Generator::Atomic, [held]) => self.atomic(held, text.range),
            (Generator::Array, [element]) => self.array(element, None),
            (Generator::Array, [element, length]) => self.array(element, Some(length)),
            (Generator::Buffer, []) => Ok(Type::Buffer(Length::Runtime)),
            (Generator::Buffer, [bytes]) => self.buffer(bytes),
            (Generator::Pointer, [space, pointee]) => self.pointer(space, pointee, None),
            (Generator::Pointer, [space, pointee, access]) => self.pointer(space, pointee, Some(access)),
            (Generator::SampledTexture(dimension), [sampled]) => {
                let class = TextureClass::Sampled(self.sampled_type(sampled)?);
                Ok(Type::Texture(TextureType { dimension, class }))
            }
            (Generator::MultisampledTexture, [sampled]) => {
                let class = TextureClass::Multisampled(self.sampled_type(sampled)?);
                Ok(Type::Texture(TextureType { dimension: Dimension::D2, class }))
            }
            (Generator::StorageTexture(dimension), [format, access]) => {
                self.storage_texture(dimension, format, access)
            }
            _ => Err(wrong_template(generator, text)),
        }
    }

    fn scalar_argument(
        &mut self,
        argument: &Expression<'a>,
        fits: fn(Scalar) -> bool,
        rule: &str,
    ) -> Result<Scalar> {
        match self.type_argument(argument)? {
            Type::Scalar(scalar) if fits(scalar) => Ok(scalar),
            other => Err(Diagnostic::error(argument.range, format!("{rule}, not `{other}`"))),
        }
    }

    fn atomic(&mut self, held: &Expression<'a>, range: TextRange) -> Result<Type> {
        let ty = self.type_argument(held)?;
        let scalar = match ty {
            Type::Scalar(scalar) if scalar.is_integer() || scalar == Scalar::F32 => scalar,
            _ => {
                let mistake = format!("an atomic holds an `i32` or a `u32`, not `{ty}`");
                let unsimulated = self.extensions.unsimulated(Name { text: &format!("atomic<{ty}>"), range });
                return Err(unsimulated.unwrap_or_else(|| Diagnostic::error(held.range, mistake)));
            }
        };
        if scalar == Scalar::F32 {
            self.native_only("atomic<f32>", range);
        }
        Ok(Type::Atomic(scalar))
    }

    fn array(&mut self, element_text: &Expression<'a>, length_text: Option<&Expression<'a>>) -> Result<Type> {
        let element = self.type_argument(element_text)?;
        super::spaces::check_part(&element, "an array's element", element_text.range)?;
        check_depth(&element, element_text.range)?;

        let Some(length_text) = length_text else {
            return Ok(Type::Array { element: Rc::new(element), length: Length::Runtime });
        };
        let length = self.length(length_text, "an array's length")?;
        if let Length::Fixed(count) = length
            && element.stride().checked_mul(count).is_none()
        {
            return Err(Diagnostic::error(length_text.range, "this array takes 4 GiB or more"));
        }
        Ok(Type::Array { element: Rc::new(element), length })
    }

    fn buffer(&mut self, bytes: &Expression<'a>) -> Result<Type> {
        let length = self.length(bytes, "a buffer's size")?;
        let unit = if self.extensions.has("f16") { 2 } else { 4 };
        if length.count().is_some_and(|count| !count.is_multiple_of(unit)) {
            let mistake =
                Diagnostic::error(bytes.range, format!("a buffer's size must be a multiple of {unit}"));
            let phase = if let Length::Fixed(_) = length { Phase::Const } else { Phase::Override };
            self.fail_in(phase, mistake)?;
        }
        Ok(Type::Buffer(length))
    }

    fn length(&mut self, text: &Expression<'a>, what: &str) -> Result<Length> {
        let value = self.early_integer(text, Phase::Override, what)?;
        let count = self.positive(&value, what)?;
        if value.phase == Phase::Const {
            return Ok(Length::Fixed(count));
        }
        let named = match without_brackets(text) {
            ExpressionKind::Name(name) => self.names.find(name.name.text),
            _ => None,
        };
        let source = match named {
            Some((Meaning::Override(id), _)) => LengthSource::Override(*id),
            _ => LengthSource::Expression(text.range.start),
        };
        Ok(Length::Overridden { count, source })
    }

    fn pointer(
        &mut self,
        space_text: &Expression<'a>,
        pointee: &Expression<'a>,
        access_text: Option<&Expression<'a>>,
    ) -> Result<Type> {
        let (space, access) = self.space_and_access(space_text, access_text)?;
        let view = View { space, ty: self.type_argument(pointee)?, access };
        self.check_pointee(&view, pointee.range)?;
        Ok(Type::Pointer(Rc::new(view)))
    }

    /// As a `var` and a `ptr` have them.
    pub(super) fn space_and_access(
        &mut self,
        space_text: &Expression<'a>,
        access_text: Option<&Expression<'a>>,
    ) -> Result<(AddressSpace, Access)> {
        let space = match without_brackets(space_text) {
            ExpressionKind::Name(written) if written.name.text == "push_constant" => {
                let refusal =
                    Diagnostic::refused(written.range, "only older native wgpu has `push_constant`");
                self.report(refusal.with_help("write `immediate`"));
                AddressSpace::Immediate
            }
            _ => self.enumerant(space_text, "address space", &predeclared::SPACES, AddressSpace::name)?,
        };
        let Some(access_text) = access_text else { return Ok((space, space.default_access())) };
        let access = self.access_mode(access_text)?;
        if space != AddressSpace::Storage {
            let message = format!("`{}` memory takes no access mode; only `storage` does", space.name());
            self.report(Diagnostic::refused(access_text.range, message));
            return Ok((space, space.default_access()));
        }
        if !matches!(access, Access::Read | Access::ReadWrite) {
            let message = format!("a storage buffer cannot be `{}`", access.name());
            return Err(Diagnostic::error(access_text.range, message).with_help("write `read_write`"));
        }
        Ok((space, access))
    }

    fn access_mode(&mut self, text: &Expression<'a>) -> Result<Access> {
        self.enumerant(text, "access mode", &predeclared::ACCESS_MODES, Access::name)
    }

    fn sampled_type(&mut self, argument: &Expression<'a>) -> Result<Scalar> {
        let fits = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
        self.scalar_argument(argument, fits, "a texture is read as `f32`, `i32` or `u32`")
    }

    fn storage_texture(
        &mut self,
        dimension: Dimension,
        format_text: &Expression<'a>,
        access_text: &Expression<'a>,
    ) -> Result<Type> {
        let format =
            self.enumerant(format_text, "texel format", &predeclared::TEXEL_FORMATS, |format| format)?;
        let scalar = predeclared::channel_type(format);
        if scalar == Scalar::U64 {
            self.native_only(format, format_text.range);
        }
        let access = self.access_mode(access_text)?;
        if access == Access::Atomic {
            self.native_only("atomic", access_text.range);
        }
        Ok(Type::Texture(TextureType { dimension, class: TextureClass::Storage { format, scalar, access } }))
    }

    /// One of `choices`, by its name. `what` is their kind, such as "access mode".
    fn enumerant<T: Copy>(
        &mut self,
        text: &Expression<'a>,
        what: &str,
        choices: &[T],
        name_of: fn(T) -> &'static str,
    ) -> Result<T> {
        let mistake = |typed: &str| {
            let names = choices.iter().map(|&choice| name_of(choice));
            Diagnostic::error(text.range, format!("unknown {what} {}", self.quoted(text.range, "")))
                .with_help(words::suggest(typed, names))
        };
        let ExpressionKind::Name(written) = without_brackets(text) else { return Err(mistake("")) };
        let Name { text: name, range } = written.name;
        let choice =
            choices.iter().copied().find(|&choice| name_of(choice) == name).ok_or_else(|| mistake(name))?;
        check_no_template(written)?;

        if let Some((_, declared)) = self.names.find(name) {
            let message = format!("a declaration named `{name}` hides the {what}");
            self.report(Diagnostic::refused(range, message).with_other(declared).with_help("rename it"));
        }
        Ok(choice)
    }
}

/// Brackets may stand around a type or an enumerant in a template list.
fn without_brackets<'t, 'a>(mut text: &'t Expression<'a>) -> &'t ExpressionKind<'a> {
    while let ExpressionKind::Parenthesized(inner) = &text.kind {
        text = inner;
    }
    &text.kind
}

pub fn check_no_template(text: &Templated) -> Result {
    if text.template.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error(text.range, format!("`{}` takes nothing in angle brackets", text.name.text)))
}

fn wrong_template(generator: Generator, text: &Templated) -> Diagnostic {
    let example = match generator {
        Generator::Array => "f32, 64",
        Generator::Atomic => "u32",
        Generator::Buffer => "256",
        Generator::Pointer => "function, f32",
        Generator::StorageTexture(_) => "rgba8unorm, write",
        Generator::Vector { .. }
        | Generator::Matrix { .. }
        | Generator::SampledTexture(_)
        | Generator::MultisampledTexture => "f32",
    };
    let name = text.name.text;
    let message = match text.template.len() {
        0 => format!("`{name}` needs more in angle brackets"),
        count => {
            format!("`{name}` does not take {} in angle brackets", words::count(count as u64, "argument"))
        }
    };
    Diagnostic::error(text.range, message).with_help(format!("write it like `{name}<{example}>`"))
}
