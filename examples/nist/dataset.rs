//! Reading NIST's files, and scoring against their certified values.

use std::error::Error;
use std::path::Path;

/// One file, linear or nonlinear.
pub struct Dataset {
    pub name: String,
    /// The two starts of a nonlinear problem; zeros for a linear one.
    pub starts: Vec<Vec<f64>>,
    pub estimates: Vec<f64>,
    pub standard_errors: Vec<f64>,
    /// The response, then the predictors.
    pub rows: Vec<Vec<f64>>,
}

/// The `.dat` files of a folder, by name.
pub fn read_folder(folder: &Path) -> Result<Vec<Dataset>, Box<dyn Error>> {
    let entries = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "dat"));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{} has no .dat files", folder.display()).into());
    }
    paths
        .iter()
        .map(|path| read(path).map_err(|error| format!("{}: {error}", path.display()).into()))
        .collect()
}

fn read(path: &Path) -> Result<Dataset, Box<dyn Error>> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let text = std::fs::read_to_string(path)?;
    let (header, data) = text.rsplit_once("\nData:").ok_or("no line starts with \"Data:\"")?;
    let numbers = |line: &str| line.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>();
    let certified = |line: &str| {
        let rest =
            line.trim_start().strip_prefix(['b', 'B'])?.trim_start_matches(|c: char| c.is_ascii_digit());
        numbers(rest.trim_start().trim_start_matches('=')).ok().filter(|row| matches!(row.len(), 2 | 4))
    };
    let table: Vec<Vec<f64>> = header.lines().filter_map(certified).collect();
    let lines = data.lines().skip(1).filter(|line| !line.trim().is_empty());
    let mut rows = lines.map(numbers).collect::<Result<Vec<_>, _>>()?;
    let even = |rows: &[Vec<f64>]| {
        rows.first().is_some_and(|first| rows.iter().all(|row| row.len() == first.len().max(2)))
    };
    if !(even(&table) && even(&rows)) {
        return Err("the certified values or the data are missing or uneven".into());
    }
    if name == "Nelson" {
        rows.iter_mut().for_each(|row| row[0] = row[0].ln());
    }
    let column = |index: usize| table.iter().map(|row| row[index]).collect::<Vec<_>>();
    let width = table[0].len();
    let starts = if width == 4 { vec![column(0), column(1)] } else { vec![vec![0.0; table.len()]] };
    Ok(Dataset { name, starts, estimates: column(width - 2), standard_errors: column(width - 1), rows })
}

/// The correct digits of the worst entry, up to the 11 that NIST certifies.
pub fn digits(found: &[f64], certified: &[f64]) -> f64 {
    let error = |(found, certified): (&f64, &f64)| {
        (found - certified).abs() / if *certified == 0.0 { 1.0 } else { certified.abs() }
    };
    found.iter().zip(certified).map(|pair| (-error(pair).log10()).max(0.0)).fold(11.0, f64::min)
}
