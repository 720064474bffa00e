//! What object files say about the machine, and how their relocations are applied.

use crate::{Encoding, Expr, OperandId, Reg, RelocationId, Requires, all_hold};

data! {
    pub struct Elf {
        pub machine: u16,
        pub flags: &'static [(u32, Requires)],
        /// Relocations have addends of their own, and not in the place.
        pub has_addends: bool,
        pub page_size: u32,
        /// A frame has the distances to its personality and call sites, and not their addresses.
        pub unwinds_by_distance: bool,
        pub modes: &'static [CodeMode],
        /// The mapping symbol of data among code.
        pub data_symbol: &'static str,
        pub attributes: Option<Attributes>,
        pub return_column: Option<u16>,
        pub properties: &'static [Property],
        pub unwind_index: Option<UnwindIndex>,
        /// What runs `.ctors` and `.dtors`, if those take the place of the arrays.
        pub list_runners: Option<(&'static str, &'static str)>,
    }

    /// Unwinding by an index of functions, in place of `.eh_frame`. See the prelude's
    /// `Unwinding.td`.
    pub struct UnwindIndex {
        pub section: &'static str,
        pub kind: u32,
        pub table_section: &'static str,
        pub distance: RelocationId,
        pub mention: RelocationId,
        pub type_suffix: &'static str,
        pub routine: &'static str,
        pub routine_code: u8,
        pub padding: u8,
        /// A personality routine, and the function with which its cleanups end.
        pub own_resume: (&'static str, &'static str),
        pub steps: &'static [UnwindStep],
    }

    /// Slot 0 is a number of bytes, or a register's encoding.
    pub struct UnwindStep {
        pub job: Unwinding,
        /// The registers that it is for.
        pub registers: &'static [Reg],
        pub when: &'static [Expr],
        pub bytes: &'static [Expr],
    }

    pub enum Unwinding {
        Release,
        Pop,
        SetStack,
    }

    /// A bit of `.note.gnu.property` that says that all code has some protection.
    pub struct Property {
        pub protection: Protects,
        pub kind: u32,
        pub bits: u32,
    }

    pub enum Protects {
        BranchTargets,
        ReturnAddresses,
        ControlStack,
    }

    /// An instruction set.
    pub struct CodeMode {
        /// The mapping symbol, if it is not empty.
        pub symbol: &'static str,
        pub padding: &'static [u8],
        /// Padding of the same size that is better on the processors that have it.
        pub better_padding: Option<(Requires, &'static [u8])>,
        /// Longer instructions that do nothing, longest first.
        pub long_padding: &'static [&'static [u8]],
        /// The address of a function has its lowest bit set.
        pub marks_functions: bool,
        /// Its code is aligned after that of a mode with shorter instructions, and after data.
        pub aligns_on_entry: bool,
        pub aligns_after_data: bool,
        pub requires: Requires,
    }

    pub struct Attributes {
        pub section: &'static str,
        pub kind: u32,
        pub vendor: &'static str,
        pub directive: &'static str,
        pub entries: &'static [Attribute],
        /// The tags up to 32 whose values are text.
        pub texts: &'static [u32],
        /// What the directive takes in place of a tag's number.
        pub names: &'static [(&'static str, u32)],
        /// A tag in which objects must agree if they have the second one, and what it says.
        pub agreed: &'static [(u32, u32, &'static str)],
    }

    pub struct Attribute {
        pub tag: u32,
        pub value: u32,
        pub text: Option<&'static str>,
        /// Only the compiler states it.
        pub is_of_compiled_code: bool,
        pub requires: Requires,
    }

    pub struct Relocation {
        pub name: &'static str,
        pub number: u32,
        /// Arithmetic on [`Relocation::INPUTS`].
        pub value: Expr,
        pub when: &'static [Expr],
        pub range: OperandId,
        /// What the field stands for where it holds the addend.
        pub addend: OperandId,
        pub place: Encoding,
        /// The bits of the place that it leaves alone.
        pub kept: u128,
        /// It applies to a place that, under the mask, has these bits.
        pub matches: (u128, u128),
        pub is_relative: bool,
        pub uses_got: bool,
        pub is_thread_local: bool,
        /// A relocation at this offset from it, and the stem of the label by which that names it.
        pub partner: Option<(RelocationId, u8, &'static str)>,
        /// If it is for data directives: what follows the expression to ask for it.
        pub suffix: Option<&'static str>,
        /// Or else the function that the expression is given to.
        pub function: Option<&'static str>,
        /// It makes a pointer of the address of code.
        pub is_for_code: bool,
    }
}

impl Elf {
    /// Whether the address of a function may have its lowest bit set.
    pub fn marks_functions(&self) -> bool {
        self.modes.iter().any(|mode| mode.marks_functions)
    }
}

impl Relocation {
    /// The names of the slots of its arithmetic.
    pub const INPUTS: [&'static str; 5] = ["s", "p", "got", "got_base", "function"];

    pub fn size(&self) -> usize {
        self.place.size()
    }
}

impl UnwindStep {
    /// Its bytes, if it suits the operand.
    pub fn encode(&self, operand: i64) -> Option<Vec<u8>> {
        let slot = |_| Some(operand);
        if !all_hold(self.when, &slot) {
            return None;
        }
        self.bytes.iter().map(|byte| Some(byte.evaluate(&slot)? as u8)).collect()
    }
}

impl CodeMode {
    pub fn padding_with(&self, features: u64) -> &'static [u8] {
        match self.better_padding {
            Some((requires, better)) if requires.holds(features) => better,
            _ => self.padding,
        }
    }
}

impl crate::Tables {
    /// Whether four bytes of data can hold the distance to a symbol in another section.
    pub fn has_distance_relocation(&self) -> bool {
        self.relocations
            .iter()
            .any(|own| own.is_relative && own.suffix == Some("") && own.size() == 4)
    }
}
