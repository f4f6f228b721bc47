use serde_json::Value;
use slicefed_crds::spoke::{NetworkFunctionSpec, Plane};
use slicefed_tests::Fleet;

/// A function and its objects, as its cluster's API server holds them.
pub struct Function {
    pub cluster: String,
    pub name: String,
    pub spec: NetworkFunctionSpec,
    pub template: Value,
    pub files: Value,
    pub service: Value,
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Function {
    /// `None` while an agent has yet to act on any of them.
    pub fn all(fleet: &Fleet) -> Option<Vec<Self>> {
        let mut all = Vec::new();
        for cluster in fleet.sandbox.clusters().unwrap() {
            let api = fleet.cluster(&cluster);
            for function in api.list("networkfunctions") {
                let metadata = &function["metadata"];
                let name = format!("{}/{}", text(&metadata["namespace"]), text(&metadata["name"]));
                let template = api.get(&format!("deployments {name}"))["spec"]["template"].clone();
                if template.is_null() || function["status"]["observedGeneration"] != metadata["generation"] {
                    return None;
                }
                all.push(Self {
                    cluster: cluster.to_string(),
                    spec: serde_json::from_value(function["spec"].clone()).unwrap(),
                    files: api.get(&format!("configmaps {name}"))["data"].clone(),
                    service: api.get(&format!("services {name}")),
                    template,
                    name,
                });
            }
        }
        Some(all)
    }

    /// What its pod asks of Multus.
    pub fn networks(&self) -> Vec<Value> {
        let annotation = self.template["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"].as_str();
        serde_json::from_str(annotation.unwrap_or("[]")).unwrap()
    }

    pub fn service_address(&self) -> &str {
        let balanced = self.service["status"]["loadBalancer"]["ingress"][0]["ip"].as_str();
        balanced.unwrap_or_else(|| text(&self.service["spec"]["clusterIP"]))
    }

    /// Where Kubernetes would deliver its traffic on a plane.
    pub fn address(&self, plane: Plane) -> String {
        match self.networks().iter().find(|network| network["interface"] == plane.lowercase()) {
            Some(network) => text(&network["ips"][0]).split('/').next().unwrap().to_owned(),
            None => self.service_address().to_owned(),
        }
    }
}
