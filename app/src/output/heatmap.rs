//! A buffer as a picture. A frame costs what the canvas has pixels, whatever the buffer's size.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::layout::Type;
use warpscope_base::value::Value;
use warpscope_charts::{Align, Rgba};
use warpscope_protocol::run::ReadOutput;

use super::shape::{Rows, Shape};
use crate::widgets::{self, Axis, Margins, Painter, Plot, Ramp, Viewport, Zoom};
use crate::{engine, run};

const MOST_CELLS: u32 = 1 << 22;
/// Cells read at a time: few enough that converting them never holds up the page.
const CELLS_A_READ: u32 = 1 << 15;

/// Which of a buffer's scalars are the cells: every `stride`th, from `first`.
#[derive(Clone, Copy, PartialEq)]
struct Pick {
    first: u32,
    stride: u32,
}

#[derive(Default)]
struct Cells {
    numbers: Vec<f64>,
    ramp: Option<Ramp>,
    not_finite: u64,
}

impl Cells {
    fn extend(&mut self, numbers: impl Iterator<Item = f64>) {
        let known = self.numbers.len();
        self.numbers.extend(numbers);
        let new = &self.numbers[known..];
        self.not_finite += new.iter().filter(|number| !number.is_finite()).count() as u64;
        let known_ends = self.ramp.into_iter().flat_map(|ramp| [ramp.low, ramp.high]);
        self.ramp = Ramp::over_finite(new.iter().copied().chain(known_ends));
    }

    /// Transparent past the last cell.
    fn color(&self, index: usize) -> Rgba {
        // Without a ramp no number is finite, and those that are not need none.
        self.numbers.get(index).map_or([0; 4], |&number| self.ramp.unwrap_or_default().rgba(number))
    }
}

/// `None` if the run is gone, or the user has picked something else meanwhile.
async fn read(shape: &Shape, Pick { first, stride }: Pick, is_wanted: impl Fn() -> bool) -> Option<Cells> {
    let count = (shape.count / stride).min(MOST_CELLS);
    let mut cells = Cells { numbers: Vec::with_capacity(count as usize), ..Cells::default() };
    for start in (0..count).step_by(CELLS_A_READ as usize) {
        let end = count.min(start + CELLS_A_READ);
        let words = shape.words(start * stride..end * stride);
        let question = ReadOutput { name: shape.name.clone(), words: words.clone() };
        let block = run::read(run::Subject::Run, question).await?.ok()?;
        if !is_wanted() {
            return None;
        }
        let number =
            |cell| shape.value(cell * stride + first, words.start, &block.0).as_ref().and_then(Value::number);
        cells.extend((start..end).map(|cell| number(cell).unwrap_or(f64::NAN)));
    }
    Some(cells)
}

/// A texture's or a nested array's own width, or its file's; else that of a square, or the power of two nearest to it.
fn natural_width(shape: &Shape, cells: u32) -> u32 {
    let of_file = run::state().report().and_then(|report| report.width_of(&shape.name));
    match (&shape.texture, shape.ty.part(0)) {
        (Some(texture), _) => texture.size[0],
        (None, Some((_, inner @ Type::Array { .. }))) => inner.part_count(),
        _ if let Some(width) = of_file => width,
        _ if cells <= 16 => cells,
        _ if cells.isqrt().pow(2) == cells => cells.isqrt(),
        _ => cells.isqrt().next_power_of_two(),
    }
    .max(1)
}

fn draw(painter: &mut Painter, cells: &Cells, width: u32) {
    let Viewport { left, right, top, bottom } = painter.view;
    let whole_cells =
        Viewport { left: left.floor(), right: right.ceil(), top: top.floor(), bottom: bottom.ceil() };
    draw_colors(painter, cells, width, whole_cells);
    painter.axes(Axis::whole("column"), Axis::whole("row"), false);

    let (cell_width, cell_height) = painter.scale();
    if cell_width >= 44.0 && cell_height >= 14.0 {
        painter.clipped(|painter| draw_numbers(painter, cells, width, whole_cells));
    }
}

/// Where there are more cells in view than pixels, each pixel shows the cell at its centre.
fn draw_colors(painter: &mut Painter, cells: &Cells, width: u32, shown: Viewport) {
    let across = shown.width().min(painter.area.width()) as u32;
    let down = shown.height().min(painter.area.height()) as u32;
    let sample = |start: f64, length: f64, pixel: u32, pixels: u32| {
        (start + length * (f64::from(pixel) + 0.5) / f64::from(pixels)) as usize
    };

    let columns: Vec<usize> = (0..across).map(|x| sample(shown.left, shown.width(), x, across)).collect();
    let mut pixels = Vec::with_capacity((across * down) as usize);
    for y in 0..down {
        let row_start = sample(shown.top, shown.height(), y, down) * width as usize;
        pixels.extend(columns.iter().map(|column| cells.color(row_start + column)));
    }
    painter.image(&pixels, across, shown.left..shown.right, shown.top..shown.bottom);
}

fn draw_numbers(painter: &mut Painter, cells: &Cells, width: u32, shown: Viewport) {
    for y in shown.top as u32..shown.bottom as u32 {
        for x in shown.left as u32..shown.right as u32 {
            let index = (y * width + x) as usize;
            let Some(&number) = cells.numbers.get(index) else { continue };
            // Along the ramp, green grows with lightness.
            let [_, green, ..] = cells.color(index);
            let ink = if green > 135 { [0; 3] } else { [255; 3] };
            let center = (painter.x(f64::from(x) + 0.5), painter.y(f64::from(y) + 0.5));
            painter.text(&widgets::short_number(number), center, Align::Center, ink);
        }
    }
}

/// Cells are read as `f64`, and a float is shown with the digits of an `f32`.
fn exact_text(number: f64) -> String {
    let is_integer = number.fract() == 0.0 && number.abs() < 1e10;
    if is_integer { number.to_string() } else { format!("{:?}", number as f32) }
}

fn member_list(members: Vec<String>, pick: RwSignal<Pick>) -> AnyView {
    let choose = move |event| {
        let first = event_target_value(&event).parse().unwrap_or(0);
        pick.update(|pick| pick.first = first);
    };
    let option = |(index, name): (usize, String)| view! { <option value=index>{name}</option> };
    view! { <select aria-label="Member" on:change=choose>{members.into_iter().enumerate().map(option).collect_view()}</select> }
        .into_any()
}

fn not_finite_swatch(cells: &Cells) -> Option<AnyView> {
    if cells.not_finite == 0 {
        return None;
    }
    let label = format!("{} NaN or infinite", widgets::grouped(cells.not_finite));
    Some(widgets::swatch(&widgets::css(Ramp::NOT_FINITE), label))
}

/// `selected` and `select` count the buffer's scalars.
pub fn view(shape: Arc<Shape>, selected: RwSignal<Option<u32>>, select: Callback<u32>) -> AnyView {
    // Of elements with several members, it shows one member at a time.
    let is_nested = shape.texture.is_none() && matches!(shape.ty.part(0), Some((_, Type::Array { .. })));
    let stride = if shape.rows == Rows::Elements && !is_nested { shape.across() } else { 1 };
    let pick = RwSignal::new(Pick { first: 0, stride });
    let members = (stride > 1).then(|| member_list(shape.columns.clone(), pick));

    let all = shape.count / stride;
    let count = all.min(MOST_CELLS);
    let width = RwSignal::new(natural_width(&shape, count));
    let zoomed = RwSignal::new(None);
    let label = format!("Heatmap of {}", shape.name);

    let shape = StoredValue::new(shape);
    let cells = RwSignal::new(Cells::default());
    let inputs = move || {
        run::state().screens.track();
        (shape.get_value(), pick.get())
    };
    engine::follow(inputs, move |(shape, wanted)| async move {
        if let Some(read) = read(&shape, wanted, || pick.try_get_untracked() == Some(wanted)).await {
            cells.try_set(read);
        }
    });

    let cell_at = move |(x, y): (f64, f64)| {
        Some(y as u32 * width.get_untracked() + x as u32).filter(|&cell| cell < count)
    };
    let scalar = move |cell: u32| cell * stride + pick.get_untracked().first;
    let tooltip = move |point| {
        let cell = cell_at(point)?;
        let number = *cells.read_untracked().numbers.get(cell as usize)?;
        let text = exact_text(number);
        Some(format!("{} = {text}", shape.read_value().path(scalar(cell))))
    };
    let on_click = move |point| {
        if let Some(cell) = cell_at(point) {
            select.run(scalar(cell));
        }
    };
    let paint = move |painter: &mut Painter| {
        draw(painter, &cells.read(), width.get());
        if let Some(cell) = selected.get().map(|index| index / stride) {
            let x = f64::from(cell % width.get());
            let y = f64::from(cell / width.get());
            painter.clipped(|painter| painter.outline(x..x + 1.0, y..y + 1.0, painter.theme.text));
        }
    };
    let set_width = move |event| {
        if let Ok(number @ 1..) = event_target_value(&event).parse::<u32>() {
            width.set(number.min(count.max(1)));
            zoomed.set(None);
        }
    };

    view! {
        <div class="legend heatmap-legend">
            {members}
            <label class="dim">"Width " <input type="number" min="1" value=width.get_untracked() on:input=set_width /></label>
            {move || cells.read().ramp.map(widgets::ramp_legend)} {move || not_finite_swatch(&cells.read())}
            {(all > count).then(|| format!("The first {} of {}", widgets::grouped(count.into()), widgets::grouped(all.into())))}
        </div>
        <Plot
            label
            extent=Signal::derive(move || Viewport::sized(width.get().into(), count.div_ceil(width.get()).max(1).into()))
            margins=Margins::AXES
            zoom=Zoom::Both
            view=zoomed
            draw=paint
            tooltip=Callback::new(tooltip)
            on_click=Callback::new(on_click)
        />
    }
    .into_any()
}
