//! Two instructions of a packet are stored as one wherever the rules allow, and only there.

use std::collections::BTreeSet;

use tdc_runtime::{Options, assemble, disassemble};

use crate::edits::Edited;
use crate::support::*;

fn code(machine: &Machine, assembly: &str) -> Vec<u8> {
    let mut sections = contents(&machine.own_assembler(assembly)).into_iter();
    sections.find(|own| own.name == ".text").unwrap().bytes
}

#[test]
fn packets_have_as_few_words_as_their_rules_allow() {
    let packets = [
        ("{ r0 = r1; r2 = r3 }", 1),
        ("{ r0 = r1; r8 = r3 }", 2),
        ("{ r0 = memw(r1+#60); jumpr r31 }", 1),
        ("{ r0 = memw(r1+#64); jumpr r31 }", 2),
        ("{ r0 = ##elsewhere; r1 = memw(r2+#0) }", 2),
        // Only the first half has an extender.
        ("{ r0 = ##100000; r1 = ##200000 }", 4),
        // A duplex leaves no slot for another access.
        ("{ r0 = r1; r2 = r3; r9 = memw(r10+#0) }", 3),
        // The stores cannot be swapped, and a halfword cannot come before a word.
        ("{ memw(r0+#0) = r1; memh(r0+#0) = r2 }", 1),
        ("{ memh(r0+#0) = r2; memw(r0+#0) = r1 }", 2),
        // The word that the suffix marks cannot be the last.
        ("{ r0 = r1; r2 = r3 }:endloop0", 2),
        ("{ r0 = r1; r2 = r3; r8 = r9 }:endloop0", 2),
        ("{ p1 = cmp.gt(r0,r16); if (!p1.new) jump:nt 1f }\n1:", 1),
        ("{ p2 = cmp.gt(r0,r16); if (!p2.new) jump:nt 1f }\n1:", 2),
        ("{ r0 = #1; jump 1f; r1 = r2; r3 = r4; r8 = r9 }\n1:", 3),
        // The linker may have to put a veneer between.
        ("{ r0 = #1; jump elsewhere }", 2),
        // A new value is named by where its producer is.
        ("{ r0 = r1; jump 1f; memw(r8+#0) = r0.new }\n1:", 3),
    ];
    for (text, words) in packets {
        assert_eq!(code(&HEXAGON, text).len(), 4 * words, "{text}");
    }
    assert_eq!(code(&UNFUSED_HEXAGON, packets[0].0).len(), 8);
}

#[test]
fn a_packet_that_no_fusing_could_save_is_refused() {
    for (count, expected) in [(6, "has 24 bytes"), (20_000, "has 80000 bytes")] {
        let moves = String::from_iter((0..count).map(|n| format!("r{} = r7\n", n % 7)));
        let result = assemble(targets(), &format!("{{ {moves} }}"), &HEXAGON.options(true));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_fused_branch_grows_just_when_it_cannot_reach() {
    for (gap, words) in [(1016, 1), (1020, 2)] {
        let text = format!("{{ r0 = #1; jump 1f }}\n.space {gap}\n1:");
        assert_eq!(code(&HEXAGON, &text).len() - gap, 4 * words);
    }
}

/// Both branches skip the stores, so the growth of the second can take the first out of reach.
#[test]
fn compiled_branches_grow_as_assembled_ones_do() {
    let (mut ir, mut calls, mut count) = (String::new(), String::new(), 0);
    for stores in 244..258 {
        let body = "store volatile i32 7, ptr %p\n".repeat(stores);
        ir += &format!(
            "define i32 @f{stores}(i32 %a, i32 %b, ptr %p) {{
               %x = icmp eq i32 %a, 3
               br i1 %x, label %end, label %next, !prof !0
             next:
               store volatile i32 %a, ptr %p
               %y = icmp eq i32 %b, 3
               br i1 %y, label %end, label %long, !prof !0
             long:
               {body}
               br label %end
             end:
               %seen = load volatile i32, ptr %p
               store volatile i32 0, ptr %p
               ret i32 %seen
             }}\n"
        );
        for (a, b, wanted) in [(3, 0, 0), (1, 3, 1), (1, 0, 7)] {
            calls += &format!(
                "%got{count} = call i32 @f{stores}(i32 {a}, i32 {b}, ptr @cell)
                 %off{count} = xor i32 %got{count}, {wanted}
                 %all{} = or i32 %all{count}, %off{count}\n",
                count + 1
            );
            count += 1;
        }
    }
    ir += &format!(
        "@cell = global i32 0
         define i32 @main() {{\n%all0 = load i32, ptr @cell\n{calls}ret i32 %all{count}\n}}
         !0 = !{{!\"branch_weights\", i32 1, i32 100}}\n"
    );
    HEXAGON.expect_success(&ir);

    let listing = disassemble(targets(), &HEXAGON.object(&ir, true), &Options::default()).unwrap();
    let compounds = listing.lines().filter(|line| line.contains("; if ("));
    let fields = compounds.map(|line| line.split('\t').next().unwrap().split_whitespace().count());
    // An address, and then the bytes.
    assert_eq!(BTreeSet::from_iter(fields), BTreeSet::from([1 + 4, 1 + 8]));
}

#[test]
fn mistakes_in_abbreviations_are_reported() {
    let mistakes = [
        ("(SXTH $d, $s)", "(SXTH $d, R1)", "the instruction does not have `$s`"),
        ("SImm<7>:$v), (ADDI", "SImm<17>:$v), (ADDI", "`$v` of `s16short` must be given"),
        ("OneOf<SubLoads1>", "OneOf<SubLoads1 # [If]>", "`If` is no `Abbreviation`"),
        ("SubSD<0b10101,", "SubSD<0b10100,", "`SubSXTH` and `SubSXTB` decode alike"),
    ];
    for (old, new, expected) in mistakes {
        let edited = Edited::new("../targets/hexagon/Hexagon.td");
        edited.replace(old, new);
        let error = edited.check().unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
