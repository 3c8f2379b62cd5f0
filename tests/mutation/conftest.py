"""A fixture that mutates one circuit and gives back the files."""

import zipfile

import pytest

import qcanon


@pytest.fixture
def mutants_of(write, tmp_path):
    """The texts by name, with the original's as `p`. The corpus is `m.zip` in `tmp_path`."""

    def mutants_of(source, **options):
        source = write(source, "p.qasm") if isinstance(source, str) else source
        named = source if hasattr(source, "suffix") else {"p": source}
        qcanon.mutate(named, tmp_path / "m.zip", **options)
        with zipfile.ZipFile(tmp_path / "m.zip") as archive:
            names = archive.namelist()
            return {name.split("/")[-1][:-5]: archive.read(name).decode() for name in names}

    return mutants_of
