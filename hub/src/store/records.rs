//! A world as records, and back.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Display,
    sync::Arc,
};

use anyhow::{Context, anyhow, bail};
use imbl::OrdMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use slicefed_crds::{
    hub::Spec,
    work::{Content, Digest, Manifest, Policy},
};
use slicefed_planner::{
    World, changed_keys,
    state::{HashKey, Hashed, Object, Site},
};
use slicefed_proto::to_json;

use super::blobs::{Batch, Blobs};

/// A key, as words parted by spaces, and its JSON. No JSON removes the record.
pub type Record = (String, Option<Box<RawValue>>);

/// A spec or a content, with its manifests taken out to be blobs of their own.
#[derive(Serialize, Deserialize)]
struct Split<T> {
    rest: T,
    manifests: Vec<Digest>,
}

fn record(key: String, value: Option<&impl Serialize>) -> Record {
    (key, value.map(|value| to_raw_value(value).expect("stored types have text keys")))
}

fn table<'a, K: Ord + Display, V: PartialEq + Serialize>(
    name: &str,
    old: &'a OrdMap<K, V>,
    new: &'a OrdMap<K, V>,
    records: &mut Vec<Record>,
) -> Vec<&'a V> {
    let changed = changed_keys(old, new).filter_map(|key| {
        records.push(record(format!("{name} {key}"), new.get(key)));
        new.get(key)
    });
    changed.collect()
}

fn put_split(batch: &mut Batch, blob: Digest, rest: &impl Serialize, manifests: &[Manifest]) {
    let manifests = manifests.iter().map(|manifest| batch.add("manifest", manifest.json().as_bytes())).collect();
    batch.put(blob, &to_json(&Split { rest, manifests }));
}

/// The records that turn `old` into `new`. The blobs that they name go into `batch`.
pub fn between(old: &World, new: &World, batch: &mut Batch) -> Vec<Record> {
    let mut records = Vec::new();
    records.extend((old.lineage != new.lineage).then(|| record("lineage".into(), Some(&new.lineage))));
    table("member", &old.members, &new.members, &mut records);
    table("token", &old.tokens, &new.tokens, &mut records);
    table("revoked", &old.revoked, &new.revoked, &mut records);
    table("quarantine", &old.quarantine, &new.quarantine, &mut records);
    table("strays", &old.strays, &new.strays, &mut records);
    for spec in table("object", &old.objects, &new.objects, &mut records).into_iter().flat_map(|object| object.specs())
    {
        if batch.wants(spec.digest) {
            let mut rest = Spec::clone(spec);
            let manifests = rest.manifests_mut().map(std::mem::take).unwrap_or_default();
            put_split(batch, spec.digest, &rest, &manifests);
        }
    }
    let none = OrdMap::new();
    for id in changed_keys(&old.works, &new.works) {
        let [before, after] = [old, new].map(|world| world.works.get(id));
        let progress = after.map(|work| &work.progress);
        records.extend(
            (before.map(|work| &work.progress) != progress).then(|| record(format!("progress {id}"), progress)),
        );
        let [before, after] = [before, after].map(|work| work.map_or(&none, |work| &work.sites));
        for version in
            table(&format!("site {id}"), before, after, &mut records).into_iter().flat_map(|site| site.versions())
        {
            if batch.wants(version.content.digest) {
                put_split(batch, version.content.digest, &version.content.policy, &version.content.objects);
            }
        }
    }
    records
}

/// Reads each blob once, so that what was shared in memory is shared again.
struct Loader<'a> {
    blobs: &'a mut Blobs,
    manifests: HashMap<Digest, Manifest>,
    specs: HashMap<Digest, Arc<Spec>>,
    contents: HashMap<Digest, Arc<Content>>,
}

impl Loader<'_> {
    fn split<T: DeserializeOwned>(&mut self, blob: Digest) -> anyhow::Result<(T, Vec<Manifest>)> {
        let Split { rest, manifests } = serde_json::from_slice(&self.blobs.read(blob)?)?;
        let manifests = manifests.into_iter().map(|blob| {
            if !self.manifests.contains_key(&blob) {
                self.manifests.insert(blob, Manifest::from_stored(std::str::from_utf8(&self.blobs.read(blob)?)?)?);
            }
            Ok(self.manifests[&blob].clone())
        });
        Ok((rest, manifests.collect::<anyhow::Result<_>>()?))
    }

    fn spec(&mut self, digest: Digest) -> anyhow::Result<Hashed<Spec>> {
        if !self.specs.contains_key(&digest) {
            let (mut spec, manifests) = self.split::<Spec>(digest)?;
            spec.manifests_mut().map(|slot| std::mem::replace(slot, manifests));
            self.specs.insert(digest, Arc::new(spec));
        }
        Ok(Hashed { digest, value: self.specs[&digest].clone() })
    }

    fn content(&mut self, digest: Digest) -> anyhow::Result<Hashed<Content>> {
        if !self.contents.contains_key(&digest) {
            let (policy, objects) = self.split::<Policy>(digest)?;
            self.contents.insert(digest, Arc::new(Content::new(policy, objects)));
        }
        Ok(Hashed { digest, value: self.contents[&digest].clone() })
    }

    fn insert(&mut self, world: &mut World, key: &str, json: &str) -> anyhow::Result<()> {
        fn parse<T: std::str::FromStr<Err = String>>(word: &str) -> anyhow::Result<T> {
            word.parse().map_err(|message: String| anyhow!(message))
        }
        match key.split(' ').collect::<Vec<_>>()[..] {
            ["lineage"] => world.lineage = serde_json::from_str(json)?,
            ["member", name] => drop(world.members.insert(parse(name)?, serde_json::from_str(json)?)),
            ["token", hash] => drop(world.tokens.insert(parse(hash)?, serde_json::from_str(json)?)),
            ["revoked", hash] => drop(world.revoked.insert(parse(hash)?, serde_json::from_str(json)?)),
            ["strays", name] => drop(world.strays.insert(parse(name)?, serde_json::from_str(json)?)),
            ["quarantine", key] => drop(world.quarantine.insert(key.into(), serde_json::from_str(json)?)),
            ["progress", id] => world.works.entry(parse(id)?).or_default().progress = serde_json::from_str(json)?,
            ["object", id] => {
                let object = serde_json::from_str::<Object<Digest>>(json)?.try_map(|digest| self.spec(digest))?;
                world.objects.insert(parse(id)?, Arc::new(object));
            }
            ["site", id, cluster] => {
                let site = serde_json::from_str::<Site<Digest>>(json)?.try_map(|digest| self.content(digest))?;
                world.works.entry(parse(id)?).or_default().sites.insert(parse(cluster)?, Arc::new(site));
            }
            _ => bail!("this hub does not know its kind"),
        }
        Ok(())
    }
}

/// All of it or an error: a hub must never plan on part of its state.
pub fn read(
    key: HashKey,
    records: BTreeMap<String, Option<Box<RawValue>>>,
    blobs: &mut Blobs,
) -> anyhow::Result<World> {
    let mut world = World::new(key);
    let mut loader = Loader { blobs, manifests: HashMap::new(), specs: HashMap::new(), contents: HashMap::new() };
    for (key, json) in records.into_iter().filter_map(|(key, json)| Some((key, json?))) {
        loader.insert(&mut world, &key, json.get()).with_context(|| format!("cannot read the record `{key}`"))?;
    }
    Ok(world)
}
