void fail(int kind) {
  if (kind == 1) throw 1000;
  if (kind == 2) throw 2.0;
}
