"""The mutants of a source file, which are found from its syntax alone."""
