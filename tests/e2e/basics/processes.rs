//! The hub, the agent and the sandbox as processes.

use std::{fs, os::unix::fs::PermissionsExt};

use slicefed_tests::{Daemon, Fleet, Ops, Ran, eventually, eventually_equal, manifests::*};

fn until_ready(ops: &Ops) {
    eventually_equal(|| ops.get("/readyz").0, 200);
    assert_eq!(ops.get("/healthz").0, 200);
}

#[test]
fn a_hub_starts_with_no_configuration_and_never_replaces_its_key() {
    let home = tempfile::tempdir().unwrap();
    let cli = |line: &str, input: &str| {
        let mut command = Daemon::command("slicefed", home.path());
        command.args(line.split(' '));
        Ran::of(command, input).succeeded()
    };
    let mut hub = Daemon::hub(home.path());
    until_ready(&hub.ops());
    assert_eq!(cli("get templates -o name", "").lines().count(), 4);
    cli("apply -f -", &bundle("a", [config_map("a", "1")]).to_string());
    assert_eq!(hub.ops().metric(r#"slicefed_hub_clusters{link="connected"}"#), Some(0.0));
    assert_eq!(hub.terminate(), Some(0));
    hub.logged("shutting down");
    let folder = home.path().join(".config/slicefed");
    for private in ["config", "hub-keys/ca.key", "hub-keys/store.key"] {
        assert_eq!(fs::metadata(folder.join(private)).unwrap().permissions().mode() & 0o077, 0, "{private}");
    }

    let key = folder.join("hub-keys/store.key");
    let saved = fs::read(&key).unwrap();
    let refuses_to_start = |cause: &str| {
        let mut hub = Daemon::hub(home.path());
        assert_eq!(hub.exit_code(), Some(1));
        hub.logged(cause);
    };
    fs::remove_file(&key).unwrap();
    refuses_to_start("store.key is missing");
    assert!(!key.exists());
    fs::write(&key, "00".repeat(32)).unwrap();
    refuses_to_start("does not decrypt");

    fs::write(&key, saved).unwrap();
    let hub = Daemon::hub(home.path());
    cli(&format!("context set default --server https://{}", hub.logged("serving")["address"].as_str().unwrap()), "");
    assert!(cli("get bundles -o name", "").ends_with("/a\n"));
    refuses_to_start("cannot open the store");
}

#[test]
fn an_agent_serves_its_probes_and_stops_cleanly_with_or_without_its_cluster() {
    let fleet = Fleet::bare(1);
    // No token: its identity is in the cluster.
    let mut agent = Daemon::agent(&fleet, "central-1", &[]);
    until_ready(&agent.ops());
    fleet.apply_until_ready(&bundle("a", [config_map("a", "1")]));
    assert_eq!(
        ["slicefed_agent_connected", "slicefed_agent_works"].map(|name| agent.ops().metric(name)),
        [Some(1.0); 2]
    );
    assert_eq!(fleet.ops("hub-1").metric(r#"slicefed_hub_placements{state="ready"}"#), Some(1.0));
    assert_eq!(agent.terminate(), Some(0));
    agent.logged("shutting down");
    fleet.wait("cluster/central-1", "condition=Ready=Unknown");
    assert!(fleet.cluster("central-1").has("configmaps default/a"));

    fleet.kill("cluster-central-1");
    let mut agent = Daemon::agent(&fleet, "central-1", &[]);
    agent.logged("cannot reach the API server");
    assert_eq!(["/healthz", "/readyz"].map(|path| agent.ops().get(path).0), [200, 503]);
    assert_eq!(agent.terminate(), Some(0));
}

#[test]
fn a_wait_outlasts_a_restart_of_the_hub_and_down_leaves_no_process() {
    let fleet = Fleet::bare(1);
    fleet.apply_until_ready(&bundle("a", [config_map("a", "1")]));
    let output = fleet.folder.path().join("wait");
    let mut command = fleet.command("wait bundle/a --for=delete --timeout=180s");
    let mut wait = command.stdout(fs::File::create(&output).unwrap()).spawn().unwrap();
    eventually("the wait begins", || fs::read_to_string(&output).unwrap().contains("not deleted"));

    let hub = nix::unistd::Pid::from_raw(fleet.sandbox.pid("hub-1").unwrap().try_into().unwrap());
    nix::sys::signal::kill(hub, nix::sys::signal::SIGTERM).unwrap();
    eventually("the hub exits", || fleet.sandbox.pid("hub-1").is_none());
    assert!(!fleet.log("hub-1").contains("ERROR"));
    fleet.start("hub-1");
    fleet.run("delete bundle/a --yes");
    assert!(wait.wait().unwrap().success());

    // Every process of a sandbox works in its folder.
    let running = || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter(|entry| fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd == fleet.sandbox.dir()))
            .count()
    };
    assert!(running() >= 5, "etcd, the API server, the agent, the hub and the simulator");
    fleet.run(&format!("sandbox down --dir {}", fleet.sandbox.dir().display()));
    assert_eq!(running(), 0);
}
