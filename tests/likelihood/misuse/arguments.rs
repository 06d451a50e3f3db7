use hessia::prelude::*;

#[likelihood]
fn not_generic(#[data] y: f64, mu: f64) -> f64 {
    y - mu
}

#[likelihood]
fn no_bound<D>(#[data] y: D, mu: D) -> D {
    mu
}

#[likelihood]
fn no_data<D: Real>(y: D, mu: D) -> D {
    y - mu
}

#[likelihood]
fn no_parameter<D: Real>(#[data] y: D) -> D {
    y
}

#[likelihood]
fn plain_data<D: Real>(#[data] y: f64, mu: D) -> D {
    y - mu
}

#[likelihood]
fn plain_parameter<D: Real>(#[data] y: D, mu: f64) -> D {
    y - mu
}

#[likelihood]
fn unmarked_flag<D: Real>(#[data] y: D, event: bool, mu: D) -> D {
    y - mu
}

#[likelihood]
fn integer_data<D: Real>(#[data] y: u32, mu: D) -> D {
    mu
}

#[likelihood]
fn unknown_domain<D: Real>(#[data(counts)] y: D, mu: D) -> D {
    y - mu
}

#[likelihood]
fn constrained_data<D: Real>(#[data] #[positive] y: D, mu: D) -> D {
    y - mu
}

#[likelihood]
fn scalar_simplex<D: Real>(#[data] y: D, #[simplex] share: D) -> D {
    y - share
}

#[likelihood]
fn unsized_slice<D: Real>(#[data] y: Level, cut: &[D]) -> D {
    cut[0]
}

#[likelihood]
fn unknown_factor<D: Real>(#[data] y: D, #[ordered(z)] cut: &[D]) -> D {
    cut[0]
}

#[likelihood]
fn plain_result<D: Real>(#[data] y: D, mu: D) -> f64 {
    0.0
}

#[likelihood(begin = f)]
fn unknown_option<D: Real>(#[data] y: D, mu: D) -> D {
    y - mu
}

#[derived]
fn constrained_derived<D: Real>(#[positive] scale: D) -> D {
    scale
}

fn main() {}
