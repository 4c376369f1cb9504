//! Reads a case's `expect`. What it could not hold a run to is refused, so that no case passes for a slip of the pen.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::words::closest;

use super::Tolerance;
use crate::Node;

const OTHER_KEYS: [&str; 10] = [
    "tolerance",
    "log",
    "cycles",
    "makespan_ms",
    "at_most",
    "at_least",
    "findings",
    "absent",
    "exit",
    "mentions",
];
const OUTPUT_KEYS: [(&str, Form); 4] =
    [("buffers", Form::Typed), ("fields", Form::Typed), ("returns", Form::Returned), ("words", Form::Words)];

pub struct Expect<'a> {
    pub node: Node<'a>,
    pub tolerance: Tolerance,
    pub outputs: Vec<ExpectedOutput<'a>>,
    pub log: Option<Node<'a>>,
    pub cycles: Option<Node<'a>>,
    pub makespan: Option<Node<'a>>,
    pub bounds: Vec<Bound<'a>>,
    pub findings: Vec<ExpectedFinding<'a>>,
    pub absent: Vec<Kind>,
    pub exit: Option<(u8, Node<'a>)>,
    pub mentions: Vec<(String, Node<'a>)>,
}

pub struct ExpectedOutput<'a> {
    /// Its key is the output's name.
    pub node: Node<'a>,
    pub form: Form,
    /// The name of the file that holds the values, unless `node` does.
    pub file: Option<Node<'a>>,
    pub tolerance: Tolerance,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Typed,
    /// The typed value of a call.
    Returned,
    Words,
}

/// On the figure of a run's `stats` that is its node's key.
pub struct Bound<'a> {
    pub node: Node<'a>,
    pub limit: f64,
    pub is_upper: bool,
}

pub struct ExpectedFinding<'a> {
    pub node: Node<'a>,
    pub kind: Kind,
    /// Empty for anywhere.
    pub lines: Vec<u32>,
}

impl<'a> Expect<'a> {
    pub fn read(root: &Node<'a>) -> Result<Self, Finding> {
        let Some(node) = root.get("expect") else {
            return Err(match misspelt(root) {
                Some(member) => member.unknown("key", member.key(), ["expect"]),
                None => root.error("this is no test case, since it has no `expect`"),
            });
        };
        node.only(&[&OUTPUT_KEYS.map(|(key, _)| key)[..], &OTHER_KEYS].concat())?;
        let tolerance = node.get("tolerance").as_ref().map(Tolerance::read).transpose()?.unwrap_or_default();
        let items = |key| node.get(key).map_or(Vec::new(), |list| list.items().collect());

        let mut outputs = Vec::new();
        for (key, form) in OUTPUT_KEYS {
            for output in node.members_of(key)? {
                outputs.push(read_output(output, form, tolerance)?);
            }
        }
        let mut bounds = Vec::new();
        for (key, is_upper) in [("at_most", true), ("at_least", false)] {
            for node in node.members_of(key)? {
                let limit = node.value.scalar().as_f64().ok_or_else(|| node.expected("a number"))?;
                bounds.push(Bound { node, limit, is_upper });
            }
        }
        let exit =
            node.get("exit").map(|exit| Ok::<_, Finding>((exit.whole(0..=3)? as u8, exit))).transpose()?;
        let mention = |node: Node<'a>| Ok((node.text()?, node));
        Ok(Self {
            tolerance,
            outputs,
            log: node.get("log"),
            cycles: node.get("cycles"),
            makespan: node.get("makespan_ms"),
            bounds,
            findings: items("findings").into_iter().map(read_finding).collect::<Result<_, _>>()?,
            absent: items("absent").iter().map(read_kind).collect::<Result<_, _>>()?,
            exit,
            mentions: items("mentions").into_iter().map(mention).collect::<Result<_, Finding>>()?,
            node,
        })
    }

    /// It is `{}`, or gives only a tolerance.
    pub fn is_blank(&self) -> bool {
        self.node.value.members().all(|member| member.key == "tolerance")
    }

    /// A count of cycles makes it a test of TinyGPU itself, which has one order of threads and wraps its addresses.
    pub fn tests_the_machine(&self) -> bool {
        self.cycles.is_some() && self.node.get("findings").is_none()
    }

    /// Whether it says anything of a plain run, and not only of Check.
    pub fn needs_run(&self) -> bool {
        let has_values = !self.outputs.is_empty() || self.log.is_some() || self.cycles.is_some();
        has_values || !self.bounds.is_empty() || self.exit.is_some() || !self.mentions.is_empty()
    }
}

/// The member of a launch whose key is nearly `expect`.
pub(super) fn misspelt<'a>(root: &Node<'a>) -> Option<Node<'a>> {
    root.members().ok()?.into_iter().find(|member| closest(member.key(), ["expect"]).is_some())
}

fn read_output<'a>(node: Node<'a>, form: Form, shared: Tolerance) -> Result<ExpectedOutput<'a>, Finding> {
    // A struct's member of that name holds numbers, and not a file's name.
    let file = node.get("file").filter(|file| file.text().is_ok_and(|name| name.contains('.')));
    let mut tolerance = shared;
    if file.is_some() {
        node.only(&["file", "tolerance"])?;
        tolerance = node.get("tolerance").as_ref().map(Tolerance::read).transpose()?.unwrap_or(shared);
    }
    Ok(ExpectedOutput { node, form, file, tolerance })
}

fn read_finding(node: Node<'_>) -> Result<ExpectedFinding<'_>, Finding> {
    node.only(&["kind", "lines"])?;
    let kind = read_kind(&node.get("kind").ok_or_else(|| node.error("a finding needs its `kind`"))?)?;
    let lines = node.get("lines").map_or(Vec::new(), |lines| lines.items().collect());
    let lines = lines.iter().map(|line| line.whole(1..=u32::MAX)).collect::<Result<_, _>>()?;
    Ok(ExpectedFinding { node, kind, lines })
}

fn read_kind(node: &Node) -> Result<Kind, Finding> {
    let name = node.text()?;
    let known = Kind::ALL.iter().copied().find(|kind| kind.name() == name);
    known.ok_or_else(|| node.unknown("kind of finding", &name, Kind::ALL.iter().map(|kind| kind.name())))
}
