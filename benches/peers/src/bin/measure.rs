//! Times one tool on one workload. The request is the argument, and the answer is printed, both in JSON.

use hessia_peers::measurement::Request;
use hessia_peers::{Result, argmin_logit, chart, fits, minimizers, nist};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, input] = &arguments[..] else { return Err("usage: measure time|export|chart JSON".into()) };
    if task == "chart" {
        print!("{}", chart::draw(&serde_json::from_str::<Vec<_>>(input)?)?);
        return Ok(());
    }
    let request: Request = serde_json::from_str(input)?;
    let measurement = match (task.as_str(), request.workload.as_str(), request.tool.as_str()) {
        ("export", ..) => return fits::export(&request),
        (_, "rosenbrock", _) => minimizers::measure(&request),
        (_, "nist", _) => nist::measure(&request),
        (_, _, "hessia") => fits::measure(&request),
        _ => argmin_logit::measure(&request),
    }?;
    println!("{}", serde_json::to_string(&measurement)?);
    Ok(())
}
