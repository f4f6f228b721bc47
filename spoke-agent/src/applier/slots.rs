//! The applier's books: each owner's wish, and for each object who wants it and how it was last seen.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;
use slicefed_crds::work::{Manifest, ObjectKey};

use super::{
    Waker,
    claims::{Desired, Owner, winner},
    live::{Live, Seen},
    memory::Memory,
    stages::Place,
};
use crate::kubernetes::{Resource, text};

#[derive(Default)]
pub(super) struct State {
    owners: HashMap<Owner, (Arc<Desired>, Waker)>,
    slots: HashMap<ObjectKey, Slot>,
}

pub(super) struct Slot {
    pub claims: Vec<Arc<Desired>>,
    /// Owners that wait for it to go.
    retirers: Vec<Owner>,
    /// The winning claim, and its manifest.
    decided: Option<(Arc<Desired>, Manifest)>,
    pub place: Option<Place>,
    pub live: Live,
    /// The resourceVersion of `live`.
    version: u64,
    /// Counts watch events, to tell whether one overtook a request.
    pub events: u64,
    /// Counts those after which it may be gone.
    pub vanishings: u64,
    /// Held while the object is read or written.
    pub memory: Arc<tokio::sync::Mutex<Memory>>,
}

impl Slot {
    pub fn winner(&self) -> Option<&Arc<Desired>> {
        self.decided.as_ref().map(|(winner, _)| winner)
    }

    pub fn manifest(&self) -> Option<&Manifest> {
        self.decided.as_ref().map(|(_, manifest)| manifest)
    }

    fn take(&mut self, resource: &Resource, object: &Value) {
        self.version = version_of(object);
        let manifest = self.manifest().filter(|manifest| manifest.reference().api_version == resource.api_version);
        self.live =
            manifest.map_or(Live::Unknown, |manifest| Live::Present(Arc::new(Seen::new(resource, object, manifest))));
    }
}

/// Kubernetes guarantees that these grow, as numbers, within one kind.
pub fn version_of(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap_or(0)
}

/// How a watch came to mention an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mention {
    Changed,
    Listed,
    /// Deleted, or no longer labelled.
    Vanished,
}

impl State {
    pub fn desired(&self, owner: &Owner) -> Option<&Arc<Desired>> {
        self.owners.get(owner).map(|(desired, _)| desired)
    }

    pub fn is_current(&self, desired: &Arc<Desired>) -> bool {
        self.desired(&desired.owner).is_some_and(|current| Arc::ptr_eq(current, desired))
    }

    pub fn slot(&self, key: &ObjectKey) -> Option<&Slot> {
        self.slots.get(key)
    }

    pub fn slot_mut(&mut self, key: &ObjectKey) -> Option<&mut Slot> {
        self.slots.get_mut(key)
    }

    pub fn is_claimed(&self, matches: impl Fn(&ObjectKey) -> bool) -> Option<&ObjectKey> {
        self.slots.iter().find(|(key, slot)| !slot.claims.is_empty() && matches(key)).map(|(key, _)| key)
    }

    fn open(&mut self, key: &ObjectKey, live: Live) -> &mut Slot {
        let new = || Slot {
            claims: Vec::new(),
            retirers: Vec::new(),
            decided: None,
            place: None,
            live,
            version: 0,
            events: 0,
            vanishings: 0,
            memory: Arc::default(),
        };
        self.slots.entry(key.clone()).or_insert_with(new)
    }

    /// Also for a namespace or CRD that is in no inventory, but that the owner's removal may free.
    pub fn await_removal(&mut self, key: &ObjectKey, owner: &Owner) -> &Slot {
        let slot = self.open(key, Live::Unknown);
        if !slot.retirers.contains(owner) {
            slot.retirers.push(owner.clone());
        }
        slot
    }

    pub fn stop_awaiting(&mut self, key: &ObjectKey, owner: &Owner) {
        if let Some(slot) = self.slots.get_mut(key) {
            slot.retirers.retain(|retirer| retirer != owner);
            if slot.claims.is_empty() && slot.retirers.is_empty() {
                self.slots.remove(key);
            }
        }
    }

    pub fn submit(&mut self, desired: Arc<Desired>, waker: Waker) {
        let owner = desired.owner.clone();
        let earlier = self.owners.insert(owner.clone(), (desired.clone(), waker));
        self.unclaim(
            &owner,
            earlier.iter().flat_map(|(earlier, _)| earlier.inventory().map(|reference| &reference.key)),
        );
        for object in &desired.content.objects {
            self.open(object.key(), if desired.is_resumed { Live::Unknown } else { Live::Presumed })
                .claims
                .push(desired.clone());
        }
        for reference in &desired.retired {
            self.await_removal(&reference.key, &owner);
        }
        let touched = desired.inventory().chain(earlier.iter().flat_map(|(earlier, _)| earlier.inventory()));
        touched.for_each(|reference| self.decide(&reference.key, &owner));
    }

    pub fn withdraw(&mut self, owner: &Owner) {
        if let Some((earlier, _)) = self.owners.remove(owner) {
            self.unclaim(owner, earlier.inventory().map(|reference| &reference.key));
            earlier.inventory().for_each(|reference| self.decide(&reference.key, owner));
        }
    }

    fn unclaim<'a>(&mut self, owner: &Owner, keys: impl Iterator<Item = &'a ObjectKey>) {
        for key in keys {
            if let Some(slot) = self.slots.get_mut(key) {
                slot.claims.retain(|claim| claim.owner != *owner);
                slot.retirers.retain(|retirer| retirer != owner);
            }
        }
    }

    /// Picks the object's winner again, after `changed` changed its wish.
    fn decide(&mut self, key: &ObjectKey, changed: &Owner) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        let decided =
            winner(&slot.claims, key).and_then(|winner| Some((winner.clone(), winner.content.get(key)?.clone())));
        let earlier = std::mem::replace(&mut slot.decided, decided).map(|(_, manifest)| manifest);
        let is_same = earlier.as_ref() == slot.manifest();
        if !is_same {
            slot.place = slot.manifest().map(Place::of).or(slot.place);
        }
        // Which fields others hold was judged against the old manifest.
        if !is_same
            && (earlier.is_none()
                || slot.decided.is_none()
                || matches!(&slot.live, Live::Present(seen) if seen.is_shared()))
            && (!matches!(slot.live, Live::Presumed) || slot.decided.is_none())
        {
            slot.live = Live::Unknown;
        }
        if slot.claims.is_empty() && slot.retirers.is_empty() {
            self.slots.remove(key);
        } else if !is_same || slot.claims.len() < 8 {
            // Hundreds of slices share one namespace; an unchanged verdict on it is no news to them.
            self.wake_owners(key, Some(changed));
        }
        // A reconciler's children follow the policy of the work that holds their parent.
        self.wake(&Owner::Parent(key.clone()));
    }

    pub fn wake(&self, owner: &Owner) {
        self.owners.get(owner).inspect(|(_, waker)| waker());
    }

    pub fn wake_all(&self) {
        self.owners.values().for_each(|(_, waker)| waker());
    }

    fn wake_owners(&self, key: &ObjectKey, except: Option<&Owner>) {
        let owners = self
            .slots
            .get(key)
            .into_iter()
            .flat_map(|slot| slot.claims.iter().map(|claim| &claim.owner).chain(&slot.retirers));
        owners.filter(|owner| Some(*owner) != except).for_each(|owner| self.wake(owner));
    }

    pub fn observe(&mut self, resource: &Resource, object: &Value, mention: Mention) {
        let key = resource.key_of(object);
        let Some(slot) = self.slots.get_mut(&key) else { return };
        let version = version_of(object);
        match mention {
            // The reply to our own write has told us already.
            Mention::Changed if version != 0 && version <= slot.version => return,
            Mention::Vanished if version != 0 && version < slot.version => return,
            Mention::Changed => slot.take(resource, object),
            Mention::Listed if version >= slot.version => slot.take(resource, object),
            // An older version in a list may mean that the cluster was restored.
            Mention::Listed | Mention::Vanished => {
                (slot.live, slot.version, slot.vanishings) = (Live::Unknown, version, slot.vanishings + 1);
            }
        }
        slot.events += 1;
        self.wake_owners(&key, None);
    }

    /// Deletions may have been missed while a watch was down, so whatever its new list lacks is read again.
    pub fn doubt(&mut self, is_missing: impl Fn(&ObjectKey) -> bool) {
        let doubted = self
            .slots
            .iter_mut()
            .filter(|(key, slot)| !matches!(slot.live, Live::Presumed | Live::Absent) && is_missing(key));
        let keys: Vec<_> = doubted
            .map(|(key, slot)| {
                (slot.live, slot.events, slot.vanishings) = (Live::Unknown, slot.events + 1, slot.vanishings + 1);
                key.clone()
            })
            .collect();
        keys.iter().for_each(|key| self.wake_owners(key, None));
    }

    /// Takes the reply to a request that began when the slot had seen `events`. No object means that it does not exist.
    pub fn learn(&mut self, key: &ObjectKey, events: u64, resource: &Resource, object: Option<&Value>, asker: &Owner) {
        let Some(slot) = self.slots.get_mut(key) else { return };
        match object {
            Some(object) if slot.events == events || version_of(object) >= slot.version => slot.take(resource, object),
            None if slot.events == events => slot.live = Live::Absent,
            _ => return,
        }
        self.wake_owners(key, Some(asker));
    }

    pub fn forget_live(&mut self, key: &ObjectKey) {
        self.slots.entry(key.clone()).and_modify(|slot| slot.live = Live::Unknown);
    }
}
