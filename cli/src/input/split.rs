//! From text to one tree per hub object.

use serde_json::value::RawValue;

use super::{
    files::Source,
    tree::{AliasBudget, Malformed, Node, Shape, Trees},
};

/// Skips empty documents and opens lists. Each tree is parsed only when it is asked for.
pub fn documents<'a>(source: &'a Source, budget: &'a AliasBudget) -> impl Iterator<Item = Result<Node<'a>, Malformed>> {
    let unreadable = source.text.as_ref().err().cloned().map(Err);
    let streams = source.text.iter().flat_map(|text| json_values(text).unwrap_or_else(|| vec![(0, text.as_str())]));
    let trees = streams.flat_map(|(lines_before, text)| Trees::new(text, lines_before, budget));
    unreadable.into_iter().chain(trees.flat_map(|tree| match tree {
        Ok(node) => objects(node).into_iter().map(Ok).collect(),
        Err(malformed) => vec![Err(malformed)],
    }))
}

/// JSON is YAML, but for a few characters that YAML wants escaped.
pub fn within_yaml(text: String) -> String {
    let plain_ascii = text.is_ascii() && !text.contains('\x7f');
    if plain_ascii || json_values(&text).is_none() { text } else { crate::output::harden(&text) }
}

/// JSON objects one after another, as `jq` and `get --watch -o json` print them, are not a YAML stream.
/// Gives each with the number of lines before it.
fn json_values(text: &str) -> Option<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let (mut values, mut lines, mut counted) = (Vec::new(), 0, 0);
    while let Some(value) = stream.next() {
        let value = value.ok()?.get();
        let start = stream.byte_offset() - value.len();
        lines += text[counted..start].matches('\n').count();
        counted = start;
        values.push((lines, value));
    }
    Some(values)
}

fn objects(node: Node) -> Vec<Node> {
    let is_list = node.field("kind").and_then(Node::text).is_some_and(|kind| kind.ends_with("List"));
    match node.field("items").filter(|_| is_list) {
        Some(Node { shape: Shape::List(items), .. }) => items.iter().cloned().flat_map(objects).collect(),
        Some(items) if items.is_null() => Vec::new(),
        _ if node.is_null() => Vec::new(),
        _ => vec![node],
    }
}
