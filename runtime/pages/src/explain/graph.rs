//! The flow graph as boxes and curves, which the `layout` crate places.
//!
//! Its time grows faster than the graph, so a large one is drawn in parts, each a run of blocks. An edge
//! to another part ends in a small box of its own.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde::Serialize;
use tdc_backend::story::Block;

const BLOCKS_IN_A_PART: usize = 48;
/// A jump table may lead anywhere. Only so many of the edges that leave a part from one block are drawn.
const MOST_EXITS: usize = 6;
const MARGIN: f64 = 20.0;

#[derive(Serialize, Default)]
pub(super) struct Graph {
    width: f64,
    height: f64,
    boxes: Vec<Box>,
    /// In the notation of SVG's paths, each with whether its head is at its start.
    edges: Vec<(String, bool)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Box {
    block: usize,
    is_elsewhere: bool,
    /// How many of its edges are not drawn.
    hidden: usize,
    /// Left, top, width and height.
    place: [f64; 4],
}

pub(super) fn graphs(blocks: &[Block]) -> Vec<Graph> {
    let starts = (0..blocks.len()).step_by(BLOCKS_IN_A_PART);
    starts.map(|start| part(blocks, start..blocks.len().min(start + BLOCKS_IN_A_PART))).collect()
}

fn part(blocks: &[Block], range: std::ops::Range<usize>) -> Graph {
    let (mut visual, mut graph) = (VisualGraph::new(Orientation::TopToBottom), Graph::default());
    let mut handles = Vec::new();
    let mut add = |visual: &mut VisualGraph, block: usize, is_elsewhere: bool, hidden: usize| {
        let size = if is_elsewhere { Point::new(64.0, 22.0) } else { Point::new(120.0, 40.0) };
        let element = Element::create(
            ShapeKind::new_box(""),
            StyleAttr::simple(),
            Orientation::LeftToRight,
            size,
        );
        graph.boxes.push(Box { block, is_elsewhere, hidden, place: [0.0; 4] });
        handles.push(visual.add_node(element));
        handles[handles.len() - 1]
    };
    let exits =
        |block: usize| blocks[block].successors.iter().copied().filter(|to| !range.contains(to));
    let hidden = |block: usize| exits(block).count().saturating_sub(MOST_EXITS);
    let own =
        Vec::from_iter(range.clone().map(|block| add(&mut visual, block, false, hidden(block))));
    for (block, &from) in range.clone().zip(&own) {
        for to in blocks[block].successors.iter().filter(|to| range.contains(to)) {
            visual.add_edge(Arrow::simple(""), from, own[to - range.start]);
        }
        for to in exits(block).take(MOST_EXITS) {
            let stub = add(&mut visual, to, true, 0);
            visual.add_edge(Arrow::simple(""), from, stub);
        }
    }
    visual.do_it(false, false, false, &mut graph);
    for (index, handle) in handles.into_iter().enumerate() {
        let (start, end) = visual.pos(handle).bbox(false);
        graph.boxes[index].place =
            [start.x, start.y, end.x - start.x, end.y - start.y].map(f64::round);
        graph.reach(end);
    }
    graph
}

impl Graph {
    fn reach(&mut self, point: Point) {
        self.width = self.width.max((point.x + MARGIN).round());
        self.height = self.height.max((point.y + MARGIN).round());
    }
}

/// Only the edges are taken as they are drawn.
impl RenderBackend for Graph {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        (has_head_first, _): (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut text = String::new();
        for (index, &(first, second)) in path.iter().enumerate() {
            let [before, between] = [["M", "C"], ["", ""], ["S", ""]][index.min(2)];
            text += &format!(
                "{before} {:.0} {:.0} {between} {:.0} {:.0} ",
                first.x, first.y, second.x, second.y
            );
            self.reach(second);
        }
        self.edges.push((text, has_head_first));
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
