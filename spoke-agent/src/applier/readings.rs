//! Relays how network functions stand, from the status of slicefed's own kinds up to their owner.

use std::net::Ipv4Addr;

use serde_json::Value;
use slicefed_crds::{condition::Truth, work::Readings};

use super::{Desired, live::Live, slots::State};
use crate::kubernetes::{list, text};

/// Enough for a core with an SMF for every slice that an AMF can hold.
const REPORTED: usize = 2048;

/// Where a Service's peers reach it.
pub(super) fn service_address(service: &Value) -> Option<Ipv4Addr> {
    if service["spec"]["type"] == "LoadBalancer" {
        list(&service["status"]["loadBalancer"]["ingress"]).iter().find_map(|ingress| text(&ingress["ip"]).parse().ok())
    } else {
        text(&service["spec"]["clusterIP"]).parse().ok()
    }
}

/// Those of an earlier spec keep their addresses, so that peers are not disturbed, but vouch for nothing.
pub(super) fn of(object: &Value) -> Readings {
    let mut readings: Readings = serde_json::from_value(object["status"]["functions"].clone()).unwrap_or_default();
    if object["status"]["observedGeneration"] != object["metadata"]["generation"] {
        for reading in &mut readings {
            (reading.deployed, reading.message) = (false, "it is being changed".into());
            if let Some(association) = &mut reading.association {
                (association.status, association.message) = (Truth::Unknown, "the SMF is being changed".into());
            }
        }
    }
    readings
}

impl State {
    /// In the order of the objects' keys.
    pub fn readings(&self, desired: &Desired) -> Readings {
        let own_kinds = desired.content.objects.iter().filter(|object| object.key().group == "slicefed.dev");
        let slots =
            own_kinds.filter_map(|object| self.slot(object.key()).filter(|slot| slot.manifest() == Some(object)));
        let seen = slots.filter_map(|slot| if let Live::Present(seen) = &slot.live { Some(seen) } else { None });
        seen.flat_map(|seen| &seen.readings).take(REPORTED).cloned().collect()
    }
}
