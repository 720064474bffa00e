//! Variations on the tutorial's CPU, each with a trait that no shipped target has.

use tdc_runtime::{FileType, Memory, Options, Target};

use crate::assembler::bytes;
use crate::edits::Edited;
use crate::support::*;

/// The tutorial's description with some texts replaced, and `more` at its end.
pub fn pebble(changes: &[(&str, &str)], more: &str) -> Edited {
    let edited = Edited::new("../runtime/driver/template/Pebble.td");
    let mut text = edited.read("Pebble.td");
    for (old, new) in changes {
        assert!(text.contains(old), "{old}");
        text = text.replacen(old, new, 1);
    }
    edited.write("Pebble.td", &(text + more));
    edited
}

fn checked(edited: &Edited) -> &'static Target {
    edited.check().unwrap_or_else(|error| panic!("{error}"));
    edited.target().unwrap()
}

fn assemble(target: &'static Target, source: &str) -> Result<Vec<u8>, String> {
    tdc_runtime::assemble(&[target], source, &Options::default()).map_err(|error| error.to_string())
}

fn link(target: &'static Target, objects: &[Vec<u8>]) -> Result<Vec<u8>, String> {
    let mut memory = Memory::default();
    memory.is_flat = true;
    let named: Vec<_> = objects.iter().map(|object| ("object", &object[..])).collect();
    tdc_runtime::link(&[target], &named, &Options::default(), &memory)
        .map_err(|why| why.to_string())
}

/// What `main` returns, as a character.
pub fn run(target: &'static Target, ir: &str) -> String {
    let start = assemble(target, "addi sp, r0, 0xfffe\ncall main\nout r1\nhalt\n").unwrap();
    let mut options = verifying();
    (options.file_type, options.with_builtins) = (FileType::Object, true);
    let compiled = tdc_runtime::compile(&[target], ir, &options).unwrap_or_else(|e| panic!("{e}"));
    crate::pebble::run(&link(target, &[start, compiled.object]).unwrap()).0
}

#[test]
fn a_recipe_that_works_in_place_copies_first() {
    let bump = r#"def BUMP : Instruction<(outs GPR:$d), (ins GPR:$old, word:$v), "bump $d, $v">, SpecialCase {
          bits<4> d; bits<16> v; bits<32> Inst = {v, 0b1000, d, d, 0b0000};
          let Constraints = "$d = $old"; let Sched = Simple; }
        def : AddOffset<(BUMP $dst, $src, $offset)>;"#;
    let edited = pebble(&[("def : AddOffset<(ADDI $dst, $src, (Number $offset))>;", bump)], "");
    let ir = "define void @set(ptr %p) { store i16 65, ptr %p\n ret void }
        define i16 @main() { %a = alloca i16\n %b = alloca i16\n store volatile i16 0, ptr %a
          call void @set(ptr %b)\n %v = load i16, ptr %b\n ret i16 %v }";
    assert_eq!(run(checked(&edited), ir), "A");
}

#[test]
fn a_result_that_the_epilogue_would_undo_is_refused() {
    let edited =
        pebble(&[("Results = [CCAssignToReg<[R1, R2,", "Results = [CCAssignToReg<[R1, R8,")], "");
    let error = edited.check().err().unwrap().to_string();
    assert!(error.contains("a result goes in `r8`, which is callee-saved"), "{error}");
}

#[test]
fn the_halves_of_a_scratch_pair_are_left_alone() {
    let pair = r#"let SubRegs = [R6, R7] in def Pair : Register<"pair", 6>;
        def GPR"#;
    let changes = [
        ("def GPR", pair),
        ("Scratch = []", "Scratch = [R5, Pair]"),
        ("Reach = 32767", "Reach = 8"),
    ];
    let loads: String = (0..20).map(|n| format!("%v{n} = load volatile i16, ptr %p\n")).collect();
    let stores: String = (0..20).map(|n| format!("store volatile i16 %v{n}, ptr %p\n")).collect();
    let ir = format!("define void @f(ptr %p) {{\n{loads}{stores}ret void }}");
    let assembly = compile_with(&[checked(&pebble(&changes, ""))], &ir, &verifying());
    assert!(
        assembly.contains("r8") && !assembly.contains("r6") && !assembly.contains("r7"),
        "{assembly}"
    );
}

#[test]
fn an_origin_that_the_relocation_knows_stays_out_of_the_addend() {
    let changes = [
        ("BranchTarget<16>", "BranchTarget<16, 0, 2>"),
        ("DistanceRelocation<2, 2>", "DataRelocation<2, SImm<16>, (sub (sub $s, $p), 4), \"@br\">"),
    ];
    // The place is 2 bytes into the instruction, so an origin of 4 from there needs an addend of 4.
    for (origin, addend) in [("4)", "+4"), ("0)", "+0")] {
        let relocation = changes[1].1.replace("4)", origin);
        let target = pebble(&[changes[0], (changes[1].0, &relocation)], "").target().unwrap();
        let far = assemble(target, "j there\nhalt\n").unwrap();
        assert!(contents(&far)[0].relocations[0].1.ends_with(addend), "{origin}");
        let linked = link(target, &[far, assemble(target, ".globl there\nthere: halt").unwrap()]);
        let near = assemble(target, "j there\nhalt\nthere: halt").unwrap();
        assert_eq!(linked.unwrap()[..8], bytes(&near, ".text"));
    }
}

#[test]
fn the_halves_of_an_addend_are_joined() {
    let halves = r#"let Addend = SImm<8, 8> in
          def R_HIGH : DataRelocation<3, UImm<8>, (and (srl (add $s, 0x80), 8), 255), "@hi">;
        let Addend = SImm<8> in def R_LOW : DataRelocation<4, UImm<8>, (and $s, 255), "@lo">;"#;
    let target =
        pebble(&[("let PageSize = 2;", "let HasAddends = false;")], halves).target().unwrap();
    let symbol = assemble(target, ".globl there\n.set there, 0x1270").unwrap();
    let user = assemble(target, ".byte there@hi, there@lo+0x20").unwrap();
    assert_eq!(link(target, &[user, symbol.clone()]).unwrap()[..2], [0x13, 0x90]);
    let alone = assemble(target, ".byte there@hi").unwrap();
    assert!(link(target, &[alone, symbol]).unwrap_err().contains("low half"));
}

#[test]
fn what_the_compiler_writes_must_read_back() {
    let target = checked(&pebble(&[], "def : Directive<\".set noreorder\">;"));
    assert_eq!(run(target, "define i16 @main() { ret i16 66 }"), "B");
    for (old, new) in
        [("\"halt\"", "\"halt; halt\""), ("def : Copy", "def : Directive<\"org 0\">;\ndef : Copy")]
    {
        assert!(pebble(&[(old, new)], "").check().unwrap_err().contains("D016"), "{new}");
    }
}

#[test]
fn a_register_outside_its_class_is_no_symbol() {
    let low = r#"def Low : RegisterClass<[i16], (sequence "R%u", 4, 1)>;
        let isCall = true, Defs = [LR] in def CALLLOW : Control<6, (ins Low:$a), "call $a">;"#;
    let target = pebble(&[], low).target().unwrap();
    assert_eq!(bytes(&assemble(target, "call r1\ncall r4").unwrap(), ".text").len(), 4);
    assert!(assemble(target, "call r5").unwrap_err().contains("Low"));
    assert!(
        assemble(target, "call r5\nr5: ret").is_ok() && assemble(target, "call \"r5\"").is_ok()
    );
    let ir = "declare void @r1()\ndefine void @f() { call void @r1()\n ret void }";
    let object = assemble(target, &compile_with(&[target], ir, &verifying())).unwrap();
    assert!(contents(&object)[0].relocations[0].1.contains(" r1"));
}

#[test]
fn a_jump_with_more_reach_may_have_the_same_size() {
    let absolute = r#"let a = 0, b = 0, isBarrier = true, Relocation = R_ADDRESS in
          def JA : Branch<3, (ins symbol:$to), "ja $to", (trap)> { let Pattern = []; }
        let a = 0, b = 0, isBarrier = true, Longer = JA in def J "#;
    let short = ("BranchTarget<16>", "BranchTarget<8>");
    let stores = "store volatile i16 1, ptr %p\n".repeat(100);
    let ir = format!(
        "define void @f(ptr %p, i1 %c) {{\nbr i1 %c, label %a, label %b\na:\n{stores}br label %b\nb:\nret void }}"
    );
    let tables = |edited: &Edited| edited.target().unwrap().tables();
    assert!(tdc_runtime::audit::notes(tables(&pebble(&[short], "")))[0].contains("127 bytes"));
    let edited = pebble(&[short, ("let a = 0, b = 0, isBarrier = true in def J ", absolute)], "");
    assert!(!tdc_runtime::audit::notes(tables(&edited)).concat().contains("reaches"));
    assert!(compile_with(&[checked(&edited)], &ir, &verifying()).contains("ja .LB"));
}

#[test]
fn line_tables_need_no_wide_relocation() {
    let ir = r#"define i16 @main() !dbg !1 { ret i16 67, !dbg !2 }
        !0 = !DIFile(filename: "a.c", directory: "/")
        !1 = distinct !DISubprogram(name: "main", file: !0, line: 1)
        !2 = !DILocation(line: 2, scope: !1)"#;
    assert_eq!(run(pebble(&[], "").target().unwrap(), ir), "C");
}

#[test]
fn unread_writes_of_a_status_register_may_swap() {
    let changes = [
        ("let Reserved = true in {", "let Reserved = true in {\ndef SR : Register<\"sr\", 0>;"),
        ("def Simple", "def Status : RegisterClass<[i16], (add SR)>;\ndef Simple"),
        ("let Sched = Simple;", "let Sched = Simple; let Defs = [SR];"),
    ];
    let ir = "define i16 @f(ptr %p, i16 %a) { %v = load i16, ptr %p\n %w = add i16 %v, %v
        %x = xor i16 %a, %a\n %y = add i16 %a, %a\n store i16 %w, ptr %p\n ret i16 %y }";
    let assembly = compile_with(&[pebble(&changes, "").target().unwrap()], ir, &verifying());
    let adds: Vec<_> =
        instructions(&assembly).into_iter().filter(|line| line.starts_with("add")).collect();
    assert!(adds[0].ends_with("r2, r2"), "the second sum must fill the load's delay: {assembly}");
}
