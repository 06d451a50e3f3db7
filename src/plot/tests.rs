use super::*;

#[test]
fn contours_of_a_bowl_are_closed_circles() {
    let lines = Grid::new((-2.0, 2.0), (-2.0, 2.0), |x, y| x * x + y * y).contours(&[1.01, 2.25]);
    assert_eq!(lines.len(), 2);
    for (line, level) in lines.iter().zip([1.01, 2.25]) {
        assert_eq!(line.first(), line.last());
        line.iter().for_each(|(x, y)| assert!(((x * x + y * y) / level - 1.0).abs() <= 1e-3));
    }
}

#[test]
fn any_numbers_give_a_small_picture_with_ticks() {
    let extremes =
        [0.0, 5e-324, 1e-200, 1.0, 1.0 + f64::EPSILON, 1e299, f64::MAX, -f64::MAX, f64::INFINITY, f64::NAN];
    for (a, b) in extremes.into_iter().flat_map(|a| extremes.map(|b| (a, b))) {
        let mut chart = Chart::new("", Axis::linear(""), Axis::logarithmic(""));
        chart.add("", Mark::Path(vec![(a, a), (b, b)]));
        let plot = chart.add("", Mark::Intervals(vec![(a, a, b)])).plot();
        assert!(plot.svg().len() < 20_000 && !plot.svg().contains("NaN"), "{a} {b}");
        assert!(plot.svg().matches("<text").count() > 4, "{a} {b}");
    }
}
