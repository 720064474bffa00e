//! The addresses of globals, of thread-local variables and of the functions that are called.

use tdc_ir::{
    Build, Data, Definition, Fault, Global, Linkage, Linking, NodeId, Symbol, ThreadModel,
};
use tdc_tables::{Op, Ty};

use super::builder::Builder;

impl Builder<'_> {
    pub(super) fn address_of(&mut self, symbol: Symbol) -> NodeId {
        let is_code = match symbol {
            Symbol::Global(id) => self.context.module.globals[id].is_function,
            _ => matches!(symbol, Symbol::Label(_)),
        };
        if is_code && self.cpu.tables.code_pointer().is_some() {
            return self.leaf(Op::CodeGlobal, symbol, 1);
        }
        let addressing = self.cpu.addressing;
        let global = match symbol {
            Symbol::Global(id) => &self.context.module.globals[id],
            Symbol::Named(_) => return self.leaf(addressing.external, symbol, 1),
            _ => return self.leaf(addressing.local, symbol, 1),
        };
        let may_be_replaced =
            addressing.linking != Linking::Static || global.definition == Definition::Elsewhere;
        let is_outside = match addressing.linking {
            Linking::Scattered => global.definition == Definition::Elsewhere,
            _ => !global.is_local && may_be_replaced || global.linkage == Linkage::ExternalWeak,
        };
        match global.thread_model {
            Some(asked) => self.thread_address(symbol, global.alignment, asked, is_outside),
            None if is_outside => self.leaf(addressing.external, symbol, global.alignment),
            None => self.leaf(addressing.local, symbol, global.alignment),
        }
    }

    /// The quickest way that the IR asks for or the linking allows, if the processor has it.
    fn thread_address(
        &mut self,
        symbol: Symbol,
        alignment: u32,
        asked: ThreadModel,
        is_outside: bool,
    ) -> NodeId {
        const LEAVES: [(ThreadModel, Op); 3] = [
            (ThreadModel::Dynamic, Op::DynamicTlsOffset),
            (ThreadModel::Dynamic, Op::TlsIndex),
            (ThreadModel::Initial, Op::GotTlsOffset),
        ];
        let model = asked.max(match self.cpu.addressing.linking {
            Linking::Library => ThreadModel::Dynamic,
            _ if is_outside => ThreadModel::Initial,
            _ => ThreadModel::Local,
        });
        let suits = |&(own, op): &(ThreadModel, Op)| {
            own >= model && self.cpu.is_legal(op, self.pointer, self.pointer)
        };
        let op = LEAVES.into_iter().find(suits).map_or(Op::TlsOffset, |found| found.1);
        if op == Op::TlsIndex {
            let index = self.leaf(op, symbol, alignment);
            return self.unary(Op::TlsAddress, index);
        }
        let base = self.op(Op::ThreadPointer, self.pointer, &[]);
        let offset = self.leaf(op, symbol, alignment);
        self.binary(Op::Add, base, offset)
    }

    pub(super) fn callee(&mut self, symbol: Symbol) -> NodeId {
        let global = if let Symbol::Global(id) = symbol {
            Some(&self.context.module.globals[id])
        } else {
            None
        };
        let is_far = self.cpu.addressing.linking == Linking::Scattered
            && global.is_none_or(|own| own.definition == Definition::Elsewhere);
        match self.cpu.addressing.callee {
            Some(leaf) if !is_far && global.is_none_or(|own| own.thread_model.is_none()) => {
                self.leaf(leaf, symbol, global.map_or(1, |own| own.alignment))
            }
            _ => self.address_of(symbol),
        }
    }

    /// Whether a linker may set the lowest bit of the address. It does so after adding an offset, and an
    /// odd one would then be lost.
    pub(super) fn may_be_marked(&self, symbol: Symbol) -> bool {
        let is_code = match symbol {
            Symbol::Global(id) => self.context.module.globals[id].is_function,
            Symbol::Label(_) | Symbol::Named(_) => true,
            _ => false,
        };
        is_code && self.cpu.tables.elf.marks_functions()
    }

    /// Says what the attributes of `callee` ask to be said about a call of it.
    pub(super) fn report_call(&mut self, callee: &Global, origin: impl Fn() -> usize) {
        let said =
            |text: &str| format!("`@{}` is called, and its attribute says: {text}", callee.name);
        if let Some(text) = &callee.attributes.call_warning {
            self.objects.warnings.push(Fault::new(origin(), said(text)));
        }
        if let Some(text) = &callee.attributes.call_error {
            self.fail(Ty::Void, said(text));
        }
    }

    /// Whether a linker can be relied on to resolve a jump to `callee`. It may be unable to where
    /// the function is absent, or in another instruction set.
    pub(super) fn may_jump_to(&self, callee: NodeId) -> bool {
        let Data::Symbol { symbol: Symbol::Global(id), .. } = self.dag[callee].data else {
            return false;
        };
        let (own, other) = (&self.objects.attributes, &self.context.module.globals[id]);
        let is_alike = other.definition == Definition::Function
            && other.linkage != Linkage::Weak
            && other.attributes.features == own.features;
        !own.forbids_tail_calls
            && other.linkage != Linkage::ExternalWeak
            && self.cpu.addressing.callee.is_some()
            && (is_alike || self.cpu.jumps_anywhere())
    }
}
