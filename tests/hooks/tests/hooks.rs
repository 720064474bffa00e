//! Generated Rust compiles and runs with the right hooks, and does not compile with wrong ones.

use tdc_runtime::hook::{Dag, Edit, NodeId, Op, Ty, hook};

tdc_runtime::include_target!("hooked");

#[hook]
fn doubled(dag: &Dag, node: NodeId) -> Option<[NodeId; 1]> {
    match *dag.operands(node) {
        [a, b] if dag.op(node) == Op::Add && a == b => Some([a]),
        _ => None,
    }
}

#[hook]
fn half_product(edit: &mut Edit, node: NodeId) -> Option<[NodeId; 1]> {
    let dag = edit.dag();
    let &[value, factor] = dag.operands(node) else { return None };
    let factor =
        dag.constant(factor).filter(|factor| dag.op(node) == Op::Mul && factor % 2 == 0)?;
    let half = edit.constant(Ty::Int(32), factor / 2);
    Some([edit.operation(Op::Mul, Ty::Int(32), &[value, half])])
}

/// The mnemonics, and the constants that are made.
fn compile(body: &str) -> Vec<String> {
    let mut options = tdc_runtime::Options::default();
    options.verify = true;
    let ir = format!("define i32 @f(i32 %x, i32 %y) {{ {body} ret i32 %r }}");
    let assembly = tdc_runtime::compile(&[&TARGET], &ir, &options).unwrap().assembly;
    let lines = assembly.lines().filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
    let word = |line: &str| {
        line.split_once("r0, ")
            .map_or(line.split_whitespace().next().unwrap(), |parts| parts.1)
            .to_owned()
    };
    let mut words: Vec<_> = lines.map(word).collect();
    words.sort();
    words
}

#[test]
fn wrong_hooks_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
fn right_hooks_match() {
    assert_eq!(compile("%r = add i32 %x, %x"), ["ret", "twice"]);
    assert_eq!(compile("%m = mul i32 %y, 6  %r = sub i32 %x, %m"), ["3", "mul", "ret", "subtwice"]);
    // Another user of the old node still gets the old value.
    assert_eq!(
        compile("%m = mul i32 %y, 6  %s = sub i32 %x, %m  %r = and i32 %s, %m"),
        ["3", "6", "and", "mul", "mul", "ret", "subtwice"]
    );
    // The hook accepts, but the rest of the pattern does not, so its nodes are gone.
    assert_eq!(compile("%m = mul i32 %y, 6  %r = xor i32 %m, 9"), ["6", "9", "mul", "ret", "xor"]);
}
