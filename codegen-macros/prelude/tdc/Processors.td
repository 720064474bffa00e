// Features, processors and schedule models.

class Register;

// A condition under which a record applies.
class Predicate;

// Something that only some processors have. `-mattr` and the IR use its name.
class Feature<string name, list<Feature> implies = []> : Predicate {
  string Name = name;
  list<Feature> Implies = implies;
  // With it, accesses need at least this alignment, as for a `Processor`.
  int Alignment = 1;
  // With it, the allocator leaves these alone.
  list<Register> Reserves = [];
}

class Without<Feature feature> : Predicate {
  Feature Absent = feature;
}

// A record that applies only when all of its predicates hold.
class Conditional {
  list<Predicate> Predicates = [];
}

class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

// Instructions that take the same time and resources on every processor.
class SchedWrite;

class SchedMachineModel {
  // How many instructions can start in one cycle.
  int IssueWidth = 1;
}

// `count` identical functional units.
class ProcResource<int count> {
  int Count = count;
}

// The timing of one schedule class. Each model needs one for every class.
class WriteRes<SchedWrite write, list<ProcResource> resources, int latency, int occupancy = 1> {
  SchedMachineModel SchedModel;
  SchedWrite Write = write;
  list<ProcResource> Resources = resources;
  // Cycles until the result can be used.
  int Latency = latency;
  // Cycles for which the resources stay busy.
  int Occupancy = occupancy;
}

// What `-mcpu` chooses. The first is the default.
class Processor<list<string> names, SchedMachineModel model, list<Feature> features> {
  list<string> Names = names;
  SchedMachineModel Model = model;
  list<Feature> Features = features;
  // An access needs an address that is a multiple of this or of its own size, whichever is less.
  // Others are split.
  int Alignment;
}
