//! Carries messages between the page and a worker as blocks of bytes, and each data file only once.
//!
//! Nearly every question holds a project, whose data may have hundreds of megabytes. So both ends keep the files of
//! the last question that had any, and a message names those by their places. A worker answers every question, in
//! order.
//!
//! The first block is a message's body. The second has, for each of its files, its place among the kept ones or
//! nothing. The files that have no place follow.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use warpscope_base::file_bytes::FileBytes;

use crate::wire::{self, Encoded};

pub type Blocks<'a> = Vec<Cow<'a, [u8]>>;

/// The page's end. A new worker needs a new one.
#[derive(Default)]
pub struct Asker {
    kept: KeptFiles,
    /// What the worker will have when it sends each reply that is still to come.
    kept_at_replies: VecDeque<KeptFiles>,
}

impl Asker {
    pub fn pack_question<'a>(&mut self, question: &'a Encoded) -> Blocks<'a> {
        let blocks = self.kept.pack(question);
        self.kept.keep_those_of(question);
        self.kept_at_replies.push_back(self.kept.clone());
        blocks
    }

    pub fn unpack_reply(&mut self, blocks: impl IntoIterator<Item = Vec<u8>>) -> Encoded {
        self.kept_at_replies.pop_front().unwrap_or_default().unpack(blocks)
    }
}

/// The worker's end.
#[derive(Default)]
pub struct Answerer {
    kept: KeptFiles,
}

impl Answerer {
    pub fn unpack_question(&mut self, blocks: impl IntoIterator<Item = Vec<u8>>) -> Encoded {
        let question = self.kept.unpack(blocks);
        self.kept.keep_those_of(&question);
        question
    }

    pub fn pack_reply<'a>(&self, reply: &'a Encoded) -> Blocks<'a> {
        self.kept.pack(reply)
    }
}

#[derive(Clone, Default)]
struct KeptFiles(Rc<[FileBytes]>);

impl KeptFiles {
    fn keep_those_of(&mut self, question: &Encoded) {
        if !question.files.is_empty() {
            self.0 = question.files[..].into();
        }
    }

    fn pack<'a>(&self, message: &'a Encoded) -> Blocks<'a> {
        let mut kept: HashMap<&FileBytes, usize> = HashMap::new();
        if !message.files.is_empty() {
            kept.extend(self.0.iter().zip(0..));
        }
        let places: Vec<Option<usize>> = message.files.iter().map(|file| kept.get(file).copied()).collect();

        let mut blocks = vec![Cow::from(&message.body), Cow::from(wire::encode(&places).body)];
        let unknown = message.files.iter().zip(places).filter(|(_, place)| place.is_none());
        blocks.extend(unknown.map(|(file, _)| Cow::from(&file[..])));
        blocks
    }

    /// It leaves out whatever is missing, which [`wire::decode`] then reports.
    fn unpack(&self, blocks: impl IntoIterator<Item = Vec<u8>>) -> Encoded {
        let mut blocks = blocks.into_iter();
        let body = blocks.next().unwrap_or_default();
        let places = Encoded::from(blocks.next().unwrap_or_default());
        let places: Vec<Option<usize>> = wire::decode(&places).unwrap_or_default();
        let files = places.into_iter().map_while(|place| match place {
            Some(place) => self.0.get(place).cloned(),
            None => blocks.next().map(FileBytes::from),
        });
        Encoded { body, files: files.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(files: &[&str]) -> Encoded {
        wire::encode(&files.iter().map(|&file| FileBytes::from(file)).collect::<Vec<_>>())
    }

    fn owned(blocks: Blocks) -> Vec<Vec<u8>> {
        blocks.into_iter().map(Cow::into_owned).collect()
    }

    #[test]
    fn a_file_travels_once_while_questions_go_on_naming_it() {
        let mut asker = Asker::default();
        let mut answerer = Answerer::default();
        let questions = [&["a", "b"][..], &[], &["b", "c", "a"], &["d"], &["a"]].map(message);
        // All are on their way before the first is answered, and each is its own reply.
        let sent = questions.each_ref().map(|question| owned(asker.pack_question(question)));
        assert_eq!(sent.each_ref().map(|blocks| blocks[2..].concat()), [&b"ab"[..], b"", b"c", b"d", b"a"]);

        for (question, blocks) in questions.iter().zip(sent) {
            let arrived = answerer.unpack_question(blocks);
            assert_eq!(arrived, *question);
            let reply = owned(answerer.pack_reply(&arrived));
            assert_eq!(reply.len(), 2);
            assert_eq!(asker.unpack_reply(reply), *question);
        }
    }

    #[test]
    fn a_file_that_the_worker_never_got_is_reported() {
        let mut asker = Asker::default();
        let question = message(&["a"]);
        asker.pack_question(&question);
        let arrived = Answerer::default().unpack_question(owned(asker.pack_question(&question)));
        let failure = wire::decode::<Vec<FileBytes>>(&arrived).unwrap_err();
        assert!(failure.summary().ends_with("reload the page"), "{failure:?}");
    }
}
