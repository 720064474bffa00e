//! The addresses of globals and of thread-local variables.

use tdc_tables::Op;

use super::function::Reader;
use super::module::ThreadModel;
use super::{Definition, Linkage};
use crate::addressing::Linking;
use crate::dag::{Alignment, Data, NodeId};
use crate::objects::{GlobalId, Symbol};

impl Reader<'_, '_> {
    pub(super) fn global_address(&mut self, id: GlobalId) -> NodeId {
        let global = &self.module.globals[id];
        let pointer = self.pointer;
        let addressing = self.cpu.addressing;
        let alignment = Alignment::of(global.alignment.into());
        let data = Data::Symbol { symbol: Symbol::Global(id), offset: 0, alignment };
        let may_be_replaced = addressing.linking != Linking::Static
            || matches!(global.definition, Definition::Elsewhere);
        let is_outside =
            !global.is_local && may_be_replaced || global.linkage == Linkage::ExternalWeak;
        let Some(asked) = global.thread_model else {
            return self.floating(
                if is_outside { addressing.external } else { addressing.local },
                pointer,
                &[],
                data,
            );
        };

        // The quickest that the IR asks for or the linking allows, if the processor has it.
        let model = asked.max(match addressing.linking {
            Linking::Library => ThreadModel::Dynamic,
            _ if is_outside => ThreadModel::Initial,
            _ => ThreadModel::Local,
        });
        let leaves = [
            (ThreadModel::Dynamic, Op::DynamicTlsOffset),
            (ThreadModel::Dynamic, Op::TlsIndex),
            (ThreadModel::Initial, Op::GotTlsOffset),
        ];
        let op = leaves
            .into_iter()
            .find(|&(own, op)| own >= model && self.cpu.is_legal(op, pointer, pointer))
            .map_or(Op::TlsOffset, |found| found.1);
        let leaf = self.floating(op, pointer, &[], data);
        if op == Op::TlsIndex {
            return self.floating(Op::TlsAddress, pointer, &[leaf], Data::None);
        }
        let base = self.floating(Op::ThreadPointer, pointer, &[], Data::None);
        self.floating(Op::Add, pointer, &[base, leaf], Data::None)
    }

    pub(super) fn named_address(&mut self, leaf: Op, name: &str) -> NodeId {
        let data = Data::Symbol {
            symbol: self.objects.named(name),
            offset: 0,
            alignment: Alignment::of(1),
        };
        self.floating(leaf, self.pointer, &[], data)
    }
}
