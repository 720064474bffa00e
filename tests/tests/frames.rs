//! Places in a frame that are out of an instruction's reach.

use crate::descriptions::toy_with;
use crate::support::*;

#[test]
fn a_far_address_serves_its_neighbours_until_a_call() {
    let addresses_built = |between: &str| {
        let ir = format!(
            "declare void @g()
             define void @f(i32 %x) {{
               %big = alloca [100000 x i8], align 4
               %a = getelementptr i8, ptr %big, i32 90000
               %b = getelementptr i8, ptr %big, i32 90008
               store volatile i32 %x, ptr %a
               {between}
               store volatile i32 %x, ptr %b
               ret void
             }}"
        );
        let code = instructions(&compile_with(&[toy_with("", "").unwrap()], &ir, &verifying()));
        let count = |end: &str| code.iter().filter(|line| line.ends_with(end)).count();
        (count("add r12, sp, r12"), count(" 8(r12)"))
    };
    assert_eq!(addresses_built(""), (1, 1));
    assert_eq!(addresses_built("call void @g()"), (2, 0));
}
