//! LLVM's intrinsics, as operations or intrinsics of tdc's IR.

use smallvec::smallvec;
use tdc_ir::{
    Access, AccessKind, Alignment, Build, Data, Fault, Intrinsic, Manner, NodeId, Nodes, Op,
    Passed, Result, Site, Symbol, Ty,
};

use super::call::Details;
use super::constant::{Constant, binary};
use super::function::Reader;

/// Functions of libm that no CPU has an instruction for.
const MATH: &[&str] = &[
    "modf", "frexp", "sincos", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh",
    "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "ldexp", "lrint",
    "llrint", "lround", "llround", "powi",
];

pub(super) struct Call<'a> {
    /// What follows `llvm.`.
    pub(super) name: &'a str,
    pub(super) site: Site,
    pub(super) details: Details,
    pub(super) trap_function: Option<String>,
}

/// Whether the intrinsic only tells the optimiser or the cache something.
pub(super) fn is_ignored(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or_default();
    matches!(
        first,
        "dbg"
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
fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        part.starts_with(['i', 'f', 'p', 'v'])
            && part[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    name.match_indices('.')
        .find(|(at, _)| is_type(&name[at + 1..]))
        .map_or(name, |(at, _)| &name[..at])
}

fn operation(stem: &str) -> Option<Op> {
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

/// The arithmetic of `sadd.with.overflow` or its like, and the test.
fn with_overflow(stem: &str) -> Option<[Op; 2]> {
    let kind = stem.strip_suffix(".with.overflow")?;
    Some([Op::parse(kind.get(1..)?)?, Op::parse(&format!("{kind}o"))?])
}

fn reduction(stem: &str) -> Option<Op> {
    match stem.strip_prefix("vector.reduce.")? {
        "fmax" => Some(Op::FMaxNum),
        "fmin" => Some(Op::FMinNum),
        kind @ ("add" | "mul" | "and" | "or" | "xor" | "fadd" | "fmul") => binary(kind),
        kind @ ("smax" | "smin" | "umax" | "umin") => operation(kind),
        _ => None,
    }
}

impl Reader<'_, '_> {
    pub(super) fn intrinsic(&mut self, call: Call) -> Result<Nodes> {
        let (name, stem) = (call.name, stem(call.name));
        let wanted: Vec<Ty> = Passed::elements(&call.site.prototype.results).collect();
        let results = if let Some(results) = self.arithmetic(stem, &call.site.values, &wanted) {
            results
        } else if let Some(results) = self.with_pointers(stem, &call)? {
            results
        } else {
            self.left_to_lowering(stem, call)?
        };
        if results.iter().map(|&node| self.build.ty(node)).ne(wanted) {
            return Err(self.fault(format!("`llvm.{name}` does not return this type")));
        }
        Ok(results)
    }

    pub(super) fn unsupported_intrinsic(&self, name: &str) -> Fault {
        self.fault(format!(
            "the intrinsic `llvm.{name}` is not supported, or not with these arguments"
        ))
    }

    /// Those that are operations on values, or whose answer is known.
    fn arithmetic(&mut self, stem: &str, values: &[NodeId], wanted: &[Ty]) -> Option<Nodes> {
        let build = &mut self.build;
        if let (Some([op, test]), [_, _]) = (with_overflow(stem), values) {
            return Some(smallvec![build.apply(op, values), build.apply(test, values)]);
        }
        let &[ty] = wanted else { return None };
        let result = match (stem, values) {
            _ if let Some(op) = operation(stem) => {
                build.apply(op, values.get(..op.shape().arity())?)
            }
            ("convert.to.fp16", &[value]) => {
                let half = build.node(Op::FpTrunc, Ty::Float(16), &[value], Data::None);
                build.reinterpret(half, Ty::Int(16))
            }
            ("convert.from.fp16", &[bits]) => {
                let half = build.reinterpret(bits, Ty::Float(16));
                build.node(Op::FpExt, ty, &[half], Data::None)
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
            ) => value,
            ("is.constant", _) => build.int(Ty::BOOL, 0),
            ("allow.runtime.check" | "allow.ubsan.check", _) => build.int(Ty::BOOL, 1),
            ("objectsize", &[_, wants_minimum, ..]) if matches!(ty, Ty::Int(_)) => {
                let unknown = if build.dag.constant(wants_minimum) == Some(0) { -1 } else { 0 };
                build.int(ty, unknown)
            }
            ("ptrmask", [_, _]) => build.apply(Op::And, values),
            ("thread.pointer", []) => build.node(Op::ThreadPointer, build.pointer, &[], Data::None),
            ("stepvector", []) if matches!(ty, Ty::IntVector(..)) => {
                self.numbered_lanes(ty, |lane| lane)
            }
            ("vector.reverse", &[vector]) if ty.is_vector() => {
                let last = ty.lanes() as i64 - 1;
                let mask = self.numbered_lanes(ty.with_lane(Ty::Int(32)), |lane| last - lane);
                self.build.node(Op::Shuffle, ty, &[vector, vector, mask], Data::None)
            }
            _ => return None,
        };
        Some(smallvec![result])
    }

    fn numbered_lanes(&mut self, ty: Ty, number: impl Fn(i64) -> i64) -> NodeId {
        let lanes =
            (0..ty.lanes() as i64).map(|lane| self.build.int(ty.lane(), number(lane))).collect();
        self.build.vector(lanes)
    }

    /// Those that act on memory or on the flow of control.
    fn with_pointers(&mut self, stem: &str, call: &Call) -> Result<Option<Nodes>> {
        let (values, pointers) = (&call.site.values[..], &call.details.pointers[..]);
        let build = &mut self.build;
        match (stem, values, pointers.len()) {
            ("lifetime.start" | "lifetime.end", &[.., object], 1) => {
                let op = if stem.ends_with("start") { Op::LifetimeStart } else { Op::LifetimeEnd };
                build.node(op, Ty::Void, &[object], Data::None);
            }
            ("memcpy" | "memcpy.inline" | "memmove", &[to, from, size, volatile], 2)
            | ("memset" | "memset.inline", &[to, from, size, volatile], 1) => {
                // The space of a copy is that of its source.
                if let [(_, space @ 1..), _] = pointers {
                    let why = format!("a block cannot be copied to address space {space}");
                    return Err(self.fault(why));
                }
                self.block_of_memory(stem, [to, from, size, volatile], pointers);
            }
            ("va_start", [_], 1) if build.dag.prototype.variadic => {
                build.node(Op::VaStart, Ty::Void, values, Data::None);
            }
            ("va_copy", [_, _], 2) => {
                build.node(Op::VaCopy, Ty::Void, values, Data::None);
            }
            ("trap" | "debugtrap" | "ubsantrap", ..) if let Some(name) = &call.trap_function => {
                let symbol = build.objects.named(name);
                let callee = build.address_of(symbol, build.pointer, 1);
                let mut site = call.site.clone();
                for kind in &mut site.prototype.parameters {
                    kind.extension = Op::ZExt;
                }
                build.with_results(Op::Call, &[callee], site);
            }
            ("trap" | "debugtrap" | "ubsantrap", ..) => {
                let op = if stem == "debugtrap" { Op::DebugTrap } else { Op::Trap };
                build.node(op, Ty::Void, &[], Data::None);
            }
            ("eh.typeid.for", &[caught], 1) => {
                let caught = match build.dag[caught].data {
                    Data::Symbol { symbol: Symbol::Global(id), .. } => Constant::Global(id),
                    Data::Int(0) => Constant::Zero,
                    _ => Constant::Undef,
                };
                let selector = self.caught_type(&caught)?;
                return Ok(Some(smallvec![self.build.int(Ty::Int(32), selector as i64)]));
            }
            ("load.relative", &[table, offset], 1) => {
                let offset = build.resize(offset, build.pointer, Op::SExt);
                let entry = build.apply(Op::Add, &[table, offset]);
                let distance = build.load(entry, Access::plain(Ty::Int(32), Alignment::of(4)));
                let distance = build.resize(distance, build.pointer, Op::SExt);
                return Ok(Some(smallvec![build.apply(Op::Add, &[table, distance])]));
            }
            _ => return Ok(None),
        }
        Ok(Some(Nodes::new()))
    }

    fn block_of_memory(
        &mut self,
        stem: &str,
        [to, from, size, volatile]: [NodeId; 4],
        pointers: &[(u32, u16)],
    ) {
        let build = &mut self.build;
        let (op, source) = match stem {
            "memmove" => (Op::MemMove, build.pointer),
            "memcpy" => (Op::MemCopy, build.pointer),
            "memcpy.inline" => (Op::InlineCopy, build.pointer),
            "memset" => (Op::MemSet, Ty::Int(8)),
            _ => (Op::InlineSet, Ty::Int(8)),
        };
        let alignment = pointers.iter().map(|pointer| pointer.0).min().unwrap_or(1);
        let is_plain = build.dag.constant(volatile) == Some(0);
        let access = Access {
            kind: if is_plain { AccessKind::Plain } else { AccessKind::Volatile },
            space: pointers.iter().map(|pointer| pointer.1).max().unwrap_or(0),
            ..Access::plain(Ty::Int(8), Alignment::of(alignment.into()))
        };
        let from = build.resize(from, source, Op::ZExt);
        let size = build.resize(size, build.pointer, Op::ZExt);
        build.node(op, Ty::Void, &[to, from, size], Data::Memory(access));
    }

    /// Lowering checks the operands, and refuses a name that the target does not know either.
    fn left_to_lowering(&mut self, stem: &str, call: Call) -> Result<Nodes> {
        let Call { name, mut site, details, .. } = call;
        if details.pointers.iter().any(|pointer| pointer.1 != 0) {
            return Err(self.unsupported_intrinsic(name));
        }
        let objects = &mut self.build.objects;
        let intrinsic = match (stem, details.text) {
            ("read_register" | "read_volatile_register", Some(text)) => {
                Intrinsic::ReadRegister(objects.name(&text))
            }
            ("write_register", Some(text)) => Intrinsic::WriteRegister(objects.name(&text)),
            (_, Some(_)) => return Err(self.unsupported_intrinsic(name)),
            ("masked.gather", _) => Intrinsic::MaskedLoad,
            ("masked.scatter", _) => Intrinsic::MaskedStore,
            _ if let Some(known) = Intrinsic::parse(stem) => known,
            _ if let Some(op) = reduction(stem) => Intrinsic::Reduce(op),
            _ if MATH.contains(&stem) => Intrinsic::Math(objects.name(stem)),
            _ => Intrinsic::Target(objects.name(stem)),
        };
        site.manner = Manner::Intrinsic(intrinsic);
        Ok(self.build.with_results(Op::Intrinsic, &[], site))
    }
}
