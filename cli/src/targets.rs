//! The objects that a command line names.

use anyhow::{Error, Result, bail, ensure};
use slicefed_crds::{
    hub::{Id, Kind},
    selector::Selector,
    values::Name,
    view::Item,
};

use crate::hub::{Hub, Query};

/// One object.
#[derive(clap::Args)]
pub struct Target {
    /// The object, as KIND/NAME or KIND NAME
    #[arg(value_name = "KIND/NAME", required = true, num_args = 1..=2)]
    words: Vec<String>,
}

impl Target {
    pub fn id(&self, hub: &Hub) -> Result<Id> {
        match &ids(&self.words, &hub.namespace)?[..] {
            [id] => Ok(id.clone()),
            _ => bail!("name one object, as KIND/NAME"),
        }
    }

    /// For commands that only make sense for what is rolled out.
    pub fn source(&self, hub: &Hub) -> Result<Id> {
        let id = self.id(hub)?;
        ensure!(id.kind.is_source(), "a {:?} is not rolled out: name an intent, a bundle or a core", id.kind);
        Ok(id)
    }
}

/// Picks objects of a kind in place of names.
#[derive(clap::Args)]
pub struct Selection {
    /// Every object of the kind with these labels, such as tier=edge,region!=north
    #[arg(short = 'l', long, value_parser = nonempty_selector)]
    selector: Option<Selector>,
    /// Every object of the kind
    #[arg(long, conflicts_with = "selector")]
    all: bool,
}

/// An unset shell variable must not select the whole fleet.
fn nonempty_selector(text: &str) -> Result<Selector, String> {
    if text.trim().is_empty() { Err("it is empty; --all selects everything".into()) } else { text.parse() }
}

impl Selection {
    pub fn is_given(&self) -> bool {
        self.selector.is_some() || self.all
    }

    pub async fn resolve(&self, words: &[String], hub: &Hub) -> Result<Vec<Id>> {
        if !self.is_given() {
            return ids(words, &hub.namespace);
        }
        let [(kind, None)] = parse(words)?[..] else { bail!("with -l or --all, give one kind and no names") };
        let query = Query { selector: self.selector.clone(), ..Query::all(kind, Some(&hub.namespace)) };
        let found = hub.objects(&query).await?;
        ensure!(!found.is_empty(), "no {} matches", kind.lowercase());
        Ok(found.iter().map(Item::id).collect())
    }
}

/// Reads `KIND/NAME...` or `KIND[,KIND] [NAME...]`.
pub fn parse(words: &[String]) -> Result<Vec<(Kind, Option<Name>)>> {
    let Some((first, names)) = words.split_first() else { bail!("name an object, as KIND/NAME") };
    if first.contains('/') {
        return words.iter().map(|word| kind_and_name(word)).collect();
    }
    let kinds = if first == "all" { Kind::ALL.to_vec() } else { first.split(',').map(value).collect::<Result<_>>()? };
    let mut names: Vec<_> = names.iter().map(|name| value(name).map(Some)).collect::<Result<_>>()?;
    if names.is_empty() {
        names.push(None);
    }
    Ok(kinds.into_iter().flat_map(|kind| names.iter().map(move |name| (kind, name.clone()))).collect())
}

fn kind_and_name(word: &str) -> Result<(Kind, Option<Name>)> {
    match word.split('/').collect::<Vec<_>>()[..] {
        [kind, name] => Ok((value(kind)?, Some(value(name)?))),
        [kind, namespace, name] => bail!("write {word} as {kind}/{name} -n {namespace}"),
        _ => bail!("{word:?} is not an object: write it as KIND/NAME"),
    }
}

/// The named objects, each once.
pub fn ids(words: &[String], namespace: &Name) -> Result<Vec<Id>> {
    let mut ids = Vec::new();
    for (kind, name) in parse(words)? {
        let Some(name) = name else { bail!("give a name too: {}/NAME", kind.lowercase()) };
        let id = Id::new(kind, namespace.clone(), name);
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// Reads `cluster/NAME...`, `cluster NAME...` or bare names.
pub fn clusters(words: &[String]) -> Result<Vec<Id>> {
    let names = match words {
        [kind, names @ ..] if !names.is_empty() && kind.parse() == Ok(Kind::Cluster) => names,
        _ => words,
    };
    let qualified = |name: &String| if name.contains('/') { name.clone() } else { format!("cluster/{name}") };
    let ids = ids(&names.iter().map(qualified).collect::<Vec<_>>(), &Name::default())?;
    if let Some(other) = ids.iter().find(|id| id.kind != Kind::Cluster) {
        bail!("{} is not a cluster", other.argument());
    }
    Ok(ids)
}

/// Parses one of the API's checked values.
pub fn value<T: std::str::FromStr<Err = String>>(text: &str) -> Result<T> {
    text.parse().map_err(Error::msg)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn both_spellings_name_the_same_objects() {
        let named = |line| ids(&words(line), &"acme".parse().unwrap());
        assert_eq!(named("bundles a b a").unwrap(), named("fleetbundle/a FleetBundle/b").unwrap());
        assert_eq!(named("bundle/a").unwrap()[0].to_string(), "fleetbundle/acme/a");
        for line in ["bundle", "bundle/", "bundle/a b", "bundle bundle/a", "bundel/a", "bundle/acme/a"] {
            assert!(named(line).is_err(), "{line}");
        }
    }

    #[test]
    fn a_cluster_needs_no_kind() {
        for line in ["edge-1", "cluster edge-1", "clusters/edge-1"] {
            assert_eq!(clusters(&words(line)).unwrap(), ["cluster/edge-1".parse().unwrap()]);
        }
        assert!(clusters(&words("intent/a")).is_err());
    }
}
