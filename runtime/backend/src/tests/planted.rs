//! Plants one fault at a time in code that is right, and sees a verifier catch it.

use tdc_ir::graph::ENTRY;
use tdc_ir::{Dag, NodeId};
use tdc_tables::{Op, Role};

use super::{legalised, toy};
use crate::finish::{frame, layout, packetise};
use crate::{allocate, select};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::recheck::recheck;
use tdc_machine::{FlagSources, Flow, Function, Inst, Opcode, Operand, split_critical_edges};

const IR: &str = "
    define i32 @f(ptr %p, i32 %x) {
      %a = load i32, ptr %p
      %b = add i32 %a, 5
      call void @f()
      %c = mul i32 %b, %x
      store i32 %c, ptr %p
      ret i32 %c
    }";

fn legal_dag() -> (Dag, Objects, Cpu) {
    let cpu = toy("Toy");
    let (dag, objects) = legalised(IR, &cpu);
    (dag, objects, cpu)
}

fn selected() -> (Function, Objects, Cpu) {
    selected_from(IR, toy("Toy"))
}

fn selected_from(ir: &str, cpu: Cpu) -> (Function, Objects, Cpu) {
    let (mut dag, objects) = legalised(ir, &cpu);
    let mut code = select::select(&mut dag, &objects, &cpu, None).unwrap();
    split_critical_edges(&mut code);
    assert_eq!(code.verify(&cpu).and(code.verify_ssa(&cpu)), Ok(()));
    (code, objects, cpu)
}

fn allocated() -> (Function, Cpu) {
    let (mut code, mut objects, cpu) = selected();
    let flow = Flow::new(&code, &cpu);
    allocate::allocate(&mut code, &mut objects, &flow, &cpu, None).unwrap();
    assert_eq!(allocate::check(&code, &cpu), Ok(()));
    (code, cpu)
}

fn node(dag: &Dag, op: Op) -> NodeId {
    dag.body(ENTRY).find(|&node| dag[node].op == op).unwrap()
}

fn position(code: &Function, cpu: &Cpu, name: &str) -> usize {
    code.blocks[ENTRY]
        .insts
        .iter()
        .position(|inst| inst.real().is_some_and(|id| cpu.tables[id].form.name == name))
        .unwrap()
}

#[test]
fn a_cycle_in_the_dag() {
    let (mut dag, ..) = legal_dag();
    let (load, product) = (node(&dag, Op::Load), node(&dag, Op::Mul));
    dag.nodes[load].args_mut()[0] = product;
    assert!(dag.verify().unwrap_err().contains("does not come before"));
}

#[test]
fn a_wrong_type_in_the_dag() {
    let (mut dag, ..) = legal_dag();
    let product = node(&dag, Op::Mul);
    dag.nodes[product].op = Op::FMul;
    assert!(dag.verify().unwrap_err().contains("do not suit"));
}

#[test]
fn an_immediate_out_of_range() {
    let (mut code, _, cpu) = selected();
    let inst = code.blocks[ENTRY].insts[position(&code, &cpu, "ADDI")];
    code.operands_mut(&inst)[2] = Operand::Imm(1 << 20);
    assert!(code.verify(&cpu).unwrap_err().contains("does not fit `$v`"));
}

#[test]
fn a_live_flag_that_is_overwritten() {
    let ir = "define void @f(i32 %a, i32 %b) { %same = icmp eq i32 %a, %b\n br i1 %same, label %yes, label %no
              yes: call void @f(i32 0, i32 0)\n br label %no\n no: ret void }";
    let (mut code, _, cpu) = selected_from(ir, toy("Flags"));
    let (sources, at) = (FlagSources::of(&code, &cpu), position(&code, &cpu, "CMP"));
    assert_eq!(sources.verify(&code, &cpu), Ok(()));

    let compare = code.blocks[ENTRY].insts[at];
    let other = code.inst(compare.opcode, &[code.operands(&compare)[0]; 2]);
    code.blocks[ENTRY].insts.insert(at + 1, other);
    assert!(sources.verify(&code, &cpu).unwrap_err().contains("overwrites a flag"));
    code.blocks[ENTRY].insts.drain(at..at + 2);
    assert!(sources.verify(&code, &cpu).unwrap_err().contains("nothing sets"));
}

#[test]
fn a_use_before_its_definition() {
    let (mut code, _, cpu) = selected();
    let (load, add) = (position(&code, &cpu, "LW"), position(&code, &cpu, "ADDI"));
    code.blocks[ENTRY].insts.swap(load, add);
    assert!(code.verify_ssa(&cpu).unwrap_err().contains("does not dominate"));
}

#[test]
fn a_value_in_a_register_that_a_call_clobbers() {
    let (mut code, cpu) = allocated();
    let insts = code.blocks[ENTRY].insts.clone();
    let sum = code.registers(&insts[position(&code, &cpu, "ADDI")]).next().unwrap().virt();
    let clobbered = cpu.tables.registers.pools[0].order[6];
    for inst in &insts {
        code.registers_mut(inst)
            .filter(|register| register.virt() == sum)
            .for_each(|register| register.assign(Some(clobbered)));
    }
    assert!(allocate::check(&code, &cpu).unwrap_err().contains("`r7` does not hold"));
}

#[test]
fn a_result_overwritten_before_the_return() {
    let (mut code, cpu) = allocated();
    let [first, second, ..] = *cpu.tables.registers.pools[0].order else { panic!() };
    let mut stray = code.inst(
        Opcode::Copy,
        &[Operand::physical(first, Role::Def), Operand::physical(second, Role::Use)],
    );
    stray.is_inserted = true;
    let at = position(&code, &cpu, "RET");
    code.blocks[ENTRY].insts.insert(at, stray);
    assert!(allocate::check(&code, &cpu).unwrap_err().contains("`r1` does not hold its value"));
}

#[test]
fn the_arguments_of_two_calls_interleaved() {
    let ir =
        "define void @f(i32 %x, i32 %y) {\ncall void @f(i32 %x)\ncall void @f(i32 %y)\nret void\n}";
    let (mut code, _, cpu) = selected_from(ir, toy("Toy"));
    let first_call = position(&code, &cpu, "CALL");
    code.blocks[ENTRY].insts.swap(first_call, first_call + 1);
    assert!(code.verify_ssa(&cpu).unwrap_err().contains("`r1` is not set up for just one call"));
}

/// What the schedule verifier says when `plant` changes the finished code for `body`.
fn rescheduled(body: &str, plant: impl Fn(&mut [Inst], &dyn Fn(&str) -> usize)) -> String {
    let ir = format!("define void @f(ptr %p, ptr %q) {{\n{body}\nret void\n}}");
    let (mut before, mut objects, cpu) = selected_from(&ir, toy("Packed"));
    let flow = Flow::new(&before, &cpu);
    allocate::allocate(&mut before, &mut objects, &flow, &cpu, None).unwrap();
    frame::build_frame(&mut before, &mut objects, &cpu).unwrap();
    layout::lay_out(&mut before, &flow, &cpu, true);
    let (mut right, mut wrong) = (before.clone(), before.clone());
    packetise::packetise(&mut right, &cpu);
    assert_eq!(recheck(&before, &right, &cpu), Ok(()));
    plant(&mut wrong.blocks[ENTRY].insts, &|name| position(&before, &cpu, name));
    recheck(&before, &wrong, &cpu).unwrap_err()
}

/// The call reads the register by name, and overwrites it without naming it.
#[test]
fn a_call_in_the_packet_that_loads_its_address() {
    let body = "%callee = load ptr, ptr %p\ncall void %callee()";
    let error = rescheduled(body, |insts, at| insts[at("CALLR")].is_parallel = true);
    assert!(error.contains("(`CALLR`) reads a register at the wrong time"), "{error}");
}

#[test]
fn faults_of_order_and_of_packets() {
    let store_load = "store ptr %p, ptr %p\nload volatile i32, ptr %q";
    let error = rescheduled(store_load, |insts, at| insts[at("LW")].is_parallel = true);
    assert!(error.contains("(`LW`) must follow the packet of"), "{error}");
    let two_stores = "store ptr %p, ptr %p\nstore ptr %q, ptr %q";
    let error = rescheduled(two_stores, |insts, _| insts.swap(0, 1));
    assert!(error.contains("(`SW`) has passed"), "{error}");
    let error = rescheduled(two_stores, |insts, at| insts.swap(1, at("RET")));
    assert!(error.contains("(`RET`) has passed"), "{error}");
    let error = rescheduled(two_stores, |insts, _| insts[1] = insts[0]);
    assert!(error.contains("are not the same"), "{error}");
    let copy =
        "%a = load i32, ptr %p\n%b = load i32, ptr %q\n%c = add i32 %a, %b\nstore i32 %c, ptr %p";
    let error = rescheduled(copy, |insts, at| insts[at("LW") + 1].is_parallel = true);
    assert!(error.contains("has too few slots"), "{error}");
    let error = rescheduled(copy, |insts, at| insts.swap(at("ADD"), at("SW")));
    assert!(error.contains("(`SW`) reads a register at the wrong time"), "{error}");
    let error = rescheduled(copy, |insts, _| {
        insts[1..].iter_mut().for_each(|inst| inst.is_parallel = true)
    });
    assert!(error.contains("is too large"), "{error}");
}
