"""The builder makes calls with the conditions that were asked for, and its rows cover them."""

import random
import unittest

from golden.builder import row_search, rows
from golden.builder.recipe import Recipe
from golden.builder.shapes import draw_geometry
from golden.conditions.observe import conditions_of
from golden.conditions.rules import Constraints, first_that_holds
from golden.conditions.tuples import Tuples
from golden.declaration import declaration_of, declarations
from golden.fuzz.choices import Choices
from golden.fuzz.draw import Target


def committed(d):
    return [recipe for edition in (2, 3) for recipe, _ in rows.read(d.vocabulary, edition)]


def tuples_of(members, recipes):
    tuples = Tuples(*(d.vocabulary for d in members))
    for recipe in recipes:
        tuples.add(recipe.row)
    return tuples


def random_recipes(d, form):
    """Small ones, of any level."""
    source, rules = random.Random(1), Constraints(d.vocabulary.values, d.infeasible)

    def shuffled(row, name, values):
        return source.sample(list(values), len(values))

    for _ in range(100):
        g = draw_geometry(d.signature, form, source.choice((60, 5000)), source.randrange)
        geometric, others = g.conditions(d.vocabulary)
        if row := rules.complete(geometric, [each.name for each in others], shuffled):
            yield Recipe(g, row, source.getrandbits(64))


class Builder(unittest.TestCase):
    def test_a_random_call_has_its_conditions_and_no_pair_or_triple_that_the_rows_lack(self):
        for family in {d.family for d in declarations()}:
            members = [d for d in declarations() if d.family == family]
            triples = tuples_of(members, [each for d in members for each in committed(d)])
            for d, form in [(each, form) for each in members for form in each.signature.forms]:
                with self.subTest(form):
                    pairs = tuples_of([d], [r for r in committed(d) if r.geometry.form == form])
                    recipes = list(random_recipes(d, form))
                    self.assertGreater(len(recipes), 50)
                    for recipe in recipes:
                        self.assertIsNone(first_that_holds(d.infeasible, recipe.row))
                        seen = recipe.relations | conditions_of(
                            d.vocabulary, form, recipe.arguments()
                        )
                        self.assertEqual(seen, recipe.row)
                        self.assertEqual(pairs.lacking(seen, 2) + triples.lacking(seen, 3), 0, seen)

    def test_a_new_search_covers_the_pairs_that_the_committed_rows_do(self):
        d = declaration_of("signbit")
        member = row_search.member_of(d, "signbit")
        member.known = [row for row in member.known if row["size"] == "1M+"]
        found = member.cover_pairs()["strict"]
        self.assertEqual([r for r in member.known if first_that_holds(d.infeasible, r)], [])
        self.assertEqual([each.row for each in committed(d) if found.lacking(each.row, 2)], [])

    def test_the_same_choices_make_the_same_call(self):
        features = ("destinations", "element-functions")
        for form in (form for d in declarations() for form in d.signature.forms):
            target, choices = Target(form, "strict", features, []), Choices(source=random.Random(2))
            first, again = target.trial(choices), target.trial(Choices(choices.made))
            self.assertEqual(repr(first.call), repr(again.call))


if __name__ == "__main__":
    unittest.main()
