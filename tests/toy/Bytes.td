// The toy CPU with stores of bytes and halfwords.

include "Toy.td"

foreach size = [8, 16] in
  def S#size : Op<!add(size, 40), (outs), (ins GPR:$d, address:$at), "s"#size#" $d, $at",
                  [(!cast<SDNode>("truncstorei"#size) $d, $at)]> {
    let Inst{23-0} = {d, at};
  }
