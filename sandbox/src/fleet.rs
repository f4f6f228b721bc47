//! The clusters of a new sandbox, and what its hub holds from the start.

use std::collections::BTreeMap;

use serde_json::json;

pub struct Member {
    pub name: String,
    pub labels: BTreeMap<&'static str, &'static str>,
}

/// `central-1`, then `edge-1`, `edge-2`...
pub fn members(count: usize) -> Vec<Member> {
    let central = Member { name: "central-1".into(), labels: [("tier", "central")].into() };
    let edges = (1..count).map(|number| Member {
        name: format!("edge-{number}"),
        labels: [("tier", "edge"), ("region", if number % 2 == 1 { "north" } else { "south" })].into(),
    });
    std::iter::once(central).chain(edges).collect()
}

/// The address pool, the core and a Cluster for each member, as one YAML stream.
pub fn manifests(members: &[Member], bare: bool) -> String {
    let core = if bare { include_str!("../manifests/core-bare.yaml") } else { include_str!("../manifests/core.yaml") };
    let mut stream = format!("{}---\n{core}", include_str!("../manifests/pool.yaml"));
    for (member, tac) in members.iter().zip(1..) {
        let cluster = json!({
            "apiVersion": "slicefed.dev/v1alpha1",
            "kind": "Cluster",
            "metadata": {"name": member.name, "labels": member.labels},
            "spec": {"site": {"tacs": [tac]}},
        });
        stream += &format!("---\n{cluster}\n");
    }
    stream
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_follow_the_central_cluster_and_alternate_regions() {
        let members = members(3);
        let summary: Vec<_> = members.iter().map(|m| (m.name.as_str(), m.labels.get("region").copied())).collect();
        assert_eq!(summary, [("central-1", None), ("edge-1", Some("north")), ("edge-2", Some("south"))]);
    }
}
