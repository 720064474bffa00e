//! A match that fails leaves the DAG as it was, although its hook has made nodes.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{cpu_of, legalised, seeded, tables, toy};
use crate::{Target, select};
use tdc_cpu::hook::{Edit, Hook, Marked, Matcher, MutatingMatcher, NodeId, Op, Ty};

static EDITS: AtomicUsize = AtomicUsize::new(0);

fn always_edits(edit: &mut Edit, node: NodeId) -> Option<[NodeId; 1]> {
    EDITS.fetch_add(1, Ordering::Relaxed);
    let three = edit.constant(Ty::Int(32), 3);
    Some([edit.operation(Op::Mul, Ty::Int(32), &[node, three])])
}

static NEVER: Marked<Matcher<1>> = Marked(|_, _| None);
static ALWAYS: Marked<MutatingMatcher<1>> = Marked(always_edits);
static HOOKS: [&dyn Hook; 2] = [&NEVER, &ALWAYS];

/// The hook runs on the left of each `xor`, whose pattern then needs a 7 that these programs lack.
#[test]
fn a_failed_match_leaves_no_trace() {
    let (plain, hooked) = (toy("Toy"), cpu_of(Target::with_hooks(tables("Hooked"), &HOOKS)));
    let step = (
        prop::sample::select(&["xor", "xor", "mul", "or"][..]),
        0..99usize,
        0..99usize,
        prop::option::of(1..100u32),
    );
    let outcome = TestRunner::new(seeded()).run(&prop::collection::vec(step, 1..12), |steps| {
        let mut ir = "define i32 @f(i32 %v0, i32 %v1) {\n".to_owned();
        for (&(op, left, right, constant), count) in steps.iter().zip(2..) {
            let right =
                constant.map_or(format!("%v{}", right % count), |half| (2 * half).to_string());
            ir += &format!("%v{count} = {op} i32 %v{}, {right}\n", left % count);
        }
        ir += &format!("ret i32 %v{}\n}}", steps.len() + 1);
        let [without, with] = [&plain, &hooked].map(|cpu| {
            let (mut dag, objects) = legalised(&ir, cpu);
            select::select(&mut dag, &objects, cpu, None).unwrap();
            dag.nodes
        });
        prop_assert!(without == with, "{ir}");
        Ok(())
    });
    outcome.unwrap();
    assert!(EDITS.load(Ordering::Relaxed) > 20, "the hook hardly ran");
}
