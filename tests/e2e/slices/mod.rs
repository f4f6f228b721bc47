//! Slices, from intent to running core.

mod journey;
mod open5gs;
mod spoke;
