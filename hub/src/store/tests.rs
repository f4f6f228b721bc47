use std::{fs, path::Path};

use jiff::Timestamp;
use serde_json::json;
use slicefed_crds::hub::Document;
use slicefed_planner::state::Token;

use super::{backend::CHUNK_BYTES, *};

const SECRET: [u8; 32] = [7; 32];
const MARKER: &str = "marker-of-a-secret";
const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn open(folder: &Path) -> anyhow::Result<(Store, World)> {
    Store::open(Box::new(Embedded::open(folder)?), &SECRET)
}

fn bundle(text: &str) -> Vec<Document> {
    let manifests = json!([
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": MARKER}},
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"key": text}},
    ]);
    let spec = json!({"placement": {"clusterSelector": {}}, "manifests": manifests});
    vec![Document::parse(json!({"apiVersion": "slicefed.dev/v1alpha1", "kind": "FleetBundle", "metadata": {"name": "b"}, "spec": spec})).unwrap()]
}

/// A store with `clusters` members and one bundle on them all.
fn filled(folder: &Path, clusters: u8, text: &str) -> (Store, World) {
    let (mut store, empty) = open(folder).unwrap();
    let mut world = empty.clone();
    world.start(NOW);
    for index in 0..clusters {
        let token = Token {
            cluster: format!("c{index}").parse().unwrap(),
            expires: Timestamp::MAX,
            replace: false,
            used_by: None,
        };
        world.issue_token(&[index], token, Default::default(), "", NOW).unwrap();
        world.join(&[index], Digest([index; 16]), &index.to_string(), NOW).unwrap();
    }
    world.apply(bundle(text), "", NOW).unwrap();
    store.commit(&empty, &world).unwrap();
    (store, world)
}

fn assert_reopens_as(folder: &Path, world: &World) {
    let (store, loaded) = open(folder).unwrap();
    let difference = records::between(&loaded, world, &mut Batch::new(&store.blobs, false));
    assert_eq!(difference.into_iter().map(|(key, _)| key).collect::<Vec<_>>(), Vec::<String>::new());
    for (id, work) in &world.works {
        assert_eq!(*loaded.objects[id].spec, *world.objects[id].spec);
        for (cluster, site) in &work.sites {
            assert!(loaded.works[id].sites[cluster].current.content.encode() == site.current.content.encode());
        }
    }
}

#[test]
fn content_is_stored_once_and_sealed() {
    let folder = tempfile::tempdir().unwrap();
    let (store, world) = filled(folder.path(), 20, &"x".repeat(3 * CHUNK_BYTES));
    assert!(store.appended_bytes < 4 * CHUNK_BYTES, "{} bytes for 20 clusters", store.appended_bytes);
    drop(store);
    assert_reopens_as(folder.path(), &world);
    let file = String::from_utf8_lossy(&fs::read(folder.path().join("store.redb")).unwrap()).into_owned();
    for plain in [MARKER, "bWFya2VyLW9mLWEtc2VjcmV0", "ConfigMap"] {
        assert!(!file.contains(plain), "{plain} is readable");
    }
}

#[test]
fn tidying_keeps_what_is_live_and_drops_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let (mut store, mut world) = filled(folder.path(), 2, "first");
    let first = world.objects.values().next_back().unwrap().spec.digest;
    for round in 0..=slicefed_crds::limits::HISTORY {
        let before = world.clone();
        world.apply(bundle(&round.to_string()), "", NOW).unwrap();
        store.commit(&before, &world).unwrap();
    }
    assert!(store.blobs.read(first).is_ok());
    store.appended_bytes = LOG_BYTES;
    store.tidy(&world).unwrap();
    assert!(store.blobs.read(first).is_err());

    let before = world.clone();
    world.apply(bundle("first"), "", NOW).unwrap();
    store.commit(&before, &world).unwrap();
    drop(store);
    assert_reopens_as(folder.path(), &world);
}

#[test]
fn blobs_that_end_on_a_chunk_boundary_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let (mut store, _) = open(folder.path()).unwrap();
    for size in [0, CHUNK_BYTES - 1, CHUNK_BYTES, 2 * CHUNK_BYTES] {
        let mut batch = Batch::new(&store.blobs, false);
        let blob = batch.add("test", &vec![1; size]);
        let written = batch.finish();
        store.swap_head(blob, written).unwrap();
        assert_eq!(store.blobs.read(blob).unwrap().len(), size);
    }
}

#[test]
fn a_commit_on_a_stale_head_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (mut store, world) = filled(folder.path(), 1, "kept");
    let mut edited = world.clone();
    edited.apply(bundle("lost"), "", NOW).unwrap();
    store.head.as_mut().unwrap().0.push(b' ');
    assert!(store.commit(&world, &edited).is_err());
    drop(store);
    assert_reopens_as(folder.path(), &world);
}

#[test]
fn a_wrong_key_or_a_newer_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (head, _) = filled(folder.path(), 1, "text").0.head.unwrap();
    let refusal = Store::open(Box::new(Embedded::open(folder.path()).unwrap()), &[8; 32]).err().unwrap();
    assert!(refusal.to_string().contains("does not decrypt"), "{refusal}");

    Embedded::open(folder.path()).unwrap().commit(&[], Some(&head), br#"{"format": 2}"#).unwrap();
    assert!(open(folder.path()).err().unwrap().to_string().contains("it has format 2"));
}

#[test]
fn missing_content_is_an_error_and_never_an_empty_work() {
    let folder = tempfile::tempdir().unwrap();
    let lost = filled(folder.path(), 1, "text").1.works.values().next().unwrap().sites["c0"].current.content.digest;
    Embedded::open(folder.path()).unwrap().retain(&|blob| blob != lost).unwrap();
    assert!(format!("{:#}", open(folder.path()).err().unwrap()).contains("is missing"));
}
