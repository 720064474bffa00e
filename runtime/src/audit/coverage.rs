//! Compiles a small function for every operation on every type, and gathers what fails.
//!
//! The functions come in the order in which programs need them.

use super::Kind;
use crate::addressing::{Addressing, Linking};
use crate::asm::Printer;
use crate::cpu::Cpu;
use crate::ir::{Definition, Module, Outline};
use crate::pipeline::compile_function;
use crate::{FileType, Options, put};

const INTEGERS: [&str; 4] = ["i32", "i16", "i8", "i64"];
const FLOATS: [&str; 2] = ["float", "double"];

/// A module, and what it means if each of its functions fails.
struct Cases {
    text: String,
    kinds: Vec<Kind>,
}

pub(super) fn gaps(cpu: &mut Cpu) -> Vec<(Kind, String)> {
    let mut all = Vec::new();
    for linking in [Linking::Static, Linking::Executable, Linking::Library] {
        cpu.addressing = Addressing::new(cpu, linking);
        let mut cases = Cases { text: String::new(), kinds: Vec::new() };
        if linking == Linking::Static {
            cases.control(cpu);
            cases.constants();
            cases.symbols(cpu);
            INTEGERS.into_iter().for_each(|ty| cases.integer(ty));
            cases.frames(cpu);
            FLOATS.into_iter().for_each(|ty| cases.float(ty));
        } else if cpu.addressing.linking == linking {
            cases.control(cpu);
            cases.symbols(cpu);
        }
        all.extend(failures(cpu, cases));
    }
    all
}

fn failures(cpu: &Cpu, mut cases: Cases) -> Vec<(Kind, String)> {
    cases.text += "@here = dso_local global [64 x i64] zeroinitializer\n";
    cases.text += "@outside = external global i32\ndeclare void @callee(...)\n";
    cases.text +=
        "@own = dso_local thread_local global i32 0\n@shared = external thread_local global i32\n";

    // Only a description with a machine number is expected to have its relocations.
    let file_type = if cpu.tables.elf.machine == 0 { FileType::Assembly } else { FileType::Object };
    let options = Options { file_type, ..Options::default() };
    let module = Outline::read(&cases.text).and_then(|outline| Module::read(&outline, cpu.tables));
    let compiled = module.and_then(|module| {
        let printer = Printer::new(&module, cpu.tables, &options)?;
        let failure = |((id, global), &kind): ((_, &crate::ir::Global), &Kind)| {
            let Definition::Function(text) = &global.definition else { return None };
            let fault = compile_function(&printer, id, text, cpu, &options).err()?;
            Some(classify(
                kind,
                fault.message().split_once(": ").map_or(fault.message(), |(_, why)| why),
            ))
        };
        Ok(module.globals.iter().zip(&cases.kinds).filter_map(failure).collect())
    });
    compiled.unwrap_or_else(|fault| vec![(Kind::Operation, fault.message().to_owned())])
}

/// Some failures can happen in any function.
fn classify(usual: Kind, why: &str) -> (Kind, String) {
    let signs = [
        ("never end", Kind::Loop),
        ("`AddOffset`", Kind::FrameOffset),
        ("out of reach", Kind::FrameOffset),
        ("recipe", Kind::Move),
        ("relocation", Kind::Encoding),
        ("operand", Kind::Encoding),
        ("= imm(", Kind::Constant),
    ];
    (signs.iter().find(|sign| why.contains(sign.0)).map_or(usual, |sign| sign.1), why.to_owned())
}

impl Cases {
    /// `body` has `%a`, `%b`, `%c` and `%p`, and returns.
    fn add(&mut self, kind: Kind, result: &str, ty: &str, body: &str) {
        put!(
            self.text,
            "define {result} @f{}({ty} %a, {ty} %b, {ty} %c, ptr %p) {{\n{body}\n}}\n",
            self.kinds.len()
        );
        self.kinds.push(kind);
    }

    fn value(&mut self, result: &str, ty: &str, instruction: &str) {
        self.add(Kind::Operation, result, ty, &format!("%r = {instruction}\nret {result} %r"));
    }

    fn effect(&mut self, ty: &str, instructions: &str) {
        self.add(Kind::Operation, "void", ty, &format!("{instructions}\nret void"));
    }

    fn intrinsic(&mut self, result: &str, ty: &str, name: &str, operands: &str) {
        let suffix = match ty {
            "float" => "f32",
            "double" => "f64",
            integer => integer,
        };
        let operands = operands.replace('%', &format!("{ty} %"));
        self.value(result, ty, &format!("call {result} @llvm.{name}.{suffix}({operands})"));
    }

    /// A comparison as a value, as a choice between two of each type, and as a branch.
    fn comparison(&mut self, ty: &str, test: &str) {
        self.add(
            Kind::Operation,
            "i32",
            ty,
            &format!("%t = {test}\n%r = zext i1 %t to i32\nret i32 %r"),
        );
        self.add(
            Kind::Operation,
            ty,
            ty,
            &format!("%t = {test}\n%r = select i1 %t, {ty} %b, {ty} %c\nret {ty} %r"),
        );
        self.effect(ty, &format!("%t = {test}\nbr i1 %t, label %yes, label %no\nyes:\ncall void @callee()\nbr label %no\nno:"));
    }

    fn control(&mut self, cpu: &Cpu) {
        self.effect("i1", "");
        self.effect(
            "i1",
            "br i1 %a, label %yes, label %no\nyes:\ncall void %p()\nbr label %no\nno:",
        );
        let arguments = INTEGERS
            .iter()
            .cycle()
            .take(20)
            .chain(FLOATS.iter().cycle().take(20))
            .map(|ty| format!("{ty} zeroinitializer"));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        self.effect(
            "i1",
            &format!("call void @callee({arguments})\ncall void (...) @callee({arguments})"),
        );
        let cases: String = (0..12).map(|n| format!("i32 {n}, label %to{n} ")).collect();
        let blocks: String = (0..12)
            .map(|n| format!("to{n}:\nstore volatile i8 {n}, ptr %p\nbr label %end\n"))
            .collect();
        self.effect("i32", &format!("switch i32 %a, label %end [{cases}]\n{blocks}end:"));
        self.effect("i1", "indirectbr ptr %p, [label %one, label %two]\none:\nret void\ntwo:");
        self.effect("i1", "call void @llvm.trap()");
        self.effect("i1", "fence seq_cst");
        if cpu.convention("ccc").is_some_and(|id| !cpu.tables[id].va_list.is_empty()) {
            self.text += "define void @variadic(ptr %p, ...) {\ncall void @llvm.va_start(ptr %p)\nret void\n}\n";
            self.kinds.push(Kind::Operation);
        }
    }

    fn constants(&mut self) {
        // Every mixture of pieces that are empty, full or neither, and every run of ones at an end.
        let pieces = [0u64, 0xffff, 0x8765, 0x1234];
        let mixtures = (0..256).map(|choice: usize| {
            (0..4).fold(0, |all, at| all | pieces[choice >> (2 * at) & 3] << (16 * at))
        });
        let values: Vec<u64> = mixtures
            .chain((0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, u64::MAX << bit]))
            .collect();
        for (ty, bits) in [("i16", 16), ("i32", 32), ("i64", 64)] {
            let own = values.iter().filter(|&&value| value.checked_shr(bits).unwrap_or(0) == 0);
            let calls: String =
                own.map(|&value| format!("call void @callee({ty} {})\n", value as i64)).collect();
            self.add(Kind::Constant, "void", "i1", &(calls + "ret void"));
        }
        for ty in FLOATS {
            ["0.0", "1.0", "-1234.5625"]
                .into_iter()
                .for_each(|value| self.add(Kind::Constant, ty, "i1", &format!("ret {ty} {value}")));
        }
    }

    /// An access may take an address apart, and then needs the parts in registers.
    fn symbols(&mut self, cpu: &Cpu) {
        let plain = [
            "@here",
            "@outside",
            "getelementptr (i8, ptr @here, i32 5)",
            "getelementptr (i8, ptr @here, i32 -70000)",
            "@callee",
        ];
        // Only a description with their relocations is expected to have thread-local variables.
        let has_threads = cpu.tables.relocations.iter().any(|own| own.is_thread_local);
        for address in
            plain.into_iter().chain(["@own", "@shared"].into_iter().filter(|_| has_threads))
        {
            self.add(Kind::Constant, "ptr", "i1", &format!("ret ptr {address}"));
            self.add(
                Kind::Constant,
                "i32",
                "i1",
                &format!("%r = load i32, ptr {address}\nret i32 %r"),
            );
            let element = format!("%q = getelementptr i32, ptr {address}, i16 %a");
            self.add(
                Kind::Constant,
                "void",
                "i16",
                &format!("{element}\nstore i32 0, ptr %q\nret void"),
            );
        }
    }

    fn memory(&mut self, ty: &str) {
        for alignment in [", align 1", ""] {
            self.value(ty, ty, &format!("load {ty}, ptr %p{alignment}"));
            self.effect(ty, &format!("store {ty} %a, ptr %p{alignment}"));
        }
        self.add(
            Kind::Operation,
            ty,
            ty,
            &format!("%t = load i1, ptr %p\n%r = select i1 %t, {ty} %a, {ty} %b\nret {ty} %r"),
        );
    }

    fn integer(&mut self, ty: &str) {
        self.memory(ty);
        for op in [
            "add", "sub", "and", "or", "xor", "shl", "lshr", "ashr", "mul", "sdiv", "udiv", "srem",
            "urem",
        ] {
            ["%a, %b", "%a, 7", "100, %b"]
                .into_iter()
                .for_each(|operands| self.value(ty, ty, &format!("{op} {ty} {operands}")));
        }
        for test in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
            self.comparison(ty, &format!("icmp {test} {ty} %a, %b"));
        }
        let bits = |ty: &str| ty[1..].parse::<u32>().unwrap_or(0);
        for narrow in INTEGERS.into_iter().chain(["i1"]).filter(|narrow| bits(narrow) < bits(ty)) {
            self.value(narrow, ty, &format!("trunc {ty} %a to {narrow}"));
            for op in ["zext", "sext"] {
                self.value(ty, narrow, &format!("{op} {narrow} %a to {ty}"));
                self.add(
                    Kind::Operation,
                    ty,
                    ty,
                    &format!(
                        "%v = load {narrow}, ptr %p\n%r = {op} {narrow} %v to {ty}\nret {ty} %r"
                    ),
                );
            }
            self.effect(ty, &format!("%v = trunc {ty} %a to {narrow}\nstore {narrow} %v, ptr %p"));
        }
        let families = [
            ("%a", &["ctpop", "bitreverse", if ty == "i8" { "ctpop" } else { "bswap" }][..]),
            ("%a, i1 false", &["abs", "ctlz", "cttz"]),
            (
                "%a, %b",
                &["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"],
            ),
            ("%a, %b, %c", &["fshl", "fshr"]),
            ("%a, %a, %c", &["fshl", "fshr"]),
        ];
        families.iter().for_each(|(operands, names)| {
            names.iter().for_each(|name| self.intrinsic(ty, ty, name, operands))
        });
        for name in ["sadd", "usub", "smul", "umul"] {
            self.add(Kind::Operation, "i1", ty, &format!("%w = call {{{ty}, i1}} @llvm.{name}.with.overflow.{ty}({ty} %a, {ty} %b)\n%r = extractvalue {{{ty}, i1}} %w, 1\nret i1 %r"));
        }
        let order = format!("seq_cst, align {}", bits(ty) / 8);
        self.value(ty, ty, &format!("load atomic {ty}, ptr %p {order}"));
        self.effect(ty, &format!("store atomic {ty} %a, ptr %p {order}"));
        self.value(ty, ty, &format!("atomicrmw add ptr %p, {ty} %a {order}"));
    }

    fn float(&mut self, ty: &str) {
        self.memory(ty);
        ["fadd", "fsub", "fmul", "fdiv", "frem"]
            .into_iter()
            .for_each(|op| self.value(ty, ty, &format!("{op} {ty} %a, %b")));
        self.value(ty, ty, &format!("fneg {ty} %a"));
        for test in [
            "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt",
            "uge", "uno",
        ] {
            self.comparison(ty, &format!("fcmp {test} {ty} %a, %b"));
        }
        for integer in INTEGERS {
            ["fptosi", "fptoui"]
                .into_iter()
                .for_each(|op| self.value(integer, ty, &format!("{op} {ty} %a to {integer}")));
            ["sitofp", "uitofp"]
                .into_iter()
                .for_each(|op| self.value(ty, integer, &format!("{op} {integer} %a to {ty}")));
        }
        let (integer, other, resize) =
            if ty == "float" { ("i32", "double", "fpext") } else { ("i64", "float", "fptrunc") };
        self.value(other, ty, &format!("{resize} {ty} %a to {other}"));
        self.value(integer, ty, &format!("bitcast {ty} %a to {integer}"));
        self.value(ty, integer, &format!("bitcast {integer} %a to {ty}"));
        self.add(
            Kind::Operation,
            ty,
            ty,
            &format!("%t = icmp eq ptr %p, null\n%r = select i1 %t, {ty} %a, {ty} %b\nret {ty} %r"),
        );
        ["sqrt", "fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"]
            .into_iter()
            .for_each(|name| self.intrinsic(ty, ty, name, "%a"));
        ["copysign", "minnum", "maxnum"]
            .into_iter()
            .for_each(|name| self.intrinsic(ty, ty, name, "%a, %b"));
        self.intrinsic(ty, ty, "fma", "%a, %b, %c");
    }

    /// More values than there are registers, across a call, in frames of several sizes.
    fn frames(&mut self, cpu: &Cpu) {
        let reach = u64::from(cpu.tables.frame.reach);
        let largest = 1 << (cpu.tables.pointer.bits() - 3).min(20);
        for ty in INTEGERS.into_iter().chain(FLOATS) {
            for (size, count) in
                [(8, 40), (reach.saturating_sub(64).clamp(1, largest), 1), (largest - 24, 40)]
            {
                let loads: String =
                    (0..count).map(|n| format!("%v{n} = load volatile {ty}, ptr %p\n")).collect();
                let stores: String =
                    (0..count).map(|n| format!("store volatile {ty} %v{n}, ptr %end\n")).collect();
                let start = format!(
                    "%room = alloca [{} x i8], align {}\n%end = getelementptr i8, ptr %room, i32 {}\n",
                    size + 8,
                    cpu.temporary_alignment(8),
                    size & !7
                );
                self.add(
                    Kind::FrameOffset,
                    "void",
                    ty,
                    &format!(
                        "{start}{loads}call void @callee(ptr %room, ptr %end)\n{stores}ret void"
                    ),
                );
            }
        }
        self.add(Kind::FrameOffset, "void", "i16", "%room = alloca i8, i16 %a\n%fixed = alloca i32, align 64\ncall void @callee(ptr %room, ptr %fixed)\nret void");
    }
}
