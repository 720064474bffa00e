//! Delay slots, pseudo-instructions, narrow classes and conventions, each added to the tutorial's CPU;
//! and what the smallest CPUs need, as the examples have it.

use tdc_runtime::simulate::{Stop, Streams, load};
use tdc_runtime::{FileType, Memory, Options, Target};

use crate::edits::Edited;
use crate::odd_cpus::pebble;
use crate::support::*;
use crate::tutorial::ir;

const DELAY_SLOTS: [(&str, &str); 2] = [
    ("  let isBranch = true;", "  let isBranch = true;\n  let hasDelaySlot = true;"),
    ("  let d = kind;", "  let d = kind;\n  let hasDelaySlot = !lt(kind, 4);"),
];

fn with(part: &str) -> String {
    format!("#define {part}\n{}", read("toy/Variations.td"))
}

/// The variation of this name.
pub fn variation(name: &str) -> &'static Target {
    checked(&match name {
        "delayed" => pebble(&DELAY_SLOTS, &with("DELAY_SLOTS")),
        _ => pebble(&[], &with("PSEUDOS")),
    })
}

fn checked(edited: &Edited) -> &'static Target {
    edited.check().unwrap_or_else(|error| panic!("{error}"));
    edited.target().unwrap()
}

fn options(optimise: bool) -> Options {
    let mut options = verifying();
    (options.any_architecture, options.with_builtins, options.optimise) = (true, true, optimise);
    options
}

/// What the program prints. Its object must be what the assembler makes of its assembly.
fn run(target: &'static Target, ir: &str, optimise: bool) -> String {
    let (targets, mut options) = ([target], options(optimise));
    let start = read("firmware/pebble.s").replace("call main", "call main\nadd r0, r0, r0")
        + "add r0, r0, r0\n";
    let assemble = |text: &str| tdc_runtime::assemble(&targets, text, &options).unwrap();
    let (start, assembled) = (assemble(&start), assemble(&compile_with(&targets, ir, &options)));
    options.file_type = FileType::Object;
    let object = tdc_runtime::compile(&targets, ir, &options).unwrap().object;
    let link = |code: &[u8], is_flat| {
        let mut memory = Memory::default();
        memory.is_flat = is_flat;
        tdc_runtime::link(&targets, &[("start", &start), ("code", code)], &options, &memory)
            .unwrap()
    };
    assert!(link(&object, true) == link(&assembled, true));
    let (mut machine, mut streams) =
        (load(&targets, &link(&object, false), &options, &[]).unwrap(), Streams::default());
    let stop = machine.run(&mut streams, 100_000_000);
    assert!(matches!(stop, Stop::Exited(_)), "{stop:?}");
    String::from_utf8(streams.output).unwrap()
}

fn runs_a_program(target: &'static Target) {
    let ir = ir(&read("firmware/factorial.c"));
    for optimise in [false, true] {
        assert_eq!(run(target, &ir, optimise), "479001600 271828\n");
    }
}

fn code(target: &'static Target, ir: &str) -> Vec<String> {
    instructions(&compile_with(&[target], ir, &options(true)))
}

#[test]
fn delay_slots_are_filled_and_run() {
    let target = variation("delayed");
    runs_a_program(target);
    let sum = "define i16 @f(i16 %a, i16 %b) { %c = add i16 %a, %b\n ret i16 %c }";
    assert_eq!(code(target, sum), ["ret", "add r1, r1, r2"]);
    assert_eq!(code(target, "define void @f() { ret void }"), ["ret", "add r0, r0, r0"]);
    let error = pebble(&DELAY_SLOTS, "").check().unwrap_err().to_string();
    assert!(error.contains("needs a `Nothing` recipe"), "{error}");
}

#[test]
fn a_slot_is_annulled_if_its_branch_is_not_taken() {
    let likely = r#"def BEQL : Compare<3, seteq> { let AnnulsSlot = true; let isSelected = false;
        let Pattern = []; let Semantics = [(brcond (seteq $a, $b), $to)]; }"#;
    let target = checked(&pebble(&DELAY_SLOTS, &(with("DELAY_SLOTS") + likely)));
    let ir = r#"module asm ".globl main\0Amain: addi r1, r0, 65\0Abeql r1, r0, 1f\0Aout r1\0Aaddi r1, r0, 66"
        module asm "beql r0, r0, 1f\0Aout r1\0Aout r1\0A1: halt""#;
    assert_eq!(run(target, ir, true), "B");
}

#[test]
fn pseudo_instructions_are_unfolded_and_their_rules_checked() {
    let target = checked(&pebble(
        &[("def : Copy<(ADD $dst, $src, R0)>;", "")],
        &(with("PSEUDOS") + "def : Copy<(MOVE $dst, $src)>;"),
    ));
    runs_a_program(target);
    let twice =
        "define i16 @f(i16 %a, i16 %b) { %c = add i16 %a, %b\n %d = shl i16 %c, 1\n ret i16 %d }";
    assert_eq!(code(target, twice), ["add r1, r1, r2", "add r1, r1, r1", "ret"]);
    let mistakes = [
        ("(ADD $d, $d, $d))>", "(ADD $d, $d, $a))>", "is wrong"),
        ("def : Unfold<(TWICE", "def : Peephole<(TWICE", "no `Unfold` replaces `TWICE`"),
    ];
    for (old, new, expected) in mistakes {
        let error =
            pebble(&[], &with("PSEUDOS").replace(old, new)).check().unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn values_only_visit_a_class_of_one_or_two_registers() {
    for members in ["R5", "R5, R6", "R1"] {
        let classes = format!(
            "def PTR : RegisterClass<[i16], (add {members})>;\ndef BASE : RegisterClass<[i16], (add PTR, R13, SP)>;\n"
        );
        let changes = [
            ("def Simple :", &*format!("{classes}def Simple :")),
            ("Extended<(ins GPR:$a, offset:$v)", "Extended<(ins BASE:$a, offset:$v)"),
            ("(outs GPR:$d), (ins GPR:$a), !tolower", "(outs PTR:$d), (ins PTR:$a), !tolower"),
            (
                "def R#n : Register<\"r\"#n, n>;",
                "def R#n : Register<\"r\"#n, n> { let Reserved = !eq(n, 13); }",
            ),
        ];
        let target = checked(&pebble(&changes, ""));
        runs_a_program(target);
        let source = "void putchar(int);
            __attribute__((noinline)) void f(char **a, char **b, char *c) { *b = c; *a = (char *)b; **b += 1; }
            int main(void) { char c = 'A', *p, *q; f(&p, &q, &c); putchar(**(char **)p); }";
        assert_eq!(run(target, &ir(source), true), "B", "{members}");
        let moves = "define void @f(ptr %a, ptr %b) { store i16 0, ptr %b\n store ptr %b, ptr %a\n ret void }";
        assert!(
            code(target, moves).iter().all(|line| !line.contains("sp")),
            "{:?}",
            code(target, moves)
        );
    }
}

#[test]
fn the_only_register_of_a_class_need_not_be_written() {
    let more = r#"def ACC : RegisterClass<[i16], (add R1)>;
        let d = 0, b = 0 in def ADDA : Word<13, (outs ACC:$sum), (ins Tied<ACC>:$old, GPR:$a), "adda $a", [(set $sum, (add $old, $a))]> { let Cost = 0; }"#;
    let target = checked(&pebble(&[], more));
    runs_a_program(target);
    let sum = "define i16 @f(i16 %a, i16 %b) { %c = add i16 %a, %b\n ret i16 %c }";
    assert_eq!(code(target, sum), ["adda r2", "ret"]);
}

#[test]
fn a_volatile_update_is_one_instruction_if_that_makes_the_same_accesses() {
    let update = |between: &str| {
        format!(
            "define void @f(ptr %p, i16 %x) {{ %a = load volatile i16, ptr %p\n {between}
             %b = xor i16 %a, %x\n store volatile i16 %b, ptr %p\n ret void }}"
        )
    };
    let target = checked(&pebble(&[], &with("MEMORY_XOR")));
    assert_eq!(code(target, &update("")), ["xorm r2, 0(r1)", "ret"]);
    assert!(code(target, &update("store volatile i16 0, ptr null"))[0].starts_with("lw"));

    let narrower = r#"let b = 1 in def XORB : Word<13, (outs), (ins GPR:$d, place:$a), "xorb $d, $a", [(truncstorei8 (xor (zextloadi8 $a), $d), $a)]>;
        def byte : UImm<8>;
        def : Pat<(store (xor (i16 (load place:$a)), byte:$v), $a), (XORB $v, $a)>"#;
    let low_bit = update("").replace("%a, %x", "%a, 1");
    assert!(code(checked(&pebble(&[], &format!("{narrower};"))), &low_bit)[0].starts_with("lw"));
    let error =
        pebble(&[], &format!("{narrower} {{ let KeepsAccesses = true; }}")).check().unwrap_err();
    assert!(error.to_string().contains("`KeepsAccesses` is set"), "{error}");

    let on_m68k = instructions(
        &M68000.compile(&update("").replace("i16", "i32").replace("xor", "add"), true),
    );
    assert!(
        on_m68k.iter().any(|line| line.starts_with("add.l %d") && line.ends_with("(%a0)")),
        "{on_m68k:?}"
    );
}

#[test]
fn conventions_may_descend_keep_places_and_have_a_home_area() {
    let convention = |rules: &str, home: u32| {
        let changes = [
            (
                "CCAssignToReg<[R1, R2, R3, R4]>, CCAssignToStack<2>];",
                &*format!("{rules}, CCAssignToStack<2>];"),
            ),
            ("let Scratch = [];", &format!("let Scratch = [];\nlet HomeArea = {home};")),
        ];
        let classes = "class Descending<list<Register> all> : CCAssignToReg<all> { let Descends = true; }
            class Keeping<list<Register> all> : CCAssignToReg<all> { let KeepsPlace = true; }\ndef : CallingConv";
        checked(&pebble(&[changes[0], changes[1], ("def : CallingConv", classes)], ""))
    };
    let last = |parameters: &str| format!("define i16 @f({parameters}) {{ ret i16 %x }}");
    let low = "define i16 @f(i16 %a, i32 %b) { %x = trunc i32 %b to i16\n ret i16 %x }";
    assert_eq!(code(convention("Descending<[R4, R3, R2, R1]>", 0), low)[0], "add r1, r2, r0");

    let rules = "CCIfPtr<Keeping<[R6, R7]>>, CCUseUp<[R6, R7]>, CCAssignToReg<[R1, R2, R3]>";
    let target = convention(rules, 6);
    runs_a_program(target);
    assert_eq!(code(target, &last("ptr %p, i16 %x"))[0], "add r1, r2, r0");
    assert_eq!(code(target, "define ptr @f(i16 %a, ptr %p) { ret ptr %p }")[0], "add r1, r2, r0");
    assert_eq!(code(target, &last("ptr %p, ptr %q, i16 %a, i16 %x"))[0], "lw r1, 6(sp)");
}

#[test]
fn a_callee_may_see_its_arguments_through_a_window() {
    let changes = [
        ("def : CallingConv", "class Unused : CallingConv"),
        ("Register<\"r\"#n, n>;", "Register<\"r\"#n, n> { let Reserved = !eq(n, 12); }"),
    ];
    let target = checked(&pebble(&changes, &with("WINDOWS")));
    runs_a_program(target);
    let onward = "declare i16 @g(i16)
        define i16 @f(i16 %a, i16 %b) { %c = tail call i16 @g(i16 %b)\n %d = add i16 %c, %a\n ret i16 %d }";
    assert_eq!(
        code(target, onward),
        ["save", "add r1, r9, r0", "call g", "add r8, r1, r8", "restore", "ret"]
    );
    let source = "void putchar(int);
        __attribute__((noinline)) long sum(int n, long a, long b, ...) {
          char room[n]; __builtin_va_list rest; __builtin_va_start(rest, b);
          for (int i = 0; i < n; i++) ((volatile char *)room)[i] = __builtin_va_arg(rest, int);
          return n ? sum(0, b, a) + ((volatile char *)room)[n - 1] : a - b; }
        int main(void) { putchar(sum(2, 70000, 70060, 1, 5)); }";
    assert_eq!(run(target, &ir(source), true), "A");

    let mistakes = [
        ("Inner = [R8, R9,", "Inner = [R9, R8,", "the window of a convention"),
        ("EntryBytes = 12", "EntryBytes = 10", "`sp` is"),
        ("(seq (RESTORE), (RET))", "(RET)", "the window of a convention"),
        ("R11, R12] in", "R11, R13] in", "must be `Reserved`"),
    ];
    for (old, new, expected) in mistakes {
        let error = pebble(&changes, &with("WINDOWS").replace(old, new)).check().unwrap_err();
        assert!(error.contains(expected), "{error}");
    }

    // The way back is checked where a return address counts words, too.
    let in_words = ("let FunctionAlignment = 2;", "let FunctionAlignment = 2; let CodeUnit = 2;");
    let changes = [changes[0], changes[1], in_words];
    checked(&pebble(&changes, &with("WINDOWS")));
    let astray = with("WINDOWS").replace("(RESTORE), (RET)", "(RESTORE), (JR LR)");
    let error = pebble(&changes, &astray).check().unwrap_err();
    assert!(error.contains("the target is"), "{error}");
}

#[test]
fn a_counter_that_cannot_be_honoured_is_refused() {
    let tuned = ("let FunctionAlignment = 2;", "let FunctionAlignment = 2; let Tuned = Counting;");
    for field in ["CounterBits = 33", "CounterEnd = 1"] {
        let tuning = format!("def Counting : Tuning {{ let {field}; }}\ndef Pebble : Target");
        let error = pebble(&[tuned, ("def Pebble : Target", &tuning)], "").check().unwrap_err();
        assert!(error.contains("`CounterBits` must be at most 32"), "{error}");
    }
}

#[test]
fn words_of_code_need_not_be_whole_bytes() {
    let mut changes = vec![
        (
            "let FunctionAlignment = 2;",
            "let FunctionAlignment = 4; let CodeUnit = 4; let CodeBits = 18;",
        ),
        ("bits<16> Inst = {opcode,", "bits<18> Inst = {0b10, opcode,"),
        ("bits<16> Extension = v;", "bits<18> Extension = {0b00, v};"),
        ("bits<32> Inst = {to,", "bits<36> Inst = {0b00, to, 0b11,"),
    ];
    let target = checked(&pebble(&changes, ""));
    runs_a_program(target);
    let object = tdc_runtime::assemble(&[target], "addi r1, r2, 0x345", &options(true)).unwrap();
    assert_eq!(crate::assembler::bytes(&object, ".text"), [0x20, 0x81, 2, 0, 0x45, 3, 0, 0]);
    changes.pop();
    let error = pebble(&changes, "").check().unwrap_err();
    assert!(error.contains("words of 18 bits"), "{error}");
}

#[test]
fn a_convention_with_its_own_return_makes_no_tail_call() {
    let call = |kind: &str| {
        format!(
            "declare m68k_intrcc void @g()
            define m68k_intrcc void @f() {{ {kind} call m68k_intrcc void @g()\n ret void }}"
        )
    };
    let compiled = |kind| tdc_runtime::compile(targets(), &call(kind), &M68000.options(true));
    assert!(compiled("tail").unwrap().assembly.contains("jsr"));
    assert!(compiled("musttail").err().unwrap().to_string().contains("would skip"));
}

const EIGHT_BITS: &str = "../examples/6502/6502.td";
const WORDS: &str = "../examples/wren/Wren.td";

/// What `tdc check` says of an example with one change.
fn mistake(root: &str, old: &str, new: &str) -> String {
    let edited = Edited::new(root);
    edited.replace(old, new);
    edited.check().unwrap_err()
}

fn refusal(target: &'static Target, ir: &str) -> String {
    tdc_runtime::compile(&[target], ir, &options(true)).err().unwrap().to_string()
}

/// The status with which some assembly ends.
fn status(target: &'static Target, source: &str) -> Stop {
    let (targets, options) = ([target], options(true));
    let source = format!(".globl _start\n_start:\n{source}\n");
    let object = tdc_runtime::assemble(&targets, &source, &options).unwrap();
    let program = tdc_runtime::link(&targets, &[("code", &object)], &options, &Memory::default());
    load(&targets, &program.unwrap(), &options, &[]).unwrap().run(&mut Streams::default(), 1000)
}

#[test]
fn a_register_in_memory_is_reached_either_way() {
    let target = checked(&Edited::new(EIGHT_BITS));
    let source =
        "lda #$2a\n sta r1h\n ldx #%11\n lda 0,x\n ldy #0\n sty r2l\n sty r2h\n sta (r2),y\n jam";
    assert_eq!(status(target, source), Stop::Exited(42));
    let error = mistake(EIGHT_BITS, "Address = !add(address, 1)", "Address = !add(address, 2)");
    assert!(error.contains("at addresses in their order"), "{error}");
}

#[test]
fn a_value_that_is_loaded_under_several_conditions_is_never_stale() {
    let edited = Edited::new(EIGHT_BITS);
    edited.replace("  (sub_borrow_flags A, $m, (not CF)),\n", "");
    edited
        .replace("$decimal, $binary))", "$decimal, $binary)), (sub_borrow_flags A, $m, (not CF))");
    let source = "lda #1\n sta r1l\n jmp 1f\n 1: jsr 2f\n sbc #0\n sta r0l\n jam
        2: sec\n lda #0\n sbc r1l\n rts";
    assert_eq!(status(edited.target().unwrap(), source), Stop::Exited(0xfe));
}

#[test]
fn unfolded_code_loses_what_is_needless() {
    let target = Edited::new(EIGHT_BITS).target().unwrap();
    let sum = "@g = external global i16
        define void @f(i8 %a, i8 %b) { %c = add i8 %a, %b\n store i8 %c, ptr @g\n ret void }";
    assert_eq!(code(target, sum), ["clc", "lda r0l", "adc r1l", "sta g", "rts"]);
    let high = |kind: &str| {
        format!(
            "@g = external global i16
            define void @f() {{ %a = load {kind} i16, ptr @g\n %b = lshr i16 %a, 8
              %c = trunc i16 %b to i8\n store i8 %c, ptr @g\n ret void }}"
        )
    };
    assert_eq!(code(target, &high("")), ["lda g+1", "sta g", "rts"]);
    assert_eq!(code(target, &high("volatile")), ["lda g", "lda g+1", "sta g", "rts"]);
    let error = mistake(EIGHT_BITS, "let Spoils = [N, Z]", "let Spoils = [N]");
    assert!(error.contains("`ZF` is"), "{error}");
}

#[test]
fn calls_may_have_a_stack_of_their_own_and_go_through_a_routine() {
    let target = Edited::new(EIGHT_BITS).target().unwrap();
    let call = "define void @f(ptr %p) { call void %p()\n ret void }";
    assert!(code(target, call).contains(&"jsr __call_pointer".to_owned()));
    let caller = "define ptr @f() { %a = call ptr @llvm.returnaddress(i32 0)\n ret ptr %a }
        declare ptr @llvm.returnaddress(i32)";
    assert!(refusal(target, caller).contains("return addresses"));
    let error = mistake(EIGHT_BITS, "(sub next_pc, 1)", "(sub next_pc, 2)");
    assert!(error.contains("the return address is"), "{error}");

    let edited = Edited::new(EIGHT_BITS);
    edited.replace(">, R19>", ">, R21>");
    assert!(refusal(edited.target().unwrap(), call).contains("needs `r21`"));
}

#[test]
fn bytes_are_made_of_words_in_either_order() {
    let ir = r#"@text = global [4 x i8] c"abcd", align 2
        @index = global i16 2
        define void @_start() {
          %room = alloca [2 x i8], align 2
          %next = getelementptr i8, ptr %room, i16 1
          store volatile i8 2, ptr %next
          store volatile i8 1, ptr %room
          %i = load volatile i16, ptr @index
          %third = getelementptr i8, ptr @text, i16 %i
          %fourth = getelementptr i8, ptr %third, i16 1
          %step = load volatile i8, ptr %next
          %old = load volatile i8, ptr %fourth
          %new = add i8 %old, %step
          store volatile i8 %new, ptr %third
          %word = load volatile i16, ptr getelementptr (i8, ptr @text, i16 2)
          %high = lshr i16 %word, 8
          call void asm sideeffect "out r1\0Aout r2\0Ahalt", "{r1},{r2}"(i16 %word, i16 %high)
          unreachable
        }"#;
    for (order, expected) in [("\"e-p", "fd"), ("\"E-p", "df")] {
        let edited = Edited::new(WORDS);
        edited.replace("\"e-p", order);
        let (targets, mut options) = ([edited.target().unwrap()], options(true));
        options.file_type = FileType::Object;
        let object = tdc_runtime::compile(&targets, ir, &options).unwrap().object;
        let program =
            tdc_runtime::link(&targets, &[("code", &object)], &options, &Memory::default());
        let mut streams = Streams::default();
        load(&targets, &program.unwrap(), &options, &[]).unwrap().run(&mut streams, 1000);
        assert_eq!(streams.output, expected.as_bytes());
    }
    let error = mistake(WORDS, "let CodeUnit = 2;", "");
    assert!(error.contains("the return address is"), "{error}");
    let error = mistake(WORDS, "let Alignment = 2 in", "let Alignment = 1 in");
    assert!(error.contains("at least `DataUnit`"), "{error}");
}

#[test]
fn a_cpu_may_have_no_indirect_jump() {
    let target = checked(&Edited::new(WORDS));
    let jump = "define void @f(ptr %p) { indirectbr ptr %p, [label %a]\n a: ret void }";
    assert!(refusal(target, jump).contains("needs an indirect jump"));
}
