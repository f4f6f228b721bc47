//! What the hub fills in for an intent, once, and keeps through later applies.

use std::collections::BTreeSet;

use slicefed_crds::{
    hub::{Id, Kind, NetworkIntentSpec, SliceTemplateSpec, Spec},
    problem::{Problem, require},
    values::Sd,
};

use crate::{plan::reserved, state::World};

/// Lives for one apply.
pub(super) struct Completer {
    /// Those that the apply itself names.
    named: BTreeSet<Sd>,
    free: Option<Box<dyn Iterator<Item = Sd>>>,
}

fn as_intent(spec: &Spec) -> Option<&NetworkIntentSpec> {
    if let Spec::NetworkIntent(intent) = spec { Some(intent) } else { None }
}

impl Completer {
    pub fn new<'a>(specs: impl Iterator<Item = &'a Spec>) -> Self {
        Self { named: specs.filter_map(|spec| as_intent(spec)?.snssai.sd.clone()).collect(), free: None }
    }

    pub fn complete(&mut self, world: &World, id: &Id, intent: &mut NetworkIntentSpec) {
        let earlier = world.objects.get(id).and_then(|object| as_intent(&object.spec));
        let pinned =
            earlier.filter(|earlier| earlier.template == intent.template).and_then(|earlier| earlier.template_version);
        let newest =
            || Some(world.global(Kind::SliceTemplate, &intent.template)?.template_versions().next_back()?.version);
        intent.template_version = intent.template_version.or(pinned).or_else(newest);

        if intent.snssai.allocate_sd && intent.snssai.sd.is_none() {
            let free = self.free.get_or_insert_with(|| {
                let mut used = std::mem::take(&mut self.named);
                used.extend(
                    world
                        .of_kind(Kind::NetworkIntent)
                        .filter_map(|(_, other)| as_intent(&other.spec)?.snssai.sd.clone()),
                );
                let resting = world.quarantine.values().filter_map(|entry| entry.allocation.as_ref());
                used.extend(
                    reserved(world).map(|(.., held)| held).chain(resting).filter_map(|held| held.snssai.sd.clone()),
                );
                Box::new(
                    (1..0xff_ffff)
                        .filter_map(|number: u32| format!("{number:06x}").parse().ok())
                        .filter(move |sd| !used.contains(sd)),
                )
            });
            // A cluster may still run it, under the SD that a hub which has since lost its store had picked.
            let signed = || {
                world
                    .strays
                    .values()
                    .find_map(|strays| strays.get(id)?.holding.receipt.as_ref()?.allocation.snssai.sd.clone())
            };
            intent.snssai.sd =
                earlier.and_then(|earlier| earlier.snssai.sd.clone()).or_else(signed).or_else(|| free.next());
        }
    }
}

/// Returns whether the catalog has this very version already.
pub(super) fn is_published(world: &World, id: &Id, template: &SliceTemplateSpec) -> Result<bool, Problem> {
    let Some(entry) = world.objects.get(id) else { return Ok(false) };
    let newest = entry.template_versions().next_back().map_or(0, |newest| newest.version.get());
    let is_same = entry.template_versions().any(|known| known == template);
    let rule =
        format!("a version never changes, and a new one must be higher than the last; use version {}", newest + 1);
    require(is_same || template.version.get() > newest, "spec.version", &rule).map(|()| is_same)
}
