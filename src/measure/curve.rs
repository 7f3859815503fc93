//! Correct against wrong answers as the threshold falls, drawn as SVG.

use super::Trial;
use content::text::one_line;

const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555"];
/// The plot's left and top margins, and its size.
const LEFT: f64 = 60.0;
const TOP: f64 = 20.0;
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 340.0;

pub struct Curve {
    name: String,
    /// The percentages of wrong and correct answers.
    points: Vec<(f64, f64)>,
    in_force: (f64, f64),
}

impl Curve {
    pub fn of(name: &str, trials: &[Trial], threshold: f64) -> Self {
        let point = |threshold: f64| {
            let [wrong, correct] = [false, true].map(|right| {
                let answers =
                    trials.iter().filter(|trial| trial.answer_at(threshold) == Some(right));
                100.0 * answers.count() as f64 / trials.len().max(1) as f64
            });
            (wrong, correct)
        };
        let mut points: Vec<_> = (0..=101).map(|step| point(f64::from(step) / 100.0)).collect();
        points.dedup();
        let name = one_line(name, 24).replace('&', "&amp;").replace('<', "&lt;");
        Self { name, points, in_force: point(threshold) }
    }
}

pub fn svg(curves: &[Curve]) -> String {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let tens = |most: f64| (most / 10.0).ceil().max(1.0) as u32;
    let across = tens(points().map(|point| point.0).fold(0.0, f64::max));
    let up = tens(points().map(|point| point.1).fold(0.0, f64::max));
    let x = |wrong: f64| LEFT + WIDTH * wrong / f64::from(10 * across);
    let y = |correct: f64| TOP + HEIGHT * (1.0 - correct / f64::from(10 * up));
    let (right, bottom) = (LEFT + WIDTH, TOP + HEIGHT);
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 410" font-family="sans-serif" font-size="13">"#.to_owned(),
        r#"<title>Correct against wrong answers</title><rect width="680" height="410" fill="white"/>"#.to_owned(),
        r#"<text x="280" y="400" text-anchor="middle">wrong, % of all questions (dot: the threshold in force)</text>"#.to_owned(),
        r#"<text transform="translate(18 190) rotate(-90)" text-anchor="middle">correct, % of all questions</text>"#.to_owned(),
    ];
    for tick in (0..=across).map(|tick| 10 * tick) {
        let (at, under) = (x(tick.into()), bottom + 18.0);
        parts.push(format!(r#"<path d="M{at:.1} {TOP}V{bottom}" stroke="gainsboro"/><text x="{at:.1}" y="{under}" text-anchor="middle">{tick}</text>"#));
    }
    for tick in (0..=up).map(|tick| 10 * tick) {
        let at = y(tick.into());
        parts.push(format!(r#"<path d="M{LEFT} {at:.1}H{right}" stroke="gainsboro"/><text x="{LEFT}" y="{at:.1}" dx="-6" dy="4" text-anchor="end">{tick}</text>"#));
    }
    for (row, (curve, colour)) in curves.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let line: String = curve
            .points
            .iter()
            .map(|(wrong, correct)| format!("{:.1},{:.1} ", x(*wrong), y(*correct)))
            .collect();
        let (dot_x, dot_y, label_y) = (x(curve.in_force.0), y(curve.in_force.1), 20 * row + 40);
        parts.extend([
            format!(
                r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>"#
            ),
            format!(r#"<circle cx="{dot_x:.1}" cy="{dot_y:.1}" r="5" fill="{colour}"/>"#),
            format!(r#"<text x="515" y="{label_y}" fill="{colour}">{}</text>"#, curve.name),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}
