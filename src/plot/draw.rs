//! Lays a chart out and draws it.

use plotters::backend::{DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontTransform, IntoFont, RGBColor, TextStyle, WHITE};

use super::axis::Scale;
use super::{Chart, Mark};

/// The back end takes whole coordinates, so curves are smooth only on a grid finer than pixels.
const UNITS_PER_PIXEL: f64 = 10.0;

/// The colours of Okabe and Ito (2008), which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(153, 153, 153),
];
const INK: RGBColor = RGBColor(40, 40, 40);
const GREY: RGBColor = RGBColor(165, 165, 165);
const FAINT: RGBColor = RGBColor(236, 236, 236);

/// In pixels, as are all lengths here.
const CHARACTER_WIDTH: f64 = 7.0;
const LINE_HEIGHT: f64 = 20.0;

type Pixel = (f64, f64);

pub(super) fn svg(chart: &Chart) -> String {
    let extent: Vec<(f64, f64)> = chart.marks.iter().flat_map(|(_, mark)| mark.extent()).collect();
    let x = chart.x.fit(extent.iter().map(|place| place.0));
    let y = chart.y.fit(extent.iter().map(|place| place.1));
    let legend: Vec<_> =
        chart.labels.iter().zip(PALETTE.iter().cycle()).filter(|(label, _)| !label.is_empty()).collect();

    let left = 20.0
        + widest(y.ticks().iter().map(|(_, text)| text))
        + if chart.y.label.is_empty() { 0.0 } else { 26.0 };
    let tall = chart.y.category_count().map_or(380.0, |count| 26.0 * count.max(2) as f64);
    let frame = Frame { x, y, left, top: 44.0, wide: 560.0, tall };
    let right = if legend.is_empty() { 28.0 } else { 56.0 + widest(legend.iter().map(|&(label, _)| label)) };
    let width = (left + frame.wide + right).max(left + 1.3 * widest([&chart.title])).ceil();
    let height = frame.top + tall.max(LINE_HEIGHT * legend.len() as f64) + 56.0;

    let mut document = String::new();
    let size = units((width, height));
    let mut canvas = Canvas(SVGBackend::with_string(&mut document, (size.0 as u32, size.1 as u32)));
    canvas.fill(&[(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)], WHITE, 1.0);
    canvas.text(&chart.title, (left, 22.0), font(16.0, HPos::Left));
    frame.draw_axes(&mut canvas, chart);
    for (label, mark) in &chart.marks {
        frame.draw_mark(&mut canvas, mark, PALETTE[label % PALETTE.len()]);
    }
    for (row, (label, &colour)) in legend.into_iter().enumerate() {
        let (start, level) = (left + frame.wide + 14.0, frame.top + 10.0 + LINE_HEIGHT * row as f64);
        canvas.line(&[(start, level), (start + 20.0, level)], colour, 4.0);
        canvas.text(label, (start + 27.0, level), font(12.0, HPos::Left));
    }
    drop(canvas);
    let fine = format!(r#"width="{}" height="{}""#, size.0, size.1);
    document.replacen(&fine, &format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#), 1)
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    CHARACTER_WIDTH * texts.into_iter().map(|text| text.chars().count()).fold(0, usize::max) as f64
}

/// The rectangle that the marks are drawn in.
struct Frame<'a> {
    x: Scale<'a>,
    y: Scale<'a>,
    left: f64,
    top: f64,
    wide: f64,
    tall: f64,
}

impl Frame<'_> {
    fn shares(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.share(x), self.y.share(y))
    }

    /// A place outside the frame moves onto its edge.
    fn pixel(&self, (x, y): (f64, f64)) -> Pixel {
        (self.left + self.wide * x.clamp(0.0, 1.0), self.top + self.tall * (1.0 - y.clamp(0.0, 1.0)))
    }

    fn draw_axes(&self, canvas: &mut Canvas<'_>, chart: &Chart) {
        let bottom = self.top + self.tall;
        for (share, text) in self.x.ticks() {
            let foot = self.pixel((share, 0.0));
            canvas.line(&[foot, self.pixel((share, 1.0))], FAINT, 1.0);
            canvas.text(&text, (foot.0, bottom + 14.0), font(12.0, HPos::Center));
        }
        for (share, text) in self.y.ticks() {
            let foot = self.pixel((0.0, share));
            canvas.line(&[foot, self.pixel((1.0, share))], FAINT, 1.0);
            canvas.text(&text, (self.left - 7.0, foot.1), font(12.0, HPos::Right));
        }
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
        canvas.line(&corners.map(|corner| self.pixel(corner)), GREY, 1.0);
        canvas.text(&chart.x.label, (self.left + self.wide / 2.0, bottom + 38.0), font(13.0, HPos::Center));
        let upright = font(13.0, HPos::Center).transform(FontTransform::Rotate270);
        canvas.text(&chart.y.label, (18.0, self.top + self.tall / 2.0), upright);
    }

    fn draw_mark(&self, canvas: &mut Canvas<'_>, mark: &Mark, colour: RGBColor) {
        let shares =
            |points: &[(f64, f64)]| points.iter().map(|&point| self.shares(point)).collect::<Vec<_>>();
        match mark {
            Mark::Line(points) => self.draw_line(canvas, &shares(points), colour, 1.8),
            Mark::Path(points) => {
                self.draw_line(canvas, &shares(points), colour, 1.3);
                self.draw_dots(canvas, &shares(points), colour, 2.2);
            }
            Mark::Points(points) => self.draw_dots(canvas, &shares(points), colour, 3.5),
            Mark::Intervals(rows) => {
                for &(y, low, high) in rows {
                    let ends = [low, high].map(|x| (self.x.share(x).clamp(0.0, 1.0), self.y.share(y)));
                    self.draw_line(canvas, &ends, colour, 1.8);
                }
            }
            Mark::Contours(lines) => {
                lines.iter().for_each(|line| self.draw_line(canvas, &shares(line), GREY, 0.8))
            }
            Mark::Horizontal(y) => {
                self.draw_line(canvas, &[0.0, 1.0].map(|x| (x, self.y.share(*y))), GREY, 1.3)
            }
            Mark::Vertical(x) => {
                self.draw_line(canvas, &[0.0, 1.0].map(|y| (self.x.share(*x), y)), GREY, 1.3)
            }
        }
    }

    fn draw_line(&self, canvas: &mut Canvas<'_>, shares: &[(f64, f64)], colour: RGBColor, thickness: f64) {
        let mut run: Vec<Pixel> = Vec::new();
        for [from, to] in shares.windows(2).filter_map(|ends| clip(ends[0], ends[1])) {
            let (from, to) = (self.pixel(from), self.pixel(to));
            if run.last().is_none_or(|&last| !is_near(last, from, 0.5)) {
                canvas.line(&std::mem::replace(&mut run, vec![from]), colour, thickness);
            }
            // However long a run of small steps is, the file grows only with the distance that it covers.
            if run.last().is_some_and(|&last| !is_near(last, to, 0.5)) {
                run.push(to);
            }
        }
        canvas.line(&run, colour, thickness);
    }

    fn draw_dots(&self, canvas: &mut Canvas<'_>, shares: &[(f64, f64)], colour: RGBColor, radius: f64) {
        let inside = shares.iter().filter(|(x, y)| [x, y].iter().all(|share| (0.0..=1.0).contains(*share)));
        let mut covered = rustc_hash::FxHashSet::default();
        for (x, y) in inside.map(|&point| self.pixel(point)) {
            if covered.insert((x as i32, y as i32)) {
                canvas.dot((x, y), colour, radius);
            }
        }
    }
}

fn is_near(a: Pixel, b: Pixel, distance: f64) -> bool {
    (a.0 - b.0).abs() < distance && (a.1 - b.1).abs() < distance
}

/// The part of a segment inside the unit square (Liang and Barsky 1984).
fn clip(from: (f64, f64), to: (f64, f64)) -> Option<[(f64, f64); 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, change) in [(from.0, to.0 - from.0), (from.1, to.1 - from.1)] {
        if !change.is_finite() || (change == 0.0 && !(0.0..=1.0).contains(&start)) {
            return None;
        } else if change != 0.0 {
            let (first, second) = (-start / change, (1.0 - start) / change);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        }
    }
    let at = |share: f64| (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
    (enter <= leave).then(|| [at(enter), at(leave)])
}

fn units((x, y): Pixel) -> (i32, i32) {
    ((x * UNITS_PER_PIXEL).round() as i32, (y * UNITS_PER_PIXEL).round() as i32)
}

fn font(size: f64, alignment: HPos) -> TextStyle<'static> {
    // The back end divides a size by 1.24.
    let font = ("sans-serif", 1.24 * size * UNITS_PER_PIXEL).into_font();
    font.color(&INK).pos(Pos::new(alignment, VPos::Center))
}

struct Canvas<'a>(SVGBackend<'a>);

const INFALLIBLE: &str = "drawing into a string cannot fail";

impl Canvas<'_> {
    fn line(&mut self, pixels: &[Pixel], colour: RGBColor, thickness: f64) {
        if pixels.len() > 1 {
            let style = colour.stroke_width((thickness * UNITS_PER_PIXEL) as u32);
            self.0.draw_path(pixels.iter().copied().map(units), &style).expect(INFALLIBLE);
        }
    }

    fn fill(&mut self, pixels: &[Pixel], colour: RGBColor, opacity: f64) {
        self.0.fill_polygon(pixels.iter().copied().map(units), &colour.mix(opacity)).expect(INFALLIBLE);
    }

    fn dot(&mut self, centre: Pixel, colour: RGBColor, radius: f64) {
        self.0
            .draw_circle(units(centre), (radius * UNITS_PER_PIXEL) as u32, &colour, true)
            .expect(INFALLIBLE);
    }

    /// The back end escapes markup, but passes on characters that XML does not allow.
    fn text(&mut self, text: &str, place: Pixel, style: TextStyle<'_>) {
        let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        self.0.draw_text(&text, &style, units(place)).expect(INFALLIBLE);
    }
}
