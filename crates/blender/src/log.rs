//! The end of what a process printed, in bounded memory.

/// How much is reported.
const KEPT_BYTES: usize = 12_000;

#[derive(Debug, Default)]
pub(crate) struct Log {
    tail: Vec<u8>,
    cut: u64,
}

impl Log {
    /// Holds on to all of `bytes` until the next push, so that [`Self::take_marker`] sees them.
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let excess = self.excess();
        self.cut += self.tail.drain(..excess).len() as u64;
        self.tail.extend_from_slice(bytes);
    }

    /// Removes `marker` from the log, and says whether it was there.
    pub(crate) fn take_marker(&mut self, marker: &[u8]) -> bool {
        let start = self.tail.windows(marker.len()).position(|window| window == marker);
        start.map(|start| self.tail.drain(start..start + marker.len())).is_some()
    }

    /// The text, which begins by saying so if it was cut.
    pub(crate) fn text(&self) -> String {
        let excess = self.excess();
        let kept = String::from_utf8_lossy(&self.tail[excess..]);
        match self.cut + excess as u64 {
            0 => kept.into(),
            cut => format!("[log cut: the first {cut} bytes are left out]\n{kept}"),
        }
    }

    /// As much as belongs in an error message.
    pub(crate) fn last_lines(&self) -> String {
        let text = self.text();
        let lines: Vec<_> = text.lines().map(|line| format!("{line:.300}")).collect();
        lines[lines.len().saturating_sub(6)..].join("\n")
    }

    fn excess(&self) -> usize {
        self.tail.len().saturating_sub(KEPT_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn keeps_the_end_and_finds_the_marker_however_reads_are_split(
            length in 0..60_000_usize,
            read in 7..20_000_usize,
        ) {
            let printed: String = ('a'..='z').cycle().take(length).collect();
            let (mut log, mut markers) = (Log::default(), 0);
            for bytes in format!("{printed}<the end marker>").as_bytes().chunks(read) {
                log.push(bytes);
                markers += usize::from(log.take_marker(b"<the end marker>"));
                prop_assert!(log.tail.len() <= KEPT_BYTES + read);
            }
            prop_assert_eq!(markers, 1);
            let cut = log.cut as usize + log.excess();
            prop_assert!(cut <= (length + 16).saturating_sub(KEPT_BYTES));
            prop_assert!(log.text().ends_with(&printed[cut..]));
            prop_assert_eq!(log.text().starts_with("[log cut"), cut > 0);
        }
    }
}
