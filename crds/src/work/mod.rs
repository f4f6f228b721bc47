//! The one unit of work: a named, versioned set of objects for one cluster.

mod content;
mod manifest;
mod object;
mod order;
mod policy;
mod reading;
mod report;

pub use content::*;
pub use manifest::*;
pub use object::*;
pub use order::*;
pub use policy::*;
pub use reading::*;
pub use report::*;
