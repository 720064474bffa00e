//! Facts that passes ask for often, worked out once from the tables.

use tdc_tables::*;

/// The first pool of each type, narrowest type first.
pub(super) fn homes<'a>(classes: impl Iterator<Item = &'a RegisterClass>) -> Vec<(Ty, PoolId)> {
    let mut homes: Vec<_> =
        classes.flat_map(|class| class.types.iter().zip(class.pool.into_iter().cycle())).collect();
    homes.sort_by_key(|home| home.0);
    homes.dedup_by_key(|home| home.0);
    homes
}

pub(super) fn views(tables: &Tables) -> Vec<Option<Reg>> {
    let info = &tables.registers;
    let mut views = vec![None; info.classes.len() * info.registers.len()];
    for (class, row) in info.classes.iter().zip(views.chunks_mut(info.registers.len())) {
        for &member in class.members.iter().rev() {
            row[tables[member].storage.index()] = Some(member);
        }
    }
    views
}

/// For each unit, whether one of `registers` has it.
pub(super) fn units_of<'a>(tables: &Tables, registers: impl Iterator<Item = &'a Reg>) -> Vec<bool> {
    let mut has = vec![false; tables.registers.units.into()];
    for &unit in registers.flat_map(|&reg| tables[reg].units) {
        has[usize::from(unit)] = true;
    }
    has
}

pub(super) fn named(tables: &Tables, features: u64) -> Vec<TypeSet> {
    let mut named = vec![TypeSet::NONE; Op::ALL.len()];
    for &(op, _, types) in tables.index.named.iter().filter(|own| own.1.holds(features)) {
        named[op as usize].0 |= types.0;
    }
    named
}

/// The operations that patterns cover whatever their operands are.
pub(super) struct Legality(Vec<[TypeSet; 32]>);

impl Legality {
    pub(super) fn new(signatures: impl Iterator<Item = Signature>) -> Legality {
        let mut all = vec![[TypeSet::NONE; 32]; Op::ALL.len()];
        for Signature { op, ty, from } in signatures {
            all[op as usize][Legality::column(from)].0 |= TypeSet::of(ty).0;
        }
        Legality(all)
    }

    /// Patterns have only the types that have a bit to themselves.
    fn column(from: Ty) -> usize {
        TypeSet::of(from).0.trailing_zeros() as usize % 32
    }

    #[inline]
    pub(super) fn has(&self, Signature { op, ty, from }: Signature) -> bool {
        self.0[op as usize][Legality::column(from)].contains(ty)
    }
}

/// Each word of a chain takes a register of the class that adds with a carry for each operand that is
/// no constant, and one for its result unless that is tied. Two more are left for the user of the last carry.
pub(super) fn carried_words(
    tables: &Tables,
    frame: &Frame,
    features: u64,
    reserved: &[Reg],
) -> usize {
    let is_free = |reg: &&Reg| {
        !reserved.contains(reg) && !frame.scratch.contains(reg) && **reg != frame.frame_pointer
    };
    // Matching a chain recurses, so it is bounded in any case.
    let mut words = 8;
    let ops = Op::ALL.iter().filter(|op| op.shape() == Shape::Carry);
    for pattern in ops.flat_map(|&op| tables.patterns_for(op, features)) {
        if let Emit::Sequence([.., Emit::Instruction(id, _)]) = pattern.emits
            && let Some(class) =
                tables[*id].form.operands.first().and_then(|result| tables[result.ty].kind.class())
            && let Some(pool) = tables[class].pool
        {
            let takes_register = |spec: &&OperandSpec| {
                let kind = tables[spec.ty].kind;
                let is_constant = matches!(kind, OperandKind::Immediate(_));
                !is_constant && !matches!(spec.role, Role::Tied(_))
            };
            let taken = tables[*id].form.operands.iter().filter(takes_register).count();
            let is_tied =
                tables[*id].form.operands.iter().any(|spec| matches!(spec.role, Role::Tied(_)));
            let free = tables[pool].order.iter().filter(is_free).count();
            words = words.min(free.saturating_sub(2) / taken.min(if is_tied { 2 } else { 3 }));
        }
    }
    words.max(2)
}

pub(super) fn literals(tables: &Tables) -> Vec<bool> {
    let mut is_literal = vec![false; tables.alternatives.len()];
    for operand in tables.operands {
        if let OperandKind::Choice { alternatives, purpose: Purpose::Literal(_), .. } = operand.kind
        {
            alternatives.iter().for_each(|id| is_literal[id.index()] = true);
        }
    }
    is_literal
}

pub(super) fn narrowest_pools(info: &RegisterInfo) -> Vec<Option<PoolId>> {
    let mut narrowest = vec![None::<PoolId>; info.registers.len()];
    for (index, pool) in (0..).zip(info.pools) {
        for reg in pool.order {
            let known = &mut narrowest[reg.index()];
            if known.is_none_or(|id| info.pools[id.index()].order.len() > pool.order.len()) {
                *known = Some(PoolId(index));
            }
        }
    }
    narrowest
}

pub(super) fn wider_pools(info: &RegisterInfo, homes: &[(Ty, PoolId)]) -> Vec<PoolId> {
    let wider = |(pool, id): (&Pool, PoolId)| {
        let suits = |home: &PoolId| {
            pool.meets[home.index()] == Some(id)
                && info.pools[home.index()].spill_size == pool.spill_size
        };
        homes.iter().map(|home| home.1).find(suits).unwrap_or(id)
    };
    info.pools.iter().zip((0..).map(PoolId)).map(wider).collect()
}

pub(super) fn clobbered_units(tables: &Tables, convention: &Convention) -> Vec<u16> {
    let frame = &tables.frame;
    let saved = convention.callee_saved.iter().filter(|&&reg| Some(reg) != frame.return_address);
    let constants =
        tables.registers.registers.iter().filter(|register| register.constant.is_some());
    let kept = saved.chain([&frame.stack_pointer]).map(|&reg| &tables[reg]).chain(constants);
    let kept: Vec<u16> = kept.flat_map(|register| register.units).copied().collect();
    (0..tables.registers.units).filter(|unit| !kept.contains(unit)).collect()
}

/// The types that a pattern sign-extends without any instruction.
pub(super) fn kept_sign_extended(tables: &Tables, features: u64) -> TypeSet {
    let patterns = tables.patterns_for(Op::SExt, features);
    patterns.filter_map(Pattern::extends_sign_freely).flat_map(TypeSet::iter).collect()
}

/// Scratch registers that are all stand-ins, unless a recipe needs one of the usual ones.
pub(super) fn kept_scratch(
    tables: &Tables,
    frame: &Frame,
    features: u64,
    reserved: &[Reg],
) -> Option<Vec<Reg>> {
    let usual = frame.scratch;
    let mut recipes =
        tables.recipes.iter().filter(|own| own.only.is_none() && own.requires.holds(features));
    let is_named =
        recipes.any(|recipe| usual.iter().any(|&reg| recipe.emits.has(Emit::Register(reg))));
    (!is_named).then(|| scratch(tables, frame, &[reserved, usual].concat()))
}

/// A stand-in is one that callers expect to be kept, since the prologue can then save it and no
/// argument is in it.
pub(super) fn scratch(tables: &Tables, frame: &Frame, reserved: &[Reg]) -> Vec<Reg> {
    let mut chosen = frame.scratch.to_vec();
    for index in 0..chosen.len() {
        if !reserved.contains(&chosen[index]) {
            continue;
        }
        let usual = chosen[index];
        let is_kept = |reg: &Reg| {
            let mut conventions = tables.conventions.iter();
            conventions.any(|own| own.keywords.contains(&"ccc") && own.callee_saved.contains(reg))
        };
        let is_taken = |reg: &Reg| {
            reserved.contains(reg)
                || chosen.contains(reg)
                || *reg == frame.frame_pointer
                || Some(*reg) == frame.return_address
        };
        // The narrowest pool that has one is the most likely to suit the recipes.
        let mut pools: Vec<_> =
            tables.registers.pools.iter().filter(|pool| pool.order.contains(&usual)).collect();
        pools.sort_by_key(|pool| pool.order.len());
        let mut others = pools.iter().flat_map(|pool| pool.order);
        if let Some(&other) = others.find(|reg| is_kept(reg) && !is_taken(reg)) {
            chosen[index] = other;
        }
    }
    chosen
}

/// The registers that the allocator may hand out, of the classes that a `Vacate` recipe takes.
pub(super) fn vacated(tables: &Tables, features: u64) -> Vec<Reg> {
    let mut all = Vec::new();
    for recipe in tables.recipes.iter().filter(|own| own.job == Job::Vacate) {
        if let (Emit::Instruction(id, arguments), true) =
            (recipe.emits, recipe.requires.holds(features))
            && let Some(index) = arguments.iter().position(|&own| own == Emit::Slot(0))
            && let Some(class) = tables[tables[id].form.operands[index].ty].kind.class()
        {
            all.extend(tables[class].pool.iter().flat_map(|&pool| tables[pool].order));
        }
    }
    all
}

/// Whether some pattern chooses between any two integers without a branch.
pub(super) fn selects_directly(tables: &Tables, features: u64) -> bool {
    fn branches(tables: &Tables, emit: &Emit) -> bool {
        match *emit {
            Emit::Instruction(id, _) => tables[id].kind == Kind::Branch,
            Emit::Sequence(steps) => steps.iter().any(|step| branches(tables, step)),
            _ => false,
        }
    }
    let is_general = |value: &Match| match *value {
        Match::Operand { operand, .. } => tables[operand].kind.class().is_some(),
        other => matches!(other, Match::Any { .. }),
    };
    tables.patterns_for(Op::Select, features).any(|own| match own.matches {
        Match::Node { types, operands: [_, values @ ..], .. } => {
            types.contains(tables.boolean)
                && values.iter().all(is_general)
                && !branches(tables, &own.emits)
        }
        _ => false,
    })
}

pub(super) fn table_jumps(tables: &Tables, features: u64) -> Vec<InstructionId> {
    let mut all = Vec::from_iter(tables.index.unusual.iter().copied().filter(|&id| {
        tables[id].table.is_some()
            && tables[id].form.requires.holds(features)
            && tables.packets.is_none()
    }));
    all.sort_by_key(|&id| tables[id].table);
    // One takes the place of another once registers are allocated.
    let kinds = |id: InstructionId| tables[id].form.operands.iter().map(|spec| spec.ty);
    let last = all.last().copied();
    all.retain(|&id| last.is_some_and(|last| kinds(id).eq(kinds(last))));
    all
}
