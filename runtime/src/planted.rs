//! Plants one fault at a time in code that is right, and sees a verifier catch it.

use cranelift_entity::EntityRef;
use tdc_tables::{Op, Role};

use crate::cpu::Cpu;
use crate::dag::{Dag, NodeId};
use crate::graph::ENTRY;
use crate::ir::{Definition, Module, Outline, read_function};
use crate::machine::{Flow, Function, Opcode, Operand, split_critical_edges};
use crate::objects::{GlobalId, Objects};
use crate::target::choose_cpu;
use crate::{Options, Target, lower, regalloc, select};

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
    let tables = tdc_codegen::Target::new("toy", "../tests/toy/Toy.td").tables().unwrap();
    let target = Box::leak(Box::new(Target::from_tables(tables).unwrap()));
    let cpu = choose_cpu(target, &Options::default(), None, "").unwrap();
    let module = Module::read(&Outline::read(IR).unwrap(), tables).unwrap();
    let Definition::Function(text) = &module.globals[GlobalId::new(0)].definition else { panic!() };
    let (dag, mut objects) = read_function(&module, GlobalId::new(0), text, &cpu).unwrap();
    let dag =
        lower::legalise(&lower::expand(&dag, &mut objects, &cpu).unwrap(), &mut objects, &cpu)
            .unwrap();
    assert_eq!(dag.verify(), Ok(()));
    (dag, objects, cpu)
}

fn selected() -> (Function, Objects, Cpu) {
    let (mut dag, objects, cpu) = legal_dag();
    let mut code = select::select(&mut dag, &cpu).unwrap();
    split_critical_edges(&mut code);
    assert_eq!(code.verify(&cpu).and(code.verify_ssa(&cpu)), Ok(()));
    (code, objects, cpu)
}

fn allocated() -> (Function, Cpu) {
    let (mut code, mut objects, cpu) = selected();
    let flow = Flow::new(&code);
    regalloc::allocate(&mut code, &mut objects, &flow, &cpu).unwrap();
    assert_eq!(regalloc::check(&code, &cpu), Ok(()));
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
    assert!(regalloc::check(&code, &cpu).unwrap_err().contains("`r7` does not hold"));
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
    assert!(regalloc::check(&code, &cpu).unwrap_err().contains("`r1` does not hold its value"));
}
