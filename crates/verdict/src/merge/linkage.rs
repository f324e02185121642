//! Average-link clustering. Unlike single link, it does not chain unrelated claims together.

/// Groups, and the summed strength of the links between each two.
pub struct Links {
    groups: Vec<Vec<usize>>,
    /// A triangle: row `a` holds the groups before `a`.
    sums: Vec<Vec<f32>>,
}

impl Links {
    pub fn new(groups: Vec<Vec<usize>>) -> Self {
        Self { sums: (0..groups.len()).map(|row| vec![0.0; row]).collect(), groups }
    }

    pub fn add(&mut self, a: usize, b: usize, strength: f32) {
        self.sums[a.max(b)][a.min(b)] += strength;
    }

    fn sum(&self, a: usize, b: usize) -> f32 {
        self.sums[a.max(b)][a.min(b)]
    }

    fn average(&self, a: usize, b: usize) -> f32 {
        self.sum(a, b) / (self.groups[a].len() * self.groups[b].len()) as f32
    }

    /// Merges groups, strongest first, while their average link is at least 1.
    ///
    /// It follows a chain of nearest neighbours until two are each other's nearest, which gives
    /// the same groups as searching all pairs for each merge, in quadratic time.
    pub fn into_groups(mut self) -> Vec<Vec<usize>> {
        let mut finished = Vec::new();
        let mut chain = Vec::new();
        for start in 0..self.groups.len() {
            if !self.groups[start].is_empty() {
                chain.push(start);
            }
            while let Some(last) = chain.pop() {
                let previous = chain.last().copied();
                match self.nearest(last, &chain) {
                    // An average never rises above its parts, so nothing will ever join it.
                    None => finished.push(std::mem::take(&mut self.groups[last])),
                    Some(next) if Some(next) == previous => self.merge(last, next),
                    Some(next) => chain.extend([last, next]),
                }
            }
        }
        finished
    }

    /// A tie goes to the end of the chain, and the rest of it is left out, so it cannot loop.
    fn nearest(&self, group: usize, chain: &[usize]) -> Option<usize> {
        let mut best = chain.last().map(|&previous| (previous, self.average(group, previous)));
        for other in self.others(group) {
            let average = self.average(group, other);
            if best.is_none_or(|(_, most)| average > most) && !chain.contains(&other) {
                best = Some((other, average));
            }
        }
        best.filter(|&(_, average)| average >= 1.0).map(|(other, _)| other)
    }

    fn merge(&mut self, from: usize, into: usize) {
        let moved = std::mem::take(&mut self.groups[from]);
        self.groups[into].extend(moved);
        for other in self.others(into).collect::<Vec<_>>() {
            self.add(into, other, self.sum(from, other));
        }
    }

    fn others(&self, group: usize) -> impl Iterator<Item = usize> {
        (0..self.groups.len())
            .filter(move |&other| other != group && !self.groups[other].is_empty())
    }
}
