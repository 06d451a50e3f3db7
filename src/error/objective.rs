/// Why a point or a function does not suit an objective.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ObjectiveError {
    /// A number was used outside the call, or the thread, that made it.
    #[error(
        "the function used one of its numbers on another thread, or kept one from an earlier call, so its \
         derivatives cannot be followed; compute with `D` on the calling thread only, and store no `D` \
         between calls"
    )]
    ForeignNumber,
    /// One call of the function made more operations than a recording holds.
    #[error(
        "one call of the function made more than {limit} operations; check it for a loop that does not end, \
         or write a sum over rows as a `#[likelihood]`"
    )]
    TooManyOperations {
        /// The most operations in one recording.
        limit: usize,
    },
}
