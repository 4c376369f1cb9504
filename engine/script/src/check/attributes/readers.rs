//! The attributes whose arguments need more than a row of the table.

use warpscope_dotnet as dotnet;

use crate::check::Checker;
use crate::ir::{Attributes, Type};
use crate::syntax::ast::{Attribute, Member};

/// Reads an attribute of a member into the member's control. It reports what is wrong.
pub(super) type Reader = for<'a> fn(&mut Checker<'a>, &'a Attribute<'a>, &Member, &mut Attributes);

pub(super) fn format<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    _: &Member,
    control: &mut Attributes,
) {
    control.format = checker.text_argument(attribute);
    if let Some(text) = &control.format
        && let Err(why) = dotnet::check(text)
    {
        checker.error(attribute.span, why);
    }
}

pub(super) fn range<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    _: &Member,
    control: &mut Attributes,
) {
    let Some([low, high]) = checker.attribute_arguments(attribute, 2..=2) else { return };
    let low = checker.number_argument(&low.value);
    let high = checker.number_argument(&high.value);
    let (Some(low), Some(high)) = (low, high) else { return };
    control.range = Some((low, high));
    if low > high {
        checker.error(attribute.span, format!("this range starts at {low}, above its end, {high}"));
    }
}

pub(super) fn step<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    _: &Member,
    control: &mut Attributes,
) {
    let Some(size) = checker.only_argument(attribute) else { return };
    control.step = checker.number_argument(size);
    if control.step.is_some_and(|step| step <= 0.0) {
        checker.error(size.span, "a step must be above zero");
    }
}

pub(super) fn show_if<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    member: &Member,
    control: &mut Attributes,
) {
    let Some(condition) = checker.only_argument(attribute) else { return };
    let name = format!("ShowIf{}", member.name.text);
    control.show_if = Some(checker.argument_function(condition, name, Type::BOOL));
}

pub(super) fn on_change<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    _: &Member,
    control: &mut Attributes,
) {
    control.on_change = checker.only_argument(attribute).and_then(|method| checker.change_handler(method));
}

pub(super) fn plot<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    _: &Member,
    control: &mut Attributes,
) {
    control.plot = true;
    control.plot_axis = if attribute.arguments.is_empty() { None } else { checker.text_argument(attribute) };
}

pub(super) fn heatmap<'a>(
    checker: &mut Checker<'a>,
    attribute: &'a Attribute<'a>,
    member: &Member,
    control: &mut Attributes,
) {
    control.heatmap = true;
    if let Some([width]) = checker.attribute_arguments(attribute, 0..=1) {
        let name = format!("Heatmap{}", member.name.text);
        control.heatmap_width = Some(checker.argument_function(&width.value, name, Type::UINT));
    }
}
