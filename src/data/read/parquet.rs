//! Parquet files, read column by column.

use std::{fs::File, path::Path, sync::Arc};

use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader},
    data_type::DataType,
    errors::{ParquetError, Result as ParquetResult},
    file::{
        metadata::{ParquetMetaData, ParquetMetaDataReader},
        serialized_reader::SerializedPageReader,
    },
    schema::types::ColumnDescriptor,
};
use rayon::prelude::*;

use super::{choose_columns, io_error, progress_bar};
use crate::{
    data::{
        Column, LevelOrder, Table,
        factor::FactorBuilder,
        origin::{Origin, Run},
    },
    error::{DataError, Error, FileProblem, Result},
};

/// The values in a batch, over all its columns.
const BATCH_VALUES: usize = 1 << 21;
/// The values decoded at a time, few enough to stay in cache.
const STEP_ROWS: usize = 1 << 13;

pub(super) struct ParquetFile {
    path: Box<Path>,
    name: Arc<str>,
    metadata: ParquetMetaData,
    /// By leaf of the schema; `None` for one that cannot be a column of a table.
    names: Vec<Option<Arc<str>>>,
    rows: usize,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let name: Arc<str> = path.display().to_string().into();
        let file = File::open(path).map_err(io_error(&name))?;
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged(&name))?;
        let leaves = metadata.file_metadata().schema_descr().columns().iter();
        let is_pandas_index = |leaf: &ColumnDescriptor| leaf.name().starts_with("__index_level_");
        let names = leaves
            .map(|leaf| Meaning::of(leaf).filter(|_| !is_pandas_index(leaf)).map(|_| leaf.name().into()));
        let rows = metadata
            .row_groups()
            .iter()
            .map(|group| group.num_rows() as usize)
            .fold(0, usize::saturating_add);
        Ok(Self { path: path.into(), names: names.collect(), name, metadata, rows })
    }

    pub fn names(&self) -> &[Option<Arc<str>>] {
        &self.names
    }

    pub fn read(&self, columns: Option<&[String]>) -> Result<Table<'static>> {
        let mut lanes = self.lanes(columns)?;
        let bytes = self.path.metadata().map_err(io_error(&self.name))?.len();
        let bar = progress_bar(&self.name, bytes, lanes.iter().map(|lane| lane.len() as u64).sum());
        self.next_rows(&mut lanes, 0, self.rows, &|| bar.inc(1))
    }

    pub fn batches(
        &self,
        columns: &[String],
    ) -> Result<impl FnMut() -> Result<Option<Table<'static>>> + use<'_>> {
        let mut lanes = self.lanes(Some(columns))?;
        let batch_rows = BATCH_VALUES.div_ceil(columns.len().max(1));
        let mut done = 0;
        Ok(move || {
            let (before, rows) = (done, batch_rows.min(self.rows - done));
            done += rows;
            (rows > 0).then(|| self.next_rows(&mut lanes, before, rows, &|| ())).transpose()
        })
    }

    /// The chosen columns in groups that are read side by side. Each group opens the file for itself, since
    /// readers of one handle share its position.
    fn lanes(&self, columns: Option<&[String]>) -> Result<Vec<Vec<Cursor<'_>>>> {
        let schema = self.metadata.file_metadata().schema_descr();
        let asked_for = |root: &String| columns.is_some_and(|columns| columns.contains(root));
        let unreadable = schema.columns().iter().filter(|leaf| Meaning::of(leaf).is_none());
        if let Some(column) =
            unreadable.filter_map(|leaf| leaf.path().parts().first()).find(|root| asked_for(root))
        {
            let problem = FileProblem::UnsupportedType { column: column.clone() };
            return Err(DataError::File { file: self.name.to_string(), line: None, problem }.into());
        }
        let chosen = choose_columns(&self.names, columns)?;
        let lane = |columns: &[(Arc<str>, usize)]| {
            let file = Arc::new(File::open(&self.path).map_err(io_error(&self.name))?);
            let cursor = |(name, leaf): &(Arc<str>, usize)| {
                let (name, leaf, meaning) = (name.clone(), *leaf, Meaning::of(&schema.column(*leaf))?);
                let (file, metadata) = (file.clone(), &self.metadata);
                Some(Cursor { name, leaf, meaning, file, metadata, next_group: 0, group: None })
            };
            Ok(columns.iter().filter_map(cursor).collect())
        };
        chosen.chunks(chosen.len().div_ceil(4 * rayon::current_num_threads()).max(1)).map(lane).collect()
    }

    fn next_rows(
        &self,
        lanes: &mut [Vec<Cursor>],
        rows_before: usize,
        rows: usize,
        column_done: &(dyn Fn() + Sync),
    ) -> Result<Table<'static>> {
        let read =
            |cursor: &mut Cursor| Ok((cursor.name.clone(), cursor.read(rows).inspect(|_| column_done())?));
        let columns = lanes.par_iter_mut().flat_map_iter(|lane| lane.iter_mut().map(read));
        let columns = columns.collect::<ParquetResult<_>>().map_err(damaged(&self.name))?;
        let run = Run { row: 0, file: Some(self.name.clone()), line: None };
        Table::assemble(columns, rows, Origin::new(vec![run], rows_before))
    }
}

fn damaged(file: &str) -> impl Fn(ParquetError) -> Error {
    move |error| {
        let problem = FileProblem::Parquet { cause: error.to_string() };
        DataError::File { file: file.to_owned(), line: None, problem }.into()
    }
}

/// What a leaf's stored values stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Truth,
    Text,
    /// The stored number over this divisor: decimals by their scale, and times in seconds.
    Scaled(f64),
    Unsigned,
}

impl Meaning {
    fn of(leaf: &ColumnDescriptor) -> Option<Self> {
        use ConvertedType as Converted;
        if leaf.max_rep_level() > 0 || leaf.path().parts().len() > 1 {
            return None;
        }
        let unit = match leaf.logical_type_ref() {
            Some(LogicalType::Timestamp(time)) => Some(&time.unit),
            Some(LogicalType::Time(time)) => Some(&time.unit),
            _ => None,
        };
        Some(match (leaf.physical_type(), leaf.converted_type(), unit) {
            (_, Converted::DECIMAL, _) => Self::Scaled(10f64.powi(leaf.type_scale())),
            (Type::INT96 | Type::FIXED_LEN_BYTE_ARRAY, ..) => return None,
            (Type::BOOLEAN, ..) => Self::Truth,
            (Type::BYTE_ARRAY, Converted::UTF8 | Converted::ENUM, _) => Self::Text,
            (Type::BYTE_ARRAY, ..) => return None,
            (_, Converted::UINT_32 | Converted::UINT_64, _) => Self::Unsigned,
            (_, Converted::TIMESTAMP_MILLIS | Converted::TIME_MILLIS, _) | (.., Some(TimeUnit::MILLIS)) => {
                Self::Scaled(1e3)
            }
            (_, Converted::TIMESTAMP_MICROS | Converted::TIME_MICROS, _) | (.., Some(TimeUnit::MICROS)) => {
                Self::Scaled(1e6)
            }
            (.., Some(TimeUnit::NANOS)) => Self::Scaled(1e9),
            _ => Self::Scaled(1.0),
        })
    }
}

/// A position in one column, which moves through the row groups.
struct Cursor<'f> {
    name: Arc<str>,
    leaf: usize,
    meaning: Meaning,
    file: Arc<File>,
    metadata: &'f ParquetMetaData,
    next_group: usize,
    /// The reader of the current row group, and the rows left in it.
    group: Option<(ColumnReader, usize)>,
}

impl Cursor<'_> {
    fn read(&mut self, rows: usize) -> ParquetResult<Column<'static>> {
        let mut numbers = Vec::with_capacity(if matches!(self.meaning, Meaning::Text) {
            0
        } else {
            rows.min(BATCH_VALUES)
        });
        let mut text = FactorBuilder::default();
        let mut wanted = rows;
        while wanted > 0 {
            match &mut self.group {
                Some((reader, left @ 1..)) => {
                    let step = wanted.min(*left).min(STEP_ROWS);
                    decode(reader, step, self.meaning, &mut numbers, &mut text)?;
                    *left -= step;
                    wanted -= step;
                }
                _ => self.open_next_group()?,
            }
        }
        numbers.shrink_to_fit();
        Ok(match self.meaning {
            Meaning::Text => Column::text(text.finish(LevelOrder::Alphabetical)),
            Meaning::Truth => Column::logical(numbers),
            _ => Column::numbers(numbers),
        })
    }

    fn open_next_group(&mut self) -> ParquetResult<()> {
        let group = self.metadata.row_groups().get(self.next_group).ok_or_else(too_short)?;
        let (chunk, rows) = (group.column(self.leaf), group.num_rows() as usize);
        let pages = SerializedPageReader::new(self.file.clone(), chunk, rows, None)?;
        self.group = Some((get_column_reader(chunk.column_descr_ptr(), Box::new(pages)), rows));
        self.next_group += 1;
        Ok(())
    }
}

fn too_short() -> ParquetError {
    ParquetError::EOF("a column has fewer values than the file has rows".to_owned())
}

/// Appends `rows` values to `numbers` or `text`.
fn decode(
    reader: &mut ColumnReader,
    rows: usize,
    meaning: Meaning,
    numbers: &mut Vec<f64>,
    text: &mut FactorBuilder,
) -> ParquetResult<()> {
    use ColumnReader::*;
    let divisor = if let Meaning::Scaled(divisor) = meaning { divisor } else { 1.0 };
    match (reader, meaning) {
        (ByteArrayColumnReader(reader), Meaning::Text) => {
            let step = Step::read(reader, rows)?;
            for cell in step.cells() {
                text.push(cell.map(|bytes| bytes.as_utf8()).transpose()?);
            }
            Ok(())
        }
        (BoolColumnReader(reader), _) => extend(numbers, reader, rows, |&truth| f64::from(truth)),
        (Int32ColumnReader(reader), Meaning::Unsigned) => {
            extend(numbers, reader, rows, |&bits| f64::from(bits as u32))
        }
        (Int64ColumnReader(reader), Meaning::Unsigned) => {
            extend(numbers, reader, rows, |&bits| bits as u64 as f64)
        }
        (Int32ColumnReader(reader), _) => extend(numbers, reader, rows, |&value| f64::from(value) / divisor),
        (Int64ColumnReader(reader), _) => extend(numbers, reader, rows, |&value| value as f64 / divisor),
        (FloatColumnReader(reader), _) => extend(numbers, reader, rows, |&value| f64::from(value)),
        (DoubleColumnReader(reader), _) => extend(numbers, reader, rows, |&value| value),
        (ByteArrayColumnReader(reader), _) => {
            extend(numbers, reader, rows, |bytes| signed(bytes.data()) / divisor)
        }
        (FixedLenByteArrayColumnReader(reader), _) => {
            extend(numbers, reader, rows, |bytes| signed(bytes.data()) / divisor)
        }
        (Int96ColumnReader(_), _) => Err(ParquetError::NYI("96-bit timestamps".to_owned())),
    }
}

/// A big-endian integer in two's complement, of any length.
fn signed(bytes: &[u8]) -> f64 {
    let negative = bytes.first().is_some_and(|&byte| byte >= 0x80);
    let magnitude =
        bytes.iter().fold(0.0, |sum, &byte| 256.0 * sum + f64::from(if negative { !byte } else { byte }));
    if negative { -magnitude - 1.0 } else { magnitude }
}

fn extend<T: DataType>(
    numbers: &mut Vec<f64>,
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    convert: impl Fn(&T::T) -> f64,
) -> ParquetResult<()> {
    let step = Step::read(reader, rows)?;
    if step.present.len() == rows {
        numbers.extend(step.present.iter().map(convert));
    } else {
        numbers.extend(step.cells().map(|cell| cell.map_or(f64::NAN, &convert)));
    }
    Ok(())
}

/// Some rows of a column as they are stored: the values that are present, and which rows have one.
struct Step<T: DataType> {
    present: Vec<T::T>,
    /// 0 for a null; empty if the column cannot hold any.
    definitions: Vec<i16>,
    rows: usize,
}

impl<T: DataType> Step<T> {
    fn read(reader: &mut ColumnReaderImpl<T>, rows: usize) -> ParquetResult<Self> {
        let (mut present, mut definitions) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        let (read, ..) = reader.read_records(rows, Some(&mut definitions), None, &mut present)?;
        if read == rows { Ok(Self { present, definitions, rows }) } else { Err(too_short()) }
    }

    fn cells(&self) -> impl Iterator<Item = Option<&T::T>> {
        let mut present = self.present.iter();
        (0..self.rows)
            .map(move |row| if self.definitions.get(row) == Some(&0) { None } else { present.next() })
    }
}
