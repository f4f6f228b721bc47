use kube::core::Status;
use slicefed_crds::work::ObjectKey;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    #[error("{0}")]
    Unreachable(String),
    #[error("the cluster has no kind {0}")]
    UnknownKind(String),
    #[error("{0}")]
    Unfit(String),
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused(status),
            // The outer layers repeat the root cause, and a parse error may quote a Secret.
            kube::Error::SerdeError(_) => Self::Unreachable("the answer was malformed".into()),
            other => Self::Unreachable(anyhow::Error::new(other).root_cause().to_string()),
        }
    }
}

impl ApiError {
    pub fn code(&self) -> Option<u16> {
        if let Self::Refused(status) = self { Some(status.code) } else { None }
    }

    /// It says nothing about the object. A 500 does: that is how server-side apply refuses a bad field.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_)) || matches!(self.code(), Some(409 | 429 | 502..=504))
    }

    pub(super) fn is_over_quota(&self) -> bool {
        self.to_string().contains("exceeded quota")
    }

    /// The object appeared, vanished or was replaced since it was read.
    pub fn is_stale(&self) -> bool {
        self.code() == Some(409) || self.immutable_field().as_deref() == Some("/metadata/uid")
    }

    /// Each field at fault, and what is wrong with it.
    fn causes(&self) -> impl Iterator<Item = (&str, &str)> {
        let details = if let Self::Refused(status) = self { status.details.as_ref() } else { None };
        details
            .into_iter()
            .flat_map(|details| &details.causes)
            .map(|cause| (cause.field.as_str(), cause.message.as_str()))
    }

    /// The field that cannot change, as a JSON pointer. Kubernetes marks these in the message alone.
    pub fn immutable_field(&self) -> Option<String> {
        const WORDINGS: [&str; 7] = [
            "immutable",
            "may not change",
            "cannot change",
            "may not be changed",
            "cannot be changed",
            "can not be changed",
            "updates to statefulset spec",
        ];
        let says_so = |message: &str| WORDINGS.iter().any(|wording| message.contains(wording));
        let field = self.causes().find(|(_, message)| says_so(message)).map_or("spec", |(field, _)| field);
        (self.code() == Some(422) && says_so(&self.to_string()))
            .then(|| format!("/{}", field.replace(['.', '['], "/").replace(']', "")))
    }

    /// For status and logs. A server or a webhook may quote the object, so nothing that it says about a Secret is repeated.
    pub fn about(&self, key: &ObjectKey) -> String {
        match self {
            Self::Refused(status) if key.is_secret() && status.code != 404 => {
                let quota = if self.is_over_quota() { " by a quota" } else { "" };
                let fields: String = self.causes().map(|(field, _)| format!(", in {field}")).collect();
                format!("{key}: refused{quota} with status {}{fields}", status.code)
            }
            _ => format!("{key}: {:.1000}", self.to_string()),
        }
    }
}

pub(super) fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}
