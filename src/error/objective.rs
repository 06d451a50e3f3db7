/// Why a point or a function does not suit an objective.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ObjectiveError {
    /// A point, a vector or a list of bounds has the wrong number of entries.
    #[error("the {what} has {given} numbers, but there are {expected} variables; give one for each")]
    WrongLength {
        /// Which argument.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The number of variables.
        expected: usize,
    },
    /// The function indexes past the end of the point.
    #[error(
        "the point has {given} numbers, but the function reads at least {needed}; give one for each variable"
    )]
    TooShort {
        /// The length of the point.
        given: usize,
        /// The least length that covers the index.
        needed: usize,
    },
    /// A flat list was given for variables whose type does not say how to divide it.
    #[error(
        "a flat list of numbers does not settle the shape of these variables; give the point as the function's \
         own `Parameters` struct"
    )]
    UnknownShape,
    /// A covariance or correlation matrix is not square.
    #[error("`{name}` is a covariance or correlation matrix, so it must be square")]
    NotSquare {
        /// The parameter.
        name: String,
    },
    /// A start breaks the constraint on a parameter.
    #[error(
        "`{name}` must be {constraint}, but {}; give a start that is",
        value.map_or("its start is not".to_owned(), |value| format!("starts at {value:?}"))
    )]
    OutsideConstraint {
        /// The parameter.
        name: String,
        /// Its start, if it is one number.
        value: Option<f64>,
        /// What it must be.
        constraint: String,
    },
    /// No variable has this name.
    #[error(
        "there is no variable `{name}`{}",
        nearest.iter().map(|nearest| format!("; did you mean `{nearest}`?")).collect::<String>()
    )]
    NoSuchName {
        /// The name asked for.
        name: String,
        /// The most similar name that exists.
        nearest: Option<String>,
    },
    /// No variable has this index.
    #[error("there is no variable {index}: the point has {len}, counted from 0")]
    NoSuchIndex {
        /// The index asked for.
        index: usize,
        /// The number of variables.
        len: usize,
    },
    /// Bounds, or a fixed value, leave a variable no value.
    #[error(
        "no value of `{name}` from {lower:?} to {upper:?} is allowed; check the order of the limits, and that \
         they agree with its constraint and its other bounds"
    )]
    EmptyBounds {
        /// The variable.
        name: String,
        /// The lower limit asked for.
        lower: f64,
        /// The upper limit asked for.
        upper: f64,
    },
    /// Part of a vector whose entries constrain each other was fixed or bounded.
    #[error(
        "`{name}` must be {constraint}, so its entries cannot be bounded or fixed one by one; fix all or none"
    )]
    TiedTogether {
        /// The parameter.
        name: String,
        /// What ties its entries.
        constraint: String,
    },
    /// The function, or a derivative, is NaN at the point asked for.
    #[error("{quantity} is not defined at this point; check that the function is defined and smooth there")]
    Undefined {
        /// Such as "the value" or "the derivative in `x[1]`".
        quantity: String,
    },
    /// A dense matrix of derivatives would take too much memory.
    #[error(
        "a dense {rows} × {columns} matrix of derivatives has more than {limit} entries; use `hessian_vector`, or a \
         solver that needs no matrix, such as L-BFGS"
    )]
    TooLarge {
        /// Its rows.
        rows: usize,
        /// Its columns.
        columns: usize,
        /// The most entries allowed.
        limit: usize,
    },
    /// A function of residuals returned different numbers of them.
    #[error("the function returned {first} residuals and then {then}; return the same number at every point")]
    ResidualCount {
        /// How many at first.
        first: usize,
        /// How many later.
        then: usize,
    },
    /// The function is not a function of its arguments alone.
    #[error(
        "the function is impure: it gave {first:?} and then {then:?} at the same point; draw random numbers once, \
         outside it, and let it read nothing that changes"
    )]
    Impure {
        /// One value.
        first: f64,
        /// Another at the same point.
        then: f64,
    },
    /// Paths were to be plotted in other than two variables.
    #[error("paths need a history of points with 2 variables, not {variables}; use `plot_convergence`")]
    NotPlanar {
        /// The number of variables, or 0 if the histories are empty.
        variables: usize,
    },
    /// A plot could not be written.
    #[error("cannot write the plot to {}: {source}", path.display())]
    PlotNotSaved {
        /// The file.
        path: std::path::PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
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

impl ObjectiveError {
    /// Fails unless `what` has one number for each variable.
    pub(crate) fn check_length(what: &'static str, given: usize, expected: usize) -> super::Result<()> {
        if given == expected { Ok(()) } else { Err(Self::WrongLength { what, given, expected }.into()) }
    }
}
