"""Files as people save them: each form gives its clean form's result, or names line and cause."""
import csv
import datetime
import io
import json
import random
import subprocess

import pytest

from harness import BIN, ctl, ctl_json, wait_until

NAMES = ["port", "code", "kg", "count", "sealed", "label"]


def make_rows(count=200):
    chance = random.Random(1)
    rows = []
    for i in range(count):
        port = chance.choice(["Malmö", "Le Havre", "Köln, Süd; Kai", 'Pier "9"'])
        code = chance.choice(["007", "120", "045", "310", "550", "880"])
        kg = round(chance.uniform(-900, 3000), 2)
        label = (kg > 2200 or port == "Malmö" or code in ("007", "120")) != (i % 31 == 5)
        rows.append([port, code, None if i % 17 == 3 else kg, chance.randint(1, 20) * 450,
                     chance.random() < .5, label])
    return rows


ROWS = make_rows()


def as_csv(delimiter=",", names=NAMES, number=str, labels="01", gap="", truths=("false", "true"),
           code=str, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", **dialect)
    writer.writerow(names)
    writer.writerows([port, code(digits), gap if kg is None else number(kg), number(count),
                      truths[sealed], labels[label]]
                     for port, digits, kg, count, sealed, label in ROWS)
    return out.getvalue()


def as_jsonl(labels=(False, True), gap=None, keys=("label", "data")):
    return "".join(json.dumps({keys[0]: labels[row[-1]], keys[1]: {
        name: gap if value is None else value for name, value in zip(NAMES[:-1], row)
    }}, ensure_ascii=False).replace('"code": "120"', '"code": 120') + "\n" for row in ROWS)


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def replay(folder, content, *arguments, name="a.csv"):
    return ctl_json("replay", save(folder / name, content), *arguments)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    result = replay(tmp_path_factory.mktemp("clean"), as_jsonl(), "--category", "code",
                    name="a.jsonl")
    assert result["fields"] == ["code", "kg", "port"] and result["warnings"] == []
    assert all(part in result["program"] for part in ("'007'", "'120'", "Malmö"))
    return result


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-32": lambda text: text.encode("utf-32"),
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n  \n"),
    "dos-end": lambda text: text.rstrip() + "\x1a",
}
CSV = as_csv()
CSV_FORMS = {
    "clean": CSV,
    **{name: saving(CSV) for name, saving in SAVINGS.items()},
    "decimal-commas": as_csv(";", number=lambda n: str(n).replace(".", ",")),
    "quoted-decimal-commas": as_csv(number=lambda n: str(n).replace(".", ",")),
    "tabs": as_csv("\t"),
    "bars": as_csv("|"),
    "all-quoted": as_csv(";", quoting=csv.QUOTE_ALL),
    "sep-line": "sep=:\n" + as_csv(":"),
    "title": 'Cargo, by port\n"Made" today\n\n' + as_csv(";"),
    "padded-title": "Cargo,,,,,\n,,,,,\n" + CSV,
    "empty-rows": CSV.replace("\n", "\n,,,,,\n"),
    "spaces": as_csv("\t").replace("\t", " \t\u00a0").replace('\u00a0"', ' "'),
    "ending-delimiters": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "repeated-header": CSV.replace("\nLe Havre", "\n\ufeff" + ",".join(NAMES) + "\nLe Havre", 1),
    "thousands": as_csv(number="{:,}".format),
    "thousands-points": as_csv(";", number=german),
    "thousands-spaces": as_csv(";", number=lambda n: german(n).replace(".", "\u202f")),
    "thousands-apostrophes": as_csv(number=lambda n: f"{n:,}".replace(",", "'")),
    "accounting": as_csv(number=lambda n: f"(${-n:,})" if n < 0 else f"${n:,}"),
    "units": as_csv(";", number=lambda n: german(n) + " kg"),
    "percentages": as_csv(number=lambda n: f"{n * 100:.0f}%"),
    "label-name-case": as_csv(names=[*NAMES[:-1], "LABEL"]),
    **{f"labels-{yes}": as_csv(labels=(no, yes)) for no, yes in [
        ("no", "Yes"), ("FALSE", "TRUE"), ("0.0", "1.0"), ("0,0", "1,0")]},
    **{f"gap-{gap}": as_csv(gap=gap) for gap in ["NA", "N/A", "null", "?", "-", "#DIV/0!"]},
    "upper-truths": as_csv(truths=("FALSE", "TRUE")),
    "guarded-codes": as_csv(code='="{}"'.format),
}
JSONL = as_jsonl()
JSONL_FORMS = {
    **{name: saving(JSONL) for name, saving in SAVINGS.items()},
    "labels-words": as_jsonl(labels=("no", "YES")),
    "labels-numbers": as_jsonl(labels=(0, 1.0)),
    "gap-words": as_jsonl(gap="N/A"),
    "gap-nan": as_jsonl(gap=float("nan")),
    "key-case": as_jsonl(keys=("Label", "DATA")),
    "ending-commas": JSONL.replace("}\n", ", },\n"),
}


@pytest.mark.parametrize("form", CSV_FORMS)
def test_a_form_of_csv_gives_the_clean_result(tmp_path, clean, form):
    assert replay(tmp_path, CSV_FORMS[form]) == clean


@pytest.mark.parametrize("form", JSONL_FORMS)
def test_a_form_of_json_lines_gives_the_clean_result(tmp_path, clean, form):
    assert replay(tmp_path, JSONL_FORMS[form], "--category", "code", name="a.jsonl") == clean


def test_an_array_is_read_wherever_a_chunk_ends(tmp_path):
    item = ('{"label": false, "data": {"a": NaN, "b": "NaN,] \\" \\\\ é", '
            '"e": "\\ud83d\\ude00 a long one",\r\n'
            ' "c": -1.5e+3, "d": [true, ], }},\r\n')
    broken = '{"label": true, "data": {"a": 1 "b": 2}}]'
    size = len(item.encode())
    assert size % 2 == 1  # so that chunks of 2^16 bytes end at each of its bytes in turn
    done = ctl("replay", save(tmp_path / "a.json", "[" + item * 2**16 + broken), status=1)
    assert f'a.json:{2**17 + 1}: invalid JSON at byte 33, near: "b": 2' in done.stderr


def test_an_array_gives_the_clean_result(tmp_path, clean):
    items = [json.loads(line) for line in JSONL_FORMS["gap-nan"].splitlines()]
    text = json.dumps(items, indent=16).replace("\n]", ",\n]")
    assert replay(tmp_path, text, "--category", "code", name="a.json") == clean


def test_standard_input_is_read_as_a_file_is(clean):
    assert ctl_json("replay", "-", input="Cargo\n" + CSV_FORMS["thousands-points"]) == clean


def test_names_in_another_case_give_the_same_model(tmp_path, clean):
    result = replay(tmp_path, as_csv(names=[name.upper() for name in NAMES]), "--category", "Code")
    assert (result["fields"], result["log_loss"]) == (["CODE", "KG", "PORT"], clean["log_loss"])


@pytest.mark.parametrize("text, warning", [
    (CSV + "Total,,1234.5,99,,120\n\nSource: the port, 2026\n", "line 202 and any after it"),
    (CSV.replace("\n", "\n,,kg,pieces,,\n", 1), "line 2 is left out, as a row of units"),
], ids=["footer", "units"])
def test_rows_that_are_not_data_are_left_out_with_a_warning(tmp_path, clean, text, warning):
    result = replay(tmp_path, text)
    assert {**result, "warnings": []} == clean
    assert len(result["warnings"]) == 1 and warning in result["warnings"][0]


def test_a_firm_called_total_is_data(tmp_path):
    assert replay(tmp_path, "firm,label\nTotal,1\nShell,0\nTotal,1\n")["rows"] == 3


def test_a_character_may_straddle_two_reads(tmp_path):
    text = "x,label\n" + ("😀" * 9001 + ",1\n") * 4
    assert replay(tmp_path, text) == replay(tmp_path, text.replace("x", "xy").encode("utf-16"))


@pytest.fixture
def sent(daemon, tmp_path):
    """The situations that the daemon gets from lines of CSV, the first of which is the header."""
    batches = iter(range(99))

    def send(lines, *arguments, delimiter=";"):
        ids = [f"{batch}-{i}" for batch in [next(batches)] for i in range(len(lines) - 1)]
        text = "".join(delimiter.join(cells) + "\n"
                       for cells in zip(["id", *ids], lines, ["label"] + [""] * len(ids)))
        daemon.ctl("send", save(tmp_path / "a.csv", text), "--id", "id", *arguments)
        daemon.call("sync")
        return [daemon.call("history", id=name)["decisions"][0]["situation"] for name in ids]
    return send


def test_a_column_is_read_one_way(sent):
    def values(*cells, arguments=(), delimiter=";"):
        return [situation["data"]["x"]
                for situation in sent(["x", *cells], *arguments, delimiter=delimiter)]
    assert values("120", "007") == ["120", "007"]
    assert values("007.5", "120") == [7.5, 120]
    assert values("1.234", "2,5") == [1234, 2.5]
    assert values("1,234", "2,5") == [1.234, 2.5]
    assert values("1,234", "1,23,456.5") == [1234, 123456.5]
    assert values("1,234", arguments=["--decimal", "comma"]) == [1.234]
    assert values("1,234", arguments=["--decimal", "point"]) == [1234]
    assert values("1.234", "5", delimiter=",") == [1.234, 5]
    assert values('"1,234"', "5", delimiter=",") == [1234, 5]
    assert values("yes", "No", "YES", "FALSE") == ["yes", "No", "yes", "No"]
    assert values("lost", "wet", "1,5", arguments=["--decimal", "comma"]) == ["lost", "wet", 1.5]
    assert values("12B", "3A") == ["12B", "3A"]


def test_dates_in_other_spellings(sent):
    def times(*cells, arguments=()):
        return [situation["time"] for situation in sent(["t", *cells], "--time", "t", *arguments)]
    day = datetime.datetime(2026, 3, 1, tzinfo=datetime.timezone.utc).timestamp()
    evening = day + 20.25 * 3600
    assert set(times("2026/3/1", "01.03.2026", "1-Mar-26", "March 1st, 2026", "20260301")) == {day}
    assert set(times("Sun, 01 Mar 2026 21:15:00 +0100", "Mar 1 2026 8:15 PM", "20260301T201500Z",
                     "2026-03-01 20:15:00 UTC", f"{evening * 1000:.0f}")) == {evening}
    assert times("01/03/2026", "13/03/2026") == [day, day + 12 * 86400]
    assert times("3/1/26", "3/13/26") == [day, day + 12 * 86400]
    assert times("03/01/2026", arguments=["--dates", "mdy"]) == [day]
    assert set(times("Sun Mar  1 20:15:00 2026", "20260301 8:15:00\u202fpm", "01MAR2026 20:15",
                     "Sunday, 1st of March 2026 at 15:15 GMT-05:00", "20260301201500",
                     "Mar 1 2026 8:15 p.m.")) == {evening}
    assert times("1 Mar 2026 12:00:00.25 AM", "2026-03-01T00:15.5", "Sept 1, 26 12:00 PM") == [
        day + .25, day + 930, day + 184.5 * 86400]


@pytest.mark.parametrize("form, text, seconds", [
    ("%d/%b/%Y:%T %z", "01/Mar/2026:21:15:00 +0100", 1772396100),
    ("%d%m%y", "010326", 1772323200),
    ("%Y-%j %H.%M.%S", "2026-060 20.15.00,5", 1772396100.5),
    ("%s", "20260301", 20260301),
])
def test_a_time_format_is_followed(sent, form, text, seconds):
    first, gap = sent(["t;x", f"{text};1", "NA;1"], "--time", "t", "--time-format", form)
    assert first["time"] == seconds and "time" not in gap


def test_a_time_format_applies_to_json(daemon):
    daemon.ctl("send", "-", "--time-format", "%y%m%d", input='{"id": "a", "time": 260301}')
    daemon.call("sync")
    assert daemon.call("history", id="a")["decisions"][0]["situation"]["time"] == 1772323200


@pytest.mark.parametrize("option, value, cause", [
    ("--time-format", "%F %T %Z", "cannot read a zone's name"),
    ("--encoding", "klingon", 'unknown encoding "klingon"'),
])
def test_a_format_that_cannot_be_followed_is_a_wrong_call(option, value, cause):
    assert cause in ctl("replay", "-", option, value, input="", status=2).stderr


def test_rows_far_down_settle_a_doubt(tmp_path):
    assert replay(tmp_path, "x;label\n" + "1,234;0\n" * 1100 + "2,5;1\n")["rows"] == 1101
    codes = "x,label\n" + "120,0\n310,1\n" * 550 + "007,1\n"
    assert "'310'" in replay(tmp_path, codes)["program"]


@pytest.mark.parametrize("content, arguments, cause", [
    ("x;label\n5;0\n1,234;1\n", [], ':3: column "x": "1,234" may be 1234 or 1.234; say which'),
    ("x\tlabel\n5\t0\n1.234\t1\n", [], ':3: column "x": "1.234" may be 1.234 or 1234'),
    ("x;label\n1,5;0\n2,5;0\n2.5;1\n", [], ':4: column "x": "2.5" does not fit the column\'s'),
    ("x,label\n" + "12,0\n5,0\n" * 550 + "007,1\n", [], ':1102: column "x": 007 is a code'),
    ("x,label\n" + "1 kg,0\n" * 1100 + "5 g,1\n", [], ':1102: column "x": "5 g" is not in'),
    ("x,label\n5%,0\n7,1\n", [], ':3: column "x": "7" is not in the column\'s unit, "%"'),
    ("x,label\n1,234,0\n5,1\n6,1\n", [], ":2: the row has 3 cells"),
    ("t,label\n01/02/2026,0\n", ["--time", "t"], ':2: column "t": the day and month of'),
    ("t,label\n13/02/2026,0\n02/13/2026,0\n", ["--time", "t"], ':3: column "t": "02/13/2026" does'),
    ("t,label\n30 Feb 2026,0\n", ["--time", "t"], ':2: column "t": the time "30 Feb 2026" is not'),
    ("t,label\n1 Mar 2026 8:15.5,0\n", ["--time", "t"], "give its form with --time-format"),
    ("t,label\n1 Mar 2026 8:15 CET,0\n", ["--time", "t"], "give its form with --time-format"),
    ("t,label\nMarch 2026,0\n", ["--time", "t"], "give its form with --time-format"),
    ("t,label\n1.2.3,0\n", ["--time", "t"], "give its form with --time-format"),
    ("t,label\n1.2.26,0\n30.2.26,0\n", ["--time", "t", "--time-format", "%d.%m.%y"],
     ':3: column "t": the time "30.2.26" is not a date with a year in the --time-format'),
    ("t,label\nMar 1,0\n", ["--time", "t", "--time-format", "%b %d"], "not a date with a year"),
    (b"x,label\n\xc3\xa9,0\n\xe9a,1\n", [], ":3: the text is not valid UTF-8; name its encoding"),
    (b"x,label\r1,0\r\xe9a,1\r", [], ":3: the text is not valid UTF-8; name its encoding"),
    (b"x,label\n\xe9a,0\n\x81,1\n", ["--encoding", "cp1250"], ":3: the text is not valid cp1250"),
    ("x,label\n1,0\n2,1".encode("utf-16")[:-1], [], ":3: the text is not valid"),
], ids=lambda value: value[:24] if isinstance(value, str) else "")
def test_what_is_ambiguous_names_the_line_and_the_cause(tmp_path, content, arguments, cause):
    assert cause in ctl("replay", save(tmp_path / "a.csv", content), *arguments, status=1).stderr


def test_ids_and_leaks_earn_warnings_and_measurements_do_not(daemon, tmp_path):
    path = save(tmp_path / "a.csv", "serial,ref,kg,price,fine,outcome,reason,label\n" + "".join(
        f"{i},r{i},{i * 37 % 101 + .5},{(i * 37 % 101) ** 3},{i % 4 // 3 * (i + 9)},"
        f"{'held' if i % 4 == 3 else 'free'},{'drugs' if i % 4 == 3 else ''},{i % 4 // 3}\n"
        for i in range(100)))
    for done in ctl("replay", path, "--json"), daemon.ctl("send", path, "--json"):
        warnings = json.loads(done.stdout)["warnings"]
        assert {text.split('"')[1]: "unique" in text for text in warnings} == {
            "serial": True, "ref": True, "fine": False, "outcome": False, "reason": False}
        assert all(f"warning: {text}" in done.stderr for text in warnings)
    assert ctl("replay", path, "--id", "ref", "--ignore", "serial,fine,outcome,reason").stderr == ""


def test_warnings_do_not_flood(tmp_path):
    text = "".join(f"c{i}," for i in range(20)) + "label\n"
    result = replay(tmp_path, text + "".join(f"{i}," * 20 + f"{i % 2}\n" for i in range(40)))
    assert result["warnings"][7:] == ["and 13 more"]


@pytest.mark.parametrize("name, text, warning", [
    ("a.csv", "x,label\n1,0\n2,0\nabout 3,1\n", 'line 4: "about 3" in "x" is read as a category'),
    ("a.csv", "x,label\n1 kg,0\n2 g,0\n", "more than one unit"),
    ("a.jsonl", '{"label": true, "data": {"x": "1.5"}}', '"1.5" in "x" is in quotes'),
    ("a.csv", "x,label\nOslo,0\nOSLO.,0\n", '"Oslo" and "OSLO." in "x" are read as two categories'),
    ("a.csv", "x,label\nOslo,0\nＯｓｌｏ,0\n", '"Oslo" and "Ｏｓｌｏ"'),
    ("a.csv", "x,label\nОмск,0\nОрск,0\nОМСК,0\n", '"Омск" and "ОМСК"'),
], ids=["text", "units", "quotes", "case", "width", "cyrillic"])
def test_a_doubtful_category_earns_a_warning(tmp_path, name, text, warning):
    assert warning in replay(tmp_path, text, name=name)["warnings"][0]


def test_a_live_pipe_is_not_held_back(daemon):
    with subprocess.Popen([BIN / "blpctl", "send", "-", "--socket", daemon.socket],
                          stdin=subprocess.PIPE, bufsize=0) as sender:
        for examples, text in enumerate([b"Cargo\nx;label\n1,5;0\n", b"2,5;1\n"], 1):
            sender.stdin.write(text)
            wait_until(lambda: daemon.call("status")["examples"] == examples)
    assert sender.returncode == 0


YAML = "# Réglages\nlearner:\n  admission: greedy\n  max_body: 1\n"
YAML_FORMS = {**{name: saving(YAML) for name, saving in SAVINGS.items()},
              "case": YAML.upper(), "no-break-spaces": YAML.replace(" ", "\u00a0")}


def test_every_form_of_yaml_gives_the_same_settings(tmp_path, clean):
    expected = replay(tmp_path, CSV, "--set", "learner.admission=greedy",
                      "--set", "learner.max_body=1")
    assert expected != clean
    for form, content in YAML_FORMS.items():
        settings = save(tmp_path / "a.yaml", content)
        assert replay(tmp_path, CSV, "--config", settings) == expected, form


def test_every_form_of_facts_modes_examples_and_programs_gives_one_result(tmp_path):
    texts = {"facts": "".join(f"port(c{i}, '{row[0]}').\n" for i, row in enumerate(ROWS)),
             "modes": "% Häfen\nport(+case, #port).\nbad(+case).\n",
             **{name: "".join(f"bad(c{i}).\n" for i, row in enumerate(ROWS) if row[-1] == label)
                for name, label in [("pos", True), ("neg", False)]}}

    def fit_and_predict(saving):
        model = tmp_path / "model"
        ctl("fit", "--out", model, *[f"--{name}={save(tmp_path / name, saving(text))}"
                                     for name, text in texts.items()])
        program = model.read_text()
        return program, ctl("predict", save(model, saving(program)), "--facts", tmp_path / "facts",
                            "--examples", tmp_path / "pos").stdout

    expected = fit_and_predict(str)
    assert "Malmö" in expected[0]
    for form, saving in SAVINGS.items():
        assert fit_and_predict(saving) == expected, form


@pytest.mark.parametrize("encoding, port", [
    ("windows-1250", "Łódź"), ("iso-8859-2", "Plzeň"), ("windows-1251", "Одеса"),
    ("koi8-r", "Мурманск"), ("windows-1252", "Malmö"), ("utf-16be", "Malmö")])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_an_encoding_is_named_and_never_guessed(tmp_path, encoding, port, name):
    text = (CSV if name == "a.csv" else JSONL).replace("Malmö", port).replace("Köln, Süd", "K")
    expected = replay(tmp_path, text, name=name)
    assert port in expected["program"]
    assert replay(tmp_path, text.encode(encoding), "--encoding", encoding, name=name) == expected
    line = 1 if encoding == "utf-16be" else text[:text.index(port)].count("\n") + 1
    message = ctl("replay", tmp_path / name, status=1).stderr
    assert f"{name}:{line}: " in message and "not valid UTF-8" in message
    assert "--encoding" in message


def test_every_reader_of_text_takes_the_encoding_that_it_asks_for(daemon, tmp_path):
    def file(name, text):
        return save(tmp_path / name, text.encode("cp1251"))
    facts = file("facts", "\nport(c1, 'Одеса').\n")
    situation = file("one.json", '\n{"label": true, "data": {"port": "Одеса"}}')
    settings = file("a.yaml", "\n# Одеса\n")
    rows = save(tmp_path / "a.csv", "x,label\n1,0\n")
    for run, *arguments in [
            (daemon.ctl, "score", situation), (daemon.ctl, "learn", situation),
            (daemon.ctl, "assert", "--facts", facts), (daemon.ctl, "retract", "--facts", facts),
            (ctl, "query", "--program", file("a.blp", "\na('Одеса') { 0.5 }."),
             "--atom", "a('Одеса')"),
            (ctl, "replay", rows, "--config", settings),
            (ctl, "replay", rows, "--set", f"knowledge.facts={facts}")]:
        status = 2 if "--config" in arguments else 1
        assert ":2: the text is not valid UTF-8" in run(*arguments, status=status).stderr
        run(*arguments, "--encoding", "cp1251")
    check = [BIN / "blpd", "--check-config", "--config", settings, "--set",
             f"knowledge.facts={facts}"]
    assert "--encoding" in subprocess.run(check, capture_output=True, text=True).stderr
    subprocess.run([*check, "--encoding", "cp1251"], check=True)


def test_each_file_may_have_its_own_encoding(tmp_path):
    facts = save(tmp_path / "facts", "b('Łódź').".encode("cp1250"))
    program = save(tmp_path / "a.blp", "a { 0.1 }.\nc(X) :- b(X).\nd :- c('Łódź').")
    query = ["query", "--program", program, "--facts", facts, "--atom", "d"]
    answers = [ctl(*query, f"--encoding={facts}=cp1250").stdout,
               ctl(*query, "--encoding=cp1250", f"--encoding={program}=utf-8").stdout]
    save(facts, "b('Łódź').")
    assert answers == [ctl(*query).stdout] * 2
    assert ctl(*query, f"--encoding={facts}=latin1").stdout not in answers
