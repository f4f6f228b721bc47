//! Turns an intent, bundle or core into one cluster's objects.

mod overrides;
mod slice;

use std::{collections::HashMap, sync::Arc};

use serde::Serialize;
use serde_json::json;
use slicefed_crds::{
    hub::{Id, Kind, Override, Spec},
    limits,
    problem::{Problem, require},
    work::{Allocation, Content, Digest, Manifest, Policy, Stamp},
};

pub(crate) use self::slice::Slice;
use crate::state::{ClusterRef, HashKey, Hashed, World};

/// All that decides a work's content, clusters aside.
#[derive(Serialize)]
pub(crate) struct Recipe {
    base: Base,
    overrides: Vec<Override>,
    policy: Policy,
    /// Clusters that get the same edits share one rendering.
    #[serde(skip)]
    rendered: HashMap<String, Hashed<Content>>,
}

#[derive(Serialize)]
enum Base {
    Objects(Vec<Manifest>),
    Slice(Box<Slice>),
}

/// The objects that a spec draws on.
pub(crate) fn references(spec: &Spec) -> Vec<(&'static str, Id)> {
    let Spec::NetworkIntent(intent) = spec else { return Vec::new() };
    vec![
        ("spec.template", Id::global(Kind::SliceTemplate, &intent.template)),
        ("spec.core", Id::global(Kind::MobileCore, &intent.core)),
        ("spec.addressPool", Id::global(Kind::AddressPool, &intent.address_pool)),
    ]
}

/// The latest edit of anything that a work's recipe is made from.
pub(crate) fn latest_input(world: &World, id: &Id) -> Stamp {
    let object = &world.objects[id];
    let referenced = references(&object.spec).into_iter().filter_map(|(_, id)| world.objects.get(&id));
    referenced.map(|other| other.edited).fold(object.edited, Stamp::max)
}

impl Recipe {
    pub fn new(world: &World, id: &Id, spec: &Spec) -> Result<Self, Problem> {
        let base = match spec {
            Spec::FleetBundle(bundle) => Base::Objects(bundle.manifests.clone()),
            Spec::NetworkIntent(intent) => Base::Slice(Box::new(Slice::resolve(world, id, intent)?)),
            Spec::MobileCore(core) => Base::Objects(slice::shared_functions(&id.name, core)),
            Spec::Cluster(_) | Spec::SliceTemplate(_) | Spec::AddressPool(_) => unreachable!("only sources have work"),
        };
        let delivery = spec.delivery().expect("only sources have work");
        Ok(Self { base, overrides: delivery.overrides.to_vec(), policy: delivery.policy, rendered: HashMap::new() })
    }

    pub fn digest(&self, key: &HashKey) -> Digest {
        key.digest_json("recipe", self)
    }

    pub fn slice(&self) -> Option<&Slice> {
        if let Base::Slice(slice) = &self.base { Some(slice) } else { None }
    }

    /// Finds an override that can never apply, whichever clusters there are.
    pub fn check_targets(&self) -> Result<(), Problem> {
        let keys = match &self.base {
            Base::Objects(objects) => objects.iter().map(|object| object.key().clone()).collect(),
            Base::Slice(slice) => vec![slice.key()],
        };
        self.overrides.iter().enumerate().try_for_each(|(index, entry)| {
            let hint =
                keys.first().map_or(String::new(), |key| format!(", such as kind {} and name {}", key.kind, key.name));
            let message = format!("matches no object of this work; name one of them{hint}");
            require(
                keys.iter().any(|key| entry.target.matches(key)),
                &format!("spec.overrides.{index}.target"),
                &message,
            )
        })
    }

    /// A slice needs its `allocation`.
    pub fn render(
        &mut self,
        key: &HashKey,
        cluster: ClusterRef,
        allocation: Option<&Allocation>,
    ) -> Result<Hashed<Content>, Problem> {
        let edits = overrides::for_cluster(&self.overrides, cluster)?;
        let (objects, shared_as) = match &self.base {
            Base::Objects(objects) => {
                let variant = json!(edits).to_string();
                if let Some(content) = self.rendered.get(&variant) {
                    return Ok(content.clone());
                }
                (overrides::apply(&self.overrides, &edits, objects.clone())?, Some(variant))
            }
            Base::Slice(slice) => {
                let allocation = allocation.expect("a slice is allocated before it is rendered");
                let edited = overrides::apply(&self.overrides, &edits, vec![slice.for_site(cluster, allocation)])?;
                let objects = if edits.is_empty() { edited } else { vec![Slice::checked(&edited[0], allocation)?] };
                ([slice.namespace.clone()].into_iter().chain(objects).collect(), None)
            }
        };
        let content = Content::new(self.policy.clone(), objects);
        let encoded = content.encode();
        let limit = format!("make the work larger than {} MiB", limits::WORK_BYTES >> 20);
        require(edits.is_empty() || encoded.len() <= limits::WORK_BYTES, "spec.overrides", &limit)?;
        let content = Hashed { digest: key.digest("content", encoded.as_bytes()), value: Arc::new(content) };
        self.rendered.extend(shared_as.map(|variant| (variant, content.clone())));
        Ok(content)
    }
}
