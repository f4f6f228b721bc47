//! Every slicefed API type, with its defaults and validation, once.
//!
//! - [`values`]: scalars that cannot hold a bad value.
//! - [`hub`]: the kinds that users give to the hub.
//! - [`spoke`]: the kinds that agents reconcile locally.
//! - [`work`]: what the hub sends to an agent, and what comes back.
//! - [`view`]: what the hub tells its users.

pub mod condition;
pub mod definitions;
pub mod hub;
pub mod limits;
pub mod problem;
pub mod provider;
pub mod selector;
pub mod spoke;
pub mod values;
pub mod view;
pub mod work;

pub const API_VERSION: &str = "slicefed.dev/v1alpha1";

/// For `skip_serializing_if`.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
