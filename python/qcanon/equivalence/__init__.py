"""The main questions: `hash` of one circuit, `compare` of two, and `dedup` of a corpus."""
