//! End-to-end tests: the real binaries, on real API servers and etcd.

mod basics;
mod rollouts;
mod safety;
mod slices;
