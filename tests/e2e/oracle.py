"""Random relational programs, with their joint distribution worked out by brute force."""
import itertools
import math

RULES = ["log_odds", "noisy_or", "max", "average"]


def combine(rule, base, rows):
    size = len(base)
    if rule == "log_odds":
        weights = [base[v] * math.prod(row[v] / base[v] for row in rows) for v in range(size)]
        return [weight / sum(weights) for weight in weights]
    rows = [base, *rows]
    if rule == "average":
        return [sum(row[v] for row in rows) / len(rows) for v in range(size)]
    at_most = [0] + [(math.prod if rule == "noisy_or" else min)(sum(row[:v + 1]) for row in rows)
                     for v in range(size)]
    return [high - low for low, high in zip(at_most, at_most[1:])]


class World:
    """Predicates p0, p1, ... over a few entities. A clause reads earlier predicates, of the same
    entity or of those that it links to or reaches."""

    def __init__(self, chance, rules, entities=3, sizes=(2, 2, 3)):
        self.chance = chance
        self.rules = rules
        self.entities = range(entities)
        self.sizes = [chance.choice(sizes) for _ in rules]
        self.links = {pair for pair in itertools.product(self.entities, repeat=2)
                      if chance.random() < 0.45}
        self.reach = set(self.links)
        for via, a, b in itertools.product(self.entities, repeat=3):
            if (a, via) in self.reach and (via, b) in self.reach:
                self.reach.add((a, b))
        self.bases = [self._row(p) for p in range(len(rules))]
        self.clauses = [self._clause(p) for p in range(1, len(rules)) for _ in range(2)]

    def _row(self, p):
        weights = [0.1 + self.chance.random() for _ in range(self.sizes[p])]
        return [weight / sum(weights) for weight in weights]

    def _clause(self, head):
        relation = self.chance.choice(["link", "reach", "unreached"])
        parents = [(self.chance.randrange(head), side)
                   for side in self.chance.choice(["Y", "XY", "YY"])]
        keys = itertools.product(*(range(self.sizes[p]) for p, _ in parents))
        return head, relation, parents, {key: self._row(head) for key in keys}

    def text(self):
        def numbers(row):
            return ", ".join(map(repr, row))

        lines = ["reach(X, Y) :- link(X, Y).", "reach(X, Z) :- reach(X, Y), reach(Y, Z).",
                 "unreached(X, Y) :- not reach(X, Y), entity(Y), entity(X)."]
        lines += [f"entity(e{e})." for e in self.entities]
        lines += [f"link(e{a}, e{b})." for a, b in sorted(self.links)]
        for p, rule in enumerate(self.rules):
            values = ", ".join(f"v{v}" for v in range(self.sizes[p]))
            lines += [f"domain p{p}/1 = {{{values}}}.", f"combine p{p}/1 {rule}.",
                      f"p{p}(X) {{ {numbers(self.bases[p])} }}."]
        for head, relation, parents, table in self.clauses:
            body = "".join(f"p{p}({side}), " for p, side in parents)
            rows = "\n".join(", ".join(f"v{v}" for v in key) + " : " + numbers(row)
                             for key, row in table.items())
            lines.append(f"p{head}(X) | {body}{relation}(X, Y) {{\n{rows} }}.")
        return "\n".join(lines)

    def atoms(self):
        return list(itertools.product(range(len(self.rules)), self.entities))

    def distribution(self, p, x, values):
        def holds(relation, pair):
            return pair in self.links if relation == "link" else (
                (pair in self.reach) == (relation == "reach"))

        rows = [table[tuple(values[q, x if side == "X" else y] for q, side in parents)]
                for head, relation, parents, table in self.clauses if head == p
                for y in self.entities if holds(relation, (x, y))]
        return combine(self.rules[p], self.bases[p], rows)

    def posterior(self, query, evidence):
        hidden = [atom for atom in self.atoms() if atom not in evidence]
        mass = [0] * self.sizes[query[0]]
        for choice in itertools.product(*(range(self.sizes[p]) for p, _ in hidden)):
            values = {**evidence, **dict(zip(hidden, choice))}
            mass[values[query]] += math.prod(self.distribution(p, x, values)[values[p, x]]
                                             for p, x in self.atoms())
        return [part / sum(mass) for part in mass]


class Tangle:
    """Ground noisy-or clauses with any parents, so some do not exist and some form cycles. The
    query is atom 0."""

    def __init__(self, chance, atoms=7):
        self.clauses = [(head, chance.sample(range(atoms), chance.choice([0, 1, 1, 2])),
                         round(chance.uniform(0.1, 0.9), 2))
                        for head in [0, *chance.choices(range(atoms), k=8)]]
        self.evidence = {x: chance.random() < 0.5 for x in range(1, atoms) if chance.random() < 0.1}

    def text(self):
        lines = ["combine a/1 noisy_or."]
        lines += [f"a({x}) = {str(value).lower()}." for x, value in self.evidence.items()]
        for head, parents, p in self.clauses:
            body = ", ".join(f"a({x})" for x in parents)
            rows = f"{', '.join('true' for _ in parents)} : {p} {', '.join('_' * len(parents))}"
            lines.append(f"a({head}) | {body} {{ {rows} : 0.05 }}." if parents
                         else f"a({head}) {{ {p} }}.")
        return "\n".join(lines)

    def ancestors(self, atoms, clauses):
        found = set()
        for _ in clauses:
            found |= {x for head, parents, _ in clauses if head in {*atoms, *found}
                      for x in parents}
        return found

    def support(self, clauses):
        return {0, *self.evidence} | self.ancestors({0, *self.evidence}, clauses)

    def is_cyclic(self, clauses):
        return any(x in self.ancestors({x}, clauses) for x in self.support(clauses))

    def answer(self):
        """The probability of true, or a part of the error."""
        existing = set(self.evidence)
        for _ in self.clauses:
            existing |= {head for head, parents, _ in self.clauses if existing >= set(parents)}
        clauses = [clause for clause in self.clauses if existing >= set(clause[1])]
        if self.is_cyclic(clauses):
            return "cyclic"
        if 0 not in existing:
            return "no clause applies"
        hidden = sorted(self.support(clauses) - set(self.evidence))
        mass = [0, 0]
        for choice in itertools.product([False, True], repeat=len(hidden)):
            values = {**self.evidence, **dict(zip(hidden, choice))}
            weight = 1
            for atom, value in values.items():
                offs = [1 - (p if all(values[x] for x in parents) else 0.05)
                        for head, parents, p in clauses if head == atom]
                weight *= abs(value - math.prod(offs)) if offs else 1
            mass[values[0]] += weight
        return mass[1] / sum(mass)
