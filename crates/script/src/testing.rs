//! Workers for a test binary, which has no `main` to call [`init`](crate::init) from.

use crate::{
    Host,
    host::{serve_if_worker, this_executable},
};

/// Makes a test binary its own worker, for [`Host::for_tests`]. Put it in the binary's root file.
///
/// It adds one test, which checks that a program starts. Each worker runs that test alone.
#[macro_export]
macro_rules! test_worker {
    () => {
        #[test]
        fn ngram_script_worker() {
            let outcome = $crate::Host::for_tests().start(Default::default()).wait();
            assert_eq!(outcome.err(), None);
        }
    };
}

impl Host {
    /// A host for a test binary that has [`test_worker!`].
    ///
    /// # Panics
    /// If the system does not say where the test binary is.
    pub fn for_tests() -> Self {
        // Not `init`, after which `Host::new` would run the whole suite in every worker.
        serve_if_worker();
        let executable = this_executable().expect("the test binary can be found");
        Self::with_worker(executable, ["--exact", "ngram_script_worker"])
    }
}
