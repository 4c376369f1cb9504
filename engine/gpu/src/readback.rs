//! Reading buffers, textures and timestamps back from the GPU.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::BufferId;
use warpscope_base::texture::TextureInfo;
use wgpu::BufferUsages as Usage;

use crate::context::{Context, Object};
use crate::{Gpu, texture};

impl Context {
    /// Some words of a buffer or texture, cut short at its end, once all submitted work is done.
    pub async fn read(&self, id: BufferId, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        match self.objects.get(&id) {
            Some(object) => self.gpu.read_object(object, words).await,
            None => Ok(Vec::new()),
        }
    }

    /// The time inside passes since this was last called, or `None` where nothing was timed.
    pub async fn take_kernel_ms(&mut self) -> Result<Option<f64>, Finding> {
        let timestamps = std::mem::take(&mut self.timestamps);
        if timestamps.is_empty() {
            return Ok(None);
        }
        let mut ticks = 0;
        for resolved in timestamps {
            let stamps: Vec<u64> =
                bytemuck::pod_collect_to_vec(&self.gpu.read_buffer(&resolved, 0..u32::MAX).await?);
            // A counter may be reset in the middle of a pass.
            ticks += stamps.chunks_exact(2).map(|pass| pass[1].saturating_sub(pass[0])).sum::<u64>();
        }
        Ok(Some(ticks as f64 * f64::from(self.gpu.queue.get_timestamp_period()) / 1e6))
    }
}

impl Gpu {
    pub(crate) async fn read_object(&self, object: &Object, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        match object {
            Object::Buffer(buffer) => self.read_buffer(buffer, words).await,
            Object::Texture(texture, info) => {
                let all = self.read_texture(texture, info).await?;
                Ok(all.into_iter().take(words.end as usize).skip(words.start as usize).collect())
            }
        }
    }

    async fn read_texture(&self, object: &wgpu::Texture, info: &TextureInfo) -> Result<Vec<u32>, Finding> {
        let mut packed: Vec<u8> = Vec::new();
        for level in 0..info.levels {
            packed.extend(self.read_level(object, level, info.level_size(level), info.format.bytes()).await?);
            packed.resize(packed.len().next_multiple_of(4), 0);
        }
        Ok(bytemuck::pod_collect_to_vec(&packed))
    }

    /// The texels of one mip level, without the padding that a copy needs after each row.
    pub(crate) async fn read_level(
        &self,
        object: &wgpu::Texture,
        level: u32,
        size @ [width, height, depth]: [u32; 3],
        texel_bytes: u32,
    ) -> Result<Vec<u8>, Finding> {
        let row_bytes = width * texel_bytes;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(pitch),
            rows_per_image: Some(height),
        };
        let bytes = u64::from(pitch) * u64::from(height) * u64::from(depth);
        let padded = self.download(bytes, |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture::level(object, level), to, texture::extent(size));
        });
        let padded = padded.await?;

        let mut texels = Vec::with_capacity(row_bytes as usize * height as usize * depth as usize);
        for row in bytemuck::cast_slice::<_, u8>(&padded).chunks(pitch as usize) {
            texels.extend(&row[..row_bytes as usize]);
        }
        Ok(texels)
    }

    pub(crate) async fn read_buffer(
        &self,
        buffer: &wgpu::Buffer,
        words: Range<u32>,
    ) -> Result<Vec<u32>, Finding> {
        let [start, end] = [words.start, words.end].map(|word| (u64::from(word) * 4).min(buffer.size()));
        if start >= end {
            return Ok(Vec::new());
        }
        self.download(end - start, |encoder, to| {
            encoder.copy_buffer_to_buffer(buffer, start, to, 0, end - start)
        })
        .await
    }

    /// Gives `copy` a buffer of `bytes` to fill, and returns what it put there.
    pub async fn download(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u32>, Finding> {
        let staging = self.new_buffer("readback", bytes, Usage::MAP_READ | Usage::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        self.queue.submit([encoder.finish()]);

        let (done, mapped) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = done.send(result));
        let words = match self.wait_for(mapped).await {
            Some(Ok(())) => staging.get_mapped_range(..).ok().map(|view| bytemuck::pod_collect_to_vec(&view)),
            _ => None,
        };
        staging.destroy();
        self.health()?;
        words.ok_or_else(|| {
            Finding::new(Kind::LaunchError, None, "the GPU device was lost before it gave a buffer back")
        })
    }
}
