//! What a scalar without quotes means.

use serde_json::{Number, Value};

/// In slicefed's own fields, a scalar is text unless it is true, false, or a number that would be written back as typed.
pub fn strict(text: &str) -> Value {
    match text {
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if is_null(text) => Value::Null,
        _ => number(text).filter(|number| decimal(number) == text).map_or_else(|| text.into(), Value::Number),
    }
}

/// In Kubernetes objects, a scalar means what it does to kubectl, except where that would lose an identifier's digits.
pub fn kubernetes(key: &str, text: &str) -> Value {
    if is_null(text) {
        return Value::Null;
    }
    let typed = match text.strip_prefix('0').filter(|_| matches!(key, "mode" | "defaultMode")) {
        _ if is_identifier(key) => None,
        Some(digits) if digits.starts_with(|c: char| c.is_ascii_digit()) => integer(digits, 8).map(Value::Number),
        _ => boolean(text).map(Value::Bool).or_else(|| number(text).map(Value::Number)),
    };
    typed.unwrap_or_else(|| text.into())
}

/// A scalar with the tag `!!name`.
pub fn tagged(name: &str, text: &str) -> Option<Value> {
    match name {
        "int" => number(text).filter(|number| !number.is_f64()).map(Value::Number),
        "float" => number(text)?.as_f64().map(Value::from),
        "bool" => boolean(text).map(Value::Bool),
        _ => is_null(text).then_some(Value::Null),
    }
}

/// 3GPP identifiers that look like numbers.
pub fn is_identifier(key: &str) -> bool {
    matches!(key, "sd" | "mcc" | "mnc")
}

pub fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// YAML 1.1's words, as kubectl reads them.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// The canonical spelling of a number: no exponent, and no digit that could be left out.
pub fn decimal(number: &Number) -> String {
    match number.as_f64().filter(|_| number.is_f64()) {
        Some(float) if float.fract() == 0.0 => format!("{float}.0"),
        Some(float) => float.to_string(),
        None => number.to_string(),
    }
}

/// The numbers that kubectl reads, but for those with a leading zero and whole ones that it would round.
fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let text = text.replace('_', "");
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let prefixed = |radix| {
        digits[2..].chars().all(|c| c.is_digit(radix)).then(|| integer(&[sign, &digits[2..]].concat(), radix))?
    };
    match digits.as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0', b'x' | b'X', ..] => prefixed(16),
        [b'0', b'o' | b'O', ..] => prefixed(8),
        [b'0', b'b' | b'B', ..] => prefixed(2),
        bytes if bytes.iter().all(u8::is_ascii_digit) => integer(&text, 10),
        _ => Number::from_f64(text.parse().ok()?),
    }
}

fn integer(digits: &str, radix: u32) -> Option<Number> {
    Number::from_i128(i128::from_str_radix(digits, radix).ok()?)
}
