//! Arrays of the live run as sorted windows of rows.

use std::ops::Range;

use warpscope_base::driver::OutputData;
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

/// The words of an output, and how many whole elements they hold. The last word of an array of bytes need not be full.
pub(super) async fn read_elements(
    session: &Session,
    path: &str,
    stride: u32,
) -> Result<(Vec<u32>, u32), Failure> {
    let words = session.read_output(path, 0..u32::MAX).await?;
    let count = element_count(session, path, stride).min(words.len() as u32 * 4 / stride);
    Ok((words, count))
}

fn element_count(session: &Session, path: &str, stride: u32) -> u32 {
    match session.output_named(path).map(|output| output.data) {
        Some(OutputData::Host { ty, words }) => ty.sized(words.len() as u32 * 4).size().div_ceil(stride),
        Some(OutputData::Device { ty, words, .. }) => {
            ty.sized(words.len() as u32 * 4).size().div_ceil(stride)
        }
        Some(OutputData::Json(_)) | None => 0,
    }
}

/// Those that hold some elements.
fn words_of(elements: Range<u32>, stride: u32) -> Range<u32> {
    elements.start.saturating_mul(stride) / 4..elements.end.saturating_mul(stride).div_ceil(4)
}

/// `words` start at the array's word `first_word`.
fn window(first: u32, indices: Vec<u32>, stride: u32, words: &[u32], first_word: u32) -> RowWindow {
    let own_words = indices.iter().flat_map(|&index| words_of(index..index + 1, stride));
    let words = own_words.filter_map(|word| words.get((word - first_word) as usize)).copied().collect();
    RowWindow { first, indices, words: WordBlock(words) }
}

async fn rows_in_place(
    session: &Session,
    path: &str,
    stride: u32,
    rows: Range<u32>,
) -> Result<RowWindow, Failure> {
    let rows = rows.start..rows.end.min(element_count(session, path, stride)).max(rows.start);
    let wanted = words_of(rows.clone(), stride);
    let words = session.read_output(path, wanted.clone()).await?;
    Ok(window(rows.start, rows.collect(), stride, &words, wanted.start))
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
            let (words, count) = read_elements(session, &key.path, stride).await?;
            SortedArray::new(key, words, count, stride)
        }
    };
    let indices = sorted.order.iter().skip(rows.start as usize).take(rows.len()).copied().collect();
    let window = window(rows.start, indices, stride, &sorted.words, 0);
    service.sorted_array = Some(sorted);
    Ok(window)
}

impl Answer for Extent {
    async fn answer(self, service: &mut Service) -> Result<[f64; 2], Failure> {
        let Self { path, scalar } = self;
        let read =
            async |_: &mut Service, session: &mut Session| read_elements(session, &path, scalar.size()).await;
        let (words, count) = service.with_live_session(read).await?;
        let number = |index: u32| scalar.number(scalar.load(&words, index * scalar.size()));
        Ok(warpscope_data::extent((0..count).map(number)))
    }
}
