use anyhow::Result;
use slicefed_crds::{
    hub::{Id, Kind},
    selector::Selector,
    values::Name,
    view::Item,
};
use slicefed_proto::v1::{ObjectQuery, read_request};

/// Which objects to read, and how much of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub kind: Kind,
    /// Every tenant, if absent.
    pub namespace: Option<Name>,
    pub name: Option<Name>,
    pub selector: Option<Selector>,
    pub with_spec: bool,
    pub with_detail: bool,
}

impl Query {
    pub fn all(kind: Kind, namespace: Option<&Name>) -> Self {
        let namespace = namespace.filter(|_| kind.is_namespaced()).cloned();
        Self { kind, namespace, name: None, selector: None, with_spec: false, with_detail: false }
    }

    pub fn one(id: &Id) -> Self {
        Self { name: Some(id.name.clone()), ..Self::all(id.kind, Some(&id.namespace)) }
    }

    pub fn check_found(&self, items: &[Item]) -> Result<()> {
        match &self.name {
            Some(name) if items.is_empty() => {
                Err(super::not_found(&Id::new(self.kind, self.namespace.clone().unwrap_or_default(), name.clone())))
            }
            _ => Ok(()),
        }
    }
}

impl From<&Query> for read_request::Query {
    fn from(query: &Query) -> Self {
        Self::Objects(ObjectQuery {
            kind: query.kind.lowercase().into(),
            namespace: query.namespace.as_deref().unwrap_or_default().into(),
            name: query.name.as_deref().unwrap_or_default().into(),
            selector: query.selector.as_ref().map(Selector::to_string).unwrap_or_default(),
            with_spec: query.with_spec,
            with_detail: query.with_detail,
        })
    }
}
