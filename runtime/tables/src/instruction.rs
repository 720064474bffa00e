//! Instructions and their operands: syntax, bits and effects.

use crate::{
    AlternativeId, ClassId, DecisionId, Expr, InstructionId, LayoutId, MeaningId, Op, OperandId,
    Reg, RelocationId, Requires, Tables,
};

pub const MAX_OPERANDS: usize = 32;

data! {
    /// What an instruction and an operand's alternative have in common.
    pub struct Form {
        pub name: &'static str,
        /// `file:line` of the record.
        pub origin: &'static str,
        /// Results first.
        pub operands: &'static [OperandSpec],
        pub syntax: &'static [Piece],
        pub bits: Encoding,
        /// Registers that it writes and reads without naming them.
        pub defs: &'static [Reg],
        pub uses: &'static [Reg],
        pub requires: Requires,
        /// Conditions on its operands, where slot N is operand N.
        pub valid: &'static [Expr],
        /// Values for the field after those of its operands, each with its condition.
        pub variants: &'static [(u8, Expr)],
        /// What fills in a symbol among its operands.
        pub relocation: Option<RelocationId>,
        /// Another form may have the same bits or syntax.
        pub is_special_case: bool,
        /// What it does, if the description says.
        pub semantics: Option<MeaningId>,
        /// Its meaning comes from its pattern, so whatever that leaves open is unknown.
        pub is_partial: bool,
    }

    pub struct Instruction {
        pub form: Form,
        /// Which of its bytes are written, if not all are.
        pub layout: Option<LayoutId>,
        /// The bytes that it has whatever its operands are.
        pub least_size: u8,
        pub kind: Kind,
        pub may_load: bool,
        pub may_store: bool,
        pub side_effects: bool,
        pub schedule_class: u16,
        /// The branch that is taken when this one is not.
        pub opposite: Option<InstructionId>,
        /// The same branch with more reach.
        pub longer: Option<InstructionId>,
        /// The operand that decides whether it runs.
        pub predicate: Option<u8>,
        /// It announces the predicated instructions that follow: for each, whether that has this
        /// one's condition or the opposite.
        pub announces: &'static [bool],
        /// The same instruction with a [`Role::Forwarded`] operand.
        pub forwarding: Option<InstructionId>,
        /// Its results come too late to be forwarded.
        pub is_late: bool,
        /// The field of its forwarded operand is how many instructions back the value is written.
        pub forwards_by_distance: bool,
        /// If it jumps through a table that follows it: the bytes of an entry, and the bytes that
        /// an entry counts as one.
        pub table: Option<(u8, u8)>,
        /// It is several instructions under one name, which only the assembler knows.
        pub is_assembler_only: bool,
        /// It has no bits, and is unfolded into others once it has its registers.
        pub is_pseudo: bool,
        /// Its arithmetic takes a subnormal float for zero, and gives zero in place of one.
        pub flushes_floats: bool,
        /// Its operands become the parts of its result.
        pub joins_parts: bool,
        /// The next instruction runs before control leaves, or with `annuls_slot` only if it does.
        pub has_delay_slot: bool,
        pub annuls_slot: bool,
        /// The bytes of its delay slot, which are those of the `Nothing` recipe.
        pub slot_bytes: u8,
    }

    pub enum Kind {
        Plain,
        Call,
        /// Control may also go on to the next instruction.
        Branch,
        Jump,
        Return,
    }

    /// One way to write an operand, such as an addressing mode or a condition.
    pub struct Alternative {
        pub form: Form,
        /// The value or the place that it stands for.
        pub value: Option<MeaningId>,
        /// Bits that follow the instruction's own, in the order of its syntax.
        pub extension: Encoding,
        /// Bits that come before the instruction.
        pub prefix: Encoding,
        pub prefix_relocation: Option<RelocationId>,
        pub opposite: Option<AlternativeId>,
        /// The same alternative with a [`Role::Forwarded`] operand.
        pub forwarding: Option<AlternativeId>,
        /// Its operands are a base register and an offset, so it can address the frame.
        pub displaces: bool,
        pub is_read_only: bool,
    }

    pub struct OperandSpec {
        pub name: &'static str,
        pub ty: OperandId,
        pub role: Role,
        /// Its register is the member of its class after that of the operand before it.
        pub follows: bool,
    }

    pub enum Role {
        Use,
        /// A use that must be in the register of the result with this index.
        Tied(u8),
        Def,
        /// A result that is written before every operand has been read.
        EarlyDef,
        /// A register that is read and then changed, such as the base of a post-increment.
        Update,
        /// A use of the value that another instruction of the same packet writes.
        Forwarded,
        /// What the code that a call or return goes to reads and writes, once the packet has ended.
        LateUse,
        LateDef,
    }

    pub enum Piece {
        Text(&'static str),
        /// Text that assembly may leave out.
        Optional(&'static str),
        Operand(u8),
        /// A number that is left out if it is 0.
        UnlessZero(u8),
        /// One of the registers that an operand's is made of.
        Part(u8, u8),
    }

    pub struct Encoding {
        pub width: u8,
        /// The bits that are the same for all operands.
        pub fixed: u128,
        pub fields: &'static [Field],
    }

    /// `width` bits of an operand, starting at its bit `from`, go to bit `to` and up.
    pub struct Field {
        pub operand: u8,
        pub from: u8,
        pub to: u8,
        pub width: u8,
    }

    pub struct OperandType {
        pub name: &'static str,
        pub kind: OperandKind,
        /// Signed and unsigned numbers of this many bits are the same if their bits are.
        pub wraps_at: u8,
        /// Set if its field holds a distance from the instruction.
        pub distance: Option<Distance>,
    }

    pub struct Distance {
        pub range: Immediate,
        /// It counts from an address that is rounded down to a multiple of this.
        pub rounding: u32,
        /// It counts from the end of the instruction.
        pub from_end: bool,
    }

    pub enum OperandKind {
        Register(ClassId),
        RegisterList(RegisterList),
        Immediate(Immediate),
        /// The symbol and offset of an `op` leaf, whose sum is a multiple of `alignment`.
        Symbol { op: Op, alignment: u32, max_offset: Option<u32> },
        /// A block, or a distance in bytes from the instruction's start.
        Target(Immediate),
        Choice { alternatives: &'static [AlternativeId], matcher: DecisionId, purpose: Purpose },
    }

    /// What the alternatives of an operand are.
    pub enum Purpose {
        /// Ways to write it. The default stands in where a pattern leaves the operand out.
        Plain { default: Option<AlternativeId> },
        /// Conditions under which the instruction runs.
        Predicate { always: Option<AlternativeId> },
        /// Data for a literal pool. The operand itself is the distance to that.
        Literal(Immediate),
    }

    /// A set of registers: bit N stands for the member whose encoding is N.
    pub struct RegisterList {
        pub class: ClassId,
        pub separator: &'static str,
        pub minimum: u8,
        /// The set has no gaps, and its field is the first encoding above an 8-bit count.
        pub is_range: bool,
    }

    pub enum Sign {
        Unsigned,
        TwosComplement,
        /// A magnitude, below a bit that is set unless the value is negative.
        UpDown,
    }

    pub enum Immediate {
        /// A field stands for `(field << shift) + bias`.
        Linear { bits: u8, sign: Sign, shift: u8, bias: i64, may_be_zero: bool },
        /// Values with their fields, sorted. `synonyms` has further fields for them, which are only
        /// read. The values of a float are its bits.
        Table { entries: &'static [(i64, u32)], synonyms: &'static [(i64, u32)], float_bits: u8 },
    }
}

impl Instruction {
    pub fn slot_size(&self) -> usize {
        self.slot_bytes.into()
    }
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef | Role::Update | Role::LateDef)
    }

    pub fn reads(self) -> bool {
        !matches!(self, Role::Def | Role::EarlyDef | Role::LateDef)
    }

    pub fn is_late(self) -> bool {
        matches!(self, Role::LateUse | Role::LateDef)
    }
}

impl OperandKind {
    pub fn class(self) -> Option<ClassId> {
        if let OperandKind::Register(class) = self { Some(class) } else { None }
    }

    /// Empty unless it is a choice.
    pub fn alternatives(self) -> &'static [AlternativeId] {
        if let OperandKind::Choice { alternatives, .. } = self { alternatives } else { &[] }
    }

    /// The alternative that stands in where the operand is left out.
    pub fn default(self) -> Option<AlternativeId> {
        match self {
            OperandKind::Choice {
                purpose: Purpose::Plain { default } | Purpose::Predicate { always: default },
                ..
            } => default,
            _ => None,
        }
    }
}

impl Instruction {
    /// One that has no properties but those of its form.
    pub fn plain(form: Form) -> Instruction {
        Instruction {
            form,
            layout: None,
            least_size: 0,
            kind: Kind::Plain,
            may_load: false,
            may_store: false,
            side_effects: false,
            schedule_class: 0,
            opposite: None,
            longer: None,
            predicate: None,
            announces: &[],
            forwarding: None,
            is_late: false,
            forwards_by_distance: false,
            table: None,
            is_assembler_only: false,
            is_pseudo: false,
            joins_parts: false,
            flushes_floats: false,
            has_delay_slot: false,
            annuls_slot: false,
            slot_bytes: 0,
        }
    }
}

impl Alternative {
    pub fn plain(form: Form) -> Alternative {
        let (extension, prefix) = (Encoding::NONE, Encoding::NONE);
        Alternative {
            form,
            extension,
            prefix,
            prefix_relocation: None,
            value: None,
            opposite: None,
            forwarding: None,
            displaces: false,
            is_read_only: false,
        }
    }

    /// The bytes that it adds to an instruction.
    pub fn size(&self) -> u8 {
        self.extension.width / 8 + self.prefix.width / 8
    }
}

impl RegisterList {
    /// The members that `set` names, in the order of their encodings.
    pub fn members(&self, tables: &Tables, set: u64) -> impl Iterator<Item = Reg> {
        let members = tables[self.class].members.iter().copied();
        let mut named: Vec<_> =
            members.filter(|&reg| set >> tables[reg].encoding & 1 == 1).collect();
        named.sort_by_key(|&reg| tables[reg].encoding);
        named.into_iter()
    }

    /// The set that `field` stands for.
    pub fn decode(&self, field: u64) -> Option<u64> {
        let range = || (1u64.checked_shl(field as u8 as u32)? - 1).checked_shl((field >> 8) as u32);
        if self.is_range { range() } else { Some(field) }
    }

    /// The field that stands for `set`, if there is one.
    pub fn encode(&self, tables: &Tables, set: u64) -> Option<u64> {
        let (count, first) = (set.count_ones(), set.trailing_zeros());
        if count < self.minimum.into() || self.members(tables, set).count() != count as usize {
            None
        } else if self.is_range {
            (count + first + set.leading_zeros() == 64).then_some((first << 8 | count).into())
        } else {
            Some(set)
        }
    }
}

impl OperandType {
    /// What its field can hold, if that is a number.
    pub fn range(&self) -> Option<Immediate> {
        match self.kind {
            OperandKind::Immediate(range) => Some(range),
            _ => self.distance.map(|distance| distance.range),
        }
    }

    /// `value`, or the number with the same bits, if the field can hold either.
    pub fn fit(&self, value: i64) -> Option<i64> {
        let (range, spare) = (self.range()?, 64 - u32::from(self.wraps_at));
        let same = [value << spare >> spare, ((value as u64) << spare >> spare) as i64];
        if range.fits(value) {
            Some(value)
        } else {
            same.into_iter().find(|&other| same.contains(&value) && range.fits(other))
        }
    }
}

impl Encoding {
    pub const NONE: Encoding = Encoding { width: 0, fixed: 0, fields: &[] };

    pub fn size(&self) -> usize {
        usize::from(self.width / 8)
    }

    /// The bits, given the field of each operand.
    pub fn fill(&self, field_of: impl Fn(u8) -> u128) -> u128 {
        self.fields.iter().fold(self.fixed, |bits, run| bits | run.place(field_of(run.operand)))
    }

    /// The bits that one operand's field gives.
    #[inline]
    pub fn place(&self, operand: u8, field: u128) -> u128 {
        let own = self.fields.iter().filter(|run| run.operand == operand);
        own.fold(0, |bits, run| bits | run.place(field))
    }

    /// What `bits` hold of an operand's field.
    pub fn extract(&self, operand: u8, bits: u128) -> u128 {
        let own = self.fields.iter().filter(|run| run.operand == operand);
        own.fold(0, |field, run| field | (bits >> run.to & run.mask()) << run.from)
    }

    /// The bits that belong to no operand.
    pub fn fixed_mask(&self) -> u128 {
        let all = u128::MAX.checked_shr(128 - u32::from(self.width)).unwrap_or(0);
        self.fields.iter().fold(all, |mask, run| mask & !(run.mask() << run.to))
    }
}

impl Field {
    fn place(&self, field: u128) -> u128 {
        // Shifts of one word are much quicker, and nearly always enough.
        if self.from.max(self.to) + self.width <= 64 {
            let run = field as u64 >> self.from & u64::MAX >> (64 - self.width);
            return (run << self.to).into();
        }
        (field >> self.from & self.mask()) << self.to
    }

    fn mask(&self) -> u128 {
        u128::MAX >> (128 - self.width)
    }
}

impl Form {
    /// One without a name, operands or bits.
    pub const NONE: Form = Form {
        name: "",
        origin: "",
        operands: &[],
        syntax: &[],
        bits: Encoding::NONE,
        defs: &[],
        uses: &[],
        requires: Requires { all: 0, none: 0 },
        valid: &[],
        variants: &[],
        relocation: None,
        is_special_case: false,
        semantics: None,
        is_partial: false,
    };

    /// The operands that the syntax shows, each once. Extensions come in this order.
    pub fn in_syntax_order(&self) -> impl Iterator<Item = usize> {
        let mut seen = 0u64;
        self.syntax.iter().filter_map(move |piece| match *piece {
            Piece::Operand(index) | Piece::UnlessZero(index) | Piece::Part(index, _)
                if seen >> index & 1 == 0 =>
            {
                seen |= 1 << index;
                Some(index.into())
            }
            _ => None,
        })
    }

    /// The syntax as a description writes it.
    pub fn syntax_text(&self) -> String {
        let name = |index: u8| self.operands[usize::from(index)].name;
        let text = |piece: &Piece| match *piece {
            Piece::Text(text) | Piece::Optional(text) => text.to_owned(),
            Piece::Operand(index) | Piece::UnlessZero(index) => format!("${}", name(index)),
            Piece::Part(index, part) => format!("${{{}:{part}}}", name(index)),
        };
        self.syntax.iter().map(text).collect()
    }

    #[inline]
    pub fn results(&self) -> usize {
        self.operands.iter().take_while(|operand| !operand.role.reads()).count()
    }
}

impl Immediate {
    /// The field that stands for `value`, if there is one.
    pub fn encode(&self, value: i64) -> Option<u64> {
        match *self {
            Immediate::Linear { bits, sign: Sign::UpDown, shift, bias, .. } => {
                let (scaled, up) = (value.wrapping_sub(bias), 1 << (bits - 1));
                let magnitude = scaled.unsigned_abs() >> shift;
                (magnitude < up && magnitude << shift == scaled.unsigned_abs())
                    .then_some(if scaled < 0 { magnitude } else { magnitude | up })
            }
            Immediate::Linear { bits, sign, shift, bias, may_be_zero } => {
                let signed = sign == Sign::TwosComplement;
                let (scaled, spare) = (value.wrapping_sub(bias), 64 - u32::from(bits));
                let field = ((scaled >> shift) as u64) << spare >> spare;
                let extended = if signed { (field as i64) << spare >> spare } else { field as i64 };
                (extended << shift == scaled && (may_be_zero || field != 0)).then_some(field)
            }
            Immediate::Table { entries, .. } => {
                let index = entries.binary_search_by_key(&value, |entry| entry.0).ok()?;
                Some(entries[index].1.into())
            }
        }
    }

    /// The value that `field` stands for, if any.
    pub fn decode(&self, field: u64) -> Option<i64> {
        match *self {
            Immediate::Linear { bits, sign, shift, bias, may_be_zero } => {
                let spare = 64 - u32::from(bits);
                let (own, top) = (field << spare >> spare, 1 << (bits - 1));
                let number = match sign {
                    Sign::Unsigned => own as i64,
                    Sign::TwosComplement => (own as i64) << spare >> spare,
                    Sign::UpDown if own & top == 0 => -(own as i64),
                    Sign::UpDown => (own ^ top) as i64,
                };
                (may_be_zero || own != 0).then_some((number << shift).wrapping_add(bias))
            }
            Immediate::Table { entries, synonyms, .. } => entries
                .iter()
                .chain(synonyms)
                .find(|entry| u64::from(entry.1) == field)
                .map(|entry| entry.0),
        }
    }

    pub fn bias(&self) -> i64 {
        if let Immediate::Linear { bias, .. } = *self { bias } else { 0 }
    }

    /// The least and the greatest value.
    pub fn bounds(&self) -> (i64, i64) {
        match *self {
            Immediate::Linear { bits, sign, shift, bias, may_be_zero } => {
                let (all, half) = (u64::MAX >> (64 - bits), (1u64 << (bits - 1)) - 1);
                let (least, greatest) = match sign {
                    Sign::Unsigned => (i64::from(!may_be_zero), all.min(i64::MAX as u64) as i64),
                    Sign::TwosComplement => (!half as i64, half as i64),
                    Sign::UpDown => (-(half as i64), half as i64),
                };
                ((least << shift).saturating_add(bias), (greatest << shift).saturating_add(bias))
            }
            Immediate::Table { entries, .. } => (entries[0].0, entries[entries.len() - 1].0),
        }
    }

    #[inline]
    pub fn fits(&self, value: i64) -> bool {
        self.encode(value).is_some()
    }
}
