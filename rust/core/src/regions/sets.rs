//! Disjoint sets, each a tree in an array of parents.

/// The root of the set of `member`. Shortens the path on the way.
#[inline]
pub fn root(parents: &mut [u32], mut member: usize) -> usize {
    loop {
        let parent = parents[member] as usize;
        let grandparent = parents[parent];
        if grandparent as usize == parent {
            return parent;
        }
        parents[member] = grandparent;
        member = grandparent as usize;
    }
}
