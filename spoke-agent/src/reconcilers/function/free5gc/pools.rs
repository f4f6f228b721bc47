//! The UE pools that free5GC can serve.

use slicefed_crds::{
    problem::{Problem, require},
    spoke::Session,
    values::Cidr,
};

/// Adds a session's pools to `taken`. A pool that overlaps another ends an SMF at start, whatever their DNNs.
pub fn claim(session: &Session, taken: &mut Vec<Cidr>) -> Result<(), Problem> {
    for (field, pool) in ["uePool", "secondUePool"].into_iter().zip(session.pools()) {
        require(!pool.is_ipv6(), field, "must be IPv4: free5GC gives UEs no IPv6 addresses")?;
        if let Some(other) = taken.iter().find(|other| other.overlaps(pool)) {
            return Err(Problem::at(field, format!("{pool} overlaps {other}, which this function also uses")));
        }
        taken.push(pool);
    }
    Ok(())
}
