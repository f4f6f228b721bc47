//! Input that is wrong, awkward or large.

use std::fs;

use serde_json::{Value, json};
use slicefed_crds::limits;
use slicefed_tests::{Fleet, eventually, eventually_equal, manifests::*};

use super::slices::configuration;

const UNQUOTED: &str = "\
apiVersion: slicefed.dev/v1alpha1
kind: MobileCore
metadata: {name: second}
spec:
  plmns: [{mcc: 001, mnc: 01}]
  nrfUri: http://nrf.invalid:7777
  exposure: ClusterIP
---
apiVersion: slicefed.dev/v1alpha1
kind: NetworkIntent
metadata: {name: digits}
spec:
  core: second
  template: embb
  snssai: {sd: 000010}
  dnn: digits
  placement: {clusterSelector: {}}
";

#[test]
fn a_bad_apply_stores_nothing_and_a_good_one_keeps_its_digits() {
    let fleet = Fleet::bare(1);
    let file = fleet.folder.path().join("input.yaml");
    let apply = |text: &str| {
        fs::write(&file, text).unwrap();
        fleet.attempt(&format!("apply -f {}", file.display()), "")
    };
    let before = fleet.run("get all -o name");
    for (right, wrong, place, fix) in [
        ("dnn:", "dnnn:", "input.yaml:16: spec.dnnn", "did you mean `dnn`"),
        ("dnn: digits", "dnn: [a]", "input.yaml:16: spec.dnn", "expected"),
        ("000010", "00010", "input.yaml:15: spec.snssai.sd", "hex digits"),
        // Only the hub can know this one.
        ("embb", "embbb", "input.yaml:14: spec.template", "did you mean embb"),
    ] {
        let ran = apply(&UNQUOTED.replace(right, wrong));
        assert!(ran.stderr.contains(fix), "{ran:?}");
        ran.refused(place);
    }

    let deep = (0..limits::NESTING).fold(json!(1), |inner, _| json!([inner]));
    apply(&with(bundle("deep", []), json!({"manifests": deep})).to_string()).refused("nested deeper");
    apply(&bundle("wide", [config_map("a", &"x".repeat(limits::OBJECT_BYTES))]).to_string()).refused("3 MiB");
    fleet.attempt("apply -f -", &"#".repeat(limits::APPLY_BYTES + 1)).refused("64 MiB");
    assert_eq!(fleet.run("get all -o name"), before);

    apply(UNQUOTED).succeeded();
    let file: Value = serde_saphyr::from_str(&configuration(&fleet, "central-1", "digits", "smf")).unwrap();
    assert!(
        [r#""mcc":"001""#, r#""mnc":"01""#, r#""sd":"000010""#].iter().all(|field| file.to_string().contains(field)),
        "{file}"
    );
    let untidy = format!("\u{feff}# saved on Windows\n---\n---\n{UNQUOTED}---\n")
        .replace("{name: digits}", "{name: &name digits}")
        .replace("dnn: digits", "dnn: *name")
        .replace('\n', "\r\n");
    assert_eq!(apply(&untidy).succeeded().matches("unchanged").count(), 2);
}

#[test]
fn a_bundle_of_sixteen_mebibytes_arrives_outlives_its_agent_and_is_edited_by_difference() {
    let fleet = Fleet::bare(1);
    let cluster = fleet.cluster("central-1");
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = || (0..1 << 14).map(|_| format!("{:031x}\n", random.u128(..) >> 4)).collect::<String>();
    let mut files: Vec<_> = (0..32).map(|_| noise()).collect();
    let large = |files: &[String]| {
        bundle("large", files.iter().zip(0..).map(|(file, n)| config_map(&format!("part-{n}"), file)))
    };
    let holds = |n: usize, file: &str| cluster.get(&format!("configmaps default/part-{n}"))["data"]["key"] == file;
    let sent = || fleet.ops("hub-1").metric("slicefed_hub_content_sent_bytes_total").unwrap();
    fleet.apply_until_ready(&large(&files));
    assert!(files.iter().enumerate().all(|(n, file)| holds(n, file)));
    let whole = sent();
    assert!(whole > 7e6, "{whole}");

    fleet.kill("agent-central-1");
    fleet.wait("bundle/large", "condition=Ready=Unknown");
    cluster.delete("configmaps default/part-31");
    fleet.start("agent-central-1");
    eventually("it is repaired", || holds(31, &files[31]));
    fleet.wait_ready("bundle/large");
    assert_eq!(sent(), whole, "the agent's own record is enough");

    files[16].insert_str(3200, "one more line\n");
    fleet.apply_until_ready(&large(&files));
    assert!(holds(16, &files[16]));
    assert!(sent() - whole < 16_384.0, "the edit cost {} bytes", sent() - whole);
}

#[test]
fn two_thousand_documents_are_applied_at_once() {
    let fleet = Fleet::bare(1);
    let documents =
        (0..2000).map(|n| format!("--- {}\n", bundle(&format!("b{n}"), [config_map(&format!("c{n}"), "1")])));
    assert_eq!(
        fleet.attempt("apply -f -", &documents.collect::<String>()).succeeded().matches("created").count(),
        2000
    );
    eventually_equal(|| fleet.json("get cluster/central-1")["status"]["summary"]["ready"].take(), 2000);
    assert_eq!(fleet.cluster("central-1").list("configmaps default/").len(), 2000);
}
