//! Arrays of the live run as sorted windows of rows, and as files.

use warpscope_base::driver::OutputData;
use warpscope_base::layout::Type;
use warpscope_data::{Contents, SaveFormat};
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Extent, RowWindow, Rows, Save};
use warpscope_protocol::wire::WordBlock;

use crate::sorted_array::{SortKey, SortedArray};
use crate::{Answer, Service};

impl Answer for Rows {
    async fn answer(self, service: &mut Service) -> Result<RowWindow, Failure> {
        let Self { path, stride, rows, sort, version } = self;
        let (first, stride) = (rows.start, stride.max(1));
        service
            .with_live_session(async |service, session| {
                let Some(sort) = sort else {
                    let words = session
                        .read_output(&path, first.saturating_mul(stride)..rows.end.saturating_mul(stride))
                        .await?;
                    let indices = rows.take(words.len() / stride as usize).collect();
                    return Ok(RowWindow { first, indices, words: WordBlock(words) });
                };
                let key = SortKey { path, sort, version };
                let sorted = match service.sorted_array.take().filter(|sorted| sorted.key == key) {
                    Some(sorted) => sorted,
                    None => {
                        let words = session.read_output(&key.path, 0..u32::MAX).await?;
                        SortedArray::new(key, words, stride)
                    }
                };
                let indices: Vec<u32> =
                    sorted.order.iter().skip(first as usize).take(rows.len()).copied().collect();
                let element = |index: &u32| &sorted.words[(index * stride) as usize..][..stride as usize];
                let words = WordBlock(indices.iter().flat_map(element).copied().collect());
                service.sorted_array = Some(sorted);
                Ok(RowWindow { first, indices, words })
            })
            .await
    }
}

impl Answer for Extent {
    async fn answer(self, service: &mut Service) -> Result<[f64; 2], Failure> {
        let words = service
            .with_live_session(async |_, session| session.read_output(&self.path, 0..u32::MAX).await)
            .await?;
        Ok(warpscope_data::extent(words.into_iter().map(|bits| self.scalar.number(bits))))
    }
}

impl Answer for Save {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let refused = |error: warpscope_data::Error| {
            Failure::because(format!("`{}` cannot be saved: {error}", self.file_name))
        };
        service
            .with_live_session(async |_, session| {
                let (format, name) = (SaveFormat::of(&self.file_name).map_err(refused)?, &self.path);
                let words = &session.read_output(name, 0..u32::MAX).await?;
                let is_picture = format == SaveFormat::Png;
                let width = if is_picture {
                    self.width.or(session.report().await.width_of(name))
                } else {
                    self.width
                };
                let output = session.outputs().into_iter().find(|it| it.name == *name);
                let file = match output.as_ref().map(|it| (&it.data, it.texture.as_ref())) {
                    Some((OutputData::Host { ty, .. } | OutputData::Device { ty, .. }, texture)) => {
                        let ty: &Type = &ty.sized(words.len() as u32 * 4);
                        warpscope_data::save(
                            format,
                            Contents { name, ty, words, texture, width, alpha: session.alpha() },
                        )
                    }
                    Some((OutputData::Json(json), _)) if format == SaveFormat::Csv => {
                        warpscope_data::save_json(name, json)
                    }
                    _ => {
                        return Err(Failure::because(format!(
                            "`{name}` has no layout in GPU memory: save it as CSV"
                        )));
                    }
                };
                Ok(file.map_err(refused)?.into())
            })
            .await
    }
}
