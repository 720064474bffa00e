//! The types of values in the DAG. Pointers are integers, and aggregates are taken apart.

use std::fmt;

data! {
    #[derive(PartialOrd, Ord)]
    #[non_exhaustive]
    pub enum Ty {
        Void,
        Int(u16),
        /// An IEEE binary format of this many bits.
        Float(u16),
    }

    /// A set of types, with one bit for each of [`TypeSet::NAMED`] and one for all other widths.
    pub struct TypeSet(pub u16);
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Void => 0,
            Ty::Int(bits) | Ty::Float(bits) => bits.into(),
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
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

    /// The value's low bits, sign-extended: the form in which constants are kept.
    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - self.bits().clamp(1, 64);
        value << spare >> spare
    }

    /// Ones in the bits that this type has, or in all 64.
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
        }
    }
}

impl TypeSet {
    pub const NAMED: [Ty; 11] = {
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
        ]
    };
    pub const NONE: TypeSet = TypeSet(0);
    pub const INTS: TypeSet = TypeSet(0b1000_0111_1110);
    pub const FLOATS: TypeSet = TypeSet(0b0111_1000_0000);
    pub const VALUES: TypeSet = TypeSet(TypeSet::INTS.0 | TypeSet::FLOATS.0);

    pub fn of(ty: Ty) -> TypeSet {
        // Within each kind, the named widths double.
        TypeSet(match ty {
            Ty::Void => 1,
            Ty::Int(bits) if bits & 0xf8 != 0 && bits.is_power_of_two() => bits >> 1,
            Ty::Int(1) => 2,
            Ty::Int(_) => 1 << 11,
            Ty::Float(bits) => bits << 3,
        })
    }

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

impl FromIterator<Ty> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> TypeSet {
        TypeSet(types.into_iter().fold(0, |set, ty| set | TypeSet::of(ty).0))
    }
}
