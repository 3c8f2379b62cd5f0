"""A corpus of many shards, and runs as the bytes of their results."""

import io
import itertools

import pytest

import qcanon

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'
EDITS = [f"{gate} q[{n}];" for gate in ("id", "x", "z", "t", "h", "rz(0.3)") for n in (0, 1)]


@pytest.fixture
def make_corpus(write, tmp_path):
    """Writes programs with 24 mutants each, and one mutant that cannot be read."""

    def make_corpus(programs, root="corpus"):
        for number in range(programs):
            body = f"ry({number + 1}/7) q[0]; cx q[0],q[1];"
            write(HEAD + body, f"{root}/Origin_programs/p{number}.qasm")
            texts = itertools.chain.from_iterable((edit + body, body + edit) for edit in EDITS)
            for n, text in enumerate(texts):
                write(HEAD + text, f"{root}/Mutated_programs/Mutants_p{number}/m{n:02}.qasm")
        write(HEAD + "cx q[0];", f"{root}/Mutated_programs/Mutants_p0/m05_bad.qasm")
        return tmp_path / root

    return make_corpus


@pytest.fixture
def csv_of():
    """What `dedup`, or another such function, writes."""

    def csv_of(corpus, run=qcanon.dedup, **options):
        file = io.BytesIO()
        run(corpus, **options).write(file)
        return file.getvalue()

    return csv_of
