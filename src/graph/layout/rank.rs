//! Gives each node a row, so that most arcs lead down and are short.

/// No arc joins two nodes of one rank. The search for cycles begins at `first`.
pub(super) fn ranks(count: usize, arcs: &[(usize, usize)], first: Option<usize>) -> Vec<usize> {
    let order = forward_order(count, arcs, first);
    let mut position = vec![0; count];
    for (at, &node) in order.iter().enumerate() {
        position[node] = at;
    }
    let (mut above, mut below) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &(from, to) in arcs {
        let is_forward = position[from] < position[to];
        let (upper, lower) = if is_forward { (from, to) } else { (to, from) };
        below[upper].push(lower);
        above[lower].push(upper);
    }

    let mut ranks = vec![0; count];
    for &node in &order {
        ranks[node] = above[node]
            .iter()
            .map(|&it| ranks[it] + 1)
            .max()
            .unwrap_or(0);
    }
    for &node in order.iter().rev() {
        let nearest = below[node].iter().map(|&it| ranks[it]).min();
        if let Some(nearest) = nearest.filter(|_| below[node].len() > above[node].len()) {
            ranks[node] = nearest - 1;
        }
    }

    // Many nodes without arcs make a grid, and not one long row.
    let is_loose = |&node: &usize| above[node].is_empty() && below[node].is_empty();
    let loose: Vec<usize> = (0..count).filter(is_loose).collect();
    let in_a_row = (2 * loose.len().isqrt()).max(4);
    for (at, node) in loose.into_iter().enumerate() {
        ranks[node] = at / in_a_row;
    }
    ranks
}

/// An order in which only the arcs that close a cycle lead backwards.
fn forward_order(count: usize, arcs: &[(usize, usize)], first: Option<usize>) -> Vec<usize> {
    let (mut targets, mut is_source) = (vec![Vec::new(); count], vec![true; count]);
    for &(from, to) in arcs.iter().rev() {
        targets[from].push(to);
        is_source[to] = false;
    }
    let sources = (0..count).filter(|&node| is_source[node]);
    let (mut is_seen, mut finished) = (vec![false; count], Vec::new());
    for root in first.into_iter().chain(sources).chain(0..count) {
        if std::mem::replace(&mut is_seen[root], true) {
            continue;
        }
        let mut path = vec![root];
        while let Some(&node) = path.last() {
            match targets[node].pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next], true) => path.push(next),
                Some(_) => {}
                None => finished.extend(path.pop()),
            }
        }
    }
    finished.reverse();
    finished
}
