//! Conflicts, drift, removal and faults.
