mod listing;

use anyhow::{Result, bail, ensure};
use slicefed_crds::{
    selector::Selector,
    view::{Conflict, Item},
};
use slicefed_proto::v1::{Empty, read_request};

use super::show_each;
use crate::{
    hub::{Hub, Query, Scope},
    output, targets,
    views::columns::{self, Columns},
};
use listing::{Format, Listing};

#[derive(clap::Args)]
pub struct Get {
    /// clusters, templates, pools, cores, intents, bundles, all or conflicts, then any names; or KIND/NAME
    #[arg(value_name = "KIND [NAME]", required = true)]
    words: Vec<String>,
    /// List every tenant's objects
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only objects with these labels, such as tier=edge,region!=north
    #[arg(short = 'l', long)]
    selector: Option<Selector>,
    /// How to print them
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    /// Then print each one that changes
    #[arg(short, long)]
    watch: bool,
    /// Leave out the table's headings
    #[arg(long)]
    no_headers: bool,
    /// Add a column of labels
    #[arg(long)]
    show_labels: bool,
}

impl Get {
    pub async fn run(self, hub: &Hub, scope: &Scope) -> Result<()> {
        match conflict_names(&self.words) {
            Some(names) => self.conflicts(hub, scope, &names).await,
            None => self.objects(hub).await,
        }
    }

    async fn objects(&self, hub: &Hub) -> Result<()> {
        let queries = self.queries(hub)?;
        let mut listing = self.listing(queries.iter().any(|query| query.kind != queries[0].kind));
        if self.watch {
            let [query] = &queries[..] else { bail!("--watch follows one kind or one object") };
            let mut first = true;
            return show_each(hub.watch(query.into()), |items: Vec<Item>| {
                if std::mem::take(&mut first) {
                    query.check_found(&items)?;
                }
                listing.print_changes(items)
            })
            .await;
        }
        let mut items = Vec::new();
        for query in &queries {
            items.extend(hub.objects(query).await?);
        }
        if items.is_empty() && self.is_table() {
            let tenant = queries.iter().find_map(|query| query.namespace.as_ref());
            output::note(
                tenant.map_or("Nothing found.".into(), |tenant| format!("Nothing found in namespace {tenant}.")),
            );
        }
        listing.print(&items, matches!(queries[..], [Query { name: Some(_), .. }]))
    }

    fn queries(&self, hub: &Hub) -> Result<Vec<Query>> {
        let as_data = self.output.and_then(Format::data).is_some();
        let namespace = (!self.all_namespaces).then_some(&hub.namespace);
        let mut queries = Vec::new();
        for (kind, name) in targets::parse(&self.words)? {
            ensure!(name.is_none() || self.selector.is_none(), "give names or -l, not both");
            ensure!(name.is_none() || namespace.is_some() || !kind.is_namespaced(), "a name needs -n, not -A");
            queries.push(Query {
                name,
                selector: self.selector.clone(),
                with_spec: as_data || (self.is_table() && columns::need_spec(kind)),
                with_detail: as_data,
                ..Query::all(kind, namespace)
            });
        }
        Ok(queries)
    }

    /// Conflicts are the fleet's, so only an explicit `-n` narrows them to a tenant.
    async fn conflicts(&self, hub: &Hub, scope: &Scope, names: &[&str]) -> Result<()> {
        ensure!(self.selector.is_none(), "conflicts have no labels; leave out -l");
        let tenant = scope.namespace.as_ref().filter(|_| !self.all_namespaces);
        let wanted = |mut conflicts: Vec<Conflict>| {
            conflicts.retain(|conflict| {
                (names.is_empty() || names.contains(&conflict.name.as_str()))
                    && tenant.is_none_or(|tenant| conflict.work.as_ref().is_some_and(|work| work.namespace == *tenant))
            });
            conflicts
        };
        let query = read_request::Query::Conflicts(Empty {});
        let mut listing = self.listing(false);
        if self.watch {
            return show_each(hub.watch(query), |conflicts| listing.print_changes(wanted(conflicts))).await;
        }
        let conflicts = wanted(hub.read(query).await?);
        if let Some(name) = names.iter().find(|name| conflicts.iter().all(|conflict| conflict.name != **name)) {
            bail!("conflict/{name} not found");
        }
        if conflicts.is_empty() && self.is_table() {
            output::note("No conflicts.");
        }
        listing.print(&conflicts, names.len() == 1)
    }

    fn is_table(&self) -> bool {
        matches!(self.output, None | Some(Format::Wide))
    }

    fn listing<T: listing::Listed>(&self, several_kinds: bool) -> Listing<T> {
        let wide = self.output == Some(Format::Wide);
        let columns = Columns { wide, namespace: self.all_namespaces, kind: several_kinds, labels: self.show_labels };
        Listing::new(self.output, columns, !self.no_headers)
    }
}

/// `None` unless the words ask for conflicts.
fn conflict_names(words: &[String]) -> Option<Vec<&str>> {
    let is_conflict = |kind: &str| ["conflict", "conflicts"].contains(&kind.to_lowercase().as_str());
    match words.split_first()? {
        (kind, names) if is_conflict(kind) => Some(names.iter().map(String::as_str).collect()),
        _ => words
            .iter()
            .map(|word| word.split_once('/').filter(|(kind, _)| is_conflict(kind)).map(|(_, name)| name))
            .collect(),
    }
}
