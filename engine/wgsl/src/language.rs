//! WGSL as one of Warpscope's languages.

use std::collections::BTreeMap;

use warpscope_base::ide::{Completion, Cursor, Outline, Signature, Signatures, hover_card};
use warpscope_base::language::{Advice, BadIndex, BarrierNames, Checked, Language, LanguageId};
use warpscope_base::layout::Type;
use warpscope_base::link::LinkOptions;
use warpscope_base::machine::RegionInfo;
use warpscope_base::source::{FileId, SourceFile, Sources, Span};
use warpscope_base::words::joined;

use crate::ide::{self, Item};
use crate::module::UserModule;
use crate::tokens;

pub struct WgslLanguage;

impl Language for WgslLanguage {
    type Program = UserModule;

    /// With no override given.
    fn compile(sources: &mut Sources, _library: &[SourceFile]) -> Checked<UserModule> {
        UserModule::link(sources, FileId::MAIN, &LinkOptions::of(sources), BTreeMap::new()).into()
    }

    fn id(&self) -> LanguageId {
        LanguageId::Wgsl
    }

    fn advice(&self) -> &'static Advice {
        &ADVICE
    }

    fn recognizes(&self, text: &str) -> bool {
        tokens(text).windows(2).any(|pair| pair[0].text == "@" && pair[1].text == "compute")
    }

    fn completions(&self, cursor: Cursor) -> Vec<Completion> {
        let completion =
            |item: Item| Completion { label: item.name, symbol: item.kind, detail: item.code, doc: item.doc };
        ide::completions(cursor).into_iter().map(completion).collect()
    }

    fn hover(&self, cursor: Cursor) -> Option<String> {
        let item = ide::item_at(cursor)?;
        Some(hover_card(self.id().facts().editor_mode, &item.code, &[&item.doc], item.layout.as_ref()))
    }

    fn signatures(&self, cursor: Cursor) -> Option<Signatures> {
        let (callee, parameters, argument) = ide::call_at(cursor)?;
        Some(Signatures::only(Signature { label: callee.code, parameters, doc: callee.doc }, argument))
    }

    fn definition(&self, cursor: Cursor) -> Option<Span> {
        ide::item_at(cursor)?.declared
    }

    fn references(&self, cursor: Cursor) -> Vec<Span> {
        ide::references(cursor)
    }

    fn rename(&self, cursor: Cursor, name: &str) -> Result<Vec<Span>, String> {
        ide::rename(cursor, name)
    }

    fn outline(&self, file: FileId, text: &str) -> Vec<Outline> {
        ide::outline(file, text)
    }
}

static ADVICE: Advice = Advice {
    group: "group",
    barriers: BarrierNames {
        shared: "workgroupBarrier()",
        storage: "storageBarrier()",
        texture: "textureBarrier()",
        all_groups: None,
    },
    atomic_store: Some("atomicStore"),
    lost_update: "make it an `atomic` and use `atomicAdd` or its kin, or give each thread its own element and \
                  combine them afterwards",
    race: |_| None,
    bad_index: advise_on_bad_index,
};

/// A guess from the first thread's figures and the shape of the launch.
fn advise_on_bad_index(access: &BadIndex) -> Option<String> {
    let (launch, buffer) = access.past_buffer()?;
    if let Some(advice) = advise_on_padding(access, buffer) {
        return Some(advice);
    }

    let length = u64::from(access.length);
    let threads = launch.thread_count();
    let group_size = launch.threads_per_group();
    if group_size > 1 && length > 1 && launch.group_count() == length {
        let needed: [u32; 3] =
            std::array::from_fn(|axis| launch.groups[axis].div_ceil(launch.group_size[axis]));
        return Some(format!(
            "the dispatch counts items, but `workgroups` counts groups of {group_size}, so {threads} threads run \
             for {length} items: dispatch [{}] workgroups, and guard the last one",
            joined(&needed, ", ")
        ));
    }
    // An index beyond the count of threads is not a spare thread's own number.
    if threads > length && access.index < i128::from(threads) {
        let bound = match buffer.ty {
            Type::Array { .. } => format!("arrayLength(&{})", access.variable),
            _ => length.to_string(),
        };
        return Some(format!(
            "{threads} threads run for {length} elements, and no guard stops the spare ones: do the access only \
             `if index < {bound}` (`<`, not `<=`)"
        ));
    }
    None
}

/// For a buffer that would hold the index if its elements had no padding.
fn advise_on_padding(access: &BadIndex, buffer: &RegionInfo) -> Option<String> {
    let (offset, array) = match &buffer.ty {
        Type::Struct(structure) => structure.members.last().map(|last| (last.offset, &last.ty))?,
        whole => (0, whole),
    };
    let Type::Array { element, stride, .. } = array else { return None };
    let packed = packed_size(element).max(1);
    let bytes = buffer.bytes.saturating_sub(offset);
    let packed_length = bytes / packed;

    let is_this_array = *stride == access.stride;
    let would_fit = bytes.is_multiple_of(packed) && access.index < packed_length.into();
    if !is_this_array || packed >= *stride || !would_fit {
        return None;
    }
    Some(format!(
        "the buffer's {bytes} bytes would be {packed_length} elements of {packed} bytes, but an array of \
         `{element}` has a stride of {stride} bytes: pad each element on the host, or declare a flat array of \
         scalars"
    ))
}

/// The bytes of a type's scalars alone.
fn packed_size(ty: &Type) -> u32 {
    match ty {
        Type::Array { element, count, .. } => packed_size(element).saturating_mul(count.unwrap_or(1)),
        Type::Matrix { .. } | Type::Struct(_) => {
            ty.parts().fold(0, |sum, (_, part)| sum.saturating_add(packed_size(&part)))
        }
        _ => ty.size(),
    }
}
