use std::path::PathBuf;

use anyhow::{Result, ensure};
use slicefed_proto::{contexts::Contexts, credentials::endpoint};

use crate::{
    hub::{Config, Scope},
    output::{self, Page, words},
};

#[derive(clap::Subcommand)]
pub enum Context {
    /// List the contexts
    List,
    /// Print the name of the current context
    Current,
    /// Make a context the current one
    Use { name: String },
    /// Change a context's server (--server) or namespace (-n)
    Set {
        /// [default: the current context]
        name: Option<String>,
        /// The hub's address, as https://HOST:PORT
        #[arg(long, value_name = "URL")]
        server: Option<String>,
    },
    /// Delete a context, with its key
    Delete { name: String },
    /// Add the contexts of another configuration file, such as the one a new hub writes
    Import {
        file: PathBuf,
        /// A new name for the file's only context
        #[arg(long)]
        name: Option<String>,
        /// Replace contexts that have the same name and other credentials
        #[arg(long)]
        overwrite: bool,
    },
}

impl Context {
    pub fn run(self, scope: &Scope) -> Result<()> {
        let mut config = Config::load()?;
        let done = match self {
            Self::List => return list(&config.file),
            Self::Current => return output::say(config.chosen(scope)?),
            Self::Use { name } => {
                config.get(&name)?;
                config.file.current_context.clone_from(&name);
                format!("context {name} is current")
            }
            Self::Set { name, server } => {
                ensure!(server.is_some() || scope.namespace.is_some(), "give --server, --namespace or both");
                let name = name.map_or_else(|| config.chosen(scope), Ok)?;
                let context = config.get(&name)?;
                if let Some(server) = server {
                    endpoint(&server)?;
                    context.hub.server = server;
                }
                if let Some(namespace) = &scope.namespace {
                    context.namespace = namespace.clone();
                }
                format!("context {name} changed")
            }
            Self::Delete { name } => {
                config.get(&name)?;
                config.file.contexts.remove(&name);
                if config.file.current_context == name {
                    config.file.current_context.clear();
                }
                format!("context {name} deleted")
            }
            Self::Import { file, name, overwrite } => {
                let theirs = Config::load_from(file.clone())?.file;
                ensure!(!theirs.contexts.is_empty(), "{} is missing, or has no contexts", file.display());
                let names = import(&mut config.file, theirs, name, overwrite)?;
                format!("imported {}; context {} is current", names.join(", "), config.file.current_context)
            }
        };
        config.save()?;
        output::say(done)
    }
}

fn list(file: &Contexts) -> Result<()> {
    let rows = file.contexts.iter().map(|(name, context)| {
        [
            ("CURRENT", if *name == file.current_context { "*" } else { " " }.into()),
            ("NAME", name.into()),
            ("SERVER", (&context.hub.server).into()),
            ("NAMESPACE", (&*context.namespace).into()),
        ]
    });
    let mut page = Page::default();
    page.table(&rows.collect());
    page.print()
}

/// A current context stays current, so that an import never redirects the next command.
fn import(ours: &mut Contexts, theirs: Contexts, rename: Option<String>, overwrite: bool) -> Result<Vec<String>> {
    let count = theirs.contexts.len();
    ensure!(
        rename.is_none() || count == 1,
        "--name needs a file with one context, not {}",
        words::count(count, "context")
    );
    let (mut names, none_current) = (Vec::new(), ours.current_context.is_empty());
    for (name, context) in theirs.contexts {
        let preferred = names.is_empty() || name == theirs.current_context;
        let name = rename.clone().unwrap_or(name);
        ensure!(
            overwrite || ours.contexts.get(&name).is_none_or(|existing| existing.hub == context.hub),
            "there is another context named {name}; pass --name NAME to keep both, or --overwrite"
        );
        if none_current && preferred {
            ours.current_context.clone_from(&name);
        }
        ours.contexts.insert(name.clone(), context);
        names.push(name);
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use slicefed_proto::{contexts, credentials::Credentials};

    use super::*;

    fn file(key: &str) -> Contexts {
        let hub = Credentials { key: key.into(), ..Default::default() };
        let context = contexts::Context { namespace: Default::default(), hub };
        Contexts { current_context: "hub".into(), contexts: [("hub".into(), context)].into() }
    }

    #[test]
    fn an_import_neither_loses_a_key_nor_switches_hubs() {
        let mut ours = Contexts::default();
        import(&mut ours, file("first"), None, false).unwrap();
        import(&mut ours, file("first"), None, false).unwrap();
        assert!(import(&mut ours, file("second"), None, false).is_err());
        import(&mut ours, file("second"), Some("lab".into()), false).unwrap();
        assert_eq!((&*ours.current_context, &*ours.contexts["hub"].hub.key), ("hub", "first"));
    }
}
