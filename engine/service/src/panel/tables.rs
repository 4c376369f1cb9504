//! Arrays of the live run as sorted windows of rows.

use std::ops::Range;

use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Extent, RowWindow, Rows};
use warpscope_protocol::wire::WordBlock;

use crate::session::Session;
use crate::sorted_array::{SortKey, SortedArray};
use crate::{Answer, Service};

impl Answer for Rows {
    async fn answer(self, service: &mut Service) -> Result<RowWindow, Failure> {
        let Self { path, stride, rows, sort, version } = self;
        let stride = stride.max(1);
        let read = async |service: &mut Service, session: &mut Session| match sort {
            None => rows_in_place(session, &path, stride, rows).await,
            Some(sort) => sorted_rows(service, session, SortKey { path, sort, version }, stride, rows).await,
        };
        service.with_live_session(read).await
    }
}

async fn rows_in_place(
    session: &Session,
    path: &str,
    stride: u32,
    rows: Range<u32>,
) -> Result<RowWindow, Failure> {
    let first = rows.start;
    let words =
        session.read_output(path, first.saturating_mul(stride)..rows.end.saturating_mul(stride)).await?;
    let indices = rows.take(words.len() / stride as usize).collect();
    Ok(RowWindow { first, indices, words: WordBlock(words) })
}

/// The sorted array is kept, so that scrolling neither reads it back nor sorts it again.
async fn sorted_rows(
    service: &mut Service,
    session: &Session,
    key: SortKey,
    stride: u32,
    rows: Range<u32>,
) -> Result<RowWindow, Failure> {
    let sorted = match service.sorted_array.take() {
        Some(kept) if kept.key == key => kept,
        _ => {
            let words = session.read_output(&key.path, 0..u32::MAX).await?;
            SortedArray::new(key, words, stride)
        }
    };
    let indices: Vec<u32> = sorted.order.iter().skip(rows.start as usize).take(rows.len()).copied().collect();
    let element = |index: &u32| &sorted.words[(index * stride) as usize..][..stride as usize];
    let words = WordBlock(indices.iter().flat_map(element).copied().collect());
    service.sorted_array = Some(sorted);
    Ok(RowWindow { first: rows.start, indices, words })
}

impl Answer for Extent {
    async fn answer(self, service: &mut Service) -> Result<[f64; 2], Failure> {
        let read =
            async |_: &mut Service, session: &mut Session| session.read_output(&self.path, 0..u32::MAX).await;
        let words = service.with_live_session(read).await?;
        Ok(warpscope_data::extent(words.into_iter().map(|bits| self.scalar.number(bits.into()))))
    }
}
