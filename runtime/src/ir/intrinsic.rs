//! Intrinsics, as operations of the DAG or calls to the C library.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::Constant;
use super::call::Argument;
use super::function::Reader;
use crate::dag::{Access, AccessKind, Alignment, Data, NodeId, Nodes, Passed, Site};
use crate::error::{Fault, Result};
use crate::objects::{Area, FramePointer, Slot, Symbol};

/// Functions of libm that no CPU has an instruction for.
const MATH: &[&str] = &[
    "modf", "frexp", "sincos", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh",
    "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "ldexp", "lrint",
    "llrint", "lround", "llround", "powi",
];

/// Whether the intrinsic only tells the optimiser something.
pub(super) fn is_ignored(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    matches!(
        stem,
        "lifetime"
            | "dbg"
            | "assume"
            | "invariant"
            | "prefetch"
            | "donothing"
            | "sideeffect"
            | "va_end"
            | "fake"
            | "var"
    ) || name.starts_with("experimental.noalias")
}

/// The name without the types that it is overloaded on.
pub(super) fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        part.starts_with(['i', 'f', 'p', 'v'])
            && part[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    name.match_indices('.')
        .find(|(at, _)| is_type(&name[at + 1..]))
        .map_or(name, |(at, _)| &name[..at])
}

pub(super) fn operation(stem: &str) -> Option<Op> {
    match stem {
        "abs" | "ctlz" | "cttz" | "ctpop" | "bswap" | "bitreverse" | "fshl" | "fshr" | "fabs"
        | "fma" => Op::parse(stem),
        "smin" | "smax" | "umin" | "umax" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            Op::parse(&stem.replace('.', ""))
        }
        "sqrt" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint"
        | "copysign" | "minnum" | "maxnum" => Op::parse(&format!("f{stem}")),
        _ => None,
    }
}

impl Reader<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        site: Site,
        arguments: &[Argument],
    ) -> Result<Nodes> {
        let (stem, pointer) = (stem(name), self.pointer);
        let wanted: Vec<Ty> = Passed::elements(&site.prototype.results).collect();
        let stack_pointer = Data::Reg(self.cpu.tables.frame.stack_pointer);
        let is_pointer = |index: usize| {
            site.prototype.parameters.get(index).is_some_and(|parameter| parameter.pointer)
        };
        let results: Nodes = match (stem, &site.values[..]) {
            (_, values)
                if let Some(op) = operation(stem)
                    && let Some(operands) = values.get(..op.shape().arity()) =>
            {
                smallvec![self.op(op, operands)]
            }
            (
                "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline",
                &[to, from, size, volatile],
            ) if arguments.len() == 4
                && is_pointer(0)
                && is_pointer(1) != stem.starts_with("memset") =>
            {
                self.block_of_memory(stem, [to, from, size, volatile], arguments)
            }
            ("va_start", &[list]) if is_pointer(0) && self.dag.prototype.variadic => {
                self.effect(Op::VaStart, &[list], Data::None)
            }
            ("va_copy", &[to, from]) if is_pointer(0) && is_pointer(1) => {
                self.effect(Op::VaCopy, &[to, from], Data::None)
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => self.effect(Op::Trap, &[], Data::None),
            ("stacksave", []) => smallvec![self.node(Op::ReadReg, pointer, &[], stack_pointer)],
            ("stackrestore", &[saved]) if is_pointer(0) => {
                self.effect(Op::WriteReg, &[saved], stack_pointer)
            }
            ("frameaddress", &[depth]) if self.dag.constant(depth) == Some(0) => {
                self.objects.frame_pointer = FramePointer::Always;
                smallvec![self.node(
                    Op::ReadReg,
                    pointer,
                    &[],
                    Data::Reg(self.cpu.tables.frame.frame_pointer)
                )]
            }
            // As with GCC, an outer frame's may be null.
            ("returnaddress", &[depth]) if self.dag.constant(depth) != Some(0) => {
                smallvec![self.int(pointer, 0)]
            }
            ("returnaddress", [_]) => smallvec![self.own_return_address()],
            ("eh.typeid.for", &[caught]) if let [ty @ Ty::Int(_)] = wanted[..] => {
                let caught = match self.dag[caught].data {
                    Data::Symbol { symbol: Symbol::Global(id), .. } => Constant::Global(id),
                    Data::Int(0) => Constant::Zero,
                    _ => Constant::Undef,
                };
                let selector = self.caught_type(&caught)?;
                smallvec![self.int(ty, selector as i64)]
            }
            ("maximum" | "minimum" | "maximumnum" | "minimumnum", &[a, b]) => {
                smallvec![self.extremum(stem, a, b)]
            }
            ("fptosi.sat" | "fptoui.sat", &[value])
                if let [ty @ Ty::Int(_)] = wanted[..]
                    && self.dag[value].ty.is_float() =>
            {
                smallvec![self.saturate(value, ty, stem == "fptosi.sat")]
            }
            ("sshl.sat" | "ushl.sat", &[value, amount]) => {
                smallvec![self.shift_saturated(value, amount, stem == "sshl.sat")]
            }
            ("convert.to.fp16", &[value]) => {
                let half = self.node(Op::FpTrunc, Ty::Float(16), &[value], Data::None);
                smallvec![self.reinterpret(half, Ty::Int(16))]
            }
            ("convert.from.fp16", &[bits]) if let [ty] = wanted[..] => {
                let half = self.reinterpret(bits, Ty::Float(16));
                smallvec![self.node(Op::FpExt, ty, &[half], Data::None)]
            }
            ("canonicalize", &[value]) if self.dag[value].ty.is_float() => {
                let one = self.int(Ty::Int(32), 1);
                let one = self.node(Op::SIntToFp, self.dag[value].ty, &[one], Data::None);
                smallvec![self.op(Op::FMul, &[value, one])]
            }
            ("thread.pointer", []) => {
                smallvec![self.node(Op::ThreadPointer, pointer, &[], Data::None)]
            }
            (
                "expect"
                | "ssa.copy"
                | "arithmetic.fence"
                | "ptr.annotation"
                | "annotation"
                | "expect.with.probability"
                | "threadlocal.address"
                | "launder.invariant.group"
                | "strip.invariant.group",
                &[value, ..],
            ) => {
                smallvec![value]
            }
            ("is.constant", _) => smallvec![self.int(Ty::Int(1), 0)],
            ("objectsize", &[_, minimum, ..]) if let [ty @ Ty::Int(_)] = wanted[..] => {
                smallvec![self.int(ty, if self.dag.constant(minimum) == Some(0) { -1 } else { 0 })]
            }
            ("load.relative", &[table, offset]) if is_pointer(0) => {
                let offset = self.resize(offset, pointer, Op::SExt);
                let entry = self.op(Op::Add, &[table, offset]);
                let access = Access::plain(Ty::Int(32), Alignment::of(4));
                let distance = self.node(Op::Load, access.ty, &[entry], Data::Memory(access));
                let distance = self.resize(distance, pointer, Op::SExt);
                smallvec![self.op(Op::Add, &[table, distance])]
            }
            ("clear_cache", [_, _]) => self.library_call("__clear_cache", site, 0)?,
            ("ptrmask", &[address, mask]) => smallvec![self.op(Op::And, &[address, mask])],
            ("fmuladd", &[a, b, c]) => {
                let product = self.op(Op::FMul, &[a, b]);
                let fused = self.cpu.is_legal(Op::Fma, self.dag[a].ty, self.dag[a].ty);
                smallvec![if fused {
                    self.op(Op::Fma, &[a, b, c])
                } else {
                    self.op(Op::FAdd, &[product, c])
                }]
            }
            ("scmp" | "ucmp", &[a, b]) if let [ty] = wanted[..] => {
                let tests = if stem == "scmp" { [Op::Gt, Op::Lt] } else { [Op::Ugt, Op::Ult] };
                let counts = tests
                    .map(|test| self.op(test, &[a, b]))
                    .map(|truth| self.resize(truth, ty, Op::ZExt));
                smallvec![self.op(Op::Sub, &counts)]
            }
            ("is.fpclass", &[value, classes])
                if let Some(classes) = self.dag.constant(classes)
                    && self.dag[value].ty.is_float() =>
            {
                smallvec![self.is_class(value, classes)]
            }
            (_, &[a, b])
                if let Some(kind) = stem.strip_suffix(".with.overflow")
                    && let Some(results) = self.with_overflow(kind, a, b) =>
            {
                results
            }
            (_, &[first, ..])
                if MATH.contains(&stem)
                    && let Ty::Float(bits @ (16 | 32 | 64 | 128)) = self.dag[first].ty =>
            {
                self.mathematics(stem, bits, site)?
            }
            (_, values) => {
                let results = self.of_target(name, values, &wanted);
                results.ok_or_else(|| self.unsupported_intrinsic(name))?
            }
        };
        if !results.iter().map(|&node| self.dag[node].ty).eq(wanted) {
            return Err(self.fault(format!("`llvm.{name}` does not return this type")));
        }
        Ok(results)
    }

    pub(super) fn unsupported_intrinsic(&self, name: &str) -> Fault {
        self.fault(format!(
            "the intrinsic `llvm.{name}` is not supported, or not with these arguments"
        ))
    }

    fn block_of_memory(
        &mut self,
        stem: &str,
        [to, from, size, volatile]: [NodeId; 4],
        arguments: &[Argument],
    ) -> Nodes {
        let (op, source, pointers) = match stem {
            "memmove" => (Op::MemMove, self.pointer, &arguments[..2]),
            "memcpy" | "memcpy.inline" => (Op::MemCopy, self.pointer, &arguments[..2]),
            _ => (Op::MemSet, Ty::Int(8), &arguments[..1]),
        };
        let alignment = pointers.iter().map(|own| own.alignment).min().unwrap_or(1);
        let is_plain = self.dag.constant(volatile) == Some(0);
        let kind = if is_plain { AccessKind::Plain } else { AccessKind::Volatile };
        let access = Access { ty: Ty::Int(8), alignment: Alignment::of(alignment.into()), kind };
        let from = self.resize(from, source, Op::ZExt);
        let size = self.resize(size, self.pointer, Op::ZExt);
        self.effect(op, &[to, from, size], Data::Memory(access))
    }

    /// Without a register for it, the call has pushed it below the arguments.
    fn own_return_address(&mut self) -> NodeId {
        self.return_address.unwrap_or_else(|| {
            let pointer = self.pointer;
            let slot = Slot { size: 0, alignment: 1, area: Area::Incoming(0) };
            let below = Data::Slot(self.objects.slots.push(slot), -(pointer.bytes() as i32));
            let place = self.node(Op::Frame, pointer, &[], below);
            let alignment = Alignment::of(self.cpu.temporary_alignment(pointer.bytes()).into());
            self.node(Op::Load, pointer, &[place], Data::Memory(Access::plain(pointer, alignment)))
        })
    }

    /// One of `MATH`, on floats of this width.
    fn mathematics(&mut self, stem: &str, bits: u16, mut site: Site) -> Result<Nodes> {
        // A `half` has no functions of its own.
        if bits == 16 {
            let all = site.prototype.parameters.iter_mut().chain(&mut site.prototype.results);
            for passed in all.filter(|passed| passed.ty == Ty::Float(16)) {
                *passed = Passed { count: passed.count, ..Passed::scalar(Ty::Float(32)) };
            }
            for value in &mut site.values {
                *value = self.convert_if(*value, 16, Op::FpExt, 32);
            }
            let results = self.mathematics(stem, 32, site)?.into_iter();
            return Ok(results.map(|value| self.convert_if(value, 32, Op::FpTrunc, 16)).collect());
        }
        let index = bits.ilog2() as usize - 5;
        let name = match stem {
            "powi" => format!("__powi{}f2", ["s", "d", "t"][index]),
            _ => format!("{stem}{}", ["f", "", "l"][index]),
        };
        // These give their further results through pointers.
        let returned = match stem {
            "sincos" => 0,
            "modf" | "frexp" => 1,
            _ => usize::MAX,
        };
        self.library_call(&name, site, returned)
    }

    /// An intrinsic that the description declares.
    fn of_target(&mut self, name: &str, values: &[NodeId], wanted: &[Ty]) -> Option<Nodes> {
        let (index, own) = self.own_intrinsic(name)?;
        if own.expansion.is_some() {
            return self.expand_own(own, &values.chunks(1).collect::<Vec<_>>());
        }
        let mut types =
            values.iter().map(|&value| self.dag[value].ty).chain(wanted.iter().copied());
        if values.len() > 3 || wanted.len() > 1 || !types.all(|ty| self.cpu.holds(ty)) {
            return None;
        }
        let ty = wanted.first().copied().unwrap_or(Ty::Void);
        let node = self.node(Op::Intrinsic, ty, values, Data::Index(index));
        Some(wanted.iter().map(|_| node).collect())
    }

    fn convert_if(&mut self, value: NodeId, from: u16, op: Op, to: u16) -> NodeId {
        if self.dag[value].ty == Ty::Float(from) {
            self.node(op, Ty::Float(to), &[value], Data::None)
        } else {
            value
        }
    }

    /// Calls a function that returns the first `returned` results, and takes a pointer for each
    /// other.
    fn library_call(&mut self, name: &str, mut site: Site, returned: usize) -> Result<Nodes> {
        let each = |result: &Passed| {
            std::iter::repeat_n(Passed { count: 1, ..*result }, result.count as usize)
        };
        site.prototype.results = site.prototype.results.iter().flat_map(each).collect();
        let first = returned.min(site.prototype.results.len());
        let mut places = Vec::new();
        for result in site.prototype.results.drain(first..) {
            let alignment = self.cpu.temporary_alignment(result.ty.bytes());
            let address = self.local_object(result.ty.bytes().into(), alignment)?;
            site.prototype.parameters.push(Passed::pointer(self.pointer));
            site.values.push(address);
            places.push((address, Access::plain(result.ty, Alignment::of(alignment.into()))));
        }
        let callee = self.named_address(self.cpu.addressing.callee, name);
        let mut results = self.emit_call(callee, site);
        results.extend(places.into_iter().map(|(address, access)| {
            self.node(Op::Load, access.ty, &[address], Data::Memory(access))
        }));
        Ok(results)
    }

    fn effect(&mut self, op: Op, operands: &[NodeId], data: Data) -> Nodes {
        self.node(op, Ty::Void, operands, data);
        Nodes::new()
    }
}
