"""Files as other programs write them: comments, logs, gzip, raw records and endless pipes."""
import bz2
import gzip
import json
import lzma
import subprocess
import zlib

import pytest

from harness import BIN, ctl, ctl_json, wait_until

NAMES = ["valve", "bar", "state"]
ROWS = [[f"v{i % 5}" if i % 11 else None, i * 37 % 101 + .5 if i % 13 else None,
         "leak" if i * 37 % 101 > 80 or i % 5 == 2 else "dry"] for i in range(200)]
LEAK = ["--label", "state", "--positive", "leak"]


def lines(rows=ROWS, delimiter=",", gap="", before=""):
    return "".join(before + delimiter.join(gap if cell is None else str(cell) for cell in row)
                   + "\n" for row in rows)


def zeek(rows, names=NAMES, unset="-"):
    return (f"#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t{unset}\n"
            "#path\tvalves\n#open\t2026-04-02-10-00-00\n" + lines([["#fields", *names]], "\t")
            + "#types\tstring\tdouble\tstring\n" + lines(rows, "\t", unset)
            + "#close\t2026-04-02-11-00-00\n")


def influx(rows, names=NAMES):
    return ("#group,false,true,false,false\n#datatype,string,string,double,string\n"
            "#default,_result,,,\n" + lines([["", "result", *names]]) + lines(rows, before=",,")
            + "\n")


def records(make):
    return "".join(json.dumps(make(*row)) + "\n" for row in ROWS)


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def replay(folder, content, *arguments, name="a"):
    return ctl_json("replay", save(folder / name, content), *arguments)


HEADER = "valve,bar,state\n"
CSV = HEADER + lines()
FLAT = records(lambda *row: dict(zip(NAMES, row)))
PACKED = gzip.compress(CSV.encode())
FORMS = {
    "comments": (HEADER + '# new gauge, checked, by "Ops\n' + lines(ROWS[:9]) + "#moved,up,today\n"
                 + '# a, "b\n' + lines(ROWS[9:])),
    "comments-above": "# made by, the logger, today\n" * 60 + "# valve, bar, state\n" + CSV,
    "marked-header": "# " + CSV,
    "marked-header-close": "# a title\n#" + CSV + "#" + HEADER,
    "zeek": zeek(ROWS),
    "zeek-joined": zeek(ROWS[:50], unset="NIL") + zeek(ROWS[50:], unset="NIL"),
    "influx": influx(ROWS[:50]) + influx(ROWS[50:]),
    "flat": FLAT,
    "flat-array": json.dumps([json.loads(line) for line in FLAT.splitlines()], indent=1),
    "gzip": PACKED,
    "gzip-joined": gzip.compress(CSV[:999].encode()) + gzip.compress(CSV[999:].encode()),
    "gzip-utf-16": gzip.compress(CSV.encode("utf-16")),
    "gzip-zeek": gzip.compress(zeek(ROWS).encode()),
    "gzip-flat": gzip.compress(FLAT.encode()),
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    result = replay(tmp_path_factory.mktemp("clean"), CSV, *LEAK)
    assert (result["rows"], result["fields"], result["warnings"]) == (200, ["bar", "valve"], [])
    return result


@pytest.mark.parametrize("form", FORMS)
def test_a_raw_form_gives_the_clean_result(tmp_path, clean, form):
    assert replay(tmp_path, FORMS[form], *LEAK) == clean


@pytest.mark.parametrize("text", [lines(), lines(delimiter=";"), "# a note\n" + CSV],
                         ids=["commas", "semicolons", "has-one"])
def test_a_header_may_be_given(tmp_path, clean, text):
    assert replay(tmp_path, text, *LEAK, "--header", "valve, bar,state") == clean


def test_gzip_is_read_across_chunks_and_by_its_inner_name(tmp_path):
    text = "{x},label\n" + "".join(f"{i * 2654435761 % 2**32:x}z,{i % 2}\n" for i in range(20000))
    packed = gzip.compress(text.encode())
    assert len(packed) > 2**16
    assert replay(tmp_path, packed, "--ignore", "{x}", name="a.csv.gz")["rows"] == 20000


def test_twin_columns_are_both_read(tmp_path):
    text = "valve,bar,bar,state\n" + lines([[valve, 1, bar, state] for valve, bar, state in ROWS])
    result = replay(tmp_path, text, *LEAK)
    assert result["fields"] == ["bar.1", "valve"]
    assert result["warnings"] == ['two columns are named "bar", so column 3 is read as "bar.1"']
    for ignored in "bar.1", "bar":
        result = replay(tmp_path, text, *LEAK, "--ignore", ignored)
        assert (result["fields"], result["warnings"]) == (["valve"], [])


def test_the_normal_label_may_be_named(tmp_path, clean):
    kinds = [[valve, bar, state if state == "dry" else f"leak{i % 3}"]
             for i, (valve, bar, state) in enumerate(ROWS)]
    text = HEADER + lines(kinds)
    assert replay(tmp_path, text, "--label", "state", "--negative", "DRY") == clean
    assert replay(tmp_path, text.replace("dry", "-"), "--label", "state", "--negative=-") == clean
    assert "--negative" in replay(tmp_path, text, "--label", "state", "--positive",
                                  "leak1")["warnings"][0]
    assert "all are anomalies" in replay(tmp_path, "x,label\n1,ok\n", "--negative",
                                         "okay")["warnings"][0]


@pytest.mark.parametrize("text, rows, warning", [
    ("tag,kg,label\n#12,1,0\n#ff0000,2,1\n#N/A,3,0\n\"# 4\",4,0\n", 4, None),
    ("tag,kg,label\na,1,0\n#b,2,1\n", 2, "line 3 is read as a row"),
    ("tag,kg,label\na,1,0\n# b,2,1\n", 1, "line 3 is left out, as a comment"),
], ids=["rows", "row", "comment"])
def test_a_hash_may_start_a_row(tmp_path, text, rows, warning):
    result = replay(tmp_path, text)
    assert result["rows"] == rows
    assert [warning in text for text in result["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize("content, arguments, cause", [
    (lines(ROWS[1:]), LEAK, ":1: the file seems to have no header"),
    ("v1,leak\nv2,dry\n", LEAK, "name the columns with --header"),
    (lines(), [*LEAK, "--header", "valve,state"], ":1: the row has 3 cells, but --header has 2"),
    (lines(), ["--header", "valve,bar,lable"], '--header: there is no column "label"'),
    (FLAT, ["--header", "a,b"], "--header is for CSV"),
    ("% Valves\n\n@RELATION valves\n@attribute bar real\n@data\n1,0\n", [], "an ARFF file"),
    (zeek(ROWS[:2]) + zeek(ROWS, ["a", "b", "state"]), LEAK, ":18: a table with other columns"),
    (influx(ROWS[:2]) + influx(ROWS, ["a", "b", "state"]), LEAK, ":11: a table with other columns"),
    (PACKED[:-20], LEAK, "the gzip file is cut short"),
    (PACKED[:-8] + bytes(4) + PACKED[-4:], LEAK, "the gzip file is damaged: incorrect data check"),
    (gzip.compress(b"x,label\n" + b"y" * 2**20) + gzip.compress(b"y" * 2**20) * 4000, [],
     ":2: too long"),
    (lzma.compress(b"x"), [], "pipe it from xz -dc"),
    (bz2.compress(b"x"), [], "pipe it from bzip2 -dc"),
    (b"PK\3\4\0", [], "a zip archive or a spreadsheet"),
    (CSV, ["--label", "state", "--negative", "ok"], 'no row has the label "ok" of --negative'),
    ("x,label\n1,ok\n2,OK.\n", ["--negative", "ok"], ':3: column "label": the label "OK." is near'),
    ("x,label\n1,a\n2,b\n3,c\n", ["--positive", "a", "--negative", "b"], ':4: column "label": the'),
    ('{"a": {"bad": 1}}', ["--label", "a.bat"], 'the nearest is "a.bad"'),
    ('{"a": [{"bad": 1}]}', ["--label", "a.bad"], ':1: field "a.bad": it must be a single value'),
    ('{"a":' * 32 + "1" + "}" * 32, [], "deeper than the limit of 31"),
    ('x,y,label\n"a"b,"",1\n', [], ":2: a stray quote in cell 1"),
], ids=range(21))
def test_what_cannot_be_read_names_the_cause(tmp_path, content, arguments, cause):
    assert cause in ctl("replay", save(tmp_path / "a", content), *arguments, status=1).stderr


def situation_of(daemon, name):
    daemon.call("sync")
    return daemon.call("history", id=name)["decisions"][0]["situation"]


def test_a_quote_inside_a_cell_is_read_whatever_the_other_cells_have(daemon):
    daemon.ctl("send", "-", "--id", "id", input='id,code,note,size,label\n'
               'a,="007","say ""hi"",\nok",5" pipe,\n')
    assert situation_of(daemon, "a")["data"] == {"code": "007", "note": 'say "hi",\nok',
                                                 "size": '5" pipe'}
    daemon.ctl("send", "-", "--id", "id", input='#fields\tid\tq\tlabel\nb\t"x\t-\n')
    assert situation_of(daemon, "b")["data"] == {"q": '"x'}


def test_options_take_paths(daemon):
    record = {"meta": {"ref": 7, "at": "2026-04-02T10:00:00+0200"}, "verdict": {"bad": None},
              "flow": {"start": 1, "port": 443}, "id.orig": "h1", "time": "noon",
              "crew": [{"name": "a", "rank": 1}, {"name": "b", "rank": 2}]}
    daemon.ctl("send", "-", "--id", "meta.ref", "--time", "Meta.At", "--label", "verdict.bad",
               "--ignore", "flow.start,crew.name", "--category", "flow.port",
               "--entity", "id.orig,crew.rank",
               input=json.dumps(record) + '\n{"meta": {"ref": 7}, "verdict": {"bad": "yes"}}')
    situation = situation_of(daemon, "7")
    assert situation["time"] == 1775116800
    assert situation["data"] == {"flow": {"port": "443"}, "id.orig": "h1", "time": "noon",
                                 "crew": [{"rank": "1"}, {"rank": "2"}]}
    assert {"'id.orig'(this, h1)", "'crew.rank'(this, '2')"} <= set(situation["facts"])
    assert daemon.call("history", id="7")["labelled"]["label"] is True


def test_a_misspelt_key_of_a_situation_earns_a_warning(tmp_path):
    result = replay(tmp_path, '{"label": true, "tiem": 5, "data": {"x": 1}}')
    assert 'because of its "tiem"' in result["warnings"][0]


@pytest.mark.parametrize("first, good, bad", [
    (b"[info] starting\n", b'{"x": %d, "label": 1}\n',
     [b"oops\n", b'{"x": "\xe9"}\n', b"\0\0\n", b'{"x": 1, "label": "?!"}\n',
      b"y" * 2**21 + b"\n"]),
    (b"x,label\n", b"%d,1\n", [b"1,2,3\n", b"\xff,1\n", b"y" * 2**21 + b"\n"]),
], ids=["json", "csv"])
def test_an_endless_pipe_goes_on_past_bad_lines(daemon, first, good, bad):
    with subprocess.Popen([BIN / "blpctl", "send", "-", "--json", "--socket", daemon.socket],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
                          ) as sender:
        has_banner = good.startswith(b"{")
        sender.stdin.write(first)
        for number, line in enumerate(bad, 1):
            sender.stdin.write(good % number + line)
            sender.stdin.flush()
            if has_banner and number == 1:
                assert b"stdin:1: invalid JSON" in sender.stderr.readline()
            assert b"stdin:%d: " % (2 * number + 1) in sender.stderr.readline()
            wait_until(lambda: daemon.call("status")["examples"] == number)
        summary = json.loads(sender.communicate(good % 99)[0])
    assert sender.returncode == 1
    assert (summary["examples"], summary["refused"]) == (len(bad) + 1, len(bad) + has_banner)


def test_a_gzipped_pipe_is_not_held_back(daemon):
    packer = zlib.compressobj(wbits=31)
    with subprocess.Popen([BIN / "blpctl", "send", "-", "--socket", daemon.socket],
                          stdin=subprocess.PIPE, bufsize=0) as sender:
        for examples in 1, 2:
            sender.stdin.write(packer.compress(b'{"x": 1, "label": 0}\n')
                               + packer.flush(zlib.Z_SYNC_FLUSH))
            wait_until(lambda: daemon.call("status")["examples"] == examples)
        sender.stdin.write(packer.flush())
    assert sender.returncode == 0
