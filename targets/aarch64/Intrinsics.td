// The intrinsics that the standard libraries of C and Rust use.

// The barrier for the whole system is at least as strong as the one that is asked for.
foreach barrier = [DMB, DSB, ISB] in {
  defvar intrinsic = Intrinsic<"aarch64."#!tolower(!cast<string>(barrier))>;
  def : Pat<(intrinsic imm), (barrier SY)>;
}

class Pairwise<string name, SDNode op> : Intrinsic<"aarch64.neon."#name> {
  let Expansion = (op $a, $b);
  let IsPairwise = true;
}

def : Pairwise<"addp", add>;
foreach op = [umax, umin, smax, smin] in def : Pairwise<op.Operation#"p", op>;
