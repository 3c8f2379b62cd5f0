"""What must not change a hash: reordering, inverse pairs, padding, renaming and routing."""

from itertools import combinations
from random import Random

import pytest
import rustworkx
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.transpiler import CouplingMap

import oracle
from circuits import (
    CLIFFORD,
    LIBRARY,
    Gate,
    generic_angle,
    inverse,
    mixed_angle,
    program,
    random_gate,
    random_gates,
    renamed,
    special_angle,
)

every_level = pytest.mark.parametrize("level", oracle.LEVELS)
every_angle = pytest.mark.parametrize("angle", [generic_angle, special_angle, mixed_angle])


def commute(first, second):
    if set(first.qubits).isdisjoint(second.qubits):
        return True
    texts = program(5, [first, second]), program(5, [second, first])
    return oracle.distance(*texts, "unitary") < 1e-12


def spread(rng, width):
    """Places for five qubits among `width`, the highest among them."""
    return [*rng.sample(range(width - 1), 4), width - 1]


@pytest.mark.parametrize("width", [5, 32, 33, 70])
def test_reordering_commuting_gates(hash_of, width):
    overlapping = 0
    for seed in range(25):
        rng = Random(f"{width} {seed}")
        gates, places = random_gates(rng, 5, 12, generic_angle), spread(rng, width)
        expected = hash_of(program(width, renamed(gates, places)), level="unitary")
        for at in rng.choices(range(11), k=15):
            first, second = gates[at : at + 2]
            if commute(first, second):
                overlapping += not set(first.qubits).isdisjoint(second.qubits)
                gates[at : at + 2] = second, first
                text = program(width, renamed(gates, places))
                assert hash_of(text, level="unitary") == expected, f"{first} {second}\n{text}"
    assert overlapping >= 30


@every_angle
def test_reordering_diagonal_gates(hash_of, angle):
    names = ("z", "s", "sdg", "t", "tdg", "rz", "p", "u1", "cz", "crz", "cp", "cu1", "rzz")
    for seed in range(30):
        rng = Random(seed)
        before, after = random_gates(rng, 4, 5, angle), random_gates(rng, 4, 5, angle)
        run = random_gates(rng, 4, 12, angle, names)
        texts = [program(4, before + order + after) for order in (run, rng.sample(run, 12))]
        assert len({hash_of(text, level="unitary") for text in texts}) == 1, "\n".join(texts)


@pytest.mark.parametrize("name", LIBRARY)
def test_inserting_inverse_pairs(hash_of, name):
    for seed in range(12):
        rng, width = Random(f"{name} {seed}"), [5, 32, 33, 70][seed % 4]
        gates, places = random_gates(rng, 5, 10), spread(rng, width)
        expected = hash_of(program(width, renamed(gates, places)), level="unitary")
        gate, at = random_gate(rng, 5, names=[name]), rng.randint(0, 10)
        pair = [gate, *inverse(gate)]
        assert oracle.distance(program(5, pair), program(5, []), "unitary") < 1e-12
        text = program(width, renamed(gates[:at] + pair + gates[at:], places))
        assert hash_of(text, level="unitary") == expected, f"{gate} at {at}\n{text}"


@every_angle
def test_a_circuit_followed_by_its_inverse_is_empty(hash_of, angle):
    for seed in range(20):
        gates = random_gates(Random(seed), 5, 25, angle)
        text = program(5, gates + [undo for gate in reversed(gates) for undo in inverse(gate)])
        assert hash_of(text, level="unitary") == hash_of(program(5, []), level="unitary"), text


@every_level
@pytest.mark.parametrize("relabel", [False, True])
def test_padding_with_idle_qubits(hash_of, level, relabel):
    for seed in range(10):
        gates = random_gates(Random(seed), 5, 15)
        texts = [program(width, gates, [3, 0, 1]) for width in (5, 6, 32, 33, 64, 65, 200)]
        assert len({hash_of(text, level=level, relabel=relabel) for text in texts}) == 1, texts[0]


@every_level
@pytest.mark.parametrize("width", [3, 6, 32, 33, 70])
@pytest.mark.parametrize("names", [LIBRARY, CLIFFORD], ids=["library", "clifford"])
def test_renaming_qubits(hash_of, level, width, names):
    for seed in range(12):
        rng = Random(seed)
        gates = random_gates(rng, width, rng.randint(1, 3 * width), names=names)
        measured = rng.sample(range(width), [1, width // 2, width][seed % 3])
        places = rng.sample(range(width), width)
        texts = [
            program(width, gates, measured),
            program(width, renamed(gates, places), [places[qubit] for qubit in measured]),
        ]
        hashes = {hash_of(text, level=level, relabel=level != "outcome") for text in texts}
        assert len(hashes) == 1, "\n".join(texts)


def cycles(*lengths):
    starts = [sum(lengths[:k]) for k in range(len(lengths))]
    return [
        (s + k, s + (k + 1) % n) for s, n in zip(starts, lengths, strict=True) for k in range(n)
    ]


def torus(*steps):
    cells = [(row, column) for row in range(4) for column in range(4)]
    edges = {
        frozenset((4 * row + column, 4 * ((row + down) % 4) + (column + right) % 4))
        for row, column in cells
        for down, right in steps
    }
    return sorted(tuple(sorted(edge)) for edge in edges)


def petersen(size, step):
    return list(rustworkx.generators.generalized_petersen_graph(size, step).edge_list())


# Regular graphs of one size and degree, which colour refinement alone cannot tell apart.
REGULAR_PAIRS = {
    "hexagon_triangles": (cycles(6), cycles(3, 3)),
    "mixed_cycles": (cycles(3, 4, 5), cycles(3, 3, 6)),
    "wide_cycles": (cycles(40), cycles(19, 21)),
    "petersen_prism": (petersen(5, 2), petersen(5, 1)),
    "rook_shrikhande": (torus((0, 1), (0, 2), (1, 0), (2, 0)), torus((0, 1), (1, 0), (1, 1))),
}


def graph_program(rng, edges, coupling):
    """A graph's circuit with its qubits and edges in a random order."""
    width = 1 + max(map(max, edges))
    gates = [Gate("h", (), (qubit,)) for qubit in range(width)]
    gates += [Gate(*coupling, edge) for edge in rng.sample(edges, len(edges))]
    return program(width, renamed(gates, rng.sample(range(width), width)))


every_coupling = pytest.mark.parametrize(
    "coupling", [("cz", ()), ("rzz", (0.4,))], ids=["cz", "rzz"]
)
renaming_levels = pytest.mark.parametrize("level", ["unitary", "state"])


@renaming_levels
@every_coupling
@pytest.mark.parametrize("pair", REGULAR_PAIRS)
def test_regular_graphs_hash_alike_only_if_isomorphic(hash_of, level, coupling, pair):
    rng = Random(3)
    first, second = (
        {hash_of(graph_program(rng, edges, coupling), level=level, relabel=True) for _ in range(5)}
        for edges in REGULAR_PAIRS[pair]
    )
    assert len(first) == len(second) == 1
    assert first != second


@renaming_levels
@every_coupling
def test_relabelling_a_complete_graph_of_100_qubits(hash_of, level, coupling):
    rng, edges = Random(4), list(combinations(range(100), 2))
    texts = [graph_program(rng, graph, coupling) for graph in (edges, edges, edges[1:], edges[:-1])]
    hashes = [hash_of(text, level=level, relabel=True) for text in texts]
    assert hashes[0] == hashes[1] != hashes[2] == hashes[3]


@every_level
def test_relabelling_a_ghz_circuit_of_100_qubits(hash_of, level):
    gates = [Gate("h", (), (0,))] + [Gate("cx", (), (k, k + 1)) for k in range(99)]
    places = Random(5).sample(range(100), 100)
    texts = [
        program(100, gates, [0, 99]),
        program(100, renamed(gates, places), [places[0], places[99]]),
        program(100, gates[:-1], [0, 99]),
    ]
    hashes = [hash_of(text, level=level, relabel=True) for text in texts]
    assert hashes[0] == hashes[1] != hashes[2]


def with_swaps_as_cx(circuit):
    written = circuit.copy_empty_like()
    for step in circuit.data:
        if step.name == "swap":
            first, second = step.qubits
            written.cx([first, second, first], [second, first, second])
        else:
            written.append(step)
    return written


@pytest.mark.parametrize(
    "device",
    [CouplingMap.from_line(6), CouplingMap.from_grid(3, 3), CouplingMap.from_heavy_hex(5)],
    ids=["line_6", "grid_9", "heavy_hex_57"],
)
@pytest.mark.parametrize("names", [LIBRARY, ("h", "t", "ry", "cx", "cx")], ids=["library", "cx"])
def test_routing_keeps_the_outcome_hash(hash_of, device, names):
    names, swaps = [name for name in names if LIBRARY[name].num_qubits <= 2], 0
    for seed in range(12):
        rng = Random(seed)
        measured = rng.sample(range(5), rng.randint(2, 5))
        text = program(5, random_gates(rng, 5, 25, names=names), measured)
        circuit, expected = QuantumCircuit.from_qasm_str(text), hash_of(text, level="outcome")
        for _ in range(2):
            routed = transpile(
                circuit,
                coupling_map=device,
                optimization_level=0,
                initial_layout=rng.sample(range(device.size()), 5),
                seed_transpiler=rng.randrange(1000),
            )
            swaps += routed.count_ops().get("swap", 0) - circuit.count_ops().get("swap", 0)
            for spelling in map(qasm2.dumps, (routed, with_swaps_as_cx(routed))):
                assert hash_of(spelling, level="outcome") == expected, f"{text}\n{spelling}"
    assert swaps >= 24
