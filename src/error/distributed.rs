/// The cause.
#[derive(Debug, thiserror::Error)]
pub enum DistributedError {}
