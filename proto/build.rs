use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=slicefed");
    let files = protox::compile(["slicefed/v1/admin.proto", "slicefed/v1/agent.proto"], ["."])?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), files.encode_to_vec())?;
    tonic_prost_build::configure().bytes(".slicefed.v1.Put.packed").compile_fds(files)?;
    Ok(())
}
