//! Intrinsics, as operations of the DAG or calls to the C library.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::function::Reader;
use crate::dag::{Access, AccessKind, Alignment, Data, NodeId, Nodes, Passed, Site};
use crate::error::Result;
use crate::objects::FramePointer;

/// Functions of libm that no CPU has an instruction for.
const MATH: &[&str] = &[
    "modf",
    "frexp",
    "sincos",
    "maximum",
    "minimum",
    "maximumnum",
    "minimumnum",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "ldexp",
    "lrint",
    "llrint",
    "lround",
    "llround",
    "powi",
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

impl Reader<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        site: Site,
        alignments: &[u32],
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
            ) if is_pointer(0) && is_pointer(1) != stem.starts_with("memset") => {
                let op = if stem == "memmove" {
                    Op::MemMove
                } else if is_pointer(1) {
                    Op::MemCopy
                } else {
                    Op::MemSet
                };
                let alignment =
                    if op == Op::MemSet { alignments[0] } else { alignments[0].min(alignments[1]) };
                let kind = if self.dag.constant(volatile) == Some(0) {
                    AccessKind::Plain
                } else {
                    AccessKind::Volatile
                };
                let access =
                    Access { ty: Ty::Int(8), alignment: Alignment::of(alignment.into()), kind };
                let from = self.resize(
                    from,
                    if op == Op::MemSet { Ty::Int(8) } else { pointer },
                    Op::ZExt,
                );
                let size = self.resize(size, pointer, Op::ZExt);
                self.effect(op, &[to, from, size], Data::Memory(access))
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
            ("thread.pointer", []) => {
                smallvec![self.node(Op::ThreadPointer, pointer, &[], Data::None)]
            }
            (
                "expect"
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
                let (entry, access) = (
                    self.op(Op::Add, &[table, offset]),
                    Access::plain(Ty::Int(32), Alignment::of(4)),
                );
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
                    && let Ty::Float(bits @ (32 | 64 | 128)) = self.dag[first].ty =>
            {
                let index = bits.ilog2() as usize - 5;
                let name = match stem {
                    "powi" => format!("__powi{}f2", ["s", "d", "t"][index]),
                    _ if stem.contains("imum") => {
                        format!("f{}{}", stem.replace("num", "_num"), ["f", "", "l"][index])
                    }
                    _ => format!("{stem}{}", ["f", "", "l"][index]),
                };
                // These give their further results through pointers.
                let returned = match stem {
                    "sincos" => 0,
                    "modf" | "frexp" => 1,
                    _ => wanted.len(),
                };
                self.library_call(&name, site, returned)?
            }
            _ => {
                return Err(self.fault(format!(
                    "the intrinsic `llvm.{name}` is not supported, or not with these arguments"
                )));
            }
        };
        if !results.iter().map(|&node| self.dag[node].ty).eq(wanted) {
            return Err(self.fault(format!("`llvm.{name}` does not return this type")));
        }
        Ok(results)
    }

    /// Calls a function that returns the first `returned` results, and takes a pointer for each other.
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
        let callee = self.named_address(name);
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

    fn with_overflow(&mut self, kind: &str, a: NodeId, b: NodeId) -> Option<Nodes> {
        let op = Op::parse(kind.get(1..)?)?;
        let (result, ty) = (self.op(op, &[a, b]), self.dag[a].ty);
        let overflowed = match kind {
            "uadd" => self.op(Op::Ult, &[result, a]),
            "usub" => self.op(Op::Ult, &[a, b]),
            "sadd" | "ssub" => {
                let other = if op == Op::Add { result } else { a };
                let signs = [self.op(Op::Xor, &[result, a]), self.op(Op::Xor, &[other, b])];
                let both = self.op(Op::And, &signs);
                self.op_int(Op::Lt, both, 0)
            }
            "smul" | "umul" => {
                let (extension, double) =
                    (if kind == "smul" { Op::SExt } else { Op::ZExt }, Ty::int(2 * ty.bits()));
                let [a, b, narrowed] =
                    [a, b, result].map(|value| self.resize(value, double, extension));
                let exact = self.op(Op::Mul, &[a, b]);
                self.op(Op::Ne, &[exact, narrowed])
            }
            _ => return None,
        };
        Some(smallvec![result, overflowed])
    }

    /// Each class of floats of one sign is a range of their bits.
    fn is_class(&mut self, value: NodeId, classes: i64) -> NodeId {
        let ty = self.dag[value].ty.to_int();
        let fraction = match ty.bits() {
            16 => 10,
            32 => 23,
            64 => 52,
            _ => 112,
        };
        let (bits, one) = (self.node(Op::Bitcast, ty, &[value], Data::None), self.int(ty, 1));
        let [quiet_bit, least_normal, sign] = [fraction - 1, fraction, ty.bits() - 1]
            .map(|bit| self.op_int(Op::Shl, one, bit.into()));
        let (zero, infinity) = (self.int(ty, 0), self.op(Op::Sub, &[sign, least_normal]));
        let (signalling, quiet) =
            (self.op(Op::Add, &[infinity, one]), self.op(Op::Add, &[infinity, quiet_bit]));
        // The bit of the mask for the positive and the negative class, and where its magnitudes start.
        let starts = [
            (6, 5, zero),
            (7, 4, one),
            (8, 3, least_normal),
            (9, 2, infinity),
            (0, 0, signalling),
            (1, 1, quiet),
        ];
        let mut result = self.int(Ty::Int(1), 0);
        for (index, &(positive, negative, start)) in starts.iter().enumerate() {
            let tested = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => bits,
                (0, 1) => self.op(Op::Xor, &[bits, sign]),
                _ => {
                    let magnitude = self.op(Op::Sub, &[sign, one]);
                    self.op(Op::And, &[bits, magnitude])
                }
            };
            let end = starts.get(index + 1).map_or(sign, |next| next.2);
            let distances = [self.op(Op::Sub, &[tested, start]), self.op(Op::Sub, &[end, start])];
            let within = self.op(Op::Ult, &distances);
            result = self.op(Op::Or, &[result, within]);
        }
        result
    }
}
