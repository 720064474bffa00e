//! A target with one processor and set of features, and the lookups that follow from its tables.

pub mod addressing;
mod lookups;

use tdc_ir::{Goal, Linking, Prototype};
use tdc_tables::*;

use crate::Target;
use crate::cpu::addressing::Addressing;
use lookups::*;

pub struct Cpu {
    pub target: &'static Target,
    pub tables: &'static Tables,
    pub processor: &'static Processor,
    pub features: u64,
    pub goal: Goal,
    pub frame: &'static Frame,
    pub alignment: u32,
    /// Storage registers that features keep from the allocator.
    pub reserved: Vec<Reg>,
    /// The frame's scratch registers, with another in place of any that is reserved.
    pub scratch: Vec<Reg>,
    /// Others, for a function that needs those for the address of a tail call.
    pub kept_scratch: Option<Vec<Reg>>,
    /// The registers that a recipe marks as empty before control leaves. Calls and inline assembly
    /// may change all of them.
    pub vacated: Vec<Reg>,
    legal: Legality,
    /// For each operation, the types on which some pattern has it.
    named: Vec<TypeSet>,
    /// For each operation, the combiner's rules.
    simplifications: Vec<&'static [Simplification]>,
    /// How many words one chain of carries may span.
    pub carried_words: usize,
    /// The pool of each legal type, narrowest first.
    homes: Vec<(Ty, PoolId)>,
    held: TypeSet,
    /// The vector types among them, narrowest first.
    pub vectors: Vec<Ty>,
    altered: TypeSet,
    /// Types whose accesses need more alignment than the processor's.
    strict: Vec<(TypeSet, u32)>,
    kept_sign_extended: TypeSet,
    /// The widest legal integer type.
    pub word: Ty,
    /// For each pool, the home of a type if that has all its registers and more, and otherwise
    /// itself.
    pub wider_pools: Vec<PoolId>,
    /// Some instruction is unfolded into others.
    pub has_pseudos: bool,
    /// For each class and storage register, the member that is a view of it.
    views: Vec<Option<Reg>>,
    /// For each storage register, the smallest pool that has it.
    pub narrowest_pools: Vec<Option<PoolId>>,
    /// For each convention, the units that a call may change.
    clobbers: Vec<Vec<u16>>,
    /// Storage registers that always hold one value.
    pub constant_registers: Vec<(Reg, i64)>,
    /// For each register, whether only other processors have it.
    pub is_lacking: Vec<bool>,
    /// For each unit, whether some pool has a register with it.
    pub is_allocatable: Vec<bool>,
    /// The instructions that announce predicated ones.
    pub announcers: Vec<InstructionId>,
    pub has_predicates: bool,
    /// Several values are best chosen by one branch, since choosing each takes a branch or a
    /// predicate anyway.
    pub branches_to_select: bool,
    /// The jumps that have their tables after them, smallest entries first.
    pub table_jumps: Vec<InstructionId>,
    /// For each alternative, whether it is an entry of a literal pool.
    pub is_literal: Vec<bool>,
    /// The instruction that jumps to a block.
    pub jump: InstructionId,
    pub has_tail_calls: bool,
    /// For each unit, whether it is in no class, and so is live only within a group.
    flags: Vec<bool>,
    pub addressing: Addressing,
}

#[derive(Clone, Copy)]
pub struct Bases {
    /// A place in the frame, if the class has the frame's base register.
    pub frame: bool,
    /// Any value, unless all the registers of the class are reserved.
    pub values: bool,
}

impl Cpu {
    pub fn chosen(
        target: &'static Target,
        request: Request,
        linking: Linking,
    ) -> Result<Cpu, String> {
        let (processor, features) = target.tables.choose(request)?;
        let mut cpu = Cpu::new(target, processor, features)?;
        cpu.addressing = Addressing::new(&cpu, linking);
        Ok(cpu)
    }

    pub fn new(
        target: &'static Target,
        processor: &'static Processor,
        features: u64,
    ) -> Result<Cpu, String> {
        let (tables, info) = (target.tables, &target.tables.registers);
        let lacks = |what: &str| {
            format!("the description of `{}` has no {what} for this processor", tables.name)
        };
        let classes =
            info.homes.iter().map(|&id| &tables[id]).filter(|class| class.requires.holds(features));
        let homes = homes(classes.clone());
        let holds = |ty: Ty| homes.iter().any(|home| home.0 == ty);
        if !holds(tables.pointer) || !holds(tables.boolean) {
            return Err(lacks("register class for pointers or booleans"));
        }
        let jump = tables.patterns_for(Op::Jump, features).find_map(|own| match own.emits {
            Emit::Instruction(id, [_]) => Some(id),
            _ => None,
        });
        let jump = jump.ok_or_else(|| lacks("instruction with the pattern `(br $target)`"))?;
        let enabled = (tables.features.iter().enumerate())
            .filter_map(|(bit, feature)| (features >> bit & 1 == 1).then_some(feature));
        let alignments = enabled.clone().map(|feature| feature.alignment);
        let reserved: Vec<Reg> =
            enabled.flat_map(|feature| feature.reserves).map(|&reg| tables[reg].storage).collect();
        let legal = tables.legal.iter().filter(|own| own.requires.holds(features));
        let legal = legal.map(|own| own.signature).filter(|signature| {
            [signature.ty, signature.from].into_iter().all(|ty| !ty.is_float() || holds(ty))
        });
        let announces = |id: &InstructionId| {
            !tables[*id].announces.is_empty() && tables[*id].form.requires.holds(features)
        };
        let announcers: Vec<_> = tables.index.unusual.iter().copied().filter(announces).collect();
        let is_pseudo =
            |&id: &InstructionId| tables.unfolds(id) && tables[id].form.requires.holds(features);
        let is_predicate = |operand: &OperandType| {
            matches!(operand.kind, OperandKind::Choice { purpose: Purpose::Predicate { .. }, .. })
        };
        let has_predicates = tables.operands.iter().any(is_predicate)
            && !(announcers.is_empty() && tables.needs_announcing(features));
        let classed = units_of(tables, info.classes.iter().flat_map(|class| class.members));
        let constants = info.registers.iter().filter_map(|own| Some((own.storage, own.constant?)));
        let strict = classes.clone().filter(|class| class.alignment > 1);
        let altering = classes.filter(|class| class.alters_floats);
        let frame = tables.frame_with(features);
        let word = homes.iter().map(|home| home.0).rfind(|ty| ty.is_int());
        let mut vectors =
            Vec::from_iter(homes.iter().map(|home| home.0).filter(|ty| ty.is_vector()));
        vectors.sort_by_key(|ty| ty.bits());
        Ok(Cpu {
            target,
            tables,
            processor,
            features,
            goal: Goal::Speed,
            alignment: alignments.fold(processor.alignment, u32::max),
            frame,
            scratch: scratch(tables, frame, &reserved),
            kept_scratch: kept_scratch(tables, frame, features, &reserved),
            carried_words: carried_words(tables, frame, features, &reserved),
            wider_pools: wider_pools(info, &homes),
            vacated: vacated(tables, features),
            has_pseudos: tables.index.unusual.iter().any(is_pseudo),
            named: named(tables, features),
            simplifications: Op::ALL
                .iter()
                .map(|&op| {
                    let all = tables.simplifications;
                    &all[all.partition_point(|rule| rule.op < op)
                        ..all.partition_point(|rule| rule.op <= op)]
                })
                .collect(),
            reserved,
            legal: Legality::new(legal),
            held: homes.iter().map(|home| home.0).collect(),
            homes,
            vectors,
            altered: altering.flat_map(|class| class.types.iter()).collect(),
            strict: strict.map(|class| (class.types, class.alignment)).collect(),
            kept_sign_extended: lookups::kept_sign_extended(tables, features),
            word: word.unwrap_or(tables.pointer),
            views: views(tables),
            narrowest_pools: narrowest_pools(info),
            clobbers: tables.conventions.iter().map(|own| clobbered_units(tables, own)).collect(),
            constant_registers: constants.collect(),
            is_lacking: info.registers.iter().map(|own| !own.requires.holds(features)).collect(),
            is_allocatable: units_of(tables, info.pools.iter().flat_map(|pool| pool.order)),
            has_predicates,
            branches_to_select: has_predicates || !selects_directly(tables, features),
            table_jumps: table_jumps(tables, features),
            announcers,
            is_literal: literals(tables),
            jump,
            has_tail_calls: tables.patterns_for(Op::TailCall, features).next().is_some(),
            flags: classed.into_iter().map(|is_classed| !is_classed).collect(),
            addressing: Addressing::ABSOLUTE,
        })
    }

    pub fn has(&self, requires: Requires) -> bool {
        requires.holds(self.features)
    }

    pub fn simplifications(&self, op: Op) -> &'static [Simplification] {
        self.simplifications[op as usize]
    }

    pub fn is_flag(&self, unit: u16) -> bool {
        self.flags[usize::from(unit)]
    }

    /// How to count loops without instructions in them, if this processor can and that pays.
    pub fn hardware_loop(&self) -> Option<&'static HardwareLoop> {
        let own = self.tables.hardware_loop.as_ref()?;
        (self.has(self.tables[own.end].form.requires) && !self.prefers_size()).then_some(own)
    }

    /// Whether a feature keeps compiled code from using any part of `reg`.
    pub fn is_reserved(&self, reg: Reg) -> bool {
        self.reserved.iter().any(|&own| self.overlap(own, reg))
    }

    /// Whether only other processors have `reg`.
    pub fn lacks(&self, reg: Reg) -> bool {
        self.is_lacking[reg.index()]
    }

    /// Whether values of the two types are in the same registers, so that a cast between them is
    /// free.
    pub fn share_home(&self, a: Ty, b: Ty) -> bool {
        a.bits() == b.bits() && self.home(a).is_some() && self.home(a) == self.home(b)
    }

    pub fn patterns(&self) -> impl Iterator<Item = &'static Pattern> {
        self.tables.patterns.iter().filter(|pattern| self.has(pattern.requires))
    }

    pub fn directives(&self) -> impl Iterator<Item = &'static str> {
        let all = self.tables.assembly.directives.iter();
        all.filter(|line| line.is_printed && self.has(line.requires)).map(|line| line.text)
    }

    pub fn peepholes(
        &self,
        last: InstructionId,
        occasion: Occasion,
    ) -> impl Iterator<Item = &'static Peephole> {
        self.peepholes_after(Sketch(u64::MAX), last, occasion)
    }

    /// Those of them whose other instructions may be among `earlier`.
    pub fn peepholes_after(
        &self,
        earlier: Sketch,
        last: InstructionId,
        occasion: Occasion,
    ) -> impl Iterator<Item = &'static Peephole> {
        self.tables.index.endings[last.index()]
            .iter()
            .filter(move |own| earlier.has_all(own.earlier) && own.occasion == occasion)
            .map(|own| &self.tables.peepholes[usize::from(own.peephole)])
            .filter(|rule| self.has(rule.requires))
    }

    pub fn recipes(&self, job: Job) -> impl Iterator<Item = &'static Recipe> {
        self.tables
            .recipes
            .iter()
            .filter(move |recipe| recipe.job == job && self.has(recipe.requires))
    }

    /// A branch, and then each form of it with more reach.
    pub fn longer_forms(&self, branch: InstructionId) -> impl Iterator<Item = InstructionId> {
        std::iter::successors(Some(branch), |&id| {
            self.tables[id].longer.filter(|&next| self.has(self.tables[next].form.requires))
        })
    }

    /// What a pattern that matches `displace` can take as its base.
    #[inline]
    pub fn bases(&self, pattern: &Pattern) -> Bases {
        let any = Bases { frame: true, values: true };
        let Emit::Alternative(id, _) = pattern.emits else { return any };
        let base = self.tables[id].form.operands.first().filter(|_| self.tables[id].displaces);
        base.and_then(|spec| self.tables[spec.ty].kind.class()).map_or(any, |class| Bases {
            frame: self.view(class, self.frame.base()).is_some(),
            values: self.tables[class].pool.is_some(),
        })
    }

    /// Whether a value may be put in `reg` although no instruction asks for that.
    pub fn is_home(&self, reg: Reg) -> bool {
        self.homes.iter().any(|home| self.tables[home.1].order.contains(&reg))
    }

    pub fn overlap(&self, a: Reg, b: Reg) -> bool {
        self.tables[a].units.iter().any(|unit| self.tables[b].units.contains(unit))
    }

    /// The registers that the allocator may hand out, among those that `id` writes without naming
    /// them.
    pub fn temporaries(&self, id: InstructionId) -> impl Iterator<Item = Reg> {
        let is_allocatable = |reg: &Reg| {
            self.tables[*reg].units.iter().any(|&unit| self.is_allocatable[usize::from(unit)])
        };
        self.tables[id].form.defs.iter().copied().filter(is_allocatable)
    }

    #[inline]
    pub fn is_legal(&self, op: Op, ty: Ty, from: Ty) -> bool {
        self.legal.has(Signature { op, ty: if op.is_compare() { Ty::Void } else { ty }, from })
    }

    /// Whether some pattern has `op` with a result of this type, even if only in a special case.
    pub fn names(&self, op: Op, ty: Ty) -> bool {
        self.named[op as usize].contains(if op.is_compare() { self.tables.boolean } else { ty })
    }

    #[inline]
    pub fn home(&self, ty: Ty) -> Option<PoolId> {
        self.homes.iter().find(|home| home.0 == ty).map(|home| home.1)
    }

    /// Whether a register would change the bits of some values of type `ty`.
    #[inline]
    pub fn alters(&self, ty: Ty) -> bool {
        ty.is_float() && self.altered.contains(ty)
    }

    /// How to widen a value of type `from` that is not negative.
    pub fn cheaper_extension(&self, from: Ty) -> Op {
        if self.kept_sign_extended.contains(from) { Op::SExt } else { Op::ZExt }
    }

    pub fn holds(&self, ty: Ty) -> bool {
        self.held.contains(ty)
    }

    /// The legal type, and how many values of it, that stand for a value of type `ty`.
    pub fn parts(&self, ty: Ty) -> (Ty, usize) {
        if self.holds(ty) {
            return (ty, 1);
        }
        match self.homes.iter().find(|home| home.0.is_int() && home.0.bits() >= ty.bits()) {
            Some(home) => (home.0, 1),
            None => (self.word, ty.bits().div_ceil(self.word.bits()) as usize),
        }
    }

    pub fn view(&self, class: ClassId, storage: Reg) -> Option<Reg> {
        self.views[class.index() * self.tables.registers.registers.len() + storage.index()]
    }

    pub fn meet(&self, a: PoolId, b: PoolId) -> Option<PoolId> {
        self.tables[a].meets[b.index()]
    }

    pub fn convention_of(&self, prototype: &Prototype) -> Result<ConventionId, String> {
        let keyword = prototype.convention.as_str();
        self.convention(keyword)
            .ok_or_else(|| format!("the target has no calling convention `{keyword}`"))
    }

    pub fn convention(&self, keyword: &str) -> Option<ConventionId> {
        let suits = |c: &Convention| c.keywords.contains(&keyword) && self.has(c.requires);
        self.tables.conventions.iter().position(suits).map(|index| ConventionId(index as u16))
    }

    pub fn clobbers(&self, convention: ConventionId) -> &[u16] {
        &self.clobbers[convention.index()]
    }

    /// Whether one access can move `bytes` at an address with this alignment.
    #[inline]
    pub fn can_access(&self, bytes: u32, alignment: u32) -> bool {
        alignment >= bytes.min(self.alignment)
    }

    /// Whether there are patterns that move `bytes` at any address.
    pub fn can_access_unaligned(&self, bytes: u32) -> bool {
        let is_legal = |op| self.is_legal(op, self.word, self.word);
        bytes == self.word.bytes() && is_legal(Op::UnalignedLoad) && is_legal(Op::UnalignedStore)
    }

    /// Whether one access can move a float or a vector between its own register and such an
    /// address.
    pub fn can_access_float(&self, ty: Ty, alignment: u32) -> bool {
        self.can_access(ty.bytes(), alignment)
            && self.strict.iter().all(|&(types, needed)| !types.contains(ty) || alignment >= needed)
    }

    /// C's `int`, as library functions take and return it.
    pub fn c_int(&self) -> Ty {
        Ty::int(self.word.bits().min(32))
    }

    /// The alignment of a temporary of `size` bytes in the frame.
    pub fn temporary_alignment(&self, size: u32) -> u32 {
        size.next_power_of_two().min(self.tables.frame.alignment)
    }

    /// Small code has just what its instructions need.
    pub fn function_alignment(&self) -> u32 {
        let usual = self.tables.assembly.function_alignment;
        let mut modes = self.tables.elf.modes.iter().filter(|_| self.prefers_size());
        modes
            .find(|mode| self.has(mode.requires))
            .map_or(usual, |mode| (mode.padding.len() as u32).next_power_of_two().min(usual))
    }

    /// Whether a jump reaches any function. To one in another instruction set, that takes a veneer.
    pub fn jumps_anywhere(&self) -> bool {
        !self.tables.elf.marks_functions() || !self.tables.firmware.veneers.is_empty()
    }

    pub fn model(&self) -> &'static Model {
        &self.tables[self.processor.model]
    }

    pub fn timing(&self, id: InstructionId) -> &'static Timing {
        &self.model().timings[usize::from(self.tables[id].schedule_class)]
    }

    /// How far from its start the entries of the table of `jump` reach.
    pub fn table_reach(&self, jump: InstructionId) -> i64 {
        self.tables[jump]
            .table
            .map_or(0, |(bytes, scale)| ((1 << (8 * bytes)) - 1) * i64::from(scale))
    }

    /// Whether functions that are near can be called in fewer bytes. Such a call names a mere label,
    /// which could not say what instruction set its code is in.
    pub fn has_shorter_calls(&self) -> bool {
        !self.tables.elf.marks_functions() && self.tables.has_peepholes(Occasion::Calling)
    }
}
