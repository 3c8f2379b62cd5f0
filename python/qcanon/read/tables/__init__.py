"""The one reader of tables: results, labels, kills and samples, as people save them."""

from qcanon.read.tables.delimited import escape
from qcanon.read.tables.files import read_lines, read_table
from qcanon.read.tables.header import column_name
from qcanon.read.tables.table import Table

__all__ = ["Table", "column_name", "escape", "read_lines", "read_table"]
