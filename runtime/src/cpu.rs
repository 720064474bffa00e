//! A target with one processor and set of features, and the lookups that follow from its tables.

use rustc_hash::FxHashSet;
use tdc_tables::*;

use crate::Target;
use crate::addressing::Addressing;
use crate::machine::Resource;

pub(crate) struct Cpu {
    pub(crate) target: &'static Target,
    pub(crate) tables: &'static Tables,
    processor: &'static Processor,
    features: u64,
    pub(crate) alignment: u32,
    /// Storage registers that features keep from the allocator.
    pub(crate) reserved: Vec<Reg>,
    legal: FxHashSet<Signature>,
    /// The pool of each legal type, narrowest first.
    homes: Vec<(Ty, PoolId)>,
    altered: TypeSet,
    /// Types whose accesses need more alignment than the processor's.
    strict: Vec<(TypeSet, u32)>,
    kept_sign_extended: TypeSet,
    /// The widest legal integer type.
    pub(crate) word: Ty,
    /// For each class and storage register, the member that is a view of it.
    views: Vec<Option<Reg>>,
    /// For each storage register, the smallest pool that has it.
    pub(crate) narrowest_pools: Vec<Option<PoolId>>,
    /// For each convention, the units that a call may change.
    clobbers: Vec<Vec<u16>>,
    /// Storage registers that always hold one value.
    pub(crate) constant_registers: Vec<(Reg, i64)>,
    /// For each unit, whether some pool has a register with it.
    pub(crate) is_allocatable: Vec<bool>,
    /// For each instruction, the peepholes that end with it.
    peepholes: Vec<Vec<&'static Peephole>>,
    /// The instructions that announce predicated ones.
    pub(crate) announcers: Vec<InstructionId>,
    pub(crate) has_predicates: bool,
    /// For each alternative, whether it is an entry of a literal pool.
    pub(crate) is_literal: Vec<bool>,
    /// The instruction that jumps to a block.
    pub(crate) jump: InstructionId,
    pub(crate) moves_memory_to_memory: bool,
    pub(crate) has_tail_calls: bool,
    /// Some peephole makes the step of a pointer part of an access.
    pub(crate) steps_addresses: bool,
    /// Some peephole joins two loads.
    pub(crate) pairs_loads: bool,
    /// For each unit, whether it is in no class, and so is live only within a group.
    flags: Vec<bool>,
    pub(crate) addressing: Addressing,
}

impl Cpu {
    pub(crate) fn new(
        target: &'static Target,
        processor: &'static Processor,
        features: u64,
    ) -> Result<Cpu, String> {
        let (tables, info) = (target.tables, &target.tables.registers);
        let classes =
            info.homes.iter().map(|&id| &tables[id]).filter(|class| class.requires.holds(features));
        let mut homes: Vec<_> = classes
            .clone()
            .flat_map(|class| class.types.iter().zip(class.pool.into_iter().cycle()))
            .collect();
        homes.sort_by_key(|home| home.0);
        homes.dedup_by_key(|home| home.0);
        let mut views = vec![None; info.classes.len() * info.registers.len()];
        for (class, row) in info.classes.iter().zip(views.chunks_mut(info.registers.len())) {
            class
                .members
                .iter()
                .for_each(|&member| row[tables[member].storage.index()] = Some(member));
        }
        let lacks = |what: &str| {
            format!("the description of `{}` has no {what} for this processor", tables.name)
        };
        if [tables.pointer, tables.boolean].iter().any(|ty| homes.iter().all(|home| home.0 != *ty))
        {
            return Err(lacks("register class for pointers or booleans"));
        }
        let jump =
            tables.patterns.iter().find_map(|pattern| match (pattern.matches, pattern.emits) {
                (Match::Node { op: Op::Jump, .. }, Emit::Instruction(id, [_]))
                    if pattern.requires.holds(features) =>
                {
                    Some(id)
                }
                _ => None,
            });
        let addresses = |i: &Instruction| {
            i.form
                .operands
                .iter()
                .filter(|o| matches!(tables[o.ty].kind, OperandKind::Choice { .. }))
                .count()
        };
        let mut is_allocatable = vec![false; info.units.into()];
        for &unit in
            info.pools.iter().flat_map(|pool| pool.order).flat_map(|&reg| tables[reg].units)
        {
            is_allocatable[usize::from(unit)] = true;
        }
        let mut peepholes = vec![Vec::new(); tables.instructions.len()];
        for rule in tables.peepholes.iter().filter(|rule| rule.requires.holds(features)) {
            if let Some(Emit::Instruction(last, _)) = rule.matches.last() {
                peepholes[last.index()].push(rule);
            }
        }
        let purposes = tables.operands.iter().filter_map(|operand| match operand.kind {
            OperandKind::Choice { purpose, .. } => Some(purpose),
            _ => None,
        });
        let mut is_literal = vec![false; tables.alternatives.len()];
        for operand in tables.operands {
            if let OperandKind::Choice { alternatives, purpose: Purpose::Literal(_), .. } =
                operand.kind
            {
                alternatives.iter().for_each(|id| is_literal[id.index()] = true);
            }
        }
        let announces = |id: &InstructionId| {
            !tables[*id].announces.is_empty() && tables[*id].form.requires.holds(features)
        };
        let enabled = tables
            .features
            .iter()
            .enumerate()
            .filter(|(bit, _)| features >> bit & 1 == 1)
            .map(|(_, feature)| feature);
        let mut flags = vec![true; info.units.into()];
        for &reg in info.classes.iter().flat_map(|class| class.members) {
            tables[reg].units.iter().for_each(|&unit| flags[usize::from(unit)] = false);
        }
        let joins = || peepholes.iter().flatten().filter(|rule| rule.occasion == Occasion::Joining);
        let loads = |step: &Emit| matches!(*step, Emit::Instruction(id, _) if tables[id].may_load);
        let updates = |operand: &Emit| {
            operand.alternative().is_some_and(|id| {
                tables[id].form.operands.iter().any(|spec| spec.role == Role::Update)
            })
        };
        Ok(Cpu {
            flags,
            narrowest_pools: narrowest_pools(info),
            steps_addresses: joins().any(|rule| match rule.emits {
                Emit::Instruction(_, operands) => operands.iter().any(updates),
                _ => false,
            }),
            pairs_loads: joins()
                .any(|rule| rule.matches.len() > 1 && rule.matches.iter().all(loads)),
            addressing: Addressing::ABSOLUTE,
            has_tail_calls: tables.patterns.iter().any(|pattern| {
                matches!(pattern.matches, Match::Node { op: Op::TailCall, .. })
                    && pattern.requires.holds(features)
            }),
            alignment: enabled
                .clone()
                .map(|feature| feature.alignment)
                .fold(processor.alignment, u32::max),
            reserved: enabled
                .flat_map(|feature| feature.reserves)
                .map(|&reg| tables[reg].storage)
                .collect(),
            target,
            tables,
            processor,
            features,
            legal: tables
                .legal
                .iter()
                .filter(|legal| legal.requires.holds(features))
                .map(|legal| legal.signature)
                .filter(|signature| {
                    [signature.ty, signature.from]
                        .iter()
                        .all(|ty| !ty.is_float() || homes.iter().any(|home| home.0 == *ty))
                })
                .collect(),
            word: homes
                .iter()
                .map(|home| home.0)
                .rfind(|ty| !ty.is_float())
                .unwrap_or(tables.pointer),
            homes,
            views,
            announcers: (0..tables.instructions.len() as u16)
                .map(InstructionId)
                .filter(announces)
                .collect(),
            has_predicates: purposes
                .clone()
                .any(|purpose| matches!(purpose, Purpose::Predicate { .. })),
            is_literal,
            strict: classes
                .clone()
                .filter(|class| class.alignment > 1)
                .map(|class| (class.types, class.alignment))
                .collect(),
            altered: classes
                .filter(|class| class.alters_floats)
                .flat_map(|class| class.types.iter())
                .collect(),
            kept_sign_extended: kept_sign_extended(tables, features),
            is_allocatable,
            peepholes,
            constant_registers: info
                .registers
                .iter()
                .filter_map(|register| Some((register.storage, register.constant?)))
                .collect(),
            clobbers: tables
                .conventions
                .iter()
                .map(|convention| clobbered_units(tables, convention))
                .collect(),
            jump: jump.ok_or_else(|| lacks("instruction with the pattern `(br $target)`"))?,
            moves_memory_to_memory: tables
                .instructions
                .iter()
                .any(|i| i.may_load && i.may_store && addresses(i) > 1),
        })
    }

    pub(crate) fn has(&self, requires: Requires) -> bool {
        requires.holds(self.features)
    }

    pub(crate) fn is_flag(&self, resource: Resource) -> bool {
        matches!(resource, Resource::Unit(unit) if self.flags[usize::from(unit)])
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &'static Pattern> {
        self.tables.patterns.iter().filter(|pattern| self.has(pattern.requires))
    }

    pub(crate) fn directives(&self) -> impl Iterator<Item = &'static str> {
        let all = self.tables.assembly.directives.iter();
        all.filter(|line| line.is_printed && self.has(line.requires)).map(|line| line.text)
    }

    pub(crate) fn peepholes(
        &self,
        last: InstructionId,
        occasion: Occasion,
    ) -> impl Iterator<Item = &'static Peephole> {
        self.peepholes[last.index()].iter().copied().filter(move |rule| rule.occasion == occasion)
    }

    pub(crate) fn recipes(&self, job: Job) -> impl Iterator<Item = &'static Recipe> {
        self.tables
            .recipes
            .iter()
            .filter(move |recipe| recipe.job == job && self.has(recipe.requires))
    }

    pub(crate) fn is_legal(&self, op: Op, ty: Ty, from: Ty) -> bool {
        self.legal.contains(&Signature {
            op,
            ty: if op.is_compare() { Ty::Void } else { ty },
            from,
        })
    }

    pub(crate) fn home(&self, ty: Ty) -> Option<PoolId> {
        self.homes.iter().find(|home| home.0 == ty).map(|home| home.1)
    }

    /// Whether a register would change the bits of some values of type `ty`.
    pub(crate) fn alters(&self, ty: Ty) -> bool {
        ty.is_float() && self.altered.contains(ty)
    }

    /// How to widen a value of type `from` that is not negative.
    pub(crate) fn cheaper_extension(&self, from: Ty) -> Op {
        if self.kept_sign_extended.contains(from) { Op::SExt } else { Op::ZExt }
    }

    pub(crate) fn holds(&self, ty: Ty) -> bool {
        self.home(ty).is_some()
    }

    /// The legal type, and how many values of it, that stand for a value of type `ty`.
    pub(crate) fn parts(&self, ty: Ty) -> (Ty, usize) {
        if self.holds(ty) {
            return (ty, 1);
        }
        match self.homes.iter().find(|home| !home.0.is_float() && home.0.bits() >= ty.bits()) {
            Some(home) => (home.0, 1),
            None => (self.word, ty.bits().div_ceil(self.word.bits()) as usize),
        }
    }

    pub(crate) fn view(&self, class: ClassId, storage: Reg) -> Option<Reg> {
        self.views[class.index() * self.tables.registers.registers.len() + storage.index()]
    }

    pub(crate) fn meet(&self, a: PoolId, b: PoolId) -> Option<PoolId> {
        self.tables[a].meets[b.index()]
    }

    pub(crate) fn convention(&self, keyword: &str) -> Option<ConventionId> {
        let suits = |c: &Convention| c.keywords.contains(&keyword) && self.has(c.requires);
        self.tables.conventions.iter().position(suits).map(|index| ConventionId(index as u16))
    }

    pub(crate) fn clobbers(&self, convention: ConventionId) -> &[u16] {
        &self.clobbers[convention.index()]
    }

    /// Whether one access can move `bytes` at an address with this alignment.
    pub(crate) fn can_access(&self, bytes: u32, alignment: u32) -> bool {
        alignment >= bytes.min(self.alignment)
    }

    /// Whether one access can move a float between its own register and such an address.
    pub(crate) fn can_access_float(&self, ty: Ty, alignment: u32) -> bool {
        self.can_access(ty.bytes(), alignment)
            && self.strict.iter().all(|&(types, needed)| !types.contains(ty) || alignment >= needed)
    }

    /// C's `int`, as library functions take and return it.
    pub(crate) fn c_int(&self) -> Ty {
        Ty::int(self.word.bits().min(32))
    }

    /// The alignment of a temporary of `size` bytes in the frame.
    pub(crate) fn temporary_alignment(&self, size: u32) -> u32 {
        size.next_power_of_two().min(self.tables.frame.alignment)
    }

    pub(crate) fn model(&self) -> &'static Model {
        &self.tables[self.processor.model]
    }

    pub(crate) fn timing(&self, id: InstructionId) -> &'static Timing {
        &self.model().timings[usize::from(self.tables[id].schedule_class)]
    }
}

fn narrowest_pools(info: &RegisterInfo) -> Vec<Option<PoolId>> {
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

fn clobbered_units(tables: &Tables, convention: &Convention) -> Vec<u16> {
    let frame = &tables.frame;
    let saved = convention.callee_saved.iter().filter(|&&reg| Some(reg) != frame.return_address);
    let constants =
        tables.registers.registers.iter().filter(|register| register.constant.is_some());
    let kept = saved.chain([&frame.stack_pointer]).map(|&reg| &tables[reg]).chain(constants);
    let kept: Vec<u16> = kept.flat_map(|register| register.units).copied().collect();
    (0..tables.registers.units).filter(|unit| !kept.contains(unit)).collect()
}

/// The types that a pattern sign-extends without any instruction.
pub(crate) fn kept_sign_extended(tables: &Tables, features: u64) -> TypeSet {
    let free =
        tables.patterns.iter().filter_map(|pattern| match (pattern.matches, pattern.emits) {
            (
                Match::Node { op: Op::SExt, operands: [Match::Any { types, .. }], .. },
                Emit::Slot(_),
            ) if pattern.requires.holds(features) => Some(types.iter()),
            _ => None,
        });
    free.flatten().collect()
}
