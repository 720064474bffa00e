//! The passes that take one function from IR to statements, as rows of a table.

mod unit;

use std::time::Duration;

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_ir::Error;

use crate::across::{near, outline};
use crate::finish::{
    delay, forward, frame, landings, layout, measure, packetise, pools, relax, tables, unfold,
};
use crate::optimise::{motion, peephole, predicate, prune, retests, reuse, schedule, tails, wrap};
use crate::{Options, allocate, debug, finish, optimise, select};
use tdc_machine::Flow;
pub use unit::{Product, compile_function};
pub(crate) use unit::{Progress, Unit};

type Run = fn(&mut Unit, &Cpu) -> Result<()>;

struct Pass {
    name: &'static str,
    run: Run,
    /// Whether it runs at `-O0`.
    is_required: bool,
    /// What the function is afterwards, which says how to verify and dump it.
    leaves: Form,
    /// It only reorders instructions, so its result can be compared with its input.
    reorders: bool,
    /// It may add or remove edges, after which the flow of control is worked out again.
    changes_flow: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Form {
    Dag,
    Ssa,
    Allocated,
    Final,
}

const fn required(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { name, run, is_required: true, leaves, reorders: false, changes_flow: false }
}

const fn optional(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { is_required: false, ..required(name, leaves, run) }
}

impl Pass {
    fn runs(&self, options: &Options) -> bool {
        self.is_required
            || options.optimise && options.disabled.iter().all(|name| name != self.name)
    }
    const fn reordering(self) -> Pass {
        Pass { reorders: true, ..self }
    }

    const fn changing_flow(self) -> Pass {
        Pass { changes_flow: true, ..self }
    }
}

#[allow(clippy::unit_arg, reason = "it keeps each row short")]
const PASSES: &[Pass] = &[
    // Reading makes the unit. All that is left is to take note of the variables' markers, which
    // lowering drops.
    required("read", Form::Dag, |u, _| {
        let is_described =
            !u.objects.scopes.is_empty() && !u.context.module.debug.entries.is_empty();
        Ok(u.bindings = is_described.then(|| debug::Bindings::new(&mut u.dag, &u.objects)))
    }),
    optional("share-slots", Form::Dag, |u, _| {
        Ok(tdc_lower::share_slots(&mut u.dag, &mut u.objects))
    }),
    required("vectors", Form::Dag, |u, cpu| {
        tdc_lower::lower_vectors(&mut u.dag, &mut u.objects, cpu)
    }),
    required("expand", Form::Dag, |u, _| tdc_lower::expand(&mut u.dag, &mut u.objects, u.context)),
    optional("induction", Form::Dag, |u, cpu| Ok(tdc_lower::reduce_strength(&mut u.dag, cpu))),
    optional("merge-params", Form::Dag, |u, _| Ok(tdc_lower::merge_params(&mut u.dag))),
    required("legalise", Form::Dag, |u, _| {
        tdc_lower::legalise(&mut u.dag, &mut u.objects, u.context)
    }),
    optional("merge-stores", Form::Dag, |u, cpu| {
        Ok(tdc_lower::merge_stores(&mut u.dag, &u.objects.attributes, cpu))
    }),
    optional("share-bases", Form::Dag, |u, cpu| {
        Ok(tdc_lower::share_bases(&mut u.dag, |id| u.printer.neighbours.place(id), cpu))
    }),
    optional("share-exits", Form::Dag, |u, cpu| Ok(tdc_lower::share_exits(&mut u.dag, cpu))),
    required("select", Form::Ssa, |u, cpu| {
        u.story.iter_mut().for_each(|story| story.tell_nodes_apart(&mut u.dag));
        u.code =
            select::select(&mut std::mem::take(&mut u.dag), &u.objects, cpu, u.trace.as_mut())?;
        Ok(())
    }),
    required("split-edges", Form::Ssa, |u, _| Ok(tdc_machine::split_critical_edges(&mut u.code)))
        .changing_flow(),
    optional("count-loops", Form::Ssa, |u, cpu| {
        // The chances of edges are kept by their places, which this may swap.
        u.keeps_flow = u.code.blocks.values().all(|block| block.rounds.is_none());
        if !u.keeps_flow {
            u.with_flow(|code, objects, flow| {
                optimise::loops::count_loops(code, flow, cpu, objects.convention)
            });
        }
        Ok(())
    })
    .changing_flow(),
    optional("hoist", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::hoist(code, flow, cpu)))
    }),
    optional("sink", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::sink(code, flow, cpu)))
    }),
    optional("schedule", Form::Ssa, |u, cpu| Ok(schedule::schedule(&mut u.code, cpu))).reordering(),
    optional("spare", Form::Ssa, |u, cpu| Ok(u.callees.spare(u.context.id, &mut u.code, cpu))),
    optional("shrink-wrap", Form::Ssa, |u, cpu| {
        u.keeps_flow =
            !u.with_flow(|code, objects, flow| wrap::shrink_wrap(code, objects, flow, cpu));
        Ok(())
    })
    .changing_flow(),
    required("regalloc", Form::Allocated, |u, cpu| {
        let flow = u.flow.get_or_insert_with(|| Flow::new(&u.code, cpu));
        let stays = u.story.as_mut().map(|story| &mut story.stays);
        allocate::allocate(&mut u.code, &mut u.objects, flow, cpu, stays)?;
        Ok(debug::tag_values(&mut u.code, cpu))
    }),
    optional("reuse", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| reuse::reuse_registers(code, flow, cpu)))
    }),
    required("frame", Form::Final, |u, cpu| {
        u.keeps_flow = u.code.frame_head.is_none();
        frame::build_frame(&mut u.code, &mut u.objects, cpu)
    })
    .changing_flow(),
    optional("peephole", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, objects, flow| peephole::join(code, objects, flow, cpu)))
    }),
    required("unfold", Form::Final, |u, cpu| Ok(u.has_grown = unfold::unfold(&mut u.code, cpu)?)),
    optional("rejoin", Form::Final, |u, cpu| {
        if u.has_grown {
            u.with_flow(|code, objects, flow| {
                prune::prune(code, objects, flow, cpu);
                peephole::join(code, objects, flow, cpu);
                // A value that is now passed on directly need not be stored.
                prune::prune(code, objects, flow, cpu);
            });
        }
        Ok(())
    }),
    optional("predicate", Form::Final, |u, cpu| {
        u.keeps_flow = !u.with_flow(|code, _, flow| predicate::predicate(code, flow, cpu));
        Ok(())
    })
    .changing_flow(),
    optional("retests", Form::Final, |u, cpu| Ok(retests::drop_retests(&mut u.code, cpu))),
    optional("merge-tails", Form::Final, |u, cpu| {
        u.keeps_flow = !u.with_flow(|code, _, flow| tails::merge_tails(code, flow, cpu));
        Ok(())
    })
    .changing_flow(),
    required("shorten", Form::Final, |u, cpu| Ok(peephole::shorten(&mut u.code, cpu))),
    required("layout", Form::Final, |u, cpu| {
        let may_duplicate = u.printer.options.optimise;
        Ok(u.with_flow(|code, _, flow| layout::lay_out(code, flow, cpu, may_duplicate)))
    })
    .changing_flow(),
    required("landings", Form::Final, |u, cpu| {
        landings::mark_landings(&mut u.code, &u.objects, cpu)
    }),
    optional("outline", Form::Final, |u, cpu| {
        Ok(outline::cut(&mut u.code, &mut u.objects, &u.plan.cuts, cpu))
    }),
    optional("near-calls", Form::Final, |u, cpu| {
        Ok(near::shorten_calls(&mut u.code, &mut u.objects, &u.plan.distances, cpu))
    }),
    optional("keep-flags", Form::Final, |u, cpu| Ok(retests::keep_flags(&mut u.code, cpu))),
    required("announce", Form::Final, |u, cpu| Ok(predicate::announce(&mut u.code, cpu)?)),
    required("measure", Form::Final, |u, cpu| {
        let names = u.printer.names(u.context.id, &u.objects);
        Ok(measure::measure_assembly(&mut u.code, &names, u.context.module, cpu))
    }),
    required("tables", Form::Final, |u, cpu| Ok(tables::fill_tables(&mut u.code, &u.objects, cpu)))
        .changing_flow(),
    required("pools", Form::Final, |u, cpu| Ok(pools::place_literals(&mut u.code, cpu)?))
        .changing_flow(),
    required("link-loops", Form::Final, |u, cpu| Ok(finish::loops::link_loops(&mut u.code, cpu))),
    required("relax", Form::Final, |u, cpu| Ok(relax::relax(&mut u.code, &u.objects, cpu)?)),
    optional("packetise", Form::Final, |u, cpu| Ok(packetise::packetise(&mut u.code, cpu)))
        .reordering(),
    optional("forward-branches", Form::Final, |u, cpu| {
        Ok(forward::forward_branches(&mut u.code, cpu))
    }),
    optional("join-suffixes", Form::Final, |u, cpu| {
        Ok(finish::loops::join_suffixes(&mut u.code, cpu))
    }),
    optional("fill-slots", Form::Final, |u, cpu| Ok(delay::fill_slots(&mut u.code, cpu)))
        .reordering(),
    optional("speculate", Form::Final, |u, cpu| {
        if cpu.tables[cpu.jump].has_delay_slot {
            u.with_flow(|code, objects, flow| {
                delay::speculate(code, flow, cpu, objects.convention)
            });
        }
        Ok(())
    }),
    required("pad-slots", Form::Final, |u, cpu| delay::pad_slots(&mut u.code, cpu)),
];

/// Each first pass must run before the second, for the reason given. The forms that passes leave
/// are in order too.
#[cfg(test)]
const ORDER: &[(&str, &str, &str)] = &[
    ("share-slots", "vectors", "lowering drops the markers of lifetimes"),
    ("vectors", "expand", "later passes only copy what is done to vectors"),
    ("expand", "induction", "addresses are sums by then"),
    ("induction", "legalise", "it makes floating nodes, which a rebuild places"),
    ("merge-params", "legalise", "it makes floating nodes, which a rebuild places"),
    ("legalise", "merge-stores", "it makes only stores that the target has"),
    ("legalise", "share-bases", "a rebuild would put each offset back with its symbol"),
    ("split-edges", "count-loops", "a start needs a block of its own before the loop"),
    ("pools", "link-loops", "a pool may lie between a start and its loop"),
    ("packetise", "join-suffixes", "a suffix ends a packet"),
    ("split-edges", "sink", "code can then be put on any edge"),
    ("sink", "shrink-wrap", "addresses in the frame have then moved to their uses"),
    ("layout", "outline", "whatever is left in a block stays there"),
    ("outline", "keep-flags", "no later pass adds an instruction that writes flags"),
    ("outline", "near-calls", "it makes calls"),
    ("outline", "announce", "an announcement counts the instructions after it"),
    ("near-calls", "pools", "distances count every instruction"),
    ("reuse", "frame", "it works on copies and spills, which are instructions afterwards"),
    ("frame", "peephole", "the prologue's instructions can be joined too"),
    ("frame", "unfold", "a recipe may have pseudo-instructions"),
    ("unfold", "rejoin", "it is for what unfolding brings together"),
    ("unfold", "predicate", "only real instructions have sizes"),
    ("relax", "fill-slots", "a longer branch may be two, each with a slot"),
    ("fill-slots", "speculate", "an earlier instruction is of use on both paths"),
    ("speculate", "pad-slots", "only the slots that are left need padding"),
    ("peephole", "shorten", "rules need to know only the general form of an instruction"),
    ("predicate", "shorten", "a short form may have no predicate"),
    ("layout", "landings", "it decides which block an indirect jump arrives at"),
    ("landings", "pools", "distances count every instruction"),
    ("announce", "pools", "distances count every instruction"),
    ("measure", "pools", "distances count inline assembly"),
    ("measure", "tables", "distances count inline assembly"),
    ("tables", "pools", "distances count the tables"),
    ("pools", "relax", "a pool may lie between a branch and its target"),
    ("packetise", "forward-branches", "it saves a packet"),
    ("relax", "packetise", "a longer branch may need more room in its packet"),
];

/// The time of each pass, and then of printing.
pub(crate) type Times = [Duration; PASSES.len() + 1];

/// The names of the passes, in the order in which they run.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

fn place_of(name: &str) -> Option<usize> {
    pass_names().position(|own| own == name)
}

pub(crate) fn check_pass_names(options: &Options) -> Result<(), Error> {
    for name in options.print_before.iter().chain(&options.print_after).chain(&options.stop_after) {
        if pass_names().all(|known| known != name) {
            return Err(Error::unknown("pass", name, pass_names()));
        }
    }
    let optional = || PASSES.iter().filter(|pass| !pass.is_required).map(|pass| pass.name);
    for name in &options.disabled {
        if optional().all(|known| known != name) {
            return Err(Error::unknown("optional pass", name, optional()));
        }
    }
    Ok(())
}

#[test]
fn passes_are_in_their_declared_order() {
    let place = |name| place_of(name).expect(name);
    for &(first, second, reason) in ORDER {
        assert!(place(first) < place(second), "`{first}` must precede `{second}`: {reason}");
    }
    assert!(PASSES.is_sorted_by_key(|pass| pass.leaves));
}
