//! From problems to `file:line: field: message`.

use std::fmt;

use slicefed_crds::problem::{Problem, Step};

use super::{
    files::Source,
    split,
    tree::{AliasBudget, Malformed, Node},
};

/// Where a document came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub source: usize,
    /// Among the documents of that source.
    pub position: usize,
}

pub enum Fault {
    Malformed(Malformed),
    Refused(Problem),
}

/// One line for each thing that is wrong with the input.
#[derive(Debug)]
pub struct Faults(pub Vec<String>);

impl Faults {
    /// Parses each faulty source once more, however many faults it has.
    pub(super) fn locate(sources: &[Source], mut faults: Vec<(Origin, Fault)>) -> Self {
        faults.sort_by_key(|(origin, _)| *origin);
        let mut lines = Vec::new();
        for of_source in faults.chunk_by(|a, b| a.0.source == b.0.source) {
            let source = &sources[of_source[0].0.source];
            let budget = AliasBudget::default();
            let mut trees = split::documents(source, &budget).enumerate().peekable();
            for (origin, fault) in of_source {
                let (line, message) = match fault {
                    Fault::Malformed(Malformed { line, message }) => (*line, message.clone()),
                    Fault::Refused(problem) => {
                        while trees.next_if(|(position, _)| *position < origin.position).is_some() {}
                        let tree = trees.peek().and_then(|(_, tree)| tree.as_ref().ok());
                        (tree.map_or(1, |tree| nearest(tree, &problem.path).line), problem.to_string())
                    }
                };
                lines.push(format!("{}:{line}: {message}", source.name));
            }
        }
        Self(lines)
    }
}

/// A field that is missing is reported at the one that should hold it.
fn nearest<'t, 'a>(node: &'t Node<'a>, path: &[Step]) -> &'t Node<'a> {
    let child = match path.first() {
        Some(Step::Key(key)) => node.field(key),
        Some(Step::Index(index)) => node.item(*index),
        None => None,
    };
    child.map_or(node, |child| nearest(child, &path[1..]))
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

impl std::error::Error for Faults {}
