//! A launch's textures and samplers.

use warpscope_base::finding::Finding;
use warpscope_base::invariant::OrBroken;
use warpscope_base::json::scalar_bits;
use warpscope_base::json_text::JsonText;
use warpscope_base::layout::Scalar;
use warpscope_base::limits::within_memory;
use warpscope_base::memory::BufferInfo;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::{Address, Compare, Dimension, Filter, Format, Lod, Sampler, TextureInfo};
use warpscope_data::Loaded;

use super::buffers::{self, Contents, FORMS, Fill};
use super::{Made, Named, Node, Reader, rules};

/// The dimension and the format that a variable needs, or the usual format where it needs none.
pub(super) fn natural(kind: SlotKind) -> (Dimension, Format) {
    let (dimension, name) = match kind {
        SlotKind::StorageTexture { dimension, format, .. } => return (dimension, format),
        SlotKind::Texture { dimension, depth: true, .. } => (dimension, "depth16unorm"),
        SlotKind::Texture { dimension, scalar: Scalar::U32, .. } => (dimension, "rgba32uint"),
        SlotKind::Texture { dimension, scalar: Scalar::I32, .. } => (dimension, "rgba32sint"),
        SlotKind::Texture { dimension, .. } => (dimension, "rgba8unorm"),
        _ => (Dimension::D2, "rgba8unorm"),
    };
    (dimension, Format::named(name).or_broken_with("the usual formats exist", || Format::RGBA8_UNORM))
}

pub(super) fn read(reader: &mut Reader, named: &Named, node: &Node) -> Result<Made, Finding> {
    let name = &named.name;
    node.only(&[&FORMS[..], &["texture", "fill", "seed", "label"]].concat())?;
    let settings = node.get("texture");
    if let Some(settings) = &settings {
        settings.only(&["size", "format", "levels", "dimension"])?;
    }
    let setting = |key| settings.as_ref().and_then(|settings| settings.get(key));
    let (natural_dimension, natural_format) = natural(named.kind());
    let format = setting("format").as_ref().map_or(Ok(natural_format), read_format)?;

    // A file is read first, since it may give the size.
    let form = buffers::form(node)?;
    let mut loaded = None;
    if let Some(form) = &form
        && form.key() == "file"
    {
        let (file, _bytes) =
            reader.load(name, form, |file| warpscope_data::load_texture(file, name, format))?;
        loaded = Some(file);
    }
    let size = match setting("size") {
        Some(size) => size.extent(1)?,
        None => loaded.as_ref().and_then(size_of_file).ok_or_else(|| {
            node.error(format!(
                "`{name}` is a texture and needs `\"texture\": {{ \"size\": [width, height] }}`"
            ))
        })?,
    };
    let dimension = match setting("dimension").map(|given| given.parse()).transpose()? {
        None if named.variable().is_some() => natural_dimension,
        // As in WebGPU, a texture of two dimensions may have layers.
        None | Some(Dimension::D2) if size[2] > 1 => Dimension::D2Array,
        given => given.unwrap_or(Dimension::D2),
    };
    let levels = match setting("levels") {
        None => 1,
        Some(levels) if levels.value.scalar() == "all" => most_levels(dimension, size),
        Some(levels) => levels.whole(1..=most_levels(dimension, size))?,
    };

    let info = TextureInfo { dimension, format, size, levels };
    rules::texture(name, &info, &named.variables, &reader.limits.allowed)
        .map_err(|message| node.error(message))?;
    within_memory(name, info.bytes(), Some(node.span()))?;
    if let (Some(loaded), Some(form)) = (&loaded, &form) {
        check_shape(&loaded.shape, size).map_err(|error| form.error(format!("`{name}`: {error}")))?;
    }

    let words = match (loaded, &form, Fill::read(node)?) {
        (Some(loaded), ..) => Some(loaded.words),
        (_, _, Some(fill)) => Some(filled(&info, fill)),
        (_, Some(form), _) if !buffers::gives_only_a_size(form) => Some(listed(&info, form)?),
        _ => None,
    };
    let contents = match words {
        None => Contents::Zero,
        Some(words) => Contents::Words(
            all_levels(reader, name, &info, words).map_err(|message| node.error(message))?.into(),
        ),
    };
    Ok(Made::Buffer(BufferInfo::of_texture(name.clone(), info), contents))
}

pub(super) fn read_format(node: &Node) -> Result<Format, Finding> {
    let text = node.text()?;
    Format::named(&text).ok_or_else(|| node.unknown("texture format", &text, Format::all().map(Format::name)))
}

/// A file's shape has its width last.
fn size_of_file(loaded: &Loaded) -> Option<[u32; 3]> {
    match loaded.shape[..] {
        [width] => Some([width, 1, 1]),
        [height, width] => Some([width, height, 1]),
        [depth, height, width] => Some([width, height, depth]),
        _ => None,
    }
}

pub(super) fn most_levels(dimension: Dimension, [width, height, depth]: [u32; 3]) -> u32 {
    let longest = match dimension {
        Dimension::D1 => return 1,
        Dimension::D3 => width.max(height).max(depth),
        _ => width.max(height),
    };
    longest.max(1).ilog2() + 1
}

/// From the words of every mip level, or of the first alone.
fn all_levels(
    reader: &mut Reader,
    name: &str,
    info: &TextureInfo,
    words: Vec<u32>,
) -> Result<Vec<u32>, String> {
    let bytes = words.len() as u64 * 4;
    let first_level_bytes = info.level_offset(1);
    if bytes == info.bytes() {
        return Ok(words);
    }
    if bytes == first_level_bytes {
        reader
            .assumptions
            .push(format!("`{name}` has data for one level: each further one averages the one before."));
        return Ok(with_mips(info, words));
    }
    let [width, height, depth] = info.size;
    let needs =
        format!("{width} × {height} × {depth} texels of `{}` need {first_level_bytes}", info.format.name());
    Err(format!("the data for `{name}` has {bytes} bytes, but {needs}"))
}

/// A file of as many texels as the texture must not have other sides.
fn check_shape(held: &[u32], [width, height, depth]: [u32; 3]) -> Result<(), warpscope_data::Error> {
    let held: Vec<usize> = held.iter().map(|side| *side as usize).collect();
    let wanted = [depth, height, width].map(|side| side as usize);
    if held.iter().product::<usize>() != wanted.iter().product::<usize>() {
        return Ok(());
    }
    warpscope_data::check_shape(&held, &wanted[usize::from(depth == 1)..])
}

/// Texels from their channels' bits, one after another.
fn pack(format: Format, channels: &[u64]) -> Vec<u32> {
    let texels = channels.chunks(format.channels() as usize);
    let mut words = vec![0; (texels.len() * format.bytes() as usize).div_ceil(4)];
    for (index, texel) in (0..).zip(texels) {
        format.store(
            &mut words,
            index * format.bytes(),
            std::array::from_fn(|at| texel.get(at).copied().unwrap_or(0)),
        );
    }
    words
}

/// A list is raw words where it has just their number, and otherwise the channels that a shader reads.
fn listed(info: &TextureInfo, form: &Node) -> Result<Vec<u32>, Finding> {
    if form.key() != "value" {
        let words = buffers::raw_words(form)?;
        let channels = info.size.iter().product::<u32>() * info.format.channels();
        if words.len() as u64 * 4 == info.level_offset(1) || words.len() != channels as usize {
            return Ok(words);
        }
    }

    let format = info.format;
    let channels = |scalar| {
        let mut bits = Vec::new();
        match flatten(form.value, scalar, &mut bits) {
            Ok(()) => Ok(bits),
            Err(needed) => Err(form.error(format!("each channel needs {needed}"))),
        }
    };
    // Whole numbers, for a format that a shader reads as floats, are the bytes that it stores.
    let lists_bytes = form.key() == "u32" && format.scalar() == Scalar::F32;
    if !lists_bytes {
        return Ok(pack(format, &channels(format.scalar())?));
    }

    let numbers = channels(Scalar::U32)?;
    if format.bytes() != format.channels() {
        return Err(form.error(format!("give the channels of `{}` under `value` or `f32`", format.name())));
    }
    let bytes: Result<Vec<u8>, _> = numbers.into_iter().map(u8::try_from).collect();
    let bytes = bytes.map_err(|_| form.error("each channel needs a whole number from 0 to 255"))?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

/// The numbers of nested lists. An error says what each must be.
fn flatten(json: JsonText, scalar: Scalar, bits: &mut Vec<u64>) -> Result<(), &'static str> {
    if json.is_list() {
        return json.items().try_for_each(|item| flatten(item, scalar, bits));
    }
    bits.push(scalar_bits(scalar, &json.scalar())?);
    Ok(())
}

/// `index` gives a format that holds only 0 to 1 a ramp: red along x, green along y, blue along z.
fn filled(info: &TextureInfo, fill: Fill) -> Vec<u32> {
    let format = info.format;
    let [width, height, depth] = info.size;
    let is_ramp = fill == Fill::Index && format.name().contains("norm");
    let channel = |count: u32| {
        let texel = count / format.channels();
        let channel = (count % format.channels()) as usize;
        // For each channel of a ramp, a position and the side that it is along. Alpha is always at the end of its own.
        let along = [
            (texel % width, width),
            (texel / width % height, height),
            (texel / width / height, depth),
            (1, 2),
        ];
        let (at, side) = along[channel];
        let bits = fill.bits(format.scalar(), texel, count.into());
        // A random integer keeps as many bits as its channel has.
        let spare = if fill == Fill::Index {
            0
        } else {
            32u32.saturating_sub(format.bytes() * 8 / format.channels())
        };
        match format.scalar() {
            Scalar::U32 => bits >> spare,
            Scalar::I32 => Scalar::I32.wrap((bits as i32 >> spare).into()),
            _ if is_ramp => (at as f32 / (side - 1).max(1) as f32).to_bits().into(),
            _ => bits,
        }
    };
    pack(format, &(0..width * height * depth * format.channels()).map(channel).collect::<Vec<_>>())
}

/// Adds the further levels to the first, by a box filter.
fn with_mips(info: &TextureInfo, mut words: Vec<u32>) -> Vec<u32> {
    let format = info.format;
    let scalar = format.scalar();
    words.resize(info.bytes() as usize / 4, 0);
    for level in 1..info.levels {
        let [width, height, depth] = info.level_size(level);
        for index in 0..width * height * depth {
            let [x, y, z] = [index % width, index / width % height, index / width / height];
            let is_volume = info.dimension == Dimension::D3;
            let corner = |bits: u32| {
                [
                    x * 2 + (bits & 1),
                    y * 2 + ((bits >> 1) & 1),
                    if is_volume { z * 2 + (bits >> 2) } else { z },
                ]
            };
            let sources = (0..8).filter_map(|bits| info.texel_offset(level - 1, corner(bits)));
            let texels: Vec<_> = sources.map(|offset| format.load(&words, offset)).collect();
            let mean = |channel: usize| {
                texels.iter().map(|texel| scalar.number(texel[channel])).sum::<f64>() / texels.len() as f64
            };
            let offset = info.level_offset(level) as u32 + index * format.bytes();
            format.store(&mut words, offset, std::array::from_fn(|channel| scalar.bits(mean(channel))));
        }
    }
    words
}

/// `{ "sampler": { "filter": "linear", "address": "repeat" } }`, or WebGPU's own keys for each apart.
pub(super) fn sampler(node: &Node, is_comparison: bool) -> Result<Sampler, Finding> {
    const FILTERS: [&str; 3] = ["magFilter", "minFilter", "mipmapFilter"];
    const ADDRESSES: [&str; 3] = ["addressModeU", "addressModeV", "addressModeW"];
    const RANGES: [&str; 3] = ["lodMinClamp", "lodMaxClamp", "maxAnisotropy"];
    node.only(&["sampler", "label"])?;
    let node = node.get("sampler").unwrap_or(node.clone());
    node.only(
        &[&["filter", "address", "compare", "sampler", "label"][..], &FILTERS, &ADDRESSES, &RANGES].concat(),
    )?;
    let setting = |own, shared| node.get(own).or(node.get(shared));
    let [mag, min, mipmap] =
        FILTERS.map(|key| setting(key, "filter").map_or(Ok(Filter::Nearest), |given| given.parse()));
    let [u, v, w] =
        ADDRESSES.map(|key| setting(key, "address").map_or(Ok(Address::ClampToEdge), |given| given.parse()));
    let compare = match node.get("compare") {
        Some(compare) if !is_comparison => {
            return Err(compare.error("only a `sampler_comparison` takes `compare`"));
        }
        Some(compare) => Some(compare.parse()?),
        None => is_comparison.then_some(Compare::Less),
    };
    let (mag_filter, min_filter, mipmap_filter) = (mag?, min?, mipmap?);
    let max_anisotropy = node.whole_or("maxAnisotropy", 1..=u16::MAX.into(), 1)? as u16;
    if max_anisotropy > 1 && [mag_filter, min_filter, mipmap_filter].contains(&Filter::Nearest) {
        return Err(node.error("a `maxAnisotropy` over 1 needs all three filters to be `linear`"));
    }
    let lod = read_lod(&node)?;
    Ok(Sampler { mag_filter, min_filter, mipmap_filter, address: [u?, v?, w?], compare, lod, max_anisotropy })
}

fn read_lod(sampler: &Node) -> Result<[Lod; 2], Finding> {
    let [least, most] = Sampler::default().lod.map(Lod::get);
    let least: f32 = sampler.get("lodMinClamp").map_or(Ok(least), |given| given.parse())?;
    let most: f32 = sampler.get("lodMaxClamp").map_or(Ok(most), |given| given.parse())?;
    if !(0.0..=most).contains(&least) {
        return Err(sampler.error(format!(
            "`lodMinClamp` is {least}, and must be from 0 to `lodMaxClamp`, which is {most}"
        )));
    }
    Ok([least, most].map(Lod::new))
}
