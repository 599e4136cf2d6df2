"""The conformance suite, which every built-in method passes and any plugin can.

Examples
--------
In a plugin's tests, with ``pytest.mark.parametrize("check", CHECKS)``:

>>> from geoseg_rs.testing import CHECKS
>>> for check in CHECKS:
...     check("otsu")
"""

from geoseg_rs.testing.conventions import CHECKS, check_method

__all__ = ["CHECKS", "check_method"]
