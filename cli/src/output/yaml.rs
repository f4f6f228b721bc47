//! YAML that slicefed and kubectl both read back to the same values.

use serde_json::Value;

use super::{data::harden, is_unsafe};
use crate::input::scalars;

/// Readers look no further than 1,024 characters for the colon of a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

pub fn render(value: &Value) -> String {
    let mut out = String::new();
    node(&mut out, value, 0, false);
    out
}

/// Writes from the current position, which is at `indent` if the value is a collection with entries.
fn node(out: &mut String, value: &Value, indent: usize, as_identifier: bool) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                align(out, indent);
                match inline(key) {
                    key if key.len() <= LONGEST_SIMPLE_KEY => *out += &key,
                    key => *out += &format!("? {key}\n{:indent$}", ""),
                }
                let is_block = field.as_object().is_some_and(|map| !map.is_empty())
                    || field.as_array().is_some_and(|list| !list.is_empty());
                *out += if is_block { ":\n" } else { ": " };
                let patched = fields.get("path").and_then(Value::as_str).filter(|_| key == "value");
                let key = patched.and_then(|path| path.rsplit('/').next()).unwrap_or(key);
                node(out, field, indent + 2, scalars::is_identifier(key));
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                align(out, indent);
                *out += "- ";
                node(out, item, indent + 2, as_identifier);
            }
        }
        Value::String(text) if indent > 0 && fits_literal(text) => {
            *out += if text.ends_with('\n') { "|\n" } else { "|-\n" };
            for line in text.lines() {
                align(out, if line.is_empty() { 0 } else { indent });
                out.extend([line, "\n"]);
            }
        }
        _ => {
            // Without its tag, an identifier that is not text would be read back as text.
            let tag = |name| if as_identifier { name } else { "" };
            *out += &match value {
                Value::String(text) => inline(text),
                Value::Number(n) => {
                    format!("{}{}", tag(if n.is_f64() { "!!float " } else { "!!int " }), scalars::decimal(n))
                }
                Value::Bool(truth) => format!("{}{truth}", tag("!!bool ")),
                empty => empty.to_string(),
            };
            out.push('\n');
        }
    }
}

/// Indents, unless the line has begun with a list's dash.
fn align(out: &mut String, indent: usize) {
    if out.ends_with('\n') {
        out.extend(std::iter::repeat_n(' ', indent));
    }
}

/// Quotes all but what every YAML version reads as text.
fn inline(text: &str) -> String {
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " -_./:@,;()=+%".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !scalars::is_null(text)
        && scalars::boolean(text).is_none();
    if plain { text.into() } else { harden(&Value::from(text).to_string()) }
}

/// Lines stay lines, which keeps a configuration file readable and its diff short.
fn fits_literal(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    text.contains('\n')
        && !body.is_empty()
        && body.trim() == body
        && !body.contains(|c| c != '\n' && c != '\t' && is_unsafe(c))
}
