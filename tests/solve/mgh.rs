//! The 35 problems of Moré, Garbow and Hillstrom, "Testing unconstrained optimization software", ACM
//! Transactions on Mathematical Software 7 (1981). Each is a sum of squared residuals.

use std::f64::consts::TAU;

use hessia::real::prelude::*;

pub struct Case {
    pub name: &'static str,
    pub start: Vec<f64>,
    /// The published minima of the sum of squares, global and local, to six digits.
    pub minima: &'static [f64],
}

pub fn cases() -> Vec<Case> {
    let case = |name, start: &[f64], minima| Case { name, start: start.to_vec(), minima };
    let ramp = |n: usize, f: fn(f64) -> f64| (1..=n).map(|j| f(j as f64)).collect::<Vec<_>>();
    let parabola = ramp(10, |j| j / 11.0 * (j / 11.0 - 1.0));
    vec![
        case("rosenbrock", &[-1.2, 1.0], &[0.0]),
        case("freudenstein_roth", &[0.5, -2.0], &[0.0, 48.9842]),
        case("powell_badly_scaled", &[0.0, 1.0], &[0.0]),
        case("brown_badly_scaled", &[1.0, 1.0], &[0.0]),
        case("beale", &[1.0, 1.0], &[0.0]),
        case("jennrich_sampson", &[0.3, 0.4], &[124.362]),
        case("helical_valley", &[-1.0, 0.0, 0.0], &[0.0]),
        case("bard", &[1.0; 3], &[8.21487e-3]),
        case("gaussian", &[0.4, 1.0, 0.0], &[1.12793e-8]),
        case("meyer", &[0.02, 4000.0, 250.0], &[87.9458]),
        case("gulf", &[5.0, 2.5, 0.15], &[0.0]),
        case("box", &[0.0, 10.0, 20.0], &[0.0]),
        case("powell_singular", &[3.0, -1.0, 0.0, 1.0], &[0.0]),
        case("wood", &[-3.0, -1.0, -3.0, -1.0], &[0.0]),
        case("kowalik_osborne", &[0.25, 0.39, 0.415, 0.39], &[3.07505e-4]),
        case("brown_dennis", &[25.0, 5.0, -5.0, -1.0], &[85822.2]),
        case("osborne_1", &[0.5, 1.5, -1.0, 0.01, 0.02], &[5.46489e-5]),
        case("biggs", &[1.0, 2.0, 1.0, 1.0, 1.0, 1.0], &[0.0, 5.65565e-3]),
        case("osborne_2", &[1.3, 0.65, 0.65, 0.7, 0.6, 3.0, 5.0, 7.0, 2.0, 4.5, 5.5], &[4.01377e-2]),
        case("watson", &[0.0; 9], &[1.39976e-6]),
        case("extended_rosenbrock", &[-1.2, 1.0].repeat(5), &[0.0]),
        case("extended_powell", &[3.0, -1.0, 0.0, 1.0].repeat(2), &[0.0]),
        case("penalty_1", &ramp(4, |j| j), &[2.24997e-5]),
        case("penalty_2", &[0.5; 4], &[9.37629e-6]),
        case("variably_dimensioned", &ramp(10, |j| 1.0 - j / 10.0), &[0.0]),
        // The second value is the local minimum that most solvers reach; the paper lists only the first.
        case("trigonometric", &[0.1; 10], &[0.0, 2.79506e-5]),
        case("brown_almost_linear", &[0.5; 10], &[0.0, 1.0]),
        case("boundary_value", &parabola, &[0.0]),
        case("integral_equation", &parabola, &[0.0]),
        case("broyden_tridiagonal", &[-1.0; 10], &[0.0]),
        case("broyden_banded", &[-1.0; 10], &[0.0]),
        case("linear_full_rank", &[1.0; 10], &[10.0]),
        case("linear_rank_1", &[1.0; 10], &[380.0 / 82.0]),
        case("linear_rank_1_zeros", &[1.0; 10], &[454.0 / 74.0]),
        case("chebyquad", &ramp(8, |j| j / 9.0), &[3.51687e-3]),
    ]
}

const BARD: &[f64] =
    &[0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39];
const GAUSSIAN: &[f64] = &[0.3989, 0.3521, 0.2420, 0.1295, 0.0540, 0.0175, 0.0044, 0.0009];
const MEYER: &[u16] =
    &[34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872];
const KOWALIK_Y: &[f64] =
    &[0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246];
const KOWALIK_U: &[f64] = &[4.0, 2.0, 1.0, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625];
/// In thousandths.
const OSBORNE_1: &[u16] = &[
    844, 908, 932, 936, 925, 908, 881, 850, 818, 784, 751, 718, 685, 658, 628, 603, 580, 558, 538, 522, 506,
    490, 478, 467, 457, 448, 438, 431, 424, 420, 414, 411, 406,
];
const OSBORNE_2: &[u16] = &[
    1366, 1191, 1112, 1013, 991, 885, 831, 847, 786, 725, 746, 679, 608, 655, 616, 606, 602, 626, 651, 724,
    649, 649, 694, 644, 624, 661, 612, 558, 533, 495, 500, 423, 395, 375, 372, 391, 396, 405, 428, 429, 523,
    562, 607, 653, 672, 708, 633, 668, 645, 632, 591, 559, 597, 625, 739, 710, 729, 720, 636, 581, 428, 292,
    162, 98, 54,
];

/// Residuals 1 to `m`, from their number as an index from 0 and as the paper's i.
fn each<D>(m: usize, residual: impl Fn(usize, f64) -> D) -> Vec<D> {
    (0..m).map(|k| residual(k, k as f64 + 1.0)).collect()
}

pub fn residuals<D: Real>(name: &str, x: &[D]) -> Vec<D> {
    let decay = |t: f64, rate: D| (-t * rate).exp();
    match name {
        "freudenstein_roth" => {
            vec![
                x[0] - 13.0 + ((5.0 - x[1]) * x[1] - 2.0) * x[1],
                x[0] - 29.0 + ((x[1] + 1.0) * x[1] - 14.0) * x[1],
            ]
        }
        "powell_badly_scaled" => vec![1e4 * x[0] * x[1] - 1.0, (-x[0]).exp() + (-x[1]).exp() - 1.0001],
        "brown_badly_scaled" => vec![x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0],
        "beale" => each(3, |k, _| [1.5, 2.25, 2.625][k] - x[0] * (1.0 - x[1].powi(k as i32 + 1))),
        "jennrich_sampson" => each(10, |_, i| 2.0 + 2.0 * i - (i * x[0]).exp() - (i * x[1]).exp()),
        "helical_valley" => {
            let turn = (x[1] / x[0]).atan() / TAU + if x[0] < 0.0 { 0.5 } else { 0.0 };
            vec![10.0 * (x[2] - 10.0 * turn), 10.0 * ((x[0] * x[0] + x[1] * x[1]).sqrt() - 1.0), x[2]]
        }
        "bard" => each(15, |k, i| BARD[k] - x[0] - i / ((16.0 - i) * x[1] + i.min(16.0 - i) * x[2])),
        "gaussian" => each(15, |k, i| {
            x[0] * decay(0.5, x[1] * (4.0 - i / 2.0 - x[2]).powi(2)) - GAUSSIAN[k.abs_diff(7)]
        }),
        "meyer" => each(16, |k, i| x[0] * (x[1] / (45.0 + 5.0 * i + x[2])).exp() - f64::from(MEYER[k])),
        "gulf" => each(10, |_, i| {
            let y = 25.0 + (-50.0 * (i / 100.0).ln()).powf(2.0 / 3.0);
            (-(y - x[1]).abs().pow(x[2]) / x[0]).exp() - i / 100.0
        }),
        "box" => each(10, |_, i| {
            decay(0.1 * i, x[0]) - decay(0.1 * i, x[1]) - x[2] * ((-0.1 * i).exp() - (-i).exp())
        }),
        "wood" => vec![
            10.0 * (x[1] - x[0] * x[0]),
            1.0 - x[0],
            90f64.sqrt() * (x[3] - x[2] * x[2]),
            1.0 - x[2],
            10f64.sqrt() * (x[1] + x[3] - 2.0),
            (x[1] - x[3]) / 10f64.sqrt(),
        ],
        "kowalik_osborne" => each(11, |k, _| {
            let u = KOWALIK_U[k];
            KOWALIK_Y[k] - x[0] * u * (u + x[1]) / (u * (u + x[2]) + x[3])
        }),
        "brown_dennis" => each(20, |_, i| {
            let t = i / 5.0;
            (x[0] + t * x[1] - t.exp()).powi(2) + (x[2] + x[3] * t.sin() - t.cos()).powi(2)
        }),
        "osborne_1" => each(33, |k, i| {
            let t = 10.0 * (i - 1.0);
            f64::from(OSBORNE_1[k]) / 1e3 - x[0] - x[1] * decay(t, x[3]) - x[2] * decay(t, x[4])
        }),
        "biggs" => each(13, |_, i| {
            let t = 0.1 * i;
            let y = (-t).exp() - 5.0 * (-10.0 * t).exp() + 3.0 * (-4.0 * t).exp();
            x[2] * decay(t, x[0]) - x[3] * decay(t, x[1]) + x[5] * decay(t, x[4]) - y
        }),
        "osborne_2" => each(65, |k, i| {
            let t = (i - 1.0) / 10.0;
            let peaks: D = (1..4).map(|j| x[j] * (-(t - x[j + 7]).powi(2) * x[j + 4]).exp()).sum();
            f64::from(OSBORNE_2[k]) / 1e3 - x[0] * decay(t, x[4]) - peaks
        }),
        _ => of_any_size(name, x),
    }
}

fn of_any_size<D: Real>(name: &str, x: &[D]) -> Vec<D> {
    let (n, size, zero) = (x.len(), x.len() as f64, D::from(0.0));
    let sum = |term: &dyn Fn(D, f64) -> D| (0..n).map(|j| term(x[j], j as f64 + 1.0)).sum::<D>();
    let neighbours = |k: usize| (if k == 0 { zero } else { x[k - 1] }, x.get(k + 1).copied().unwrap_or(zero));
    let (h, small) = (1.0 / (size + 1.0), 1e-5f64.sqrt());
    match name {
        "rosenbrock" | "extended_rosenbrock" => {
            x.chunks(2).flat_map(|x| [10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]).collect()
        }
        "powell_singular" | "extended_powell" => (x.chunks(4).flat_map(|x| {
            let quartic = [(x[1] - 2.0 * x[2]).powi(2), 10f64.sqrt() * (x[0] - x[3]).powi(2)];
            [x[0] + 10.0 * x[1], 5f64.sqrt() * (x[2] - x[3]), quartic[0], quartic[1]]
        }))
        .collect(),
        "watson" => each(31, |k, i| match (k, i / 29.0) {
            (29, _) => x[0],
            (30, _) => x[1] - x[0] * x[0] - 1.0,
            (_, t) => {
                sum(&|x, j| (j - 1.0) * t.powi(j as i32 - 2) * x)
                    - sum(&|x, j| x * t.powi(j as i32 - 1)).powi(2)
                    - 1.0
            }
        }),
        "penalty_1" => {
            each(n + 1, |k, _| if k < n { small * (x[k] - 1.0) } else { sum(&|x, _| x * x) - 0.25 })
        }
        "penalty_2" => each(2 * n, |k, i| match k {
            0 => x[0] - 0.2,
            _ if k < n => {
                small
                    * ((x[k] / 10.0).exp() + (x[k - 1] / 10.0).exp()
                        - (i / 10.0).exp()
                        - ((i - 1.0) / 10.0).exp())
            }
            _ if k < 2 * n - 1 => small * ((x[k - n + 1] / 10.0).exp() - (-0.1f64).exp()),
            _ => sum(&|x, j| (size - j + 1.0) * x * x) - 1.0,
        }),
        "variably_dimensioned" => {
            let total = sum(&|x, j| j * (x - 1.0));
            x.iter().map(|&x| x - 1.0).chain([total, total * total]).collect()
        }
        "trigonometric" => {
            let cosines = sum(&|x, _| x.cos());
            each(n, |k, i| size - cosines + i * (1.0 - x[k].cos()) - x[k].sin())
        }
        "brown_almost_linear" => {
            let (total, product) = (sum(&|x, _| x), x.iter().fold(D::from(1.0), |product, &x| product * x));
            each(n, |k, _| if k + 1 < n { x[k] + total - (size + 1.0) } else { product - 1.0 })
        }
        "boundary_value" => each(n, |k, i| {
            2.0 * x[k] - neighbours(k).0 - neighbours(k).1 + h * h * (x[k] + i * h + 1.0).powi(3) / 2.0
        }),
        "integral_equation" => each(n, |k, i| {
            x[k] + h / 2.0 * sum(&|x, j| (1.0 - i.max(j) * h) * i.min(j) * h * (x + j * h + 1.0).powi(3))
        }),
        "broyden_tridiagonal" => {
            each(n, |k, _| (3.0 - 2.0 * x[k]) * x[k] - neighbours(k).0 - 2.0 * neighbours(k).1 + 1.0)
        }
        "broyden_banded" => each(n, |k, _| {
            let band = (k.saturating_sub(5)..n.min(k + 2)).filter(|&j| j != k);
            x[k] * (2.0 + 5.0 * x[k] * x[k]) + 1.0 - band.map(|j| x[j] * (1.0 + x[j])).sum::<D>()
        }),
        "linear_full_rank" => {
            each(20, |k, _| x.get(k).copied().unwrap_or(zero) - sum(&|x, _| x) / 10.0 - 1.0)
        }
        "linear_rank_1" => each(20, |_, i| i * sum(&|x, j| j * x) - 1.0),
        "linear_rank_1_zeros" => {
            let inner = sum(&|x, j| if j == 1.0 || j == size { zero } else { j * x });
            each(20, |k, i| if k == 19 { zero } else { (i - 1.0) * inner } - 1.0)
        }
        "chebyquad" => each(n, |k, i| {
            let chebyshev =
                |y: D| (0..k).fold((D::from(1.0), y), |(older, old), _| (old, 2.0 * y * old - older)).1;
            sum(&|x, _| chebyshev(2.0 * x - 1.0)) / size + if k % 2 == 1 { 1.0 / (i * i - 1.0) } else { 0.0 }
        }),
        _ => panic!("no problem is called {name}"),
    }
}
