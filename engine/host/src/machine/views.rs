//! Describes a launch's buffers in the user's terms, where its module has only words, handles or longer arrays.

use std::collections::BTreeMap;

use warpscope_base::command::{Packed, REFERENCES_REGION, Sharing, View};
use warpscope_base::layout::{self, Member};
use warpscope_base::memory::BufferId;
use warpscope_script::ir::StandIn;

use super::Host;
use super::launch::Launch;
use super::named::shortened;
use super::pools::pool_layout;
use crate::array::Array;

impl Host {
    pub(super) fn describe_buffers(&mut self, launch: &Launch) -> Sharing {
        let mut views = self.views_of_references(launch);
        // The arrays that the module declares as they are. Only a pack's view needs them.
        let mut plain = Vec::new();
        for (source, handle) in &launch.arrays {
            let Some(Array { header, .. }) = self.heap.array(*handle) else { continue };
            if !header.has_own_buffer || views.iter().any(|view| view.buffer == header.id) {
                continue;
            }
            let count = self.list_count(launch, *handle);
            let is_compilers = matches!(self.stand_in(*source), Some(StandIn::Table | StandIn::Pool(_)));
            let needs_view =
                is_compilers || header.packed.is_some() || header.holds_handles || count.is_some();
            if !needs_view && launch.packed.is_empty() {
                continue;
            }
            let name = if is_compilers {
                REFERENCES_REGION
            } else {
                source.name(&self.compiled.program, launch.kernel)
            };
            let view = View {
                buffer: header.id,
                name: name.into(),
                ty: shortened(self.shown_layout(header), count),
            };
            if needs_view { views.push(view) } else { plain.push(view) }
        }

        // A pool is an array of the heap, and a pack is not.
        let in_packs: Vec<Packed> =
            launch.packed.iter().filter(|packed| self.is_scratch(packed.pack)).copied().collect();
        let of_packs = views_of_packs(&in_packs, &views, &plain);
        views.extend(of_packs);

        // An array in a pool that is in a pack has its fresh copy in that pack.
        let outermost = |inner: &Packed| match in_packs.iter().find(|pool| pool.buffer == inner.pack) {
            Some(pool) => Packed { pack: pool.pack, offset: pool.offset + inner.offset, ..*inner },
            None => *inner,
        };
        Sharing { packed: launch.packed.iter().map(outermost).collect(), views }
    }

    fn is_scratch(&self, buffer: BufferId) -> bool {
        self.state.scratch.values().any(|(own, _)| *own == buffer)
    }
}

/// For each pack that holds an array with a view.
fn views_of_packs(in_packs: &[Packed], views: &[View], plain: &[View]) -> Vec<View> {
    let mut packs: BTreeMap<BufferId, BTreeMap<u32, Member>> = BTreeMap::new();
    for packed in in_packs.iter().filter(|packed| views.iter().any(|view| view.buffer == packed.buffer)) {
        packs.entry(packed.pack).or_default();
    }
    for packed in in_packs {
        let view = views.iter().chain(plain).find(|view| view.buffer == packed.buffer);
        let (Some(members), Some(View { name, ty, .. })) = (packs.get_mut(&packed.pack), view) else {
            continue;
        };
        let own = match ty {
            layout::Type::Struct(whole) if name.is_empty() => whole.members.clone(),
            _ => vec![Member { name: name.clone(), ty: ty.clone(), offset: 0 }],
        };
        for member in own {
            let offset = packed.offset + member.offset;
            members.insert(offset / 4, Member { offset, ..member });
        }
    }
    packs
        .into_iter()
        .map(|(buffer, members)| View { buffer, name: String::new(), ty: pool_layout(members) })
        .collect()
}
