//! What an agent does with slices, functions, policies and stages in its own cluster.

use std::{
    io::{BufRead, BufReader, Write},
    net::{IpAddr, TcpListener},
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};
use slicefed_crds::spoke::{SIMULATED_CONDITION, STAGE_ANNOTATION};
use slicefed_tests::{Cluster, Fleet, eventually, eventually_equal, manifests::*};

const CENTRAL: &str = "central-1";
const AGENT: &str = "agent-central-1";
const SLICE: &str = "networkslices default/factory";
const SMF: &str = "networkfunctions default/factory-smf";
const UPF: &str = "networkfunctions default/factory-upf";

fn slice(namespace: &str) -> Value {
    let spec = json!({
        "plmns": [{"mcc": "001", "mnc": "01"}], "snssai": {"sst": 2}, "dnn": "factory", "uePool": "10.64.0.0/22",
        "nrfUri": "http://nrf.invalid:7777",
    });
    let mut slice = hub_object("NetworkSlice", "factory", spec);
    slice["metadata"]["namespace"] = json!(namespace);
    slice
}

fn condition(cluster: &Cluster, object: &str, kind: &str) -> Value {
    let status = cluster.get(object)["status"].take();
    status["conditions"].as_array().into_iter().flatten().find(|one| one["type"] == kind).cloned().unwrap_or_default()
}

#[track_caller]
fn wait_condition(cluster: &Cluster, object: &str, kind: &str, status: &str, words: &str) {
    let summary = || {
        let found = condition(cluster, object, kind);
        let message = found["message"].as_str().unwrap_or_default();
        json!([found["status"], if message.contains(words) { words } else { message }])
    };
    eventually_equal(summary, json!([status, words]));
}

#[track_caller]
fn wait_for(cluster: &Cluster, object: &str) -> Value {
    eventually(&format!("{object} exists"), || cluster.has(object));
    cluster.get(object)
}

/// Plays the Deployment controller, which a bare sandbox lacks.
#[track_caller]
fn set_available(cluster: &Cluster, deployment: &str, pods: u8) {
    let generation = wait_for(cluster, &format!("deployments {deployment}"))["metadata"]["generation"].take();
    let status = json!({
        "observedGeneration": generation, "replicas": 1, "updatedReplicas": 1, "readyReplicas": pods, "availableReplicas": pods,
    });
    cluster.patch(&format!("deployments {deployment}/status"), "test", &json!({"status": status}));
}

fn set_finalizers(cluster: &Cluster, object: &str, finalizers: &[&str]) {
    cluster.patch(object, "test", &json!({"metadata": {"finalizers": finalizers}}));
}

#[track_caller]
fn wait_terminating(cluster: &Cluster, object: &str) {
    eventually(&format!("{object} is being deleted"), || {
        cluster.get(object)["metadata"]["deletionTimestamp"].is_string()
    });
}

#[track_caller]
fn assert_untouched(cluster: &Cluster, object: &str) {
    let metadata = cluster.get(object)["metadata"].take();
    assert!(metadata["uid"].is_string() && metadata["deletionTimestamp"].is_null(), "{object}: {metadata}");
}

/// Stands in for an SMF's metrics, at a loopback address of its own.
struct Metrics {
    address: IpAddr,
    /// The body, and the count of connections.
    state: Arc<Mutex<(String, usize)>>,
}

impl Metrics {
    fn serve(body: &str) -> Self {
        let address = IpAddr::from([127, fastrand::u8(1..), fastrand::u8(..), fastrand::u8(2..255)]);
        let listener = TcpListener::bind((address, 9090)).unwrap();
        let state = Arc::new(Mutex::new((body.to_owned(), 0)));
        let shared = state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                shared.lock().unwrap().1 += 1;
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let body = shared.lock().unwrap().0.clone();
                write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).ok();
            }
        });
        Self { address, state }
    }

    fn set(&self, body: &str) {
        self.state.lock().unwrap().0 = body.into();
    }

    fn reads(&self) -> usize {
        self.state.lock().unwrap().1
    }

    /// Gives the slice's SMF a pod at this address, with these conditions.
    fn start_pod(&self, cluster: &Cluster, conditions: &[&str]) {
        let labels = json!({"slicefed.dev/function": "factory-smf", "app.kubernetes.io/name": "smf"});
        let spec = json!({"containers": [{"name": "smf", "image": "smf"}]});
        let pod =
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "smf", "labels": labels}, "spec": spec});
        cluster.apply("pods default/smf", "test", &pod);
        let conditions: Value = conditions.iter().map(|kind| json!({"type": kind, "status": "True"})).collect();
        let status = json!({"podIP": self.address, "podIPs": [{"ip": self.address}], "conditions": conditions});
        cluster.patch("pods default/smf/status", "test", &json!({"status": status}));
    }
}

#[test]
fn a_slice_is_ready_by_its_smfs_own_metrics() {
    let fleet = Fleet::bare(1);
    let cluster = &fleet.cluster(CENTRAL);
    cluster.apply(SLICE, "test", &slice("default"));
    let upf = wait_for(cluster, "services default/factory-upf")["spec"]["clusterIP"].take();
    assert_eq!(wait_for(cluster, SMF)["spec"]["smf"]["upfs"][0]["n4"], upf);
    wait_condition(cluster, SLICE, "Deployed", "False", "Deployment");

    let metrics = Metrics::serve("pfcp_peers_active 0\n");
    metrics.start_pod(cluster, &["Ready"]);
    set_available(cluster, "default/factory-upf", 1);
    set_available(cluster, "default/factory-smf", 1);
    wait_condition(cluster, SLICE, "Deployed", "True", "");
    wait_condition(cluster, SLICE, "Associated", "False", "0 of 1 UPFs");
    wait_condition(cluster, SLICE, "Ready", "False", "deployed, but not Ready");
    assert_eq!(cluster.get(SLICE)["status"]["functions"][1]["addresses"], json!({"n3": upf, "n4": upf}));

    // Any moment of readiness would show as a new version.
    let versions = || [SLICE, SMF, UPF].map(|object| cluster.get(object)["metadata"]["resourceVersion"].take());
    fleet.kill(AGENT);
    let (before, reads) = (versions(), metrics.reads());
    fleet.start(AGENT);
    eventually("the new agent has read the metrics again", || metrics.reads() > reads + 2);
    assert_eq!(versions(), before);

    // A pod that goes, and a new one that is slow to serve its metrics.
    cluster.delete("pods default/smf");
    wait_condition(cluster, SMF, "Ready", "False", "waiting for the first reading");
    let metrics = Metrics::serve("");
    metrics.start_pod(cluster, &["Ready"]);
    wait_condition(cluster, SMF, "Ready", "True", "cannot be read: they lack pfcp_peers_active");
    assert!(metrics.reads() > 3, "it gave up after {} reads", metrics.reads());

    metrics.set("pfcp_peers_active 1\npfcp_sessions_active 4\n");
    wait_condition(cluster, SLICE, "Ready", "True", "associated with 1 of 1 UPFs");
    assert_eq!(cluster.get(SLICE)["status"]["functions"][0]["association"]["hasSessions"], true);

    cluster.delete("pods default/smf");
    wait_condition(cluster, SLICE, "Associated", "Unknown", "no available pod");
    let simulated = Metrics::serve("pfcp_peers_active 1\n");
    simulated.start_pod(cluster, &["Ready", SIMULATED_CONDITION]);
    wait_condition(cluster, SLICE, "Ready", "True", "is simulated");
    assert_eq!(simulated.reads(), 0);
    cluster.delete("pods default/smf");

    // The SMF goes first, even if the agent has forgotten what it knew.
    set_finalizers(cluster, "configmaps default/factory-smf", &["example.com/hold"]);
    fleet.kill(AGENT);
    cluster.patch(SLICE, "test", &json!({"spec": {"maxUEs": 5000}}));
    cluster.delete(SLICE);
    fleet.start(AGENT);
    wait_condition(cluster, SLICE, "Ready", "False", "factory-smf is being deleted");
    assert_untouched(cluster, UPF);
    set_finalizers(cluster, "configmaps default/factory-smf", &[]);
    eventually("the slice is gone", || !cluster.has(SLICE));
    assert!(!cluster.has("deployments default/factory-upf"));
}

#[test]
fn a_policy_limits_and_isolates_its_tenants_slices() {
    const POLICY: &str = "telecompolicies.slicefed.dev/v1alpha1 strict";
    const COVERED: &str = "networkslices slices-acme/factory";
    const FENCE: &str = "networkpolicies.networking.k8s.io/v1 slices-acme/factory";
    const QUOTA: &str = "resourcequotas slices-acme/slicefed-policy-strict";
    let fleet = Fleet::bare(1);
    let cluster = &fleet.cluster(CENTRAL);
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "slices-acme"}});
    fleet.apply(&bundle("acme", [namespace, slice("slices-acme")]));
    cluster.apply(SLICE, "test", &slice("default"));
    for deployment in ["slices-acme/factory-upf", "slices-acme/factory-smf"] {
        set_available(cluster, deployment, 1);
    }
    fleet.wait_ready("fleetbundle/acme");

    let isolation = json!({"networkPolicy": true, "quota": {"cpuMillis": 2000, "memoryMiB": 1024}});
    let set_policy = |limits: Value, isolation: &Value| {
        let spec = json!({"tenants": ["acme"], "limits": limits, "isolation": isolation});
        cluster.apply(POLICY, "test", &hub_object("TelecomPolicy", "strict", spec));
    };
    set_policy(json!({}), &isolation);
    wait_condition(cluster, POLICY, "Ready", "True", "limits");
    assert_eq!(cluster.get(QUOTA)["spec"]["hard"], json!({"requests.cpu": "2", "requests.memory": "1Gi"}));
    let selector = wait_for(cluster, FENCE)["spec"]["podSelector"].take();
    assert_eq!(selector["matchExpressions"][0]["values"], json!(["factory-upf", "factory-smf"]));
    assert_eq!(
        (cluster.list("resourcequotas").len(), cluster.list("networkpolicies.networking.k8s.io/v1").len()),
        (1, 1)
    );

    // It holds from an agent's first moment, with no hub.
    fleet.kill("hub-1");
    fleet.kill(AGENT);
    set_policy(json!({"registries": ["registry.example"]}), &isolation);
    cluster.patch(COVERED, "test", &json!({"spec": {"dns": ["192.0.2.53"]}}));
    fleet.start(AGENT);
    for object in [COVERED, "networkfunctions slices-acme/factory-upf"] {
        wait_condition(cluster, object, "Stalled", "True", "breaks TelecomPolicy strict: the image");
    }
    assert_eq!(cluster.get("networkfunctions slices-acme/factory-smf")["metadata"]["generation"], 1);
    assert_untouched(cluster, "deployments slices-acme/factory-upf");
    assert_eq!(condition(cluster, SLICE, "Stalled")["status"], "False");

    set_policy(json!({}), &json!({}));
    wait_condition(cluster, COVERED, "Stalled", "False", "");
    eventually("isolation is lifted", || !cluster.has(FENCE) && !cluster.has(QUOTA));

    // A quota that is still there does not keep the namespace.
    set_policy(json!({}), &isolation);
    wait_for(cluster, QUOTA);
    let mut stray = cluster.get(QUOTA);
    stray["metadata"] = json!({"name": "slicefed-policy-other"});
    cluster.apply("resourcequotas slices-acme/slicefed-policy-other", "test", &stray);
    fleet.start("hub-1");
    fleet.delete_until_gone("fleetbundle/acme");
    assert!(!cluster.has("namespaces slices-acme"));
    wait_condition(cluster, POLICY, "Ready", "True", "limits");
}

#[test]
fn stages_change_upwards_and_go_downwards() {
    const LATE: &str = "configmaps default/late";
    let fleet = Fleet::bare(1);
    let cluster = &fleet.cluster(CENTRAL);
    // Without stages, a ConfigMap would come before a Deployment and go after it.
    let version = |version: &str| {
        let mut objects = [deployment("early", &format!("early:{version}")), config_map("late", version)];
        for (object, stage) in objects.iter_mut().zip(["2", "10"]) {
            object["metadata"]["annotations"] = json!({STAGE_ANNOTATION: stage});
        }
        bundle("staged", objects)
    };
    let late = || cluster.get(LATE)["data"]["key"].take();
    let wait_reported = || {
        eventually("it waits for the first stage", || {
            fleet.run("describe fleetbundle/staged").contains("default/early")
        });
    };
    fleet.apply(&version("1"));
    wait_reported();
    assert!(!cluster.has(LATE));
    set_available(cluster, "default/early", 1);
    fleet.wait_ready("fleetbundle/staged");

    fleet.apply(&version("2"));
    wait_reported();
    assert_eq!(late(), "1");
    set_available(cluster, "default/early", 1);
    fleet.wait_ready("fleetbundle/staged");
    assert_eq!(late(), "2");

    // Repair does not wait.
    set_available(cluster, "default/early", 0);
    wait_reported();
    cluster.patch(LATE, "test", &json!({"data": {"key": "edited"}}));
    eventually_equal(late, "2");

    set_finalizers(cluster, LATE, &["example.com/hold"]);
    fleet.run("delete fleetbundle/staged --yes");
    wait_terminating(cluster, LATE);
    assert_untouched(cluster, "deployments default/early");
    set_finalizers(cluster, LATE, &[]);
    fleet.wait("fleetbundle/staged", "delete");
    assert!(!cluster.has("deployments default/early"));
}

#[test]
fn a_core_is_reached_through_load_balancers_and_withdraws_a_slice_from_the_amf_down() {
    const FAILING: &str = "configmaps kube-system/sandbox-failing-images";
    let fleet = Fleet::up(1);
    let cluster = &fleet.cluster(CENTRAL);
    let function = |role: &str| cluster.get(&format!("networkfunctions slicefed-core/default-{role}"));
    let balancer =
        cluster.get("services slicefed-core/default-nrf")["status"]["loadBalancer"]["ingress"][0]["ip"].take();
    assert!(balancer.as_str().unwrap().starts_with("198.18."));
    assert_eq!(function("nrf")["status"]["functions"][0]["addresses"], json!({"sbi": balancer}));

    let node = json!({"metadata": {"labels": {"slicefed.dev/gtp5g": "0.9.5"}}, "spec": {"podCIDRs": ["10.244.0.0/24"], "podCIDR": "10.244.0.0/24"}});
    cluster.patch("nodes central-1-node-1", "test", &node);
    let facts = || {
        let facts = fleet.json("get cluster/central-1")["status"]["facts"].take();
        json!([facts["gtp5g"], facts["ranges"]])
    };
    eventually_equal(facts, json!([["0.9.5"], ["10.200.0.0/16", "10.244.0.0/24"]]));

    for (name, sd) in [("kept", "000001"), ("gone", "000002")] {
        fleet.apply_until_ready(&with(intent(name, sd), json!({"placement": {"clusterSelector": {}}})));
    }
    fleet.wait_ready("mobilecore/default");
    wait_condition(cluster, "networkslices slices-default/kept", "Associated", "Unknown", "is simulated");
    let slices = || ["amf", "nssf"].map(|role| function(role)["spec"]["slices"].as_array().map_or(0, Vec::len));
    let [amf, nssf] = slices();

    let image = function("amf")["spec"]["image"].as_str().unwrap_or("gradiant/open5gs:2.7.5").to_owned();
    let listing = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "sandbox-failing-images"}, "data": {"images": image}});
    cluster.apply(FAILING, "test", &listing);
    fleet.run("delete networkintent/gone --yes");
    wait_condition(cluster, "networkfunctions slicefed-core/default-amf", "Ready", "False", "cannot pull");
    assert_eq!(slices(), [amf - 1, nssf]);
    cluster.delete(FAILING);
    fleet.wait("networkintent/gone", "delete");
    eventually_equal(slices, [amf - 1, nssf - 1]);
}
