use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{from_value, json};

use super::*;

#[test]
fn identifiers_are_normalised_and_keep_their_digits() {
    assert_eq!(&*"00000A".parse::<Sd>().unwrap(), "00000a");
    assert_eq!(&*"Factory.Net".parse::<Dnn>().unwrap(), "factory.net");
    assert_ne!("01".parse::<Mnc>(), "001".parse::<Mnc>());
    assert_eq!(&*from_value::<Mcc>(json!(208)).unwrap(), "208");
}

#[test]
fn a_number_that_lost_its_zeros_is_refused() {
    assert!(from_value::<Mnc>(json!(1)).unwrap_err().to_string().contains("in quotes"));
    assert!(from_value::<Sd>(json!(10)).is_err());
    assert!(from_value::<Sd>(json!(1e3)).is_err());
}

#[test]
fn bad_values_name_their_fix() {
    assert!("FFFFFF".parse::<Sd>().unwrap_err().contains("leave `sd` out"));
    assert!("10.64.0.1/16".parse::<Cidr>().unwrap_err().contains("10.64.0.0/16"));
    assert!(from_value::<Tac>(json!(1 << 24)).is_err());
    for rate in ["100", "100 MBps", "0.5 bps", "-1 Mbps", "99999999999 Tbps", " Mbps"] {
        assert!(rate.parse::<BitRate>().is_err(), "{rate}");
    }
    for portion in ["0", "0%", "101%", "half"] {
        assert!(portion.parse::<Portion>().is_err(), "{portion}");
    }
    assert!(format!("{}.{}", "a".repeat(50), "b".repeat(49)).parse::<Dnn>().is_err());
    assert!("30".parse::<Period>().is_err());
}

#[test]
fn rates_and_quantities_are_exact() {
    assert_eq!("1.5 Gbps".parse(), Ok(BitRate(1_500_000_000)));
    assert_eq!("64kbps".parse(), Ok(BitRate(64_000)));
    assert_eq!(parse_quantity("3500m"), Some(3500));
    assert_eq!(parse_quantity("1.5Gi"), Some(1_610_612_736_000));
    assert_eq!(parse_quantity("12e3"), Some(12_000_000));
    assert_eq!(parse_quantity("4Xi"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn printed_values_parse_back(bits: u64, seconds in 0u32..30_000_000, start: u32, power in 2u32..24) {
        prop_assert_eq!(BitRate(bits).to_string().parse(), Ok(BitRate(bits)));
        prop_assert_eq!(Period::seconds(seconds).to_string().parse(), Ok(Period::seconds(seconds)));
        let cidr = Cidr::spanning(u64::from(start >> power << power), 1 << power).unwrap();
        prop_assert_eq!(cidr.to_string().parse(), Ok(cidr));
    }

    #[test]
    fn no_text_makes_a_parser_panic_or_change_its_mind(text in "[0-9a-fA-F.:/% eEKMGibps+éh-]{0,24}") {
        fn stable<T: std::str::FromStr + ToString + PartialEq>(text: &str) -> bool {
            text.parse::<T>().ok().is_none_or(|value| value.to_string().parse::<T>().ok() == Some(value))
        }
        prop_assert!(stable::<Sd>(&text) && stable::<Dnn>(&text) && stable::<BitRate>(&text) && stable::<Cidr>(&text));
        prop_assert!(stable::<Period>(&text) && stable::<Portion>(&text) && stable::<TimeOfDay>(&text));
        parse_quantity(&text);
    }
}
