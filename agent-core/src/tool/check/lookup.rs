//! A list of texts in which one can be found quickly, however long the list is.

use rustc_hash::FxHashMap;

/// Up to this many, comparing each is quicker than hashing.
const FEW: usize = 16;

#[derive(Default)]
pub(super) struct Lookup {
    texts: Vec<String>,
    positions: FxHashMap<String, usize>,
}

impl Lookup {
    #[inline(always)]
    pub fn position(&self, text: &str) -> Option<usize> {
        match self.texts.len() {
            ..=FEW => self
                .texts
                .iter()
                .position(|known| same(known.as_bytes(), text.as_bytes())),
            _ => self.positions.get(text).copied(),
        }
    }

    pub fn all(&self) -> &[String] {
        &self.texts
    }
}

impl FromIterator<String> for Lookup {
    fn from_iter<I: IntoIterator<Item = String>>(texts: I) -> Self {
        let texts: Vec<_> = texts.into_iter().collect();
        let positions = match texts.len() {
            ..=FEW => FxHashMap::default(),
            _ => texts.iter().cloned().zip(0..).collect(),
        };
        Self { texts, positions }
    }
}

/// `==`, without a call to `memcmp` at the lengths that most names have.
#[inline(always)]
pub(super) fn same(ours: &[u8], theirs: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (bytes.first_chunk(), bytes.last_chunk())
    }
    match ours.len() {
        length if length != theirs.len() => false,
        4..8 => ends::<4>(ours) == ends::<4>(theirs),
        8..=16 => ends::<8>(ours) == ends::<8>(theirs),
        _ => ours == theirs,
    }
}
