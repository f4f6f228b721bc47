//! Decides each cluster's work. Everything here is a pure function of a [`World`] and a time that
//! is passed in; the hub stores and delivers the result and makes no choices of its own.
//!
//! ```text
//! command ─▶ state ─▶ plan: confirm ─▶ survey (place, allocate, render) ─▶ gate ─▶ orders
//!              ▲                ▲                                                    view
//!           observed ───────────┘
//! ```
//!
//! A `World` is made of persistent maps. Cloning one is free, which makes a transaction all or
//! nothing, and two of them can be compared in time proportional to their difference, which is how
//! the planner, the store and the dispatcher each find what a change touched.

pub mod command;
mod plan;
mod render;
pub mod state;
pub mod view;

pub use plan::changed_keys;
pub use state::World;

#[cfg(test)]
mod tests;
