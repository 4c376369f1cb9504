//! Has child processes answer questions, so that they use every core, can be given up, and end no other if they crash.
//!
//! A child is this command with the subcommand [`WORKER`], which is no part of its interface. A message is its length in
//! eight bytes, and then its postcard.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant::OrBroken;
use warpscope_protocol::wire::{self, Encoded};
use warpscope_protocol::{Ask, Failure};
use warpscope_system::children::{ChildId, Children, Event};
use warpscope_system::milliseconds;
use warpscope_system::streams::{Input, Stream};

use crate::{Engine, StatusLine};

pub const WORKER: &str = "worker";
/// How often the status line and the deadlines are looked at.
const POLL: Duration = Duration::from_millis(100);
const LENGTH_BYTES: usize = size_of::<u64>();

/// Questions of one type in progress, each with a tag of the asker's.
pub struct Pool<A, Tag> {
    children: Children,
    size: usize,
    timeout: Duration,
    idle: Vec<ChildId>,
    busy: BTreeMap<ChildId, Job<Tag>>,
    /// Those for which no child could be started, and why.
    unstarted: Vec<(Tag, Failure)>,
    question: std::marker::PhantomData<A>,
}

struct Job<Tag> {
    tag: Tag,
    deadline: f64,
    received: Vec<u8>,
}

impl<A: Ask, Tag> Pool<A, Tag> {
    /// A question that takes longer than `timeout` fails with a `limit` finding.
    pub fn new(size: usize, timeout: Duration) -> Self {
        Self {
            children: Children::default(),
            size,
            timeout,
            idle: Vec::new(),
            busy: BTreeMap::new(),
            unstarted: Vec::new(),
            question: std::marker::PhantomData,
        }
    }

    pub fn has_room(&self) -> bool {
        self.busy.len() < self.size
    }

    /// The tags of the questions whose replies have not been taken.
    pub fn in_progress(&self) -> impl Iterator<Item = &Tag> {
        self.busy.values().map(|job| &job.tag).chain(self.unstarted.iter().map(|(tag, _)| tag))
    }

    pub fn is_idle(&self) -> bool {
        self.in_progress().next().is_none()
    }

    /// It starts at once, room or not.
    pub fn ask(&mut self, tag: Tag, question: &A) {
        let child = match self.idle.pop().map_or_else(|| self.children.start(WORKER), Ok) {
            Ok(child) => child,
            Err(error) => {
                self.unstarted.push((tag, Failure::because(format!("cannot start a process: {error}"))));
                return;
            }
        };
        self.children.send(child, &Message::new(A::NAME, wire::encode(question)).framed());
        let deadline = milliseconds() + self.timeout.as_secs_f64() * 1e3;
        self.busy.insert(child, Job { tag, deadline, received: Vec::new() });
    }

    /// These questions get no reply.
    pub fn cancel(&mut self, is_cancelled: impl Fn(&Tag) -> bool) {
        self.unstarted.retain(|(tag, _)| !is_cancelled(tag));
        for (child, _) in self.busy.extract_if(.., |_, job| is_cancelled(&job.tag)) {
            self.children.kill(child);
        }
    }

    /// It waits so long at most, and may give up sooner.
    pub fn next_reply(&mut self, wait: Duration) -> Option<(Tag, Result<A::Reply, Failure>)> {
        if let Some((tag, failure)) = self.unstarted.pop() {
            return Some((tag, Err(failure)));
        }
        let mut wait = wait;
        while let Some((child, event)) = self.children.next_event(wait) {
            if let Some(reply) = self.hear(child, event) {
                return Some(reply);
            }
            wait = Duration::ZERO;
        }

        let now = milliseconds();
        let (child, job) = self.busy.extract_if(.., |_, job| job.deadline <= now).next()?;
        self.children.kill(child);
        let message = format!("it took over {} s", self.timeout.as_secs_f64());
        Some((job.tag, Err(Finding::new(Kind::Limit, None, message).into())))
    }

    fn hear(&mut self, child: ChildId, event: Event) -> Option<(Tag, Result<A::Reply, Failure>)> {
        match event {
            Event::Wrote(bytes) => {
                let received = &mut self.busy.get_mut(&child)?.received;
                received.extend(bytes);
                let (length, body) = received.split_first_chunk::<LENGTH_BYTES>()?;
                if (body.len() as u64) < u64::from_le_bytes(*length) {
                    return None;
                }
                let reply = Message::parse(body).and_then(|message| wire::decode(&message.into_encoded())?);
                self.idle.push(child);
                Some((self.busy.remove(&child)?.tag, reply))
            }
            Event::Ended(how) => {
                self.idle.retain(|&idle| idle != child);
                let crash =
                    Finding::new(Kind::InternalError, None, format!("Warpscope crashed on it ({how})"));
                Some((self.busy.remove(&child)?.tag, Err(crash.into())))
            }
        }
    }
}

/// One of many questions.
pub struct Errand<A: Ask, Tag> {
    /// For the status line.
    pub name: String,
    pub tag: Tag,
    pub work: Work<A>,
}

pub enum Work<A: Ask> {
    Ask(A),
    /// Its reply is known already, and only has to come in its turn.
    Done(Result<A::Reply, Failure>),
}

#[derive(clap::Args)]
pub struct Jobs {
    /// Run so many at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
}

impl Jobs {
    pub fn count(&self) -> usize {
        self.jobs.map_or_else(warpscope_system::cores, usize::from)
    }
}

/// Asks them all, so many at once, and hands on the replies in the order of the questions. It takes each errand only
/// when there is room for it.
pub fn ask_all<A: Ask, Tag>(
    errands: impl ExactSizeIterator<Item = Errand<A, Tag>>,
    size: usize,
    timeout: Duration,
    mut take: impl FnMut(Tag, Result<A::Reply, Failure>),
) {
    let total = errands.len();
    let mut waiting = errands.enumerate();
    let mut pool = Pool::new(size, timeout);
    let mut answered = BTreeMap::new();
    let mut taken = 0;
    let status = StatusLine::start();
    while taken < total {
        while pool.has_room()
            && let Some((index, Errand { name, tag, work })) = waiting.next()
        {
            match work {
                Work::Ask(question) => pool.ask((index, name, tag), &question),
                Work::Done(reply) => _ = answered.insert(index, (tag, reply)),
            }
        }
        if !pool.is_idle() {
            let names: Vec<&str> = pool.in_progress().map(|(_, name, _)| name.as_str()).collect();
            status.show(&format!("{} of {total} done; {}", taken + answered.len(), names.join(", ")));
            if let Some(((index, _, tag), reply)) = pool.next_reply(POLL) {
                answered.insert(index, (tag, reply));
            }
        }
        while let Some((tag, reply)) = answered.remove(&taken) {
            take(tag, reply);
            taken += 1;
        }
    }
}

/// A child's side: answers until its parent closes its input.
pub fn serve(engine: &mut Engine) -> Result<(), Failure> {
    let mut input = Input::open();
    let mut length = [0; LENGTH_BYTES];
    while input.read_exact(&mut length).is_ok() {
        let mut body = vec![0; u64::from_le_bytes(length) as usize];
        input.read_exact(&mut body).map_err(|error| Failure::because(error.to_string()))?;
        let question = Message::parse(&body)?;
        drop(body);

        let name = question.name.clone();
        let reply = pollster::block_on(engine.service.ask_encoded(&name, &question.into_encoded()));
        let framed = Message::new(&name, reply).framed();
        Stream::Output.write_all(&framed).map_err(|error| Failure::because(error.to_string()))?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct Message {
    /// The question's.
    name: String,
    body: ByteBuf,
    files: Vec<ByteBuf>,
}

impl Message {
    fn new(name: &str, Encoded { body, files }: Encoded) -> Self {
        let files = files.iter().map(|file| ByteBuf::from(&file[..])).collect();
        Self { name: name.into(), body: body.into(), files }
    }

    fn into_encoded(self) -> Encoded {
        let files = self.files.into_iter().map(|file| FileBytes::from(file.into_vec())).collect();
        Encoded { body: self.body.into_vec(), files }
    }

    fn framed(&self) -> Vec<u8> {
        let mut framed =
            postcard::to_extend(self, vec![0; LENGTH_BYTES]).ok().or_broken("postcard can write a message");
        let length = framed.len().saturating_sub(LENGTH_BYTES) as u64;
        framed.splice(..LENGTH_BYTES.min(framed.len()), length.to_le_bytes());
        framed
    }

    fn parse(body: &[u8]) -> Result<Self, Failure> {
        postcard::from_bytes(body).map_err(|_| Finding::internal("a process's messages can be read").into())
    }
}
