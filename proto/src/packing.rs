//! Compression, optionally against an earlier version, so that an edit travels as a difference.

use std::io::{self, Read, Write};

use slicefed_crds::limits;
use zstd::stream::{read::Decoder, write::Encoder};

/// Compresses `text`. Unpacking needs the same `base`, which may be empty.
pub fn pack(text: &str, base: &str) -> Vec<u8> {
    let compress = || {
        let mut encoder = Encoder::with_ref_prefix(Vec::new(), 1, base.as_bytes())?;
        encoder.set_pledged_src_size(Some(text.len() as u64))?;
        encoder.include_checksum(true)?;
        if base.len() > 32 << 10 {
            // The window must reach from the end of the text to the start of the base.
            encoder.window_log((text.len() + base.len()).next_power_of_two().ilog2())?;
            encoder.long_distance_matching(true)?;
        }
        encoder.write_all(text.as_bytes())?;
        encoder.finish()
    };
    compress().expect("compressing in memory does not fail")
}

pub fn unpack(packed: &[u8], base: &str) -> io::Result<String> {
    let mut text = String::new();
    let mut limited = Decoder::with_ref_prefix(packed, base.as_bytes())?.take(limits::MESSAGE_BYTES as u64);
    limited.read_to_string(&mut text)?;
    if limited.limit() == 0 { Err(io::Error::other("the content is over the size limit")) } else { Ok(text) }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_small_edit_of_a_mebibyte_packs_small() {
        let noise = std::iter::successors(Some(1u64), |n| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1)));
        let base: String = noise.take(1 << 17).map(|n| format!("{:08x}", n >> 32)).collect();
        let edited = format!("{}an edit{}", &base[..500_000], &base[500_010..]);
        let packed = pack(&edited, &base);
        assert!(packed.len() < 2048, "{} bytes", packed.len());
        assert_eq!(unpack(&packed, &base).unwrap(), edited);
        assert!(unpack(&packed, &base.replace('a', "b")).is_err(), "a wrong base must not give wrong content");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn content_survives_and_a_cut_is_noticed(base: String, added: String, cut: prop::sample::Index) {
            let text = format!("{added}{base}");
            let packed = pack(&text, &base);
            prop_assert_eq!(unpack(&packed, &base).unwrap(), text);
            prop_assert!(unpack(&packed[..1 + cut.index(packed.len() - 1)], &base).is_err());
        }
    }
}
