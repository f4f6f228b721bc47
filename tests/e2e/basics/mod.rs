//! Delivery, joining, input and the processes themselves.

mod access;
mod bundles;
mod input;
mod local;
mod processes;
mod secrets;
mod slices;
