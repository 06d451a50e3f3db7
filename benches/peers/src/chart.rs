//! The chart of the comparison: hessia's speed as a multiple of the fastest peer's.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::Deserialize;

/// One row of the table.
#[derive(Deserialize)]
pub struct Bar {
    label: String,
    /// `None` where there is no time to compare.
    ratio: Option<f64>,
    target: f64,
    met: bool,
}

const MET: RGBColor = RGBColor(0, 114, 178);
const SHORT: RGBColor = RGBColor(213, 94, 0);
const CAPTION: &str =
    "Speed as a multiple of the fastest peer's. Black: the target. Blue: met. Orange: not met.";

/// An SVG with a bar for each row on a log scale. Bars start at 1, so a loss points to the left.
pub fn draw(bars: &[Bar]) -> crate::Result<String> {
    let marks = bars.iter().flat_map(|bar| [bar.ratio.unwrap_or(1.0), bar.target]);
    let (least, most) =
        marks.fold((1.0_f64, 1.0_f64), |(least, most), mark| (least.min(mark), most.max(mark)));
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (860, 70 + 26 * bars.len() as u32)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .margin_left(290)
            .margin_right(70)
            .margin_bottom(30)
            .x_label_area_size(22)
            .build_cartesian_2d((least / 1.5..most * 1.5).log_scale(), 0.0..bars.len() as f64)?;
        let font = TextStyle::from(("sans-serif", 16));
        let aligned = |side| font.pos(Pos::new(side, VPos::Center));
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .x_label_formatter(&|ratio| format!("{ratio}×"))
            .label_style(font.clone())
            .draw()?;
        area.draw_text(CAPTION, &aligned(HPos::Center), (430, area.dim_in_pixel().1 as i32 - 16))?;
        for (place, bar) in bars.iter().rev().enumerate() {
            let (middle, plot) = (place as f64 + 0.5, chart.plotting_area());
            let colour = if bar.met { MET } else { SHORT };
            if let Some(ratio) = bar.ratio {
                plot.draw(&Rectangle::new([(1.0, middle - 0.3), (ratio, middle + 0.3)], colour.filled()))?;
            }
            let target = [(bar.target, middle - 0.42), (bar.target, middle + 0.42)];
            plot.draw(&PathElement::new(target, BLACK.stroke_width(2)))?;
            let height = chart.backend_coord(&(1.0, middle)).1;
            let figure = |ratio: f64| format!("{ratio:.*}×", if ratio < 1.0 { 2 } else { 1 });
            area.draw_text(&bar.label, &aligned(HPos::Right), (282, height))?;
            area.draw_text(&bar.ratio.map_or("failed".into(), figure), &aligned(HPos::Left), (798, height))?;
        }
        area.present()?;
    }
    Ok(svg)
}
