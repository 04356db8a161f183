"""An example is made from what was known when its situation was scored."""
import random

import pytest


def inspect_all(daemon, before, after, rows=400):
    """`before` and `after` give the requests around each score, and then comes its label."""
    chance = random.Random(1)
    with daemon.client() as client:
        for number in range(rows):
            item, bad = f"c{number}", chance.random() < 0.3
            for request in before(item, bad):
                client.call(**request)
            client.call("sync")
            client.call("score", id=item, data={"kg": chance.randrange(9)},
                        facts=[f"sender({item}, s{number})"])
            for request in after(item, bad):
                client.call(**request)
            client.call("label", id=item, label=bad)
        client.call("sync")
    return daemon.call("model")["fields"]


def field_of_the_item(item, bad):
    return f"finding({item}) = {'seized' if bad else 'released'}"


def field_of_its_sender(item, bad):
    return f"standing(s{item[1:]}) = {'barred' if bad else 'good'}"


each_fact = pytest.mark.parametrize("fact, field", [(field_of_the_item, "finding"),
                                                    (field_of_its_sender, "standing")])


def change(op, fact):
    return lambda item, bad: [{"op": op, "facts": [fact(item, bad)]}]


@each_fact
def test_a_fact_from_after_the_score_does_not_reach_its_example(daemon, fact, field):
    assert inspect_all(daemon, lambda *_: [], change("assert", fact)) == []


@each_fact
def test_a_fact_that_has_changed_since_the_score_is_learned_as_it_was(daemon, fact, field):
    def overwrite(item, _):
        changed = item if fact is field_of_the_item else "c_other"
        return [{"op": "assert", "facts": [fact(changed, int(item[1:]) % 2)]}]

    assert field in inspect_all(daemon, change("assert", fact), overwrite)
