//! Stands in for the kubelet, Multus and load balancers, so that a pod's commands run as they are written.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use ipnet::Ipv4Net;
use serde_json::Value;
use slicefed_tests::Ran;
use tempfile::TempDir;

use super::{
    function::{Function, items, text},
    namespace::Namespace,
};

/// The first three bytes of each pod's address.
const PODS: &str = "192.0.2";

/// One namespace holds a bridge for each network, and is its gateway.
pub struct Lab {
    switch: Namespace,
    bridges: BTreeSet<String>,
    binaries: PathBuf,
    pods: u8,
}

pub struct Pod {
    pub function: Function,
    pub namespace: Namespace,
    pub address: String,
    daemon: Child,
    folder: TempDir,
}

impl Lab {
    pub fn new(binaries: &Path) -> Self {
        let switch = Namespace::new();
        switch.attempt(["sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward"]).succeeded();
        // As most load balancers do, it hides who is calling.
        switch.run("iptables -t nat -A POSTROUTING -m conntrack --ctstate DNAT -j MASQUERADE");
        Self { switch, bridges: BTreeSet::new(), binaries: binaries.canonicalize().unwrap(), pods: 1 }
    }

    pub fn start(&mut self, function: Function) -> Pod {
        self.pods += 1;
        let (namespace, address) = (Namespace::new(), format!("{PODS}.{}", self.pods));
        self.connect(&namespace, "pods", "eth0", &format!("{address}/24"));
        namespace.run(&format!("ip route add default via {PODS}.1"));
        for network in function.networks() {
            self.connect(&namespace, text(&network["name"]), text(&network["interface"]), text(&network["ips"][0]));
        }
        for port in items(&function.service["spec"]["ports"]) {
            let (service, protocol) = (function.service_address(), text(&port["protocol"]).to_lowercase());
            self.switch.run(&format!("ip route replace {service} dev pods"));
            // Not every kernel has SCTP.
            for chain in ["PREROUTING", "OUTPUT"].into_iter().filter(|_| protocol != "sctp") {
                let rule = format!("-d {service} -p {protocol} --dport {} -j DNAT --to {address}", port["port"]);
                self.switch.run(&format!("iptables -t nat -A {chain} {rule}"));
            }
        }

        let (folder, pod) = (tempfile::tempdir().unwrap(), &function.template["spec"]);
        mount_files(&namespace, folder.path(), &pod["containers"][0], &function.files);
        // Twice, as when a pod is restarted.
        for container in items(&pod["initContainers"]).iter().flat_map(|container| [container; 2]) {
            Ran::of(self.command(&namespace, container), "").succeeded();
        }
        let log = File::create(folder.path().join("log")).unwrap();
        let mut command = self.command(&namespace, &pod["containers"][0]);
        let daemon = command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Pod { function, namespace, address, daemon, folder }
    }

    fn connect(&mut self, pod: &Namespace, bridge: &str, interface: &str, address: &str) {
        if self.bridges.insert(bridge.to_owned()) {
            let subnet: Ipv4Net = address.parse().unwrap();
            let gateway = subnet.hosts().next().unwrap();
            self.switch.run(&format!("ip link add name {bridge} up type bridge"));
            self.switch.run(&format!("ip address add {gateway}/{} dev {bridge}", subnet.prefix_len()));
        }
        let (port, peer) = (format!("{interface}-{}", self.pods), format!("name {interface} netns {}", pod.id()));
        self.switch.run(&format!("ip link add name {port} master {bridge} up type veth peer {peer}"));
        pod.run(&format!("ip address add {address} dev {interface}"));
        pod.run(&format!("ip link set dev {interface} up"));
    }

    fn command(&self, pod: &Namespace, container: &Value) -> Command {
        let mut command = pod.enter();
        command.env("PATH", format!("{}:{}", self.binaries.display(), std::env::var("PATH").unwrap()));
        command.args(["setpriv", "--pdeathsig", "KILL"]);
        if container["securityContext"]["privileged"] != true {
            command.args(["--bounding-set", "-all", "--no-new-privs"]);
        }
        command.args(items(&container["command"]).iter().map(text));
        command
    }

    /// Asks a service-based interface. The status is 0 if nothing answers.
    pub fn ask(&self, address: &str, path: &str, query: &[(&str, String)]) -> (u16, Value) {
        let (url, pairs) = (format!("http://{address}:7777/{path}"), query.iter().map(|(k, v)| format!("{k}={v}")));
        let pairs: Vec<_> = pairs.collect();
        let curl = ["curl", "-sGm5", "--http2-prior-knowledge", "-w", "\n%{http_code}", &url];
        let answer = self.switch.attempt(curl.into_iter().chain(pairs.iter().flat_map(|p| ["--data-urlencode", p])));
        let (body, status) = answer.stdout.rsplit_once('\n').unwrap();
        (status.parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    /// Reads it where an agent would: on the pod's address.
    pub fn metric(&self, pod: &Pod, name: &str) -> Option<u32> {
        let page = self.switch.attempt(["curl", "-sm5", &format!("http://{}:9090/metrics", pod.address)]).stdout;
        page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
    }
}

/// Lays the files over `/etc`, so that not even a mount point is made on the machine.
fn mount_files(pod: &Namespace, folder: &Path, container: &Value, files: &Value) {
    let mounted = folder.join(text(&container["volumeMounts"][0]["mountPath"]).trim_start_matches('/'));
    fs::create_dir_all(&mounted).unwrap();
    for (name, content) in files.as_object().unwrap() {
        fs::write(mounted.join(name), text(content)).unwrap();
    }
    let layers = format!("lowerdir={}/etc:/etc", folder.display());
    pod.attempt(["mount", "-t", "overlay", "-o", &layers, "overlay", "/etc"]).succeeded();
}

impl Pod {
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into_owned()
    }

    pub fn passes_probe(&self) -> bool {
        let probe = &self.function.template["spec"]["containers"][0]["readinessProbe"];
        let ran = match probe["tcpSocket"]["port"].as_u64() {
            Some(port) => self.namespace.attempt(["bash", "-c", &format!(": </dev/tcp/{}/{port}", self.address)]),
            None => self.namespace.attempt(items(&probe["exec"]["command"]).iter().map(text)),
        };
        ran.code == Some(0)
    }
}

impl Drop for Pod {
    fn drop(&mut self) {
        self.daemon.kill().and_then(|()| self.daemon.wait()).ok();
        if std::thread::panicking() {
            eprintln!("--- {} on {}\n{:.3000}", self.function.name, self.function.cluster, self.log());
        }
    }
}
