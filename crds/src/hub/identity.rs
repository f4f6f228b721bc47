use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    problem::closest,
    values::{Name, as_text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Cluster,
    SliceTemplate,
    AddressPool,
    TelecomPolicy,
    MobileCore,
    NetworkIntent,
    FleetBundle,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Cluster,
        Self::SliceTemplate,
        Self::AddressPool,
        Self::TelecomPolicy,
        Self::MobileCore,
        Self::NetworkIntent,
        Self::FleetBundle,
    ];

    /// The lowercase name, then its short forms.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Cluster => &["cluster"],
            Self::SliceTemplate => &["slicetemplate", "template"],
            Self::AddressPool => &["addresspool", "pool"],
            Self::TelecomPolicy => &["telecompolicy", "policy"],
            Self::MobileCore => &["mobilecore", "core"],
            Self::NetworkIntent => &["networkintent", "intent"],
            Self::FleetBundle => &["fleetbundle", "bundle"],
        }
    }

    pub fn lowercase(self) -> &'static str {
        self.spellings()[0]
    }

    /// Whether objects of this kind belong to a tenant.
    pub fn is_namespaced(self) -> bool {
        matches!(self, Self::NetworkIntent | Self::FleetBundle)
    }

    /// Whether objects of this kind compile to work.
    pub fn is_source(self) -> bool {
        self.is_namespaced() || matches!(self, Self::MobileCore | Self::TelecomPolicy)
    }
}

impl FromStr for Kind {
    type Err = String;

    /// Takes any case, plurals and short forms, as kubectl does.
    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let bare = lower.strip_suffix(".slicefed.dev").unwrap_or(&lower);
        let singular = bare.strip_suffix('s').unwrap_or(bare).replace("policie", "policy");
        Self::ALL.into_iter().find(|kind| kind.spellings().contains(&singular.as_str())).ok_or_else(|| {
            let names = Self::ALL.map(Self::lowercase);
            match closest(text, names) {
                Some(meant) => format!("unknown kind {text:?}; did you mean {meant}?"),
                None => format!("unknown kind {text:?}; use one of {}", names.join(", ")),
            }
        })
    }
}

/// Names a hub object, and the work compiled from it: `fleetbundle/default/site-settings`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub kind: Kind,
    /// The tenant. Kinds without namespaces belong to `default`, the administrators' own.
    pub namespace: Name,
    pub name: Name,
}

impl Id {
    pub fn new(kind: Kind, namespace: Name, name: Name) -> Self {
        Self { kind, namespace: if kind.is_namespaced() { namespace } else { Name::default() }, name }
    }

    /// For kinds without namespaces.
    pub fn global(kind: Kind, name: &Name) -> Self {
        Self::new(kind, Name::default(), name.clone())
    }

    /// The object as a command line names it: `fleetbundle/settings -n acme`.
    pub fn argument(&self) -> String {
        let tenant = if &*self.namespace == "default" { String::new() } else { format!(" -n {}", self.namespace) };
        format!("{}/{}{tenant}", self.kind.lowercase(), self.name)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.is_namespaced() {
            true => write!(f, "{}/{}/{}", self.kind.lowercase(), self.namespace, self.name),
            false => write!(f, "{}/{}", self.kind.lowercase(), self.name),
        }
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => Ok(Self::global(kind.parse()?, &name.parse()?)),
            [kind, namespace, name] => Ok(Self::new(kind.parse()?, namespace.parse()?, name.parse()?)),
            _ => Err(format!("{text:?} is not an object: write it as KIND/NAME")),
        }
    }
}

as_text!(Id, {"type": "string", "maxLength": 160});
