//! A run's recorded commands, sent to the GPU again and again without the host code that issued them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use warpscope_base::command::Command;
use warpscope_base::memory::BufferId;
use warpscope_gpu::Context;
use warpscope_protocol::Failure;

use crate::Service;

const ALL_IN_ONE_SUBMIT: usize = usize::MAX;

/// The commands of one repetition.
pub(super) struct Replay(Vec<Command>);

impl Replay {
    pub fn new(mut commands: Vec<Command>) -> Self {
        // A replay makes each buffer again, so none needs freeing.
        commands.retain(|command| !matches!(command, Command::Free(_)));
        Self(commands)
    }

    pub fn command_count(&self) -> usize {
        self.0.len()
    }

    pub fn has_dispatch(&self) -> bool {
        self.0.iter().any(is_dispatch)
    }

    /// The milliseconds of everything but the kernels, with readbacks of so many bytes each.
    pub async fn time_transfers(
        &self,
        service: &Service,
        context: &mut Context,
        download_bytes: &[u32],
    ) -> Result<f64, Failure> {
        let start = service.platform.now();
        context.submit(&transfers(&self.0)).await?;
        context.gpu.finish().await?;
        for &bytes in download_bytes.iter().filter(|bytes| **bytes > 0) {
            context
                .gpu
                .download(bytes.into(), |encoder, buffer| encoder.clear_buffer(buffer, 0, None))
                .await?;
        }
        Ok(service.platform.now() - start)
    }

    /// Leaves out what comes before the first dispatch, if the rest does the same work without it. A kernel that
    /// works in place, such as a sort, would otherwise be timed on its own results.
    pub async fn drop_needless_uploads(&mut self, context: &mut Context) -> Result<(), Failure> {
        let setup_length = self.0.iter().take_while(|command| !is_dispatch(command)).count();
        let (setup, work) = self.0.split_at(setup_length);
        let written = written_buffers(work);

        context.submit(&self.0).await?;
        let is_overwritten =
            |command: &Command| matches!(command, Command::Write { buffer, .. } if written.contains(buffer));
        if setup.iter().any(is_overwritten) {
            return Ok(());
        }
        // A buffer that starts as zeros has no upload to show that it is accumulated into. A second pass shows it.
        let after_one_pass = fingerprint(context, &written).await?;
        context.submit(work).await?;
        if fingerprint(context, &written).await? == after_one_pass {
            self.0.drain(..setup_length);
        }
        Ok(())
    }

    /// The milliseconds inside the kernels of `batch` repetitions.
    pub async fn time_kernels(
        &self,
        service: &Service,
        context: &mut Context,
        batch: u32,
    ) -> Result<f64, Failure> {
        let commands = self.repeated(batch);
        let transfers = transfers(&commands);
        if !context.gpu.has_timestamps() {
            let without_kernels = wall_time(service, context, &transfers, ALL_IN_ONE_SUBMIT).await?;
            let with_kernels = wall_time(service, context, &commands, ALL_IN_ONE_SUBMIT).await?;
            return Ok((with_kernels - without_kernels).max(0.0));
        }
        // Buffers that a repetition makes anew would pile up in one submit.
        let per_submit = if transfers.is_empty() { ALL_IN_ONE_SUBMIT } else { self.0.len() };
        context.is_timed = true;
        wall_time(service, context, &commands, per_submit).await?;
        context.is_timed = false;
        Ok(context.take_kernel_ms().await?.unwrap_or(0.0))
    }

    /// The wall time of `batch` repetitions, with so many commands in each submit.
    pub async fn time_submits(
        &self,
        service: &Service,
        context: &mut Context,
        batch: u32,
        per_submit: usize,
    ) -> Result<f64, Failure> {
        wall_time(service, context, &self.repeated(batch), per_submit).await
    }

    fn repeated(&self, batch: u32) -> Vec<Command> {
        (0..batch).flat_map(|_| self.0.iter().cloned()).collect()
    }
}

fn is_dispatch(command: &Command) -> bool {
    matches!(command, Command::Dispatch(_))
}

fn transfers(commands: &[Command]) -> Vec<Command> {
    commands.iter().filter(|command| !is_dispatch(command)).cloned().collect()
}

fn written_buffers(commands: &[Command]) -> BTreeSet<BufferId> {
    commands.iter().flat_map(Command::written_buffers).collect()
}

async fn wall_time(
    service: &Service,
    context: &mut Context,
    commands: &[Command],
    per_submit: usize,
) -> Result<f64, Failure> {
    context.gpu.finish().await?;
    let start = service.platform.now();
    for submit in commands.chunks(per_submit) {
        context.submit(submit).await?;
    }
    context.gpu.finish().await?;
    Ok(service.platform.now() - start)
}

async fn fingerprint(context: &Context, buffers: &BTreeSet<BufferId>) -> Result<u64, Failure> {
    let mut hasher = DefaultHasher::new();
    for &buffer in buffers {
        context.read(buffer, 0..u32::MAX).await?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
