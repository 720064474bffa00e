//! The unnamed arguments of a variadic function: storing those in registers, and the `va_list`.

use tdc_ir::{Access, Alignment, Area, Build, Data, NodeId, Nodes, Slot};
use tdc_tables::{Convention, Op, Rule, SaveArea, Ty, VaField, VaValue};

use super::builder::Builder;
use super::convention::Assigner;

/// Where the unnamed arguments are.
#[derive(Default)]
pub(super) struct Unnamed {
    /// The offset of the first one on the stack.
    on_stack: u32,
    /// The address and size of what each area holds.
    areas: Vec<(NodeId, u32)>,
    /// If the areas lie in one block: its address, and where in it each one ends.
    block: Option<NodeId>,
    ends: Vec<u32>,
}

impl Builder<'_> {
    pub(super) fn save_unnamed(&mut self, convention: &Convention, named: &Assigner) -> Unnamed {
        let (cpu, areas) = (self.cpu, convention.save_areas);
        let on_stack = named.stack.next_multiple_of(self.pointer.bytes().min(cpu.frame.alignment));
        let mut read = |area: &SaveArea| -> Nodes {
            let free =
                area.registers.iter().filter(|&&reg| named.is_free(reg) && cpu.holds(area.ty));
            let free = Vec::from_iter(free.map(|&reg| self.objects.inner_register(reg, cpu)));
            free.iter().map(|&reg| self.push(Op::ReadReg, area.ty, &[], Data::Reg(reg))).collect()
        };
        let values: Vec<Nodes> = areas.iter().map(&mut read).collect();
        let mut unnamed = Unnamed { on_stack, ..Unnamed::default() };
        let mut end = 0;
        for area in areas {
            end += area.registers.len() as u32 * area.ty.bytes();
            unnamed.ends.push(end);
        }
        let names_block =
            |own: &VaField| matches!(own.value, VaValue::Block | VaValue::BlockOffset(_));
        if convention.va_list.iter().any(names_block) {
            let slot = self.objects.slots.push(Slot::new(end, cpu.frame.alignment, Area::Local));
            unnamed.block = Some(self.slot_address(slot, 0));
        }
        for (index, (area, values)) in areas.iter().zip(values).enumerate() {
            let size = values.len() as u32 * area.ty.bytes();
            let alignment = cpu.frame.alignment;
            let start = if let Some(block) = unnamed.block {
                self.with(Op::Add, block, (unnamed.ends[index] - size).into())
            } else if area.adjoins {
                self.incoming_slot(if size == 0 { on_stack as i32 } else { -(size as i32) }, size)
            } else {
                let padded = size.next_multiple_of(alignment);
                let slot = self.objects.slots.push(Slot::new(padded, alignment, Area::Local));
                self.slot_address(slot, padded - size)
            };
            for (value, offset) in values.into_iter().zip((0..).step_by(area.ty.bytes() as usize)) {
                self.store(
                    value,
                    start,
                    offset,
                    self.stack_access(area.ty, offset - i64::from(size)),
                );
            }
            unnamed.areas.push((start, size));
        }
        unnamed
    }

    pub(super) fn copy_list(&mut self, to: NodeId, from: NodeId) {
        let fields = self.cpu.tables[self.objects.convention].va_list;
        let size = fields.iter().map(|field| field.offset + field.ty.bytes()).max().unwrap_or(0);
        self.copy_inline(to, from, size, self.pointer_access(), 1);
    }

    /// `va_arg`, where the list is a pointer into the arguments on the stack.
    pub(super) fn next_argument(&mut self, list: NodeId, access: Access) -> NodeId {
        let convention = &self.cpu.tables[self.objects.convention];
        let ([_], Some(&Rule::Stack { slot, max_alignment, .. })) =
            (convention.va_list, convention.arguments.last())
        else {
            return self.fail(
                access.ty,
                "the `va_arg` instruction is not supported for this target's `va_list`",
            );
        };
        let (size, alignment) = (access.ty.bytes(), access.alignment.bytes().min(max_alignment));
        let mut address = self.load(list, 0, self.pointer_access());
        if alignment > slot {
            address = self.align_up(address, alignment.into());
        }
        let next = self.with(Op::Add, address, size.next_multiple_of(slot).into());
        self.store(next, list, 0, self.pointer_access());
        let padding =
            i64::from(if self.cpu.tables.big_endian { slot.saturating_sub(size) } else { 0 });
        self.load(
            address,
            padding,
            Access::plain(access.ty, Alignment::of(slot.into()).at(padding)),
        )
    }

    pub(super) fn start_arguments(&mut self, list: NodeId, unnamed: &Unnamed) {
        let fields = self.cpu.tables[self.objects.convention].va_list;
        if fields.is_empty() {
            self.fail(Ty::Void, "the calling convention has no `va_list`".to_owned());
        }
        for field in fields {
            let area = |index: u8| unnamed.areas[usize::from(index)];
            let value = match field.value {
                VaValue::NextStackArgument => self.incoming_slot(unnamed.on_stack as i32, 0),
                VaValue::Block => unnamed.block.unwrap_or_default(),
                VaValue::BlockOffset(index) => {
                    self.int(field.ty, (unnamed.ends[usize::from(index)] - area(index).1).into())
                }
                VaValue::AreaStart(index) => area(index).0,
                VaValue::AreaEnd(index) => self.with(Op::Add, area(index).0, area(index).1.into()),
                VaValue::AreaOffset(index) => self.int(field.ty, -i64::from(area(index).1)),
            };
            let offset = field.offset.into();
            self.store(value, list, offset, self.pointer_access().part(field.ty, offset));
        }
    }
}
