//! A launch's buffers, in each of their forms.

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::json::{self, scalar_bits};
use warpscope_base::json_text::JsonText;
use warpscope_base::layout::{Leaf, Scalar, Type};
use warpscope_base::limits::within_memory;
use warpscope_base::memory::BufferInfo;

use super::limits::Need;
use super::{Made, Named, Node, Reader, moved_to, rules};

/// The keys that each give a buffer's contents.
pub(super) const FORMS: [&str; 7] = ["u32", "i32", "f32", "value", "bytes", "length", "file"];

/// Words in one run of a fill, so that filling needs little more memory than the buffer.
const RUN_WORDS: u32 = 1 << 18;

#[derive(Clone)]
pub enum Contents {
    Zero,
    Words(Rc<[u32]>),
    /// Made when the run starts, not at every keystroke.
    Fill(Fill),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    Index,
    Random { seed: u64 },
}

impl Fill {
    /// `None` for zeros.
    pub(super) fn read(node: &Node) -> Result<Option<Self>, Finding> {
        let seed = node.get("seed").map_or(Ok(0), |seed| seed.whole_u64(0..=u64::MAX))?;
        let Some(fill) = node.get("fill") else { return Ok(None) };
        match fill.text()?.as_str() {
            "zero" => Ok(None),
            "index" => Ok(Some(Self::Index)),
            "random" => Ok(Some(Self::Random { seed })),
            other => Err(fill.unknown("fill", other, ["zero", "index", "random"])),
        }
    }

    /// The bits of the `count`th scalar, which lies in element `index`. Random floats are in [0, 1).
    pub(super) fn bits(self, scalar: Scalar, index: u32, count: u64) -> u64 {
        let Self::Random { seed } = self else { return scalar.bits(index.into()) };
        // SplitMix64, written out because stored launches depend on these very numbers.
        let mut mixed = seed.wrapping_add((count + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        let random = mixed ^ (mixed >> 31);
        let fraction = |digits: u32| scalar.bits((random >> (64 - digits)) as f64 / (1u64 << digits) as f64);
        match scalar {
            Scalar::F32 => fraction(24),
            Scalar::F16 => fraction(11),
            Scalar::F64 => fraction(53),
            Scalar::Bool => (random >> 32) & 1,
            Scalar::U8 | Scalar::I8 | Scalar::U16 | Scalar::I16 | Scalar::I32 | Scalar::U32 => {
                random >> (64 - 8 * scalar.size())
            }
            Scalar::I64 | Scalar::U64 => random,
        }
    }
}

impl Contents {
    pub fn words(&self, info: &BufferInfo) -> Vec<u32> {
        let mut words = vec![0; info.bytes as usize / 4];
        for (start, run) in self.runs(info) {
            for (word, given) in words.iter_mut().skip(start as usize).zip(&*run) {
                *word = *given;
            }
        }
        words
    }

    /// The words to write into a new buffer, each run with the index of its first.
    pub fn runs(&self, info: &BufferInfo) -> Vec<(u32, Rc<[u32]>)> {
        let fill = match self {
            Self::Zero => return Vec::new(),
            Self::Words(words) => return vec![(0, words.clone())],
            Self::Fill(fill) => fill,
        };
        let (start, element, stride) = elements(&info.ty);
        let leaves: Vec<Leaf> = element.leaves(usize::MAX);
        let length = (info.bytes - start) / stride;
        // An even number of elements ends on a word, also where they are f16. Runs must not share a word, so an
        // array that starts inside one is a single run.
        let per_run =
            if start % 4 == 0 { (RUN_WORDS * 4 / stride).max(1).next_multiple_of(2) } else { length.max(1) };

        let mut runs = Vec::new();
        for first in (0..length).step_by(per_run as usize) {
            let count = per_run.min(length - first);
            let first_byte = start + first * stride;
            let lead = first_byte % 4;
            let mut words = vec![0; (lead + count * stride).div_ceil(4) as usize];
            for index in first..first + count {
                for (leaf, number) in leaves.iter().zip(u64::from(index) * leaves.len() as u64..) {
                    let at = lead + (index - first) * stride + leaf.offset;
                    leaf.scalar.store(&mut words, at, fill.bits(leaf.scalar, index, number));
                }
            }
            runs.push((first_byte / 4, words.into()));
        }
        runs
    }
}

/// The first byte, the type and the stride of what a fill repeats.
fn elements(ty: &Type) -> (u32, &Type, u32) {
    match (ty.runtime_array(), ty) {
        (Some(array), _) => array,
        (None, Type::Array { element, stride, .. }) => (0, element, *stride),
        (None, _) => (0, ty, ty.size()),
    }
}

/// The one form of [`FORMS`] that an entry has, if any.
pub(super) fn form<'a>(node: &Node<'a>) -> Result<Option<Node<'a>>, Finding> {
    let both = |first: &Node, second: &Node| {
        second.error(format!("`{}` has both `{}` and `{}`: keep one", node.key(), first.key(), second.key()))
    };
    let mut forms = FORMS.iter().filter_map(|key| node.get(key));
    let Some(form) = forms.next() else { return Ok(None) };
    if let Some(second) = forms.next() {
        return Err(both(&form, &second));
    }
    if let Some(fill) = node.get("fill")
        && !gives_only_a_size(&form)
    {
        return Err(both(&form, &fill));
    }
    Ok(Some(form))
}

pub(super) fn gives_only_a_size(form: &Node) -> bool {
    matches!(form.key(), "length" | "bytes")
}

/// A list under the key `u32`, `i32` or `f32`.
pub(super) fn raw_words(list: &Node) -> Result<Vec<u32>, Finding> {
    let scalar = match list.key() {
        "i32" => Scalar::I32,
        "f32" => Scalar::F32,
        _ => Scalar::U32,
    };
    if !list.value.is_list() {
        return Err(list.expected("a list of numbers"));
    }
    let word = |(index, item): (usize, JsonText)| {
        scalar_bits(scalar, &item.scalar())
            .map(|bits| bits as u32)
            .map_err(|needed| list.descend(&[index.to_string()]).expected(needed))
    };
    list.value.items().enumerate().map(word).collect()
}

pub(super) fn read(reader: &mut Reader, named: &Named, node: &Node) -> Result<Made, Finding> {
    let name = &named.name;
    let ty = named.ty().cloned().unwrap_or_else(|| plain_type(node));
    if !node.value.is_object() {
        return Err(node.expected("an object").with_help("to give its contents, write `{ \"value\": ... }`"));
    }
    node.only(&[&FORMS[..], &["fill", "seed", "members", "label"]].concat())?;

    let (bytes, contents) = read_contents(reader, name, &ty, node)?;
    check_size(reader, named, node, bytes)?;
    within_memory(name, bytes, None)?;

    let ty = if describes(named, &ty, node, bytes) { ty } else { plain_type(node) };
    let info = BufferInfo { name: name.clone(), ty, bytes: bytes as u32, texture: None };
    let Some(members) = node.get("members") else { return Ok(Made::Buffer(info, contents)) };
    let mut words = contents.words(&info);
    lay_over(&members, name, &info.ty.sized(info.bytes), &mut words)?;
    Ok(Made::Buffer(info, Contents::Words(words.into())))
}

/// For a buffer that no variable describes: an array of what its entry lists.
fn plain_type(entry: &Node) -> Type {
    let listed = [Scalar::I32, Scalar::F32].into_iter().find(|scalar| entry.get(scalar.name()).is_some());
    Type::array(Type::Scalar(listed.unwrap_or(Scalar::U32)), None)
}

/// Whether a variable's type is the whole buffer's. It need not be where the variable sees only a part, or none.
fn describes(named: &Named, ty: &Type, entry: &Node, bytes: u64) -> bool {
    let is_seen_whole = named.variable().is_some_and(|variable| named.seen_whole_by.contains(&variable));
    let is_typed = ["value", "members"].iter().any(|key| entry.get(key).is_some());
    let fits = bytes >= rules::least_bytes(ty).into() && rules::spare_bytes(ty, bytes).is_none();
    fits || is_seen_whole || (is_typed && bytes >= rules::least_bytes(ty).into())
}

/// Parts are checked where they are bound.
fn check_size(reader: &mut Reader, named: &Named, entry: &Node, bytes: u64) -> Result<(), Finding> {
    let name = &named.name;
    let mut remarks = Vec::new();
    for variable in &named.seen_whole_by {
        let buffer = if *name == variable.name {
            format!("`{name}`")
        } else {
            format!("`{name}`, bound to `{}`,", variable.name)
        };
        rules::binding_size(&format!("the buffer {buffer}"), variable, bytes, &mut reader.limits)
            .map_err(|finding| moved_to(entry.span(), finding).with_variable(name))?;
        let spare = variable.ty.as_ref().and_then(|ty| rules::spare_bytes(ty, bytes));
        remarks.extend(spare.map(|spare| format!("The buffer {buffer} {spare}.")));
    }
    // What one variable leaves, another may use.
    if remarks.len() == named.variables.len() {
        reader.assumptions.extend(remarks);
    }
    if !named.seen_whole_by.is_empty() {
        return Ok(());
    }

    let has = format!("the buffer `{name}` has {bytes} bytes");
    if bytes == 0 {
        return Err(entry.error(format!("the buffer `{name}` is empty")));
    }
    if let Some(message) = rules::whole_words(&has, bytes) {
        return Err(entry.error(message));
    }
    reader.limits.require(&Need { limit: "maxBufferSize", amount: bytes, span: entry.span() }, &has)
}

/// The size in bytes, which is yet to be checked, and the contents.
fn read_contents(
    reader: &mut Reader,
    name: &str,
    ty: &Type,
    node: &Node,
) -> Result<(u64, Contents), Finding> {
    let filled = Fill::read(node)?.map_or(Contents::Zero, Contents::Fill);
    let Some(form) = form(node)? else {
        if ty.runtime_array().is_some() {
            return Err(node
                .error(format!("`{name}` is a runtime-sized `{ty}` and needs a `length`, or its contents")));
        }
        return Ok((u64::from(ty.size()).next_multiple_of(4), filled));
    };

    let from_words = |words: Vec<u32>| (words.len() as u64 * 4, Contents::Words(words.into()));
    Ok(match form.key() {
        "bytes" => (form.whole_u64(0..=u64::MAX)?, filled),
        "length" => {
            let (start, _, stride) = elements(ty);
            let bytes = u64::from(start) + u64::from(form.whole(0..=u32::MAX)?) * u64::from(stride);
            (bytes.next_multiple_of(4), filled)
        }
        "value" => {
            if let Some(missing) = missing_member(ty, form.value) {
                reader.assumptions.push(format!("`{name}.{missing}` has no value: took zero."));
            }
            from_words(json::encode_text(ty, form.value).map_err(|mismatch| form.mismatch(name, mismatch))?)
        }
        "file" => {
            let (loaded, bytes) = reader.load(name, &form, |file| warpscope_data::load(file, name, ty))?;
            (bytes, Contents::Words(loaded.words.into()))
        }
        _ => from_words(raw_words(&form)?),
    })
}

/// The entry has `members` and no contents, so the others are guessed once the launch's sizes are known.
pub(super) fn leaves_members_to_guess(node: &Node) -> bool {
    node.get("members").is_some() && node.only(&["members", "label"]).is_ok()
}

/// Writes an entry's `members` over what it holds otherwise.
pub(super) fn lay_over(members: &Node, name: &str, ty: &Type, words: &mut [u32]) -> Result<(), Finding> {
    if !matches!(ty, Type::Struct(_)) {
        return Err(members.error(format!("`{name}` is `{ty}`, and only a struct has `members`")));
    }
    json::encode_text_at(ty, members.value, words, 0).map_err(|mismatch| members.mismatch(name, mismatch))
}

fn missing_member<'a>(ty: &'a Type, json: JsonText) -> Option<&'a str> {
    let Type::Struct(structure) = ty else { return None };
    structure.members.iter().map(|member| member.name.as_str()).find(|name| json.get(name).is_none())
}
