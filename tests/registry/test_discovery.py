import os
import subprocess
import sys

PLUGIN = '''
import geoseg_rs as gs

@gs.global_method
def darkest(histogram):
    """Just the darkest level is dark."""
    return 0
'''
PROGRAM = """
import geoseg_rs as gs
known = gs.methods()
print(known["darkest"], "broken" in known, "plain" in known)
print(gs.threshold([[1, 2, 8, 9]], "otsu"), gs.threshold([[1, 2, 8, 9]], "darkest"))
"""


def test_a_broken_or_clashing_plugin_is_reported_and_breaks_nothing(tmp_path):
    (tmp_path / "a_plugin.py").write_text(PLUGIN)
    (info := tmp_path / "a_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: a-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[geoseg_rs.methods]\ndarkest = a_plugin:darkest\notsu = a_plugin:darkest\n"
        "broken = no_such_module:method\nplain = os:getcwd\n"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
    )
    assert run.stdout == "Just the darkest level is dark. False False\n2 1\n"
    for report in ("'otsu' is in use", "'broken' failed to load", "'plain' was not made by"):
        assert report in run.stderr
