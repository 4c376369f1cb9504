//! A script's `[Heatmap]`: an array of numbers as colours, between axes.

use leptos::prelude::*;
use warpscope_base::layout::Scalar;
use warpscope_protocol::panel::{Extent, Figure, Subject, heatmap_size};

use super::frame::frame;
use super::grid::{CellData, Grid};
use crate::fields::{elements, model, output};
use crate::forms::units;
use crate::widgets::{self, Axis, Margins, Plot, Ramp, Viewport};
use crate::{arrays, run};

/// An array of plain numbers.
#[derive(Clone, Copy, PartialEq)]
struct Numbers {
    scalar: Scalar,
    count: u32,
}

/// `width` is one of the panel's expressions. With no `range`, the colours span the numbers that there are.
pub fn view(
    Figure { path, label, unit, .. }: Figure,
    width: Option<u32>,
    range: Option<[f64; 2]>,
) -> AnyView {
    let path = StoredValue::new(path);
    let numbers = Memo::new(move |_| {
        let elements = elements(&path.read_value())?;
        Some(Numbers { scalar: elements.ty.as_scalar()?, count: elements.count })
    });
    let scalar = move || numbers.get().map_or(Scalar::F32, |numbers| numbers.scalar);
    let size = Memo::new(move |last: Option<&[u32; 2]>| {
        let count = numbers.get().map_or(1, |numbers| numbers.count.max(1));
        grid_size(&path.read_value(), count, width, last.map(|&[last_width, _]| last_width))
    });

    let measured = run::watch(run::Subject::Run, move || {
        run::state().screens.track();
        range.is_none().then(|| Extent { path: path.get_value(), scalar: scalar() })
    });
    let ends = Memo::new(move |_| range.or_else(|| measured.get()?.ok().as_deref().copied()));

    let unit = StoredValue::new(unit);
    let shown_value = move |number: f64| units::shown_value(number, &unit.read_value());
    let shown_unit = move || units::shown_unit(&unit.read_value());
    let describe = move |cell: CellData| {
        let number = scalar().number(scalar().load(&cell.words, cell.offset));
        format!("{} {}", widgets::short_number(shown_value(number)), shown_unit())
    };
    let grid = Grid {
        path,
        size,
        offset: Callback::new(move |[x, y]: [u32; 2]| Some((y * size.get()[0] + x) * scalar().size())),
        describe: Callback::new(describe),
        cursor: RwSignal::default(),
    };
    let subject = move || {
        Some(Subject::Heatmap {
            path: path.get_value(),
            scalar: numbers.get()?.scalar,
            size: size.get(),
            range: ends.get()?,
            colors: Ramp::palette(),
        })
    };

    let legend = move || {
        let [low, high] = ends.get()?.map(shown_value);
        Some(widgets::ramp_legend(Ramp { low, high }))
    };
    let tools = view! {
        {grid.readout()}
        {legend}
        <span class="dim">{shown_unit}</span>
        {move || arrays::save_menu(path.get_value(), Some(size.get()[0]))}
    };
    let inner = view! {
        {axes(&label, size)}
        {grid.view(&label, subject)}
        {move || numbers.get().is_none().then(|| widgets::empty("A heatmap shows an array of plain numbers."))}
    };
    frame("image", label, tools.into_any(), grid.fitted(Margins::AXES, inner.into_any()))
}

fn grid_size(path: &str, count: u32, width_expression: Option<u32>, last_width: Option<u32>) -> [u32; 2] {
    // While the expression has no usable value, the picture keeps its shape.
    let given = width_expression
        .and_then(|expression| model().expression(expression).filter(|&width| width > 0).or(last_width));
    heatmap_size(output(path).and_then(|output| output.ty).as_ref(), count, given)
}

fn axes(label: &str, size: Memo<[u32; 2]>) -> AnyView {
    let label = format!("Axes of {label}");
    let extent = Signal::derive(move || {
        let [width, height] = size.get();
        Viewport::sized(width.into(), height.into())
    });
    view! {
        <Plot
            label
            extent
            margins=Margins::AXES
            draw=|painter| painter.axes(Axis::whole("column"), Axis::whole("row"), false)
        />
    }
    .into_any()
}
