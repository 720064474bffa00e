// Encodings whose length depends on their operands.
//
// In place of `Inst`, an instruction may list its `Chunks`, in the order in which they lie in
// memory. Together they may have 128 bits.

// The low `bytes` of the instruction's `bits` field with this name, which any operand may feed.
class Chunk<string name, int bytes = 1> {
  string Field = name;
  int Bytes = bytes;
}

// Only so many of its low bytes are written, and the CPU extends their sign. `written` is
// arithmetic on earlier chunks, each of which goes by the name of its field.
class VariableChunk<string name, int bytes, dag written> : Chunk<name, bytes> {
  dag Written = written;
}

// It is left out when it is `usual`, as a prefix that changes nothing is. Unless it is constant, it
// needs some fixed bits, by which it is told from what follows it.
class OptionalChunk<string name, int usual, int bytes = 1> : Chunk<name, bytes> {
  int Usual = usual;
  // Registers that can be named only with it, and those that can be named only without it.
  list<Register> NeededBy = [];
  list<Register> RuledOutBy = [];
}
