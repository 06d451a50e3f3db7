"""What a user waits for: the builds of a program with one likelihood."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = """use hessia::prelude::*;

#[likelihood]
fn weibull<D: Real>(#[data] time: D, #[data] event: bool, #[positive] scale: D, #[positive] shape: D) -> D {
    let hazard = (time / scale).pow(shape);
    if event { (shape * hazard / time).ln() - hazard } else { -hazard }
}

fn main() -> hessia::Result<()> {
    println!("{}", weibull::model().formula("scale ~ age + sex").fit(&Table::read_csv("lung.csv")?)?);
    Ok(())
}
"""


def measure(repository):
    """The seconds of a clean build, downloads left out, and of a rebuild after an edit to the likelihood."""
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "Cargo.toml").write_text(
            '[package]\nname = "lifetimes"\nedition = "2024"\n'
            f"[dependencies]\nhessia = {{ path = {json.dumps(str(repository), ensure_ascii=False)} }}\n"
        )
        shutil.copy(repository / "Cargo.lock", crate)
        # A compiler cache or a shared target folder would make the build less than clean.
        environment = {**os.environ, "RUSTC_WRAPPER": "", "CARGO_TARGET_DIR": str(crate / "target")}

        def build(source):
            (crate / "src/main.rs").write_text(source)
            subprocess.run(["cargo", "fetch", "--quiet"], cwd=crate, check=True)
            start = time.perf_counter()
            subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=crate, env=environment, check=True)
            return time.perf_counter() - start

        return [build(PROGRAM), build(PROGRAM.replace("shape * hazard / time", "hazard * shape / time"))]
