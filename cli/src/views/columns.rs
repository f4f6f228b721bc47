//! The columns of `get`.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use slicefed_crds::{
    hub::{ClusterSpec, Kind},
    view::{ClusterStatus, Conflict, Item, PoolStatus, SourceStatus},
};

use super::{Readiness, holds, labels_text, last_report, phase_tone, ready_of_total, status_of};
use crate::output::{Cell, words};

pub type Row = Vec<(&'static str, Cell)>;

#[derive(Clone, Copy, Default)]
pub struct Columns {
    pub wide: bool,
    pub namespace: bool,
    /// Names are printed as `kind/name`.
    pub kind: bool,
    pub labels: bool,
}

/// A bundle's spec can be megabytes, and has nothing for a column.
pub fn need_spec(kind: Kind) -> bool {
    kind != Kind::FleetBundle
}

impl Columns {
    pub fn object(self, item: &Item, now: Timestamp) -> Result<Row> {
        let id = item.id();
        let (usual, wide) = match item.kind {
            Kind::Cluster => cluster(item, now)?,
            Kind::SliceTemplate => template(&item.spec),
            Kind::AddressPool => pool(item)?,
            Kind::TelecomPolicy | Kind::MobileCore | Kind::NetworkIntent | Kind::FleetBundle => source(item)?,
        };
        let mut row = Row::new();
        if self.namespace && item.kind.is_namespaced() {
            row.push(("NAMESPACE", (&*id.namespace).into()));
        }
        row.push(("NAME", if self.kind { words::name(&id) } else { id.name.to_string() }.into()));
        row.extend(usual);
        row.push(("AGE", words::optional(item.metadata.creation_timestamp.map(|time| words::age(time, now))).into()));
        if self.labels || self.wide {
            row.push(("LABELS", labels_text(&item.metadata.labels).into()));
        }
        if self.wide {
            row.extend(wide);
        }
        Ok(row)
    }

    pub fn conflict(self, conflict: &Conflict) -> Row {
        let mut row = vec![
            ("NAME", (&conflict.name).into()),
            ("TYPE", format!("{:?}", conflict.kind).into()),
            ("CLUSTER", (&*conflict.cluster).into()),
            ("WORK", words::optional(conflict.work.as_ref()).into()),
            ("OBJECT", words::optional(conflict.object.as_ref()).into()),
            ("FIELD", (&conflict.field).into()),
            ("OTHER", (&conflict.other).into()),
        ];
        if self.wide {
            row.push(("MESSAGE", (&conflict.message).into()));
        }
        row.push(("REMEDY", (&conflict.remedy).into()));
        row
    }
}

fn cluster(item: &Item, now: Timestamp) -> Result<(Row, Row)> {
    let status: ClusterStatus = status_of(item)?;
    let spec = ClusterSpec::deserialize(&item.spec).unwrap_or_default();
    let (ready, facts) = (Readiness::of(item, &status.conditions), status.facts.as_ref());
    let states = [
        (!ready.reason.is_empty(), ready.reason),
        (spec.cordoned, "Cordoned"),
        (spec.drained, "Drained"),
        (holds(&status.conditions, "RepairPaused"), "RepairPaused"),
    ];
    let taints = spec.taints.iter().map(|taint| {
        let value = words::optional(taint.value.as_ref().map(|value| format!("={value}")));
        format!("{}{value}:{:?}", taint.key, taint.effect)
    });
    let usual = vec![
        ("READY", ready.cell()),
        ("STATUS", words::join(states.iter().filter(|(holds, _)| *holds).map(|(_, state)| state), ",").into()),
        ("WORKS", ready_of_total(status.summary).into()),
        ("NODES", words::optional(facts.map(|facts| format!("{}/{}", facts.ready_nodes, facts.nodes))).into()),
        ("VERSION", words::optional(facts.map(|facts| &facts.kubernetes_version)).into()),
        ("LAST-REPORT", last_report(&status, now).into()),
    ];
    let wide = vec![
        ("AGENT", words::optional(facts.map(|facts| &facts.agent_version)).into()),
        ("TAINTS", words::join(taints, ",").into()),
        ("MESSAGE", ready.message.into()),
    ];
    Ok((usual, wide))
}

fn template(spec: &Value) -> (Row, Row) {
    let usual = vec![
        ("VERSION", text(&spec["version"]).into()),
        ("SST", text(&spec["sst"]).into()),
        ("MAX-UES", text(&spec["maxUEs"]).into()),
        ("5QI", text(&spec["qos"]["fiveQi"]).into()),
        ("UPLINK", text(&spec["qos"]["uplinkPerUE"]).into()),
        ("DOWNLINK", text(&spec["qos"]["downlinkPerUE"]).into()),
    ];
    (usual, vec![("DESCRIPTION", text(&spec["description"]).into())])
}

fn pool(item: &Item) -> Result<(Row, Row)> {
    let status: PoolStatus = status_of(item)?;
    let cidrs: Vec<_> = item.spec["cidrs"].as_array().into_iter().flatten().map(text).collect();
    let usual = vec![
        ("CIDRS", words::some(&cidrs).into()),
        ("ADDRESSES", status.addresses.to_string().into()),
        ("ALLOCATED", status.allocated.to_string().into()),
        ("QUARANTINED", status.quarantined.to_string().into()),
    ];
    let wide = vec![
        ("IPV6-PREFIXES", status.prefixes.to_string().into()),
        ("IPV6-ALLOCATED", status.allocated_prefixes.to_string().into()),
        ("IPV6-QUARANTINED", status.quarantined_prefixes.to_string().into()),
    ];
    Ok((usual, wide))
}

fn source(item: &Item) -> Result<(Row, Row)> {
    let (status, spec): (SourceStatus, _) = (status_of(item)?, &item.spec);
    let ready = Readiness::of(item, &status.conditions);
    let mut usual = source_state(&ready, &status);
    match item.kind {
        Kind::NetworkIntent => usual.extend([
            ("TEMPLATE", text(&spec["template"]).into()),
            ("S-NSSAI", words::optional(status.snssai.as_ref()).into()),
            ("DNN", text(&spec["dnn"]).into()),
        ]),
        Kind::MobileCore => {
            let plmns = spec["plmns"].as_array().into_iter().flatten();
            let plmns = plmns.map(|plmn| format!("{}-{}", text(&plmn["mcc"]), text(&plmn["mnc"])));
            usual.extend([("PROVIDER", text(&spec["provider"]).into()), ("PLMNS", words::join(plmns, ",").into())]);
        }
        _ => {}
    }
    Ok((usual, vec![("GENERATION", item.metadata.generation.to_string().into()), ("MESSAGE", ready.message.into())]))
}

pub(super) fn source_state(ready: &Readiness, status: &SourceStatus) -> Row {
    let phase = status.rollout.phase;
    vec![
        ("READY", ready.cell()),
        ("CLUSTERS", ready_of_total(status.summary).into()),
        ("ROLLOUT", Cell::new(phase_tone(phase), format!("{phase:?}"))),
    ]
}

fn text(scalar: &Value) -> String {
    match scalar {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
