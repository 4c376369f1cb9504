//! Charts of one moment: the threads of a launch, and memory as a picture.

use warpscope_base::layout::Scalar;
use warpscope_base::machine::{HOST, LaunchInfo, RegionInfo};
use warpscope_base::texture::TextureInfo;
use warpscope_charts::heatmap::{Axis, Heatmap, Kind, Mark, Window};

use super::{Chart, MOST_ROWS, Subject, page};
use crate::cell::{self, Cell};
use crate::debugger::Debugger;

/// The most threads across and down that the grid shows until the user zooms out.
const NEIGHBOURHOOD_SIDE: u64 = 64;
/// The width of a launch of one dimension: a warp.
const WRAPPED_WIDTH: u64 = 32;
const PICTURE_SIDE: u32 = 512;

/// A launch's threads each way.
fn extent(launch: &LaunchInfo) -> [u64; 3] {
    std::array::from_fn(|axis| u64::from(launch.groups[axis]) * u64::from(launch.group_size[axis]))
}

/// A launch of one dimension is wrapped into rows of this width.
fn wrap_of(launch: &LaunchInfo) -> Option<u64> {
    let [width, height, depth] = extent(launch);
    if height * depth != 1 {
        return None;
    }
    // A few small groups get a row each.
    let group = launch.threads_per_group();
    let has_few_small_groups = (2..WRAPPED_WIDTH).contains(&group) && width <= 16 * group;
    Some(if has_few_small_groups { group } else { width.min(WRAPPED_WIDTH) })
}

/// The slices of a launch of three dimensions lie one under another.
pub(super) fn thread_at(launch: &LaunchInfo, wrap: Option<u64>, x: u64, y: u64) -> Option<u64> {
    if let Some(width) = wrap {
        return Some(y * width + x).filter(|&thread| thread < launch.thread_count());
    }
    let [_, height, _] = extent(launch);
    let height = height.max(1);
    launch.thread_at([x as u32, (y % height) as u32, (y / height) as u32])
}

/// The reverse of [`thread_at`].
fn place_of(launch: &LaunchInfo, wrap: Option<u64>, thread: u64) -> (u64, u64) {
    let [x, y, z] = launch.global_id(thread).map(u64::from);
    let [_, height, _] = extent(launch);
    match wrap {
        Some(width) => (x % width, x / width),
        None => (x, z * height + y),
    }
}

/// The axes for a launch of one dimension, in rows of `across`. Without a window, they show the page around a place.
fn wrapped_axes(
    launch: &LaunchInfo,
    across: u64,
    (x, y): (u64, u64),
    window: Option<&Window>,
) -> (Axis, Axis) {
    let group = launch.threads_per_group();
    // Groups have lines between them only if they are whole rows.
    let group_rows = if group.is_multiple_of(across) { group / across } else { 0 };
    let near = Window { x: page(x, NEIGHBOURHOOD_SIDE), y: page(y, group_rows.clamp(16, 32)) };
    let window = window.unwrap_or(&near);

    let [threads, ..] = extent(launch);
    let rows =
        Axis { period: group_rows, ..Axis::new("thread", threads.div_ceil(across), &window.y, MOST_ROWS) };
    (Axis::new("+", across, &window.x, MOST_ROWS), rows)
}

/// The same for a launch of two or three dimensions.
fn natural_axes(launch: &LaunchInfo, (x, y): (u64, u64), window: Option<&Window>) -> (Axis, Axis) {
    let near = Window { x: page(x, NEIGHBOURHOOD_SIDE), y: page(y, NEIGHBOURHOOD_SIDE) };
    let window = window.unwrap_or(&near);

    let [width, height, depth] = extent(launch);
    let [group_width, group_height, _] = launch.group_size.map(u64::from);
    let y_label = if depth > 1 { "y, z" } else { "y" };
    (
        Axis { period: group_width, ..Axis::new("x", width, &window.x, MOST_ROWS) },
        Axis { period: group_height, ..Axis::new(y_label, height * depth, &window.y, MOST_ROWS) },
    )
}

fn grid_row_name(launch: &LaunchInfo, wrap: Option<u64>, y: u64) -> String {
    let [_, height, depth] = extent(launch);
    match wrap {
        Some(width) => (y * width).to_string(),
        None if depth > 1 => format!("{}, {}", y % height, y / height),
        None => y.to_string(),
    }
}

/// A region's cells as a rectangle.
struct Picture {
    /// In bytes.
    start: u32,
    width: u32,
    height: u32,
}

impl Picture {
    /// Its layers lie one under another.
    fn of_texture(texture: TextureInfo, level: u32) -> Self {
        let level = level.min(texture.levels.saturating_sub(1));
        let [width, height, depth] = texture.level_size(level);
        Self { start: texture.level_offset(level) as u32, width, height: height * depth }
    }

    /// About square, in rows of a power of two, so that the patterns of strided access line up.
    fn of_buffer(cells: u32) -> Self {
        let width = cells.isqrt().next_power_of_two().max(16).min(cells.max(1));
        Self { start: 0, width, height: cells.div_ceil(width) }
    }
}

/// The cell of a region that starts at an offset. In a buffer, `scalar` is what lies there, and `None` is padding.
pub(super) fn memory_mark(region: &RegionInfo, scalar: Option<Scalar>, words: &[u32], offset: u32) -> Mark {
    let Some(TextureInfo { format, .. }) = region.texture else {
        return scalar.map_or(Mark::Empty, |scalar| Mark::Scalar(scalar, scalar.load(words, offset)));
    };
    let [red, green, blue, _] = format.load(words, offset);
    if format.channels() == 1 {
        return Mark::Scalar(format.scalar(), red);
    }
    let scale = if format.scalar() == Scalar::F32 { 255.0 } else { 1.0 };
    Mark::Color([red, green, blue].map(|bits| (format.scalar().number(bits) * scale).round() as u8))
}

impl Debugger {
    pub(super) fn grid(&self, window: Option<&Window>) -> Chart {
        let Some(launch) = self.machine().launch() else {
            return Chart::refusal("No kernel is running at this step.");
        };
        let wrap = wrap_of(&launch);
        let cursor = if self.thread == HOST { None } else { Some(place_of(&launch, wrap, self.thread)) };
        let focus = cursor.unwrap_or((0, 0));
        let (x_axis, y_axis) = match wrap {
            Some(across) => wrapped_axes(&launch, across, focus, window),
            None => natural_axes(&launch, focus, window),
        };

        let mut heatmap = Heatmap::new(format!("Threads of {}", launch.name), Kind::Threads, x_axis, y_axis);
        (heatmap.cursor_x, heatmap.cursor_y) = cursor.unzip();
        for row in 0..heatmap.y.count {
            let y = heatmap.y.unit(row);
            heatmap.row_names.push(grid_row_name(&launch, wrap, y));
            for column in 0..heatmap.x.count {
                if let Some(thread) = thread_at(&launch, wrap, heatmap.x.unit(column), y) {
                    heatmap.set(column, row, Mark::Status(self.machine().thread(thread).status));
                }
            }
        }
        Chart::new(heatmap, Subject::Grid { launch: Box::new(LaunchInfo::clone(&launch)), wrap })
    }

    pub(super) fn memory(&self, name: &str, level: u32, window: Option<&Window>) -> Chart {
        let region = match self.region_named(name) {
            Ok(region) => region,
            Err(problem) => return Chart::refusal(problem),
        };
        // The region may be another launch's, and its number may mean something else in this one.
        let exists = cell::regions(self.machine()).iter().any(|existing| existing.name == region.name);
        let words =
            if exists { self.machine().read_latest(region.region, self.followed_group()) } else { None };
        let Some(words) = words else {
            let mut refusal = Chart::refusal(format!("`{name}` does not exist at this step."));
            refusal.heatmap.title = name.into();
            return refusal;
        };

        let unit = cell::unit(&region);
        let (Picture { start, width, height }, [x_label, y_label]) = match region.texture {
            Some(texture) => (Picture::of_texture(texture, level), ["x", "y"]),
            None => (Picture::of_buffer(region.bytes / unit), ["+", "cell"]),
        };
        let window = window.unwrap_or(&Window::ALL);
        let x_axis = Axis::new(x_label, width.into(), &window.x, PICTURE_SIDE);
        let y_axis = Axis::new(y_label, height.into(), &window.y, PICTURE_SIDE);

        let mut heatmap = Heatmap::new(name.into(), Kind::Memory, x_axis, y_axis);
        let is_texture = region.texture.is_some();
        for row in 0..heatmap.y.count {
            let y = heatmap.y.unit(row) as u32;
            heatmap.row_names.push(if is_texture { y } else { y * width }.to_string());
            for column in 0..heatmap.x.count {
                let offset = start + (y * width + heatmap.x.unit(column) as u32) * unit;
                if offset < region.bytes {
                    let scalar = if is_texture { None } else { cell::scalar_at(&region, offset) };
                    heatmap.set(column, row, memory_mark(&region, scalar, &words, offset));
                }
            }
        }

        let first = Cell { offset: start, ..self.first_cell(&region) };
        Chart::new(heatmap, Subject::Cells { region, first, x_stride: unit, y_stride: width * unit })
    }
}
