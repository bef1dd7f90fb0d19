//! Reads back the SVG that `worldloom graph` writes.

use quick_xml::events::Event;

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Rect {
    fn overlaps(self, other: Rect) -> bool {
        let across = self.right.min(other.right) - self.left.max(other.left);
        let down = self.bottom.min(other.bottom) - self.top.max(other.top);
        across > 0.2 && down > 0.2
    }

    pub fn holds(self, other: Rect) -> bool {
        let across = self.left <= other.left && other.right <= self.right;
        across && self.top <= other.top && other.bottom <= self.bottom
    }

    /// Whether a point lies inside, by more than a margin.
    fn has(self, [x, y]: [f64; 2], margin: f64) -> bool {
        let across = self.left + margin < x && x < self.right - margin;
        across && self.top + margin < y && y < self.bottom - margin
    }
}

/// A node's shape, or an edge's label.
#[derive(Debug)]
struct Area {
    rect: Rect,
    is_holder: bool,
    state: Option<usize>,
}

/// What a strict reading of an SVG finds.
#[derive(Default)]
pub struct Picture {
    paper: Option<Rect>,
    areas: Vec<Area>,
    /// Points along each edge.
    lines: Vec<Vec<[f64; 2]>>,
    /// The content of each element that has text, with the element's name.
    texts: Vec<(String, String)>,
}

impl Picture {
    pub fn read(svg: &str) -> Picture {
        assert!(!svg.contains(|it: char| it.is_control() && it != '\n' || it == '\u{ffff}'));
        let (mut reader, mut picture) = (quick_xml::Reader::from_str(svg), Picture::default());
        let (mut is_holder, mut state, mut depth) = (false, None, 0);
        loop {
            let event = reader.read_event().unwrap();
            let tag = match &event {
                Event::Start(tag) | Event::Empty(tag) => tag,
                Event::End(_) => {
                    depth -= 1;
                    continue;
                }
                Event::Eof => break,
                _ => continue,
            };
            let get = |key: &str| Some(tag.try_get_attribute(key).unwrap()?.value.to_string());
            let number = |key| get(key).map_or(0.0, |it| it.parse::<f64>().unwrap());
            let (name, class) = (tag.name().0.to_owned(), get("class").unwrap_or_default());
            assert_eq!(get("id"), None);
            let rect = Rect {
                left: number("x"),
                top: number("y"),
                right: number("x") + number("width"),
                bottom: number("y") + number("height"),
            };
            match (name.as_str(), class.as_str()) {
                ("svg", "wl-graph") => depth += 1,
                ("g", _) => {
                    assert_eq!(depth, 1, "groups do not nest");
                    depth += 1;
                    is_holder = class.contains("holder");
                    state = get("data-state").map(|it| it.parse().unwrap());
                }
                ("rect", "paper") => picture.paper = Some(rect),
                ("rect", "shape" | "area") => picture.areas.push(Area {
                    rect,
                    is_holder,
                    state,
                }),
                ("path", "line") => picture.lines.push(points_along(&get("d").unwrap())),
                ("rect" | "path", _) => {}
                ("title" | "text" | "style", _) => {
                    let span = reader.read_to_end(tag.name()).unwrap();
                    let markup = &svg[span.start as usize..span.end as usize];
                    let markup = markup
                        .replace("<tspan class=\"tag\">", "")
                        .replace("</tspan>", "");
                    assert!(!markup.contains('<'), "{markup}");
                    let text = quick_xml::escape::unescape(&markup).unwrap();
                    picture.texts.push((name, text.into_owned()));
                }
                other => panic!("unexpected element {other:?}"),
            }
        }
        assert_eq!(depth, 0);
        picture
    }

    pub fn texts(&self, element: &str) -> Vec<&str> {
        let found = self.texts.iter().filter(|it| it.0 == element);
        found.map(|it| it.1.as_str()).collect()
    }

    pub fn state(&self, id: usize) -> Rect {
        self.areas
            .iter()
            .find(|it| it.state == Some(id))
            .unwrap()
            .rect
    }

    /// Boxes and labels lie apart or one within a holder, and no line runs through one.
    pub fn assert_tidy(&self, what: &str) {
        for (at, one) in self.areas.iter().enumerate() {
            assert!(self.paper.unwrap().holds(one.rect), "{what}: {one:?}");
            for other in &self.areas[at + 1..] {
                let is_nested = one.is_holder && one.rect.holds(other.rect);
                assert!(
                    is_nested || !one.rect.overlaps(other.rect),
                    "{what}: {one:?} {other:?}"
                );
            }
        }
        for line in &self.lines {
            let ends = [line[0], line[line.len() - 1]];
            for area in &self.areas {
                let is_on_the_way = area.is_holder && ends.iter().any(|&it| area.rect.has(it, 0.5));
                let is_crossed = line.iter().any(|&point| area.rect.has(point, 0.5));
                assert!(
                    is_on_the_way || !is_crossed,
                    "{what}: {ends:?} crosses {area:?}"
                );
            }
        }
    }
}

/// Points along a path of `M`, `L` and `C`.
fn points_along(path: &str) -> Vec<[f64; 2]> {
    let mut points: Vec<[f64; 2]> = Vec::new();
    for command in path.split(['M', 'L', 'C']).skip(1) {
        let numbers: Vec<f64> = command.split(' ').map(|it| it.parse().unwrap()).collect();
        let given = numbers.chunks(2).map(|it| [it[0], it[1]]);
        let controls: Vec<[f64; 2]> = points.last().copied().into_iter().chain(given).collect();
        for step in 1..=16 {
            let (mut blend, share) = (controls.clone(), f64::from(step) / 16.0);
            while blend.len() > 1 {
                let mix =
                    |it: &[[f64; 2]]| [0, 1].map(|a| it[0][a] + (it[1][a] - it[0][a]) * share);
                blend = blend.windows(2).map(mix).collect();
            }
            points.push(blend[0]);
        }
    }
    points
}
