use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::output::Data;

const SLICE: &str = include_str!("../../../examples/slice.yaml");
const BUNDLE: &str = include_str!("../../../examples/bundle.yaml");

fn read_as(bytes: &[u8], namespace: &str, explicit: bool) -> Result<Input> {
    Input::parse(vec![Source::decode("f".into(), bytes)], Tenant { name: &namespace.parse().unwrap(), explicit })
}

fn read(text: impl AsRef<[u8]>) -> Result<Input> {
    read_as(text.as_ref(), "default", false)
}

fn error(text: impl AsRef<[u8]>) -> String {
    read(text).err().expect("it is refused").to_string()
}

/// The one document of a text, before validation.
fn value(text: &str) -> Value {
    let (source, budget) = (Source::decode("f".into(), text.as_bytes()), AliasBudget::default());
    let trees: Vec<_> = split::documents(&source, &budget).collect::<Result<_, _>>().expect(text);
    assert_eq!(trees.len(), 1, "{text}");
    resolve::document(&trees[0])
}

fn cluster(name: impl std::fmt::Display) -> String {
    format!("---\napiVersion: slicefed.dev/v1alpha1\nkind: Cluster\nmetadata:\n  name: {name}\n")
}

#[test]
fn every_way_to_save_a_file_reads_like_the_clean_one() {
    let clean = format!("{SLICE}---\n{BUNDLE}");
    let (slice, bundle) = (value(SLICE), value(BUNDLE));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [slice, bundle]});
    let marked = format!("\u{feff}{clean}");
    let forms: [Vec<u8>; 10] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.replace('\n', "\r\n").into(),
        format!("---\n{}---\n{SLICE}...\n---\n---\n{BUNDLE}---", "# note\n".repeat(200)).into(),
        format!("{slice}\n---\n{bundle}").into(),
        format!("{slice:#}\n{bundle}").into(),
        format!("{list:#}").replace("  ", "\t").into(),
        Data::Yaml.render(&list).unwrap().into(),
        clean.replace("{name: site}", "{<<: {name: *site}}").replace("namespace: site", "namespace: &site site").into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(read(form).unwrap().documents, read(&clean).unwrap().documents, "form {index}");
    }
}

#[test]
fn own_keys_win_over_merged_ones_and_earlier_merges_over_later() {
    let merged = value("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b]}");
    assert_eq!(merged["c"], json!({"x": 0, "y": 1, "z": 2}));
}

#[test]
fn own_fields_keep_what_was_typed() {
    for text in ["01", "000010", "1e3456", "12e345", "1e3", "no", "1.10", "0x1f", "1_0", "+1", "-0", ".inf"] {
        assert_eq!(value(&format!("spec: {{a: {text}}}"))["spec"]["a"], text);
    }
    assert_eq!(value("a: [0, -7, 1.5, true, ~, '1', !!str 2]")["a"], json!([0, -7, 1.5, true, null, "1", "2"]));
}

#[test]
fn kubernetes_fields_read_as_with_kubectl_but_keep_identifiers() {
    let typed = "{defaultMode: 0644, mode: 0400, on: yes, off: Off, a: 1.10, b: 1e3, c: 0x1f, d: 0644, e: 1e999, \
                 f: 123456789012345678901, sd: 123e45, mcc: 208, mnc: [01, 10]}";
    let meant = json!({
        "defaultMode": 420, "mode": 256, "on": true, "off": false, "a": 1.1, "b": 1000.0, "c": 31, "d": "0644",
        "e": "1e999", "f": "123456789012345678901", "sd": "123e45", "mcc": "208", "mnc": ["01", "10"]
    });
    let patch = "{path: /a, value: *m}, {path: /a/mode, value: 0644}, {path: /a/mnc, value: 10}";
    let text =
        format!("spec: {{manifests: [&m {typed}], overrides: [{{mergePatch: *m, jsonPatch: [{patch}]}}], own: *m}}");
    let spec = &value(&text)["spec"];
    let patched = |index: usize| &spec["overrides"][0]["jsonPatch"][index]["value"];
    assert_eq!([&spec["manifests"][0], &spec["overrides"][0]["mergePatch"], patched(0)], [&meant; 3]);
    assert_eq!((patched(1), patched(2)), (&json!(420), &json!("10")));
    assert_eq!(spec["own"]["on"], "yes", "an alias is read by the rules of the place where it is used");
}

#[test]
fn every_bad_document_is_reported_with_its_line() {
    let documents = [
        SLICE.replace("dnn:", "dnnn:"),
        "a: 1\na: 2\n".into(),
        BUNDLE.replace("{ntp: ntp.north.example}", "\n        port: 123"),
        "a:\n\tb: hunter2\n".into(),
        cluster("a")[4..].into(),
        cluster("a")[4..].into(),
    ];
    let report = error(documents.join("---\n"));
    let starts = [
        "f:9: spec.dnnn: unknown field `dnnn`; did you mean `dnn`?",
        "f:16: duplicate key `a`, also on line 15",
        "f:40: spec.manifests[0].data.port: must be text",
        "f:46: YAML does not allow a tab",
        "f:56: metadata.name: cluster/a is also at f:48",
    ];
    assert_eq!(report.lines().count(), starts.len(), "{report}");
    assert!(report.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{report}");
    assert!(!report.contains("hunter2"));
}

#[test]
fn a_refusal_from_the_hub_points_at_the_nearest_field() {
    let input = read(format!("{}\n{:#}", value(&cluster("a")), value(SLICE))).unwrap();
    let refusal = Refusal { document: 1, problem: Problem::at("metadata.labels.absent", "no") };
    assert_eq!(input.check_refusals(&[refusal]).unwrap_err().to_string(), "f:5: metadata.labels.absent: no");
}

#[test]
fn unreadable_or_empty_input_is_refused() {
    assert!(error(b"a: 1\nb: \xe4\n").starts_with("f:2: this is not UTF-8"));
    assert!(error(b"a\0:\0").starts_with("f:1: this is not UTF-8"));
    for pasted in ["a: 1\nb:\u{a0}2\nc: 3", "a:\n\u{a0}\u{a0}b: 1", "a:\n  b:\u{a0}2"] {
        assert!(error(pasted).starts_with("f:2: a no-break space"), "{}", error(pasted));
    }
    assert!(error("```yaml\na: 1\n```").starts_with("f:1: this line is a Markdown code fence"));
    assert!(error("a: !secret b").contains("tag"));
    assert!(error("a: &a [*a]").contains("own anchor"));
    for empty in ["", "---\n# nothing\n---\n", "{kind: List, items: []}"] {
        assert_eq!(error(empty), "there are no documents in f");
    }
}

#[test]
fn the_namespace_comes_from_the_command_unless_the_document_has_one() {
    let named = SLICE.replace("  name: factory", "  name: factory\n  namespace: acme");
    let input = read_as(format!("{SLICE}---\n{named}{}", cluster("a")).as_bytes(), "lab", false).unwrap();
    let sent = |json: &Vec<u8>| serde_json::from_slice::<Value>(json).unwrap()["metadata"]["namespace"].clone();
    assert_eq!(input.encoded.iter().map(sent).collect::<Value>(), json!(["lab", "acme", null]));
    let mismatch = read_as(named.as_bytes(), "lab", true).err().unwrap().to_string();
    assert!(mismatch.starts_with("f:5: metadata.namespace: is acme, but -n says lab"), "{mismatch}");
}

#[test]
fn limits_are_named_when_they_are_passed() {
    let level = |n: usize| format!("a{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    assert!(error(format!("a0: &a0 []\n{}", (0..30).map(level).collect::<String>())).contains("limit of 64 MiB"));
    let chain: String = (0..200).map(|n| format!("a{}: &a{} [*a{n}]\n", n + 1, n + 1)).collect();
    for deep in ["[".repeat(100_000), "- ".repeat(100_000), format!("a0: &a0 []\n{chain}")] {
        assert!(error(deep).contains("limit of 100 levels"));
    }
    assert!(error("--- a\n".repeat(limits::APPLY_DOCUMENTS + 1)).contains("limit of 10000 documents"));
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(limits::APPLY_BYTES as u64 + 1).unwrap();
    assert!(files::read(&[large.path().into()], false).err().unwrap().to_string().contains("limit of 64 MiB"));
}

#[test]
fn two_thousand_documents_and_a_sixteen_mebibyte_bundle_are_read() {
    assert_eq!(read((0..2000).map(cluster).collect::<String>()).unwrap().documents.len(), 2000);
    let data = "x".repeat(1 << 20);
    let map =
        |n| format!("    - {{apiVersion: v1, kind: ConfigMap, metadata: {{name: m{n}}}, data: {{a: '{data}'}}}}\n");
    assert!(read(format!("{BUNDLE}{}", (0..16).map(map).collect::<String>())).unwrap().encoded[0].len() > 16 << 20);
}

#[test]
fn a_folder_is_read_in_order_and_its_folders_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("c")).unwrap();
    for name in ["d.json", "b.YML", "a.yaml", "notes.txt", ".#a.yaml", "c/e.yaml"] {
        std::fs::write(folder.path().join(name), name).unwrap();
    }
    let texts = |recursive| -> Vec<_> {
        files::read(&[folder.path().into()], recursive).unwrap().into_iter().map(|file| file.text.unwrap()).collect()
    };
    assert_eq!(texts(false), ["a.yaml", "b.YML", "d.json"]);
    assert_eq!(texts(true), ["a.yaml", "b.YML", "c/e.yaml", "d.json"]);
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || {
        prop_oneof![
            "(?s).{0,8}",
            "[0-9exob_.+-]{1,6}",
            "(a|b| |\t|\n|\n|#|:|-|---|\u{85}|\u{2028}){0,10}",
            "no|y|null|~|<<|sd|mode|value|path|k{1100}",
        ]
    };
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 24, 4, move |inner| {
        let map = prop::collection::vec((text(), inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), map]
    })
}

proptest! {
    #![proptest_config(crate::tests::seeded())]

    #[test]
    fn printed_yaml_reads_back_the_same(inner in any_value()) {
        let document = json!({"spec": {"manifests": [inner], "own": inner}});
        prop_assert_eq!(value(&Data::Yaml.render(&document).unwrap()), document);
    }

    #[test]
    fn printed_json_keeps_any_text(key in "(?s).{0,8}", text in "(?s).{0,20}") {
        let document = json!({key: text});
        prop_assert_eq!(&value(&document.to_string()), &document);
        prop_assert_eq!(value(&Data::Json.render(&document).unwrap()), document);
    }

    #[test]
    fn an_own_field_prints_as_it_was_typed(text in "[0-9exob_.+-]{1,24}|-?[0-9]{1,22}(\\.[0-9]{1,20})?") {
        match scalars::strict(&text) {
            Value::Number(number) => prop_assert_eq!(scalars::decimal(&number), text),
            other => prop_assert_eq!(other, text),
        }
    }

    #[test]
    fn damaged_input_is_read_or_refused_without_a_panic(at: prop::sample::Index, damage in "[\\[\\]{}&*!|>'\"%#:,?<\t\n -]{1,6}") {
        let mut text = format!("{SLICE}---\n{BUNDLE}");
        text.insert_str(at.index(text.len()), &damage);
        if let Err(error) = read(text) {
            prop_assert!(error.is::<Faults>(), "{error}");
        }
    }
}
