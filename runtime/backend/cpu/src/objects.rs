//! What a function's code refers to at every stage, and what it turns out to need of its frame.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdc_ir::text::{Reader, Writer};
use tdc_ir::{
    Attributes, Fault, FramePointer, Global, Keyword, Prototype, Symbol, text_of_enum,
    text_of_struct,
};
use tdc_tables::{ClassId, ConventionId, Emit, Reg, Role, Ty};

use crate::cpu::Cpu;

/// The objects of the IR, to which it dereferences, and those that lowering adds.
pub struct Objects {
    own: tdc_ir::Objects,
    pub attributes: Arc<Attributes>,
    pub convention: ConventionId,
    pub needs: Needs,
    pub constants: Vec<(Ty, u128)>,
    constant_indices: FxHashMap<(Ty, u128), u32>,
    /// What instructions of inline assembly index.
    pub statements: Vec<Assembly>,
    /// The library function that this one is, and so must not call.
    pub implements: Option<&'static str>,
    pub warnings: Vec<Fault>,
}

/// What the body needs of the frame.
#[derive(Clone)]
pub struct Needs {
    pub makes_calls: bool,
    /// The body changes the stack pointer.
    pub dynamic_stack: bool,
    pub frame_pointer: FramePointer,
    /// What the stack pointer must be aligned to within the body.
    pub alignment: u32,
    /// A tail call may put its arguments in the place of the function's own.
    pub overwrites_arguments: bool,
    /// Every register that the caller relies on is saved, whether it is written or not.
    pub saves_all: bool,
}

impl Default for Needs {
    fn default() -> Needs {
        Needs {
            makes_calls: false,
            dynamic_stack: false,
            frame_pointer: FramePointer::IfNeeded,
            alignment: 1,
            overwrites_arguments: false,
            saves_all: false,
        }
    }
}

/// Inline assembly whose constraints have been met.
#[derive(Clone, Default)]
pub struct Assembly {
    pub fragments: Vec<Fragment>,
    /// Results first.
    pub operands: Vec<(Holder, Role)>,
    pub clobbers: Vec<Reg>,
    /// Its offset in the input, for errors.
    pub origin: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Class(ClassId),
    Fixed(Reg),
}

#[derive(Clone)]
pub enum Fragment {
    Text(String),
    /// The register of this operand, as a member of this class.
    Register(usize, ClassId),
    /// One of the registers that the register of this operand is made of.
    Part(usize, usize),
    Symbol(Symbol, i32),
}

impl Assembly {
    /// Whether it has done its work once registers are allocated.
    pub fn is_blank(&self) -> bool {
        let is_blank =
            |own: &Fragment| matches!(own, Fragment::Text(text) if text.trim().is_empty());
        self.fragments.iter().all(is_blank)
            && self.operands.iter().all(|operand| matches!(operand.0, Holder::Class(_)))
    }
}

impl Objects {
    /// An interrupt handler's `prototype` gets the convention for its kind.
    pub fn new(
        own: tdc_ir::Objects,
        function: &Global,
        prototype: &mut Prototype,
        cpu: &Cpu,
    ) -> Result<Objects, String> {
        let attributes = Arc::clone(&function.attributes);
        let keyword = prototype.convention.as_str();
        match attributes.interrupt.as_deref() {
            Some("") => prototype.convention = Keyword::new("interrupt"),
            // With a convention of its own for handlers, a front end gives the vector's number
            // here.
            Some(kind) if !["intr", "signal"].iter().any(|own| keyword.contains(own)) => {
                prototype.convention = Keyword::new(&format!("interrupt-{kind}"));
            }
            _ => {}
        }
        let least = if cpu.frame.records_in_callers {
            FramePointer::UnlessLeaf
        } else {
            FramePointer::IfNeeded
        };
        let needs = Needs {
            frame_pointer: match cpu.frame.is_based {
                true => FramePointer::IfNeeded,
                false => attributes.frame_pointer.max(least),
            },
            alignment: attributes.stack_alignment.unwrap_or(1),
            ..Needs::default()
        };
        Ok(Objects {
            own,
            attributes,
            convention: cpu.convention_of(prototype)?,
            needs,
            constants: Vec::new(),
            constant_indices: FxHashMap::default(),
            statements: Vec::new(),
            implements: cpu
                .tables
                .libcalls
                .iter()
                .map(|call| call.name)
                .find(|&name| name == function.name),
            warnings: Vec::new(),
        })
    }

    pub fn constant(&mut self, ty: Ty, bits: u128) -> Symbol {
        Symbol::Constant(*self.constant_indices.entry((ty, bits)).or_insert_with(|| {
            self.constants.push((ty, bits));
            self.constants.len() as u32 - 1
        }))
    }

    pub fn uses_frame_pointer(&self) -> bool {
        let is_asked_for = match self.needs.frame_pointer {
            FramePointer::IfNeeded => false,
            FramePointer::UnlessLeaf => self.needs.makes_calls,
            FramePointer::Always => true,
        };
        !self.attributes.is_naked && (is_asked_for || self.needs.dynamic_stack)
    }

    /// Each register of the caller's that the function sees under another name, with that name. A
    /// `naked` one has no window of its own.
    pub fn window(&self, cpu: &Cpu) -> &'static [(Reg, Reg)] {
        if self.attributes.is_naked { &[] } else { cpu.tables[self.convention].window }
    }

    /// What the function calls its caller's `reg`.
    pub fn inner_register(&self, reg: Reg, cpu: &Cpu) -> Reg {
        self.window(cpu).iter().find(|pair| pair.0 == reg).map_or(reg, |pair| pair.1)
    }

    /// What it returns with, if that is not the pattern for `ret`.
    #[inline]
    pub fn own_return(&self, cpu: &Cpu) -> Option<Emit> {
        let convention = &cpu.tables[self.convention];
        convention.returns.filter(|_| convention.window.is_empty() || !self.attributes.is_naked)
    }

    /// What the stack pointer is sure to be aligned to on entry, and so the frame's slots.
    pub fn entry_alignment(&self, cpu: &Cpu) -> u32 {
        let usual = cpu.frame.alignment;
        if self.attributes.realigns_stack {
            return cpu.tables.pointer.bytes().min(usual);
        }
        cpu.tables[self.convention].entry_alignment.unwrap_or(usual)
    }

    /// The most that the stack may grow by before it is touched, and the most that may be left
    /// untouched at a call. Together they are no more than the interval that is asked for.
    pub fn probe_distances(&self, cpu: &Cpu) -> Option<(u32, u32)> {
        let (interval, unit) = (self.attributes.probe_interval?, cpu.frame.alignment);
        let step = (interval / 4 * 3 / unit).max(1) * unit;
        Some((step, interval.saturating_sub(step)))
    }
}

/// What lowering has added, as it is in a dump.
#[derive(Default)]
struct Lowered {
    convention: Keyword,
    needs: Needs,
    constants: Vec<(Ty, u128)>,
    statements: Vec<Assembly>,
}

text_of_struct!(Lowered { convention, needs, constants, statements });
text_of_struct!(Needs {
    makes_calls,
    dynamic_stack,
    frame_pointer,
    alignment,
    overwrites_arguments,
    saves_all
});
text_of_struct!(Assembly { fragments, operands, clobbers } skip { origin });
text_of_enum!(Holder { Class(class), Fixed(reg) });
text_of_enum!(Fragment { Text(text), Register(operand, class), Part(operand, index), Symbol(symbol, offset) });

impl Objects {
    pub fn write(&self, cpu: &Cpu, writer: &mut Writer) {
        let lowered = Lowered {
            convention: Keyword::new(cpu.tables[self.convention].keywords[0]),
            needs: self.needs.clone(),
            constants: self.constants.clone(),
            statements: self.statements.clone(),
        };
        writer.put_objects(self).unless(&Lowered::default(), ["lowered ", "\n"], &lowered);
    }

    /// Its names stay the reader's.
    pub fn read(reader: &mut Reader, function: &Global, cpu: &Cpu) -> tdc_ir::Result<Objects> {
        let (own, lowered) = (reader.objects()?, reader.after::<Lowered>("lowered")?);
        let mut prototype = Prototype::default();
        if let Some(lowered) = &lowered {
            reader.end_line()?;
            prototype.convention = lowered.convention.clone();
        }
        let mut objects =
            Objects::new(own, function, &mut prototype, cpu).map_err(|why| reader.fault(why))?;
        if let Some(Lowered { needs, constants, statements, .. }) = lowered {
            (objects.needs, objects.statements) = (needs, statements);
            for (ty, bits) in constants {
                objects.constant(ty, bits);
            }
        }
        Ok(objects)
    }
}

impl Deref for Objects {
    type Target = tdc_ir::Objects;

    fn deref(&self) -> &tdc_ir::Objects {
        &self.own
    }
}

impl DerefMut for Objects {
    fn deref_mut(&mut self) -> &mut tdc_ir::Objects {
        &mut self.own
    }
}
