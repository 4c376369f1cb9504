//! A texture, one mip level and one layer at a time.

use leptos::prelude::*;
use warpscope_base::layout::Scalar;
use warpscope_base::texture::{Dimension, TextureInfo};
use warpscope_protocol::panel::{Editor, Figure, NumberStyle, Subject};

use super::frame::frame;
use super::grid::{CellData, Grid};
use crate::arrays;
use crate::fields::output;
use crate::forms::{Bound, editors};
use crate::widgets::{self, Margins};

pub fn view(Figure { path, label, .. }: Figure) -> AnyView {
    let path = StoredValue::new(path);
    let texture = Memo::new(move |_| output(&path.read_value())?.texture);

    // What the user chose is kept, even while the texture has no such level or layer.
    let wanted_level = RwSignal::new(0u32);
    let wanted_layer = RwSignal::new(0u32);
    let levels = Memo::new(move |_| texture.get().map_or(1, |texture| texture.levels));
    let level = move || wanted_level.get().min(levels.get() - 1);
    let size = move || texture.get().map_or([1; 3], |texture| texture.level_size(level()));
    let layers = Memo::new(move |_| size()[2]);
    let layer = move || wanted_layer.get().min(layers.get() - 1);

    let grid = Grid {
        path,
        size: Memo::new(move |_| [size()[0], size()[1]]),
        offset: Callback::new(move |[x, y]: [u32; 2]| texture.get()?.texel_offset(level(), [x, y, layer()])),
        describe: Callback::new(move |cell| {
            texture.get().map_or(String::new(), |texture| texel_text(texture, cell))
        }),
        cursor: RwSignal::default(),
    };
    let subject = move || {
        texture.get()?;
        Some(Subject::Texture { path: path.get_value(), level: level(), layer: layer() })
    };

    let name = StoredValue::new(label.clone());
    let is_3d = move || texture.get().is_some_and(|texture| texture.dimension == Dimension::D3);
    let tools = view! {
        {grid.readout()}
        {move || chooser(name, "level", levels.get(), wanted_level)}
        {move || chooser(name, if is_3d() { "slice" } else { "layer" }, layers.get(), wanted_layer)}
        {arrays::save_menu(path.get_value(), None)}
    };
    let body = grid.fitted(Margins::default(), grid.view(&label, subject));
    frame("image", label, tools.into_any(), body)
}

/// "(0.2, 0.4, 1, 1)".
fn texel_text(TextureInfo { format, .. }: TextureInfo, CellData { words, offset }: CellData) -> String {
    let channels = format.load(&words, offset).into_iter().take(format.channels() as usize);
    let numbers: Vec<_> = channels.map(|bits| widgets::short_number(format.scalar().number(bits))).collect();
    format!("({})", numbers.join(", "))
}

/// A slider over a texture's levels or layers, if it has several.
fn chooser(
    texture_name: StoredValue<String>,
    noun: &'static str,
    count: u32,
    chosen: RwSignal<u32>,
) -> Option<impl IntoView> {
    if count <= 1 {
        return None;
    }
    let style = NumberStyle {
        limits: [0.0, f64::from(count) - 1.0],
        has_slider: true,
        ..NumberStyle::of(Scalar::U32)
    };
    let bound =
        Bound::new(move || chosen.get().into(), move |value| chosen.set(value.as_u64().unwrap_or(0) as u32));
    let name = format!("{} {noun}", texture_name.read_value());
    let editor = editors::inline(&Editor::Number(style), name, bound, RwSignal::default());
    Some(vec![view! { <span class="chooser"><span class="dim">{noun}</span> {editor}</span> }])
}
