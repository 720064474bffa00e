//! Finds the instructions that only move the bytes of vectors, by working out what each one does.
//!
//! An instruction is tried with each choice of its alternatives and of one small immediate. One
//! with two immediates moves a single lane, which `set_lane` and `get_lane` say as well.

use tdc_mc::code::{Arg, Code, is_valid, tie};
use tdc_sim::{Node, Packet, Purpose, State, Term};
use tdc_tables::*;

/// The most values of an immediate that are tried.
const MAX_VALUES: i64 = 256;

pub fn permutations(tables: &'static Tables) -> Vec<Permutation> {
    let (mut state, mut all) = (State::new(tables, Purpose::Reasoning), Vec::<Permutation>::new());
    for id in (0..tables.instructions.len() as u16).map(InstructionId) {
        for args in operand_choices(tables, id).unwrap_or_default() {
            // Most instructions show at once that they compute.
            let Some(new) = permutation(&mut state, id, &args) else { break };
            let is_same = |old: &Permutation| Permutation { emits: new.emits, ..*old } == new;
            if !all.iter().any(is_same) {
                all.push(new);
            }
        }
    }
    all.sort_by_key(|own| own.is_tied);
    all
}

/// Each way to give the instruction its operands, with registers that are all apart. `None` unless
/// it works on vectors alone.
fn operand_choices(tables: &'static Tables, id: InstructionId) -> Option<Vec<Vec<Arg>>> {
    let (own, form) = (&tables[id], &tables[id].form);
    let has_effect = own.may_load || own.may_store || own.side_effects || !form.defs.is_empty();
    if has_effect || own.is_pseudo || own.is_assembler_only || form.results() == 0 {
        return None;
    }
    let (mut all, mut taken, mut immediates) = (vec![Vec::new()], Vec::<u16>::new(), 0);
    for spec in form.operands {
        let options: Vec<Arg> = match tables[spec.ty].kind {
            OperandKind::Register(class) if tables[class].types.has_vectors() && !spec.follows => {
                let is_free =
                    |reg: &&Reg| tables[**reg].units.iter().all(|unit| !taken.contains(unit));
                let reg = *tables[class].members.iter().find(is_free)?;
                taken.extend(tables[reg].units);
                vec![Arg::Register(reg)]
            }
            OperandKind::Immediate(range) if immediates == 0 => {
                immediates += 1;
                (0..MAX_VALUES).filter(|&value| range.fits(value)).map(Arg::Number).collect()
            }
            kind @ OperandKind::Choice { alternatives, .. } => {
                let is_plain = |id: &AlternativeId| tables[*id].form.operands.is_empty();
                let options = kind.default().map_or(alternatives.to_vec(), |only| vec![only]);
                options
                    .into_iter()
                    .filter(is_plain)
                    .map(|id| Arg::Alternative(id, Vec::new()))
                    .collect()
            }
            _ => return None,
        };
        let extended =
            |earlier: &Vec<Arg>, arg: &Arg| [&earlier[..], std::slice::from_ref(arg)].concat();
        all = all
            .iter()
            .flat_map(|earlier| options.iter().map(|arg| extended(earlier, arg)))
            .collect();
    }
    all.retain_mut(|args| tie(tables, form, args) && is_valid(tables, form, args));
    Some(all)
}

fn permutation(state: &mut State, id: InstructionId, args: &[Arg]) -> Option<Permutation> {
    state.reset();
    let (tables, form) = (state.tables, &state.tables[id].form);
    let class = |index: usize| Some(&tables[tables[form.operands[index].ty].kind.class()?]);
    let (mut inputs, mut sources, mut emits) = (Vec::new(), Vec::new(), Vec::new());
    let mut requires = form.requires;
    for (index, arg) in args.iter().enumerate().skip(form.results()) {
        emits.push(match *arg {
            Arg::Register(reg) => {
                let input = state.terms.input(class(index)?.bits.into());
                state.write(reg, input);
                inputs.push(input);
                sources.push(class(index)?.types);
                Emit::Slot(inputs.len() as u8 - 1)
            }
            Arg::Alternative(id, _) => {
                requires = requires.and(tables[id].form.requires);
                Emit::Alternative(id, &[])
            }
            _ => Emit::Value(Expr::Constant(arg.number(tables)?)),
        });
    }
    let (address, when) = (state.terms.constant(tables.address_bits(), 0), state.terms.truth(true));
    let codes = &[Code::new(id, args.to_vec())];
    state
        .run(Packet { codes, address, features: tables.make_hold(0, requires), values: &[], when })
        .ok()?;

    let mut results = Vec::new();
    for (index, arg) in args[..form.results()].iter().enumerate() {
        let &Arg::Register(reg) = arg else { return None };
        let whole = state.read(reg);
        let offsets = (0..class(index)?.bits.into()).step_by(8);
        let bytes: Vec<_> = offsets.map(|lowest| origin(state, &inputs, whole, lowest)).collect();
        // The upper half of a register may be cleared.
        let moved = bytes.iter().take_while(|byte| byte.is_some()).count();
        if moved != bytes.len() && 2 * moved != bytes.len()
            || class(index)?.types != class(0)?.types
        {
            return None;
        }
        results.push(&*bytes.leak());
    }
    (1..=2).contains(&inputs.len()).then(|| Permutation {
        results: results.leak(),
        types: class(0).map_or(TypeSet::NONE, |own| own.types),
        sources: sources.leak(),
        is_tied: form.operands.iter().any(|spec| matches!(spec.role, Role::Tied(_))),
        emits: Emit::Instruction(id, emits.leak()),
        requires,
    })
}

/// Which byte of which input the byte of `whole` from its bit `lowest` is, if it is one.
fn origin(state: &mut State, inputs: &[Term], whole: Term, lowest: u32) -> Option<u8> {
    let byte = state.terms.slice(whole, lowest, 8);
    let Node::Slice(input, start) = state.terms.node(byte) else { return None };
    let slot = inputs.iter().position(|&own| own == input)?;
    start.is_multiple_of(8).then_some(16 * slot as u8 + (start / 8) as u8)
}
