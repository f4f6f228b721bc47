use anyhow::Result;
use slicefed_crds::view::Resolution;
use slicefed_proto::{to_json, v1::ResolveRequest};

use super::report_written;
use crate::hub::Hub;

#[derive(clap::Args)]
pub struct Resolve {
    /// A name from `slicefed get conflicts`
    conflict: String,
    #[command(flatten)]
    decision: Decision,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Decision {
    /// Take over the existing object, or keep the work that the hub did not know
    #[arg(long)]
    adopt: bool,
    /// Remove the work that the hub did not know
    #[arg(long)]
    remove: bool,
    /// Let the reporting work win over the other party
    #[arg(long)]
    overwrite: bool,
    /// Delete and create the object, to get past an immutable field
    #[arg(long)]
    recreate: bool,
}

impl Resolve {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let resolution = match self.decision {
            Decision { adopt: true, .. } => Resolution::Adopt,
            Decision { remove: true, .. } => Resolution::Remove,
            Decision { overwrite: true, .. } => Resolution::Overwrite,
            Decision { .. } => Resolution::Recreate,
        };
        let name = self.conflict.strip_prefix("conflict/").unwrap_or(&self.conflict);
        let request = ResolveRequest { conflict: name.into(), json: to_json(&resolution) };
        report_written(
            &hub.ask(async |admin| admin.resolve(request).await).await?,
            &format!("conflict/{name} resolved"),
        )
    }
}
