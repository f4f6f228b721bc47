//! A slice leaves in the reverse of the order in which it came: the AMF drops it, its sessions end,
//! and only then do its SMF and UPF go. None of that is waited for past the intent's deadline.

use jiff::Timestamp;
use slicefed_crds::{
    hub::{Id, Spec},
    values::Name,
    work::DeletionPolicy,
};

use crate::state::{Link, Wait, World};

/// What a removal that has been due `since` still waits for, and until when.
pub(super) fn obstacle(
    world: &World,
    id: &Id,
    cluster: &Name,
    since: Timestamp,
    now: Timestamp,
) -> Option<(Wait, Timestamp)> {
    let object = &world.objects[id];
    let Spec::NetworkIntent(intent) = &*object.spec else { return None };
    let until = since + intent.drain_deadline.get();
    let site = world.site(id, cluster).filter(|_| now < until && intent.deletion_policy == DeletionPolicy::Delete)?;

    let snssai = &site.current.allocation.as_ref()?.snssai;
    let is_listed = |core: &Id| {
        let versions = world.core_sites(core).flat_map(|(_, site, _)| [Some(&site.current), site.proven()]).flatten();
        versions.filter_map(|version| version.core.as_ref()).any(|site| site.served.dnns(snssai).is_some())
    };
    if let Some((core, _)) = world.core(&intent.core).filter(|(core, _)| object.is_deleting() && is_listed(core)) {
        return Some((Wait::Withdrawal(core, until), until));
    }
    // Just after a start of the hub, nothing is known of them yet.
    if *world.link(cluster) == Link::Expected {
        return Some((Wait::Sessions(until), until));
    }
    let association = world.smf_reading(id, &world.slice(id)?, cluster)?.association.as_ref()?;
    association.has_sessions.then_some((Wait::Sessions(until), until))
}
