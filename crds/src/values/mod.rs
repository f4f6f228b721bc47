//! Scalars that cannot hold a bad value.

mod names;
mod network;
mod quantity;
mod radio;
mod time;
mod version;

pub use names::{Image, LabelKey, LabelValue, Labels, Name};
pub use network::{Attachment, Cidr, DatabaseUri, HttpUri};
pub use quantity::{BitRate, Count, Portion, parse_quantity};
pub use radio::{Dnn, Mcc, Mnc, Plmn, Sd, Snssai, Tac};
pub use time::{Period, TimeOfDay, Zone};
pub use version::Release;

/// Gives a type with `FromStr` and `Display` its serde and schema forms, as text.
macro_rules! as_text {
    ($type:ident, $schema:tt) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::values::TextVisitor(std::marker::PhantomData))
            }
        }

        $crate::values::with_schema!($type, $schema);
    };
}

macro_rules! with_schema {
    ($type:ident, $schema:tt) => {
        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

/// Defines cheaply cloned text that `$check` has accepted and normalised.
macro_rules! checked_text {
    ($(#[$doc:meta])* $type:ident, $schema:tt, $check:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(std::sync::Arc<str>);

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let check: fn(&str) -> Result<String, String> = $check;
                check(text).map(|text| Self(text.into()))
            }
        }

        impl std::ops::Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $type {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        $crate::values::as_text!($type, $schema);
    };
}

pub(crate) use {as_text, checked_text, with_schema};

/// Accepts `text` as it is, or says which rule it breaks.
pub(crate) fn accept(text: &str, valid: bool, rule: &str) -> Result<String, String> {
    if valid { Ok(text.to_owned()) } else { Err(refusal(text, rule)) }
}

pub(crate) fn refusal(text: &str, rule: &str) -> String {
    format!("{:?} is not {rule}", text.chars().take(80).collect::<String>())
}

pub(crate) struct TextVisitor<T>(pub std::marker::PhantomData<T>);

impl<T: std::str::FromStr<Err = String>> serde::de::Visitor<'_> for TextVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    /// `mcc: 208` needs no quotes. A number that lost leading zeros is too short for its type.
    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

#[cfg(test)]
mod tests;
