//! The types of values. Pointers are integers, and aggregates are taken apart.

use std::fmt;

/// The widest integer, and the most bits in a vector.
pub const MAX_INTEGER_BITS: u16 = 4096;
pub const MAX_VECTOR_BITS: u32 = 1 << 15;

data! {
    #[derive(PartialOrd, Ord)]
    #[non_exhaustive]
    pub enum Ty {
        Void,
        Int(u16),
        /// An IEEE binary format of this many bits, or the extended format of 80.
        Float(u16),
        /// Lanes of this many bits, and how many there are.
        IntVector(u16, u16),
        FloatVector(u16, u16),
    }

    /// A set of types, with one bit for each of [`TypeSet::NAMED`], one for all other integers and
    /// one for all other vectors.
    pub struct TypeSet(pub u32);
}

impl Ty {
    pub const BOOL: Ty = Ty::Int(1);

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Ty::Void => 0,
            Ty::Int(bits) | Ty::Float(bits) => bits.into(),
            Ty::IntVector(bits, count) | Ty::FloatVector(bits, count) => {
                u32::from(bits) * u32::from(count)
            }
        }
    }

    /// `count` lanes of an integer or float type.
    pub fn vector(lane: Ty, count: u16) -> Ty {
        if lane.is_float() {
            Ty::FloatVector(lane.bits() as u16, count)
        } else {
            Ty::IntVector(lane.bits() as u16, count)
        }
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Ty::IntVector(..) | Ty::FloatVector(..))
    }

    /// The type of each lane. A scalar is its own one lane.
    #[inline]
    pub fn lane(self) -> Ty {
        match self {
            Ty::IntVector(bits, _) => Ty::Int(bits),
            Ty::FloatVector(bits, _) => Ty::Float(bits),
            scalar => scalar,
        }
    }

    #[inline]
    pub fn lanes(self) -> usize {
        match self {
            Ty::IntVector(_, count) | Ty::FloatVector(_, count) => count.into(),
            _ => 1,
        }
    }

    /// As many lanes of another type.
    pub fn with_lane(self, lane: Ty) -> Ty {
        if self.is_vector() { Ty::vector(lane, self.lanes() as u16) } else { lane }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_int(self) -> bool {
        matches!(self, Ty::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float(_))
    }

    /// For a float: the bits below its exponent, and what is added to that.
    pub fn fraction_bits(self) -> u32 {
        match self.bits() {
            16 => 10,
            32 => 23,
            64 => 52,
            80 => 64,
            _ => 112,
        }
    }

    pub fn exponent_bias(self) -> i64 {
        (1 << (self.bits().saturating_sub(self.fraction_bits() + 2))) - 1
    }

    pub fn int(bits: u32) -> Ty {
        Ty::Int(bits as u16)
    }

    /// The integer type of the same width.
    pub fn to_int(self) -> Ty {
        Ty::int(self.bits())
    }

    /// As many lanes, each the integer with a lane's bits.
    pub fn with_int_lanes(self) -> Ty {
        self.with_lane(self.lane().to_int())
    }

    /// Another number of the same lanes.
    pub fn with_lanes(self, count: usize) -> Ty {
        Ty::vector(self.lane(), count as u16)
    }

    /// The value's low bits, sign-extended: the form in which constants are kept.
    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - self.bits().clamp(1, 64);
        value << spare >> spare
    }

    /// Ones in the bits that this type has, or in all 64.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits().clamp(1, 64))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Void => f.write_str("void"),
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Float(bits) => write!(f, "f{bits}"),
            vector => write!(f, "v{}{}", vector.lanes(), vector.lane()),
        }
    }
}

impl TypeSet {
    pub const NAMED: [Ty; 26] = {
        use Ty::*;
        [
            Void,
            Int(1),
            Int(8),
            Int(16),
            Int(32),
            Int(64),
            Int(128),
            Float(16),
            Float(32),
            Float(64),
            Float(128),
            IntVector(8, 4),
            IntVector(16, 2),
            IntVector(8, 8),
            IntVector(16, 4),
            IntVector(32, 2),
            IntVector(64, 1),
            IntVector(8, 16),
            IntVector(16, 8),
            IntVector(32, 4),
            IntVector(64, 2),
            FloatVector(32, 2),
            FloatVector(64, 1),
            FloatVector(32, 4),
            FloatVector(64, 2),
            Float(80),
        ]
    };
    pub const NONE: TypeSet = TypeSet(0);
    pub const INTS: TypeSet = TypeSet(0x7e | 1 << 26);
    pub const FLOATS: TypeSet = TypeSet(0xf << 7 | 1 << 25);
    /// The scalars.
    pub const VALUES: TypeSet = TypeSet(TypeSet::INTS.0 | TypeSet::FLOATS.0);
    pub const INT_VECTORS: TypeSet = TypeSet(0x3ff << 11);
    pub const FLOAT_VECTORS: TypeSet = TypeSet(0xf << 21);
    pub const VECTORS: TypeSet = TypeSet(TypeSet::INT_VECTORS.0 | TypeSet::FLOAT_VECTORS.0);
    pub const ANY: TypeSet = TypeSet(TypeSet::VALUES.0 | TypeSet::VECTORS.0);

    #[inline]
    pub fn of(ty: Ty) -> TypeSet {
        // Within each kind of scalar, the named widths double.
        TypeSet(match ty {
            Ty::Void => 1,
            Ty::Int(bits) if bits & 0xf8 != 0 && bits.is_power_of_two() => u32::from(bits >> 1),
            Ty::Int(1) => 2,
            Ty::Int(_) => 1 << 26,
            Ty::Float(80) => 1 << 25,
            Ty::Float(bits) => u32::from(bits << 3),
            Ty::IntVector(..) | Ty::FloatVector(..) => TypeSet::bit_of_vector(ty),
        })
    }

    fn bit_of_vector(ty: Ty) -> u32 {
        // Among the named vectors of one kind and length, the widths of the lanes double.
        1 << match (ty, ty.bits()) {
            (Ty::IntVector(lane @ (8 | 16), _), 32) => 8 + lane.ilog2(),
            (Ty::IntVector(lane @ (8 | 16 | 32 | 64), _), 64) => 10 + lane.ilog2(),
            (Ty::IntVector(lane @ (8 | 16 | 32 | 64), _), 128) => 14 + lane.ilog2(),
            (Ty::FloatVector(lane @ (32 | 64), _), 64) => 16 + lane.ilog2(),
            (Ty::FloatVector(lane @ (32 | 64), _), 128) => 18 + lane.ilog2(),
            _ => 27,
        }
    }

    pub fn is_empty(self) -> bool {
        self == TypeSet::NONE
    }

    pub fn has_vectors(self) -> bool {
        !(self & TypeSet::VECTORS).is_empty()
    }

    #[inline]
    pub fn contains(self, ty: Ty) -> bool {
        self.0 & TypeSet::of(ty).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Ty> + Clone {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.map_while(|rest| TypeSet::NAMED.get(rest.trailing_zeros() as usize).copied())
    }
}

impl std::ops::BitAnd for TypeSet {
    type Output = TypeSet;

    fn bitand(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 & other.0)
    }
}

impl std::ops::BitOr for TypeSet {
    type Output = TypeSet;

    fn bitor(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 | other.0)
    }
}

impl FromIterator<Ty> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> TypeSet {
        TypeSet(types.into_iter().fold(0, |set, ty| set | TypeSet::of(ty).0))
    }
}

#[test]
fn each_named_type_has_the_bit_of_its_place() {
    for (place, &ty) in TypeSet::NAMED.iter().enumerate() {
        assert_eq!(TypeSet::of(ty), TypeSet(1 << place), "{ty:?}");
    }
    assert_eq!(TypeSet::of(Ty::IntVector(32, 1)), TypeSet(1 << 27));
}
