//! Buffers of the live run as files.

use warpscope_base::driver::OutputData;
use warpscope_base::finding::Finding;
use warpscope_data::{Contents, Picture, SaveFormat, light_to_srgb};
use warpscope_host::Detail;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Pixels, ReadPixels, Save};

use crate::session::Session;
use crate::{Answer, Service};

impl Answer for Save {
    async fn answer(self, service: &mut Service) -> Result<Self::Reply, Failure> {
        let file = service.with_live_session(async |_, session| save(session, &self).await).await?;
        Ok(file.into())
    }
}

async fn save(session: &Session, question: &Save) -> Result<Vec<u8>, Failure> {
    let Save { path: name, file_name, width } = question;
    let refused =
        |error: warpscope_data::Error| Failure::because(format!("`{file_name}` cannot be saved: {error}"));
    let format = SaveFormat::of(file_name).map_err(refused)?;
    if format == SaveFormat::Csv
        && let Some(OutputData::Json(_)) = session.output_named(name).map(|output| output.data)
        && let Some(printed) = session.field_json(name, Detail::Whole).await
    {
        return warpscope_data::save_json(name, &printed.json).map_err(refused);
    }
    let encode = |contents: Contents| warpscope_data::save(format, contents);
    with_contents(session, name, format, *width, encode).await?.map_err(refused)
}

impl Answer for ReadPixels {
    async fn answer(self, service: &mut Service) -> Result<Pixels, Failure> {
        let read = async |_: &mut Service, session: &mut Session| {
            with_contents(session, &self.path, SaveFormat::Png, None, warpscope_data::picture).await
        };
        let Picture { width, rgba, .. } = service
            .with_live_session(read)
            .await?
            .map_err(|error| Failure::because(format!("`{}` is no picture: {error}", self.path)))?;
        Ok(Pixels { width, rgba: rgba.into() })
    }
}

/// Reads an output as a format wants it.
async fn with_contents<T>(
    session: &Session,
    name: &str,
    format: SaveFormat,
    mut width: Option<u32>,
    work: impl FnOnce(Contents) -> T,
) -> Result<T, Failure> {
    let words = &session.read_output(name, 0..u32::MAX).await?;
    let output = session.output_named(name);
    let output =
        output.ok_or_else(|| Finding::internal("an output that can be read is among the outputs"))?;
    let (OutputData::Host { ty, .. } | OutputData::Device { ty, .. }) = &output.data else {
        return Err(Failure::because(format!("`{name}` has no layout in GPU memory: save it as CSV")));
    };
    if width.is_none() && format == SaveFormat::Png && output.texture.is_none() {
        width = session.report_with(Detail::Start).await.width_of(name);
    }

    let is_light = format == SaveFormat::Png && session.holds_light(name);
    let encoded = match &output.texture {
        Some(info) if is_light => Some(light_to_srgb(info, words)),
        _ => None,
    };
    let ty = &ty.sized(words.len() as u32 * 4);
    let (texture, words) = match &encoded {
        Some((info, texels)) => (Some(info), texels),
        None => (output.texture.as_ref(), words),
    };
    Ok(work(Contents { name, ty, words, texture, width, alpha: session.alpha() }))
}
