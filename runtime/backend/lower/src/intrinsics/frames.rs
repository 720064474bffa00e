//! Intrinsics that look at frames and registers, or leave a function by other ways than its return.

use smallvec::smallvec;
use tdc_ir::{Build, Data, FramePointer, InlineAssembly, Intrinsic, NodeId, Nodes, Passed, Table};
use tdc_tables::{Op, Ty};

use crate::builder::Builder;
use crate::rebuild::Rebuild;
use crate::rebuild::assembly::named_register;

/// How many frames `frameaddress` and `returnaddress` may go back.
const MAX_DEPTH: i64 = 1 << 16;

/// The words in the buffer of `__builtin_setjmp`. The front end stores the first and the last.
const JUMP_FRAME: i64 = 0;
const JUMP_TARGET: i64 = 1;
const JUMP_STACK: i64 = 2;

impl Rebuild<'_> {
    pub(super) fn on_frames(
        &mut self,
        intrinsic: Intrinsic,
        values: &[NodeId],
        wanted: &[Ty],
    ) -> Option<Nodes> {
        let new = &mut self.new;
        let are_pointers = values.iter().all(|&value| new.ty(value) == new.pointer);
        let depth = values
            .first()
            .and_then(|&own| new.dag.constant(own))
            .filter(|own| (0..=MAX_DEPTH).contains(own));
        let result = match (intrinsic, values, wanted) {
            (Intrinsic::StackSave, [], _) => new.stack_pointer(),
            (Intrinsic::FrameAddress, [_], _) => new.frame_address(depth?),
            (Intrinsic::ReturnAddress, [_], _) => self.return_address(depth?),
            (Intrinsic::CallFrameAddress, &[offset], _) if !new.ty(offset).is_float() => {
                let (arguments, offset) =
                    (new.incoming_slot(0, 0), new.resize(offset, new.pointer, Op::SExt));
                new.binary(Op::Add, arguments, offset)
            }
            (Intrinsic::SetJump, &[buffer], &[ty @ Ty::Int(_)]) if are_pointers => {
                new.set_jump(buffer, ty)
            }
            (Intrinsic::ReadRegister(name), [], &[_])
            | (Intrinsic::WriteRegister(name), [_], []) => {
                return Some(new.access_register(name, values, wanted));
            }
            (Intrinsic::AddressSpaceCast, &[_, from, to], &[ty]) => {
                let space = new.dag.constant(from)?.max(new.dag.constant(to)?);
                new.fail(ty, format!("the target has no address space {space}"))
            }
            _ if are_pointers => return new.frame_effect(intrinsic, values).map(|()| Nodes::new()),
            _ => return None,
        };
        Some(smallvec![result])
    }

    /// Where the function returns to, or the one that called it `depth` calls back.
    pub(crate) fn return_address(&mut self, depth: i64) -> NodeId {
        let (frame, new) = (self.new.cpu.frame, &mut self.new);
        let (size, access) = (i64::from(new.pointer.bytes()), new.stack_access(new.pointer, 0));
        let address = match (depth, self.expansion.link) {
            _ if frame.return_stack.is_some_and(|own| own != frame.stack_pointer) => new.fail(
                new.pointer,
                "the target keeps return addresses where code cannot ask for them",
            ),
            (0, Some(link)) => link,
            // The call has pushed it below the arguments.
            (0, None) => {
                let arguments = new.incoming_slot(0, 0);
                new.load(arguments, -size, access.part(access.ty, size))
            }
            _ => {
                let record = new.frame_address(depth);
                new.load(
                    record,
                    size - i64::from(frame.frame_pointer_bias),
                    access.part(access.ty, size),
                )
            }
        };
        let unit = new.cpu.tables.code_unit >> new.cpu.tables.code_shift();
        let address = new.with(Op::Mul, address, unit.into());
        new.described("strip.return", &[address], &[new.pointer]).map_or(address, |plain| plain[0])
    }
}

impl Builder<'_> {
    fn frame_effect(&mut self, intrinsic: Intrinsic, values: &[NodeId]) -> Option<()> {
        let pointer = Passed::pointer(self.pointer);
        match (intrinsic, values) {
            (Intrinsic::StackRestore, &[saved]) => self.set_stack_pointer(saved),
            (Intrinsic::SaveRegisters, []) => self.objects.needs.saves_all = true,
            (Intrinsic::LongJump, &[buffer]) => self.long_jump(buffer),
            (Intrinsic::ClearCache, &[start, end]) => {
                let flags = self.int(self.pointer, 0);
                self.call_library(
                    self.cpu.tables.cache_function,
                    &[pointer; 3],
                    &[start, end, flags],
                    None,
                );
            }
            (Intrinsic::Resume, [_]) => {
                let personality = self
                    .context
                    .function()
                    .personality
                    .map(|id| &*self.context.module.globals[id].name);
                let own = self.cpu.tables.elf.unwind_index.map(|index| index.own_resume);
                let own = own.filter(|own| Some(own.0) == personality);
                self.call_library(
                    own.map_or("_Unwind_Resume", |own| own.1),
                    &[pointer],
                    values,
                    None,
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Follows the chain of saved frame pointers, which needs each caller to have one.
    fn frame_address(&mut self, depth: i64) -> NodeId {
        let frame = self.cpu.frame;
        if (frame.is_based || self.cpu.tables.has_windows()) && depth > 0 {
            return self.fail(self.pointer, "the target keeps no chain of frames");
        }
        self.objects.needs.frame_pointer = FramePointer::Always;
        let mut address = self.push(Op::ReadReg, self.pointer, &[], Data::Reg(frame.frame_pointer));
        for _ in 0..depth {
            address =
                self.load(address, -i64::from(frame.frame_pointer_bias), self.pointer_access());
        }
        address
    }

    /// A global register variable. Only a register that the allocator leaves alone can be one.
    fn access_register(&mut self, name: u32, values: &[NodeId], wanted: &[Ty]) -> Nodes {
        let (tables, name) = (self.cpu.tables, self.objects.names[name as usize].clone());
        let storage = named_register(tables, &name).map(|reg| tables[reg].storage);
        let (is_kept, why) = match storage {
            Ok(reg) if reg == tables.frame.stack_pointer => {
                if let [value] = *values {
                    let value = self.recast(value, self.pointer);
                    self.set_stack_pointer(value);
                    return Nodes::new();
                }
                let top = self.stack_pointer();
                return smallvec![self.recast(top, wanted[0])];
            }
            Ok(reg) => {
                let why = format!(
                    "`{name}` can hold a variable only if it is reserved, as by `-ffixed-{name}`"
                );
                (tables[reg].reserved || self.cpu.is_reserved(reg), why)
            }
            Err(why) => (false, why),
        };
        if !is_kept {
            self.fail(Ty::Void, why);
            return wanted.iter().map(|&ty| self.zero(ty)).collect();
        }
        let constraints = format!("{}{{{name}}}", if values.is_empty() { "=" } else { "" });
        self.own_assembly(
            &InlineAssembly { constraints, ..InlineAssembly::default() },
            values,
            wanted,
        )
    }

    /// The jump comes back to a label in inline assembly that overwrites every register. A word of
    /// the frame tells the second arrival from the first.
    fn set_jump(&mut self, buffer: NodeId, ty: Ty) -> NodeId {
        let (tables, access) = (self.cpu.tables, self.volatile_pointer_access());
        if tables.has_windows() {
            return self.fail(ty, "`__builtin_setjmp` cannot go back to an earlier window");
        }
        self.objects.resumes = true;
        self.objects.needs.frame_pointer = FramePointer::Always;
        let name = format!(".LS{}_{}", self.context.id.as_u32(), self.objects.statements.len());
        let label = self.objects.named(&name);
        let label = self.symbol(label, 1);
        self.store(label, buffer, JUMP_TARGET * i64::from(self.pointer.bytes()), access);
        let (arrivals, _) = self.room_for(self.pointer);
        let [zero, one] = [0, 1].map(|count| self.int(self.pointer, count));
        self.store(zero, arrivals, 0, access);
        self.own_assembly(
            &InlineAssembly { template: format!("{name}:"), ..InlineAssembly::default() },
            &[],
            &[],
        );
        let mut all: Vec<_> =
            tables.registers.pools.iter().flat_map(|pool| pool.order).copied().collect();
        let exists = |reg| {
            tables
                .registers
                .classes
                .iter()
                .any(|own| self.cpu.has(own.requires) && own.members.contains(reg))
        };
        all.sort_unstable();
        all.dedup();
        let clobbers = all
            .iter()
            .filter(|reg| exists(reg) && !self.cpu.overlap(**reg, self.cpu.frame.frame_pointer))
            .copied()
            .collect();
        if let Some(statement) = self.objects.statements.last_mut() {
            statement.clobbers = clobbers;
        }
        let earlier = self.load(arrivals, 0, access);
        self.store(one, arrivals, 0, access);
        self.resize(earlier, ty, Op::ZExt)
    }

    fn long_jump(&mut self, buffer: NodeId) {
        let (access, size) = (self.volatile_pointer_access(), i64::from(self.pointer.bytes()));
        let [frame, target, stack] = [JUMP_FRAME, JUMP_TARGET, JUMP_STACK]
            .map(|word| self.load(buffer, word * size, access));
        // The frame pointer changes last, since this function's own spills are reached through it.
        self.set_stack_pointer(stack);
        self.push(Op::WriteReg, Ty::Void, &[frame], Data::Reg(self.cpu.frame.frame_pointer));
        let table = self.objects.table(Table::Labels(Vec::new()));
        self.push(Op::JumpIndirect, Ty::Void, &[target], Data::Index(table));
        self.close([]);
        let unreachable = self.new_block(&[]);
        self.start(unreachable);
    }
}
