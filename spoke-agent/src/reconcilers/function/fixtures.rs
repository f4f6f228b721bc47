//! Inputs that the tests of every provider share.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

pub const SERVICE: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 10);

pub fn upf(site: usize) -> Value {
    let session = json!({"dnn": format!("factory.edge-{site}"), "uePool": format!("10.64.{site}.0/24")});
    json!({"n4": format!("10.4.0.{}", 100 + site), "n3": format!("10.3.0.{}", 100 + site), "session": session})
}
