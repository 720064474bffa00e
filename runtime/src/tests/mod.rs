//! Tests that need to see inside: faults planted for the verifiers, and properties of single
//! passes.

mod matching;
mod merging;
mod planted;

use cranelift_entity::EntityRef;
use proptest::test_runner::{Config, RngSeed};
use tdc_tables::Tables;

use crate::cpu::Cpu;
use crate::dag::Dag;
use crate::ir::{Definition, Module, Outline, read_function};
use crate::objects::{GlobalId, Objects};
use crate::target::choose_cpu;
use crate::{Options, Target, lower};

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn tables(name: &str) -> &'static Tables {
    tdc_codegen::Target::new("toy", format!("../tests/toy/{name}.td")).tables().unwrap()
}

fn cpu_of(target: Target) -> Cpu {
    choose_cpu(Box::leak(Box::new(target)), &Options::default(), "", None, "").unwrap()
}

pub(crate) fn toy(name: &str) -> Cpu {
    cpu_of(Target::from_tables(tables(name), &[]).unwrap())
}

fn legalised(ir: &str, cpu: &Cpu) -> (Dag, Objects) {
    let module = Module::read(&Outline::read(ir).unwrap(), cpu.tables).unwrap();
    let Definition::Function(text) = &module.globals[GlobalId::new(0)].definition else { panic!() };
    let (dag, mut objects) = read_function(&module, GlobalId::new(0), text, cpu).unwrap();
    let dag = lower::expand(&dag, &mut objects, cpu).unwrap();
    let dag = lower::legalise(&dag, &mut objects, cpu).unwrap();
    assert_eq!(dag.verify(), Ok(()));
    (dag, objects)
}
