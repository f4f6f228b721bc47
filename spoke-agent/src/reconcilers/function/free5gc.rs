//! free5GC 4.x.
