//! YAML and JSON as a tree whose scalars have no type yet, because that depends on where they are used.

use std::{
    borrow::Cow,
    cell::Cell,
    collections::HashMap,
    iter::{Enumerate, Peekable},
    rc::Rc,
    str::Lines,
};

use serde_json::Value;
use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput, Tag};
use slicefed_crds::limits;

use super::scalars;

/// A `kind: List` puts two levels around each document.
const DEEPEST: usize = limits::NESTING + 2;
/// What a value weighs besides its text, so that a bomb of empty values is heavy too.
const VALUE_BYTES: usize = 16;

/// Clones share their children, so an alias costs nothing until it is resolved.
#[derive(Clone)]
pub struct Node<'a> {
    pub line: usize,
    pub shape: Shape<'a>,
}

#[derive(Clone)]
pub enum Shape<'a> {
    Plain(Cow<'a, str>),
    Text(Cow<'a, str>),
    /// A scalar whose tag gave its type.
    Tagged(Value),
    List(Rc<[Node<'a>]>),
    /// Sorted by key, with merge keys applied.
    Map(Rc<[(Cow<'a, str>, Node<'a>)]>),
}

impl<'a> Node<'a> {
    pub fn field(&self, key: &str) -> Option<&Node<'a>> {
        let Shape::Map(fields) = &self.shape else { return None };
        fields.binary_search_by(|(name, _)| (**name).cmp(key)).ok().map(|index| &fields[index].1)
    }

    pub fn item(&self, index: usize) -> Option<&Node<'a>> {
        if let Shape::List(items) = &self.shape { items.get(index) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Shape::Plain(text) | Shape::Text(text) = &self.shape { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.shape, Shape::Plain(text) if scalars::is_null(text))
    }
}

/// Text that gives no tree. The message never quotes a value, which may be a secret.
#[derive(Clone, Debug)]
pub struct Malformed {
    pub line: usize,
    pub message: String,
}

/// The bytes that aliases have added so far, over all files.
#[derive(Default)]
pub struct AliasBudget(Cell<usize>);

/// The size of a node with its aliases written out.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    levels: usize,
}

impl Extent {
    const COLLECTION: Self = Self { bytes: VALUE_BYTES, levels: 1 };

    fn enclose(&mut self, child: Self) {
        self.bytes += child.bytes;
        self.levels = self.levels.max(child.levels + 1);
    }
}

/// The documents of one YAML stream.
pub struct Trees<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Walked forwards only, and only to explain a syntax error.
    lines: Peekable<Enumerate<Lines<'a>>>,
    lines_before: usize,
    /// Of the latest event.
    line: usize,
    anchors: HashMap<usize, (Node<'a>, Extent)>,
    budget: &'a AliasBudget,
    ended: bool,
}

impl<'a> Iterator for Trees<'a> {
    type Item = Result<Node<'a>, Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let document = self.document().transpose()?;
        if document.is_err() {
            self.ended |= !self.parser.proceed_next_document().unwrap_or(false);
        }
        Some(document)
    }
}

impl<'a> Trees<'a> {
    pub fn new(text: &'a str, lines_before: usize, budget: &'a AliasBudget) -> Self {
        let mut options = Options::default();
        options.set_emit_comments(false);
        let parser = Parser::new_from_str_with_options(text, options);
        Self {
            parser,
            lines: text.lines().enumerate().peekable(),
            lines_before,
            line: 0,
            anchors: HashMap::new(),
            budget,
            ended: false,
        }
    }

    fn document(&mut self) -> Result<Option<Node<'a>>, Malformed> {
        self.anchors.clear();
        let mut root = None;
        loop {
            match self.event()? {
                Event::StreamEnd => return Ok(root),
                Event::DocumentEnd if root.is_some() => return Ok(root),
                event if event.is_node() => root = Some(self.node(event, 0)?.0),
                _ => {}
            }
        }
    }

    fn event(&mut self) -> Result<Event<'a>, Malformed> {
        let Some(next) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (event, span) = next.map_err(|error| self.syntax_error(&error))?;
        self.line = self.lines_before + span.start.line();
        Ok(event)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<(Node<'a>, Extent), Malformed> {
        let (line, anchor) = (self.line, event.anchor_id());
        let (shape, extent) = match event {
            Event::Alias(anchor) => self.alias(anchor, depth)?,
            Event::Scalar(text, style, _, tag) => {
                let extent = Extent { bytes: VALUE_BYTES + text.len(), levels: 0 };
                (self.scalar(text, style, tag.as_deref())?, extent)
            }
            _ if event.tag().is_some_and(|tag| !matches!(tag.core_suffix(), Some("map" | "seq"))) => {
                return Err(self.fault(UNKNOWN_TAG));
            }
            _ if depth >= DEEPEST => return Err(self.fault(too_deep())),
            Event::SequenceStart(..) => self.list(depth + 1)?,
            Event::MappingStart(..) => self.map(depth + 1)?,
            _ => return Err(self.fault("the document ends where a value should be")),
        };
        let node = Node { line, shape };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        Ok((node, extent))
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<(Shape<'a>, Extent), Malformed> {
        let (node, extent) =
            self.anchors.get(&anchor).ok_or_else(|| self.fault("an alias is inside its own anchor"))?;
        let expanded = self.budget.0.get() + extent.bytes;
        if expanded > limits::APPLY_BYTES {
            self.ended = true;
            return Err(self.fault(format!("aliases expand past the limit of {} MiB", limits::APPLY_BYTES >> 20)));
        }
        self.budget.0.set(expanded);
        if depth + extent.levels > DEEPEST { Err(self.fault(too_deep())) } else { Ok((node.shape.clone(), *extent)) }
    }

    fn scalar(&self, text: Cow<'a, str>, style: ScalarStyle, tag: Option<&Tag>) -> Result<Shape<'a>, Malformed> {
        match tag.map(Tag::core_suffix) {
            None if style == ScalarStyle::Plain && has_false_space(&text) => Err(self.fault(FALSE_SPACE)),
            None if style == ScalarStyle::Plain => Ok(Shape::Plain(text)),
            None | Some(Some("str")) => Ok(Shape::Text(text)),
            Some(Some(name @ ("int" | "float" | "bool" | "null"))) => scalars::tagged(name, &text)
                .map(Shape::Tagged)
                .ok_or_else(|| self.fault(format!("the value does not fit its tag !!{name}"))),
            Some(_) => Err(self.fault(UNKNOWN_TAG)),
        }
    }

    fn list(&mut self, depth: usize) -> Result<(Shape<'a>, Extent), Malformed> {
        let (mut items, mut extent) = (Vec::new(), Extent::COLLECTION);
        loop {
            let event = self.event()?;
            if event == Event::SequenceEnd {
                return Ok((Shape::List(items.into()), extent));
            }
            let (item, size) = self.node(event, depth)?;
            extent.enclose(size);
            items.push(item);
        }
    }

    fn map(&mut self, depth: usize) -> Result<(Shape<'a>, Extent), Malformed> {
        let (mut fields, mut merged, mut extent) = (Vec::new(), Vec::new(), Extent::COLLECTION);
        loop {
            let event = self.event()?;
            if event == Event::MappingEnd {
                break;
            }
            let (Node { line, shape: key }, key_size) = self.node(event, depth)?;
            let event = self.event()?;
            let (value, value_size) = self.node(event, depth)?;
            extent.enclose(key_size);
            extent.enclose(value_size);
            let fault = |message: &str| Malformed { line, message: message.into() };
            match key {
                Shape::Plain(key) if key == "<<" => {
                    let maps = if let Shape::List(maps) = &value.shape { maps } else { std::slice::from_ref(&value) };
                    for map in maps {
                        let Shape::Map(map) = &map.shape else {
                            return Err(fault("`<<` takes a map or a list of maps"));
                        };
                        merged.extend(map.iter().cloned());
                    }
                }
                // A field is found at its key, which may be lines above its value.
                Shape::Plain(key) | Shape::Text(key) => fields.push((key, Node { line, ..value })),
                _ => return Err(fault("a key must be text; put a value that starts with `{{` in quotes")),
            }
        }
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some([(key, first), (_, second)]) = fields.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let message =
                format!("duplicate key `{key}`, also on line {}; keep one, or part documents with `---`", first.line);
            return Err(Malformed { line: second.line, message });
        }
        if !merged.is_empty() {
            // The sort is stable, so a map's own keys win, then those merged first.
            fields.append(&mut merged);
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            fields.dedup_by(|a, b| a.0 == b.0);
        }
        Ok((Shape::Map(fields.into()), extent))
    }

    fn fault(&self, message: impl Into<String>) -> Malformed {
        Malformed { line: self.line, message: message.into() }
    }

    fn syntax_error(&mut self, error: &ScanError) -> Malformed {
        let line = error.marker().line();
        // The parser often stumbles one line after the slip.
        while let Some((index, text)) = self.lines.next_if(|(index, _)| *index < line) {
            if index + 2 >= line
                && let Some(slip) = pasting_slip(text)
            {
                return Malformed { line: self.lines_before + index + 1, message: slip.into() };
            }
        }
        let message = match error.kind() {
            ErrorKind::RecursionLimitExceeded => too_deep(),
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabAtBlockScalarStart
            | ErrorKind::TabInIndentation
            | ErrorKind::TabInPlainScalar => "YAML does not allow a tab here; indent with spaces".into(),
            _ => format!("not valid YAML or JSON: {}", error.info()),
        };
        Malformed { line: self.lines_before + line, message }
    }
}

const UNKNOWN_TAG: &str = "this YAML tag is not supported; put a value that starts with `!` in quotes";

const FALSE_SPACE: &str =
    "a no-break space stands where YAML needs a plain one; type it again, or put the value in quotes";

/// What copying from a web page leaves behind.
fn pasting_slip(line: &str) -> Option<&'static str> {
    if line.starts_with("```") {
        return Some("this line is a Markdown code fence; remove it");
    }
    has_false_space(line.trim_start_matches(' ')).then_some(FALSE_SPACE)
}

/// YAML takes a no-break space for a letter, which would silently turn structure into text.
fn has_false_space(text: &str) -> bool {
    !text.is_ascii() && (text.trim_start_matches('-').starts_with('\u{a0}') || text.contains(":\u{a0}"))
}

fn too_deep() -> String {
    format!("nested deeper than the limit of {} levels", limits::NESTING)
}
