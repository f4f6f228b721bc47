//! Conflicts, drift, removal and faults.

mod chaos;
mod conflicts;
mod drift;
mod links;
mod quiet;
mod removal;
mod restore;
mod support;
mod webhook;
