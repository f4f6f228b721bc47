//! Gives each LoadBalancer Service an address. Nothing listens there, and nothing connects to it.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use k8s_openapi::api::core::v1::{LoadBalancerIngress, LoadBalancerStatus, Service};
use kube::api::PostParams;
use kube::runtime::controller::{Action, Controller};
use kube::runtime::reflector::Store;
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};

use super::driver::{ShortPause, drive};

/// 198.18.0.0/15 is reserved for test networks. It has a block for more clusters than a sandbox has ports for.
const FIRST: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);
const BLOCK: u32 = 1024;

struct Context {
    client: Client,
    services: Store<Service>,
    block: u32,
    next: AtomicU32,
}

/// No two clusters may have the same `block`.
pub async fn run(client: Client, cluster: String, block: u32) {
    let controller = Controller::new(Api::<Service>::all(client.clone()), watcher::Config::default());
    let context = Context { client, services: controller.store(), block, next: AtomicU32::new(1) };
    drive(&cluster, controller, context, reconcile).await;
}

async fn reconcile(service: Arc<Service>, context: Arc<Context>) -> kube::Result<Action> {
    let is_balanced = service.spec.as_ref().is_some_and(|spec| spec.type_.as_deref() == Some("LoadBalancer"));
    if !is_balanced || ingress(&service).is_some() {
        return Ok(Action::await_change());
    }
    let Some(address) = context.free_address() else { return Ok(Action::requeue(ShortPause::duration())) };
    let mut updated = Service::clone(&service);
    let ingress = LoadBalancerIngress { ip: Some(address), ..Default::default() };
    updated.status.get_or_insert_default().load_balancer = Some(LoadBalancerStatus { ingress: Some(vec![ingress]) });
    let api = Api::<Service>::namespaced(context.client.clone(), &service.namespace().unwrap_or_default());
    api.replace_status(&service.name_any(), &PostParams::default(), &updated).await?;
    Ok(Action::await_change())
}

impl Context {
    /// Goes round the block, so that an address just given is not given again before the watch shows it.
    fn free_address(&self) -> Option<String> {
        let services = self.services.state();
        let used: HashSet<_> = services.iter().filter_map(|service| ingress(service)?.ip.as_ref()).collect();
        let offsets = (0..BLOCK).map(|_| self.next.fetch_add(1, Ordering::Relaxed) % BLOCK);
        offsets
            .map(|offset| Ipv4Addr::from_bits(FIRST.to_bits() + self.block * BLOCK + offset).to_string())
            .find(|address| !used.contains(address))
    }
}

fn ingress(service: &Service) -> Option<&LoadBalancerIngress> {
    service.status.as_ref()?.load_balancer.as_ref()?.ingress.as_ref()?.first()
}
