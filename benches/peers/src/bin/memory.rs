//! Prints the peak extra memory of a fit as a share of its table's. It is a program of its own so that no
//! timed run pays for the counting allocator.

use hessia_peers::{Result, fits};
use peak_alloc::PeakAlloc;

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

fn main() -> Result<()> {
    let request = std::env::args().nth(1).ok_or("usage: memory JSON")?;
    let (model, columns) = fits::prepare(&serde_json::from_str(&request)?)?;
    let table = columns.table()?;
    let table_bytes = columns.0.len() * table.rows() * size_of::<f64>();
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    model.fit(&table)?.coefficients();
    println!("{}", (ALLOCATOR.peak_usage() - before) as f64 / table_bytes as f64);
    Ok(())
}
