//! Derivatives and minimisation of the extended Rosenbrock function.

#[path = "workloads/rosenbrock.rs"]
mod workload;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("rosenbrock");
    let objective = workload::rosenbrock::with();
    for variables in [2, 10, 1_000, 100_000] {
        let start = workload::start(variables);
        let (point, id) = (|| black_box(&start[..]), |name| BenchmarkId::new(name, variables));
        group.bench_function(id("gradient"), |bencher| {
            bencher.iter(|| objective.gradient(point()).expect("a finite gradient"));
        });
        group.bench_function(id("hessian_vector"), |bencher| {
            bencher.iter(|| objective.hessian_vector(point(), point()).expect("a finite product"));
        });
        group.bench_function(id("minimize"), |bencher| {
            bencher.iter(|| workload::minimize(point()).expect("an optimum"));
        });
    }
    group.finish();
    criterion.final_summary();
}
