// The toy CPU with packets of three instructions.

#define PACKETS
include "Toy.td"
