//! Names for a note, which must stay short however many there are.

use warpscope_base::words;

/// The first few of many things, and how many there are.
#[derive(Default)]
pub struct Names {
    first: Vec<String>,
    count: u64,
}

impl Names {
    const SHOWN: usize = 20;

    pub fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < Self::SHOWN {
            self.first.push(name());
        }
    }

    pub fn list(&self) -> String {
        match self.count - self.first.len() as u64 {
            0 => words::list(&self.first),
            more => format!("{} and {} more", self.first.join(", "), words::grouped(more)),
        }
    }
}

impl FromIterator<String> for Names {
    fn from_iter<I: IntoIterator<Item = String>>(all: I) -> Self {
        let mut names = Self::default();
        for name in all {
            names.add(|| name);
        }
        names
    }
}
