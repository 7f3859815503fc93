//! What a model makes of a text.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A unit vector in 8 bits a number.
pub struct Vector {
    scale: f32,
    levels: Box<[i8]>,
}

impl Vector {
    pub fn new(numbers: &[f32]) -> Self {
        let scale =
            numbers.iter().fold(f32::MIN_POSITIVE, |most, number| most.max(number.abs())) / 127.0;
        Self {
            scale,
            levels: numbers.iter().map(|number| (number / scale).round() as i8).collect(),
        }
    }

    /// The scale, then a byte for each number, so all the vectors of one model are equally long.
    pub fn to_bytes(&self) -> Vec<u8> {
        let levels = self.levels.iter().map(|level| level.cast_unsigned());
        self.scale.to_le_bytes().into_iter().chain(levels).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (scale, levels) = bytes.split_first_chunk()?;
        let levels = levels.iter().map(|level| level.cast_signed()).collect();
        Some(Self { scale: f32::from_le_bytes(*scale), levels })
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = f32> {
        self.levels.iter().map(|level| f32::from(*level) * self.scale)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let products = self
            .levels
            .iter()
            .zip(&other.levels)
            .map(|(left, right)| i32::from(i16::from(*left) * i16::from(*right)));
        products.fold(0, i32::wrapping_add) as f32 * self.scale * other.scale
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_bytes(Deserialize::deserialize(input)?)
            .ok_or_else(|| de::Error::custom("no scale"))
    }
}
