"""Users store hashes. If one of these changes, the canonical form needs a new scheme number."""

import pytest

import qcanon

CIRCUITS = {
    "narrow": "qreg q[3]; creg c[3]; h q[0]; t q[0]; "
    "cx q[0],q[1]; u3(0.3,0.2,0.1) q[1]; ccx q[0],q[1],q[2]; measure q -> c;",
    "wide": "qreg q[70]; creg c[2]; h q; "
    "rzz(0.4) q[1],q[69]; rx(0.7) q[69]; measure q[1] -> c[0]; measure q[69] -> c[1];",
    "dynamic": "qreg q[2]; creg c[2]; h q[0]; "
    "measure q[0] -> c[0]; if(c==1) ry(0.5) q[1]; reset q[0]; measure q[1] -> c[1];",
}


@pytest.mark.parametrize(
    ("name", "level", "expected"),
    [
        ("narrow", "unitary", "c1:acb474f316720dcb0c7073c90b8bd586"),
        ("narrow", "state", "c1:a67e4b37d21559e486dc592ce4fcc64b"),
        ("narrow", "outcome", "c1:ef27bf88a0b8d2ab8158d76174916b52"),
        ("wide", "unitary", "c1:c4893298f614e75457b5489b8487fb2f"),
        ("wide", "state", "c1:059e5d7b55e1edbe02fd2dc197867ddb"),
        ("wide", "outcome", "c1:1a6122413566a36a950178ccd68a0b92"),
        ("dynamic", "unitary", "c1:6efca44f03355abb28dc94d16a9cdb96"),
        ("dynamic", "state", "c1:6ad5f3a26f1fb7e4124136aaea72c2ac"),
        ("dynamic", "outcome", "c1:c2684ece878232e69a5c8ef35474a080"),
    ],
)
def test_hashes_are_those_of_the_scheme(tmp_path, name, level, expected):
    path = tmp_path / "circuit.qasm"
    path.write_text('include "qelib1.inc";' + CIRCUITS[name])
    assert qcanon.hash(path, level=level) == expected
