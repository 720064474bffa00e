//! The record of how one function was compiled, which `tdc explain` shows.
//!
//! It follows code by its *locations*, which every pass already carries along for the debugger. Here
//! they index the story's sources instead. Each pass has one for what it adds, and those come first,
//! since code that joins two instructions takes the greater. Each line of IR has one too, and before
//! selection each node gets a copy of its own, by which an instruction finds its pattern.

use std::time::Duration;

use rustc_hash::FxHashMap;
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
pub use tdc_cpu::trace::{Choice, Rival};
use tdc_ir::text::Writer;
use tdc_ir::{Dag, Global, Module};
use tdc_tables::Tables;

pub use crate::allocate::Stay;
pub use crate::emit::listing::{Block, Row};
use tdc_machine::Function;
use tdc_machine::text::{register_names, write_code};

pub struct Story {
    pub name: String,
    pub tables: &'static Tables,
    pub processor: &'static str,
    pub ir: Vec<IrLine>,
    /// What each location stands for.
    pub sources: Vec<Source>,
    /// The passes that have run.
    pub stages: Vec<Stage>,
    pub choices: Vec<Choice>,
    pub stays: Vec<Stay>,
    pub blocks: Vec<Block>,
}

pub struct IrLine {
    pub text: String,
    /// The file and the line that it was compiled from.
    pub source: Option<(String, u32)>,
}

#[derive(Clone, Copy)]
pub enum Source {
    /// An index among the story's lines.
    Ir(usize),
    Pass(&'static str),
}

pub struct Stage {
    pub pass: &'static str,
    pub time: Duration,
    pub is_machine_code: bool,
    /// The function after it. A line that is a node or an instruction has a location.
    pub lines: Vec<(String, Option<u32>)>,
}

impl Story {
    /// `text` is what the origins of `global` and `dag` are offsets into.
    pub(crate) fn new(
        (module, global, text): (&Module, &Global, &str),
        dag: &mut Dag,
        objects: &mut Objects,
        passes: impl Iterator<Item = &'static str>,
        cpu: &Cpu,
    ) -> Story {
        let start =
            text.get(..global.origin).and_then(|own| own.rfind('\n')).map_or(0, |at| at + 1);
        let last = dag.origins.iter().map(|own| own.1).max().unwrap_or(start);
        let (mut ir, mut ends) = (Vec::new(), Vec::new());
        for line in text[start..].split_inclusive('\n') {
            ends.push(ends.last().unwrap_or(&start) + line.len());
            ir.push(IrLine { text: line.trim_end().to_owned(), source: None });
            if ends[ends.len() - 1] > last && line.trim_end().ends_with('}') {
                break;
            }
        }
        let place = |location: u32| {
            let own = objects.locations.get(location as usize).filter(|own| own.line != 0)?;
            // Files count from 1, as they do in `.loc`.
            let path = module.files.get((own.file as usize).checked_sub(1)?)?;
            Some((String::from_utf8_lossy(path).into_owned(), own.line))
        };
        let mut sources = vec![Source::Pass("read")];
        sources.extend(passes.map(Source::Pass));
        let mut of_lines = FxHashMap::default();
        for node in dag.nodes.keys() {
            let line = dag.origin(node).map(|origin| ends.partition_point(|&end| end <= origin));
            let Some(line) = line.filter(|&line| line < ir.len()) else { continue };
            if dag.locations[node] != 0 {
                ir[line].source = place(dag.locations[node]).or(ir[line].source.take());
            }
            dag.locations[node] = *of_lines.entry(line).or_insert_with(|| {
                sources.push(Source::Ir(line));
                sources.len() as u32 - 1
            });
        }
        if let Some(first) = ir.first_mut() {
            first.source = first.source.take().or(place(0));
        }
        // Debug information would take the locations for its own.
        objects.scopes.clear();
        Story {
            name: global.name.clone(),
            tables: cpu.tables,
            processor: cpu.processor.names[0],
            ir,
            sources,
            stages: Vec::new(),
            choices: Vec::new(),
            stays: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub(crate) fn tell_nodes_apart(&mut self, dag: &mut Dag) {
        for node in dag.nodes.keys() {
            let source = match dag.locations[node] {
                0 => Source::Pass("legalise"),
                own => self.sources[own as usize],
            };
            self.sources.push(source);
            dag.locations[node] = self.sources.len() as u32 - 1;
        }
    }

    /// Notes what the pass with this index has left: machine code, or if there is none yet `dag`.
    pub(crate) fn add_stage(
        &mut self,
        (index, pass): (usize, &'static str),
        (dag, code): (&Dag, &mut Function),
        (module, objects): (&Module, &Objects),
        time: Duration,
    ) {
        for inst in code.blocks.values_mut().flat_map(|block| &mut block.insts) {
            if inst.location == 0 {
                inst.location = index as u32 + 1;
            }
        }
        let registers = register_names(self.tables);
        let mut writer = Writer::new(module, &registers, &objects.names);
        writer.locations = Some(Vec::new());
        let is_machine_code = !code.blocks.is_empty();
        if is_machine_code {
            write_code(code, self.tables, &mut writer);
        } else {
            writer.put(dag);
        }
        let mut marks = writer.locations.unwrap_or_default().into_iter().peekable();
        let (mut lines, mut end) = (Vec::new(), 0);
        for line in writer.out.split_inclusive('\n') {
            end += line.len();
            let location = marks.next_if(|mark| mark.0 < end).map(|mark| mark.1);
            lines.push((line.trim_end().to_owned(), location));
        }
        self.stages.push(Stage { pass, time, is_machine_code, lines });
    }
}
