//! Where a device's engine lives. wgpu's objects may cross threads and the engine may not, so natively it has a thread
//! of its own, to which jobs are sent. wasm has one thread, and does them on the spot.

pub use self::platform::Home;

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::sync::mpsc::{Sender, channel, sync_channel};

    use wgpu_types::Limits;

    use crate::engine::Engine;
    use crate::simulator::Simulator;

    type Job = Box<dyn FnOnce(&mut Engine) + Send>;

    /// The compiler's limits on nesting are set for a main thread's stack, and an unoptimised build needs more.
    const STACK_BYTES: usize = 64 << 20;

    /// Its thread ends when it is dropped.
    #[derive(Debug)]
    pub struct Home(Sender<Job>);

    impl Home {
        /// `None` where the system has no thread to give.
        pub fn new(simulator: Simulator, limits: Limits) -> Option<Self> {
            let (sender, jobs) = channel::<Job>();
            let serve = move || {
                let mut engine = Engine::new(simulator, limits);
                for job in jobs {
                    job(&mut engine);
                }
            };
            std::thread::Builder::new().name("warpscope".into()).stack_size(STACK_BYTES).spawn(serve).ok()?;
            Some(Self(sender))
        }

        /// Waits for the job. `None` if the engine has panicked.
        pub fn call<T: Send + 'static>(
            &self,
            job: impl FnOnce(&mut Engine) -> T + Send + 'static,
        ) -> Option<T> {
            let (sender, reply) = sync_channel(1);
            self.post(move |engine| _ = sender.send(job(engine)));
            reply.recv().ok()
        }

        /// Does not wait. Jobs are done in order.
        pub fn post(&self, job: impl FnOnce(&mut Engine) + Send + 'static) {
            // The next call tells of an engine that has gone.
            _ = self.0.send(Box::new(job));
        }
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use std::cell::RefCell;

    use wgpu_types::Limits;

    use crate::engine::Engine;
    use crate::simulator::Simulator;

    pub struct Home(RefCell<Engine>);

    impl Home {
        pub fn new(simulator: Simulator, limits: Limits) -> Option<Self> {
            Some(Self(RefCell::new(Engine::new(simulator, limits))))
        }

        /// `None` if the engine trapped in an earlier job, which then still has it.
        pub fn call<T>(&self, job: impl FnOnce(&mut Engine) -> T) -> Option<T> {
            Some(job(&mut *self.0.try_borrow_mut().ok()?))
        }

        pub fn post(&self, job: impl FnOnce(&mut Engine)) {
            self.call(job);
        }
    }

    impl std::fmt::Debug for Home {
        fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.debug_struct("Home").finish_non_exhaustive()
        }
    }
}
