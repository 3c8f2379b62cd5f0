"""`python -m qcanon`."""

from qcanon.cli import main

if __name__ == "__main__":
    main(prog_name="qcanon")
