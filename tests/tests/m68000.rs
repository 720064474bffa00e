//! The 68000 as its programmers write for it: pushed arguments, `dbra` and Motorola's notation.

use std::io;

use crate::assembler::gnu;
use crate::support::*;

fn code(ir: &str) -> Vec<String> {
    instructions(&M68000.compile(ir, true))
}

const CALLS: &str = "declare void @g(i32, ptr, i32)
    define void @f(i32 %a) optsize uwtable {
      %room = alloca i32
      call void @g(i32 %a, ptr %room, i32 300)
      call void @g(i32 1000, ptr %room, i32 %a)
      ret void }";

#[test]
fn small_code_pushes_arguments_and_drops_them_once() {
    // The last argument takes the place of a word that is no longer needed.
    let expected = "move.l #300,0(%sp); moveq #4,%d3; add.l %sp,%d3
        move.l %d3,-(%sp); move.l %d2,-(%sp); jsr g
        move.l %d2,0(%sp); move.l %d3,-(%sp); pea 1000.w; jsr g
        lea 24(%sp),%sp; movem.l (%sp)+,%d2/%d3; rts";
    let expected: Vec<_> = expected.split([';', '\n']).map(str::trim).collect();
    assert_eq!(code(CALLS)[3..], expected);
}

#[test]
fn unwind_tables_follow_each_push() {
    let (assembly, mut depth, mut calls) = (M68000.compile(CALLS, true), 4, 0);
    let mut stated = depth;
    for line in assembly.lines().map(str::trim) {
        let number = |text: &str| text.parse::<i32>().unwrap();
        if let Some(rule) = line.strip_prefix(".cfi_def_cfa") {
            stated = number(rule.rsplit(' ').next().unwrap());
        } else if !line.starts_with('.') {
            assert_eq!(stated, depth, "at `{line}` in {assembly}");
            calls += usize::from(line.starts_with("jsr"));
            depth += match line.split_once('\t').unwrap_or_default() {
                ("pea", _) => 4,
                ("movem.l", "%d2/%d3,-(%sp)") => 8,
                ("movem.l", "(%sp)+,%d2/%d3") => -8,
                (_, operands) if operands.ends_with("-(%sp)") => 4,
                ("subq.l", own) => number(&own[1..2]),
                ("addq.l", own) => -number(&own[1..2]),
                ("lea", own) => own.strip_suffix("(%sp),%sp").map_or(0, |by| -number(by)),
                _ => 0,
            };
        }
    }
    assert_eq!((calls, depth), (2, 4));
}

/// A loop that adds 1 to `@count` in each round, with a counter of this type.
fn counted(ty: &str, first: &str, limit: &str, body: &str) -> String {
    format!(
        "@count = global i32 0
        define void @f({ty} %n) noinline {{
          entry: br label %loop
          loop: %i = phi {ty} [{first}, %entry], [%next, %loop]
            %old = load volatile i32, ptr @count
            %new = add i32 %old, 1
            store volatile i32 %new, ptr @count
            {body}
            %next = add {ty} %i, 1
            %done = icmp eq {ty} %next, {limit}
            br i1 %done, label %end, label %loop
          end: ret void }}\n"
    )
}

#[test]
fn a_loop_whose_rounds_fit_in_a_word_uses_dbra() {
    let far = "store volatile i32 0, ptr @other\n".repeat(6000);
    let cases = [
        ("i32", "0", "2", "", 0, 2, true),
        ("i32", "5", "65541", "", 0, 65536, true),
        ("i32", "0", "65537", "", 0, 65537, false),
        ("i32", "0", "%n", "", 70000, 70000, false),
        ("i16", "0", "%n", "", 1, 1, true),
        ("i16", "0", "%n", "", 0, 65536, true),
        ("i16", "%n", "3", "", -2, 5, true),
        ("i32", "0", "3", &far, 0, 3, false),
    ];
    for (ty, first, limit, body, given, rounds, is_dbra) in cases {
        let ir = counted(ty, first, limit, body)
            + &format!(
                "@other = global i32 0
                define i32 @main() {{ call void @f({ty} {given})
                  %got = load i32, ptr @count  %wrong = icmp ne i32 %got, {rounds}
                  %status = zext i1 %wrong to i32  ret i32 %status }}"
            );
        let has_dbra = code(&ir).iter().any(|line| line.starts_with("dbf"));
        assert_eq!(has_dbra, is_dbra, "{ty} from {first} to {limit}");
        M68040.expect_success(&ir);
    }
}

fn classic(source: &str) -> Result<Vec<u8>, String> {
    let mut options = M68000.options(true);
    options.classic_syntax = true;
    let files = |_: &str| io::Result::Ok(b"PORT\tequ\t$c00004 ; a comment\r\n".to_vec());
    tdc_runtime::assemble_with_files(targets(), source, &options, &files)
        .map_err(|error| error.to_string())
}

#[test]
fn motorolas_notation_gives_what_gnus_does() {
    let source = "*=========== Clears a buffer
\tinclude 'ports.i'
COUNT = 010
index\tequr\td3
\txdef\tclear
\tsection\tmain,code
push\tmacro
\tmove.l\t\\1,-(sp)\t; it's one
\tendm
clear\tmovem.l\td0-d2/a0,-(sp)
\tmove.w\t#COUNT*2-1,D0
\tlea\ttable(pc),a0
.loop\tmove.b\t#%1010!1|$40,4(a0,index.w)
\tdbra\td0,.loop
\tpush\t#'ROM1'
\tifne\tCOUNT%3
\tmove.w\t#$2700,sr
\telse
\tillegal
\tendc
other:\tmove.w\td1,PORT
.loop:\tbne.s\t.loop
\tbra.s\t*
\tclr.w\t($1000).w
table\tdc.b\t'a;b\\',\"c\",0,';'
\teven
\tdc.w\t*-table
\tend
";
    let expected = ".globl clear
        clear: movem.l %d0-%d2/%a0,-(%sp); move.w #19,%d0; lea table(%pc),%a0
        1: move.b #0x4b,4(%a0,%d3.w); dbra %d0,1b; move.l #0x524f4d31,-(%sp); move.w #0x2700,%sr
        move.w %d1,0xc00004; 1: bne.s 1b; bra.s .; clr.w 0x1000.w
        table: .byte 97,59,98,92,99,0,59; .even; .word .-table\n";
    let text = |object: &[u8]| crate::assembler::bytes(object, ".text");
    for source in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
        assert_eq!(text(&classic(&source).unwrap()), text(&gnu(&M68000, expected)));
    }
}

#[test]
fn a_source_in_the_other_notation_is_pointed_out() {
    assert!(classic("\tnop\nrts\n").unwrap_err().contains("indent this instruction"));
    assert!(classic("\tsection\tchip\n").unwrap_err().contains("`code`, `data` or `bss`"));
    let assemble = |source| {
        let files = |_: &str| Err(io::ErrorKind::NotFound.into());
        tdc_runtime::assemble_with_warnings(targets(), source, &M68000.options(true), &files)
    };
    assert!(assemble("move.l d0,d1").unwrap().warnings[0].to_string().contains("--classic"));
    assert!(assemble("move.l (a0)+,d1").err().unwrap().to_string().contains("--classic"));
    assert!(assemble("move.l d0,%d1").unwrap().warnings.is_empty());
}
