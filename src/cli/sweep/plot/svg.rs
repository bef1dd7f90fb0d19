//! Panels as SVG, one under another.

use quick_xml::escape::escape;

use super::scale::Scale;
use super::{Panel, Point, Series};
use crate::graph::{cut, flat};

const STYLE: &str = include_str!("style.css");
const WIDTH: f64 = 760.0;
const MARGIN: f64 = 16.0;
/// The sides of the area that holds the marks, and its height.
const LEFT: f64 = 104.0;
const RIGHT: f64 = WIDTH - 32.0;
const HEIGHT: f64 = 240.0;
const LINE: f64 = 20.0;
/// About the width of a letter, and of one in a title.
const LETTER: f64 = 7.2;
const TITLE_LETTER: f64 = 9.0;
const WIDEST_MARK: f64 = 48.0;

/// A picture that grows downwards.
#[derive(Default)]
struct Canvas {
    markup: String,
    bottom: f64,
}

pub(super) fn draw(panels: &[Panel]) -> String {
    let mut canvas = Canvas::default();
    for panel in panels {
        canvas.panel(panel);
    }
    let (markup, height) = (canvas.markup, canvas.bottom + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
         width=\"{WIDTH}\" height=\"{height}\">\n<title>worldloom sweep</title>\n\
         <style>\n{STYLE}</style>\n\
         <rect class=\"paper\" width=\"{WIDTH}\" height=\"{height}\"/>\n{markup}</svg>\n"
    )
}

/// Text that fits a width.
fn fitted(text: &str, width: f64) -> String {
    cut(&flat(text), ((width / LETTER) as usize).max(2))
}

/// Breaks text at spaces, and within a word that is longer than a line.
fn wrapped(text: &str, columns: usize) -> Vec<String> {
    const MOST_LINES: usize = 4;
    let text = cut(&flat(text), MOST_LINES * columns);
    let (mut rest, mut lines) = (text.as_str(), Vec::new());
    while let Some((limit, _)) = rest.char_indices().nth(columns) {
        let after_comma = rest[..limit].rfind(", ").map(|at| at + 1);
        let end = after_comma.or(rest[..limit].rfind(' ')).unwrap_or(limit);
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines.push(rest.to_owned());
    lines
}

impl Canvas {
    fn add(&mut self, element: String) {
        self.markup += &element;
        self.markup.push('\n');
    }

    fn text(&mut self, attributes: &str, [x, y]: [f64; 2], text: &str) {
        let text = escape(text);
        self.add(format!(
            r#"<text {attributes} x="{x:.1}" y="{y:.1}">{text}</text>"#
        ));
    }

    fn path(&mut self, class: &str, corners: impl IntoIterator<Item = [f64; 2]>) {
        let corners = corners.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}"));
        let corners = corners.collect::<Vec<String>>().join(" ");
        self.add(format!(r#"<polyline class="{class}" points="{corners}"/>"#));
    }

    fn rectangle(&mut self, class: &str, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) {
        let (width, height) = (right - left, (bottom - top).max(0.5));
        self.add(format!(
            r#"<rect class="{class}" x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}"/>"#
        ));
    }

    fn dot(&mut self, class: &str, [x, y]: [f64; 2]) {
        self.add(format!(
            r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="3.5"/>"#
        ));
    }

    /// Gives the baseline of a further line of text.
    fn next_line(&mut self) -> f64 {
        self.bottom += LINE;
        self.bottom
    }

    fn panel(&mut self, panel: &Panel) {
        self.bottom += MARGIN / 2.0;
        let columns = (WIDTH - 2.0 * MARGIN) / TITLE_LETTER;
        for line in wrapped(&panel.title, columns as usize) {
            let y = self.next_line();
            self.text(r#"class="title""#, [MARGIN, y], &line);
        }
        self.bottom += LINE + HEIGHT;
        let floor = self.bottom;
        let points = || panel.series.iter().flat_map(|series| &series.points);
        let scale = match panel.are_shares {
            true => Scale::around([0.0, 100.0].into_iter()),
            false => Scale::around(points().flat_map(|it| [it.y, it.spread[0], it.spread[1]])),
        };
        let y_of = |number: f64| floor - HEIGHT * scale.fraction(number);
        for (number, label) in scale.ticks() {
            let y = y_of(number);
            self.path("grid", [[LEFT, y], [RIGHT, y]]);
            self.text(r#"text-anchor="end""#, [LEFT - 8.0, y + 4.5], &label);
        }
        self.path("axis", [[LEFT, floor], [RIGHT, floor]]);
        self.path("axis", [[LEFT, floor], [LEFT, floor - HEIGHT]]);
        let turned = r#"class="y-title" text-anchor="middle" transform="rotate(-90)""#;
        let y_title = fitted(&panel.y_title, HEIGHT + 2.0 * LINE);
        self.text(turned, [HEIGHT / 2.0 - floor, MARGIN + 12.0], &y_title);

        match panel.categories.is_empty() {
            true => self.timelines(panel, y_of),
            false => self.columns(panel, y_of),
        }
        self.bottom += 4.0;
        for line in wrapped(&panel.x_title, ((RIGHT - LEFT) / LETTER) as usize) {
            let place = [(LEFT + RIGHT) / 2.0, self.next_line()];
            self.text(r#"class="x-title" text-anchor="middle""#, place, &line);
        }
        self.legend(panel);
    }

    fn timelines(&mut self, panel: &Panel, y_of: impl Fn(f64) -> f64) {
        let points = panel.series.iter().flat_map(|series| &series.points);
        let scale = Scale::around(points.map(|it| it.x).chain([0.0]));
        let x_of = |time: f64| LEFT + (RIGHT - LEFT) * scale.fraction(time);
        let (floor, baseline) = (self.bottom, self.next_line());
        for (time, label) in scale.ticks() {
            self.path("axis", [[x_of(time), floor], [x_of(time), floor + 4.0]]);
            self.text(r#"text-anchor="middle""#, [x_of(time), baseline], &label);
        }
        for (number, Series { points, .. }) in panel.series.iter().enumerate() {
            let upper = points.iter().map(|it| (it.x, it.spread[1]));
            let lower = points.iter().rev().map(|it| (it.x, it.spread[0]));
            let outline = upper.chain(lower).map(|(x, y)| [x_of(x), y_of(y)]);
            // A band of one time has no width to fill.
            let class = if points.len() == 1 { "line" } else { "band" };
            self.path(&format!("{class} s{number}"), outline);
        }
        for (number, Series { points, .. }) in panel.series.iter().enumerate() {
            let place = |point: &Point| [x_of(point.x), y_of(point.y)];
            self.path(&format!("line s{number}"), points.iter().map(place));
            if let Some(last) = points.last() {
                self.dot(&format!("solid s{number}"), place(last));
            }
        }
    }

    fn columns(&mut self, panel: &Panel, y_of: impl Fn(f64) -> f64) {
        const MOST_LABELS: usize = 12;
        let slot = (RIGHT - LEFT) / panel.categories.len() as f64;
        let x_of = |category: f64| LEFT + slot * (category + 0.5);
        let (baseline, stride) = (
            self.next_line(),
            panel.categories.len().div_ceil(MOST_LABELS),
        );
        for (at, label) in panel.categories.iter().enumerate().step_by(stride) {
            let label = fitted(label, slot * stride as f64);
            self.text(
                r#"text-anchor="middle""#,
                [x_of(at as f64), baseline],
                &label,
            );
        }
        let count = panel.series.len() as f64;
        let width = (0.8 * slot / count).min(WIDEST_MARK);
        for (number, series) in panel.series.iter().enumerate() {
            let offset = width * (number as f64 - (count - 1.0) / 2.0);
            for point in &series.points {
                self.column(point, number, (x_of(point.x) + offset, width), &y_of);
            }
        }
    }

    /// A box for numbers or a bar for a share, with its whisker.
    fn column(
        &mut self,
        point: &Point,
        series: usize,
        (x, width): (f64, f64),
        y_of: impl Fn(f64) -> f64,
    ) {
        let (line, area) = (format!("line s{series}"), format!("box s{series}"));
        let [left, right] = [x - 0.42 * width, x + 0.42 * width];
        self.path(&line, point.spread.map(|end| [x, y_of(end)]));
        for y in point.spread.map(&y_of) {
            self.path(&line, [[x - 0.15 * width, y], [x + 0.15 * width, y]]);
        }
        let Some([lower, median, upper]) = point.quartiles.map(|all| all.map(&y_of)) else {
            return self.rectangle(&area, [left, right], [y_of(point.y), y_of(0.0)]);
        };
        self.rectangle(&area, [left, right], [upper, lower]);
        self.path(&line, [[left, median], [right, median]]);
        self.dot("mean", [x, y_of(point.y)]);
    }

    fn legend(&mut self, panel: &Panel) {
        const SWATCH: f64 = 12.0;
        const INDENT: f64 = SWATCH + 6.0;
        self.bottom += 4.0;
        self.add(r#"<g class="legend">"#.to_owned());
        let mut x = WIDTH;
        for (number, series) in panel.series.iter().enumerate() {
            let lines = wrapped(&series.name, ((RIGHT - LEFT - INDENT) / LETTER) as usize);
            let width = INDENT + LETTER * series.name.chars().count() as f64;
            if x + width > RIGHT {
                (x, self.bottom) = (LEFT, self.bottom + LINE);
            }
            let (class, top) = (format!("solid s{number}"), self.bottom - SWATCH + 1.0);
            self.rectangle(&class, [x, x + SWATCH], [top, top + SWATCH]);
            for (at, line) in lines.iter().enumerate() {
                let y = if at == 0 {
                    self.bottom
                } else {
                    self.next_line()
                };
                self.text(r#"class="name""#, [x + INDENT, y], line);
            }
            x += width + LINE;
        }
        let key = match (panel.categories.is_empty(), panel.are_shares) {
            (true, true) => "Line: share of runs. Band: its 95% interval.",
            (true, false) => "Line: mean. Band: from 5% to 95% of the runs.",
            (false, true) => "Bar: share of runs. Whisker: its 95% interval.",
            (false, false) => {
                "Dot: mean. Box: the middle half of the runs, and the median. Whisker: from 5% to 95%."
            }
        };
        let y = self.next_line();
        self.text(r#"class="note""#, [LEFT, y], key);
        self.add("</g>".to_owned());
        self.bottom += MARGIN / 2.0;
    }
}
