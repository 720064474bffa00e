//! Loops that the CPU counts run as often as they should, even where a count would wrap.

use crate::edits::Edited;
use crate::support::*;

/// A loop with a way out gives up after so many rounds.
const PATIENCE: i32 = 40;

/// `i = first; do { rounds++; i += step; } while (i != limit)`, with these additions.
#[derive(Clone, Copy, Debug)]
struct Loop {
    step: i32,
    /// It is skipped if `first` is `limit`.
    is_guarded: bool,
    /// Both ends are rounded down to a multiple of 4.
    is_aligned: bool,
    /// It stores to `bytes[i]`.
    stores: bool,
    gives_up: bool,
}

impl Loop {
    fn ir(self, name: &str) -> String {
        let step = self.step;
        let mask = if self.is_aligned { -4 } else { -1 };
        let enter = match self.is_guarded {
            true => "%skip = icmp eq i32 %first, %limit  br i1 %skip, label %done, label %top",
            false => "br label %top",
        };
        let store = "%at = getelementptr i8, ptr @bytes, i32 %i  store i8 1, ptr %at";
        let leave = match self.gives_up {
            true => "br i1 %tired, label %done, label %end",
            false => "br label %end",
        };
        let ways_out = [(self.is_guarded, ", [0, %entry]"), (self.gives_up, ", [%more, %top]")];
        format!(
            "define i32 @{name}(i32 %a, i32 %b) noinline {{
             entry: %first = and i32 %a, {mask}  %limit = and i32 %b, {mask}  {enter}
             top:   %i = phi i32 [%first, %entry], [%next, %end]
                    %rounds = phi i32 [0, %entry], [%more, %end]
                    {}
                    %more = add i32 %rounds, 1  %tired = icmp ugt i32 %more, {}  {leave}
             end:   %next = add i32 %i, {step}  %again = icmp ne i32 %next, %limit
                    br i1 %again, label %top, label %done
             done:  %all = phi i32 [%more, %end] {}  ret i32 %all
             }}\n",
            if self.stores { store } else { "" },
            PATIENCE - 1,
            String::from_iter(ways_out.iter().filter(|own| own.0).map(|own| own.1)),
        )
    }

    /// `None` if it would not end soon.
    fn rounds(self, ends: [i32; 2]) -> Option<i32> {
        let [first, limit] = ends.map(|end| if self.is_aligned { end & -4 } else { end });
        if self.is_guarded && first == limit {
            return Some(0);
        }
        let found = (1..=PATIENCE).find(|rounds| first + rounds * self.step == limit);
        found.or(self.gives_up.then_some(PATIENCE))
    }
}

#[test]
fn counted_loops_run_as_often_as_they_should() {
    let (mut ir, mut calls, mut count) =
        ("@bytes = global [512 x i8] zeroinitializer\n".to_owned(), String::new(), 0);
    for (index, step) in [1, -1, 2, -4, 3].into_iter().flat_map(|step| [step; 16]).enumerate() {
        let [is_guarded, is_aligned, stores, gives_up] =
            [0, 1, 2, 3].map(|bit| index >> bit & 1 == 1);
        let own = Loop { step, is_guarded, is_aligned, stores, gives_up };
        ir += &own.ir(&format!("f{index}"));
        for distance in [0, 1, 2, 3, 4, 7, 12, -4] {
            let [first, limit] = [256, 256 + distance * step.signum()];
            let Some(rounds) = own.rounds([first, limit]) else { continue };
            calls += &format!(
                "%got{count} = call i32 @f{index}(i32 {first}, i32 {limit})
                 %wrong{count} = xor i32 %got{count}, {rounds}
                 %all{} = or i32 %all{count}, %wrong{count}\n",
                count + 1
            );
            count += 1;
        }
    }
    ir += &format!("define i32 @main() {{ %all0 = add i32 0, 0  {calls}  ret i32 %all{count} }}");
    let ends = HEXAGON.compile(&ir, true).matches(":endloop0").count();
    assert!((30..64).contains(&ends), "{ends}");
    for machine in [HEXAGON, M68040] {
        machine.expect_success(&ir);
    }
}

/// A loop of 100 rounds with `body` in it.
fn hundred_rounds(body: &str, attribute: &str) -> String {
    format!(
        "@sum = global i32 0
        declare void @elsewhere()
        define void @f(i32 %n) {attribute} {{
        entry: br label %top
        top:   %i = phi i32 [0, %entry], [%next, %top]
               store volatile i32 %i, ptr @sum  {body}
               %next = add i32 %i, 1  %again = icmp ne i32 %next, 100
               br i1 %again, label %top, label %done
        done:  ret void
        }}"
    )
}

#[test]
fn the_cpu_counts_only_where_nothing_else_can_use_its_counter() {
    let is_counted = |body, attribute| {
        HEXAGON.compile(&hundred_rounds(body, attribute), true).contains(":endloop0")
    };
    assert!(is_counted("", ""));
    assert!(!is_counted("", "optsize"));
    assert!(!is_counted("call void @elsewhere()", ""));
    assert!(!is_counted("%q = sdiv i32 %n, %i  store volatile i32 %q, ptr @sum", ""));
    assert!(!is_counted(r#"call void asm sideeffect "lc0 = r0", "~{lc0}"()"#, ""));
}

/// The inner loop's end is the outer one's too. The second start is out of a short one's reach.
#[test]
fn nested_loops_in_assembly_run_alike_under_qemu_and_in_the_simulator() {
    let source = "
            .globl _start
        _start:
            { r0 = #-30
              loop1(outer,#5) }
        outer:
            { loop0(inner,#6) }
            { jump inner }
            .space 1024
        inner:
            { r0 = add(r0,#1) } :endloop0 :endloop1
            { r0 = add(r0,#7)
              r6 = #93 }
            { trap0(#1) }";
    let (object, options) = (HEXAGON.own_assembler(source), HEXAGON.options(true));
    let program =
        tdc_runtime::link(targets(), &[("", &object[..])], &options, &Default::default()).unwrap();
    let mut machine = tdc_runtime::simulate::load(targets(), &program, &options, &[]).unwrap();
    let stop = machine.run(&mut tdc_runtime::simulate::Streams::default(), 1000);
    assert_eq!(stop, tdc_runtime::simulate::Stop::Exited(7));

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program");
    std::fs::write(&file, program).unwrap();
    std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let status =
        std::process::Command::new("timeout").arg("10").args(HEXAGON.qemu).arg(file).status();
    assert_eq!(status.unwrap().code(), Some(7));
}

#[test]
fn a_loop_that_miscounts_is_refuted() {
    let edited = Edited::new("../targets/hexagon/Hexagon.td");
    edited.replace("(setugt $counter, 1)", "(setugt $counter, 0)");
    let error = edited.check().unwrap_err();
    assert!(error.contains("the loop from `LOOP0i` to `ENDLOOP0` is wrong"), "{error}");
}
