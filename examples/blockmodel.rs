//! The collapsed likelihood of a dynamic mixed-membership stochastic blockmodel (Olivella, Pratt and Imai, 2022),
//! given its latent groups and states. Here there are two of each.
//!
//! It is a sum over three kinds of rows: the transitions out of a state, a node in a period, and a pair of nodes
//! in a period. They share one table, and each fills only the columns of its kind.

use hessia::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_distr::Beta;
use rand_pcg::Pcg64;

/// The concentration of the Dirichlet prior on the transitions out of a state.
const ETA: f64 = 1.0;
const STATES: [&str; 2] = ["Calm", "Tense"];
/// β by state and group: an intercept, and a slope in the node's wealth.
pub const BETA: [[[f64; 2]; 2]; 2] = [[[0.5, 0.8], [0.0, -0.4]], [[-0.3, 0.2], [0.6, 0.5]]];
/// B by the groups of the sender and of the receiver.
pub const BLOCKS: [[f64; 2]; 2] = [[1.0, -1.5], [-2.0, 0.5]];
/// γ, the slope in the distance between two nodes.
pub const GAMMA: f64 = -0.7;

/// The log-probability of a sequence with these counts, once its Dirichlet shares are integrated out.
fn dirichlet_multinomial<D: Real>(counts: [D; 2], alpha: [D; 2]) -> D {
    let ratio = |alpha: D, count: D| ln_gamma(alpha + count) - ln_gamma(alpha);
    ratio(alpha[0], counts[0]) + ratio(alpha[1], counts[1])
        - ratio(alpha[0] + alpha[1], counts[0] + counts[1])
}

/// `first` and `second` count a node's draws of each group, or the transitions into each state.
#[likelihood]
pub fn blockmodel<D: Real>(
    #[data] edge: Option<bool>,
    #[data(count)] first: Option<D>,
    #[data(count)] second: Option<D>,
    #[unit] theta: Option<D>,
    #[positive] alpha: Option<[D; 2]>,
) -> D {
    match (edge.zip(theta), first.zip(second)) {
        (Some((edge, theta)), _) => if edge { theta } else { 1.0 - theta }.ln(),
        (_, Some(counts)) => dirichlet_multinomial(counts.into(), alpha.unwrap_or([D::from(ETA); 2])),
        _ => D::from(0.0),
    }
}

#[derive(Row, Default)]
struct Term {
    first: Option<u32>,
    second: Option<u32>,
    state: Option<&'static str>,
    wealth: Option<f64>,
    edge: Option<bool>,
    block: Option<String>,
    distance: Option<f64>,
}

impl Term {
    fn counts([first, second]: [u32; 2]) -> Self {
        Self { first: Some(first), second: Some(second), ..Self::default() }
    }
}

/// The rows of the nodes and of the pairs in one period.
fn period(state: usize, random: &mut Pcg64, terms: &mut Vec<Term>) {
    const NODES: usize = 25;
    let wealth: [f64; NODES] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
    let in_second = wealth.map(|wealth| {
        let alpha = BETA[state].map(|[intercept, slope]| (intercept + slope * wealth).exp());
        random.sample(Beta::new(alpha[1], alpha[0]).expect("concentrations are positive"))
    });
    let mut counts = [[0; 2]; NODES];
    for sender in 0..NODES {
        for receiver in (0..NODES).filter(|&receiver| receiver != sender) {
            let [g, h] = [sender, receiver].map(|node| usize::from(random.random_bool(in_second[node])));
            counts[sender][g] += 1;
            counts[receiver][h] += 1;
            let distance = random.random_range(0.0..2.0);
            let edge = Some(random.random_bool((BLOCKS[g][h] + GAMMA * distance).logistic()));
            terms.push(Term {
                edge,
                block: Some(format!("{g}{h}")),
                distance: Some(distance),
                ..Term::default()
            });
        }
    }
    let node =
        |(counts, wealth)| Term { state: Some(STATES[state]), wealth: Some(wealth), ..Term::counts(counts) };
    terms.extend(counts.into_iter().zip(wealth).map(node));
}

/// Fits β, B and γ to a simulated network.
pub fn fit() -> hessia::Result<Fit> {
    let (mut random, mut terms) = (Pcg64::seed_from_u64(8), Vec::new());
    let (mut state, mut transitions) = (0, [[0; 2]; 2]);
    for _ in 0..40 {
        let next = if random.random_bool(0.8) { state } else { 1 - state };
        transitions[state][next] += 1;
        state = next;
        period(state, &mut random, &mut terms);
    }
    terms.extend(transitions.map(Term::counts));
    let model = blockmodel::model().formula("alpha ~ 0 + state + state:wealth");
    model.formula("theta ~ 0 + block + distance").fit(&Table::from_rows(&terms)?)
}

fn main() -> hessia::Result<()> {
    println!("{}", fit()?);
    Ok(())
}
