//! Objects with a stage annotation change one stage after another, and are removed from the highest down.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;
use slicefed_crds::{
    spoke::{Role, STAGE_ANNOTATION},
    work::{Health, Manifest, ObjectKey, ObjectRef},
};

use super::{
    Applier, Desired,
    live::Live,
    pass::{Finding, WAVES, together, wave},
};
use crate::kubernetes::text;

/// An object's place in the order. Its slot keeps this after its manifest is withdrawn.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    stage: Option<u32>,
    /// The highest goes first.
    removal: u32,
    /// It exists, and has not been Ready since its manifest differed from it.
    is_changing: bool,
}

impl Place {
    pub fn of(manifest: &Manifest) -> Self {
        let may_have_one = is_own_kind(manifest.key()) || manifest.json().contains(STAGE_ANNOTATION);
        if may_have_one { Self::read(&manifest.to_value()) } else { Self::default() }
    }

    fn read(object: &Value) -> Self {
        let stage = text(&object["metadata"]["annotations"][STAGE_ANNOTATION]).parse().ok();
        // Roles are declared in the order of bring-up, so a slice's SMF goes before its UPF.
        let role = serde_json::from_value::<Role>(object["spec"]["role"].clone()).ok();
        Self { stage, removal: stage.or(role.map(|role| role as u32)).unwrap_or(0), is_changing: false }
    }
}

fn is_own_kind(key: &ObjectKey) -> bool {
    key.group == "slicefed.dev"
}

pub(super) type Stages<'a> = BTreeMap<u32, Vec<&'a Manifest>>;

impl Applier {
    fn place(&self, key: &ObjectKey) -> Option<Place> {
        self.0.state.lock().slot(key)?.place
    }

    /// The objects that have no stage, and the others.
    pub(super) fn stages<'a>(&self, desired: &'a Desired) -> (Vec<&'a Manifest>, Stages<'a>) {
        let (mut plain, mut stages) = (Vec::new(), Stages::new());
        for object in &desired.content.objects {
            match self.place(object.key()).and_then(|place| place.stage) {
                Some(stage) => stages.entry(stage).or_default().push(object),
                None => plain.push(object),
            }
        }
        (plain, stages)
    }

    /// `stuck` is the first wave in which an object with no stage is not in place.
    pub(super) async fn converge_stages(&self, desired: &Arc<Desired>, stages: Stages<'_>, stuck: u8) -> Vec<Finding> {
        let mut stages: Vec<_> = stages.into_values().collect();
        if desired.terms.reversed {
            stages.reverse();
        }
        let (mut findings, mut is_closed) = (Vec::new(), false);
        for stage in stages {
            let (mut stuck, mut closes) = (stuck, false);
            for number in WAVES {
                let objects: Vec<_> = stage.iter().filter(|object| wave(object.key()) == number).collect();
                let steps =
                    objects.iter().map(|object| Box::pin(self.advance(desired, object, stuck < number, is_closed)));
                for (object, mut finding) in objects.iter().zip(together(steps.collect()).await) {
                    if finding.blocks {
                        stuck = stuck.min(number);
                    }
                    if desired.terms.reversed {
                        let is_changing = self.place(object.key()).is_some_and(|place| place.is_changing);
                        // What it stops using is pruned only once it has.
                        finding.blocks |= is_changing;
                        closes |= is_changing;
                    } else {
                        closes |= finding.health != Health::Ready;
                    }
                    findings.push(finding);
                }
            }
            is_closed |= closes;
        }
        findings
    }

    /// In reverse, only changes take turns. A new or unchanged object may need a lower stage in order to be Ready.
    async fn advance(&self, desired: &Arc<Desired>, object: &Manifest, hold: bool, is_closed: bool) -> Finding {
        if !desired.terms.reversed {
            return self.converge(desired, object, hold || is_closed).await;
        }
        let key = object.key();
        let live = || self.0.state.lock().slot(key).map(|slot| slot.live.clone());
        let mut is_changing = self.place(key).is_some_and(|place| place.is_changing);
        if !is_changing && !matches!(live(), Some(Live::Absent)) {
            // Held, it blocks only if there is something to write.
            let trial = self.converge(desired, object, true).await;
            if !trial.blocks {
                return trial;
            }
            is_changing = !matches!(live(), Some(Live::Absent | Live::Presumed));
        }
        let finding = self.converge(desired, object, hold || (is_closed && is_changing)).await;
        let mut state = self.0.state.lock();
        if state.is_current(desired)
            && let Some(place) = state.slot_mut(key).and_then(|slot| slot.place.as_mut())
        {
            place.is_changing = is_changing && finding.health != Health::Ready;
        }
        finding
    }

    /// Groups that go one after another. The last, which may be empty, is that of namespaces and CRDs.
    pub(super) async fn removal_order<'a>(&self, retired: &'a [ObjectRef]) -> Vec<Vec<&'a ObjectRef>> {
        let mut groups = BTreeMap::from([((0, 0), Vec::new())]);
        for old in retired {
            let place = match self.place(&old.key) {
                None if is_own_kind(&old.key) => self.recall(old).await,
                place => place,
            };
            // Whatever their stage, webhooks go first, and what holds other objects goes last.
            let rank = match wave(&old.key) {
                0 => (0, 0),
                last if last == WAVES.end - 1 => (u32::MAX, last),
                number => (place.unwrap_or_default().removal, number),
            };
            groups.entry(rank).or_default().push(old);
        }
        groups.into_values().rev().collect()
    }

    /// After a restart only the object knows its place. Other kinds are too many to read for it.
    async fn recall(&self, old: &ObjectRef) -> Option<Place> {
        let resource = self.kubernetes().locate(old).await.ok()?;
        let place = Place::read(&self.kubernetes().get(&resource.path(&old.key)).await.ok()?.unwrap_or_default());
        self.0.state.lock().slot_mut(&old.key).map(|slot| *slot.place.get_or_insert(place))
    }
}
