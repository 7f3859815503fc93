//! Lists of articles, each with a number, and how two of them are joined.

/// Sorted by place, with each place once.
pub type Postings = Vec<(u32, f32)>;

/// Every place of either list. `combine` settles one that is in both.
pub fn joined<T: Copy>(
    left: Vec<(u32, T)>,
    right: Vec<(u32, T)>,
    combine: impl Fn(T, T) -> T,
) -> Vec<(u32, T)> {
    if left.is_empty() || right.is_empty() {
        return if left.is_empty() { right } else { left };
    }
    let (mut all, mut left, mut right) =
        (Vec::with_capacity(left.len() + right.len()), &left[..], &right[..]);
    while let ([one, after_one @ ..], [other, after_other @ ..]) = (left, right) {
        all.push(match one.0.cmp(&other.0) {
            std::cmp::Ordering::Less => *one,
            std::cmp::Ordering::Greater => *other,
            std::cmp::Ordering::Equal => (one.0, combine(one.1, other.1)),
        });
        left = if one.0 <= other.0 { after_one } else { left };
        right = if other.0 <= one.0 { after_other } else { right };
    }
    all.extend_from_slice(left);
    all.extend_from_slice(right);
    all
}

pub fn find<T: Copy>(list: &[(u32, T)], place: usize) -> Option<T> {
    Some(list[list.binary_search_by_key(&place, |(own, _)| *own as usize).ok()?].1)
}
