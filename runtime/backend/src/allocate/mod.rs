//! The register allocator.
//!
//! Virtual registers that copies and block parameters connect are joined into *variables*. A
//! variable's home is a stack slot, or the instruction that remakes it. Wherever possible it is
//! held in a register instead, in one or more *pieces*: stretches of the numbered code. Pieces
//! compete for register units by weight, and a loser is split: by loops, then by blocks, then
//! around each use. Code changes only at the end, when moves are added where a variable's place
//! changes. Only a value that finds no room in a narrow class makes the work start again (`widen`).

mod assign;
mod check;
mod coalesce;
mod crossing;
mod framed;
mod homes;
mod live;
mod moves;
mod parallel;
mod rewrite;
mod split;
mod stays;
mod units;
mod widen;

use tdc_ir::FramePointer;
use tdc_tables::{Kind, Role};

use crate::finish::{frame, relax};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Flow, Function, Inst, Opcode, Operand, RegOperand, VReg, groups};

pub(crate) use check::check;
pub use stays::Stay;

/// `stays` is told where each variable is.
pub(crate) fn allocate(
    function: &mut Function,
    objects: &mut Objects,
    flow: &Flow,
    cpu: &Cpu,
    stays: Option<&mut Vec<Stay>>,
) -> Result<(), String> {
    untie(function, cpu);
    // After a second return, a value must still be in its slot, so no other may share that.
    let may_join = !objects.resumes;
    let analyse = |function: &Function| {
        let mut liveness = live::Liveness::new(function, flow, cpu);
        coalesce::coalesce(&mut liveness, function, flow, cpu, may_join);
        liveness
    };
    let (mut liveness, mut widener) = (analyse(function), widen::Widener::new(function));
    let frame = cpu.frame;
    let mut needs_reserving = cpu.scratch.iter().any(|&reg| !cpu.tables[reg].reserved);
    function.jump_temporaries = relax::jump_temporaries(function, cpu);
    function.reserved = [&cpu.reserved[..], &function.jump_temporaries].concat();
    ask_for_base(function, objects, cpu);
    function.reserved.extend(objects.uses_frame_pointer().then_some(frame.frame_pointer));
    // A first attempt without the scratch registers would be in vain.
    if needs_reserving && frame::may_outgrow_reach(objects, cpu, liveness.least_spilled(cpu)) {
        (needs_reserving, function.frame_head) = (false, None);
        reserve_scratch(function, cpu);
    }
    let slots = objects.slots.clone();
    loop {
        let head = function.frame_head.filter(|_| function.jump_temporaries.is_empty());
        let framed =
            head.map(|head| framed::Framed::new(head, &liveness, function, objects, flow, cpu));
        function.frame_head = head;
        let assignment =
            assign::assign(&liveness, flow, cpu, objects, &function.reserved, framed.as_ref());
        if assignment.is_err() && function.frame_head.take().is_some() {
            continue;
        }
        if widener.widen(
            function,
            &liveness,
            assignment.as_ref().ok().map(|own| &own.crowded[..]),
            cpu,
        ) {
            liveness = analyse(function);
            continue;
        }
        let assignment = assignment?;
        let inserted = moves::plan(&liveness, &assignment, function, objects, flow, cpu);
        if framed.is_some_and(|own| {
            !own.holds(&inserted) || frame::may_need_scratch(function, objects, cpu)
        }) {
            (function.frame_head, objects.slots) = (None, slots.clone());
            continue;
        }
        // Only now is it known how large the frame is.
        if ask_for_base(function, objects, cpu) {
            objects.slots = slots.clone();
            function.reserved.push(frame.frame_pointer);
            continue;
        }
        if !needs_reserving || !frame::may_need_scratch(function, objects, cpu) {
            let mut places = stays.is_some().then(Vec::new);
            rewrite::rewrite(
                function,
                &liveness,
                &assignment,
                inserted,
                places.as_mut(),
                flow,
                cpu,
            );
            if let Some((stays, places)) = stays.zip(places) {
                *stays = stays::stays(function, &liveness, &assignment, &places);
            }
            return Ok(());
        }
        (needs_reserving, objects.slots) = (false, slots.clone());
        reserve_scratch(function, cpu);
    }
}

fn reserve_scratch(function: &mut Function, cpu: &Cpu) {
    let others = cpu.kept_scratch.as_ref().filter(|_| leaves_through_register(function, cpu));
    function.scratch.clone_from(others.unwrap_or(&cpu.scratch));
    function.reserved.extend(&function.scratch);
}

/// Gives the function a frame pointer if it now needs one to reach its frame, and says so.
fn ask_for_base(function: &Function, objects: &mut Objects, cpu: &Cpu) -> bool {
    let is_lacking = cpu.frame.is_based
        && !objects.uses_frame_pointer()
        && !objects.attributes.is_naked
        && frame::has_objects(function, objects);
    if is_lacking {
        objects.needs.frame_pointer = FramePointer::Always;
    }
    is_lacking
}

/// Whether it has an indirect tail call, whose address must be in a register that is not restored.
fn leaves_through_register(function: &Function, cpu: &Cpu) -> bool {
    let mut exits = function.blocks.values().filter_map(|block| block.insts.last());
    exits.any(|last| {
        last.kind(cpu) == Kind::Return && function.registers(last).any(|own| own.virt().is_some())
    })
}

/// Copies each tied operand into its result first. Coalescing removes most of the copies again.
fn untie(function: &mut Function, cpu: &Cpu) {
    let is_tied = |function: &Function, inst: &Inst| {
        function.registers(inst).any(|register| matches!(register.role, Role::Tied(_)))
    };
    for block in function.blocks.keys() {
        if !function.blocks[block].insts.iter().any(|inst| is_tied(function, inst)) {
            continue;
        }
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut new = Vec::<Inst>::new();
        for group in groups(&old) {
            let mut start = new.len();
            for inst in group {
                for index in 0..function.operands(inst).len() {
                    let Operand::Reg(source) = function.operands(inst)[index] else { continue };
                    let Role::Tied(result) = source.role else { continue };
                    let Some(result) = function.operands(inst)[usize::from(result)].register()
                    else {
                        continue;
                    };
                    function.operands_mut(inst)[index] = Operand::Reg(
                        if source.is_implicit { result.implicit() } else { result }
                            .with_role(source.role),
                    );
                    let copy = function.inst(
                        Opcode::Copy,
                        &[result.with_role(Role::Def), source.as_source()].map(Operand::Reg),
                    );
                    // Before the group if possible, where it cannot overwrite flags.
                    let is_made_here = new[start..]
                        .iter()
                        .flat_map(|earlier| function.registers(earlier))
                        .any(|other| other.role.writes() && other.virt() == source.virt());
                    if is_made_here {
                        new.push(copy);
                        new.last_mut().expect("pushed above").is_glued = true;
                    } else {
                        new.insert(start, copy);
                        start += 1;
                        // Until here the group can read the copy, so that the source need not
                        // outlive that.
                        if let Some((from, to)) = source.virt().zip(result.virt())
                            && source.part.is_none()
                            && result.role == Role::Def
                            && !goes_back(function, cpu, group)
                        {
                            new[start..]
                                .iter()
                                .chain([inst])
                                .for_each(|reader| read_instead(function, cpu, reader, from, to));
                        }
                    }
                }
                new.push(*inst);
            }
        }
        function.blocks[block].insts = new;
    }
}

/// Whether a branch within `group` makes some of it run again.
fn goes_back(function: &Function, cpu: &Cpu, group: &[Inst]) -> bool {
    group.iter().any(|inst| function.inner_distance(cpu, inst).is_some_and(|bytes| bytes <= 0))
}

fn read_instead(function: &mut Function, cpu: &Cpu, inst: &Inst, from: VReg, to: VReg) {
    let reads = |register: &RegOperand| {
        register.virt() == Some(from) && register.role == Role::Use && register.part.is_none()
    };
    if function.registers(inst).any(|register| reads(&register))
        && function.constrain(cpu, to, function.pools[from])
    {
        function
            .registers_mut(inst)
            .filter(|register| reads(register))
            .for_each(|register| register.rename(to));
    }
}
