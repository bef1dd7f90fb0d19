//! How much a world may ask for.

/// Bounds on loading and running. Start from `Limits::default()` and change what you need.
///
/// The two limits on nesting guard the stack, so a value above the default counts as the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one file: 256 MiB.
    pub file_bytes: u64,
    /// Bytes in all files: 1 GiB.
    pub total_bytes: u64,
    /// Files in one world: 100,000.
    pub files: usize,
    /// Nesting of data, brackets, types, states and entities: 64.
    pub nesting: usize,
    /// Nested turns and calls: 128.
    pub call_depth: usize,
    /// `goto`, `always` and `done` transitions in one settling: 1,000.
    pub transitions: u64,
    /// Entities at one time: 10 million.
    pub entities: u64,
    /// Steps in one frame or one call from the game: 20 million.
    pub steps: u64,
    /// Further steps for each entity: 100.
    pub steps_per_entity: u64,
    /// Bytes held by entities, values, queues and unread output: 4 GiB. More than 12 GiB counts as that,
    /// and on a 32-bit target more than 256 MiB does.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            file_bytes: 256 << 20,
            total_bytes: 1 << 30,
            files: 100_000,
            nesting: 64,
            call_depth: 128,
            transitions: 1_000,
            entities: 10_000_000,
            steps: 20_000_000,
            steps_per_entity: 100,
            memory: 4 << 30,
        }
    }
}

impl Limits {
    /// The steps that one frame may take, in a world of this many entities.
    #[inline]
    pub(crate) fn steps_for(&self, entities: u64) -> u64 {
        self.steps + self.steps_per_entity * entities
    }

    /// These limits, held within what the stack, spans, slots and counters can take.
    pub(crate) fn attainable(self) -> Limits {
        let default = Limits::default();
        Limits {
            file_bytes: self.file_bytes.min(u64::from(u32::MAX)),
            nesting: self.nesting.min(default.nesting),
            call_depth: self.call_depth.min(default.call_depth),
            entities: self.entities.min(1 << 31),
            steps: self.steps.min(1 << 62),
            steps_per_entity: self.steps_per_entity.min(1 << 30),
            memory: self.memory.min(most_memory(isize::MAX as u64)),
            ..self
        }
    }
}

/// The highest limit that a world reaches before its heap, which is one allocation, can grow no more.
fn most_memory(largest_allocation: u64) -> u64 {
    // The heap may be over twice what is counted of it, and has 2^32 words at most. It grows by
    // doubling, while the old copy is still held.
    largest_allocation.div_ceil(8).min(12 << 30)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_memory_fits_the_address_space() {
        assert_eq!(most_memory(i32::MAX as u64), 256 << 20);
        assert_eq!(most_memory(i64::MAX as u64), 12 << 30);
    }
}
