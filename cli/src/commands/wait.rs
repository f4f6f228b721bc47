use anyhow::Result;
use slicefed_crds::values::Period;

use crate::{
    hub::Hub,
    targets::Selection,
    waiting::{self, Goal},
};

#[derive(clap::Args)]
pub struct Wait {
    /// The objects, as KIND/NAME or KIND NAME
    #[arg(value_name = "KIND/NAME", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// condition=TYPE, condition=TYPE=STATUS or delete
    #[arg(long = "for", default_value = "condition=Ready")]
    goal: Goal,
    /// How long to wait; 0 looks once
    #[arg(long, value_name = "TIME", default_value = "30s")]
    timeout: Period,
}

impl Wait {
    pub async fn run(self, hub: &Hub) -> Result<()> {
        let ids = self.selection.resolve(&self.words, hub).await?;
        waiting::until(hub, &ids, &self.goal, Some(self.timeout)).await
    }
}
