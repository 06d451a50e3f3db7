//! Recording one call of a function, and running the record forwards and backwards.

mod record;

pub(crate) use record::{Guard, Node, Recording, record};
pub use record::{Recorded, Trace};
