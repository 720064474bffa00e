// How `tdc run` serves a program that is built for Linux.

def : Host<RAX, [RDI, RSI, RDX], RAX> {
  let Read = 0;
  let Write = 1;
  let Open = 2;
  let Close = 3;
  let Seek = 8;
  let Exit = [60, 231];
  let OpenAt = 257;
}
