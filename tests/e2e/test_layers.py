"""scripts/layers, on small trees with each fault."""
import subprocess

import pytest

from harness import ROOT

LAYERS = ("base blp situation novelty timeline features learner detector fleet config storage "
          "formats report daemon cli").split()
SOUND = [("learner/a.c", '"learner/guard/b.h"'), ("learner/guard/b.h", '"learner/window/c.h"'),
         ("learner/window/c.h", '"base/d.h"'), ("base/d.c", '"base/d.h"'),
         ("base/d.h", "<sys/types.h>"), ("daemon/e.c", '"report/f.h"'), ("cli/g.c", '"report/f.h"')]


def check(tree, includes):
    for layer in LAYERS:
        (tree / layer).mkdir()
    for name, header in includes:
        (tree / name).parent.mkdir(exist_ok=True)
        (tree / name).write_text(f"#include {header}\n")
    return subprocess.run([ROOT / "scripts/layers", tree], capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, SOUND)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("name, header, message", [
    ("learner/guard/x.c", '"learner/a.h"', "tsort: learner/guard\n"),
    ("learner/window/x.c", '"learner/guard/b.h"', "tsort: learner/window\n"),
    ("learner/window/x.h", '"learner/a.h"', "tsort: learner/guard\n"),
    ("storage/x.c", '"formats/y.h"', "storage/x.c:1: includes formats/y.h, which is in a later"),
    ("blp/sub/x.c", "<config/sub/y.h>", "blp/sub/x.c:1: includes config/sub/y.h, which is in a l"),
    ("cli/sub/x.c", '"daemon/e.h"', "cli/sub/x.c:1: includes daemon/e.h, but cli may not"),
    ("cli/x.c", '"../daemon/e.h"', "not a path from the root"),
    ("cli/x.c", '"cli/../daemon/e.h"', "not a path from the root"),
], ids=["parent", "siblings", "circle-of-three", "later-layer", "angle-brackets", "cli", "relative",
        "detour"])
def test_each_fault_fails_and_is_named(tmp_path, name, header, message):
    done = check(tmp_path, [*SOUND, (name, header)])
    assert done.returncode == 1 and message in done.stderr
