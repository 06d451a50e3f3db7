//! Whole fits of textbook likelihoods, from a table in memory to the standard errors.

#[expect(dead_code, reason = "the comparison with peers draws from the other laws")]
mod workloads;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use workloads::Workload;
use workloads::simulation::Columns;

const ROWS: [(&str, usize); 10] = [
    ("logit_tall", 100_000),
    ("logit_wide", 20_000),
    ("logit_small", 200),
    ("weibull", 100_000),
    ("negbin", 50_000),
    ("zip", 50_000),
    ("mixture", 100_000),
    ("garch", 10_000),
    ("branches", 50_000),
    ("conditional_logit", 50_000),
];

fn main() -> hessia::Result<()> {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("fit");
    group.sampling_mode(SamplingMode::Flat);
    for (name, rows) in ROWS {
        let workload = Workload::textbook(name).expect("a textbook workload");
        let columns = Columns::draw(workload.law, rows, workload.columns);
        let table = columns.table()?;
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(BenchmarkId::new(name, rows), |bencher| {
            bencher.iter(|| workload.model.fit(&table).expect("an optimum").coefficients());
        });
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
