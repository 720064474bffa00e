//! What the expander adds where a function starts and where it returns.

use tdc_ir::graph::ENTRY;
use tdc_ir::{Access, Data, Intrinsic, Manner, NodeId, Nodes, Passed, Prototype, Site, Symbol};
use tdc_tables::{Op, Ty};

use crate::packing::pack_results;
use crate::rebuild::Rebuild;
use tdc_cpu::Cpu;

/// Makes a struct result an ordinary one, if the convention returns such a struct in registers.
/// Gives the index that its address had among the values.
pub(crate) fn struct_result_in_registers(cpu: &Cpu, prototype: &mut Prototype) -> Option<usize> {
    let place = prototype.parameters.iter().position(|parameter| parameter.struct_result)?;
    let ty = prototype.parameters[place].pointee.filter(|_| prototype.results.is_empty())?;
    if !cpu.tables[cpu.convention_of(prototype).ok()?].struct_results.contains(ty) {
        return None;
    }
    prototype.parameters.remove(place);
    prototype.results.push(Passed::scalar(ty));
    Some(Passed::elements(&prototype.parameters[..place]).count())
}

impl Rebuild<'_> {
    /// Gives the new values of the function's parameters.
    pub(crate) fn enter(&mut self) -> Nodes {
        let (old, new) = (self.old, &mut self.new);
        let buffer = struct_result_in_registers(new.cpu, &mut new.dag.prototype);
        self.expansion.packs_results = pack_results(new.cpu, &mut new.dag.prototype);
        let mut arguments = Nodes::new();
        for (index, &param) in old.blocks[ENTRY].params.iter().enumerate() {
            if buffer != Some(index) {
                arguments.push(new.add_param(ENTRY, old[param].ty));
            }
        }
        let attributes = &new.context.function().attributes;
        let has_hooks = attributes.entry_hook.is_some() || attributes.exit_hook.is_some();
        if let Some(link) = new.cpu.frame.return_address
            && (has_hooks
                || old
                    .sites
                    .iter()
                    .any(|site| site.manner == Manner::Intrinsic(Intrinsic::ReturnAddress)))
        {
            let link = new.objects.inner_register(link, new.cpu);
            self.expansion.link = Some(new.push(Op::ReadReg, new.pointer, &[], Data::Reg(link)));
        }
        self.set_guard();
        self.move_objects();
        if let Some(index) = buffer {
            let ty = self.new.dag.prototype.results[0].ty;
            // The function may take it to be as aligned as the struct's type is.
            let (address, alignment) = self.new.temporary(ty.bytes());
            self.expansion.struct_result = Some((address, Access::plain(ty, alignment)));
            arguments.insert(index, address);
        }
        self.call_hook(attributes.entry_hook.as_deref());
        arguments
    }

    /// Returns `values`. The caller closes the block.
    pub(crate) fn leave(&mut self, mut values: Nodes) {
        if !std::mem::take(&mut self.expansion.has_left) {
            self.before_leaving();
        }
        if let Some((address, access)) = self.expansion.struct_result {
            values.push(self.new.load_whole(address, access));
        }
        if self.expansion.packs_results {
            values = self.new.bytes_of(&values);
        }
        self.new.push_site(Op::Return, &[], Site { values, ..Site::default() });
    }

    /// What comes before a return, or before a call that takes its place.
    pub(crate) fn before_leaving(&mut self) {
        self.call_hook(self.new.context.function().attributes.exit_hook.as_deref());
        self.check_guard();
    }

    /// A profiler's function gets the return address, which some ABIs need and the others ignore.
    /// Those of `-finstrument-functions` get the function's own address first.
    fn call_hook(&mut self, name: Option<&str>) {
        let Some(name) = name.filter(|_| !self.new.objects.attributes.is_naked) else { return };
        let mut values = Nodes::new();
        if matches!(name, "__cyg_profile_func_enter" | "__cyg_profile_func_exit") {
            values.push(self.new.address_of(Symbol::Global(self.new.context.id)));
        }
        let caller: NodeId = self.return_address(0);
        values.push(caller);
        let new = &mut self.new;
        match name.strip_prefix("llvm.") {
            Some(own) if new.described(own, &values, &[]).is_some() => {}
            Some(_) => _ = new.fail(Ty::Void, format!("the target has no intrinsic `{name}`")),
            None => drop(new.call_library(
                name,
                &vec![Passed::pointer(new.pointer); values.len()],
                &values,
                None,
            )),
        }
    }
}
