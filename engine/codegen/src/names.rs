//! The user's names, changed only where WGSL would not take them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use warpscope_script::ir::Math;

use crate::emit::wgsl_name;

/// WGSL's keywords and reserved words.
const RESERVED: &str = "alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while NULL Self abstract \
    active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast catch class \
    co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast \
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum \
    explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto \
    groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match \
    mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent \
    noncoherent noperspective null nullptr of operator package packoffset partition pass patch pixelfragment \
    precise precision premerge priv protected pub public readonly ref regardless register reinterpret_cast \
    require resource restrict self set shared sizeof smooth snorm static static_assert static_cast std \
    subroutine super target template this thread_local throw trait try type typedef typeid typename typeof \
    union unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield";

/// The predeclared names that generated code uses, beside those of maths.
const PREDECLARED: &str = "bool i32 u32 f32 f16 i64 u64 f64 extractBits pack2x16float unpack2x16float ldexp \
    array atomic ptr function private workgroup uniform storage read \
    write read_write vec2 vec3 vec4 vec2i vec3i vec4i vec2u vec3u vec4u vec2f vec3f vec4f mat2x2f mat2x3f mat2x4f \
    mat3x2f mat3x3f mat3x4f mat4x2f mat4x3f mat4x4f bitcast arrayLength pack4x8unorm storageBarrier \
    workgroupBarrier workgroupUniformLoad atomicLoad atomicStore atomicAdd atomicMax \
    atomicMin atomicAnd atomicOr atomicXor atomicExchange atomicCompareExchangeWeak subgroupAdd subgroupMul \
    subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor subgroupExclusiveAdd subgroupExclusiveMul \
    subgroupAll subgroupAny subgroupBallot subgroupBroadcastFirst subgroupShuffle subgroupShuffleXor \
    subgroupShuffleUp subgroupShuffleDown subgroupElect debugPrintf";

static RESERVED_WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| RESERVED.split_whitespace().collect());

/// A declaration of one of these names would hide what generated code needs.
static PREDECLARED_WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let maths = Math::ALL.iter().filter_map(|math| wgsl_name(*math));
    PREDECLARED.split_whitespace().chain(maths).collect()
});

/// A name for a struct's member.
pub fn member(name: &str) -> String {
    let keep = |character: char| if unicode_ident::is_xid_continue(character) { character } else { '_' };
    let name: String = name.chars().map(keep).collect();
    let starts_well =
        name.starts_with(|character| character == '_' || unicode_ident::is_xid_start(character));
    if !starts_well || name == "_" || name.starts_with("__") {
        format!("v{name}")
    } else if RESERVED_WORDS.contains(name.as_str()) {
        name + "_"
    } else {
        name
    }
}

/// A name for a variable, a function or a type.
pub fn declaration(name: &str) -> String {
    let name = member(name);
    if PREDECLARED_WORDS.contains(name.as_str()) { name + "_" } else { name }
}

/// `name`, or else the first of `name_2`, `name_3`, ... that is free.
pub fn first_free(mut name: String, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = name.trim_end_matches('_').to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

/// The names declared in the scopes that are open, each with the name that was wanted for it.
#[derive(Default)]
pub struct Scope {
    order: Vec<(String, String)>,
    names: BTreeSet<String>,
    /// How many of them wanted each name, so that the search for a free one does not start from the first.
    counts: BTreeMap<String, usize>,
}

impl Scope {
    pub fn declare(&mut self, wanted: &str, is_global: impl Fn(&str) -> bool) -> String {
        let count = self.counts.entry(wanted.into()).or_default();
        *count += 1;
        let name = if *count == 1 { declaration(wanted) } else { declaration(&format!("{wanted}_{count}")) };
        let name = first_free(name, |candidate| is_global(candidate) || self.names.contains(candidate));
        self.names.insert(name.clone());
        self.order.push((name.clone(), wanted.into()));
        name
    }

    pub fn depth(&self) -> usize {
        self.order.len()
    }

    /// Frees the names declared since [`Self::depth`] gave this.
    pub fn truncate(&mut self, depth: usize) {
        for (name, wanted) in self.order.drain(depth..) {
            self.names.remove(&name);
            self.counts.entry(wanted).and_modify(|count| *count -= 1);
        }
    }
}

/// Distinct names for the members of one struct.
pub fn members<'a>(wanted: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let mut names = Vec::new();
    for wanted in wanted {
        let name = first_free(member(wanted), |candidate| taken.contains(candidate));
        taken.insert(name.clone());
        names.push(name);
    }
    names
}
