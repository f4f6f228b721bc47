//! A work's record: its order, content and inventory, compressed into Secrets.
//!
//! A record too large for one Secret continues in others, which are named by its hash and written
//! first. Replacing the first Secret is then the one step that changes the record.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use slicefed_crds::{
    hub::Id,
    work::{Content, ObjectKey, ObjectRef, Revision, Terms},
};
use slicefed_proto::packing::{pack, unpack};

use super::Held;
use crate::{
    backoff::until_done,
    kubernetes::{Data, Result, Secrets},
};

const CLASS: &str = "work";
/// Raise it when an older agent would misread what the agent keeps in its Secrets.
pub const FORMAT: &[u8] = b"1";
/// A Secret holds 1 MiB.
const PART_BYTES: usize = 900 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    pub work: Id,
    pub revision: Revision,
    pub is_removal: bool,
    pub is_settled: bool,
    pub terms: Terms,
    pub retired: Vec<ObjectRef>,
}

impl Record {
    pub fn of(id: &Id, Held { revision, is_removal, desired }: &Held) -> Self {
        let (terms, retired) = (desired.terms.clone(), desired.retired.clone());
        Self {
            work: id.clone(),
            revision: *revision,
            is_removal: *is_removal,
            is_settled: desired.is_settled,
            terms,
            retired,
        }
    }
}

fn name(work: &Id) -> String {
    format!("work-{}-{:.12}", work.name, blake3::hash(work.to_string().as_bytes()).to_hex())
}

pub(super) fn key(work: &Id) -> ObjectKey {
    ObjectKey::new("v1", "Secret", "", &name(work))
}

pub fn check_format(name: &str, data: &Data) -> anyhow::Result<()> {
    let format = data.get("format").map_or(FORMAT, Vec::as_slice);
    ensure!(
        format == FORMAT,
        "the Secret {name} has format {}; use the newer agent that wrote it",
        String::from_utf8_lossy(format)
    );
    Ok(())
}

/// The Secrets that one work's record occupies.
#[derive(Default)]
pub(super) struct Shelf {
    exists: bool,
    parts: Vec<String>,
}

impl Shelf {
    pub async fn write(&mut self, secrets: &Secrets, record: &Record, content: &Content) -> Result<()> {
        let packed = pack(&format!("{}\n{}", serde_json::json!(record), content.encode()), "");
        let (name, (first, rest)) = (name(&record.work), packed.split_at(packed.len().min(PART_BYTES)));
        let mut parts = Vec::new();
        for (index, bytes) in rest.chunks(PART_BYTES).enumerate() {
            let part = format!("{name}-{:.12}-{index}", blake3::hash(&packed).to_hex());
            self.parts.push(part.clone());
            secrets.write(&part, CLASS, &[("part", bytes)], false).await?;
            parts.push(part);
        }
        secrets
            .write(
                &name,
                CLASS,
                &[("format", FORMAT), ("record", first), ("parts", parts.join(" ").as_bytes())],
                self.exists,
            )
            .await?;
        self.exists = true;
        self.keep_only(secrets, parts).await
    }

    pub async fn clear(&mut self, secrets: &Secrets, work: &Id) -> Result<()> {
        secrets.delete(&name(work)).await?;
        self.exists = false;
        self.keep_only(secrets, Vec::new()).await
    }

    async fn keep_only(&mut self, secrets: &Secrets, parts: Vec<String>) -> Result<()> {
        for old in self.parts.iter().filter(|old| !parts.contains(old)) {
            secrets.delete(old).await?;
        }
        self.parts = parts;
        Ok(())
    }
}

pub(super) async fn read_all(secrets: &Secrets) -> anyhow::Result<Vec<(Record, Content, Shelf)>> {
    let all = until_done("read the records", || secrets.read_all(CLASS)).await;
    let (heads, mut parts): (BTreeMap<_, _>, BTreeMap<_, _>) =
        all.into_iter().partition(|(_, data)| !data.contains_key("part"));
    let mut records = Vec::new();
    for (name, data) in heads {
        check_format(&name, &data)?;
        match assemble(data, &mut parts) {
            Ok(record) => records.push(record),
            // Its objects are left as they are, and the hub sends the work again.
            Err(error) => tracing::error!(secret = name, "skipping a damaged record: {error}"),
        }
    }
    // What a write that was cut short left behind.
    for part in parts.keys() {
        until_done("tidy the records", || secrets.delete(part)).await;
    }
    Ok(records)
}

fn assemble(mut head: Data, parts: &mut BTreeMap<String, Data>) -> anyhow::Result<(Record, Content, Shelf)> {
    let mut packed = head.remove("record").context("it is empty")?;
    let names: Vec<String> =
        String::from_utf8(head.remove("parts").unwrap_or_default())?.split_whitespace().map(str::to_owned).collect();
    for name in &names {
        packed.extend(
            parts
                .remove(name)
                .and_then(|mut part| part.remove("part"))
                .with_context(|| format!("its part {name} is missing"))?,
        );
    }
    let text = unpack(&packed, "")?;
    let (record, content) = text.split_once('\n').context("it has no content")?;
    Ok((serde_json::from_str(record)?, Content::decode(content)?, Shelf { exists: true, parts: names }))
}
