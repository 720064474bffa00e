//! Puts the step of a loop's variable directly after the last use of its old value.
//!
//! The two values can then share a register, and a peephole can join the step to an access.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::BlockId;

use tdc_cpu::Cpu;
use tdc_machine::dependence::MAX_REGION;
use tdc_machine::{Function, Inst, VReg, groups};

/// For each value, a parameter that an edge passes it to.
pub(super) type Becomes = SecondaryMap<VReg, Option<VReg>>;

pub(super) fn parameters_to_be(function: &Function) -> Becomes {
    let mut becomes = Becomes::new();
    for successor in function.blocks.values().flat_map(|block| &block.successors) {
        for (&argument, &param) in successor.args.iter().zip(&function.blocks[successor.to].params)
        {
            becomes[argument] = Some(param);
        }
    }
    becomes
}

pub(super) fn place_steps(function: &mut Function, cpu: &Cpu, block: BlockId, becomes: &Becomes) {
    delay_steps(function, cpu, block, becomes);
    if cpu.tables.tuning.steps_addresses {
        raise_steps(function, cpu, block, becomes);
    }
}

/// Moves the step of a parameter down to that parameter's last use, if its own first use is later.
fn delay_steps(function: &mut Function, cpu: &Cpu, block: BlockId, becomes: &Becomes) {
    let mut insts = std::mem::take(&mut function.blocks[block].insts);
    let reads =
        |inst: &Inst, virt| function.registers(inst).any(|register| register.virt() == Some(virt));
    for at in (0..insts.len()).rev() {
        let Some(result) = function.registers(&insts[at]).next().and_then(|first| first.virt())
        else {
            continue;
        };
        let Some(param) = becomes[result].filter(|&param| reads(&insts[at], param)) else {
            continue;
        };
        let mut later =
            groups(&insts[at..function.terminator_start(cpu, &insts).max(at)]).take(MAX_REGION);
        if insts[at].is_glued
            || later.next().and_then(|own| function.pure_result(cpu, own)).is_none()
        {
            continue;
        }
        let (mut end, mut last_use) = (at, at);
        for group in later.take_while(|group| {
            group.iter().all(|inst| !reads(inst, result) && !function.has_hidden_effects(cpu, inst))
        }) {
            end += group.len();
            last_use = if group.iter().any(|inst| reads(inst, param)) { end } else { last_use };
        }
        insts[at..=last_use].rotate_left(1);
    }
    function.blocks[block].insts = insts;
}

/// Moves a constant step of a parameter up to the last access that reads the parameter.
fn raise_steps(function: &mut Function, cpu: &Cpu, block: BlockId, becomes: &Becomes) {
    let mut insts = std::mem::take(&mut function.blocks[block].insts);
    for at in 1..insts.len() {
        let mut names = function.registers(&insts[at]).map(|own| own.virt());
        let Some(param) = names.next().flatten().and_then(|result| becomes[result]) else {
            continue;
        };
        let group = groups(&insts[at..]).next().unwrap_or_default();
        if !names.eq([Some(param)])
            || insts[at].is_glued
            || function.pure_result(cpu, group).is_none()
        {
            continue;
        }
        let stops = |inst: &Inst| {
            function.has_hidden_effects(cpu, inst)
                || function.registers(inst).any(|own| own.virt() == Some(param))
        };
        if let Some(last) = (at.saturating_sub(MAX_REGION)..at).rfind(|&own| stops(&insts[own]))
            && insts[last].memory.is_some()
            && !insts[last + 1].is_glued
        {
            insts[last + 1..=at].rotate_right(1);
        }
    }
    function.blocks[block].insts = insts;
}
