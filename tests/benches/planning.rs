//! Times the real CLI against the real hub, with simulated agents and every intent on every cluster.
//!
//! `make bench-planning [SIZES="CLUSTERSxINTENTS..."]`

#[path = "planning/agent.rs"]
mod agent;

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};
use slicefed_proto::{contexts::Contexts, v1::CreateTokenRequest};
use slicefed_tests::{Daemon, Ran, manifests::*};

const SIZES: [(usize, usize); 3] = [(50, 100), (2000, 100), (1000, 200)];
const RUNS: usize = 7;
const UNTIL_READY: &str = "--for=condition=Ready --timeout=30m";

fn main() -> Result<()> {
    slicefed_proto::install_crypto();
    // The hub inherits the limit.
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most, most)?;
    let given = std::env::args().skip(1);
    let size = |text: String| {
        text.split_once('x').and_then(|(clusters, intents)| clusters.parse().ok().zip(intents.parse().ok()))
    };
    let sizes: Vec<_> = given.map(size).collect::<Option<_>>().context("give sizes such as 50x100")?;
    if sizes.is_empty() { SIZES.into() } else { sizes }.into_iter().try_for_each(measure)
}

fn measure((clusters, intents): (usize, usize)) -> Result<()> {
    let (home, runtime) = (tempfile::tempdir()?, tokio::runtime::Runtime::new()?);
    let hub = Daemon::hub(home.path());
    hub.logged("serving");
    let run = |line: &str, input: &Value, code: i32| {
        let mut command = Daemon::command("slicefed", home.path());
        command.args(line.split_whitespace());
        let (input, started) = (input.to_string(), Instant::now());
        let ran = Ran::of(command, &input);
        assert_eq!(ran.code, Some(code), "{line}: {}", ran.stderr);
        started.elapsed()
    };
    let command = |line: &str| run(line, &Value::Null, 0);
    let slice = |number: usize| {
        with(intent(&format!("slice-{number}"), &format!("{number:06x}")), json!({"parameters": {"maxUEs": 10}}))
    };

    println!("{clusters} clusters, {intents} intents");
    let started = Instant::now();
    runtime.block_on(enrol(home.path(), clusters))?;
    command(&format!("wait cluster --all {UNTIL_READY}"));
    show("join all (once)", started.elapsed());

    let core = json!({"plmns": [{"mcc": "001", "mnc": "01"}], "nrfUri": "http://nrf.invalid:7777", "sharedRestarts": "Anytime", "placement": {"clusterNames": ["edge-1"]}});
    let site = |number: usize| hub_object("Cluster", &format!("edge-{number}"), json!({"site": {"tacs": [number]}}));
    let catalog = [
        hub_object("AddressPool", "default", json!({"cidrs": ["10.0.0.0/8"]})),
        hub_object("MobileCore", "default", core),
    ];
    let items = Value::from_iter(catalog.into_iter().chain((0..clusters).map(site)).chain((0..intents).map(slice)));
    let applied =
        run("apply -f - --request-timeout=30m", &json!({"apiVersion": "v1", "kind": "List", "items": items}), 0);
    show("all intents Ready (once)", applied + command(&format!("wait intent --all {UNTIL_READY}")));

    let edited = with(slice(0), json!({"image": "example.com/open5gs:2"}));
    median("plan of an edit", |_| run("plan --no-checks -f -", &edited, 1));
    median("plan of a new intent", |_| run("plan --no-checks -f -", &slice(intents), 1));
    median("explain", |_| command("explain intent/slice-0"));
    median("label that moves nothing", |round| command(&format!("label cluster/edge-0 rack=r{round}")));
    median("label that moves every intent", |round| {
        let took = command(&format!("label cluster/edge-0 tier={}", ["spare", "edge"][round % 2]));
        command(&format!("wait intent --all {UNTIL_READY}"));
        took
    });
    median("status", |_| command("status"));
    median("one more intent, until Ready", |round| run("apply --wait --timeout=30m -f -", &slice(intents + round), 0));

    median("admit and allocate an intent", |round| {
        let took = run("apply -f -", &slice(intents + RUNS + round), 0);
        command(&format!("wait intent/slice-{} {UNTIL_READY}", intents + RUNS + round));
        took
    });

    let status = fs::read_to_string(format!("/proc/{}/status", hub.pid()))?;
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    println!("  {:<32}{:>10} MiB", "hub resident memory", resident.context("no VmRSS")?.parse::<u64>()? >> 10);
    // The agents go first, so that they do not complain of the hub's end.
    drop(runtime);
    Ok(())
}

async fn enrol(home: &Path, clusters: usize) -> Result<()> {
    let config = Contexts::load(&home.join(".config/slicefed/config"))?;
    let credentials = &config.contexts.get(&config.current_context).context("the hub wrote no context")?.hub;
    let admin = credentials.admin().await?;
    let joins = futures::stream::iter(0..clusters).map(async |number| {
        let cluster = format!("edge-{number}");
        let request = CreateTokenRequest {
            cluster: cluster.clone(),
            labels: [("tier".into(), "edge".into())].into(),
            hub_address: credentials.server.clone(),
            ..CreateTokenRequest::default()
        };
        let token = admin.clone().create_token(request).await?.into_inner().token.parse()?;
        let identity = agent::join(&token, &cluster).await?;
        tokio::spawn(async move {
            // Figures for a fleet that has lost agents would mislead.
            if let Err(error) = agent::serve(identity, cluster.clone()).await {
                eprintln!("{cluster} was disconnected: {error:#}");
            }
        });
        Ok(())
    });
    joins.buffer_unordered(32).try_collect().await
}

fn median(what: &str, once: impl FnMut(usize) -> Duration) {
    let mut times: Vec<_> = (0..RUNS).map(once).collect();
    times.sort();
    show(what, times[RUNS / 2]);
}

fn show(what: &str, time: Duration) {
    println!("  {what:<32}{:>10.1} ms", time.as_secs_f64() * 1000.0);
}
