//! What a sampler makes of a texture, by WebGPU's rules and in full `f32` precision.

use std::cell::RefCell;

use warpscope_base::scalar::{clamp_f32, mix};
use warpscope_base::texture::{Address, Compare, Dimension, Filter, Format, Sampler, TextureInfo};

use crate::code::op::{Sampling, Texture};
use crate::run::resources::BoundTexture;

/// The commonest formats have shortcuts to what [`Format`] does.
#[derive(Clone, Copy)]
enum Codec {
    Rgba8Unorm,
    /// Channels of 32 bits. `one` is the bits of a missing alpha.
    Words {
        channels: usize,
        one: u32,
    },
    Other,
}

/// The mip levels that a shader sees.
pub struct Levels {
    /// Of the view, as if it were a texture. Its levels do not lie where this would put them.
    pub info: TextureInfo,
    texel_bytes: u32,
    codec: Codec,
    /// Each one's first byte and size.
    levels: Vec<(u32, [u32; 3])>,
}

impl Levels {
    pub fn new(BoundTexture { info: whole, view, dimension }: BoundTexture) -> Self {
        let format = view.format.unwrap_or(whole.format);
        let seen_levels = view.level_range(&whole);
        let layers = view.layer_range(&whole, dimension);
        let [width, height, depth] = whole.level_size(view.level);
        let depth = if dimension == Dimension::D3 { depth } else { layers.len() as u32 };
        let info =
            TextureInfo { dimension, format, size: [width, height, depth], levels: seen_levels.len() as u32 };
        let levels = seen_levels.filter_map(|level| {
            Some((whole.texel_offset(level, [0, 0, layers.start])?, info.level_size(level - view.level)))
        });
        let codec = match format {
            Format::RGBA8_UNORM => Codec::Rgba8Unorm,
            _ if format.bytes() == format.channels() * 4 => {
                Codec::Words { channels: format.channels() as usize, one: format.scalar().bits(1.0) as u32 }
            }
            // An instruction sees the two words of a 64-bit channel as two channels.
            _ if format.scalar().is_wide() => Codec::Words { channels: 2, one: 1 },
            _ => Codec::Other,
        };
        Self { info, texel_bytes: format.bytes(), codec, levels: levels.collect() }
    }

    #[inline]
    fn is_cube(&self) -> bool {
        matches!(self.info.dimension, Dimension::Cube | Dimension::CubeArray)
    }

    /// Of any level, even one that the texture lacks.
    pub fn size(&self, level: u32) -> [u32; 3] {
        self.info.level_size(level)
    }

    /// Width, height, depth or layers, and the number of levels.
    pub fn measure(&self, level: u32) -> [u32; 4] {
        let [width, height, depth] = self.size(level);
        let depth = if self.is_cube() { depth / 6 } else { depth };
        [width, height, depth, self.info.levels]
    }

    #[inline]
    pub fn load(&self, words: &[u32], offset: u32) -> [u32; 4] {
        let word = |index: usize| words.get(offset as usize / 4 + index).copied().unwrap_or(0);
        match self.codec {
            Codec::Rgba8Unorm => word(0).to_le_bytes().map(|byte| (f32::from(byte) / 255.0).to_bits()),
            Codec::Words { channels, one } => {
                [0, 1, 2, 3].map(|at| if at < channels { word(at) } else { [0, 0, 0, one][at] })
            }
            Codec::Other => self.info.format.load(words, offset).map(|bits| bits as u32),
        }
    }

    #[inline]
    pub fn store(&self, words: &mut [u32], offset: u32, texel: [u32; 4]) {
        let byte = |bits| (f32::from_bits(bits).clamp(0.0, 1.0) * 255.0).round_ties_even() as u8;
        match (self.codec, words.get_mut(offset as usize / 4..)) {
            (Codec::Rgba8Unorm, Some([word, ..])) => *word = u32::from_le_bytes(texel.map(byte)),
            (Codec::Words { channels, .. }, Some(words)) => {
                words.iter_mut().zip(texel).take(channels).for_each(|(word, bits)| *word = bits)
            }
            _ => self.info.format.store(words, offset, texel.map(u64::from)),
        }
    }

    #[inline]
    pub fn offset(&self, level: u32, [x, y, z]: [u32; 3]) -> Option<u32> {
        let &(start, [width, height, depth]) = self.levels.get(level as usize)?;
        (x < width && y < height && z < depth)
            .then(|| start + ((z * height + y) * width + x) * self.texel_bytes)
    }
}

/// `argument` gives those of a [`Texture`]. `reads` gains the offset of each texel read, once.
pub fn sample(
    words: &[u32],
    levels: &Levels,
    sampler: Sampler,
    how: Sampling,
    argument: impl Fn(usize) -> u32,
    reads: Option<&RefCell<Vec<u32>>>,
) -> [u32; 4] {
    let Some(&(_, size)) = levels.levels.first() else { return [0; 4] };
    let floats = |start: usize| [0, 1, 2].map(|axis| f32::from_bits(argument(start + axis)));
    let is_cube = levels.is_cube();
    let layers = if is_cube { size[2] / 6 } else { size[2] };
    let layer = (argument(Texture::LAYER) as i32).min(layers as i32 - 1).max(0) as u32;
    let coordinates = floats(Texture::COORDINATES);
    let (face, at) = if is_cube { cube_face(coordinates) } else { (0, coordinates) };
    let lookup = Lookup {
        words,
        levels,
        sampler,
        how,
        at,
        layer: if is_cube { layer * 6 + face } else { layer },
        is_cube,
        offset: [0, 1, 2].map(|axis| argument(Texture::OFFSET + axis) as i32),
        reference: f32::from_bits(argument(Texture::DEPTH_REFERENCE)),
        reads,
    };
    if let Some(channel) = how.gather {
        return lookup.gather(channel.into());
    }

    let lod = if how.has_gradients {
        let gradients = [floats(Texture::GRADIENT_X), floats(Texture::GRADIENT_Y)];
        level_of_detail(gradients, size, is_cube.then_some(coordinates))
    } else {
        f32::from_bits(argument(Texture::LEVEL))
    };
    let lod = clamp_f32(lod, sampler.lod[0].get(), sampler.lod[1].get());
    let filter = if lod > 0.0 { sampler.min_filter } else { sampler.mag_filter };
    let lod = clamp_f32(lod, 0.0, levels.levels.len() as f32 - 1.0);
    let blended = if sampler.mipmap_filter == Filter::Linear && lod.fract() > 0.0 {
        blend(lookup.filtered(lod as u32, filter), lookup.filtered(lod as u32 + 1, filter), lod.fract())
    } else {
        // The nearest level. A tie goes to the finer.
        lookup.filtered((lod + 0.5).ceil() as u32 - 1, filter)
    };
    blended.map(f32::to_bits)
}

/// The base-2 logarithm of the longer gradient, measured in texels.
fn level_of_detail(
    [along_x, along_y]: [[f32; 3]; 2],
    size: [u32; 3],
    cube_direction: Option<[f32; 3]>,
) -> f32 {
    let (scale, sides) = match cube_direction {
        // A face spans twice the direction's major axis.
        Some(direction) => {
            (0.5 / direction.iter().fold(0.0, |major, axis| axis.abs().max(major)), [size[0]; 3])
        }
        None => (1.0, size),
    };
    let squared_length = |gradient: [f32; 3]| {
        let in_texels = gradient.iter().zip(sides).map(|(slope, side)| slope * scale * side as f32);
        in_texels.map(|texels| texels * texels).sum::<f32>()
    };
    libm::log2f(squared_length(along_x).max(squared_length(along_y))) / 2.0
}

#[cold]
fn note_read(reads: &mut Vec<u32>, offset: u32) {
    if !reads.contains(&offset) {
        reads.push(offset);
    }
}

fn blend(from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    let channel = |at: usize| mix(from[at], to[at], share);
    [channel(0), channel(1), channel(2), channel(3)]
}

/// The face that a direction points at, and the place on it.
fn cube_face([x, y, z]: [f32; 3]) -> (u32, [f32; 3]) {
    let (face, major, u, v) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z >= 0.0 { (4, z, x, -y) } else { (5, -z, -x, -y) }
    } else if y.abs() >= x.abs() {
        if y >= 0.0 { (2, y, x, z) } else { (3, -y, x, -z) }
    } else if x >= 0.0 {
        (0, x, -z, -y)
    } else {
        (1, -x, z, -y)
    };
    (face, [(u / major + 1.0) / 2.0, (v / major + 1.0) / 2.0, 0.0])
}

/// The reverse of [`cube_face`], for places from -1 to 1 and beyond.
fn cube_direction(face: u32, u: f32, v: f32) -> [f32; 3] {
    [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]]
        [face as usize % 6]
}

/// One lane's sample.
struct Lookup<'a> {
    words: &'a [u32],
    levels: &'a Levels,
    sampler: Sampler,
    how: Sampling,
    at: [f32; 3],
    layer: u32,
    is_cube: bool,
    offset: [i32; 3],
    reference: f32,
    reads: Option<&'a RefCell<Vec<u32>>>,
}

impl Lookup<'_> {
    #[inline]
    fn load(&self, offset: u32) -> [u32; 4] {
        if let Some(reads) = self.reads {
            note_read(&mut reads.borrow_mut(), offset);
        }
        self.levels.load(self.words, offset)
    }

    fn size(&self, level: u32) -> [u32; 3] {
        self.levels.levels.get(level as usize).map_or([1; 3], |(_, size)| *size)
    }

    /// One channel of the four texels that a bilinear filter would blend, in WGSL's order.
    fn gather(&self, channel: usize) -> [u32; 4] {
        let ([x, y, _], _) = self.corner(0, Filter::Linear);
        [(0, 1), (1, 1), (1, 0), (0, 0)].map(|(dx, dy)| self.texel(0, [x + dx, y + dy, 0])[channel])
    }

    /// The first texel that a filter reads, and how far the place is towards the next.
    fn corner(&self, level: u32, filter: Filter) -> ([i64; 3], [f32; 3]) {
        let size = self.size(level);
        let along = |axis: usize| {
            let side = size[axis] as f32;
            let centre = if filter == Filter::Linear { 0.5 } else { 0.0 };
            // Even without clamping, the place must stay far from the ends of an integer.
            let (low, high) = if self.how.clamps_to_edge { (0.5, side - 0.5) } else { (-1e9, 1e9) };
            let place = clamp_f32(self.at[axis] * side, low, high) - centre;
            let first = place.floor();
            (first as i64 + i64::from(self.offset[axis]), place - first)
        };
        let (x, x_share) = along(0);
        let (y, y_share) = along(1);
        let (z, z_share) = if self.levels.info.dimension == Dimension::D3 { along(2) } else { (0, 0.0) };
        ([x, y, z], [x_share, y_share, z_share])
    }

    fn filtered(&self, level: u32, filter: Filter) -> [f32; 4] {
        let ([x, y, z], share) = self.corner(level, filter);
        if let Some([a, b, c, d]) = self.inner_square(level, filter, [x, y]) {
            return blend(blend(a, b, share[0]), blend(c, d, share[0]), share[1]);
        }
        let texel = |x, y, z| self.texel(level, [x, y, z]).map(f32::from_bits);
        let row = |y, z| blend(texel(x, y, z), texel(x + 1, y, z), share[0]);
        let slice = |z| blend(row(y, z), row(y + 1, z), share[1]);
        match (filter, self.levels.info.dimension) {
            (Filter::Nearest, _) => texel(x, y, z),
            (_, Dimension::D1) => row(y, z),
            (_, Dimension::D3) => blend(slice(z), slice(z + 1), share[2]),
            _ => slice(z),
        }
    }

    /// The usual case: the four texels of a bilinear filter, when no edge of a flat texture lies among them.
    #[inline]
    fn inner_square(&self, level: u32, filter: Filter, [x, y]: [i64; 2]) -> Option<[[f32; 4]; 4]> {
        let is_flat = matches!(self.levels.info.dimension, Dimension::D2 | Dimension::D2Array);
        if !is_flat || filter != Filter::Linear || self.how.compares {
            return None;
        }
        let (x, y) = (u32::try_from(x).ok()?, u32::try_from(y).ok()?);
        let top = self.levels.offset(level, [x, y, self.layer])?;
        let last = self.levels.offset(level, [x + 1, y + 1, self.layer])?;
        let load = |offset| bytemuck::cast(self.load(offset));
        Some([
            load(top),
            load(top + self.levels.texel_bytes),
            load(last - self.levels.texel_bytes),
            load(last),
        ])
    }

    /// After the address mode and any comparison.
    fn texel(&self, level: u32, at: [i64; 3]) -> [u32; 4] {
        let size = self.size(level).map(i64::from);
        let wrap = |axis: usize| match (self.sampler.address[axis], at[axis], size[axis]) {
            (Address::ClampToEdge, at, side) => at.clamp(0, side - 1),
            (Address::Repeat, at, side) => at.rem_euclid(side),
            (Address::MirrorRepeat, at, side) => at.rem_euclid(2 * side).min((-1 - at).rem_euclid(2 * side)),
        } as u32;
        let place = if self.is_cube {
            // A texel beyond a face's edge is the nearest one of the next face.
            let side = size[0] as f32;
            let across = |axis: usize| (at[axis] as f32 + 0.5) / side * 2.0 - 1.0;
            let (face, [u, v, _]) = cube_face(cube_direction(self.layer % 6, across(0), across(1)));
            let texel = |share: f32| (share * side).min(side - 1.0) as u32;
            [texel(u), texel(v), self.layer / 6 * 6 + face]
        } else {
            [wrap(0), wrap(1), if self.levels.info.dimension == Dimension::D3 { wrap(2) } else { self.layer }]
        };
        let Some(offset) = self.levels.offset(level, place) else { return [0; 4] };
        let texel = self.load(offset);
        let compare = match self.sampler.compare {
            Some(compare) if self.how.compares => compare,
            _ => return texel,
        };

        let reference = clamp_f32(self.reference, 0.0, 1.0);
        let depth = f32::from_bits(texel[0]);
        let passes = match compare {
            Compare::Never => false,
            Compare::Less => reference < depth,
            Compare::Equal => reference == depth,
            Compare::LessEqual => reference <= depth,
            Compare::Greater => reference > depth,
            Compare::NotEqual => reference != depth,
            Compare::GreaterEqual => reference >= depth,
            Compare::Always => true,
        };
        [f32::from(passes).to_bits(); 4]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_agree_with_the_formats() {
        let mut random = fastrand::Rng::with_seed(1);
        let narrow_formats = Format::all().filter(|format| !format.scalar().is_wide());
        for format in narrow_formats.flat_map(|format| [format; 20]) {
            let info = TextureInfo { dimension: Dimension::D2, format, size: [2, 1, 1], levels: 1 };
            let levels =
                Levels::new(BoundTexture { info, view: Default::default(), dimension: Dimension::D2 });
            let mut words = [(); 8].map(|()| random.u32(..));
            let offset = format.bytes();
            assert_eq!(levels.load(&words, offset).map(u64::from), format.load(&words, offset), "{format:?}");

            let texel = [(); 4].map(|()| (random.f32() * 1.4 - 0.2).to_bits());
            let mut expected = words;
            format.store(&mut expected, offset, texel.map(u64::from));
            levels.store(&mut words, offset, texel);
            assert_eq!(words, expected, "{format:?}");
        }
    }
}
