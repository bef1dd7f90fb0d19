//! A quick hash of the state, for netcode.

use super::Runtime;
use crate::api::Error;
use crate::save;

impl<S> Runtime<S> {
    /// A hash of the whole state that is quick enough to take in every frame, for finding a desync.
    ///
    /// Equal states have equal checksums, on every platform and however each came about. Compare
    /// them only between runtimes that have the same files and the same version of this library;
    /// [`state_hash`](Runtime::state_hash) is slower, and does not follow the order of declarations.
    ///
    /// # Errors
    ///
    /// The world has halted.
    pub fn checksum(&self) -> Result<u64, Error> {
        self.check_running()?;
        Ok(save::checksum(self.engine.view()))
    }
}
